// Hair as chains are laid from it: sixteen hairs of one place side by side, so that a frame reads
// memory in order and transposes nothing. Any number of lanes can take its share of a bundle.
#pragma once

#include "motion/deform/follow.h"

enum { TSL_BUNDLE = 16 };

typedef struct tsl_bundle_row {
    float offset[3][TSL_BUNDLE], station[TSL_BUNDLE]; // the tether
    float point[3][TSL_BUNDLE];                       // at rest
} tsl_bundle_row;

// Spare places repeat the last hair, and a shorter hair repeats its tip.
typedef struct tsl_bundle {
    uint32_t strand[TSL_BUNDLE], first[TSL_BUNDLE];
    int32_t last[TSL_BUNDLE]; // each one's last row, in rising order
    uint32_t guide[TSL_MAX_FOLLOWED][TSL_BUNDLE], pair[TSL_MAX_FOLLOWED][TSL_BUNDLE];
    float weight[TSL_MAX_FOLLOWED][TSL_BUNDLE];
    _Alignas(64) size_t row; // its first
} tsl_bundle;

// Replaces the tethers with bundles. `by_place` lists the hairs with those near each other
// together.
void tsl_following_bundle(tsl_scope *scope, tsl_following *following, const uint32_t *by_place);
