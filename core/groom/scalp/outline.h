// Marking out a region on a head.
#pragma once

#include "geometry/field/field.h"

typedef struct tsl_outline_options {
    tsl_dvec3 centre;
    tsl_quat rotation;
    float radius;
    // A block of pairs: degrees from the face, 0 to 180, and height in radii. It outlines the
    // region on one side of the head, and is mirrored. An outline is closed by a pair with a
    // negative angle.
    const double *points;
} tsl_outline_options;

// Metres inside the outlines, or negative outside them.
tsl_status tsl_outline(tsl_context *context, const tsl_outline_options *options,
                       tsl_panorama **out);
