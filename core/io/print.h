// Printing numbers into text files: quickly, on all threads, and whatever the locale.
// Each function writes at `out`, adds no terminator, and returns the end of what it wrote.
#pragma once

#include "io/file.h"

// No number takes more characters than this.
enum { TSL_NUMBER_SIZE = 32 };

char *tsl_print_text(char *out, const char *text);
char *tsl_print_integer(char *out, int64_t value);

// A short decimal that reads back as the same finite float.
char *tsl_print_float(char *out, float value);

// A finite number to 15 significant digits.
char *tsl_print_double(char *out, double value);

typedef char *tsl_row_printer(char *out, size_t row, const void *user);

// Writes `count` rows of at most `longest` characters each, in order.
tsl_status tsl_print_rows(tsl_context *context, tsl_output *output, size_t count, size_t longest,
                          tsl_row_printer *print, const void *user);

typedef struct tsl_array_style {
    size_t components; // several are put in parentheses
    bool whole;        // they are int32_t, and not floats
} tsl_array_style;

// Writes a block of numbers with commas between, as USD has them.
tsl_status tsl_print_array(tsl_context *context, tsl_output *output, const void *values,
                           const tsl_array_style *style);

// Exact to the last bit for up to 15 digits and 22 places, and to a few units beyond.
static inline double tsl_times_ten_to(double value, int places) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; places > 22; places -= 22) value *= 1e22;
    for (; places < -22; places += 22) value /= 1e22;
    return places < 0 ? value / powers[-places] : value * powers[places];
}
