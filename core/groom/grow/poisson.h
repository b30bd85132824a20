// The ranked sequence behind scatter.h, made by throwing darts with a shrinking radius.
#pragma once

#include "geometry/mesh/scalp.h"

typedef struct tsl_dart {
    uint64_t serial; // its place among all darts, thrown or not
    float rank;      // points per square metre when it appears
    tsl_spot spot;
} tsl_dart;

// The darts that stuck: at least those up to the rank that each of the scalp's `probes` wants.
tsl_list tsl_throw_darts(tsl_scope *scope, const tsl_scalp *scalp, const tsl_strands *probes,
                         const float *wanted, uint32_t seed);
