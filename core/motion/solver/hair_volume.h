// Other hair as a soft collider. Links cannot stop one lock from passing through another, so its
// density and momentum are gathered in a grid that turns with the head. A point that gets into
// denser hair than it was groomed in is pushed down the gradient, and dragged along.
#pragma once

#include "motion/solver/step.h"

#define TSL_VOLUME_CELL 0.008f // metres

struct tsl_hair_volume {
    tsl_quat back;   // from the state's space into the head's
    tsl_vec3 corner; // of the grid there, in cells
    int size[3];
    f4 cells[]; // momentum, then density
};

typedef struct tsl_hair_sample {
    vf density;
    vf3 gradient, velocity; // the first is per metre, in the head's space
} tsl_hair_sample;

// By quadratic B-splines, whose gradient is continuous.
TSL_INLINE tsl_hair_sample tsl_hair_volume_at(const tsl_hair_volume *grid, vf3 point) {
    vf3 at = vf3_sub(vf3_times(vquat_rotate(vquat_all(grid->back), point), 1 / TSL_VOLUME_CELL),
                     vf3_all(grid->corner));
    const vf place[3] = {at.x, at.y, at.z};
    vf weights[3][3], slopes[3][3];
    vi first[3], inside = vi_all(-1);
    for (int axis = 0; axis < 3; axis++) {
        inside &=
            vf_above(place[axis], 0.5f) & vf_below(place[axis], (float)grid->size[axis] - 1.5f);
        first[axis] = vi_truncate(vf_keep(inside, place[axis] - 0.5f));
        vf t = place[axis] - 0.5f - vf_from(first[axis]);
        weights[axis][0] = 0.5f * (1 - t) * (1 - t), weights[axis][2] = 0.5f * t * t;
        weights[axis][1] = 1 - weights[axis][0] - weights[axis][2];
        slopes[axis][0] = t - 1, slopes[axis][1] = 1 - 2 * t, slopes[axis][2] = t;
    }
    tsl_hair_sample sum = {0};
    for (unsigned bits = vi_bits(inside); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        f4 total = {0}, gradient = {0};
        for (int z = 0; z < 3; z++)
            for (int y = 0; y < 3; y++) {
                const f4 *row =
                    grid->cells + first[0][lane] +
                    grid->size[0] * (first[1][lane] + y + grid->size[1] * (first[2][lane] + z));
                if (row[0][3] + row[1][3] + row[2][3] == 0) continue;
                f4 value = {0};
                float slope = 0, of_y = weights[1][y][lane], of_z = weights[2][z][lane];
                for (int x = 0; x < 3; x++)
                    value += row[x] * weights[0][x][lane], slope += row[x][3] * slopes[0][x][lane];
                total += value * (of_y * of_z);
                gradient += (f4){slope * of_y * of_z, value[3] * slopes[1][y][lane] * of_z,
                                 value[3] * of_y * slopes[2][z][lane]};
            }
        sum.density[lane] = total[3];
        vf3_set(&sum.velocity, lane, v3(total[0], total[1], total[2]));
        vf3_set(&sum.gradient, lane, v3(gradient[0], gradient[1], gradient[2]));
    }
    return (tsl_hair_sample){vf_log(1 + sum.density),
                             vf3_scale(sum.gradient, 1 / (TSL_VOLUME_CELL * (1 + sum.density))),
                             vf3_scale(sum.velocity, 1 / (sum.density + 1e-9f))};
}
