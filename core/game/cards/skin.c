// Cards and the skin under them: keeping off it, and hiding it.
#include "game/cards/steps.h"

#include "base/simd.h"
#include "geometry/mesh/surface.h"

enum { ROUNDS = 3 };

static const float CLEARANCE = 0.001f; // metres
static const float DEEPEST = 0.03f;    // anything further in is not just a corner being cut
static const float MOST_AT_HAIRLINE = 0.0015f;
static const double MOST_BARE = 0.02, MOST_CAP_ONLY = 0.4;

typedef struct clearing {
    tsl_cards *cards;
    const tsl_vec3 *normals;
    bool again;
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
    // Lifting a long face clear of a round head would make corners stick out of the hair.
    tsl_vec3 chord = v3_sub(vertices[below].position, vertices[above].position);
    float sag = v3_dot(chord, chord) / (8 * job->cards->cranium.radius);
    tsl_vec3 known = {0};
    float room = -1; // about `known`, which is clear of the body
    for (size_t i = 0; i < TSL_COUNT(places); i++) {
        float u = places[i][0], v = places[i][1];
        // These are the weights on the two triangles, which meet on a diagonal.
        const float weights[] = {1 - maxf(u, v), maxf(u - v, 0), maxf(v - u, 0), minf(u, v)};
        tsl_vec3 point = d3_between(body->pose.origin, job->cards->origin), outward = {0};
        for (int k = 0; k < 4; k++) {
            point = v3_madd(point, vertices[corners[k]].position, weights[k]);
            outward = v3_madd(outward, vertices[corners[k]].normal, weights[k]);
        }
        if (v3_distance(point, known) < room) continue;
        tsl_hit hit = tsl_mesh_nearest(body, point, DEEPEST);
        known = point, room = (hit.triangle == TSL_NONE ? DEEPEST : hit.distance) - CLEARANCE;
        tsl_vec3 radial = v3_sub(v3_add(point, d3_between(job->cards->origin, body->pose.origin)),
                                 job->cards->cranium.centre);
        bool over_cap = !card->is_cap && v3_length(radial) < 1.3f * job->cards->cranium.radius;
        float short_by = CLEARANCE - hit.distance;
        if (over_cap && job->again) short_by -= 2 * CLEARANCE + 4 * v * (1 - v) * sag;
        if (hit.triangle == TSL_NONE || short_by <= 0.3f * CLEARANCE) continue;
        tsl_vec3 normal = tsl_mesh_blend(body, job->normals, hit.triangle, hit.at);
        // An ear comes through a cap, and the back of one is no way out for a card.
        if (card->is_cap) outward = radial;
        if (v3_dot(normal, v3_unit(outward, normal)) < (card->is_cap ? 0.8f : 0)) continue;
        if (card->is_cap && row + 2 == card->rows) short_by = minf(short_by, MOST_AT_HAIRLINE);
        // A card's root stays where it is, so the rest must do more. One that is yet to be baked
        // fades in from its root, which may therefore rise.
        bool is_rooted = !card->is_cap && row == 0 && job->cards->atlas;
        if (is_rooted) short_by /= v;
        for (int k = is_rooted ? 2 : 0; k < 4; k++)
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
        bool moved = card->is_cap || tsl_is_strip(card); // a plait may lie partly in the scalp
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
    clearing job = {cards, tsl_mesh_normals(context, cards->body), again};
    tsl_parallel(context, cards->count, 8, clear_block, &job);
}

// Dims eight rays by the share of each that one triangle stops.
TSL_INLINE void stop_rays(const tsl_cards *cards, size_t triangle, const vf3 *from, const vf3 *way,
                          vf *clear) {
    const tsl_card_vertex *a = &cards->vertices[cards->triangles[triangle][0]],
                          *b = &cards->vertices[cards->triangles[triangle][1]],
                          *c = &cards->vertices[cards->triangles[triangle][2]];
    vf3 ab = vf3_all(v3_sub(b->position, a->position)),
        ac = vf3_all(v3_sub(c->position, a->position)), gap = vf3_sub(*from, vf3_all(a->position)),
        p = vf3_cross(*way, ac), q = vf3_cross(gap, ab);
    vf inverse = 1 / vf3_dot(ab, p), u = vf3_dot(gap, p) * inverse, v = vf3_dot(*way, q) * inverse;
    vi hits = vf_above(u, 0) & vf_above(v, 0) & vf_below(u + v, 1) &
              vf_above(vf3_dot(ac, q) * inverse, 0);
    for (unsigned left = vi_bits(hits); left; left &= left - 1) {
        int k = __builtin_ctz(left);
        tsl_vec2 uv = {a->uv.x + u[k] * (b->uv.x - a->uv.x) + v[k] * (c->uv.x - a->uv.x),
                       a->uv.y + u[k] * (b->uv.y - a->uv.y) + v[k] * (c->uv.y - a->uv.y)};
        (*clear)[k] *= 1 - tsl_atlas_cover(cards->atlas, uv);
    }
}

TSL_KERNEL(tsl_expose, const tsl_cards *cards, tsl_exposure *found) {
    size_t count = cards->roots ? tsl_block_size(cards->roots) / sizeof(tsl_vec3) : 0;
    for (size_t first = 0; first < count; first += LANES) {
        vf3 from = vf3_zero();
        for (int k = 0; k < LANES; k++)
            vf3_set(&from, k, cards->roots[(first + (size_t)k) % count]);
        vf3 way = vf3_unit(vf3_sub(from, vf3_all(cards->cranium.centre)), vf3_all(v3(0, 1, 0)));
        // With no body to go by, the cap may lie a little under the roots.
        from = vf3_madd(from, way, vf_all(cards->body ? -0.001f : -0.03f));
        vf clear[] = {vf_all(1), vf_all(1)}; // past the cards, and past the cap
        for (size_t c = 0, triangle = 0; c < cards->count; c++)
            for (size_t end = triangle + tsl_card_triangles(&cards->cards[c]); triangle < end;
                 triangle++)
                stop_rays(cards, triangle, &from, &way,
                          &clear[cards->cards[c].is_cap && !cards->cards[c].form]);
        for (size_t k = 0; k < LANES && first + k < count; k++) {
            // A place shows if most of its light gets through.
            bool is_bare = clear[0][k] * clear[1][k] > 0.5f;
            found->bare += is_bare / (double)count;
            found->cap_only += (!is_bare && clear[0][k] > 0.5f) / (double)count;
        }
    }
}

tsl_exposure tsl_cards_exposure(const tsl_cards *cards) {
    tsl_exposure found = {0};
    TSL_PICK(tsl_expose)(cards, &found);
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
