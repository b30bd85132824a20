// Game hair: textured strips of triangles. Every card is a grid of vertices, with rows from root to
// tip and columns from its left edge to its right. The scalp cap is one more, with many columns,
// whose first row is the crown and whose last is the hairline.
#pragma once

#include "geometry/cards/atlas.h"
#include "geometry/measure.h"
#include "geometry/mesh/scalp.h"

enum { TSL_TIERS = 3, TSL_MAX_LAYERS = 64, TSL_MAX_ROWS = 257 };
enum { TSL_MAX_CHAINS = 500, TSL_MAX_CHAIN_JOINTS = 32, TSL_MAX_CAPSULES = 36 };

typedef struct tsl_card_vertex {
    tsl_vec3 position;
    tsl_vec3 normal;  // of the hair's volume, and not of the card
    tsl_vec3 tangent; // along U; its cross product with the normal points to the tip
    tsl_vec3 color;   // linear RGB, which multiplies the atlas
    tsl_vec2 uv;
    float strength, timing; // of sway, 0 to 1
    float along;            // 0 at the root, 1 at the tip
    float weights[4];       // of `bones`, falling
    uint16_t bones[4];      // 0 is the body, and the joints of the chains count from 1
} tsl_card_vertex;

typedef enum tsl_form {
    TSL_FORM_CARD,     // a strip, or the cap
    TSL_FORM_SOLID,    // a tube, whose first and last columns are one line
    TSL_FORM_SHELL,    // one of several domes over short or coiled hair; it is a cap too
    TSL_FORM_MODELLED, // an artist's own triangles, whose vertices are sorted into rows
} tsl_form;

typedef struct tsl_card {
    uint32_t first, rows, columns; // vertices, row after row
    uint32_t id, layer, tier;      // tiers count from 1
    uint32_t is_cap;
    float height; // its mean distance from the body, by which cards are ordered
    tsl_form form;
    uint32_t has_profile;    // a tube whose corners are an artist's
    float spared[TSL_TIERS]; // the share of its triangles that each tier does without
    uint32_t first_triangle, own_triangles; // only a modelled card has any of its own
    uint32_t tile; // from 1, the named tile that suits it; 0 keeps its UVs on any atlas
} tsl_card;

// How one bone moves, in the terms of VRMC_springBone.
typedef struct tsl_spring {
    float stiffness, drag, gravity, radius;
} tsl_spring;

typedef struct tsl_capsule {
    tsl_vec3 from, to;
    float radius;
    tsl_vec3 anchor; // the place on the skin that it moves with
} tsl_capsule;

// The last joint of a chain only marks its tip.
typedef struct tsl_bone_chain {
    uint16_t first, joints;
    uint16_t group; // a card is held by the chains of one group; they count from 1
} tsl_bone_chain;

typedef struct tsl_chains {
    size_t count, joints; // in all
    tsl_bone_chain list[TSL_MAX_CHAINS];
    tsl_vec3 *points;
    tsl_spring *springs;        // for each joint, or NULL
    float error, default_error; // metres, of fitted springs and of the format's own; or 0
    size_t capsule_count;       // they stand for the body, near the chains
    size_t given_capsules;      // those at the start, which were not fitted
    tsl_capsule capsules[TSL_MAX_CAPSULES];
} tsl_chains;

typedef struct tsl_cards {
    size_t count, vertex_count, triangle_count, layer_count;
    tsl_card *cards; // from inner to outer
    tsl_card_vertex *vertices;
    uint32_t (*triangles)[3]; // in the order of the cards
    char (*layers)[TSL_NAME_SIZE];
    tsl_dvec3 origin;
    const tsl_atlas *atlas;
    const tsl_mesh *body;   // at rest and not rotated, or NULL
    const tsl_scalp *scalp; // that the hair grew on, or NULL
    tsl_cranium cranium;
    tsl_parting parting;
    tsl_vec3 *roots; // a block of some of the hair's, which the cards should hide; or NULL
    tsl_chains chains;
} tsl_cards;

// Cards being collected. Zero-initialise it.
typedef struct tsl_cards_draft {
    tsl_list cards, vertices;
    tsl_list corners; // of modelled cards' triangles, counting from each card's first vertex
} tsl_cards_draft;

// Adds a card, and returns its vertices for the caller to fill before adding another.
tsl_card_vertex *tsl_draft_card(tsl_scope *scope, tsl_cards_draft *draft, tsl_card card);

// Adds a card of `cards` as it is.
tsl_card_vertex *tsl_draft_copy(tsl_scope *scope, tsl_cards_draft *draft, const tsl_cards *cards,
                                size_t card);

// Adds a modelled card of those `vertices` that its `card.own_triangles` use. They are sorted into
// rows by `along`, and the last is repeated to fill the grid.
void tsl_draft_modelled(tsl_scope *scope, tsl_cards_draft *draft, tsl_card card,
                        const tsl_card_vertex *vertices, size_t count, const uint32_t *corners);

// No cards yet, and nothing else either.
tsl_cards *tsl_cards_new(tsl_scope *scope);

// `like` with the draft's cards in place of its own, ordered and triangulated.
tsl_cards *tsl_cards_from(tsl_scope *scope, const tsl_cards *like, const tsl_cards_draft *draft);

// A copy whose vertices the caller may change.
tsl_cards *tsl_cards_edit(tsl_scope *scope, const tsl_cards *cards);

// Takes the chains away from unpublished cards.
void tsl_cards_unrig(tsl_cards *cards);

// A cap's first row is one point, so the faces below it are single triangles.
static inline size_t tsl_grid_triangles(size_t rows, size_t columns, bool is_cap) {
    return (2 * (rows - 1) - is_cap) * (columns - 1);
}
static inline size_t tsl_card_triangles(const tsl_card *card) {
    return card->own_triangles ? card->own_triangles
                               : tsl_grid_triangles(card->rows, card->columns, card->is_cap);
}

static inline size_t tsl_tier_triangles(const tsl_card *card, size_t tier) {
    return (size_t)((float)tsl_card_triangles(card) * (1 - card->spared[tier - 1]));
}

// Whether a card is a strip that was made from strands, and so may be reshaped to fit them.
static inline bool tsl_is_strip(const tsl_card *card) {
    return card->form == TSL_FORM_CARD && !card->is_cap;
}

static inline bool tsl_is_tube(const tsl_card *card) {
    return card->form == TSL_FORM_SOLID && !card->is_cap;
}

// The middle of one row.
static inline tsl_vec3 tsl_card_spine(const tsl_cards *cards, const tsl_card *card, size_t row) {
    const tsl_card_vertex *left = cards->vertices + card->first + row * card->columns;
    if (card->form == TSL_FORM_CARD)
        return v3_lerp(left->position, left[card->columns - 1].position, 0.5f);
    size_t count = card->columns - (card->form == TSL_FORM_SOLID);
    tsl_vec3 sum = {0};
    for (size_t k = 0; k < count; k++) sum = v3_madd(sum, left[k].position, 1 / (float)count);
    return sum;
}

// A polygon mesh of the same vertices, with UVs, and the layers as groups.
tsl_status tsl_cards_mesh(tsl_context *context, const tsl_cards *cards, tsl_mesh **out);

// Changes units or axes. The result has no body or bones.
tsl_status tsl_cards_transform(tsl_context *context, const tsl_cards *cards, const tsl_affine *map,
                               tsl_cards **out);

tsl_mesh_stats tsl_cards_measure(const tsl_cards *cards);
tsl_digest tsl_cards_digest(const tsl_cards *cards);
