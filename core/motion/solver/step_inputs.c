// The values that describe one step: winds, and the inputs that hold them.
#include "motion/solver/state.h"

static void retain(const void *block, void *unused) { tsl_retain(block); }

tsl_wind *tsl_winds_from(tsl_scope *scope, const double *numbers, size_t *count) {
    *count = tsl_block_size(numbers) / (TSL_WIND_NUMBERS * sizeof *numbers);
    tsl_wind *winds = *count ? TSL_NEW(scope, tsl_wind, *count) : NULL;
    for (size_t i = 0; winds && i < *count; i++) {
        const double *n = numbers + i * TSL_WIND_NUMBERS;
        winds[i] = (tsl_wind){v3((float)n[0], (float)n[1], (float)n[2]),
                              (float)n[3],
                              (float)n[4],
                              (float)n[5],
                              (float)n[6],
                              tsl_salt((uint32_t)n[7], (uint32_t)i)};
    }
    return winds;
}

static void inputs_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_step_inputs *inputs = value;
    for (size_t i = 0; inputs->colliders && inputs->colliders[i]; i++)
        visit(inputs->colliders[i], user);
    for (size_t i = 0; inputs->grabs && inputs->grabs[i]; i++) visit(inputs->grabs[i], user);
    for (size_t i = 0; inputs->against && inputs->against[i]; i++)
        visit(inputs->against[i], user), visit(inputs->against_rest[i], user);
    const void *blocks[] = {inputs->body,         inputs->from,   inputs->against,
                            inputs->against_rest, inputs->hair,   inputs->target,
                            inputs->material,     inputs->winds,  inputs->colliders,
                            inputs->grabs,        inputs->before, inputs->after};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

tsl_status tsl_step_inputs_new(tsl_context *context, const tsl_step_inputs *description,
                               tsl_step_inputs **out) {
    TSL_SCOPE(scope, context);
    tsl_step_inputs *inputs = tsl_alloc_value(scope, sizeof *inputs, inputs_children);
    TSL_TRY(context->status);
    *inputs = *description;
    inputs_children(inputs, retain, NULL);
    return TSL_PUBLISH(context, out, inputs);
}

tsl_status tsl_body_ease(tsl_context *context, const tsl_rods *rods, const tsl_mesh *body,
                         const tsl_ease_options *options, tsl_mesh **out) {
    TSL_TRY(tsl_same_points(context, rods->hair, options->hair, "the moving hair"));
    TSL_SCOPE(scope, context);
    const tsl_mesh *rest = options->rest;
    size_t count = body->topology->vertex_count;
    float blend = tsl_preroll_blend(options->preroll);
    const tsl_state *state =
        options->from && options->from->body_points == count ? options->from : NULL;
    if (blend == 1 || count != rest->topology->vertex_count ||
        (!state && tsl_same_shape(body, rest)))
        return TSL_PUBLISH(context, out, body);
    tsl_quat unpose = quat_inverse(body->pose.rotation);
    tsl_quat turn = quat_mul(
        unpose, quat_mul(tsl_lead_base(rods, options->hair),
                         quat_inverse(state ? state->base : tsl_lead_base(rods, rods->hair))));
    tsl_vec3 from = d3_between(rest->pose.origin, tsl_lead_root(rods, rods->hair)),
             to = quat_rotate(unpose,
                              d3_between(body->pose.origin, tsl_lead_root(rods, options->hair)));
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, count);
    for (size_t i = 0; positions && i < count; i++) {
        tsl_vec3 arm = state ? tsl_body_points(state)[i]
                             : v3_sub(quat_rotate(rest->pose.rotation, rest->positions[i]), from);
        positions[i] = v3_lerp(v3_add(to, quat_rotate(turn, arm)), body->positions[i], blend);
    }
    tsl_mesh *eased = tsl_mesh_deformed(scope, body, positions, body->pose);
    return TSL_PUBLISH(context, out, eased);
}

tsl_status tsl_step_inputs_match(tsl_context *context, const tsl_rods *rods,
                                 const tsl_step_inputs *inputs) {
    const tsl_strands *poses[] = {inputs->hair, inputs->before, inputs->after};
    for (size_t i = 0; i < TSL_COUNT(poses); i++)
        if (poses[i]) TSL_TRY(tsl_same_points(context, rods->hair, poses[i], "the moving hair"));
    return inputs->target ? tsl_same_points(context, rods->hair, inputs->target, "'goal.target'")
                          : TSL_OK;
}
