// What the contacts of points (touch.c) and of edges (touch_edges.c) share.
#pragma once

#include "motion/step.h"

// The push grows smoothly from nothing over this depth, so that resting hair does not chatter.
#define TSL_SOFT_DEPTH 3e-4f

// Hair that is deeper than this gives up clearance, which limits the force when it is pinched...
#define TSL_MOST_DEPTH 1.2e-3f
// ...and wins it back, or leaves a body that it started in, at this many metres a second.
#define TSL_RECOVERY 0.04f

// Metres that hair may always move before a plane is doubted.
#define TSL_LEAST_TRUST 7e-4f

TSL_INLINE tsl_touch *tsl_touches_of(const tsl_strip *strip, size_t collider) {
    return tsl_touches(strip->step->state, collider) + strip->batch->first;
}

TSL_INLINE tsl_probe tsl_probe_of(const tsl_touch *touch, int lane) {
    return (tsl_probe){vf3_lane(&touch->seen, lane),
                       vf3_lane(&touch->normal, lane),
                       touch->distance[lane],
                       (uint32_t)touch->triangle[lane],
                       {touch->u[lane], touch->v[lane]},
                       (tsl_side)touch->side[lane]};
}

TSL_INLINE float tsl_height_over(const tsl_probe *probe, tsl_vec3 point) {
    return probe->distance + v3_dot(probe->normal, v3_sub(point, probe->seen));
}

TSL_INLINE vf tsl_heights_over(const tsl_touch *touch, vf3 point) {
    return touch->distance + vf3_dot(touch->normal, vf3_sub(point, touch->seen));
}

TSL_INLINE vf tsl_plane_height(const tsl_plane *plane, vf3 point) {
    return plane->height + vf3_dot(plane->normal, point);
}

// Finds the planes that keep edges out of a collider.
TSL_KERNEL_DECLARE(tsl_edges_look, const tsl_strip *strip, size_t collider, tsl_alarm *alarm);
