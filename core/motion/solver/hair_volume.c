// Other hair as a soft collider. Links cannot stop one lock from passing through another, so its
// density and momentum are gathered in a grid that turns with the head. A point that gets into
// denser hair than it was groomed in is pushed down the gradient, and dragged along.
#include "motion/solver/step.h"

static const float CELL = 0.008f; // metres
enum { MOST_CELLS = 160, BORDER = 3 };

// Density is measured as log(1 + WEIGHT * strands through a cell), so that one guide is felt.
// This much more than the groom's is free.
static const float WEIGHT = 6, ALLOWANCE = 0.3f;

// Per unit mass: the push for each metre of depth; and per second, the damping of a point that is
// heading in, and of any other motion.
static const float STIFFNESS = 5e4f, STOPPING = 600, DRAG = 6;

struct tsl_hair_volume {
    tsl_quat back;   // from the state's space into the head's
    tsl_vec3 corner; // of the grid there, in cells
    int size[3];
    f4 cells[]; // momentum, then density
};

static tsl_vec3 in_cells(tsl_quat back, tsl_vec3 point) {
    return v3_scale(quat_rotate(back, point), 1 / CELL);
}

static void splat(tsl_hair_volume *grid, tsl_vec3 at, f4 amount) {
    if (!(at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x < (float)(grid->size[0] - 1) &&
          at.y < (float)(grid->size[1] - 1) && at.z < (float)(grid->size[2] - 1)))
        return;
    int x = (int)at.x, y = (int)at.y, z = (int)at.z;
    at = v3_sub(at, v3((float)x, (float)y, (float)z));
    for (int i = 0; i < 4; i++) {
        f4 *pair = grid->cells + x + grid->size[0] * (y + (i & 1) + grid->size[1] * (z + (i >> 1)));
        f4 part = amount * ((i & 1 ? at.y : 1 - at.y) * (i >> 1 ? at.z : 1 - at.z));
        pair[0] += part * (1 - at.x), pair[1] += part * at.x;
    }
}

// With no `before`, all of the hair has the velocity `usual`.
static void splat_hair(tsl_hair_volume *grid, const tsl_strands *hair, const tsl_strands *before,
                       tsl_dvec3 origin, tsl_vec3 usual, float dt) {
    tsl_vec3 shift = d3_between(origin, hair->origin),
             travel = d3_between(before ? before->origin : hair->origin, hair->origin);
    for (size_t strand = 0; strand < hair->count; strand++) {
        tsl_vec3 from = v3(0, 0, 0);
        for (size_t i = hair->offsets[strand]; i < hair->offsets[strand + 1]; i++) {
            tsl_vec3 to =
                v3_sub(in_cells(grid->back, v3_add(hair->positions[i], shift)), grid->corner);
            tsl_vec3 velocity =
                before ? v3_scale(v3_add(v3_sub(hair->positions[i], before->positions[i]), travel),
                                  1 / dt)
                       : usual;
            float length = i > hair->offsets[strand] ? v3_distance(from, to) : 0;
            int samples = length < MOST_CELLS ? (int)ceilf(length / 1.5f) : 0;
            for (int n = 0; n < samples; n++)
                splat(grid, v3_lerp(from, to, ((float)n + 0.5f) / (float)samples),
                      (f4){velocity.x, velocity.y, velocity.z, 1} *
                          (WEIGHT * length / (float)samples));
            from = to;
        }
    }
}

// An empty grid about the box, which is in cells.
static tsl_hair_volume *grid_about(tsl_scope *scope, tsl_quat back, vf3 low, vf3 high) {
    tsl_box box = vf3_bounds(low, high);
    tsl_hair_volume header = {back};
    float corner[3];
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = floorf(clampf(v3_axis(box.min, axis), -MOST_CELLS, MOST_CELLS)) - BORDER;
        header.size[axis] =
            (int)clampf(v3_axis(box.max, axis) - corner[axis], 0, MOST_CELLS) + BORDER + 1;
    }
    header.corner = v3(corner[0], corner[1], corner[2]);
    size_t count = (size_t)header.size[0] * (size_t)header.size[1] * (size_t)header.size[2];
    tsl_hair_volume *grid = tsl_alloc_zeroed(scope, 1, sizeof header + count * sizeof(f4));
    if (grid) *grid = header;
    return grid;
}

typedef struct sample {
    vf density;
    vf3 gradient, velocity; // the first is per metre, in the head's space
} sample;

// By quadratic B-splines, whose gradient is continuous.
static sample sample_at(const tsl_hair_volume *grid, vf3 point) {
    vf3 at = vf3_sub(vf3_times(vquat_rotate(vquat_all(grid->back), point), 1 / CELL),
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
    sample sum = {0};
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
    return (sample){vf_log(1 + sum.density),
                    vf3_scale(sum.gradient, 1 / (CELL * (1 + sum.density))),
                    vf3_scale(sum.velocity, 1 / (sum.density + 1e-9f))};
}

static void grow_box(tsl_quat back, vf3 point, vf3 *low, vf3 *high) {
    point = vf3_times(vquat_rotate(vquat_all(back), point), 1 / CELL);
    *low = vf3_min(*low, point), *high = vf3_max(*high, point);
}

vf *tsl_hair_volume_groomed(tsl_scope *scope, const tsl_rods *rods,
                            const tsl_strands *const *rest) {
    tsl_dvec3 origin = tsl_lead_root(rods, rods->hair);
    tsl_quat back = quat_inverse(tsl_lead_base(rods, rods->hair));
    vf3 shift = vf3_all(d3_between(origin, rods->hair->origin)), low = vf3_zero(), high = low;
    for (size_t row = 0; row < rods->row_count; row++)
        grow_box(back, vf3_add(rods->rows[row].position, shift), &low, &high);
    tsl_hair_volume *grid = grid_about(scope, back, low, high);
    vf *densities = TSL_NEW(scope, vf, rods->row_count);
    if (scope->context->status) return NULL;
    for (; *rest; rest++) splat_hair(grid, *rest, NULL, origin, v3(0, 0, 0), 1);
    for (size_t row = 0; row < rods->row_count; row++)
        densities[row] = sample_at(grid, vf3_add(rods->rows[row].position, shift)).density;
    tsl_drop(scope, grid);
    return densities;
}

tsl_hair_volume *tsl_hair_volume_new(tsl_scope *scope, const tsl_step *step,
                                     const tsl_strands *const *before) {
    const tsl_state *state = step->state;
    tsl_quat back = quat_inverse(state->base);
    vf3 low = vf3_zero(), high = low;
    for (const tsl_node *node = tsl_nodes(state); node < tsl_nodes(state) + state->row_count;
         node++)
        grow_box(back, vf3_add(node->position, vf3_sub(node->moved, vf3_all(state->shift))), &low,
                 &high);
    tsl_hair_volume *grid = grid_about(scope, back, low, high);
    for (size_t i = 0; grid && step->inputs->against[i]; i++) {
        const tsl_strands *hair = step->inputs->against[i];
        bool known = before && before[i]->point_count == hair->point_count;
        splat_hair(grid, hair, known ? before[i] : NULL, state->origin,
                   v3_scale(state->shift, 1 / step->dt), step->dt);
    }
    return grid;
}

TSL_KERNEL(tsl_hair_volume_press, const tsl_strip *strip) {
    const tsl_hair_volume *grid = strip->step->volume;
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        sample found = sample_at(grid, work->position);
        vf excess = vf_at_least(
            found.density - strip->step->groomed_densities[strip->batch->first + k] - ALLOWANCE, 0);
        if (!vi_bits(vf_above(excess, 0))) continue;
        // Deep inside there is little gradient to go by, and the push fades.
        vf slope = vf_at_least(vf3_length(found.gradient), 0.1f / CELL);
        vf3 normal = vquat_rotate(vquat_all(quat_inverse(grid->back)),
                                  vf3_scale(found.gradient, -1 / slope));
        vf3 lag = vf3_sub(found.velocity, tsl_velocity_after(work, work->moved));
        vf mass = strip->material[k].mass, share = mass * vf_at_most(excess, 1),
           depth = vf_at_most(excess / slope, 2 * CELL), approach = vf3_dot(lag, normal);
        vf stopping = vf_keep(vf_above(approach, 0), STOPPING * share), drag = DRAG * share;
        work->load.force = vf3_madd(vf3_madd(work->load.force, lag, drag), normal,
                                    STIFFNESS * mass * depth + stopping * approach);
        work->load.stiffness = vsym_add_axial(work->load.stiffness, normal, drag * work->rate,
                                              vf_keep(vf_above(excess, 0), STIFFNESS * mass) +
                                                  (stopping + drag) * work->rate);
    }
}
