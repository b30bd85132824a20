#include "game/cards/patches.h"

enum { ACROSS = 14 }; // samples of a tile's width

static const float STEP = 0.27f; // the change of opacity that is worth another row

// The even band that has the weight, middle and spread of the hair across a card. From 0 to 1.
typedef struct band {
    float left, right, opacity;
} band;

// `place` counts rows.
static band band_at(const tsl_cards *cards, const tsl_card *card, float place) {
    size_t row = TSL_MIN((size_t)place, card->rows - 2);
    const tsl_card_vertex *above = cards->vertices + card->first + row * card->columns,
                          *below = above + card->columns;
    float v = lerpf(above->uv.y, below->uv.y, place - (float)row), sums[3] = {0};
    for (int k = 0; k < ACROSS; k++) {
        float at = ((float)k + 0.5f) / ACROSS;
        float cover =
            tsl_atlas_cover(cards->atlas, (tsl_vec2){lerpf(above->uv.x, below[-1].uv.x, at), v});
        sums[0] += cover, sums[1] += cover * at, sums[2] += cover * at * at;
    }
    if (!tsl_is_strip(card) || sums[0] < 0.03f * ACROSS) return (band){0, 1, sums[0] / ACROSS};
    float middle = sums[1] / sums[0];
    float half = sqrtf(3 * maxf(sums[2] / sums[0] - middle * middle, 0));
    band own = {clampf(middle - half, 0, 0.45f), clampf(middle + half, 0.55f, 1)};
    own.opacity = minf(sums[0] / ACROSS / (own.right - own.left), 1);
    return own;
}

static bool differ(band a, band b) {
    return fabsf(a.opacity - b.opacity) > STEP ||
           fabsf(a.left + a.right - b.left - b.right) * minf(a.opacity, b.opacity) > 0.8f * STEP;
}

static void add_row(tsl_scope *scope, tsl_list *corners, const tsl_card *card, float place,
                    band own) {
    uint32_t row = TSL_MIN((uint32_t)place, card->rows - 2), last = card->columns - 1;
    float v = place - (float)row;
    for (uint32_t k = 0; k <= last; k++) {
        float across = k == 0      ? own.left * (float)last
                       : k == last ? own.right * (float)last
                                   : (float)k;
        uint32_t column = TSL_MIN((uint32_t)across, last - 1);
        uint32_t above = card->first + row * card->columns + column, below = above + card->columns;
        float u = across - (float)column;
        // These are the weights on the two triangles, which meet on a diagonal.
        TSL_PUSH(scope, corners, tsl_patch_corner,
                 (tsl_patch_corner){{above, above + 1, below, below + 1},
                                    {1 - maxf(u, v), maxf(u - v, 0), maxf(v - u, 0), minf(u, v)}});
    }
}

// Sets the opacity of the last row, which the next one will close.
static void shade_row(tsl_list *corners, const tsl_card *card, float opacity) {
    tsl_patch_corner *row = (tsl_patch_corner *)corners->items + corners->count - card->columns;
    for (size_t k = 0; k + 1 < card->columns; k++) row[k].opacity = opacity;
}

static void add_grid(tsl_scope *scope, tsl_list *corners, const tsl_cards *cards,
                     const tsl_card *card) {
    const tsl_card_vertex *first = cards->vertices + card->first;
    add_row(scope, corners, card, 0, band_at(cards, card, 0));
    for (size_t row = 0; row + 1 < card->rows && !scope->context->status; row++) {
        float down = first[(row + 1) * card->columns].uv.y - first[row * card->columns].uv.y;
        int steps = 1 + (int)(fabsf(down) * TSL_COVER_SIDE), taken = 0;
        float sum = 0;
        band own = {0}, start = {0};
        for (int step = 0; step < steps && !scope->context->status; step++, taken++) {
            own = band_at(cards, card, (float)row + ((float)step + 0.5f) / (float)steps);
            if (taken && differ(own, start)) {
                shade_row(corners, card, sum / (float)taken);
                add_row(scope, corners, card, (float)row + (float)step / (float)steps, own);
                sum = 0, taken = 0;
            }
            if (!taken) start = own;
            sum += own.opacity;
        }
        if (scope->context->status) return;
        shade_row(corners, card, sum / (float)taken);
        add_row(scope, corners, card, (float)row + 1, own);
    }
}

tsl_card_patches tsl_patches_of(tsl_scope *scope, const tsl_cards *cards) {
    tsl_patch_grid *grids = TSL_NEW(scope, tsl_patch_grid, cards->count);
    tsl_list corners = {0};
    for (size_t c = 0; c < cards->count && !scope->context->status; c++) {
        uint32_t first = (uint32_t)corners.count, columns = cards->cards[c].columns;
        add_grid(scope, &corners, cards, &cards->cards[c]);
        grids[c] = (tsl_patch_grid){first, ((uint32_t)corners.count - first) / columns, columns};
    }
    tsl_card_patches patches = {cards->count, corners.count, grids, corners.items,
                                TSL_NEW(scope, tsl_vec3, corners.count)};
    if (!scope->context->status) tsl_place_patches(&patches, cards);
    return patches;
}

void tsl_place_patches(const tsl_card_patches *patches, const tsl_cards *cards) {
    for (size_t i = 0; i < patches->corner_count; i++) {
        const tsl_patch_corner *own = &patches->corners[i];
        tsl_vec3 sum = {0};
        for (int k = 0; k < 4; k++)
            sum = v3_madd(sum, cards->vertices[own->vertices[k]].position, own->weights[k]);
        patches->positions[i] = sum;
    }
}
