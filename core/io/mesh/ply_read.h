// Stanford PLY input: text, and binary in either byte order. Properties and elements that are not
// named here are skipped.
#pragma once

#include "geometry/field/colors.h"
#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

enum { TSL_MAX_PLY_ELEMENTS = 64, TSL_MAX_PLY_PROPERTIES = 1024 };

// Polygons and triangle strips. Vertex order and UVs (per vertex or per corner) are kept.
tsl_status tsl_ply_read(tsl_context *context, const char *bytes, size_t size, tsl_mesh **out);

// Strands with their widths and colours. The first of these that the file has divides its vertices:
// an element that counts each strand's points or segments; edges or lines; a strand number on each
// vertex; and `points`, a count for every strand, unless that is 0.
tsl_status tsl_ply_read_hair(tsl_context *context, const char *bytes, size_t size, size_t points,
                             tsl_strands **out);

// A block of the vertices' colours, which is empty if they have none.
tsl_status tsl_ply_read_colors(tsl_context *context, const char *bytes, size_t size,
                               tsl_color **out);
