// Pictures and maps: rows from the top, channels interleaved, values as stored (no gamma).
#pragma once

#include "base/maths.h"
#include "base/memory.h"

typedef struct tsl_image {
    int width, height, channels; // 1 grey, 2 grey and alpha, 3 RGB, 4 RGB and straight alpha
    float *pixels;
} tsl_image;

enum { TSL_MAX_IMAGE_SIDE = 16384 };

typedef enum tsl_channel { TSL_RED, TSL_GREEN, TSL_BLUE, TSL_ALPHA, TSL_VALUE } tsl_channel;

// The pixels are left for the caller to fill.
tsl_image *tsl_image_new(tsl_scope *scope, int width, int height, int channels);

// Grey counts as equal R, G and B, and TSL_VALUE is their mean.
float tsl_image_texel(const tsl_image *image, int x, int y, tsl_channel channel);

// Bilinear, with V upwards and held at the edges of the unit square.
float tsl_image_sample(const tsl_image *image, tsl_vec2 uv, tsl_channel channel);
