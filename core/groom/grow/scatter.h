// Poisson-disk roots that stay put when the count or the density changes.
//
// A scalp and a seed define one endless sequence of well-spaced points, each with a rank: the
// roots per square metre at which it appears. Count and density only choose among those points,
// by rank over density. So more hair adds roots, and repainting a patch touches that patch alone.
#pragma once

#include "geometry/mesh/scalp.h"

typedef struct tsl_scatter_options {
    size_t count;    // exactly this many, unless `per_area` is set
    double per_area; // roots per square metre where the density is 1
    const tsl_field *density;
    size_t points; // that each will grow, so that a hopeless count fails before any work
    uint32_t seed;
} tsl_scatter_options;

// One-point strands in order of rank, bound to the scalp, with its weight as `scalp`.
tsl_status tsl_scatter(tsl_context *context, const tsl_scalp *scalp,
                       const tsl_scatter_options *options, tsl_strands **out);
