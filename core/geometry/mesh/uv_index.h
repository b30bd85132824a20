// Finds places on a mesh by their UVs, which may be mirrored or overlap.
#pragma once

#include "geometry/mesh/surface.h"

typedef struct tsl_uv_index {
    const tsl_mesh *mesh;
    tsl_vec2 corner, cells_per_unit;
    int side;
    uint32_t *offsets, *triangles; // those that touch each cell
} tsl_uv_index;

// The mesh must have UVs. Returns NULL on failure.
const tsl_uv_index *tsl_uv_index_new(tsl_scope *scope, const tsl_mesh *mesh);

// Of the places with this UV, the one nearest to `near`, preferring those that are `mirrored` or
// not as asked. The triangle is TSL_NONE if there are none.
tsl_hit tsl_uv_find(const tsl_uv_index *index, tsl_vec2 uv, bool mirrored, tsl_vec3 near);

// Whether a triangle's UVs wind clockwise.
bool tsl_uv_is_mirrored(const tsl_mesh *mesh, uint32_t triangle);
