// What shaping kernels share: a frame carried along the strands of a tile, and the body's space.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/tile.h"

// `outward` starts as the scalp's normal, made square to the strand, so on hair that lies over the
// head and hangs from it, it goes on pointing away from the body.
typedef struct tsl_walker {
    vf3 tangent, outward;
} tsl_walker;

TSL_INLINE tsl_walker tsl_walker_start(const tsl_tile *tile) {
    vquat base = tsl_tile_frames(tile, tile->hair->base);
    vf3 normal = vquat_z(base);
    vf3 tangent = vf3_unit(vf3_sub(tile->p[tile->rows > 1], tile->p[0]), normal);
    // Upright strands have no outward side, and take their base frame's.
    vf3 side = vf3_madd(normal, vquat_x(base), vf_all(0.05f));
    return (tsl_walker){tangent, vf3_unit(vf3_reject(side, tangent), vquat_x(base))};
}

// Turns the frame to run along `step`.
TSL_INLINE void tsl_walker_turn(tsl_walker *walker, vf3 step) {
    vf3 tangent = vf3_unit(step, walker->tangent);
    walker->outward = vf3_transport(walker->outward, walker->tangent, tangent);
    walker->tangent = tangent;
}

// Between the hair's space and a mesh's own.
typedef struct tsl_body_space {
    const tsl_mesh *mesh;
    tsl_vec3 shift;
} tsl_body_space;

static inline tsl_body_space tsl_body_space_of(const tsl_mesh *mesh, const tsl_strands *hair) {
    return (tsl_body_space){mesh, d3_between(mesh->pose.origin, hair->origin)};
}

TSL_INLINE vf3 tsl_into_body(const tsl_body_space *body, vf3 point) {
    point = vf3_add(point, vf3_all(body->shift));
    if (quat_is_identity(body->mesh->pose.rotation)) return point;
    return vquat_rotate(vquat_all(quat_inverse(body->mesh->pose.rotation)), point);
}

TSL_INLINE vf3 tsl_vector_from_body(const tsl_body_space *body, vf3 vector) {
    if (quat_is_identity(body->mesh->pose.rotation)) return vector;
    return vquat_rotate(vquat_all(body->mesh->pose.rotation), vector);
}

// The scalp's cranium, or for loose hair a ball that fits its roots, relative to the hair's origin.
struct tsl_cranium tsl_cranium_of(const tsl_strands *hair);
