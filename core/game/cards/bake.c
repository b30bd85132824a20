// Each card that shows has a tile of its own strands, and the rest borrow from cards like them.
// A card's UVs are its true shape laid flat, so that no strand kinks where triangles meet.
#include "game/cards/baking.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/strands/resample.h"
#include "render/look.h"

// A tile has at most one strand for so many texels across the atlas. If it lacks some, those
// that it has are wider.
enum { TEXELS_PER_STRAND = 18, FEWEST_DRAWN = 32 };
enum { MOST_TILES = 1500, MOST_CUTS = 8 };

// In millimetres on a person's head.
static const float STRAIGHT = 0.15f, LONGEST_STEP = 12; // of a traced strand
static const float TEXEL = 0.2f;                        // across a card that is in the open

static const float BORROW = 0.012f; // the unlikeness that is let by, times how much is seen
// Factors on the width of strands, for those that a card's edge loses, or that two cards both draw.
static const float GAIN = 1.1f, CROSSED_GAIN = 0.5f;
// Occlusion is the root of a multiple of the share of the sky that hair sees. It has a floor, since
// hidden cards come to show as they move.
static const float OPEN = 1.3f, LEAST_OPEN = 0.07f;
static const float CAP_SHARE = 0.3f; // of the cards' texels

void tsl_trace_strand(tsl_scope *scope, const tsl_baking *job, size_t strand, float reach,
                      tsl_list *samples) {
    const tsl_strands *hair = job->hair;
    size_t first = hair->offsets[strand], count = tsl_points_in(hair, strand);
    const tsl_vec3 *points = hair->positions + first;
    float fade = minf(job->fade, 0.6f * v3_distance(points[0], points[count - 1])), arc = 0;
    samples->count = 0;
    tsl_hair_sample *to = tsl_list_add(scope, samples, MOST_CUTS * count, sizeof *to);
    for (size_t k = 0; to && k + 1 < count && arc < reach; k++) {
        tsl_span span = tsl_spline_span(points, count, k);
        float length = v3_length(span.step), bulge = v3_length(v3_sub(span.in, span.out)) / 8;
        float step = arc < fade ? fade / 2.5f : LONGEST_STEP * job->unit;
        int cuts = 1 + (int)minf(maxf(sqrtf(bulge / (STRAIGHT * job->unit)), length / step),
                                 MOST_CUTS - 1);
        const float *color = tsl_read(job->colors, strand, first + k),
                    *width = tsl_read(job->widths, strand, first + k);
        const float *next = color + job->colors.per_point;
        for (int i = 0; i < cuts + (k + 2 == count || arc + length >= reach); i++) {
            float t = (float)i / (float)cuts, here = arc + t * length;
            tsl_vec3 position = tsl_span_point(&span, t);
            *to++ = (tsl_hair_sample){
                tsl_occlusion_at(&job->light, position),
                position,
                v3_unit(tsl_span_slope(&span, t), v3(0, -1, 0)),
                v3_lerp(v3(color[0], color[1], color[2]), v3(next[0], next[1], next[2]), t),
                lerpf(*width, width[job->widths.per_point], t) * job->stands_for,
                here,
                ((float)k + t) / (float)(count - 1),
                here < fade ? smoothstepf(0.2f * fade, fade, here) : 1};
        }
        arc += length;
    }
    samples->count = to ? (size_t)(to - (tsl_hair_sample *)samples->items) : 0;
}

tsl_stroke_point tsl_stroke_of(const tsl_baking *job, size_t strand, const tsl_hair_sample *sample,
                               tsl_vec3 normal, tsl_vec3 tangent, tsl_vec3 color) {
    // The id stands for the same tilt of the scales as the renderer gives the strand.
    uint32_t id = job->hair->ids[strand];
    float tilt = TSL_STRAND_TILT * (tsl_random(21, id) + tsl_random(22, id) - 1);
    if (job->clumps) tilt += TSL_CLUMP_TILT * (tsl_random(23, job->clumps[strand]) - 0.5f);
    float grain =
        tsl_random(24, id); // for the shadows of hairs on each other, too fine for the grid
    tsl_vec3 own = tsl_card_color(sample->color), way = sample->tangent;
    own = job->is_plain
              ? v3(1, 1, 1)
              : v3((own.x + 1e-5f) / (color.x + 1e-5f), (own.y + 1e-5f) / (color.y + 1e-5f),
                   (own.z + 1e-5f) / (color.z + 1e-5f));
    tsl_vec3 bent = v3(sample->light[0], sample->light[1], sample->light[2]),
             side = v3_cross(normal, way);
    float lean = v3_dot(bent, side) / (v3_length(bent) + 0.15f * sample->light[3]);
    return (tsl_stroke_point){
        .color = v3_scale(own, TSL_MIDDLE_GREY * (0.75f + 0.5f * grain)),
        .tangent =
            v3(v3_dot(way, tangent), v3_dot(way, v3_cross(tangent, normal)), v3_dot(way, normal)),
        .tilt = lean,
        .along = sample->along,
        .id = 0.5f + tilt / TSL_CARD_TILT,
        .occlusion = minf(sqrtf(LEAST_OPEN + OPEN * sample->light[3]) * (0.6f + 0.8f * grain), 1),
        .joined = sample->arc > 0};
}

typedef struct painting {
    const tsl_baking *baking;
    uint32_t *owners; // the card of each slot
    tsl_atlas_slot *slots;
    tsl_vec2 *sizes; // metres, for each card
    bool *is_lent;   // for each slot
    size_t resolution;
    tsl_atlas *atlas;
} painting;

#define BETWEEN(member)                                    \
    v3_lerp(v3_lerp(above->member, above[last].member, u), \
            v3_lerp(below->member, below[last].member, u), t)

static void stroke_card(tsl_scope *scope, const tsl_baking *job, const tsl_card *card,
                        tsl_vec2 size, size_t most, tsl_list *points) {
    tsl_card_frame frames[TSL_MAX_ROWS];
    tsl_card_frames(card, job->shapes, frames);
    const uint32_t *range = job->clusters.offsets + card->id;
    size_t last = card->columns - 1;
    float gain = job->crossed[card->id] ? CROSSED_GAIN : GAIN;
    tsl_list traced = {0};
    size_t count = range[1] - range[0], drawn = TSL_MIN(count, most);
    gain *= (float)count / (float)drawn;
    for (size_t i = 0; i < drawn; i++) {
        size_t m = range[0] + i * count / drawn;
        size_t strand = job->strands[job->clusters.members[m]];
        tsl_trace_strand(scope, job, strand, INFINITY, &traced);
        tsl_stroke_point *to = tsl_list_add(scope, points, traced.count, sizeof *to);
        tsl_card_place place = {0};
        const tsl_hair_sample *from = traced.items;
        for (size_t k = 0; to && k < traced.count; k++, to++, from++) {
            tsl_place_on_card(frames, card->rows, from->position, &place);
            const tsl_card_vertex *above = job->shapes + card->first + place.row * card->columns,
                                  *below = above + card->columns;
            float share = place.across / place.half, t = clampf(place.t, 0, 1),
                  u = clampf(0.5f + 0.5f * share, 0, 1);
            tsl_vec3 normal = v3_unit(BETWEEN(normal), above->normal);
            *to = tsl_stroke_of(job, strand, from, normal,
                                v3_unit(v3_reject(BETWEEN(tangent), normal), above->tangent),
                                v3_lerp(above->color, below->color, t));
            to->at = (tsl_vec2){0.5f + place.across / size.x, place.arc / size.y};
            to->width = (tsl_vec2){gain * from->width / size.x, gain * from->width / size.y};
            to->depth = place.depth;
            to->opacity = tsl_drawn_share(job, from, place, size.y);
        }
    }
}

static void paint_slot(tsl_context *context, void *user, size_t slot, size_t end) {
    TSL_SCOPE(scope, context);
    const painting *job = user;
    const tsl_card *card = &job->baking->cards->cards[job->owners[slot]];
    tsl_list points = {0};
    if (card->is_cap)
        tsl_stroke_cap(scope, job->baking, card, &points);
    else
        stroke_card(scope, job->baking, card, job->sizes[job->owners[slot]],
                    TSL_MAX(job->resolution / TEXELS_PER_STRAND, FEWEST_DRAWN), &points);
    // Another card's relief would push a hidden one through those over it.
    for (size_t i = 0; job->is_lent[slot] && i < points.count; i++)
        ((tsl_stroke_point *)points.items)[i].depth *= 0.15f;
    tsl_draw_strands(context, job->atlas, &job->slots[slot], points.items, points.count, 0);
}

// Gives a card UVs that fill the unit square, and returns that square's size in metres.
static tsl_vec2 unwrap(const tsl_baking *job, const tsl_card *card) {
    tsl_card_frame frames[TSL_MAX_ROWS];
    tsl_card_frames(card, job->shapes, frames);
    tsl_vec2 size = {0, frames[card->rows - 1].arc};
    for (size_t row = 0; row < card->rows; row++) size.x = maxf(size.x, 2 * frames[row].half);
    tsl_card_vertex *vertex = job->cards->vertices + card->first;
    for (size_t row = 0; row < card->rows; row++)
        for (size_t k = 0; k < card->columns; k++) {
            float across = (2 * (float)k / (float)(card->columns - 1) - 1) * frames[row].half;
            vertex++->uv = (tsl_vec2){0.5f + across / size.x, frames[row].arc / size.y};
        }
    return size;
}

// A borrower takes the lender's outline in the tile, or it would cut through the hair there.
static void borrow(const tsl_cards *cards, const tsl_card *card, const tsl_card *lender) {
    tsl_card_vertex *vertex = cards->vertices + card->first;
    const tsl_card_vertex *above = cards->vertices + lender->first,
                          *below = above + lender->columns;
    for (size_t row = 0, passed = 2; row < card->rows; row++) {
        for (; passed < lender->rows && below->uv.y < vertex->uv.y; passed++)
            above = below, below += lender->columns;
        float left = lerpf(above->uv.x, below->uv.x,
                           (vertex->uv.y - above->uv.y) / maxf(below->uv.y - above->uv.y, 1e-9f));
        for (size_t k = 0; k < card->columns; k++)
            vertex++->uv.x = lerpf(left, 1 - left, (float)k / (float)(card->columns - 1));
    }
}

// Never near 0, since no two cards have the same strands.
static float unlikeness(const painting *job, size_t a, size_t b) {
    const tsl_card_summary *ours = &job->baking->summaries[a], *theirs = &job->baking->summaries[b];
    tsl_vec2 p = job->sizes[a], q = job->sizes[b];
    float sum = 0.2f + fabsf(ours->slope - theirs->slope) + 0.5f * fabsf(p.x - q.x) / (p.x + q.x) +
                0.5f * fabsf(p.y - q.y) / (p.y + q.y);
    for (size_t k = 0; k < TSL_COUNT(ours->look); k++)
        sum += fabsf(ours->look[k] - theirs->look[k]) / 4;
    return sum;
}

// Cards choose in order of how much they are seen. Returns the number of slots.
static size_t share_slots(painting *job, const uint32_t *order, uint32_t *slot_of) {
    const tsl_baking *all = job->baking;
    size_t count = 0, most = TSL_MIN(job->resolution * 3 / 4, MOST_TILES);
    for (const uint32_t *c = order; c < order + all->cards->count; c++) {
        const tsl_card_summary *own = &all->summaries[*c];
        float best = count < most ? BORROW / (own->seen + 1e-6f) : INFINITY;
        slot_of[*c] = (uint32_t)count;
        for (uint32_t slot = 0; slot < count && !all->cards->cards[*c].is_cap; slot++) {
            if (all->cards->cards[job->owners[slot]].is_cap) continue;
            float gap = unlikeness(job, *c, job->owners[slot]);
            if (gap < best) best = gap, slot_of[*c] = slot;
        }
        job->is_lent[slot_of[*c]] = slot_of[*c] < count;
        if (slot_of[*c] < count) continue;
        // Hidden cards and faint ones need fewer texels, and straight strands need few along them.
        float covered =
            all->cards->cards[*c].is_cap ? 1 : (own->look[4] + own->look[5] + own->look[6]) / 3;
        float texel = TEXEL * all->unit *
                      clampf(sqrtf(0.15f / (own->seen * minf(4 * covered, 1) + 1e-6f)), 1, 2.2f);
        job->slots[count].wanted =
            (tsl_vec2){job->sizes[*c].x / texel,
                       job->sizes[*c].y / texel * clampf(1.5f * own->slope, 0.1f, 0.6f)};
        if (all->cards->cards[*c].is_cap) job->slots[count].wanted.y = job->sizes[*c].y / texel;
        job->owners[count++] = *c;
    }
    return count;
}

tsl_status tsl_bake_cards(tsl_context *context, tsl_baking *baking, int resolution) {
    TSL_SCOPE(scope, context);
    tsl_cards *cards = baking->cards;
    painting job = {baking,
                    TSL_NEW(scope, uint32_t, cards->count),
                    TSL_NEW(scope, tsl_atlas_slot, cards->count),
                    TSL_NEW(scope, tsl_vec2, cards->count),
                    TSL_ZEROED(scope, bool, cards->count),
                    (size_t)resolution};
    uint32_t *slot_of = TSL_NEW(scope, uint32_t, cards->count);
    TSL_TRY(context->status);
    for (size_t c = 0; c < cards->count; c++) {
        const tsl_card *card = &cards->cards[c];
        job.sizes[c] = card->is_cap ? tsl_unwrap_cap(cards, card) : unwrap(baking, card);
        if (card->is_cap) baking->summaries[c] = (tsl_card_summary){2, 1};
        slot_of[c] = tsl_float_key(-baking->summaries[c].seen);
    }
    const uint32_t *order = tsl_order_by(scope, slot_of, cards->count);
    TSL_TRY(context->status);
    size_t count = share_slots(&job, order, slot_of);
    if (cards->cards->is_cap) {
        tsl_vec2 *cap = &job.slots->wanted;
        float texels = 0;
        for (size_t i = 1; i < count; i++) texels += job.slots[i].wanted.x * job.slots[i].wanted.y;
        float scale = sqrtf(maxf(CAP_SHARE * texels / (cap->x * cap->y), 0.5f));
        *cap = (tsl_vec2){cap->x * scale, cap->y * scale};
    }
    job.atlas = tsl_atlas_reserve(scope, job.slots, count, resolution);
    TSL_TRY(tsl_parallel(context, count, 1, paint_slot, &job));
    for (size_t c = 0; c < cards->count; c++)
        if (job.owners[slot_of[c]] != c)
            borrow(cards, &cards->cards[c], &cards->cards[job.owners[slot_of[c]]]);
    for (size_t c = 0; c < cards->count; c++) {
        tsl_card_vertex *v = cards->vertices + cards->cards[c].first;
        for (size_t left = (size_t)cards->cards[c].rows * cards->cards[c].columns; left--; v++)
            v->uv = tsl_rect_at(job.slots[slot_of[c]].uv, v->uv.x, v->uv.y);
    }
    TSL_SET(cards->atlas, job.atlas);
    return tsl_atlas_finish(context, job.atlas);
}
