// Skin weights. A vertex is weighted to the two nearest chains of its card's group, and to two
// neighbouring bones on each.
#include "game/rig/rigging.h"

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

static void weigh(const tsl_chains *chains, tsl_card_vertex *vertex, uint16_t group,
                  float freedom) {
    float distances[3] = {INFINITY, INFINITY, INFINITY}, places[3] = {0};
    tsl_bone_chain nearest[3] = {0};
    for (size_t i = 0; i < chains->count; i++) {
        tsl_bone_chain chain = chains->list[i];
        if (chain.group != group) continue;
        float along = 0, distance = 1e-4f + chain_distance(chains->points + chain.first,
                                                           chain.joints, vertex->position, &along);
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
    for (int k = 0; k < 2 && nearest[k].joints; k++) {
        // Each bone has all the weight at its middle, and shares it at its ends.
        float place = minf(places[k] - 0.5f, (float)nearest[k].joints - 2), bone = floorf(place);
        float share = freedom * shares[k] / (shares[0] + shares[1]), next = place - bone;
        uint16_t first = (uint16_t)((float)(1 + nearest[k].first) + bone);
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

tsl_status tsl_cards_bones(tsl_context *context, const tsl_cards *cards,
                           const tsl_bones_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    tsl_cards *rigged = tsl_cards_edit(scope, cards);
    tsl_vec3 *points =
        TSL_NEW(scope, tsl_vec3, tsl_block_size(options->points) / sizeof(tsl_dvec3));
    TSL_TRY(context->status);
    tsl_cards_unrig(rigged);
    tsl_chains *chains = &rigged->chains;
    TSL_SET(chains->points, points);
    chains->count = tsl_block_size(options->chains) / sizeof(double[2]);
    for (size_t i = 0; i < chains->count; chains->joints += chains->list[i++].joints)
        chains->list[i] =
            (tsl_bone_chain){(uint16_t)chains->joints, (uint16_t)options->chains[2 * i],
                             (uint16_t)options->chains[2 * i + 1]};
    for (size_t i = 0; i < chains->joints; i++)
        points[i] = d3_between(cards->origin, ((const tsl_dvec3 *)options->points)[i]);
    const double *freedom = options->freedom;
    for (size_t c = 0; c < cards->count; freedom += cards->cards[c++].rows) {
        const tsl_card *card = &cards->cards[c];
        for (size_t i = 0; i < (size_t)card->rows * card->columns; i++)
            weigh(chains, &rigged->vertices[card->first + i], (uint16_t)options->groups[c],
                  (float)freedom[i / card->columns]);
    }
    tsl_fit_capsules(context, rigged, TSL_FITTED_CAPSULES);
    return TSL_PUBLISH(context, out, rigged);
}
