#include "io/hair/polylines.h"

#include "base/sort.h"

#include <string.h>

// Line i has two tips: 2i at its first vertex, and 2i + 1 at its last.
typedef struct joining {
    const uint32_t *vertices, *ends;
    uint32_t count;
    uint32_t *mates; // for each tip, the one that it joins, or TSL_NONE
    bool *taken;     // for each line: it is in a strand already, or repeats another
    bool shuffled;   // some join is not to the next line in the file
} joining;

void tsl_polyline_end(tsl_scope *scope, tsl_polylines *lines) {
    const uint32_t *ends = lines->ends.items;
    if (lines->vertices.count > (lines->ends.count ? ends[lines->ends.count - 1] : 0))
        TSL_PUSH(scope, &lines->ends, uint32_t, (uint32_t)lines->vertices.count);
}

static uint32_t size_of(const joining *job, uint32_t line) {
    return job->ends[line] - (line ? job->ends[line - 1] : 0);
}

// The vertex that is `steps` into a line from one of its tips.
static uint32_t vertex_at(const joining *job, uint32_t tip, uint32_t steps) {
    uint32_t end = job->ends[tip / 2];
    return job->vertices[tip % 2 ? end - 1 - steps : end - size_of(job, tip / 2) + steps];
}

static void mate(joining *job, uint32_t a, uint32_t b) { job->mates[a] = b, job->mates[b] = a; }

static void drop_repeats(tsl_scope *scope, joining *job, const uint32_t *degrees) {
    tsl_map seen = {0};
    for (uint32_t line = 0; line < job->count; line++) {
        uint32_t a = vertex_at(job, 2 * line, 0), b = vertex_at(job, 2 * line + 1, 0);
        if (size_of(job, line) != 2 || degrees[a] < 2 || degrees[b] < 2) continue;
        if (degrees[a] == 2 && degrees[b] == 2 && line && vertex_at(job, 2 * line - 1, 0) == a &&
            vertex_at(job, 2 * line - 2, 0) != b)
            continue; // within a chain, as nearly all are
        if (!seen.slots && !(seen = tsl_map_new(scope, job->count)).slots) return;
        job->taken[line] =
            tsl_map_add(&seen, tsl_keyed(TSL_MIN(a, b), TSL_MAX(a, b)), line) != line;
    }
}

static void count_tips(const joining *job, uint32_t *degrees, size_t count) {
    memset(degrees, 0, count * sizeof *degrees);
    for (uint32_t tip = 0; tip < 2 * job->count; tip++)
        degrees[vertex_at(job, tip, 0)] += !job->taken[tip / 2];
}

// Each line carries on from the one before, if it starts where that ended.
static void join_in_order(joining *job) {
    memset(job->mates, 0xff, 2 * (size_t)job->count * sizeof *job->mates);
    for (uint32_t line = 1; line < job->count; line++)
        if (!job->taken[line - 1] && !job->taken[line] &&
            vertex_at(job, 2 * line - 1, 0) == vertex_at(job, 2 * line, 0))
            mate(job, 2 * line - 1, 2 * line);
}

// Two lines that set off from one vertex may be two strands with one root. They are one strand only
// if they are single edges, and their numbering or the rest of the file shows that edges are
// turned.
static void join_the_rest(joining *job, const uint32_t *degrees, uint32_t *waiting) {
    bool turned = false;
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t tip = 0; tip < 2 * job->count; tip++) {
            uint32_t vertex = vertex_at(job, tip, 0), other = waiting[vertex];
            if (job->taken[tip / 2] || job->mates[tip] != TSL_NONE || degrees[vertex] != 2)
                continue;
            if (other == TSL_NONE) waiting[vertex] = tip;
            if (other >= tip || other / 2 == tip / 2) continue;
            if (tip % 2 == other % 2) {
                if (size_of(job, tip / 2) != 2 || size_of(job, other / 2) != 2) continue;
                uint32_t a = vertex_at(job, tip, 1), b = vertex_at(job, other, 1);
                turned |= tip % 2 || (TSL_MIN(a, b) + 1 == vertex && TSL_MAX(a, b) == vertex + 1);
                if (!turned) continue;
            }
            mate(job, other, tip), job->shuffled = true;
        }
}

// The tip at which the strand that holds a line starts. A loop starts at that line.
static uint32_t find_root(const joining *job, uint32_t line) {
    uint32_t ends[] = {2 * line, 2 * line + 1};
    bool agree = true;
    for (uint32_t way = 0; way < 2; way++)
        while (job->mates[ends[way]] != TSL_NONE) {
            ends[way] = job->mates[ends[way]] ^ 1;
            if (ends[way] / 2 == line) return 2 * line;
            agree &= ends[way] % 2 == way;
        }
    return ends[!agree && vertex_at(job, ends[1], 0) < vertex_at(job, ends[0], 0)];
}

static void walk(tsl_scope *scope, const joining *job, uint32_t root, tsl_polylines *out) {
    TSL_PUSH(scope, &out->vertices, uint32_t, vertex_at(job, root, 0));
    uint32_t tip = root;
    do {
        for (uint32_t k = 1; k < size_of(job, tip / 2); k++)
            TSL_PUSH(scope, &out->vertices, uint32_t, vertex_at(job, tip, k));
        tip = job->mates[tip ^ 1];
    } while (tip != TSL_NONE && tip != root);
    tsl_polyline_end(scope, out);
}

void tsl_polylines_join(tsl_scope *scope, tsl_polylines *lines, size_t count) {
    if (lines->vertices.count > INT32_MAX)
        tsl_fail(scope->context, TSL_INVALID, "has lines of more than 2^31 points in all");
    joining job = {lines->vertices.items, lines->ends.items, (uint32_t)lines->ends.count,
                   TSL_NEW(scope, uint32_t, 2 * lines->ends.count),
                   TSL_ZEROED(scope, bool, lines->ends.count)};
    uint32_t *degrees = TSL_NEW(scope, uint32_t, count), *waiting = TSL_NEW(scope, uint32_t, count);
    uint64_t *roots = TSL_NEW(scope, uint64_t, 2 * lines->ends.count);
    if (!roots) return;
    count_tips(&job, degrees, count);
    drop_repeats(scope, &job, degrees);
    count_tips(&job, degrees, count);
    join_in_order(&job);
    memset(waiting, 0xff, count * sizeof *waiting);
    join_the_rest(&job, degrees, waiting);
    size_t strands = 0;
    for (uint32_t line = 0; line < job.count; line++) {
        if (job.taken[line]) continue;
        uint32_t root = find_root(&job, line);
        roots[strands++] = tsl_keyed(vertex_at(&job, root, 0), root);
        for (uint32_t tip = root; tip != TSL_NONE && !job.taken[tip / 2]; tip = job.mates[tip ^ 1])
            job.taken[tip / 2] = true;
    }
    if (job.shuffled) tsl_sort_keyed(roots, roots + strands, strands);
    tsl_polylines joined = {0};
    for (size_t i = 0; i < strands; i++) walk(scope, &job, (uint32_t)roots[i], &joined);
    *lines = joined;
}

tsl_strands *tsl_polylines_hair(tsl_scope *scope, const tsl_polylines *lines,
                                const tsl_dvec3 *points) {
    const uint32_t *vertices = lines->vertices.items, *ends = lines->ends.items;
    uint32_t *counts = TSL_NEW(scope, uint32_t, lines->ends.count);
    tsl_dvec3 *listed = TSL_NEW(scope, tsl_dvec3, lines->vertices.count);
    if (!listed) return NULL;
    for (size_t i = 0; i < lines->ends.count; i++) counts[i] = ends[i] - (i ? ends[i - 1] : 0);
    for (size_t i = 0; i < lines->vertices.count; i++) listed[i] = points[vertices[i]];
    return tsl_strands_from_points(scope, lines->ends.count, counts, listed);
}
