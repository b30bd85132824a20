// Our own searches of an FBX file. assimp, which reads the rest, runs in a process of its own.
#include "io/scene/fbx_extras.h"

#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_rig_lists rig = {0};
    TSL_PUSH(scope, &rig.joints, tsl_joint, (tsl_joint){"A"});
    TSL_PUSH(scope, &rig.clips, tsl_clip, (tsl_clip){"A"});
    TSL_PUSH(scope, &rig.morphs, double, 0);
    TSL_PUSH(scope, &rig.cameras, tsl_rig_camera, (tsl_rig_camera){.target = TSL_NONE});
    tsl_fbx_restore_clock(&rig, bytes, size);
    tsl_fbx_restore_cameras(&rig, bytes, size);
    fuzz_require(isfinite(*TSL_ITEMS(rig.morphs, double)), "a lens is finite", scope->context);
}
