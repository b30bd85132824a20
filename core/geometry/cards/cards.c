#include "geometry/cards/cards.h"

#include "base/sort.h"

#include <string.h>

static void cards_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_cards *cards = value;
    const void *blocks[] = {
        cards->cards, cards->vertices, cards->triangles,     cards->layers,         cards->atlas,
        cards->body,  cards->scalp,    cards->chains.points, cards->chains.springs, cards->roots};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

tsl_cards *tsl_cards_new(tsl_scope *scope) {
    return tsl_alloc_value(scope, sizeof(tsl_cards), cards_children);
}

tsl_card_vertex *tsl_draft_card(tsl_scope *scope, tsl_cards_draft *draft, tsl_card card) {
    card.first = (uint32_t)draft->vertices.count;
    card.first_triangle = (uint32_t)draft->corners.count / 3;
    TSL_PUSH(scope, &draft->cards, tsl_card, card);
    return tsl_list_add(scope, &draft->vertices, (size_t)card.rows * card.columns,
                        sizeof(tsl_card_vertex));
}

tsl_card_vertex *tsl_draft_copy(tsl_scope *scope, tsl_cards_draft *draft, const tsl_cards *cards,
                                size_t card) {
    const tsl_card *own = &cards->cards[card];
    tsl_card_vertex *copy = tsl_draft_card(scope, draft, *own);
    if (copy) memcpy(copy, cards->vertices + own->first, sizeof *copy * own->rows * own->columns);
    for (size_t k = 0; k < 3 * (size_t)own->own_triangles; k++)
        TSL_PUSH(scope, &draft->corners, uint32_t,
                 cards->triangles[own->first_triangle + k / 3][k % 3] - own->first);
    return copy;
}

void tsl_draft_modelled(tsl_scope *scope, tsl_cards_draft *draft, tsl_card card,
                        const tsl_card_vertex *vertices, size_t count, const uint32_t *corners) {
    size_t corner_count = 3 * (size_t)card.own_triangles, used = 0;
    uint32_t *places = TSL_ZEROED(scope, uint32_t, count);
    uint64_t *keyed = TSL_NEW(scope, uint64_t, 2 * count);
    if (!keyed || !corner_count) return;
    for (const uint32_t *i = corners; i < corners + corner_count; i++)
        if (!places[*i]++) keyed[used++] = tsl_keyed(tsl_float_key(vertices[*i].along), *i);
    tsl_sort_keyed(keyed, keyed + count, used);
    // The sides of a whole grid multiply to its vertices, and add up to `sum`.
    float sum = (float)used + 1 - (float)card.own_triangles / 2;
    float shorter = (sum - sqrtf(maxf(sum * sum - 4 * (float)used, 0))) / 2;
    card.columns = (uint32_t)maxf(maxf(shorter + 0.5f, 2), (float)used / TSL_MAX_ROWS + 1);
    card.rows = TSL_MAX(((uint32_t)used + card.columns - 1) / card.columns, 2);
    for (size_t first = 0; first < used; first += card.columns) {
        uint64_t *row = keyed + first;
        size_t size = TSL_MIN(card.columns, used - first);
        tsl_vec3 across = vertices[(uint32_t)*row].tangent;
        for (uint64_t *k = row; k < row + size; k++)
            *k = tsl_keyed(tsl_float_key(v3_dot(vertices[(uint32_t)*k].position, across)),
                           (uint32_t)*k);
        tsl_sort_keyed(row, keyed + count, size);
    }
    tsl_card_vertex *to = tsl_draft_card(scope, draft, card);
    for (uint32_t k = 0; to && k < card.rows * card.columns; k++)
        to[k] = vertices[(uint32_t)keyed[TSL_MIN(k, used - 1)]];
    for (uint32_t k = 0; k < used; k++) places[(uint32_t)keyed[k]] = k;
    for (size_t k = 0; k < corner_count; k++)
        TSL_PUSH(scope, &draft->corners, uint32_t, places[corners[k]]);
}

static void triangulate(const tsl_card *card, uint32_t (*triangles)[3]) {
    size_t count = 0;
    for (uint32_t row = 0; row + 1 < card->rows; row++)
        for (uint32_t column = 0; column + 1 < card->columns; column++) {
            uint32_t above = card->first + row * card->columns + column,
                     below = above + card->columns;
            const uint32_t pair[2][3] = {{above, below, below + 1}, {above, below + 1, above + 1}};
            size_t added = card->is_cap && row == 0 ? 1 : 2;
            memcpy(triangles[count], pair, added * sizeof *pair);
            count += added;
        }
}

tsl_cards *tsl_cards_from(tsl_scope *scope, const tsl_cards *like, const tsl_cards_draft *draft) {
    const tsl_card *drafted = draft->cards.items;
    const tsl_card_vertex *vertices = draft->vertices.items;
    tsl_cards *cards = tsl_clone_value(scope, like);
    uint32_t *keys = TSL_NEW(scope, uint32_t, draft->cards.count);
    if (!keys) return NULL;
    cards->count = draft->cards.count, cards->vertex_count = cards->triangle_count = 0;
    size_t total = 0;
    for (size_t i = 0; i < cards->count; i++) {
        keys[i] = drafted[i].is_cap && !drafted[i].form ? 0 : tsl_float_key(drafted[i].height);
        total += tsl_card_triangles(&drafted[i]);
    }
    const uint32_t *order = tsl_order_by(scope, keys, cards->count);
    TSL_SET(cards->cards, TSL_NEW(scope, tsl_card, cards->count));
    TSL_SET(cards->vertices, TSL_NEW(scope, tsl_card_vertex, draft->vertices.count));
    TSL_SET(cards->triangles, tsl_alloc(scope, total, sizeof *cards->triangles));
    if (scope->context->status) return NULL;
    for (size_t i = 0; i < cards->count; i++) {
        tsl_card *card = &cards->cards[i];
        *card = drafted[order[i]];
        size_t size = (size_t)card->rows * card->columns;
        memcpy(cards->vertices + cards->vertex_count, vertices + card->first,
               size * sizeof *vertices);
        card->first = (uint32_t)cards->vertex_count;
        cards->vertex_count += size;
        uint32_t(*triangles)[3] = cards->triangles + cards->triangle_count;
        for (size_t k = 0; k < 3 * (size_t)card->own_triangles; k++)
            triangles[k / 3][k % 3] =
                card->first +
                ((uint32_t *)draft->corners.items)[3 * (size_t)card->first_triangle + k];
        if (!card->own_triangles) triangulate(card, triangles);
        card->first_triangle = (uint32_t)cards->triangle_count;
        cards->triangle_count += tsl_card_triangles(card);
    }
    return cards;
}

tsl_cards *tsl_cards_edit(tsl_scope *scope, const tsl_cards *cards) {
    tsl_card_vertex *vertices =
        tsl_alloc_copy(scope, cards->vertices, cards->vertex_count, sizeof *vertices);
    tsl_cards *edit = tsl_clone_value(scope, cards);
    if (edit) TSL_SET(edit->vertices, vertices);
    return edit;
}

void tsl_cards_unrig(tsl_cards *cards) {
    tsl_release(cards->chains.points), tsl_release(cards->chains.springs);
    cards->chains = (tsl_chains){0};
}

tsl_status tsl_cards_mesh(tsl_context *context, const tsl_cards *cards, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    tsl_mesh_draft draft = {0};
    for (size_t i = 0; i < cards->vertex_count; i++)
        TSL_PUSH(scope, &draft.positions, tsl_dvec3,
                 d3_offset(cards->origin, cards->vertices[i].position));
    for (size_t i = 0, triangle = 0; i < cards->count; i++) {
        const char *layer = cards->layers[cards->cards[i].layer];
        uint32_t labels[] = {
            TSL_NONE, tsl_draft_name(scope, &draft, TSL_GROUP, layer, strlen(layer)), TSL_NONE};
        for (size_t end = triangle + tsl_card_triangles(&cards->cards[i]); triangle < end;
             triangle++) {
            for (int k = 0; k < 3; k++) {
                uint32_t vertex = cards->triangles[triangle][k];
                tsl_vec2 uv = cards->vertices[vertex].uv;
                TSL_PUSH(scope, &draft.corners, uint32_t, vertex);
                TSL_PUSH(scope, &draft.uvs, tsl_vec2, (tsl_vec2){uv.x, 1 - uv.y});
            }
            tsl_draft_face(scope, &draft, labels);
        }
    }
    TSL_TRY(context->status);
    return tsl_mesh_build(context, &draft, out);
}

tsl_status tsl_cards_transform(tsl_context *context, const tsl_cards *cards, const tsl_affine *map,
                               tsl_cards **out) {
    TSL_SCOPE(scope, context);
    tsl_cards *moved = tsl_cards_edit(scope, cards);
    uint32_t(*triangles)[3] =
        tsl_alloc_copy(scope, cards->triangles, cards->triangle_count, sizeof *triangles);
    TSL_TRY(context->status);
    moved->origin = tsl_affine_point(map, cards->origin);
    for (tsl_card_vertex *v = moved->vertices; v < moved->vertices + cards->vertex_count; v++) {
        v->position = tsl_affine_vector(map, v->position);
        v->normal = v3_unit(tsl_affine_vector(map, v->normal), v->normal);
        v->tangent = v3_unit(tsl_affine_vector(map, v->tangent), v->tangent);
    }
    for (size_t i = 0; tsl_affine_determinant(map) < 0 && i < cards->triangle_count; i++)
        triangles[i][1] = cards->triangles[i][2], triangles[i][2] = cards->triangles[i][1];
    TSL_SET(moved->triangles, triangles);
    TSL_SET(moved->body, NULL);
    TSL_SET(moved->scalp, NULL);
    TSL_SET(moved->roots, NULL);
    tsl_cards_unrig(moved);
    return TSL_PUBLISH(context, out, moved);
}

tsl_digest tsl_cards_digest(const tsl_cards *cards) {
    const tsl_chains *chains = &cards->chains;
    size_t joints = chains->joints;
    tsl_digest digest = {0};
    tsl_digest_add(&digest, &cards->origin, sizeof cards->origin);
    tsl_digest_add(&digest, cards->cards, cards->count * sizeof *cards->cards);
    tsl_digest_add(&digest, cards->vertices, cards->vertex_count * sizeof *cards->vertices);
    tsl_digest_add(&digest, cards->triangles, cards->triangle_count * sizeof *cards->triangles);
    tsl_digest_add(&digest, cards->layers, cards->layer_count * sizeof *cards->layers);
    tsl_digest_add(&digest, &cards->atlas->digest, sizeof digest);
    if (joints) tsl_digest_add(&digest, chains->points, joints * sizeof *chains->points);
    if (chains->springs) tsl_digest_add(&digest, chains->springs, joints * sizeof(tsl_spring));
    return digest;
}

tsl_mesh_stats tsl_cards_measure(const tsl_cards *cards) {
    tsl_box box = cards->count ? TSL_EMPTY_BOX : (tsl_box){0};
    for (size_t i = 0; i < cards->vertex_count; i++)
        box = box_add(box, cards->vertices[i].position);
    double area = 0;
    for (size_t i = 0; i < cards->triangle_count; i++) {
        tsl_vec3 p[3];
        for (int k = 0; k < 3; k++) p[k] = cards->vertices[cards->triangles[i][k]].position;
        area += v3_length(v3_cross(v3_sub(p[1], p[0]), v3_sub(p[2], p[0]))) / 2;
    }
    return (tsl_mesh_stats){area, d3_offset(cards->origin, box.min),
                            d3_offset(cards->origin, box.max)};
}
