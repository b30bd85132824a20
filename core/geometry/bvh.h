// The layout of the bounding volume hierarchy, shared by its builder and its searches.
// Nodes have eight children and leaves eight triangles: one of each to a vector lane.
#pragma once

#include "base/simd.h"
#include "geometry/surface.h"

typedef struct tsl_bvh_node {
    vf3 min, max; // an unused lane has an empty box
    vi child;     // a node's index, or the complement of a leaf's
} tsl_bvh_node;

typedef struct tsl_bvh_leaf {
    vf3 a, ab, ac; // unused lanes repeat the last triangle
    vu triangle;
} tsl_bvh_leaf;
