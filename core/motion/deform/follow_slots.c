#include "motion/deform/follow_slots.h"

static void binding_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_slot_binding *own = value;
    visit(own->tethers, user), visit(own->owners, user);
}

tsl_status tsl_slot_binding_new(tsl_context *context, const tsl_following *following,
                                const uint32_t *order, size_t count, tsl_slot_binding **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *hair = following->hair;
    if (!following->tethers) return tsl_fail(context, TSL_INVALID, "the binding is for chains");
    size_t slots = 0;
    for (size_t i = 0; i < count; i++) {
        if (order[i] >= hair->count)
            return tsl_fail(context, TSL_INVALID, "the binding is of other hair");
        slots += tsl_points_in(hair, order[i]) + 2;
    }
    tsl_slot_binding *own = tsl_alloc_value(scope, sizeof *own, binding_children);
    if (!own) return context->status;
    TSL_SET(own->tethers, TSL_NEW(scope, tsl_tether, slots));
    TSL_SET(own->owners, TSL_NEW(scope, uint32_t, slots));
    for (size_t i = 0, slot = 0; !context->status && i < count; i++) {
        uint32_t strand = order[i], points = (uint32_t)tsl_points_in(hair, strand);
        for (uint32_t j = 0; j < points + 2; j++, slot++) {
            uint32_t k = TSL_MIN(j - (j > 0), points - 1);
            own->tethers[slot] = following->tethers[hair->offsets[strand] + k];
            own->owners[slot] = 32 * strand + 16 * (j > points) + TSL_MIN(k, 8);
        }
    }
    return TSL_PUBLISH(context, out, own);
}

static void pose_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_guide_pose *own = value;
    visit(own->stations, user), visit(own->vertices, user);
}

tsl_status tsl_guide_pose_new(tsl_context *context, const tsl_following *following,
                              const tsl_strands *guides, const tsl_follow_options *options,
                              tsl_guide_pose **out) {
    TSL_SCOPE(scope, context);
    tsl_root_frames ride = {.origin = guides->origin, .turn = TSL_IDENTITY};
    if (options->roots)
        ride = tsl_roots_ride(scope, options->roots, following->hair, options->body);
    tsl_guide_pose *own = tsl_alloc_value(scope, sizeof *own, pose_children);
    if (!own) return context->status;
    own->pose.origin = ride.origin, own->pose.rotation = ride.turn;
    TSL_SET(own->vertices, ride.vertices);
    TSL_SET(own->stations, tsl_following_stations(scope, following, guides, ride.origin));
    return TSL_PUBLISH(context, out, own);
}
