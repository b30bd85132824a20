// How a hair scatters light.
#pragma once

#include "render/shadows.h"

typedef struct tsl_fibre {
    tsl_vec3 passes; // the share of red, green and blue that one pass through it leaves
    float tilt;      // of its scales, beyond the usual
    float glint;     // scales the coloured highlight
} tsl_fibre;

// Hair casts a little more shadow than it covers, and passes on this much of what it does not
// absorb.
#define TSL_SHADOW_DENSITY 1.3f
#define TSL_FORWARD_SCATTER 0.88f

TSL_INLINE vf tsl_lobe(vf x, float width) {
    return vf_exp(x * x * (-0.5f / (width * width))) * (0.39894228f / width);
}

// The light that leaves towards the eye. `rootward` runs along the hair.
TSL_INLINE f4 tsl_light_fibre(const tsl_lights *lights, tsl_shade shade, const tsl_fibre *fibre,
                              tsl_vec3 rootward, tsl_vec3 to_eye) {
    vf sin_in = vf3_dot(lights->toward, vf3_all(rootward)),
       facing = vf3_dot(lights->toward, vf3_all(to_eye));
    float sin_out = v3_dot(rootward, to_eye);
    vf cos_in = vf_sqrt(vf_at_least(1 - sin_in * sin_in, 1e-4f));
    vf around = vf_clamp(
        (facing - sin_in * sin_out) / (cos_in * sqrtf(maxf(1 - sin_out * sin_out, 1e-4f))), -1, 1);
    vf sines = sin_in + (sin_out + fibre->tilt);

    vf grazing = 1 - vf_sqrt(vf_at_least(0.5f + 0.5f * facing, 0)), squared = grazing * grazing;
    vf fresnel = 0.0465f + 0.9535f * squared * squared * grazing;
    vf reflected = tsl_lobe(sines + 0.12f, 0.11f) * vf_sqrt(0.5f + 0.5f * around) * fresnel *
                   (0.29f * lights->gloss);
    vf through = tsl_lobe(sines - 0.06f, 0.09f) * vf_exp(-3.65f * around - 3.98f) * 0.6f;
    vf returned =
        tsl_lobe(sines - 0.18f, 0.19f) * (0.12f + vf_exp(5 * around - 5)) * (0.05f * fibre->glint);

    vf layers = shade.layers * TSL_SHADOW_DENSITY, lit = shade.open * (0.25f + 0.75f * cos_in);
    reflected *= vf_exp(-layers);
    const vf *powers = &lights->power.x;
    f4 sum = {0};
    for (int channel = 0; channel < 3; channel++) {
        float t = v3_axis(fibre->passes, channel), tt = t * t;
        float diffuse = (0.04f * t + 0.25f * tt + 0.4f * tt * tt) * (0.75f / TSL_PIF);
        vf arriving = vf_exp(layers * (TSL_FORWARD_SCATTER * t - 1));
        sum[channel] = vf_sum((reflected + arriving * (through * t + returned * tt + diffuse)) *
                              lit * powers[channel]);
    }
    return sum;
}
