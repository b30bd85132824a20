#include "geometry/mesh/divide.h"

#include "base/hash.h"

enum { BLOCK = 16 };

static inline float key_of(const tsl_located *item, int axis) { return (&item->centre.x)[axis]; }

static inline void swap(tsl_located *a, tsl_located *b) {
    tsl_located kept = *a;
    *a = *b, *b = kept;
}

// Makes the same swaps as Hoare's scans do, until they are about to meet. Each side's are found a
// block at a time, without the branches that cannot be predicted (Edelkamp and Weiss).
static void swap_blocks(tsl_located *items, int axis, float pivot, ptrdiff_t *i, ptrdiff_t *j) {
    ptrdiff_t left = *i, right = *j; // where the blocks in hand end
    for (unsigned lefts = 0, rights = 0; right - left + 1 >= BLOCK * (!lefts + !rights);) {
        if (!lefts) {
#pragma GCC unroll 16
            for (int k = 0; k < BLOCK; k++)
                lefts |= (unsigned)!(key_of(items + left + k, axis) < pivot) << k;
            left += BLOCK;
        }
        if (!rights) {
#pragma GCC unroll 16
            for (int k = 0; k < BLOCK; k++)
                rights |= (unsigned)!(key_of(items + right - k, axis) > pivot) << k;
            right -= BLOCK;
        }
        for (; lefts && rights; lefts &= lefts - 1, rights &= rights - 1)
            swap(items + left - BLOCK + __builtin_ctz(lefts),
                 items + right + BLOCK - __builtin_ctz(rights));
        *i = lefts ? left - BLOCK + __builtin_ctz(lefts) : left;
        *j = rights ? right + BLOCK - __builtin_ctz(rights) : right;
    }
}

void tsl_divide(tsl_located *items, size_t count, size_t split) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) box = box_add(box, items[i].centre);
    tsl_vec3 size = box_size(box);
    tsl_divide_along(items, count, split,
                     size.x == v3_largest(size)   ? 0
                     : size.y == v3_largest(size) ? 1
                                                  : 2);
}

// Hoare's FIND. The places of roots depend on the exact order that it leaves.
void tsl_divide_along(tsl_located *items, size_t count, size_t split, int axis) {
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        float pivot =
            key_of(items + low + tsl_mix((uint32_t)(low + high)) % (high - low + 1), axis);
        ptrdiff_t i = low, j = high;
        swap_blocks(items, axis, pivot, &i, &j);
        while (i <= j) {
            while (key_of(items + i, axis) < pivot) i++;
            while (key_of(items + j, axis) > pivot) j--;
            if (i > j) break;
            swap(items + i++, items + j--);
        }
        if (j < (ptrdiff_t)split) low = i;
        if ((ptrdiff_t)split < i) high = j;
    }
}
