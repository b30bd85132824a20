// The steps that making and decimating cards share.
#pragma once

#include "game/cards/cards.h"
#include "game/cards/locks.h"

// Hair this short is drawn as tufts of separate hairs.
static inline bool tsl_is_short(float length, tsl_cranium cranium) {
    return length < maxf(0.4f * cranium.radius, 0.015f);
}

// Shapes the card for one lock. `controls` are sampled on the hair; `data` is NULL for one unset.
// Fills three vertices a row, left to right, and sets the card's tile and the columns it needs.
void tsl_shape_card(const tsl_lock *lock, const tsl_strands *hair, bool from_guides,
                    const tsl_density_grid *volume, const tsl_reader *controls,
                    const tsl_cards_options *options, tsl_card *card, tsl_card_vertex *vertices);

// Adds a finely divided cap under the groom, and gives `cards` the roots to hide. Returns false if
// the roots do not cover the top of a head. With `draft` NULL, only does the second. If the cards
// have no atlas yet, the cap reaches past the hairline, which its texture will draw.
bool tsl_add_cap(tsl_scope *scope, tsl_cards_draft *draft, tsl_cards *cards,
                 const tsl_baking *groom, const tsl_density_grid *volume, tsl_vec3 color);

// Where a vertex of the cap is in a tile that runs from the crown down to the hairline.
tsl_vec2 tsl_cap_uv(tsl_rect tile, float turn, float along);

// The cap's share of a budget.
static inline size_t tsl_cap_budget(size_t triangles) {
    return (size_t)minf(3.8f * sqrtf((float)triangles), 0.4f * (float)triangles);
}

// The sine of the angle by which a card rolls between two rows, given their first vertices.
float tsl_card_roll(const tsl_card_vertex *from, const tsl_card_vertex *to, size_t columns);

static const float TSL_MOST_ROLL = 0.46f;

typedef struct tsl_thinning {
    tsl_decimate_options limits;
    bool keep_folds, keep_rows; // of all but the cap
    bool refits;                // the vertices that stay move to make up for those that go
} tsl_thinning;

// Takes out rows and columns, the least missed first. Fails if that cannot meet the budget.
tsl_cards *tsl_thin_cards(tsl_scope *scope, const tsl_cards *cards, tsl_thinning how);

// Keeps the cap and `count` cards, those that do most to fill the outline from all sides.
tsl_cards *tsl_prune_cards(tsl_scope *scope, const tsl_cards *cards, size_t count,
                           const tsl_elevations *elevations);

// Moves the vertices of unpublished cards until they cover, from all sides, what `goal` does; or,
// if that is NULL, what the strands of `groom` do.
void tsl_fit_outline(tsl_context *context, tsl_cards *cards, const tsl_cards *goal,
                     const tsl_baking *groom, const tsl_elevations *elevations);

// Lifts unpublished cards wherever a face cuts into the body. Done `again`, it lets slight
// cuts into the scalp be, which the cap hides.
void tsl_clear_body(tsl_context *context, tsl_cards *cards, bool again);

// Warns if too much of the scalp shows.
void tsl_report_exposure(tsl_context *context, const tsl_cards *cards);
