// Operations on finished cards: merging and choosing layers.
#include "game/atlas/draw.h"
#include "game/cards/steps.h"

#include <string.h>

static uint32_t find_layer(const tsl_cards *cards, const char *name) {
    for (uint32_t i = 0; i < cards->layer_count; i++)
        if (strcmp(cards->layers[i], name) == 0) return i;
    return TSL_NONE;
}

static const tsl_cards *join(tsl_scope *scope, const tsl_cards *a, const tsl_cards *b) {
    tsl_cards *like = tsl_clone_value(scope, a);
    char(*layers)[TSL_NAME_SIZE] =
        tsl_alloc_zeroed(scope, a->layer_count + b->layer_count, sizeof *layers);
    if (scope->context->status) return NULL;
    memcpy(layers, a->layers, a->layer_count * sizeof *layers);
    TSL_SET(like->layers, layers);
    for (size_t i = 0; i < b->layer_count; i++)
        if (find_layer(like, b->layers[i]) == TSL_NONE)
            memcpy(layers[like->layer_count++], b->layers[i], sizeof *layers);
    if (like->layer_count > TSL_MAX_LAYERS)
        tsl_fail(scope->context, TSL_INVALID,
                 "cards have at most %d layers; give some the same name", TSL_MAX_LAYERS);
    tsl_vec3 shift = d3_between(a->origin, b->origin);
    if ((!a->roots && b->roots) || !a->count) {
        like->cranium = (tsl_cranium){v3_add(b->cranium.centre, shift), b->cranium.radius};
        TSL_SET(like->scalp, b->scalp);
        if (v3_length(shift) == 0) TSL_SET(like->roots, b->roots);
    }
    if (!a->body) TSL_SET(like->body, b->body);
    tsl_cards_unrig(like);
    tsl_cards_draft draft = {0};
    for (size_t c = 0; c < a->count; c++) tsl_draft_copy(scope, &draft, a, c);
    for (size_t c = 0; c < b->count; c++) tsl_draft_copy(scope, &draft, b, c);
    if (scope->context->status) return NULL;
    for (size_t c = 0; c < b->count; c++)
        ((tsl_card *)draft.cards.items)[a->count + c].layer =
            find_layer(like, b->layers[b->cards[c].layer]);
    for (size_t i = 0; i < draft.vertices.count; i++) {
        tsl_card_vertex *vertex = (tsl_card_vertex *)draft.vertices.items + i;
        if (i >= a->vertex_count) vertex->position = v3_add(vertex->position, shift);
        for (int k = 0; k < 4; k++) vertex->bones[k] = 0, vertex->weights[k] = k == 0;
    }
    return tsl_cards_from(scope, like, &draft);
}

tsl_status tsl_cards_merge(tsl_context *context, const tsl_cards *cards,
                           const tsl_merge_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    size_t count = 1;
    while (options->with && options->with[count - 1]) count++;
    const tsl_cards **sets = tsl_alloc(scope, count, sizeof(void *));
    TSL_TRY(context->status);
    for (size_t i = 0; i < count; i++) sets[i] = i ? options->with[i - 1] : cards;
    TSL_TRY(tsl_share_atlas(scope, sets, count, options->resolution));
    for (size_t i = 1; i < count && sets[0]; i++) sets[0] = join(scope, sets[0], sets[i]);
    return TSL_PUBLISH(context, out, sets[0]);
}

tsl_status tsl_cards_select(tsl_context *context, const tsl_cards *cards,
                            const tsl_tier_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    uint64_t wanted = options->layers.count ? 0 : UINT64_MAX;
    const char *name = options->layers.text;
    for (size_t i = 0; i < options->layers.count; i++, name += strlen(name) + 1)
        if (find_layer(cards, name) != TSL_NONE) wanted |= (uint64_t)1 << find_layer(cards, name);
    tsl_cards_draft draft = {0};
    tsl_decimate_options within = {.elevations = options->elevations};
    for (size_t c = 0; c < cards->count; c++) {
        const tsl_card *card = &cards->cards[c];
        if (card->tier > options->tier || !(wanted >> card->layer & 1) ||
            !tsl_draft_copy(scope, &draft, cards, c))
            continue;
        within.triangles += tsl_tier_triangles(card, options->tier);
        float *spared = ((tsl_card *)draft.cards.items)[draft.cards.count - 1].spared;
        for (int k = 0; k < TSL_TIERS; k++)
            spared[k] = maxf(1 - (1 - spared[k]) / (1 - card->spared[options->tier - 1]), 0);
    }
    const tsl_cards *chosen = tsl_cards_from(scope, cards, &draft);
    TSL_TRY(context->status);
    return tsl_cards_decimate(context, chosen, &within, out);
}

// A baked cap's last ring lies beyond the hairline, and its tangents do not run round the head.
static void retile(tsl_cards *cards, const tsl_card *card, const tsl_atlas *atlas) {
    tsl_atlas_tile tile = card->tile     ? card->tile - 1
                          : card->is_cap ? TSL_TILE_CAP
                                         : TSL_TILE_DENSE;
    tsl_rect from = cards->atlas->tiles[tile], to = atlas->tiles[tile];
    size_t last = card->columns - 1;
    tsl_card_vertex *v = cards->vertices + card->first;
    for (size_t k = 0; k < card->rows * (last + 1); k++, v++) {
        size_t column = k % (last + 1);
        float across = (float)column / (float)last;
        if (atlas->has_color) v->color = v3(1, 1, 1);
        if (tsl_has_tile(cards->atlas, tile)) {
            v->uv = tsl_rect_at(to, (v->uv.x - from.left) / (from.right - from.left),
                                (v->uv.y - from.top) / (from.bottom - from.top));
        } else if (card->is_cap) {
            tsl_vec3 round = v3_sub(v[column < last].position, v[-(column > 0)].position);
            v->uv = tsl_cap_uv(to, across, k / (last + 1) + 2 >= card->rows ? 1 : v->along);
            v->tangent = v3_unit(v3_reject(round, v->normal), v->tangent);
        } else {
            v->uv = tsl_rect_at(to, across, v->along);
        }
    }
}

tsl_status tsl_cards_retexture(tsl_context *context, const tsl_cards *cards, const tsl_atlas *atlas,
                               tsl_cards **out) {
    TSL_SCOPE(scope, context);
    bool was_baked = !tsl_has_tile(cards->atlas, TSL_TILE_DENSE),
         moves =
             tsl_has_tile(atlas, TSL_TILE_DENSE) && !(atlas->is_stock && cards->atlas->is_stock);
    tsl_cards_draft draft = {0};
    for (size_t c = 0; c < cards->count; c++)
        if (!moves || !cards->cards[c].is_cap || tsl_has_tile(atlas, TSL_TILE_CAP))
            tsl_draft_copy(scope, &draft, cards, c);
    tsl_cards *copy = tsl_cards_from(scope, cards, &draft);
    TSL_TRY(context->status);
    for (const tsl_card *card = copy->cards; moves && card < copy->cards + copy->count; card++)
        if (card->form != TSL_FORM_MODELLED && (was_baked || card->tile)) retile(copy, card, atlas);
    TSL_SET(copy->atlas, atlas);
    return TSL_PUBLISH(context, out, copy);
}
