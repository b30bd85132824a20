// Control curves: each is the mean of the strands of one group, point for point, as they are now.
// A parent is therefore the mean of its children, each counted by its number of strands.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/hierarchy.h"

// One strand of `points` points for each group, with its id, and no attributes or rest pose.
// If `turns` is not NULL, it receives how each group's roots have turned since rest.
tsl_strands *tsl_average(tsl_scope *scope, const tsl_strands *hair, const tsl_groups *groups,
                         size_t points, tsl_quat *turns);

// The number of points at which hair is averaged without losing any of its shape.
static inline size_t tsl_average_points(const tsl_strands *hair) {
    return TSL_MIN(TSL_MAX(hair->most_points, 2), 1024);
}

typedef struct tsl_controls_options {
    tsl_selection which;
    size_t points; // 0 for as many as the hair has
} tsl_controls_options;

// Controls as hair in their own right. Each has the strand attributes of its most central member,
// the levels down to its own, that level's number as `control`, and its size as `strands`.
tsl_status tsl_controls(tsl_context *context, const tsl_strands *hair,
                        const tsl_controls_options *options, tsl_strands **out);

typedef struct tsl_sock_options {
    tsl_selection which;
    size_t circles, sides;
} tsl_sock_options;

// A closed tube round each group: circles along its control, just wide enough for every point.
tsl_status tsl_sock(tsl_context *context, const tsl_strands *hair, const tsl_sock_options *options,
                    tsl_mesh **out);

// Those circles as one strand for each group, whose widths are their diameters.
tsl_status tsl_sock_circles(tsl_context *context, const tsl_strands *hair,
                            const tsl_sock_options *options, tsl_strands **out);
