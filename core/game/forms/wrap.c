// The strands, taken into a chart, give a surface its heights and its tile. Vertices have the
// chart's own normals and the maps have all the relief, so every level of detail is lit alike.
#include "game/forms/chart.h"

#include "base/sort.h"
#include "base/threads.h"
#include "game/cards/baking.h"

#include <string.h>

enum { LAST = TSL_AXIS_POINTS - 1, LIT = 50000 };

static const float BAKED_POINTS = 1.5e6f, MEASURED_POINTS = 3e5f; // of strands, in all
// Deviations from the hair's mean height to its surface.
static const float TUBE_TOP = 1.55f, BALL_TOP = 1.4f, PILE_TOP = 2.1f;
static const float OVERHANG = 9; // millimetres over its shell, from which hair is left out

// A rope, or the pile with all its shells.
typedef struct piece {
    tsl_chart chart;
    const tsl_rope_axis *rope; // NULL for the pile
    const uint32_t *strands;
    size_t count;
    float share;      // of the triangles and points
    tsl_relief base;  // the skin under the pile, or a rope's girth along its length
    tsl_relief shape; // the hair, over the skin if it is pile
    float layers;     // of hair over one another, on average
    float hidden;     // the share of the pile's height that only the first shell holds
    tsl_vec3 color;
} piece;

typedef struct wrapping {
    const tsl_forms *forms;
    const tsl_wrap_options *options;
    tsl_baking groom;
    piece *pieces;
    tsl_atlas_slot *slots;
    tsl_atlas *atlas;
    tsl_cards_draft draft;
} wrapping;

static size_t stride_for(const wrapping *job, const piece *own, float points) {
    const tsl_strands *hair = job->groom.hair;
    return 1 + (size_t)((float)own->count * (float)hair->point_count / (float)hair->count /
                        (points * own->share));
}

// The first and last of a strand's points that belong to a piece.
static tsl_vec2 stretch_of(const wrapping *job, const piece *own, size_t strand) {
    float joins = (float)job->forms->strands[strand].joins,
          last = (float)tsl_points_in(job->groom.hair, strand) - 1;
    return own->rope ? (tsl_vec2){maxf(joins - 3, 0), last} : (tsl_vec2){0, minf(joins + 1, last)};
}

static void measure_piece(tsl_context *context, void *user, size_t index, size_t end) {
    const wrapping *job = user;
    piece *own = &job->pieces[index];
    const tsl_strands *hair = job->groom.hair;
    size_t stride = stride_for(job, own, MEASURED_POINTS);
    tsl_charted here = {.place = -1};
    for (size_t i = 0; !own->rope && i < own->count; i += stride)
        tsl_to_chart(&own->chart, tsl_root(hair, own->strands[i]), &here),
            tsl_relief_add(&own->base, here.at, 1);
    if (!own->rope) tsl_relief_soften(&own->base, 0.1f);
    for (size_t i = 0, n = 1; i < own->count; i += stride, n++) {
        size_t strand = own->strands[i], first = hair->offsets[strand];
        tsl_vec2 stretch = stretch_of(job, own, strand);
        const float *rgb =
            tsl_read(job->groom.colors, strand, first + (size_t)(stretch.x + stretch.y) / 2);
        own->color = v3_lerp(own->color, tsl_card_color(v3(rgb[0], rgb[1], rgb[2])), 1 / (float)n);
        here.place = -1;
        for (size_t k = first + (size_t)stretch.y; k > first + (size_t)stretch.x; k--) {
            const tsl_vec3 *p = hair->positions + k;
            tsl_to_chart(&own->chart, v3_lerp(p[-1], *p, tsl_random(51, (uint32_t)k)), &here);
            float area = *tsl_read(job->groom.widths, strand, k - 1) * (float)stride *
                         v3_distance(p[-1], *p) / (own->chart.size.x * own->chart.size.y);
            tsl_vec3 at = here.at;
            if (own->rope)
                tsl_relief_add(&own->base, at, area);
            else
                at.z -= tsl_relief_at(&own->base, at, 0).y;
            tsl_relief_add(&own->shape, at, area);
        }
    }
    if (job->options->has_color) own->color = job->options->color;
    if (own->rope) tsl_relief_soften(&own->base, 0.3f);
    tsl_relief_soften(&own->shape, job->options->profile ? 0.6f : own->rope ? 0.15f : 0.3f);
    float total = 1e-20f, squares = 0;
    for (int i = 0; i < own->shape.width * own->shape.height; i++)
        total += own->shape.cells[i].x, squares += own->shape.cells[i].x * own->shape.cells[i].x;
    own->layers = maxf(squares / total, 1e-6f);
    own->hidden = maxf(0.8f - 2.5f / own->layers, 0);
}

// The height of the pile, which comes down to the skin where the hair ends.
static float pile_at(const piece *own, tsl_vec3 at) {
    tsl_vec2 read = tsl_relief_at(&own->shape, at, PILE_TOP);
    return maxf(read.y, 1e-4f) * (0.02f + smoothstepf(0, 0.12f * own->layers, read.x));
}

// A share of the pile's height. Each shell lies within the slab of hair that it holds, and the
// outer ones higher in it, as they make the outline.
static float level_of(const wrapping *job, const piece *own, size_t shell) {
    float count = (float)job->options->shells;
    return lerpf(own->hidden, 1, ((float)shell * (1 + 0.6f / count) + 0.35f) / count);
}

static float surface_at(const wrapping *job, const piece *own, size_t shell, tsl_vec3 at) {
    if (own->rope)
        return tsl_relief_at(&own->shape, at,
                             own->chart.tube ? TUBE_TOP + 0.05f * minf(sqrtf(own->layers), 4)
                                             : BALL_TOP)
            .y;
    return tsl_relief_at(&own->base, at, 0).y + 0.5f * job->groom.unit +
           level_of(job, own, shell) * pile_at(own, at);
}

// A point of the profile, stretched to the width and depth of the hair, which has a point at each
// end.
static tsl_vec3 on_profile(const wrapping *job, const piece *own, size_t column, float along) {
    float radii[4], taper = (1 - 0.97f * smoothstepf(0.6f, 1.08f, along)) *
                            (0.1f + 0.9f * smoothstepf(-0.04f, 0.14f, along));
    for (int k = 0; k < 4; k++)
        radii[k] =
            minf(surface_at(job, own, 0, v3((float)k / 4, along, 0)), 1.8f * own->rope->radius);
    const double *point = job->options->profile + 2 * column;
    tsl_vec3 at =
        v3((float)point[0] * (radii[1] + radii[3]), (float)point[1] * (radii[0] + radii[2]), 0);
    float turns = 0.5f + (float)tsl_atan2(at.x, at.y) / (2 * TSL_PIF);
    return v3(column ? turns : 0, along, taper * v3_length(at) / 2);
}

static void lay_vertices(const wrapping *job, const piece *own, size_t index) {
    tsl_card *card = (tsl_card *)job->draft.cards.items + index;
    tsl_card_vertex *first = (tsl_card_vertex *)job->draft.vertices.items + card->first;
    tsl_cranium head = job->forms->cranium;
    for (size_t column = 0; column < card->columns; column++) {
        float across = (float)column / (float)(card->columns - 1), edge = 0.5f, free = 0;
        double angle = 2 * TSL_PI * (across - floorf(across));
        tsl_vec3 middle = v3(0.5f, 0.5f, 0),
                 out = v3((float)tsl_cos(angle), -(float)tsl_sin(angle), 0);
        while (!own->rope && edge > 0.05f &&
               tsl_relief_at(&own->shape, v3_madd(middle, out, edge), 0).x < 0.004f * own->layers)
            edge -= 0.005f;
        for (size_t row = 0; row < card->rows; row++) {
            float along = (float)row / (float)(card->rows - 1);
            tsl_vec3 at = card->is_cap ? v3_madd(middle, out, edge * along) : v3(across, along, 0);
            at.z = surface_at(job, own, index, at);
            if (!card->is_cap && row + 1 == card->rows) at.z *= 0.4f;
            if (!card->is_cap && job->options->profile) at = on_profile(job, own, column, along);
            if (!card->is_cap && row) { // Hair that lies on the head is not free.
                float away =
                    v3_distance(own->rope->axis[(int)(along * LAST)], head.centre) / head.radius;
                free += own->chart.size.y / (float)card->rows / (2.4f * head.radius) *
                        smoothstepf(1.3f, 1.6f, away);
            }
            tsl_card_vertex *vertex = first + row * card->columns + column;
            *vertex = tsl_from_chart(&own->chart, at);
            vertex->color = own->color, vertex->uv = tsl_rect_at(job->slots[index].uv, at.x, at.y);
            vertex->strength = minf(1.3f * free * free / (free + 0.4f), 1), vertex->along = along;
            vertex->timing = 0.3f + 0.3f * tsl_random(52, card->id), vertex->weights[0] = 1;
            card->height += (v3_distance(vertex->position, head.centre) - head.radius) /
                            (float)(card->rows * card->columns);
        }
    }
    if (!own->rope) card->height = 1e-3f * (float)index - head.radius;
}

// Which of a piece's tiles a place belongs in, or -1 if it is too deep to be seen.
static int tile_of(const wrapping *job, const piece *own, tsl_vec3 at, float *depth) {
    if (own->rope) {
        float top = surface_at(job, own, 0, at);
        *depth = (at.z - top) * (at.z > top ? 0.25f : 1); // Stray hairs must not lift the surface.
        return at.z > 0.4f * top || own->layers < 3 ? 0 : -1;
    }
    float pile = pile_at(own, at), height = (at.z - tsl_relief_at(&own->base, at, 0).y) / pile;
    float shells = (float)job->options->shells;
    int shell = (int)clampf((height - own->hidden) / (1 - own->hidden) * shells, 0, shells - 1);
    *depth = (height - level_of(job, own, (size_t)shell)) * pile;
    // Hair that overhangs the hairline is far from any shell, and would be smeared on the skin.
    return *depth < OVERHANG * job->groom.unit ? shell : -1;
}

static void add_strand(tsl_scope *scope, const wrapping *job, const piece *own, size_t strand,
                       float scale, tsl_list *traced, tsl_list *strokes) {
    tsl_trace_strand(scope, &job->groom, strand, INFINITY, traced);
    tsl_vec2 stretch = stretch_of(job, own, strand), size = own->chart.size;
    float last = (float)tsl_points_in(job->groom.hair, strand) - 1;
    // Each texel of a sparse rope is a blend of several strands, as a pixel of it is.
    float blur = own->rope ? clampf(6 / own->layers, 1, 4) : 1;
    float dense = smoothstepf(1, 5, own->layers);
    tsl_charted here = {.place = -1};
    tsl_stroke_point ends[2] = {0};
    // From the tip, which is surely in the rope.
    for (size_t k = traced->count, known = 0, drawn = 0; k--;) {
        const tsl_hair_sample *sample = (tsl_hair_sample *)traced->items + k;
        if (sample->along * last > stretch.y + 1e-3f || sample->along * last < stretch.x) continue;
        tsl_to_chart(&own->chart, sample->position, &here);
        ends[0] = ends[1];
        ends[1] = tsl_stroke_of(&job->groom, strand, sample, here.normal, here.tangent, own->color);
        ends[1].at = (tsl_vec2){here.at.x, here.at.y}, ends[1].opacity = 1 / blur;
        ends[1].width = (tsl_vec2){blur * scale * sample->width / size.x,
                                   blur * scale * sample->width / size.y};
        // The creases of a thin plait are finer than the grid of light. A sparse rope has none, and
        // as a solid it casts more shadow than its strands do.
        if (own->chart.tube && own->rope->radius < 10 * job->groom.unit) {
            float height = here.at.z / tsl_relief_at(&own->base, here.at, 1.2f).y;
            ends[1].occlusion = lerpf(ends[1].occlusion, 1, lerpf(0.65f, 0.35f, dense)) *
                                lerpf(1 - 0.7f * dense, 1, smoothstepf(0.45f, 1, height));
        }
        int tile = tile_of(job, own, here.at, &ends[1].depth);
        if (!known++ || tile < 0) {
            drawn = 0;
            continue;
        }
        // Near a tube's seam, a segment is drawn on both sides.
        int turn = own->chart.tube ? (int)floorf(minf(ends[0].at.x, here.at.x) - 0.06f) : 0,
            most = own->chart.tube ? (int)floorf(maxf(ends[0].at.x, here.at.x) + 0.06f) : 0;
        size_t was = drawn;
        drawn = turn == most ? (size_t)tile + 1 : 0;
        for (; turn <= most; turn++)
            for (int end = drawn && drawn == was; end < 2; end++) {
                tsl_stroke_point point = ends[end];
                point.at.x -= (float)turn, point.joined = end;
                TSL_PUSH(scope, &strokes[tile], tsl_stroke_point, point);
            }
    }
}

// No light passes through a rope, but for its thin ends.
static void make_opaque(const wrapping *job, const piece *own, const tsl_atlas_slot *slot) {
    for (int y = 0; y < slot->height; y++) {
        float layers = tsl_relief_at(&own->base, v3(0, (float)y / (float)slot->height, 0), 0).x;
        float least = !own->chart.tube || job->options->profile
                          ? 1
                          : smoothstepf(0.25f, 0.6f, layers / own->layers);
        uint8_t *alpha = job->atlas->texels[TSL_SHEET_COLOR][0] +
                         4 * (size_t)((slot->y + y) * job->atlas->size + slot->x) + 3;
        for (int x = 0; x < slot->width; x++, alpha += 4)
            *alpha = (uint8_t)(lerpf(*alpha, 255, least) + 0.5f);
    }
}

static void bake_piece(tsl_context *context, void *user, size_t index, size_t end) {
    TSL_SCOPE(scope, context);
    const wrapping *job = user;
    const piece *own = &job->pieces[index];
    // Hair that is drawn into ropes makes the hairline, and only its first stretch is pile. As in a
    // cap, it is pressed flat, and then hides less.
    bool is_drawn = !own->rope && job->forms->rope_count;
    size_t tiles = own->rope ? 1 : job->options->shells,
           stride = stride_for(job, own, BAKED_POINTS * (is_drawn ? 3 : 1));
    tsl_list traced = {0}, *strokes = TSL_ZEROED(scope, tsl_list, tiles);
    // Thin hair gains most by that, but not so as to close the partings between many ropes.
    float most = job->options->profile ? 8 : job->forms->rope_count > 3 ? 1.6f : 3;
    float boldness = own->rope  ? clampf(2 / own->layers, 0.5f, 3)
                     : is_drawn ? clampf(10 / own->layers, 1.6f, most)
                                : 1.1f;
    for (size_t i = 0; i < own->count && !tsl_check(context); i += stride)
        add_strand(scope, job, own, own->strands[i], (float)stride * boldness, &traced, strokes);
    for (size_t k = 0; k < tiles && !context->status; k++) {
        lay_vertices(job, own, index + k);
        tsl_draw_strands(context, job->atlas, &job->slots[index + k], strokes[k].items,
                         strokes[k].count, 0);
    }
    if (own->rope && !context->status) make_opaque(job, own, &job->slots[index]);
}

static tsl_card chart_dome(const wrapping *job, piece *own, float triangles) {
    const tsl_strands *hair = job->groom.hair;
    tsl_cranium head = job->forms->cranium;
    tsl_chart *chart = &own->chart;
    tsl_vec3 pole = {0};
    float radius = 0, span = 0.3f;
    size_t stride = 1 + own->count / 4000;
    for (size_t i = 0, n = 1; i < own->count; i += stride, n++) {
        const tsl_vec3 *root = hair->positions + hair->offsets[own->strands[i]];
        pole = v3_add(pole, v3_sub(*root, head.centre));
        radius = lerpf(radius,
                       v3_distance(root[job->forms->strands[own->strands[i]].joins], head.centre),
                       1 / (float)n);
    }
    pole = v3_unit(own->rope ? v3_sub(*own->rope->axis, head.centre) : pole, v3(0, 1, 0));
    // From further up, the wall of an afro at its hairline is not seen edge on.
    chart->centre =
        own->rope ? *own->rope->axis
                  : v3_madd(head.centre, pole, clampf(radius - head.radius, 0, 0.4f * head.radius));
    chart->turn = tsl_quat_facing(pole, v3(1, 0, 0)), chart->span = 1;
    for (size_t i = 0; i < own->count; i += stride) {
        tsl_charted root;
        tsl_to_chart(chart, tsl_root(hair, own->strands[i]), &root);
        span = maxf(span, 2.1f * v3_length(v3(root.at.x - 0.5f, root.at.y - 0.5f, 0)));
    }
    chart->span = own->rope ? 0.95f : minf(span, 0.99f);
    chart->size.x = chart->size.y = 4 * chart->span * (own->rope ? own->rope->radius : radius);
    own->base = own->rope ? (tsl_relief){1, 1} : (tsl_relief){56, 56};
    own->shape = (tsl_relief){40, 40};
    uint32_t rows = (uint32_t)clampf(0.85f * sqrtf(triangles), 8, 120);
    return (tsl_card){.rows = rows, .columns = 3 * rows / 2, .is_cap = true};
}

static tsl_card chart_tube(const wrapping *job, piece *own, float triangles) {
    tsl_chart *chart = &own->chart;
    tsl_vec3 seam = {0};
    chart->tube = own->rope;
    for (int k = LAST; k >= 0; k--) {
        tsl_vec3 in = v3_sub(job->forms->cranium.centre, own->rope->axis[k]),
                 way = tsl_tube_way(own->rope, (float)k);
        in = v3_unit(v3(in.x, in.y * (in.y < 0 ? 1 : 0.15f), in.z), v3(0, 0, 1));
        chart->seam[k] = seam =
            v3_unit(v3_reject(v3_madd(seam, in, 0.15f), way), v3_perpendicular(way));
    }
    chart->size = (tsl_vec2){2 * TSL_PIF * own->rope->radius, tsl_rope_step(own->rope) * LAST};
    size_t corners =
        job->options->profile ? tsl_block_size(job->options->profile) / sizeof(double[2]) : 0;
    uint32_t sides = corners
                         ? (uint32_t)corners - 1
                         : TSL_MAX(tsl_solid_sides(triangles, chart->size.x / chart->size.y), 4);
    uint32_t rows = (uint32_t)clampf(triangles / (float)sides + 2, 24, TSL_MAX_ROWS);
    own->base = (tsl_relief){1, LAST / 2, true};
    own->shape = (tsl_relief){corners ? 8 : (int)sides, corners ? 8 : (int)rows / 2, true};
    return (tsl_card){.rows = rows, .columns = sides + 1, .has_profile = corners > 0};
}

// `order` lists the strands by their `keys`, which number the pieces from 1.
static void plan_pieces(tsl_scope *scope, wrapping *job, size_t count, const uint32_t *keys,
                        const uint32_t *order) {
    const tsl_wrap_options *options = job->options;
    size_t tiles = TSL_MAX(options->shells, 1), strands = job->groom.hair->count;
    for (size_t i = 0, from = 0; i < count; from += job->pieces[i++].count) {
        piece *own = &job->pieces[i];
        while (from < strands && !keys[order[from]]) from++;
        while (from + own->count < strands && keys[order[from + own->count]] == i + 1) own->count++;
        own->strands = order + from, own->rope = options->shells ? NULL : &job->forms->ropes[i];
        own->share = own->rope ? tsl_rope_area(own->rope) / (float)job->forms->rope_area : 1;
        float triangles = (float)options->triangles * own->share / (float)tiles;
        tsl_card card = (own->rope && tsl_rope_step(own->rope) > 0 ? chart_tube : chart_dome)(
            job, own, triangles);
        card.form = own->rope ? TSL_FORM_SOLID : TSL_FORM_SHELL, card.tier = options->in.tier;
        memcpy(card.spared, options->spared, sizeof card.spared);
        own->base.cells =
            TSL_ZEROED(scope, tsl_vec3, (size_t)own->base.width * (size_t)own->base.height);
        own->shape.cells =
            TSL_ZEROED(scope, tsl_vec3, (size_t)own->shape.width * (size_t)own->shape.height);
        float texel = options->texel * job->groom.unit;
        for (size_t k = i; k < i + tiles; k++) {
            card.id = (uint32_t)k + 1, tsl_draft_card(scope, &job->draft, card);
            job->slots[k].wanted = (tsl_vec2){own->chart.size.x / texel, own->chart.size.y / texel};
        }
    }
}

tsl_status tsl_forms_wrap(tsl_context *context, const tsl_strands *hair, const tsl_forms *forms,
                          const tsl_wrap_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    size_t count = options->shells ? 1 : forms->rope_count,
           tiles = options->shells ? options->shells : count;
    wrapping job = {forms,
                    options,
                    {hair, .widths = tsl_width_reader(hair),
                     .colors = tsl_attribute_reader(hair, "color", 3, &options->color.x),
                     .clumps = tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1),
                     .stands_for = 1, .unit = forms->cranium.radius / 100,
                     .is_plain = options->has_color},
                    TSL_ZEROED(scope, piece, count),
                    TSL_ZEROED(scope, tsl_atlas_slot, tiles)};
    uint32_t *keys = TSL_NEW(scope, uint32_t, hair->count);
    for (size_t i = 0; keys && i < hair->count; i++)
        keys[i] = options->shells ? forms->strands[i].pile : forms->strands[i].rope;
    const uint32_t *order = keys ? tsl_order_by(scope, keys, hair->count) : NULL;
    tsl_cards *like = tsl_cards_layer(scope, &options->in, hair->scalp, NULL);
    TSL_TRY(context->status);
    size_t lit = TSL_MIN(hair->count, LIT);
    tsl_density_grid volume =
        tsl_volume_of(scope, hair, forms->sample, TSL_MIN(lit, 4000), like->body);
    TSL_TRY(context->status);
    job.groom.light =
        tsl_occlusion_of(scope, hair, forms->sample, lit, (float)hair->count / (float)lit, &volume);
    plan_pieces(scope, &job, count, keys, order);
    job.atlas = tsl_atlas_reserve(scope, job.slots, tiles, options->resolution);
    TSL_TRY(tsl_parallel(context, count, 1, measure_piece, &job));
    TSL_TRY(tsl_parallel(context, count, 1, bake_piece, &job));
    TSL_TRY(tsl_atlas_finish(context, job.atlas));
    like->origin = hair->origin, like->parting = hair->parting, like->cranium = forms->cranium;
    TSL_SET(like->atlas, job.atlas);
    return TSL_PUBLISH(context, out, tsl_cards_from(scope, like, &job.draft));
}
