// Steering hair into or out of a volume, without changing the length of any segment.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/field/field.h"

typedef struct tsl_confine_options {
    const tsl_collider *collider;
    bool inside;             // otherwise hair is kept out
    const tsl_field *margin; // metres from the surface, less near the root
    const tsl_field *mask;
} tsl_confine_options;

// A strand that never strays is left exactly as it is.
tsl_status tsl_confine(tsl_context *context, const tsl_strands *hair,
                       const tsl_confine_options *options, tsl_strands **out);
