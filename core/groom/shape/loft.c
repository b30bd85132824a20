#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

TSL_KERNEL(tsl_loft_tile, tsl_tile *tile, const void *user) {
    tsl_walker walker = tsl_walker_start(tile);
    vf3 normal = vquat_z(tsl_tile_frames(tile, tile->hair->base)), before = tile->p[0];
    vf upright =
        vf_atan2(vf3_length(vf3_cross(walker.tangent, normal)), vf3_dot(walker.tangent, normal));
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 step = vf3_sub(tile->p[k], before);
        tsl_walker_turn(&walker, step);
        vf turns = vf_min(tsl_row(tile->in[0], k) / 360, upright / (2 * TSL_PIF));
        vf3 lifted = vf3_madd(vf3_scale(walker.tangent, vf_cos_turns(turns)), walker.outward,
                              vf_sin_turns(turns));
        before = tile->p[k];
        tile->p[k] = vf3_madd(tile->p[k - 1], vf3_unit(lifted, walker.tangent), vf3_length(step));
    }
}

tsl_status tsl_loft(tsl_context *context, const tsl_strands *hair, const tsl_loft_options *options,
                    tsl_strands **out) {
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_loft_tile), NULL,
                          {{"angle", options->angle}},  options->mask,
                          .ignores_arc = true,          .keeps_length = true};
    return tsl_tile_shape(context, hair, &pass, out);
}
