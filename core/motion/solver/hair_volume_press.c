// The push of other hair, for a TSL_PICK_WIDE.
#include "motion/solver/hair_volume.h"

// This much more density than the groom's is free.
static const float ALLOWANCE = 0.3f;

// Per unit mass: the push for each metre of depth; and per second, the damping of a point that is
// heading in, and of any other motion.
static const float STIFFNESS = 5e4f, STOPPING = 600, DRAG = 6;

TSL_KERNEL(tsl_hair_volume_press, const tsl_strip *strip) {
    const tsl_hair_volume *grid = strip->step->volume;
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        tsl_hair_sample found = tsl_hair_volume_at(grid, work->position);
        vf excess = vf_at_least(
            found.density - strip->step->rows.groomed_densities[strip->span->first + k] - ALLOWANCE,
            0);
        if (!vi_bits(vf_above(excess, 0))) continue;
        // Deep inside there is little gradient to go by, and the push fades.
        vf slope = vf_at_least(vf3_length(found.gradient), 0.1f / TSL_VOLUME_CELL);
        vf3 normal = vquat_rotate(vquat_all(quat_inverse(grid->back)),
                                  vf3_scale(found.gradient, -1 / slope));
        vf3 lag = vf3_sub(found.velocity, tsl_velocity_after(work, work->moved));
        vf mass = strip->material[k].mass, share = mass * vf_at_most(excess, 1),
           depth = vf_at_most(excess / slope, 2 * TSL_VOLUME_CELL), approach = vf3_dot(lag, normal);
        vf stopping = vf_keep(vf_above(approach, 0), STOPPING * share), drag = DRAG * share;
        work->load.force = vf3_madd(vf3_madd(work->load.force, lag, drag), normal,
                                    STIFFNESS * mass * depth + stopping * approach);
        work->load.stiffness = vsym_add_axial(work->load.stiffness, normal, drag * work->rate,
                                              vf_keep(vf_above(excess, 0), STIFFNESS * mass) +
                                                  (stopping + drag) * work->rate);
    }
}
