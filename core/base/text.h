// Making names from files safe to print and store.
#pragma once

#include "base/context.h"

// Copies `length` bytes as terminated UTF-8, cut to fit `capacity`, and returns the new length.
// Control characters become spaces, and bytes that are not UTF-8 are read as Latin-1.
size_t tsl_clean_text(char *out, size_t capacity, const char *text, size_t length);
