// Mends the faults that imported hair comes with. Faults are judged at rest, so every frame of a
// motion is mended alike.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

// What is wrong with a strand.
enum {
    TSL_REVERSED = 1,
    TSL_REPEATS_POINTS = 2,
    TSL_HAS_NO_LENGTH = 4,
    TSL_HAS_ZEROS = 8,   // points that an exporter left at the world's origin
    TSL_HAS_SPIKES = 16, // points far from the rest of the strand
};

typedef struct tsl_repair_options {
    float tolerance;      // metres within which a point repeats the one before
    bool reverse;         // whether to look for strands that run from tip to root
    const tsl_mesh *skin; // at rest. Without it, a strand is judged by the strands beside it
} tsl_repair_options;

// A block with one byte of flags for each strand.
tsl_status tsl_find_faults(tsl_context *context, const tsl_strands *hair,
                           const tsl_repair_options *options, uint8_t **out);

// Turns reversed strands round, merges repeated points, and removes stray points and strands of no
// length. Ids and attributes follow. Turning any strand unbinds the roots. Sound hair is returned
// as it is.
tsl_status tsl_repair(tsl_context *context, const tsl_strands *hair, const uint8_t *faults,
                      float tolerance, tsl_strands **out);
