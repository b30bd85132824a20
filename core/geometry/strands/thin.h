// A level of detail for strands: fewer of them, widened to cover as much as all did.
#pragma once

#include "geometry/strands/strands.h"

// The attribute `width`, or for hair without one, the default width of each strand.
tsl_attribute tsl_strands_widths(tsl_scope *scope, const tsl_strands *hair);

// Keeps about `share` of the strands, and at least one: the first, if the hair is ranked, or else
// some chosen by id. So every frame keeps the same ones, and a larger share keeps those too.
tsl_status tsl_strands_thin(tsl_context *context, const tsl_strands *hair, double share,
                            tsl_strands **out);
