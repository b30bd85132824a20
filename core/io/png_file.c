#include "io/png_file.h"

#include "io/file.h"

#include <png.h>
#include <string.h>

enum { MOST_DEFLATE_RATIO = 1032 };

static void on_error(png_structp png, const char *message) {
    tsl_fail(png_get_error_ptr(png), TSL_INVALID, "is not a whole PNG (%s); copy or save it again",
             message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {}

typedef struct source {
    const char *bytes;
    size_t left;
} source;

static void read_bytes(png_structp png, png_bytep to, size_t size) {
    source *from = png_get_io_ptr(png);
    if (size > from->left) png_error(png, "it is cut short");
    memcpy(to, from->bytes, size);
    from->bytes += size;
    from->left -= size;
}

static tsl_image *decode(tsl_scope *scope, png_structp png, png_infop info, size_t size) {
    png_read_info(png, info);
    png_uint_32 width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if ((double)png_get_rowbytes(png, info) * height > (double)size * MOST_DEFLATE_RATIO)
        png_error(png, "it is too short for its size");
    png_set_expand_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    tsl_image *image = tsl_image_new(scope, (int)width, (int)height, png_get_channels(png, info));
    size_t row = png_get_rowbytes(png, info);
    png_bytep samples = tsl_alloc_zeroed(scope, height, row);
    if (!samples) return NULL;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++) png_read_row(png, samples + y * row, NULL);
    png_read_end(png, NULL);
    for (size_t i = 0; i < height * row / 2; i++)
        image->pixels[i] = (float)(samples[2 * i] << 8 | samples[2 * i + 1]) / 65535;
    return image;
}

static tsl_image *guarded_decode(tsl_scope *scope, png_structp png, png_infop info, size_t size) {
    if (setjmp(png_jmpbuf(png))) return NULL;
    return decode(scope, png, info, size);
}

tsl_status tsl_png_read(tsl_context *context, const char *bytes, size_t size, tsl_image **out) {
    TSL_SCOPE(scope, context);
    if (size < 8 || png_sig_cmp((png_const_bytep)bytes, 0, 8))
        return tsl_fail(context, TSL_INVALID, "is not a PNG; save it as one");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, context, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    source from = {bytes, size};
    png_set_read_fn(png, &from, read_bytes);
    tsl_image *image = info ? guarded_decode(scope, png, info, size) : NULL;
    png_destroy_read_struct(&png, &info, NULL);
    if (!image) return tsl_fail(context, TSL_MEMORY, "there is no memory to read it");
    return TSL_PUBLISH(context, out, image);
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    tsl_output_bytes(png_get_io_ptr(png), bytes, size);
}
static void flush_nothing(png_structp png) {}

static void encode(png_structp png, png_infop info, const tsl_image *image, png_bytep row) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(png))) return;
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, 8,
                 types[image->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    // Choosing a filter for each row takes as long as compressing.
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_level(png, 2);
    png_write_info(png, info);
    size_t length = (size_t)image->width * (size_t)image->channels;
    for (size_t y = 0; y < (size_t)image->height; y++) {
        for (size_t i = 0; i < length; i++)
            row[i] = (png_byte)(clampf(image->pixels[y * length + i], 0, 1) * 255 + 0.5f);
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
}

tsl_status tsl_png_write(tsl_context *context, const tsl_image *image, const char *path) {
    TSL_SCOPE(scope, context);
    png_bytep row = tsl_alloc(scope, (size_t)image->width, (size_t)image->channels);
    tsl_output *output = tsl_output_open(scope, path);
    TSL_TRY(context->status);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, context, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, output, write_bytes, flush_nothing);
    if (info)
        encode(png, info, image, row);
    else
        tsl_fail(context, TSL_MEMORY, "there is no memory to write it");
    png_destroy_write_struct(&png, &info);
    return tsl_output_commit(context, output);
}
