// Distances to one part of a body, on a lattice, for passes over dense hair.
//
// The lattice is cut into bricks of 4 x 4 x 4 nodes, which share their faces. A brick is filled
// when a point first lands in it, so the cost follows the hair and not the size of the body, and
// all bricks far from the surface are one. A value does not depend on who asked for it, or when.
// Distances to the solids are negative inside their union; those to the walls have no sign.
#pragma once

#include "base/lanes.h"
#include "geometry/collider/body.h"

enum { TSL_BRICK_NODES = 64, TSL_STEPS_IN_CELL = 1024 };

typedef struct tsl_lattice {
    const tsl_body *body;
    int part;
    tsl_vec3 corner;
    float cell, band;       // metres; distances beyond the band are only known to be beyond it
    int size[3];            // in bricks
    _Atomic int32_t *table; // where each brick's values start; 0 or less until they are there
    _Atomic int32_t *used;
    int16_t *values;
} tsl_lattice;

// It covers the part within `reach`, and has no table if there is none of it there.
tsl_lattice tsl_lattice_new(tsl_scope *scope, const tsl_body *body, int part, tsl_box reach,
                            float band);

// Fills a brick, unless another thread has. Returns where its values start.
TSL_KERNEL_DECLARE(tsl_lattice_fill, const tsl_lattice *lattice, int32_t brick, int32_t *start);

// Where some points are.
typedef struct tsl_cells {
    vi start; // of the lowest corner's value
    vf3 at;   // from 0 to 1 within the cell
} tsl_cells;

// `point` is in bricks from the corner. Returns the bits of the wanted lanes that may be within the
// band; if there are none, `cells` is not filled.
TSL_INLINE unsigned tsl_lattice_locate(const tsl_lattice *lattice, vf3 point, vi wanted,
                                       tsl_cells *cells) {
    vf3 size =
        vf3_all(v3((float)lattice->size[0], (float)lattice->size[1], (float)lattice->size[2]));
    wanted &= vf_above(point.x, 0) & vf_above(point.y, 0) & vf_above(point.z, 0) &
              vf_less(point.x, size.x) & vf_less(point.y, size.y) & vf_less(point.z, size.z);
    if (!vi_bits(wanted)) return 0;
    point = (vf3){vf_keep(wanted, point.x), vf_keep(wanted, point.y), vf_keep(wanted, point.z)};
    vf3 whole = {vf_from(vi_truncate(point.x)), vf_from(vi_truncate(point.y)),
                 vf_from(vi_truncate(point.z))};
    vi brick = vi_truncate(whole.x + size.x * (whole.y + size.y * whole.z));
#define ONE(lane) atomic_load_explicit(&lattice->table[brick[lane]], memory_order_acquire)
    vi start = {TSL_EACH_LANE(ONE)};
#undef ONE
    for (unsigned bits = vi_bits(vi_less(start, vi_all(1)) & wanted); bits; bits &= bits - 1) {
        int32_t lane = __builtin_ctz(bits), found;
        TSL_PICK(tsl_lattice_fill)(lattice, brick[lane], &found);
        start[lane] = found;
    }
    wanted &= vi_less(vi_all(TSL_BRICK_NODES), start);
    if (!vi_bits(wanted)) return 0;
    vf3 at = vf3_times(vf3_sub(point, whole), 3);
    vi x = vi_truncate(at.x), y = vi_truncate(at.y), z = vi_truncate(at.z);
    *cells = (tsl_cells){(start + x + (y << 2) + (z << 4)) & wanted,
                         {at.x - vf_from(x), at.y - vf_from(y), at.z - vf_from(z)}};
    return vi_bits(wanted);
}

typedef struct tsl_slopes {
    vf distance; // metres
    vf3 slope;   // the way in which that grows; not a unit vector
} tsl_slopes;

TSL_INLINE tsl_slopes tsl_lattice_read(const tsl_lattice *lattice, const tsl_cells *cells) {
    // Two nodes along x are one word. A load takes two such pairs, and stays within the brick.
    const float *from[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        from[lane] = (const void *)(lattice->values + cells->start[lane]);
    vf words[8], dx[4], along_x[4];
    vf_load_across(from, 0, words), vf_load_across(from, 7, words + 4);
    vf3 at = cells->at;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        vf pair = words[2 * k + k / 2], low = vf_from((vi)((vu)pair << 16) >> 16);
        dx[k] = vf_from((vi)pair >> 16) - low, along_x[k] = low + dx[k] * at.x;
    }
    vf dy[2] = {along_x[1] - along_x[0], along_x[3] - along_x[2]};
    vf near = along_x[0] + dy[0] * at.y, dz = along_x[2] + dy[1] * at.y - near;
    return (tsl_slopes){(near + dz * at.z) * (lattice->cell / TSL_STEPS_IN_CELL),
                        {vf_lerp(vf_lerp(dx[0], dx[1], at.y), vf_lerp(dx[2], dx[3], at.y), at.z),
                         vf_lerp(dy[0], dy[1], at.z), dz}};
}
