// Other processes, and locks between them. Programs are started from a list of words, with no
// shell.
#include "bind/bind.h"

#include "base/platform.h"

#include <errno.h>

enum { MOST_WORDS = 4096 };

static void set_metatable(lua_State *L, const char *name, const luaL_Reg *methods) {
    if (luaL_newmetatable(L, name)) {
        luaL_setfuncs(L, methods, 0);
        lua_pushvalue(L, -1);
        lua_setfield(L, -2, "__index");
    }
    lua_setmetatable(L, -2);
}

// process:send(text). A process that has gone shows itself when it is next read.
static int process_send(lua_State *L) {
    const tsl_process *child = luaL_checkudata(L, 1, "tousle.process");
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    tsl_os_send(child, text, size);
    return 0;
}

// process:receive(): some of its output, or nil at the end of it.
static int process_receive(lua_State *L) {
    const tsl_process *child = luaL_checkudata(L, 1, "tousle.process");
    char bytes[1 << 14];
    size_t size = tsl_os_receive(child, bytes, sizeof bytes);
    if (!size) return 0;
    lua_pushlstring(L, bytes, size);
    return 1;
}

// process:close(): ends its input and waits. Returns its exit status, or the negated signal.
static int process_close(lua_State *L) {
    lua_pushinteger(L, tsl_os_wait(luaL_checkudata(L, 1, "tousle.process"), TSL_LET_END));
    return 1;
}

// process:stop([at_once]): asks it to end now, or kills it, and waits.
static int process_stop(lua_State *L) {
    tsl_ending ending = lua_toboolean(L, 2) ? TSL_KILL : TSL_ASK_TO_END;
    lua_pushinteger(L, tsl_os_wait(luaL_checkudata(L, 1, "tousle.process"), ending));
    return 1;
}

// spawn(words, [folder], [errors]): starts a program, which ends if this one does. With `errors`,
// its standard error joins its output.
static int l_spawn(lua_State *L) {
    static const luaL_Reg methods[] = {{"send", process_send},   {"receive", process_receive},
                                       {"close", process_close}, {"stop", process_stop},
                                       {"__gc", process_stop},   {NULL, NULL}};
    luaL_checktype(L, 1, LUA_TTABLE);
    const char *folder = luaL_optstring(L, 2, "."), *words[MOST_WORDS + 1] = {0};
    bool errors = lua_toboolean(L, 3);
    for (int i = 0; lua_rawgeti(L, 1, i + 1), !lua_isnil(L, -1); i++, lua_pop(L, 1)) {
        luaL_argcheck(L, i < MOST_WORDS && lua_type(L, -1) == LUA_TSTRING, 1, "not a command");
        words[i] = lua_tostring(L, -1);
    }
    if (!words[0]) return luaL_argerror(L, 1, "not a command");
    tsl_process *child = lua_newuserdata(L, sizeof *child);
    *child = (tsl_process){0};
    set_metatable(L, "tousle.process", methods);
    int error = tsl_os_spawn(child, words, folder, errors);
    return error ? luaL_error(L, "%s cannot be started: %s", words[0], tsl_os_error(error)) : 1;
}

// poll(processes, seconds): the index of one that has output or has ended, or nil after that long.
static int l_poll(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    double seconds = luaL_checknumber(L, 2);
    const tsl_process *children[TSL_MOST_POLLED];
    int count = 0;
    for (; lua_rawgeti(L, 1, count + 1), !lua_isnil(L, -1); count++, lua_pop(L, 1)) {
        luaL_argcheck(L, count < TSL_MOST_POLLED, 1, "too many processes");
        children[count] = luaL_checkudata(L, -1, "tousle.process");
    }
    int first = tsl_os_poll(children, count, seconds);
    if (first < 0) return 0;
    lua_pushinteger(L, first + 1);
    return 1;
}

static int lock_release(lua_State *L) {
    tsl_os_close(luaL_checkudata(L, 1, "tousle.lock"));
    return 0;
}

// lock(path, slot, [shared]): takes one of a file's numbered locks, which the system releases if
// the process dies. Returns it; or false if another holds it; or nil if there are no locks here.
static int l_lock(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"release", lock_release}, {"__gc", lock_release}, {NULL, NULL}};
    const char *path = luaL_checkstring(L, 1);
    uint64_t slot = (uint64_t)luaL_checknumber(L, 2);
    bool shared = lua_toboolean(L, 3);
    tsl_handle *file = lua_newuserdata(L, sizeof *file);
    *file = TSL_NO_HANDLE;
    set_metatable(L, "tousle.lock", methods);
    int error = tsl_os_lock(path, slot, shared, file);
    if (error) lua_pushboolean(L, false);
    return !error || error == EAGAIN;
}

// real_path(path): the absolute path of something that exists, with no links in it; or nil.
static int l_real_path(lua_State *L) {
    char path[TSL_PATH_SIZE];
    if (tsl_os_real_path(luaL_checkstring(L, 1), path)) return 0;
    lua_pushstring(L, path);
    return 1;
}

// program(): the real path of the program that is running.
static int l_program(lua_State *L) {
    char path[TSL_PATH_SIZE];
    int error = tsl_os_program(path);
    if (error) return luaL_error(L, "this program cannot be found: %s", tsl_os_error(error));
    lua_pushstring(L, path);
    return 1;
}

EXPORTS(EXPORT(program), EXPORT(spawn), EXPORT(poll), EXPORT(lock), EXPORT(real_path))
