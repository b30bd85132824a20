// Poses control curves, eight at a time. To move its tip, a control is bent as a chain whose every
// joint turns as little as it can (damped least squares), which is how an elastic rod gives way to
// a force at its end.
#include "base/sort.h"
#include "geometry/strands/chase.h"
#include "geometry/strands/resample.h"
#include "geometry/strands/tile_frames.h"
#include "motion/direct/sculpt_steps.h"

enum { BENDS = 24 };

// The first root of tan x = x, and radians of bow for the square root of the span lost; 2 is exact.
static const float COLUMN = 4.4934f, BOW = 2.4f;

// Fractions of a control: over which scale and roll come in, and over which it joins a sketch.
static const float EASE = 0.2f, JOIN = 0.4f;

typedef struct posing {
    const tsl_sculpt_options *options;
    const tsl_quat *turns;
    const tsl_vec3 *targets; // for each point of the controls, or NULL
    const tsl_vec3 *moves;   // for each point of any control, or NULL
    const bool *chosen;      // for each control, or NULL for all
    tsl_control_edit *edits;
} posing;

// How far row k is from the still part of a control to its tip.
static float progress(const tsl_sculpt_options *options, size_t k, size_t rows) {
    return clampf(((float)k / (float)(rows - 1) - options->from) / (1 - options->from), 0, 1);
}

// Moves `p` as near to `targets` as its segments' lengths allow.
TSL_INLINE void fit(vf3 *p, const vf3 *targets, const vf3 *tangents, const vf *lengths,
                    size_t rows) {
    for (size_t k = 1; k < rows; k++) {
        vf3 axis = vf3_unit(vf3_sub(targets[k], targets[k - 1]), tangents[k - 1]);
        p[k] = vf3_add(p[k - 1], tsl_chase(p[k - 1], vf3_scale(axis, lengths[k - 1]),
                                           lengths[k - 1], targets[k], axis));
    }
}

// The force on the tip that would take it by `miss`, were the bend small.
TSL_INLINE vf3 tip_force(const vf3 *p, const vf *give, size_t rows, vf3 miss) {
    vf3 x = vf3_zero(), y = x, z = x;
    vf diagonal = vf_all(1e-12f), size = vf3_length(miss);
    for (size_t k = 0; k + 1 < rows; k++) {
        vf3 arm = vf3_sub(p[rows - 1], p[k]), weighted = vf3_scale(arm, give[k]);
        vf reach = vf3_length(arm);
        diagonal += give[k] * reach * (reach * 1.0001f + 0.5f * size);
        x = vf3_msub(x, weighted, arm.x), y = vf3_msub(y, weighted, arm.y);
        z = vf3_msub(z, weighted, arm.z);
    }
    vf scale = 1 / diagonal;
    x = vf3_scale(x, scale), y = vf3_scale(y, scale), z = vf3_scale(z, scale);
    x.x += 1, y.y += 1, z.z += 1;
    vf3 yz = vf3_cross(y, z);
    return vf3_scale(
        (vf3){vf3_dot(yz, miss), vf3_dot(vf3_cross(z, x), miss), vf3_dot(vf3_cross(x, y), miss)},
        scale / vf3_dot(x, yz));
}

TSL_INLINE void bend_to(vf3 *p, const vf *give, size_t rows, vf3 target) {
    vf3 tip = p[rows - 1], force = tip_force(p, give, rows, vf3_sub(target, tip));
    vf3 turn = vf3_zero(), before = p[0];
    for (size_t k = 0; k + 1 < rows; k++) {
        turn = vf3_madd(turn, vf3_cross(vf3_sub(tip, before), force), 0.5f * give[k]);
        vf3 step = vf3_sub(p[k + 1], before);
        vf3 twice = vf3_scale(vf3_cross(turn, step), 2 / (1 + vf3_dot(turn, turn)));
        before = p[k + 1];
        p[k + 1] = vf3_add(p[k], vf3_add(vf3_add(step, twice), vf3_cross(turn, twice)));
    }
}

// Left to itself, a control that must shorten its span would buckle to whichever side it happened
// to lean, and snap across as it swings. So it is first bowed away from the scalp, in the shape of
// a clamped column's first buckling mode and by a little more than a straight one would need.
TSL_INLINE void bow_out(const posing *job, const tsl_tile *tile, vf length, vf3 target) {
    size_t rows = tile->rows;
    vf3 *p = tile->p, chord = vf3_sub(p[rows - 1], p[0]), before = p[0];
    vf excess = vf_at_least(vf3_length(chord) - vf3_length(vf3_sub(target, p[0])), 0) /
                (length * (1 - job->options->from));
    vf turns = vf_at_most(BOW * excess / vf_sqrt(excess + 0.02f), 2) / (4 * TSL_PIF);
    vquat base = tsl_tile_frames(tile, tile->hair->base);
    vf3 first = vf3_unit(vf3_sub(p[1], p[0]), vquat_z(base)), out = vf3_add(vquat_z(base), first);
    vf upright = vf_smoothstep(5 * vf3_dot(first, vquat_z(base)) - 4); // so it has no outward side
    vf3 axis = vf3_unit(vf3_cross(chord, vf3_madd(out, vquat_x(base), upright)), vquat_x(base));
    for (size_t k = 1; k < rows; k++) {
        vf phase = vf_all(progress(job->options, k, rows) * COLUMN / (2 * TSL_PIF));
        vf half = turns * (vf_sin_turns(phase) + (vf_cos_turns(phase) - 1) / COLUMN);
        vquat turn = vquat_unit((vquat){vf3_scale(axis, vf_sin_turns(half)), vf_cos_turns(half)});
        vf3 step = vquat_rotate(turn, vf3_sub(p[k], before));
        before = p[k], p[k] = vf3_add(p[k - 1], step);
    }
}

TSL_INLINE void pull_tip(const posing *job, const tsl_tile *tile, const vf *lengths, vf *give,
                         vf3 by) {
    size_t rows = tile->rows;
    vf3 target = vf3_add(tile->p[rows - 1], by);
    vf length = vf_all(1e-20f);
    for (size_t k = 0; k < rows; k++) length += lengths[k];
    for (size_t k = 0; k < rows; k++)
        give[k] = lengths[k] / length * smoothstepf(0, 0.1f, progress(job->options, k + 1, rows));
    bow_out(job, tile, length, target);
    for (int round = 0; round < BENDS; round++) bend_to(tile->p, give, rows, target);
}

TSL_INLINE void pose(const posing *job, const tsl_tile *tile, const vf3 *tangents,
                     const vf *lengths, vf3 *targets) {
    const tsl_sculpt_options *options = job->options;
    size_t rows = tile->rows;
    vf3 *p = tile->p;
    vquat turn = options->space == TSL_ON_ROOTS ? tsl_tile_frames(tile, job->turns)
                                                : vquat_all(TSL_IDENTITY);
    vf3 tip = vquat_rotate(turn, vf3_all(options->tip));
    if (job->targets)
        tsl_tile_load(tile, &job->targets->x, 3, (vf *)targets);
    else
        memcpy(targets, p, rows * sizeof *p);
    for (size_t k = 0; job->moves && k < rows; k++)
        targets[k] = vf3_add(targets[k], vquat_rotate(turn, vf3_all(job->moves[k])));
    if (!options->keep_length) {
        for (size_t k = 0; k < rows; k++) {
            float t = progress(options, k, rows); // a cantilever's sag
            p[k] = vf3_madd(targets[k], tip, vf_all(0.5f * t * t * (3 - t)));
        }
        return;
    }
    if (job->targets || job->moves) fit(p, targets, tangents, lengths, rows);
    if (v3_length(options->tip) > 0) pull_tip(job, tile, lengths, (vf *)targets, tip);
}

// Each segment's turn is the one before it, changed the least that takes it to its new direction.
TSL_KERNEL(tsl_pose_controls_tile, tsl_tile *tile, const void *user) {
    const posing *job = user;
    size_t rows = tile->rows;
    vf3 *old = (vf3 *)tile->spare, *tangents = old + rows, *scratch = tangents + rows + 1;
    vf *lengths = (vf *)(scratch + rows + 1);
    memcpy(old, tile->p, rows * sizeof *old);
    tsl_tile_tangents(old, rows, vquat_z(tsl_tile_frames(tile, tile->hair->base)), tangents,
                      lengths);
    pose(job, tile, tangents, lengths, scratch);

    float *to[LANES];
    vf chosen;
    for (int lane = 0; lane < LANES; lane++) {
        to[lane] = &job->edits[tile->first[lane]].centre.x;
        chosen[lane] = !job->chosen || job->chosen[tile->strand[lane]];
    }
    vquat before = vquat_all(TSL_IDENTITY);
    for (size_t k = 0; k < rows; k++) {
        vf3 carried = vquat_rotate(before, tangents[k]), shift = vf3_sub(tile->p[k], old[k]);
        vquat after = vquat_unit(vquat_mul(
            vquat_between(carried, vf3_unit(tsl_segment(tile->p, rows, k), carried)), before));
        vf3 tangent = vf3_unit(vf3_add(tangents[k], tangents[k ? k - 1 : 0]), tangents[k]);
        float ease = smoothstepf(0, EASE, progress(job->options, k, rows));
        vf half = tsl_row(tile->in[1], k) * (ease / 720);
        vquat turn = vquat_unit(
            vquat_mul(k ? vquat_lerp(before, after, vf_all(0.5f)) : before,
                      (vquat){vf3_scale(tangent, vf_sin_turns(half)), vf_cos_turns(half)}));
        vf parts[] = {old[k].x,  old[k].y,  old[k].z,  (tsl_row(tile->in[0], k) - 1) * ease,
                      shift.x,   shift.y,   shift.z,   lengths[TSL_MIN(k, rows - 2)],
                      turn.v.x,  turn.v.y,  turn.v.z,  turn.w,
                      tangent.x, tangent.y, tangent.z, chosen};
        for (size_t at = 0; at < 16; at += 4) vf_store_across(to, 16 * k + at, parts + at);
        before = after;
    }
}

static tsl_vec3 *spread_moves(tsl_scope *scope, const tsl_sculpt_options *options, size_t points) {
    size_t count = tsl_block_size(options->move) / sizeof(tsl_dvec3);
    tsl_vec3 *moves = TSL_NEW(scope, tsl_vec3, points),
             *knots = TSL_ZEROED(scope, tsl_vec3, count + 3);
    if (!knots || !count) return NULL;
    for (size_t n = 0; n < count; n++)
        knots[n + 2] = d3_between((tsl_dvec3){0}, ((const tsl_dvec3 *)options->move)[n]);
    // Catmull-Rom, level at the root and straight on at the tip.
    knots[0] = knots[2], knots[count + 2] = v3_lerp(knots[count], knots[count + 1], 2);
    for (size_t k = 0; k < points; k++) {
        float index = progress(options, k, points) * (float)count;
        size_t n = TSL_MIN((size_t)index, count - 1);
        tsl_vec3 step = v3_sub(knots[n + 2], knots[n + 1]);
        tsl_span span = {knots[n + 1], step,
                         v3_madd(v3_scale(step, -1), v3_sub(knots[n + 2], knots[n]), 0.5f),
                         v3_madd(v3_scale(step, -1), v3_sub(knots[n + 3], knots[n + 1]), 0.5f)};
        moves[k] = tsl_span_point(&span, index - (float)n);
    }
    return moves;
}

// Lays a control along a strand of `to`, distance for distance, joining it from wherever it starts.
static void lay_along(const posing *job, const tsl_strands *controls, size_t control, size_t strand,
                      float *arc, tsl_vec3 *targets) {
    const tsl_sculpt_options *options = job->options;
    const tsl_strands *to = options->to, *rest = tsl_at_rest(controls);
    const tsl_vec3 *own = controls->positions + controls->offsets[control];
    size_t rows = controls->most_points, count = tsl_points_in(to, strand), cursor = 0, start = 0;
    bool rides = options->space == TSL_ON_ROOTS && !to->rest;
    const tsl_strands *anchor = rides ? rest : controls;
    tsl_vec3 shift = v3_sub(d3_between(anchor->origin, to->origin), tsl_root(anchor, control)), gap;
    tsl_strand_arcs(to, strand, arc);
    while (progress(options, start + 1, rows) == 0) start++;
    float distance = 0;
    for (size_t k = start; k < rows; k++) {
        if (k > start) distance += v3_distance(own[k - 1], own[k]);
        tsl_vec3 point = tsl_spline_at(to->positions + to->offsets[strand], count,
                                       tsl_index_at(arc, count, distance, &cursor));
        point = v3_add(
            own[0], quat_rotate(rides ? job->turns[control] : TSL_IDENTITY, v3_add(point, shift)));
        if (k == start) gap = v3_sub(own[k], point);
        targets[k] = v3_madd(point, gap, 1 - smoothstepf(0, JOIN, progress(options, k, rows)));
    }
}

static void find_targets(tsl_scope *scope, posing *job, const tsl_strands *controls) {
    const tsl_strands *to = job->options->to;
    const uint32_t *level = tsl_attribute_data(to, "control", TSL_PER_STRAND, 1);
    if (level && to->count && level[0] != (uint32_t)job->options->which.level)
        TSL_FAIL_MISSING(scope->context, "%s holds the controls of level %u; give that level",
                         job->options->to_name, level[0]);
    tsl_vec3 *targets =
        tsl_alloc_copy(scope, controls->positions, controls->point_count, sizeof *targets);
    bool *chosen = TSL_ZEROED(scope, bool, controls->count), any = false;
    tsl_map by_id = tsl_map_new(scope, to->count);
    float *arc = TSL_NEW(scope, float, to->most_points);
    for (uint32_t i = 0; arc && i < to->count; i++) tsl_map_add(&by_id, to->ids[i], i);
    for (size_t c = 0; arc && c < controls->count; c++) {
        size_t strand =
            to->count == 1 && !level ? 0 : tsl_map_find(&by_id, controls->ids[c])->value;
        if (strand == TSL_NONE) continue;
        any = chosen[c] = true;
        lay_along(job, controls, c, strand, arc, targets + controls->offsets[c]);
    }
    if (!any)
        TSL_FAIL_MISSING(
            scope->context,
            "%s has no strand with the id of a chosen group; give one curve, or controls",
            job->options->to_name);
    job->targets = targets, job->chosen = chosen;
}

tsl_control_edit *tsl_pose_controls(tsl_scope *scope, const tsl_strands *controls,
                                    const tsl_quat *turns, const tsl_sculpt_options *options) {
    posing job = {options, turns, .edits = tsl_control_edits_new(scope, controls)};
    if (options->to) find_targets(scope, &job, controls);
    if (options->move) job.moves = spread_moves(scope, options, controls->most_points);
    if (scope->context->status) return NULL;
    tsl_tile_pass pass = {TSL_PICK(tsl_pose_controls_tile),
                          &job,
                          {{"scale", options->scale}, {"roll", options->roll}},
                          .spare = 13};
    return tsl_tile_run(scope->context, controls, &pass, NULL) ? NULL : job.edits;
}
