// Wavefront OBJ output.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

// Vertices and faces in their order, with UVs and names.
tsl_status tsl_obj_write_mesh(tsl_context *context, const tsl_mesh *mesh, const char *path);

// One `l` for each segment, since some importers keep only the first segment of a longer one.
tsl_status tsl_obj_write_hair(tsl_context *context, const tsl_strands *hair, const char *path);
