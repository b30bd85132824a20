// Rigged hair: strands posed by a chain of joints, with no solver.
#pragma once

#include "geometry/field/field.h"
#include "geometry/mesh/mesh.h"

enum { TSL_MAX_CHAIN = 64 };

typedef struct tsl_joint_link {
    tsl_move_options move; // about a pivot at rest
    double absolute;       // nonzero if `move` is the joint's whole motion, and not just its own
} tsl_joint_link;

typedef struct tsl_pose_options {
    const tsl_joint_link *joints; // a block, from root to tip
    bool carries;                 // the first joint moves strands whole, roots and all
    bool attached;  // the roots move already, and carry the strands in that joint's place
    float softness; // metres of hair over which a joint's bend is spread
    const tsl_field *mask;
} tsl_pose_options;

// Each joint bends a strand's rest shape from where it passes nearest to the pivot. Lengths are
// kept, and so is each strand's place across the chain.
tsl_status tsl_pose_by_joints(tsl_context *context, const tsl_strands *hair,
                              const tsl_pose_options *options, tsl_strands **out);
