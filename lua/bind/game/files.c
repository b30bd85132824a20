// What files of cards are made of: their arrays, pictures and bytes.
#include "bind/bind.h"

#include <string.h>

typedef struct obj_options {
    const char *path, *library;
} obj_options;

KERNEL(write_obj_cards, obj_options, NULL,
       tsl_obj_write_cards(context, in[0], options->path, options->library), INPUT("cards"),
       REQUIRED(STRING, path), OPTION(STRING, library))
KERNEL(atlas_png, tsl_atlas_png_options, "bytes", tsl_atlas_png(context, in[0], options, out),
       INPUT("atlas"), TYPED(CHOICE, sheet, "color normal flow data"), OPTION(INT, level),
       OPTION(BOOL, across))

// Adds to the list on the top of the stack, which has `*length` numbers.
static void append(lua_State *L, int *length, double number) {
    lua_pushnumber(L, number);
    lua_rawseti(L, -2, ++*length);
}

static void append_point(lua_State *L, int *length, tsl_dvec3 point) {
    append(L, length, point.x), append(L, length, point.y), append(L, length, point.z);
}

#define FLOATS(member, count) \
    { #member, offsetof(tsl_card_vertex, member), count }

// cards_arrays(cards): a flat list for each member of the vertices, and `indices` from 0.
static int l_cards_arrays(lua_State *L) {
    static const struct {
        const char *name;
        size_t offset, count;
    } parts[] = {FLOATS(normal, 3),   FLOATS(tangent, 3), FLOATS(color, 3),  FLOATS(uv, 2),
                 FLOATS(strength, 1), FLOATS(timing, 1),  FLOATS(weights, 4)};
    const tsl_cards *cards = bind_check(L, 1, "cards");
    const tsl_card_vertex *vertices = cards->vertices, *end = vertices + cards->vertex_count;
    int length;
    lua_newtable(L);
    for (size_t i = 0; i < TSL_COUNT(parts); i++) {
        lua_newtable(L), length = 0;
        for (const tsl_card_vertex *v = vertices; v < end; v++)
            for (size_t k = 0; k < parts[i].count; k++)
                append(L, &length, ((const float *)((const char *)v + parts[i].offset))[k]);
        lua_setfield(L, -2, parts[i].name);
    }
    lua_newtable(L), length = 0;
    for (const tsl_card_vertex *v = vertices; v < end; v++)
        append_point(L, &length, d3_offset(cards->origin, v->position));
    lua_setfield(L, -2, "position");
    lua_newtable(L), length = 0;
    for (const tsl_card_vertex *v = vertices; v < end; v++)
        for (int k = 0; k < 4; k++) append(L, &length, v->bones[k]);
    lua_setfield(L, -2, "bones");
    lua_newtable(L), length = 0;
    for (size_t i = 0; i < cards->triangle_count; i++)
        for (int k = 0; k < 3; k++) append(L, &length, cards->triangles[i][k]);
    lua_setfield(L, -2, "indices");
    return 1;
}

// mesh_triangles(mesh): flat lists of `position`, `normal`, `indices` from 0, and for each triangle
// the `piece` that it is in.
static int l_mesh_triangles(lua_State *L) {
    tsl_scope *scope = bind_scope(L);
    const tsl_mesh *mesh = tsl_mesh_unrotated(scope, bind_check(L, 1, "mesh"));
    const tsl_vec3 *normals = mesh ? tsl_mesh_normals(scope->context, mesh) : NULL;
    if (!normals) return bind_finish(L, scope), 0;
    const tsl_topology *topology = mesh->topology;
    int length = 0;
    lua_newtable(L), lua_newtable(L);
    for (size_t i = 0; i < topology->vertex_count; i++)
        append_point(L, &length, d3_offset(mesh->pose.origin, mesh->positions[i]));
    lua_setfield(L, -2, "position");
    lua_newtable(L), length = 0;
    for (size_t i = 0; i < topology->vertex_count; i++)
        append_point(L, &length, d3_offset((tsl_dvec3){0}, v3_unit(normals[i], v3(0, 1, 0))));
    lua_setfield(L, -2, "normal");
    lua_newtable(L), length = 0;
    for (size_t i = 0; i < topology->triangle_count; i++)
        for (int k = 0; k < 3; k++) append(L, &length, topology->triangles[i].vertex[k]);
    lua_setfield(L, -2, "indices");
    lua_newtable(L), length = 0;
    for (size_t i = 0; i < topology->triangle_count; i++) append(L, &length, topology->pieces[i]);
    lua_setfield(L, -2, "piece");
    bind_finish(L, scope);
    return 1;
}

// bytes_text(bytes): the same as a string.
static int l_bytes_text(lua_State *L) {
    const char *bytes = bind_check(L, 1, "bytes");
    lua_pushlstring(L, bytes, tsl_block_size(bytes));
    return 1;
}

// pack(kind, numbers): their little-endian bytes, since LuaJIT has no string.pack.
static int l_pack(lua_State *L) {
    static const char *const kinds[] = {"f32", "f64", "i16", "i32", "i64", NULL};
    int kind = luaL_checkoption(L, 1, NULL, kinds);
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t count = lua_rawlen(L, 2), size = (size_t[]){4, 8, 2, 4, 8}[kind];
    char *bytes = lua_newuserdata(L, count * size);
    for (size_t i = 0; i < count; lua_pop(L, 1), i++) {
        lua_rawgeti(L, 2, (int)i + 1);
        double number = lua_tonumber(L, -1);
        float single = (float)number;
        int64_t whole = kind > 1 ? (int64_t)number : 0;
        memcpy(bytes + i * size,
               kind > 1 ? (void *)&whole
               : kind   ? (void *)&number
                        : &single,
               size);
    }
    lua_pushlstring(L, bytes, count * size);
    return 1;
}

EXPORTS(EXPORT(write_obj_cards), EXPORT(atlas_png), EXPORT(cards_arrays), EXPORT(mesh_triangles),
        EXPORT(bytes_text), EXPORT(pack))
