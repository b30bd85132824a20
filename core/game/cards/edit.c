#include "game/cards/edit.h"

#include "geometry/strands/frames.h"

#include <string.h>

static const float REACH = 0.03f; // metres from a drag's place, within which its vertex must be

typedef struct grip {
    const tsl_card *card; // NULL if none is within reach
    size_t row, column;
} grip;

static grip find_grip(const tsl_cards *cards, tsl_vec3 at) {
    grip found = {0};
    float least = REACH;
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++)
        for (size_t k = card->columns; !card->is_cap && k < (size_t)card->rows * card->columns;
             k++) {
            float distance = v3_distance(cards->vertices[card->first + k].position, at);
            if (distance < least)
                least = distance, found = (grip){card, k / card->columns, k % card->columns};
        }
    return found;
}

static tsl_vec3 heading(const tsl_vec3 *line, size_t rows, size_t row) {
    return v3_unit(v3_sub(line[TSL_MIN(row + 1, rows - 1)], line[row - 1]), v3(0, -1, 0));
}

// Moves one column, and turns its vertices' axes as its edge has turned.
static void drag_column(tsl_cards *cards, grip held, size_t column, const float *weights,
                        tsl_vec3 offset) {
    size_t rows = held.card->rows, stride = held.card->columns;
    tsl_card_vertex *root = cards->vertices + held.card->first + column;
    tsl_vec3 before[TSL_MAX_ROWS], after[TSL_MAX_ROWS];
    for (size_t row = 0; row < rows; row++) {
        before[row] = root[row * stride].position;
        after[row] = v3_madd(before[row], offset, weights[row]);
    }
    for (size_t row = 1; row < rows; row++) {
        if (weights[row - 1] + weights[row] + weights[TSL_MIN(row + 1, rows - 1)] == 0) continue;
        tsl_card_vertex *vertex = root + row * stride;
        tsl_quat turn = quat_between(heading(before, rows, row), heading(after, rows, row));
        vertex->position = after[row], vertex->normal = quat_rotate(turn, vertex->normal);
        vertex->tangent = quat_rotate(turn, vertex->tangent);
    }
}

static void weigh_rows(const tsl_cards *cards, grip held, float radius, float *weights) {
    float arc[TSL_MAX_ROWS] = {0};
    for (size_t row = 1; row < held.card->rows; row++)
        arc[row] = arc[row - 1] + v3_distance(tsl_card_spine(cards, held.card, row - 1),
                                              tsl_card_spine(cards, held.card, row));
    for (size_t row = 0; row < held.card->rows; row++) {
        float reach = row < held.row ? minf(radius, arc[held.row]) : radius;
        weights[row] = smoothstepf(0, 1, 1 - fabsf(arc[row] - arc[held.row]) / maxf(reach, 1e-9f));
    }
    weights[0] = 0;
}

static tsl_quat frame_at(const tsl_cards *cards, grip held) {
    const tsl_card_vertex *vertex =
        cards->vertices + held.card->first + held.row * held.card->columns + held.column;
    return tsl_quat_facing(vertex->normal, vertex->tangent);
}

tsl_status tsl_cards_drag(tsl_context *context, const tsl_cards *cards,
                          const tsl_drag_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    if (options->rest && options->rest->vertex_count != cards->vertex_count)
        return tsl_fail(context, TSL_INVALID, "these cards have other vertices at rest");
    tsl_cards *edited = tsl_cards_edit(scope, cards);
    tsl_cards *rest = options->rest ? tsl_cards_edit(scope, options->rest) : edited;
    TSL_TRY(context->status);
    size_t count = tsl_block_size(options->drags) / sizeof *options->drags, lost = 0;
    for (const tsl_card_drag *drag = options->drags; drag < options->drags + count; drag++) {
        grip held = find_grip(rest, d3_between(rest->origin, drag->at));
        if (!held.card) {
            if (!lost++)
                tsl_warn(context,
                         "the edit at { %g, %g, %g }, and any others that have no card near, are "
                         "left out",
                         drag->at.x, drag->at.y, drag->at.z);
            continue;
        }
        float weights[TSL_MAX_ROWS];
        weigh_rows(rest, held, (float)drag->radius, weights);
        tsl_vec3 offset = d3_between((tsl_dvec3){0}, drag->offset);
        tsl_quat turn = quat_mul(frame_at(edited, held), quat_inverse(frame_at(rest, held)));
        for (size_t column = 0; column < held.card->columns; column++) {
            if (drag->alone != 0 && column != held.column) continue;
            drag_column(rest, held, column, weights, offset);
            if (edited != rest)
                drag_column(edited, held, column, weights, quat_rotate(turn, offset));
        }
    }
    return TSL_PUBLISH(context, out, edited);
}

tsl_status tsl_cards_retier(tsl_context *context, const tsl_cards *cards,
                            const tsl_retier_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    tsl_card *list = tsl_alloc_copy(scope, cards->cards, cards->count, sizeof *list);
    tsl_cards *moved = tsl_clone_value(scope, cards);
    TSL_TRY(context->status);
    bool found = false;
    for (tsl_card *card = list; card < list + cards->count; card++)
        if (strcmp(cards->layers[card->layer], options->layer) == 0)
            card->tier = options->tier, found = true;
    if (!found) tsl_warn(context, "there is no layer '%.100s' to move", options->layer);
    TSL_SET(moved->cards, list);
    return TSL_PUBLISH(context, out, moved);
}
