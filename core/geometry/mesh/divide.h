// The step from which trees over space are built.
#pragma once

#include "base/maths.h"

#include <stddef.h>

typedef struct tsl_located {
    tsl_vec3 centre;
    uint32_t index;
} tsl_located;

// Reorders so that the `split` items lowest along the longest axis come first.
void tsl_divide(tsl_located *items, size_t count, size_t split);
