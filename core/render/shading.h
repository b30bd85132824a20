// The light that leaves strands and skin. Places are collected and shaded together, one to a lane.
#pragma once

#include "render/shadows.h"

typedef struct tsl_strand_sample {
    tsl_vec3 point;
    uint32_t id;
    tsl_vec3 slope;   // towards the tip
    float clump_tilt; // of its scales
    f4 color;
    f4 light; // the result; its last lane is 0
} tsl_strand_sample;

typedef struct tsl_skin_sample {
    f4 point, normal;
    f4 light; // the result: the light on it, and in the last lane the sheen
} tsl_skin_sample;

typedef struct tsl_shading {
    const tsl_light *lights;
    size_t light_count;
    tsl_vec3 eye;
    int reach; // skin averages this many texels each way for the first light, and half for the rest
} tsl_shading;

void tsl_light_strands(const tsl_shading *job, tsl_strand_sample *samples, size_t count);
void tsl_light_skin(const tsl_shading *job, tsl_skin_sample *samples, size_t count);
