// Stable sorting by integer key, and a map from integer keys.
#pragma once

#include "base/memory.h"

// A key in the high half and its item in the low half.
static inline uint64_t tsl_keyed(uint32_t key, uint32_t item) { return (uint64_t)key << 32 | item; }

// Sorts keyed items by key, keeping the order of equal keys. `spare` has room for `count`.
void tsl_sort_keyed(uint64_t *items, uint64_t *spare, size_t count);

// The indices of `keys` in ascending order of key, or NULL on failure.
uint32_t *tsl_order_by(tsl_scope *scope, const uint32_t *keys, size_t count);

// A key that orders as the float does.
static inline uint32_t tsl_float_key(float value) {
    union {
        float value;
        uint32_t bits;
    } both = {value};
    return both.bits >> 31 ? ~both.bits : both.bits | 1U << 31;
}

// An open-addressed map from 64-bit keys to indices, of fixed capacity.
typedef struct tsl_map {
    struct tsl_map_slot {
        uint64_t key;
        uint32_t value; // TSL_NONE while the slot is free
    } * slots;
    size_t mask;
} tsl_map;

tsl_map tsl_map_new(tsl_scope *scope, size_t most);

static inline struct tsl_map_slot *tsl_map_find(const tsl_map *map, uint64_t key) {
    size_t at = (key * 0x9e3779b97f4a7c15U) >> 32;
    for (;; at++) {
        struct tsl_map_slot *slot = &map->slots[at & map->mask];
        if (slot->key == key || slot->value == TSL_NONE) return slot;
    }
}

// The value of `key`, which becomes `value` if the key is new.
static inline uint32_t tsl_map_add(tsl_map *map, uint64_t key, uint32_t value) {
    struct tsl_map_slot *slot = tsl_map_find(map, key);
    if (slot->value == TSL_NONE) *slot = (struct tsl_map_slot){key, value};
    return slot->value;
}
