// Passes the wetness of simulated guides on to the dense hair that follows them.
#pragma once

#include "geometry/strands/strands.h"

// Gives each hair the `wetness` attribute of the guide whose root is nearest. If that varies along
// the guide, each point takes the value that is as far from the root.
tsl_status tsl_wetness_from(tsl_context *context, const tsl_strands *hair,
                            const tsl_strands *guides, tsl_strands **out);
