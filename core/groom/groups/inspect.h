// Measures of a groom's faults, and of how two grooms differ.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/mesh/scalp.h"

typedef struct tsl_finding {
    double amount;
    size_t strand;   // the worst, counting from 1; 0 if there is none
    tsl_dvec3 place; // where, in the world
} tsl_finding;

// The furthest that a root is from the body, in metres.
tsl_status tsl_inspect_root_gap(tsl_context *context, const tsl_strands *hair, const tsl_mesh *body,
                                tsl_finding *out);

// The share of points, roots aside, that are inside the body. The place is the deepest.
tsl_status tsl_inspect_inside(tsl_context *context, const tsl_strands *hair,
                              const tsl_collider *body, tsl_finding *out);

// The furthest that a place on the scalp, within its soft edge, is from any root at rest.
tsl_status tsl_inspect_bare(tsl_context *context, const tsl_strands *hair, const tsl_scalp *scalp,
                            tsl_finding *out);

// The share of strands that cross their parting at rest.
tsl_status tsl_inspect_crossing(tsl_context *context, const tsl_strands *hair, tsl_finding *out);

// `hair` with a `change` attribute: the furthest that each strand is from the strand of `other`
// with its id, at equal fractions of their points, or -1 where there is no such strand.
tsl_status tsl_diff(tsl_context *context, const tsl_strands *hair, const tsl_strands *other,
                    tsl_strands **out);
