// A mesh's signed distance field, in its own space, at three resolutions. Lattice values are
// computed when first read, so the cost follows the hair and not the body's volume. A value does
// not depend on which thread computed it, or when.
#pragma once

#include "base/simd.h"
#include "geometry/mesh/surface.h"

// Each level's spacing is a third of the one before; for a bust, about 14, 4.6 and 1.5 mm.
enum { TSL_COARSE, TSL_MEDIUM, TSL_FINE };

// Must succeed before the field is sampled.
tsl_status tsl_distance_prepare(tsl_context *context, const tsl_mesh *mesh);

typedef struct tsl_distances {
    vf distance; // negative inside
    vf3 normal;  // unit, pointing outward
    vf doubt;    // about the most that the distance is out by, from how bent the field is here
} tsl_distances;

float tsl_distance_node(const tsl_mesh *mesh, int level, int index);

// Computes the unknown corners of the cell whose lowest corner is at `index`.
void tsl_distance_fill(const tsl_mesh *mesh, int level, int index);

TSL_INLINE vf tsl_distance_corner(const tsl_distance_grid *grid, vi index, int offset) {
#define ONE(lane) atomic_load_explicit(&grid->values[index[lane] + offset], memory_order_relaxed)
    return (vf){TSL_EACH_LANE(ONE)};
#undef ONE
}

// A lower bound on the distance, from the one node of a level that is nearest.
TSL_INLINE vf tsl_distance_bound(const tsl_mesh *mesh, int level, vf3 point) {
    const tsl_distance_grid *grid = &mesh->surface->grids[level];
    vf3 at = vf3_times(vf3_sub(point, vf3_all(grid->corner)), 1 / grid->spacing);
    at = (vf3){vf_clamp(at.x, 0, (float)grid->size[0] - 1),
               vf_clamp(at.y, 0, (float)grid->size[1] - 1),
               vf_clamp(at.z, 0, (float)grid->size[2] - 1)};
    vf3 node = {vf_round(at.x), vf_round(at.y), vf_round(at.z)};
    vi index =
        vi_truncate(node.x) + vi_truncate(node.y + node.z * (float)grid->size[1]) * grid->size[0];
    vf value = tsl_distance_corner(grid, index, 0);
    for (unsigned bits = vi_bits(~vf_above(vf_abs(value), 0)); bits; bits &= bits - 1)
        value[__builtin_ctz(bits)] = tsl_distance_node(mesh, level, index[__builtin_ctz(bits)]);
    return value - vf3_length(vf3_sub(at, node)) * grid->spacing;
}

// Interpolates one level. Only the `wanted` lanes of the result mean anything.
TSL_INLINE tsl_distances tsl_distance_sample(const tsl_mesh *mesh, int level, vf3 point,
                                             vi wanted) {
    const tsl_distance_grid *grid = &mesh->surface->grids[level];
    vf3 free = vf3_times(vf3_sub(point, vf3_all(grid->corner)), 1 / grid->spacing);
    vf3 at = {vf_clamp(free.x, 0, (float)grid->size[0] - 1.01f),
              vf_clamp(free.y, 0, (float)grid->size[1] - 1.01f),
              vf_clamp(free.z, 0, (float)grid->size[2] - 1.01f)};
    vi x = vi_truncate(at.x), y = vi_truncate(at.y), z = vi_truncate(at.z);
    int row = grid->size[0], slab = row * grid->size[1];
    vi index = (x + y * row + z * slab) & wanted;
    vf c[8];
    for (;;) {
        vf least = vf_all(1);

#pragma GCC unroll 8
        for (int k = 0; k < 8; k++) {
            c[k] = tsl_distance_corner(grid, index, (k & 1) + (k >> 1 & 1) * row + (k >> 2) * slab);
            least = vf_min(least, vf_abs(c[k]));
        }
        unsigned unknown = vi_bits(~vf_above(least, 0) & wanted);
        if (!unknown) break;
        for (; unknown; unknown &= unknown - 1)
            tsl_distance_fill(mesh, level, index[__builtin_ctz(unknown)]);
    }
    vf3 f = {at.x - vf_from(x), at.y - vf_from(y), at.z - vf_from(z)};
    vf dx[4], along_x[4];

#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        dx[k] = c[2 * k + 1] - c[2 * k], along_x[k] = c[2 * k] + dx[k] * f.x;
    vf near = vf_lerp(along_x[0], along_x[1], f.y), far = vf_lerp(along_x[2], along_x[3], f.y);
    vf3 slope = {vf_lerp(vf_lerp(dx[0], dx[1], f.y), vf_lerp(dx[2], dx[3], f.y), f.z),
                 vf_lerp(along_x[1] - along_x[0], along_x[3] - along_x[2], f.z), far - near};
    vf bent = vf_abs(dx[0] - dx[1]) + vf_abs(dx[0] - dx[2]) + vf_abs(dx[0] - dx[3]) +
              vf_abs(along_x[1] - along_x[0] - along_x[3] + along_x[2]) +
              2 * vf_abs(grid->spacing - vf3_length(slope));
    vf beyond = vf3_length(vf3_sub(free, at)) * grid->spacing;
    return (tsl_distances){
        vf_select(vf_above(beyond, 0), vf_abs(vf_lerp(near, far, f.z)) + 0.5f * beyond,
                  vf_lerp(near, far, f.z)),
        vf3_unit(slope, vf3_all(v3(0, 1, 0))), 0.03f * grid->spacing + 0.5f * bent};
}

// At the finest level where a point may be within `reach` of the surface. Elsewhere the distance
// is a lower bound that is at least `reach`.
TSL_INLINE tsl_distances tsl_distance_within(const tsl_mesh *mesh, vf3 point, vf reach, vi wanted) {
    tsl_distances result = {vf_all(INFINITY), vf3_zero()};
    for (int level = TSL_COARSE; level <= TSL_FINE && vi_bits(wanted); level++) {
        tsl_distances sample = tsl_distance_sample(mesh, level, point, wanted);
        // Interpolation overshoots by at most half the cell's diagonal.
        if (level < TSL_FINE) sample.distance -= 0.87f * mesh->surface->grids[level].spacing;
        result.distance = vf_select(wanted, sample.distance, result.distance);
        result.normal = vf3_select(wanted, sample.normal, result.normal);
        result.doubt = vf_select(wanted, level < TSL_FINE ? vf_all(0) : sample.doubt, result.doubt);
        wanted &= vf_less(sample.distance, reach);
    }
    return result;
}
