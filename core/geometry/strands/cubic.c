#include "geometry/strands/cubic.h"

#include "base/threads.h"
#include "geometry/strands/stretch.h"

#include <string.h>

typedef double d4 __attribute__((vector_size(32)));

// One strand's normal equations, which have three bands on each side of the diagonal.
typedef struct fit {
    size_t points, spans;
    float *places;         // of those points, as fractional indices in the strand
    d4 *basis;             // for each point, the weights of four controls
    double (*band)[4];     // for each control, its row of L D L' from the diagonal leftwards
    d4 *values, *controls; // what is fitted, and the result
} fit;

static fit fit_new(tsl_scope *scope, size_t points) {
    size_t most = 2 * points + 3;
    return (fit){.places = TSL_NEW(scope, float, most),
                 TSL_NEW(scope, d4, most),
                 tsl_alloc(scope, most, sizeof(d4)),
                 TSL_NEW(scope, d4, most),
                 TSL_NEW(scope, d4, most)};
}

// The curve would swing out beside a segment that is much longer than its neighbour, so such a
// segment is divided. That at most doubles the points, and is the same in every pose.
static void choose_points(fit *it, const tsl_strands *hair, size_t strand) {
    const tsl_vec3 *p = tsl_at_rest(hair)->positions + hair->offsets[strand];
    size_t last = tsl_points_in(hair, strand) - 1;
    float mean = tsl_strand_length(tsl_at_rest(hair), strand) / (float)TSL_MAX(last, 1);
    it->points = 0;
    for (size_t k = 0; k < last; k++) {
        float beside = minf(k ? v3_distance(p[k - 1], p[k]) : INFINITY,
                            k + 1 < last ? v3_distance(p[k + 1], p[k + 2]) : INFINITY);
        size_t pieces =
            1 + (size_t)(v3_distance(p[k], p[k + 1]) / (maxf(2 * beside, 1.01f * mean) + 1e-20f));
        for (size_t j = 0; j < pieces; j++)
            it->places[it->points++] = (float)k + (float)j / (float)pieces;
    }
    it->places[it->points++] = (float)last;
}

// Reads `size` components into `values`, from the component `first` on.
static void load(fit *it, const float *from, size_t stride, size_t first, size_t size) {
    for (size_t k = 0; k < it->points; k++) {
        const float *at = from + (size_t)it->places[k] * stride,
                    t = it->places[k] - floorf(it->places[k]);
        for (size_t c = 0; c < 4 - first; c++)
            it->values[k][first + c] = c >= size ? 0
                                       : t > 0   ? lerpf(at[c], at[stride + c], t)
                                                 : at[c];
    }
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
static void factor(fit *it, size_t spans) {
    size_t points = it->points;
    it->spans = spans;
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
        choose_points(&it, hair, i);
        size_t points = it.points, spans = TSL_MAX(job->spans[i], 1);
        load(&it, &hair->positions[hair->offsets[i]].x, 3, 0, 3);
        load(&it, tsl_read(widths, i, hair->offsets[i]), widths.per_point, 3, 1);
        // With nearly a span for each point the fit would ripple, so it then has one for each.
        while (6 * spans <= 5 * (points - 1)) {
            factor(&it, spans), solve(&it);
            for (size_t j = 0; j < spans + 3; j++)
                it.controls[j][3] = TSL_MAX(it.controls[j][3], 0);
            double over = excess(&it, job->tolerance);
            if (over <= 1) break;
            spans += 1 + (size_t)((double)spans * clampf((float)sqrt(sqrt(over)) - 1.2f, 0, 1));
        }
        spans = 6 * spans <= 5 * (points - 1) ? spans : most_spans(points);
        job->spans[i] = TSL_MAX(job->spans[i], (uint32_t)spans);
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

// Labels take a nearby point's value, and no width or colour is negative.
static void fit_attribute(fit *it, const tsl_attribute *from, size_t first, float *out) {
    size_t size = (size_t)from->components;
    const float *values = (const float *)from->data + first * size;
    bool floor = strcmp(from->name, "width") == 0 || strcmp(from->name, "color") == 0;
    if (from->meaning != TSL_INDEX) load(it, values, size, 0, size), solve(it);
    for (size_t j = 0; j < it->spans + 3; j++, out += size) {
        size_t near = TSL_MIN(TSL_MAX(j, 1) - 1, it->spans) * (it->points - 1) / it->spans;
        memcpy(out, values + (size_t)it->places[near] * size, size * sizeof *out);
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
        choose_points(&it, hair, i), factor(&it, tsl_points_in(fitted, i) - 3);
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
        counts[i] = 3 + TSL_MAX(TSL_MIN(spans[i], 2 * tsl_points_in(hair, i)), 1);
    fitting job = {hair, .fitted = counts ? tsl_strands_like(scope, hair, counts, 0) : NULL};
    for (const tsl_attribute *a = hair->attributes; a < hair->attributes + hair->attribute_count;
         a++)
        if (a->domain == TSL_PER_POINT && !context->status)
            tsl_attribute_add(scope, job.fitted, a->name, a->domain, a->meaning, a->components);
    tsl_parallel(context, hair->count, 256, fit_strands, &job);
    return TSL_PUBLISH(context, out, job.fitted);
}
