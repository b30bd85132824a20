// Alpha-tested hair thins with distance, because averaging takes thin strands under the cutoff.
// The usual cure scales each level's alpha (Castano 2010), which only helps in an engine that loads
// the levels, and glTF carries none. So the correction is made in the first level: at each coarser
// one, the cells nearest the cutoff are tipped over it until the coverage is right, by moving their
// texels' alpha as far as it can go without crossing the cutoff itself.
#include "game/atlas/bake.h"

#include <stdlib.h>

enum { LEVELS = 4, ROUNDS = 6, BINS = 1024, CUTOFF = 128, MARGIN = 3 };

typedef struct region {
    uint8_t *alpha;
    int width, height;
} region;

// Moves the mean of one square of texels to `wanted`, if their sides of the cutoff allow it.
static void tip_cell(const region *all, int left, int top, int side, int sum, int wanted) {
    int room = 0, change = wanted * side * side - sum;
    const int limits[2][2] = {{0, CUTOFF}, {CUTOFF - 1, 255}}, *limit = limits[change > 0];
    for (int pass = 0; pass < 2; pass++) {
        float share = pass && room ? minf((float)change / (float)room, 1) : 0;
        for (int y = top; y < top + side; y++)
            for (uint8_t *a = all->alpha + y * all->width + left, *end = a + side; a < end; a++) {
                int gap = limit[*a >> 7] - *a;
                if (pass)
                    *a = (uint8_t)(int)((float)*a + (float)gap * share + 0.5f);
                else
                    room += gap;
            }
    }
}

// Returns whether the level was right already.
static bool correct_level(const region *all, int level, long covered, int *sums) {
    int side = 1 << level, columns = all->width / side, cells = columns * (all->height / side);
    __builtin_memset(sums, 0, (size_t)cells * sizeof *sums);
    for (int y = 0; y < all->height; y++)
        for (int x = 0, *row = sums + (y >> level) * columns; x < all->width; x++)
            row[x >> level] += all->alpha[y * all->width + x];
    // Bins are a quarter of a step of alpha, and a cell passes from 127.5.
    int counts[BINS] = {0}, passing = 0, first = 4 * CUTOFF - 2;
    for (int i = 0; i < cells; i++) counts[4 * sums[i] >> 2 * level]++;
    for (int bin = first; bin < BINS; bin++) passing += counts[bin];
    int missing = (int)((covered + side * side / 2) >> 2 * level) - passing;
    if (abs(missing) <= passing / 100) return true;
    int way = missing > 0 ? -1 : 1, start = missing > 0 ? first - 1 : first, last = start;
    int left = abs(missing);
    for (; last > 1 && last < BINS - 1 && counts[last] < left; last += way) left -= counts[last];
    for (int i = 0; i < cells; i++) {
        int bin = 4 * sums[i] >> 2 * level;
        if ((bin - start) * way < 0 || (bin - last) * way > 0 || (bin == last && left-- <= 0))
            continue;
        tip_cell(all, i % columns * side, i / columns * side, side, sums[i], CUTOFF - way * MARGIN);
    }
    return false;
}

void tsl_keep_coverage(tsl_scope *scope, uint8_t *rgba, int size, const int corners[4]) {
    region all = {NULL, corners[2] - corners[0], corners[3] - corners[1]};
    size_t count = (size_t)all.width * (size_t)all.height;
    all.alpha = TSL_NEW(scope, uint8_t, count);
    int *sums = TSL_NEW(scope, int, count / 4);
    if (!sums) return;
    uint8_t *corner = rgba + 4 * (size_t)(corners[1] * size + corners[0]) + 3;
    long covered = 0;
    for (int y = 0; y < all.height; y++)
        for (int x = 0; x < all.width; x++)
            covered += (all.alpha[y * all.width + x] = corner[4 * (size_t)(y * size + x)]) >> 7;
    bool settled = false;
    for (int round = 0; round < ROUNDS && !settled; round++) {
        settled = true;
        for (int level = LEVELS; level >= 1; level--)
            settled &= correct_level(&all, level, covered, sums);
    }
    for (int y = 0; y < all.height; y++)
        for (int x = 0; x < all.width; x++)
            corner[4 * (size_t)(y * size + x)] = all.alpha[y * all.width + x];
}
