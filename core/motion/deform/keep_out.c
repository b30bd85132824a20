// Lays hair again as chains (chain.h) whose targets are its own points.
#include "motion/deform/overlay.h"

#include "geometry/strands/tile.h"
#include "motion/deform/chain.h"

// The lock's direction at a point is the chord between the points this many rows to either side.
enum { SPAN = 4 };

// Metres outside its own bounds in which hair that has been turned aside still meets meshes.
static const float STRAY = 0.25f;

TSL_KERNEL(tsl_keep_out_tile, tsl_tile *tile, const void *barriers) {
    vf3 *was = (vf3 *)tile->spare;
    memcpy(was, tile->p, tile->rows * sizeof *was);
    tsl_chain chain = tsl_chain_start(was[0], vquat_z(tsl_tile_frames(tile, tile->hair->base)));
    vf arc = {0};
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 edge = vf3_sub(was[k], was[k - 1]);
        vf3 along = vf3_sub(was[TSL_MIN(k + SPAN, tile->rows - 1)], was[k > SPAN ? k - SPAN : 0]);
        vf length = vf3_length(edge);
        tsl_chain_aim(&chain, edge, length, was[k], along, tsl_row(tile->in[0], k), arc += length);
        TSL_THIS_PATH(tsl_chains_clear)(barriers, &chain, 1);
        tsl_chain_advance(&chain);
        tile->p[k] = chain.at = vf3_select(chain.tilted, chain.at, was[k]);
    }
}

static float widest_margin(tsl_scope *scope, const tsl_strands *hair, const tsl_field *margin) {
    if (margin->kind == TSL_FIELD_CONSTANT) return (float)margin->numbers[0];
    const float *margins = tsl_field_sample(scope, margin, "margin", hair, TSL_PER_POINT);
    float widest = 0;
    for (size_t k = 0; margins && k < hair->point_count; k++) widest = maxf(widest, margins[k]);
    return widest;
}

tsl_status tsl_keep_out(tsl_context *context, const tsl_strands *hair,
                        const tsl_keep_out_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t k = 0; k < hair->point_count; k++) box = box_add(box, hair->positions[k]);
    tsl_vec3 stray = v3(STRAY, STRAY, STRAY);
    tsl_barriers barriers = tsl_barriers_new(
        scope, &(tsl_barrier_options){options->colliders,
                                      hair,
                                      hair->origin,
                                      {v3_sub(box.min, stray), v3_add(box.max, stray)},
                                      widest_margin(scope, hair, options->margin)});
    TSL_TRY(context->status);
    tsl_tile_pass pass = {TSL_PICK(tsl_keep_out_tile),
                          &barriers,
                          {{"margin", options->margin}},
                          options->mask,
                          .spare = 3,
                          .keeps_length = true,
                          .ignores_arc = true};
    return tsl_tile_shape(context, hair, &pass, out);
}
