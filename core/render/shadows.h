// The lights, and reading their shadow maps. Nothing here depends on the number of lanes.
#pragma once

#include "base/lanes.h"

// The layers of hair at which a texel notes the depth.
#define TSL_SHADOW_LEVELS 0, 0.3f, 0.8f, 1.7f, 3.3f, 6.5f, 13

typedef struct tsl_deep_texel {
    _Alignas(32) float depths[7];
    float total; // of the layers
} tsl_deep_texel;

// A distant light and its shadows. Lookups are (x, y) in texels, and depth in metres from the
// light.
typedef struct tsl_light {
    tsl_vec3 power;
    tsl_vec3 x, y, z, corner; // a lookup is a point's dot product with each axis, less `corner`
    float texel;
    int width, height;
    float *solid; // the depth of the nearest mesh
    tsl_deep_texel *deep;
} tsl_light;

TSL_INLINE vf3 tsl_shadow_lookup(const tsl_light *light, vf3 points) {
    return (vf3){vf3_dot(points, vf3_all(light->x)) - light->corner.x,
                 vf3_dot(points, vf3_all(light->y)) - light->corner.y,
                 vf3_dot(points, vf3_all(light->z))};
}

// The layers of hair between the light and a depth, in a texel for each lane.
TSL_INLINE vf tsl_layers_above(const float *const texels[LANES], vf depth) {
    static const float levels[] = {TSL_SHADOW_LEVELS};
    vf from[8];
    vf_load_across(texels, 4, from + 4);
    if (!vi_bits(vf_above(from[7], 0))) return vf_all(0);
    vf_load_across(texels, 0, from);
    vf near = from[0], far = from[1], low = vf_all(levels[0]), high = vf_all(levels[1]);
#pragma GCC unroll 5
    for (int k = 1; k < 6; k++) {
        vi past = vf_less(from[k], depth);
        near = vf_select(past, from[k], near), far = vf_select(past, from[k + 1], far);
        low = vf_select(past, vf_all(levels[k]), low);
        high = vf_select(past, vf_all(levels[k + 1]), high);
    }
    vf share = vf_clamp((depth - near) / vf_at_least(far - near, 1e-5f), 0, 1);
    return vf_min(vf_lerp(low, high, share), from[7]);
}

TSL_INLINE vf tsl_layers_in(const tsl_light *light, vi texel, vf depth) {
    const float *texels[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        texels[lane] = light->deep[(uint32_t)texel[lane]].depths;
    return tsl_layers_above(texels, depth);
}

typedef struct tsl_shade {
    vf layers; // of hair in the way of the light
    vf open;   // how much of it meshes let by
} tsl_shade;

// For a strand at a depth, from the depth of the nearest mesh and the width of a texel.
TSL_INLINE vf tsl_strand_open(vf solid, vf depth, vf texel) {
    return vf_clamp(2 + (solid - depth) * (0.5f / texel), 0, 1);
}

// A strand looks for hair this many texels nearer the light, so that it does not shade itself.
#define TSL_STRAND_BIAS 0.45f
