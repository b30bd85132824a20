#include "motion/deform/wet.h"

#include "base/threads.h"
#include "geometry/points/neighbours.h"
#include "geometry/strands/resample.h"
#include "motion/deform/roots.h"

typedef struct wetting {
    const tsl_strands *hair, *guides;
    const uint32_t *nearest;
    const float *given, *arcs; // of the guides
    float *wetness;
} wetting;

static void wet_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const wetting *job = user;
    const tsl_strands *hair = job->hair;
    for (size_t i = begin; i < end; i++) {
        size_t first = job->guides->offsets[job->nearest[i]],
               count = tsl_points_in(job->guides, job->nearest[i]), cursor = 0;
        float arc = 0;
        for (size_t k = hair->offsets[i]; k < hair->offsets[i + 1]; k++) {
            if (k > hair->offsets[i])
                arc += v3_distance(hair->positions[k - 1], hair->positions[k]);
            float index =
                clampf(tsl_index_at(job->arcs + first, count, arc, &cursor), 0, (float)(count - 1));
            size_t low = (size_t)index, high = TSL_MIN(low + 1, count - 1);
            job->wetness[k] =
                lerpf(job->given[first + low], job->given[first + high], index - (float)low);
        }
    }
}

tsl_status tsl_wetness_from(tsl_context *context, const tsl_strands *hair,
                            const tsl_strands *guides, tsl_strands **out) {
    const float *along = tsl_attribute_data(guides, "wetness", TSL_PER_POINT, 1),
                *whole = tsl_attribute_data(guides, "wetness", TSL_PER_STRAND, 1);
    if (!guides->count || !(along || whole))
        return tsl_fail(context, TSL_INVALID, "there are no guides to take the wetness from");
    TSL_SCOPE(scope, context);
    tsl_sites sources = {guides->count, tsl_root_points(scope, guides, guides->origin)},
              queries = {hair->count, tsl_root_points(scope, hair, guides->origin)};
    tsl_strands *wet = tsl_clone_value(scope, hair);
    float *arcs = TSL_NEW(scope, float, guides->point_count);
    TSL_TRY(context->status);
    wetting job = {hair,
                   guides,
                   tsl_find_neighbours(scope, sources, queries, 1).source,
                   along,
                   arcs,
                   tsl_attribute_add(scope, wet, "wetness", along ? TSL_PER_POINT : TSL_PER_STRAND,
                                     TSL_SCALAR, 1)};
    TSL_TRY(context->status);
    if (along) {
        for (size_t i = 0; i < guides->count; i++)
            tsl_strand_arcs(guides, i, arcs + guides->offsets[i]);
        tsl_parallel(context, hair->count, 1024, wet_block, &job);
    } else {
        for (size_t i = 0; i < hair->count; i++) job.wetness[i] = whole[job.nearest[i]];
    }
    return TSL_PUBLISH(context, out, wet);
}
