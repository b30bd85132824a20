// Finds partners for the edges that have a free slot. They are sorted into a hashed grid, and each
// proposes the nearest that it touches.
#include "motion/solver/contact_search.h"

enum { MOST_CANDIDATES = 32, GROUP = 32 }; // for each edge; edges that are taken together
enum { ROOM = GROUP * MOST_CANDIDATES + LANES };

// Cells shrink until they hold about this many edges, so crowded hair costs no more for each edge.
static const float CROWD = 5;

// Cells that are neighbours along x have neighbouring buckets, so three make one run.
TSL_INLINE uint32_t bucket(const tsl_link_search *cells, i4 cell, int dy, int dz) {
    uint32_t row = (uint32_t)(cell[1] + dy) * 0x9e3779b1U + (uint32_t)(cell[2] + dz) * 0x85ebca77U;
    return 1 + (((row >> 8) + (uint32_t)cell[0]) & cells->mask);
}

TSL_INLINE i4 cell_of(const tsl_link_search *cells, f4 p) {
    return i4_truncate(p * cells->per_cell + 0x1p12f);
}

// Counts the edges in each bucket, and returns how many share one with the typical edge.
static float count_buckets(tsl_link_search *cells) {
    memset(cells->starts, 0, (cells->mask + 5) * sizeof(uint32_t));
    cells->per_cell = 1 / cells->cell;
    const tsl_link_search grid = *cells;
    size_t shared = 0;
    for (size_t i = 0; i < grid.count; i++) {
        uint32_t key = grid.keys[i] =
            bucket(&grid, cell_of(&grid, grid.middles[grid.free[i]]), 0, 0);
        shared += grid.starts[key + 2]++;
    }
    return 2 * (float)shared / (float)grid.count;
}

static void sort_edges(tsl_link_search *cells) {
    const tsl_step *step = cells->step;
    float touch = 2 * step->inputs->material->mean_radius, along = 0.7f * step->rods->mean_edge;
    cells->cell = maxf(sqrtf(touch * touch + along * along), 1e-4f);
    for (int pass = 0; pass < 3; pass++) {
        float crowd = count_buckets(cells);
        if (pass == 2 || crowd < 1.5f * CROWD || cells->cell <= 1.2f * touch) break;
        cells->cell = maxf(cells->cell * sqrtf(CROWD / crowd), maxf(1.2f * touch, 1e-4f));
    }
    const tsl_link_search grid = *cells;
    for (uint32_t b = 2, sum = 0; b < grid.mask + 5; b++) grid.starts[b] = sum += grid.starts[b];
    for (size_t i = 0; i < grid.count; i++) {
        uint32_t edge = grid.free[i], at = grid.starts[grid.keys[i] + 1]++;
        f4 middle = grid.middles[edge];
        grid.keys[i] = at;
        grid.edges[at] = edge, grid.strands[at] = step->rods->strand_of[edge];
        grid.x[at] = middle[0], grid.y[at] = middle[1], grid.z[at] = middle[2];
    }
}

// Edges of strands that this one is not yet linked to. Each pair is seen from one side only.
TSL_INLINE size_t find_candidates(const tsl_link_search *cells, size_t i, uint32_t *found) {
    static const int rows[][2] = {{0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};
    uint32_t edge = cells->free[i], place = cells->keys[i];
    f4 p = cells->middles[edge];
    i4 cell = cell_of(cells, p);
    const int32_t *linked = (const int32_t *)&cells->linked[edge];
    size_t count = 0;
#pragma GCC unroll 5
    for (size_t r = 0; r < TSL_COUNT(rows); r++) {
        uint32_t key = bucket(cells, cell, rows[r][0], rows[r][1]), end = cells->starts[key + 2],
                 at = r ? cells->starts[key - 1] : place + 1;
        do {
            vf3 gap = {vf_load(cells->x + at) - p[0], vf_load(cells->y + at) - p[1],
                       vf_load(cells->z + at) - p[2]};
            vi strands = (vi)vf_load((const float *)cells->strands + at);
            vi near = vf_below(vf3_dot(gap, gap), cells->cell * cells->cell) &
                      vi_less(VI_LANE, vi_all((int32_t)(end - at))) &
                      (strands != (int32_t)cells->strands[place]);
#pragma GCC unroll 4
            for (int slot = 0; slot < TSL_LINK_SLOTS; slot++) near &= strands != linked[slot];
            unsigned bits = vi_bits(near);
            vf_store((float *)found + count,
                     vf_pack(vf_load((const float *)cells->edges + at), bits));
            count = TSL_MIN(count + tsl_lane_count(bits), (size_t)MOST_CANDIDATES);
        } while ((at += LANES) < end && count < MOST_CANDIDATES);
    }
    return count;
}

// Pairs of edges. A tag is the first's number in its group times MOST_CANDIDATES, plus the number
// of the second among its candidates.
typedef struct pairs {
    _Alignas(64) uint32_t own[ROOM], other[ROOM], tags[ROOM];
    float squared[ROOM];
    size_t count;
} pairs;

// Keeps the tags of the pairs that touch, with their distances.
TSL_INLINE void measure(const tsl_mark *marks, pairs *list) {
    size_t kept = 0;
    for (size_t at = 0; at < list->count; at += LANES) {
        tsl_marks own = tsl_marks_numbered(marks, list->own + at);
        tsl_marked a = tsl_marks_read(&own, TSL_BEFORE + TSL_PLACE),
                   b = tsl_marks_read(&own, TSL_PLACE);
        tsl_marks other = tsl_marks_numbered(marks, list->other + at);
        tsl_marked c = tsl_marks_read(&other, TSL_BEFORE + TSL_PLACE),
                   d = tsl_marks_read(&other, TSL_PLACE);
        vf squared = tsl_edges_approach(a.vector, vf3_sub(b.vector, a.vector), c.vector,
                                        vf3_sub(d.vector, c.vector))
                         .squared,
           touch = b.number + d.number;
        unsigned bits = vi_bits(vf_less(squared, touch * touch));
        // Two edges that share the nearest point would leave the choice to rounding.
        squared *= 1 + 0.02f * vf_from((vi)vf_load((const float *)list->other + at) >> 3 & 1);
        vf_store(list->squared + kept, vf_pack(squared, bits));
        vf_store((float *)list->tags + kept,
                 vf_pack(vf_load((const float *)list->tags + at), bits));
        kept += tsl_lane_count(bits);
    }
    list->count = kept;
}

TSL_INLINE void propose(const tsl_link_search *cells, size_t first, size_t count) {
    pairs list;
    size_t starts[GROUP];
    list.count = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t n = 0; n < MOST_CANDIDATES; n += LANES) {
            vf_store((float *)list.own + list.count + n,
                     (vf)vi_all((int32_t)cells->free[first + i]));
            vf_store((float *)list.tags + list.count + n,
                     (vf)(VI_LANE + (int32_t)(i * MOST_CANDIDATES + n)));
        }
        starts[i] = list.count;
        list.count += find_candidates(cells, first + i, list.other + list.count);
    }
    // The spare lanes pair two roots, which have no radius.
    vf_store((float *)list.own + list.count, vf_all(0));
    vf_store((float *)list.other + list.count, vf_all(0));
    measure(cells->step->marks, &list);

    // Each is a squared distance, whose last bits are the candidate's number.
    i4 nearest[GROUP];
    for (size_t i = 0; i < count; i++) nearest[i] = (i4){0} + INT32_MAX;
    for (size_t at = 0; at < list.count; at++) {
        int32_t key;
        memcpy(&key, list.squared + at, sizeof key);
        key = (key & -MOST_CANDIDATES) | (int32_t)(list.tags[at] % MOST_CANDIDATES);
        i4 *best = &nearest[list.tags[at] / MOST_CANDIDATES], after = *best > key,
           moved = __builtin_shufflevector(*best, (i4){0}, 4, 0, 1, 2), shifts = moved > key;
        *best = (*best & ~after) | (moved & shifts) | (key & after & ~shifts);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t n = 0; n < TSL_LINK_SLOTS; n++)
            cells->proposals[(first + i) * TSL_LINK_SLOTS + n] =
                list.other[starts[i] + (size_t)(nearest[i][n] & (MOST_CANDIDATES - 1))] &
                -(uint32_t)(nearest[i][n] != INT32_MAX);
}

// In the order of the rows and not of the buckets, which would miss the cache at every edge.
TSL_KERNEL_TASK(tsl_links_propose_block) {
    const tsl_link_search cells = *(const tsl_link_search *)user;
    for (size_t first = begin; first < end; first += GROUP)
        propose(&cells, first, TSL_MIN(end - first, (size_t)GROUP));
}

tsl_status tsl_links_propose(tsl_scope *scope, tsl_link_search *search) {
    size_t count = search->count;
    for (search->mask = 255; search->mask < count;) search->mask = 2 * search->mask + 1;
    search->starts = TSL_NEW(scope, uint32_t, search->mask + 5);
    search->keys = TSL_NEW(scope, uint32_t, count * (6 + TSL_LINK_SLOTS));
    TSL_TRY(scope->context->status);
    search->proposals = search->keys + count;
    search->edges = search->proposals + count * TSL_LINK_SLOTS,
    search->strands = search->edges + count;
    search->x = (float *)(search->strands + count), search->y = search->x + count,
    search->z = search->y + count;
    sort_edges(search);
    return tsl_parallel(scope->context, count, 512, TSL_PICK_WIDE(tsl_links_propose_block), search);
}
