// The layout of the bounding volume hierarchy, shared by its builder and its searches.
// Nodes have eight children and leaves eight triangles: one of each to a vector lane.
#pragma once

#include "base/simd.h"
#include "geometry/mesh/surface.h"

typedef struct tsl_bvh_node {
    vf3 min, max; // an unused lane has an empty box
    vi child;     // a node's index, or the complement of a leaf's
} tsl_bvh_node;

typedef struct tsl_bvh_leaf {
    vf3 a, ab, ac; // unused lanes repeat the last triangle
    vu triangle;
} tsl_bvh_leaf;

// How far along a ray it enters each child's box, or infinity. `inverse` is 1 over its direction.
TSL_INLINE vf tsl_bvh_entries(const tsl_bvh_node *node, vf3 from, vf3 inverse) {
    vf3 a = vf3_sub(node->min, from), b = vf3_sub(node->max, from);
    a = (vf3){a.x * inverse.x, a.y * inverse.y, a.z * inverse.z};
    b = (vf3){b.x * inverse.x, b.y * inverse.y, b.z * inverse.z};
    vf enter = vf_max(vf_max(vf_min(a.x, b.x), vf_min(a.y, b.y)), vf_at_least(vf_min(a.z, b.z), 0));
    vf leave = vf_min(vf_min(vf_max(a.x, b.x), vf_max(a.y, b.y)), vf_max(a.z, b.z));
    vi missed = vf_less(leave * 1.00001f, enter) | vf_less(node->max.x, node->min.x);
    return vf_select(missed, vf_all(INFINITY), enter);
}

// Where a ray meets the plane of each of a leaf's triangles, by Möller and Trumbore's method.
typedef struct tsl_bvh_meetings {
    vf u, v, t; // weights on the second and third corners, and the distance along the ray
    vf inverse; // negative where the ray leaves through the front
} tsl_bvh_meetings;

TSL_INLINE tsl_bvh_meetings tsl_bvh_meet(const tsl_bvh_leaf *leaf, vf3 from, vf3 direction) {
    vf3 arm = vf3_sub(from, leaf->a), p = vf3_cross(direction, leaf->ac),
        q = vf3_cross(arm, leaf->ab);
    vf inverse = 1 / vf3_dot(leaf->ab, p);
    return (tsl_bvh_meetings){vf3_dot(arm, p) * inverse, vf3_dot(direction, q) * inverse,
                              vf3_dot(leaf->ac, q) * inverse, inverse};
}

// Improves on `best`, whose distance is squared and has no sign. The point must be finite.
TSL_KERNEL_DECLARE(tsl_search_nearest, const tsl_surface *surface, const tsl_vec3 *from,
                   tsl_hit *best);
