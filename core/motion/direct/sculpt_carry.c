// Carries strands with their posed controls. Point k of n goes with the place k / n along its
// control, which is where it was averaged, or else walks along the control to stay abreast of it.
#include "motion/direct/sculpt_steps.h"

#include "geometry/strands/frames.h"
#include "motion/direct/carry.h"

// Guides have their frames turned with their controls, since other hair is carried in them. That
// doubles the cost, so unless it is rolled, denser hair defers its frames as other edits do.
enum { DENSE_POINTS = 200000 };

// The fraction of its length over which a finer control makes for its place. Were it to go there
// at once it would kink, and pinch its clump. It goes sooner where it is swollen or rolled.
static const float CATCH_UP = 0.125f;

typedef struct carrying {
    const tsl_control_edit *edits;
    const uint32_t *group_of;
    size_t stations;
    const tsl_sculpt_options *options;
    float *twist;             // to fill, for strands
    tsl_control_edit *handed; // to fill, for controls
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
TSL_INLINE vi send(const carrying *job, const tsl_tile *tile, tsl_deform_rows to, vf *swells) {
    vi group = (vi)tsl_tile_indices(tile, job->group_of), member = vi_less(vi_all(-1), group);
    const float *controls[LANES];
    for (int lane = 0; lane < LANES; lane++)
        controls[lane] = &job->edits[(size_t)(group & member)[lane] * job->stations].centre.x;
    vf stride = ((float)job->stations - 1) / vf_at_least(vf_from(tile->last), 1);
    bool aligned = !vi_bits(vi_less(tile->last, vi_all((int32_t)job->stations - 1))) &&
                   tile->rows == job->stations && !job->options->abreast;
    vf index = vf_all(0);
    bool swells_at_all = !tsl_field_is(job->options->scale, 1);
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
        to.turns[k] = turn, swells[k] = own.swell;
        vf3 offset = vf3_sub(tile->p[k], own.centre);
        vf3 swollen = swells_at_all
                          ? vf3_madd(offset, vf3_reject(offset, own.tangent), own.swell * amount)
                          : offset;
        to.targets[k] = vf3_add(
            tile->p[k], vf3_madd(vf3_sub(vquat_rotate(turn, swollen), offset), own.shift, amount));
        to.axes[k] = vquat_rotate(turn, own.tangent);
    }
    return changed;
}

// The same as tsl_sculpt_tile, for hair whose frames are left to follow its points.
TSL_KERNEL(tsl_sculpt_points_tile, tsl_tile *tile, const void *user) {
    const carrying *job = user;
    size_t rows = tile->rows;
    vf3 *p = tile->p, *spare = (vf3 *)tile->spare, before = p[0], at = before;
    tsl_deform_rows to = {spare, spare + rows, (vquat *)(spare + 2 * rows)};
    tsl_tile_prefetch(tile, tile->hair->positions, 3);
    vi changed = send(job, tile, to, (vf *)(to.turns + rows));
    for (size_t k = 1; vi_bits(changed) && k < rows; k++) {
        vf3 step = vf3_sub(p[k], before);
        vquat turn = vquat_lerp(to.turns[k - 1], to.turns[k], vf_all(k > 1 ? 0.5f : 1));
        at = !job->options->keep_length
                 ? to.targets[k]
                 : vf3_add(at, tsl_chase(at, vquat_rotate(turn, step), vf3_length(step),
                                         to.targets[k], to.axes[k]));
        before = p[k], p[k] = vf3_select(changed, at, before);
    }
}

TSL_KERNEL(tsl_sculpt_tile, tsl_tile *tile, const void *user) {
    const carrying *job = user;
    tsl_deform_rows carriage = tsl_deform_rows_in(tile);
    vi changed = send(job, tile, carriage, carriage.scratch);
    tsl_tile_prefetch(tile, tile->hair->positions, 3);
    tsl_carry(tile, carriage, changed, job->options->keep_length, job->twist);
}

// A control turns as its parent did there, and then the least that fits its own new direction.
TSL_KERNEL(tsl_hand_down_tile, tsl_tile *tile, const void *user) {
    const carrying *job = user;
    size_t rows = tile->rows;
    tsl_deform_rows carriage = tsl_deform_rows_in(tile);
    vf3 *old = (vf3 *)(tile->spare + TSL_DEFORM_ROWS * rows), *tangents = old + rows;
    memcpy(old, tile->p, rows * sizeof *old);
    memcpy(tangents, carriage.tangents, rows * sizeof *old);
    vi changed = send(job, tile, carriage, carriage.scratch);
    vf3 end = old[0];
    for (size_t k = 1; k < rows; k++) {
        vquat turn = vquat_lerp(carriage.turns[k - 1], carriage.turns[k], vf_all(k > 1 ? 0.5f : 1));
        vf3 step = vquat_rotate(turn, vf3_sub(old[k], old[k - 1]));
        vf asked = vf_abs(carriage.scratch[k]) + vf_abs(vf3_dot(turn.v, carriage.axes[k]));
        vf gain = vf_at_most(1 / (CATCH_UP * (float)rows) + 2 * asked, 1);
        vf3 target = vf3_lerp(vf3_add(end, step), carriage.targets[k], gain);
        end = carriage.targets[k] =
            vf3_add(end, tsl_chase(end, step, carriage.lengths[k - 1], target, carriage.axes[k]));
    }
    tsl_carry(tile, carriage, changed, false, NULL);
    float *to[LANES];
    for (int lane = 0; lane < LANES; lane++) to[lane] = &job->handed[tile->first[lane]].centre.x;
    for (size_t k = 0; k < rows; k++) {
        size_t before = k ? k - 1 : 0;
        vf3 tangent = vf3_unit(vf3_add(tangents[before], tangents[k]), tangents[k]);
        vf3 carried = vquat_rotate(carriage.turns[k], tangent);
        vf3 now = vf3_unit(vf3_add(carriage.tangents[before], carriage.tangents[k]), carried);
        edit own = {old[k],
                    carriage.scratch[k],
                    vf3_sub(tile->p[k], old[k]),
                    carriage.lengths[TSL_MIN(k, rows - 2)],
                    k ? vquat_mul(vquat_between(carried, now), carriage.turns[k])
                      : carriage.turns[k],
                    tangent,
                    vf_keep(changed, vf_all(1))};
        for (size_t at = 0; at < 16; at += 4)
            vf_store_across(to, 16 * k + at, (const vf *)&own + at);
    }
}

tsl_control_edit *tsl_control_edits_new(tsl_scope *scope, const tsl_strands *controls) {
    tsl_control_edit *edits = TSL_NEW(scope, tsl_control_edit, controls->point_count + 1);
    if (edits) edits[controls->point_count] = (tsl_control_edit){0}; // read, at a weight of 0
    return edits;
}

tsl_control_edit *tsl_hand_down(tsl_scope *scope, const tsl_strands *controls,
                                tsl_edited_groups parents, const tsl_sculpt_options *options) {
    carrying job = {parents.edits, parents.of_strand, parents.stations, options,
                    .handed = tsl_control_edits_new(scope, controls)};
    tsl_tile_pass pass = {TSL_PICK(tsl_hand_down_tile),
                          &job,
                          {{"mask", tsl_field_constant(scope, 1)}},
                          .spare = TSL_DEFORM_ROWS + 6,
                          .ignores_arc = true};
    if (scope->context->status) return NULL;
    return tsl_tile_run(scope->context, controls, &pass, NULL) ? NULL : job.handed;
}

tsl_status tsl_carry_strands(tsl_context *context, const tsl_strands *hair,
                             tsl_edited_groups groups, const tsl_sculpt_options *options,
                             tsl_strands **out) {
    TSL_SCOPE(scope, context);
    carrying job = {groups.edits, groups.of_strand, groups.stations, options};
    tsl_strands *made = tsl_strands_edit(scope, hair);
    TSL_TRY(context->status);
    if (hair->point_count < DENSE_POINTS || !tsl_field_is(options->roll, 0))
        tsl_frames_set(made, job.twist = TSL_NEW(scope, float, hair->point_count));
    TSL_TRY(context->status);
    tsl_tile_pass pass = {job.twist ? TSL_PICK(tsl_sculpt_tile) : TSL_PICK(tsl_sculpt_points_tile),
                          &job,
                          {{"mask", options->which.mask}},
                          .spare = TSL_DEFORM_ROWS,
                          .ignores_arc = true};
    tsl_strands read = *hair; // only a field needs the rest pose, which is as much again to load
    if (options->which.mask->kind == TSL_FIELD_CONSTANT) read.rest = NULL;
    tsl_tile_run(context, &read, &pass, made->positions);
    return TSL_PUBLISH(context, out, made);
}
