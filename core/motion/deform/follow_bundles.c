#include "motion/deform/follow_bundles.h"

#include "base/lanes.h"
#include "base/sort.h"

// The hairs of one guide come together, and guides in order of place. The lanes of a tile must not
// get shorter, so the number of points comes first of all.
static uint64_t *laying_order(tsl_scope *scope, const tsl_following *following,
                              const uint32_t *by_place) {
    const tsl_strands *hair = following->hair;
    uint32_t *ranks = TSL_ZEROED(scope, uint32_t, following->guides->count), met = 0;
    uint64_t *order = TSL_NEW(scope, uint64_t, 2 * hair->count);
    if (!order) return NULL;
    for (size_t i = 0; i < hair->count; i++) {
        uint32_t *rank = &ranks[following->influences[by_place[i] * following->neighbours].guide];
        if (!*rank) *rank = ++met;
        order[i] = tsl_keyed(*rank, by_place[i]);
    }
    tsl_sort_keyed(order, order + hair->count, hair->count);
    for (size_t i = 0; i < hair->count; i++)
        order[i] = tsl_keyed((uint32_t)tsl_points_in(hair, (uint32_t)order[i]), (uint32_t)order[i]);
    tsl_sort_keyed(order, order + hair->count, hair->count);
    return order;
}

typedef struct bundling {
    const tsl_following *following;
    float *reaches; // of each bundle
} bundling;

TSL_INLINE float fill_lanes(const tsl_following *following, const tsl_bundle *bundle, size_t lane) {
    vi first = (vi)vf_load((const float *)bundle->first + lane),
       last = (vi)vf_load((const float *)bundle->last + lane);
    vf reach = vf_all(0);
    vf3 before = vf3_zero();
    for (int32_t k = 0; k <= bundle->last[TSL_BUNDLE - 1]; k++) {
        tsl_bundle_row *row = &following->rows[bundle->row + (size_t)k];
        vi at = first + vi_select(vi_less(last, vi_all(k)), last, vi_all(k));
        vquat tether = tsl_quads_at(following->tethers, 4, at);
        vf3 point = tsl_vectors_at(following->hair->positions, at);
        reach += vf3_length(k ? vf3_sub(point, before) : tether.v), before = point;
        for (int axis = 0; axis < 3; axis++) {
            vf_store(row->offset[axis] + lane, (&tether.v.x)[axis]);
            vf_store(row->point[axis] + lane, (&point.x)[axis]);
        }
        vf_store(row->station + lane, tether.w);
    }
    return -vf_least(-reach);
}

TSL_KERNEL_TASK(tsl_follow_fill_bundles) {
    const bundling *job = user;
    const tsl_following *following = job->following;
    size_t count = following->neighbours;
    for (size_t i = begin; i < end; i++) {
        tsl_bundle *bundle = &following->bundles[i];
        for (size_t lane = 0; lane < TSL_BUNDLE; lane++)
            for (size_t n = 0, strand = bundle->strand[lane]; n < count; n++) {
                tsl_influence bound = following->influences[strand * count + n];
                bundle->guide[n][lane] = bound.guide, bundle->weight[n][lane] = bound.weight;
                if (n) bundle->pair[n][lane] = following->paired[strand * (count - 1) + n - 1];
            }
        job->reaches[i] = 0;
        for (size_t lane = 0; lane < TSL_BUNDLE; lane += LANES)
            job->reaches[i] = maxf(job->reaches[i], fill_lanes(following, bundle, lane));
    }
}

void tsl_following_bundle(tsl_scope *scope, tsl_following *following, const uint32_t *by_place) {
    const tsl_strands *hair = following->hair;
    size_t count = tsl_block_count(hair->count, TSL_BUNDLE), rows = 0;
    const uint64_t *order = laying_order(scope, following, by_place);
    bundling job = {following, TSL_NEW(scope, float, count)};
    TSL_SET(following->bundles, TSL_NEW(scope, tsl_bundle, count));
    if (scope->context->status) return;
    for (size_t i = 0; i < count; i++) {
        tsl_bundle *bundle = &following->bundles[i];
        for (size_t lane = 0; lane < TSL_BUNDLE; lane++) {
            uint64_t entry = order[TSL_MIN(i * TSL_BUNDLE + lane, hair->count - 1)];
            bundle->strand[lane] = (uint32_t)entry,
            bundle->first[lane] = hair->offsets[(uint32_t)entry];
            bundle->last[lane] = (int32_t)(entry >> 32) - 1;
        }
        bundle->row = rows, rows += (size_t)bundle->last[TSL_BUNDLE - 1] + 1;
    }
    TSL_SET(following->rows, TSL_NEW(scope, tsl_bundle_row, rows));
    if (tsl_parallel(scope->context, count, 128, TSL_PICK_WIDE(tsl_follow_fill_bundles), &job))
        return;
    for (size_t i = 0; i < count; i++) following->reach = maxf(following->reach, job.reaches[i]);
    TSL_SET(following->tethers, NULL);
}
