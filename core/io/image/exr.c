// OpenEXR, through the C interface of its own library, which knows every compression and layout.
#include "io/image/image_files.h"
#include "io/image/library.h"

#include <OpenEXR/ImfCRgbaFile.h>
#include <string.h>

// clang-format off
#define FUNCTIONS(X) \
    X(ImfOpenInputFile) X(ImfCloseInputFile) X(ImfErrorMessage) X(ImfInputHeader) \
    X(ImfInputChannels) X(ImfHeaderDataWindow) X(ImfHeaderDisplayWindow) \
    X(ImfInputSetFrameBuffer) X(ImfInputReadPixels) X(ImfHalfToFloat)
// clang-format on
TSL_LIBRARY("OpenEXR", "libopenexr-dev", FUNCTIONS)

typedef struct window {
    int left, top, right, bottom; // all within it
} window;

static int extent(int first, int last) {
    return (int)TSL_MIN((int64_t)last - first + 1, INT32_MAX);
}

// A picture with one colour channel, whichever it is, is grey.
static void copy_pixel(ImfRgba pixel, int present, int channels, float *to) {
    ImfHalf grey = present & (IMF_WRITE_R | IMF_WRITE_Y) ? pixel.r
                   : present & IMF_WRITE_G               ? pixel.g
                   : present & IMF_WRITE_B               ? pixel.b
                                                         : pixel.a;
    const ImfHalf values[2][4] = {{grey, pixel.a}, {pixel.r, pixel.g, pixel.b, pixel.a}};
    for (int c = 0; c < channels; c++) to[c] = lib.ImfHalfToFloat(values[channels > 2][c]);
}

static tsl_image *decode(tsl_scope *scope, ImfInputFile *file) {
    window data, shown;
    lib.ImfHeaderDataWindow(lib.ImfInputHeader(file), &data.left, &data.top, &data.right,
                            &data.bottom);
    lib.ImfHeaderDisplayWindow(lib.ImfInputHeader(file), &shown.left, &shown.top, &shown.right,
                               &shown.bottom);
    int present = lib.ImfInputChannels(file), across = extent(data.left, data.right);
    if (!present)
        tsl_fail(scope->context, TSL_INVALID,
                 "has no channel named R, G, B, A or Y; save one layer");
    bool coloured =
        __builtin_popcount((unsigned)present & IMF_WRITE_RGB) > 1 || present & IMF_WRITE_C;
    int channels = (coloured ? 3 : 1) + !!(present & IMF_WRITE_A);
    tsl_image *image = tsl_image_new(scope, extent(shown.left, shown.right),
                                     extent(shown.top, shown.bottom), channels);
    ImfRgba *row = TSL_ZEROED(scope, ImfRgba, (size_t)across);
    if (!row) return NULL;
    size_t length = (size_t)image->width * (size_t)channels;
    memset(image->pixels, 0, length * (size_t)image->height * sizeof(float));
    for (int y = TSL_MAX(data.top, shown.top); y <= TSL_MIN(data.bottom, shown.bottom); y++) {
        // The library wants the address that pixel (0, 0) would have.
        intptr_t before = ((intptr_t)y * across + data.left) * (intptr_t)sizeof *row;
        ImfRgba *origin = (ImfRgba *)((intptr_t)row - before); // NOLINT(performance-no-int-to-ptr)
        if (!lib.ImfInputSetFrameBuffer(file, origin, 1, (size_t)across) ||
            !lib.ImfInputReadPixels(file, y, y))
            tsl_fail_image(scope->context, "EXR", lib.ImfErrorMessage());
        if (tsl_check(scope->context)) return NULL;
        float *to = image->pixels + (size_t)(y - shown.top) * length;
        for (int x = TSL_MAX(data.left, shown.left); x <= TSL_MIN(data.right, shown.right); x++)
            copy_pixel(row[x - data.left], present, channels,
                       to + (size_t)(x - shown.left) * (size_t)channels);
    }
    return image;
}

tsl_status tsl_exr_read(tsl_context *context, const char *path, tsl_image **out) {
    TSL_TRY(tsl_exr_check(context, path));
    TSL_TRY(load(context));
    TSL_SCOPE(scope, context);
    ImfInputFile *file = lib.ImfOpenInputFile(path);
    if (!file) return tsl_fail_image(context, "EXR", lib.ImfErrorMessage());
    tsl_image *image = decode(scope, file);
    lib.ImfCloseInputFile(file);
    if (image) tsl_check_pixels(context, image);
    return TSL_PUBLISH(context, out, image);
}
