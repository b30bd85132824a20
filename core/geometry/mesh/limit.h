// The limit surface of a subdivision cage, as a fine mesh whose vertices lie on it. Each is a fixed
// blend of the cage's vertices (a stencil), so posing the surface needs no more subdividing.
#pragma once

#include "base/sort.h"
#include "geometry/mesh/limit_patches.h"
#include "geometry/mesh/mesh.h"

enum { TSL_MAX_VALENCE = 256, TSL_MAX_LIMIT_FACES = 16000000 };

typedef struct tsl_limit_options {
    int scheme, boundary, uvs; // tsl_scheme, tsl_boundary, tsl_uv_rule
    float tolerance;           // metres between a facet and the surface, at rest
    float spacing; // of the vertices, at most; 0 allows for bending to a quarter of the cage's size
    // A block of triples, or NULL: two vertices counted from 1, the same for a corner; a sharpness.
    const double *creases;
} tsl_limit_options;

typedef struct tsl_stencil_term {
    uint32_t vertex;
    float weight;
} tsl_stencil_term;

typedef struct tsl_limit {
    const tsl_mesh *cage, *mesh; // at rest
    uint32_t *offsets;           // vertex i has terms offsets[i] to offsets[i + 1] - 1
    tsl_stencil_term *terms;
} tsl_limit;

// Vertices in one place count as one, so seams do not open. Faces keep their names.
tsl_status tsl_limit_new(tsl_context *context, const tsl_mesh *cage,
                         const tsl_limit_options *options, tsl_limit **out);

// The surface of a moved or deformed cage. Any other mesh is returned as it is.
tsl_status tsl_limit_pose(tsl_context *context, const tsl_limit *limit, const tsl_mesh *cage,
                          tsl_mesh **out);

// For tsl_limit_new: the cage checked, welded and laid out for the shim, in the scope's blocks.
tsl_status tsl_cage_describe(tsl_scope *scope, const tsl_mesh *mesh,
                             const tsl_limit_options *options, tsl_cage *cage);

static inline uint64_t tsl_edge_key(int a, int b) {
    return tsl_keyed((uint32_t)TSL_MIN(a, b), (uint32_t)TSL_MAX(a, b));
}
