// A solid or a shell is a height field over a chart: a cylinder round a rope's axis, or a sphere in
// Lambert's equal-area projection. A place in a chart is across and down its tile, from 0 to 1, and
// metres from its axis or centre.
#pragma once

#include "game/forms/forms.h"
#include "geometry/strands/resample.h"

typedef struct tsl_chart {
    const tsl_rope_axis *tube;      // or NULL for a dome
    tsl_vec3 seam[TSL_AXIS_POINTS]; // of a tube: towards the head
    tsl_vec3 centre;                // of a dome
    tsl_quat turn;
    float span;    // the sine of half the angle from its pole to the edge of its tile
    tsl_vec2 size; // of the tile, in metres
} tsl_chart;

static inline tsl_vec3 tsl_tube_way(const tsl_rope_axis *tube, float place) {
    return v3_unit(v3_sub(tsl_polyline_at(tube->axis, TSL_AXIS_POINTS, place + 0.5f),
                          tsl_polyline_at(tube->axis, TSL_AXIS_POINTS, maxf(place - 0.5f, 0))),
                   v3(0, -1, 0));
}

// Where a point is in a chart, and the chart's frame there.
typedef struct tsl_charted {
    tsl_vec3 at, normal, tangent;
    float place; // on a tube's axis; -1 before a strand's first point
} tsl_charted;

// Goes on from the strand's point before, so there is no jump at a tube's seam.
static inline void tsl_to_chart(const tsl_chart *chart, tsl_vec3 point, tsl_charted *own) {
    tsl_vec3 out = v3_sub(point, chart->centre);
    if (!chart->tube) {
        tsl_vec3 pole = quat_z(chart->turn), side = quat_x(chart->turn),
                 normal = v3_unit(out, pole);
        float near = maxf(1 + v3_dot(normal, pole), 1e-6f),
              scale = 0.5f / (chart->span * sqrtf(2 * near));
        *own = (tsl_charted){v3(0.5f + v3_dot(normal, side) * scale,
                                0.5f - v3_dot(normal, quat_y(chart->turn)) * scale, v3_length(out)),
                             normal,
                             v3_madd(side, v3_add(pole, normal), -v3_dot(normal, side) / near)};
        return;
    }
    float at = tsl_rope_place(chart->tube, point, own->place, &out),
          place = clampf(at, 0, TSL_AXIS_POINTS - 1);
    tsl_vec3 seam = tsl_polyline_at(chart->seam, TSL_AXIS_POINTS, place),
             way = tsl_tube_way(chart->tube, place);
    float turns =
        (float)tsl_atan2(v3_dot(out, v3_cross(seam, way)), v3_dot(out, seam)) / (2 * TSL_PIF);
    turns -= floorf(turns - (own->place < 0 ? 0.5f : own->at.x) + 0.5f);
    tsl_vec3 normal = v3_unit(out, seam);
    *own = (tsl_charted){v3(turns, at / (TSL_AXIS_POINTS - 1), v3_length(out)), normal,
                         v3_cross(normal, way), place};
}

// A vertex with only its position and frame.
static inline tsl_card_vertex tsl_from_chart(const tsl_chart *chart, tsl_vec3 at) {
    if (!chart->tube) {
        float x = (2 * at.x - 1) * chart->span, y = (1 - 2 * at.y) * chart->span;
        tsl_quat frame = quat_unit(
            quat_mul(chart->turn, (tsl_quat){-y, x, 0, sqrtf(maxf(1 - x * x - y * y, 0))}));
        return (tsl_card_vertex){v3_madd(chart->centre, quat_z(frame), at.z), quat_z(frame),
                                 quat_x(frame)};
    }
    float place = at.y * (TSL_AXIS_POINTS - 1);
    tsl_vec3 way = tsl_tube_way(chart->tube, place),
             seam = tsl_polyline_at(chart->seam, TSL_AXIS_POINTS, place);
    tsl_vec3 normal = quat_rotate(tsl_quat_about(way, -2 * TSL_PI * (at.x - floorf(at.x))),
                                  v3_unit(v3_reject(seam, way), seam));
    return (tsl_card_vertex){
        v3_madd(tsl_spline_at(chart->tube->axis, TSL_AXIS_POINTS, place), normal, at.z), normal,
        v3_cross(normal, way)};
}

// For each cell of a tile: the hair in it, and the sums of that hair's heights and of their
// squares.
typedef struct tsl_relief {
    int width, height;
    bool wraps;
    tsl_vec3 *cells;
} tsl_relief;

static inline tsl_vec3 *tsl_relief_cell(const tsl_relief *map, int x, int y) {
    x = map->wraps ? (x % map->width + map->width) % map->width
                   : TSL_MIN(TSL_MAX(x, 0), map->width - 1);
    return &map->cells[TSL_MIN(TSL_MAX(y, 0), map->height - 1) * map->width + x];
}

// `area` is a share of the tile's.
static inline void tsl_relief_add(const tsl_relief *map, tsl_vec3 at, float area) {
    if (!(fabsf(at.y - 0.5f) <= 0.5f && fabsf(at.x - 0.5f) <= (map->wraps ? 1e6f : 0.5f))) return;
    tsl_vec3 *cell = tsl_relief_cell(map, (int)floorf(at.x * (float)map->width),
                                     (int)(at.y * (float)map->height));
    *cell = v3_madd(*cell, v3(1, at.z, at.z * at.z), area * (float)(map->width * map->height));
}

// Mixes cells with their neighbours by `share`, and fills empty ones faintly from the nearest.
static inline void tsl_relief_soften(const tsl_relief *map, float share) {
    for (int pass = 0, count = map->width * map->height; pass < 4; pass++)
        for (int i = 0, back = pass % 2 ? 1 : -1; i < count; i++) {
            int at = pass % 2 ? count - 1 - i : i, x = at % map->width, y = at / map->width;
            tsl_vec3 *own = &map->cells[at],
                     other = v3_lerp(*tsl_relief_cell(map, x + back, y),
                                     *tsl_relief_cell(map, x, y + back), 0.5f);
            if (pass < 2 || own->x < 1e-20f)
                *own = v3_lerp(*own, other, other.x > 1e-15f || pass < 2 ? share : 1);
        }
}

// The layers of hair at a place, and the height that is this many deviations above their mean.
static inline tsl_vec2 tsl_relief_at(const tsl_relief *map, tsl_vec3 at, float deviations) {
    float x = at.x * (float)map->width - 0.5f, y = at.y * (float)map->height - 0.5f;
    int left = (int)floorf(x), top = (int)floorf(y);
    tsl_vec3 rows[2];
    for (int k = 0; k < 2; k++)
        rows[k] = v3_lerp(*tsl_relief_cell(map, left, top + k),
                          *tsl_relief_cell(map, left + 1, top + k), x - (float)left);
    tsl_vec3 sums = v3_lerp(rows[0], rows[1], y - (float)top),
             means = v3_scale(sums, 1 / maxf(sums.x, 1e-30f));
    return (tsl_vec2){sums.x, means.y + deviations * sqrtf(maxf(means.z - means.y * means.y, 0))};
}
