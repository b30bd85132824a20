// The velocity of the air: a function of place and time alone, so it needs no state.
#pragma once

#include "geometry/field/noise.h"
#include "motion/solver/simulation.h"

// Gusts and eddies travel downwind. `at` is relative to the head, so they also travel with it.
TSL_INLINE vf3 tsl_wind_at(const tsl_wind *winds, size_t count, vf3 at, double seconds) {
    vf3 sum = vf3_zero();
    for (const tsl_wind *wind = winds; wind < winds + count; wind++) {
        vf3 mean = vf3_all(wind->velocity);
        sum = vf3_add(sum, mean);
        if (wind->gust == 0 && wind->turbulence == 0) continue;
        float squared = v3_dot(wind->velocity, wind->velocity);
        vf phase = (float)fmod(seconds / wind->period, 4096) -
                   vf3_dot(at, mean) * (1 / ((squared + 0.25f) * wind->period));
        if (wind->gust != 0) {
            vf3 noise = noise_on_line(2 * phase, (vu)vi_all((int32_t)tsl_salt(wind->seed, 1)));
            vf3 veer = {noise.y, 0.5f * noise.z, noise.z - noise.y};
            sum = vf3_madd(sum, mean, vf_at_least(1.5f * wind->gust * noise.x, -1));
            sum = vf3_madd(sum, veer, vf_all(0.25f * wind->gust * sqrtf(squared)));
        }
        if (wind->turbulence != 0) {
            vf3 cell =
                vf3_madd(vf3_times(at, 1 / wind->size), vf3_all(v3(4.3f, 3.1f, 2.7f)), phase);
            vf3 fine = vf3_madd(vf3_times(at, 2.3f / wind->size), vf3_all(v3(-7, 9, -5)), phase);
            vf3 eddies = vf3_madd(noise_in_space(cell, tsl_salt(wind->seed, 2)),
                                  noise_in_space(fine, tsl_salt(wind->seed, 3)), vf_all(0.5f));
            sum = vf3_madd(sum, eddies, vf_all(1.2f * wind->turbulence));
        }
    }
    return sum;
}
