// One layer of cards: sample the hair, cluster it, shape a finely divided card for each cluster,
// and thin those to the budget.
#include "game/cards/steps.h"

#include "base/sort.h"
#include "base/threads.h"
#include "game/cards/outline.h"
#include "geometry/points/neighbours.h"

#include <stdio.h>
#include <string.h>

enum {
    SAMPLED = 16000, // strands; more change little
    FINE_ROWS = 49,
};

static const float REACH = 1.11f; // the hair in a tile ends short of it, on average
static const tsl_decimate_options UNBUDGETED = {0, 0.05f, 0.3f};

static const char *const CONTROL_NAMES[] = {"divisions", "width",    "spread",   "taper", "revolve",
                                            "twist",     "bulge",    "bulge_at", "fold",  "lift",
                                            "tile",      "strength", "timing"};

typedef struct making {
    const tsl_cards_options *options;
    tsl_lock_source source;
    uint32_t *strands;
    size_t count, wanted, rows; // strands sampled; strands that the mask lets by; for each card
    bool from_guides;
    tsl_density_grid volume;
    tsl_reader controls[TSL_CARD_CONTROLS];
    tsl_clusters clusters;
    tsl_card *cards;
    tsl_card_vertex *vertices; // three for each row of each card
} making;

static void sample_controls(tsl_scope *scope, making *job) {
    for (int i = 0; i < TSL_CARD_CONTROLS; i++) {
        const tsl_field *field = job->options->controls[i];
        if (!field) continue;
        bool varies = field->per_point;
        job->controls[i] =
            (tsl_reader){tsl_field_sample(scope, field, CONTROL_NAMES[i], job->source.hair,
                                          varies ? TSL_PER_POINT : TSL_PER_STRAND),
                         !varies, varies};
    }
}

static tsl_status sample_strands(tsl_scope *scope, making *job) {
    const tsl_strands *hair = job->source.hair;
    const float *mask = tsl_field_sample(scope, job->options->mask, "mask", hair, TSL_PER_STRAND);
    uint32_t *strands = job->strands = TSL_NEW(scope, uint32_t, hair->count);
    TSL_TRY(scope->context->status);
    for (uint32_t i = 0; i < hair->count; i++) {
        bool has_length = v3_distance(tsl_root(hair, i), tsl_tip(hair, i)) > 1e-6f;
        if (has_length && tsl_random(tsl_salt(job->options->seed, 1), hair->ids[i]) < mask[i])
            strands[job->wanted++] = i;
    }
    size_t most = TSL_MAX(SAMPLED, job->options->triangles / 2);
    for (size_t i = 0; i < job->wanted; i++)
        if (tsl_random(tsl_salt(job->options->seed, 3), hair->ids[strands[i]]) <
            (float)most / (float)job->wanted)
            strands[job->count++] = strands[i];
    job->source.stands_for = (float)job->wanted / (float)TSL_MAX(job->count, 1);
    return TSL_OK;
}

// The width of scalp that each root has to itself.
static float root_spacing(tsl_scope *scope, const making *job) {
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, job->count);
    if (!roots || job->count < 4) return 0.2f * job->volume.cranium.radius;
    for (size_t i = 0; i < job->count; i++) roots[i] = tsl_root(job->source.hair, job->strands[i]);
    tsl_sites sites = {job->count, roots};
    tsl_neighbours near = tsl_find_neighbours(scope, sites, sites, 4);
    float sum = 0;
    for (size_t i = 0; !scope->context->status && i < job->count; i++)
        sum += near.distance[4 * i + 3];
    return clampf(sum / (float)job->count, 1e-4f, 0.4f * job->volume.cranium.radius);
}

// Keeps the `count` strands that have least hair over them. Each depth gains a random
// offset of up to `scatter` metres.
static void keep_outermost(tsl_scope *scope, making *job, size_t count, float scatter) {
    const tsl_strands *hair = job->source.hair;
    uint32_t *keys = TSL_NEW(scope, uint32_t, job->count);
    for (size_t i = 0; keys && i < job->count; i++) {
        size_t strand = job->strands[i], size = tsl_points_in(hair, strand);
        float depth = scatter * tsl_random(tsl_salt(job->options->seed, 4), hair->ids[strand]);
        for (size_t part = 1; part <= 3; part++)
            depth += tsl_volume_depth(&job->volume,
                                      hair->positions[hair->offsets[strand] + size * part / 4]) /
                     3;
        keys[i] = tsl_float_key(depth);
    }
    uint32_t *order = keys ? tsl_order_by(scope, keys, job->count) : NULL;
    if (!order) return;
    job->count = TSL_MIN(count, job->count);
    for (size_t i = 0; i < job->count; i++) order[i] = job->strands[order[i]];
    job->strands = order;
}

// How many triangles a card should have, for the best look from a budget.
static float triangles_per_card(const making *job, float *arc) {
    const tsl_reader *divisions = &job->controls[TSL_CARD_DIVISIONS];
    const tsl_field *fold = job->options->controls[TSL_CARD_FOLD];
    float segments = 0, scale = sqrtf(sqrtf((float)job->options->triangles / 6000));
    if (job->options->detail > 0) scale = job->options->detail;
    for (size_t i = 0; i < job->count; i++) {
        float length = tsl_strand_arcs(job->source.hair, job->strands[i], arc);
        segments += divisions->data
                        ? floorf(*tsl_read(*divisions, job->strands[i], 0) + 0.5f)
                        : clampf(1.5f + 1.6f * length / job->volume.cranium.radius, 2, 8) *
                              clampf(scale, 0.8f, 2);
    }
    bool flyaways = job->options->kind == TSL_LAYER_FLYAWAYS;
    float across = fold ? tsl_field_is(fold, 0) ? 2 : 4 : divisions->data || flyaways ? 2 : 3.4f;
    return maxf(segments / (float)job->count, 1) * across;
}

static void shape_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    making *job = user;
    const tsl_strands *hair = job->source.hair;
    float *arc = TSL_NEW(scope, float, hair->most_points);
    tsl_lock *lock = TSL_NEW(scope, tsl_lock, 1);
    for (size_t c = begin; lock && c < end; c++) {
        const uint32_t *members = job->clusters.members + job->clusters.offsets[c];
        tsl_card *card = &job->cards[c];
        tsl_card_vertex *vertices = job->vertices + card->first;
        lock->rows = card->rows;
        tsl_lock_of(&job->source, job->strands, members,
                    job->clusters.offsets[c + 1] - job->clusters.offsets[c], arc, lock);
        card->columns = tsl_shape_card(lock, hair, job->from_guides, &job->volume, job->controls,
                                       job->options, vertices);
        for (size_t part = 1; part <= 4; part++) {
            const tsl_card_vertex *row = vertices + 3 * ((card->rows - 1) * part / 4);
            tsl_vec3 middle = v3_lerp(row[0].position, row[2].position, 0.5f);
            card->height +=
                tsl_volume_height(&job->volume, v3_lerp(middle, row[1].position, 0.5f)) / 4;
        }
    }
}

static tsl_status shape_cards(tsl_scope *scope, making *job, tsl_cards_draft *draft,
                              size_t budget) {
    const tsl_reader *divisions = &job->controls[TSL_CARD_DIVISIONS];
    size_t count = job->clusters.count, vertices = 0;
    job->cards = TSL_NEW(scope, tsl_card, count);
    TSL_TRY(scope->context->status);
    for (size_t c = 0; c < count; c++) {
        size_t strand = job->strands[job->clusters.members[job->clusters.offsets[c]]];
        size_t rows =
            divisions->data ? (size_t)(*tsl_read(*divisions, strand, 0) + 1.5f) : job->rows;
        job->cards[c] = (tsl_card){(uint32_t)vertices, (uint32_t)rows,
                                   .id = job->source.hair->ids[strand], .tier = job->options->tier};
        vertices += 3 * rows;
    }
    job->vertices = TSL_NEW(scope, tsl_card_vertex, vertices);
    TSL_TRY(tsl_parallel(scope->context, count, 16, shape_block, job));
    for (const tsl_card *card = job->cards; card < job->cards + count; card++) {
        // Where a field sets the divisions, their sum was only estimated.
        if (divisions->data && job->options->triangles && !job->options->count) {
            if (tsl_card_triangles(card) > budget) continue;
            budget -= tsl_card_triangles(card);
        }
        tsl_card_vertex *to = tsl_draft_card(scope, draft, *card);
        for (size_t k = 0; to && k < 3 * (size_t)card->rows; k++)
            if (card->columns == 3 || k % 3 != 1) *to++ = job->vertices[card->first + k];
    }
    return scope->context->status;
}

static tsl_status draft_cards(tsl_scope *scope, making *job, tsl_cards_draft *draft,
                              size_t budget) {
    const tsl_cards_options *options = job->options;
    float *arc = TSL_NEW(scope, float, job->source.hair->most_points);
    TSL_TRY(scope->context->status);
    size_t count = options->count;
    if (!count) count = (size_t)maxf((float)budget / triangles_per_card(job, arc), 1);
    count = TSL_MIN(count, TSL_MAX_CARDS);
    size_t showing = (size_t)(options->showing * (float)job->count);
    if (options->scatter > 0) keep_outermost(scope, job, TSL_MAX(showing, count), options->scatter);
    tsl_curve_features *shapes = TSL_NEW(scope, tsl_curve_features, job->count);
    for (size_t i = 0; shapes && i < job->count; i++)
        shapes[i] = tsl_strand_shape(&job->source, job->strands[i], arc);
    TSL_TRY(scope->context->status);
    job->clusters = tsl_cluster(scope, shapes, job->count, count);
    TSL_TRY(scope->context->status);
    size_t affordable = budget / (2 * job->clusters.count);
    bool is_free = !options->triangles || job->controls[TSL_CARD_DIVISIONS].data;
    job->source.segments = is_free ? INFINITY : 0.75f * (float)affordable;
    job->source.reach = job->from_guides ? 1 : REACH;
    job->rows = TSL_MIN(TSL_MAX(FINE_ROWS, affordable + 2), TSL_MAX_ROWS);
    return shape_cards(scope, job, draft, budget);
}

static tsl_vec3 root_color(const making *job) {
    if (job->options->has_color) return job->options->color;
    tsl_vec3 mean = {0};
    for (size_t i = 0; i < job->count; i++) {
        const float *rgb = tsl_read(job->source.colors, job->strands[i],
                                    job->source.hair->offsets[job->strands[i]]);
        mean = v3_lerp(mean, v3(rgb[0], rgb[1], rgb[2]), 1 / (float)(i + 1));
    }
    return tsl_card_color(v3_max(mean, v3(0, 0, 0)));
}

// Short hair is seen through, so its outline is drawn where it is still thin.
static float boldness(const making *job) {
    size_t tufts = 0;
    for (size_t i = 0; i < job->count; i++)
        tufts += tsl_is_short(v3_distance(tsl_root(job->source.hair, job->strands[i]),
                                          tsl_tip(job->source.hair, job->strands[i])),
                              job->volume.cranium);
    return 10 * tufts > 9 * job->count ? 1.8f : 1;
}

// Guides have no outline of their own, and a shape that an artist gave is not to be argued with.
static bool takes_outline(const making *job) {
    for (int i = TSL_CARD_WIDTH; i <= TSL_CARD_LIFT; i++)
        if (job->controls[i].data) return false;
    return !job->from_guides && job->options->kind != TSL_LAYER_FLYAWAYS;
}

tsl_status tsl_cards_make(tsl_context *context, const tsl_strands *hair,
                          const tsl_cards_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    making job = {options, {hair, tsl_attribute_reader(hair, "color", 3, &options->color.x)}};
    tsl_cards *like = tsl_cards_new(scope);
    TSL_TRY(sample_strands(scope, &job));
    like->origin = hair->origin, like->parting = hair->parting, like->layer_count = 1;
    TSL_SET(like->layers, tsl_alloc_zeroed(scope, 1, sizeof *like->layers));
    TSL_SET(like->atlas, options->atlas);
    TSL_SET(like->scalp, hair->scalp);
    if (options->body) TSL_SET(like->body, tsl_mesh_unrotated(scope, options->body));
    TSL_TRY(context->status);
    snprintf(like->layers[0], sizeof *like->layers, "%s", options->layer);
    tsl_cards_draft draft = {0};
    if (!job.count) return TSL_PUBLISH(context, out, tsl_cards_from(scope, like, &draft));

    sample_controls(scope, &job);
    job.volume = tsl_volume_of(scope, hair, job.strands, job.count, like->body);
    TSL_TRY(context->status);
    like->cranium = job.volume.cranium;
    float spacing = root_spacing(scope, &job);
    job.from_guides = hair->count < options->most_guides &&
                      (hair->count < options->fewest_hairs ||
                       spacing > options->close * maxf(like->cranium.radius, 0.08f));
    job.source.footprint = spacing * (job.from_guides ? 1.4f : 1);
    bool is_base = options->kind == TSL_LAYER_BASE;
    bool wants_cap = options->cap == TSL_CAP_YES || (options->cap == TSL_CAP_AUTO && is_base);
    bool affords_cap = !options->triangles || tsl_cap_budget(options->triangles) >= 24;
    bool on_scalp = (is_base || wants_cap) &&
                    tsl_add_cap(scope, wants_cap && affords_cap ? &draft : NULL, like, hair,
                                job.strands, job.count, &job.volume, root_color(&job));
    if (options->cap == TSL_CAP_YES && !(on_scalp && affords_cap))
        tsl_warn(context, "there is no cap: it needs roots all over the top of a head, and a "
                          "budget of 60 triangles");
    if (draft.cards.count) ((tsl_card *)draft.cards.items)->tier = options->tier;
    size_t budget =
        options->triangles - (draft.cards.count ? tsl_cap_budget(options->triangles) : 0);
    tsl_outline_goal goal = {hair, job.strands, job.count, job.source.stands_for * boldness(&job),
                             .trim_only = !is_base};
    TSL_TRY(draft_cards(scope, &job, &draft, budget));

    bool divided = options->controls[TSL_CARD_DIVISIONS];
    tsl_thinning how = {options->triangles ? (tsl_decimate_options){options->triangles}
                                           : UNBUDGETED,
                        options->controls[TSL_CARD_FOLD], divided};
    const tsl_cards *fine = tsl_cards_from(scope, like, &draft);
    tsl_cards *cards = fine ? tsl_thin_cards(scope, fine, how) : NULL;
    TSL_TRY(context->status);
    tsl_clear_body(context, cards, false);
    if (takes_outline(&job)) {
        tsl_fit_outline(context, cards, &goal, &options->elevations);
        tsl_clear_body(context, cards, true);
    }
    tsl_report_exposure(context, cards);
    return TSL_PUBLISH(context, out, cards);
}
