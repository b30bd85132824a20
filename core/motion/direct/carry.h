// The last step of a deformer: moves a tile's strands and their frames, given each point's new
// position and rotation.
#pragma once

#include "geometry/strands/chase.h"
#include "geometry/strands/tile_frames.h"

// The rows that a pass must spare.
enum { TSL_DEFORM_ROWS = 17 + TSL_NORMALS_SCRATCH + 3 };

typedef struct tsl_deform_rows {
    vf3 *targets, *axes; // for the deformer to fill; a point may slide along its axis
    vquat *turns;        // likewise
    vf3 *tangents, *normals;
    vf *lengths, *scratch;
} tsl_deform_rows;

TSL_INLINE tsl_deform_rows tsl_deform_rows_in(const tsl_tile *tile) {
    size_t rows = tile->rows;
    vf3 *vectors = (vf3 *)tile->spare;
    tsl_deform_rows made = {vectors,
                            vectors + rows,
                            (vquat *)(vectors + 4 * rows),
                            vectors + 2 * rows,
                            vectors + 3 * rows,
                            tile->spare + 16 * rows,
                            tile->spare + 17 * rows};
    tsl_tile_tangents(tile->p, rows, vquat_z(tsl_tile_frames(tile, tile->hair->base)),
                      made.tangents, made.lengths);
    tsl_tile_normals(tile, made.tangents, made.normals, made.scratch);
    return made;
}

// Roots stay, and so does every point of a lane that is not `changed`. Leaves the new tangents in
// the carriage, and stores the new twist unless that is NULL.
TSL_INLINE void tsl_carry(tsl_tile *tile, tsl_deform_rows carriage, vi changed, bool keep_length,
                          float *twist) {
    size_t rows = vi_bits(changed) ? tile->rows : 0;
    vf3 *p = tile->p, *tangents = carriage.tangents, *normals = carriage.normals;
    const vf *lengths = carriage.lengths;
    vquat base = tsl_tile_frames(tile, tile->hair->base);
    // The scalp holds a root in place, but not the direction of the segment that leaves it.
    for (size_t k = 0; k < rows; k++) {
        vquat turn = vquat_lerp(carriage.turns[k], carriage.turns[TSL_MIN(k + 1, rows - 1)],
                                vf_all(k ? 0.5f : 1));
        tangents[k] = vquat_rotate(turn, tangents[k]), normals[k] = vquat_rotate(turn, normals[k]);
    }
    for (size_t k = 1; k < rows; k++) {
        vf3 next = carriage.targets[k], step = vf3_scale(tangents[k - 1], lengths[k - 1]);
        if (keep_length)
            next = vf3_add(p[k - 1],
                           tsl_chase(p[k - 1], step, lengths[k - 1], next, carriage.axes[k]));
        p[k] = vf3_select(changed, next, p[k]);
    }
    vf3 along = vquat_z(base);
    for (size_t k = 0; k < rows; k++) {
        along = vf3_select(vi_less(vi_all((int32_t)k), tile->last),
                           vf3_unit(tsl_segment(p, rows, k), along), along);
        normals[k] = vf3_transport(normals[k], tangents[k], along), tangents[k] = along;
    }
    if (twist) tsl_tile_twist(tile, base, tangents, normals, NULL, carriage.scratch, twist);
}
