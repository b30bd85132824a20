// The scalp cap: rings round the middle of the roots, out to the hairline, where its texture fades.
#include "game/cards/steps.h"

#include "geometry/mesh/surface.h"

#include <string.h>

enum { MOST_TRACED = 20000, MOST_ROOTS = 400 }; // for the hairline, and for checking what shows
enum { SECTORS = 48, RINGS = 12, CHECKED_SECTORS = 12, CHECKED_RINGS = 3 };

static const float FADE = 0.2f;     // radians over which the hairline thins out
static const float INSET = 0.04f;   // radians before the last roots, which stand too thinly to show
static const float BEYOND = 0.16f;  // radians past them, for a baked cap
static const float COVERED = 0.05f; // the most of the sky that a hidden root sees
static const float SOLID = 0.22f;   // of the way down the cap's tile, where the fade begins

typedef struct polar {
    tsl_vec3 centre, axis, back, side;
    float edge[SECTORS + 1]; // the hairline's angle from the axis
} polar;

// The share of a turn from the back of the head, and the angle from the axis.
static tsl_vec2 to_polar(const polar *map, tsl_vec3 point) {
    tsl_vec3 gap = v3_sub(point, map->centre);
    float x = v3_dot(gap, map->back), y = v3_dot(gap, map->side);
    float turn = (float)(tsl_atan2(y, x) / (2 * TSL_PI));
    return (tsl_vec2){turn < 0 ? turn + 1 : turn,
                      (float)tsl_atan2(sqrtf(x * x + y * y), v3_dot(gap, map->axis))};
}

static tsl_vec3 from_polar(const polar *map, float turn, float angle) {
    tsl_vec3 level = v3_madd(v3_scale(map->back, (float)tsl_cos(2 * TSL_PI * turn)), map->side,
                             (float)tsl_sin(2 * TSL_PI * turn));
    return v3_madd(v3_scale(map->axis, (float)tsl_cos(angle)), level, (float)tsl_sin(angle));
}

static int sector_of(tsl_vec2 at) { return (int)(at.x * SECTORS + 0.5f) % SECTORS; }

static bool trace_hairline(polar *map, const tsl_vec3 *roots, tsl_vec2 *places, size_t count) {
    for (size_t i = 0; i < count; i++)
        map->axis = v3_add(map->axis, v3_unit(v3_sub(roots[i], map->centre), v3(0, 0, 0)));
    // Hair all over a ball has no middle, so the top stands in for it.
    map->axis = v3_unit(v3_madd(map->axis, v3(0, 1, 0), 0.1f * (float)count), v3(0, 1, 0));
    map->back = v3_unit(v3_reject(v3(0, -0.5f, -1), map->axis), v3_perpendicular(map->axis));
    map->side = v3_cross(map->axis, map->back);
    // Few roots must each speak for several sectors.
    int blur = count < 1500 ? count < 250 ? 2 : 1 : 0;
    for (size_t i = 0; i < count; i++) {
        places[i] = to_polar(map, roots[i]);
        for (int step = -blur; step <= blur; step++) {
            float *edge = &map->edge[(sector_of(places[i]) + step + SECTORS) % SECTORS];
            *edge = maxf(*edge, places[i].y);
        }
    }
    map->edge[SECTORS] = map->edge[0];
    bool seen[CHECKED_SECTORS * CHECKED_RINGS] = {0};
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        float out = places[i].y / maxf(map->edge[sector_of(places[i])], 1e-6f);
        int ring = (out > 0.5f) + (out > 0.75f);
        bool *cell = &seen[sector_of(places[i]) * CHECKED_SECTORS / SECTORS * CHECKED_RINGS + ring];
        filled += !*cell, *cell = true;
    }
    float narrowest = INFINITY;
    for (int i = 0; i < SECTORS; i++) narrowest = minf(narrowest, map->edge[i]);
    return map->axis.y > 0.2f && narrowest > 2 * FADE && filled + 2 >= TSL_COUNT(seen);
}

static tsl_vec3 on_skin(const polar *map, const tsl_density_grid *volume, const tsl_vec3 *roots,
                        size_t count, tsl_vec3 way) {
    float nearest = -2, radius = 0;
    for (size_t i = 0; i < count; i += 1 + count / 1500) {
        float distance = v3_distance(roots[i], map->centre),
              likeness = v3_dot(v3_sub(roots[i], map->centre), way) / maxf(distance, 1e-9f);
        if (likeness > nearest) nearest = likeness, radius = distance;
    }
    tsl_vec3 from = v3_madd(map->centre, way, 0.85f * radius);
    tsl_hit hit = {TSL_NONE};
    if (volume->body)
        hit = tsl_mesh_cast(volume->body, v3_add(from, volume->to_body), way, 0.19f * radius);
    return v3_madd(from, way, hit.triangle == TSL_NONE ? 0.15f * radius : hit.distance);
}

tsl_vec2 tsl_cap_uv(tsl_rect tile, float turn, float along) {
    return tsl_rect_at(tile, turn, along == 1 ? 1 : SOLID * along / 0.9f);
}

// A baked cap needs only to hold the hairline, so its rim is a smooth line outside that.
static void widen_rim(polar *map) {
    float was[SECTORS];
    memcpy(was, map->edge, sizeof was);
    for (int i = 0; i <= SECTORS; i++) {
        for (int step = -3; step <= 3; step++)
            map->edge[i] = maxf(map->edge[i], was[(i + step + SECTORS) % SECTORS] -
                                                  0.035f * (float)(step * step));
        map->edge[i] = minf(map->edge[i] + INSET + BEYOND, 2.8f);
    }
}

static void lay_cap(const polar *map, const tsl_density_grid *volume, const tsl_vec3 *roots,
                    size_t count, tsl_vec3 color, tsl_rect tile, tsl_card_vertex *vertex) {
    for (int ring = 0; ring <= RINGS; ring++)
        for (int sector = 0; sector <= SECTORS; sector++) {
            float turn = (float)sector / SECTORS, edge = map->edge[sector] - INSET;
            float share = (float)ring / (RINGS - 1), around = (float)(sector % SECTORS) / SECTORS;
            float angle = ring == RINGS ? edge : share * (edge - FADE);
            tsl_vec3 way = from_polar(map, around, angle);
            tsl_vec3 position = on_skin(map, volume, roots, count, way);
            tsl_vec3 normal = ring ? tsl_volume_outward(volume, position, true) : way;
            tsl_vec3 across = v3_cross(normal, from_polar(map, around, angle + TSL_PIF / 2));
            float along = ring == RINGS ? 1 : 0.9f * share;
            *vertex++ = (tsl_card_vertex){position,
                                          normal,
                                          v3_unit(across, v3_perpendicular(normal)),
                                          color,
                                          tsl_cap_uv(tile, turn, along),
                                          .along = along,
                                          .weights = {1}};
        }
}

bool tsl_add_cap(tsl_scope *scope, tsl_cards_draft *draft, tsl_cards *cards,
                 const tsl_baking *groom, const tsl_density_grid *volume, tsl_vec3 color) {
    size_t stride = 1 + groom->count / MOST_TRACED, count = 0, kept = 0;
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, groom->count + groom->down), inner[MOST_ROOTS];
    tsl_vec2 *places = TSL_NEW(scope, tsl_vec2, groom->count + groom->down);
    if (!places) return false;
    for (size_t i = 0; i < groom->count + (cards->atlas ? 0 : groom->down); i += stride)
        roots[count++] = tsl_root(groom->hair, groom->strands[i]);
    polar map = {volume->cranium.centre};
    if (!trace_hairline(&map, roots, places, count)) return false;
    // Only a cap with a tile hides what the strands leave bare, such as a parting.
    bool hides_all = cards->atlas && tsl_has_tile(cards->atlas, TSL_TILE_CAP);
    for (size_t i = 0; i < count; i += 1 + count / MOST_ROOTS)
        if (places[i].y < map.edge[sector_of(places[i])] - FADE - INSET &&
            (hides_all || tsl_occlusion_at(&groom->light, roots[i])[3] < COVERED))
            inner[kept++] = roots[i];
    TSL_SET(cards->roots, tsl_alloc_copy(scope, inner, kept, sizeof *inner));
    tsl_card cap = {
        .rows = RINGS + 1, .columns = SECTORS + 1, .is_cap = true, .tile = TSL_TILE_CAP + 1};
    tsl_card_vertex *vertices = draft ? tsl_draft_card(scope, draft, cap) : NULL;
    if (!cards->atlas) widen_rim(&map);
    tsl_rect tile = cards->atlas ? cards->atlas->tiles[TSL_TILE_CAP] : (tsl_rect){0};
    if (vertices) lay_cap(&map, volume, roots, count, color, tile, vertices);
    return true;
}
