// How far a copy of some hair, resampled or read back from a file, has strayed from it.
#pragma once

#include "geometry/strands/strands.h"

typedef struct tsl_deviation {
    double distance; // metres from the worst point of the original to its strand in the copy
    double width;    // the worst difference in width at a root, as a fraction of the original's
    bool unpaired;   // set by the caller, if points never match by their numbers
} tsl_deviation;

// Strands are paired in order, so the counts must be equal. So are the points of strands that have
// equally many; otherwise a point is measured to the copy's segments.
tsl_status tsl_strands_deviation(tsl_context *context, const tsl_strands *original,
                                 const tsl_strands *copy, tsl_deviation *out);
