// What assimp leaves out of an FBX file, found by searching the file's bytes.
#pragma once

#include "geometry/rig/rig.h"

bool tsl_fbx_is_binary(const char *bytes, size_t size);

// assimp shifts each take to start at 0. This puts them back on the file's own timeline.
void tsl_fbx_restore_clock(tsl_rig_lists *rig, const char *bytes, size_t size);

// Gives each camera its lens, and the joint that it looks at if it has one.
void tsl_fbx_restore_cameras(tsl_rig_lists *rig, const char *bytes, size_t size);
