#include "io/image/library.h"

#include "base/text.h"

#include <string.h>

tsl_status tsl_fail_image(tsl_context *context, const char *format, const char *cause) {
    char clean[TSL_MESSAGE_SIZE / 2];
    tsl_clean_text(clean, sizeof clean, cause, strlen(cause));
    return tsl_fail(context, TSL_INVALID, "is not a whole %s (%s); copy or save it again", format,
                    clean);
}

tsl_status tsl_check_pixels(tsl_context *context, const tsl_image *image) {
    size_t width = (size_t)image->width, channels = (size_t)image->channels;
    for (size_t i = 0; i < width * (size_t)image->height * channels && !context->status; i++)
        if (!isfinite(image->pixels[i]))
            tsl_fail(context, TSL_INVALID,
                     "pixel (%zu, %zu) is not a finite number; clamp the picture and save it again",
                     i / channels % width + 1, i / channels / width + 1);
    return context->status;
}
