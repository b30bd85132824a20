// Threads, memory, hashing, and the few facts about the system that Lua cannot get by itself.
#include "bind/bind.h"

#include "base/platform.h"

#include <string.h>

// threads([count]): sets the count if one is given (0 for every processor), and returns it.
static int l_threads(lua_State *L) {
    if (!lua_isnoneornil(L, 1)) tsl_set_threads((int)luaL_checkinteger(L, 1));
    lua_pushinteger(L, tsl_threads());
    return 1;
}

// simd([name]): sets the widest vector path if asked, and returns the path in use.
static int l_simd(lua_State *L) {
    if (!lua_isnoneornil(L, 1)) tsl_limit_simd(luaL_checkoption(L, 1, NULL, tsl_simd_names));
    lua_pushstring(L, tsl_simd_names[tsl_simd()]);
    return 1;
}

// memory([limit]): sets the limit if one is given. Returns live, peak and limit in bytes.
static int l_memory(lua_State *L) {
    if (!lua_isnoneornil(L, 1)) tsl_memory_set_limit((size_t)luaL_checknumber(L, 1));
    tsl_memory_use use = tsl_memory();
    lua_pushnumber(L, (lua_Number)use.live);
    lua_pushnumber(L, (lua_Number)use.peak);
    lua_pushnumber(L, (lua_Number)use.limit);
    return 3;
}

// fail_after([count]): for tests; lets that many more allocations succeed, and fails the next.
// Returns the number of live blocks.
static int l_fail_after(lua_State *L) {
    tsl_memory_fail_after((long)luaL_optinteger(L, 1, -1));
    lua_pushinteger(L, (lua_Integer)tsl_memory().blocks);
    return 1;
}

static tsl_digest digest_argument(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    tsl_digest digest = {0};
    tsl_digest_add(&digest, text, size);
    return digest;
}

static int l_digest(lua_State *L) {
    bind_push_digest(L, digest_argument(L));
    return 1;
}

// salt(text): a 32-bit seed.
static int l_salt(lua_State *L) {
    lua_pushinteger(L, (uint32_t)digest_argument(L).low);
    return 1;
}

static int l_clock(lua_State *L) {
    lua_pushnumber(L, tsl_clock());
    return 1;
}

// stat(path): "file", "folder" or "other", a text that changes when it does, and its size; or nil.
static int l_stat(lua_State *L) {
    static const char *const kinds[] = {"file", "folder", "other"};
    tsl_file_facts facts;
    if (tsl_os_stat(luaL_checkstring(L, 1), &facts)) return 0;
    lua_pushstring(L, kinds[facts.kind]);
    lua_pushlstring(L, (const char *)facts.stamp, sizeof facts.stamp);
    lua_pushinteger(L, (lua_Integer)facts.size);
    return 3;
}

static void add_entry(const char *name, void *L) {
    if ((name[0] == '.') != lua_toboolean(L, 2) || !strcmp(name, ".") || !strcmp(name, ".."))
        return;
    lua_pushstring(L, name);
    lua_rawseti(L, -2, (int)lua_rawlen(L, -2) + 1);
}

// list(folder, [hidden]): its entries in no order: those that start with a dot, or else the others.
static int l_list(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    lua_settop(L, 2);
    lua_newtable(L);
    tsl_os_list(path, add_entry, L);
    return 1;
}

// is_terminal(descriptor)
static int l_is_terminal(lua_State *L) {
    lua_pushboolean(L, tsl_os_is_terminal((int)luaL_checkinteger(L, 1)));
    return 1;
}

EXPORTS(EXPORT(threads), EXPORT(simd), EXPORT(memory), EXPORT(fail_after), EXPORT(digest),
        EXPORT(salt), EXPORT(clock), EXPORT(stat), EXPORT(list), EXPORT(is_terminal))
