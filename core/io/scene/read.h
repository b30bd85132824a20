// Scene files: glTF, GLB, VRM and FBX. Each becomes a rig, which has no mesh if the file holds only
// clips or cameras.
#pragma once

#include "geometry/rig/rig.h"

// What a file says of its own space. An axis is 1, 2 or 3 for X, Y or Z, and negative if reversed.
typedef struct tsl_convention {
    double unit; // metres
    int up, facing;
} tsl_convention;

// The paths of the files that hold a glTF file's buffers, relative to it.
tsl_names tsl_gltf_buffers(tsl_scope *scope, const char *bytes, size_t size);

// `buffers` has a block for each of those files, and then NULL.
tsl_status tsl_gltf_read(tsl_context *context, const char *bytes, size_t size,
                         const char *const *buffers, tsl_convention *convention, tsl_rig **out);

// FBX is read by assimp, which is loaded on first use. assimp trusts its input, so it runs in a
// child process with limited time and memory, and sends back plain records that are checked here.
// A damaged file can then only ever be an error.
tsl_status tsl_fbx_read(tsl_context *context, const char *bytes, size_t size,
                        tsl_convention *convention, tsl_rig **out);

// FBX is read in a child process. On Windows that is this program again, so main calls this first.
void tsl_fbx_serve(char **arguments);
