// Representative guides from a dense groom: the medoids of clusters of strands that are alike in
// root and in shape. They gather where the hair varies, and each is one of the original strands.
#pragma once

#include "geometry/strands/strands.h"

// Exactly `count` strands, in their original order, or all of them if there are no more. The choice
// is made at rest, so every frame of a motion gives the same strands.
tsl_status tsl_pick_guides(tsl_context *context, const tsl_strands *hair, size_t count,
                           tsl_strands **out);
