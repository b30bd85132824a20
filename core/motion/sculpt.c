// Carries strands with their posed controls. Point k of n goes with the place k / n along its
// control, which is where it was averaged, or else walks along the control to stay abreast of it.
#include "motion/sculpt.h"

#include "geometry/frames.h"
#include "geometry/resample.h"
#include "motion/carry.h"

typedef struct carrying {
    const tsl_control_edit *edits;
    const uint32_t *group_of;
    size_t stations;
    const tsl_sculpt_options *options;
    float *twist;
} carrying;

// A tsl_control_edit for each lane.
typedef struct edit {
    vf3 centre;
    vf swell;
    vf3 shift;
    vf spacing;
    vquat turn;
    vf3 tangent;
    vf chosen;
} edit;

TSL_INLINE edit edit_at(const carrying *job, const float *const *controls, vf index, bool aligned,
                        size_t k) {
    vf parts[16], next[16];
    if (aligned) {
        for (size_t at = 0; at < 16; at += 4) vf_load_across(controls, 16 * k + at, parts + at);
    } else {
        vi whole = vi_truncate(index);
        const float *from[LANES];
        for (int lane = 0; lane < LANES; lane++) from[lane] = controls[lane] + 16 * whole[lane];
        for (size_t at = 0; at < 16; at += 4)
            vf_load_across(from, at, parts + at), vf_load_across(from, 16 + at, next + at);
        for (size_t at = 0; at < 15; at++)
            parts[at] = vf_lerp(parts[at], next[at], index - vf_from(whole));
    }
    edit found;
    memcpy(&found, parts, sizeof found);
    return found;
}

// Where each point is sent, how it turns, and which way its control then runs. Returns the lanes
// that change at all.
TSL_INLINE vi send(const carrying *job, const tsl_tile *tile, vf3 *targets, vquat *turns,
                   vf3 *axes) {
    vi group = (vi)tsl_tile_indices(tile, job->group_of), member = vi_less(vi_all(-1), group);
    const float *controls[LANES];
    for (int lane = 0; lane < LANES; lane++)
        controls[lane] = &job->edits[(size_t)(group & member)[lane] * job->stations].centre.x;
    vf stride = ((float)job->stations - 1) / vf_at_least(vf_from(tile->last), 1);
    bool aligned = !vi_bits(vi_less(tile->last, vi_all((int32_t)job->stations - 1))) &&
                   tile->rows == job->stations && !job->options->abreast;
    vf index = vf_all(0);
    vi changed = vi_all(0);
    for (size_t k = 0; k < tile->rows; k++) {
        edit own = edit_at(job, controls, vf_at_most(index, (float)job->stations - 1), aligned, k);
        vf3 next = tile->p[TSL_MIN(k + 1, tile->rows - 1)];
        if (job->options->abreast) {
            vf ahead = vf3_dot(vf3_sub(next, own.centre), own.tangent) / (own.spacing + 1e-12f);
            index = vf_clamp(index + vf_max(vf_min(ahead, 3 * stride), -stride), 0,
                             (float)job->stations - 1);
        } else {
            index = stride * (float)(int)(k + 1);
        }
        vf amount = vf_keep(member, vf_clamp(tsl_row(tile->in[0], k), 0, 1) * own.chosen);
        changed |= vf_above(amount, 0);
        vquat turn = vquat_lerp(vquat_all(TSL_IDENTITY), own.turn, amount);
        if (vi_bits(vf_above(amount, 0) & vf_below(amount, 1))) turn = vquat_unit(turn);
        turns[k] = turn;
        vf3 offset = vf3_sub(tile->p[k], own.centre);
        vf3 swollen = vf3_madd(offset, vf3_reject(offset, own.tangent), own.swell * amount);
        targets[k] = vf3_add(
            tile->p[k], vf3_madd(vf3_sub(vquat_rotate(turn, swollen), offset), own.shift, amount));
        axes[k] = vquat_rotate(turn, own.tangent);
    }
    return changed;
}

TSL_KERNEL(tsl_sculpt_tile, tsl_tile *tile, const void *user) {
    const carrying *job = user;
    tsl_carriage carriage = tsl_carriage_in(tile);
    vi changed = send(job, tile, carriage.targets, carriage.turns, carriage.axes);
    tsl_tile_prefetch(tile, tile->hair->positions, 3);
    tsl_carry(tile, carriage, changed, job->options->keep_length, job->twist);
}

static bool is_empty(const tsl_sculpt_options *options) {
    bool moves = v3_length(options->tip) > 0;
    for (size_t n = 0; n < tsl_block_size(options->move) / sizeof *options->move; n++)
        moves |= options->move[n] != 0;
    return tsl_field_is(options->which.mask, 0) ||
           (!moves && !options->to && tsl_field_is(options->scale, 1) &&
            tsl_field_is(options->roll, 0));
}

// Passes each control through a few evenly spaced points of itself.
static void simplify(tsl_scope *scope, tsl_strands *controls, size_t points) {
    size_t stations = controls->most_points;
    tsl_vec3 *knots = TSL_NEW(scope, tsl_vec3, points);
    float stride = (float)(stations - 1) / (float)(points - 1);
    for (size_t c = 0; knots && c < controls->count; c++) {
        tsl_vec3 *line = controls->positions + c * stations;
        for (size_t n = 0; n < points; n++)
            knots[n] = tsl_polyline_at(line, stations, (float)n * stride);
        for (size_t k = 1; k + 1 < stations; k++)
            line[k] = tsl_spline_at(knots, points, (float)k / stride);
    }
}

static tsl_strands *controls_of(tsl_scope *scope, const tsl_strands *hair, const tsl_groups *groups,
                                const tsl_sculpt_options *options, tsl_quat *turns) {
    size_t stations = tsl_average_points(hair);
    tsl_strands *controls = tsl_average(scope, hair, groups, stations, turns);
    if (!controls) return NULL;
    if (options->points > 1 && options->points < stations)
        simplify(scope, controls, options->points);
    // Fields read the controls at rest, and may tell them apart by their level's attribute.
    tsl_level_set(scope->context, controls, TSL_MAX(options->which.level, 1), controls->ids);
    if (hair->rest && (options->to || options->scale->kind != TSL_FIELD_CONSTANT ||
                       options->roll->kind != TSL_FIELD_CONSTANT))
        TSL_SET(controls->rest, tsl_average(scope, hair->rest, groups, stations, NULL));
    return controls;
}

tsl_status tsl_sculpt(tsl_context *context, const tsl_strands *hair,
                      const tsl_sculpt_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_selection which = options->which;
    if (which.level) which.mask = NULL; // a level's controls are the same whatever the mask
    tsl_groups groups = tsl_find_groups(scope, hair, which);
    if (!groups.count || is_empty(options)) return TSL_PUBLISH(context, out, hair);
    tsl_quat *turns = TSL_NEW(scope, tsl_quat, groups.count);
    const tsl_strands *controls = controls_of(scope, hair, &groups, options, turns);
    TSL_TRY(context->status);
    carrying job = {tsl_pose_controls(scope, controls, turns, options), groups.of_strand,
                    controls->most_points, options, TSL_NEW(scope, float, hair->point_count)};
    tsl_strands *made = tsl_strands_edit(scope, hair);
    TSL_TRY(context->status);
    tsl_frames_set(made, job.twist);
    tsl_tile_pass pass = {TSL_PICK(tsl_sculpt_tile),
                          &job,
                          {{"mask", options->which.mask}},
                          .spare = TSL_CARRIAGE_ROWS,
                          .ignores_arc = true};
    tsl_strands read = *hair; // only a field needs the rest pose, which is as much again to load
    if (options->which.mask->kind == TSL_FIELD_CONSTANT) read.rest = NULL;
    tsl_tile_run(context, &read, &pass, made->positions);
    return TSL_PUBLISH(context, out, made);
}
