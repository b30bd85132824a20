// Gathers how a deforming mesh moves into a coarse grid about the hair, so that a swinging arm does
// not make the hair on the crown look for the surface again.
#include "motion/collision/obstacle.h"

#include "geometry/mesh/bvh.h"

enum { CELLS = TSL_STIR_CELLS };

// Parts of a mesh further than this from the hair's bounds cannot reach it in a step.
static const float BORDER = 0.06f;

typedef struct gathering {
    const tsl_obstacle *obstacle;
    tsl_collider_motion *collider_motion;
    tsl_box within; // in the mesh's space, like the grid
    tsl_vec3 corner;
    float cell;
    int part; // of the body
} gathering;

TSL_INLINE vf range_of_leaf(const gathering *job, size_t leaf) {
    const vi *corners = (const vi *)job->obstacle->body.shells->corners[job->part] + 3 * leaf;
    const tsl_vec3 *moves = job->collider_motion->moves;
    f4 least = f4_load(moves + corners[0][0]);
    vf range = vf_join(least, -least);
    for (int i = 1; i < 3 * LANES; i++) {
        f4 move = f4_load(moves + ((const int32_t *)corners)[i]);
        range = vf_min(range, vf_join(move, -move));
    }
    return range;
}

TSL_INLINE void spread(const gathering *job, const tsl_bvh_node *node, int lane, vf range) {
    float reach = TSL_STIR_REACH - minf(minf(range[0], range[1]), minf(range[2], 0)) -
                  minf(minf(range[4], range[5]), minf(range[6], 0));
    tsl_vec3 low = v3_sub(vf3_lane(&node->min, lane), job->corner),
             high = v3_sub(vf3_lane(&node->max, lane), job->corner);
    vf ends = {low.x - reach,  low.y - reach,  low.z - reach, 0,
               high.x + reach, high.y + reach, high.z + reach};
    vi at = vi_truncate(vf_clamp(ends / job->cell, 0, CELLS - 1));
    for (int z = at[2]; z <= at[6]; z++)
        for (int y = at[1]; y <= at[5]; y++) {
            vf *cells = job->collider_motion->cells + CELLS * (y + CELLS * z);
            for (int x = at[0]; x <= at[4]; x++) cells[x] = vf_min(cells[x], range);
        }
}

// A branch that is smaller than a cell is spread whole.
static vf gather(const gathering *job, const tsl_bvh_node *node, bool spreads) {
    vf3 gap = vf3_max(vf3_sub(node->min, vf3_all(job->within.max)),
                      vf3_sub(vf3_all(job->within.min), node->max)),
        size = vf3_sub(node->max, node->min);
    vi large = vf_above(vf_max(vf_max(size.x, size.y), size.z), job->cell);
    const tsl_bvh_node *nodes = job->obstacle->body.parts[job->part]->surface->nodes;
    vf all = vf_all(INFINITY);
    for (unsigned bits = vi_bits(vf_below(vf_max(vf_max(gap.x, gap.y), gap.z), 0)); bits;
         bits &= bits - 1) {
        int lane = __builtin_ctz(bits), child = node->child[lane];
        bool divided = child > 0 && large[lane];
        vf range =
            child < 0 ? range_of_leaf(job, ~(size_t)child) : gather(job, &nodes[child], divided);
        if (spreads && !divided && range[0] < INFINITY) spread(job, node, lane, range);
        all = vf_min(all, range);
    }
    return all;
}

TSL_INLINE void find_moves(const tsl_mesh *mesh, const tsl_rigid *now, const tsl_mesh *before,
                           const tsl_rigid *then, tsl_vec3 *moves) {
    for (size_t i = 0, count = mesh->topology->vertex_count; i < count; i += LANES) {
        vi at = tsl_lanes_from(i, count);
        vf3 move = vf3_sub(tsl_rigid_point(now, tsl_vectors_at(mesh->positions, at)),
                           tsl_rigid_point(then, tsl_vectors_at(before->positions, at)));
        for (int lane = 0; lane < LANES; lane++) moves[i + (size_t)lane] = vf3_lane(&move, lane);
    }
}

TSL_KERNEL(tsl_collider_motion_find, const tsl_obstacle *obstacle, const tsl_mesh *before,
           const tsl_rigid *then, const tsl_box *hair) {
    tsl_collider_motion *collider_motion = obstacle->collider_motion;
    tsl_rigid back = obstacle->back;
    find_moves(obstacle->shape->mesh, &obstacle->place, before, then, collider_motion->moves);

    vf3 corners = {vf_select(-(VI_LANE & 1), vf_all(hair->max.x), vf_all(hair->min.x)),
                   vf_select(-(VI_LANE >> 1 & 1), vf_all(hair->max.y), vf_all(hair->min.y)),
                   vf_select(-(VI_LANE >> 2), vf_all(hair->max.z), vf_all(hair->min.z))};
    corners = tsl_rigid_point(&back, corners);
    tsl_box box = vf3_bounds(corners, corners);
    tsl_vec3 border = v3(BORDER, BORDER, BORDER);
    gathering job = {obstacle,
                     collider_motion,
                     {v3_sub(box.min, border), v3_add(box.max, border)},
                     box.min,
                     maxf(v3_largest(box_size(box)) / CELLS, TSL_STIR_REACH)};
    float scale = 1 / job.cell;
    collider_motion->to_cells =
        (tsl_rigid){v3_scale(back.x, scale), v3_scale(back.y, scale), v3_scale(back.z, scale),
                    v3_scale(v3_sub(back.shift, box.min), scale)};
    for (size_t i = 0; i < TSL_COUNT(collider_motion->cells); i++)
        collider_motion->cells[i] = vf_all(INFINITY);
    collider_motion->all = vf_all(INFINITY);
    for (; job.part < TSL_BODY_PARTS; job.part++) {
        const tsl_mesh *part = obstacle->body.parts[job.part];
        if (part)
            collider_motion->all =
                vf_min(collider_motion->all, gather(&job, part->surface->nodes, true));
    }
}
