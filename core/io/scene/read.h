// glTF, GLB and FBX input, through assimp, which is loaded on first use.
//
// assimp trusts its input, so it runs in a child process with limited time and memory, and sends
// back plain records that are checked here. A damaged file can then only ever be an error.
#pragma once

#include "io/scene/gltf_prepare.h"

typedef enum tsl_scene_format { TSL_GLTF, TSL_FBX } tsl_scene_format;

// What a file says of its own space. An axis is 1, 2 or 3 for X, Y or Z, and negative if reversed.
typedef struct tsl_convention {
    double unit; // metres
    int up, facing;
} tsl_convention;

typedef struct tsl_scene_options {
    const char *const *buffers; // blocks, then NULL: the files that tsl_gltf_buffers lists
    int format;                 // a tsl_scene_format
    tsl_convention convention;  // filled in
} tsl_scene_options;

tsl_status tsl_scene_read(tsl_context *context, const char *bytes, size_t size,
                          tsl_scene_options *options, tsl_rig **out);
