// Wind shadows. The hair's area is gathered in a coarse grid that faces the wind and summed
// downwind; a ray down each column finds where a collider blocks it.
#include "motion/solver/step.h"

enum { CELLS = 20 };

static const float CLUMP_WIDTH = 0.15f; // of the roots' spacing: what a guide blocks at opacity 1
static const float LEE = 0.1f;          // of the wind that eddies in behind a collider
static const float UPWIND = 1;          // metres from which a collider shelters the hair

typedef struct shadow {
    const tsl_step *step;
    tsl_rigid to_grid;
    tsl_vec3 corner, x, y, downwind; // of cell 0's middle, and the grid's axes
    float cell, rate;
    float reach[CELLS][CELLS][CELLS]; // optical depth, then the share of wind that is left
} shadow;

TSL_INLINE vf3 grid_place(const shadow *grid, vf3 position) {
    vf3 at = tsl_rigid_point(&grid->to_grid, position);
    return (vf3){vf_clamp(at.x, 0, CELLS - 1.001f), vf_clamp(at.y, 0, CELLS - 1.001f),
                 vf_clamp(at.z, 0, CELLS - 1.001f)};
}

TSL_INLINE void fit_grid(shadow *grid) {
    const tsl_state *state = grid->step->state;
    tsl_quat frame = quat_between(v3(0, 0, 1), grid->downwind), back = quat_inverse(frame);
    tsl_rigid turn = {quat_x(back), quat_y(back), quat_z(back)};
    vf3 low = vf3_all(TSL_EMPTY_BOX.min), high = vf3_all(TSL_EMPTY_BOX.max);
    for (size_t row = 0; row < state->row_count; row++) {
        vf3 p = tsl_rigid_vector(&turn, tsl_nodes(state)[row].position);
        low = vf3_min(low, p), high = vf3_max(high, p);
    }
    tsl_box box = vf3_bounds(low, high);
    grid->cell = maxf(v3_largest(box_size(box)) / (CELLS - 1), 0.01f);
    float scale = 1 / grid->cell;
    grid->to_grid = (tsl_rigid){v3_scale(turn.x, scale), v3_scale(turn.y, scale),
                                v3_scale(turn.z, scale), v3_scale(box.min, -scale)};
    grid->corner = quat_rotate(frame, box.min), grid->x = quat_x(frame), grid->y = quat_y(frame);
}

TSL_INLINE void gather_hair(shadow *grid) {
    const tsl_step *step = grid->step;
    float width = step->inputs->wind_shadow * CLUMP_WIDTH * step->rods->spacing;
    for (size_t row = 1; row < step->state->row_count; row++) {
        const tsl_node *node = &tsl_nodes(step->state)[row];
        vf3 edge = vf3_sub(node->position, node[-1].position),
            at = grid_place(grid, node->position);
        vf area = vf_keep(vf_above(step->rods->rows[row].length, 0),
                          vf3_length(vf3_reject(edge, vf3_all(grid->downwind))));
        vi x = vi_truncate(at.x), y = vi_truncate(at.y), z = vi_truncate(at.z + 0.5f);
        vf depth = area * (width / (grid->cell * grid->cell));
        vf right = depth * (at.x - vf_from(x)), left = depth - right, up = at.y - vf_from(y);
        for (int lane = 0; lane < LANES; lane++) {
            float *cell = &grid->reach[z[lane]][y[lane]][x[lane]];
            cell[0] += left[lane] * (1 - up[lane]), cell[1] += right[lane] * (1 - up[lane]);
            cell[CELLS] += left[lane] * up[lane], cell[CELLS + 1] += right[lane] * up[lane];
        }
    }
}

// A cell is not shaded by its own hair.
TSL_INLINE void sweep_column(shadow *grid, int x, int y) {
    const tsl_step *step = grid->step;
    float length = UPWIND + CELLS * grid->cell, depth = 0;
    tsl_vec3 from = v3_madd(v3_madd(grid->corner, grid->x, (float)x * grid->cell), grid->y,
                            (float)y * grid->cell);
    from = v3_madd(from, grid->downwind, -UPWIND);
    for (size_t i = 0; i < step->state->collider_count; i++)
        length = tsl_obstacle_cast(&step->obstacles[i], from, grid->downwind, length);
    for (int z = 0; z < CELLS; z++) {
        float own = grid->reach[z][y][x],
              lee = UPWIND + (float)(z - 1) * grid->cell > length ? LEE : 1;
        // A series for exp(-depth) with a longer tail, since some wind always finds a way.
        grid->reach[z][y][x] = lee / (1 + depth * (1 + depth * 0.5f));
        depth += own;
    }
}

TSL_KERNEL(tsl_shadow_cast, shadow *grid) {
    fit_grid(grid);
    gather_hair(grid);
    for (int column = 0; column < CELLS * CELLS; column++)
        sweep_column(grid, column % CELLS, column / CELLS);
    const tsl_rods *rods = grid->step->rods;
    for (const tsl_batch *batch = rods->batches; batch < rods->batches + rods->batch_count; batch++)
        for (size_t k = 1; k < batch->rows; k++) {
            tsl_node *node = &tsl_nodes(grid->step->state)[batch->first + k];
            vf3 at = grid_place(grid, node->position);
            vi x = vi_truncate(at.x), y = vi_truncate(at.y);
            vi index = x + CELLS * (y + CELLS * vi_truncate(at.z + 0.5f));
            const float *reach = &grid->reach[0][0][0];
            vf right = at.x - vf_from(x);
            vf below = vf_lerp(vf_gather(reach, index), vf_gather(reach + 1, index), right),
               above = vf_lerp(vf_gather(reach + CELLS, index), vf_gather(reach + CELLS + 1, index),
                               right);
            node->share =
                vf_lerp(node->share, vf_lerp(below, above, at.y - vf_from(y)), vf_all(grid->rate));
        }
}

tsl_status tsl_shadow_wind(tsl_context *context, const tsl_step *step, float rate) {
    TSL_SCOPE(scope, context);
    tsl_vec3 mean = v3(0, 0, 0);
    for (size_t i = 0; i < step->wind_count; i++) mean = v3_add(mean, step->winds[i].velocity);
    shadow *grid = v3_length(mean) > 1e-6f ? TSL_ZEROED(scope, shadow, 1) : NULL;
    if (!grid) return context->status;
    grid->step = step, grid->rate = rate, grid->downwind = v3_unit(mean, v3(0, 0, 1));
    TSL_PICK(tsl_shadow_cast)(grid);
    return TSL_OK;
}
