#include "io/alembic/ogawa.h"

#include <inttypes.h>
#include <string.h>

enum { HEADER_SIZE = 16, COMPLETE = 0xff };

tsl_status tsl_ogawa_damaged(tsl_context *context, const char *what, tsl_ogawa_node near) {
    return tsl_fail(context, TSL_INVALID,
                    "is damaged near byte %" PRIu64 " (%s); copy or export it again",
                    near & ~TSL_OGAWA_DATA, what);
}

static uint64_t read_u64(tsl_context *context, const tsl_source *source, uint64_t offset) {
    uint64_t value = 0;
    return tsl_source_read(context, source, offset, &value, sizeof value) ? 0 : value;
}

tsl_ogawa_node tsl_ogawa_root(tsl_context *context, const tsl_source *source) {
    unsigned char start[8] = {0};
    tsl_source_read(context, source, 0, start, TSL_MIN(source->size, sizeof start));
    if (memcmp(start, "\x89HDF", 4) == 0)
        tsl_fail(context, TSL_INVALID, "is Alembic's old HDF5 kind; export it again as Ogawa");
    if (memcmp(start, "Ogawa", TSL_MIN(source->size, 5)) != 0)
        tsl_fail(context, TSL_INVALID, "does not start as Alembic does; check the file's type");
    tsl_source_has(context, source, 0, HEADER_SIZE);
    if (start[5] != COMPLETE)
        tsl_fail(context, TSL_INVALID,
                 "was never finished; wait for its export to end, or export it again");
    if (start[6] != 0 || start[7] != 1) tsl_ogawa_damaged(context, "an unknown version", 6);
    return read_u64(context, source, 8);
}

uint64_t tsl_ogawa_count(tsl_context *context, const tsl_source *source, tsl_ogawa_node group) {
    if (group & TSL_OGAWA_DATA) tsl_ogawa_damaged(context, "data in place of a group", group);
    uint64_t count = group ? read_u64(context, source, group) : 0;
    return tsl_source_has(context, source, group + 8, TSL_MIN(count, UINT64_MAX / 8) * 8) ? 0
                                                                                          : count;
}

tsl_ogawa_node tsl_ogawa_child(tsl_context *context, const tsl_source *source, tsl_ogawa_node group,
                               uint64_t index) {
    if (index >= tsl_ogawa_count(context, source, group))
        tsl_ogawa_damaged(context, "a group is too short", group);
    return read_u64(context, source, group + 8 + 8 * index);
}

tsl_extent tsl_ogawa_data(tsl_context *context, const tsl_source *source, tsl_ogawa_node data) {
    if (!(data & TSL_OGAWA_DATA)) tsl_ogawa_damaged(context, "a group in place of data", data);
    uint64_t offset = data & ~TSL_OGAWA_DATA, size = offset ? read_u64(context, source, offset) : 0;
    return tsl_source_has(context, source, offset + 8, size) ? (tsl_extent){0}
                                                             : (tsl_extent){offset + 8, size};
}

static uint64_t turn(uint64_t x, int bits) { return x << bits | x >> (64 - bits); }

static uint64_t avalanche(uint64_t x) {
    x = (x ^ x >> 33) * 0xff51afd7ed558ccdU;
    x = (x ^ x >> 33) * 0xc4ceb9fe1a85ec53U;
    return x ^ x >> 33;
}

tsl_sample_key tsl_sample_key_of(const void *bytes, size_t size) {
    const uint64_t first = 0x87c37b91114253d5U, second = 0x4cf5ad432745937fU;
    uint64_t a = 0, b = 0, words[2];
    size_t at = 0;
    for (; size - at >= sizeof words; at += sizeof words) {
        memcpy(words, (const char *)bytes + at, sizeof words);
        a = (turn(a ^ turn(words[0] * first, 31) * second, 27) + b) * 5 + 0x52dce729;
        b = (turn(b ^ turn(words[1] * second, 33) * first, 31) + a) * 5 + 0x38495ab5;
    }
    words[0] = words[1] = 0;
    if (size > at) memcpy(words, (const char *)bytes + at, size - at);
    a ^= turn(words[0] * first, 31) * second ^ size;
    b ^= turn(words[1] * second, 33) * first ^ size;
    a += b;
    b = avalanche(b + a);
    a = avalanche(a) + b;
    return (tsl_sample_key){{a, a + b}};
}
