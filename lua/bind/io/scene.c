// Characters in glTF and FBX files.
#include "bind/bind.h"

#include <string.h>

typedef struct scene_options {
    const char *const *buffers;
    tsl_convention convention;
} scene_options;

#define CONVENTION                                                         \
    {"unit", BIND_DOUBLE, BIND_MEMBER(convention.unit), .result = true},   \
        {"up", BIND_INT, BIND_MEMBER(convention.up), .result = true}, {    \
        "facing", BIND_INT, BIND_MEMBER(convention.facing), .result = true \
    }

KERNEL(read_gltf, scene_options, "rig",
       tsl_gltf_read(context, in[0], tsl_block_size(in[0]), options->buffers, &options->convention,
                     out),
       INPUT("bytes"), TYPED(DATA_LIST, buffers, "bytes"), CONVENTION)
KERNEL(read_fbx, scene_options, "rig",
       tsl_fbx_read(context, in[0], tsl_block_size(in[0]), &options->convention, out),
       INPUT("bytes"), CONVENTION)

// gltf_buffers(bytes): the paths of the files that it needs, relative to it.
static int l_gltf_buffers(lua_State *L) {
    const char *bytes = bind_check(L, 1, "bytes");
    tsl_scope *scope = bind_scope(L);
    tsl_names paths = tsl_gltf_buffers(scope, bytes, tsl_block_size(bytes));
    lua_newtable(L);
    for (size_t i = 0; i < paths.count; i++, paths.text += strlen(paths.text) + 1) {
        lua_pushstring(L, paths.text);
        lua_rawseti(L, -2, (int)i + 1);
    }
    tsl_scope_close(scope); // what is wrong with the file is said when it is read
    return 1;
}

EXPORTS(EXPORT(read_gltf), EXPORT(read_fbx), EXPORT(gltf_buffers))
