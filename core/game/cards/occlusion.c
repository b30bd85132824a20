// Strands are added to a grid, and light is swept through it towards the twelve edges of a cube.
// Each of those steps is one offset in memory, so half of them share a pass in each direction.
#include "game/cards/occlusion.h"

#include "geometry/mesh/surface.h"

enum { MARGIN = 2, WAYS = 6, MOST_STRANDS = 25000 };

static const float SOLID = 50, BORDER = -1; // in place of a cell's optical depth
static const float FINEST = 0.012f;         // spacing, in radii of the head
static const float MOST_CELLS = 5e5f; // finer shadows would slide over the cards as the view moves

static float *cell_at(const tsl_occlusion *grid, float *depths, tsl_vec3 at) {
    at = v3_min(v3_max(v3_add(at, v3(0.5f, 0.5f, 0.5f)), v3(0, 0, 0)), grid->last);
    return depths + (size_t)(int)at.z * grid->plane + (size_t)(int)at.y * grid->row + (int)at.x;
}

static tsl_vec3 to_cells(const tsl_occlusion *grid, tsl_vec3 point) {
    return v3_scale(v3_sub(point, grid->corner), grid->per_metre);
}

static void add_strand(const tsl_occlusion *grid, float *depths, const tsl_strands *hair,
                       tsl_reader widths, size_t strand, float scale) {
    tsl_vec3 to = to_cells(grid, tsl_root(hair, strand));
    float ahead = tsl_random(44, hair->ids[strand]);
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 from = to, step = v3_sub(to = to_cells(grid, hair->positions[k]), from);
        float length = v3_length(step), depth = *tsl_read(widths, strand, k - 1) * scale;
        step = v3_scale(step, 1 / (length + 1e-9f));
        int count = (int)(minf(length, 1e4f) - ahead + 1);
        for (int i = 0; i < count; i++)
            *cell_at(grid, depths, v3_madd(from, step, ahead + (float)i)) += depth;
        ahead = clampf(ahead + (float)count - length, 0, 1);
    }
}

// The body is a thick shell, a little under the skin so that it leaves the cells above that alone.
static void add_body(const tsl_occlusion *grid, float *depths, const tsl_density_grid *volume) {
    const tsl_mesh *body = volume->body;
    for (size_t t = 0; t < body->topology->triangle_count; t++) {
        tsl_vec3 p[3];
        tsl_box box = TSL_EMPTY_BOX;
        for (int k = 0; k < 3; k++)
            box = box_add(
                box, p[k] = to_cells(grid, v3_sub(tsl_mesh_corner(body, t, k), volume->to_body)));
        if (v3_largest(v3_max(v3_sub(box.min, grid->last), v3_scale(box.max, -1))) > 0) continue;
        tsl_vec3 inward = v3_scale(v3_unit(tsl_mesh_cross(body, t), v3(0, 0, 0)), -1);
        int cuts = 1 + (int)minf(1.2f * v3_length(box_size(box)), 500);
        for (int i = 0; i <= cuts; i++)
            for (int j = 0; i + j <= cuts; j++) {
                tsl_vec3 at = v3_blend(p[0], p[1], p[2],
                                       (tsl_vec2){(float)i / (float)cuts, (float)j / (float)cuts});
                for (int layer = 2; layer <= 3; layer++)
                    *cell_at(grid, depths, v3_madd(at, inward, (float)layer)) = SOLID;
            }
    }
}

// `rings` keeps the light that left the last `ring` cells, for each way, with LANES to spare.
TSL_KERNEL(tsl_sweep_light, const tsl_occlusion *grid, const float *depths, size_t count,
           float *rings, size_t ring) {
    static const float ways[WAYS][3] = {{1, 1, 0},  {-1, 1, 0}, {1, 0, 1},
                                        {-1, 0, 1}, {0, 1, 1},  {0, -1, 1}};
    for (int sign = 1; sign >= -1; sign -= 2) {
        size_t steps[WAYS];
        for (int w = 0; w < WAYS; w++)
            steps[w] = (size_t)(sign * (ptrdiff_t)(ways[w][0] + ways[w][1] * (float)grid->row +
                                                   ways[w][2] * (float)grid->plane));
        for (size_t i = 0; i < WAYS * (ring + LANES); i++) rings[i] = 1;
        for (size_t done = 0; done < count; done += LANES) {
            size_t i = sign > 0 ? done : count - LANES - done, slot = i & (ring - 1);
            vf depth = vf_load(depths + i), half = vf_exp(-0.5f * depth), sums[4] = {0};
            vi is_border = vf_below(depth, 0);
            for (int w = 0; w < WAYS; w++) {
                float *own = rings + (size_t)w * (ring + LANES);
                vf light = vf_load(own + ((i - steps[w]) & (ring - 1))) * half;
                light = vf_select(is_border, vf_all(1), vf_at_least(light, 1e-6f));
                vf leaving = vf_select(is_border, light, light * half);
                vf_store(own + slot, leaving);
                if (slot == 0) vf_store(own + ring, leaving);
                for (int axis = 0; axis < 3; axis++) sums[axis] += light * ways[w][axis];
                sums[3] += light;
            }
            float *cells[LANES];
            for (size_t k = 0; k < LANES; k++) cells[k] = (float *)&grid->cells[i + k];
            vf before[4] = {0};
            if (sign < 0) vf_load_across((const float *const *)cells, 0, before);
            for (int k = 0; k < 4; k++)
                sums[k] = before[k] + sums[k] * ((k < 3 ? -0.7071f * (float)sign : 1) / (2 * WAYS));
            vf_store_across(cells, 0, sums);
        }
    }
}

tsl_occlusion tsl_occlusion_of(tsl_scope *scope, const tsl_strands *hair, const uint32_t *strands,
                               size_t count, float stands_for, const tsl_density_grid *volume) {
    tsl_vec3 size = v3_max(box_size(volume->box), v3(1e-3f, 1e-3f, 1e-3f));
    float spacing = (float)tsl_pow((double)size.x * size.y * size.z / MOST_CELLS, 1.0 / 3);
    spacing = maxf(maxf(spacing, FINEST * volume->cranium.radius), v3_largest(size) / 600);
    tsl_occlusion grid = {v3_madd(volume->box.min, v3(1, 1, 1), -MARGIN * spacing),
                          .per_metre = 1 / spacing};
    size_t sides[3], ring = LANES;
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = (size_t)(v3_axis(size, axis) / spacing) + 2 * MARGIN + 2;
    grid.row = sides[0] = (TSL_MAX(sides[0], LANES + 1) + LANES - 1) / LANES * LANES;
    grid.plane = grid.row * sides[1];
    grid.last = v3((float)sides[0] - 1.01f, (float)sides[1] - 1.01f, (float)sides[2] - 1.01f);
    while (ring < grid.plane + 2 * grid.row) ring *= 2;
    size_t cells = grid.plane * sides[2], stride = 1 + (count - 1) / MOST_STRANDS;
    grid.cells = TSL_NEW(scope, f4, cells);
    TSL_SCOPE(scratch, scope->context);
    float *depths = TSL_ZEROED(scratch, float, cells),
          *rings = TSL_NEW(scratch, float, WAYS *(ring + LANES));
    if (!rings) return grid;
    tsl_reader widths = tsl_width_reader(hair);
    // A step is 1.41 cells, and a hair shows 0.79 of its area on average.
    for (size_t i = 0; i < count && (i % 4096 || !tsl_check(scope->context)); i += stride)
        add_strand(&grid, depths, hair, widths, strands[i],
                   1.11f * stands_for * (float)stride / spacing);
    if (volume->body) add_body(&grid, depths, volume);
    for (size_t i = 0; i < cells; i += grid.row)
        for (size_t x = 0; x < (i % grid.plane ? 1 : grid.row); x++) depths[i + x] = BORDER;
    TSL_PICK(tsl_sweep_light)(&grid, depths, cells, rings, ring);
    return grid;
}
