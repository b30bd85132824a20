// PNG, through libpng. Every colour type and depth is read as stored, with no gamma correction.
#pragma once

#include "io/image/image_files.h" // the other formats

tsl_status tsl_png_read(tsl_context *context, const char *bytes, size_t size, tsl_image **out);

// Eight bits a channel, clamped to 0..1.
tsl_status tsl_png_write(tsl_context *context, const tsl_image *image, const char *path);
