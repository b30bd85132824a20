// Motion blur, as the mean of pictures that are taken while a shutter is open.
#pragma once

#include "geometry/field/image.h"

typedef struct tsl_blur_options {
    const tsl_image *const *pictures; // NULL-terminated; sRGB, and all of one size and kind
} tsl_blur_options;

// The mean is taken of linear light, weighted by alpha.
tsl_status tsl_blur(tsl_context *context, const tsl_blur_options *options, tsl_image **out);
