// How a card scatters light: two shifted highlights along the strands (Scheuermann 2004), over a
// wrapped diffuse term. The shipped shaders hold the same formula, and a test compares them.
#pragma once

#include "base/simd.h"

typedef struct tsl_card_surface {
    tsl_vec3 normal, flow; // unit; the second points to the tip
    tsl_vec3 albedo;
    float id, occlusion; // from the atlas
} tsl_card_surface;

typedef struct tsl_card_response {
    vf diffuse, glint; // of the albedo
    vf sheen;          // white
} tsl_card_response;

// For eight lights at once, each of which would make a white matt surface facing it 1.
TSL_INLINE tsl_card_response tsl_light_card(const tsl_card_surface *own, vf3 to_light,
                                            tsl_vec3 to_eye) {
    vf facing = vf3_dot(to_light, vf3_all(own->normal));
    vf sines = vf3_dot(to_light, vf3_all(own->flow)) +
               (v3_dot(to_eye, own->flow) + 0.36f * (own->id - 0.5f));
    vf first = (sines - 0.12f) * (1 / 0.15f), second = (sines + 0.18f) * (1 / 0.3f);
    vf lit = vf_clamp(facing * 1.5f + 0.45f, 0, 1) * own->occlusion;
    return (tsl_card_response){vf_clamp(facing * 0.6f + 0.4f, 0, 1),
                               vf_exp(-0.5f * second * second) * lit * (0.3f + own->id),
                               vf_exp(-0.5f * first * first) * lit * (0.13f * own->occlusion)};
}
