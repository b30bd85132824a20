#include "geometry/strands/thin.h"

// The fraction of the root of 2, whose multiples are evenly spread. Those of the golden ratio are
// too, but roots are often laid out by them.
static const uint32_t STEP = 0x6a09e667;

tsl_attribute tsl_strands_widths(tsl_scope *scope, const tsl_strands *hair) {
    tsl_reader own = tsl_width_reader(hair);
    float *usual = own.per_point || own.per_strand ? NULL : TSL_NEW(scope, float, hair->count);
    for (size_t i = 0; usual && i < hair->count; i++) usual[i] = *own.data;
    return (tsl_attribute){"width", own.per_point ? TSL_PER_POINT : TSL_PER_STRAND, TSL_LENGTH, 1,
                           own.per_point || own.per_strand ? (void *)own.data : usual};
}

static void widen(tsl_scope *scope, tsl_strands *hair, float factor) {
    tsl_attribute wide = tsl_strands_widths(scope, hair);
    size_t count = tsl_domain_size(hair, wide.domain);
    float *widths = wide.data = tsl_alloc_copy(scope, wide.data, count, sizeof(float));
    for (size_t i = 0; widths && i < count; i++) widths[i] *= factor;
    if (widths) tsl_attribute_set(scope->context, hair, &wide);
    if (hair->rest) widen(scope, (tsl_strands *)hair->rest, factor); // a subset owns its rest pose
}

tsl_status tsl_strands_thin(tsl_context *context, const tsl_strands *hair, double share,
                            tsl_strands **out) {
    if (share >= 1 || !hair->count) return TSL_PUBLISH(context, out, hair);
    TSL_SCOPE(scope, context);
    uint32_t *kept = TSL_ZEROED(scope, uint32_t, hair->count), count = 0;
    TSL_TRY(context->status);
    for (uint32_t i = 0; i < hair->count; i++)
        if (hair->ranked ? i + 0.5 < share * (double)hair->count
                         : (uint32_t)(hair->ids[i] * STEP) < share * 0x1p32)
            kept[count++] = i;
    tsl_strands *few = NULL;
    tsl_strands_subset(context, hair, kept, TSL_MAX(count, 1), &few);
    if (tsl_hold(scope, few)) widen(scope, few, (float)hair->count / (float)few->count);
    return TSL_PUBLISH(context, out, few);
}
