// Finding ropes from shape alone. A tube starts on one strand. By turns it takes the strands that
// stay inside it, and moves to their middle and their size: a principal curve (Hastie and Stuetzle
// 1989). It stops growing only on a bundle with air round it, which is a rope if its strands cross.
#include "game/forms/forms.h"

#include "base/threads.h"
#include "game/cards/locks.h"
#include "geometry/strands/resample.h"

#include <string.h>

enum { POINTS = TSL_AXIS_POINTS, BEYOND = 12, BINS = POINTS + 2 * BEYOND };
enum { SAMPLED = 12000, MOST_FAILURES = 16, FEW = 64, MANY = 600 };

static const float REACH = 1.45f;     // of a rope's radius, within which a strand is in it
static const float MOST_BEND = 0.21f; // more is a coil, or one ply of a plait
static const float PACKED =
    5; // a thick rope's share of the strands, over its radius squared in the head's
static const float THINNEST = 0.025f, THIN = 0.11f, THICKEST = 0.4f; // in radii of the head

// How far a point is past the plane that stands square on the axis at one of its points.
static float past(const tsl_vec3 *axis, int k, tsl_vec3 point) {
    int before = TSL_MAX(k - 1, 0), after = TSL_MIN(k + 1, POINTS - 1);
    return v3_dot(v3_sub(point, axis[k]), v3_sub(axis[after], axis[before])) *
           (float)(3 - after + before);
}

float tsl_rope_place(const tsl_rope_axis *rope, tsl_vec3 point, float near, tsl_vec3 *offset) {
    const tsl_vec3 *axis = rope->axis;
    int k = (int)clampf(near, 0, POINTS - 2);
    float least = INFINITY;
    for (int i = 1; near < 0 && i < POINTS - 1; i += 4) {
        tsl_vec3 gap = v3_sub(point, axis[i]);
        if (v3_dot(gap, gap) < least) least = v3_dot(gap, gap), k = i;
    }
    float behind = past(axis, k, point), ahead = past(axis, k + 1, point);
    while (k + 2 < POINTS && ahead > 0) behind = ahead, ahead = past(axis, ++k + 1, point);
    while (k > 0 && behind < 0) ahead = behind, behind = past(axis, --k, point);
    float share = behind > ahead ? behind / (behind - ahead) : 0;
    *offset = v3_sub(point, v3_lerp(axis[k], axis[k + 1], share));
    return (float)k + share;
}

// What the points of a rope's strands add up to at one place on its axis.
typedef struct bin {
    tsl_vec3 offset, way;
    float weight, squares;
} bin;

typedef struct finding {
    const tsl_strands *hair;
    tsl_forms *forms;
    const uint32_t *sample;
    size_t count;
    float *fits; // of each sampled strand, to its rope so far
    tsl_box *boxes;
    tsl_vec3 *probes;
} finding;

static tsl_box box_of(const tsl_rope_axis *rope) {
    tsl_box box = TSL_EMPTY_BOX;
    for (int k = 0; k < POINTS; k++) box = box_add(box, rope->axis[k]);
    tsl_vec3 margin = v3_scale(v3(1, 1, 1), 2 * REACH * rope->radius);
    return (tsl_box){v3_sub(box.min, margin), v3_add(box.max, margin)};
}

// The point by which a strand is first tried against a rope.
static tsl_vec3 probe_of(const tsl_strands *hair, size_t strand) {
    return hair->positions[hair->offsets[strand] + tsl_points_in(hair, strand) * 3 / 4];
}

static bool holds(const tsl_box *box, tsl_vec3 point) {
    return v3_largest(v3_max(v3_sub(box->min, point), v3_sub(point, box->max))) <= 0;
}

// How well a strand keeps to a rope, or 0 if it is not in it. It may come from anywhere, and go on
// past the axis's end, but may not leave by the side. It is added to `bins` by `weight`.
static float fit_to(const tsl_rope_axis *rope, const tsl_strands *hair, size_t strand,
                    uint32_t *joins, bin *bins, float weight) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    size_t count = tsl_points_in(hair, strand);
    tsl_vec3 offset, probe = probe_of(hair, strand);
    float reach = REACH * rope->radius, place = tsl_rope_place(rope, probe, -1, &offset);
    if (v3_length(offset) > 1.2f * reach) return 0;
    float inside = 0, fit = 0, outside = 0, since = 0, length = 0, step = tsl_rope_step(rope);
    for (size_t k = count - 1; k > 0 && since < 0.1f * (float)count + 1; k--) {
        place = tsl_rope_place(rope, points[k], maxf(place, 0), &offset);
        float distance = v3_length(offset), beyond = maxf(-place, place - POINTS + 1);
        if (!(beyond < BEYOND - 1 && beyond * step < 3 * reach)) continue;
        since++;
        if (distance > reach) continue;
        tsl_vec3 way = v3_sub(points[k], points[k - 1]);
        if (place * step >= 0.5f * rope->radius || step == 0 || inside == 0) *joins = (uint32_t)k;
        inside++, fit += 1 - 0.5f * distance / reach, outside += since - 1, since = 0;
        length += v3_length(way);
        if (!bins) continue;
        bin *own = &bins[(int)(place + BEYOND + 0.5f)];
        float mass = weight * v3_length(way);
        *own = (bin){v3_madd(own->offset, offset, mass), v3_madd(own->way, way, weight),
                     own->weight + mass, own->squares + distance * distance * mass};
    }
    bool keeps = inside > 0.27f * (float)count && outside < 0.2f * inside;
    return keeps && length > (step > 0 ? maxf(4 * rope->radius, 9 * step) : 0) ? fit / (float)count
                                                                               : 0;
}

static bool is_thick(const finding *job, const tsl_rope_axis *rope) {
    return rope->radius > THIN * job->forms->cranium.radius;
}

// Radians that the axis turns in a length of one radius, on average.
static float bend_of(const tsl_rope_axis *rope) {
    float sum = 0, step = tsl_rope_step(rope);
    for (int k = 1; k < POINTS - 1; k++)
        sum += 2 * v3_distance(rope->axis[k], v3_lerp(rope->axis[k - 1], rope->axis[k + 1], 0.5f));
    return sum / (POINTS * step * step) * rope->radius;
}

static void lay_axis(tsl_rope_axis *rope, tsl_vec3 *line, size_t count, float blur) {
    float arc[BINS],
        step = tsl_space_evenly(line, count, 1, arc, rope->axis, NULL, POINTS) / POINTS;
    tsl_smooth_vectors(rope->axis, POINTS,
                       (int)minf(2 * blur * blur / (step * step + 1e-12f), 99) + 1);
    memcpy(line, rope->axis, sizeof rope->axis);
    tsl_space_evenly(line, POINTS, 1, arc, rope->axis, NULL, POINTS);
}

// Moves a rope to the middle of `most` of its strands, and gives it their radius. The axis starts
// where they cross by `weave`. Returns how much they do so on the whole, or -1 if there are few.
static float settle(const finding *job, tsl_rope_axis *rope, size_t most, float weave) {
    bin bins[BINS] = {0}, all = {0};
    tsl_box box = box_of(rope);
    size_t members = 0, count = 0;
    for (uint32_t i = 0, joins; i < job->count && members < most; i++) {
        if (!holds(&box, job->probes[i])) continue;
        float fit = fit_to(rope, job->hair, job->sample[i], &joins, NULL, 0);
        if (fit <= job->fits[i]) continue;
        fit_to(rope, job->hair, job->sample[i], &joins, bins,
               is_thick(job, rope) ? 1 : fit * fit * fit),
            members++;
    }
    float heaviest = 0, straight = 0, step = tsl_rope_step(rope);
    for (int k = 0; k < BINS; k++) heaviest = maxf(heaviest, bins[k].weight);
    int ahead = (int)minf(1.5f * rope->radius / maxf(step, 1e-9f), BEYOND);
    tsl_vec3 line[BINS];
    for (int k = 0; k < BINS; k++) {
        bin own = bins[k];
        if (!(own.weight > (weave > 0 && count ? 0.01f : 0.06f) * heaviest)) continue;
        // Hair also crosses where it fans in to a tie, and there the rope gains weight quickly.
        if (weave > 0 && !count &&
            (1 - v3_length(own.way) / own.weight < weave ||
             own.weight < 0.5f * bins[TSL_MIN(k + ahead, BINS - 1)].weight))
            continue;
        tsl_vec3 at = k < BEYOND ? v3_lerp(rope->axis[0], rope->axis[1], (float)(k - BEYOND))
                                 : tsl_polyline_at(rope->axis, POINTS, (float)(k - BEYOND));
        line[count++] = v3_madd(at, own.offset, 1 / own.weight);
        all.weight += own.weight, straight += v3_length(own.way);
        all.squares += own.squares - v3_dot(own.offset, own.offset) / own.weight;
    }
    if (members < 6 || count < (step > 0 ? 8 : 1)) return -1;
    rope->radius = (step > 0 ? 1.5f : 1.3f) * sqrtf(maxf(all.squares, 0) / all.weight);
    if (step > 0) lay_axis(rope, line, count, 0.9f * rope->radius);
    for (int k = 0; step == 0 && k < POINTS; k++) rope->axis[k] = line[0];
    return 1 - straight / all.weight;
}

// A bun is hair whose ends are far longer than the ball that holds them.
static bool grow_bun(const finding *job, const tsl_vec3 *points, size_t count,
                     tsl_rope_axis *rope) {
    tsl_box box = TSL_EMPTY_BOX;
    float length = 0, crossing = 0;
    for (size_t k = count / 2 + 1; k < count; k++)
        box = box_add(box, points[k]), length += v3_distance(points[k - 1], points[k]);
    float size = rope->radius = v3_largest(box_size(box));
    if (!(size > 0.25f * job->forms->cranium.radius && length > 2.6f * size)) return false;
    for (int k = 0; k < POINTS; k++) rope->axis[k] = box_centre(box);
    for (int round = 0; round < 4 && crossing >= 0; round++) crossing = settle(job, rope, MANY, 0);
    return crossing > 0.6f && rope->radius < 1.2f * size;
}

static bool grow_rope(const finding *job, const tsl_vec3 *points, size_t count, float weave,
                      tsl_vec2 radii, tsl_rope_axis *rope) {
    tsl_vec3 line[BINS];
    float length = 0, head = job->forms->cranium.radius;
    float tried = rope->radius = radii.x;
    for (int round = 0, age = 0; round < 48 && rope->radius < radii.y; round++) {
        for (int k = 0; !age && k < POINTS; k++)
            line[k] = tsl_polyline_at(points, count, (float)(count - 1) * (float)k / (POINTS - 1));
        if (!age++) lay_axis(rope, line, POINTS, 1.5f * rope->radius);
        float radius = rope->radius, before = length, crossing = settle(job, rope, FEW, 0);
        length = tsl_rope_step(rope) * (POINTS - 1);
        if (crossing < weave) { // nothing, or a lock: it may be one ply of something thicker
            tried = rope->radius = maxf(tried, rope->radius) * 1.4f, age = 0;
        } else if (age > 2 && fabsf(rope->radius / radius - 1) < 0.025f &&
                   length < before + radius) {
            settle(job, rope, MANY, 0), settle(job, rope, MANY, 0.7f * weave);
            return bend_of(rope) < MOST_BEND && length > maxf(7 * rope->radius, 0.5f * head) &&
                   rope->radius > 0.7f * THINNEST * head;
        }
    }
    return false;
}

// Gives a rope the strands that it fits best, unless it is a known one again. Thin ropes may lie
// against each other, but a thick one has air round it. Returns its strands' mean fit, or 0.
static float claim(const finding *job, const tsl_rope_axis *rope, float *fits) {
    tsl_rope_axis wider = *rope;
    wider.radius *= 1.5f;
    tsl_box box = box_of(&wider);
    bool thick = is_thick(job, rope);
    float all = 0, gained = 0, squares = 0, inside = 0, around = 0;
    for (uint32_t i = 0, joins; i < job->count; i++) {
        fits[i] = 0;
        if (!holds(&box, job->probes[i])) continue;
        float fit = fits[i] = fit_to(rope, job->hair, job->sample[i], &joins, NULL, 0);
        if (thick && i % 4 == 0)
            inside += fit > 0,
                around += fit_to(&wider, job->hair, job->sample[i], &joins, NULL, 0) > 0;
        all += fit * fit * fit, squares += fit * fit;
        if (fit > (thick ? 9 : 1.25f) * job->fits[i]) gained += fit * fit * fit;
    }
    // Ringlets cross too, but are mostly air.
    float area =
        rope->radius * rope->radius / (job->forms->cranium.radius * job->forms->cranium.radius);
    if (thick && tsl_rope_step(rope) > 0 && 4 * inside < PACKED * area * (float)job->count)
        return 0;
    if (!(gained > (thick ? 0.8f : 0.4f) * all) || around > 1.3f * inside) return 0;
    return all / squares;
}

static void find_ropes(tsl_scope *scope, finding *job, float weave) {
    tsl_forms *forms = job->forms;
    float head = forms->cranium.radius, *fits = TSL_NEW(scope, float, job->count);
    bool *settled = TSL_ZEROED(scope, bool, job->count);
    for (size_t i = 0, failures = 0; i < job->count && !tsl_check(scope->context); i++) {
        if (failures >= MOST_FAILURES + forms->rope_count / 2 ||
            forms->rope_count == TSL_MOST_ROPES)
            break;
        const tsl_vec3 *points = job->hair->positions + job->hair->offsets[job->sample[i]];
        size_t count = tsl_points_in(job->hair, job->sample[i]);
        if (settled[i] || forms->strands[job->sample[i]].pile) continue;
        tsl_rope_axis *rope = &forms->ropes[forms->rope_count];
        // Among many ropes, another bundle of their size is one too.
        float usual = forms->rope_count > 11 ? (rope[-1].radius + forms->ropes->radius) / 2 : 0;
        bool found = usual > 0 && grow_rope(job, points, count, weave / 2,
                                            (tsl_vec2){0.9f * usual, 1.5f * usual}, rope);
        if (!found && (usual == 0 || failures < 2 * MOST_FAILURES))
            found = grow_bun(job, points, count, rope) ||
                    grow_rope(job, points, count, weave,
                              (tsl_vec2){THINNEST * head, THICKEST * head}, rope);
        float mean = found ? claim(job, rope, fits) : 0;
        failures += mean == 0;
        if (mean == 0) continue;
        job->boxes[forms->rope_count++] = box_of(rope);
        for (size_t k = 0; k < job->count; k++)
            job->fits[k] = maxf(job->fits[k], fits[k]), settled[k] |= fits[k] > 0.8f * mean;
    }
}

static void join_ropes(tsl_context *context, void *user, size_t begin, size_t end) {
    const finding *job = user;
    for (size_t i = begin; i < end; i++) {
        struct tsl_strand_form *own = &job->forms->strands[i];
        float best = 0;
        for (uint32_t r = 0, joins; r < job->forms->rope_count; r++) {
            if (!holds(&job->boxes[r], probe_of(job->hair, i))) continue;
            float fit = fit_to(&job->forms->ropes[r], job->hair, i, &joins, NULL, 0);
            if (fit > best) best = fit, own->rope = r + 1, own->joins = joins;
        }
    }
}

// A few small bundles are only wisps, and a rope may have lost its strands to later ones.
static void drop_wisps(finding *job) {
    tsl_forms *forms = job->forms;
    size_t sizes[TSL_MOST_ROPES + 1] = {0}, small = 0, count = job->hair->count, kept = 0;
    for (size_t i = 0; i < count; i++) sizes[forms->strands[i].rope]++;
    for (size_t r = 1; r <= forms->rope_count; r++) small += 25 * sizes[r] < count ? sizes[r] : 0;
    size_t fewest = 10 * small < count ? count / 25 : small / forms->rope_count / 8 + 1;
    sizes[0] = 0;
    for (size_t r = 1; r <= forms->rope_count; r++)
        if ((sizes[r] = sizes[r] < fewest ? 0 : ++kept))
            forms->ropes[kept - 1] = forms->ropes[r - 1];
    forms->rope_count = kept;
    for (size_t i = 0; i < count; i++)
        forms->strands[i].rope = (uint32_t)sizes[forms->strands[i].rope];
}

void tsl_find_ropes(tsl_scope *scope, const tsl_strands *hair, float weave, tsl_forms *forms) {
    finding job = {hair,
                   forms,
                   forms->sample,
                   TSL_MIN(hair->count, SAMPLED),
                   TSL_ZEROED(scope, float, SAMPLED),
                   TSL_NEW(scope, tsl_box, TSL_MOST_ROPES),
                   TSL_NEW(scope, tsl_vec3, SAMPLED)};
    for (size_t i = 0; job.probes && i < job.count; i++)
        job.probes[i] = probe_of(hair, job.sample[i]);
    find_ropes(scope, &job, weave);
    if (forms->rope_count && !tsl_parallel(scope->context, hair->count, 512, join_ropes, &job))
        drop_wisps(&job);
}

void tsl_cut_chunks(tsl_scope *scope, const tsl_strands *hair, size_t count, tsl_forms *forms) {
    tsl_curve_features *shapes = TSL_ZEROED(scope, tsl_curve_features, hair->count);
    float *arc = TSL_NEW(scope, float, hair->most_points);
    for (size_t i = 0; arc && i < hair->count; i++)
        tsl_space_evenly(hair->positions + hair->offsets[i], tsl_points_in(hair, i), 1, arc,
                         (tsl_vec3 *)shapes[i].at, NULL, TSL_SHAPE_STATIONS);
    tsl_clusters clusters = tsl_cluster(scope, shapes, hair->count, TSL_MIN(count, TSL_MOST_ROPES));
    for (size_t c = 0; c < clusters.count; c++) {
        tsl_rope_axis *rope = &forms->ropes[forms->rope_count++];
        tsl_vec3 line[POINTS] = {0}, own[POINTS];
        for (uint32_t m = clusters.offsets[c], n = 1; m < clusters.offsets[c + 1]; m++, n++) {
            uint32_t strand = clusters.members[m];
            forms->strands[strand] = (struct tsl_strand_form){
                (uint32_t)forms->rope_count, (uint32_t)TSL_MIN(tsl_points_in(hair, strand) / 4, 3)};
            tsl_space_evenly(hair->positions + hair->offsets[strand], tsl_points_in(hair, strand),
                             1.05f, arc, own, NULL, POINTS);
            for (int k = 0; k < POINTS; k++) line[k] = v3_lerp(line[k], own[k], 1 / (float)n);
            rope->radius =
                lerpf(rope->radius, v3_distance(own[POINTS / 2], line[POINTS / 2]), 1 / (float)n);
        }
        rope->radius = maxf(1.2f * rope->radius, THINNEST * forms->cranium.radius);
        lay_axis(rope, line, POINTS, 0.5f * rope->radius);
        // Baby hairs cluster into patches that are wider than they are long.
        if (tsl_rope_step(rope) * POINTS > 3 * rope->radius) continue;
        for (uint32_t m = clusters.offsets[c]; m < clusters.offsets[c + 1]; m++)
            forms->strands[clusters.members[m]].rope = 0;
        forms->rope_count--;
    }
}
