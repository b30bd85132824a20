// A simplified model of cards for silhouettes: grids of patches of even opacity, trimmed to the
// hair in the atlas. It is quick to draw, and moving it changes only pixels on its grid lines.
#pragma once

#include "geometry/cards/cards.h"

typedef struct tsl_patch_corner {
    uint32_t vertices[4]; // of the cards
    float weights[4];
    float opacity; // of the patch after it in both its row and its column, or 0
} tsl_patch_corner;

typedef struct tsl_patch_grid {
    uint32_t first, rows, columns; // corners
} tsl_patch_grid;

typedef struct tsl_card_patches {
    size_t count, corner_count;
    tsl_patch_grid *grids; // one for each card
    tsl_patch_corner *corners;
    tsl_vec3 *positions; // of the corners
} tsl_card_patches;

// The arrays belong to the scope. Check its context for failure.
tsl_card_patches tsl_patches_of(tsl_scope *scope, const tsl_cards *cards);

// Brings the positions up to date with the cards'.
void tsl_place_patches(const tsl_card_patches *patches, const tsl_cards *cards);
