// Carries what has been measured on some strands to the strands that grow near them.
#include "motion/checks.h"

#include "geometry/points/neighbours.h"

enum { RING = 8, MOST_SWEEPS = 200 };

static tsl_sites roots_of(tsl_scope *scope, const tsl_strands *hair, tsl_dvec3 origin) {
    return (tsl_sites){hair->count, tsl_root_points(scope, tsl_at_rest(hair), origin)};
}

// Raises each value to its neighbours', less the share of `feather` that lies between them.
static void feather_out(tsl_scope *scope, tsl_sites roots, float feather, float *values) {
    tsl_neighbours ring = tsl_find_neighbours(scope, roots, roots, RING);
    bool raised = !scope->context->status;
    for (int sweep = 0; raised && sweep < MOST_SWEEPS; sweep++) {
        raised = false;
        for (size_t at = 0; at < roots.count * RING; at++) {
            if (ring.source[at] == TSL_NONE) continue;
            float offered = values[ring.source[at]] - ring.distance[at] / feather;
            if (offered > values[at / RING]) values[at / RING] = offered, raised = true;
        }
    }
}

tsl_status tsl_spread(tsl_context *context, const tsl_strands *hair,
                      const tsl_spread_options *options, float **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *from = options->from;
    const float *given = options->values || !options->attribute
                             ? options->values
                             : tsl_attribute_data(from, options->attribute, TSL_PER_STRAND, 1);
    if (!given || (options->values && tsl_block_size(given) != from->count * sizeof *given))
        return tsl_fail(context, TSL_INVALID, "there must be one value for each strand");
    tsl_dvec3 origin = tsl_at_rest(from)->origin;
    tsl_sites sources = roots_of(scope, from, origin), roots = roots_of(scope, hair, origin);
    float *values = TSL_ZEROED(scope, float, hair->count);
    TSL_TRY(context->status);
    if (!from->count || !hair->count) return TSL_PUBLISH(context, out, values);
    size_t most = TSL_MIN(TSL_MAX(options->nearest, 1), TSL_MAX_NEIGHBOURS);
    tsl_neighbours near = tsl_find_neighbours(scope, sources, roots, most);
    TSL_TRY(context->status);
    for (size_t i = 0; i < hair->count; i++) {
        // Strands that share a root are told apart by their ids.
        bool same = i < from->count && from->ids[i] == hair->ids[i] &&
                    v3_distance(sources.points[i], roots.points[i]) < 1e-6f;
        values[i] = given[same ? i : near.source[i * most]];
        for (size_t n = 1; n < most && near.source[i * most + n] != TSL_NONE; n++)
            values[i] = maxf(values[i], given[near.source[i * most + n]]);
    }
    if (options->feather > 0) feather_out(scope, roots, options->feather, values);
    return TSL_PUBLISH(context, out, values);
}
