// One implicit step (BDF2) of eight strands, and the parts that add their forces to it.
#pragma once

#include "motion/collision/obstacle.h"

typedef struct vsym {
    vf xx, xy, xz, yy, yz, zz;
} vsym;

// `m` plus `across` at right angles to the unit vector `n`, and `along` in its direction.
TSL_INLINE vsym vsym_add_axial(vsym m, vf3 n, vf across, vf along) {
    vf3 scaled = vf3_scale(n, along - across);
    return (vsym){
        m.xx + (across + scaled.x * n.x), m.xy + scaled.x * n.y, m.xz + scaled.x * n.z,
        m.yy + (across + scaled.y * n.y), m.yz + scaled.y * n.z, m.zz + (across + scaled.z * n.z)};
}

TSL_INLINE vsym vsym_add_diagonal(vsym m, vf d) {
    return (vsym){m.xx + d, m.xy, m.xz, m.yy + d, m.yz, m.zz + d};
}

// A force on a point, and how fast it falls as the point gives way.
typedef struct tsl_load {
    vsym stiffness;
    vf3 force;
} tsl_load;

// What the sweep from the tip leaves for the sweep from the root (rod_solve.c).
typedef struct tsl_gains {
    vf3 free, per_shift[3], per_turn[3]; // the edge's turn
    vf stretch;                          // and its lengthening
    vf3 stretch_per_shift, stretch_per_turn;
} tsl_gains;

// A row during a step.
typedef struct tsl_work {
    vquat frame;
    vf3 position, tangent, axis; // `axis` is the joint's
    vf extension;
    vquat first_frame; // at the start of a step that is taken in parts
    vf3 first_position;
    vf first_extension;
    // In the world. It takes the solver's own shift and not the difference of two positions, whose
    // rounding would become velocity and grow.
    vf3 moved;
    vf3 guess;    // the tangent as predicted
    vf3 momentum; // how far the point moves if it ends the step at rest...
    vf rate;      // ...and its velocity for each metre more
    vf3 coasting; // how far it would move with no force on it
    vf3 steady;   // forces that do not change within the step
    vf wedged;    // the acceleration that the friction of its links could withstand
    vf3 wind, goal, pinned;
    tsl_load load;
    tsl_gains gains;
    bool pressed;       // the edge bears a load...
    tsl_load edge_load; // ...this one...
    vf along;           // ...this far from its start
} tsl_work;

// Lays a row's edge along its frame, from the row before.
TSL_INLINE void tsl_work_place(tsl_work *work, vf length, bool first) {
    work->tangent = vquat_z(work->frame);
    work->position = vf3_madd(work[-1].position, work->tangent, length + work->extension);
    work->axis = first ? work->tangent : tsl_joint_axis(work[-1].tangent, work->tangent);
}

TSL_INLINE vf3 tsl_velocity_after(const tsl_work *work, vf3 moved) {
    return vf3_scale(vf3_sub(moved, work->momentum), work->rate);
}

// Half the turn of a frame during this step.
TSL_INLINE vf3 tsl_half_spin(vquat now, vquat before) {
    return vf3_add(vf3_msub(vf3_scale(now.v, before.w), before.v, now.w),
                   vf3_cross(before.v, now.v));
}

typedef struct tsl_plane {
    vf3 normal;
    vf height; // of the origin
} tsl_plane;

// A plane's push, as last given to the solver.
typedef struct tsl_push {
    vf depth, force, stiffness;
} tsl_push;

// A row's dealings with one collider during a step.
typedef struct tsl_contact {
    // The collider is only ever where the step ends, so points are sent ahead to meet it.
    vf3 motion;       // of the surface in the whole step
    vf3 from, at;     // the point at the start of this part, and now
    tsl_plane start;  // its plane then
    bool near;        // some lane is within its clearance
    unsigned clear;   // lanes that began the step outside
    unsigned yielded; // lanes that it has let in, because they are pinched
    unsigned doubted; // lanes that need a new plane...
    vi triangle;      // ...and where a survey has found it, or -1
    vf u, v;
    bool searched;               // some lane has looked afresh
    unsigned edges, edges_known; // lanes whose edge has a plane; and whose plane is final
    tsl_push push, wall_push, edge_push;
    vi whole; // lanes so fast that both ends of the edge are kept above its plane
    vf edge_least;
    tsl_body_contact unsearched; // the touch before that search
} tsl_contact;

// A point as other strands see it.
typedef struct tsl_mark {
    tsl_vec3 position;
    float radius;
    tsl_vec3 moved; // in the state's space
    float mass;
} tsl_mark;

typedef struct tsl_hair_volume tsl_hair_volume;

typedef struct tsl_step {
    const tsl_rods *rods;
    const tsl_rest_shape *rest_shape;
    const tsl_step_inputs *inputs;
    tsl_state *state;
    float dt;
    tsl_vec3 gravity;
    float asleep; // 0 while anything disturbs the hair, rising to 1
    bool launching;
    const tsl_wind *winds;
    size_t wind_count;
    tsl_obstacle *obstacles; // colliders, then grabs
    tsl_mark *marks, *next_marks;
    const tsl_hair_volume *volume; // of the hair that it moves against, or NULL
    const vf *groomed_densities;   // of that hair, about each row in the groom
    atomic_uint diverged;          // the lowest strand that has, or TSL_NONE
} tsl_step;

// The rows of one batch.
typedef struct tsl_strip {
    const tsl_step *step;
    const tsl_batch *batch;
    size_t rows;
    const tsl_groom_row *groom;
    const tsl_material_row *material;
    const tsl_rest_shape_row *rest_shape;
    tsl_node *nodes;
    tsl_work *work;
    tsl_contact *contacts; // `rows` for each collider
    float dt;              // of the step, or the part of it in hand
    tsl_vec3 shift;        // of the state's origin in that time
    float part, left;      // that part, and what follows it, as shares of the step
    bool fetches;          // this is its first solve
} tsl_strip;

// A state is larger than the fast caches. The solve needs no memory, so it fetches the next batch.
TSL_INLINE void tsl_fetch_next(const tsl_strip *strip, size_t k) {
    const tsl_state *state = strip->step->state;
    size_t row = strip->batch->first + strip->rows + k;
    if (row >= state->row_count) return;
    tsl_prefetch(strip->nodes + strip->rows + k, sizeof *strip->nodes);
    tsl_prefetch(strip->material + strip->rows + k, sizeof *strip->material);
    tsl_prefetch(strip->groom + strip->rows + k, sizeof *strip->groom);
    tsl_prefetch(strip->rest_shape + strip->rows + k, sizeof *strip->rest_shape);
    if (state->collider_count)
        tsl_prefetch(tsl_body_contacts(state, 0) + row, sizeof(tsl_body_contact));
    if (!state->link_slots) return;
    tsl_prefetch(tsl_hair_contacts(state, row), TSL_LINK_SLOTS * sizeof(tsl_hair_contact));
    tsl_prefetch(strip->step->next_marks + row * LANES, LANES * sizeof(tsl_mark));
}

TSL_KERNEL_DECLARE(tsl_step_block, tsl_context *context, void *step, size_t begin, size_t end);

// Turns and stretches the edges towards balance with their loads, and places the points. `*turn` is
// each strand's largest turn, squared, before it was limited. Only `active` strands move.
TSL_KERNEL_DECLARE(tsl_chain_solve, const tsl_strip *strip, const vi *active, vf *turn);

typedef struct tsl_alarm {
    vi surprised; // lanes that the last solve has pushed in unawares
    float travel; // how far hair moves where it meets something narrow at speed
} tsl_alarm;

// Colliders (collide.c, collide_push.c), in the order of a step. `rewind` forgets an attempt that
// was given up.
void tsl_body_contacts_start(const tsl_obstacle *obstacle, const tsl_batch *batch,
                             const tsl_groom_row *groom, const tsl_material_row *material,
                             const tsl_node *nodes, tsl_body_contact *touches);
TSL_KERNEL_DECLARE(tsl_body_contacts_carry, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_rewind, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_begin, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_look, const tsl_strip *strip, size_t collider,
                   tsl_alarm *alarm);
TSL_KERNEL_DECLARE(tsl_body_contacts_press, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_finish, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_free, const tsl_strip *strip, size_t collider);

// Hair on hair (hair_contact.c, contact_search.c, tethers.c).
TSL_KERNEL_DECLARE(tsl_marks_write, const tsl_step *step, const tsl_batch *batch, tsl_mark *marks);
TSL_KERNEL_DECLARE(tsl_hair_contacts_pull, const tsl_strip *strip);
tsl_status tsl_hair_contacts_renew(tsl_context *context, const tsl_step *step);
TSL_KERNEL_DECLARE(tsl_tethers_pull, const tsl_strip *strip);

// Other hair (hair_volume.c). `before` is that hair a step ago, or NULL after a cut. The first two
// return NULL on failure.
vf *tsl_hair_volume_groomed(tsl_scope *scope, const tsl_rods *rods, const tsl_strands *const *rest);
tsl_hair_volume *tsl_hair_volume_new(tsl_scope *scope, const tsl_step *step,
                                     const tsl_strands *const *before);
TSL_KERNEL_DECLARE(tsl_hair_volume_press, const tsl_strip *strip);

// Moves each point's exposure to the wind `rate` of the way to what the shadows now leave it.
tsl_status tsl_shadow_wind(tsl_context *context, const tsl_step *step, float rate);
