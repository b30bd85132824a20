// Hair and meshes as Alembic samples: one transform over one linear Curves or PolyMesh object.
// The transform is the identity, unless the points are so far out that floats would blur them.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"
#include "io/alembic/tree.h"

// Each adds the next sample. All of a file's samples are hair, or all meshes.
tsl_status tsl_abc_add_hair(tsl_context *context, tsl_abc_tree *tree, const tsl_strands *hair);
tsl_status tsl_abc_add_mesh(tsl_context *context, tsl_abc_tree *tree, const tsl_mesh *mesh);
