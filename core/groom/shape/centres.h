// Choosing the strand at the centre of each strand's clump.
#pragma once

#include "groom/shape/shape.h"

typedef struct tsl_centres {
    size_t count;
    uint32_t *strands;   // the centres
    uint32_t *of_strand; // which of them each strand has
    float size;          // of the largest clumps
} tsl_centres;

// The arrays belong to the scope. Check its context for failure.
tsl_centres tsl_choose_centres(tsl_scope *scope, const tsl_strands *hair,
                               const tsl_clump_options *options);
