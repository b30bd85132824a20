// A lock is the hair that one card replaces: a cluster's centre line, and its spread around that.
#pragma once

#include "game/cards/baking.h"

typedef struct tsl_lock_row {
    tsl_vec3 centre, color;
    tsl_vec3 spread[3]; // the covariance of the strands about the centre
    float index;        // where this is on the lock's strand
} tsl_lock_row;

typedef struct tsl_lock {
    uint32_t strand; // the one most like the rest
    size_t rows;
    float length;
    float breadth;  // of its strands side by side
    float waviness; // how much longer they are than the centre, as a share of it
    float cross;    // degrees by which its card is turned, if it has two that cross
    tsl_lock_row row[TSL_MAX_ROWS];
} tsl_lock;

static const float TSL_WAVY = 0.07f, TSL_CURLY = 0.15f; // the waviness from which a lock is those

typedef struct tsl_lock_source {
    const tsl_baking *groom;
    float footprint; // the width that a lone strand stands for
    float reach;     // multiplies the length
    float segments;  // that a card can afford; tighter curls are left to the texture
    float longest;   // the length that the stations of a strand's shape span
} tsl_lock_source;

// Stations count by how much of the strand is seen there.
tsl_curve_features tsl_strand_shape(const tsl_lock_source *source, size_t strand, float *arc);

// `lock->rows` is set by the caller. `arc` is scratch.
void tsl_lock_of(const tsl_lock_source *source, size_t cluster, float *arc, tsl_lock *lock);

// The standard deviation of a row's strands along a unit vector.
static inline float tsl_lock_spread(const tsl_lock_row *row, tsl_vec3 way) {
    tsl_vec3 product =
        v3(v3_dot(row->spread[0], way), v3_dot(row->spread[1], way), v3_dot(row->spread[2], way));
    return sqrtf(maxf(v3_dot(product, way), 0));
}

// The angle, roughly in radians, through which a polyline turns in all.
float tsl_turning(const tsl_vec3 *points, size_t count);

// Averages each of some vectors with its neighbours, `passes` times. The ends stay.
void tsl_smooth_vectors(tsl_vec3 *vectors, size_t count, int passes);
