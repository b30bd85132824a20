// Searching bytes, and making names from files safe to print and store.
#pragma once

#include "base/context.h"

// The first place where `part` is in some bytes, or NULL.
const char *tsl_find(const char *bytes, size_t size, const void *part, size_t length);

// Copies `length` bytes as terminated UTF-8, cut to fit `capacity`, and returns the new length.
// Control characters become spaces, and bytes that are not UTF-8 are read as Latin-1.
size_t tsl_clean_text(char *out, size_t capacity, const char *text, size_t length);
