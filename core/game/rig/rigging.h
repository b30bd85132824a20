// Bones for cards, and making them move like simulated hair.
#pragma once

#include "game/rig/rails.h"

enum { TSL_SAMPLE_VERTICES = 192, TSL_FITTED_CAPSULES = 4 };

// Each is a block. The caller keeps within TSL_MAX_CHAINS and TSL_MAX_CHAIN_JOINTS.
typedef struct tsl_bones_options {
    const double *chains;  // for each chain, its joints and its group
    const double *points;  // three for each joint, in the world
    const double *groups;  // for each card, the group of chains that holds it, or 0
    const double *freedom; // for each row of each card, the share of it that chains may hold
} tsl_bones_options;

// Gives cards chains, skin weights and fitted capsules.
tsl_status tsl_cards_bones(tsl_context *context, const tsl_cards *cards,
                           const tsl_bones_options *options, tsl_cards **out);

// Chooses up to `most` capsules after the given ones, for unpublished cards with chains and a body.
void tsl_fit_capsules(tsl_context *context, tsl_cards *cards, size_t most);

// `given` is a block with each capsule's two ends in the world, and its radius.
tsl_status tsl_cards_capsules(tsl_context *context, const tsl_cards *cards, const double *given,
                              size_t fitted, tsl_cards **out);

// How far a point is outside a capsule, and which way that is.
float tsl_capsule_distance(const tsl_capsule *capsule, tsl_vec3 point, tsl_vec3 *outward);

// One moment of a motion, reduced to what fitting and baking need.
typedef struct tsl_frame_sample {
    tsl_rigid_motion head, capsules[TSL_MAX_CAPSULES];
    tsl_vec3
        vertex_moves[TSL_SAMPLE_VERTICES]; // how far some vertices have moved, as the head sees it
    tsl_vec3 joints[];                     // where they should be, likewise
} tsl_frame_sample;

static inline const tsl_card_vertex *tsl_sample_vertex(const tsl_cards *cards, size_t index) {
    return &cards->vertices[(2 * index + 1) * cards->vertex_count /
                            (2 * (size_t)TSL_SAMPLE_VERTICES)];
}

// `probes` have been attached to the body that `posed` rides on, if there is one.
tsl_status tsl_cards_sample(tsl_context *context, const tsl_cards *rest, const tsl_cards *posed,
                            const tsl_strands *probes, tsl_frame_sample **out);

// Takes of equal length, one after another. Each starts at rest.
typedef struct tsl_takes {
    const tsl_frame_sample *const *samples; // ends with NULL
    size_t frames;                          // in each take
    float step;                             // seconds between them
} tsl_takes;

typedef struct tsl_springs_options {
    tsl_takes takes;
    const double *springs; // for each chain, a tsl_spring and whether to fit it to the takes
    const double *centers; // for each sample, how far the space of the springs has moved since
                           // the last, as a quaternion and a shift in the world; or NULL
    float size;            // of the head, beside a human one
} tsl_springs_options;

// No radius is so large that it moves the rest pose. The errors are root mean squares.
tsl_status tsl_cards_springs(tsl_context *context, const tsl_cards *cards,
                             const tsl_springs_options *options, tsl_cards **out);

typedef struct tsl_clip_options {
    tsl_takes takes; // one take
    bool loop;       // spread what is left over at the end through the whole clip
    double error;    // result: metres, between the joints and where they should be
} tsl_clip_options;

// A block of each joint's rotation from rest: all the frames of one joint, then the next.
tsl_status tsl_cards_clip(tsl_context *context, const tsl_cards *cards, tsl_clip_options *options,
                          tsl_quat **out);
