// Alembic: the index, then its curves, meshes and first camera between two samples.
#include "fuzz.h"

// Instances multiply what a file holds, so here a small one may honestly run out of memory.
static void read_shapes(const tsl_abc_index *index, const tsl_source *source, bool as_hair) {
    tsl_context context = {0};
    TSL_SCOPE(scope, &context);
    tsl_strands *hair = NULL;
    tsl_mesh *rest = NULL, *posed = NULL;
    if (as_hair) tsl_abc_read_hair(&context, index, source, 0.06, &hair);
    if (!as_hair && !tsl_abc_read_mesh(&context, index, source, &rest))
        tsl_abc_pose_mesh(&context, index, source,
                          &(tsl_clip_moment){0.06, TSL_AFFINE_IDENTITY, rest}, &posed);
    fuzz_hair(scope, hair);
    fuzz_mesh(scope, rest);
    fuzz_mesh(scope, posed);
    fuzz_require(!strchr(context.message, '\n'), "an error is one line", &context);
}

FUZZ(scope, bytes, size) {
    tsl_source source = {bytes, size};
    tsl_abc_index *index = NULL;
    if (tsl_abc_index_read(scope->context, &source, &index)) return;
    tsl_hold(scope, index);
    read_shapes(index, &source, true);
    read_shapes(index, &source, false);
    tsl_list cameras = tsl_abc_cameras(scope, index);
    if (cameras.count)
        tsl_abc_view(&(tsl_context){0}, index, &source, *TSL_ITEMS(cameras, uint32_t),
                     &(tsl_clip_moment){0.06, TSL_AFFINE_IDENTITY}, &(tsl_camera_view){0});
}
