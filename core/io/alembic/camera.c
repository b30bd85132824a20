#include "io/alembic/camera.h"

#include "io/alembic/sample.h"

// Places in a camera's ".core" property. The lens is in millimetres, and the film in centimetres.
enum { FOCAL_LENGTH, HORIZONTAL_APERTURE, VERTICAL_APERTURE = 3, CORE_SIZE = 16 };

static const tsl_abc_property *camera_schema(const tsl_abc_index *index, uint32_t object) {
    return object < index->object_count ? tsl_abc_schema(index, object, "AbcGeom_Camera", ".geom")
                                        : NULL;
}

tsl_list tsl_abc_cameras(tsl_scope *scope, const tsl_abc_index *index) {
    tsl_list found = {0};
    for (uint32_t i = 0; i < index->object_count; i++)
        if (camera_schema(index, i)) TSL_PUSH(scope, &found, uint32_t, i);
    return found;
}

tsl_status tsl_abc_view(tsl_context *context, const tsl_abc_index *index, const tsl_source *source,
                        uint32_t object, const tsl_clip_moment *moment, tsl_camera_view *out) {
    TSL_SCOPE(scope, context);
    const tsl_abc_property *schema = camera_schema(index, object);
    if (!schema) return tsl_fail(context, TSL_INVALID, "there is no camera %u", object);
    tsl_abc abc = {index, source, scope, moment->seconds, object};
    tsl_abc_numbers lens = tsl_abc_blended(&abc, tsl_abc_find(index, schema, ".core"));
    if (lens.count < CORE_SIZE) return tsl_abc_fail(&abc, "has no lens; export it again");
    tsl_affine world = tsl_abc_placement(&abc, object);
    TSL_TRY(context->status);
    double fov = 2 * tsl_atan2(5 * lens.values[VERTICAL_APERTURE], lens.values[FOCAL_LENGTH]);
    TSL_TRY(tsl_camera_place(context, moment, &world, v3(0, 0, -1), v3(0, 1, 0), fov, out));
    out->film = lens.values[HORIZONTAL_APERTURE] / lens.values[VERTICAL_APERTURE];
    return TSL_OK;
}
