// Weights with which scattered sources, such as guides, are blended at each of many queries.
#pragma once

#include "geometry/points/skin.h"

typedef enum tsl_weighting {
    TSL_NEAREST, // so many of the nearest, by inverse distance, fading to nothing at the next
    TSL_NATURAL, // Sibson's: the area that the query's Voronoi cell takes from each source's
} tsl_weighting;

typedef struct tsl_weights {
    size_t most;
    uint32_t *source; // `most` for each query, the nearest first; TSL_NONE past the last
    float *weight;    // they sum to 1
    uint32_t *order;  // the queries, ordered so that those near each other come together
} tsl_weights;

// Sources are chosen as tsl_find_on_skin does; `skin` may be NULL. Natural weights are found in the
// plane across each query's frame's z, and give way to nearest ones where the skin folds. The
// arrays belong to the scope. Check its context for failure.
tsl_weights tsl_find_weights(tsl_scope *scope, const tsl_skin *skin, tsl_sites sources,
                             tsl_sites queries, const tsl_quat *frames, tsl_weighting weighting,
                             size_t nearest);
