// The layout of a state. Positions are relative to the lead root, so floats serve anywhere.
#pragma once

#include "motion/solver/rods.h"

typedef struct tsl_node {
    vf3 position, moved; // `moved` in the last step
    vf3 velocity, last_velocity;
    vquat frame, last_frame;
    vf3 goal;
    vf extension, last_extension; // of the edge
    vf roughness;                 // 0 where the step resolves the motion, up to 1
    vf share; // of the wind that reaches the point; in row 0, of the support that acts
} tsl_node;

// Which side of a mesh a point is on. Only a point that crossed the surface is inside: one that
// came round the rim of an open mesh is behind it, and is kept there. A buried one is inside
// where shells overlap, and may be further from the open than its plane tells.
typedef enum tsl_side { TSL_IN_FRONT, TSL_INSIDE, TSL_BURIED, TSL_BEHIND } tsl_side;

// A tangent plane of a collider. It rides on the collider until the hair has moved too far for it
// to be trusted.
typedef struct tsl_contact_plane {
    vf3 seen, normal; // where it was looked for from, and the way out
    vf distance;      // from there to the surface
    vi triangle, side;
    vf u, v;
    vf force; // with which it last pushed
} tsl_contact_plane;

// What one point knows of one collider.
typedef struct tsl_body_contact {
    tsl_contact_plane facet;      // the nearest
    vf stale;                     // how much nearer other parts of the collider may have come since
    vf clearance, full_clearance; // the first grows calmly to the second
    vf3 anchor;                   // of friction
    vi walled, edged;             // lanes that use each of their extra planes
} tsl_body_contact;

// What few points need, kept apart so that the others neither fetch nor copy it. Each part
// means nothing unless some lane of the row uses it.
typedef struct tsl_extra_plane {
    tsl_contact_plane wall; // the other side of a crease
    tsl_contact_plane edge; // under the edge that ends at the point
    vf along, edge_clearance;
} tsl_extra_plane;

enum { TSL_LINK_SLOTS = 4 };

// One edge's half of a spring between two edges. Both halves hold the same numbers.
typedef struct tsl_hair_contact {
    vi partner; // 0 for none, since row 0 has no edges
    vf rest;    // the distance under which it repels; negative once it has broken
    vf opened;  // what that distance has grown to so far
    vf age;     // seconds
    vf stiction, break_distance;
    vf3 shear; // how far this edge has moved across the other without sliding
} tsl_hair_contact;

typedef struct tsl_grip {
    vf3 anchor;
    vi held;
} tsl_grip;

// The arrays follow in this order: nodes, links by row, body contacts by collider, extra planes by
// collider, grips by grab, and the points of the body.
struct tsl_state {
    _Alignas(64) tsl_digest layout; // of the rods
    tsl_digest shapes;              // of the kinds and sizes of colliders
    tsl_timing timing;
    uint64_t row_count, link_slots, collider_count, grab_count, body_points;
    uint64_t steps; // since the hair was last in its groom
    uint64_t calm;  // steps since anything disturbed it
    tsl_dvec3 origin;
    tsl_vec3 shift;  // of the origin, in the last step
    tsl_quat base;   // of the lead root
    uint32_t moving; // 0 until the hair has been given its roots' velocity
};

// Kernels with sixteen lanes go through rows.h instead.
#ifndef TSL_AVX512_COPY
static inline tsl_node *tsl_nodes(const tsl_state *state) { return (tsl_node *)(state + 1); }

static inline tsl_hair_contact *tsl_hair_contacts(const tsl_state *state, size_t row) {
    return (tsl_hair_contact *)(tsl_nodes(state) + state->row_count) + row * state->link_slots;
}

static inline tsl_body_contact *tsl_body_contacts(const tsl_state *state, size_t collider) {
    return (tsl_body_contact *)tsl_hair_contacts(state, state->row_count) +
           collider * state->row_count;
}

static inline tsl_extra_plane *tsl_extra_planes(const tsl_state *state, size_t collider) {
    return (tsl_extra_plane *)tsl_body_contacts(state, state->collider_count) +
           collider * state->row_count;
}

static inline tsl_grip *tsl_grips(const tsl_state *state, size_t grab) {
    return (tsl_grip *)tsl_extra_planes(state, state->collider_count) + grab * state->row_count;
}

static inline tsl_vec3 *tsl_body_points(const tsl_state *state) {
    return (tsl_vec3 *)tsl_grips(state, state->grab_count);
}

static inline double tsl_state_size(const tsl_state *state) {
    double row =
        sizeof(tsl_node) + (double)state->link_slots * sizeof(tsl_hair_contact) +
        (double)state->collider_count * (sizeof(tsl_body_contact) + sizeof(tsl_extra_plane)) +
        (double)state->grab_count * sizeof(tsl_grip);
    return sizeof *state + (double)state->row_count * row +
           (double)state->body_points * sizeof(tsl_vec3);
}
#endif

static inline tsl_dvec3 tsl_lead_root(const tsl_rods *rods, const tsl_strands *hair) {
    return hair->count ? d3_offset(hair->origin, tsl_root(hair, rods->lead)) : hair->origin;
}

static inline tsl_quat tsl_lead_base(const tsl_rods *rods, const tsl_strands *hair) {
    return hair->count ? hair->base[rods->lead] : TSL_IDENTITY;
}

// Into a block of the same size, whose unused extra planes are left as they are.
void tsl_state_copy(const tsl_state *from, tsl_state *to);

// Notes where the hair's own body is, so that a later shot can ease from that pose.
void tsl_state_keep_body(const tsl_mesh *body, tsl_state *state);

// Carries each strand, with its history, from its root in `before` to its root in `after`. A NULL
// `before` means from where it is. Returns the turn of the lead root.
tsl_quat tsl_state_carry(const tsl_rods *rods, const tsl_strands *before, const tsl_strands *after,
                         tsl_state *state);

// How much of the way from the rest pose a pre-roll has come. Its second half is for settling.
static inline float tsl_preroll_blend(float preroll) {
    return preroll > 0 ? smoothstepf(0, 0.5f, preroll) : 1;
}

// Fails unless all the hair that the inputs name has the rods' strands and points.
tsl_status tsl_step_inputs_match(tsl_context *context, const tsl_rods *rods,
                                 const tsl_step_inputs *inputs);
