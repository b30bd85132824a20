// Intersection over union of two silhouettes.
#pragma once

#include "geometry/field/image.h"

// Counts of pixels whose alpha is at least a half.
typedef struct tsl_overlap {
    size_t both, first, second; // the last two count those in that picture alone
} tsl_overlap;

// The pictures are the same size.
static inline tsl_overlap tsl_image_overlap(const tsl_image *a, const tsl_image *b) {
    size_t counts[4] = {0};
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            counts[(tsl_image_texel(a, x, y, TSL_ALPHA) >= 0.5f) +
                   2 * (tsl_image_texel(b, x, y, TSL_ALPHA) >= 0.5f)]++;
    return (tsl_overlap){counts[3], counts[1], counts[2]};
}
