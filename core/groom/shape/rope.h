// Draws hair into ropes, as water does. Unlike a clump, a rope keeps every edge's length, and is
// led by a long and typical strand, since all of its hair will take that one's shape.
#pragma once

#include "geometry/field/field.h"

typedef struct tsl_rope_options {
    const tsl_field *amount; // 0 to 1, per point
    float size;              // metres across a rope's roots
    uint32_t seed;
} tsl_rope_options;

tsl_status tsl_rope(tsl_context *context, const tsl_strands *hair, const tsl_rope_options *options,
                    tsl_strands **out);
