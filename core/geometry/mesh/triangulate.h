// Splits polygons into triangles: a fan where the face is convex, and by clipping ears where not.
#pragma once

#include "geometry/mesh/mesh.h"

// Fills `topology->triangles`. A face of n corners gives n - 2 triangles, in face order.
void tsl_triangulate(tsl_topology *topology, const tsl_vec3 *positions);
