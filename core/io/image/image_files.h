// Maps in formats other than PNG, each through its library. Values are as stored, with no gamma
// correction. A library is loaded when a file first needs it, so that none slows the start.
#pragma once

#include "geometry/field/image.h"

tsl_status tsl_jpeg_read(tsl_context *context, const char *bytes, size_t size, tsl_image **out);
tsl_status tsl_tga_read(tsl_context *context, const char *bytes, size_t size, tsl_image **out);

// The first picture in the file.
tsl_status tsl_tiff_read(tsl_context *context, const char *path, tsl_image **out);

// The display window of the first part's R, G, B and A, or its Y, at half precision.
tsl_status tsl_exr_read(tsl_context *context, const char *path, tsl_image **out);

// Its first step: refuses a damaged header, or a picture or tiles that are too large.
tsl_status tsl_exr_check(tsl_context *context, const char *path);
