// The nearest few sources to each query by way of the skin that both stand on, so that hair never
// takes a guide through an ear or from the limb next door.
//
// A distance is the straight one, or four fifths of that along the skin if that is more. On a head
// the two are nearly always in that order, so the straight neighbours are found first and checked,
// and only queries that fail the check are searched again.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/points/neighbours.h"
#include "geometry/strands/strands.h"

// Where sources and queries stand. With no mesh, every distance is straight.
typedef struct tsl_skin {
    const tsl_mesh *mesh; // unrotated
    tsl_vec3 shift;       // from the sites' origin to the mesh's
    const uint32_t *source_triangles, *query_triangles;
    const tsl_vec2 *source_coords;
} tsl_skin;

// The skin under the roots of two sets of strands at rest, for sites relative to `origin`: the
// queries' scalp's mesh, or else the sources', or else `body`, which may be NULL.
tsl_skin tsl_skin_under(tsl_scope *scope, const tsl_strands *sources, const tsl_strands *queries,
                        const tsl_mesh *body, tsl_dvec3 origin);

// As tsl_find_neighbours, but a query whose region has no source takes any, and so does one whose
// own skin has none anywhere near. A source that is far off the skin is reached in a straight line.
tsl_neighbours tsl_find_on_skin(tsl_scope *scope, const tsl_skin *skin, tsl_sites sources,
                                tsl_sites queries, size_t most);

// For each query, whether the skin leads the long way round to any of its `listed` sources, whose
// distances are straight ones.
const bool *tsl_find_detours(tsl_scope *scope, const tsl_skin *skin, tsl_sites sources,
                             tsl_sites queries, tsl_neighbours listed);
