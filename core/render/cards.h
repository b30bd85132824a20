// The renderer's stages for cards, which blend in order of depth, as an engine's dither does
// over many frames.
#pragma once

#include "render/scene.h"

// Puts strands that cast about the same shadow as each set of cards after the scene's fibres, which
// must have room for them, and returns how many sets there are.
size_t tsl_card_shadows(tsl_scope *scope, const tsl_scene *scene);

tsl_bins tsl_bin_cards(tsl_scope *scope, const tsl_scene *scene);

// What the cards add to a tile.
typedef struct tsl_card_layer {
    f4 light[TILE * TILE];    // linear RGB, and how much still shows through
    float depth[TILE * TILE]; // of the solids behind
} tsl_card_layer;

// After the solids are drawn. Where cards are mostly opaque, the canvas takes their depth, to hide
// the strands behind them. `*layer` is the scope's, or stays NULL if the tile has no cards.
TSL_KERNEL_DECLARE(tsl_draw_cards, tsl_scope *scope, const tsl_scene *scene, tsl_bins bins,
                   size_t tile, tsl_canvas *canvas, tsl_card_layer **layer);

// After the strands are drawn, and before the solids are shaded.
void tsl_blend_cards(const tsl_card_layer *layer, tsl_canvas *canvas);
