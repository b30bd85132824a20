// Atlases with named tiles: the stock one, baked from strands, and an artist's own pictures.
#pragma once

#include "geometry/cards/atlas.h"
#include "geometry/strands/strands.h"

typedef struct tsl_bake_options {
    // One for each tile and then NULL. Hair grows along +Y and is seen from +Z, with its roots at
    // the top of the tile, which it is stretched to fill.
    const tsl_strands *const *tiles;
    int size; // a power of two, from 128
} tsl_bake_options;

tsl_status tsl_atlas_bake(tsl_context *context, const tsl_bake_options *options, tsl_atlas **out);

typedef struct tsl_pictures_options {
    const tsl_image *const *images;
    // For each channel of each sheet: an image, from 1, and its channel; or 0 and a value.
    double sources[TSL_SHEETS * 4][2];
    double tiles[TSL_TILES][4]; // left, top, right and bottom
    int size;
    float depth;
    bool has_color;
} tsl_pictures_options;

// The pictures are stretched to the atlas's size.
tsl_status tsl_atlas_of_pictures(tsl_context *context, const tsl_pictures_options *options,
                                 tsl_atlas **out);

// A smaller copy, whose size is a power of two.
tsl_status tsl_atlas_shrink(tsl_context *context, const tsl_atlas *atlas, int size,
                            tsl_atlas **out);

// Changes the alpha of one part of a square picture, whose corners are multiples of 16, so that
// plain averaging keeps its alpha-tested coverage down four levels. No texel crosses the cutoff.
void tsl_keep_coverage(tsl_scope *scope, uint8_t *rgba, int size, const int corners[4]);
