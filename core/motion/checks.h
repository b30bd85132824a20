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

// Give the inputs of one measure. The last member is a result.
typedef struct tsl_check_options {
    const tsl_strands *rest; // stretch: the change of a strand's length, as a share of it
    const tsl_field *give;   // with `rest`: the share by which curls may stretch freely; or NULL
    // Penetration: how deep any point but a root is in any of these. The list ends with NULL.
    const tsl_collider *const *colliders;
    bool beyond_root; // with `colliders`: a strand is not blamed for the depth of its own root
    const tsl_strands *before,
        *after; // pop: how far a point is from midway between, about its root
    // Stuck: how far a tip has stayed above where it would hang, in the hair and in these earlier
    // poses of it, while it hardly moved and its root was upright. The list ends with NULL.
    const tsl_strands *const *earlier;
    tsl_worst worst;
} tsl_check_options;

// `*out` is a block with each strand's amount.
tsl_status tsl_check_motion(tsl_context *context, const tsl_strands *hair,
                            tsl_check_options *options, float **out);

// Raises each strand's entry in `depths` to its depth in a collider. That is the way out of a
// solid, or the way back to a wall that the strand has passed through.
tsl_status tsl_check_depths(tsl_context *context, const tsl_strands *hair,
                            const tsl_collider *collider, bool beyond_root, float *depths);

enum { TSL_MOST_OVALS = 2 };

typedef struct tsl_cover_options {
    tsl_dvec3 centre; // of the head at rest, which then moves as the roots on it do
    tsl_quat rotation;
    float radius;
    // A block of six numbers for each flat oval on the face: its centre and its half width and
    // height, in radii in the head's frame, and the degrees by which it is turned to the left.
    const double *ovals;
    tsl_dvec3 position, target; // of the camera
    tsl_vec3 up;
    float fov, aspect; // with a `fov` of 0, nothing is out of the picture
    bool placed;       // otherwise the camera stays straight before the face
    float scale;       // the number of hairs that each strand stands for
    double amount;     // the result: the share that is hidden of the worst oval in view
} tsl_cover_options;

// How much of a face the hair hides from a camera. `*out` is a block with the share of the ovals
// that each strand would hide alone.
tsl_status tsl_check_cover(tsl_context *context, const tsl_strands *hair,
                           tsl_cover_options *options, float **out);

typedef struct tsl_spread_options {
    const tsl_strands *from;
    const float *values; // a block, with one for each strand of `from`; NULL reads `attribute`
    const char *attribute;
    size_t
        nearest;   // each strand takes the largest value of so many strands, by their roots at rest
    float feather; // metres over which a value of 1 fades to 0 across the scalp; or 0
} tsl_spread_options;

// Carries a number for each strand to other hair. `*out` is a block of one for each strand of it.
tsl_status tsl_spread(tsl_context *context, const tsl_strands *hair,
                      const tsl_spread_options *options, float **out);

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
