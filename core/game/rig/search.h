// Minimising a function of a few variables by compass search, which needs no derivatives.
#pragma once

#include "base/maths.h"

typedef float tsl_misfit(const float *numbers, const void *user);

// Improves `numbers`, each of which stays between 0 and 1, and returns their misfit.
static inline float tsl_compass_search(tsl_misfit *misfit, const void *user, float *numbers,
                                       size_t count) {
    float best = misfit(numbers, user), step = 0.125f;
    for (int round = 0; round < 60 && step > 0.01f; round++) {
        bool improved = false;
        for (size_t trial = 0; trial < 2 * count; trial++) {
            float *number = &numbers[trial / 2], was = *number;
            *number = clampf(was + (trial % 2 ? -step : step), 0, 1);
            float now = *number == was ? best : misfit(numbers, user);
            if (now < 0.998f * best)
                best = now, improved = true;
            else
                *number = was;
        }
        if (!improved) step /= 2;
    }
    return best;
}

// From `low` at 0 to `high` at 1, by equal ratios.
static inline float tsl_by_ratio(float low, float high, float share) {
    return low * (float)tsl_pow(high / low, share);
}
