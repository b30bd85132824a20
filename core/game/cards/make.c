// One layer of cards: sample the hair, cluster it, shape a finely divided card for each cluster,
// thin those to the budget, fit them to their strands, and bake their textures.
#include "game/cards/steps.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/points/neighbours.h"

#include <stdio.h>
#include <string.h>

enum {
    SURVEYED = 4000, // strands, for the shape of the whole groom
    SAMPLED = 16000, // for cards with tiles; more change little
    BAKED = 120000,
    FINE_ROWS = 49,
};

static const float CURLED = 12;   // radians through which a strand turns
static const float CROSS = 45;    // degrees, each way
static const float HANDOVER = 14; // millimetres, on a person's head, from the cap to the cards
static const float SLACK = 0.05f, TUFT_SLACK = 0.2f; // of cards with named tiles
static const float REACH = 1.11f; // the hair in a tile ends short of it, on average
static const tsl_decimate_options UNBUDGETED = {0, 0.05f, 0.3f};

static const char *const CONTROL_NAMES[] = {"divisions", "width",    "spread",   "taper", "revolve",
                                            "twist",     "bulge",    "bulge_at", "fold",  "lift",
                                            "tile",      "strength", "timing"};

typedef struct making {
    const tsl_cards_options *options;
    tsl_baking groom;
    tsl_lock_source source;
    uint32_t *surveyed;
    size_t survey_count, rows; // for each card
    bool from_guides, bakes;
    bool is_styled; // a shape that an artist gave is not to be fitted
    tsl_density_grid volume;
    tsl_reader controls[TSL_CARD_CONTROLS];
    tsl_curve_features *shapes;
    float curls;                          // the share of the hair that may get crossed cards
    tsl_card *cards;                      // two for each cluster
    tsl_card_vertex *vertices, *unstyled; // three for each row of each card
} making;

static void sample_controls(tsl_scope *scope, making *job) {
    for (int i = 0; i < TSL_CARD_CONTROLS; i++) {
        const tsl_field *field = job->options->controls[i];
        if (!field) continue;
        job->is_styled |= i >= TSL_CARD_WIDTH && i <= TSL_CARD_LIFT;
        bool varies = field->per_point;
        job->controls[i] =
            (tsl_reader){tsl_field_sample(scope, field, CONTROL_NAMES[i], job->groom.hair,
                                          varies ? TSL_PER_POINT : TSL_PER_STRAND),
                         !varies, varies};
    }
}

static tsl_status sample_strands(tsl_scope *scope, making *job) {
    const tsl_cards_options *options = job->options;
    tsl_baking *groom = &job->groom;
    const tsl_strands *hair = groom->hair;
    const float *mask = tsl_field_sample(scope, options->mask, "mask", hair, TSL_PER_STRAND),
                *down = tsl_field_sample(scope, options->down, "down", hair, TSL_PER_STRAND);
    uint32_t *wanted = TSL_NEW(scope, uint32_t, hair->count),
             *strands = TSL_NEW(scope, uint32_t, hair->count);
    job->surveyed = TSL_NEW(scope, uint32_t, SURVEYED);
    TSL_TRY(scope->context->status);
    size_t count = 0;
    for (uint32_t i = 0; i < hair->count; i++) {
        bool has_length = v3_distance(tsl_root(hair, i), tsl_tip(hair, i)) > 1e-6f;
        if (has_length && tsl_random(tsl_salt(options->seed, 1), hair->ids[i]) < mask[i])
            wanted[count++] = i;
    }
    size_t most = TSL_MAX(options->resolution ? BAKED : SAMPLED, options->triangles / 2);
    groom->strands = strands, groom->stands_for = maxf((float)count / (float)most, 1);
    for (int is_down = 0; is_down < 2; is_down++)
        for (const uint32_t *i = wanted; i < wanted + count; i++)
            if ((down[*i] > 0.5f) == is_down &&
                tsl_random(tsl_salt(options->seed, 3), hair->ids[*i]) * groom->stands_for < 1)
                *strands++ = *i, ++*(is_down ? &groom->down : &groom->count);
    for (size_t i = 0; i < groom->count; i += 1 + groom->count / SURVEYED)
        job->surveyed[job->survey_count++] = groom->strands[i];
    return TSL_OK;
}

// The width of scalp that each root has to itself.
static float root_spacing(tsl_scope *scope, const making *job) {
    size_t count = job->survey_count;
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, count);
    if (!roots || count < 4) return 0.2f * job->volume.cranium.radius;
    for (size_t i = 0; i < count; i++) roots[i] = tsl_root(job->groom.hair, job->surveyed[i]);
    tsl_sites sites = {count, roots};
    tsl_neighbours near = tsl_find_neighbours(scope, sites, sites, 4);
    float sum = 0;
    for (size_t i = 0; !scope->context->status && i < count; i++) sum += near.distance[4 * i + 3];
    return clampf(sum / sqrtf((float)count * (float)job->groom.count), 1e-4f,
                  0.4f * job->volume.cranium.radius);
}

// Keeps the `count` strands that see most of the sky, give or take a random share of `scatter`.
static void keep_outermost(tsl_scope *scope, making *job, size_t count, float scatter) {
    tsl_baking *groom = &job->groom;
    const tsl_strands *hair = groom->hair;
    uint32_t *keys = TSL_NEW(scope, uint32_t, groom->count);
    for (size_t i = 0; keys && i < groom->count; i++) {
        size_t strand = groom->strands[i], size = tsl_points_in(hair, strand);
        float open = scatter * tsl_random(tsl_salt(job->options->seed, 4), hair->ids[strand]);
        for (size_t part = 1; part <= 3; part++)
            open += tsl_occlusion_at(&groom->light,
                                     hair->positions[hair->offsets[strand] + size * part / 4])[3] /
                    3;
        keys[i] = tsl_float_key(-open);
    }
    uint32_t *order = keys ? tsl_order_by(scope, keys, groom->count) : NULL;
    if (!order) return;
    groom->count = TSL_MIN(count, groom->count), groom->down = 0;
    for (size_t i = 0; i < groom->count; i++) order[i] = groom->strands[order[i]];
    groom->strands = order;
}

// How many triangles a card should have, for the best look from a budget.
static float triangles_per_card(making *job, float *arc) {
    const tsl_reader *divisions = &job->controls[TSL_CARD_DIVISIONS];
    const tsl_field *fold = job->options->controls[TSL_CARD_FOLD];
    float segments = 0, scale = sqrtf(sqrtf((float)job->options->triangles / 6000));
    if (job->options->detail > 0) scale = job->options->detail;
    for (const uint32_t *i = job->surveyed; i < job->surveyed + job->survey_count; i++) {
        const tsl_vec3 *points = job->groom.hair->positions + job->groom.hair->offsets[*i];
        size_t count = tsl_points_in(job->groom.hair, *i);
        tsl_vec3 coarse[12];
        float length = tsl_space_evenly(points, count, 1, arc, coarse, NULL, TSL_COUNT(coarse));
        float own = clampf(1.5f + 1.6f * length / job->volume.cranium.radius, 2, 8);
        bool is_curl = tsl_turning(points, count) > CURLED;
        // A baked card that strays from its strands, where they bend, shows as a corner.
        if (job->bakes && !is_curl)
            own *= 0.7f + 0.2f * minf(tsl_turning(coarse, TSL_COUNT(coarse)), 6);
        segments += divisions->data ? floorf(*tsl_read(*divisions, *i, 0) + 0.5f)
                                    : own * clampf(scale, 0.8f, 2);
        if (is_curl && job->bakes && !job->is_styled && !divisions->data && !job->options->count)
            job->curls += 1 / (float)job->survey_count;
    }
    bool flyaways = job->options->kind == TSL_LAYER_FLYAWAYS;
    float across = fold                          ? tsl_field_is(fold, 0) ? 2 : 4
                   : divisions->data || flyaways ? 2
                   : job->bakes                  ? 2.4f
                                                 : 3.4f;
    return maxf(segments / (float)job->survey_count, 1) * lerpf(across, 5, job->curls);
}

static void describe_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    making *job = user;
    float *arc = TSL_NEW(scope, float, job->groom.hair->most_points);
    const uint32_t *regions = tsl_attribute_data(job->groom.hair, "region", TSL_PER_STRAND, 1);
    for (size_t i = begin; arc && i < end; i++) {
        job->shapes[i] = tsl_strand_shape(&job->source, job->groom.strands[i], arc);
        job->shapes[i].region = regions ? regions[job->groom.strands[i]] : 0;
    }
}

static void shape_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    making *job = user;
    const tsl_strands *hair = job->groom.hair;
    float *arc = TSL_NEW(scope, float, hair->most_points);
    tsl_lock *lock = TSL_NEW(scope, tsl_lock, 1);
    tsl_reader none[TSL_CARD_CONTROLS] = {0};
    tsl_cards_options plain = {.kind = job->options->kind, .color = job->options->color};
    for (size_t c = begin; lock && c < end; c++) {
        tsl_card *card = &job->cards[2 * c];
        tsl_card_vertex *vertices = job->vertices + card->first;
        lock->rows = card->rows;
        tsl_lock_of(&job->source, c, arc, lock);
        bool crosses = job->groom.crossed[c] = job->curls > 0.1f && lock->waviness > TSL_CURLY;
        lock->cross = crosses ? CROSS : 0;
        if (job->unstyled)
            tsl_shape_card(lock, hair, false, &job->volume, none, &plain, card,
                           job->unstyled + card->first);
        for (size_t k = 0; k <= crosses; k++, lock->cross *= -1)
            tsl_shape_card(lock, hair, job->from_guides, &job->volume, job->controls, job->options,
                           card + k, job->vertices + card[k].first);
        for (size_t part = 1; part <= 4; part++) {
            const tsl_card_vertex *row = vertices + 3 * ((card->rows - 1) * part / 4);
            tsl_vec3 middle = v3_lerp(row[0].position, row[2].position, 0.5f);
            card->height +=
                tsl_volume_height(&job->volume, v3_lerp(middle, row[1].position, 0.5f)) / 4;
        }
        card[1].height = card->height;
    }
}

static size_t lead_of(const tsl_baking *groom, size_t cluster) {
    return groom->strands[groom->clusters.members[groom->clusters.offsets[cluster]]];
}

static tsl_status shape_cards(tsl_scope *scope, making *job, tsl_cards_draft *draft,
                              size_t budget) {
    const tsl_reader *divisions = &job->controls[TSL_CARD_DIVISIONS];
    size_t count = job->groom.clusters.count, vertices = 0;
    job->cards = TSL_NEW(scope, tsl_card, 2 * count),
    job->groom.crossed = TSL_NEW(scope, bool, count);
    TSL_TRY(scope->context->status);
    for (uint32_t c = 0; c < count; c++) {
        size_t rows = divisions->data
                          ? (size_t)(*tsl_read(*divisions, lead_of(&job->groom, c), 0) + 1.5f)
                          : job->rows;
        for (size_t k = 0; k < 2; k++) {
            job->cards[2 * (size_t)c + k] =
                (tsl_card){(uint32_t)vertices, (uint32_t)rows, .id = c, .tier = job->options->tier};
            vertices += k == 0 || job->curls > 0 ? 3 * rows : 0;
        }
    }
    job->vertices = TSL_NEW(scope, tsl_card_vertex, vertices);
    if (job->bakes && job->is_styled) job->unstyled = TSL_NEW(scope, tsl_card_vertex, vertices);
    TSL_TRY(tsl_parallel(scope->context, count, 16, shape_block, job));
    for (const tsl_card *card = job->cards; card < job->cards + 2 * count; card++) {
        if (!card->columns) continue;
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
    tsl_baking *groom = &job->groom;
    float *arc = TSL_NEW(scope, float, groom->hair->most_points);
    TSL_TRY(scope->context->status);
    size_t count = (size_t)maxf((float)budget / triangles_per_card(job, arc), 1);
    count = TSL_MIN(options->count ? options->count : count, TSL_MAX_CARDS);
    size_t showing = (size_t)(options->showing * (float)groom->count);
    if (options->scatter > 0)
        keep_outermost(scope, job, TSL_MAX(showing, count * (job->bakes ? 5 : 1)),
                       options->scatter);
    job->shapes = TSL_NEW(scope, tsl_curve_features, groom->count);
    TSL_TRY(tsl_parallel(scope->context, groom->count, 2048, describe_block, job));
    groom->clusters = tsl_cluster_sheets(scope, job->shapes, groom->count, count, &job->volume);
    TSL_TRY(scope->context->status);
    size_t affordable = budget / (2 * groom->clusters.count);
    bool is_free = !options->triangles || job->controls[TSL_CARD_DIVISIONS].data;
    job->source.segments = is_free ? INFINITY : 0.75f * (float)affordable / (1 + 2 * job->curls);
    job->source.reach = job->from_guides || job->bakes ? 1 : REACH;
    job->rows = TSL_MIN(TSL_MAX(FINE_ROWS, affordable + 2), TSL_MAX_ROWS);
    return shape_cards(scope, job, draft, budget);
}

static tsl_vec3 root_color(const making *job) {
    if (job->options->has_color) return job->options->color;
    tsl_vec3 mean = {0};
    for (size_t i = 0; i < job->survey_count; i++) {
        const float *rgb = tsl_read(job->groom.colors, job->surveyed[i],
                                    job->groom.hair->offsets[job->surveyed[i]]);
        mean = v3_lerp(mean, v3(rgb[0], rgb[1], rgb[2]), 1 / (float)(i + 1));
    }
    return tsl_card_color(mean);
}

// The rows and columns that thinning kept, as they would be without the artist's controls.
static tsl_card_vertex *unstyled_of(tsl_scope *scope, const making *job, const tsl_cards *cards) {
    tsl_card_vertex *all = tsl_alloc_copy(scope, cards->vertices, cards->vertex_count, sizeof *all);
    for (const tsl_card *card = cards->cards; all && card < cards->cards + cards->count; card++)
        for (size_t k = 0; !card->is_cap && k < (size_t)card->rows * card->columns; k++) {
            const tsl_card *fine = &job->cards[2 * (size_t)card->id];
            size_t row = (size_t)(all[card->first + k].along * (float)(fine->rows - 1) + 0.5f);
            all[card->first + k] =
                job->unstyled[fine->first + 3 * row + k % card->columns * (4 - card->columns)];
        }
    return all;
}

static tsl_status finish_cards(tsl_scope *scope, making *job, tsl_cards *cards) {
    tsl_context *context = scope->context;
    tsl_baking *groom = &job->groom;
    groom->cards = cards,
    groom->shapes = job->unstyled ? unstyled_of(scope, job, cards) : cards->vertices;
    groom->summaries = TSL_NEW(scope, tsl_card_summary, cards->count);
    TSL_TRY(context->status);
    bool is_free = !job->is_styled && !job->from_guides;
    if (job->bakes || (is_free && job->options->kind != TSL_LAYER_FLYAWAYS))
        TSL_TRY(tsl_fit_cards(context, groom,
                              job->bakes                                          ? 0
                              : tsl_is_short(job->source.longest, cards->cranium) ? TUFT_SLACK
                                                                                  : SLACK));
    tsl_clear_body(context, cards, false);
    // A ready-made tile does not hold the card's own strands, so only the whole can be matched.
    if (!job->bakes && is_free && job->options->kind == TSL_LAYER_BASE)
        tsl_fit_outline(context, cards, NULL, groom, &job->options->elevations);
    groom->stands_for *= job->options->boldness;
    if (job->bakes) TSL_TRY(tsl_bake_cards(context, groom, job->options->resolution));
    for (tsl_card *card = cards->cards; card < cards->cards + cards->count; card++)
        if (!card->is_cap) card->id = groom->hair->ids[lead_of(groom, card->id)];
    tsl_report_exposure(context, cards);
    return context->status;
}

static tsl_status survey(tsl_scope *scope, making *job, const tsl_mesh *body) {
    const tsl_cards_options *options = job->options;
    tsl_baking *groom = &job->groom;
    job->is_styled = options->orient != TSL_ORIENT_VOLUME;
    sample_controls(scope, job);
    job->volume = tsl_volume_of(scope, groom->hair, job->surveyed, job->survey_count, body);
    TSL_TRY(scope->context->status);
    float spacing = root_spacing(scope, job), radius = job->volume.cranium.radius;
    job->from_guides = groom->hair->count < options->most_guides &&
                       (groom->hair->count < options->fewest_hairs ||
                        spacing > options->close * maxf(radius, 0.08f));
    job->bakes = options->resolution && !job->from_guides;
    job->source = (tsl_lock_source){groom, spacing * (job->from_guides ? 1.4f : 1)};
    float *arc = TSL_NEW(scope, float, groom->hair->most_points), squares = 1e-30f;
    for (size_t i = 0; arc && i < job->survey_count; i++) {
        float length = tsl_strand_arcs(groom->hair, job->surveyed[i], arc);
        squares += length * length, job->source.longest += length * length * length;
    }
    job->source.longest /= squares;
    groom->unit = maxf(minf(radius / 100, job->source.longest / 8), 1e-7f);
    groom->light = tsl_occlusion_of(scope, groom->hair, groom->strands, groom->count,
                                    groom->stands_for, &job->volume);
    return scope->context->status;
}

tsl_status tsl_cards_make(tsl_context *context, const tsl_strands *hair,
                          const tsl_cards_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    making job = {options,
                  {hair, .widths = tsl_width_reader(hair),
                   .colors = tsl_attribute_reader(hair, "color", 3, &options->color.x),
                   .clumps = tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1),
                   .is_plain = options->has_color}};
    tsl_cards *like = tsl_cards_new(scope);
    TSL_TRY(sample_strands(scope, &job));
    like->origin = hair->origin, like->parting = hair->parting, like->layer_count = 1;
    TSL_SET(like->layers, tsl_alloc_zeroed(scope, 1, sizeof *like->layers));
    TSL_SET(like->scalp, hair->scalp);
    if (options->body) TSL_SET(like->body, tsl_mesh_unrotated(scope, options->body));
    TSL_TRY(context->status);
    snprintf(like->layers[0], sizeof *like->layers, "%s", options->layer);
    tsl_cards_draft draft = {0};
    if (!job.groom.count) {
        tsl_atlas *blank = tsl_atlas_reserve(scope, NULL, 0, 0);
        TSL_TRY(tsl_atlas_finish(context, blank));
        TSL_SET(like->atlas, options->atlas ? options->atlas : blank);
        return TSL_PUBLISH(context, out, tsl_cards_from(scope, like, &draft));
    }
    TSL_TRY(survey(scope, &job, like->body));
    if (!job.bakes) TSL_SET(like->atlas, options->atlas);
    like->cranium = job.volume.cranium;
    bool is_base = options->kind == TSL_LAYER_BASE;
    bool wants_cap = options->cap == TSL_CAP_YES || (options->cap == TSL_CAP_AUTO && is_base);
    bool affords_cap = (!options->triangles || tsl_cap_budget(options->triangles) >= 24) &&
                       (job.bakes || tsl_has_tile(like->atlas, TSL_TILE_CAP));
    bool on_scalp =
        (is_base || wants_cap) && tsl_add_cap(scope, wants_cap && affords_cap ? &draft : NULL, like,
                                              &job.groom, &job.volume, root_color(&job));
    if (options->cap == TSL_CAP_YES && !(on_scalp && affords_cap))
        tsl_warn(context, "there is no cap: it needs roots all over the top of a head, a "
                          "budget of 60 triangles, and a tile if the atlas is your own");
    if (draft.cards.count) ((tsl_card *)draft.cards.items)->tier = options->tier;
    job.groom.fade = draft.cards.count || !is_base ? HANDOVER * job.groom.unit : 0;
    size_t budget =
        options->triangles - (draft.cards.count ? tsl_cap_budget(options->triangles) : 0);
    TSL_TRY(draft_cards(scope, &job, &draft, budget));

    bool divided = options->controls[TSL_CARD_DIVISIONS];
    tsl_thinning how = {options->triangles ? (tsl_decimate_options){options->triangles}
                                           : UNBUDGETED,
                        options->controls[TSL_CARD_FOLD], divided};
    const tsl_cards *fine = tsl_cards_from(scope, like, &draft);
    tsl_cards *cards = fine ? tsl_thin_cards(scope, fine, how) : NULL;
    TSL_TRY(context->status);
    TSL_TRY(finish_cards(scope, &job, cards));
    return TSL_PUBLISH(context, out, cards);
}
