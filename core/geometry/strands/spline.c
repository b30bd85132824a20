#include "geometry/strands/spline.h"

#include <string.h>

// Points for each segment. A Bezier segment spans three control points and the others one.
enum { BEZIER_STEPS = 8, STEPS = 4 };

typedef struct curve {
    tsl_spline spline;
    size_t controls, segments, steps;
} curve;

static size_t cubic_segments(tsl_spline spline, size_t controls) {
    if (spline.basis == TSL_LINEAR) return 0;
    if (spline.basis == TSL_BEZIER)
        return controls % 3 == (spline.wrap == TSL_PERIODIC ? 0 : 1) ? controls / 3 : 0;
    if (spline.wrap == TSL_OPEN) return controls >= 4 ? controls - 3 : 0;
    return spline.wrap == TSL_PINNED ? controls - 1 : controls >= 3 ? controls : 0;
}

static curve curve_of(const tsl_strands *hair, size_t strand, tsl_spline spline) {
    size_t controls = tsl_points_in(hair, strand), segments = cubic_segments(spline, controls);
    if (!segments) {
        bool closed = spline.wrap == TSL_PERIODIC;
        return (curve){
            {TSL_LINEAR, closed ? TSL_PERIODIC : TSL_OPEN}, controls, controls - !closed, 1};
    }
    size_t steps = spline.basis == TSL_BEZIER ? BEZIER_STEPS : STEPS;
    return (curve){spline, controls, segments,
                   TSL_MAX(TSL_MIN(steps, (TSL_MAX_POINTS - 1) / segments), 1)};
}

static size_t point_count(const curve *c) { return c->segments * c->steps + 1; }
static size_t varying_count(const curve *c) {
    return c->segments + (c->spline.wrap != TSL_PERIODIC);
}

typedef struct stencil {
    size_t control[4];
    double weight[4];
} stencil;

static stencil basis_weights(tsl_basis basis, double t) {
    double s = 1 - t;
    switch (basis) {
    case TSL_LINEAR: return (stencil){.weight = {s, t}};
    case TSL_BEZIER:
        return (stencil){.weight = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t}};
    case TSL_BSPLINE:
        return (stencil){.weight = {s * s * s / 6, (4 + t * t * (3 * t - 6)) / 6,
                                    (4 + s * s * (3 * s - 6)) / 6, t * t * t / 6}};
    default:
        return (stencil){.weight = {-s * s * t / 2, 1 + t * t * (3 * t - 5) / 2,
                                    1 + s * s * (3 * s - 5) / 2, -s * t * t / 2}};
    }
}

static stencil stencil_at(const curve *c, size_t point) {
    size_t segment = c->segments ? TSL_MIN(point / c->steps, c->segments - 1) : 0;
    stencil s =
        basis_weights(c->spline.basis, (double)(point - segment * c->steps) / (double)c->steps);
    bool pinned = c->spline.wrap == TSL_PINNED && c->spline.basis != TSL_BEZIER;
    size_t first = c->spline.basis == TSL_BEZIER ? 3 * segment : segment + c->controls - pinned;
    for (size_t j = 0; j < 4; j++) s.control[j] = (first + j) % c->controls;
    // The mirrored point is twice the end point less its neighbour.
    if (pinned && segment == 0)
        s.weight[1] += 2 * s.weight[0], s.weight[2] -= s.weight[0], s.weight[0] = 0;
    if (pinned && segment + 1 == c->segments)
        s.weight[2] += 2 * s.weight[3], s.weight[1] -= s.weight[3], s.weight[3] = 0;
    return s;
}

static void evaluate(const tsl_strands *controls, tsl_spline spline, const tsl_attribute *source,
                     float *out) {
    size_t size = (size_t)source->components;
    for (size_t i = 0; i < controls->count; i++) {
        curve c = curve_of(controls, i, spline);
        const float *values = (const float *)source->data + controls->offsets[i] * size;
        for (size_t k = 0; k < point_count(&c); k++, out += size) {
            stencil s = stencil_at(&c, k);
            size_t nearest = 0;
            for (size_t j = 1; j < 4; j++) nearest = s.weight[j] > s.weight[nearest] ? j : nearest;
            memcpy(out, values + s.control[nearest] * size, size * sizeof(float));
            for (size_t part = 0; part < size && source->meaning != TSL_INDEX; part++) {
                double sum = 0;
                for (size_t j = 0; j < 4; j++)
                    sum += s.weight[j] * values[s.control[j] * size + part];
                out[part] = (float)sum;
            }
        }
    }
}

tsl_strands *tsl_spline_evaluate(tsl_scope *scope, const tsl_strands *controls, tsl_spline spline) {
    if (!controls || (spline.basis == TSL_LINEAR && spline.wrap != TSL_PERIODIC))
        return tsl_clone_value(scope, controls);
    uint32_t *counts = TSL_NEW(scope, uint32_t, controls->count);
    if (!counts) return NULL;
    size_t misfits = 0, first_misfit = 0;
    for (size_t i = 0; i < controls->count; i++) {
        curve c = curve_of(controls, i, spline);
        counts[i] = (uint32_t)point_count(&c);
        if (c.spline.basis != spline.basis && !misfits++) first_misfit = i;
    }
    if (misfits)
        tsl_warn(scope->context,
                 "curve %zu has %zu control points, which its cubic basis cannot use; it is read "
                 "as straight lines (%zu in all)",
                 first_misfit + 1, tsl_points_in(controls, first_misfit), misfits);
    tsl_strands *hair = tsl_strands_like(scope, controls, counts, 0);
    if (!hair) return NULL;
    evaluate(controls, spline, &(tsl_attribute){.components = 3, .data = controls->positions},
             &hair->positions->x);
    for (size_t a = 0; a < controls->attribute_count; a++) {
        const tsl_attribute *source = &controls->attributes[a];
        if (source->domain != TSL_PER_POINT) continue;
        float *values = tsl_attribute_add(scope, hair, source->name, TSL_PER_POINT, source->meaning,
                                          source->components);
        if (!values) return NULL;
        evaluate(controls, spline, source, values);
        if (strcmp(source->name, "width") == 0) // Catmull-Rom overshoots
            for (size_t k = 0; k < hair->point_count; k++) values[k] = maxf(values[k], 0);
    }
    TSL_SET(hair->base, TSL_NEW(scope, tsl_quat, hair->count));
    return scope->context->status || tsl_strands_finish(scope->context, hair) ? NULL : hair;
}

size_t tsl_spline_varying_count(const tsl_strands *controls, tsl_spline spline) {
    size_t total = 0;
    for (size_t i = 0; i < controls->count; i++) {
        curve c = curve_of(controls, i, spline);
        total += varying_count(&c);
    }
    return total;
}

void tsl_spline_spread(const tsl_strands *controls, tsl_spline spline, const float *varying,
                       int components, float *per_point) {
    size_t size = (size_t)components;
    for (size_t i = 0; i < controls->count; i++) {
        curve c = curve_of(controls, i, spline);
        size_t count = varying_count(&c);
        for (size_t k = 0; k < point_count(&c); k++) {
            const float *from = varying + k / c.steps % count * size,
                        *to = varying + (k / c.steps + 1) % count * size;
            for (size_t part = 0; part < size; part++)
                *per_point++ = lerpf(from[part], to[part], (float)(k % c.steps) / (float)c.steps);
        }
        varying += count * size;
    }
}
