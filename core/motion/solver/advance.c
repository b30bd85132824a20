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

static tsl_box hair_bounds(const tsl_state *state) {
    vf3 low = vf3_all(TSL_EMPTY_BOX.min), high = vf3_all(TSL_EMPTY_BOX.max);
    for (size_t row = 0; row < state->row_count; row++) {
        vf3 p = tsl_nodes(state)[row].position;
        low = vf3_min(low, p), high = vf3_max(high, p);
    }
    return vf3_bounds(low, high);
}

static void write_marks(const tsl_step *step) {
    for (size_t b = 0; step->marks && b < step->rods->batch_count; b++)
        TSL_PICK(tsl_marks_write)(step, &step->rods->batches[b], step->marks);
}

// Makes any teleport, and moves the state's origin to the new lead root.
static tsl_passage pass(tsl_context *context, const tsl_step *step) {
    const tsl_step_inputs *inputs = step->inputs;
    tsl_state *state = step->state;
    tsl_quat base = tsl_lead_base(step->rods, inputs->hair);
    tsl_passage passage = {state->origin, tsl_lead_root(step->rods, inputs->hair),
                           quat_unit(quat_mul(base, quat_inverse(state->base))), TSL_IDENTITY};
    if (inputs->before) {
        passage.jump = tsl_state_carry(step->rods, inputs->before, inputs->after, state);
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
        passage.jump =
            quat_mul(tsl_state_carry(step->rods, NULL, inputs->hair, state), passage.jump);
        passage.jumped = true;
        state->origin = d3_offset(state->origin, v3_scale(state->shift, -1));
    }
    if (passage.jumped) write_marks(step);
    state->shift = d3_between(state->origin, passage.to);
    state->origin = passage.to, state->base = base;
    return passage;
}

static void move_obstacles(tsl_scope *scope, const tsl_step *step, const tsl_step_inputs *before,
                           tsl_passage *passage) {
    const tsl_state *state = step->state;
    bool bounded = false;
    for (size_t i = 0; i < state->collider_count; i++) {
        const tsl_collider *shape = step->inputs->colliders[i];
        if (!bounded && shape->mesh &&
            shape->mesh->positions != before->colliders[i]->mesh->positions)
            passage->hair = hair_bounds(state), bounded = true;
        tsl_obstacle_move(scope, &step->obstacles[i], before->colliders[i], shape, passage);
    }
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
    if (step->inputs->wind_shadow > 0)
        tsl_shadow_wind(context, step, state->steps ? interval / (interval + SHADOW_LAG) : 1);
    return context->status;
}

static tsl_status take_step(tsl_scope *scope, tsl_step *step, const tsl_step_inputs *before) {
    tsl_context *context = scope->context;
    const tsl_step_inputs *inputs = step->inputs;
    tsl_state *state = step->state;
    TSL_TRY(tsl_step_inputs_match(context, step->rods, inputs));
    state->timing.index++;
    if (!state->row_count) return TSL_OK;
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
    if (step->groomed_densities)
        step->volume = tsl_hair_volume_new(passing, step, passage.jumped ? NULL : before->against);
    TSL_TRY(tsl_parallel(context, step->rods->batch_count, 8, TSL_PICK(tsl_step_block), step));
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

tsl_status tsl_state_advance(tsl_context *context, const tsl_rest_shape *rest_shape,
                             const tsl_state *state, const tsl_step_inputs *const *schedule,
                             tsl_state **out) {
    TSL_SCOPE(scope, context);
    bool marked = state->link_slots;
    for (size_t i = 0; schedule[i]; i++) marked |= schedule[i]->material->has_tethers;
    size_t marks = marked ? state->row_count * LANES : 0;
    tsl_step step = {rest_shape->rods,
                     rest_shape,
                     schedule[0],
                     tsl_alloc(scope, tsl_block_size(state), 1),
                     .dt = (float)state->timing.step,

                     .obstacles =
                         TSL_ZEROED(scope, tsl_obstacle, state->collider_count + state->grab_count),
                     .marks = marks ? TSL_NEW(scope, tsl_mark, marks) : NULL,
                     .next_marks = marks ? TSL_NEW(scope, tsl_mark, marks) : NULL,
                     .diverged = TSL_NONE};
    if (step.inputs->against && step.inputs->against[0])
        step.groomed_densities =
            tsl_hair_volume_groomed(scope, step.rods, step.inputs->against_rest);
    TSL_TRY(context->status);
    tsl_state_copy(state, step.state);
    write_marks(&step);
    for (size_t i = 1; schedule[i]; i++) {
        step.inputs = schedule[i];
        TSL_TRY(take_step(scope, &step, schedule[i - 1]));
    }
    tsl_state_keep_body(step.inputs->body, step.state);
    return TSL_PUBLISH(context, out, step.state);
}
