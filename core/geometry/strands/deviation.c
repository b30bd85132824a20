#include "geometry/strands/deviation.h"

#include "base/threads.h"

// A point is compared with this many segments on either side of its own place along the copy,
// and with the rest only if it would otherwise be the worst.
enum { REACH = 4, BLOCK = 256 };

typedef struct comparison {
    const tsl_strands *original, *copy;
    tsl_deviation *blocks;
    bool unpaired;
} comparison;

static float segment_distance(tsl_vec3 point, tsl_vec3 from, tsl_vec3 to) {
    tsl_vec3 along = v3_sub(to, from);
    float t = v3_dot(v3_sub(point, from), along) / maxf(v3_dot(along, along), 1e-30f);
    return v3_distance(point, v3_madd(from, along, clampf(t, 0, 1)));
}

static float strand_distance(const comparison *job, size_t strand, float worst, float *arcs,
                             float *copy_arcs) {
    const tsl_vec3 *points = job->original->positions + job->original->offsets[strand],
                   *copied = job->copy->positions + job->copy->offsets[strand];
    size_t count = tsl_points_in(job->original, strand),
           last = tsl_points_in(job->copy, strand) - 1;
    tsl_vec3 shift = d3_between(job->copy->origin, job->original->origin);
    if (count == last + 1 && !job->unpaired) {
        for (size_t k = 0; k < count; k++)
            worst = maxf(worst, v3_distance(v3_add(points[k], shift), copied[k]));
        return worst;
    }
    float scale = tsl_strand_arcs(job->copy, strand, copy_arcs) /
                  maxf(tsl_strand_arcs(job->original, strand, arcs), 1e-30f);
    for (size_t k = 0, place = 0; k < count; k++) {
        tsl_vec3 point = v3_add(points[k], shift);
        while (place < last && copy_arcs[place + 1] <= arcs[k] * scale) place++;
        float nearest = v3_distance(point, copied[k == 0 ? 0 : k + 1 == count ? last : place]);
        for (size_t s = place - TSL_MIN(place, (size_t)REACH);
             k && k + 1 < count && s < TSL_MIN(place + REACH, last); s++)
            nearest = minf(nearest, segment_distance(point, copied[s], copied[s + 1]));
        for (size_t s = 0; k && k + 1 < count && nearest > worst && s < last; s++)
            nearest = minf(nearest, segment_distance(point, copied[s], copied[s + 1]));
        worst = maxf(worst, nearest);
    }
    return worst;
}

static void compare(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const comparison *job = user;
    float *arcs = TSL_NEW(scope, float, job->original->most_points),
          *copy_arcs = TSL_NEW(scope, float, job->copy->most_points);
    tsl_reader widths = tsl_width_reader(job->original), copy_widths = tsl_width_reader(job->copy);
    tsl_deviation *worst = &job->blocks[begin / BLOCK];
    for (size_t i = begin; copy_arcs && i < end; i++) {
        float distance = strand_distance(job, i, (float)worst->distance, arcs, copy_arcs);
        float width = *tsl_read(widths, i, job->original->offsets[i]);
        float change = fabsf(*tsl_read(copy_widths, i, job->copy->offsets[i]) - width);
        worst->distance = TSL_MAX(worst->distance, distance);
        worst->width = TSL_MAX(worst->width, change / maxf(width, 1e-12f));
    }
}

tsl_status tsl_strands_deviation(tsl_context *context, const tsl_strands *original,
                                 const tsl_strands *copy, tsl_deviation *out) {
    if (original->count != copy->count)
        return tsl_fail(context, TSL_INVALID, "has %zu strands in place of %zu", copy->count,
                        original->count);
    TSL_SCOPE(scope, context);
    size_t blocks = tsl_block_count(original->count, BLOCK);
    comparison job = {original, copy, TSL_ZEROED(scope, tsl_deviation, blocks), out->unpaired};
    TSL_TRY(context->status);
    TSL_TRY(tsl_parallel(context, original->count, BLOCK, compare, &job));
    *out = (tsl_deviation){0};
    for (size_t b = 0; b < blocks; b++)
        *out = (tsl_deviation){TSL_MAX(out->distance, job.blocks[b].distance),
                               TSL_MAX(out->width, job.blocks[b].width)};
    return TSL_OK;
}
