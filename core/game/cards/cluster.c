#include "game/cards/cluster.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/strands/resample.h"

#include <string.h>

enum { ROUNDS = 5, RIVALS = 12, BLOCK = 512 };

typedef float quad __attribute__((vector_size(16), aligned(4)));

static float unlikeness(const tsl_curve_features *a, const tsl_curve_features *b) {
    quad sum = {0};
    for (int k = 0; k < TSL_SHAPE_SIZE; k += 4) {
        quad gap = *(const quad *)(a->at + k) - *(const quad *)(b->at + k);
        sum += gap * gap;
    }
    return sum[0] + sum[1] + sum[2] + sum[3];
}

static void add_to_mean(tsl_curve_features *mean, const tsl_curve_features *shape, uint32_t *size) {
    float share = 1 / (float)++*size;
    for (int k = 0; k < TSL_SHAPE_SIZE; k++) mean->at[k] += (shape->at[k] - mean->at[k]) * share;
}

typedef struct part {
    uint32_t begin, end, furthest;
    float error;
    tsl_curve_features mean;
} part;

typedef struct clustering {
    const tsl_curve_features *shapes;
    uint32_t *members, *cluster, (*rivals)[RIVALS];
    part *parts;
    size_t count;
} clustering;

static part summarise(const clustering *job, uint32_t begin, uint32_t end) {
    part own = {begin, end};
    for (uint32_t size = 0; begin + size < end;)
        add_to_mean(&own.mean, &job->shapes[job->members[begin + size]], &size);
    float worst = -1;
    for (uint32_t i = begin; i < end; i++) {
        float gap = unlikeness(&own.mean, &job->shapes[job->members[i]]);
        own.error += gap;
        if (gap > worst) worst = gap, own.furthest = job->members[i];
    }
    // Thin hair shows as much as thick hair does, so size counts for less than in plain k-means.
    own.error /= sqrtf((float)TSL_MAX(end - begin, 1));
    return own;
}

static void halve(clustering *job, part *whole) {
    part halves[] = {*whole, {.mean = job->shapes[whole->furthest]}};
    for (int round = 0; round < 4; round++) {
        uint32_t middle = whole->begin;
        for (uint32_t i = whole->begin; i < whole->end; i++) {
            uint32_t member = job->members[i];
            if (unlikeness(&job->shapes[member], &halves[0].mean) <
                unlikeness(&job->shapes[member], &halves[1].mean))
                job->members[i] = job->members[middle], job->members[middle++] = member;
        }
        if (middle == whole->begin || middle == whole->end) {
            whole->error = 0;
            return;
        }
        halves[0] = summarise(job, whole->begin, middle);
        halves[1] = summarise(job, middle, whole->end);
    }
    *whole = halves[0], job->parts[job->count++] = halves[1];
}

static void find_rivals(tsl_context *context, void *user, size_t begin, size_t end) {
    clustering *job = user;
    for (size_t c = begin; c < end; c++) {
        float gaps[RIVALS];
        for (int k = 0; k < RIVALS; k++) gaps[k] = INFINITY, job->rivals[c][k] = (uint32_t)c;
        for (uint32_t other = 0; other < job->count; other++) {
            float gap = unlikeness(&job->parts[c].mean, &job->parts[other].mean);
            int k = RIVALS - 1;
            if (gap >= gaps[k]) continue;
            for (; k && gaps[k - 1] > gap; k--)
                gaps[k] = gaps[k - 1], job->rivals[c][k] = job->rivals[c][k - 1];
            gaps[k] = gap, job->rivals[c][k] = other;
        }
    }
}

// A cluster keeps its first member, so that none is ever empty.
static void reassign(tsl_context *context, void *user, size_t begin, size_t end) {
    clustering *job = user;
    for (size_t c = begin; c < end; c++)
        for (uint32_t i = job->parts[c].begin; i < job->parts[c].end; i++) {
            uint32_t member = job->members[i];
            float best = INFINITY;
            job->cluster[member] = (uint32_t)c;
            for (int k = 0; k < RIVALS && i > job->parts[c].begin; k++) {
                float gap = unlikeness(&job->shapes[member], &job->parts[job->rivals[c][k]].mean);
                if (gap < best) best = gap, job->cluster[member] = job->rivals[c][k];
            }
        }
}

static void lead_with_medoids(clustering *job) {
    for (const part *own = job->parts; own < job->parts + job->count; own++) {
        float best = INFINITY;
        for (uint32_t i = own->begin; i < own->end; i++) {
            uint32_t member = job->members[i];
            float gap = unlikeness(&job->shapes[member], &own->mean);
            if (gap >= best) continue;
            best = gap;
            job->members[i] = job->members[own->begin], job->members[own->begin] = member;
        }
    }
}

tsl_clusters tsl_cluster(tsl_scope *scope, const tsl_curve_features *shapes, size_t count,
                         size_t wanted) {
    wanted = TSL_MIN(wanted, count);
    clustering job = {shapes, TSL_NEW(scope, uint32_t, count), TSL_NEW(scope, uint32_t, count),
                      tsl_alloc(scope, wanted, sizeof *job.rivals), TSL_NEW(scope, part, wanted)};
    uint32_t *offsets = TSL_ZEROED(scope, uint32_t, wanted + 1);
    if (!offsets || !wanted) return (tsl_clusters){0};
    for (uint32_t i = 0; i < count; i++) job.members[i] = i;
    if (wanted == count) {
        for (uint32_t i = 0; i <= count; i++) offsets[i] = i;
        return (tsl_clusters){count, offsets, job.members};
    }
    job.parts[job.count++] = summarise(&job, 0, (uint32_t)count);
    while (job.count < wanted && !tsl_check(scope->context)) {
        part *worst = job.parts;
        for (size_t c = 1; c < job.count; c++)
            if (job.parts[c].error > worst->error) worst = &job.parts[c];
        if (!(worst->error > 0)) break;
        halve(&job, worst);
    }
    tsl_parallel(scope->context, job.count, 32, find_rivals, &job);
    for (int round = 0; round < ROUNDS; round++) {
        lead_with_medoids(&job);
        tsl_parallel(scope->context, job.count, 32, reassign, &job);
        if (scope->context->status || !(job.members = tsl_order_by(scope, job.cluster, count)))
            return (tsl_clusters){0};
        for (uint32_t c = 0, end = 0; c < job.count; offsets[++c] = end) {
            while (end < count && job.cluster[job.members[end]] == c) end++;
            job.parts[c] = summarise(&job, offsets[c], end);
        }
    }
    lead_with_medoids(&job);
    return (tsl_clusters){job.count, offsets, job.members};
}

float tsl_space_evenly(const tsl_vec3 *points, size_t count, float reach, float *arc, tsl_vec3 *out,
                       float *indices, size_t wanted) {
    arc[0] = 0;
    for (size_t k = 1; k < count; k++) arc[k] = arc[k - 1] + v3_distance(points[k - 1], points[k]);
    for (size_t k = 0, cursor = 0; k < wanted; k++) {
        float distance = arc[count - 1] * reach * (float)k / (float)(wanted - 1);
        float index = tsl_index_at(arc, count, distance, &cursor);
        out[k] = tsl_polyline_at(points, count, index);
        // Past its tip, a curl carries on as its last quarter does on the whole.
        tsl_vec3 tip = points[count - 1];
        if (distance > arc[count - 1])
            out[k] = v3_madd(tip, v3_sub(tip, points[(count - 1) * 3 / 4]),
                             (distance - arc[count - 1]) /
                                 maxf(arc[count - 1] - arc[(count - 1) * 3 / 4], 1e-9f));
        if (indices) indices[k] = minf(index, (float)(count - 1));
    }
    return arc[count - 1];
}
