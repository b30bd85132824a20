// Meshes, their limit surfaces, and rays from the eye.
#include "bind/bind.h"

#include <string.h>

KERNEL(mesh_move, tsl_move_options, "mesh", tsl_mesh_move(context, in[0], options, out),
       INPUT("mesh"), OPTION(DOUBLES, translate), OPTION(DOUBLES, rotate), OPTION(DOUBLES, pivot))
KERNEL(mesh_transform, map_options, "mesh",
       tsl_mesh_transform(context, in[0], &options->matrix, out), INPUT("mesh"),
       REQUIRED(DOUBLES, matrix))

typedef struct part_options {
    tsl_names names;
} part_options;

KERNEL(mesh_part, part_options, "mesh", tsl_mesh_part(context, in[0], &options->names, out),
       INPUT("mesh"), OPTION(NAMES, names))
KERNEL(mesh_measure, tsl_mesh_stats, NULL, tsl_mesh_measure(context, in[0], options), INPUT("mesh"),
       RESULT(DOUBLE, area), RESULT(DOUBLES, min), RESULT(DOUBLES, max))
KERNEL(mesh_digest, digest_result, NULL, (options->digest = tsl_mesh_digest(in[0]), TSL_OK),
       INPUT("mesh"), RESULT(DIGEST, digest))

// mesh_info(mesh): counts, and the names of its objects, groups and materials.
static int l_mesh_info(lua_State *L) {
    static const char *const kinds[] = {"objects", "groups", "materials"};
    const tsl_topology *topology = ((const tsl_mesh *)bind_check(L, 1, "mesh"))->topology;
    lua_newtable(L);
    set_integer(L, "positions", topology->vertex_count);
    set_integer(L, "faces", topology->face_count);
    set_integer(L, "triangles", topology->triangle_count);
    lua_pushboolean(L, topology->uvs != NULL);
    lua_setfield(L, -2, "uvs");
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        lua_newtable(L);
        const char *name = topology->labels[kind].names;
        for (size_t i = 0; i < topology->labels[kind].count; i++, name += strlen(name) + 1) {
            lua_pushstring(L, name);
            lua_rawseti(L, -2, (int)i + 1);
        }
        lua_setfield(L, -2, kinds[kind]);
    }
    return 1;
}

// mesh_from(points, faces[, uvs]): lists of vectors, of lists of vertex numbers, and of vertex UVs.
static int l_mesh_from(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    bool has_uvs = lua_istable(L, 3);
    tsl_scope *scope = bind_scope(L);
    tsl_mesh_draft draft = {0};
    for (int i = 1; i <= (int)lua_rawlen(L, 1); i++) {
        tsl_dvec3 point;
        lua_rawgeti(L, 1, i);
        bind_read_numbers(L, lua_gettop(L), &point.x, 3);
        TSL_PUSH(scope, &draft.positions, tsl_dvec3, point);
        lua_pop(L, 1);
    }
    for (int face = 1; face <= (int)lua_rawlen(L, 2); face++) {
        lua_rawgeti(L, 2, face);
        int list = lua_gettop(L);
        for (int k = 1; lua_istable(L, list) && k <= (int)lua_rawlen(L, list); k++) {
            lua_rawgeti(L, list, k);
            lua_Integer vertex = lua_tointeger(L, -1);
            if (vertex < 1 || (size_t)vertex > draft.positions.count)
                luaL_error(L, "corner %d of face %d is not one of the points", k, face);
            TSL_PUSH(scope, &draft.corners, uint32_t, (uint32_t)vertex - 1);
            if (has_uvs) {
                double uv[2];
                lua_rawgeti(L, 3, (int)vertex);
                bind_read_numbers(L, lua_gettop(L), uv, 2);
                TSL_PUSH(scope, &draft.uvs, tsl_vec2, (tsl_vec2){(float)uv[0], (float)uv[1]});
            }
            lua_settop(L, list);
        }
        tsl_draft_face(scope, &draft, NULL);
        lua_pop(L, 1);
    }
    void **mesh = bind_new(L, "mesh");
    if (!scope->context->status) tsl_mesh_build(scope->context, &draft, (tsl_mesh **)mesh);
    bind_finish(L, scope);
    return 1;
}

KERNEL(blobs, tsl_blobs_options, "mesh", tsl_blobs(context, options, out), REQUIRED(NUMBERS, blobs),
       REQUIRED(NUMBERS, x), REQUIRED(NUMBERS, y), REQUIRED(NUMBERS, z), OPTION(DOUBLES, pole))
KERNEL(limit, tsl_limit_options, "limit", tsl_limit_new(context, in[0], options, out),
       INPUT("mesh"), TYPED(CHOICE, scheme, "catmull-clark loop"),
       TYPED(CHOICE, boundary, "sharp round"), TYPED(CHOICE, uvs, "smooth pinned linear"),
       REQUIRED(FLOAT, tolerance), OPTION(FLOAT, spacing), OPTION(NUMBERS, creases))
KERNEL(limit_pose, bind_nothing, "mesh", tsl_limit_pose(context, in[1], in[0], out), INPUT("mesh"),
       INPUT("limit"))

#define AIM(name, type)                                                                           \
    KERNEL(aim_at_##name, tsl_aim, NULL, tsl_aim_at_##name(context, in[0], options), INPUT(type), \
           REQUIRED(DOUBLES, from), REQUIRED(DOUBLES, direction), OPTION(DOUBLE, spread),         \
           REQUIRED(DOUBLE, reach), RESULT(BOOL, found), RESULT(DOUBLE, distance),                \
           RESULT(DOUBLES, position), RESULT(SIZE, strand), RESULT(SIZE, point), RESULT(U32, id))

AIM(hair, "hair")
AIM(mesh, "mesh")
KERNEL(aim_at_all, tsl_aim, "hair", tsl_aim_at_all(context, in[0], options, out), INPUT("hair"),
       REQUIRED(DOUBLES, from), REQUIRED(DOUBLES, direction), OPTION(DOUBLE, spread),
       REQUIRED(DOUBLE, reach))
KERNEL(mesh_likeness, tsl_likeness, NULL, (*options = tsl_mesh_likeness(in[0], in[1]), TSL_OK),
       INPUT("mesh"), INPUT("mesh"), RESULT(DOUBLE, size), RESULT(DOUBLE, stretch))

EXPORTS(EXPORT(mesh_move), EXPORT(mesh_transform), EXPORT(mesh_part), EXPORT(mesh_measure),
        EXPORT(mesh_digest), EXPORT(mesh_info), EXPORT(mesh_from), EXPORT(blobs), EXPORT(limit),
        EXPORT(limit_pose), EXPORT(aim_at_hair), EXPORT(aim_at_mesh), EXPORT(aim_at_all),
        EXPORT(mesh_likeness))
