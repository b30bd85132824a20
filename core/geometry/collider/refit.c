// Fits a mesh's bounding volume hierarchy to another pose, keeping its layout, and flattens its
// leaves for surveys.
#include "geometry/collider/survey.h"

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

TSL_INLINE void put(f8 to[3], vf3 a) { to[0] = a.x, to[1] = a.y, to[2] = a.z; }

TSL_KERNEL(tsl_leaf_flatten, const tsl_surface *surface, size_t index, tsl_flat_leaf *out) {
    const tsl_bvh_leaf *leaf = &surface->leaves[index];
    vf3 ab = leaf->ab, ca = vf3_times(leaf->ac, -1), bc = vf3_sub(leaf->ac, ab),
        cross = vf3_cross(ab, leaf->ac);
    vf of_ab = vf3_dot(ab, ab), of_bc = vf3_dot(bc, bc), of_ca = vf3_dot(ca, ca);
    vi from_c = vf_less(vf_max(of_bc, of_ca), of_ab), from_a = vf_less(of_ca, of_bc);
    vf3 base = vf3_select(from_c, ab, vf3_select(from_a, bc, ca)),
        side = vf3_select(from_c, ca, vf3_select(from_a, ab, bc)),
        apex = vf3_add(leaf->a, vf3_select(from_c, leaf->ac, vf3_select(from_a, vf3_zero(), ab)));
    vf3 x = vf3_unit(base, vf3_all(v3(1, 0, 0))), across = vf3_cross(x, cross),
        y = vf3_unit(across, vf3_all(v3(0, 1, 0)));
    vi present = vf_above(vf3_dot(across, across), 1e-24f) & vf_below(leaf->a.x, 1e14f);
    put(out->apex, vf3_select(present, apex, vf3_all(v3(1e15f, 1e15f, 1e15f))));
    put(out->x, x), put(out->y, y), put(out->normal, vf3_cross(y, x));
    vf height = out->height = vf_at_least(vf3_dot(side, y), 0);
    out->end[0] = vf_at_least(-vf3_dot(side, x), 0);
    out->end[1] = vf_at_least(vf3_dot(vf3_add(side, base), x), 0);
    for (int i = 0; i < 2; i++)
        out->over_side[i] = 1 / (out->end[i] * out->end[i] + height * height + 1e-20f);
}
