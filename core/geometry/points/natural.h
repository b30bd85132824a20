// Sibson's natural-neighbour weights on a surface.
#pragma once

#include "geometry/points/weights.h"

// Replaces one query's weights with those from a narrower table.
static inline void tsl_weights_copy(const tsl_weights *to, const tsl_weights *from, size_t query) {
    for (size_t n = 0, row = query * from->most; n < to->most; n++) {
        to->source[query * to->most + n] = n < from->most ? from->source[row + n] : TSL_NONE;
        to->weight[query * to->most + n] = n < from->most ? from->weight[row + n] : 0;
    }
}

// `nearest` supplies each query's nearest source, and the order.
tsl_weights tsl_natural_weights(tsl_scope *scope, tsl_sites sources, tsl_sites queries,
                                const tsl_quat *frames, tsl_weights nearest);
