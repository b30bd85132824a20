// One implicit step (BDF2) of a vector of strands, and the parts that add their forces to it.
//
// No lane may depend on another, since vectors differ in width. A row may skip work that none of
// its lanes needs only if that work would change nothing but the sign of a zero.
#pragma once

#include "motion/collision/obstacle.h"
#include "motion/solver/rows.h"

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
    vf3 motion;                  // of the surface in the whole step
    vf3 from, at;                // the point at the start of this part, and now
    tsl_plane start;             // its plane then
    unsigned clear;              // lanes that began the step outside
    unsigned yielded;            // lanes that it has let in, because they are pinched
    unsigned doubted;            // lanes that need a new plane
    unsigned surveyed;           // those of them for which a survey may find it
    unsigned edges, edges_known; // lanes whose edge has a plane; and whose plane is final
    tsl_push push, wall_push, edge_push;
    vi whole; // lanes so fast that both ends of the edge are kept above its plane
    vf edge_least;
    tsl_body_contact unsearched; // the touch before a whole step was tried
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
    tsl_state *state; // its header and links; the rest is current only in the rows
    tsl_rows rows;
    float dt;
    tsl_vec3 gravity;
    float asleep; // 0 while anything disturbs the hair, rising to 1
    bool launching;
    const tsl_wind *winds;
    size_t wind_count;
    tsl_obstacle *obstacles;       // colliders, then grabs
    tsl_mark *marks, *next_marks;  // with a row of zeros before them
    tsl_box *bounds;               // of each span's points
    const tsl_hair_volume *volume; // of the hair that it moves against, or NULL
    atomic_uint diverged;          // the lowest strand that has, or TSL_NONE
} tsl_step;

// The rows of one span.
typedef struct tsl_strip {
    const tsl_step *step;
    const tsl_span *span;
    size_t rows;
    const tsl_groom_row *groom;
    const tsl_material_row *material;
    const tsl_rest_shape_row *rest_shape;
    tsl_node *nodes;
    tsl_work *work;
    tsl_contact *contacts; // `rows` for each collider
    tsl_survey *surveys;   // room for `rows`, and one more
    vi last;               // each lane's last row
    vi live;               // the lanes in hand; the others must be left as they are
    vf dt;                 // of the step, or of the part of it in hand
    vf3 shift;             // of the state's origin in that time
    vf part, left;         // that part, and what follows it, as shares of the step
    bool whole;            // the step is being tried in one part
} tsl_strip;

// Where an array of the rods, the material or the links has the strip's row `k`. These stay in
// eight lanes, and `size` is that of a row in the strip's own width.
TSL_INLINE void tsl_eights_at(const tsl_strip *strip, const void *array, size_t size, size_t k,
                              void *out[TSL_EIGHTS]) {
    for (int i = 0; i < TSL_EIGHTS; i++)
        out[i] = (char *)array + (strip->span->batches[i]->first + k) * (size / TSL_EIGHTS);
}

// One vector of a record that tsl_eights_at has found.
#define TSL_MEMBER_AT(places, type, member) \
    vf_load_eights((const void *const *)(places), offsetof(type, member) / sizeof(vf))

TSL_INLINE void tsl_keep(vi lanes, vf *to, vf x) { *to = vf_select(lanes, x, *to); }
TSL_INLINE void tsl_keep3(vi lanes, vf3 *to, vf3 a) { *to = vf3_select(lanes, a, *to); }
TSL_INLINE void tsl_keep_quat(vi lanes, vquat *to, vquat q) {
    tsl_keep3(lanes, &to->v, q.v), tsl_keep(lanes, &to->w, q.w);
}

TSL_KERNEL_DECLARE(tsl_step_block, tsl_context *context, void *step, size_t begin, size_t end);

// Finds the spans' bounds and marks, as each step leaves them for the next.
TSL_KERNEL_DECLARE(tsl_publish_block, tsl_context *context, void *step, size_t begin, size_t end);

// Turns and stretches the edges towards balance with their loads, and places the points. `*turn` is
// each strand's largest turn, squared, before it was limited.
TSL_KERNEL_DECLARE(tsl_chain_solve, const tsl_strip *strip, vf *turn);

typedef struct tsl_alarm {
    vi surprised; // lanes that the last solve has pushed in unawares
    vf travel;    // how far hair moves where it meets something narrow at speed
} tsl_alarm;

// Colliders (collide.c, collide_push.c), in the order of a step. `rewind` forgets an attempt that
// was given up, and `look` gives up a whole step's lanes that have any travel.
TSL_KERNEL_DECLARE(tsl_body_contacts_start, const tsl_obstacle *obstacle, size_t rows,
                   const tsl_groom_row *groom, const tsl_material_row *material,
                   const tsl_node *nodes, tsl_body_contact *touches);
TSL_KERNEL_DECLARE(tsl_body_contacts_carry, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_rewind, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_begin, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_look, tsl_strip *strip, size_t collider, tsl_alarm *alarm);
TSL_KERNEL_DECLARE(tsl_body_contacts_press, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_finish, const tsl_strip *strip, size_t collider);
TSL_KERNEL_DECLARE(tsl_body_contacts_free, const tsl_strip *strip, size_t collider);

// Hair on hair (hair_contact.c, contact_links.c, tethers.c).
TSL_KERNEL_DECLARE(tsl_marks_write, const tsl_strip *strip, tsl_mark *marks);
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
