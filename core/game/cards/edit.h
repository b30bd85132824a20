// Hand work on finished cards.
#pragma once

#include "geometry/cards/cards.h"

// A drag finds its vertex by place, since cards are numbered anew whenever their hair changes.
typedef struct tsl_card_drag {
    tsl_dvec3 at, offset;
    double radius; // along the card, over which the offset dies away
    double alone;  // not 0: only the vertex's own column moves, and not whole rows
} tsl_card_drag;

typedef struct tsl_drag_options {
    const tsl_card_drag *drags; // a block, in order
    const tsl_cards *rest;      // or NULL: the same cards at rest, where the drags are given
} tsl_drag_options;

// Roots and caps stay. Warns of drags that have no vertex near.
tsl_status tsl_cards_drag(tsl_context *context, const tsl_cards *cards,
                          const tsl_drag_options *options, tsl_cards **out);

typedef struct tsl_retier_options {
    const char *layer;
    uint32_t tier;
} tsl_retier_options;

// Moves a layer's cards to another tier. Warns if there is no such layer.
tsl_status tsl_cards_retier(tsl_context *context, const tsl_cards *cards,
                            const tsl_retier_options *options, tsl_cards **out);
