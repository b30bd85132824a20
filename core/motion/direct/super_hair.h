// Super-hair: a blend of every strand towards the shape of a controller, or of the nearest few.
#pragma once

#include "motion/direct/blend.h"

typedef struct tsl_super_hair_options {
    const tsl_field *weight;
    const tsl_field *converge; // 0 copies the shape at each root; 1 joins the controller itself
    int mode;                  // a tsl_blend_mode
    bool keep_length;          // otherwise strands take the controller's length too
} tsl_super_hair_options;

tsl_status tsl_super_hair(tsl_context *context, const tsl_strands *hair,
                          const tsl_strands *controllers, const tsl_super_hair_options *options,
                          tsl_strands **out);
