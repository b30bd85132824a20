// Makes a glTF file fit for assimp, which finds nodes by their names, plays stepped keys as smooth
// ones, and misreads quantised numbers without a word.
#pragma once

#include "geometry/rig/rig.h"

typedef struct tsl_gltf_channel {
    uint32_t clip, node;
    tsl_track_kind kind;
    bool cubic; // or else stepped
} tsl_gltf_channel;

typedef struct tsl_gltf {
    // char: the file, with each node's number and a '|' put before its name, and with the files of
    // its buffers renamed "0", "1" and so on
    tsl_list bytes;
    bool binary;
    tsl_list channels; // those that are not linear
} tsl_gltf;

// Its lists live in the scope.
tsl_status tsl_gltf_prepare(tsl_scope *scope, const char *bytes, size_t size, tsl_gltf *out);

// The paths of the files that hold its buffers, relative to it, in the order of their new names.
tsl_names tsl_gltf_buffers(tsl_scope *scope, const char *bytes, size_t size);
