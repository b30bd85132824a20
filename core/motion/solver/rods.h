// The solver's constant data. Strands are batched eight at a time, one to a vector lane.
//
// Row 0 of a batch is its roots. Row k has point k, the edge that ends there, and the joint between
// that edge and the one before; the root's frame stands in for the edge before the first, so the
// clamp is at the root point itself. Rows past a strand's tip have no length and no mass, and just
// go along. Masses and forces are divided by the strand's mean mass per metre.
#pragma once

#include "base/eights.h"
#include "motion/deform/roots.h"
#include "motion/lanes.h"
#include "motion/solver/simulation.h"

#define TSL_GRAVITY 9.81f // the unit of forces given in multiples of weight

typedef struct tsl_batch {
    i8 last; // each lane's last row; 0 in spare lanes, which repeat a root
    ui8 strand;
    uint32_t first, rows; // among all rows
    uint32_t lanes;       // in use
} tsl_batch;

typedef struct tsl_groom_row {
    vf3 position;
    vquat frame; // z along the edge, transported from the root without twist
    vf length;
    vi point; // in the hair
    vf room;  // the width of the clump that the guide stands for here
} tsl_groom_row;

enum { TSL_TETHER_SLOTS = 4 };

// One end of a tether (tethers.c).
typedef struct tsl_tether_row {
    vi partner; // the point itself if it has none
    vf length;  // across the strands, in the groom
} tsl_tether_row;

// An edge is known by `row * 8 + lane`, and so is the point at its end.
struct tsl_rods {
    const tsl_strands *hair;
    const float *twist; // its twist, solved; or NULL
    size_t batch_count, row_count, most_rows;
    tsl_batch *batches;
    tsl_groom_row *rows;
    tsl_tether_row *tethers; // TSL_TETHER_SLOTS for each row
    uint32_t *strand_of;     // for each edge; TSL_NONE for roots and past tips
    size_t lead;             // the highest root, which stands for the head
    float spacing, mean_edge;
    tsl_digest layout;
};

#ifndef TSL_AVX512_COPY
TSL_INLINE tsl_vec3 tsl_groomed(const tsl_rods *rods, uint32_t point) {
    return vf3_lane(&rods->rows[point / LANES].position, point % LANES);
}
#endif

void tsl_tethers_pair(tsl_scope *scope, tsl_rods *rods);

typedef struct tsl_material_row {
    vf mass, weight;         // with the fluid that moves along; less the fluid that is displaced
    vf bend, twist, stretch; // stiffness of the joint, and of the edge
    vf free_bend;            // the chord between its tangents at which the joint starts to harden
    vf held;                 // the share of its support that acts
    vf damping, viscosity, rubbing, drag;
    vf margin, friction, radius;
    vf goal; // radians per second

    // Most steps read none of these.
    vf pin;  // per second squared
    vf give; // metres by which a springy edge may stretch; 0 for a plain one
    vf cling, stiction, break_distance;
} tsl_material_row;

// Those of a row's tethers, on which both ends agree.
typedef struct tsl_tether_strengths {
    vf slack;                     // the first's free length, over its length in the groom
    vf of_slot[TSL_TETHER_SLOTS]; // the first's greatest acceleration, then shares of a full bond
} tsl_tether_strengths;

struct tsl_material {
    bool has_drag, has_goal, has_pins, has_tethers, has_bonds, has_springs, has_cling;
    float mean_radius;
    tsl_tether_strengths *tethers; // in this block, after the rows
    _Alignas(64) tsl_material_row rows[];
};

// A curl closes by this share of its give. More, and ringlets in free fall bunch into a ball.
#define TSL_CLOSING 0.5f

// Per second squared: a pin this stiff leaves its point no freedom.
#define TSL_FIRM_PIN 1e6f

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
