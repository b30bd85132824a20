// Fits each strand with a uniform cubic B-spline, by least squares, for files that hold curves.
// A curve of n spans has n + 3 control points, and runs from the root to the tip. The strand's
// points are spread evenly over its parameter, so one linear map serves every frame and attribute.
#pragma once

#include "geometry/strands/strands.h"

typedef struct tsl_cubic_spans_options {
    float tolerance;       // metres
    const uint32_t *spans; // a block, with one for each strand; NULL for 1 each
} tsl_cubic_spans_options;

// Raises the spans until every point is within the tolerance of its curve, even if a span is drawn
// as four straight pieces, and its width within a tenth of the strand's greatest.
tsl_status tsl_cubic_spans(tsl_context *context, const tsl_strands *hair,
                           const tsl_cubic_spans_options *options, uint32_t **out);

// The control points, and those of the attributes, as strands.
tsl_status tsl_cubic_fit(tsl_context *context, const tsl_strands *hair, const uint32_t *spans,
                         tsl_strands **out);
