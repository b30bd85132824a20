// Truevision TGA, through stb_image.
#include "io/image/image_files.h"
#include "io/image/library.h"

#include <stb/stb_image.h>
#include <string.h>

#define FUNCTIONS(X) X(stbi_load_from_callbacks) X(stbi_image_free)
TSL_LIBRARY("stb", "libstb-dev", FUNCTIONS)

enum { HEADER = 18, MOST_PIXELS_A_BYTE = 64 };

// stb_image reads zeros past the end of a file and says nothing, so its reads are watched.
typedef struct source {
    const char *bytes;
    size_t left;
    const char *buffer; // stb_image's own, which it asks to fill whether or not it needs all
    bool overrun;
} source;

static int read_bytes(void *user, char *to, int wanted) {
    source *from = user;
    size_t size = TSL_MIN((size_t)wanted, from->left);
    if (!from->buffer) from->buffer = to;
    from->overrun |= size < (size_t)wanted && (!size || to != from->buffer);
    memcpy(to, from->bytes, size);
    memset(to + size, 0, (size_t)wanted - size);
    from->bytes += size, from->left -= size;
    return (int)size;
}

static void skip_bytes(void *user, int count) {
    source *from = user;
    size_t size = TSL_MIN((size_t)count, from->left);
    from->bytes += size, from->left -= size;
}

static int is_at_end(void *user) { return !((const source *)user)->left; }

tsl_status tsl_tga_read(tsl_context *context, const char *bytes, size_t size, tsl_image **out) {
    TSL_TRY(load(context));
    TSL_SCOPE(scope, context);
    // With such a header it can be none of the other formats that stb_image knows.
    const uint8_t *header = (const uint8_t *)bytes;
    if (size < HEADER || header[1] > 1 || header[2] & ~11 || !(header[2] & 3))
        return tsl_fail(context, TSL_INVALID, "is not a TGA; save it as one");
    int width = header[12] | header[13] << 8, height = header[14] | header[15] << 8, channels;
    if ((size_t)width * (size_t)height > size * MOST_PIXELS_A_BYTE)
        return tsl_fail_image(context, "TGA", "it is too short for its size");
    if (TSL_MAX(width, height) > TSL_MAX_IMAGE_SIDE) // which fails, naming the limit
        return tsl_image_new(scope, width, height, 1), context->status;
    source from = {bytes, size};
    stbi_io_callbacks calls = {read_bytes, skip_bytes, is_at_end};
    uint8_t *samples = lib.stbi_load_from_callbacks(&calls, &from, &width, &height, &channels, 0);
    if (!samples || from.overrun)
        tsl_fail_image(context, "TGA", samples ? "it is cut short" : "its header is damaged");
    tsl_image *image = samples ? tsl_image_new(scope, width, height, channels) : NULL;
    bool mirrored = header[17] & 16; // stb_image turns only the rows round
    for (int y = 0; image && y < height; y++)
        for (int x = 0; x < width; x++) {
            size_t row = (size_t)y * (size_t)width, each = (size_t)channels;
            const uint8_t *pixel = samples + (row + (size_t)(mirrored ? width - 1 - x : x)) * each;
            for (size_t c = 0; c < each; c++)
                image->pixels[(row + (size_t)x) * each + c] = (float)pixel[c] / 255;
        }
    lib.stbi_image_free(samples);
    return TSL_PUBLISH(context, out, image);
}
