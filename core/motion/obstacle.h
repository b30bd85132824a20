// A collider or grab as one step sees it, in the state's space.
#pragma once

#include "motion/state.h"

typedef struct tsl_rigid {
    tsl_vec3 x, y, z, shift;
} tsl_rigid;

TSL_INLINE vf3 tsl_rigid_vector(const tsl_rigid *map, vf3 a) {
    return vf3_madd(vf3_madd(vf3_scale(vf3_all(map->x), a.x), vf3_all(map->y), a.y),
                    vf3_all(map->z), a.z);
}

TSL_INLINE vf3 tsl_rigid_point(const tsl_rigid *map, vf3 a) {
    return vf3_add(tsl_rigid_vector(map, a), vf3_all(map->shift));
}

// A deformed mesh that keeps the hierarchy's layout, and the normals, of its rest pose.
typedef struct tsl_refit {
    tsl_mesh *mesh;
    vi *corners; // three for each leaf
} tsl_refit;

// Zero-initialise it, and keep it from one step to the next.
typedef struct tsl_obstacle {
    const tsl_shape *shape;
    const tsl_mesh *mesh; // searchable, in its own space
    tsl_refit refit;      // room for a deformed one
    tsl_quat rotation;
    tsl_vec3 position, axis; // a capsule's first end and the way to its second; a plane's normal

    // Its motion in this step. For a deforming mesh these are the head's, a good first guess.
    tsl_rigid carry; // for what rides on it
    tsl_rigid drift; // the same less any teleport, which the hair has made already
    bool deforming;
    float unrest;   // how far any part of it may have moved besides
    bool restarted; // it has jumped, and what the hair knew of it is void
    bool catching;  // a grab has just closed
} tsl_obstacle;

// The state's space before and after a step.
typedef struct tsl_passage {
    tsl_dvec3 from, to; // origins
    tsl_quat turn;      // of the lead root
    tsl_quat jump;      // the part of that which was a teleport
    bool jumped;
    tsl_box hair; // bounds, after any teleport
} tsl_passage;

// Places the obstacle, as if it had always been there.
void tsl_obstacle_place(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_shape *shape,
                        tsl_dvec3 origin);

// Places it, and finds how it has moved since it was `before`.
void tsl_obstacle_move(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_shape *before,
                       const tsl_shape *shape, const tsl_passage *passage);

typedef struct tsl_probe {
    tsl_vec3 seen, normal;
    float distance;
    uint32_t triangle;
    tsl_vec2 at;
    tsl_side side;
} tsl_probe;

// Looks for the surface from `point`. What was found `last`, if anything, bounds the search and
// tells which side the point is on, given that it has gone no further than `slack` out of its way.
tsl_probe tsl_obstacle_probe(const tsl_obstacle *obstacle, tsl_vec3 point, const tsl_probe *last,
                             float slack);

// How far a ray goes before it meets the obstacle, or `reach`.
float tsl_obstacle_cast(const tsl_obstacle *obstacle, tsl_vec3 from, tsl_vec3 direction,
                        float reach);

// Whether any part of a mesh is within `reach`, which is far cheaper to learn than where.
bool tsl_obstacle_near(const tsl_obstacle *obstacle, tsl_vec3 point, float reach);

// `rest` must be indexed. The mesh is NULL on failure, and has no positions until it is fitted.
tsl_refit tsl_refit_new(tsl_scope *scope, const tsl_mesh *rest);
TSL_KERNEL_DECLARE(tsl_refit_to, const tsl_refit *refit, const tsl_vec3 *positions);

// The furthest that a vertex of the first mesh within the box is from the second's, each in its
// place.
TSL_KERNEL_DECLARE(tsl_find_unrest, const tsl_mesh *const meshes[2], const tsl_rigid places[2],
                   const tsl_box *within, float *unrest);
