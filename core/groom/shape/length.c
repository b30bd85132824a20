#include "geometry/strands/resample.h"
#include "geometry/strands/tile.h"
#include "groom/shape/shape.h"

enum { SCALE, ADD, MASK, TO };

TSL_KERNEL(tsl_length_tile, tsl_tile *tile, const void *user) {
    float *scales = (float *)user;
    vf own = vf_at_least(tile->arc[tile->rows - 1], 1e-20f);
    vf from = tile->in[TO].values ? tsl_row(tile->in[TO], 0) : own;
    vf scale = (from * tsl_row(tile->in[SCALE], 0) + tsl_row(tile->in[ADD], 0)) / own;
    scale = 1 + (vf_clamp(scale, 1e-3f, 1e6f) - 1) * vf_clamp(tsl_row(tile->in[MASK], 0), 0, 1);
    for (int lane = 0; lane < LANES; lane++) scales[tile->strand[lane]] = scale[lane];
}

tsl_status tsl_length(tsl_context *context, const tsl_strands *hair,
                      const tsl_length_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    float *scales = TSL_NEW(scope, float, hair->count);
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_length_tile),
                          scales,
                          {{"scale", options->scale},
                           {"add", options->add},
                           {"mask", options->mask},
                           {"to", options->to}}};
    TSL_TRY(tsl_tile_run(context, hair, &pass, NULL));
    return tsl_strands_scale(context, hair, scales, out);
}
