#include "game/cards/locks.h"

#include <string.h>

static const float TURN_PER_SEGMENT = 0.6f; // radians that a card follows
static const float COLOR_WEIGHT = 0.04f;    // metres that black is from white, when clustering

static tsl_vec3 color_at(const tsl_lock_source *source, size_t strand, float index) {
    const float *rgb =
        tsl_read(source->colors, strand, source->hair->offsets[strand] + (size_t)(index + 0.5f));
    return v3(clampf(rgb[0], 0, 1), clampf(rgb[1], 0, 1), clampf(rgb[2], 0, 1));
}

tsl_curve_features tsl_strand_shape(const tsl_lock_source *source, size_t strand, float *arc) {
    const tsl_strands *hair = source->hair;
    tsl_curve_features shape = {0};
    tsl_vec3 *stations = (tsl_vec3 *)shape.at;
    tsl_space_evenly(hair->positions + hair->offsets[strand], tsl_points_in(hair, strand), 1, arc,
                     stations, NULL, TSL_SHAPE_STATIONS);
    stations[TSL_SHAPE_STATIONS] = v3_scale(color_at(source, strand, 0), COLOR_WEIGHT);
    return shape;
}

void tsl_smooth_vectors(tsl_vec3 *vectors, size_t count, int passes) {
    for (int pass = 0; pass < passes; pass++) {
        tsl_vec3 before = vectors[0];
        for (size_t k = 1; k + 1 < count; k++) {
            tsl_vec3 own = vectors[k];
            vectors[k] = v3_lerp(own, v3_lerp(before, vectors[k + 1], 0.5f), 0.5f), before = own;
        }
    }
}

static float turning(const tsl_vec3 *points, size_t count) {
    float total = 0;
    for (size_t k = 2; k < count; k++)
        total += v3_distance(v3_unit(v3_sub(points[k], points[k - 1]), v3(0, 0, 0)),
                             v3_unit(v3_sub(points[k - 1], points[k - 2]), v3(0, 0, 0)));
    return total;
}

// Smoothing what the first smoothing took away, and giving it back, keeps the curve of the head.
static void relax(tsl_vec3 *centres, size_t count, float most_turning) {
    tsl_vec3 exact[TSL_MAX_ROWS], lost[TSL_MAX_ROWS];
    memcpy(exact, centres, count * sizeof *exact);
    if (turning(centres, count) < 1.3f * most_turning) return;
    for (int passes = 2; passes <= (int)(count * count / 30); passes *= 2) {
        memcpy(centres, exact, count * sizeof *exact);
        tsl_smooth_vectors(centres, count, passes);
        for (size_t k = 0; k < count; k++) lost[k] = v3_sub(exact[k], centres[k]);
        tsl_smooth_vectors(lost, count, passes);
        for (size_t k = 0; k < count; k++) centres[k] = v3_add(centres[k], lost[k]);
        if (turning(centres, count) < most_turning) break;
    }
}

// Unlike the mean, this is not shortened by one sharp bend, such as a tie makes.
static float median_step(const tsl_vec3 *points, size_t count) {
    float steps[TSL_MAX_ROWS] = {0};
    for (size_t k = 0; k + 1 < count; k++) {
        float step = v3_distance(points[k], points[k + 1]);
        size_t at = k;
        for (; at && steps[at - 1] > step; at--) steps[at] = steps[at - 1];
        steps[at] = step;
    }
    return steps[(count - 1) / 2];
}

static void add_spread(tsl_vec3 spread[3], tsl_vec3 gap, float weight) {
    for (int axis = 0; axis < 3; axis++)
        spread[axis] = v3_madd(spread[axis], gap, v3_axis(gap, axis) * weight);
}

void tsl_lock_of(const tsl_lock_source *source, const uint32_t *strands, const uint32_t *members,
                 size_t count, float *arc, tsl_lock *lock) {
    const tsl_strands *hair = source->hair;
    size_t rows = lock->rows;
    tsl_vec3 points[TSL_MAX_ROWS], lead[TSL_MAX_ROWS], centres[TSL_MAX_ROWS],
        spreads[3][TSL_MAX_ROWS];
    float indices[TSL_MAX_ROWS], share = 1 / (float)count, length = 0;
    tsl_reader widths = tsl_width_reader(hair);
    memset(lock->row, 0, rows * sizeof *lock->row);
    lock->strand = strands[members[0]], lock->breadth = lock->length = 0;
    // Sums are of offsets from the first strand, which keeps their squares precise.
    for (size_t m = 0; m < count; m++) {
        size_t strand = strands[members[m]], first = hair->offsets[strand],
               size = tsl_points_in(hair, strand);
        length += share * source->reach *
                  tsl_space_evenly(hair->positions + first, size, source->reach, arc, points,
                                   indices, rows);
        lock->breadth += source->stands_for * *tsl_read(widths, strand, first + size / 2);
        for (size_t k = 0; k < rows; k++) {
            tsl_lock_row *row = &lock->row[k];
            if (m == 0) lead[k] = points[k], row->index = indices[k];
            row->centre = v3_madd(row->centre, v3_sub(points[k], lead[k]), share);
            add_spread(row->spread, v3_sub(points[k], lead[k]), share);
            row->color = v3_madd(row->color, color_at(source, strand, indices[k]), share);
        }
    }
    for (size_t k = 0; k < rows; k++) {
        add_spread(lock->row[k].spread, lock->row[k].centre, -1);
        centres[k] = lock->row[k].centre = v3_add(lock->row[k].centre, lead[k]);
    }
    relax(centres, rows, source->segments * TURN_PER_SEGMENT);
    float least = source->footprint * source->footprint / 12;
    for (size_t k = 0; k < rows; k++) {
        tsl_lock_row *row = &lock->row[k];
        add_spread(row->spread, v3_sub(row->centre, centres[k]), 1);
        row->centre = centres[k];
        for (int axis = 0; axis < 3; axis++) {
            spreads[axis][k] = row->spread[axis];
            (&spreads[axis][k].x)[axis] += least;
        }
        if (k) lock->length += v3_distance(centres[k - 1], centres[k]);
    }
    for (int axis = 0; axis < 3; axis++) {
        tsl_smooth_vectors(spreads[axis], rows, (int)(rows * rows / 150));
        for (size_t k = 0; k < rows; k++) lock->row[k].spread[axis] = spreads[axis][k];
    }
    lock->waviness = length / (float)(rows - 1) / maxf(median_step(centres, rows), 1e-9f) - 1;
}
