#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_rig *rig = NULL;
    if (tsl_bvh_read(scope->context, bytes, size, &rig)) return;
    tsl_hold(scope, rig);
    tsl_pose pose;
    uint32_t last = (uint32_t)rig->lists.joints.count - 1;
    if (!tsl_rig_joint(scope->context, rig, 0, last, &(tsl_clip_moment){0.5, TSL_AFFINE_IDENTITY},
                       &pose))
        fuzz_require(isfinite(pose.origin.x + pose.rotation.w), "a joint is finite",
                     scope->context);
}
