#include "geometry/strands/repair.h"

#include "base/threads.h"
#include "geometry/mesh/surface.h"
#include "geometry/points/neighbours.h"
#include "geometry/strands/frames.h"

#include <string.h>

// A strand is turned only on clear evidence: its tip must be this many times nearer than its root
// to the skin, or to the other roots.
#define SKIN_RATIO 4.0f
#define CROWD_RATIO 1.5f
#define CLEAR_HEIGHT 0.2f // of the higher end above the skin, as a fraction of the way between them
#define AGREEMENT 0.5f    // the mean cosine between headings that are alike

enum { BLOCK = 256 };

// The points of a strand that do not repeat, counted from its first. Returns how many there are.
static size_t distinct_points(const tsl_strands *hair, size_t strand, float tolerance,
                              uint32_t *kept) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    size_t count = 0;
    for (uint32_t k = 0, last = 0; k < tsl_points_in(hair, strand); k++) {
        if (k && v3_distance(points[last], points[k]) <= tolerance) continue;
        if (kept) kept[count] = k;
        last = k, count++;
    }
    return count;
}

// The way into a strand from one end, over about a quarter of its points.
static tsl_vec3 heading(const tsl_strands *hair, size_t strand, bool from_tip) {
    const tsl_vec3 *end =
        hair->positions + (from_tip ? hair->offsets[strand + 1] - 1 : hair->offsets[strand]);
    ptrdiff_t reach = (ptrdiff_t)(tsl_points_in(hair, strand) + 2) / 4;
    return v3_unit(v3_sub(end[from_tip ? -reach : reach], *end), v3(0, 0, 0));
}

typedef enum verdict { FORWARD, BACKWARD, PERHAPS_BACKWARD, UNKNOWN } verdict;

typedef struct search {
    const tsl_strands *hair;
    const tsl_mesh *skin; // unrotated
    verdict *verdicts;
} search;

static void compare_ends(tsl_context *context, void *user, size_t begin, size_t end) {
    const search *job = user;
    tsl_vec3 shift = d3_between(job->skin->pose.origin, job->hair->origin);
    for (size_t i = begin; i < end; i++) {
        tsl_vec3 ends[] = {tsl_root(job->hair, i), tsl_tip(job->hair, i)};
        float heights[2], clear = CLEAR_HEIGHT * v3_distance(ends[0], ends[1]);
        for (int e = 0; e < 2; e++)
            heights[e] = fabsf(tsl_mesh_nearest(job->skin, v3_add(ends[e], shift), 1e12f).distance);
        bool backward = heights[0] > heights[1];
        float low = heights[backward], high = heights[!backward];
        job->verdicts[i] = high > clear && high > SKIN_RATIO * low ? (verdict)backward
                           : backward                              ? PERHAPS_BACKWARD
                                                                   : UNKNOWN;
    }
}

// Hair that lies along the skin has both ends near it. Such a strand is turned if it would then set
// off as do the strands nearby whose direction is clear.
static void judge_by_skin(tsl_scope *scope, const tsl_strands *hair, const tsl_mesh *skin,
                          uint8_t *faults) {
    tsl_context *context = scope->context;
    size_t count = hair->count, clear = 0, most = TSL_MAX_NEIGHBOURS;
    search job = {hair, tsl_mesh_unrotated(scope, skin), TSL_NEW(scope, verdict, count)};
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, count), *headings = TSL_NEW(scope, tsl_vec3, count),
             *tips = TSL_NEW(scope, tsl_vec3, count);
    if (context->status || tsl_mesh_index(context, job.skin) ||
        tsl_parallel(context, count, BLOCK, compare_ends, &job))
        return;
    for (size_t i = 0; i < count; i++) {
        tips[i] = tsl_tip(hair, i);
        if (job.verdicts[i] > BACKWARD) continue;
        bool backward = job.verdicts[i] == BACKWARD;
        faults[i] |= backward ? TSL_REVERSED : 0;
        roots[clear] = backward ? tips[i] : tsl_root(hair, i);
        headings[clear++] = heading(hair, i, backward);
    }
    if (clear < most) return;
    tsl_neighbours near =
        tsl_find_neighbours(scope, (tsl_sites){clear, roots}, (tsl_sites){count, tips}, most);
    for (size_t i = 0; i < count && !context->status; i++) {
        float agreement = 0;
        for (size_t n = 0; job.verdicts[i] == PERHAPS_BACKWARD && n < most; n++)
            agreement += v3_dot(heading(hair, i, true), headings[near.source[i * most + n]]);
        if (agreement > AGREEMENT * (float)most) faults[i] |= TSL_REVERSED;
    }
}

// Roots crowd together and their strands set off alike. So a reversed strand has its tip in that
// crowd, and sets off from there as its neighbours do; a tip that just lies there points the
// other way.
static void judge_by_crowd(tsl_scope *scope, const tsl_strands *hair, uint8_t *faults) {
    size_t count = hair->count, most = TSL_MAX_NEIGHBOURS;
    tsl_vec3 *ends = TSL_NEW(scope, tsl_vec3, 2 * count);
    if (!ends || count <= most) return;
    for (size_t i = 0; i < count; i++)
        ends[i] = tsl_root(hair, i), ends[count + i] = tsl_tip(hair, i);
    tsl_neighbours near =
        tsl_find_neighbours(scope, (tsl_sites){count, ends}, (tsl_sites){2 * count, ends}, most);
    for (size_t i = 0; i < count && !scope->context->status; i++) {
        const uint32_t *by_tip = near.source + (count + i) * most;
        if (near.distance[(i + 1) * most - 1] <=
            CROWD_RATIO * near.distance[(count + i + 1) * most - 2])
            continue;
        float agreement = 0;
        for (size_t n = 0; n < most; n++)
            if (by_tip[n] != TSL_NONE)
                agreement += v3_dot(heading(hair, i, true), heading(hair, by_tip[n], false));
        if (agreement > AGREEMENT * (float)most) faults[i] |= TSL_REVERSED;
    }
}

tsl_status tsl_find_faults(tsl_context *context, const tsl_strands *hair,
                           const tsl_repair_options *options, uint8_t **out) {
    TSL_SCOPE(scope, context);
    hair = tsl_at_rest(hair);
    uint8_t *faults = TSL_ZEROED(scope, uint8_t, hair->count);
    TSL_TRY(context->status);
    if (options->reverse && options->skin) judge_by_skin(scope, hair, options->skin, faults);
    if (options->reverse && !options->skin) judge_by_crowd(scope, hair, faults);
    for (size_t i = 0; i < hair->count; i++) {
        size_t distinct = distinct_points(hair, i, options->tolerance, NULL);
        if (distinct < tsl_points_in(hair, i)) faults[i] |= TSL_REPEATS_POINTS;
        if (distinct < 2) faults[i] = TSL_HAS_NO_LENGTH;
    }
    return TSL_PUBLISH(context, out, faults);
}

typedef struct mending {
    const tsl_strands *from;
    const uint8_t *faults;  // of the strands that are left
    const uint32_t *source; // for each new point, which of its strand's old points it is
    tsl_strands *to;
} mending;

static void mend_strands(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const mending *job = user;
    const tsl_strands *from = job->from;
    tsl_quat *old = TSL_NEW(scope, tsl_quat, from->most_points),
             *frames = TSL_NEW(scope, tsl_quat, from->most_points);
    for (size_t i = begin; frames && i < end; i++) {
        size_t first = job->to->offsets[i], count = tsl_points_in(job->to, i);
        const uint32_t *source = job->source + first;
        bool reversed = job->faults[i] & TSL_REVERSED;
        tsl_frames_read(from, i, old);
        for (size_t k = 0; k < count; k++) {
            job->to->positions[first + k] = from->positions[from->offsets[i] + source[k]];
            // Each segment takes the frame of the old one that ends at its further point.
            size_t segment = TSL_MIN(k, count - 2);
            frames[k] = old[TSL_MAX(source[segment], source[segment + 1]) - 1];
            if (reversed) frames[k] = quat_mul(frames[k], (tsl_quat){1, 0, 0, 0});
        }
        job->to->base[i] = reversed ? frames[0] : from->base[i];
        tsl_frames_solve(job->to, i, frames, job->to->twist + first);
    }
}

static tsl_strands *mend(tsl_scope *scope, mending job, const uint32_t *counts, bool unbind) {
    const tsl_strands *from = job.from;
    tsl_strands *hair = job.to = tsl_strands_like(scope, from, counts, 0);
    if (!hair) return NULL;
    TSL_SET(hair->base, TSL_NEW(scope, tsl_quat, hair->count));
    tsl_frames_set(hair, TSL_NEW(scope, float, hair->point_count));
    if (scope->context->status ||
        tsl_parallel(scope->context, hair->count, BLOCK, mend_strands, &job))
        return NULL;
    for (const tsl_attribute *a = from->attributes; a < from->attributes + from->attribute_count;
         a++) {
        if (a->domain != TSL_PER_POINT) continue;
        char *out = tsl_attribute_add(scope, hair, a->name, a->domain, a->meaning, a->components);
        size_t size = sizeof(float) * (size_t)a->components;
        for (size_t i = 0; out && i < hair->count; i++)
            for (size_t k = hair->offsets[i]; k < hair->offsets[i + 1]; k++)
                out =
                    mempcpy(out, (char *)a->data + (from->offsets[i] + job.source[k]) * size, size);
    }
    if (unbind) {
        tsl_attribute_remove(hair, "root_triangle");
        tsl_attribute_remove(hair, "root_coords");
        TSL_SET(hair->scalp, NULL);
    }
    job.from = from->rest;
    if (from->rest) TSL_SET(hair->rest, mend(scope, job, counts, unbind));
    return hair;
}

tsl_status tsl_repair(tsl_context *context, const tsl_strands *hair, const uint8_t *faults,
                      float tolerance, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    uint32_t *kept = TSL_NEW(scope, uint32_t, hair->count),
             *counts = TSL_NEW(scope, uint32_t, hair->count),
             *source = TSL_NEW(scope, uint32_t, hair->point_count), *next = source;
    uint8_t *left = TSL_NEW(scope, uint8_t, hair->count), any = 0;
    TSL_TRY(context->status);
    if (tsl_block_size(faults) != hair->count)
        return tsl_fail(context, TSL_INVALID, "the number of strands changes; repair one frame");
    size_t count = 0;
    for (uint32_t i = 0; i < hair->count; i++) {
        any |= faults[i];
        size_t size = distinct_points(tsl_at_rest(hair), i, tolerance, next);
        if (size < 2) continue;
        for (size_t k = 0; faults[i] & TSL_REVERSED && k < size / 2; k++) {
            uint32_t swapped = next[k];
            next[k] = next[size - 1 - k], next[size - 1 - k] = swapped;
        }
        kept[count] = i, left[count] = faults[i], counts[count++] = (uint32_t)size;
        next += size;
    }
    if (!any) return TSL_PUBLISH(context, out, hair);
    tsl_strands *subset = NULL;
    TSL_TRY(tsl_strands_subset(context, hair, kept, count, &subset));
    if (!tsl_hold(scope, subset)) return context->status;
    tsl_strands *mended = mend(scope, (mending){subset, left, source}, counts, any & TSL_REVERSED);
    return TSL_PUBLISH(context, out, mended);
}
