// Contact sheets: pictures in a grid, each with a number in its corner.
#pragma once

#include "geometry/field/image.h"

typedef struct tsl_sheet_options {
    const tsl_image *const *pictures; // NULL-terminated, all of one size
    const double *numbers;            // a block with a whole number for each picture
    int columns;
} tsl_sheet_options;

// The sheet is RGB. Its sides are even if the pictures' are, as video codecs need.
tsl_status tsl_sheet(tsl_context *context, const tsl_sheet_options *options, tsl_image **out);
