#include "geometry/points/neighbours.h"

#include "base/simd.h"
#include "base/sort.h"

enum { BLOCK = 4096, LEAF_QUERIES = 64, LEAF_SOURCES = 16, MOST_DEPTH = 12 };

typedef struct search {
    tsl_sites sources, queries;
    const uint32_t *by_region; // the sources, sorted by region
    tsl_neighbours found;
} search;

typedef struct candidate {
    tsl_vec3 point;
    uint32_t source;
} candidate;

static uint32_t region_of(tsl_sites sites, uint32_t i) {
    return sites.regions ? sites.regions[i] : 0;
}

TSL_INLINE void search_leaf(const search *job, const candidate *queries, size_t count,
                            const candidate *sources, size_t size, size_t most) {
    for (size_t at = 0; at < count; at += LANES) {
        const float *from[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            const candidate *own = &queries[TSL_MIN(at + lane, count - 1)];
            from[lane] = &own->point.x;
            __builtin_prefetch(job->found.source + own->source * most + most / 2, 1);
            __builtin_prefetch(job->found.distance + own->source * most + most / 2, 1);
        }
        vf query[4], best[TSL_MAX_NEIGHBOURS];
        vi which[TSL_MAX_NEIGHBOURS];
        vf_load_across(from, 0, query);
#pragma GCC unroll 5
        for (size_t n = 0; n < most; n++) best[n] = vf_all(INFINITY), which[n] = vi_all(-1);
        for (size_t i = 0; i < size; i++) {
            vf3 gap = vf3_sub((vf3){query[0], query[1], query[2]}, vf3_all(sources[i].point));
            vf squared = vf3_dot(gap, gap);
            vi source = vi_all((int32_t)sources[i].source);
            vi here = vf_less(squared, best[most - 1]);
#pragma GCC unroll 5
            for (size_t n = most - 1; n; n--) {
                vi earlier = vf_less(squared, best[n - 1]);
                which[n] = vi_select(earlier, which[n - 1], vi_select(here, source, which[n]));
                best[n] = vf_min(best[n], vf_max(best[n - 1], squared));
                here = earlier;
            }
            which[0] = vi_select(here, source, which[0]), best[0] = vf_min(best[0], squared);
        }
        float *to_source[LANES], *to_distance[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t row = queries[TSL_MIN(at + lane, count - 1)].source * most;
            to_source[lane] = (float *)job->found.source + row;
            to_distance[lane] = job->found.distance + row;
        }
        vf found[TSL_MAX_NEIGHBOURS], distance[TSL_MAX_NEIGHBOURS];
#pragma GCC unroll 5
        for (size_t n = 0; n < most; n++) found[n] = (vf)which[n], distance[n] = vf_sqrt(best[n]);
        for (size_t n = 0; n + 4 <= most; n += 4)
            vf_store_across(to_source, n, found + n), vf_store_across(to_distance, n, distance + n);
        for (size_t n = most / 4 * 4; n < most; n++)
            for (size_t lane = 0; lane < LANES; lane++)
                to_source[lane][n] = found[n][lane], to_distance[lane][n] = distance[n][lane];
    }
}

// How far up to eight sources are from a point along each axis. Spare lanes are out of reach.
TSL_INLINE vf3 offsets_of(const candidate *sources, size_t count, vf3 point) {
    const float *from[LANES];
    for (size_t lane = 0; lane < LANES; lane++) from[lane] = &sources[lane].point.x;
    vf parts[4];
    vf_load_across(from, 0, parts);
    vi live = vi_less(VI_LANE, vi_all((int32_t)TSL_MIN(count, (size_t)LANES)));
    return (vf3){vf_select(live, vf_abs(parts[0] - point.x), vf_all(INFINITY)),
                 vf_abs(vf_keep(live, parts[1]) - point.y),
                 vf_abs(vf_keep(live, parts[2]) - point.z)};
}

// Copies out the sources that may be among the nearest to any of the queries.
static size_t narrow(const candidate *queries, size_t count, const candidate *sources, size_t size,
                     size_t most, candidate *kept) {
    // Two queries to a vector; an odd last one is taken twice.
    const vi wanted = {-1, -1, -1, 0, -1, -1, -1, 0};
    vf low = vf_all(INFINITY), high = -low;
    for (size_t i = 0; i < count; i += 2) {
        vf pair = vf_keep(
            wanted, vf_join(f4_load(queries + i), f4_load(queries + TSL_MIN(i + 1, count - 1))));
        low = vf_min(low, pair), high = vf_max(high, pair);
    }
    tsl_box box = box_join((tsl_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}},
                           (tsl_box){{low[4], low[5], low[6]}, {high[4], high[5], high[6]}});
    vf3 centre = vf3_all(box_centre(box)), half = vf3_all(v3_scale(box_size(box), 0.5f));

    // No query's furthest neighbour is beyond the `most`th of the two nearest sources of each lane.
    vf best[2] = {vf_all(INFINITY), vf_all(INFINITY)};
    for (size_t i = 0; i < size; i += LANES) {
        vf3 far = vf3_add(offsets_of(sources + i, size - i, centre), half);
        vf squared = vf3_dot(far, far);
        best[1] = vf_min(best[1], vf_max(best[0], squared));
        best[0] = vf_min(best[0], squared);
    }
    vi nearer[2] = {{0}};
    for (int i = 0; i < 2 * LANES; i++) {
        vf other = vf_all(((const float *)best)[i]);
        nearer[0] -= vf_less(other, best[0]), nearer[1] -= vf_less(other, best[1]);
    }
    vi limit = vi_all((int32_t)most);
    float bound = -1.001f * vf_least(-vf_max(vf_keep(vi_less(nearer[0], limit), best[0]),
                                             vf_keep(vi_less(nearer[1], limit), best[1])));
    size_t used = 0;
    for (size_t i = 0; i < size; i += LANES) {
        vf3 gap = vf3_sub(offsets_of(sources + i, size - i, centre), half);
        gap = (vf3){vf_at_least(gap.x, 0), vf_at_least(gap.y, 0), vf_at_least(gap.z, 0)};
        vi near =
            ~vf_above(vf3_dot(gap, gap), bound + 1e-6f * v3_dot(box_size(box), box_size(box)));
        for (size_t lane = 0; lane < TSL_MIN(size - i, (size_t)LANES); lane++)
            kept[used] = sources[i + lane], used += (size_t)-near[lane];
    }
    return used;
}

// `sources` is followed by room for a narrowed copy at each deeper level.
static void descend(const search *job, const candidate *queries, size_t count, candidate *sources,
                    size_t size) {
    size_t most = job->found.most;
    if (size > most) {
        size_t kept = narrow(queries, count, sources, size, most, sources + size);
        sources += size;
        size = kept;
    }
    if ((count > LEAF_QUERIES && size > 2 * most + 8) ||
        (count > LANES && size > 2 * LEAF_SOURCES)) {
        size_t half = tsl_block_count(count, 2 * LANES) * LANES;
        descend(job, queries, half, sources, size);
        descend(job, queries + half, count - half, sources, size);
    } else if (most == 1) {
        search_leaf(job, queries, count, sources, size, 1);
    } else if (most == 4) {
        search_leaf(job, queries, count, sources, size, 4);
    } else if (most == 5) {
        search_leaf(job, queries, count, sources, size, 5);
    } else {
        search_leaf(job, queries, count, sources, size, most);
    }
}

// The position in `by_region` of the first source whose region is at least `region`.
static size_t region_start(const search *job, uint64_t region) {
    size_t low = 0, high = job->sources.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (region_of(job->sources, job->by_region[middle]) < region)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t add_sources(const search *job, uint64_t first_region, uint64_t end_region,
                          candidate *out) {
    size_t begin = region_start(job, first_region), end = region_start(job, end_region);
    for (size_t i = begin; i < end; i++)
        out[i - begin] = (candidate){job->sources.points[job->by_region[i]], job->by_region[i]};
    return end - begin;
}

TSL_KERNEL_TASK(tsl_neighbours_block) {
    TSL_SCOPE(scope, context);
    const search *job = user;
    candidate *queries = TSL_NEW(scope, candidate, end - begin);
    candidate *sources = TSL_NEW(scope, candidate, job->sources.count * MOST_DEPTH + LANES);
    if (!sources) return;
    const uint32_t *order = job->found.order;
    while (begin < end) {
        uint32_t region = region_of(job->queries, order[begin]);
        size_t count = 0;
        for (; begin < end && region_of(job->queries, order[begin]) == region; begin++)
            queries[count++] = (candidate){job->queries.points[order[begin]], order[begin]};
        size_t size = add_sources(job, 0, region ? 1 : 1ULL << 32, sources);
        if (region) size += add_sources(job, region, region + 1ULL, sources + size);
        descend(job, queries, count, sources, size);
    }
}

static uint32_t spread_bits(uint32_t x) {
    x = (x | x << 16) & 0x030000ffU;
    x = (x | x << 8) & 0x0300f00fU;
    x = (x | x << 4) & 0x030c30c3U;
    return (x | x << 2) & 0x09249249U;
}

// By region, and within a region along a Morton curve.
static uint32_t *order_queries(tsl_scope *scope, tsl_sites queries) {
    uint32_t *order = TSL_NEW(scope, uint32_t, queries.count);
    uint64_t *items = TSL_NEW(scope, uint64_t, 2 * queries.count);
    if (!items) return NULL;
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < queries.count; i++) box = box_add(box, queries.points[i]);
    float scale = 1023 / maxf(v3_largest(box_size(box)), 1e-20f);
    // Coarser keys sort in fewer passes.
    int spare_bits = queries.count < 1 << 20 ? 8 : 0;
    for (uint32_t i = 0; i < queries.count; i++) {
        tsl_vec3 at = v3_scale(v3_sub(queries.points[i], box.min), scale);
        uint32_t key = spread_bits((uint32_t)at.x) | spread_bits((uint32_t)at.y) << 1 |
                       spread_bits((uint32_t)at.z) << 2;
        items[i] = tsl_keyed(key >> spare_bits, i);
    }
    tsl_sort_keyed(items, items + queries.count, queries.count);
    if (queries.regions) {
        for (size_t i = 0; i < queries.count; i++)
            items[i] = tsl_keyed(queries.regions[(uint32_t)items[i]], (uint32_t)items[i]);
        tsl_sort_keyed(items, items + queries.count, queries.count);
    }
    for (size_t i = 0; i < queries.count; i++) order[i] = (uint32_t)items[i];
    tsl_drop(scope, items);
    return order;
}

tsl_neighbours tsl_find_neighbours(tsl_scope *scope, tsl_sites sources, tsl_sites queries,
                                   size_t most) {
    const uint32_t *regions =
        sources.regions ? sources.regions : TSL_ZEROED(scope, uint32_t, sources.count);
    search job = {sources, queries, tsl_order_by(scope, regions, sources.count),
                  .found.most = most};
    job.found.source = TSL_NEW(scope, uint32_t, queries.count * most);
    job.found.distance = TSL_NEW(scope, float, queries.count *most);
    job.found.order = order_queries(scope, queries);
    tsl_parallel(scope->context, queries.count, BLOCK, TSL_PICK(tsl_neighbours_block), &job);
    return job.found;
}
