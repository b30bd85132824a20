// Runs a Lua file on Windows, as stock Lua would, with the core built in. The module `windows` has
// what only the specs need.
#include "bind/bind.h"

#include "base/platform/shared_windows.h"

#include <lualib.h>
#include <stdlib.h>

// set_variable(name, [value]), for the programs that are started afterwards.
static int l_set_variable(lua_State *L) {
    SetEnvironmentVariableA(luaL_checkstring(L, 1), luaL_optstring(L, 2, NULL));
    return 0;
}

static HANDLE open_file(lua_State *L, DWORD access, DWORD sharing) {
    tsl_wide_path path;
    HANDLE file = CreateFileW(tsl_widen_path(luaL_checkstring(L, 1), path), access, sharing, NULL,
                              OPEN_EXISTING, 0, NULL);
    luaL_argcheck(L, file != INVALID_HANDLE_VALUE, 1, "cannot be opened");
    return file;
}

// send_errors_to([path]), likewise. With no path they go to our own again.
static int l_send_errors_to(lua_State *L) {
    static HANDLE own;
    if (lua_isstring(L, 1)) {
        own = GetStdHandle(STD_ERROR_HANDLE);
        SetStdHandle(
            STD_ERROR_HANDLE,
            open_file(L, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE));
    } else {
        CloseHandle(GetStdHandle(STD_ERROR_HANDLE));
        SetStdHandle(STD_ERROR_HANDLE, own);
    }
    return 0;
}

static int l_end_input(lua_State *L) {
    tsl_os_close(&((tsl_process *)luaL_checkudata(L, 1, "tousle.process"))->input);
    return 0;
}

// hold(path, [readable]): opens a file as most programs do, so that it cannot be changed meanwhile.
static int l_hold(lua_State *L) {
    lua_pushlightuserdata(L, open_file(L, GENERIC_READ, lua_toboolean(L, 2) ? FILE_SHARE_READ : 0));
    return 1;
}

static DWORD WINAPI close_soon(void *file) {
    Sleep(200);
    return CloseHandle(file);
}

// let_go(held, [soon]): now, or in a moment.
static int l_let_go(lua_State *L) {
    HANDLE file = lua_touserdata(L, 1);
    CloseHandle(lua_toboolean(L, 2) ? CreateThread(NULL, 0, close_soon, file, 0, NULL) : file);
    return 0;
}

static int open_windows(lua_State *L) {
    static const luaL_Reg functions[] = {EXPORT(set_variable), EXPORT(send_errors_to),
                                         EXPORT(end_input),    EXPORT(hold),
                                         EXPORT(let_go),       {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

int main(int count, char **arguments) {
    tsl_fbx_serve(arguments);
    tsl_os_start();
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "tousle.core", luaopen_tousle_core, false);
    luaL_requiref(L, "windows", open_windows, false);
    lua_newtable(L);
    for (int i = 1; i < count; i++) {
        lua_pushstring(L, arguments[i]);
        lua_rawseti(L, -2, i - 1);
    }
    lua_setglobal(L, "arg");
    bool failed = count < 2 || luaL_dofile(L, arguments[1]);
    if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed;
}
