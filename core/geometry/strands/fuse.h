// Loop fusion for operators that treat each strand by itself. A few hundred strands go through all
// of the steps while they are in the processor's cache, so the whole hair is read and written once.
#pragma once

#include "geometry/strands/strands.h"

// Must keep each strand's point count, and give the same arrays and attributes for any strands.
typedef tsl_status tsl_fused_steps(tsl_context *context, const tsl_strands *hair, void *user,
                                   tsl_strands **out);

// For hair at rest. Steps give no warnings. If nothing else holds `hair`, its arrays are
// overwritten, and it must not be read again.
tsl_status tsl_fuse(tsl_context *context, const tsl_strands *hair, tsl_fused_steps *steps,
                    void *user, tsl_strands **out);

// An even sample of the strands, on which to try the steps first. Fails for hair with no scalp,
// where a step would find the head from all of the roots.
tsl_status tsl_fuse_sample(tsl_context *context, const tsl_strands *hair, tsl_strands **out);
