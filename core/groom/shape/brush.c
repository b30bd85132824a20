// A stroke is a row of dabs along its path. Strands do not affect each other, so each takes all the
// strokes in turn while it is in cache, and most miss it by a glance at their bounds.
#include "groom/shape/brush.h"

#include "base/sort.h"
#include "geometry/mesh/distance.h"
#include "geometry/mesh/scalp.h"
#include "geometry/strands/match.h"
#include "geometry/strands/resample.h"
#include "groom/shape/walk.h"

enum { DABS_PER_RADIUS = 4, MOST_DABS = 20000, CHAIN_PASSES = 24, SLIDES = 4 };

static const float MARGIN = 0.001f; // metres between brushed hair and the skin, less near the root

typedef struct stroke {
    const tsl_stroke *given;
    const double *ids;
    tsl_vec3 *dabs;
    size_t count;
    tsl_box box;
    tsl_vec3 through; // a unit vector along which distance does not count, or zero
} stroke;

typedef struct brushing {
    const tsl_strands *hair, *rest, *start, *target;
    tsl_vec3 *positions, centre;
    const float *mask;
    const stroke *strokes;
    size_t count;
    tsl_body_space body; // with no mesh for hair that has no scalp
} brushing;

typedef struct lock {
    tsl_vec3 *points, *spare;
    const tsl_vec3 *original, *target;
    float *lengths, *arc;
    size_t count;
} lock;

static bool is_near(const stroke *with, tsl_box box) {
    return v3_largest(v3_max(v3_sub(box.min, with->box.max), v3_sub(with->box.min, box.max))) <=
           with->given->radius;
}

static float dab_distance(const stroke *with, size_t dab, tsl_vec3 point) {
    return v3_length(v3_reject(v3_sub(point, with->dabs[dab]), with->through));
}

static float falloff(const stroke *with, size_t dab, tsl_vec3 point) {
    return smoothstepf(0, 1, 1 - dab_distance(with, dab, point) / (float)with->given->radius);
}

// Gives each segment its length again, with its end as near as may be to where it was put.
static void restore_lengths(tsl_vec3 *points, const float *lengths, size_t first, size_t count) {
    for (size_t k = first; k < count; k++)
        points[k] = v3_madd(points[k - 1], v3_unit(v3_sub(points[k], points[k - 1]), v3(0, -1, 0)),
                            lengths[k]);
}

static void measure(const lock *own) {
    own->arc[0] = 0;
    for (size_t k = 1; k < own->count; k++)
        own->arc[k] =
            own->arc[k - 1] + (own->lengths[k] = v3_distance(own->points[k - 1], own->points[k]));
}

// The step of the same length that rises by at least `rise` along a unit normal.
static tsl_vec3 raised(tsl_vec3 step, float length, tsl_vec3 normal, float rise) {
    rise = minf(rise, length);
    tsl_vec3 aside = v3_unit(v3_reject(step, normal), v3_perpendicular(normal));
    return v3_madd(v3_scale(normal, rise), aside, sqrtf(maxf(length * length - rise * rise, 0)));
}

// Slides the points from `first` on out of the body, which each takes for a plane. Segments keep
// their lengths.
static void keep_out(const brushing *job, const lock *own, size_t first) {
    for (int slide = 0; job->body.mesh && slide < SLIDES; slide++) {
        size_t buried = own->count;
        for (size_t k = first; k < own->count; k += LANES) {
            vf3 points = vf3_zero();
            for (int lane = 0; lane < LANES; lane++)
                vf3_set(&points, lane, own->points[TSL_MIN(k + (size_t)lane, own->count - 1)]);
            tsl_distances found = tsl_distance_sample(
                job->body.mesh, TSL_MEDIUM, tsl_into_body(&job->body, points), vi_all(-1));
            for (size_t at = k; at < TSL_MIN(k + LANES, own->count); at++) {
                float depth = minf(MARGIN, 0.1f * own->arc[at]) - found.distance[at - k];
                if (depth > 0.1f * MARGIN) buried = TSL_MIN(buried, at);
                if (at < buried) continue;
                tsl_vec3 normal = vf3_lane(&found.normal, (int)(at - k)),
                         gap = v3_sub(own->points[at], own->points[at - 1]),
                         step = v3_scale(v3_unit(gap, normal), own->lengths[at]);
                float rise = v3_dot(gap, normal) + depth;
                if (v3_dot(step, normal) < rise)
                    step = raised(step, own->lengths[at], normal, rise);
                own->points[at] = v3_add(own->points[at - 1], step);
            }
        }
        if (buried == own->count) return;
        first = buried;
    }
}

static void rescale(const lock *own, float scale) {
    memcpy(own->spare, own->points, own->count * sizeof *own->points);
    for (size_t k = 1, cursor = 0; k < own->count; k++)
        own->points[k] = tsl_polyline_at(
            own->spare, own->count,
            tsl_index_at(own->arc, own->count, own->arc[k] * maxf(scale, 1e-3f), &cursor));
    measure(own);
}

// The distance from the root at which the strand first enters any dab.
static float first_contact(const lock *own, const stroke *with, float radius) {
    for (size_t k = 1; k < own->count; k++) {
        tsl_vec3 step = v3_reject(v3_sub(own->points[k], own->points[k - 1]), with->through),
                 way = v3_unit(step, v3(0, 0, 0));
        float least = INFINITY, span = v3_length(step);
        for (size_t i = 0; i < with->count; i++) {
            tsl_vec3 gap = v3_reject(v3_sub(with->dabs[i], own->points[k - 1]), with->through);
            float along = v3_dot(gap, way),
                  room = radius * radius - v3_dot(gap, gap) + along * along;
            if (room > 0 && along + sqrtf(room) > 0)
                least = minf(least, maxf(along - sqrtf(room), 0));
        }
        if (least <= span) return own->arc[k - 1] + own->lengths[k] * least / maxf(span, 1e-20f);
    }
    return own->arc[own->count - 1];
}

static void drag(const brushing *job, const lock *own, const stroke *with, float strength) {
    for (size_t i = 1; i < with->count; i++) {
        size_t moved = 0;
        for (size_t k = 1; k < own->count; k++) {
            float weight = falloff(with, i - 1, own->points[k]) * strength;
            own->points[k] =
                v3_madd(own->points[k], v3_sub(with->dabs[i], with->dabs[i - 1]), weight);
            if (!moved && weight > 0) moved = k;
        }
        if (!moved) continue;
        restore_lengths(own->points, own->lengths, moved, own->count);
        keep_out(job, own, moved);
    }
}

// The tools that act once on each point, by its nearest dab.
static void touch(const brushing *job, const lock *own, const stroke *with, float radius,
                  float strength) {
    tsl_brush_tool tool = (tsl_brush_tool)with->given->tool;
    tsl_vec3 *before = memcpy(own->spare, own->points, own->count * sizeof *own->points);
    float most = 0, drawn = 0;
    size_t moved = 0;
    for (size_t k = 1; k < own->count; k++) {
        size_t nearest = 0;
        tsl_vec3 seen = v3_reject(before[k], with->through);
        float least = INFINITY;
        for (size_t i = 0, count = is_near(with, (tsl_box){seen, seen}) ? with->count : 0;
             i < count; i++) {
            float distance = dab_distance(with, i, before[k]);
            if (distance < least) nearest = i, least = distance;
        }
        float weight = falloff(with, nearest, before[k]);
        // Dense hair is deep, so these tools keep their strength far from the middle.
        weight = (tool >= TSL_BRUSH_CLUMP ? minf(3 * weight, 1) : weight) * strength;
        most = maxf(most, weight);
        if (!moved && weight > 0) moved = k;
        tsl_vec3 step = v3_sub(before[k], before[k - 1]), way = step,
                 out = v3_sub(before[k], job->centre);
        if (most == 0 || tool == TSL_BRUSH_SCALE) continue;
        if (tool == TSL_BRUSH_PUSH || tool == TSL_BRUSH_PULL) {
            out.y = maxf(out.y, 0);
            float by = (tool == TSL_BRUSH_PULL ? 0.5f : -0.5f) * radius * weight;
            way = v3_sub(v3_madd(before[k], v3_unit(out, v3(0, 1, 0)), by), own->points[k - 1]),
            weight = 1;
        } else if (tool == TSL_BRUSH_RELAX) {
            way = v3_sub(before[TSL_MIN(k + 2, own->count - 1)], before[k > 3 ? k - 3 : 0]);
        } else if (tool == TSL_BRUSH_RECOMB) {
            way = v3_sub(own->original[k], own->original[k - 1]);
        } else if (tool == TSL_BRUSH_CLUMP) {
            drawn = minf(drawn + own->lengths[k] / (3 * radius), most); // which leaves no kink
            way = v3_sub(v3_lerp(before[k], own->target[k], drawn), own->points[k - 1]), weight = 1;
        } else if (tool == TSL_BRUSH_FRIZZ) {
            tsl_vec3 astray = v3_sub(own->target[k], own->original[k]);
            way = v3_sub(v3_madd(before[k], astray, weight), own->points[k - 1]), weight = 1;
        } else if (tool == TSL_BRUSH_SMOOTH) {
            way = v3_sub(own->target[k], own->target[k - 1]);
        } else if (with->count > 1) {
            way = v3_sub(with->dabs[TSL_MAX(nearest, 1)], with->dabs[TSL_MAX(nearest, 1) - 1]);
        }
        step = v3_unit(step, v3(0, -1, 0));
        own->points[k] =
            v3_madd(own->points[k - 1], v3_unit(v3_lerp(step, v3_unit(way, step), weight), step),
                    own->lengths[k]);
    }
    if (tool == TSL_BRUSH_SCALE && most > 0)
        rescale(own, lerpf(1, (float)with->given->scale, most));
    if (moved && tool != TSL_BRUSH_RECOMB) keep_out(job, own, moved);
}

static bool reaches(const stroke *with, const lock *own, uint32_t id) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t k = 0; k < own->count; k++)
        box = box_add(box, v3_reject(own->points[k], with->through));
    if (!is_near(with, box)) return false;
    if (with->given->ids < 0) return true;
    size_t low = 0, count = (size_t)with->given->ids;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (with->ids[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && with->ids[low] == id;
}

// Writes a strand that was changed at rest.
static void pose_strand(const tsl_strands *hair, size_t i, const tsl_vec3 *changed,
                        tsl_vec3 *positions) {
    size_t first = hair->offsets[i];
    for (size_t k = 0; k < tsl_points_in(hair, i); k++)
        positions[first + k] =
            !hair->rest
                ? changed[k]
                : v3_add(hair->positions[first + k],
                         quat_rotate(quat_mul(hair->base[i], quat_inverse(hair->rest->base[i])),
                                     v3_sub(changed[k], hair->rest->positions[first + k])));
}

static void brush_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const brushing *job = user;
    size_t most = job->hair->most_points;
    lock own = {TSL_NEW(scope, tsl_vec3, most), TSL_NEW(scope, tsl_vec3, most),
                .lengths = TSL_NEW(scope, float, most), .arc = TSL_NEW(scope, float, most)};
    for (size_t i = begin; own.arc && i < end; i++) {
        own.original = job->rest->positions + job->rest->offsets[i],
        own.count = tsl_points_in(job->rest, i);
        own.target = job->target->positions + job->rest->offsets[i];
        memcpy(own.points, job->start->positions + job->rest->offsets[i],
               own.count * sizeof *own.points);
        for (const stroke *with = job->strokes; with < job->strokes + job->count; with++) {
            float radius = (float)with->given->radius,
                  strength = (float)with->given->strength * job->mask[i];
            if (!(strength > 0) || !reaches(with, &own, job->hair->ids[i])) continue;
            measure(&own); // so that a stroke depends on nothing but the points before it
            float length = own.arc[own.count - 1];
            if (with->given->tool == TSL_BRUSH_COMB) {
                drag(job, &own, with, strength);
            } else if (with->given->tool == TSL_BRUSH_CUT) {
                float kept = first_contact(&own, with, radius);
                if (kept < length) rescale(&own, lerpf(1, kept / length, strength));
            } else {
                touch(job, &own, with, radius, strength);
            }
        }
        pose_strand(job->hair, i, own.points, job->positions);
    }
}

static stroke lay_dabs(tsl_scope *scope, const brushing *job, const tsl_stroke *given,
                       bool mirrored) {
    const tsl_dvec3 *path = (const tsl_dvec3 *)(given + 1);
    tsl_list dabs = {0};
    stroke made = {given, (const double *)(path + (size_t)given->points), .box = TSL_EMPTY_BOX};
    made.through = d3_between((tsl_dvec3){0}, given->through);
    if (mirrored) made.through.x = -made.through.x;
    for (size_t i = 0; i < (size_t)given->points && dabs.count <= MOST_DABS; i++) {
        tsl_vec3 to = d3_between(job->rest->origin, path[i]),
                 from = d3_between(job->rest->origin, path[i ? i - 1 : 0]);
        int steps = (int)clampf(
            ceilf(v3_distance(from, to) * DABS_PER_RADIUS / (float)given->radius), !i, MOST_DABS);
        for (int step = 1; step <= steps; step++) {
            tsl_vec3 dab = v3_lerp(from, to, (float)step / (float)steps);
            if (mirrored) dab.x = 2 * job->centre.x - dab.x;
            TSL_PUSH(scope, &dabs, tsl_vec3, dab);
            made.box = box_add(made.box, v3_reject(dab, made.through));
        }
    }
    if (dabs.count > MOST_DABS)
        tsl_fail(scope->context, TSL_INVALID, "a stroke is over %d radii long; check its units",
                 MOST_DABS / DABS_PER_RADIUS);
    made.dabs = dabs.items, made.count = dabs.count;
    return made;
}

tsl_status tsl_brush(tsl_context *context, const tsl_strands *hair,
                     const tsl_brush_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *brushed = tsl_strands_edit(scope, hair);
    if (options->so_far && (hair->rest || options->so_far->point_count != hair->point_count))
        return tsl_fail(context, TSL_INVALID, "the earlier strokes were on other hair");
    if (options->target && (hair->rest || options->target->point_count != hair->point_count))
        return tsl_fail(context, TSL_INVALID, "clump, frizz and smooth work on hair at rest");
    brushing job = {hair, tsl_at_rest(hair), options->so_far ? options->so_far : tsl_at_rest(hair),
                    options->target ? options->target : tsl_at_rest(hair),
                    .mask = tsl_field_sample(scope, options->mask, "mask", hair, TSL_PER_STRAND)};
    TSL_TRY(context->status);
    job.positions = brushed->positions, job.centre = tsl_cranium_of(job.rest).centre;
    if (!hair->scalp) job.centre.x = (float)-job.rest->origin.x;
    if (hair->scalp) {
        job.body = tsl_body_space_of(hair->scalp->mesh, job.rest);
        TSL_TRY(tsl_distance_prepare(context, job.body.mesh));
    }
    tsl_list strokes = {0}, ids = {0};
    const double *end = options->strokes + tsl_block_size(options->strokes) / sizeof(double);
    for (const double *at = options->strokes; at < end;) {
        const tsl_stroke *given = (const tsl_stroke *)at;
        for (int side = 0; side <= (given->mirror != 0); side++)
            TSL_PUSH(scope, &strokes, stroke, lay_dabs(scope, &job, given, side));
        at = (const double *)(given + 1) + 3 * (size_t)given->points;
        for (size_t i = 0; i < (size_t)TSL_MAX(given->ids, 0); i++, at++)
            TSL_PUSH(scope, &ids, double, *at);
    }
    tsl_expect_ids(scope, hair, ids.items, ids.count);
    job.strokes = strokes.items, job.count = strokes.count;
    tsl_parallel(context, hair->count, 256, brush_block, &job);
    return TSL_PUBLISH(context, out, brushed);
}

// Draws a point towards a target, as far as the chain of segments from the root allows.
static void pull_chain(const lock *own, size_t point, tsl_vec3 target) {
    measure(own);
    tsl_vec3 root = own->points[0];
    for (int pass = 0; point && pass < CHAIN_PASSES; pass++) {
        own->points[point] = target;
        for (size_t k = point; k > 1; k--)
            own->points[k - 1] = v3_madd(
                own->points[k], v3_unit(v3_sub(own->points[k - 1], own->points[k]), v3(0, 1, 0)),
                own->lengths[k]);
        own->points[0] = root;
        restore_lengths(own->points, own->lengths, 1, point + 1);
    }
    restore_lengths(own->points, own->lengths, point + 1, own->count);
}

tsl_status tsl_edit(tsl_context *context, const tsl_strands *hair, const tsl_edit_options *options,
                    tsl_strands **out) {
    TSL_SCOPE(scope, context);
    size_t count = tsl_block_size(options->edits) / sizeof *options->edits, lost = 0;
    tsl_strands *edited = tsl_strands_edit(scope, hair);
    tsl_map strand_of = tsl_map_new(scope, count ? hair->count : 0);
    lock own = {.lengths = TSL_NEW(scope, float, hair->most_points),
                .arc = TSL_NEW(scope, float, hair->most_points)};
    TSL_TRY(context->status);
    memcpy(edited->positions, hair->positions, hair->point_count * sizeof *hair->positions);
    for (uint32_t i = 0; count && i < hair->count; i++) tsl_map_add(&strand_of, hair->ids[i], i);
    for (const tsl_point_edit *edit = options->edits; edit < options->edits + count; edit++) {
        uint32_t i = tsl_map_find(&strand_of, (uint64_t)edit->id)->value;
        own.count = i == TSL_NONE ? 0 : tsl_points_in(hair, i);
        double point = edit->point < 0 ? (double)own.count + edit->point : edit->point - 1;
        if (point < 0 || point >= (double)own.count) {
            if (!lost++)
                tsl_warn(context,
                         "the edit to point %.0f of strand id %.0f, and any others whose point is "
                         "gone, are left out",
                         edit->point, edit->id);
            continue;
        }
        own.points = edited->positions + hair->offsets[i];
        tsl_vec3 offset = d3_between((tsl_dvec3){0}, edit->offset);
        if (hair->rest)
            offset =
                quat_rotate(quat_mul(hair->base[i], quat_inverse(hair->rest->base[i])), offset);
        tsl_vec3 target = v3_add(own.points[(size_t)point], offset);
        if (options->keep_length)
            pull_chain(&own, (size_t)point, target);
        else
            own.points[(size_t)point] = target;
    }
    return TSL_PUBLISH(context, out, edited);
}
