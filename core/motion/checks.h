// Measurements of moving hair, for scripts that state what they expect of it.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/field/field.h"
#include "motion/deform/roots.h"

// The largest of a measure, and the strand that has it, counting from 1.
typedef struct tsl_worst {
    double amount;
    size_t strand;
} tsl_worst;

// Give the inputs of one measure.
typedef struct tsl_check_options {
    const tsl_strands *rest;      // stretch: the change of a strand's length, as a share of it
    const tsl_collider *collider; // penetration: how deep any point but a root is inside it
    const tsl_strands *before,
        *after;            // pop: how far a point is from midway between, about its root
    const tsl_field *give; // with `rest`: the share by which curls may stretch freely; or NULL
} tsl_check_options;

tsl_status tsl_check_motion(tsl_context *context, const tsl_strands *hair,
                            const tsl_check_options *options, tsl_worst *out);

typedef struct tsl_collapse_options {
    const tsl_strands *const *poses; // NULL-terminated
    float size;                      // of the neighbourhood in which hair is weighed
    double mean;
    tsl_worst most;
} tsl_collapse_options;

// `rest` with the attribute `collapse`: the share of its room that each point has lost, from 0 to
// 1, on average over the poses.
tsl_status tsl_collapse(tsl_context *context, const tsl_strands *rest,
                        tsl_collapse_options *options, tsl_strands **out);
