// The `tousle` command: a Lua interpreter with the core built in, which runs tousle.cli.
#include "bind/bind.h"

#include <limits.h>
#include <lualib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static lua_State *state;

static void stop_script(lua_State *L, lua_Debug *unused) {
    lua_sethook(L, NULL, 0, 0);
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

// Stops the work in hand, so that temporary files are removed. A second signal ends the process.
static void on_signal(int number) {
    signal(number, SIG_DFL);
    lua_State *task = bind_interrupt();
    lua_sethook(task ? task : state, stop_script, LUA_MASKCOUNT,
                1000); // NOLINT: Lua allows this in a handler
}

// The library is in the nearest folder above the program that has lua/tousle in it.
static bool find_library(char *folder, size_t size) {
    ssize_t length = readlink("/proc/self/exe", folder, size - 32);
    folder[TSL_MAX(length, 0)] = 0;
    for (char *slash; (slash = strrchr(folder, '/')); *slash = 0) {
        snprintf(slash, 32, "/lua/tousle/init.lua");
        if (access(folder, R_OK) != 0) continue;
        slash[strlen("/lua")] = 0;
        return true;
    }
    return false;
}

static int run(lua_State *L) {
    char **arguments = lua_touserdata(L, 1), library[PATH_MAX];
    if (!find_library(library, sizeof library))
        luaL_error(
            L,
            "cannot find lua/tousle above the program; link to the program in place of copying it");
    luaL_openlibs(L);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "path");
    lua_pushfstring(L, "%s/?.lua;%s/?/init.lua;%s", library, library, lua_tostring(L, -1));
    lua_setfield(L, -3, "path");
    lua_getfield(L, -2, "preload");
    lua_pushcfunction(L, luaopen_tousle_core);
    lua_setfield(L, -2, "tousle.core");

    lua_getglobal(L, "require");
    lua_pushliteral(L, "tousle.cli");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, "main");
    lua_newtable(L);
    for (int i = 1; arguments[i]; i++) {
        lua_pushstring(L, arguments[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

int main(int count, char **arguments) {
    state = luaL_newstate();
    if (!state) return 1;
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    signal(SIGXFSZ, SIG_IGN); // a file size limit then shows as a failed write
    lua_pushcfunction(state, run);
    lua_pushlightuserdata(state, arguments);
    bool failed = lua_pcall(state, 1, 1, 0) != 0;
    if (failed) fprintf(stderr, "tousle: %s\n", lua_tostring(state, -1));
    int status = failed ? 1 : (int)lua_tointeger(state, -1);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    lua_close(state);
    return status;
}
