// Guides as elastic rods that stretch, bend and twist, in contact with bodies and with each other.
//
// Rods are the groom laid out for the solver, the material is its physical parameters at each
// point, and the rest shape is the one in which it is relaxed. Step inputs hold everything that
// acts on the hair at the end of one step. A state is one flat block that holds all that the next
// step needs, so a run gives the same bytes however it is cut into calls.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/field/field.h"

typedef struct tsl_rods tsl_rods;
typedef struct tsl_material tsl_material;
typedef struct tsl_rest_shape tsl_rest_shape;
typedef struct tsl_state tsl_state;

// Warns of a strand that doubles back on itself. Repeated points move as one.
tsl_status tsl_rods_new(tsl_context *context, const tsl_strands *rest, tsl_rods **out);

// A field that is NULL is zero.
typedef struct tsl_material_options {
    const tsl_field *radius, *density, *young, *shear; // of one fibre, in SI units
    const tsl_field *stiffness;                        // multiplies bending and twisting
    const tsl_field *bend_radius;                      // metres; tighter bends harden; 0 for none
    const tsl_field *compliance; // of a curl: its strain for a tension of its mass per metre
    const tsl_field *give;       // the most that a curl stretches, as a share of its length
    const tsl_field *slump;      // the share of its support that the hair has lost
    const tsl_field *damping;    // per second, on velocity about the root
    const tsl_field *viscosity;  // seconds, on the rate of bending
    const tsl_field *rubbing;    // multiples of the hair's weight
    const tsl_field *drag;
    const tsl_field *goal;             // hertz
    const tsl_field *pin, *bond;       // 0 to 1
    const tsl_field *cohesion, *cling; // multiples of the hair's weight
    const tsl_field *slack;            // a lock's free width, over its width in the groom
    const tsl_field *margin, *friction;
    const tsl_field *thickness,
        *contact_radius;       // metres; where negative, a share of the strand's room
    const tsl_field *stiction; // multiples of the hair's weight
    const tsl_field *break_distance;
    float air_density;
} tsl_material_options;

tsl_status tsl_material_new(tsl_context *context, const tsl_rods *rods,
                            const tsl_material_options *options, tsl_material **out);

typedef struct tsl_rest_shape_options {
    const tsl_field *hold; // per strand: the share of its weight under which it keeps its shape
    tsl_vec3 gravity;
} tsl_rest_shape_options;

tsl_status tsl_rest_shape_new(tsl_context *context, const tsl_rods *rods,
                              const tsl_material *material, const tsl_rest_shape_options *options,
                              tsl_rest_shape **out);

typedef struct tsl_wind {
    tsl_vec3 velocity;
    float gust;       // share of the velocity
    float turbulence; // metres per second
    float size;       // of an eddy
    float period;     // seconds between gusts
    uint32_t seed;
} tsl_wind;

enum { TSL_WIND_NUMBERS = 8 };

// Winds from a block of doubles, in the order of the members above; NULL for none.
tsl_wind *tsl_winds_from(tsl_scope *scope, const double *numbers, size_t *count);

typedef struct tsl_step_inputs {
    double seconds;
    const tsl_strands *hair;   // its roots drive the rods, and pins hold to its points
    const tsl_strands *target; // where the goal pulls, if not to `hair`
    const tsl_material *material;
    tsl_vec3 gravity;
    float goal_damping, goal_limit; // a ratio; multiples of the hair's weight
    float damping;                  // per second, besides the material's

    // Seconds without a disturbance at which hair starts to fall asleep, and has; 0 for never.
    float sleep_start, sleep_end;

    // The lead root has been cut if it ends a step this many metres from where it was heading, or
    // from where it was in the first step, or if it turns this many radians; 0 for no limit.
    float cut_distance, first_cut_distance, cut_angle;

    bool contact;
    float contact_frequency, contact_friction;
    float break_speed, fade_speed; // metres per second; 0 for no limit
    float stick_time, lifetime;    // seconds; a lifetime of 0 is endless

    const double *winds; // see tsl_winds_from
    float wind_shadow;   // the hair's opacity to wind; 0 turns all shadows off

    const tsl_collider *const *colliders, *const *grabs; // NULL-terminated, or NULL

    // The one of those meshes that is the hair's own body, or NULL. A state remembers its pose.
    const tsl_mesh *body;

    // Other hair to keep out of, and the same at rest; NULL-terminated, or NULL.
    const tsl_strands *const *against, *const *against_rest;

    const tsl_strands *before, *after; // `hair` on both sides of a teleport during this step
    float preroll;                     // how far a pre-roll has come, above 0; otherwise 0
    const tsl_state *from;             // that the pre-roll eases from, if not from the groom
} tsl_step_inputs;

// Copies a description, retaining what it names.
tsl_status tsl_step_inputs_new(tsl_context *context, const tsl_step_inputs *description,
                               tsl_step_inputs **out);

// Step `index` is at `start + index * step` seconds.
typedef struct tsl_timing {
    double start, step, index;
} tsl_timing;

typedef struct tsl_start_options {
    tsl_timing timing;
    const tsl_state *from;   // carried onto the inputs' roots; NULL starts in their shape
    const tsl_state *motion; // one with the same roots, whose velocities to take; or NULL
} tsl_start_options;

tsl_status tsl_state_start(tsl_context *context, const tsl_rods *rods,
                           const tsl_step_inputs *inputs, const tsl_start_options *options,
                           tsl_state **out);

// `schedule` is NULL-terminated. It starts with the inputs of the state's own step, and has one
// more for each step.
tsl_status tsl_state_advance(tsl_context *context, const tsl_rest_shape *rest_shape,
                             const tsl_state *state, const tsl_step_inputs *const *schedule,
                             tsl_state **out);

// The hair `fraction` of the way through the state's last step, on the roots of `hair`.
tsl_status tsl_state_pose(tsl_context *context, const tsl_rods *rods, const tsl_state *state,
                          const tsl_strands *hair, float fraction, tsl_strands **out);

typedef struct tsl_burial {
    double depth;  // of any point but a root in any collider, when it last looked
    bool starting; // the hair has just been laid on this pose, and has not moved there itself
} tsl_burial;

tsl_burial tsl_state_burial(const tsl_rods *rods, const tsl_state *state);

tsl_timing tsl_state_timing(const tsl_state *state);

// A state as the bytes of a `.state` file, and back from those of any version so far.
tsl_status tsl_state_encode(tsl_context *context, const tsl_state *state, void **out);
tsl_status tsl_state_decode(tsl_context *context, const void *bytes, size_t size, tsl_state **out);

// `body` eased into its pose from an earlier one, laid so that the hair's roots fit. That is the
// pose in `from` if it remembers one of this body, and otherwise the rest shape.
typedef struct tsl_ease_options {
    const tsl_strands *hair;
    const tsl_mesh *rest;
    const tsl_state *from;
    float preroll; // as in the step inputs
} tsl_ease_options;

tsl_status tsl_body_ease(tsl_context *context, const tsl_rods *rods, const tsl_mesh *body,
                         const tsl_ease_options *options, tsl_mesh **out);

typedef struct tsl_state_report {
    size_t links, groups; // groups of strands that are linked in their outer halves
    double speed;         // of the fastest point
    double energy;        // kinetic, elastic and of height, in metres of the hair's own weight
    double exposure;      // the mean share of the wind that reaches the hair
} tsl_state_report;

// `*out` is the hair at rest, with attributes `exposure` for each point, and `linked_group`,
// `supported` and `stiffened` (the share of stiffness added) for each strand.
tsl_status tsl_state_inspect(tsl_context *context, const tsl_rest_shape *rest_shape,
                             const tsl_state *state, const tsl_step_inputs *inputs,
                             tsl_state_report *report, tsl_strands **out);
