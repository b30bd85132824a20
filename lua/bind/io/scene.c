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

// rig_materials(rig): each one's name, picture, colour and cutoff, and the place of a picture that
// is inside the file.
static int l_rig_materials(lua_State *L) {
    const tsl_rig_lists *lists = &((const tsl_rig *)bind_check(L, 1, "rig"))->lists;
    lua_newtable(L);
    for (size_t i = 0; i < lists->materials.count; i++) {
        const tsl_material *own = TSL_ITEMS(lists->materials, tsl_material) + i;
        lua_newtable(L);
        lua_pushstring(L, own->name), lua_setfield(L, -2, "name");
        lua_pushstring(L, own->picture), lua_setfield(L, -2, "picture");
        bind_push_vector(L, (tsl_dvec3){own->color[0], own->color[1], own->color[2]});
        lua_setfield(L, -2, "color");
        lua_pushnumber(L, own->cutoff), lua_setfield(L, -2, "cutoff");
        lua_pushinteger(L, (lua_Integer)own->at), lua_setfield(L, -2, "at");
        lua_pushinteger(L, (lua_Integer)own->size), lua_setfield(L, -2, "size");
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

// rig_morph_names(rig): those that the file gives, by each morph's number from 1.
static int l_rig_morph_names(lua_State *L) {
    tsl_list names = ((const tsl_rig *)bind_check(L, 1, "rig"))->lists.morph_names;
    lua_newtable(L);
    for (const tsl_morph_name *own = names.items; names.count--; own++)
        if (*own->name)
            lua_pushstring(L, own->name), lua_rawseti(L, -2, (int)(own->morph % INT32_MAX) + 1);
    return 1;
}

typedef struct picture_options {
    size_t at, size;
} picture_options;

static tsl_status copy_picture(tsl_context *context, const tsl_rig *rig,
                               const picture_options *where, void **out) {
    TSL_SCOPE(scope, context);
    tsl_list all = rig->lists.pictures;
    if (where->at > all.count || where->size > all.count - where->at)
        return tsl_fail(context, TSL_INVALID, "has no such picture");
    return TSL_PUBLISH(context, out,
                       tsl_alloc_copy(scope, (char *)all.items + where->at, where->size, 1));
}

KERNEL(rig_picture, picture_options, "bytes", copy_picture(context, in[0], options, out),
       INPUT("rig"), REQUIRED(SIZE, at), REQUIRED(SIZE, size))

EXPORTS(EXPORT(rig_materials), EXPORT(rig_morph_names), EXPORT(rig_picture), EXPORT(read_gltf),
        EXPORT(read_fbx), EXPORT(gltf_buffers))
