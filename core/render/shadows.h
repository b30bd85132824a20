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
    tsl_shade shade = {vf_all(0), vf_all(1)};
    for (int lane = 0; lane < lights->count; lane++) {
        const tsl_shadow_map *map = &lights->maps[lane];
        tsl_vec3 at = tsl_shadow_lookup(map, point);
        if (!tsl_shadow_covers(map, at.x + jitter.x, at.y + jitter.y)) continue;
        int texel = (int)(at.y + jitter.y) * map->width + (int)(at.x + jitter.x);
        shade.open[lane] = clampf(2 + (map->solid[texel] - at.z) / (2 * map->texel), 0, 1);
        if (shade.open[lane] > 0)
            shade.layers[lane] = tsl_layers_above(map, texel, at.z - 0.45f * map->texel);
    }
    return shade;
}
