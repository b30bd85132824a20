#include "geometry/mesh/divide.h"

#include "base/hash.h"

// Hoare's FIND.
void tsl_divide(tsl_located *items, size_t count, size_t split) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) box = box_add(box, items[i].centre);
    tsl_vec3 size = box_size(box);
    int axis = size.x == v3_largest(size) ? 0 : size.y == v3_largest(size) ? 1 : 2;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        float pivot =
            v3_axis(items[low + tsl_mix((uint32_t)(low + high)) % (high - low + 1)].centre, axis);
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (v3_axis(items[i].centre, axis) < pivot) i++;
            while (v3_axis(items[j].centre, axis) > pivot) j--;
            if (i > j) break;
            tsl_located swapped = items[i];
            items[i++] = items[j];
            items[j--] = swapped;
        }
        if (j < (ptrdiff_t)split) low = i;
        if ((ptrdiff_t)split < i) high = j;
    }
}
