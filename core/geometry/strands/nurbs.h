// B-spline curves with their own knots, orders and weights, as Maya, XGen and Houdini export them.
#pragma once

#include "geometry/strands/strands.h"

enum { TSL_MAX_NURBS_ORDER = 8 };

typedef struct tsl_nurbs {
    const uint8_t *orders; // per curve: from 1 to its number of control points, and the limit above
    const double *knots;   // per curve, its control points plus its order; NULL spaces them evenly,
                           // repeated at the ends so that the curve reaches root and tip
    const double *weights; // per control point, or NULL
} tsl_nurbs;

// Like tsl_spline_evaluate. Knots that fall, and weights that are not positive, fail.
tsl_strands *tsl_nurbs_evaluate(tsl_scope *scope, const tsl_strands *controls, tsl_nurbs nurbs);
