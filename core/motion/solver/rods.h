// The solver's constant data. Strands are batched eight at a time, one to a vector lane.
//
// Row 0 of a batch is its roots. Row k has point k, the edge that ends there, and the joint between
// that edge and the one before; the root's frame stands in for the edge before the first, so the
// clamp is at the root point itself. Rows past a strand's tip have no length and no mass, and just
// go along. Masses and forces are divided by the strand's mean mass per metre.
#pragma once

#include "motion/deform/roots.h"
#include "motion/lanes.h"
#include "motion/solver/simulation.h"

#define TSL_GRAVITY 9.81f // the unit of forces given in multiples of weight

typedef struct tsl_batch {
    vi last; // each lane's last row; 0 in spare lanes, which repeat a root
    vu strand;
    uint32_t first, rows; // among all rows
    uint32_t lanes;       // in use
} tsl_batch;

typedef struct tsl_groom_row {
    vf3 position;
    vquat frame; // z along the edge, transported from the root without twist
    vf length;
    vf room;  // the width of the clump that the guide stands for here
    vi point; // in the hair
} tsl_groom_row;

// An edge is known by `row * LANES + lane`, and so is the point at its end.
struct tsl_rods {
    const tsl_strands *hair;
    const float *twist; // its twist, solved; or NULL
    size_t batch_count, row_count, most_rows;
    tsl_batch *batches;
    tsl_groom_row *rows;
    uint32_t *strand_of; // for each edge; TSL_NONE for roots and past tips
    size_t lead;         // the highest root, which stands for the head
    float spacing, mean_edge;
    tsl_digest layout;
};

typedef struct tsl_material_row {
    vf mass, weight;         // with the fluid that moves along; less the fluid that is displaced
    vf bend, twist, stretch; // stiffness of the joint, and of the edge
    vf damping, viscosity, rubbing, drag;
    vf goal, pin; // radians per second; that squared
    vf margin, friction;
    vf radius, stiction, break_distance, bond;
} tsl_material_row;

struct tsl_material {
    bool has_drag, has_goal, has_pins, has_bonds;
    float mean_radius;
    tsl_material_row rows[];
};

typedef struct tsl_rest_shape_row {
    vquat joint; // from the frame before to this one, when relaxed
    vf3 support; // a force, in the root's frame; in row 0, the way down over the size of gravity
    vf preload;  // the edge's tension at its groomed length; in row 0, how many times stiffer it is
                 // made
} tsl_rest_shape_row;

struct tsl_rest_shape {
    const tsl_rods *rods;
    tsl_rest_shape_row *rows;
    bool *supported; // for each strand
};

// A joint's turn away from its relaxed angle, as a vector in the world. The factor is within 0.04%
// of the true angle's up to a radian, and the moment keeps growing past half a turn.
TSL_INLINE vf3 tsl_joint_strain(vquat before, vquat joint, vquat after) {
    vquat turn = vquat_mul(after, vquat_inverse(vquat_mul(before, joint)));
    return vf3_scale(turn.v, 6 / (2 + turn.w));
}

// The axis of twist between two edges. It shrinks to nothing where the strand doubles back.
TSL_INLINE vf3 tsl_joint_axis(vf3 before, vf3 after) {
    vf3 sum = vf3_add(before, after);
    return vf3_scale(sum, 1 / vf_sqrt(vf3_dot(sum, sum) + 1e-6f));
}
