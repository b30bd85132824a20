#include "base/hash.h"

#include <xxhash.h>

void tsl_digest_add(tsl_digest *digest, const void *bytes, size_t size) {
    XXH128_hash_t piece = XXH3_128bits(bytes, size);
    uint64_t chain[] = {digest->high, digest->low, piece.high64, piece.low64};
    XXH128_hash_t sum = XXH3_128bits(chain, sizeof chain);
    *digest = (tsl_digest){sum.high64, sum.low64};
}
