#include "io/print.h"

#include "base/threads.h"

#include <math.h>
#include <string.h>

enum { BLOCK_BYTES = 256 << 10, BATCH_BLOCKS = 32 };

char *tsl_print_text(char *out, const char *text) { return mempcpy(out, text, strlen(text)); }

char *tsl_print_integer(char *out, int64_t value) {
    char digits[20], *first = digits + sizeof digits;
    uint64_t left = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do *--first = (char)('0' + left % 10);
    while (left /= 10);
    if (value < 0) *out++ = '-';
    return mempcpy(out, first, (size_t)(digits + sizeof digits - first));
}

// The power of ten of the leading digit.
static int magnitude(double size) {
    int guess = (int)floor(ilogb(size) * 0.30103);
    return guess + (tsl_times_ten_to(size, -guess) >= 10);
}

// Prints `whole` times ten to the power of minus `places`.
static char *print_decimal(char *out, bool negative, int64_t whole, int places) {
    for (; whole % 10 == 0; whole /= 10) places--;
    char digits[20];
    int count = (int)(tsl_print_integer(digits, whole) - digits), before = count - places;
    if (negative) *out++ = '-';
    if (before < -5 || before > 15) {
        out = mempcpy(out, digits, (size_t)count);
        *out++ = 'e';
        return tsl_print_integer(out, -places);
    }
    for (int at = TSL_MIN(before - 1, 0); at < TSL_MAX(count, before); at++) {
        if (at == before) *out++ = '.';
        *out++ = (char)(at >= 0 && at < count ? digits[at] : '0');
    }
    return out;
}

char *tsl_print_float(char *out, float value) {
    if (value == 0 || !isfinite(value)) return tsl_print_text(out, "0");
    double size = fabsf(value);
    for (int digits = 6, leading = magnitude(size);; digits++) {
        int places = digits - 1 - leading;
        int64_t whole = (int64_t)(tsl_times_ten_to(size, places) + 0.5);
        if (digits >= 10 || (float)tsl_times_ten_to((double)whole, -places) == (float)size)
            return print_decimal(out, value < 0, whole, places);
    }
}

char *tsl_print_double(char *out, double value) {
    if (value == 0 || !isfinite(value)) return tsl_print_text(out, "0");
    int places = 14 - magnitude(fabs(value));
    return print_decimal(out, value < 0, (int64_t)(tsl_times_ten_to(fabs(value), places) + 0.5),
                         places);
}

typedef struct batch {
    tsl_row_printer *print;
    const void *user;
    size_t first, block_rows, longest, used[BATCH_BLOCKS];
    char *text;
} batch;

static void print_block(tsl_context *context, void *user, size_t begin, size_t end) {
    batch *job = user;
    char *start = job->text + begin * job->longest, *out = start;
    for (size_t row = begin; row < end; row++) out = job->print(out, job->first + row, job->user);
    job->used[begin / job->block_rows] = (size_t)(out - start);
}

tsl_status tsl_print_rows(tsl_context *context, tsl_output *output, size_t count, size_t longest,
                          tsl_row_printer *print, const void *user) {
    TSL_SCOPE(scope, context);
    batch job = {print, user, .block_rows = BLOCK_BYTES / longest + 1, .longest = longest};
    size_t most = job.block_rows * BATCH_BLOCKS;
    job.text = tsl_alloc(scope, TSL_MIN(count, most), longest);
    for (; job.text && job.first < count; job.first += most) {
        size_t rows = TSL_MIN(count - job.first, most);
        TSL_TRY(tsl_parallel(context, rows, job.block_rows, print_block, &job));
        for (size_t block = 0; block < tsl_block_count(rows, job.block_rows); block++)
            tsl_output_bytes(output, job.text + block * job.block_rows * longest, job.used[block]);
        TSL_TRY(tsl_output_check(context, output));
    }
    return context->status;
}

typedef struct array {
    tsl_array_style style;
    const void *values;
} array;

static char *print_element(char *out, size_t row, const void *user) {
    const array *it = user;
    size_t size = it->style.components;
    out = tsl_print_text(out, row ? size > 1 ? ", (" : ", " : size > 1 ? "(" : "");
    for (size_t at = row * size; at < (row + 1) * size; at++) {
        out = it->style.whole ? tsl_print_integer(out, ((const int32_t *)it->values)[at])
                              : tsl_print_float(out, ((const float *)it->values)[at]);
        if (size > 1) *out++ = at + 1 < (row + 1) * size ? ',' : ')';
    }
    return out;
}

tsl_status tsl_print_array(tsl_context *context, tsl_output *output, const void *values,
                           const tsl_array_style *style) {
    return tsl_print_rows(context, output, tsl_block_size(values) / (4 * style->components),
                          (style->components + 1) * TSL_NUMBER_SIZE, print_element,
                          &(array){*style, values});
}
