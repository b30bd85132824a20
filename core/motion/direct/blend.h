// Blending two animations of the same hair, after Chardavoine and Bruderlin, "The Hair Motion
// Compositor". Strands are paired by id. The first supplies rest pose, attributes and order.
#pragma once

#include "geometry/field/field.h"

typedef enum tsl_blend_mode {
    TSL_BLEND_LINEAR,     // points move in straight lines, so strands shorten between poses
    TSL_BLEND_ROTATIONAL, // segments turn, and their lengths are blended
} tsl_blend_mode;

// What a second shape or a displacement is measured against.
typedef enum tsl_space {
    TSL_IN_WORLD,
    TSL_ON_ROOTS, // it turns and moves with the roots of the hair being changed
} tsl_space;

typedef struct tsl_blend_options {
    const tsl_field *weight; // 0 keeps `hair` and 1 gives `other`, bit for bit
    int mode;                // a tsl_blend_mode
    int space;               // a tsl_space, for `other`
    const char *other_name;  // for errors
} tsl_blend_options;

// Strands that `other` lacks stay as they are. Fails if it is other hair altogether, or if two
// strands of one id differ in point count.
tsl_status tsl_blend(tsl_context *context, const tsl_strands *hair, const tsl_strands *other,
                     const tsl_blend_options *options, tsl_strands **out);

// `hair` as a pose of itself, so that what is made from it remembers its rest shape.
tsl_status tsl_as_pose(tsl_context *context, const tsl_strands *hair, tsl_strands **out);
