// Lays out the tree of a body's triangles by the surface area heuristic. That takes twice as long
// as a mesh's own index and saves a quarter of every search, of which a shot makes millions.
#include "geometry/collider/body.h"

#include "geometry/mesh/divide.h"

// Below the free levels a tree is kept balanced, so that the searches' stacks suffice.
enum { BINS = 16, FREE_LEVELS = 4 };

// Metres by which boxes count as larger, since searches have some reach.
static const float REACH = 0.012f;

typedef struct builder {
    const vf
        *boxes; // of each triangle: the least of each axis, and from lane 4 the greatest, negated
    tsl_bvh_node *nodes;
    tsl_bvh_leaf *leaves;
    int node_count, leaf_count;
} builder;

typedef struct branch {
    tsl_located *items;
    size_t count;
    vf box;
} branch;

static float cost_of(vf box, size_t count) {
    f4 size = REACH - (vf_low(box) + vf_high(box));
    return count ? (size[0] * size[1] + size[1] * size[2] + size[2] * size[0]) * (float)count : 0;
}

static branch branch_of(const builder *tree, tsl_located *items, size_t count) {
    vf box = vf_all(INFINITY);
    for (size_t i = 0; i < count; i++) box = vf_min(box, tree->boxes[items[i].index]);
    return (branch){items, count, box};
}

// Leaves a multiple of `run` triangles in the branch, and returns the others.
static branch split(const builder *tree, branch *all, size_t run) {
    vf boxes[3][BINS], beyond[BINS];
    size_t counts[3][BINS] = {0}, kept = all->count / 2;
    for (int i = 0; i < 3 * BINS; i++) boxes[i / BINS][i % BINS] = vf_all(INFINITY);
    f4 low = vf_low(all->box), scale = BINS / (1e-9f - (low + vf_high(all->box)));
    for (const tsl_located *it = all->items; it < all->items + all->count; it++) {
        i4 bins = i4_truncate(((f4){it->centre.x, it->centre.y, it->centre.z} - low) * scale);
        for (int axis = 0; axis < 3; axis++) {
            int bin = TSL_MIN(TSL_MAX(bins[axis], 0), BINS - 1);
            boxes[axis][bin] = vf_min(boxes[axis][bin], tree->boxes[it->index]),
            counts[axis][bin]++;
        }
    }
    float least = INFINITY;
    int best = 0;
    for (int axis = 0; axis < 3; axis++) {
        vf box = vf_all(INFINITY);
        for (int bin = BINS; --bin;) beyond[bin] = box = vf_min(box, boxes[axis][bin]);
        box = vf_all(INFINITY);
        for (size_t bin = 1, count = 0; bin < BINS; bin++) {
            box = vf_min(box, boxes[axis][bin - 1]), count += counts[axis][bin - 1];
            float cost = cost_of(box, count) + cost_of(beyond[bin], all->count - count);
            if (count && count < all->count && cost < least)
                least = cost, best = axis, kept = count;
        }
    }
    kept = run * TSL_MIN(TSL_MAX((kept + run / 2) / run, 1), (all->count - 1) / run);
    tsl_divide_along(all->items, all->count, kept, best);
    branch rest = branch_of(tree, all->items + kept, all->count - kept);
    *all = branch_of(tree, all->items, kept);
    return rest;
}

static int add_leaf(builder *tree, const branch *own) {
    for (size_t lane = 0; lane < LANES; lane++)
        tree->leaves[tree->leaf_count].triangle[lane] =
            own->items[TSL_MIN(lane, own->count - 1)].index;
    return ~tree->leaf_count++;
}

// Splits the costliest of the branches until there are eight, or none is longer than a run.
static int add_node(builder *tree, branch branches[LANES], int count, int level) {
    size_t total = branches[0].count + (count > 1 ? branches[1].count : 0), run = LANES;
    while (run * LANES < total && (run == LANES || level >= FREE_LEVELS)) run *= LANES;
    for (; count < LANES; count++) {
        branch *worst = NULL;
        for (branch *it = branches; it < branches + count; it++)
            if (it->count > run &&
                (!worst || cost_of(it->box, it->count) > cost_of(worst->box, worst->count)))
                worst = it;
        if (!worst) break;
        branches[count] = split(tree, worst, run);
    }
    int index = tree->node_count++;
    vi children = vi_all(0);
    for (int lane = 0; lane < count; lane++)
        children[lane] = branches[lane].count <= LANES
                             ? add_leaf(tree, &branches[lane])
                             : add_node(tree, (branch[LANES]){branches[lane]}, 1, level + 1);
    tree->nodes[index].child = children;
    return index;
}

void tsl_tree_lay_out(tsl_scope *scope, const tsl_mesh *mesh, size_t first_cap) {
    const tsl_topology *topology = mesh->topology;
    tsl_located *items = TSL_NEW(scope, tsl_located, topology->triangle_count);
    vf *boxes = TSL_NEW(scope, vf, topology->triangle_count);
    size_t count = 0, faces = 0;
    for (uint32_t t = 0; boxes && t < topology->triangle_count; t++) {
        if (topology->flags[t] & TSL_IGNORED) continue;
        items[count++] = (tsl_located){tsl_mesh_middle(mesh, t), t}, faces += t < first_cap;
        boxes[t] = vf_all(INFINITY);
        for (int k = 0; k < 3; k++) {
            tsl_vec3 p = tsl_mesh_corner(mesh, t, k);
            boxes[t] = vf_min(boxes[t], (vf){p.x, p.y, p.z, 0, -p.x, -p.y, -p.z, 0});
        }
    }
    size_t leaves = tsl_block_count(faces, LANES) + tsl_block_count(count - faces, LANES);
    builder tree = {boxes, TSL_NEW(scope, tsl_bvh_node, leaves),
                    TSL_NEW(scope, tsl_bvh_leaf, leaves)};
    if (scope->context->status) return;
    // The caps get branches of their own. Those of closed seams are then empty, and cost nothing.
    branch branches[LANES];
    int used = 0;
    if (faces) branches[used++] = branch_of(&tree, items, faces);
    if (count > faces) branches[used++] = branch_of(&tree, items + faces, count - faces);
    add_node(&tree, branches, used, 0);
    tsl_surface *surface = mesh->surface;
    TSL_SET(surface->nodes,
            tsl_alloc_copy(scope, tree.nodes, (size_t)tree.node_count, sizeof *tree.nodes));
    TSL_SET(surface->leaves, tree.leaves);
    TSL_SET(surface->open_sides, topology->flags);
    surface->one_piece = topology->piece_count == 1;
    tsl_drop(scope, items), tsl_drop(scope, boxes), tsl_drop(scope, tree.nodes);
}
