// What makes a file's faces a body: it is welded, oriented and cut into pieces once, at rest, when
// its topology is built. Every pose shares the result, and so does everything that reads
// `triangles`, normals or the search index. Vertices, faces, corners and the digest stay as the
// file has them, so caches and skins still fit.
#pragma once

#include "geometry/mesh/mesh.h"

// Fills `welded`, winds `triangles` outward, and connects them. Check the context for failure.
//
// Vertices in one place are welded, and so are vertices of open edges that nearly are. Triangles
// that share edges are wound alike. A surface that encloses a space faces out of it; a sheet or a
// bowl faces as most of it was drawn, unless the rest of the mesh was inside out.
void tsl_topology_prepare(tsl_scope *scope, tsl_topology *topology, const tsl_vec3 *positions);

// Fills `across`, `flags`, `originals` and `pieces` from `triangles` and `welded` alone.
void tsl_topology_connect(tsl_scope *scope, tsl_topology *topology);
