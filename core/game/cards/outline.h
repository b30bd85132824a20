// Low-resolution silhouettes of cards from many sides, with the body hiding what is behind it.
// Decimation keeps the cards that do most to fill them, and fits those to the whole.
#pragma once

#include "game/cards/cards.h"

enum { TSL_OUTLINE_VIEWS = 24 };

// A picture of one has `side` squared pixels.
typedef struct tsl_outline_view {
    tsl_vec3 x, y, z, centre; // z points away from the eye
    float scale, distance;    // pixels to the metre at the centre, and how far off that is
    int side;
    float *depth; // of the body
} tsl_outline_view;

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

// One triangle in one pixel.
typedef struct tsl_card_fragment {
    uint32_t pixel, triangle;
    float u, v;      // the weights of its second and third corners
    float thickness; // optical, so that layers add up
} tsl_card_fragment;

// Adds what the body does not hide to a `picture` of thickness, and to `fragments` in the order of
// the triangles. A pixel takes no more once it has `enough`; that and `fragments` may be NULL.
// Returns the vertices as they are seen.
const tsl_vec3 *tsl_outline_draw(tsl_scope *scope, const tsl_outline_view *view,
                                 const tsl_cards *cards, const float *enough, float *picture,
                                 tsl_list *fragments);
