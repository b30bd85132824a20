// Sibson's natural-neighbour weights on a surface.
#pragma once

#include "geometry/points/weights.h"

// `nearest` supplies each query's nearest source, and the order.
tsl_weights tsl_natural_weights(tsl_scope *scope, tsl_sites sources, tsl_sites queries,
                                const tsl_quat *frames, tsl_weights nearest);
