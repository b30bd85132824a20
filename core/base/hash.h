// Content digests (XXH3, 128 bits) and keyed random numbers.
#pragma once

#include "base/context.h"

typedef struct tsl_digest {
    uint64_t high, low;
} tsl_digest;

// Folds `size` bytes into a digest, which starts as zero. The pieces' boundaries count.
void tsl_digest_add(tsl_digest *digest, const void *bytes, size_t size);

static inline bool tsl_digest_equal(tsl_digest a, tsl_digest b) {
    return a.high == b.high && a.low == b.low;
}

static inline uint32_t tsl_mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

static inline uint64_t tsl_mix64(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

// A seed for one purpose, unrelated to the seeds for other purposes.
static inline uint32_t tsl_salt(uint32_t seed, uint32_t purpose) {
    return tsl_mix(tsl_mix(seed + 0x9e3779b9U) + purpose);
}

// Uniform in [0, 1), and a function of its arguments alone, so an edit reshuffles nothing else.
static inline float tsl_random(uint32_t seed, uint32_t id) {
    return (float)(tsl_mix(tsl_mix(id) ^ seed) >> 8) * 0x1p-24f;
}
