// Moving points along their own strands, carrying frames and attributes.
#pragma once

#include "geometry/strands/strands.h"

// The point at a fractional index of a polyline. Past the tip it carries straight on.
static inline tsl_vec3 tsl_polyline_at(const tsl_vec3 *points, size_t count, float index) {
    if (count == 1) return points[0];
    size_t k = TSL_MIN((size_t)(int)index, count - 2);
    return v3_lerp(points[k], points[k + 1], index - (float)(int)k);
}

// One segment of a smooth curve through the points, which does not overshoot where their spacing
// is uneven. `in` and `out` are how far the slopes at its ends differ from `step`.
typedef struct tsl_span {
    tsl_vec3 from, step, in, out;
} tsl_span;

static inline tsl_vec3 tsl_span_bend(tsl_vec3 step, tsl_vec3 other) {
    float own = v3_length(step);
    return v3_sub(v3_scale(v3_add(step, other), own / maxf(own + v3_length(other), 1e-30f)), step);
}

static inline tsl_span tsl_spline_span(const tsl_vec3 *points, size_t count, size_t k) {
    tsl_span span = {points[k], v3_sub(points[k + 1], points[k])};
    if (k > 0) span.in = tsl_span_bend(span.step, v3_sub(points[k], points[k - 1]));
    if (k + 2 < count) span.out = tsl_span_bend(span.step, v3_sub(points[k + 2], points[k + 1]));
    if (k == 0) span.in = v3_scale(span.out, -1);
    if (k + 2 == count) span.out = v3_scale(span.in, -1);
    return span;
}

static inline tsl_vec3 tsl_span_point(const tsl_span *span, float t) {
    tsl_vec3 bulge = v3_madd(v3_scale(span->in, 1 - t), span->out, -t);
    return v3_madd(v3_madd(span->from, span->step, t), bulge, t * (1 - t));
}

static inline tsl_vec3 tsl_span_slope(const tsl_span *span, float t) {
    return v3_madd(v3_madd(span->step, span->in, (1 - t) * (1 - 3 * t)), span->out,
                   t * (3 * t - 2));
}

static inline tsl_vec3 tsl_spline_at(const tsl_vec3 *points, size_t count, float index) {
    if (index >= (float)(count - 1)) return tsl_polyline_at(points, count, index);
    tsl_span span = tsl_spline_span(points, count, (size_t)index);
    return tsl_span_point(&span, index - (float)(int)index);
}

// The fractional index at a distance from the root. `*cursor` starts at 0 and speeds rising calls.
static inline float tsl_index_at(const float *arc, size_t count, float distance, size_t *cursor) {
    if (count == 1) return 0;
    size_t k = *cursor;
    while (k + 2 < count && arc[k + 1] < distance) k++;
    *cursor = k;
    float span = arc[k + 1] - arc[k];
    return (float)(int)k + (span > 1e-12f ? (distance - arc[k]) / span : 0);
}

typedef struct tsl_resample_options {
    size_t points; // for every strand, unless `spacing` is set
    float spacing; // the longest segment, in metres
    bool smooth;   // follow a spline through the points, and not the polyline
} tsl_resample_options;

// Spaces points evenly along each strand, keeping its root and tip.
tsl_status tsl_resample(tsl_context *context, const tsl_strands *hair,
                        const tsl_resample_options *options, tsl_strands **out);

// Makes each strand `scales` times as long, as if cut or grown on, with the same number of points.
// Attributes keep their fraction of the length, so a tapered tip stays tapered.
tsl_status tsl_strands_scale(tsl_context *context, const tsl_strands *hair, const float *scales,
                             tsl_strands **out);
