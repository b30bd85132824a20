// Tethers tie each point to points of other strands that were near it in the groom. Unlike links
// they need no search and have no state, and they still act after the hair has been torn apart.
//
// A point's first tether is to its own lock. It only pulls, with a limited force, and so keeps
// locks from fraying. The others are bonds, springs that keep the section of a plait or a tail.
// Like links they are explicit, and both halves are worked out from the same published points.
//
// A tether acts across the strands and lets them slide along each other. They must, for a bundle to
// bend: held at their full distances, its sections would tilt and it would flatten into a ribbon.
// The kernel serves a TSL_PICK_WIDE.
#include "motion/solver/hair_contact.h"

static const float LOCK_PARTED = 0.08f; // metres of stretch at which a lock has let go

// Of a full bond, per unit mass and per second squared; and of any tether, per second.
static const float STIFFNESS = 8600, DAMPING = 13;

typedef struct law {
    float stiffness, damping; // for stretch in metres, and for motion in metres a step
} law;

// These give the force per unit mass on this end, for a tether that is `distance` long.
TSL_INLINE vf3 lock_force(law rules, vf strength, vf length, vf3 way, vf distance, vf3 relative) {
    vf stretch = vf_at_least(distance - length, 0);
    strength *= vf_clamp(2 - stretch * (2 / LOCK_PARTED), 0, 1);
    vf rub = vf_at_most(strength / (vf3_length(relative) + 1e-12f), rules.damping);
    return vf3_madd(vf3_scale(way, vf_min(0.12f * rules.stiffness * stretch, strength)), relative,
                    rub);
}

TSL_INLINE vf3 bond_force(law rules, vf strength, vf length, vf3 way, vf distance, vf3 relative) {
    return vf3_madd(vf3_scale(way, strength * rules.stiffness * (distance - length)), relative,
                    rules.damping * vf_at_most(4 * vf_sqrt(strength), 1));
}

TSL_KERNEL(tsl_tethers_pull, const tsl_strip *strip) {
    const tsl_step *step = strip->step;
    const tsl_material *material = step->inputs->material;
    float dt = step->dt;
    // Firmly bonded hair has no links, so its three bonds may take their share of the stiffness.
    law rules = {minf(STIFFNESS, 0.15f / (dt * dt)),
                 minf(DAMPING / dt, TSL_MOST_DAMPING / (dt * dt))};
    tsl_marks marks = tsl_marks_of_row(strip, step->marks, 0);
    tsl_marked own = tsl_marks_read(&marks, TSL_PLACE);
    for (size_t k = 1; k < strip->rows; k++) {
        vf3 start = own.vector, *steady = &strip->work[k].steady;
        marks = tsl_marks_of_row(strip, step->marks, k);
        own = tsl_marks_read(&marks, TSL_PLACE);
        tsl_marked own_motion = tsl_marks_read(&marks, TSL_MOTION);
        vf3 edge = vf3_sub(own.vector, start);
        void *strengths[TSL_EIGHTS], *tether[TSL_EIGHTS];
        tsl_eights_at(strip, material->tethers, sizeof(tsl_tether_strengths), k, strengths);
        for (size_t slot = 0; slot < (material->has_bonds ? TSL_TETHER_SLOTS : 1); slot++) {
            vf strength =
                vf_load_eights((const void *const *)strengths,
                               offsetof(tsl_tether_strengths, of_slot) / sizeof(vf) + slot);
            if (!vi_bits(vf_above(strength, 0))) continue;
            tsl_eights_at(strip,
                          (char *)step->rods->tethers + slot * sizeof(tsl_tether_row) / TSL_EIGHTS,
                          TSL_TETHER_SLOTS * sizeof(tsl_tether_row), k, tether);
            vf length = TSL_MEMBER_AT(tether, tsl_tether_row, length);
            tsl_marks partners = tsl_marks_find(step->marks, (const void *const *)tether);
            tsl_marked motion = tsl_marks_read(&partners, TSL_MOTION);
            vf3 other = tsl_marks_read(&partners, TSL_PLACE).vector;
            vf3 along = vf3_add(
                edge, vf3_sub(other, tsl_marks_read(&partners, TSL_BEFORE + TSL_PLACE).vector));
            vf3 gap = vf3_sub(other, own.vector),
                relative = vf3_sub(motion.vector, own_motion.vector);
            gap = vf3_msub(gap, along, vf3_dot(gap, along) / (vf3_dot(along, along) + 1e-14f));
            vf distance = vf3_length(gap);
            vf3 way = vf3_scale(gap, 1 / (distance + 1e-5f));
            vf3 force =
                slot ? bond_force(rules, strength, length, way, distance, relative)
                     : lock_force(rules, strength,
                                  length * TSL_MEMBER_AT(strengths, tsl_tether_strengths, slack),
                                  way, distance, relative);
            *steady = vf3_madd(*steady, force, vf_min(own_motion.number, motion.number));
        }
    }
}
