// A smooth warp from the space around one body to the space around another. A point just above the
// first body's head or shoulders keeps its height above the skin of the second. Input points are
// relative to `from->mesh->pose.origin`, and output points to that of `to`.
#pragma once

#include "geometry/mesh/scalp.h"
#include "geometry/mesh/surface.h"
#include "geometry/mesh/uv_index.h"

typedef enum tsl_match_by {
    TSL_BY_ANY, // by vertex where the meshes have the same ones, and otherwise by closest point
    TSL_BY_CLOSEST,
    TSL_BY_UV,
} tsl_match_by;
typedef enum tsl_alignment { TSL_ALIGN_NONE, TSL_ALIGN_BOUNDS, TSL_ALIGN_LANDMARKS } tsl_alignment;

typedef struct tsl_landmarks {
    tsl_dvec3 centre;
    tsl_quat rotation;
    float radius;
    const double *points; // a block of x, y and z in that frame and in radii; alike on both heads
} tsl_landmarks;

typedef struct tsl_warp_options {
    int by;    // a tsl_match_by
    int align; // a tsl_alignment
    // No alignment was asked for: use none if the first scalp already lies on the second body, and
    // the vertices if the meshes share them.
    bool unless_near;
    tsl_landmarks from, to;
} tsl_warp_options;

typedef struct tsl_warp {
    const tsl_scalp *from, *to;
    const tsl_mesh *skin;    // the triangles of `to` alone, numbered as the scalp has them
    const tsl_uv_index *uvs; // of the second body, when matching by UV
    bool by_vertex;          // the meshes have the same vertices
    bool unchanged;          // and they are in the same places
    // First a similarity, which takes one centre to the other...
    tsl_vec3 from_centre, to_centre;
    tsl_quat rotation;
    float scale;
    bool in_place; // it is the identity
    // ...then shifts on a lattice, whose cells grow with distance so that it covers all space.
    float radius; // of the first head
    tsl_vec3 *shifts;
} tsl_warp;

tsl_status tsl_warp_new(tsl_context *context, const tsl_scalp *from, const tsl_scalp *to,
                        const tsl_warp_options *options, tsl_warp **out);

tsl_vec3 tsl_warp_point(const tsl_warp *warp, tsl_vec3 point);

// The place on the second mesh for a place on the first. `*by_uv` says whether UVs or
// vertices found it.
tsl_hit tsl_warp_root(const tsl_warp *warp, uint32_t triangle, tsl_vec2 at, bool *by_uv);

// Whether the two places lie on the same polygons, only cut into other triangles. A root then has
// no cause to move, since neither cut is truer than the other.
bool tsl_warp_is_recut(const tsl_warp *warp, tsl_hit from, tsl_hit to);

// Carries hair that is bound to the first scalp through the warp, and binds it to the second. Hair
// that would enter the second body slides along it instead. Ids and widths stay as they are.
tsl_status tsl_transfer(tsl_context *context, const tsl_strands *hair, const tsl_warp *warp,
                        tsl_strands **out);
