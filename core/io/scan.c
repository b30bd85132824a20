#include "io/scan.h"

#include "base/text.h"
#include "io/file.h"
#include "io/print.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

tsl_scanner tsl_scan_start(tsl_scope *scope, const char *bytes, size_t size) {
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        const char *text = tsl_decode_text(scope, bytes, size, "UTF-16");
        return (tsl_scanner){scope->context, text, text ? text + tsl_block_size(text) : NULL, 1};
    }
    size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (tsl_scanner){scope->context, bytes + mark, bytes + size, 1};
}

tsl_status tsl_scan_fail(tsl_scanner *scanner, const char *format, ...) {
    char message[TSL_MESSAGE_SIZE / 2], clean[TSL_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tsl_clean_text(clean, sizeof clean, message, strlen(message));
    return tsl_fail(scanner->context, TSL_INVALID, "line %zu: %s", scanner->line, clean);
}

static bool is_line_end(const tsl_scanner *scanner, const char *at) {
    return at == scanner->end || *at == '\n' || *at == '\r';
}

// Ctrl-Z is how DOS marked the end of a file.
static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0x1a;
}

void tsl_scan_next_line(tsl_scanner *scanner) {
    while (!is_line_end(scanner, scanner->at)) scanner->at++;
    if (scanner->at < scanner->end && *scanner->at == '\r') scanner->at++;
    if (scanner->at < scanner->end && *scanner->at == '\n') scanner->at++;
    scanner->line++;
}

static bool is_continuation(const tsl_scanner *scanner) {
    if (*scanner->at != '\\') return false;
    const char *at = scanner->at + 1;
    while (at < scanner->end && is_blank(*at)) at++;
    return is_line_end(scanner, at);
}

bool tsl_scan_more(tsl_scanner *scanner) {
    while (!is_line_end(scanner, scanner->at)) {
        if (is_blank(*scanner->at))
            scanner->at++;
        else if (is_continuation(scanner))
            tsl_scan_next_line(scanner);
        else
            return *scanner->at != '#';
    }
    return false;
}

static bool at_word_end(const tsl_scanner *scanner) {
    return is_line_end(scanner, scanner->at) || is_blank(*scanner->at) || *scanner->at == '#' ||
           is_continuation(scanner);
}

tsl_word tsl_scan_word(tsl_scanner *scanner) {
    tsl_scan_more(scanner);
    const char *start = scanner->at;
    while (!at_word_end(scanner)) scanner->at++;
    return (tsl_word){start, (size_t)(scanner->at - start)};
}

tsl_word tsl_scan_rest(tsl_scanner *scanner) {
    tsl_word rest = {NULL, 0};
    while (tsl_scan_more(scanner)) {
        if (!rest.text) rest.text = scanner->at;
        while (!is_line_end(scanner, scanner->at) && !is_blank(*scanner->at)) scanner->at++;
        rest.length = (size_t)(scanner->at - rest.text);
    }
    return rest;
}

bool tsl_word_is(tsl_word word, const char *text) {
    return word.length == strlen(text) && strncasecmp(word.text, text, word.length) == 0;
}

static bool is_digit(const tsl_scanner *scanner, const char *at) {
    return at < scanner->end && *at >= '0' && *at <= '9';
}

static bool take_sign(const tsl_scanner *scanner, const char **at) {
    return *at < scanner->end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

bool tsl_scan_decimal(tsl_scanner *scanner, double *out) {
    const char *at = scanner->at;
    bool negative = take_sign(scanner, &at), any = false, fraction = false;
    uint64_t digits = 0;
    long exponent = 0;
    for (;; at++) {
        if (at < scanner->end && *at == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (!is_digit(scanner, at)) break;
        any = true;
        if (digits < UINT64_MAX / 10 - 1)
            digits = digits * 10 + (uint64_t)(*at - '0'), exponent -= fraction;
        else
            exponent += !fraction;
    }
    if (any && at < scanner->end && (*at | 0x20) == 'e') {
        at++;
        bool down = take_sign(scanner, &at);
        long power = 0;
        for (any = is_digit(scanner, at); is_digit(scanner, at); at++)
            power = TSL_MIN(power * 10 + (*at - '0'), 100000);
        exponent += down ? -power : power;
    }
    double value = tsl_times_ten_to((double)digits, (int)TSL_MIN(TSL_MAX(exponent, -400), 400));
    if (!any || !isfinite(value)) return false;
    *out = negative ? -value : value;
    scanner->at = at;
    return true;
}

bool tsl_scan_number(tsl_scanner *scanner, const char *what, double *out) {
    if (!tsl_scan_more(scanner)) {
        tsl_scan_fail(scanner, "%s is missing; %s", what,
                      scanner->at == scanner->end
                          ? "the file looks cut short, so copy or export it again"
                          : "export the file again");
        return false;
    }
    const char *start = scanner->at;
    if (tsl_scan_decimal(scanner, out) && at_word_end(scanner)) return true;
    scanner->at = start;
    tsl_word word = tsl_scan_word(scanner);
    tsl_scan_fail(scanner, "%s is '%.*s', which is not a finite number; %s", what,
                  (int)TSL_MIN(word.length, 40), word.text,
                  memchr(word.text, ',', word.length)
                      ? "write numbers with a decimal point and spaces between"
                      : "repair it and export again");
    return false;
}
