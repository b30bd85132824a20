// How a card scatters light: as a strand does, behind as much hair as its occlusion and the shadow
// map say. `tousle_shade` in the shipped shaders is the same formula, and a test compares them.
#pragma once

#include "render/fibre_light.h"

typedef struct tsl_card_surface {
    tsl_vec3 normal, flow; // unit; the second points to the tip
    tsl_vec3 albedo;
    float id, occlusion, aligned; // from the atlas
} tsl_card_surface;

// What does not depend on the light.
typedef struct tsl_card_fibre {
    tsl_fibre fibre;
    tsl_vec3 normal, rootward;
    float buried; // layers of hair over it, straight out
} tsl_card_fibre;

TSL_INLINE tsl_card_fibre tsl_card_fibre_of(const tsl_card_surface *own) {
    vf albedo = vf_at_most((vf){own->albedo.x, own->albedo.y, own->albedo.z}, 0.5f);
    vf passes = vf_sqrt(8 * albedo / (1 + 6 * albedo));
    return (tsl_card_fibre){{v3(passes[0], passes[1], passes[2]), TSL_CARD_TILT * (own->id - 0.5f),
                             1, 2 * (1 - own->aligned)},
                            own->normal,
                            v3_scale(v3_unit(v3_reject(own->flow, own->normal), own->flow), -1),
                            0.05f -
                                TSL_CARD_BURIED * vf_log(vf_all(maxf(own->occlusion, 0.01f)))[0]};
}

// `shade` is what the shadow maps hold, a little way off the card.
TSL_INLINE f4 tsl_light_card(const tsl_lights *lights, tsl_shade shade, const tsl_card_fibre *own,
                             tsl_vec3 to_eye) {
    vf facing = vf3_dot(lights->toward, vf3_all(own->normal));
    shade.layers =
        TSL_CARD_SHADOW * shade.layers + own->buried / (0.35f + 0.65f * vf_at_least(facing, 0));
    return tsl_light_fibre(lights, shade, &own->fibre, own->rootward, to_eye);
}
