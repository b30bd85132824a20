// Cards and the skin under them: keeping off it, and hiding it.
#include "game/steps.h"

#include "base/threads.h"
#include "geometry/surface.h"

enum { ROUNDS = 3 };

static const float CLEARANCE = 0.001f; // metres
static const float DEEPEST = 0.03f;    // anything further in is not just a corner being cut
static const float MOST_AT_HAIRLINE = 0.0015f;
static const double MOST_BARE = 0.02, MOST_CAP_ONLY = 0.4;

typedef struct clearing {
    tsl_cards *cards;
    const tsl_vec3 *normals;
    float clearance; // of cards over the cap
} clearing;

// Raises `lifts` for the corners of one face to what would take all of it out of the body.
static void test_face(const clearing *job, const tsl_card *card, size_t row, size_t column,
                      tsl_vec3 *lifts) {
    static const float places[][2] = {{0.5f, 0.5f}, {0.3f, 0.7f}, {0.7f, 0.3f}, {0, 0.5f},
                                      {1, 0.5f},    {0.5f, 1},    {0, 1},       {1, 1}};
    const tsl_mesh *body = job->cards->body;
    const tsl_card_vertex *vertices = job->cards->vertices + card->first;
    size_t above = row * card->columns + column, below = above + card->columns;
    const size_t corners[] = {above, above + 1, below, below + 1};
    for (size_t i = 0; i < TSL_COUNT(places); i++) {
        float u = places[i][0], v = places[i][1];
        // These are the weights on the two triangles, which meet on a diagonal.
        const float weights[] = {1 - maxf(u, v), maxf(u - v, 0), maxf(v - u, 0), minf(u, v)};
        tsl_vec3 point = d3_between(body->pose.origin, job->cards->origin), outward = {0};
        for (int k = 0; k < 4; k++) {
            point = v3_madd(point, vertices[corners[k]].position, weights[k]);
            outward = v3_madd(outward, vertices[corners[k]].normal, weights[k]);
        }
        tsl_hit hit = tsl_mesh_nearest(body, point, DEEPEST);
        tsl_vec3 radial = v3_sub(v3_add(point, d3_between(job->cards->origin, body->pose.origin)),
                                 job->cards->cranium.centre);
        bool over_cap = !card->is_cap && v3_length(radial) < 1.3f * job->cards->cranium.radius;
        float short_by = (over_cap ? job->clearance : CLEARANCE) - hit.distance;
        if (hit.triangle == TSL_NONE || short_by <= 0.3f * CLEARANCE) continue;
        tsl_vec3 normal = tsl_mesh_blend(body, job->normals, hit.triangle, hit.at);
        // An ear comes through a cap, and the back of one is no way out for a card.
        if (card->is_cap) outward = radial;
        if (v3_dot(normal, v3_unit(outward, normal)) < (card->is_cap ? 0.8f : 0)) continue;
        if (card->is_cap && row + 2 == card->rows) short_by = minf(short_by, MOST_AT_HAIRLINE);
        // A card's root stays where it is, so the rest must do more.
        if (!card->is_cap && row == 0) short_by /= v;
        for (int k = !card->is_cap && row == 0 ? 2 : 0; k < 4; k++)
            if (weights[k] > 0 && short_by > v3_length(lifts[corners[k]]))
                lifts[corners[k]] = v3_scale(normal, short_by);
    }
}

// A cap's crown is one point, and its first and last columns are one line.
static void weld_lifts(const tsl_card *cap, tsl_vec3 *lifts) {
    for (size_t i = 1; i < cap->columns; i++)
        if (v3_length(lifts[i]) > v3_length(lifts[0])) lifts[0] = lifts[i];
    for (size_t i = 1; i < cap->columns; i++) lifts[i] = lifts[0];
    for (size_t row = 1; row < cap->rows; row++) {
        tsl_vec3 *first = lifts + row * cap->columns, *last = first + cap->columns - 1;
        *first = *last = v3_length(*first) > v3_length(*last) ? *first : *last;
    }
}

static void clear_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const clearing *job = user;
    for (const tsl_card *card = job->cards->cards + begin; card < job->cards->cards + end; card++) {
        size_t count = (size_t)card->rows * card->columns;
        bool moved = true;
        for (int round = 0; round < ROUNDS && moved; round++) {
            tsl_vec3 *lifts = TSL_ZEROED(scope, tsl_vec3, count);
            if (!lifts) return;
            for (size_t row = 0; row + 1 < card->rows; row++)
                for (size_t column = 0; column + 1 < card->columns; column++)
                    test_face(job, card, row, column, lifts);
            if (card->is_cap) weld_lifts(card, lifts);
            moved = false;
            for (size_t row = 0; row < card->rows; row++) {
                tsl_vec3 *own = lifts + row * card->columns, most = {0};
                for (size_t k = 0; k < card->columns; k++)
                    if (v3_length(own[k]) > v3_length(most)) most = own[k];
                // A row of a card moves as one, which keeps its width and its roll.
                tsl_card_vertex *vertex = job->cards->vertices + card->first + row * card->columns;
                for (size_t k = 0; k < card->columns; k++)
                    vertex[k].position = v3_madd(vertex[k].position, card->is_cap ? own[k] : most,
                                                 round + 1 < ROUNDS ? 0.7f : 1);
                moved |= v3_length(most) > 0;
            }
        }
    }
}

void tsl_clear_body(tsl_context *context, tsl_cards *cards, bool again) {
    if (!cards->body || tsl_mesh_index(context, cards->body)) return;
    clearing job = {cards, tsl_mesh_normals(context, cards->body), again ? -CLEARANCE : CLEARANCE};
    tsl_parallel(context, cards->count, 8, clear_block, &job);
}

// The share of a ray that one triangle stops.
static float stopped(const tsl_cards *cards, size_t triangle, tsl_vec3 from, tsl_vec3 way) {
    const tsl_card_vertex *a = &cards->vertices[cards->triangles[triangle][0]],
                          *b = &cards->vertices[cards->triangles[triangle][1]],
                          *c = &cards->vertices[cards->triangles[triangle][2]];
    tsl_vec3 ab = v3_sub(b->position, a->position), ac = v3_sub(c->position, a->position),
             gap = v3_sub(from, a->position), p = v3_cross(way, ac);
    float volume = v3_dot(ab, p), u = v3_dot(gap, p) / volume;
    if (!(u >= 0 && u <= 1)) return 0;
    tsl_vec3 q = v3_cross(gap, ab);
    float v = v3_dot(way, q) / volume;
    if (v < 0 || u + v > 1 || v3_dot(ac, q) / volume < 0) return 0;
    return tsl_atlas_cover(cards->atlas,
                           (tsl_vec2){a->uv.x + u * (b->uv.x - a->uv.x) + v * (c->uv.x - a->uv.x),
                                      a->uv.y + u * (b->uv.y - a->uv.y) + v * (c->uv.y - a->uv.y)});
}

tsl_exposure tsl_cards_exposure(const tsl_cards *cards) {
    tsl_exposure found = {0};
    size_t count = cards->roots ? tsl_block_size(cards->roots) / sizeof(tsl_vec3) : 0;
    for (size_t i = 0; i < count; i++) {
        tsl_vec3 way = v3_unit(v3_sub(cards->roots[i], cards->cranium.centre), v3(0, 1, 0));
        // With no body to go by, the cap may lie a little under the roots.
        tsl_vec3 from = v3_madd(cards->roots[i], way, cards->body ? -0.001f : -0.03f);
        float clear[] = {1, 1}; // past the cards, and past the cap
        for (size_t c = 0, triangle = 0; c < cards->count && clear[0] > 1e-3f; c++)
            for (size_t end = triangle + tsl_card_triangles(&cards->cards[c]); triangle < end;
                 triangle++)
                clear[cards->cards[c].is_cap] *= 1 - stopped(cards, triangle, from, way);
        found.bare += (double)(clear[0] * clear[1]) / (double)count;
        found.cap_only += (double)(clear[0] * (1 - clear[1])) / (double)count;
    }
    return found;
}

void tsl_report_exposure(tsl_context *context, const tsl_cards *cards) {
    tsl_exposure found = tsl_cards_exposure(cards);
    if (found.bare > MOST_BARE)
        tsl_warn(context,
                 "%zu triangles leave %.0f%% of the scalp bare; raise the budget, or add a cap",
                 cards->triangle_count, 100 * found.bare);
    else if (found.cap_only > MOST_CAP_ONLY)
        tsl_warn(context,
                 "%zu triangles are too few to cover the scalp: %.0f%% of it has only the cap; "
                 "raise the budget",
                 cards->triangle_count, 100 * found.cap_only);
}
