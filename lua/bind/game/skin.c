// What game hair reads of the character that wears it: where its skin is, and what moves that.
#include "bind/bind.h"

// Pushes the table at `key` of the one on the top of the stack, which is made if it is absent.
static void push_member(lua_State *L, uint32_t key) {
    lua_rawgeti(L, -1, (int)key + 1);
    if (!lua_isnil(L, -1)) return;
    lua_pop(L, 1), lua_newtable(L), lua_pushvalue(L, -1), lua_rawseti(L, -3, (int)key + 1);
}

// mesh_nearest(mesh, points): for each, { vertices, shares, distance } of the nearest place.
static int l_mesh_nearest(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    const tsl_mesh *mesh = bind_check(L, 1, "mesh");
    tsl_scope *scope = bind_scope(L);
    size_t count = tsl_mesh_index(scope->context, mesh) ? 0 : lua_rawlen(L, 2);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        tsl_dvec3 point;
        lua_rawgeti(L, 2, (int)i + 1), bind_read_numbers(L, lua_gettop(L), &point.x, 3),
            lua_pop(L, 1);
        tsl_vec3 inside =
            quat_rotate(quat_inverse(mesh->pose.rotation), d3_between(mesh->pose.origin, point));
        tsl_hit hit = tsl_mesh_nearest(mesh, inside, INFINITY);
        const uint32_t *vertex =
            mesh->topology->triangles[hit.triangle == TSL_NONE ? 0 : hit.triangle].vertex;
        lua_newtable(L);
        lua_newtable(L);
        for (int k = 0; k < 3; k++) lua_pushinteger(L, vertex[k] + 1), lua_rawseti(L, -2, k + 1);
        lua_setfield(L, -2, "vertices");
        bind_push_vector(L, (tsl_dvec3){1 - hit.at.x - hit.at.y, hit.at.x, hit.at.y});
        lua_setfield(L, -2, "shares");
        lua_pushnumber(L, hit.distance), lua_setfield(L, -2, "distance");
        lua_rawseti(L, -2, (int)i + 1);
    }
    bind_finish(L, scope);
    return 1;
}

// rig_vertices(rig, space, wanted): for the vertices that are keys of `wanted`, the weight of each
// joint, and the shift of each morph target at rest in our space. All count from 1.
static int l_rig_vertices(lua_State *L) {
    const tsl_rig_lists *lists = &((const tsl_rig *)bind_check(L, 1, "rig"))->lists;
    const tsl_bone *bones = lists->bones.items;
    const tsl_joint *joints = lists->joints.items;
    tsl_affine space;
    bind_read_numbers(L, 2, space.m[0], 12);
    luaL_checktype(L, 3, LUA_TTABLE);
    tsl_scope *scope = bind_scope(L);
    tsl_skin_weight *heaviest = TSL_ZEROED(scope, tsl_skin_weight, lists->points.count);
    lua_newtable(L);
    for (size_t i = 0; heaviest && i < lists->influences.count; i++) {
        tsl_skin_weight it = TSL_ITEMS(lists->influences, tsl_skin_weight)[i];
        lua_rawgeti(L, 3, (int)it.vertex + 1);
        bool wanted = lua_toboolean(L, -1);
        lua_pop(L, 1);
        if (!wanted) continue;
        if (it.weight > heaviest[it.vertex].weight) heaviest[it.vertex] = it;
        push_member(L, it.vertex), lua_rawgeti(L, -1, (int)bones[it.bone].joint + 1);
        lua_pushnumber(L, lua_tonumber(L, -1) + it.weight);
        lua_rawseti(L, -3, (int)bones[it.bone].joint + 1), lua_pop(L, 2);
    }
    lua_newtable(L);
    for (size_t i = 0; heaviest && i < lists->deltas.count; i++) {
        tsl_morph_shift it = TSL_ITEMS(lists->deltas, tsl_morph_shift)[i];
        if (heaviest[it.vertex].weight == 0) continue;
        const tsl_bone *bone = &bones[heaviest[it.vertex].bone];
        tsl_affine placed = bone->rests_on != TSL_NONE
                                ? joints[bone->rests_on].rest
                                : tsl_affine_mul(&joints[bone->joint].rest, &bone->inverse_bind);
        push_member(L, it.vertex);
        bind_push_vector(
            L, d3_offset((tsl_dvec3){0},
                         tsl_affine_vector(&space, tsl_affine_vector(&placed, it.shift))));
        lua_rawseti(L, -2, (int)it.morph + 1), lua_pop(L, 1);
    }
    bind_finish(L, scope);
    return 2;
}

// rig_bones(rig): how each joint holds a mesh, if it does: "skin" if it has a bind pose, "bound" if
// its file rests in that pose, and otherwise "rigid". Then the weight of each morph at rest.
static int l_rig_bones(lua_State *L) {
    const tsl_rig_lists *lists = &((const tsl_rig *)bind_check(L, 1, "rig"))->lists;
    lua_newtable(L);
    for (int skins = 0; skins < 2; skins++)
        for (size_t i = 0; i < lists->bones.count; i++) {
            const tsl_bone *bone = TSL_ITEMS(lists->bones, tsl_bone) + i;
            bool bound = bone->rests_on != TSL_NONE, skin = bound;
            for (int k = 0; k < 12; k++) skin |= bone->inverse_bind.m[k / 4][k % 4] != (k % 5 == 0);
            if (skin != skins) continue;
            lua_pushstring(L, bound ? "bound" : skin ? "skin" : "rigid");
            lua_rawseti(L, -2, (int)bone->joint + 1);
        }
    lua_newtable(L);
    for (size_t i = 0; i < lists->morphs.count; i++)
        lua_pushnumber(L, TSL_ITEMS(lists->morphs, double)[i]), lua_rawseti(L, -2, (int)i + 1);
    return 2;
}

EXPORTS(EXPORT(mesh_nearest), EXPORT(rig_vertices), EXPORT(rig_bones))
