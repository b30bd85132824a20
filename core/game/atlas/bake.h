// Baking an atlas from strands.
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

// A smaller copy, whose size is a power of two.
tsl_status tsl_atlas_shrink(tsl_context *context, const tsl_atlas *atlas, int size,
                            tsl_atlas **out);

// Changes the alpha of one part of a square picture, whose corners are multiples of 16, so that
// plain averaging keeps its alpha-tested coverage down four levels. No texel crosses the cutoff.
void tsl_keep_coverage(tsl_scope *scope, uint8_t *rgba, int size, const int corners[4]);
