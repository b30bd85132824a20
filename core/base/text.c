#include "base/text.h"

#include <string.h>

const char *tsl_find(const char *bytes, size_t size, const void *part, size_t length) {
    if (!length || length > size) return length ? NULL : bytes;
    for (const char *at = bytes, *stop = bytes + size - length + 1;
         (at = memchr(at, *(const char *)part, (size_t)(stop - at))); at++)
        if (at[length - 1] == ((const char *)part)[length - 1] && !memcmp(at, part, length))
            return at;
    return NULL;
}

// The length of the UTF-8 sequence that starts `text`, or 0 if none does.
static size_t sequence_length(const unsigned char *text, size_t left) {
    size_t length = *text < 0x80   ? 1
                    : *text < 0xc2 ? 0
                    : *text < 0xe0 ? 2
                    : *text < 0xf0 ? 3
                    : *text < 0xf5 ? 4
                                   : 0;
    for (size_t i = 1; i < length; i++)
        if (i == left || text[i] >> 6 != 2) return 0;
    return length;
}

size_t tsl_clean_text(char *out, size_t capacity, const char *text, size_t length) {
    const unsigned char *in = (const unsigned char *)text;
    size_t used = 0;
    for (size_t at = 0; at < length;) {
        size_t size = sequence_length(in + at, length - at);
        if (used + (size ? size : 2) >= capacity) break;
        if (!size) {
            out[used++] = (char)(0xc0 | in[at] >> 6);
            out[used++] = (char)(0x80 | (in[at++] & 0x3f));
            continue;
        }
        memcpy(out + used, in[at] < ' ' || in[at] == 0x7f ? " " : text + at, size);
        used += size;
        at += size;
    }
    out[used] = 0;
    return used;
}
