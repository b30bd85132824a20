// The arrays of hair and meshes as other programs take them.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

// The least and greatest of each of three interleaved components, among `count` floats in all.
tsl_box tsl_range_of(const float *values, size_t count);

// Writes an attribute in either domain: a strand's value is repeated for its points, or its root's
// is taken. Points go into the world, and then `map`, if any, takes them and vectors and lengths
// on.
tsl_status tsl_attribute_copy(tsl_context *context, const tsl_strands *hair,
                              const tsl_attribute *from, tsl_domain domain, const tsl_affine *map,
                              void *out);

// The corners of a mesh whose faces wind clockwise, as Alembic's do. Corners that share a vertex
// and a UV share an index, which is how importers find the islands.
typedef struct tsl_clockwise {
    uint32_t *vertices, *uv_indices; // blocks of the scope; the last two are NULL without UVs
    tsl_vec2 *uvs;
} tsl_clockwise;

tsl_clockwise tsl_clockwise_corners(tsl_scope *scope, const tsl_topology *topology);
