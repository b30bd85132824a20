// A mesh's faces as Alembic has them. The rest of a file is laid out by the caller, through tree.h.
#pragma once

#include "geometry/mesh/mesh.h"
#include "io/alembic/tree.h"

// Adds this sample's corners, counts and UVs to the compound `geom`, and with the first sample, the
// face sets to its `object`.
tsl_status tsl_abc_put_faces(tsl_context *context, tsl_abc_tree *tree, uint32_t object,
                             uint32_t geom, const tsl_mesh *mesh);
