#include "geometry/strands/cubic.h"

#include "base/threads.h"

#include <string.h>

typedef double d4 __attribute__((vector_size(32)));

// One strand's normal equations, which have three bands on each side of the diagonal.
typedef struct fit {
    size_t points, spans;
    d4 *basis;             // for each point, the weights of four controls
    double (*band)[4];     // for each control, its row of L D L' from the diagonal leftwards
    d4 *values, *controls; // what is fitted, and the result
} fit;

static fit fit_new(tsl_scope *scope, size_t most) {
    return (fit){.basis = TSL_NEW(scope, d4, most),
                 tsl_alloc(scope, most + 3, sizeof(d4)),
                 TSL_NEW(scope, d4, most),
                 TSL_NEW(scope, d4, most + 3)};
}

static size_t most_spans(size_t points) { return TSL_MAX(points, 2) - 1; }
static size_t span_of(const fit *it, size_t k) {
    return TSL_MIN(k * it->spans / most_spans(it->points), it->spans - 1);
}
static double weight_of(const fit *it, size_t k) { return k && k + 1 < it->points ? 1 : 1e5; }

static void add_row(fit *it, size_t first, d4 row, double weight) {
    for (size_t a = 0; a < 4; a++)
        for (size_t b = 0; b <= a; b++) it->band[first + a][a - b] += weight * row[a] * row[b];
}

// A slight cost on bending settles the controls that the points leave free.
static void factor(fit *it, size_t points, size_t spans) {
    it->points = points, it->spans = spans;
    memset(it->band, 0, (spans + 3) * sizeof *it->band);
    for (size_t k = 0; k < points; k++) {
        size_t span = span_of(it, k);
        double t = (double)(k * spans) / (double)most_spans(points) - (double)span, s = 1 - t;
        it->basis[k] =
            (d4){s * s * s, 4 + t * t * (3 * t - 6), 4 + s * s * (3 * s - 6), t * t * t} / 6;
        add_row(it, span, it->basis[k], weight_of(it, k));
    }
    double stiffness = spans < most_spans(points) ? 1e-4 : 1e-7;
    for (size_t i = 0; i < spans; i++) add_row(it, i, (d4){1, -2, 1, 0}, stiffness);
    add_row(it, spans - 1, (d4){0, 1, -2, 1}, stiffness);
    for (size_t i = 0; i < spans + 3; i++)
        for (size_t reach = TSL_MIN(i, 3), d = reach + 1; d--;) {
            for (size_t e = d + 1; e <= reach; e++)
                it->band[i][d] -= it->band[i][e] * it->band[i - d][e - d] * it->band[i - e][0];
            if (d) it->band[i][d] /= it->band[i - d][0];
        }
}

static void solve(fit *it) {
    size_t count = it->spans + 3;
    d4 *x = memset(it->controls, 0, count * sizeof *x), root = it->values[0];
    for (size_t k = 0; k < it->points; k++)
        for (size_t a = 0, span = span_of(it, k); a < 4; a++)
            x[span + a] += (it->values[k] - root) * (it->basis[k][a] * weight_of(it, k));
    for (size_t i = 0; i < count; i++)
        for (size_t d = 1; d <= TSL_MIN(i, 3); d++) x[i] -= x[i - d] * it->band[i][d];
    for (size_t i = count; i--;) {
        x[i] /= it->band[i][0];
        for (size_t d = 1; d < 4 && i + d < count; d++) x[i] -= x[i + d] * it->band[i + d][d];
    }
    for (size_t i = 0; i < count; i++) x[i] += root;
}

static double size_of(d4 a) { return sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]); }

// The worst error, as a multiple of what is allowed. The fourth component is the width.
static double excess(const fit *it, double tolerance) {
    double worst = 0, widest = 1e-12, width = 0;
    for (size_t k = 0; k < it->points; k++) {
        const d4 *c = it->controls + span_of(it, k), w = it->basis[k];
        d4 miss = c[0] * w[0] + c[1] * w[1] + c[2] * w[2] + c[3] * w[3] - it->values[k];
        double bend = fmax(size_of(c[0] - 2 * c[1] + c[2]), size_of(c[1] - 2 * c[2] + c[3]));
        worst = TSL_MAX(worst, size_of(miss) + bend / 128); // a quarter span's bow from its chord
        widest = TSL_MAX(widest, it->values[k][3]), width = TSL_MAX(width, fabs(miss[3]));
    }
    return TSL_MAX(worst / tolerance, 10 * width / widest);
}

typedef struct fitting {
    const tsl_strands *hair;
    uint32_t *spans;
    float tolerance;
    tsl_strands *fitted;
} fitting;

static void raise_spans(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const fitting *job = user;
    const tsl_strands *hair = job->hair;
    tsl_reader widths = tsl_width_reader(hair);
    fit it = fit_new(scope, hair->most_points);
    for (size_t i = begin; it.controls && i < end; i++) {
        size_t points = tsl_points_in(hair, i), spans = TSL_MAX(job->spans[i], 1);
        for (size_t k = 0, at = hair->offsets[i]; k < points; k++, at++)
            it.values[k] = (d4){hair->positions[at].x, hair->positions[at].y, hair->positions[at].z,
                                *tsl_read(widths, i, at)};
        // With nearly a span for each point the fit would ripple, so it then has one for each.
        while (6 * spans <= 5 * (points - 1)) {
            factor(&it, points, spans), solve(&it);
            for (size_t j = 0; j < spans + 3; j++)
                it.controls[j][3] = TSL_MAX(it.controls[j][3], 0);
            double over = excess(&it, job->tolerance);
            if (over <= 1) break;
            spans += 1 + (size_t)((double)spans * clampf((float)sqrt(sqrt(over)) - 1.2f, 0, 1));
        }
        job->spans[i] = (uint32_t)(6 * spans <= 5 * (points - 1) ? spans : most_spans(points));
    }
}

static tsl_status check_count(tsl_context *context, const tsl_strands *hair,
                              const uint32_t *spans) {
    if (tsl_block_size(spans) == hair->count * sizeof *spans) return TSL_OK;
    return tsl_fail(context, TSL_INVALID, "the number of strands changes; keep it constant");
}

tsl_status tsl_cubic_spans(tsl_context *context, const tsl_strands *hair,
                           const tsl_cubic_spans_options *options, uint32_t **out) {
    TSL_SCOPE(scope, context);
    if (options->spans) TSL_TRY(check_count(context, hair, options->spans));
    fitting job = {hair, TSL_ZEROED(scope, uint32_t, hair->count), options->tolerance};
    if (job.spans && options->spans) memcpy(job.spans, options->spans, tsl_block_size(job.spans));
    tsl_parallel(context, hair->count, 256, raise_spans, &job);
    return TSL_PUBLISH(context, out, job.spans);
}

// Labels take the nearest point's value, and no width or colour is negative.
static void fit_attribute(fit *it, const tsl_attribute *from, size_t first, float *out) {
    size_t size = (size_t)from->components;
    const float *values = (const float *)from->data + first * size;
    bool floor = strcmp(from->name, "width") == 0 || strcmp(from->name, "color") == 0;
    for (size_t k = 0; k < it->points; k++)
        for (size_t c = 0; c < 4; c++) it->values[k][c] = c < size ? values[k * size + c] : 0;
    if (from->meaning != TSL_INDEX) solve(it);
    for (size_t j = 0; j < it->spans + 3; j++, out += size) {
        size_t knot = TSL_MIN(TSL_MAX(j, 1) - 1, it->spans);
        memcpy(out, values + (knot * (it->points - 1) + it->spans / 2) / it->spans * size,
               4 * size);
        for (size_t c = 0; c < size && from->meaning != TSL_INDEX; c++)
            out[c] = (float)(floor ? TSL_MAX(it->controls[j][c], 0) : it->controls[j][c]);
    }
}

static void fit_strands(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const fitting *job = user;
    const tsl_strands *hair = job->hair, *fitted = job->fitted;
    const tsl_attribute places = {"", .components = 3, .data = hair->positions};
    fit it = fit_new(scope, hair->most_points);
    for (size_t i = begin; it.controls && i < end; i++) {
        size_t first = hair->offsets[i], to = fitted->offsets[i];
        factor(&it, tsl_points_in(hair, i), tsl_points_in(fitted, i) - 3);
        fit_attribute(&it, &places, first, &fitted->positions[to].x);
        for (size_t a = 0; a < hair->attribute_count; a++)
            if (hair->attributes[a].domain == TSL_PER_POINT)
                fit_attribute(&it, hair->attributes + a, first,
                              (float *)fitted->attributes[a].data +
                                  to * hair->attributes[a].components);
    }
}

tsl_status tsl_cubic_fit(tsl_context *context, const tsl_strands *hair, const uint32_t *spans,
                         tsl_strands **out) {
    TSL_SCOPE(scope, context);
    TSL_TRY(check_count(context, hair, spans));
    uint32_t *counts = TSL_NEW(scope, uint32_t, hair->count);
    for (size_t i = 0; counts && i < hair->count; i++)
        counts[i] = 3 + TSL_MAX(TSL_MIN(spans[i], most_spans(tsl_points_in(hair, i))), 1);
    fitting job = {hair, .fitted = counts ? tsl_strands_like(scope, hair, counts, 0) : NULL};
    for (const tsl_attribute *a = hair->attributes; a < hair->attributes + hair->attribute_count;
         a++)
        if (a->domain == TSL_PER_POINT && !context->status)
            tsl_attribute_add(scope, job.fitted, a->name, a->domain, a->meaning, a->components);
    tsl_parallel(context, hair->count, 256, fit_strands, &job);
    return TSL_PUBLISH(context, out, job.fitted);
}
