#include "geometry/field/image.h"

static void image_children(const void *value, tsl_visitor *visit, void *user) {
    visit(((const tsl_image *)value)->pixels, user);
}

tsl_image *tsl_image_new(tsl_scope *scope, int width, int height, int channels) {
    if (width < 1 || height < 1 || width > TSL_MAX_IMAGE_SIDE || height > TSL_MAX_IMAGE_SIDE)
        tsl_fail(scope->context, TSL_INVALID,
                 "an image of %d x %d pixels is outside the limit of 1 to %d a side", width, height,
                 TSL_MAX_IMAGE_SIDE);
    float *pixels = TSL_NEW(scope, float, (size_t)width *(size_t)height *(size_t)channels);
    tsl_image *image = tsl_alloc_value(scope, sizeof *image, image_children);
    if (image) *image = (tsl_image){width, height, channels, tsl_retain(pixels)};
    return image;
}

float tsl_image_texel(const tsl_image *image, int x, int y, tsl_channel channel) {
    const float *pixel =
        image->pixels + ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)image->channels;
    if (channel == TSL_ALPHA) return image->channels % 2 ? 1 : pixel[image->channels - 1];
    if (image->channels < 3) return pixel[0];
    return channel == TSL_VALUE ? (pixel[0] + pixel[1] + pixel[2]) / 3 : pixel[channel];
}

float tsl_image_sample(const tsl_image *image, tsl_vec2 uv, tsl_channel channel) {
    float x = clampf(uv.x * (float)image->width - 0.5f, 0, (float)(image->width - 1));
    float y = clampf((1 - uv.y) * (float)image->height - 0.5f, 0, (float)(image->height - 1));
    int left = (int)x, top = (int)y, right = TSL_MIN(left + 1, image->width - 1),
        bottom = TSL_MIN(top + 1, image->height - 1);
    x -= (float)left;
    return lerpf(lerpf(tsl_image_texel(image, left, top, channel),
                       tsl_image_texel(image, right, top, channel), x),
                 lerpf(tsl_image_texel(image, left, bottom, channel),
                       tsl_image_texel(image, right, bottom, channel), x),
                 y - (float)top);
}
