#include "geometry/points/weights.h"

#include "base/threads.h"
#include "geometry/points/natural.h"

static void weigh_nearest(tsl_context *context, void *user, size_t begin, size_t end) {
    const tsl_neighbours *found = user;
    size_t nearest = found->most - 1;
    for (size_t i = begin; i < end; i++) {
        float *values = found->distance + i * found->most, total = 0;
        float floor = 1 / maxf(values[nearest] * 1.0001f, 2e-12f);
        for (size_t n = 0; n < nearest; n++)
            total += values[n] = maxf(1 / maxf(values[n], 1e-12f) - floor, 0);
        for (size_t n = 0; n < nearest && total > 0; n++) values[n] /= total;
        values[nearest] = 0;
        found->source[i * found->most + nearest] = TSL_NONE;
    }
}

tsl_weights tsl_find_weights(tsl_scope *scope, tsl_sites sources, tsl_sites queries,
                             const tsl_quat *frames, tsl_weighting weighting, size_t nearest) {
    tsl_neighbours found = tsl_find_neighbours(scope, sources, queries, nearest + 1);
    uint32_t *regions = NULL;
    for (size_t i = 0; !scope->context->status && queries.regions && i < queries.count; i++) {
        if (found.source[i * found.most] != TSL_NONE) continue;
        if (!regions) regions = tsl_alloc_copy(scope, queries.regions, queries.count, 4);
        if (regions) regions[i] = 0;
    }
    if (regions) {
        queries.regions = regions;
        found = tsl_find_neighbours(scope, sources, queries, nearest + 1);
    }
    tsl_parallel(scope->context, queries.count, 8192, weigh_nearest, &found);
    tsl_weights weights = {found.most, found.source, found.distance, found.order};
    if (weighting == TSL_NEAREST || scope->context->status) return weights;
    return tsl_natural_weights(scope, sources, queries, frames, weights);
}
