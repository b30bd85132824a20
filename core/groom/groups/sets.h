// Operators that change which strands there are.
#pragma once

#include "geometry/field/field.h"

typedef struct tsl_select_options {
    const tsl_field *mask; // strands are kept where it is a half or more
    const double *ids;     // a block; if it is not NULL, only these are kept
    bool invert;
} tsl_select_options;

tsl_status tsl_select(tsl_context *context, const tsl_strands *hair,
                      const tsl_select_options *options, tsl_strands **out);

// `hair`, then `other`. If any ids clash, all of `other`'s are rehashed, with its clumps. Roots
// stay bound if both are on meshes of one topology.
tsl_status tsl_merge(tsl_context *context, const tsl_strands *hair, const tsl_strands *other,
                     tsl_strands **out);

typedef struct tsl_mirror_options {
    int keep;     // 0 the character's left (+X), 1 the right, 2 both
    bool centred; // the plane runs through the cranium, and not through `x`
    double x;
} tsl_mirror_options;

// The strands kept, then their reflections. The roots are left unbound.
tsl_status tsl_mirror(tsl_context *context, const tsl_strands *hair,
                      const tsl_mirror_options *options, tsl_strands **out);

typedef struct tsl_duplicate_options {
    size_t count;            // strands for each one, including itself
    const tsl_field *radius; // of the bundle, per point
    uint32_t seed;
} tsl_duplicate_options;

// Each strand becomes a bundle, which is a clump. Copies keep the original's root binding.
tsl_status tsl_duplicate(tsl_context *context, const tsl_strands *hair,
                         const tsl_duplicate_options *options, tsl_strands **out);
