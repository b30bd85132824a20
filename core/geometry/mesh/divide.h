// Splits a set of items in two, which is the step that builds the spatial trees.
#pragma once

#include "base/maths.h"

#include <stddef.h>

typedef struct tsl_located {
    tsl_vec3 centre;
    uint32_t index;
} tsl_located;

// Reorders so that the `split` items lowest along the longest axis come first.
void tsl_divide(tsl_located *items, size_t count, size_t split);
void tsl_divide_along(tsl_located *items, size_t count, size_t split, int axis);
