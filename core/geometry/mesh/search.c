// Nearest-point and ray searches of the hierarchy that surface.c builds.
#include "geometry/mesh/triangles.h"

enum { STACK_SIZE = 12 * LANES }; // eight children at each level of a tree over 2^32 triangles

typedef struct stack {
    struct {
        float distance;
        int child;
    } entries[STACK_SIZE];
    int size;
} stack;

// Pushes the children nearer than `limit`, the nearest last.
TSL_INLINE void push(stack *pending, const tsl_bvh_node *node, vf distance, float limit) {
    int first = pending->size;
    for (unsigned bits = vi_bits(vf_below(distance, limit)); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits), at = pending->size++;
        for (; at > first && pending->entries[at - 1].distance < distance[lane]; at--)
            pending->entries[at] = pending->entries[at - 1];
        pending->entries[at].distance = distance[lane];
        pending->entries[at].child = node->child[lane];
    }
}

TSL_INLINE void keep_best(const tsl_bvh_leaf *leaf, vf distance, vf u, vf v, tsl_hit *best) {
    for (unsigned bits = vi_bits(vf_below(distance, best->distance)); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        if (distance[lane] < best->distance)
            *best = (tsl_hit){leaf->triangle[lane], {u[lane], v[lane]}, distance[lane]};
    }
}

TSL_KERNEL(tsl_search_nearest, const tsl_surface *surface, const tsl_vec3 *from, tsl_hit *best) {
    vf3 point = vf3_all(*from);
    stack pending;
    pending.size = 1, pending.entries[0].distance = 0, pending.entries[0].child = 0;
    while (pending.size--) {
        int child = pending.entries[pending.size].child;
        if (pending.entries[pending.size].distance >= best->distance) continue;
        if (child < 0) {
            tsl_triangles triangles = tsl_triangles_of(&surface->leaves[~child]);
            tsl_feet feet = tsl_feet_of(&triangles, point);
            keep_best(&surface->leaves[~child], feet.squared, feet.u, feet.v, best);
            continue;
        }
        const tsl_bvh_node *node = &surface->nodes[child];
        push(&pending, node, tsl_box_gaps(node->min, node->max, point, point), best->distance);
    }
}

bool tsl_mesh_on_rim(const tsl_mesh *mesh, uint32_t triangle, tsl_vec2 at) {
    unsigned open_sides = mesh->surface->open_sides[triangle];
    const float weights[] = {1 - at.x - at.y, at.x, at.y};
    for (int k = 0; k < 3; k++)
        if ((weights[k] < 1e-6f && open_sides >> k & 1) ||
            (weights[k] == 1 && open_sides >> (3 + k) & 1))
            return true;
    return false;
}

tsl_hit tsl_mesh_nearest(const tsl_mesh *mesh, tsl_vec3 point, float reach) {
    const tsl_surface *surface = mesh->surface;
    tsl_hit hit = {TSL_NONE, .distance = reach * reach};
    // To a NaN every box is near, even a node's empty ones, and the search would never end.
    if (v3_finite(point)) TSL_PICK(tsl_search_nearest)(surface, &point, &hit);
    hit.distance = sqrtf(hit.distance);
    if (hit.triangle == TSL_NONE || tsl_mesh_on_rim(mesh, hit.triangle, hit.at)) return hit;
    bool on_face = hit.at.x > 0 && hit.at.y > 0 && hit.at.x + hit.at.y < 0.999999f;
    tsl_vec3 normal = on_face ? tsl_mesh_cross(mesh, hit.triangle)
                              : tsl_mesh_blend(mesh, surface->normals, hit.triangle, hit.at);
    if (v3_dot(normal, v3_sub(point, tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at))) <
        0)
        hit.distance = -hit.distance;
    return hit;
}

// A little generous so that no ray slips between two triangles.
TSL_INLINE void cast_in_leaf(const tsl_bvh_leaf *leaf, vf3 from, vf3 direction, tsl_hit *best) {
    tsl_bvh_meetings met = tsl_bvh_meet(leaf, from, direction);
    vf u = met.u, v = met.v, t = met.t;
    vi hits =
        vf_above(u, -1e-5f) & vf_above(v, -1e-5f) & vf_below(u + v, 1 + 1e-5f) & vf_above(t, 0);
    keep_best(leaf, vf_select(hits, t, vf_all(INFINITY)), u, v, best);
}

TSL_KERNEL(tsl_search_ray, const tsl_surface *surface, const tsl_vec3 ray[2], tsl_hit *best) {
    vf3 from = vf3_all(ray[0]), direction = vf3_all(ray[1]);
    vf3 inverse = {1 / (direction.x + 1e-20f), 1 / (direction.y + 1e-20f),
                   1 / (direction.z + 1e-20f)};
    stack pending;
    pending.size = 1, pending.entries[0].distance = 0, pending.entries[0].child = 0;
    while (pending.size--) {
        int child = pending.entries[pending.size].child;
        if (pending.entries[pending.size].distance >= best->distance) continue;
        if (child < 0) {
            cast_in_leaf(&surface->leaves[~child], from, direction, best);
            continue;
        }
        const tsl_bvh_node *node = &surface->nodes[child];
        push(&pending, node, tsl_bvh_entries(node, from, inverse), best->distance);
    }
}

tsl_hit tsl_mesh_cast(const tsl_mesh *mesh, tsl_vec3 from, tsl_vec3 direction, float reach) {
    tsl_hit hit = {TSL_NONE, .distance = reach};
    TSL_PICK(tsl_search_ray)(mesh->surface, (tsl_vec3[]){from, direction}, &hit);
    return hit;
}
