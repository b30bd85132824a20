// A binary tree over a scalp, grown only as deep as it is used. A patch is a compact run of
// triangles, or part of one triangle, and has its own stretch of the scalp's running area.
#pragma once

#include "geometry/mesh/divide.h"
#include "geometry/mesh/scalp.h"

typedef struct tsl_scalp_patch {
    tsl_box box;
    double before, after;  // square metres
    uint32_t first, count; // in the quilt's `order`
    tsl_vec2 corners[3];   // of its part of each triangle
    uint32_t halves;       // where its owner keeps the first of them, or 0
} tsl_scalp_patch;

typedef struct tsl_scalp_triangle {
    tsl_vec3 a, ab, ac;
    float area, unused[2];
} tsl_scalp_triangle;

// What the patches of a scalp share. Halving a patch reorders only its own run.
typedef struct tsl_quilt {
    tsl_scalp_triangle *facets; // for each of the scalp's triangles
    tsl_located *order;
    double *ends; // the running area at the end of each triangle in `order`
} tsl_quilt;

// Fills the quilt, and returns the patch that is all of it. Check the context for failure.
tsl_scalp_patch tsl_whole_patch(tsl_scope *scope, const tsl_scalp *scalp, tsl_quilt *quilt);

// By the median triangle, or across a single one's longest side.
void tsl_halve_patch(const tsl_quilt *quilt, const tsl_scalp_patch *patch,
                     tsl_scalp_patch halves[2]);
