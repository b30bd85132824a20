// How a hair scatters light.
#pragma once

#include "render/shadows.h"

typedef struct tsl_fibre {
    tsl_vec3 passes; // the share of red, green and blue that one pass through it leaves
    float tilt;      // of its scales, beyond the usual
    float glint;     // scales the coloured highlight
    float
        scatter; // the variance that a mass of hairs adds to each lobe, as their directions differ
} tsl_fibre;

TSL_INLINE vf tsl_lobe(vf x, float width, float scatter) {
    if (scatter > 0) width = sqrtf(width * width + scatter);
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
    vf reflected = tsl_lobe(sines + TSL_R_SHIFT, TSL_R_WIDTH, fibre->scatter) *
                   vf_sqrt(0.5f + 0.5f * around) * fresnel * TSL_R_GAIN;
    vf cone = tsl_lobe(sines - TSL_TT_SHIFT, TSL_TT_WIDTH, fibre->scatter),
       spread = cone * TSL_SPREAD_GAIN;
    vf through = cone * vf_exp(-TSL_TT_FOCUS * (1 + around)) * TSL_TT_GAIN;
    vf returned = tsl_lobe(sines - TSL_TRT_SHIFT, TSL_TRT_WIDTH, fibre->scatter) *
                  vf_exp(5 * around - 5) * (TSL_TRT_GAIN * fibre->glint);

    vf layers = shade.layers * TSL_SHADOW_DENSITY, direct = vf_exp(-layers);
    static const float scalp[] = {TSL_SCALP_COLOR};
    const vf *powers = &lights->power.x;
    f4 sum = {0};
    for (int channel = 0; channel < 3; channel++) {
        float t = v3_axis(fibre->passes, channel), back = TSL_BACK_SCATTER(t, scalp[channel]);
        vf arriving = vf_exp(layers * (TSL_FORWARD_SCATTER * t - 1));
        vf leaving = direct * reflected + arriving * ((through + returned * t) * t + back) +
                     (arriving - direct) * spread * t;
        sum[channel] = vf_sum(leaving * shade.open * powers[channel]);
    }
    return sum;
}
