// What a GPU needs to do the work of follow.c, for hair laid out in slots (render/display.h).
#pragma once

#include "motion/deform/follow.h"

typedef struct tsl_slot_binding {
    tsl_tether *tethers;
    uint32_t *owners; // 32 times the strand, plus 16 past its tip, plus the point's number up to 8
} tsl_slot_binding;

// For `count` strands in the given order, each with a spare slot at either end.
tsl_status tsl_slot_binding_new(tsl_context *context, const tsl_following *following,
                                const uint32_t *order, size_t count, tsl_slot_binding **out);

// All that changes from one frame of followed hair to the next.
typedef struct tsl_guide_pose {
    tsl_station *stations;
    const tsl_placement *vertices; // under the roots, if the body deforms
    tsl_pose pose;                 // the origin of both, and the turn of a rigid body
} tsl_guide_pose;

tsl_status tsl_guide_pose_new(tsl_context *context, const tsl_following *following,
                              const tsl_strands *guides, const tsl_follow_options *options,
                              tsl_guide_pose **out);
