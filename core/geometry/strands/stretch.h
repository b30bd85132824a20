// Telling the user when an operator that is not about length has made the hair much longer.
#pragma once

#include "geometry/strands/strands.h"

enum { TSL_SAMPLED_STRANDS = 256 }; // at most, when looking for something to warn of

float tsl_strand_length(const tsl_strands *hair, size_t strand);

// Warns, ending with `advice`, if more than one in twenty of a sample of the strands is over `most`
// times as long in `after` as in `before`. The two have the same strands.
void tsl_warn_of_stretch(tsl_context *context, const tsl_strands *before, const tsl_strands *after,
                         float most, const char *advice);
