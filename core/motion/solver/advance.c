// Takes a state through its steps: the serial work between steps, and one parallel pass for each.
#include "motion/solver/step.h"

// Links are renewed and shadows cast about this many times a second.
static const float UPKEEP_RATE = 30;
static const float SHADOW_LAG = 0.1f; // seconds

static bool is_cut(const tsl_step *step, tsl_dvec3 origin, tsl_quat base) {
    const tsl_state *state = step->state;
    const tsl_step_inputs *inputs = step->inputs;
    float limit = state->moving ? inputs->cut_distance : inputs->first_cut_distance,
          turn = inputs->cut_angle;
    float surprise = v3_distance(d3_between(state->origin, origin), state->shift);
    return (limit > 0 && surprise > limit) ||
           (turn > 0 && fabsf(quat_dot(base, state->base)) < 1 - turn * turn / 8);
}

static tsl_box hair_bounds(const tsl_step *step) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < step->rows.span_count; i++) box = box_join(box, step->bounds[i]);
    return box;
}

#define EACH_STRIP(context, step, name)                                       \
    tsl_parallel(context, (step)->rows.span_count, (step)->rows.wide ? 2 : 4, \
                 (step)->rows.wide ? TSL_PICK_WIDE(name) : TSL_PICK(name), step)

static tsl_quat carry(tsl_context *context, tsl_step *step, const tsl_strands *before,
                      const tsl_strands *after) {
    tsl_rows_store_nodes(context, &step->rows, step->state);
    tsl_quat jump = tsl_state_carry(step->rods, before, after, step->state);
    tsl_rows_load_nodes(context, &step->rows, step->state);
    return jump;
}

// Makes any teleport, and moves the state's origin to the new lead root.
static tsl_passage pass(tsl_context *context, tsl_step *step) {
    const tsl_step_inputs *inputs = step->inputs;
    tsl_state *state = step->state;
    tsl_quat base = tsl_lead_base(step->rods, inputs->hair);
    tsl_passage passage = {state->origin, tsl_lead_root(step->rods, inputs->hair),
                           quat_unit(quat_mul(base, quat_inverse(state->base))), TSL_IDENTITY};
    if (inputs->before) {
        passage.jump = carry(context, step, inputs->before, inputs->after);
        passage.jumped = true;
    }
    if (is_cut(step, passage.to, base)) {
        tsl_warn(
            context,
            "the roots jump %.3g m and %.0f degrees at %.6g s, so the hair was carried along; "
            "if that is a cut, list its time in 'teleports'",
            v3_length(d3_between(state->origin, passage.to)),
            tsl_atan2(sqrtf(maxf(1 - passage.turn.w * passage.turn.w, 0)), fabsf(passage.turn.w)) *
                360 / TSL_PI,
            inputs->seconds);
        passage.jump = quat_mul(carry(context, step, NULL, inputs->hair), passage.jump);
        passage.jumped = true;
        state->origin = d3_offset(state->origin, v3_scale(state->shift, -1));
    }
    if (passage.jumped) EACH_STRIP(context, step, tsl_publish_block);
    passage.hair = hair_bounds(step);
    state->shift = d3_between(state->origin, passage.to);
    state->origin = passage.to, state->base = base;
    return passage;
}

static void move_obstacles(tsl_scope *scope, const tsl_step *step, const tsl_step_inputs *before,
                           const tsl_passage *passage) {
    const tsl_state *state = step->state;
    for (size_t i = 0; i < state->collider_count; i++)
        tsl_obstacle_move(scope, &step->obstacles[i], before->colliders[i],
                          step->inputs->colliders[i], passage);
    for (size_t i = 0; i < state->grab_count; i++) {
        tsl_obstacle *grab = &step->obstacles[state->collider_count + i];
        tsl_obstacle_move(scope, grab, before->grabs[i], step->inputs->grabs[i], passage);
        grab->catching |= !state->steps;
    }
}

static bool same_shape(const tsl_strands *a, const tsl_strands *b) {
    return a == b ||
           (a && b && !memcmp(a->positions, b->positions, a->point_count * sizeof(tsl_vec3)));
}

// Whether anything acts on the hair otherwise than a step ago. Steady travel does not count.
static bool is_disturbed(const tsl_step *step, const tsl_step_inputs *before, tsl_vec3 last_shift) {
    const tsl_step_inputs *inputs = step->inputs;
    const tsl_state *state = step->state;
    for (const tsl_obstacle *it = step->obstacles;
         it < step->obstacles + state->collider_count + state->grab_count; it++)
        if (it->deforming || it->unrest > 0 || v3_length(it->drift.shift) > 1e-6f ||
            it->shape->closed)
            return true;
    for (size_t i = 0; inputs->against && inputs->against[i]; i++)
        if (inputs->against[i]->point_count != before->against[i]->point_count ||
            !same_shape(inputs->against[i], before->against[i]))
            return true;
    return step->wind_count || inputs->material != before->material ||
           v3_distance(inputs->gravity, before->gravity) > 0 ||
           v3_distance(state->shift, last_shift) > 1e-6f ||
           !same_shape(inputs->hair, before->hair) || !same_shape(inputs->target, before->target);
}

// In a pre-roll gravity starts as the groom or the earlier state had it, and turns to where the
// shot has it.
static void set_gravity(tsl_step *step) {
    const tsl_step_inputs *inputs = step->inputs;
    step->gravity = inputs->gravity;
    if (inputs->preroll == 0) return;
    tsl_quat first =
        inputs->from ? inputs->from->base : tsl_lead_base(step->rods, step->rods->hair);
    tsl_quat posed = quat_mul(step->state->base, quat_inverse(first));
    step->gravity = quat_rotate(quat_nlerp(posed, TSL_IDENTITY, tsl_preroll_blend(inputs->preroll)),
                                inputs->gravity);
}

static tsl_status upkeep(tsl_context *context, const tsl_step *step) {
    const tsl_state *state = step->state;
    uint64_t every = (uint64_t)maxf(1 / (UPKEEP_RATE * step->dt) + 0.5f, 1);
    if (state->steps % every) return context->status;
    if (state->link_slots) TSL_TRY(tsl_hair_contacts_renew(context, step));
    float interval = (float)every * step->dt;
    if (!(step->inputs->wind_shadow > 0 && step->wind_count)) return TSL_OK;
    TSL_TRY(tsl_rows_store_nodes(context, &step->rows, step->state));
    TSL_TRY(tsl_shadow_wind(context, step, state->steps ? interval / (interval + SHADOW_LAG) : 1));
    return tsl_rows_load_nodes(context, &step->rows, step->state);
}

static tsl_status take_step(tsl_scope *scope, tsl_step *step, const tsl_step_inputs *before) {
    tsl_context *context = scope->context;
    const tsl_step_inputs *inputs = step->inputs;
    tsl_state *state = step->state;
    TSL_TRY(tsl_step_inputs_match(context, step->rods, inputs));
    state->timing.index++;
    if (!state->row_count) return TSL_OK;
    TSL_TRY(tsl_rows_set_material(context, &step->rows, inputs->material));
    tsl_vec3 last_shift = state->shift;
    tsl_passage passage = pass(context, step);
    move_obstacles(scope, step, before, &passage);
    set_gravity(step);
    step->winds = tsl_winds_from(scope, inputs->winds, &step->wind_count);
    step->launching = !state->moving && inputs->preroll == 0;
    TSL_TRY(context->status);
    state->calm = is_disturbed(step, before, last_shift) ? 0 : state->calm + 1;
    step->asleep = inputs->sleep_end > 0 ? smoothstepf(inputs->sleep_start, inputs->sleep_end,
                                                       (float)state->calm * step->dt)
                                         : 0;
    TSL_TRY(upkeep(context, step));
    TSL_SCOPE(passing, context);
    if (step->rows.groomed_densities && !tsl_rows_store_nodes(context, &step->rows, state))
        step->volume = tsl_hair_volume_new(passing, step, passage.jumped ? NULL : before->against);
    TSL_TRY(EACH_STRIP(context, step, tsl_step_block));
    if (step->diverged != TSL_NONE)
        return tsl_fail(
            context, TSL_DIVERGED,
            "strand %u diverged at %.6g s; shorten 'step', or soften what acts on it then",
            step->diverged + 1, inputs->seconds);
    tsl_mark *written = step->next_marks;
    step->next_marks = step->marks, step->marks = written;
    state->moving |= step->launching;
    state->steps++;
    return TSL_OK;
}

// An edge's mark is read with the one a row before it, even by a link that has no partner.
static tsl_mark *new_marks(tsl_scope *scope, const tsl_state *state) {
    tsl_mark *marks = TSL_NEW(scope, tsl_mark, (state->row_count + 1) * LANES);
    return marks ? (tsl_mark *)memset(marks, 0, LANES * sizeof *marks) + LANES : NULL;
}

tsl_status tsl_state_advance(tsl_context *context, const tsl_rest_shape *rest_shape,
                             const tsl_state *state, const tsl_step_inputs *const *schedule,
                             tsl_state **out) {
    TSL_SCOPE(scope, context);
    bool marked = state->link_slots;
    for (size_t i = 0; schedule[i]; i++) marked |= schedule[i]->material->has_tethers;
    const tsl_rods *rods = rest_shape->rods;
    tsl_step step = {rods,
                     rest_shape,
                     schedule[0],
                     tsl_alloc(scope, tsl_block_size(state), 1),
                     .dt = (float)state->timing.step,
                     .obstacles =
                         TSL_ZEROED(scope, tsl_obstacle, state->collider_count + state->grab_count),
                     .marks = marked ? new_marks(scope, state) : NULL,
                     .next_marks = marked ? new_marks(scope, state) : NULL,
                     .bounds = TSL_NEW(scope, tsl_box, rods->batch_count),
                     .diverged = TSL_NONE};
    const vf *densities = step.inputs->against && step.inputs->against[0]
                              ? tsl_hair_volume_groomed(scope, rods, step.inputs->against_rest)
                              : NULL;
    TSL_TRY(context->status);
    step.rows = tsl_rows_of(scope, rest_shape, state, step.state, densities);
    TSL_TRY(tsl_rows_set_material(context, &step.rows, step.inputs->material));
    TSL_TRY(EACH_STRIP(context, &step, tsl_publish_block));
    for (size_t i = 1; schedule[i]; i++) {
        step.inputs = schedule[i];
        TSL_TRY(take_step(scope, &step, schedule[i - 1]));
    }
    tsl_rows_store(context, &step.rows, step.state);
    tsl_state_keep_body(step.inputs->body, step.state);
    return TSL_PUBLISH(context, out, step.state);
}
