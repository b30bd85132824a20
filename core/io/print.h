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
