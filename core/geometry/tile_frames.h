// frames.h for a tile: eight strands' material normals read, and their twist solved again.
// Row k is the segment that starts at point k; a repeated point or a tip keeps the last direction.
#pragma once

#include "geometry/tile.h"

// Rows of scratch that tsl_tile_normals needs.
enum { TSL_NORMALS_SCRATCH = 4 };

TSL_INLINE vf3 tsl_segment(const vf3 *p, size_t rows, size_t k) {
    return k + 1 < rows ? vf3_sub(p[k + 1], p[k]) : vf3_zero();
}

// The angle from `from` to `to` about `axis`, within half a turn of `near`.
TSL_INLINE vf tsl_roll_between(vf3 from, vf3 to, vf3 axis, vf near) {
    vf angle = vf_atan2(vf3_dot(vf3_cross(from, to), axis), vf3_dot(from, to));
    return angle + (2 * TSL_PIF) * vf_round((near - angle) * (0.5f / TSL_PIF));
}

// Unit directions and lengths of the segments of `p`. `before` stands in for an empty first one.
TSL_INLINE void tsl_tile_tangents(const vf3 *p, size_t rows, vf3 before, vf3 *tangents,
                                  vf *lengths) {
    for (size_t k = 0; k < rows; k++) {
        vf3 step = tsl_segment(p, rows, k);
        vf length = lengths[k] = vf3_length(step);
        tangents[k] = before =
            vf3_select(vf_above(length, 1e-12f), vf3_scale(step, 1 / length), before);
    }
}

// The normals of the tile's strands, whose segments run along `tangents`.
TSL_INLINE void tsl_tile_normals(const tsl_tile *tile, const vf3 *tangents, vf3 *normals,
                                 vf *scratch) {
    const tsl_strands *hair = tile->hair;
    size_t rows = tile->rows;
    bool moved = hair->twist_positions;
    vf3 *shape = (vf3 *)scratch;
    vf *twist = scratch + 3 * rows;
    if (moved) tsl_tile_load(tile, &hair->twist_positions->x, 3, scratch);
    if (hair->twist) tsl_tile_load(tile, hair->twist, 1, twist);
    vquat base = tsl_tile_frames(tile, moved ? hair->twist_base : hair->base);
    vquat turn = vquat_mul(tsl_tile_frames(tile, hair->base), vquat_inverse(base));
    vf3 along = vquat_z(base), carried = vquat_x(base);
    for (size_t k = 0; k < rows; k++) {
        vf3 next = moved ? vf3_unit(tsl_segment(shape, rows, k), along) : tangents[k];
        normals[k] = carried = vf3_transport(carried, along, next);
        shape[k] = along = next;
    }
    for (size_t k = 0; hair->twist && k < rows; k++) {
        vf turns = twist[k] * (0.5f / TSL_PIF);
        normals[k] = vf3_madd(vf3_scale(normals[k], vf_cos_turns(turns)),
                              vf3_cross(shape[k], normals[k]), vf_sin_turns(turns));
    }
    for (size_t k = 0; moved && k < rows; k++)
        normals[k] = vf3_transport(vquat_rotate(turn, normals[k]), vquat_rotate(turn, shape[k]),
                                   tangents[k]);
}

// Stores the twist that gives segments along `tangents` these normals, each rolled on by `roll`
// radians unless that is NULL. `scratch` is one row.
TSL_INLINE void tsl_tile_twist(const tsl_tile *tile, vquat base, const vf3 *tangents,
                               const vf3 *normals, const vf *roll, vf *scratch, float *twist) {
    vf3 along = vquat_z(base), carried = vquat_x(base);
    for (size_t k = 0; k < tile->rows; k++) {
        carried = vf3_transport(carried, along, tangents[k]);
        along = tangents[k];
        scratch[k] =
            vf_atan2(vf3_dot(vf3_cross(carried, normals[k]), along), vf3_dot(carried, normals[k]));
    }
    vf before = vf_all(0);
    for (size_t k = 0; k < tile->rows; k++) {
        vf angle = roll ? scratch[k] + roll[k] : scratch[k];
        scratch[k] = before = angle + (2 * TSL_PIF) * vf_round((before - angle) * (0.5f / TSL_PIF));
    }
    tsl_tile_store(tile, scratch, 1, twist);
}

// How each strand's root has turned since rest.
TSL_INLINE vquat tsl_tile_root_turn(const tsl_tile *tile) {
    if (!tile->hair->rest) return vquat_all(TSL_IDENTITY);
    return vquat_mul(tsl_tile_frames(tile, tile->hair->base),
                     vquat_inverse(tsl_tile_frames(tile, tile->hair->rest->base)));
}

TSL_INLINE vquat vquat_select(vi mask, vquat yes, vquat no) {
    return (vquat){vf3_select(mask, yes.v, no.v), vf_select(mask, yes.w, no.w)};
}

TSL_INLINE vquat vquat_lerp(vquat a, vquat b, vf t) {
    return (vquat){vf3_lerp(a.v, b.v, t), vf_lerp(a.w, b.w, t)};
}

// Normalised, and the identity where there is no length to normalise.
TSL_INLINE vquat vquat_nlerp(vquat a, vquat b, vf t) {
    vquat sum = vquat_lerp(a, b, t);
    sum.w += 1e-10f;
    return vquat_unit(sum);
}
