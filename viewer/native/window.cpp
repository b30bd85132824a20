// The window, or a context without one, and its input. Lua and ImGui measure in points, which are
// `scale` pixels each.
//
// Events wait in a queue, and a frame takes them only up to the next press or release. So a quick
// click or drag arrives whole and in order however slowly frames are drawn.
#include "native.h"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <cstdio>
#include <deque>
#include <string>

int live_context;

namespace {

struct Event {
    enum { MOVE, BUTTON, WHEEL, KEY, TEXT, OTHER } kind;
    int code, action, mods;
    double x, y;
};

GLFWwindow *window;
std::deque<Event> events;
std::string dropped; // the path of a file, until a frame takes it
GLFWcursor *pointers[5];
int contexts, pixels[2], pointing;
bool shown;
float scale = 1;
char failure[256];

void note(const Event &event) { events.push_back(event); }

void listen() {
    glfwSetCursorPosCallback(window, [](GLFWwindow *, double x, double y) {
        int across, units;
        glfwGetFramebufferSize(window, &across, nullptr),
            glfwGetWindowSize(window, &units, nullptr);
        double factor = units ? (double)across / units / scale : 1;
        note({Event::MOVE, 0, 0, 0, x * factor, y * factor});
    });
    glfwSetMouseButtonCallback(window, [](GLFWwindow *, int button, int action, int mods) {
        if (button < 3) note({Event::BUTTON, button, action, mods, 0, 0});
    });
    glfwSetScrollCallback(window, [](GLFWwindow *, double x, double y) {
        note({Event::WHEEL, 0, 0, 0, x, y});
    });
    glfwSetKeyCallback(window, [](GLFWwindow *, int key, int, int action, int mods) {
        if (key >= 0) note({Event::KEY, key, action, mods, 0, 0});
    });
    glfwSetCharCallback(window, [](GLFWwindow *, unsigned code) {
        note({Event::TEXT, (int)code, 0, 0, 0, 0});
    });
    glfwSetDropCallback(window, [](GLFWwindow *, int count, const char **paths) {
        if (count > 0) dropped = paths[0], note({Event::OTHER, 0, 0, 0, 0, 0});
    });
    glfwSetWindowRefreshCallback(window, [](GLFWwindow *) { note({Event::OTHER, 0, 0, 0, 0, 0}); });
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow *, int, int) {
        note({Event::OTHER, 0, 0, 0, 0, 0});
    });
#if IMGUI_VERSION_NUM >= 19110
    ImGuiPlatformIO &io = ImGui::GetPlatformIO();
    auto &copy = io.Platform_SetClipboardTextFn;
    auto &paste = io.Platform_GetClipboardTextFn;
#else
    ImGuiIO &io = ImGui::GetIO();
    auto &copy = io.SetClipboardTextFn;
    auto &paste = io.GetClipboardTextFn;
#endif
    copy = [](auto *, const char *text) { glfwSetClipboardString(window, text); };
    paste = [](auto *) { return glfwGetClipboardString(window); };
}

#if IMGUI_VERSION_NUM < 18700
constexpr ImGuiKey ImGuiKey_KeypadEnter = ImGuiKey_KeyPadEnter;
#endif

const struct {
    int key;
    const char *name;
    ImGuiKey known;
} KEYS[] = {
    {GLFW_KEY_TAB, "tab", ImGuiKey_Tab},
    {GLFW_KEY_LEFT, "left", ImGuiKey_LeftArrow},
    {GLFW_KEY_RIGHT, "right", ImGuiKey_RightArrow},
    {GLFW_KEY_UP, "up", ImGuiKey_UpArrow},
    {GLFW_KEY_DOWN, "down", ImGuiKey_DownArrow},
    {GLFW_KEY_HOME, "home", ImGuiKey_Home},
    {GLFW_KEY_END, "end", ImGuiKey_End},
    {GLFW_KEY_DELETE, "delete", ImGuiKey_Delete},
    {GLFW_KEY_BACKSPACE, "backspace", ImGuiKey_Backspace},
    {GLFW_KEY_SPACE, "space", ImGuiKey_Space},
    {GLFW_KEY_ENTER, "enter", ImGuiKey_Enter},
    {GLFW_KEY_KP_ENTER, "enter", ImGuiKey_KeypadEnter},
    {GLFW_KEY_ESCAPE, "escape", ImGuiKey_Escape},
    {GLFW_KEY_A, nullptr, ImGuiKey_A},
    {GLFW_KEY_C, nullptr, ImGuiKey_C},
    {GLFW_KEY_V, nullptr, ImGuiKey_V},
    {GLFW_KEY_X, nullptr, ImGuiKey_X},
    {GLFW_KEY_Y, nullptr, ImGuiKey_Y},
    {GLFW_KEY_Z, nullptr, ImGuiKey_Z},
};

// Appends a name such as "ctrl+z" to the list on top of the stack.
void add_key(lua_State *L, const Event &event) {
    char own[16];
    const char *name = glfwGetKeyName(event.code, 0);
    for (const auto &entry : KEYS)
        if (entry.key == event.code && entry.name) name = entry.name;
    if (event.code >= GLFW_KEY_F1 && event.code <= GLFW_KEY_F12)
        snprintf(own, sizeof own, "f%d", event.code - GLFW_KEY_F1 + 1), name = own;
    // Windows reports AltGr, with which many keyboards type letters, as Ctrl and Alt together.
    if (!name || (event.mods & GLFW_MOD_CONTROL && event.mods & GLFW_MOD_ALT)) return;
    lua_pushfstring(L, "%s%s%s", event.mods & (GLFW_MOD_CONTROL | GLFW_MOD_SUPER) ? "ctrl+" : "",
                    event.mods & GLFW_MOD_SHIFT ? "shift+" : "", name);
    lua_rawseti(L, -2, (int)lua_rawlen(L, -2) + 1);
}

// A modifier's own event reports the state before it on some systems and after it on others.
int modifiers(const Event &event) {
    static const int bits[] = {GLFW_MOD_SHIFT, GLFW_MOD_CONTROL, GLFW_MOD_ALT, GLFW_MOD_SUPER};
    int index = event.code - GLFW_KEY_LEFT_SHIFT;
    if (event.kind != Event::KEY || index < 0 || index >= 8) return event.mods;
    return event.action ? event.mods | bits[index % 4] : event.mods & ~bits[index % 4];
}

// Gives ImGui one event. A key is down for one frame, and each repeat is a press of its own: a slow
// frame must not look like a held key. ImGui 1.87 replaced input fields by a queue.
#if IMGUI_VERSION_NUM >= 18700
void prepare_input(ImGuiIO &io) { io.ConfigInputTrickleEventQueue = false; }

void release_keys(ImGuiIO &io) {
    for (const auto &entry : KEYS) {
        ImGuiKeyData &key = *ImGui::GetKeyData(entry.known);
        key.Down = false, key.DownDuration = -1;
    }
}

void feed(ImGuiIO &io, const Event &event, bool command) {
    if (event.kind == Event::BUTTON || event.kind == Event::KEY) {
        int mods = modifiers(event);
        io.AddKeyEvent(ImGuiMod_Shift, mods & GLFW_MOD_SHIFT);
        io.AddKeyEvent(ImGuiMod_Ctrl, mods & GLFW_MOD_CONTROL);
        io.AddKeyEvent(ImGuiMod_Alt, mods & GLFW_MOD_ALT);
        io.AddKeyEvent(ImGuiMod_Super, mods & GLFW_MOD_SUPER);
    }
    if (event.kind == Event::MOVE) io.AddMousePosEvent((float)event.x, (float)event.y);
    if (event.kind == Event::BUTTON) io.AddMouseButtonEvent(event.code, event.action);
    if (event.kind == Event::WHEEL) io.AddMouseWheelEvent(0, (float)event.y);
    for (const auto &entry : KEYS)
        if (command && entry.key == event.code) io.AddKeyEvent(entry.known, true);
}
#else
void prepare_input(ImGuiIO &io) {
    for (const auto &entry : KEYS) io.KeyMap[entry.known] = entry.key;
}

void release_keys(ImGuiIO &io) {
    for (bool &down : io.KeysDown) down = false;
}

void feed(ImGuiIO &io, const Event &event, bool command) {
    if (event.kind == Event::BUTTON || event.kind == Event::KEY) {
        int mods = modifiers(event);
        io.KeyShift = mods & GLFW_MOD_SHIFT, io.KeyCtrl = mods & GLFW_MOD_CONTROL;
        io.KeyAlt = mods & GLFW_MOD_ALT, io.KeySuper = mods & GLFW_MOD_SUPER;
    }
    if (event.kind == Event::MOVE) io.MousePos = {(float)event.x, (float)event.y};
    if (event.kind == Event::BUTTON) io.MouseDown[event.code] = event.action;
    if (event.kind == Event::WHEEL) io.MouseWheel += (float)event.y;
    if (command) io.KeysDown[event.code] = true, io.KeysDownDuration[event.code] = -1;
}
#endif

// Gives ImGui this frame's events, and lists the keys pressed on top of the stack.
void take_events(lua_State *L) {
    ImGuiIO &io = ImGui::GetIO();
    for (bool moved = false, typed = false; !events.empty();) {
        Event event = events.front();
        bool command = event.kind == Event::KEY && event.action &&
                       (event.code >= GLFW_KEY_ESCAPE || event.mods & ~GLFW_MOD_SHIFT);
        if ((moved && event.kind != Event::MOVE) || (typed && command)) return;
        events.pop_front();
        feed(io, event, command);
        if (event.kind == Event::MOVE) moved = true;
        if (event.kind == Event::TEXT) io.AddInputCharacter((unsigned)event.code), typed = true;
        if (event.kind == Event::KEY && event.action) add_key(L, event);
        if (event.kind == Event::BUTTON || command) return;
    }
}

// At a laptop's usual scale, the window would reach past the edges of its screen.
void fit_screen() {
    int width, height, room_across = 0, room_down = 0;
    glfwGetWindowSize(window, &width, &height);
    if (GLFWmonitor *monitor = glfwGetPrimaryMonitor())
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room_across, &room_down);
    if (room_down && (width > room_across || height > room_down)) glfwMaximizeWindow(window);
}

const char *open_glfw(const char *title, bool own_scale) {
    glfwSetErrorCallback(
        [](int, const char *text) { snprintf(failure, sizeof failure, "%s", text); });
    if (!glfwInit()) return failure;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3), glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, true), glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0), glfwWindowHint(GLFW_SCALE_TO_MONITOR, !own_scale);
    glfwWindowHint(GLFW_VISIBLE, title != nullptr), glfwWindowHint(GLFW_FOCUS_ON_SHOW, false);
    window = glfwCreateWindow(pixels[0], pixels[1], title ? title : "", nullptr, nullptr);
    if (!window) return glfwTerminate(), failure;
    glfwMakeContextCurrent(window), glfwSwapInterval(1);
    if (!own_scale) glfwGetWindowContentScale(window, &scale, nullptr), fit_screen();
    return nullptr;
}

// The list at index 5 has a path or false for each font. The last is twice as large.
void load_fonts(lua_State *L) {
    static const ImWchar letters[] = {0x20, 0x24f, 0x370, 0x4ff, 0x2010, 0x2026, 0};
    ImGuiIO &io = ImGui::GetIO();
    // From 1.92, ImGui draws letters at the display's density by itself.
    float density = IMGUI_VERSION_NUM >= 19200 ? 1 : scale;
    for (int i = 1; i <= FONTS; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 5, i);
        ImFontConfig config;
        float size = i == FONTS ? 2 * density : density;
        config.SizePixels = 13 * size;
        if (lua_isstring(L, -1))
            io.Fonts->AddFontFromFileTTF(lua_tostring(L, -1), 14.5f * size, nullptr, letters);
        else
            io.Fonts->AddFontDefault(&config);
    }
#if IMGUI_VERSION_NUM < 19200
    io.FontGlobalScale = 1 / density;
#endif
}

// open(title, width, height, scale, fonts): with no title nothing is shown, and no display needed.
// A scale of 0 is the monitor's. Returns true, or false and why not.
int open(lua_State *L) {
    const char *title = luaL_optstring(L, 1, nullptr);
    luaL_checktype(L, 5, LUA_TTABLE);
    if (live_context) luaL_error(L, "the window is open already");
    bool own_scale = number(L, 4) > 0 || !title;
    scale = number(L, 4) > 0 ? number(L, 4) : 1;
    for (int i = 0; i < 2; i++) pixels[i] = (int)(number(L, 2 + i) * scale);
    const char *why = title ? open_glfw(title, own_scale) : open_without_display();
    if (why && title) return results(L, false, why);
    if (why && open_glfw(nullptr, true)) return results(L, false, *why ? why : failure);
    live_context = ++contexts;
    GLuint vertices;
    glGenVertexArrays(1, &vertices), glBindVertexArray(vertices);
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    prepare_input(io);
    load_fonts(L);
    ImGui_ImplOpenGL3_Init("#version 330 core");
    shown = title;
    if (shown) listen();
    return results(L, true);
}

int close(lua_State *L) {
    if (!live_context) return 0;
    ImGui_ImplOpenGL3_Shutdown(), ImGui::DestroyContext();
    if (window) glfwTerminate();
    close_without_display();
    window = nullptr, live_context = 0;
    for (GLFWcursor *&made : pointers) made = nullptr;
    events.clear(), pointing = 0;
    return 0;
}

// wait(seconds): returns whether there are events, and whether the user has closed the window.
int wait(lua_State *L) {
    double seconds = luaL_checknumber(L, 1);
    if (window) events.empty() && seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
    return results(L, !events.empty(), window && glfwWindowShouldClose(window));
}

// begin_frame(seconds since the last): returns the state of the window, mouse and keys.
int begin_frame(lua_State *L) {
    if (!live_context) luaL_error(L, "the window is not open");
    ImGuiIO &io = ImGui::GetIO();
    int width = 0, height = 0;
    if (shown) glfwGetFramebufferSize(window, &width, &height);
    if (width && height) pixels[0] = width, pixels[1] = height; // a minimised window may have none
    io.DisplaySize = {(float)pixels[0] / scale, (float)pixels[1] / scale};
    io.DisplayFramebufferScale = {scale, scale};
    io.DeltaTime = ImMax(number(L, 1), 1e-4f);
    release_keys(io);
    lua_newtable(L);
    lua_newtable(L), take_events(L), lua_setfield(L, -2, "keys");
    ImGui_ImplOpenGL3_NewFrame(), ImGui::NewFrame();
    set(L, "wheel", io.MouseWheel), set(L, "more", !events.empty());
    set(L, "width", io.DisplaySize.x), set(L, "height", io.DisplaySize.y), set(L, "scale", scale);
    set(L, "x", io.MousePos.x), set(L, "y", io.MousePos.y);
    set(L, "dx", io.MouseDelta.x), set(L, "dy", io.MouseDelta.y);
    set(L, "left", io.MouseDown[0]), set(L, "right", io.MouseDown[1]);
    set(L, "middle", io.MouseDown[2]), set(L, "shift", io.KeyShift);
    set(L, "ctrl", io.KeyCtrl), set(L, "alt", io.KeyAlt), set(L, "typing", io.WantTextInput);
    if (!dropped.empty()) set(L, "dropped", dropped.c_str()), dropped.clear();
    return 1;
}

// pointer(shape): of the mouse.
int pointer(lua_State *L) {
    static const char *const names[] = {"arrow", "cross", "hand", "across", "down", nullptr};
    static const int shapes[] = {GLFW_ARROW_CURSOR, GLFW_CROSSHAIR_CURSOR, GLFW_HAND_CURSOR,
                                 GLFW_HRESIZE_CURSOR, GLFW_VRESIZE_CURSOR};
    int shape = luaL_checkoption(L, 1, "arrow", names);
    if (!window || shape == pointing) return 0;
    if (!pointers[shape]) pointers[shape] = glfwCreateStandardCursor(shapes[shape]);
    glfwSetCursor(window, pointers[pointing = shape]);
    return 0;
}

int title(lua_State *L) {
    const char *text = luaL_checkstring(L, 1);
    if (window) glfwSetWindowTitle(window, text);
    return 0;
}

// Closes whatever a panel that failed has left open.
int recover(lua_State *L) {
    ImGuiContext &gui = *ImGui::GetCurrentContext();
#if IMGUI_VERSION_NUM >= 19130
    ImGuiIO &io = gui.IO;
    io.ConfigErrorRecoveryEnableAssert = io.ConfigErrorRecoveryEnableTooltip = false;
    io.ConfigErrorRecoveryEnableDebugLog = false;
    gui.ErrorCallback = [](ImGuiContext *, void *, const char *) {};
    ImGui::ErrorRecoveryTryToRecoverState(&gui.StackSizesInNewFrame);
#else
    while (gui.CurrentWindowStack.Size > 1) {
        ImGui::ErrorCheckEndWindowRecover(nullptr);
        while (gui.FontStack.Size) ImGui::PopFont();
        ImGuiWindowFlags flags = gui.CurrentWindow->Flags;
        flags &ImGuiWindowFlags_ChildWindow ? ImGui::EndChild() : ImGui::End();
    }
    ImGui::ErrorCheckEndWindowRecover(nullptr);
    while (gui.FontStack.Size) ImGui::PopFont();
#endif
    return 0;
}

// end_frame([target]): draws the widgets, and shows them unless they go to a target.
int end_frame(lua_State *L) {
    recover(L);
    ImGui::Render();
    bind_target(L, 1);
    glDisable(GL_SCISSOR_TEST), glClearColor(0, 0, 0, 1), glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    if (window && !lua_toboolean(L, 1)) glfwSwapBuffers(window);
    return 0;
}

} // namespace

void open_window(lua_State *L) {
    static const luaL_Reg functions[] = {{"open", open},       {"close", close},
                                         {"wait", wait},       {"begin_frame", begin_frame},
                                         {"recover", recover}, {"end_frame", end_frame},
                                         {"pointer", pointer}, {"title", title},
                                         {nullptr, nullptr}};
    lua_newtable(L);
    luaL_setfuncs(L, functions, 0);
}

extern "C" __attribute__((visibility("default"))) int luaopen_tousle_viewer(lua_State *L) {
    lua_newtable(L);
    open_gl(L), lua_setfield(L, -2, "gl");
    open_ui(L), lua_setfield(L, -2, "ui");
    open_window(L), lua_setfield(L, -2, "window");
    return 1;
}
