// The renderer's stages for cards, which are alpha-tested as an engine would draw them.
#pragma once

#include "render/scene.h"

// Puts strands that cast about the same shadow as each set of cards after the scene's fibres, which
// must have room for them, and returns how many sets there are.
size_t tsl_card_shadows(tsl_scope *scope, const tsl_scene *scene);

tsl_bins tsl_bin_cards(tsl_scope *scope, const tsl_scene *scene);

// After the solids are drawn. Marks its pixels in the canvas's `item`.
void tsl_draw_cards(const tsl_scene *scene, tsl_bins bins, size_t tile, tsl_canvas *canvas);

// Before the solids are shaded.
TSL_KERNEL_DECLARE(tsl_shade_cards, const tsl_scene *scene, tsl_bins bins, size_t tile,
                   tsl_canvas *canvas);
