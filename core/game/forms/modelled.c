#include "game/forms/modelled.h"

#include <meshoptimizer.h>
#include <stdio.h>

tsl_cards *tsl_cards_layer(tsl_scope *scope, const tsl_layer_options *options,
                           const tsl_scalp *scalp, const tsl_atlas *atlas) {
    tsl_cards *cards = tsl_cards_new(scope);
    if (!cards) return NULL;
    TSL_SET(cards->layers, tsl_alloc_zeroed(scope, cards->layer_count = 1, sizeof *cards->layers));
    TSL_SET(cards->atlas, atlas);
    TSL_SET(cards->scalp, scalp);
    if (options->body) TSL_SET(cards->body, tsl_mesh_unrotated(scope, options->body));
    if (scope->context->status) return NULL;
    snprintf(cards->layers[0], sizeof *cards->layers, "%s", options->layer);
    return cards;
}

tsl_status tsl_cards_modelled(tsl_context *context, const tsl_modelled_options *options,
                              tsl_cards **out) {
    TSL_SCOPE(scope, context);
    size_t count = tsl_block_size(options->vertices) / sizeof *options->vertices,
           corner_count = tsl_block_size(options->corners) / sizeof(double);
    tsl_cards *like = tsl_cards_layer(scope, &options->in, options->scalp, options->atlas);
    tsl_card_vertex *vertices = TSL_NEW(scope, tsl_card_vertex, count);
    uint32_t *corners = TSL_NEW(scope, uint32_t, corner_count);
    TSL_TRY(context->status);
    tsl_dvec3 zero = {0}, origin = like->origin = tsl_choose_origin(&options->centre, 1);
    like->cranium = (tsl_cranium){d3_between(origin, options->centre), options->radius};
    for (size_t i = 0; i < count; i++) {
        const tsl_modelled_vertex *own = &options->vertices[i];
        vertices[i] = (tsl_card_vertex){d3_between(origin, own->position),
                                        d3_between(zero, own->normal),
                                        d3_between(zero, own->tangent),
                                        d3_between(zero, own->color),
                                        {(float)own->u, (float)own->v},
                                        (float)own->strength,
                                        (float)own->timing,
                                        (float)own->along,
                                        .weights = {1}};
    }
    for (size_t i = 0; i < corner_count; i++) corners[i] = (uint32_t)options->corners[i];
    tsl_cards_draft draft = {0};
    for (uint32_t id = 1; id <= tsl_block_size(options->pieces) / sizeof(double[3]); id++) {
        const double *piece = options->pieces + 3 * (size_t)(id - 1);
        tsl_card card = {.id = id,
                         .tier = options->in.tier,
                         .height = (float)piece[2],
                         .form = TSL_FORM_MODELLED,
                         .own_triangles = (uint32_t)piece[1]};
        tsl_draft_modelled(scope, &draft, card, vertices, (size_t)piece[0], corners);
        vertices += (size_t)piece[0], corners += 3 * (size_t)card.own_triangles;
    }
    return TSL_PUBLISH(context, out, tsl_cards_from(scope, like, &draft));
}

bool tsl_is_grid(const tsl_cards *cards, const tsl_card *card) {
    bool is_grid = card->own_triangles == tsl_grid_triangles(card->rows, card->columns, false) &&
                   card->columns <= TSL_MAX_ROWS;
    for (size_t k = 0; is_grid && k < 3 * (size_t)card->own_triangles; k++) {
        const uint32_t *corners = cards->triangles[card->first_triangle + k / 3];
        uint32_t a = corners[k % 3] - card->first, b = corners[(k + 1) % 3] - card->first;
        is_grid = a / card->columns + 1 - b / card->columns < 3 &&
                  a % card->columns + 1 - b % card->columns < 3;
    }
    return is_grid;
}

tsl_cards *tsl_simplify_cards(tsl_scope *scope, const tsl_cards *cards, size_t triangles) {
    size_t count = 3 * cards->triangle_count;
    uint32_t *kept = TSL_NEW(scope, uint32_t, count);
    if (!kept) return NULL;
    count =
        meshopt_simplify(kept, *cards->triangles, count, &cards->vertices->position.x,
                         cards->vertex_count, sizeof *cards->vertices, 3 * triangles, 1, 0, NULL);
    // The triangles stay in order, and each within its card.
    tsl_cards_draft draft = {0};
    for (size_t c = 0, k = 0; c < cards->count; c++) {
        tsl_card card = cards->cards[c];
        size_t first = k, size = (size_t)card.rows * card.columns;
        for (; k < count && (k % 3 || kept[k] < card.first + size); k++)
            kept[k] = (kept[k] - card.first) % (uint32_t)size;
        card.own_triangles = (uint32_t)(k - first) / 3;
        tsl_draft_modelled(scope, &draft, card, cards->vertices + card.first, size, kept + first);
    }
    return tsl_cards_from(scope, cards, &draft);
}
