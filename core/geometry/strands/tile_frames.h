// frames.h for a tile: eight strands' material normals read, and their twist solved again.
// Row k is the segment that starts at point k; a repeated point or a tip keeps the last direction.
#pragma once

#include "geometry/strands/tile.h"

// Rows of scratch that tsl_tile_normals needs.
enum { TSL_NORMALS_SCRATCH = 4 };

TSL_INLINE vf3 tsl_segment(const vf3 *p, size_t rows, size_t k) {
    return k + 1 < rows ? vf3_sub(p[k + 1], p[k]) : vf3_zero();
}

// Replaces sines by their angles, plus `more` unless that is NULL, each within half a turn of the
// last.
TSL_INLINE void tsl_unwound_angles(vf *sines, const vf *cosines, const vf *more, size_t rows) {
    for (size_t k = 0; k < rows; k++) sines[k] = vf_atan2(sines[k], cosines[k]);
    vf before = vf_all(0), turns = vf_all(0);
    for (size_t k = 0; k < rows; k++) {
        vf angle = more ? sines[k] + more[k] : sines[k];
        turns += vf_round((before - angle) * (0.5f / TSL_PIF));
        sines[k] = angle + (2 * TSL_PIF) * turns, before = angle;
    }
}

// Asks for the values of the strands after the tile's, which the next tile is likely to load.
TSL_INLINE void tsl_tile_prefetch(const tsl_tile *tile, const void *per_point, size_t components) {
    size_t next = tile->first[LANES - 1] + tile->rows;
    size_t end = TSL_MIN(next + LANES * tile->rows, tile->hair->point_count);
    for (size_t at = next * components; per_point && at < end * components; at += 16)
        __builtin_prefetch((const float *)per_point + at);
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
    tsl_tile_prefetch(tile, hair->twist_positions, 3);
    tsl_tile_prefetch(tile, hair->twist, 1);
    vquat base = tsl_tile_frames(tile, moved ? hair->twist_base : hair->base);
    vquat turn = vquat_mul(tsl_tile_frames(tile, hair->base), vquat_inverse(base));
    vf3 x = vquat_x(turn), z = vquat_z(turn), y = vf3_cross(z, x);
    // The old shape is turned with the roots first, which leaves its twist as it was.
    for (size_t k = 0; moved && k < rows; k++) {
        vf3 step = tsl_segment(shape, rows, k);
        shape[k] = vf3_madd(vf3_madd(vf3_scale(x, step.x), y, step.y), z, step.z);
    }
    base = tsl_tile_frames(tile, hair->base);
    vf3 along = vquat_z(base), carried = vquat_x(base);
    for (size_t k = 0; k < rows; k++) {
        vf3 next = moved ? vf3_unit(shape[k], along) : tangents[k];
        normals[k] = carried = vf3_transport(carried, along, next);
        shape[k] = along = next;
    }
    for (size_t k = 0; hair->twist && k < rows; k++) {
        vf turns = twist[k] * (0.5f / TSL_PIF);
        normals[k] = vf3_madd(vf3_scale(normals[k], vf_cos_turns(turns)),
                              vf3_cross(shape[k], normals[k]), vf_sin_turns(turns));
    }
    for (size_t k = 0; moved && k < rows; k++)
        normals[k] = vf3_transport(normals[k], shape[k], tangents[k]);
}

// Stores the twist that gives segments along `tangents` these normals, each rolled on by `roll`
// radians unless that is NULL. `scratch` is two rows.
TSL_INLINE void tsl_tile_twist(const tsl_tile *tile, vquat base, const vf3 *tangents,
                               const vf3 *normals, const vf *roll, vf *scratch, float *twist) {
    vf3 along = vquat_z(base), carried = vquat_x(base);
    for (size_t k = 0; k < tile->rows; k++) {
        carried = vf3_transport(carried, along, tangents[k]);
        along = tangents[k];
        scratch[k] = vf3_dot(vf3_cross(carried, normals[k]), along);
        scratch[tile->rows + k] = vf3_dot(carried, normals[k]);
    }
    tsl_unwound_angles(scratch, scratch + tile->rows, roll, tile->rows);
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
