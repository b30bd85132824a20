#include "game/rig/rails.h"

#include "game/cards/steps.h"
#include "game/forms/modelled.h"
#include "game/rig/rigging.h"
#include "geometry/mesh/surface.h"
#include "geometry/strands/frames.h"

#include <string.h>

// Whether each vertex has a rail of its own, since the card's columns do not run along its hair.
static bool by_vertex(const tsl_cards *cards, const tsl_card *card) {
    return card->is_cap || (card->own_triangles && !tsl_is_grid(cards, card));
}

static size_t rails_in(const tsl_cards *cards, const tsl_card *card) {
    if (by_vertex(cards, card)) return (size_t)card->rows * card->columns;
    return tsl_is_tube(card) ? 1 : card->columns;
}

// A vertex that hangs free does so from the nearest part of its card that does not.
static tsl_vec3 anchor_of(const tsl_cards *cards, const tsl_card *card, tsl_vec3 point) {
    const tsl_card_vertex *first = cards->vertices + card->first, *best = first;
    for (size_t count = (size_t)card->rows * card->columns, k = 0; k < count; k += 1 + count / 1000)
        if (first[k].strength == 0 &&
            v3_distance(first[k].position, point) < v3_distance(best->position, point))
            best = first + k;
    return best->position;
}

static void bind_rails(tsl_scope *scope, const tsl_scalp *scalp, tsl_strands *rails) {
    uint32_t *triangles =
        tsl_attribute_add(scope, rails, "root_triangle", TSL_PER_STRAND, TSL_INDEX, 1);
    tsl_vec2 *coords =
        tsl_attribute_add(scope, rails, "root_coords", TSL_PER_STRAND, TSL_SCALAR, 2);
    if (!coords || tsl_mesh_index(scope->context, scalp->mesh)) return;
    TSL_SET(rails->scalp, scalp);
    tsl_vec3 shift = d3_between(scalp->mesh->pose.origin, rails->origin);
    for (size_t i = 0; i < rails->count; i++) {
        tsl_hit hit = tsl_mesh_nearest(scalp->mesh, v3_add(tsl_root(rails, i), shift), INFINITY);
        triangles[i] = hit.triangle, coords[i] = hit.at;
    }
}

tsl_status tsl_cards_rails(tsl_context *context, const tsl_cards *cards, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_chains *chains = &cards->chains;
    uint32_t *counts = TSL_NEW(scope, uint32_t, cards->vertex_count + chains->count);
    TSL_TRY(context->status);
    size_t count = 0;
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++) {
        bool alone = by_vertex(cards, card);
        for (size_t k = 0, end = rails_in(cards, card); k < end; k++)
            counts[count++] =
                alone ? 1 + (cards->vertices[card->first + k].strength > 0) : card->rows;
    }
    for (size_t i = 0; i < chains->count; i++) counts[count++] = chains->list[i].joints;
    tsl_strands *rails = tsl_strands_new(scope, count, counts, 0);
    TSL_TRY(context->status);
    uint32_t *regions = tsl_attribute_add(scope, rails, "region", TSL_PER_STRAND, TSL_INDEX, 1);
    TSL_TRY(context->status);
    rails->origin = cards->origin, rails->parting = cards->parting;
    size_t rail = 0;
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++)
        for (size_t k = 0, end = rails_in(cards, card); k < end; k++, rail++) {
            const tsl_card_vertex *root = cards->vertices + card->first + k;
            for (size_t row = 0; row < counts[rail]; row++)
                rails->positions[rails->offsets[rail] + row] =
                    end > card->columns ? row + 1 < counts[rail]
                                              ? anchor_of(cards, card, root->position)
                                              : root->position
                    : tsl_is_tube(card) ? tsl_card_spine(cards, card, row)
                                        : root[row * card->columns].position;
            rails->base[rail] = tsl_quat_facing(root->normal, root->tangent);
            regions[rail] =
                end > card->columns
                    ? 0
                    : tsl_parting_region(&cards->parting, tsl_card_spine(cards, card, 1), card->id);
        }
    if (chains->count)
        memcpy(rails->positions + rails->offsets[rail], chains->points,
               chains->joints * sizeof(tsl_vec3));
    for (; rail < count; rail++)
        regions[rail] = 0,
        rails->base[rail] = tsl_base_frame(v3_sub(tsl_root(rails, rail), cards->cranium.centre));
    if (cards->scalp) bind_rails(scope, cards->scalp, rails);
    return TSL_PUBLISH(context, out, rails);
}

static void settle_on(tsl_scope *scope, tsl_cards *cards, const tsl_rails_options *options) {
    TSL_SET(cards->body, tsl_mesh_unrotated(scope, options->body));
    TSL_SET(cards->scalp, options->moved->scalp);
    cards->parting = options->moved->parting;
    tsl_cranium was = cards->cranium;
    if (cards->scalp) {
        cards->cranium = cards->scalp->cranium;
        cards->cranium.centre = v3_add(cards->cranium.centre,
                                       d3_between(cards->origin, cards->scalp->mesh->pose.origin));
    }
    tsl_chains *chains = &cards->chains;
    float scale = cards->cranium.radius / was.radius;
    if (chains->springs)
        TSL_SET(chains->springs,
                tsl_alloc_copy(scope, chains->springs, chains->joints, sizeof(tsl_spring)));
    if (scope->context->status) return;
    for (size_t i = 0; chains->springs && i < chains->joints; i++)
        chains->springs[i].radius *= scale;
    for (tsl_capsule *it = chains->capsules; it < chains->capsules + chains->given_capsules; it++) {
        it->from = v3_madd(cards->cranium.centre, v3_sub(it->from, was.centre), scale);
        it->to = v3_madd(cards->cranium.centre, v3_sub(it->to, was.centre), scale);
        it->radius *= scale, it->anchor = v3_lerp(it->from, it->to, 0.5f);
    }
    bool only_given = chains->given_capsules && chains->given_capsules == chains->capsule_count;
    tsl_clear_body(scope->context, cards, false);
    tsl_fit_capsules(scope->context, cards, only_given ? 0 : TSL_FITTED_CAPSULES);
}

tsl_status tsl_cards_on_rails(tsl_context *context, const tsl_cards *cards,
                              const tsl_rails_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *rails = options->rails, *moved = options->moved;
    if (moved->count != rails->count || moved->point_count != rails->point_count)
        return tsl_fail(context, TSL_INVALID, "only %zu of the cards' %zu edges found a place",
                        moved->count, rails->count);
    tsl_cards *posed = tsl_cards_edit(scope, cards);
    TSL_TRY(context->status);
    posed->origin = moved->origin;
    TSL_SET(posed->roots, NULL);
    size_t rail = 0;
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++)
        for (size_t k = 0, end = rails_in(cards, card); k < end; k++, rail++) {
            tsl_quat before[TSL_MAX_ROWS], after[TSL_MAX_ROWS];
            tsl_frames_read(rails, rail, before), tsl_frames_read(moved, rail, after);
            size_t points = tsl_points_in(rails, rail),
                   first = end > card->columns ? points - 1 : 0;
            for (size_t row = first; row < points; row++) {
                tsl_card_vertex *vertex =
                    posed->vertices + card->first + (row - first) * card->columns + k;
                tsl_quat turn = quat_unit(quat_mul(after[row], quat_inverse(before[row])));
                size_t point = rails->offsets[rail] + row;
                for (size_t left = tsl_is_tube(card) ? card->columns : 1; left--; vertex++) {
                    tsl_vec3 offset = v3_sub(vertex->position, rails->positions[point]);
                    vertex->position = v3_add(moved->positions[point], quat_rotate(turn, offset));
                    vertex->normal = quat_rotate(turn, vertex->normal);
                    vertex->tangent = quat_rotate(turn, vertex->tangent);
                }
            }
        }
    if (cards->chains.count)
        TSL_SET(posed->chains.points, tsl_alloc_copy(scope, moved->positions + moved->offsets[rail],
                                                     cards->chains.joints, sizeof(tsl_vec3)));
    if (options->body) settle_on(scope, posed, options);
    return TSL_PUBLISH(context, out, posed);
}

tsl_status tsl_cards_probes(tsl_context *context, const tsl_cards *cards, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *probes = tsl_strands_new(scope, 1 + cards->chains.capsule_count, NULL, 1);
    TSL_TRY(context->status);
    probes->origin = cards->origin;
    for (size_t i = 0; i < probes->count; i++) {
        probes->base[i] = TSL_IDENTITY;
        probes->positions[i] =
            i ? cards->chains.capsules[i - 1].anchor
              : v3_madd(cards->cranium.centre, v3(0, 1, 0), cards->cranium.radius);
    }
    return TSL_PUBLISH(context, out, probes);
}

tsl_rigid_motion tsl_probe_carriage(const tsl_strands *probes, size_t index) {
    const tsl_strands *rest = tsl_at_rest(probes);
    tsl_quat turn = quat_unit(probes->base[index]);
    tsl_vec3 now = v3_add(tsl_root(probes, index), d3_between(rest->origin, probes->origin));
    return (tsl_rigid_motion){turn, v3_sub(now, quat_rotate(turn, tsl_root(rest, index)))};
}
