#include "geometry/cards/atlas.h"

// One texel of the fifth level of a 2048 atlas, so that no tile bleeds into another down to there.
static const float PADDING = 1.f / 128;

tsl_rect tsl_tile_cell(tsl_atlas_tile tile) {
    if (tile == TSL_TILE_CAP) return (tsl_rect){0, 7.f / 8, 6.f / 8, 1};
    bool is_short = tile >= TSL_TILE_DENSE_SHORT;
    float left = (float)(is_short ? tile - TSL_TILE_DENSE_SHORT + 6 : tile) / 8;
    return (tsl_rect){left, is_short ? 7.f / 8 : 0, left + 1.f / 8, is_short ? 1 : 7.f / 8};
}

// The cap is solid right up to its edges, and a little way above.
tsl_rect tsl_tile_rect(tsl_atlas_tile tile) {
    tsl_rect cell = tsl_tile_cell(tile);
    bool is_cap = tile == TSL_TILE_CAP;
    return (tsl_rect){is_cap ? 0 : cell.left + PADDING, cell.top + (is_cap ? 2 : 1) * PADDING,
                      cell.right - PADDING, cell.bottom - PADDING};
}

static void atlas_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_atlas *atlas = value;
    for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
        for (int level = 0; level < TSL_ATLAS_LEVELS; level++)
            visit(atlas->texels[sheet][level], user);
}

tsl_atlas *tsl_atlas_new(tsl_scope *scope, int size) {
    tsl_atlas *atlas = tsl_alloc_value(scope, sizeof *atlas, atlas_children);
    if (!atlas) return NULL;
    atlas->size = size;
    for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
        for (int level = 0; level < TSL_ATLAS_LEVELS; level++) {
            size_t side = (size_t)size >> level;
            TSL_SET(atlas->texels[sheet][level], tsl_alloc(scope, side * side, 4));
        }
    return scope->context->status ? NULL : atlas;
}

tsl_status tsl_atlas_map(tsl_context *context, const tsl_atlas *atlas,
                         const tsl_map_options *options, tsl_image **out) {
    TSL_SCOPE(scope, context);
    int side = atlas->size >> options->level;
    tsl_image *image = tsl_image_new(scope, side, side, options->channels);
    TSL_TRY(context->status);
    const uint8_t *from = atlas->texels[options->sheet][options->level] + options->first;
    float *to = image->pixels;
    for (size_t i = 0; i < (size_t)side * (size_t)side; i++, from += 4)
        for (int c = 0; c < options->channels; c++) *to++ = (float)from[c] / 255;
    return TSL_PUBLISH(context, out, image);
}
