#include "geometry/mesh/bvh.h"

#include "base/lanes.h"
#include "geometry/mesh/divide.h"
#include "geometry/mesh/prepare.h"

static void surface_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_surface *surface = value;
    const void *blocks[] = {surface->normals, surface->nodes, surface->leaves, surface->open_sides,
                            (void *)surface->slopes};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
    for (int level = 0; level < TSL_DISTANCE_LEVELS; level++)
        visit((void *)surface->grids[level].values, user);
}

tsl_surface *tsl_surface_new(tsl_scope *scope) {
    tsl_surface *surface = tsl_alloc_value(scope, sizeof *surface, surface_children);
    if (surface) surface->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return surface;
}

// Each triangle counts by its angle at the vertex, so that how a face was split does not matter.
TSL_KERNEL(tsl_sum_normals, const tsl_mesh *mesh, tsl_vec3 *sums) {
    const tsl_topology *topology = mesh->topology;
    for (size_t first = 0, count = topology->triangle_count; first < count; first += LANES) {
        vquat vertex = tsl_quads_at(topology->triangles, sizeof(tsl_triangle) / sizeof(float),
                                    tsl_lanes_from(first, count));
        const vi *corners = (const vi *)&vertex;
        vf3 p[3];
        for (int k = 0; k < 3; k++) p[k] = tsl_vectors_at(mesh->positions, corners[k]);
        vf3 cross = vf3_cross(vf3_sub(p[1], p[0]), vf3_sub(p[2], p[0]));
        vf squared = vf3_dot(cross, cross), size = vf_sqrt(squared);
        vf3 normal = vf3_scale(cross, vf_keep(vf_above(squared, 1e-30f), 1 / size)), shares[3];
        for (int k = 0; k < 3; k++)
            shares[k] = vf3_scale(normal, vf_atan2(size, vf3_dot(vf3_sub(p[(k + 1) % 3], p[k]),
                                                                 vf3_sub(p[(k + 2) % 3], p[k]))));
        for (int lane = 0; lane < LANES && first + (size_t)lane < count; lane++)
            for (int k = 0; k < 3 && !(topology->flags[first + (size_t)lane] & TSL_IGNORED); k++) {
                tsl_vec3 *sum = &sums[topology->welded[corners[k][lane]]];
                *sum = v3_add(*sum, vf3_lane(&shares[k], lane));
            }
    }
}

static tsl_vec3 *smooth_normals(tsl_scope *scope, const tsl_mesh *mesh) {
    const tsl_topology *topology = mesh->topology;
    tsl_vec3 *normals = TSL_ZEROED(scope, tsl_vec3, topology->vertex_count);
    if (!normals) return NULL;
    TSL_PICK(tsl_sum_normals)(mesh, normals);
    for (size_t i = 0; i < topology->vertex_count; i++)
        normals[i] = topology->welded[i] == i ? v3_unit(normals[i], v3(0, 1, 0))
                                              : normals[topology->welded[i]];
    return normals;
}

const tsl_vec3 *tsl_mesh_normals(tsl_context *context, const tsl_mesh *mesh) {
    TSL_SCOPE(scope, context);
    tsl_surface *surface = mesh->surface;
    pthread_mutex_lock(&surface->lock);
    if (!surface->normals) surface->normals = tsl_retain(smooth_normals(scope, mesh));
    const tsl_vec3 *normals = surface->normals;
    pthread_mutex_unlock(&surface->lock);
    return normals;
}

typedef struct builder {
    const tsl_mesh *mesh;
    tsl_bvh_node *nodes;
    tsl_bvh_leaf *leaves;
    int node_count, leaf_count;
} builder;

// Divides into spatially compact runs of `run` items.
static void divide_runs(tsl_located *items, size_t count, size_t run) {
    if (count <= run) return;
    size_t split = tsl_block_count(count, run) / 2 * run;
    tsl_divide(items, count, split);
    divide_runs(items, split, run);
    divide_runs(items + split, count - split, run);
}

static int build_leaf(builder *tree, const tsl_located *items, size_t count, tsl_box *box) {
    tsl_bvh_leaf *leaf = &tree->leaves[tree->leaf_count];
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t t = leaf->triangle[lane] = items[TSL_MIN((size_t)lane, count - 1)].index;
        tsl_vec3 a = tsl_mesh_corner(tree->mesh, t, 0), b = tsl_mesh_corner(tree->mesh, t, 1),
                 c = tsl_mesh_corner(tree->mesh, t, 2);
        vf3_set(&leaf->a, lane, a);
        vf3_set(&leaf->ab, lane, v3_sub(b, a));
        vf3_set(&leaf->ac, lane, v3_sub(c, a));
        *box = box_add(box_add(box_add(*box, a), b), c);
    }
    return ~tree->leaf_count++;
}

static int build_node(builder *tree, tsl_located *items, size_t count, tsl_box *box) {
    int index = tree->node_count++;
    tsl_bvh_node *node = &tree->nodes[index];
    size_t run = LANES;
    while (run * LANES < count) run *= LANES;
    divide_runs(items, count, run);
    for (int lane = 0; lane < LANES; lane++) {
        size_t first = (size_t)lane * run, size = first < count ? TSL_MIN(run, count - first) : 0;
        tsl_box child = TSL_EMPTY_BOX;
        node->child[lane] = !size           ? 0
                            : size <= LANES ? build_leaf(tree, items + first, size, &child)
                                            : build_node(tree, items + first, size, &child);
        vf3_set(&node->min, lane, child.min);
        vf3_set(&node->max, lane, child.max);
        *box = box_join(*box, child);
    }
    return index;
}

static void build_index(tsl_scope *scope, const tsl_mesh *mesh, tsl_surface *surface) {
    const tsl_topology *topology = mesh->topology;
    tsl_located *items = TSL_NEW(scope, tsl_located, topology->triangle_count);
    size_t count = 0;
    for (uint32_t t = 0; items && t < topology->triangle_count; t++)
        if (!(topology->flags[t] & TSL_IGNORED))
            items[count++] = (tsl_located){tsl_mesh_middle(mesh, t), t};
    size_t leaves = tsl_block_count(count, LANES);
    builder tree = {mesh, TSL_NEW(scope, tsl_bvh_node, leaves / (LANES - 1) + 12),
                    .leaves = TSL_NEW(scope, tsl_bvh_leaf, leaves)};
    if (scope->context->status) return;
    surface->one_piece = topology->piece_count == 1;
    surface->box = TSL_EMPTY_BOX;
    build_node(&tree, items, count, &surface->box);
    surface->nodes = tsl_retain(tree.nodes);
    surface->leaves = tsl_retain(tree.leaves);
    surface->open_sides = tsl_retain(topology->flags);
}

tsl_status tsl_mesh_index(tsl_context *context, const tsl_mesh *mesh) {
    if (!mesh->topology->triangle_count)
        return tsl_fail(context, TSL_INVALID, "the mesh has no faces");
    if (!tsl_mesh_normals(context, mesh)) return context->status;
    TSL_SCOPE(scope, context);
    pthread_mutex_lock(&mesh->surface->lock);
    if (!mesh->surface->nodes) build_index(scope, mesh, mesh->surface);
    pthread_mutex_unlock(&mesh->surface->lock);
    return context->status;
}

const tsl_mesh *tsl_mesh_for_search(tsl_scope *scope, const tsl_mesh *mesh,
                                    const uint32_t *triangles, size_t count) {
    if (count == mesh->topology->triangle_count) return mesh;
    tsl_topology *topology = tsl_clone_value(scope, mesh->topology);
    tsl_triangle *kept = TSL_NEW(scope, tsl_triangle, count);
    tsl_mesh *part = tsl_mesh_deformed(scope, mesh, mesh->positions, mesh->pose);
    if (!part) return NULL;
    for (size_t i = 0; i < count; i++) kept[i] = topology->triangles[triangles[i]];
    topology->triangle_count = count;
    TSL_SET(topology->triangles, kept);
    TSL_SET(part->topology, topology);
    tsl_topology_connect(scope, topology);
    return scope->context->status ? NULL : part;
}

const tsl_mesh *tsl_mesh_masked(tsl_scope *scope, const tsl_mesh *mesh, const bool *found) {
    if (!memchr(found, 0, mesh->topology->triangle_count)) return mesh;
    const tsl_surface *from = mesh->surface;
    size_t count = tsl_block_size(from->leaves) / sizeof *from->leaves;
    tsl_bvh_leaf *leaves = tsl_alloc_copy(scope, from->leaves, count, sizeof *leaves);
    tsl_mesh *masked = tsl_mesh_deformed(scope, mesh, mesh->positions, mesh->pose);
    if (!masked) return NULL;
    for (size_t i = 0; i < count; i++)
        for (int lane = 0; lane < LANES; lane++)
            if (!found[leaves[i].triangle[lane]])
                vf3_set(&leaves[i].a, lane, v3(1e15f, 1e15f, 1e15f));
    tsl_surface *to = masked->surface;
    to->box = from->box, to->leaves = tsl_retain(leaves), to->nodes = tsl_retain(from->nodes);
    to->normals = tsl_retain(from->normals), to->open_sides = tsl_retain(from->open_sides);
    return masked;
}
