// The nearest few sources to each of many queries. Queries are sorted along a space-filling curve
// and split recursively, each half keeping only the sources that could be nearest to it; the
// leaves then compare eight queries at a time with a short list. The answers are exact.
#pragma once

#include "base/maths.h"
#include "base/memory.h"

enum { TSL_MAX_NEIGHBOURS = 9 };

typedef struct tsl_sites {
    size_t count;
    const tsl_vec3 *points;
    const uint32_t
        *regions; // NULL means all 0. A site sees its own region; 0 sees and is seen by all.
} tsl_sites;

typedef struct tsl_neighbours {
    size_t most;
    uint32_t *source; // `most` for each query, nearest first; TSL_NONE where there are fewer
    float *distance;
    uint32_t *order; // the queries, ordered so that those near each other come together
} tsl_neighbours;

// The arrays belong to the scope. Check its context for failure.
tsl_neighbours tsl_find_neighbours(tsl_scope *scope, tsl_sites sources, tsl_sites queries,
                                   size_t most);
