// Vector helpers that the motion kernels share.
#pragma once

#include "base/lanes.h"
#include "geometry/strands/strands.h"

TSL_INLINE vquat tsl_bases_of(const tsl_strands *hair, vu strand) {
    return tsl_quads_at(hair->base, 4, (vi)strand);
}
