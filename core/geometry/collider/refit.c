// Fits a mesh's bounding volume hierarchy to another pose, keeping its layout.
#include "geometry/collider/body.h"

#include "base/lanes.h"

tsl_mesh *tsl_refit_new(tsl_scope *scope, const tsl_mesh *rest) {
    const tsl_surface *from = rest->surface;
    tsl_mesh *mesh = tsl_mesh_deformed(scope, rest, NULL, rest->pose);
    if (!mesh) return NULL;
    tsl_surface *to = mesh->surface;
    TSL_SET(to->nodes, tsl_alloc_copy(scope, from->nodes, tsl_block_size(from->nodes), 1));
    TSL_SET(to->leaves, tsl_alloc_copy(scope, from->leaves, tsl_block_size(from->leaves), 1));
    TSL_SET(to->normals, from->normals);
    TSL_SET(to->open_sides, from->open_sides);
    return scope->context->status ? NULL : mesh;
}

// The least and the greatest of each axis; the greatest is negated, so one routine finds both.
typedef struct extent {
    vf parts[6];
} extent;

TSL_INLINE extent extent_of(vf3 min, vf3 max) {
    return (extent){{min.x, min.y, min.z, -max.x, -max.y, -max.z}};
}

// The least of each of eight vectors, one to a lane.
TSL_INLINE vf least_of_each(const extent *children, int part) {
    vf low[4], high[4];
    vf_transpose_halves(children[0].parts[part], children[1].parts[part], children[2].parts[part],
                        children[3].parts[part], low);
    vf_transpose_halves(children[4].parts[part], children[5].parts[part], children[6].parts[part],
                        children[7].parts[part], high);
    vf a = vf_min(vf_min(low[0], low[1]), vf_min(low[2], low[3])),
       b = vf_min(vf_min(high[0], high[1]), vf_min(high[2], high[3]));
    return vf_min(vf_join(vf_low(a), vf_low(b)), vf_join(vf_high(a), vf_high(b)));
}

TSL_INLINE extent fit_leaf(const tsl_mesh *mesh, const vi *corners, size_t index) {
    const tsl_vec3 *positions = mesh->positions;
    corners += 3 * index;
    vf3 a = tsl_vectors_at(positions, corners[0]), b = tsl_vectors_at(positions, corners[1]),
        c = tsl_vectors_at(positions, corners[2]);
    tsl_bvh_leaf *leaf = &mesh->surface->leaves[index];
    leaf->ab = vf3_sub(b, a), leaf->ac = vf3_sub(c, a);
    // A triangle with no area, such as a stitch of a closed seam, is put out of every search's
    // reach.
    vf3 cross = vf3_cross(leaf->ab, leaf->ac);
    vi absent = ~vf_above(vf3_dot(cross, cross), 0);
    leaf->a = vf3_select(absent, vf3_all(v3(1e20f, 1e20f, 1e20f)), a);
    return extent_of(vf3_select(absent, vf3_all(TSL_EMPTY_BOX.min), vf3_min(vf3_min(a, b), c)),
                     vf3_select(absent, vf3_all(TSL_EMPTY_BOX.max), vf3_max(vf3_max(a, b), c)));
}

static void fit_node(const tsl_mesh *mesh, const vi *corners, tsl_bvh_node *node) {
    extent children[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        int child = node->child[lane];
        tsl_bvh_node *below = &mesh->surface->nodes[TSL_MAX(child, 0)];
        if (child > 0) fit_node(mesh, corners, below);
        children[lane] = child < 0 ? fit_leaf(mesh, corners, ~(size_t)child)
                         : child > 0
                             ? extent_of(below->min, below->max)
                             : extent_of(vf3_all(TSL_EMPTY_BOX.min), vf3_all(TSL_EMPTY_BOX.max));
    }
    node->min =
        (vf3){least_of_each(children, 0), least_of_each(children, 1), least_of_each(children, 2)};
    node->max = (vf3){-least_of_each(children, 3), -least_of_each(children, 4),
                      -least_of_each(children, 5)};
}

TSL_KERNEL(tsl_refit_to, tsl_mesh *mesh, const vi *corners, const tsl_vec3 *positions) {
    TSL_SET(mesh->positions, positions);
    fit_node(mesh, corners, mesh->surface->nodes);
    mesh->surface->box = vf3_bounds(mesh->surface->nodes->min, mesh->surface->nodes->max);
}
