#include "io/mesh/card_files.h"

#include "io/file.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

tsl_status tsl_obj_write_cards(tsl_context *context, const tsl_cards *cards, const char *path,
                               const char *library) {
    TSL_SCOPE(scope, context);
    tsl_output *output = tsl_output_open(scope, path);
    TSL_TRY(context->status);
    if (library) tsl_output_format(output, "mtllib %s\nusemtl hair\n", library);
    for (const tsl_card_vertex *v = cards->vertices; v < cards->vertices + cards->vertex_count;
         v++) {
        tsl_dvec3 at = d3_offset(cards->origin, v->position);
        tsl_output_format(output, "v %.9g %.9g %.9g\nvt %.6g %.6g\nvn %.5f %.5f %.5f\n", at.x, at.y,
                          at.z, v->uv.x, 1 - v->uv.y, v->normal.x, v->normal.y, v->normal.z);
    }
    for (size_t c = 0, triangle = 0; c < cards->count; c++) {
        const tsl_card *card = &cards->cards[c];
        if (c == 0 || card->layer != card[-1].layer)
            tsl_output_format(output, "g %s\n", cards->layers[card->layer]);
        for (size_t end = triangle + tsl_card_triangles(card); triangle < end; triangle++)
            for (int k = 0; k < 3; k++) {
                unsigned vertex = cards->triangles[triangle][k] + 1;
                tsl_output_format(output, "%s %u/%u/%u%s", k ? "" : "f", vertex, vertex, vertex,
                                  k == 2 ? "\n" : "");
            }
    }
    return tsl_output_commit(context, output);
}

typedef struct sink {
    tsl_scope *scope;
    tsl_list bytes;
} sink;

static void append(png_structp png, png_bytep bytes, size_t size) {
    sink *to = png_get_io_ptr(png);
    char *room = tsl_list_add(to->scope, &to->bytes, size, 1);
    if (room) memcpy(room, bytes, size);
}

static void encode_sheet(png_structp png, png_infop info, const tsl_atlas *atlas,
                         const tsl_atlas_png_options *options, png_bytep row) {
    if (setjmp(png_jmpbuf(png))) return;
    size_t side = (size_t)atlas->size >> options->level;
    bool has_alpha = options->sheet == TSL_SHEET_COLOR || options->sheet == TSL_SHEET_DATA;
    png_set_IHDR(png, info, (png_uint_32)side, (png_uint_32)side, 8,
                 has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // Hair runs down the picture, so each row is very like the one above.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE); // hair runs down the picture, so rows nearly repeat
    png_write_info(png, info);
    if (!has_alpha) png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < side; y++) {
        const uint8_t *from = atlas->texels[options->sheet][options->level] + 4 * side * y;
        memcpy(row, from, 4 * side);
        for (size_t x = 0; options->across && x < 4 * side; x += 4)
            row[x] = (png_byte)(255 - from[x + 1]), row[x + 1] = from[x];
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
}

static void on_failure(png_structp png, const char *message) {
    tsl_fail(png_get_error_ptr(png), TSL_MEMORY, "cannot make a PNG: %s", message);
    png_longjmp(png, 1);
}

tsl_status tsl_atlas_png(tsl_context *context, const tsl_atlas *atlas,
                         const tsl_atlas_png_options *options, char **out) {
    TSL_SCOPE(scope, context);
    png_bytep row = tsl_alloc(scope, (size_t)atlas->size, 4);
    TSL_TRY(context->status);
    sink to = {scope};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, context, on_failure, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &to, append, NULL);
    if (info)
        encode_sheet(png, info, atlas, options, row);
    else
        tsl_fail(context, TSL_MEMORY, "there is no memory to make a PNG");
    png_destroy_write_struct(&png, &info);
    char *block = tsl_alloc_copy(scope, to.bytes.items, to.bytes.count, 1);
    return TSL_PUBLISH(context, out, block);
}
