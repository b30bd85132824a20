// Core blocks as Lua userdata.
#include "bind.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct data {
    void *block;
    const char *type;
} data;

typedef struct owned_scope {
    tsl_scope scope;
    tsl_context context;
} owned_scope;

void **bind_new(lua_State *L, const char *type) {
    data *made = lua_newuserdata(L, sizeof *made);
    *made = (data){NULL, type};
    luaL_setmetatable(L, "tousle.data");
    return &made->block;
}

void *bind_check(lua_State *L, int index, const char *type) {
    const data *found = luaL_testudata(L, index, "tousle.data");
    if (found && found->block && (!type || strcmp(found->type, type) == 0)) return found->block;
    luaL_error(L, "expected %s data, not %s", type ? type : "core",
               found ? found->type : luaL_typename(L, index));
    __builtin_unreachable();
}

const char *bind_type(lua_State *L, int index) {
    const data *found = luaL_testudata(L, index, "tousle.data");
    return found ? found->type : NULL;
}

static int free_data(lua_State *L) {
    data *found = luaL_checkudata(L, 1, "tousle.data");
    TSL_SET(found->block, NULL);
    return 0;
}

tsl_scope *bind_scope(lua_State *L) {
    owned_scope *owned = lua_newuserdata(L, sizeof *owned);
    *owned = (owned_scope){.scope.context = &owned->context};
    luaL_setmetatable(L, "tousle.scope");
    return &owned->scope;
}

void bind_finish(lua_State *L, tsl_scope *scope) {
    tsl_scope_close(scope);
    if (!scope->context->status) return;
    bind_push_failure(L, scope->context);
    lua_error(L);
}

static int free_scope(lua_State *L) {
    tsl_scope_close(luaL_checkudata(L, 1, "tousle.scope"));
    return 0;
}

void bind_push_vector(lua_State *L, tsl_dvec3 vector) {
    const double parts[] = {vector.x, vector.y, vector.z};
    lua_createtable(L, 3, 0);
    for (int i = 0; i < 3; i++) {
        lua_pushnumber(L, parts[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

void bind_push_digest(lua_State *L, tsl_digest digest) {
    char text[33];
    snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
    lua_pushstring(L, text);
}

void bind_read_numbers(lua_State *L, int index, double *numbers, int count) {
    if (!lua_istable(L, index)) luaL_error(L, "expected a list of %d numbers", count);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, index, i + 1);
        if (lua_type(L, -1) != LUA_TNUMBER) luaL_error(L, "expected a list of %d numbers", count);
        numbers[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
}

// type_of(value): the type name of core data, or nil.
static int l_type_of(lua_State *L) {
    lua_pushstring(L, bind_type(L, 1));
    return 1;
}

static void note_block(const void *block, void *user) {
    lua_State *L = user;
    lua_pushlightuserdata(L, (void *)block);
    lua_pushnumber(L, (lua_Number)tsl_block_size(block));
    lua_rawset(L, -3);
}

// blocks(data, sizes): adds the size of everything the data holds, by address.
static int l_blocks(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    tsl_walk(bind_check(L, 1, NULL), note_block, L);
    return 0;
}

// release(data): lets go of it now, and not when it is collected. It cannot be used again.
static int l_release(lua_State *L) { return free_data(L); }

// share(data): another handle to it, which may be released by itself.
static int l_share(lua_State *L) {
    void *block = bind_check(L, 1, NULL);
    *bind_new(L, bind_type(L, 1)) = tsl_retain(block);
    return 1;
}

EXPORTS(EXPORT(release), EXPORT(share), EXPORT(type_of), EXPORT(blocks))

void bind_open_data(lua_State *L) {
    luaL_newmetatable(L, "tousle.data");
    lua_pushcfunction(L, free_data);
    lua_setfield(L, -2, "__gc");
    luaL_newmetatable(L, "tousle.scope");
    lua_pushcfunction(L, free_scope);
    lua_setfield(L, -2, "__gc");
    lua_pop(L, 2);
}
