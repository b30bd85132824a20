// Stanford PLY input: text, and binary in either byte order. Vertex order, polygons and UVs (per
// vertex or per corner) are kept; other properties and elements are skipped.
#pragma once

#include "geometry/mesh/mesh.h"

enum { TSL_MAX_PLY_ELEMENTS = 64, TSL_MAX_PLY_PROPERTIES = 1024 };

tsl_status tsl_ply_read(tsl_context *context, const char *bytes, size_t size, tsl_mesh **out);
