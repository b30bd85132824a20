// A scalp drawn in UV space, from which maps are baked. Every UV tile falls on the one square.
#pragma once

#include "geometry/mesh/scalp.h"

typedef struct tsl_raster {
    int size;
    uint32_t *spot_at; // for each pixel, its place in `spots`, plus 1; 0 where there is no scalp
    tsl_list spots;    // tsl_spot
} tsl_raster;

// Draws one of the scalp's triangles on the pixels that are still free.
void tsl_rasterise(tsl_scope *scope, tsl_raster *map, const tsl_scalp *scalp, uint32_t triangle);

// A copy in which each patch has grown by a pixel, for roots at the very edge of an island.
uint32_t *tsl_raster_pad(tsl_scope *scope, const uint32_t *from, int size);
