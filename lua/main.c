// The `tousle` command: a Lua interpreter with the core built in, which runs tousle.cli.
#include "bind/bind.h"

#include "base/platform.h"

#include <lualib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 64 }; // for the names that follow a folder's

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

#if LUA_VERSION_NUM == 501
#define LUA_FOLDER "lua/5.1"
#else
#define LUA_FOLDER "lua/5.4"
#endif

// Finds the nearest folder above the program that is a checkout or an installation's prefix, and
// returns where the library is under it.
static const char *find_library(char folder[TSL_PATH_SIZE + ROOM]) {
    static const char *const places[] = {"/lua", "/share/" LUA_FOLDER};
    if (tsl_os_program(folder)) return NULL;
    for (char *slash; (slash = strrchr(folder, '/'));) {
        for (size_t i = 0; i < TSL_COUNT(places); i++) {
            snprintf(slash, ROOM, "%s/tousle/init.lua", places[i]);
            bool found = !tsl_os_stat(folder, &(tsl_file_facts){0});
            *slash = 0;
            if (found) return places[i];
        }
    }
    return NULL;
}

static int run(lua_State *L) {
    char **arguments = lua_touserdata(L, 1), top[TSL_PATH_SIZE + ROOM];
    const char *place = find_library(top);
    if (!place)
        luaL_error(L, "cannot find its Lua library above the program; link to the program in place "
                      "of copying it");
    luaL_openlibs(L);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "cpath");
    lua_pushfstring(L, "%s/lib/" LUA_FOLDER "/?%s;%s", top, tsl_os_module_suffix,
                    lua_tostring(L, -1));
    lua_setfield(L, -3, "cpath");
    lua_getfield(L, -2, "path");
    lua_pushfstring(L, "%s%s/?.lua;%s%s/?/init.lua;%s", top, place, top, place,
                    lua_tostring(L, -1));
    lua_setfield(L, -4, "path");
    lua_pop(L, 2);
    lua_getfield(L, -1, "preload");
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

// Output that was lost fails the command, however it ends.
static void check_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return;
    fputs("tousle: standard output cannot be written; is it closed, or its disk full?\n", stderr);
    fflush(NULL);
    _Exit(1);
}

int main(int count, char **arguments) {
    tsl_fbx_serve(arguments);
    tsl_os_start();
    atexit(check_output);
    state = luaL_newstate();
    if (!state) return 1;
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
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
