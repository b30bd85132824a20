// The textures that cards are drawn with; docs/cards.md says what each channel means. Hair runs
// down the picture, and UVs have their origin at the top left, as in glTF. The stock atlas has
// eight tall tiles side by side, above a strip for the scalp cap and two square tufts.
#pragma once

#include "base/hash.h"
#include "base/simd.h"
#include "geometry/field/image.h"

// Each is four bytes a texel.
typedef enum tsl_atlas_sheet {
    TSL_SHEET_COLOR,  // sRGB, which the vertices' colour multiplies; coverage
    TSL_SHEET_NORMAL, // in tangent space, with green up
    TSL_SHEET_FLOW,   // the direction from root to tip, with green up; alignment
    TSL_SHEET_DATA,   // depth, root-to-tip, id, occlusion
    TSL_SHEETS,
} tsl_atlas_sheet;

typedef enum tsl_atlas_tile {
    TSL_TILE_DENSE,
    TSL_TILE_SPARSE,
    TSL_TILE_WISP,
    TSL_TILE_DENSE_WAVY,
    TSL_TILE_SPARSE_WAVY,
    TSL_TILE_WISP_WAVY,
    TSL_TILE_DENSE_CURLY,
    TSL_TILE_SPARSE_CURLY,
    TSL_TILE_DENSE_SHORT,
    TSL_TILE_SPARSE_SHORT,
    TSL_TILE_CAP,
    TSL_TILES,
} tsl_atlas_tile;

enum { TSL_ATLAS_LEVELS = 6, TSL_COVER_SIDE = 128 };

typedef struct tsl_rect {
    float left, top, right, bottom;
} tsl_rect;

typedef struct tsl_atlas {
    int size;
    float depth;                                   // metres between 0 and 1 in the depth map
    bool has_color;                                // its tiles are not to be tinted
    bool is_stock;                                 // laid out as tsl_tile_cell says
    tsl_rect tiles[TSL_TILES];                     // all zero if it was baked for one set of cards
    tsl_digest digest;                             // of the texels
    uint8_t *texels[TSL_SHEETS][TSL_ATLAS_LEVELS]; // each level is the mean of the one before
} tsl_atlas;

static inline bool tsl_has_tile(const tsl_atlas *atlas, tsl_atlas_tile tile) {
    return atlas->tiles[tile].left != atlas->tiles[tile].right;
}

// All of the picture that a tile has. Its sides are multiples of an eighth.
tsl_rect tsl_tile_cell(tsl_atlas_tile tile);

// The UVs of a tile's hair, which leave out the padding round it.
tsl_rect tsl_tile_rect(tsl_atlas_tile tile);

// The texels are left for the caller to fill.
tsl_atlas *tsl_atlas_new(tsl_scope *scope, int size);

// Bilinear, from 0 to 1.
TSL_INLINE f4 tsl_atlas_texel(const tsl_atlas *atlas, tsl_atlas_sheet sheet, int level,
                              tsl_vec2 uv) {
    int side = atlas->size >> level;
    float x = clampf(uv.x * (float)side - 0.5f, 0, (float)side - 1.001f),
          y = clampf(uv.y * (float)side - 0.5f, 0, (float)side - 1.001f);
    const uint8_t *a = atlas->texels[sheet][level] + 4 * (size_t)((int)y * side + (int)x),
                  *b = a + 4 * (size_t)side;
    vf above = vf_from((vi){a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]}),
       below = vf_from((vi){b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]});
    vf pair = above + (below - above) * (y - (float)(int)y);
    return (vf_low(pair) + (vf_high(pair) - vf_low(pair)) * (x - (float)(int)x)) * (1.f / 255);
}

// The mean alpha about a place. Named tiles are large, and are read at TSL_COVER_SIDE texels
// across.
static inline float tsl_atlas_cover(const tsl_atlas *atlas, tsl_vec2 uv) {
    int level = 0, most = tsl_has_tile(atlas, TSL_TILE_DENSE) ? TSL_COVER_SIDE : 4 * TSL_COVER_SIDE;
    while (atlas->size >> level > most) level++;
    float side = (float)(atlas->size >> level);
    size_t x = (size_t)clampf(uv.x * side, 0, side - 1),
           y = (size_t)clampf(uv.y * side, 0, side - 1);
    return (float)atlas->texels[TSL_SHEET_COLOR][level][4 * (y * (size_t)side + x) + 3] / 255;
}

// Some neighbouring channels of one level of one sheet.
typedef struct tsl_map_options {
    int sheet, level, first, channels;
} tsl_map_options;

tsl_status tsl_atlas_map(tsl_context *context, const tsl_atlas *atlas,
                         const tsl_map_options *options, tsl_image **out);
