// Biovision BVH motion capture: a bare skeleton with one clip, whose first frame is at time 0.
#pragma once

#include "geometry/rig/rig.h"

tsl_status tsl_bvh_read(tsl_context *context, const char *bytes, size_t size, tsl_rig **out);
