// Low-resolution silhouettes of cards from many sides, with the body hiding what is behind it.
// Decimation keeps the cards that do most to fill them.
#pragma once

#include "base/simd.h"
#include "game/cards/cards.h"
#include "game/cards/patches.h"

enum { TSL_OUTLINE_VIEWS = 24 };

// A picture of one has `side` squared pixels, and LANES to spare.
typedef struct tsl_outline_view {
    tsl_vec3 x, y, z, centre; // z points away from the eye
    float scale, distance;    // pixels to the metre at the centre, and how far off that is
    int side;
    float *depth; // of the body
} tsl_outline_view;

static inline size_t tsl_view_size(int side) { return (size_t)side * (size_t)side + LANES; }

// Pixels, and a depth that is about in metres and is linear across the picture.
static inline tsl_vec3 tsl_to_view(const tsl_outline_view *view, tsl_vec3 point) {
    tsl_vec3 gap = v3_sub(point, view->centre);
    float z = v3_dot(gap, view->z), half = (float)view->side / 2;
    float near = view->distance / maxf(view->distance + z, 0.1f * view->distance);
    return v3(v3_dot(gap, view->x) * view->scale * near + half,
              v3_dot(gap, view->y) * view->scale * near + half, z * near);
}

// Views that hold the cards with room to spare, or NULL on failure.
tsl_outline_view *tsl_outline_views(tsl_scope *scope, const tsl_cards *cards, int side,
                                    const tsl_elevations *elevations);

// Multiplies each pixel of `clear` by the share of light that one grid lets by there, taking
// its opacity times `most`. `seen` has the corners of all the patches, in the view.
TSL_KERNEL_DECLARE(tsl_draw_patches, const tsl_outline_view *view, const tsl_card_patches *patches,
                   size_t grid, const tsl_vec3 *seen, float most, float *clear);
