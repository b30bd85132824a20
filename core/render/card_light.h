// How a card scatters light: as a strand does, behind as much hair as its occlusion and the shadow
// map say. `tousle_shade` in the shipped shaders is the same formula, and a test compares them.
#pragma once

#include "render/fibre_light.h"
#include "render/scene.h"

typedef struct tsl_card_surface {
    tsl_vec3 normal, flow; // unit; the second points to the tip
    tsl_vec3 albedo;
    float id, occlusion, aligned; // from the atlas
} tsl_card_surface;

// What does not depend on the light.
typedef struct tsl_card_fibre {
    tsl_fibre fibre;
    tsl_vec3 normal;
    float buried; // layers of hair over it, straight out
} tsl_card_fibre;

TSL_INLINE tsl_card_fibre tsl_card_fibre_of(const tsl_card_surface *own, tsl_vec3 to_eye) {
    vf albedo = vf_at_most((vf){own->albedo.x, own->albedo.y, own->albedo.z}, 0.5f);
    vf passes = vf_sqrt(8 * albedo / (1 + 6 * albedo));
    tsl_vec3 rootward = v3_scale(v3_unit(v3_reject(own->flow, own->normal), own->flow), -1);
    return (tsl_card_fibre){
        tsl_fibre_of(vf3_all(v3(passes[0], passes[1], passes[2])), vf3_all(rootward),
                     vf3_all(to_eye), vf_all(TSL_CARD_TILT * (own->id - 0.5f)), vf_all(1),
                     2 * (1 - own->aligned)),
        own->normal, 0.05f - TSL_CARD_BURIED * vf_log(vf_all(maxf(own->occlusion, 0.01f)))[0]};
}

// One lookup in the map of each light, displaced by `jitter` texels.
TSL_INLINE tsl_shade tsl_shade_card(const tsl_light_bank *bank, tsl_vec3 point, tsl_vec2 jitter) {
    vf3 at = vf3_all(point);
    vf x = vf3_dot(at, bank->x) - bank->corner.x + jitter.x,
       y = vf3_dot(at, bank->y) - bank->corner.y + jitter.y, depth = -vf3_dot(at, bank->toward);
    vi covered =
        vf_above(x, 0) & vf_above(y, 0) & vf_less(x, bank->size.x) & vf_less(y, bank->size.y);
    vi texels = vi_truncate(vf_keep(covered, y)) * vi_truncate(bank->size.x) +
                vi_truncate(vf_keep(covered, x));
#define SOLID(lane) bank->lights[lane]->solid[texels[lane]]
#define DEEP(lane) bank->lights[lane]->deep[texels[lane]].depths
    vf open = tsl_strand_open((vf){TSL_EACH_LANE(SOLID)}, depth, bank->size.z);
    vf layers = tsl_layers_above((const float *[]){TSL_EACH_LANE(DEEP)},
                                 depth - TSL_STRAND_BIAS * bank->size.z);
#undef SOLID
#undef DEEP
    return (tsl_shade){vf_keep(covered, layers), vf_select(covered, open, vf_all(1))};
}

// `shade` is what the shadow maps hold, a little way off the card.
TSL_INLINE f4 tsl_light_card(const tsl_light_bank *bank, tsl_shade shade,
                             const tsl_card_fibre *own) {
    vf facing = vf3_dot(bank->toward, vf3_all(own->normal));
    shade.layers =
        TSL_CARD_SHADOW * shade.layers + own->buried / (0.35f + 0.65f * vf_at_least(facing, 0));
    vf3 share = tsl_light_fibre(&own->fibre, bank->toward, shade);
    return (f4){vf_sum(share.x * bank->power.x), vf_sum(share.y * bank->power.y),
                vf_sum(share.z * bank->power.z)};
}
