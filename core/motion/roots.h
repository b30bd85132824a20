// How roots ride a body. A rigid body carries them all by its pose. On a deforming one, each vertex
// takes the mean rotation of the triangles around it, and a root blends its triangle's corners, so
// neighbouring strands turn alike however the skin shears.
#pragma once

#include "geometry/mesh.h"
#include "geometry/strands.h"

typedef struct tsl_seat {
    uint32_t corner[3]; // in `tsl_roots.vertices`
    tsl_vec2 at;        // weights on the second and third
    tsl_vec3 offset;    // from that point of the skin to the root, at rest
} tsl_seat;

// A triangle that touches a seat, as it is at rest.
typedef struct tsl_facet {
    uint32_t vertex[3]; // in the mesh
    uint32_t corner[3]; // in `tsl_roots.vertices`, or TSL_NONE
    tsl_vec2 u, v;      // its frame's x and y axes, as multiples of its first two edges
    tsl_quat unturn;    // the inverse of that frame
    float area;
} tsl_facet;

typedef struct tsl_roots {
    const tsl_mesh *mesh; // at rest
    size_t vertex_count, facet_count;
    tsl_seat *seats; // one for each strand
    uint32_t *vertices;
    tsl_facet *facets;
} tsl_roots;

// Seats hair on the mesh that it grew on, which must be numbered as `body` is. Hair with no scalp
// is seated at the nearest points of `body`. Both are at rest.
tsl_status tsl_roots_new(tsl_context *context, const tsl_strands *hair, const tsl_mesh *body,
                         tsl_roots **out);

typedef struct tsl_placement {
    tsl_quat turn;     // since rest
    tsl_vec3 position; // relative to the ride's origin
} tsl_placement;

// The roots on one pose of the body.
typedef struct tsl_ride {
    const tsl_roots *roots;
    tsl_dvec3 origin;
    tsl_quat turn;                 // of a rigid body
    const tsl_placement *vertices; // of a deforming one; otherwise NULL
} tsl_ride;

// Check the scope's context for failure.
tsl_ride tsl_roots_ride(tsl_scope *scope, const tsl_roots *roots, const tsl_strands *hair,
                        const tsl_mesh *body);

static inline tsl_placement tsl_ride_root(const tsl_ride *ride, const tsl_strands *hair,
                                          size_t strand) {
    if (!ride->vertices)
        return (tsl_placement){ride->turn, quat_rotate(ride->turn, tsl_root(hair, strand))};
    const tsl_seat *seat = &ride->roots->seats[strand];
    const tsl_placement *a = &ride->vertices[seat->corner[0]],
                        *b = &ride->vertices[seat->corner[1]],
                        *c = &ride->vertices[seat->corner[2]];
    tsl_quat sum = quat_accumulate((tsl_quat){0}, a->turn, 1 - seat->at.x - seat->at.y);
    sum = quat_accumulate(sum, b->turn, seat->at.x);
    tsl_quat turn = quat_unit(quat_accumulate(sum, c->turn, seat->at.y));
    return (tsl_placement){turn, v3_add(v3_blend(a->position, b->position, c->position, seat->at),
                                        quat_rotate(turn, seat->offset))};
}

// Whether two meshes differ at most by their poses.
bool tsl_same_shape(const tsl_mesh *a, const tsl_mesh *b);

// Fails, calling it `what`, unless `hair` has as many strands as `rest`, of as many points.
tsl_status tsl_same_points(tsl_context *context, const tsl_strands *rest, const tsl_strands *hair,
                           const char *what);

// A copy of `rest` with fresh positions and base frames for the caller to fill, which names `rest`
// as its rest pose. Its frames will follow its points.
tsl_strands *tsl_posed_new(tsl_scope *scope, const tsl_strands *rest, tsl_dvec3 origin);

// Once those are filled, moves the attributes that are vectors or points with their strands' roots.
tsl_status tsl_posed_finish(tsl_scope *scope, tsl_strands *posed);

// Posed hair as a groom of its own, with no rest pose.
tsl_status tsl_posed_keep(tsl_context *context, const tsl_strands *posed, tsl_strands **out);

// Carries each strand rigidly with its root.
tsl_status tsl_attach(tsl_context *context, const tsl_strands *hair, const tsl_roots *roots,
                      const tsl_mesh *body, tsl_strands **out);
