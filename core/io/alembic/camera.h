// Alembic cameras, placed by their transforms.
#pragma once

#include "geometry/rig/rig.h"
#include "io/alembic/index.h"

// The objects that are cameras, as uint32_t.
tsl_list tsl_abc_cameras(tsl_scope *scope, const tsl_abc_index *index);

tsl_status tsl_abc_view(tsl_context *context, const tsl_abc_index *index, const tsl_source *source,
                        uint32_t object, const tsl_clip_moment *moment, tsl_camera_view *out);
