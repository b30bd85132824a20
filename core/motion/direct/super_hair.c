#include "motion/direct/super_hair.h"

#include "geometry/points/weights.h"
#include "geometry/strands/chase.h"
#include "geometry/strands/resample.h"
#include "geometry/strands/tile.h"

// The fraction of a strand over which it joins a controller.
static const float JOIN = 0.3f;

typedef struct mimicry {
    const tsl_strands *controllers; // evenly spaced
    tsl_vec3 shift;                 // from their origin to the hair's
    tsl_weights near;
    bool keep_length;
} mimicry;

// The mean of the controllers near one lane's strand, at as many points as that has.
static void sample_lane(const mimicry *job, const tsl_tile *tile, int lane, vf3 *shape) {
    size_t points = job->controllers->most_points, first = tile->strand[lane] * job->near.most;
    float stride = (float)(points - 1) / (float)TSL_MAX(tile->last[lane], 1);
    for (int k = 0; k < (int)tile->rows; k++) {
        tsl_vec3 sum = job->shift;
        for (size_t n = first; n < first + job->near.most && job->near.source[n] != TSL_NONE; n++)
            sum =
                v3_madd(sum,
                        tsl_polyline_at(job->controllers->positions + job->near.source[n] * points,
                                        points, (float)TSL_MIN(k, tile->last[lane]) * stride),
                        job->near.weight[n]);
        vf3_set(&shape[k], lane, sum);
    }
}

TSL_KERNEL(tsl_super_hair_tile, tsl_tile *tile, const void *user) {
    const mimicry *job = user;
    vi wanted = vi_all(0);
    for (size_t k = 0; k < tile->rows; k++) wanted |= vf_above(tsl_row(tile->in[0], k), 0);
    if (!vi_bits(wanted)) return;
    vf3 *shape = (vf3 *)tile->spare, *p = tile->p;
    memcpy(shape, p, tile->rows * sizeof *p);
    for (int lane = 0; lane < LANES; lane++)
        if (wanted[lane]) sample_lane(job, tile, lane, shape);
    vf3 before = p[0], copy = p[0], gap = vf3_sub(shape[0], p[0]);
    vf per_join = 1 / (JOIN * vf_at_least(vf_from(tile->last), 1));
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 own = vf3_sub(p[k], before), step = vf3_sub(shape[k], shape[k - 1]);
        vf3 along = vf3_unit(step, vf3_unit(own, vf3_zero()));
        vf length = vf3_length(own);
        if (job->keep_length) step = vf3_scale(along, length);
        before = p[k], copy = vf3_add(copy, step);
        p[k] =
            vf3_madd(copy, gap, tsl_row(tile->in[1], k) * vf_smoothstep((float)(int)k * per_join));
        if (job->keep_length)
            p[k] = vf3_add(p[k - 1], tsl_chase(p[k - 1], step, length, p[k], along));
    }
}

tsl_status tsl_super_hair(tsl_context *context, const tsl_strands *hair,
                          const tsl_strands *controllers, const tsl_super_hair_options *options,
                          tsl_strands **out) {
    TSL_SCOPE(scope, context);
    if (!hair->count || tsl_field_is(options->weight, 0)) return TSL_PUBLISH(context, out, hair);
    if (!controllers->count) return tsl_fail(context, TSL_INVALID, "the controller has no strands");
    tsl_resample_options spacing = {TSL_MAX(hair->most_points, 2), .smooth = true};
    tsl_strands *even, *alike;
    TSL_TRY(tsl_resample(context, controllers, &spacing, &even));
    mimicry job = {tsl_hold(scope, even), d3_between(hair->origin, controllers->origin),
                   .keep_length = options->keep_length};
    tsl_sites sources = {controllers->count, tsl_root_points(scope, controllers, hair->origin)},
              roots = {hair->count, tsl_root_points(scope, hair, hair->origin)};
    TSL_TRY(context->status);
    job.near = tsl_find_weights(scope, NULL, sources, roots, hair->base, TSL_NEAREST, 4);
    tsl_tile_pass pass = {TSL_PICK(tsl_super_hair_tile),
                          &job,
                          {{"weight", options->weight}, {"converge", options->converge}},
                          .spare = 3,
                          .ignores_arc = true};
    TSL_TRY(tsl_tile_shape(context, hair, &pass, &alike));
    if (!tsl_hold(scope, alike)) return context->status;
    return tsl_blend(
        context, hair, alike,
        &(tsl_blend_options){options->weight, options->mode, TSL_IN_WORLD, "the controller"}, out);
}
