// Clustering shapes: the cluster with the largest error is halved until there are enough, and a few
// rounds of Lloyd's algorithm then move the borders.
#pragma once

#include "base/memory.h"
#include "geometry/strands/strands.h"

enum { TSL_SHAPE_STATIONS = 6, TSL_SHAPE_SIZE = 24 };

// Some places along a curve, and then whatever else should keep curves apart. In metres.
typedef struct tsl_curve_features {
    float at[TSL_SHAPE_SIZE];
} tsl_curve_features;

typedef struct tsl_clusters {
    size_t count;      // fewer than were asked for only if shapes are equal
    uint32_t *offsets; // cluster c has members[offsets[c]] to members[offsets[c + 1] - 1]...
    uint32_t *members; // ...of which the first is nearest its mean
} tsl_clusters;

// The arrays belong to the scope. Check its context for failure.
tsl_clusters tsl_cluster(tsl_scope *scope, const tsl_curve_features *shapes, size_t count,
                         size_t wanted);

// Fills `out` with points spaced evenly along a polyline, to `reach` times its length, and
// `indices`, unless it is NULL, with where they are. `arc` is scratch. Returns the length.
float tsl_space_evenly(const tsl_vec3 *points, size_t count, float reach, float *arc, tsl_vec3 *out,
                       float *indices, size_t wanted);
