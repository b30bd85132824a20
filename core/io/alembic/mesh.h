// Alembic PolyMesh and SubD objects, placed by their transforms and joined into one mesh.
// Each object's path is its faces' object name; its own and its ancestors' names are their groups;
// and face sets are their materials.
#pragma once

#include "io/alembic/index.h"

// As the first samples have it.
tsl_status tsl_abc_read_mesh(tsl_context *context, const tsl_abc_index *index,
                             const tsl_source *source, tsl_mesh **out);

// Fails if the faces at that moment are not those of the first samples.
tsl_status tsl_abc_pose_mesh(tsl_context *context, const tsl_abc_index *index,
                             const tsl_source *source, const tsl_clip_moment *moment,
                             tsl_mesh **out);
