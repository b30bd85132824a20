// How roots ride a body. A rigid body carries them all by its pose. On a deforming one, each vertex
// takes the rotation nearest to the mean deformation of the triangles around it, and a root blends
// its triangle's corners, so neighbouring strands turn alike however the skin shears.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

typedef struct tsl_seat {
    uint32_t corner[3]; // in `tsl_roots.vertices`
    tsl_vec2 at;        // weights on the second and third
    tsl_vec3 offset;    // from that point of the skin to the root, at rest
} tsl_seat;

// A vertex's two tangents are sums of its edges, each by these weights.
typedef struct tsl_spoke {
    uint32_t vertex; // at the edge's far end, in the mesh
    tsl_vec2 weight;
} tsl_spoke;

typedef struct tsl_hub {
    uint32_t vertex, end; // in the mesh; and where its spokes end
    tsl_quat unturn;      // the inverse of its frame at rest
} tsl_hub;

typedef struct tsl_roots {
    const tsl_mesh *mesh; // at rest
    size_t vertex_count;
    tsl_seat *seats; // one for each strand
    tsl_hub *vertices;
    tsl_spoke *spokes;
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
typedef struct tsl_root_frames {
    const tsl_roots *roots;
    tsl_dvec3 origin;
    tsl_quat turn;                 // of a rigid body
    const tsl_placement *vertices; // of a deforming one; otherwise NULL
} tsl_root_frames;

// Check the scope's context for failure.
tsl_root_frames tsl_roots_ride(tsl_scope *scope, const tsl_roots *roots, const tsl_strands *hair,
                               const tsl_mesh *body);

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

// The rest are in move.c.

typedef struct tsl_strands_move_options {
    tsl_move_options move;
    double scale; // about the pivot
    bool poses;   // the hair stays bound and keeps its rest pose; otherwise that moves too
} tsl_strands_move_options;

// Lengths, including widths, scale with the hair.
tsl_status tsl_strands_move(tsl_context *context, const tsl_strands *hair,
                            const tsl_strands_move_options *options, tsl_strands **out);

// How many times larger the skin under the roots is than at rest. It is exactly 1 unless nearly all
// of that skin has grown or shrunk alike, so that a jaw or a frown never stretches hair.
float tsl_roots_scale(const tsl_roots *roots, const tsl_mesh *body);

struct tsl_following;
struct tsl_follow_options;

// tsl_attach and tsl_follow, with the hair scaled as its skin is. Hair follows guides that have
// kept their size, as simulated ones do, at its own size.
tsl_status tsl_attach_scaled(tsl_context *context, const tsl_strands *hair, const tsl_roots *roots,
                             const tsl_mesh *body, tsl_strands **out);
tsl_status tsl_follow_scaled(tsl_context *context, const struct tsl_following *following,
                             const tsl_strands *guides, const struct tsl_follow_options *options,
                             tsl_strands **out);
