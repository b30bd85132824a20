#include "base/sort.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 3, BUCKETS = 1 << DIGIT_BITS, SHORT_RUN = 64 };

static size_t digit(uint64_t item, int place) {
    return item >> (32 + place * DIGIT_BITS) & (BUCKETS - 1);
}

static void insertion_sort(uint64_t *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t item = items[i];
        size_t at = i;
        for (; at && items[at - 1] >> 32 > item >> 32; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

void tsl_sort_keyed(uint64_t *items, uint64_t *spare, size_t count) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    uint32_t starts[DIGITS][BUCKETS] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (int place = 0; place < DIGITS; place++) starts[place][digit(items[i], place)]++;
    uint64_t *from = items, *to = spare;
    for (int place = 0; place < DIGITS; place++) {
        uint32_t *start = starts[place], sum = 0;
        if (start[digit(from[0], place)] == count) continue;
        for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
            uint32_t size = start[bucket];
            start[bucket] = sum;
            sum += size;
        }
        for (size_t i = 0; i < count; i++) to[start[digit(from[i], place)]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) memcpy(items, from, count * sizeof *items);
}

uint32_t *tsl_order_by(tsl_scope *scope, const uint32_t *keys, size_t count) {
    uint32_t *order = TSL_NEW(scope, uint32_t, count);
    uint64_t *items = TSL_NEW(scope, uint64_t, 2 * count);
    if (!items) return NULL;
    for (size_t i = 0; i < count; i++) items[i] = tsl_keyed(keys[i], (uint32_t)i);
    tsl_sort_keyed(items, items + count, count);
    for (size_t i = 0; i < count; i++) order[i] = (uint32_t)items[i];
    tsl_drop(scope, items);
    return order;
}

tsl_map tsl_map_new(tsl_scope *scope, size_t most) {
    size_t size = 16;
    while (size < most + most / 2 + 1) size *= 2;
    tsl_map map = {TSL_NEW(scope, struct tsl_map_slot, size), size - 1};
    if (map.slots) memset(map.slots, 0xff, size * sizeof *map.slots);
    return map;
}
