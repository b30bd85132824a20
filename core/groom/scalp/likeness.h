// What two meshes have in common when one is a resculpt, a pose or a part of the other.
#pragma once

#include "geometry/mesh/scalp.h"

// Whether `to` has the same vertices as the scalp's mesh, joined in the same way there. Faces may
// be in another order, or cut into other triangles.
bool tsl_same_vertices(tsl_scope *scope, const tsl_scalp *scalp, const tsl_mesh *to);

typedef struct tsl_similarity {
    tsl_vec3 from_centre, to_centre; // each in its own mesh's space
    tsl_quat rotation;
    float scale;
} tsl_similarity;

// The similarity that best takes the scalp to the same vertices of `to`.
tsl_similarity tsl_fit_similarity(const tsl_scalp *scalp, const tsl_mesh *to);
