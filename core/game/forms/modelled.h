// Cards that an artist has modelled. Lua finds their pieces, and which way each runs.
#pragma once

#include "geometry/cards/cards.h"

// What cards of any form start from.
typedef struct tsl_layer_options {
    const char *layer; // its name
    uint32_t tier;
    const tsl_mesh *body; // at rest, or NULL
} tsl_layer_options;

// No cards yet, in one layer. NULL on failure.
tsl_cards *tsl_cards_layer(tsl_scope *scope, const tsl_layer_options *options,
                           const tsl_scalp *scalp, const tsl_atlas *atlas);

typedef struct tsl_modelled_vertex {
    tsl_dvec3 position, normal, tangent, color;
    double u, v, strength, timing, along;
} tsl_modelled_vertex;

typedef struct tsl_modelled_options {
    tsl_layer_options in;
    const tsl_modelled_vertex *vertices; // a block, piece after piece
    const double *pieces;                // a block: each one's vertices, triangles and height
    const double *corners;               // a block, counting from each piece's first vertex
    tsl_dvec3 centre;                    // of the head
    float radius;
    const tsl_scalp *scalp; // or NULL
    const tsl_atlas *atlas;
} tsl_modelled_options;

tsl_status tsl_cards_modelled(tsl_context *context, const tsl_modelled_options *options,
                              tsl_cards **out);

// Whether a modelled card's own triangles are those of its grid, but for their diagonals.
bool tsl_is_grid(const tsl_cards *cards, const tsl_card *card);

// Collapses edges of cards that are all modelled, down to `triangles` if that can be done.
tsl_cards *tsl_simplify_cards(tsl_scope *scope, const tsl_cards *cards, size_t triangles);
