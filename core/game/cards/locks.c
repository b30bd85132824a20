#include "game/cards/locks.h"

#include "geometry/strands/resample.h"

#include <string.h>

enum { SAMPLED = 40 }; // strands of each lock

static const float TURN_PER_SEGMENT = 0.6f; // radians that a card follows
static const float LEAST_SEEN = 0.02f;      // hidden hair may come to show when it moves
// Strands whose roots show count for more, so the hairline and parting get more and finer cards.
static const float HAIRLINE = 6;
static const float COLOR_WEIGHT = 0.04f; // metres that black is from white, when clustering

static tsl_vec3 color_at(const tsl_lock_source *source, size_t strand, float index) {
    const float *rgb = tsl_read(source->groom->colors, strand,
                                source->groom->hair->offsets[strand] + (size_t)(index + 0.5f));
    return v3(clampf(rgb[0], 0, 1), clampf(rgb[1], 0, 1), clampf(rgb[2], 0, 1));
}

tsl_curve_features tsl_strand_shape(const tsl_lock_source *source, size_t strand, float *arc) {
    const tsl_baking *groom = source->groom;
    size_t first = groom->hair->offsets[strand], count = tsl_points_in(groom->hair, strand),
           cursor = 0;
    float length = tsl_strand_arcs(groom->hair, strand, arc);
    float worth = 1 + HAIRLINE * tsl_occlusion_at(&groom->light, tsl_root(groom->hair, strand))[3];
    tsl_curve_features shape = {0};
    tsl_vec3 *stations = (tsl_vec3 *)shape.at;
    for (int k = 0; k < TSL_SHAPE_STATIONS; k++) {
        float share = ((float)k + 0.3f) / TSL_SHAPE_STATIONS;
        float distance = source->longest * share * (0.6f + 0.4f * share);
        float index =
            minf(tsl_index_at(arc, count, minf(distance, length), &cursor), (float)count - 1);
        stations[k] = tsl_polyline_at(groom->hair->positions + first, count, index);
        if (k && distance > length) continue;
        float open = tsl_occlusion_at(&groom->light, stations[k])[3];
        shape.weights[k] = worth * (open + LEAST_SEEN) *
                           *tsl_read(groom->widths, strand, first + (size_t)index) /
                           TSL_DEFAULT_WIDTH;
        shape.weights[TSL_SHAPE_STATIONS] += shape.weights[k] / TSL_SHAPE_STATIONS;
    }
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

float tsl_turning(const tsl_vec3 *points, size_t count) {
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
    if (tsl_turning(centres, count) < 1.3f * most_turning) return;
    for (int passes = 2; passes <= (int)(count * count / 30); passes *= 2) {
        memcpy(centres, exact, count * sizeof *exact);
        tsl_smooth_vectors(centres, count, passes);
        for (size_t k = 0; k < count; k++) lost[k] = v3_sub(exact[k], centres[k]);
        tsl_smooth_vectors(lost, count, passes);
        for (size_t k = 0; k < count; k++) centres[k] = v3_add(centres[k], lost[k]);
        if (tsl_turning(centres, count) < most_turning) break;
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

// Strands are compared at equal distances from their roots, and have less say as they near their
// tips. Sums are of offsets from the first strand, which keeps their squares precise.
void tsl_lock_of(const tsl_lock_source *source, size_t cluster, float *arc, tsl_lock *lock) {
    const tsl_baking *groom = source->groom;
    const tsl_strands *hair = groom->hair;
    const uint32_t *members = groom->clusters.members + groom->clusters.offsets[cluster];
    size_t rows = lock->rows,
           count = groom->clusters.offsets[cluster + 1] - groom->clusters.offsets[cluster];
    size_t stride = 1 + count / SAMPLED, sampled = (count + stride - 1) / stride;
    tsl_vec3 points[TSL_MAX_ROWS], lead[TSL_MAX_ROWS], centres[TSL_MAX_ROWS],
        spreads[3][TSL_MAX_ROWS];
    float indices[TSL_MAX_ROWS], totals[TSL_MAX_ROWS] = {0}, lengths[SAMPLED], mean = 0, length = 0;
    memset(lock->row, 0, rows * sizeof *lock->row);
    lock->strand = groom->strands[members[0]], lock->breadth = lock->length = 0;
    for (size_t m = 0; m < sampled; m++) {
        lengths[m] = tsl_strand_arcs(hair, groom->strands[members[m * stride]], arc);
        mean += lengths[m] / (float)sampled, length = maxf(length, lengths[m]);
    }
    length = maxf(lerpf(mean, length, 0.75f), mean * source->reach);
    for (size_t m = 0; m < sampled; m++) {
        size_t strand = groom->strands[members[m * stride]], first = hair->offsets[strand],
               size = tsl_points_in(hair, strand);
        tsl_space_evenly(hair->positions + first, size, length / lengths[m], arc, points, indices,
                         rows);
        lock->breadth +=
            groom->stands_for * (float)stride * *tsl_read(groom->widths, strand, first + size / 2);
        for (size_t k = 0, cursor = 0; k < rows; k++) {
            tsl_lock_row *row = &lock->row[k];
            float along = (float)k / (float)(rows - 1);
            float weight = clampf(5 * (lengths[m] / length - along) + 0.1f, 1e-4f, 1);
            if (m == 0)
                lead[k] = points[k],
                row->index =
                    minf(tsl_index_at(arc, size, along * lengths[m], &cursor), (float)size - 1);
            row->centre = v3_madd(row->centre, v3_sub(points[k], lead[k]), weight);
            add_spread(row->spread, v3_sub(points[k], lead[k]), weight);
            row->color = v3_madd(row->color, color_at(source, strand, indices[k]), weight);
            totals[k] += weight;
        }
    }
    for (size_t k = 0; k < rows; k++) {
        tsl_lock_row *row = &lock->row[k];
        for (int axis = 0; axis < 3; axis++)
            row->spread[axis] = v3_scale(row->spread[axis], 1 / totals[k]);
        row->color = v3_scale(row->color, 1 / totals[k]),
        row->centre = v3_scale(row->centre, 1 / totals[k]);
        add_spread(row->spread, row->centre, -1);
        centres[k] = row->centre = v3_add(row->centre, lead[k]);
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
