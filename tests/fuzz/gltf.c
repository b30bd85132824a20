// Our own pass over a glTF file. assimp, which reads the result, runs in a process of its own.
#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_gltf gltf;
    tsl_names buffers = tsl_gltf_buffers(scope, bytes, size);
    for (size_t i = 0; i < buffers.count; i++) buffers.text += strlen(buffers.text) + 1;
    tsl_gltf_prepare(scope, bytes, size, &gltf);
}
