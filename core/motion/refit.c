// Keeps the rest pose's hierarchy for a deformed mesh, which costs a twentieth of building one.
#include "motion/obstacle.h"

#include "geometry/bvh.h"

tsl_mesh *tsl_refit_new(tsl_scope *scope, const tsl_mesh *rest) {
    tsl_mesh *mesh = tsl_mesh_deformed(scope, rest, NULL, rest->pose);
    if (!mesh) return NULL;
    const tsl_surface *from = rest->surface;
    tsl_surface *to = mesh->surface;
    TSL_SET(to->nodes, tsl_alloc_copy(scope, from->nodes, tsl_block_size(from->nodes), 1));
    TSL_SET(to->leaves, tsl_alloc_copy(scope, from->leaves, tsl_block_size(from->leaves), 1));
    TSL_SET(to->normals, TSL_NEW(scope, tsl_vec3, rest->topology->vertex_count));
    TSL_SET(to->open_sides, from->open_sides);
    return scope->context->status ? NULL : mesh;
}

// Also adds its triangles to their vertices' normals, each by its angle there.
TSL_INLINE tsl_box fit_leaf(const tsl_mesh *mesh, tsl_bvh_leaf *leaf) {
    const tsl_triangle *triangles = mesh->topology->triangles;
    vf3 corner[3];
    for (int k = 0; k < 3; k++) {
        const float *from[LANES];
        for (int lane = 0; lane < LANES; lane++)
            from[lane] = &mesh->positions[triangles[leaf->triangle[lane]].vertex[k]].x;
        vf parts[4];
        vf_load_across(from, 0, parts);
        corner[k] = (vf3){parts[0], parts[1], parts[2]};
    }
    vf3 ab = vf3_sub(corner[1], corner[0]), ac = vf3_sub(corner[2], corner[0]);
    leaf->a = corner[0], leaf->ab = ab, leaf->ac = ac;
    vf3 cross = vf3_cross(ab, ac);
    vf area = vf3_length(cross) + 1e-30f, angle[3];
    angle[0] = vf_atan2(area, vf3_dot(ab, ac));
    angle[1] = vf_atan2(area, vf3_dot(ab, vf3_sub(ab, ac)));
    angle[2] = TSL_PIF - angle[0] - angle[1];
    cross = vf3_scale(cross, 1 / area);
    for (int lane = 0; lane < LANES && (!lane || leaf->triangle[lane] != leaf->triangle[lane - 1]);
         lane++)
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = mesh->topology->welded[triangles[leaf->triangle[lane]].vertex[k]];
            tsl_vec3 *sum = &mesh->surface->normals[vertex];
            *sum = v3_madd(*sum, vf3_lane(&cross, lane), angle[k][lane]);
        }
    return vf3_bounds(vf3_min(vf3_min(corner[0], corner[1]), corner[2]),
                      vf3_max(vf3_max(corner[0], corner[1]), corner[2]));
}

static tsl_box fit_node(const tsl_mesh *mesh, tsl_bvh_node *node) {
    for (int lane = 0; lane < LANES && node->child[lane]; lane++) {
        int child = node->child[lane];
        tsl_box box = child < 0 ? fit_leaf(mesh, &mesh->surface->leaves[~child])
                                : fit_node(mesh, &mesh->surface->nodes[child]);
        vf3_set(&node->min, lane, box.min);
        vf3_set(&node->max, lane, box.max);
    }
    return vf3_bounds(node->min, node->max);
}

TSL_KERNEL(tsl_refit, tsl_mesh *mesh, const tsl_vec3 *positions) {
    const tsl_topology *topology = mesh->topology;
    tsl_vec3 *normals = mesh->surface->normals;
    TSL_SET(mesh->positions, positions);
    memset(normals, 0, topology->vertex_count * sizeof *normals);
    mesh->surface->box = fit_node(mesh, mesh->surface->nodes);
    for (size_t i = 0; i < topology->vertex_count; i++)
        normals[i] = topology->welded[i] == i ? v3_unit(normals[i], v3(0, 1, 0))
                                              : normals[topology->welded[i]];
}
