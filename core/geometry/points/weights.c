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

// A plane knows nothing of folds, so where it offers a source beyond one the nearest are used.
static void avoid_detours(tsl_scope *scope, const tsl_skin *skin, tsl_sites sources,
                          tsl_sites queries, tsl_weights natural, tsl_weights nearest) {
    size_t most = natural.most;
    tsl_neighbours listed = {most, natural.source, TSL_NEW(scope, float, queries.count *most)};
    for (size_t at = 0; listed.distance && at < queries.count * most; at++)
        if (natural.source[at] != TSL_NONE)
            listed.distance[at] =
                v3_distance(sources.points[natural.source[at]], queries.points[at / most]);
    const bool *detours = tsl_find_detours(scope, skin, sources, queries, listed);
    for (size_t i = 0; detours && i < queries.count; i++)
        if (detours[i]) tsl_weights_copy(&natural, &nearest, i);
}

tsl_weights tsl_find_weights(tsl_scope *scope, const tsl_skin *skin, tsl_sites sources,
                             tsl_sites queries, const tsl_quat *frames, tsl_weighting weighting,
                             size_t nearest) {
    tsl_neighbours found = tsl_find_on_skin(scope, skin, sources, queries, nearest + 1);
    tsl_parallel(scope->context, queries.count, 8192, weigh_nearest, &found);
    tsl_weights weights = {found.most, found.source, found.distance, found.order};
    if (weighting == TSL_NEAREST || scope->context->status) return weights;
    tsl_weights natural = tsl_natural_weights(scope, sources, queries, frames, weights);
    if (skin && skin->mesh) avoid_detours(scope, skin, sources, queries, natural, weights);
    return natural;
}
