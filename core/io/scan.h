// Scanning text files as people save them, whatever the locale.
#pragma once

#include "base/memory.h"

typedef struct tsl_scanner {
    tsl_context *context;
    const char *at, *end;
    size_t line; // counts from 1
} tsl_scanner;

// Skips a byte-order mark, and converts UTF-16 (into the scope) as Windows tools write it.
tsl_scanner tsl_scan_start(tsl_scope *scope, const char *bytes, size_t size);

// Fails with the line number in front of the message.
tsl_status tsl_scan_fail(tsl_scanner *scanner, const char *format, ...) TSL_PRINTF(2, 3);

// Skips spaces, tabs and backslash-continued line ends. Returns whether the line has more on it,
// other than a comment that starts with '#'.
bool tsl_scan_more(tsl_scanner *scanner);

// Moves to the start of the next line, after LF, CRLF or CR.
void tsl_scan_next_line(tsl_scanner *scanner);

typedef struct tsl_word {
    const char *text;
    size_t length;
} tsl_word;

// The next run of characters up to white space; empty at the end of the line.
tsl_word tsl_scan_word(tsl_scanner *scanner);

// The rest of the line, without white space at either end.
tsl_word tsl_scan_rest(tsl_scanner *scanner);

// In any letter case.
bool tsl_word_is(tsl_word word, const char *text);

// Reads a finite decimal number at the cursor, or returns false and leaves the cursor alone.
bool tsl_scan_decimal(tsl_scanner *scanner, double *out);

// Reads the line's next word as a finite number, or fails naming `what` was expected.
bool tsl_scan_number(tsl_scanner *scanner, const char *what, double *out);
