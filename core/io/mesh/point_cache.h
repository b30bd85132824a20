// PC2 and MDD point caches: the positions of a mesh's vertices, frame after frame.
// Only the two frames around a moment are ever read.
#pragma once

#include "geometry/rig/posed.h"
#include "io/source.h"

typedef enum tsl_cache_format { TSL_PC2, TSL_MDD } tsl_cache_format;

typedef struct tsl_point_cache {
    tsl_cache_format format;
    size_t points, samples;
    uint64_t offset; // of the first position
    double *times;   // seconds
} tsl_point_cache;

// Checks the header against the file's size. PC2 counts in frames, at `fps`.
tsl_status tsl_point_cache_open(tsl_context *context, const tsl_source *source,
                                tsl_cache_format format, double fps, tsl_point_cache **out);

tsl_status tsl_point_cache_pose(tsl_context *context, const tsl_point_cache *cache,
                                const tsl_source *source, const tsl_clip_moment *moment,
                                tsl_mesh **out);
