#include "render/sheet.h"

#include <stdio.h>

enum { GAP = 2, GLYPH_WIDTH = 3, GLYPH_HEIGHT = 5, PIXELS_PER_DOT = 90 };

static const float INK = 0.95f, PAPER = 0.09f;

// The digits and a minus sign. Each octal digit is a row of three dots.
static const int GLYPHS[] = {075557, 026227, 071747, 071717, 055711, 074717,
                             074757, 071122, 075757, 075717, 000700};

static float *pixel_of(const tsl_image *sheet, int x, int y) {
    return sheet->pixels + 3 * ((size_t)y * (size_t)sheet->width + (size_t)x);
}

static bool has_dot(const char *text, int column, int row) {
    int across = column % (GLYPH_WIDTH + 1);
    if (column < 0 || across == GLYPH_WIDTH || row < 0 || row >= GLYPH_HEIGHT) return false;
    char letter = text[column / (GLYPH_WIDTH + 1)];
    int bit = GLYPH_WIDTH * (GLYPH_HEIGHT - row) - 1 - across;
    return GLYPHS[letter == '-' ? 10 : letter - '0'] >> bit & 1;
}

static void place(tsl_image *sheet, const tsl_image *picture, int left, int top, int number) {
    char text[16];
    int length = snprintf(text, sizeof text, "%d", number);
    int dot = TSL_MAX(1, picture->height / PIXELS_PER_DOT);
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            bool label = y / dot < GLYPH_HEIGHT + 2 && x / dot <= length * (GLYPH_WIDTH + 1);
            float shade = label && has_dot(text, x / dot - 1, y / dot - 1) ? INK : PAPER;
            float *pixel = pixel_of(sheet, left + x, top + y);
            for (int c = 0; c < 3; c++)
                pixel[c] = label ? shade : tsl_image_texel(picture, x, y, (tsl_channel)c);
        }
    }
}

tsl_status tsl_sheet(tsl_context *context, const tsl_sheet_options *options, tsl_image **out) {
    int count = 0;
    while (options->pictures && options->pictures[count]) count++;
    if (!count || options->columns < 1 ||
        tsl_block_size(options->numbers) != (size_t)count * sizeof(double))
        return tsl_fail(context, TSL_INVALID, "a sheet needs pictures, and a number for each");
    int width = options->pictures[0]->width, height = options->pictures[0]->height;
    for (int i = 0; i < count; i++)
        if (options->pictures[i]->width != width || options->pictures[i]->height != height)
            return tsl_fail(context, TSL_INVALID, "the pictures of a sheet must be of one size");
    int columns = TSL_MIN(options->columns, count), rows = (count + columns - 1) / columns;
    int64_t across = (int64_t)columns * (width + GAP) - GAP,
            down = (int64_t)rows * (height + GAP) - GAP;
    if (TSL_MAX(across, down) > TSL_MAX_IMAGE_SIDE)
        return tsl_fail(context, TSL_INVALID, "the sheet would be over %d pixels; lower its size",
                        TSL_MAX_IMAGE_SIDE);
    TSL_SCOPE(scope, context);
    tsl_image *sheet = tsl_image_new(scope, (int)across, (int)down, 3);
    TSL_TRY(context->status);
    for (int64_t i = 0; i < 3 * across * down; i++) sheet->pixels[i] = PAPER;
    for (int i = 0; i < count; i++)
        place(sheet, options->pictures[i], i % columns * (width + GAP),
              i / columns * (height + GAP), (int)options->numbers[i]);
    return TSL_PUBLISH(context, out, sheet);
}
