// Reading the shadow maps.
#pragma once

#include "render/scene.h"

// Layers of hair. The last lane of a texel holds its total, and not a depth.
#define TSL_SHADOW_LEVELS ((vf){0, 0.3f, 0.8f, 1.7f, 3.3f, 6.5f, 13, INFINITY})

TSL_INLINE tsl_vec3 tsl_shadow_lookup(const tsl_shadow_map *map, tsl_vec3 point) {
    return v3_sub(v3(v3_dot(point, map->x), v3_dot(point, map->y), v3_dot(point, map->z)),
                  map->corner);
}

TSL_INLINE bool tsl_shadow_covers(const tsl_shadow_map *map, float x, float y) {
    return x >= 0 && y >= 0 && x < (float)map->width && y < (float)map->height;
}

// The layers of hair between the light and a depth in one texel.
TSL_INLINE float tsl_layers_above(const tsl_shadow_map *map, int texel, float depth) {
    const float *from = (const float *)&map->deep[texel];
    if (from[7] == 0) return 0;
    const vf steps = {0.3f, 0.5f, 0.9f, 1.6f, 3.2f, 6.5f, 0, 0};
    vf near = map->deep[texel], span = vf_at_least(vf_load(from + 1) - near, 1e-5f);
    return minf(vf_sum(vf_clamp((depth - near) / span, 0, 1) * steps), from[7]);
}

typedef struct tsl_shade {
    vf layers; // of hair in the way of each light
    vf open;   // how much of it meshes let by
} tsl_shade;

// One lookup in each map, displaced by `jitter` texels. Many thin strands average out the noise.
TSL_INLINE tsl_shade tsl_shade_strand(const tsl_lights *lights, tsl_vec3 point, tsl_vec2 jitter) {
    vf3 at = vf3_all(point);
    vf x = vf3_dot(at, lights->x) - lights->corner.x + jitter.x,
       y = vf3_dot(at, lights->y) - lights->corner.y + jitter.y,
       depth = -vf3_dot(at, lights->toward);
    vi covered =
        vf_above(x, 0) & vf_above(y, 0) & vf_less(x, lights->size.x) & vf_less(y, lights->size.y);
    vi texels = vi_truncate(vf_keep(covered, y)) * vi_truncate(lights->size.x) +
                vi_truncate(vf_keep(covered, x));
    // Spare lanes read the last map.
#define SOLID(lane) lights->maps[TSL_MIN(lane, lights->count - 1)].solid[texels[lane]]
    vf open = vf_clamp(2 + ((vf){TSL_EACH_LANE(SOLID)} - depth) / (2 * lights->size.z), 0, 1);
#undef SOLID
    tsl_shade shade = {vf_all(0), vf_select(covered, open, vf_all(1))};
    depth -= 0.45f * lights->size.z;
    for (unsigned bits = vi_bits(covered & vf_above(open, 0)); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        shade.layers[lane] = tsl_layers_above(&lights->maps[lane], texels[lane], depth[lane]);
    }
    return shade;
}
