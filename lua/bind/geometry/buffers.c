// The core's arrays, for loops written in Lua. LuaJIT is given their addresses, for its FFI. Stock
// Lua is given views that are indexed in the same way, from 0. Neither keeps its data alive.
#include "bind/bind.h"

#if LUA_VERSION_NUM == 501

static void push_array(lua_State *L, const void *block, bool whole) {
    lua_pushlightuserdata(L, (void *)block);
}

#else

typedef struct view {
    void *items;
    size_t count;
    bool whole; // integers, which are only read
} view;

static size_t view_index(lua_State *L, const view *array) {
    size_t index = (size_t)lua_tointeger(L, 2);
    luaL_argcheck(L, index < array->count, 2, "outside the array");
    return index;
}

static int view_get(lua_State *L) {
    const view *array = lua_touserdata(L, 1);
    if (array->whole)
        lua_pushinteger(L, ((const uint32_t *)array->items)[view_index(L, array)]);
    else
        lua_pushnumber(L, ((const float *)array->items)[view_index(L, array)]);
    return 1;
}

static int view_set(lua_State *L) {
    const view *array = lua_touserdata(L, 1);
    ((float *)array->items)[view_index(L, array)] = (float)lua_tonumber(L, 3);
    return 0;
}

static void push_array(lua_State *L, const void *block, bool whole) {
    static const luaL_Reg methods[] = {
        {"__index", view_get}, {"__newindex", view_set}, {NULL, NULL}};
    view *array = lua_newuserdata(L, sizeof *array);
    *array = (view){(void *)block, tsl_block_size(block) / sizeof(float), whole};
    if (luaL_newmetatable(L, "tousle.view")) luaL_setfuncs(L, methods, 0);
    lua_setmetatable(L, -2);
}

#endif

// hair_arrays(hair, [at_rest]): its strand count, origin, offsets, ids, positions, and any root
// UVs.
static int l_hair_arrays(lua_State *L) {
    const tsl_strands *hair = bind_check(L, 1, "hair");
    if (lua_toboolean(L, 2)) hair = tsl_at_rest(hair);
    const void *uvs = tsl_attribute_data(hair, "root_uv", TSL_PER_STRAND, 2);
    lua_pushinteger(L, (lua_Integer)hair->count);
    bind_push_vector(L, hair->origin);
    push_array(L, hair->offsets, true);
    push_array(L, hair->ids, true);
    push_array(L, hair->positions, false);
    if (uvs) push_array(L, uvs, false);
    return uvs ? 6 : 5;
}

static int l_values_array(lua_State *L) {
    push_array(L, bind_check(L, 1, "values"), false);
    return 1;
}

static int l_values_digest(lua_State *L) {
    const void *values = bind_check(L, 1, "values");
    tsl_digest digest = {0};
    tsl_digest_add(&digest, values, tsl_block_size(values));
    bind_push_digest(L, digest);
    return 1;
}

// The positions of the result are left for Lua to fill.
static tsl_status start_edit(tsl_context *context, const tsl_strands *hair, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *edit = tsl_strands_edit(scope, hair);
    return TSL_PUBLISH(context, out, edit);
}

KERNEL(hair_start_edit, bind_nothing, "hair", start_edit(context, in[0], out), INPUT("hair"))

EXPORTS(EXPORT(hair_arrays), EXPORT(values_array), EXPORT(values_digest), EXPORT(hair_start_edit))
