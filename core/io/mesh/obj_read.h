// Wavefront OBJ input. Vertex order, unused vertices, quads, UVs and names are all kept.
#pragma once

#include "geometry/field/colors.h"
#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

// The faces; a file with none fails. Positions are multiplied by `unit` before they are rounded to
// floats, so one mesh written in two units gives the same bits, and the same roots.
tsl_status tsl_obj_read_mesh(tsl_context *context, const char *bytes, size_t size, double unit,
                             tsl_mesh **out);

// The `l` lines, joined as hair/polylines.h says, and then any B-spline `curv` curves.
tsl_status tsl_obj_read_hair(tsl_context *context, const char *bytes, size_t size,
                             tsl_strands **out);

// A block of the vertices' colours, which is empty if they have none.
tsl_status tsl_obj_read_colors(tsl_context *context, const char *bytes, size_t size,
                               tsl_color **out);
