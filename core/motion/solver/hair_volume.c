// Gathers other hair into its grid.
#include "motion/solver/hair_volume.h"

enum { MOST_CELLS = 160, BORDER = 3 };

// Density is measured as log(1 + WEIGHT * strands through a cell), so that one guide is felt.
static const float WEIGHT = 6;

static tsl_vec3 in_cells(tsl_quat back, tsl_vec3 point) {
    return v3_scale(quat_rotate(back, point), 1 / TSL_VOLUME_CELL);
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

static void grow_box(tsl_quat back, vf3 point, vf3 *low, vf3 *high) {
    point = vf3_times(vquat_rotate(vquat_all(back), point), 1 / TSL_VOLUME_CELL);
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
        densities[row] = tsl_hair_volume_at(grid, vf3_add(rods->rows[row].position, shift)).density;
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
