// The cap's texture is the first stretch of every strand, so it has the groom's own parting, whorl
// and hairline. It is laid flat by Lambert's azimuthal projection about its crown, which keeps
// area.
#include "game/cards/baking.h"

// In millimetres on a person's head: how far the cap follows a strand, which is what makes it solid
// under thick hair, and the height at which it lets go of one.
static const float REACH = 40, HIGHEST = 18;
static const float RIM = 6;        // the width over which it fades out at its edge
static const float OVERLAP = 0.4f; // of what a card draws, so that no skin shows as the card moves
static const float GAIN = 1.3f;    // on widths, since hair that is pressed flat hides less
static const float FLATTEN = 0.2f; // of heights, so that the cap stays under the cards
static const float HIDDEN = 0.03f; // the most of the sky that the root of a hidden strand sees
static const float SOLID = 12000;  // millimetres of strands side by side that hide a scalp
enum { HIDDEN_STRIDE = 4 };        // few of the hidden strands are drawn, each wider

typedef struct projection {
    tsl_vec3 centre, axis, side, back;
    float radius;
    tsl_box box; // of the cap, in metres
} projection;

static tsl_vec3 flatten(const projection *map, tsl_vec3 way) {
    float scale = map->radius * sqrtf(2 / maxf(1 + v3_dot(way, map->axis), 1e-3f));
    return v3(v3_dot(way, map->side) * scale, v3_dot(way, map->back) * scale, 0);
}

static tsl_vec3 way_to(const projection *map, tsl_vec3 point) {
    return v3_unit(v3_sub(point, map->centre), map->axis);
}

static tsl_vec2 uv_of(const projection *map, tsl_vec3 way) {
    tsl_vec3 at = v3_sub(flatten(map, way), map->box.min), size = box_size(map->box);
    return (tsl_vec2){at.x / size.x, at.y / size.y};
}

// The crown's tangent, carried round the head.
static tsl_vec3 tangent_at(const projection *map, tsl_vec3 way) {
    return v3_madd(map->side, v3_add(map->axis, way),
                   -v3_dot(way, map->side) / maxf(1 + v3_dot(way, map->axis), 1e-3f));
}

static projection project_cap(const tsl_cards *cards, const tsl_card *cap) {
    const tsl_card_vertex *first = cards->vertices + cap->first;
    projection map = {cards->cranium.centre, v3(0, 1, 0), .radius = cards->cranium.radius,
                      .box = TSL_EMPTY_BOX};
    map.axis = way_to(&map, first->position);
    map.back = v3_unit(v3_reject(v3(0, -0.5f, -1), map.axis), v3_perpendicular(map.axis));
    map.side = v3_cross(map.axis, map.back);
    for (size_t k = 0; k < (size_t)cap->rows * cap->columns; k++)
        map.box = box_add(map.box, flatten(&map, way_to(&map, first[k].position)));
    return map;
}

tsl_vec2 tsl_unwrap_cap(const tsl_cards *cards, const tsl_card *cap) {
    projection map = project_cap(cards, cap);
    tsl_card_vertex *v = cards->vertices + cap->first;
    for (size_t left = (size_t)cap->rows * cap->columns; left--; v++) {
        v->normal = way_to(&map, v->position), v->uv = uv_of(&map, v->normal);
        v->tangent = v3_unit(tangent_at(&map, v->normal), v3_perpendicular(v->normal));
    }
    return (tsl_vec2){box_size(map.box).x, box_size(map.box).y};
}

typedef struct stroking {
    tsl_scope *scope;
    const tsl_baking *groom;
    projection map;
    tsl_vec3 color;
    tsl_list traced, *points;
    size_t rows; // of the card that the strand belongs to; 0 for down
    tsl_card_frame frames[TSL_MAX_ROWS];
    size_t sides, side; // of the rim; the last that was looked at
    tsl_vec3 rim[TSL_MAX_ROWS];
} stroking;

// How far a place is inside the cap's rim, which runs clockwise when laid flat.
static float inside_rim(stroking *job, tsl_vec3 way) {
    tsl_vec3 at = flatten(&job->map, way), *from = &job->rim[job->side];
    for (size_t left = job->sides;
         left-- && (v3_cross(*from, at).z > 0 || v3_cross(from[1], at).z < 0);)
        from = &job->rim[job->side = (job->side + 1) % job->sides];
    return v3_cross(v3_sub(at, *from), v3_unit(v3_sub(from[1], *from), v3(1, 0, 0))).z;
}

// The cap draws all of a strand's first stretch that its card does not, and what is hidden too.
static void stroke_strand(stroking *job, size_t strand, float gain) {
    const tsl_baking *groom = job->groom;
    tsl_vec3 root = tsl_root(groom->hair, strand), up = quat_z(groom->hair->base[strand]),
             size = box_size(job->map.box);
    float reach = job->rows ? REACH * groom->unit : INFINITY;
    tsl_trace_strand(job->scope, groom, strand, reach, &job->traced);
    tsl_stroke_point *to = tsl_list_add(job->scope, job->points, job->traced.count, sizeof *to);
    const tsl_hair_sample *from = job->traced.items;
    tsl_card_place place = {0};
    for (size_t k = 0; to && k < job->traced.count; k++, to++, from++) {
        tsl_vec3 way = way_to(&job->map, from->position);
        float height = maxf(v3_dot(v3_sub(from->position, root), up), 0), drawn = 0;
        if (job->rows) {
            tsl_place_on_card(job->frames, job->rows, from->position, &place);
            drawn = tsl_drawn_share(groom, from, place, job->frames[job->rows - 1].arc);
        }
        *to = tsl_stroke_of(groom, strand, from, way, tangent_at(&job->map, way), job->color);
        to->at = uv_of(&job->map, way), to->depth = FLATTEN * height;
        // Deep under the hair a cap is solid, so that a level with fewer cards still hides the
        // skin.
        float solid = maxf(4 * from->width, SOLID * groom->unit / (float)groom->count);
        float width =
            gain * lerpf(solid, from->width, smoothstepf(2 * HIDDEN, 4 * HIDDEN, from->light[3]));
        to->width = (tsl_vec2){width / size.x, width / size.y};
        to->opacity = (1 - drawn * (1 - OVERLAP) * smoothstepf(0.1f, 0.3f, from->light[3])) *
                      clampf(3 - 3 * from->arc / reach, 0, 1) *
                      clampf(2 - 2 * height / (HIGHEST * groom->unit), 0, 1);
        float inside = inside_rim(job, way) - width / 2;
        to->opacity = minf(to->opacity, inside / (RIM * groom->unit) - 0.4f);
    }
}

void tsl_stroke_cap(tsl_scope *scope, const tsl_baking *groom, const tsl_card *cap,
                    tsl_list *points) {
    const tsl_cards *cards = groom->cards;
    stroking job = {scope, groom, project_cap(cards, cap), cards->vertices[cap->first].color,
                    .points = points};
    job.sides = cap->columns - 1;
    const tsl_card_vertex *rim =
        cards->vertices + cap->first + (size_t)(cap->rows - 1) * cap->columns;
    for (size_t k = 0; k <= job.sides; k++)
        job.rim[k] = flatten(&job.map, way_to(&job.map, rim[k].position));
    for (size_t i = groom->count; i < groom->count + groom->down; i++)
        stroke_strand(&job, groom->strands[i], 1 / groom->stands_for);
    for (const tsl_card *card = cap + 1; card < cards->cards + cards->count; card++) {
        if (card > cap + 1 && card->id == card[-1].id) continue; // they cross
        tsl_card_frames(card, groom->shapes, job.frames), job.rows = card->rows;
        const uint32_t *range = groom->clusters.offsets + card->id;
        for (uint32_t m = range[0]; m < range[1]; m++) {
            size_t strand = groom->strands[groom->clusters.members[m]];
            bool is_hidden =
                tsl_occlusion_at(&groom->light, tsl_root(groom->hair, strand))[3] < HIDDEN;
            if (!is_hidden || m % HIDDEN_STRIDE == 0)
                stroke_strand(&job, strand, GAIN * (is_hidden ? HIDDEN_STRIDE : 1));
        }
    }
}
