// Bones for cards, and making them move like simulated hair.
#pragma once

#include "game/rig/rails.h"

enum { TSL_MAX_HAIR_BONES = 1000, TSL_SAMPLE_VERTICES = 192 };

// At most `budget` joints, counting those at the tips, with skin weights and capsules.
tsl_status tsl_cards_bones(tsl_context *context, const tsl_cards *cards, size_t budget,
                           tsl_cards **out);

// Chooses capsules for unpublished cards that have chains and a body.
void tsl_fit_capsules(tsl_context *context, tsl_cards *cards);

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
    tsl_takes takes; // with none, every joint gets `spring`
    tsl_spring spring;
} tsl_springs_options;

// The errors are root mean squares over the joints that move.
tsl_status tsl_cards_springs(tsl_context *context, const tsl_cards *cards,
                             const tsl_springs_options *options, tsl_cards **out);

typedef struct tsl_clip_options {
    tsl_takes takes; // one take
    bool loop;       // spread what is left over at the end through the whole clip
    tsl_quat parent; // the rotation at rest of the joint that the chains hang from
    double error;    // result: metres, between the joints and where they should be
} tsl_clip_options;

// A block of each joint's rotation from its parent: all the frames of one joint, then the next.
tsl_status tsl_cards_clip(tsl_context *context, const tsl_cards *cards, tsl_clip_options *options,
                          tsl_quat **out);
