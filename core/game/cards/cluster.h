// Clustering curves: the cluster with the largest error is halved until there are enough, and a few
// rounds of Lloyd's algorithm then move the borders.
#pragma once

#include "game/cards/volume.h"

enum { TSL_SHAPE_STATIONS = 7 };

// Some places along a curve, and then three numbers that should also keep curves apart. In metres.
typedef struct tsl_curve_features {
    float at[3 * (TSL_SHAPE_STATIONS + 1)];
    float weights[TSL_SHAPE_STATIONS + 1]; // of each three; all zero means all alike
    uint32_t region; // a cluster has only one, unless there are more regions than clusters
} tsl_curve_features;

typedef struct tsl_clusters {
    size_t count;      // fewer than were asked for only if shapes are equal
    uint32_t *offsets; // cluster c has members[offsets[c]] to members[offsets[c + 1] - 1]...
    uint32_t *members; // ...of which the first is nearest its mean
} tsl_clusters;

// With a `volume`, clusters are sheets: thin towards its outside, and free to slide along the hair.
// The arrays belong to the scope. Check its context for failure.
tsl_clusters tsl_cluster_sheets(tsl_scope *scope, const tsl_curve_features *shapes, size_t count,
                                size_t wanted, const tsl_density_grid *volume);

static inline tsl_clusters tsl_cluster(tsl_scope *scope, const tsl_curve_features *shapes,
                                       size_t count, size_t wanted) {
    return tsl_cluster_sheets(scope, shapes, count, wanted, NULL);
}

// Fills `out` with points spaced evenly along a polyline, to `reach` times its length, and
// `indices`, unless it is NULL, with where they are. `arc` is scratch. Returns the length.
float tsl_space_evenly(const tsl_vec3 *points, size_t count, float reach, float *arc, tsl_vec3 *out,
                       float *indices, size_t wanted);
