// An id's colour is the id times an odd number, in 24 bits: neighbours differ at a glance, black is
// 0, and any colour that an artist paints can be read as an id.
#include "geometry/mesh/scalp.h"
#include "geometry/points/neighbours.h"
#include "groom/groups/levels.h"
#include "groom/scalp/raster.h"

enum { COLOURS = 1 << 24, SCRAMBLE = 0x9e3779, UNSCRAMBLE = 0xb382c9, PADDING = 2 };

static const tsl_vec2 *root_uvs(tsl_context *context, const tsl_strands *hair) {
    const tsl_vec2 *uvs = tsl_attribute_data(hair, "root_uv", TSL_PER_STRAND, 2);
    if (!uvs && hair->count)
        tsl_fail(context, TSL_INVALID,
                 "a clump map needs UVs at the roots; export the mesh with UVs, or bind the hair");
    return uvs;
}

static size_t pixel_of(tsl_vec2 uv, int width, int height) {
    int x = (int)((uv.x - floorf(uv.x)) * (float)width);
    int y = (int)((1 - (uv.y - floorf(uv.y))) * (float)height);
    return (size_t)TSL_MIN(y, height - 1) * (size_t)width + (size_t)TSL_MIN(x, width - 1);
}

uint32_t *tsl_clump_map_read(tsl_scope *scope, const tsl_strands *hair, const tsl_image *map) {
    const tsl_vec2 *uvs = root_uvs(scope->context, hair);
    uint32_t *ids = TSL_NEW(scope, uint32_t, hair->count);
    for (size_t i = 0; ids && i < hair->count; i++) {
        size_t pixel = pixel_of(uvs[i], map->width, map->height);
        int x = (int)(pixel % (size_t)map->width), y = (int)(pixel / (size_t)map->width);
        uint32_t colour = 0;
        for (tsl_channel channel = TSL_RED; channel <= TSL_BLUE; channel++)
            colour = colour << 8 |
                     (uint32_t)(clampf(tsl_image_texel(map, x, y, channel), 0, 1) * 255 + 0.5f);
        ids[i] = tsl_image_texel(map, x, y, TSL_ALPHA) < 0.5f ? 0 : colour * UNSCRAMBLE % COLOURS;
    }
    return ids;
}

// The group at each pixel that has some of the scalp's weight, and 0 elsewhere.
static uint32_t *paint_scalp(tsl_scope *scope, const tsl_strands *hair, const uint32_t *ids,
                             int size) {
    const tsl_scalp *scalp = hair->scalp;
    tsl_raster map = {size, TSL_ZEROED(scope, uint32_t, (size_t)size * (size_t)size)};
    for (uint32_t t = 0; t < scalp->count && !tsl_check(scope->context); t++)
        tsl_rasterise(scope, &map, scalp, t);
    tsl_strands *places = tsl_scalp_roots(scope, scalp, map.spots.items, map.spots.count, true);
    if (!places) return NULL;
    const tsl_vec3 *roots = tsl_root_points(scope, hair, places->origin);
    const float *weight = tsl_field_sample(scope, scalp->weight, "mask", places, TSL_PER_STRAND);
    tsl_neighbours near = tsl_find_neighbours(scope, (tsl_sites){hair->count, roots},
                                              (tsl_sites){places->count, places->positions}, 1);
    if (scope->context->status) return NULL;
    for (uint32_t *own = map.spot_at; own < map.spot_at + size * size; own++)
        *own = *own && weight[*own - 1] > 0 ? ids[near.source[*own - 1]] : 0;
    return map.spot_at;
}

tsl_status tsl_clump_map(tsl_context *context, const tsl_strands *hair,
                         const tsl_clump_map_options *options, tsl_image **out) {
    TSL_SCOPE(scope, context);
    hair = tsl_at_rest(hair);
    int size = options->size,
        level = options->level ? options->level : TSL_MAX(tsl_level_count(hair), 1);
    tsl_groups groups = tsl_find_groups(scope, hair, (tsl_selection){level});
    const tsl_vec2 *uvs = root_uvs(context, hair);
    if (hair->count && !hair->scalp)
        tsl_fail(context, TSL_INVALID, "this hair has no scalp to draw; bind it to one first");
    if (groups.count && groups.ids[groups.count - 1] >= COLOURS)
        tsl_fail(context, TSL_INVALID, "a clump map holds ids below %d", COLOURS);
    tsl_image *image = tsl_image_new(scope, size, size, 3);
    TSL_TRY(context->status);
    const uint32_t *ids = tsl_level(hair, level);
    size_t pixels = (size_t)size * (size_t)size, wrong = 0;
    uint32_t *map =
        hair->count ? paint_scalp(scope, hair, ids, size) : TSL_ZEROED(scope, uint32_t, pixels);
    for (int round = 0; round < PADDING; round++) map = tsl_raster_pad(scope, map, size);
    TSL_TRY(context->status);
    for (size_t i = 0; i < hair->count; i++) map[pixel_of(uvs[i], size, size)] = ids[i];
    for (size_t i = 0; i < hair->count; i++) wrong += map[pixel_of(uvs[i], size, size)] != ids[i];
    if (wrong > hair->count / 20)
        tsl_warn(context,
                 "%zu of %zu roots share a pixel with another group's; raise 'size', or "
                 "look for UVs that overlap",
                 wrong, hair->count);
    for (size_t at = 0; at < 3 * pixels; at++)
        image->pixels[at] = (float)(map[at / 3] * SCRAMBLE >> (16 - 8 * (at % 3)) & 255) / 255;
    return TSL_PUBLISH(context, out, image);
}
