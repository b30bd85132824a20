#include "motion/deform/overlay.h"

#include "motion/deform/roots.h"

#include <string.h>

// Changes of space leave rounding on points that were not meant to move.
static const float LEAST = 1e-6f;

static float move_of(const tsl_strands *hair, const tsl_strands *corrected, size_t point) {
    tsl_vec3 move = v3_sub(corrected->positions[point], hair->positions[point]);
    return v3_largest(v3_max(move, v3_scale(move, -1)));
}

tsl_status tsl_overlay_new(tsl_context *context, const tsl_strands *hair,
                           const tsl_strands *corrected, tsl_overlay **out) {
    TSL_TRY(tsl_same_points(context, hair, corrected, "the corrected hair"));
    TSL_SCOPE(scope, context);
    tsl_list moved = {0};
    float most = LEAST;
    for (uint32_t point = 0; point < hair->point_count; point++) {
        float move = move_of(hair, corrected, point);
        if (move < LEAST) continue;
        most = maxf(most, move);
        TSL_PUSH(scope, &moved, uint32_t, point);
    }
    tsl_overlay *overlay = tsl_alloc(scope, 1, sizeof *overlay + moved.count * sizeof(tsl_nudge));
    TSL_TRY(context->status);
    *overlay = (tsl_overlay){(uint32_t)hair->point_count, (uint32_t)moved.count, most / INT16_MAX};
    for (size_t i = 0; i < moved.count; i++) {
        uint32_t point = ((const uint32_t *)moved.items)[i];
        tsl_vec3 move = v3_sub(corrected->positions[point], hair->positions[point]);
        overlay->nudges[i] = (tsl_nudge){{(uint16_t)point, (uint16_t)(point >> 16)}};
        for (int axis = 0; axis < 3; axis++)
            overlay->nudges[i].shift[axis] =
                (int16_t)floorf(v3_axis(move, axis) / overlay->unit + 0.5f);
    }
    return TSL_PUBLISH(context, out, overlay);
}

static uint32_t point_of(const tsl_nudge *nudge) {
    return nudge->point[0] | (uint32_t)nudge->point[1] << 16;
}

bool tsl_overlay_is_sound(const tsl_overlay *overlay) {
    size_t size = tsl_block_size(overlay);
    if (size < sizeof *overlay || size != sizeof *overlay + overlay->count * sizeof(tsl_nudge))
        return false;
    for (size_t i = 0; i < overlay->count; i++)
        if (point_of(&overlay->nudges[i]) >= overlay->point_count) return false;
    return fabsf(overlay->unit) < 1e3f;
}

tsl_status tsl_overlay_apply(tsl_context *context, const tsl_strands *hair,
                             const tsl_overlay *overlay, tsl_strands **out) {
    if (overlay->point_count != hair->point_count)
        return tsl_fail(context, TSL_INVALID, "the overlay is for %u points, but the hair has %zu",
                        overlay->point_count, hair->point_count);
    TSL_SCOPE(scope, context);
    tsl_strands *corrected = tsl_strands_edit(scope, hair);
    TSL_TRY(context->status);
    memcpy(corrected->positions, hair->positions, hair->point_count * sizeof(tsl_vec3));
    for (const tsl_nudge *nudge = overlay->nudges; nudge < overlay->nudges + overlay->count;
         nudge++) {
        tsl_vec3 *point = &corrected->positions[point_of(nudge)];
        *point =
            v3_madd(*point, v3(nudge->shift[0], nudge->shift[1], nudge->shift[2]), overlay->unit);
    }
    return TSL_PUBLISH(context, out, corrected);
}
