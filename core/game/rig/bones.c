// Chains run down the middle of clusters of the cards that hang free. A vertex is weighted to its
// two nearest chains, and to two neighbouring bones on each.
#include "game/cards/cluster.h"
#include "game/rig/rigging.h"
#include "geometry/strands/resample.h"

enum { MOST_JOINTS = 8 };

static const float FREE = 0.03f;     // of the greatest sway strength, from where hair needs a bone
static const float SHORTEST = 0.25f; // of the longest free length, for a card to shape a chain

// The part of a card's spine that hangs free, as evenly spaced points. Returns its length.
static float free_spine(const tsl_cards *cards, const tsl_card *card, float strongest,
                        tsl_vec3 *out, size_t count) {
    tsl_vec3 spine[TSL_MAX_ROWS];
    float arc[TSL_MAX_ROWS], start = 0;
    for (size_t row = 0; row < card->rows; row++) {
        spine[row] = tsl_card_spine(cards, card, row);
        float here = cards->vertices[card->first + row * card->columns].strength;
        if (here > FREE * strongest || row + 1 == card->rows) continue;
        float next = cards->vertices[card->first + (row + 1) * card->columns].strength;
        start = (float)row + minf((FREE * strongest - here) / maxf(next - here, 1e-9f), 0.9f);
    }
    size_t first = (size_t)start;
    spine[first] = tsl_polyline_at(spine, card->rows, start);
    return tsl_space_evenly(spine + first, card->rows - first, 1, arc, out, NULL, count);
}

static void lay_chains(tsl_scope *scope, tsl_cards *cards, size_t budget, float strongest) {
    tsl_curve_features *shapes = TSL_ZEROED(scope, tsl_curve_features, cards->count);
    float *lengths = TSL_ZEROED(scope, float, cards->count), longest = 0;
    uint32_t *chosen = TSL_NEW(scope, uint32_t, cards->count);
    if (!chosen) return;
    for (size_t c = 0; c < cards->count; c++)
        if (!cards->cards[c].is_cap)
            longest = maxf(longest,
                           lengths[c] = free_spine(cards, &cards->cards[c], strongest,
                                                   (tsl_vec3 *)shapes[c].at, TSL_SHAPE_STATIONS));
    size_t count = 0;
    for (uint32_t c = 0; c < cards->count; c++)
        if (lengths[c] > SHORTEST * longest) chosen[count] = c, shapes[count++] = shapes[c];
    size_t joints =
        (size_t)minf(2.5f + longest / cards->cranium.radius, 0.9f * sqrtf((float)budget));
    joints = TSL_MIN(TSL_MAX(joints, 2), MOST_JOINTS);
    tsl_clusters clusters = tsl_cluster(scope, shapes, count, budget / joints);
    tsl_chains *chains = &cards->chains;
    TSL_SET(chains->points, TSL_ZEROED(scope, tsl_vec3, clusters.count * joints));
    if (!chains->points) return;
    chains->count = clusters.count, chains->joints = joints;
    for (size_t chain = 0; chain < clusters.count; chain++)
        for (uint32_t m = clusters.offsets[chain]; m < clusters.offsets[chain + 1]; m++) {
            tsl_vec3 points[MOST_JOINTS], *mean = chains->points + chain * joints;
            free_spine(cards, &cards->cards[chosen[clusters.members[m]]], strongest, points,
                       joints);
            for (size_t k = 0; k < joints; k++)
                mean[k] = v3_lerp(mean[k], points[k], 1 / (float)(m + 1 - clusters.offsets[chain]));
        }
}

typedef struct hold {
    float weight;
    uint16_t bone;
} hold;

// The distance to a chain, and the fractional bone that is nearest.
static float chain_distance(const tsl_vec3 *points, size_t joints, tsl_vec3 point, float *along) {
    float least = INFINITY;
    for (size_t k = 0; k + 1 < joints; k++) {
        tsl_vec3 step = v3_sub(points[k + 1], points[k]);
        float t =
            clampf(v3_dot(v3_sub(point, points[k]), step) / maxf(v3_dot(step, step), 1e-12f), 0, 1);
        float distance = v3_distance(point, v3_madd(points[k], step, t));
        if (distance < least) least = distance, *along = (float)k + t;
    }
    return least;
}

static void add_hold(hold best[5], uint16_t bone, float weight) {
    int k = 4;
    for (; k && best[k - 1].weight < weight; k--) best[k] = best[k - 1];
    best[k] = (hold){weight, bone};
}

static void weigh(const tsl_chains *chains, tsl_card_vertex *vertex, float freedom) {
    float distances[3] = {INFINITY, INFINITY, INFINITY}, places[3] = {0};
    size_t nearest[3] = {0};
    for (size_t chain = 0; chain < chains->count; chain++) {
        float along = 0,
              distance = 1e-4f + chain_distance(chains->points + chain * chains->joints,
                                                chains->joints, vertex->position, &along);
        int k = 2;
        if (distance >= distances[k]) continue;
        for (; k && distances[k - 1] > distance; k--)
            distances[k] = distances[k - 1], places[k] = places[k - 1], nearest[k] = nearest[k - 1];
        distances[k] = distance, places[k] = along, nearest[k] = chain;
    }
    // A chain's share falls to nothing as a third takes its place, so weights never jump.
    float shares[] = {1 / distances[0] - 1 / distances[2] + 1e-6f,
                      1 / distances[1] - 1 / distances[2]};
    hold best[5] = {0};
    float on_head = 1;
    for (int k = 0; k < 2; k++) {
        // Each bone has all the weight at its middle, and shares it at its ends.
        float place = minf(places[k] - 0.5f, (float)chains->joints - 2), bone = floorf(place);
        float share = freedom * shares[k] / (shares[0] + shares[1]), next = place - bone;
        uint16_t first = (uint16_t)((float)(1 + nearest[k] * chains->joints) + bone);
        if (bone >= 0) add_hold(best, first, share * (1 - next)), on_head -= share * (1 - next);
        add_hold(best, (uint16_t)(first + 1), share * next), on_head -= share * next;
    }
    add_hold(best, 0, on_head);
    float total = 0;
    for (int k = 0; k < 4; k++)
        total += best[k].weight = best[k].weight > 1e-3f ? best[k].weight : 0;
    for (int k = 0; k < 4; k++)
        vertex->weights[k] = best[k].weight / total,
        vertex->bones[k] = best[k].weight > 0 ? best[k].bone : 0;
}

tsl_status tsl_cards_bones(tsl_context *context, const tsl_cards *cards, size_t budget,
                           tsl_cards **out) {
    TSL_SCOPE(scope, context);
    tsl_cards *rigged = tsl_cards_edit(scope, cards);
    TSL_TRY(context->status);
    tsl_cards_unrig(rigged);
    float strongest = 1e-9f;
    for (size_t i = 0; i < cards->vertex_count; i++)
        strongest = maxf(strongest, cards->vertices[i].strength);
    lay_chains(scope, rigged, budget, strongest);
    TSL_TRY(context->status);
    for (size_t i = 0; i < cards->vertex_count && rigged->chains.count; i++)
        weigh(&rigged->chains, &rigged->vertices[i],
              smoothstepf(0, 3 * FREE * strongest, cards->vertices[i].strength));
    tsl_fit_capsules(context, rigged);
    return TSL_PUBLISH(context, out, rigged);
}
