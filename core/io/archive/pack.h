// Compression of arrays of 32-bit words, as docs/tousle-file.md lays it out. Each word is predicted
// from those before it on its strand, and zstd codes the sizes of the misses.
#pragma once

#include "base/memory.h"

// A packed array is padded so that it never unpacks to more than this many times its size. A small
// file then cannot ask for a huge allocation.
enum { TSL_MAX_PACK_RATIO = 1024 };

typedef struct tsl_packing {
    uint32_t components;     // words in an element, 1 to 4; or 0 for plain bytes
    const uint32_t *offsets; // a block of strand offsets, if the elements are points; or NULL
    double step;             // floats are rounded to multiples of this; 0 keeps every bit
} tsl_packing;

// Each returns a new block of the scope, or NULL on failure. Unpacking ignores `how.step`, and
// fails unless the rest of `how` fits the bytes.
void *tsl_pack(tsl_scope *scope, const void *data, size_t size, tsl_packing how);
void *tsl_unpack(tsl_scope *scope, const void *packed, size_t size, tsl_packing how);

// The largest step that moves none of these vectors further than `tolerance`; 0 if none does.
double tsl_pack_step(const float *values, size_t count, int components, double tolerance);

// The failure for any file whose checksums hold but whose contents do not.
void *tsl_pack_malformed(tsl_context *context, const char *what);
