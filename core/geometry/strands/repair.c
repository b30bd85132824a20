#include "geometry/strands/repair.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/mesh/surface.h"
#include "geometry/points/neighbours.h"
#include "geometry/strands/frames.h"

#include <string.h>

// The skin is clear about a strand if one end is this many times as high above it as the other, and
// as roots usually are. It says nothing of hair whose roots stand off it by this share of its span.
#define SKIN_RATIO 4.0f
#define MISFIT 0.06f

// Two strands run alike, or against each other, if the cosine between them is beyond this. A strand
// is turned by its neighbours if this many more run against it, and few with it.
#define ALIKE 0.7f
enum { MAJORITY = 4, MOST_DISSENT = 2 };

// A step to the origin is a jump if it is this many times as long as any other in its strand. Any
// other step must be this many times as long as the rest of its strand, and as most whole strands.
#define ZERO_JUMP 3.0f
#define SPIKE_JUMP 2.0f

enum { BLOCK = 256, STRAYS = TSL_HAS_ZEROS | TSL_HAS_SPIKES };

static bool is_zero(const tsl_strands *hair, tsl_vec3 point) {
    tsl_vec3 origin = d3_between(hair->origin, (tsl_dvec3){0});
    return v3_distance(point, origin) <= 1e-6f * v3_length(origin);
}

typedef struct steps {
    float longest, to_zero, others; // the longest step: of all, to the origin, and of the others
    float total, small;             // the sum of all, and of those under an eighth of the longest
} steps;

static steps measure_steps(const tsl_strands *hair, size_t strand) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    steps found = {0};
    for (size_t k = 1; k < tsl_points_in(hair, strand); k++) {
        float step = v3_distance(points[k - 1], points[k]);
        float *kind = is_zero(hair, points[k - 1]) || is_zero(hair, points[k]) ? &found.to_zero
                                                                               : &found.others;
        *kind = maxf(*kind, step), found.total += step;
    }
    found.longest = maxf(found.to_zero, found.others);
    for (size_t k = 1; k < tsl_points_in(hair, strand); k++) {
        float step = v3_distance(points[k - 1], points[k]);
        found.small += step < found.longest / 8 ? step : 0;
    }
    return found;
}

// The value that `share` of the others are under. It reads at most a few thousand of them.
static float quantile(tsl_scope *scope, const float *values, size_t count, float share) {
    size_t stride = count / 4096 + 1, taken = tsl_block_count(count, stride);
    uint64_t *ranked = TSL_NEW(scope, uint64_t, 2 * taken);
    if (!ranked || !count) return 0;
    for (uint32_t i = 0; i < taken; i++)
        ranked[i] = tsl_keyed(tsl_float_key(values[i * stride]), i);
    tsl_sort_keyed(ranked, ranked + taken, taken);
    return values[(uint32_t)ranked[(size_t)(share * (float)(taken - 1))] * stride];
}

// Hair may well start at the origin, so a root there is stray only in hair that starts elsewhere.
static void find_strays(tsl_scope *scope, const tsl_strands *hair, uint8_t *faults) {
    steps *all = TSL_NEW(scope, steps, hair->count);
    float *lengths = TSL_NEW(scope, float, hair->count),
          *usual = TSL_NEW(scope, float, hair->count);
    size_t from_zero = 0;
    for (size_t i = 0; usual && i < hair->count; i++) {
        all[i] = measure_steps(hair, i);
        lengths[i] = all[i].total, usual[i] = all[i].longest;
        from_zero += is_zero(hair, tsl_root(hair, i));
    }
    if (!usual) return;
    float length = quantile(scope, lengths, hair->count, 0.5f),
          step = quantile(scope, usual, hair->count, 0.5f);
    for (size_t i = 0; i < hair->count; i++) {
        bool may = 2 * from_zero < hair->count || !is_zero(hair, tsl_root(hair, i));
        if (may && all[i].to_zero > ZERO_JUMP * (all[i].others > 0 ? all[i].others : step))
            faults[i] |= TSL_HAS_ZEROS;
        else if (may && all[i].small > 0 &&
                 all[i].longest > SPIKE_JUMP * maxf(all[i].small, length))
            faults[i] |= TSL_HAS_SPIKES;
    }
}

// A point of the longest run of a strand's points that has no step as long as `jump`.
static tsl_vec3 main_point(const tsl_vec3 *points, size_t count, float jump) {
    size_t best = 0, most = 0;
    for (size_t k = 1, run = 0; k < count; k++) {
        float step = v3_distance(points[k - 1], points[k]);
        run = step < jump ? run + (step > 0) : 0;
        if (run > most) most = run, best = k;
    }
    return points[best];
}

// The points of a strand that neither stray nor repeat, counted from its first. Returns how many
// there are.
static size_t sound_points(const tsl_strands *hair, size_t strand, int faults, float tolerance,
                           uint32_t *kept) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    size_t count = 0, size = tsl_points_in(hair, strand);
    tsl_vec3 middle = points[0];
    float reach = INFINITY;
    if (faults & TSL_HAS_SPIKES) {
        steps own = measure_steps(hair, strand);
        middle = main_point(points, size, own.longest / 8);
        reach = own.longest / 2;
    }
    for (uint32_t k = 0, last = 0; k < size; k++) {
        if ((faults & TSL_HAS_ZEROS && is_zero(hair, points[k])) ||
            (faults & TSL_HAS_SPIKES && v3_distance(points[k], middle) > reach) ||
            (count && v3_distance(points[last], points[k]) <= tolerance))
            continue;
        if (kept) kept[count] = k;
        last = k, count++;
    }
    return count;
}

// The hair with each stray point on top of a sound one, so that its ends can be judged.
static const tsl_strands *without_strays(tsl_scope *scope, const tsl_strands *hair,
                                         const uint8_t *faults) {
    tsl_strands *clean = tsl_strands_edit(scope, hair);
    uint32_t *kept = TSL_NEW(scope, uint32_t, hair->most_points);
    if (!kept) return NULL;
    memcpy(clean->positions, hair->positions, hair->point_count * sizeof(tsl_vec3));
    for (size_t i = 0; i < hair->count; i++) {
        size_t count = faults[i] & STRAYS ? sound_points(hair, i, faults[i], 0, kept) : 0,
               first = hair->offsets[i], size = tsl_points_in(hair, i);
        for (size_t k = 0; count && k < size; k++)
            clean->positions[first + k] = hair->positions[first + kept[k * count / size]];
    }
    return clean;
}

typedef struct search {
    const tsl_strands *hair;
    const tsl_mesh *skin; // unrotated
    float *heights[2];    // above it, of each strand's first and last points
    float *lower;
} search;

static void measure_ends(tsl_context *context, void *user, size_t begin, size_t end) {
    const search *job = user;
    tsl_vec3 shift = d3_between(job->skin->pose.origin, job->hair->origin);
    for (size_t i = begin; i < end; i++) {
        tsl_vec3 ends[] = {tsl_root(job->hair, i), tsl_tip(job->hair, i)};
        for (int e = 0; e < 2; e++)
            job->heights[e][i] =
                fabsf(tsl_mesh_nearest(job->skin, v3_add(ends[e], shift), 1e12f).distance);
        job->lower[i] = minf(job->heights[0][i], job->heights[1][i]);
    }
}

static tsl_vec3 chord_of(const tsl_strands *hair, size_t strand) {
    return v3_sub(tsl_tip(hair, strand), tsl_root(hair, strand));
}

typedef enum verdict { OPEN, CLEAR, LEFT_ALONE } verdict;

// Returns how many strands it is clear about.
static size_t judge_by_skin(tsl_scope *scope, const tsl_strands *hair, const tsl_mesh *skin,
                            verdict *verdicts, uint8_t *faults) {
    tsl_context *context = scope->context;
    size_t count = hair->count, clear = 0;
    search job = {hair,
                  tsl_mesh_unrotated(scope, skin),
                  {TSL_NEW(scope, float, count), TSL_NEW(scope, float, count)},
                  TSL_NEW(scope, float, count)};
    float *spans = TSL_NEW(scope, float, count);
    if (context->status || tsl_mesh_index(context, job.skin) ||
        tsl_parallel(context, count, BLOCK, measure_ends, &job))
        return 0;
    for (size_t i = 0; i < count; i++) spans[i] = v3_length(chord_of(hair, i));
    float usual = quantile(scope, job.lower, count, 0.9f);
    if (usual > MISFIT * quantile(scope, spans, count, 0.5f)) return 0;
    for (size_t i = 0; i < count; i++) {
        bool backward = job.heights[0][i] > job.heights[1][i];
        float high = job.heights[!backward][i];
        if (high > SKIN_RATIO * maxf(maxf(job.lower[i], usual), 1e-3f * spans[i]))
            verdicts[i] = CLEAR, faults[i] |= backward ? TSL_REVERSED : 0, clear++;
        else if (!backward && high > usual)
            verdicts[i] = LEFT_ALONE;
    }
    return clear;
}

// Hair runs as the hair beside it does. The voters are the clear strands, or else all of them.
static void judge_by_neighbours(tsl_scope *scope, const tsl_strands *hair, const verdict *verdicts,
                                bool all_vote, uint8_t *faults) {
    size_t count = hair->count, voters = 0, most = TSL_MAX_NEIGHBOURS;
    tsl_vec3 *middles = TSL_NEW(scope, tsl_vec3, count), *places = TSL_NEW(scope, tsl_vec3, count),
             *ways = TSL_NEW(scope, tsl_vec3, count), none = {0};
    if (!ways || count <= most) return;
    for (size_t i = 0; i < count; i++) {
        middles[i] = v3_madd(tsl_root(hair, i), chord_of(hair, i), 0.5f);
        if (!all_vote && verdicts[i] != CLEAR) continue;
        places[voters] = middles[i];
        ways[voters++] =
            v3_scale(v3_unit(chord_of(hair, i), none), faults[i] & TSL_REVERSED ? -1 : 1);
    }
    tsl_neighbours near =
        tsl_find_neighbours(scope, (tsl_sites){voters, places}, (tsl_sites){count, middles}, most);
    for (size_t i = 0; i < count && !scope->context->status; i++) {
        int with = 0, against = 0;
        tsl_vec3 way = v3_unit(chord_of(hair, i), none);
        float reach = 2.5f * v3_length(chord_of(hair, i)); // further hair may be across a fold
        for (size_t at = i * most; verdicts[i] == OPEN && at < (i + 1) * most; at++) {
            if (near.source[at] == TSL_NONE || (all_vote && near.source[at] == i)) continue;
            float cosine = v3_dot(way, ways[near.source[at]]);
            with += cosine > 0, against += cosine < -ALIKE && near.distance[at] < reach;
        }
        if (against >= with + MAJORITY && with <= MOST_DISSENT) faults[i] |= TSL_REVERSED;
    }
}

tsl_status tsl_find_faults(tsl_context *context, const tsl_strands *hair,
                           const tsl_repair_options *options, uint8_t **out) {
    TSL_SCOPE(scope, context);
    hair = tsl_at_rest(hair);
    uint8_t *faults = TSL_ZEROED(scope, uint8_t, hair->count);
    TSL_TRY(context->status);
    find_strays(scope, hair, faults);
    const tsl_strands *clean = options->reverse ? without_strays(scope, hair, faults) : NULL;
    verdict *verdicts = TSL_ZEROED(scope, verdict, hair->count);
    TSL_TRY(context->status);
    size_t clear =
        clean && options->skin ? judge_by_skin(scope, clean, options->skin, verdicts, faults) : 0;
    if (clean) judge_by_neighbours(scope, clean, verdicts, 2 * clear < hair->count, faults);
    for (size_t i = 0; i < hair->count; i++) {
        size_t sound = sound_points(hair, i, faults[i], options->tolerance, NULL),
               in_place = faults[i] & STRAYS ? sound_points(hair, i, faults[i], -1, NULL)
                                             : tsl_points_in(hair, i);
        if (sound < in_place) faults[i] |= TSL_REPEATS_POINTS;
        if (sound < 2) faults[i] = TSL_HAS_NO_LENGTH;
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
        size_t size = sound_points(tsl_at_rest(hair), i, faults[i], tolerance, next);
        if (size < 2 || faults[i] & TSL_HAS_NO_LENGTH) continue;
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
