// What hair stays out of: a mesh, a capsule or a plane. Simulation, following, the fixes and the
// checks all take this one type. A kind is one row of the table in collider.c, and one row of
// lua/tousle/motion/colliders.lua.
#pragma once

#include "geometry/mesh/mesh.h"

typedef enum tsl_collider_kind {
    TSL_MESH,
    TSL_CAPSULE,
    TSL_PLANE,
    TSL_COLLIDER_KINDS
} tsl_collider_kind;

// A collider or a grab, in the world.
typedef struct tsl_collider {
    int kind;                        // a tsl_collider_kind
    const tsl_mesh *mesh, *rest;     // posed, and at rest
    const struct tsl_shells *shells; // of `rest`; if NULL, whatever needs them makes its own
    tsl_dvec3 from, to; // a capsule's ends, equal for a ball; a plane's point and normal
    float radius;
    bool closed;                      // of a grab: it catches the hair inside when this turns true
    float strength, frequency, limit; // 0 to 1, hertz, and multiples of the held hair's weight
} tsl_collider;

// The kind with this name, or TSL_COLLIDER_KINDS if there is none.
int tsl_collider_kind_named(const char *name);

// Copies a description, retaining its meshes. An unknown kind is an error.
tsl_status tsl_collider_new(tsl_context *context, const tsl_collider *description,
                            tsl_collider **out);

// The number of colliders in a NULL-terminated list, which may itself be NULL.
size_t tsl_collider_count(const tsl_collider *const *colliders);

// Of a mesh collider, with the caps of its shells.
size_t tsl_collider_triangles(const tsl_collider *collider);
