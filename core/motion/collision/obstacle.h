// A collider or grab as one step sees it, in the state's space.
#pragma once

#include "geometry/collider/survey.h"
#include "motion/solver/state.h"

typedef struct tsl_rigid {
    tsl_vec3 x, y, z, shift;
} tsl_rigid;

static inline tsl_rigid tsl_rigid_from(tsl_quat turn, tsl_vec3 from, tsl_vec3 to) {
    return (tsl_rigid){quat_x(turn), quat_y(turn), quat_z(turn),
                       v3_sub(to, quat_rotate(turn, from))};
}

TSL_INLINE vf3 tsl_rigid_vector(const tsl_rigid *map, vf3 a) {
    return vf3_madd(vf3_madd(vf3_scale(vf3_all(map->x), a.x), vf3_all(map->y), a.y),
                    vf3_all(map->z), a.z);
}

TSL_INLINE vf3 tsl_rigid_point(const tsl_rigid *map, vf3 a) {
    return vf3_add(tsl_rigid_vector(map, a), vf3_all(map->shift));
}

enum { TSL_STIR_CELLS = 12 };

// The parts of a mesh that count in a cell of its motion grid are within this many metres of the
// cell.
#define TSL_STIR_REACH 0.02f

// How a deforming mesh has moved in a step, besides going with the head. A range holds the least
// motion along each axis in its first three lanes, and the greatest, negated, from its fifth.
typedef struct tsl_collider_motion {
    f8 all; // near the hair
    f8 cells[TSL_STIR_CELLS * TSL_STIR_CELLS * TSL_STIR_CELLS];
    tsl_rigid to_cells; // from the state's space
    tsl_vec3 *moves;    // of each vertex
} tsl_collider_motion;

// Zero-initialise it, and keep it from one step to the next.
typedef struct tsl_obstacle {
    const tsl_collider *shape;
    tsl_body body;        // of a mesh, in its own space
    const tsl_mesh *mesh; // either part of that, for its triangles; NULL for other kinds
    tsl_quat rotation;
    tsl_vec3 position, axis; // a capsule's first end and the way to its second; a plane's normal
    tsl_rigid place, back;   // from a mesh's space, and into it

    // Its motion in this step. For a deforming mesh these are the head's, a good first guess.
    tsl_rigid carry; // for what rides on it
    tsl_rigid drift; // the same less any teleport, which the hair has made already
    bool deforming;
    tsl_collider_motion *collider_motion;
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
void tsl_obstacle_place(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_collider *shape,
                        tsl_dvec3 origin);

// Places it, and finds how it has moved since it was `before`.
void tsl_obstacle_move(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_collider *before,
                       const tsl_collider *shape, const tsl_passage *passage);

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

// The plane of the nearest triangle within `reach`, buried or not; else the distance is infinite.
tsl_probe tsl_obstacle_glance(const tsl_obstacle *obstacle, tsl_vec3 point, float reach);

// How far a ray goes before it meets the obstacle, or `reach`.
float tsl_obstacle_cast(const tsl_obstacle *obstacle, tsl_vec3 from, tsl_vec3 direction,
                        float reach);

// Finds how the obstacle's mesh has moved near the hair since it was `before`, which `then` places.
TSL_KERNEL_DECLARE(tsl_collider_motion_find, const tsl_obstacle *obstacle, const tsl_mesh *before,
                   const tsl_rigid *then, const tsl_box *hair);

// The most that any motion in a range differs from `own`.
TSL_INLINE vf tsl_collider_motion_beside(vf3 least, vf3 negated, vf3 own) {
    return vf3_length(
        vf3_max(vf3_max(vf3_sub(own, least), vf3_sub(vf3_times(own, -1), negated)), vf3_zero()));
}
