// Adds guides at chosen places, interpolating their shapes from the guides nearby.
#pragma once

#include "geometry/strands/strands.h"

typedef struct tsl_add_guides_options {
    const double
        *at;     // a block of world points, each moved to the nearest point of the scalp's mesh
    float split; // as for tsl_interpolate
} tsl_add_guides_options;

// The new guides' ids depend only on their places in the list.
tsl_status tsl_add_guides(tsl_context *context, const tsl_strands *guides,
                          const tsl_add_guides_options *options, tsl_strands **out);
