// Statistics and content digests of values.
#pragma once

#include "geometry/field/image.h"
#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

typedef struct tsl_strand_stats {
    double shortest, longest, total; // lengths
    tsl_dvec3 min, max;              // world bounds, leaving out width; zero for no strands
} tsl_strand_stats;

typedef struct tsl_mesh_stats {
    double area;
    tsl_dvec3 min, max; // of the vertices that faces use
} tsl_mesh_stats;

tsl_status tsl_strands_measure(tsl_context *context, const tsl_strands *hair,
                               tsl_strand_stats *out);
tsl_status tsl_mesh_measure(tsl_context *context, const tsl_mesh *mesh, tsl_mesh_stats *out);

// Of the data alone, however it was made: points, ids, frames and attributes.
tsl_status tsl_strands_digest(tsl_context *context, const tsl_strands *hair, tsl_digest *out);
tsl_digest tsl_mesh_digest(const tsl_mesh *mesh);
tsl_digest tsl_image_digest(const tsl_image *image);
