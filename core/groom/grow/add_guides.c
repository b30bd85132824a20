#include "groom/grow/add_guides.h"

#include "groom/groups/sets.h"
#include "groom/grow/grow.h"
#include "groom/shape/shape.h"

static const uint32_t FIRST_ID = 1U << 30; // far above any that a scattered root has

tsl_status tsl_add_guides(tsl_context *context, const tsl_strands *guides,
                          const tsl_add_guides_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    size_t count = tsl_block_size(options->at) / sizeof(tsl_dvec3);
    if (!count) return TSL_PUBLISH(context, out, guides);
    if (!guides->scalp)
        return tsl_fail(context, TSL_INVALID, "these guides have no scalp; bind them to one");
    tsl_strands *points = tsl_strands_new(scope, count, NULL, 1), *roots, *grown;
    TSL_TRY(context->status);
    points->origin = guides->origin;
    for (size_t i = 0; i < count; i++) {
        points->positions[i] = d3_between(guides->origin, ((const tsl_dvec3 *)options->at)[i]);
        points->ids[i] = FIRST_ID + (uint32_t)i, points->base[i] = TSL_IDENTITY;
    }
    TSL_TRY(tsl_bind(context, points, guides->scalp, &(tsl_bind_options){.snap = true}, &roots));
    if (!tsl_hold(scope, roots)) return context->status;
    tsl_interpolate_options like = {
        .points = guides->most_points, .split = options->split, .neighbours = 4};
    TSL_TRY(tsl_interpolate(context, roots, guides, &like, &grown));
    if (!tsl_hold(scope, grown)) return context->status;
    tsl_attribute_remove(grown, "guide");
    return tsl_merge(context, guides, grown, out);
}
