// Cubic curves as files store them, evaluated into the polylines that everything else works on.
// The number of points depends only on the number of control points, so that the frames of an
// animation still match.
#pragma once

#include "geometry/strands/strands.h"

typedef enum tsl_basis { TSL_LINEAR, TSL_BEZIER, TSL_BSPLINE, TSL_CATMULL_ROM } tsl_basis;

typedef enum tsl_wrap {
    TSL_OPEN,     // B-splines and Catmull-Rom curves then stop short of both end points
    TSL_PINNED,   // they reach them, through a point mirrored beyond each end
    TSL_PERIODIC, // the curve closes, and its last point repeats the first
} tsl_wrap;

typedef struct tsl_spline {
    tsl_basis basis;
    tsl_wrap wrap;
} tsl_spline;

// The curves whose control points are the points of `controls`. Per-point attributes go through the
// same basis. A strand with a number of points that the basis cannot use stays a polyline, with a
// warning. Returns NULL on failure; the result is unpublished, so the caller may add attributes.
tsl_strands *tsl_spline_evaluate(tsl_scope *scope, const tsl_strands *controls, tsl_spline spline);

// "Varying" data has a value at each end of each cubic segment. This is how many all curves have.
size_t tsl_spline_varying_count(const tsl_strands *controls, tsl_spline spline);

// Spreads varying floats linearly over the points that tsl_spline_evaluate gives.
void tsl_spline_spread(const tsl_strands *controls, tsl_spline spline, const float *varying,
                       int components, float *per_point);
