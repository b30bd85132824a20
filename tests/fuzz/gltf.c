#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_names paths = tsl_gltf_buffers(scope, bytes, size);
    for (size_t i = 0; i < paths.count; i++) paths.text += strlen(paths.text) + 1;
    tsl_rig *rig = NULL;
    const char *buffers[] = {bytes, NULL};
    if (tsl_gltf_read(scope->context, bytes, size, buffers, &(tsl_convention){0}, &rig)) return;
    tsl_hold(scope, rig);
    fuzz_mesh(scope, tsl_retain(rig->mesh));
    for (uint32_t clip = 0; rig->mesh && clip < rig->lists.clips.count; clip++) {
        tsl_mesh *posed = NULL;
        tsl_clip_moment moment = {0.5, TSL_AFFINE_IDENTITY, rig->mesh};
        tsl_rig_pose(scope->context, rig, clip, &moment, &posed);
        fuzz_mesh(scope, posed);
    }
}
