// The viewer's native module: a window, a little OpenGL and Dear ImGui, for Lua to arrange.
// Lua errors jump over these frames, so nothing here may own an object with a destructor.
#pragma once

#include <epoxy/gl.h>
#include <imgui.h>
#include <lua.hpp>

#if IMGUI_VERSION_NUM < 18600 || IMGUI_VERSION_NUM >= 19300
#error "The viewer needs Dear ImGui 1.86 to 1.92. Install one of those, or run 'make VIEWER=0'."
#endif

// Counts the contexts opened, and is 0 while there is none: older objects have gone with theirs.
extern int live_context;

void open_gl(lua_State *L);
void open_ui(lua_State *L);
void open_window(lua_State *L);

// Makes a context that needs no display. Returns null, or else why not, which is empty where the
// system has no such contexts; a hidden window is then tried.
const char *open_without_display();
void close_without_display();

GLuint check_texture(lua_State *L, int index);
void bind_target(lua_State *L, int index); // nil is the window

// The fonts, in the order of their names in ui.cpp.
enum { FONTS = 4 };

inline float number(lua_State *L, int index) { return (float)luaL_checknumber(L, index); }
inline float number(lua_State *L, int index, double absent) {
    return (float)luaL_optnumber(L, index, absent);
}
inline int integer(lua_State *L, int index) { return (int)luaL_checknumber(L, index); }

inline void push(lua_State *L, bool value) { lua_pushboolean(L, value); }
inline void push(lua_State *L, int value) { lua_pushinteger(L, value); }
inline void push(lua_State *L, double value) { lua_pushnumber(L, value); }
inline void push(lua_State *L, const char *value) { lua_pushstring(L, value); }

template <typename... Values> int results(lua_State *L, Values... values) {
    (push(L, values), ...);
    return sizeof...(values);
}

template <typename Value> void set(lua_State *L, const char *key, Value value) {
    push(L, value);
    lua_setfield(L, -2, key);
}
