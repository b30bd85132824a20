// PC2 if the input starts like one, and otherwise MDD, played on a square.
#include "fuzz.h"

FUZZ(scope, bytes, size) {
    static const char square[] = "v 0 0 0\nv 1 0 0\nv 1 0 -1\nv 0 0 -1\nf 1 2 3 4\n";
    tsl_context *context = scope->context;
    tsl_source source = {bytes, size};
    tsl_point_cache *cache = NULL;
    tsl_mesh *rest = NULL, *posed = NULL;
    if (tsl_point_cache_open(context, &source, *bytes == 'P' ? TSL_PC2 : TSL_MDD, 24, &cache))
        return;
    tsl_hold(scope, cache);
    tsl_obj_read_mesh(context, square, sizeof square - 1, 1, &rest);
    tsl_clip_moment moment = {0.45, TSL_AFFINE_IDENTITY, tsl_hold(scope, rest)};
    tsl_point_cache_pose(context, cache, &source, &moment, &posed);
    fuzz_mesh(scope, posed);
}
