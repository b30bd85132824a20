// Thinning keeps every card a grid: it takes out whole rows and columns. Each card lists its own
// removals from the least missed to the most, and a budget then takes the cheapest of all lists.
#include "game/cards/steps.h"

#include "base/sort.h"
#include "base/threads.h"

#include <string.h>

enum { ROWS, COLUMNS, UNBUDGETED_CAP = 300 };

static const float FOLD_WORTH = 0.35f;  // beside a bend of the same depth
static const float ROLL_PENALTY = 1e4f; // a card rolls too far only if the budget leaves no choice

typedef struct removal {
    uint32_t axis, line, saved; // triangles
    float cost;                 // never less than the one before
} removal;

typedef struct grid {
    const tsl_card *card;
    const tsl_card_vertex *vertices;
    uint32_t size[2], left[2];
    uint16_t before[2][TSL_MAX_ROWS], after[2][TSL_MAX_ROWS];
    float error[2][TSL_MAX_ROWS],
        cost[2][TSL_MAX_ROWS]; // the cost is infinite for a line that stays
    float extent[2];           // length and width
} grid;

static const tsl_card_vertex *vertex_at(const grid *own, int axis, size_t line, size_t along) {
    return own->vertices +
           (axis == ROWS ? line * own->size[COLUMNS] + along : along * own->size[COLUMNS] + line);
}

static tsl_vec3 span_of(const grid *own, size_t row) {
    size_t far = tsl_is_tube(own->card) ? own->size[COLUMNS] / 2 : own->size[COLUMNS] - 1;
    return v3_sub(vertex_at(own, ROWS, row, far)->position, vertex_at(own, ROWS, row, 0)->position);
}

float tsl_card_roll(const tsl_card_vertex *from, const tsl_card_vertex *to, size_t columns) {
    tsl_vec3 a = v3_sub(from[columns - 1].position, from->position),
             b = v3_sub(to[columns - 1].position, to->position);
    tsl_vec3 way =
        v3_unit(v3_madd(v3_sub(to->position, from->position), v3_sub(b, a), 0.5f), v3(0, 1, 0));
    a = v3_unit(v3_reject(a, way), way), b = v3_unit(v3_reject(b, way), way);
    return v3_dot(a, b) < 0 ? 1 : v3_length(v3_cross(a, b));
}

static void price(grid *own, int axis, size_t line) {
    size_t last = own->size[axis] - 1, from = own->before[axis][line], to = own->after[axis][line];
    bool is_cap = own->card->is_cap;
    own->cost[axis][line] = INFINITY;
    if (line == 0 || line == last ||
        (is_cap && !own->card->form && axis == ROWS && line == last - 1))
        return;
    float worst = 0, sum = 0, others = (float)own->size[!axis];
    for (size_t along = 0; along < own->size[!axis]; along++) {
        tsl_vec3 a = vertex_at(own, axis, from, along)->position,
                 b = vertex_at(own, axis, to, along)->position;
        // The hairline is the only part of a cap that shows.
        float weight =
            is_cap && !own->card->form && axis == COLUMNS && along + 1 == own->size[ROWS] ? 6 : 1;
        for (size_t k = from + 1; k < to; k++) {
            const tsl_card_vertex *lost = vertex_at(own, axis, k, along);
            float start = vertex_at(own, axis, from, along)->along;
            float share = axis == COLUMNS ? (float)(k - from) / (float)(to - from)
                                          : (lost->along - start) /
                                                (vertex_at(own, axis, to, along)->along - start);
            float gap = v3_distance(lost->position, v3_lerp(a, b, share));
            worst = maxf(worst, gap), sum += gap * weight;
        }
    }
    own->error[axis][line] = axis == COLUMNS && !is_cap ? sum / others / 2 : worst;
    float cost = sum / others / (float)last * own->extent[ROWS] * sqrtf(own->extent[COLUMNS]);
    if (!is_cap && axis == COLUMNS) cost *= FOLD_WORTH;
    if (tsl_is_strip(own->card) && axis == ROWS &&
        tsl_card_roll(vertex_at(own, ROWS, from, 0), vertex_at(own, ROWS, to, 0),
                      own->size[COLUMNS]) > TSL_MOST_ROLL)
        cost = (cost + 1e-9f) * ROLL_PENALTY, own->error[axis][line] = INFINITY;
    own->cost[axis][line] = cost;
}

static void open_grid(grid *own, const tsl_cards *cards, const tsl_card *card) {
    own->card = card, own->vertices = cards->vertices + card->first;
    own->left[ROWS] = own->size[ROWS] = card->rows;
    own->left[COLUMNS] = own->size[COLUMNS] = card->columns;
    own->extent[ROWS] = own->extent[COLUMNS] = 1e-9f;
    for (size_t row = 0; row < card->rows; row++) {
        own->extent[COLUMNS] +=
            (card->is_cap ? 1 : v3_length(span_of(own, row))) / (float)card->rows;
        if (row)
            own->extent[ROWS] +=
                v3_distance(tsl_card_spine(cards, card, row - 1), tsl_card_spine(cards, card, row));
    }
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        for (size_t line = 0; line < own->size[axis]; line++) {
            own->before[axis][line] = (uint16_t)(line - 1),
            own->after[axis][line] = (uint16_t)(line + 1);
            price(own, axis, line);
        }
}

typedef struct thinning {
    const tsl_cards *cards;
    tsl_thinning how;
    removal *removals; // a card's start at its first vertex's number
    uint32_t *counts, *taken;
    f4 *shifts; // for each vertex
} thinning;

static bool may_thin(const thinning *job, const grid *own, int axis) {
    if (own->card->is_cap) return own->left[axis] > (axis == ROWS ? 3U : 7U);
    if (axis == COLUMNS && tsl_is_tube(own->card)) return false;
    return own->left[axis] > 2 && !(axis == ROWS ? job->how.keep_rows : job->how.keep_folds);
}

// A removal that is under its threshold goes before any other.
static bool choose(const thinning *job, const grid *own, removal *best) {
    const float limits[] = {job->how.limits.curvature / 100, job->how.limits.fold};
    size_t now = tsl_grid_triangles(own->left[ROWS], own->left[COLUMNS], own->card->is_cap);
    *best = (removal){.cost = INFINITY};
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        if (!may_thin(job, own, axis)) continue;
        size_t saved =
            now - tsl_grid_triangles(own->left[ROWS] - (axis == ROWS),
                                     own->left[COLUMNS] - (axis == COLUMNS), own->card->is_cap);
        int by = own->card->is_cap ? ROWS : axis;
        float limit = limits[by] * own->extent[by];
        for (size_t line = own->after[axis][0]; line + 1 < own->size[axis];
             line = own->after[axis][line]) {
            float cost = own->cost[axis][line] / (float)saved;
            if (cost < INFINITY && own->error[axis][line] < limit) cost = -1 / (cost + 1e-20f);
            if (cost < best->cost)
                *best = (removal){(uint32_t)axis, (uint32_t)line, (uint32_t)saved, cost};
        }
    }
    return best->cost < INFINITY;
}

static void list_removals(tsl_context *context, void *user, size_t begin, size_t end) {
    thinning *job = user;
    for (size_t c = begin; c < end; c++) {
        grid own;
        if (job->cards->cards[c].own_triangles) continue;
        open_grid(&own, job->cards, &job->cards->cards[c]);
        removal *list = job->removals + own.card->first, next;
        for (float floor = -INFINITY; choose(job, &own, &next); list[job->counts[c]++] = next) {
            floor = next.cost = maxf(next.cost, floor);
            int axis = (int)next.axis;
            uint16_t from = own.before[axis][next.line], to = own.after[axis][next.line];
            own.after[axis][from] = to, own.before[axis][to] = from, own.left[axis]--;
            price(&own, axis, from), price(&own, axis, to);
        }
    }
}

// Takes removals from the caps, or from the other cards, until they fit. Returns their triangles.
static size_t spend(tsl_scope *scope, thinning *job, bool caps, size_t budget) {
    const tsl_cards *cards = job->cards;
    uint64_t *keyed = TSL_NEW(scope, uint64_t, 2 * cards->vertex_count);
    if (!keyed) return 0;
    size_t count = 0, total = 0;
    for (uint32_t c = 0; c < cards->count; c++) {
        if ((cards->cards[c].is_cap && !cards->cards[c].form) != caps) continue;
        total += tsl_card_triangles(&cards->cards[c]);
        for (uint32_t k = 0; k < job->counts[c]; k++)
            keyed[count++] =
                tsl_keyed(tsl_float_key(job->removals[cards->cards[c].first + k].cost), c);
    }
    tsl_sort_keyed(keyed, keyed + cards->vertex_count, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t c = (uint32_t)keyed[i];
        const removal *next = &job->removals[cards->cards[c].first + job->taken[c]];
        if (next->cost >= 0 && total <= budget) break;
        total -= next->saved, job->taken[c]++;
    }
    return total;
}

// The lines that stay on each side of one, and how far it is from the first to the second.
typedef struct between {
    uint16_t from, to;
    float share;
} between;

static void place_lines(const bool *gone, uint16_t count, between *lines) {
    for (uint16_t k = 0, from = 0, to = 0; k < count; k++) {
        if (!gone[k]) from = to = k;
        while (to < k || gone[to]) to++;
        lines[k] = (between){from, to, to > from ? (float)(k - from) / (float)(to - from) : 0};
    }
}

// Each vertex that stays moves by the mean of what the surface round it has lost.
// Chords then neither shrink a form nor cut into the head. `shifts` has a weight as its fourth
// part.
static void find_shifts(const tsl_card *card, const tsl_card_vertex *vertices,
                        bool gone[2][TSL_MAX_ROWS], f4 *shifts) {
    between rows[TSL_MAX_ROWS], columns[TSL_MAX_ROWS];
    size_t width = card->columns, closed = card->is_cap || tsl_is_tube(card) ? width - 1 : width;
    place_lines(gone[ROWS], (uint16_t)card->rows, rows),
        place_lines(gone[COLUMNS], (uint16_t)width, columns);
    for (size_t i = 0; i < card->rows * width; i++) {
        between down = rows[i / width], across = columns[i % width];
        tsl_vec3 lost = vertices[i].position;
        for (int pass = 0; pass < 8; pass++) {
            size_t row = pass & 2 ? down.to : down.from,
                   column = pass & 1 ? across.to : across.from;
            float weight = fabsf(down.share - !(pass & 2)) * fabsf(across.share - !(pass & 1));
            if (pass < 4)
                lost = v3_madd(lost, vertices[row * width + column].position, -weight);
            else
                shifts[card->is_cap && !row ? 0 : row * width + column % closed] +=
                    (f4){lost.x, lost.y, lost.z, 1} * weight;
        }
    }
    for (size_t i = 0; i < card->rows * width; i++)
        shifts[i] = shifts[card->is_cap && i < width ? 0 : i - i % width + i % width % closed];
}

static void draft_thinned(tsl_scope *scope, const thinning *job, size_t c, tsl_cards_draft *draft) {
    const tsl_card *card = &job->cards->cards[c];
    if (!job->taken[c]) return (void)tsl_draft_copy(scope, draft, job->cards, c);
    bool gone[2][TSL_MAX_ROWS] = {0};
    tsl_card thinned = *card;
    for (uint32_t k = 0; k < job->taken[c]; k++) {
        const removal *own = &job->removals[card->first + k];
        gone[own->axis][own->line] = true;
        --*(own->axis == ROWS ? &thinned.rows : &thinned.columns);
    }
    const tsl_card_vertex *from = job->cards->vertices + card->first;
    f4 *shifts = job->shifts + card->first;
    if (job->how.refits) find_shifts(card, from, gone, shifts);
    tsl_card_vertex *to = tsl_draft_card(scope, draft, thinned);
    for (size_t i = 0; to && i < (size_t)card->rows * card->columns; i++) {
        if (gone[ROWS][i / card->columns] || gone[COLUMNS][i % card->columns]) continue;
        *to = from[i];
        size_t row = i / card->columns;
        tsl_vec3 shift = {0};
        if (job->how.refits && (card->is_cap ? card->form : row > 0))
            shift = v3_scale(v3(shifts[i][0], shifts[i][1], shifts[i][2]), 1 / shifts[i][3]);
        else if (card->columns == 3 && gone[COLUMNS][1]) // It lies half way up its old ridge.
            shift = v3_scale(
                v3_sub(from[3 * row + 1].position, tsl_card_spine(job->cards, card, row)), 0.5f);
        to->position = v3_add(to->position, shift);
        to++;
    }
}

tsl_cards *tsl_thin_cards(tsl_scope *scope, const tsl_cards *cards, tsl_thinning how) {
    thinning job = {cards,
                    how,
                    TSL_NEW(scope, removal, cards->vertex_count),
                    TSL_ZEROED(scope, uint32_t, cards->count),
                    TSL_ZEROED(scope, uint32_t, cards->count),
                    TSL_ZEROED(scope, f4, cards->vertex_count)};
    if (tsl_parallel(scope->context, cards->count, 16, list_removals, &job)) return NULL;
    size_t budget = how.limits.triangles;
    size_t total = spend(scope, &job, true, budget ? tsl_cap_budget(budget) : UNBUDGETED_CAP);
    total += spend(scope, &job, false, !budget ? SIZE_MAX : budget - TSL_MIN(total, budget));
    if (budget && total > budget)
        tsl_fail(scope->context, TSL_INVALID,
                 "these cards need at least %zu triangles, and the budget is %zu; raise it, or ask "
                 "for fewer cards or divisions",
                 total, budget);
    tsl_cards_draft draft = {0};
    for (size_t c = 0; c < cards->count && !scope->context->status; c++)
        draft_thinned(scope, &job, c, &draft);
    return tsl_cards_from(scope, cards, &draft);
}
