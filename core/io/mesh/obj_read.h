// Wavefront OBJ input. Vertex order, unused vertices, quads, UVs and names are all kept.
#pragma once

#include "geometry/field/colors.h"
#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

// The faces. A file with none fails.
tsl_status tsl_obj_read_mesh(tsl_context *context, const char *bytes, size_t size, tsl_mesh **out);

// The same, multiplied by `unit` before it is rounded to floats: one mesh written in two units then
// gives the same bits, and so the same roots.
tsl_status tsl_obj_read_scaled(tsl_context *context, const char *bytes, size_t size, double unit,
                               tsl_mesh **out);

// The `l` lines, joined as hair/polylines.h says, and then any B-spline `curv` curves.
tsl_status tsl_obj_read_hair(tsl_context *context, const char *bytes, size_t size,
                             tsl_strands **out);

// A block of the vertices' colours, which is empty if they have none.
tsl_status tsl_obj_read_colors(tsl_context *context, const char *bytes, size_t size,
                               tsl_color **out);
