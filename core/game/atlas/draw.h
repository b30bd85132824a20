// Baking strands into an atlas: reserve a slot for each tile, draw into the slots, and finish.
// Cards that were baked apart come to share one atlas when they are merged.
#pragma once

#include "geometry/cards/cards.h"

// Metres between 0 and 1 in the depth map of an atlas that is baked from a groom.
static const float TSL_BAKED_DEPTH = 0.032f;

enum { TSL_SLOT_PADDING = 2 }; // texels on each side

typedef struct tsl_atlas_slot {
    tsl_vec2 wanted;         // texels across and down
    int x, y, width, height; // results: the texels that it has, with the padding...
    tsl_rect uv;             // ...and their UVs, without
} tsl_atlas_slot;

// An empty atlas with room for the slots: the smallest that holds them, up to `most` texels square
// (a power of two from 128). If that is too small, all slots shrink alike. NULL on failure.
tsl_atlas *tsl_atlas_reserve(tsl_scope *scope, tsl_atlas_slot *slots, size_t count, int most);

// A point of a strand. Directions are in the frame of the card's vertices: x is their tangent,
// y runs down the picture, and z is their normal.
typedef struct tsl_stroke_point {
    tsl_vec2 at;      // across and down the slot, from 0 to 1; the padding lies beyond
    tsl_vec2 width;   // of the strand, as a share of the slot's width and of its height
    tsl_vec3 color;   // linear RGB, from 0 to 1, which the vertices' colour will multiply
    float depth;      // metres in front of the card; the greatest is drawn on top
    tsl_vec3 tangent; // unit, towards the tip
    float tilt;       // the sine of the angle by which the normal leans to the strand's side
    float along, id, occlusion; // as in the data map
    float opacity; // at most 1; a negative one ends the stroke part of the way to this point
    bool joined;   // to the point before; false for a strand's first
} tsl_stroke_point;

// Fills one slot of all sheets with the area that the strands cover. Texels between strands take
// their neighbours' values, and an alpha of at least `backing`: 1 suits a solid mesh.
// Different slots may be drawn at once, each thread with its own context.
void tsl_draw_strands(tsl_context *context, tsl_atlas *atlas, const tsl_atlas_slot *slot,
                      const tsl_stroke_point *points, size_t count, float backing);

// Makes the mip levels and the digest, once the first level is drawn.
tsl_status tsl_atlas_finish(tsl_context *context, tsl_atlas *atlas);

// Replaces sets of cards by copies with one atlas, no larger than the largest of theirs unless all
// fit in `most` texels square. It holds the parts that their UVs use.
tsl_status tsl_share_atlas(tsl_scope *scope, const tsl_cards **sets, size_t count, int most);

// A point of a slot, as UVs.
static inline tsl_vec2 tsl_rect_at(tsl_rect rect, float across, float down) {
    return (tsl_vec2){lerpf(rect.left, rect.right, across), lerpf(rect.top, rect.bottom, down)};
}
