// TIFF, through libtiff.
#include "io/image/image_files.h"
#include "io/image/library.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

// clang-format off
#define FUNCTIONS(X) \
    X(TIFFSetErrorHandler) X(TIFFSetWarningHandler) X(TIFFOpen) X(TIFFClose) X(TIFFGetField) \
    X(TIFFGetFieldDefaulted) X(TIFFIsTiled) X(TIFFReadScanline) X(TIFFReadTile) \
    X(TIFFScanlineSize) X(TIFFTileSize) X(TIFFReadRGBAImageOriented)
// clang-format on
TSL_LIBRARY("tiff", "libtiff-dev", FUNCTIONS)

static _Thread_local char cause[256];

TSL_PRINTF(2, 0) static void on_error(const char *module, const char *format, va_list arguments) {
    vsnprintf(cause, sizeof cause, format, arguments);
}

typedef struct layout {
    uint32_t width, height;
    uint32_t across, down; // of a tile, or of a row
    uint16_t bits, samples, format, planes, photometric, orientation;
} layout;

static float half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? INFINITY
                 : exponent     ? ldexpf((float)(1024 + fraction), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return bits >> 15 ? -size : size;
}

static float sample_at(const layout *file, const void *samples, size_t at) {
    bool real = file->format == SAMPLEFORMAT_IEEEFP;
    switch (file->bits) {
    case 8: return (float)((const uint8_t *)samples)[at] / 255;
    case 16:
        return real ? half_value(((const uint16_t *)samples)[at])
                    : (float)((const uint16_t *)samples)[at] / 65535;
    case 32:
        return real ? ((const float *)samples)[at]
                    : (float)(((const uint32_t *)samples)[at] / (double)UINT32_MAX);
    default: return (float)((const double *)samples)[at];
    }
}

static void copy_block(const layout *file, const void *block, uint32_t left, uint32_t top,
                       int plane, tsl_image *image) {
    bool apart = file->planes == PLANARCONFIG_SEPARATE;
    int turn = file->orientation;
    for (size_t y = top; y < TSL_MIN(top + file->down, file->height); y++)
        for (size_t x = left; x < TSL_MIN(left + file->across, file->width); x++) {
            size_t row = turn == ORIENTATION_BOTRIGHT || turn == ORIENTATION_BOTLEFT
                             ? file->height - 1 - y
                             : y;
            size_t column = turn == ORIENTATION_TOPRIGHT || turn == ORIENTATION_BOTRIGHT
                                ? file->width - 1 - x
                                : x;
            float *pixel = image->pixels + (row * file->width + column) * (size_t)image->channels;
            size_t at = (y - top) * file->across + x - left;
            for (int c = plane; c < (apart ? plane + 1 : image->channels); c++) {
                float value = sample_at(file, block, apart ? at : at * file->samples + (size_t)c);
                pixel[c] = !c && file->photometric == PHOTOMETRIC_MINISWHITE ? 1 - value : value;
            }
        }
}

// Grey and RGB, at their full depth.
static tsl_image *read_samples(tsl_scope *scope, TIFF *tiff, layout *file) {
    int colours = file->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    bool tiled = lib.TIFFIsTiled(tiff), apart = file->planes == PLANARCONFIG_SEPARATE;
    if (tiled) {
        lib.TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &file->across);
        lib.TIFFGetField(tiff, TIFFTAG_TILELENGTH, &file->down);
    }
    double size = (double)file->across * file->down * (apart ? 1 : file->samples) * file->bits / 8;
    if (file->samples < colours || size < 1 || size > 0x1p32 ||
        size != (double)(tiled ? lib.TIFFTileSize(tiff) : lib.TIFFScanlineSize(tiff)))
        return tsl_fail_image(scope->context, "TIFF", "its sizes disagree"), NULL;
    tsl_image *image = tsl_image_new(scope, (int)file->width, (int)file->height,
                                     TSL_MIN(file->samples, colours + 1));
    void *block = tsl_alloc_zeroed(scope, (size_t)size, 1);
    for (uint16_t plane = 0; block && plane < (apart ? image->channels : 1); plane++)
        for (uint32_t y = 0; y < file->height && !tsl_check(scope->context); y += file->down)
            for (uint32_t x = 0; x < file->width; x += file->across) {
                if ((tiled ? lib.TIFFReadTile(tiff, block, x, y, 0, plane)
                           : lib.TIFFReadScanline(tiff, block, y, plane)) < 0)
                    return tsl_fail_image(scope->context, "TIFF", cause), NULL;
                copy_block(file, block, x, y, plane, image);
            }
    return image;
}

// Palettes, single bits, YCbCr and the like, which libtiff turns into bytes of RGB.
static tsl_image *read_converted(tsl_scope *scope, TIFF *tiff, const layout *file) {
    size_t count = (size_t)file->width * file->height;
    tsl_image *image = tsl_image_new(scope, (int)file->width, (int)file->height, 3);
    uint32_t *packed = TSL_ZEROED(scope, uint32_t, count);
    if (!packed) return NULL;
    if (!lib.TIFFReadRGBAImageOriented(tiff, file->width, file->height, packed, ORIENTATION_TOPLEFT,
                                       1))
        return tsl_fail_image(scope->context, "TIFF", cause), NULL;
    for (size_t i = 0; i < 3 * count; i++)
        image->pixels[i] = (float)(packed[i / 3] >> 8 * (i % 3) & 255) / 255;
    return image;
}

static tsl_image *decode(tsl_scope *scope, TIFF *tiff) {
    layout file = {.down = 1, .photometric = PHOTOMETRIC_MINISBLACK};
    lib.TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &file.width);
    lib.TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &file.height);
    lib.TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &file.photometric);
    lib.TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &file.bits);
    lib.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &file.samples);
    lib.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &file.format);
    lib.TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &file.planes);
    lib.TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &file.orientation);
    file.across = file.width;
    bool real = file.format == SAMPLEFORMAT_IEEEFP;
    if (file.orientation > ORIENTATION_BOTLEFT || file.format == SAMPLEFORMAT_INT) {
        tsl_fail(scope->context, TSL_INVALID, "is %s; save it as a plain TIFF",
                 file.format == SAMPLEFORMAT_INT ? "of signed integers" : "stored on its side");
        return NULL;
    }
    bool plain = file.photometric <= PHOTOMETRIC_RGB &&
                 (file.bits == 16 || file.bits == 32 || file.bits == (real ? 64 : 8));
    return plain ? read_samples(scope, tiff, &file) : read_converted(scope, tiff, &file);
}

tsl_status tsl_tiff_read(tsl_context *context, const char *path, tsl_image **out) {
    TSL_TRY(load(context));
    TSL_SCOPE(scope, context);
    lib.TIFFSetErrorHandler(on_error), lib.TIFFSetWarningHandler(NULL);
    snprintf(cause, sizeof cause, "it is damaged");
    TIFF *tiff = lib.TIFFOpen(path, "rm");
    if (!tiff) return tsl_fail_image(context, "TIFF", cause);
    tsl_image *image = decode(scope, tiff);
    lib.TIFFClose(tiff);
    if (image) tsl_check_pixels(context, image);
    return TSL_PUBLISH(context, out, image);
}
