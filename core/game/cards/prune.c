// Choosing which cards to do without. All are drawn small from many sides, with the body in the
// way, and the one that would let least light through by going goes first.
#include "game/cards/steps.h"

#include "game/cards/outline.h"

enum { VIEWS = TSL_OUTLINE_VIEWS, SIDE = 96, PIXELS = SIDE * SIDE };

static const float CAP_WORTH = 0.3f; // beside a card that is as thick

typedef struct pruning {
    tsl_list fragments[VIEWS];
    size_t (*offsets)[VIEWS]; // of each card's fragments
    float (*totals)[PIXELS];  // the thickness of all the cards that are left
} pruning;

// The share of light that passes. It falls slowly, so that a place stays worth a second card.
static float passing(float thickness) { return 1 / (1 + thickness * (1 + thickness)); }

// Adds a card to the pictures this many `times`, and returns the light that it stops there.
static float draw_card(const pruning *job, size_t card, float times) {
    float sum = 0;
    for (size_t view = 0; view < VIEWS; view++)
        for (size_t i = job->offsets[card][view]; i < job->offsets[card + 1][view]; i++) {
            const tsl_card_fragment *own = (tsl_card_fragment *)job->fragments[view].items + i;
            float total = job->totals[view][own->pixel] += times * own->thickness;
            sum += passing(total - own->thickness) - passing(total);
        }
    return sum;
}

tsl_cards *tsl_prune_cards(tsl_scope *scope, const tsl_cards *cards, size_t count,
                           const tsl_elevations *elevations) {
    const tsl_outline_view *views = tsl_outline_views(scope, cards, SIDE, elevations);
    pruning job = {.offsets = tsl_alloc_zeroed(scope, cards->count + 1, sizeof *job.offsets),
                   .totals = tsl_alloc_zeroed(scope, VIEWS, sizeof *job.totals)};
    float *worths = TSL_ZEROED(scope, float, cards->count); // lower bounds; infinite if settled
    bool *gone = TSL_ZEROED(scope, bool, cards->count);
    if (!gone) return NULL;
    for (size_t view = 0; view < VIEWS; view++) {
        tsl_outline_draw(scope, &views[view], cards, NULL, job.totals[view], &job.fragments[view]);
        const tsl_card_fragment *all = job.fragments[view].items;
        for (size_t c = 0, i = 0, end = 0; c < cards->count; job.offsets[++c][view] = i)
            for (end += tsl_card_triangles(&cards->cards[c]);
                 i < job.fragments[view].count && all[i].triangle < end;)
                i++;
    }
    size_t left = 0;
    for (size_t c = 0; c < cards->count; c++) {
        bool is_cap = cards->cards[c].is_cap;
        if (is_cap) draw_card(&job, c, CAP_WORTH - 1);
        worths[c] = is_cap ? INFINITY : 0, left += !is_cap;
    }
    // A card's worth only grows as others go, so the least that is still least when checked is it.
    while (left > count && !tsl_check(scope->context)) {
        size_t least = 0;
        for (size_t c = 1; c < cards->count; c++) least = worths[c] < worths[least] ? c : least;
        float now =
            draw_card(&job, least, 0) / sqrtf((float)tsl_card_triangles(&cards->cards[least]));
        if (now > 1.02f * worths[least]) {
            worths[least] = now;
            continue;
        }
        draw_card(&job, least, -1);
        gone[least] = true, worths[least] = INFINITY, left--;
    }
    tsl_cards_draft draft = {0};
    for (size_t c = 0; c < cards->count; c++)
        if (!gone[c]) tsl_draft_copy(scope, &draft, cards, c);
    return tsl_cards_from(scope, cards, &draft);
}
