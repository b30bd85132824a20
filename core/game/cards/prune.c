// Choosing which cards to do without. All are drawn small from many sides, with the body in the
// way, and the one that would let least light through by going goes first.
#include "game/cards/steps.h"

#include "game/cards/outline.h"

enum { VIEWS = TSL_OUTLINE_VIEWS, SIDE = 96, PIXELS = SIDE * SIDE };

static const float MOST_OPAQUE = 0.9f; // so that a place stays worth a second card
static const float CAP_OPACITY = 0.5f;

typedef struct mark {
    uint32_t pixel; // counting through all views
    float clear;    // the share of light that passes
} mark;

typedef struct pruning {
    const tsl_cards *cards;
    const tsl_outline_view *views;
    tsl_card_patches patches;
    tsl_vec3 *seen;
    float *alone;
    tsl_list marks;
    size_t *offsets; // of each card's marks
    double *clear;   // for each pixel, with all the cards that are left
} pruning;

// Draws one card alone in a clean picture, and takes up what it left there.
static void mark_card(tsl_scope *scope, pruning *job, size_t card, size_t index) {
    const tsl_patch_grid *grid = &job->patches.grids[card];
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = grid->first; i < grid->first + (size_t)grid->rows * grid->columns; i++)
        box =
            box_add(box, job->seen[i] = tsl_to_view(&job->views[index], job->patches.positions[i]));
    TSL_PICK(tsl_draw_patches)
    (&job->views[index], &job->patches, card, job->seen,
     job->cards->cards[card].is_cap ? CAP_OPACITY : MOST_OPAQUE, job->alone);
    int left = (int)clampf(box.min.x, 0, SIDE), right = (int)clampf(box.max.x + 1, 0, SIDE);
    for (int y = (int)clampf(box.min.y, 0, SIDE); y < (int)clampf(box.max.y + 1, 0, SIDE); y++)
        for (int pixel = y * SIDE + left; pixel < y * SIDE + right; pixel++) {
            if (job->alone[pixel] == 1) continue;
            mark made = {(uint32_t)(index * PIXELS) + (uint32_t)pixel, job->alone[pixel]};
            job->clear[made.pixel] *= made.clear, job->alone[pixel] = 1;
            TSL_PUSH(scope, &job->marks, mark, made);
        }
}

static float worth(const pruning *job, size_t card) {
    const mark *marks = job->marks.items;
    double sum = 0;
    for (size_t i = job->offsets[card]; i < job->offsets[card + 1]; i++)
        sum += job->clear[marks[i].pixel] * (1 / marks[i].clear - 1);
    return (float)sum / sqrtf((float)tsl_card_triangles(&job->cards->cards[card]));
}

tsl_cards *tsl_prune_cards(tsl_scope *scope, const tsl_cards *cards, size_t count,
                           const tsl_elevations *elevations) {
    pruning job = {cards,
                   tsl_outline_views(scope, cards, SIDE, elevations),
                   tsl_patches_of(scope, cards),
                   .alone = TSL_NEW(scope, float, tsl_view_size(SIDE)),
                   .offsets = TSL_ZEROED(scope, size_t, cards->count + 1),
                   .clear = TSL_NEW(scope, double, (size_t)VIEWS *PIXELS)};
    job.seen = TSL_NEW(scope, tsl_vec3, job.patches.corner_count);
    float *worths = TSL_ZEROED(scope, float, cards->count); // lower bounds; infinite if settled
    bool *gone = TSL_ZEROED(scope, bool, cards->count);
    if (!gone) return NULL;
    for (size_t i = 0; i < (size_t)VIEWS * PIXELS; i++) job.clear[i] = 1;
    for (size_t i = 0; i < tsl_view_size(SIDE); i++) job.alone[i] = 1;
    size_t left = 0;
    for (size_t c = 0; c < cards->count; job.offsets[++c] = job.marks.count) {
        bool is_cap = cards->cards[c].is_cap;
        for (size_t index = 0; index < VIEWS; index++) mark_card(scope, &job, c, index);
        worths[c] = is_cap ? INFINITY : 0, left += !is_cap;
    }
    // A card's worth only grows as others go, so the least that is still least when checked is it.
    while (left > count && !tsl_check(scope->context)) {
        size_t least = 0;
        for (size_t c = 1; c < cards->count; c++) least = worths[c] < worths[least] ? c : least;
        float now = worth(&job, least);
        if (now > 1.02f * worths[least]) {
            worths[least] = now;
            continue;
        }
        const mark *marks = job.marks.items;
        for (size_t i = job.offsets[least]; i < job.offsets[least + 1]; i++)
            job.clear[marks[i].pixel] /= marks[i].clear;
        gone[least] = true, worths[least] = INFINITY, left--;
    }
    tsl_cards_draft draft = {0};
    for (size_t c = 0; c < cards->count; c++)
        if (!gone[c]) tsl_draft_copy(scope, &draft, cards, c);
    return tsl_cards_from(scope, cards, &draft);
}
