// The basis is found by the Cox-de Boor recurrence, one degree at a time.
#include "geometry/strands/nurbs.h"

#include <string.h>

enum { STEPS = 4 }; // points in each span of a curved strand

typedef struct curve {
    size_t controls, order, spans, steps;
    const double *knots, *weights;
} curve;

static double knot(const curve *c, size_t index) {
    if (c->knots) return c->knots[index];
    return (double)TSL_MIN(TSL_MAX(index, c->order - 1), c->controls);
}

static bool has_length(const curve *c, size_t span) { return knot(c, span + 1) > knot(c, span); }

// Describes a strand, and moves `nurbs` on to the next.
static curve next_curve(tsl_nurbs *nurbs, size_t controls) {
    curve c = {controls, *nurbs->orders++, .knots = nurbs->knots, .weights = nurbs->weights};
    for (size_t span = c.order - 1; span < controls && c.order > 1; span++)
        c.spans += has_length(&c, span);
    c.steps = c.order <= 2 || !c.spans ? 1 : TSL_MIN(STEPS, (TSL_MAX_POINTS - 1) / c.spans);
    if (nurbs->knots) nurbs->knots += controls + c.order;
    if (nurbs->weights) nurbs->weights += controls;
    return c;
}

static bool is_sound(const curve *c) {
    for (size_t i = 1; i < c->controls + c->order; i++)
        if (!(knot(c, i) >= knot(c, i - 1) && isfinite(knot(c, i) - knot(c, 0)))) return false;
    for (size_t i = 0; c->weights && i < c->controls; i++)
        if (!(c->weights[i] > 1e-12 && c->weights[i] < 1e12)) return false;
    return c->spans || c->controls == 1;
}

// The shares of the `order` control points that end with number `span`.
static void basis(const curve *c, size_t span, double fraction, double *shares) {
    double at = knot(c, span) + (knot(c, span + 1) - knot(c, span)) * fraction, total = 0;
    shares[0] = 1;
    for (size_t degree = 1; degree < c->order; degree++) {
        shares[degree] = 0;
        for (size_t j = degree; j--;) {
            double low = knot(c, span + j + 1 - degree), high = knot(c, span + j + 1);
            double onward = shares[j] * ((at - low) / (high - low));
            shares[j + 1] += onward, shares[j] -= onward;
        }
    }
    for (size_t j = 0; c->weights && j < c->order; j++)
        total += shares[j] *= c->weights[span + 1 - c->order + j];
    for (size_t j = 0; c->weights && j < c->order; j++) shares[j] /= total;
}

static void blend(const tsl_attribute *from, size_t first, const double *shares, size_t order,
                  float *to) {
    size_t size = (size_t)from->components, nearest = 0;
    const float *values = (const float *)from->data + first * size;
    for (size_t j = 1; j < order; j++) nearest = shares[j] > shares[nearest] ? j : nearest;
    memcpy(to, values + nearest * size, size * sizeof *to);
    for (size_t part = 0; part < size && from->meaning != TSL_INDEX; part++) {
        double sum = 0;
        for (size_t j = 0; j < order; j++) sum += shares[j] * values[j * size + part];
        to[part] = (float)sum;
    }
}

typedef struct columns {
    tsl_attribute from[TSL_MAX_ATTRIBUTES + 1];
    float *to[TSL_MAX_ATTRIBUTES + 1];
    size_t count;
} columns;

static void evaluate(const curve *c, size_t first, columns *all) {
    size_t left = c->spans;
    for (size_t span = c->order - 1; span < c->controls; span++) {
        if (c->spans && !has_length(c, span)) continue;
        size_t points = !c->spans ? 1 : --left ? c->steps : c->steps + 1;
        for (size_t step = 0; step < points; step++) {
            double shares[TSL_MAX_NURBS_ORDER];
            basis(c, span, (double)step / (double)c->steps, shares);
            for (size_t a = 0; a < all->count; all->to[a] += all->from[a].components, a++)
                blend(&all->from[a], first + span + 1 - c->order, shares, c->order, all->to[a]);
        }
    }
}

tsl_strands *tsl_nurbs_evaluate(tsl_scope *scope, const tsl_strands *controls, tsl_nurbs nurbs) {
    uint32_t *counts = TSL_NEW(scope, uint32_t, controls->count);
    tsl_nurbs cursor = nurbs;
    for (size_t i = 0; i < controls->count && !scope->context->status; i++) {
        curve c = next_curve(&cursor, tsl_points_in(controls, i));
        counts[i] = (uint32_t)(c.spans * c.steps + 1);
        if (!is_sound(&c))
            tsl_fail(scope->context, TSL_INVALID,
                     "curve %zu has impossible knots or weights; export it again", i + 1);
    }
    tsl_strands *hair = tsl_strands_like(scope, controls, counts, 0);
    if (!hair) return NULL;
    columns all = {{{.components = 3, .data = controls->positions}}, {&hair->positions->x}, 1};
    for (size_t a = 0; a < controls->attribute_count; a++) {
        const tsl_attribute *from = &controls->attributes[a];
        if (from->domain != TSL_PER_POINT) continue;
        all.from[all.count] = *from;
        all.to[all.count++] = tsl_attribute_add(scope, hair, from->name, TSL_PER_POINT,
                                                from->meaning, from->components);
    }
    TSL_SET(hair->base, TSL_NEW(scope, tsl_quat, hair->count));
    for (size_t i = 0; i < controls->count && !tsl_check(scope->context); i++) {
        curve c = next_curve(&nurbs, tsl_points_in(controls, i));
        evaluate(&c, controls->offsets[i], &all);
    }
    return scope->context->status || tsl_strands_finish(scope->context, hair) ? NULL : hair;
}
