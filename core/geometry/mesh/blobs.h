// A mesh from blended blobs, by surface nets (Gibson 1998) with each vertex drawn onto the surface.
#pragma once

#include "geometry/mesh/mesh.h"

// An ellipsoid swept from `from` to `to`. Shapes are mirrored in X.
typedef struct tsl_blob {
    tsl_dvec3 from, to;
    tsl_dvec3 from_radii, to_radii;
    tsl_dvec3 rotate; // degrees about X, then Y, then Z, around `from`
    double blend;     // metres over which it merges with what came before; negative carves
} tsl_blob;

typedef struct tsl_blobs_options {
    const tsl_blob *blobs;   // a block
    const double *x, *y, *z; // blocks: the lattice's rising coordinates on each axis
    tsl_dvec3 pole;          // UVs are a polar map about this point, with the top in the middle
} tsl_blobs_options;

tsl_status tsl_blobs(tsl_context *context, const tsl_blobs_options *options, tsl_mesh **out);
