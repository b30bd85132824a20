// The rod solver.
#include "bind/bind.h"

typedef struct start_options {
    double start, step, index;
    const tsl_state *from, *motion;
} start_options;
typedef struct advance_options {
    const tsl_step_inputs *const *schedule;
} advance_options;
typedef struct pose_options {
    float fraction;
} pose_options;

KERNEL(rods, bind_nothing, "rods", tsl_rods_new(context, in[0], out), INPUT("hair"))
KERNEL(material, tsl_material_options, "material", tsl_material_new(context, in[0], options, out),
       INPUT("rods"), FIELD(radius), FIELD(density), FIELD(young), FIELD(shear), FIELD(stiffness),
       FIELD(damping), FIELD(viscosity), FIELD(rubbing), FIELD(drag), FIELD(goal), FIELD(pin),
       FIELD(bond), FIELD(margin), FIELD(friction), FIELD(contact_radius), FIELD(stiction),
       FIELD(break_distance), FIELD(bend_radius), FIELD(compliance), FIELD(give), FIELD(slump),
       FIELD(cohesion), FIELD(cling), FIELD(slack), FIELD(thickness), OPTION(FLOAT, air_density))
KERNEL(rest_shape, tsl_rest_shape_options, "rest shape",
       tsl_rest_shape_new(context, in[0], in[1], options, out), INPUT("rods"), INPUT("material"),
       FIELD(hold), OPTION(FLOATS, gravity))
KERNEL(step_inputs, tsl_step_inputs, "step inputs", tsl_step_inputs_new(context, options, out),
       OPTION(DOUBLE, seconds), REQUIRED_DATA(hair, "hair"), DATA(target, "hair"),
       REQUIRED_DATA(material, "material"), OPTION(FLOATS, gravity), OPTION(FLOAT, goal_damping),
       OPTION(FLOAT, goal_limit), OPTION(BOOL, contact), OPTION(FLOAT, contact_frequency),
       OPTION(FLOAT, contact_friction), OPTION(FLOAT, break_speed), OPTION(FLOAT, fade_speed),
       OPTION(FLOAT, stick_time), OPTION(FLOAT, lifetime), OPTION(NUMBERS, winds),
       OPTION(FLOAT, wind_shadow), TYPED(DATA_LIST, colliders, "collider"),
       TYPED(DATA_LIST, grabs, "collider"), DATA(before, "hair"), DATA(after, "hair"),
       OPTION(FLOAT, preroll), OPTION(FLOAT, damping), OPTION(FLOAT, sleep_start),
       OPTION(FLOAT, sleep_end), OPTION(FLOAT, cut_distance), OPTION(FLOAT, first_cut_distance),
       OPTION(FLOAT, cut_angle), DATA(body, "mesh"), DATA(from, "state"),
       TYPED(DATA_LIST, against, "hair"), TYPED(DATA_LIST, against_rest, "hair"))
KERNEL(body_ease, tsl_ease_options, "mesh", tsl_body_ease(context, in[0], in[1], options, out),
       INPUT("rods"), INPUT("mesh"), REQUIRED_DATA(hair, "hair"), REQUIRED_DATA(rest, "mesh"),
       DATA(from, "state"), OPTION(FLOAT, preroll))

KERNEL(state_start, start_options, "state",
       tsl_state_start(context, in[0], in[1],
                       &(tsl_start_options){{options->start, options->step, options->index},
                                            options->from,
                                            options->motion},
                       out),
       INPUT("rods"), INPUT("step inputs"), OPTION(DOUBLE, start), REQUIRED(DOUBLE, step),
       OPTION(DOUBLE, index), DATA(from, "state"), DATA(motion, "state"))
KERNEL(state_advance, advance_options, "state",
       tsl_state_advance(context, in[0], in[1], options->schedule, out), INPUT("rest shape"),
       INPUT("state"), TYPED(DATA_LIST, schedule, "step inputs"))
KERNEL(state_pose, pose_options, "hair",
       tsl_state_pose(context, in[0], in[1], in[2], options->fraction, out), INPUT("rods"),
       INPUT("state"), INPUT("hair"), OPTION(FLOAT, fraction))
KERNEL(state_inspect, tsl_state_report, "hair",
       tsl_state_inspect(context, in[0], in[1], in[2], options, out), INPUT("rest shape"),
       INPUT("state"), INPUT("step inputs"), RESULT(SIZE, links), RESULT(SIZE, groups),
       RESULT(DOUBLE, speed), RESULT(DOUBLE, energy), RESULT(DOUBLE, exposure))
KERNEL(state_burial, tsl_burial, NULL, (*options = tsl_state_burial(in[0], in[1]), TSL_OK),
       INPUT("rods"), INPUT("state"), RESULT(DOUBLE, depth), RESULT(BOOL, starting))
KERNEL(state_timing, tsl_timing, NULL, (*options = tsl_state_timing(in[0]), TSL_OK), INPUT("state"),
       RESULT(DOUBLE, start), RESULT(DOUBLE, step), RESULT(DOUBLE, index))

static tsl_status write_state(tsl_context *context, const tsl_state *state, const char *path) {
    TSL_SCOPE(scope, context);
    void *bytes;
    TSL_TRY(tsl_state_encode(context, state, &bytes));
    if (tsl_hold(scope, bytes)) tsl_file_write(context, path, bytes, tsl_block_size(bytes));
    return context->status;
}

READER(read_state, "state", tsl_state_decode)
KERNEL(write_state, bind_path, NULL, write_state(context, in[0], options->path), INPUT("state"),
       REQUIRED(STRING, path))

EXPORTS(EXPORT(rods), EXPORT(material), EXPORT(rest_shape), EXPORT(step_inputs), EXPORT(body_ease),
        EXPORT(state_start), EXPORT(state_advance), EXPORT(state_pose), EXPORT(state_inspect),
        EXPORT(state_burial), EXPORT(state_timing), EXPORT(read_state), EXPORT(write_state))
