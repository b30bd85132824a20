// A lock is the hair that one card replaces: a cluster's centre line, and its spread around that.
#pragma once

#include "game/cards/cluster.h"
#include "game/cards/volume.h"
#include "geometry/cards/cards.h"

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
    tsl_lock_row row[TSL_MAX_ROWS];
} tsl_lock;

typedef struct tsl_lock_source {
    const tsl_strands *hair;
    tsl_reader colors;
    float stands_for; // strands of the hair for each member
    float footprint;  // the width that a lone strand stands for
    float reach;      // multiplies the length
    float segments;   // that a card can afford; tighter curls are left to the texture
} tsl_lock_source;

tsl_curve_features tsl_strand_shape(const tsl_lock_source *source, size_t strand, float *arc);

// `lock->rows` is set by the caller. `members` are places in `strands`. `arc` is scratch.
void tsl_lock_of(const tsl_lock_source *source, const uint32_t *strands, const uint32_t *members,
                 size_t count, float *arc, tsl_lock *lock);

// The standard deviation of a row's strands along a unit vector.
static inline float tsl_lock_spread(const tsl_lock_row *row, tsl_vec3 way) {
    tsl_vec3 product =
        v3(v3_dot(row->spread[0], way), v3_dot(row->spread[1], way), v3_dot(row->spread[2], way));
    return sqrtf(maxf(v3_dot(product, way), 0));
}

// Averages each of some vectors with its neighbours, `passes` times. The ends stay.
void tsl_smooth_vectors(tsl_vec3 *vectors, size_t count, int passes);
