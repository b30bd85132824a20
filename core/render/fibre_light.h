// How a hair scatters light. The lanes may hold different hairs, or different lights.
#pragma once

#include "render/look.h"
#include "render/shadows.h"

typedef struct tsl_fibre {
    vf3 passes; // the share of red, green and blue that one pass through it leaves
    vf3 back;   // of light, from the hairs behind
    vf3 rootward, to_eye;
    vf sin_out, over_cos_out;
    vf tilt;  // of its scales, beyond the usual
    vf glint; // scales the coloured highlight
    struct tsl_lobe {
        float sharpness, height;
    } lobes[3];
} tsl_fibre;

// `scatter` is the variance that a mass of hairs adds to each lobe, as their directions differ.
TSL_INLINE tsl_fibre tsl_fibre_of(vf3 passes, vf3 rootward, vf3 to_eye, vf tilt, vf glint,
                                  float scatter) {
    static const float scalp[] = {TSL_SCALP_COLOR},
                       widths[] = {TSL_R_WIDTH, TSL_TT_WIDTH, TSL_TRT_WIDTH};
    vf sine = vf3_dot(rootward, to_eye);
    tsl_fibre fibre = {passes,
                       {TSL_BACK_SCATTER(passes.x, scalp[0]), TSL_BACK_SCATTER(passes.y, scalp[1]),
                        TSL_BACK_SCATTER(passes.z, scalp[2])},
                       rootward,
                       to_eye,
                       sine,
                       1 / vf_sqrt(vf_at_least(1 - sine * sine, 1e-4f)),
                       tilt,
                       glint};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        float variance = widths[i] * widths[i] + scatter;
        fibre.lobes[i] = (struct tsl_lobe){-0.5f / variance, 0.39894228f / sqrtf(variance)};
    }
    return fibre;
}

// The share of a light's red, green and blue that leaves towards the eye.
TSL_INLINE vf3 tsl_light_fibre(const tsl_fibre *fibre, vf3 toward, tsl_shade shade) {
    vf sin_in = vf3_dot(toward, fibre->rootward), facing = vf3_dot(toward, fibre->to_eye);
    vf around = vf_clamp((facing - sin_in * fibre->sin_out) * fibre->over_cos_out /
                             vf_sqrt(vf_at_least(1 - sin_in * sin_in, 1e-4f)),
                         -1, 1);
    vf sines = sin_in + (fibre->sin_out + fibre->tilt);
    vf r = sines + TSL_R_SHIFT, tt = sines - TSL_TT_SHIFT, trt = sines - TSL_TRT_SHIFT;
    const struct tsl_lobe *lobes = fibre->lobes;

    vf grazing = 1 - vf_sqrt(vf_at_least(0.5f + 0.5f * facing, 0)), squared = grazing * grazing;
    vf fresnel = 0.0465f + 0.9535f * squared * squared * grazing;
    vf layers = shade.layers * TSL_SHADOW_DENSITY, direct = vf_exp(-layers);
    vf reflected = vf_exp(r * r * lobes[0].sharpness) * vf_sqrt(0.5f + 0.5f * around) * fresnel *
                   (lobes[0].height * TSL_R_GAIN) * direct;
    vf cone = vf_exp(tt * tt * lobes[1].sharpness) * lobes[1].height,
       spread = cone * TSL_SPREAD_GAIN;
    vf through = cone * vf_exp(-TSL_TT_FOCUS * (1 + around)) * TSL_TT_GAIN;
    vf returned = vf_exp(trt * trt * lobes[2].sharpness + (5 * around - 5)) * fibre->glint *
                  (lobes[2].height * TSL_TRT_GAIN);

    const vf *passes = &fibre->passes.x, *back = &fibre->back.x;
    vf leaving[3];
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++) {
        vf t = passes[channel], arriving = vf_exp(layers * (TSL_FORWARD_SCATTER * t - 1));
        leaving[channel] = reflected + arriving * ((through + returned * t) * t + back[channel]) +
                           (arriving - direct) * spread * t;
    }
    return vf3_scale((vf3){leaving[0], leaving[1], leaving[2]}, shade.open);
}
