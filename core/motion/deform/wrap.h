// Carries a mesh on moving strands, as a collar or a pelt rides the guides that run through it.
// Each vertex keeps its place in the frames of its nearest few points. Their weights fall to zero
// at the next nearest, so the surface has no creases.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

typedef struct tsl_mesh_follow_options {
    const tsl_mesh *mesh;    // at rest
    const tsl_strands *rest; // the guides, at rest
    int neighbours;          // from 1 to TSL_MAX_NEIGHBOURS - 1
} tsl_mesh_follow_options;

tsl_status tsl_mesh_follow(tsl_context *context, const tsl_strands *guides,
                           const tsl_mesh_follow_options *options, tsl_mesh **out);
