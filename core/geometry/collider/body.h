// A mesh collider in one pose: the structure that guides, dense hair and the checks all ask.
//
// A pose refits the trees of the shells at rest, which costs a fiftieth of building them. Guides
// ask few questions of each pose, and get exact answers from the trees. Dense hair asks millions,
// and gets them from a lattice that is filled from the same trees (lattice.h). All is in the space
// of the positions that the body was given, and any number of threads may ask at once.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/collider/shells.h"
#include "geometry/mesh/bvh.h"

// Zero-initialise it. Posing it again reuses its memory, which belongs to the scope.
typedef struct tsl_body {
    const tsl_shells *shells;
    const tsl_mesh *parts[TSL_BODY_PARTS]; // searchable, or NULL
    tsl_mesh *refitted[TSL_BODY_PARTS];

    // Leaves as surveys have flattened them (survey.h). One is current if its stamp is the part's
    // count of poses, which goes up in twos; one less means that it is being made.
    struct tsl_flat_leaf *flat[TSL_BODY_PARTS];
    atomic_uint *stamps[TSL_BODY_PARTS];
    unsigned poses[TSL_BODY_PARTS];
} tsl_body;

// The collider's own shells, or if it has none, new ones for this hair. NULL on failure.
const tsl_shells *tsl_shells_of(tsl_scope *scope, const tsl_collider *collider,
                                const tsl_strands *hair);

// `positions` is a block. Check the context for failure.
void tsl_body_pose(tsl_scope *scope, tsl_body *body, const tsl_shells *shells,
                   const tsl_vec3 *positions);

// The surface as it is seen from a point.
typedef struct tsl_sighting {
    tsl_hit hit;     // its distance is to the plane through it, and negative inside
    tsl_vec3 normal; // the way out
    bool outside;    // the point is known to be outside the solids
    bool buried;     // the nearest surface is no way out, so this is the shortest that rays found
} tsl_sighting;

// The nearest of one part within `reach`, unsigned: the normal points at the point. The caller
// knows that if the point is inside, it has passed through the surface within `doubt` of here.
tsl_sighting tsl_body_nearest(const tsl_body *body, int part, tsl_vec3 point, float reach,
                              float doubt);

// Gives the nearest of the solids its sign, or finds the way into the open. The unit vector `hint`
// may be a good way out.
tsl_sighting tsl_body_sign(const tsl_body *body, tsl_vec3 point, tsl_sighting nearest,
                           tsl_vec3 hint);

// Whether a line from one point to another passes through the walls an odd number of times.
bool tsl_body_parts_points(const tsl_body *body, tsl_vec3 from, tsl_vec3 to);

// Gives a mesh with some triangles an index, which tsl_refit_to must then fit. Check the context.
void tsl_tree_lay_out(tsl_scope *scope, const tsl_mesh *mesh, size_t first_cap);

// Copies a mesh's index for tsl_refit_to to fit. NULL on failure.
tsl_mesh *tsl_refit_new(tsl_scope *scope, const tsl_mesh *rest);
TSL_KERNEL_DECLARE(tsl_refit_to, tsl_mesh *mesh, const vi *corners, const tsl_vec3 *positions);
