// Driving one rig's joints by the clips of another. Nothing is baked: each pose is worked out from
// the source's pose at that time, in world space, so pivots and wrapper nodes may differ.
#pragma once

#include "geometry/rig/rig.h"

typedef enum tsl_retarget_mode {
    TSL_RETARGET_COPY,   // the same skeleton: each joint takes its source's place
    TSL_RETARGET_ROTATE, // each turns as its source has turned, and bones keep their lengths
    TSL_RETARGET_MOVE,   // the same, and each also slides as its source has slid
} tsl_retarget_mode;

// Joints and links count from 1, and 0 is none.
typedef struct tsl_retarget_link {
    double joint, source;
    double parent; // the earlier link that carries this one
    double end;    // the link at the far end of its bone, if that is to point as the source's does
    double anchor; // nonzero if its place counts towards where the body is
} tsl_retarget_link;

typedef struct tsl_retarget_options {
    const tsl_retarget_link *links; // a block
    int mode;                       // a tsl_retarget_mode
    tsl_affine space, source_space; // into a common space, where the two are the same size
    // The source's pose that stands for the rig's rest: a time in a clip, or for clip 0 its own
    // rest.
    uint32_t clip;
    double seconds;
    struct tsl_stance {
        tsl_vec3 up, left, source_up, source_left; // of the two bodies in those poses
    } stance;
    tsl_dvec3 shift; // from the middle of the source's anchors to that of the rig's
    double scale;    // for a copy: the size of the rig's joint frames over that of the source's
} tsl_retarget_options;

// `rig` with its joints resting where its skin was bound. That is usually a T or an A, whatever
// pose a glTF file was saved in. It is `rig` itself if that rests so already.
tsl_status tsl_rig_bind_pose(tsl_context *context, const tsl_rig *rig, tsl_rig **out);

// `rig` with the clips of `source` in place of its own. The options describe both in their bind
// poses.
tsl_status tsl_rig_retarget(tsl_context *context, const tsl_rig *rig, const tsl_rig *source,
                            const tsl_retarget_options *options, tsl_rig **out);

// tsl_rig_joints, for such a rig.
tsl_affine *tsl_retarget_joints(tsl_scope *scope, const tsl_rig *rig, uint32_t clip,
                                double seconds);
