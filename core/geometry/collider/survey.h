// The nearest triangles of a body to a vector of points at once.
#pragma once

#include "base/eights.h"
#include "geometry/collider/body.h"

// Metres of reach within which a survey pays even for one point, and of doubt that it can lift.
#define TSL_NEAR 0.04f

// The arguments and results are those of tsl_body_nearest. No lane's depend on another's.
typedef struct tsl_survey {
    vf3 point;
    vf reach, doubt; // a lane with no reach is left out
    vi loose;        // the nearest may be far nearer than the reach

    vi triangle; // -1 for none, and then the rest means nothing
    vf u, v, distance;
    vf3 normal;
    vi outside;
} tsl_survey;

TSL_KERNEL_DECLARE(tsl_body_survey, const tsl_body *body, int part, tsl_survey *survey);

// A leaf's triangles, each in axes of its own, which halves the work of finding a distance. The
// origin is the corner opposite the longest side, x runs along that side, and y leads to it.
typedef struct tsl_flat_leaf {
    f8 apex[3], x[3], y[3], normal[3];
    f8 height;
    f8 end[2], over_side[2]; // for x below and above 0: the side's reach, and 1 over its square
} tsl_flat_leaf;

TSL_KERNEL_DECLARE(tsl_leaf_flatten, const tsl_surface *surface, size_t index, tsl_flat_leaf *out);

// The corners of a triangle in each lane. They are read through memory, since taking an index out
// of a vector is slow.
TSL_INLINE void tsl_corners_at(const tsl_mesh *mesh, const vi *triangles, vf3 out[3]) {
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        const float *from[LANES];
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) {
            uint32_t triangle = ((const volatile uint32_t *)triangles)[lane];
            from[lane] = &mesh->positions[mesh->topology->triangles[triangle].vertex[corner]].x;
        }
        out[corner] = tsl_quads_from(from, 0).v;
    }
}
