// Questions about a mesh's surface, asked in the mesh's own space: smooth normals, the nearest
// point, and rays. The structures are built on first use and shared by rigidly moved copies.
#pragma once

#include "geometry/mesh/mesh.h"

#include <pthread.h>

enum { TSL_DISTANCE_LEVELS = 3 };

// Signed distances on a lattice, each computed when first read (distance.h).
typedef struct tsl_distance_grid {
    tsl_vec3 corner;
    float spacing;
    int size[3];
    _Atomic float *values; // 0 until known
} tsl_distance_grid;

typedef struct tsl_surface {
    pthread_mutex_t lock;
    tsl_vec3 *normals;
    struct tsl_bvh_node *nodes;
    struct tsl_bvh_leaf *leaves;
    uint8_t *open_sides; // the topology's `flags`
    bool one_piece;      // every triangle is joined to every other
    tsl_box box;
    tsl_distance_grid grids[TSL_DISTANCE_LEVELS];
    _Atomic float *slopes; // three for each known node of the coarsest
} tsl_surface;

tsl_surface *tsl_surface_new(tsl_scope *scope);

// Unit normals per vertex, smooth across seams, or NULL on failure. The mesh owns them.
const tsl_vec3 *tsl_mesh_normals(tsl_context *context, const tsl_mesh *mesh);

// Must succeed before tsl_mesh_nearest or tsl_mesh_cast. Fails for a mesh with no faces.
tsl_status tsl_mesh_index(tsl_context *context, const tsl_mesh *mesh);

// Some of a mesh's triangles, renumbered in this order, as a mesh that is good only for searches.
const tsl_mesh *tsl_mesh_for_search(tsl_scope *scope, const tsl_mesh *mesh,
                                    const uint32_t *triangles, size_t count);

// An indexed mesh in which searches find only the flagged triangles, under their own numbers. It is
// good only for searches, and far quicker to make than a new index.
const tsl_mesh *tsl_mesh_masked(tsl_scope *scope, const tsl_mesh *mesh, const bool *found);

typedef struct tsl_hit {
    uint32_t triangle; // TSL_NONE if nothing is within reach
    tsl_vec2 at;
    float distance;
} tsl_hit;

// The distance is negative behind the surface. Past the rim of an open mesh counts as outside.
tsl_hit tsl_mesh_nearest(const tsl_mesh *mesh, tsl_vec3 point, float reach);

// Whether a place on a triangle of an indexed mesh is on an edge that no other triangle shares.
bool tsl_mesh_on_rim(const tsl_mesh *mesh, uint32_t triangle, tsl_vec2 at);

// The first triangle, facing either way, along a unit direction.
tsl_hit tsl_mesh_cast(const tsl_mesh *mesh, tsl_vec3 from, tsl_vec3 direction, float reach);
