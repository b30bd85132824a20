// A collider in the space of some hair, and the table that answers for each kind.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/mesh/distance.h"

typedef struct tsl_placed {
    const tsl_collider *shape;
    tsl_quat rotation;       // of a mesh
    tsl_vec3 position, axis; // a capsule's first end and the way to its second; a plane's normal
} tsl_placed;

typedef struct tsl_collider_row {
    const char *name;
    tsl_placed (*place)(const tsl_collider *shape, tsl_dvec3 origin);
    // Signed distances and outward normals of eight points. Only a mesh has no closed form, and
    // leaves this NULL. Every other kind is convex.
    void (*distances)(const tsl_placed *placed, const vf3 *points, tsl_distances *out);
} tsl_collider_row;

extern const tsl_collider_row TSL_COLLIDER_ROWS[TSL_COLLIDER_KINDS];

static inline tsl_placed tsl_collider_place(const tsl_collider *shape, tsl_dvec3 origin) {
    return TSL_COLLIDER_ROWS[shape->kind].place(shape, origin);
}

// For any kind but a mesh.
TSL_INLINE tsl_distances tsl_convex_distances(const tsl_placed *placed, vf3 points) {
    tsl_distances found;
    // The rows are compiled for eight lanes, and a caller may have more.
    for (size_t at = 0; at < LANES; at += 8) {
        _Alignas(32) float in[3][8], out[sizeof found / sizeof(vf)][8];
        for (size_t i = 0; i < 3; i++) memcpy(in[i], (float *)&points + i * LANES + at, sizeof *in);
        TSL_COLLIDER_ROWS[placed->shape->kind].distances(placed, (void *)in, (void *)out);
        for (size_t i = 0; i < TSL_COUNT(out); i++)
            memcpy((float *)&found + i * LANES + at, out[i], sizeof *out);
    }
    return found;
}

// For any kind, as tsl_distance_within. A mesh needs tsl_distance_prepare first.
TSL_INLINE tsl_distances tsl_collider_distances(const tsl_placed *placed, vf3 points, vf reach,
                                                vi wanted) {
    if (!placed->shape->mesh) return tsl_convex_distances(placed, points);
    bool turned = !quat_is_identity(placed->rotation);
    points = vf3_sub(points, vf3_all(placed->position));
    if (turned) points = vquat_rotate(vquat_all(quat_inverse(placed->rotation)), points);
    tsl_distances found = tsl_distance_within(placed->shape->mesh, points, reach, wanted);
    if (turned) found.normal = vquat_rotate(vquat_all(placed->rotation), found.normal);
    return found;
}
