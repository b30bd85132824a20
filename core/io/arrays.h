// The arrays of hair as other programs take them.
#pragma once

#include "geometry/strands/strands.h"

// The least and greatest of each of three interleaved components, among `count` floats in all.
tsl_box tsl_range_of(const float *values, size_t count);

// Writes an attribute in either domain: a strand's value is repeated for its points, or its root's
// is taken. Points go into the world, and then `map`, if any, takes them and vectors and lengths
// on.
tsl_status tsl_attribute_copy(tsl_context *context, const tsl_strands *hair,
                              const tsl_attribute *from, tsl_domain domain, const tsl_affine *map,
                              void *out);
