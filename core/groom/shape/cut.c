#include "geometry/mesh/distance.h"
#include "geometry/strands/resample.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { WHERE, LEAST, MASK };

typedef struct cutting {
    tsl_body_space shape;
    float *scales;
} cutting;

TSL_KERNEL(tsl_cut_tile, tsl_tile *tile, const void *user) {
    const cutting *job = user;
    vf length = tile->arc[tile->rows - 1], kept = length, before = vf_all(0);
    vi open = vi_all(-1);
    for (size_t k = 0; k < tile->rows && vi_bits(open); k++) {
        vf over = tsl_row(tile->in[WHERE], k);
        if (job->shape.mesh)
            over = vf_max(over, tsl_distance_within(job->shape.mesh,
                                                    tsl_into_body(&job->shape, tile->rest[k]),
                                                    vf_all(0.02f), open)
                                    .distance);
        vi ends = open & vf_above(over, 0);
        vf at = k ? vf_lerp(tile->arc[k - 1], tile->arc[k], before / (before - over)) : vf_all(0);
        kept = vf_select(ends, at, kept), open &= ~ends, before = over;
    }
    vf scale =
        vf_clamp(vf_max(kept, tsl_row(tile->in[LEAST], 0)) / vf_at_least(length, 1e-20f), 1e-3f, 1);
    scale =
        vf_select(open, vf_all(1), 1 + (scale - 1) * vf_clamp(tsl_row(tile->in[MASK], 0), 0, 1));
    for (int lane = 0; lane < LANES; lane++) job->scales[tile->strand[lane]] = scale[lane];
}

tsl_status tsl_cut(tsl_context *context, const tsl_strands *hair, const tsl_cut_options *options,
                   tsl_strands **out) {
    TSL_SCOPE(scope, context);
    cutting job = {.scales = TSL_NEW(scope, float, hair->count)};
    if (options->shape) {
        TSL_TRY(tsl_distance_prepare(context, options->shape));
        job.shape = tsl_body_space_of(options->shape, tsl_at_rest(hair));
    }
    tsl_tile_pass pass = {
        TSL_WIDE_PASS(tsl_cut_tile),
        &job,
        {{"where", options->where}, {"least", options->least}, {"mask", options->mask}}};
    TSL_TRY(tsl_tile_run(context, hair, &pass, NULL));
    return tsl_strands_scale(context, hair, job.scales, out);
}
