// A rig for a mesh that came without one: a chain of joints, each of which takes the skin over from
// the one before it across a band.
#pragma once

#include "geometry/rig/rig.h"

// The band starts at the plane through `from`, and is `across` wide and facing.
typedef struct tsl_chain_joint {
    tsl_dvec3 position, from, across;
} tsl_chain_joint;

// Relative to rest: metres, and degrees about fixed X, then Y, then Z.
typedef struct tsl_chain_key {
    tsl_dvec3 translate, rotate;
} tsl_chain_key;

typedef struct tsl_chain_options {
    tsl_names joint_names, clip_names;
    const tsl_chain_joint *joints; // these three are blocks
    const double *frames;          // in each clip
    const tsl_chain_key *keys;     // for each clip, for each joint, for each frame
    double fps;
} tsl_chain_options;

tsl_status tsl_rig_chain(tsl_context *context, const tsl_mesh *mesh,
                         const tsl_chain_options *options, tsl_rig **out);
