// Each chunk is given its right checksum, so that mutations reach the checks behind it.
#include "fuzz.h"

static uint32_t crc(const uint8_t *bytes, size_t size) {
    uint32_t sum = ~0u;
    for (size_t i = 0; i < size; i++) {
        sum ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
    }
    return ~sum;
}

FUZZ(scope, bytes, size) {
    uint8_t *file = tsl_alloc_copy(scope, bytes, size, 1);
    for (size_t at = 8; at + 12 <= size;) {
        uint32_t word;
        memcpy(&word, file + at, 4);
        size_t length = __builtin_bswap32(word);
        if (length > size - at - 12) break;
        word = __builtin_bswap32(crc(file + at + 4, length + 4));
        memcpy(file + at + 8 + length, &word, 4);
        at += length + 12;
    }
    // A sound PNG can be 8,000 pixels a byte, so running out of memory is no fault here.
    tsl_context context = {0};
    tsl_image *image = NULL;
    tsl_png_read(&context, (const char *)file, size, &image);
    if (!tsl_hold(scope, image)) return;
    float corner = tsl_image_sample(image, (tsl_vec2){1, 0}, TSL_VALUE);
    fuzz_require(corner >= 0 && corner <= 1, "a pixel is between 0 and 1", &context);
}
