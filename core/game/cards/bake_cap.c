// The cap's texture is the first stretch of every strand, so it has the groom's own parting, whorl
// and hairline. It is laid flat by Lambert's azimuthal projection about its crown, which keeps
// area.
#include "game/cards/baking.h"

// In millimetres on a person's head: how far the cap follows a strand that is hidden, which is what
// makes it solid under thick hair, and the height at which it lets go of any.
static const float HIDDEN_REACH = 36, HIGHEST = 16;
static const float FLATTEN = 0.2f; // of heights, so that the cap stays under the cards
static const float HIDDEN = 0.03f; // the most of the sky that the root of a hidden strand sees
enum { HIDDEN_STRIDE = 3 };        // few of the hidden strands are drawn, each wider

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

void tsl_stroke_cap(tsl_scope *scope, const tsl_baking *job, const tsl_card *cap,
                    tsl_list *points) {
    projection map = project_cap(job->cards, cap);
    tsl_vec3 size = box_size(map.box), color = job->cards->vertices[cap->first].color;
    tsl_list traced = {0};
    for (size_t i = 0; i < job->count + job->down; i++) {
        bool is_down = i >= job->count;
        size_t strand = job->strands[is_down ? i : job->clusters.members[i]];
        tsl_vec3 root = tsl_root(job->hair, strand), up = quat_z(job->hair->base[strand]);
        bool is_hidden = !is_down && tsl_occlusion_at(&job->light, root)[3] < HIDDEN;
        if (is_hidden && i % HIDDEN_STRIDE) continue;
        tsl_trace_strand(scope, job, strand, is_down ? INFINITY : HIDDEN_REACH * job->unit,
                         &traced);
        tsl_stroke_point *to = tsl_list_add(scope, points, traced.count, sizeof *to);
        const tsl_hair_sample *from = traced.items;
        for (size_t k = 0; to && k < traced.count; k++, to++, from++) {
            tsl_vec3 way = way_to(&map, from->position);
            *to = tsl_stroke_of(job, strand, from, way, tangent_at(&map, way), color);
            float width = from->width * (is_hidden ? HIDDEN_STRIDE : 1),
                  height = maxf(v3_dot(v3_sub(from->position, root), up), 0);
            float hidden = (1 - smoothstepf(0.1f, 0.3f, from->light[3])) *
                           clampf(3 - 3 * from->arc / (HIDDEN_REACH * job->unit), 0, 1);
            to->at = uv_of(&map, way), to->width = (tsl_vec2){width / size.x, width / size.y};
            to->depth = FLATTEN * height;
            to->opacity =
                maxf(1 - from->shared,
                     (is_down ? 1 : hidden) * clampf(2 - 2 * height / (HIGHEST * job->unit), 0, 1));
        }
    }
}
