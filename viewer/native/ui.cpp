// Dear ImGui's widgets and drawing, as the Lua table `ui`. Colours are 0xRRGGBBAA. A widget that
// edits a value returns the new one, or nil if the user has not changed it.
#include "native.h"

#include <imgui_internal.h>

#include <cmath>
#include <cstdio>
#include <cstring>

using namespace ImGui;

namespace {

const char *text(lua_State *L, int index) { return luaL_checkstring(L, index); }
ImVec2 point(lua_State *L, int index) { return {number(L, index), number(L, index + 1)}; }
ImVec2 extent(lua_State *L, int index) { return {number(L, index, 0), number(L, index + 1, 0)}; }
ImU32 color(lua_State *L, int index) {
    return __builtin_bswap32((ImU32)luaL_checknumber(L, index));
}
ImDrawList *canvas() { return GetWindowDrawList(); }

// A number is shown with a unit, and never through a format of the caller's.
const char *format(lua_State *L, int index) {
    static char made[64];
    int length = snprintf(made, sizeof made, "%%.%df", ImClamp(integer(L, index), 0, 9));
    for (const char *unit = luaL_optstring(L, index + 1, ""); *unit && length < 60; unit++) {
        if (*unit == '%') made[length++] = '%';
        made[length++] = *unit;
    }
    made[length] = 0;
    return made;
}

int style_color(lua_State *L, int index) {
    for (int i = 0; i < ImGuiCol_COUNT; i++)
        if (strcmp(GetStyleColorName(i), text(L, index)) == 0) return i;
    return luaL_error(L, "ImGui has no colour '%s'", text(L, index));
}

// theme(colors): by ImGui's names for them.
int theme(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ImGuiStyle &style = GetStyle();
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1))
        style.Colors[style_color(L, -2)] = ColorConvertU32ToFloat4(color(L, -1));
    style.WindowBorderSize = 0, style.WindowMinSize = {1, 1};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
    style.FramePadding = {8, 4}, style.ItemSpacing = {6, 6}, style.WindowPadding = {10, 8};
    style.ScrollbarSize = 9, style.GrabMinSize = 1;
    return 0;
}

// window(id, x, y, width, height[, kind]): a "panel", a "bar" that never scrolls, the "view" behind
// all others, a "note" that floats over them and is as tall as its contents, or a clear "veil" that
// comes before them all.
int window(lua_State *L) {
    enum { PANEL, BAR, VIEW, NOTE, VEIL };
    static const char *const kinds[] = {"panel", "bar", "view", "note", "veil", nullptr};
    int kind = luaL_checkoption(L, 6, "panel", kinds);
    const char *id = text(L, 1);
    luaL_argcheck(L, *id, 1, "empty");
    ImVec2 at = point(L, 2), size = point(L, 4);
    bool clear = kind == VIEW || kind == VEIL;
    ImGuiWindowFlags flags =
        ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove;
    if (kind != VEIL) flags |= ImGuiWindowFlags_NoFocusOnAppearing;
    if (kind != PANEL) flags |= ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;
    if (clear) flags |= ImGuiWindowFlags_NoBackground;
    if (kind == NOTE) flags |= ImGuiWindowFlags_AlwaysAutoResize;
    if (kind < NOTE) flags |= ImGuiWindowFlags_NoBringToFrontOnFocus;
    SetNextWindowPos(at), SetNextWindowSize(size);
    PushStyleVar(ImGuiStyleVar_WindowPadding, clear ? ImVec2() : GetStyle().WindowPadding);
    PushStyleVar(ImGuiStyleVar_WindowRounding, kind == NOTE ? 6.f : 0.f);
    PushStyleVar(ImGuiStyleVar_WindowBorderSize, kind == NOTE ? 1.f : 0.f);
    PushStyleColor(ImGuiCol_WindowBg,
                   GetColorU32(kind == NOTE ? ImGuiCol_PopupBg : ImGuiCol_WindowBg));
    Begin(id, nullptr, flags);
    PopStyleVar(3), PopStyleColor();
    return 0;
}

// Takes whether a popup has been begun, and lets Esc close it.
bool escapable(bool open) {
#if IMGUI_VERSION_NUM >= 18700
    if (open && IsKeyPressed(ImGuiKey_Escape)) CloseCurrentPopup();
#else
    if (open && IsKeyPressedMap(ImGuiKey_Escape)) CloseCurrentPopup();
#endif
    return open;
}

// popup(id[, x, y]): whether it is open. It appears at the mouse, unless it is given a place.
int popup(lua_State *L) {
    const char *id = text(L, 1);
    if (!lua_isnoneornil(L, 2)) SetNextWindowPos(point(L, 2));
    return results(L, escapable(BeginPopup(id)));
}

// text(text[, color, wrap])
int show_text(lua_State *L) {
    const char *shown = text(L, 1);
    PushStyleColor(ImGuiCol_Text, lua_toboolean(L, 2) ? color(L, 2) : GetColorU32(ImGuiCol_Text));
    PushTextWrapPos(lua_toboolean(L, 3) ? 0.f : -1.f);
    TextUnformatted(shown);
    PopTextWrapPos(), PopStyleColor();
    return 0;
}

// tip(text): for the last widget, once the mouse has rested on it.
int tip(lua_State *L) {
    const char *shown = text(L, 1);
    if (!IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || IsAnyMouseDown()) return 0;
    if (GImGui->HoveredId && GImGui->HoveredIdTimer < 0.5f) return 0;
    BeginTooltip(), PushTextWrapPos(320), TextUnformatted(shown), PopTextWrapPos(), EndTooltip();
    return 0;
}

// button(label[, lit, width])
int button(lua_State *L) {
    const char *label = text(L, 1);
    ImVec2 size = {number(L, 3, 0), 0};
    bool lit = lua_toboolean(L, 2);
    PushStyleColor(ImGuiCol_Button, GetColorU32(lit ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    PushStyleColor(ImGuiCol_ButtonHovered,
                   GetColorU32(lit ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
    bool pressed = Button(label, size);
    PopStyleColor(2);
    return results(L, pressed);
}

int checkbox(lua_State *L) {
    bool value = lua_toboolean(L, 2);
    return Checkbox(text(L, 1), &value) ? results(L, value) : 0;
}

// slider(id, value, low, high, decimals[, unit, kind]): with Ctrl, a click lets any number be
// typed. A "log" slider needs a `low` above 0. A "clear" one shows what has been drawn under it.
int slider(lua_State *L) {
    enum { PLAIN, LOG, CLEAR };
    static const char *const kinds[] = {"plain", "log", "clear", nullptr};
    int kind = luaL_checkoption(L, 7, "plain", kinds);
    double value = luaL_checknumber(L, 2), low = number(L, 3), high = number(L, 4);
    const char *id = text(L, 1), *shown = format(L, 5);
    // A bar fills up to the value, since a handle would hide the digits.
    ImVec2 at = GetCursorScreenPos(), size = {CalcItemWidth(), GetFrameHeight()};
    double share =
        kind == LOG ? log(ImMax(value, low) / low) / log(high / low) : (value - low) / (high - low);
    float filled = high > low ? size.x * ImSaturate((float)share) : 0;
    if (kind != CLEAR) {
        canvas()->AddRectFilled(at, {at.x + size.x, at.y + size.y}, GetColorU32(ImGuiCol_FrameBg),
                                4);
        canvas()->AddRectFilled(at, {at.x + filled, at.y + size.y},
                                GetColorU32(ImGuiCol_PlotHistogram), 4);
    }
    PushStyleColor(ImGuiCol_FrameBg, 0), PushStyleColor(ImGuiCol_FrameBgHovered, 0x12ffffff);
    PushStyleColor(ImGuiCol_FrameBgActive, 0x1cffffff);
    bool changed = SliderScalar(id, ImGuiDataType_Double, &value, &low, &high, shown,
                                kind == LOG ? ImGuiSliderFlags_Logarithmic : 0);
    PopStyleColor(3);
    bool typing = TempInputIsActive(GetItemID());
    // Typed digits count once they are all there.
    static double typed;
    static ImGuiID pending;
    if (typing && changed) typed = value, pending = GetItemID();
    if (pending == GetItemID() && !IsItemActive()) return pending = 0, results(L, typed);
    return changed && !typing ? results(L, value) : 0;
}

// drag(id, value, speed, decimals[, unit])
int drag(lua_State *L) {
    double value = luaL_checknumber(L, 2);
    bool changed = DragScalar(text(L, 1), ImGuiDataType_Double, &value, number(L, 3), nullptr,
                              nullptr, format(L, 4));
    return changed ? results(L, value) : 0;
}

// picker(id, red, green, blue): of a colour in sRGB, each from 0 to 1.
int picker(lua_State *L) {
    float parts[3] = {number(L, 2), number(L, 3), number(L, 4)};
    bool changed =
        ColorPicker3(text(L, 1), parts,
                     ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_DisplayHex |
                         ImGuiColorEditFlags_NoSmallPreview | ImGuiColorEditFlags_NoOptions);
    return changed ? results(L, parts[0], parts[1], parts[2]) : 0;
}

// row(text[, chosen]): a line of a list or menu. Its text is drawn as it is.
int row(lua_State *L) {
    const char *shown = text(L, 1);
    ImVec2 at = GetCursorScreenPos();
    PushID((int)ImHashData(shown, strlen(shown)));
    bool pressed = Selectable("", lua_toboolean(L, 2));
    PopID();
    canvas()->AddText(at, GetColorU32(ImGuiCol_Text), shown);
    ImVec2 &most = GetCurrentWindow()->DC.CursorMaxPos;
    most.x = ImMax(most.x, at.x + CalcTextSize(shown).x);
    return results(L, pressed);
}

// The function at index 4 is given "tab", "up" or "down" and the line, and may return another line.
int edit_line(ImGuiInputTextCallbackData *line) {
    auto *L = (lua_State *)line->UserData;
    lua_pushvalue(L, 4);
    push(L, line->EventKey == ImGuiKey_Tab       ? "tab"
            : line->EventKey == ImGuiKey_UpArrow ? "up"
                                                 : "down");
    push(L, line->Buf);
    if (lua_pcall(L, 2, 1, 0) == 0 && lua_isstring(L, -1))
        line->DeleteChars(0, line->BufTextLen), line->InsertChars(0, lua_tostring(L, -1));
    lua_pop(L, 1);
    return 0;
}

// focus(): gives the caret to the input that follows. That is activated by its id, because ImGui
// 1.90 loses SetKeyboardFocusHere in a window's first frame.
bool focusing;
int focus(lua_State *L) { return focusing = true, 0; }

// input(id, text, hint[, on_key]): returns the text, and whether Enter was pressed.
int input(lua_State *L) {
    char line[4096];
    snprintf(line, sizeof line, "%s", text(L, 2));
    ImGuiInputTextFlags flags = ImGuiInputTextFlags_EnterReturnsTrue;
    if (lua_isfunction(L, 4))
        flags |= ImGuiInputTextFlags_CallbackCompletion | ImGuiInputTextFlags_CallbackHistory;
    if (focusing) {
        GImGui->NavNextActivateId = GetID(text(L, 1));
        GImGui->NavNextActivateFlags = ImGuiActivateFlags_PreferInput;
        focusing = false;
    }
    bool entered =
        InputTextWithHint(text(L, 1), text(L, 3), line, sizeof line, flags, edit_line, L);
    return results(L, (const char *)line, entered);
}

// area(id, width, height): takes any mouse button. Returns whether it is hovered, whether it is
// held, and whether it was just pressed.
int area(lua_State *L) {
    ImVec2 size = ImMax(point(L, 2), ImVec2(1, 1));
    const char *id = text(L, 1);
#if IMGUI_VERSION_NUM >= 18970
    SetNextItemAllowOverlap();
    InvisibleButton(id, size, ImGuiButtonFlags_MouseButtonMask_);
#else
    InvisibleButton(id, size, ImGuiButtonFlags_MouseButtonMask_);
    SetItemAllowOverlap();
#endif
    return results(L, IsItemHovered(), IsItemActive(), IsItemActivated());
}

// rect(x, y, width, height, color[, rounding, thickness]): filled, unless it has a thickness.
int rect(lua_State *L) {
    ImVec2 at = point(L, 1), to = {at.x + number(L, 3), at.y + number(L, 4)};
    if (lua_isnoneornil(L, 7))
        canvas()->AddRectFilled(at, to, color(L, 5), number(L, 6, 0));
    else
        canvas()->AddRect(at, to, color(L, 5), number(L, 6), 0, number(L, 7));
    return 0;
}

// gradient(x, y, width, height, left color, right color)
int gradient(lua_State *L) {
    ImVec2 at = point(L, 1), to = {at.x + number(L, 3), at.y + number(L, 4)};
    canvas()->AddRectFilledMultiColor(at, to, color(L, 5), color(L, 6), color(L, 6), color(L, 5));
    return 0;
}

// circle(x, y, radius, color[, thickness])
int circle(lua_State *L) {
    if (lua_isnoneornil(L, 5))
        canvas()->AddCircleFilled(point(L, 1), number(L, 3), color(L, 4));
    else
        canvas()->AddCircle(point(L, 1), number(L, 3), color(L, 4), 0, number(L, 5));
    return 0;
}

// image(texture, x, y, width, height[, color, top, right, bottom, rounding]): the edges are UVs.
int image(lua_State *L) {
    ImVec2 at = point(L, 2), to = {at.x + number(L, 4), at.y + number(L, 5)};
    canvas()->AddImageRounded((ImTextureID)(size_t)check_texture(L, 1), at, to, // NOLINT
                              {0, number(L, 7, 0)}, {number(L, 8, 1), number(L, 9, 1)},
                              lua_toboolean(L, 6) ? color(L, 6) : IM_COL32_WHITE, number(L, 10, 0));
    return 0;
}

int font(lua_State *L) {
    static const char *const names[FONTS + 1] = {"plain", "bold", "mono", "large", nullptr};
    // From 1.92, the default font is on the stack too.
    if (lua_isnoneornil(L, 1))
        GImGui->FontStack.Size > (IMGUI_VERSION_NUM >= 19200) ? PopFont() : void();
    else
        PushFont(GetIO().Fonts->Fonts[luaL_checkoption(L, 1, nullptr, names)]);
    return 0;
}

int pair(lua_State *L, ImVec2 value) { return results(L, value.x, value.y); }

// Every function of the table is called through this, since ImGui aborts outside a frame.
int guarded(lua_State *L) {
    if (!live_context || !GImGui->WithinFrameScope) luaL_error(L, "widgets belong inside a frame");
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

#define DOES(name, ...)                                   \
    {                                                     \
        name, [](lua_State *L) { return __VA_ARGS__, 0; } \
    }
#define GIVES(name, ...)                               \
    {                                                  \
        name, [](lua_State *L) { return __VA_ARGS__; } \
    }

const luaL_Reg FUNCTIONS[] = {
    {"window", window},
    {"popup", popup},
    {"picker", picker},
    {"gradient", gradient},
    {"text", show_text},
    {"tip", tip},
    {"button", button},
    {"checkbox", checkbox},
    {"slider", slider},
    {"drag", drag},
    {"row", row},
    {"input", input},
    {"focus", focus},
    {"area", area},
    {"rect", rect},
    {"circle", circle},
    {"image", image},
    {"font", font},
    DOES("end_window", End()),
    DOES("child", BeginChild(text(L, 1), extent(L, 2), false,
                             lua_toboolean(L, 4) ? ImGuiWindowFlags_HorizontalScrollbar : 0)),
    DOES("end_child", EndChild()),
    DOES("open_popup", OpenPopup(text(L, 1))),
    GIVES("item", results(L, MenuItem(text(L, 1), text(L, 2), (bool)lua_toboolean(L, 3)))),
    DOES("disable", BeginDisabled(lua_toboolean(L, 1))),
    DOES("end_disable", GImGui->DisabledStackSize > 0 ? EndDisabled() : void()),
    DOES("end_popup", EndPopup()),
    DOES("close_popup", CloseCurrentPopup()),
    GIVES("menu",
          results(L, escapable(BeginCombo(text(L, 1), text(L, 2), ImGuiComboFlags_HeightLarge)))),
    DOES("end_menu", EndCombo()),
    DOES("push_id", PushID(text(L, 1))),
    DOES("pop_id", PopID()),
    DOES("same_line", SameLine(number(L, 1, 0), number(L, 2, -1))),
    DOES("align", AlignTextToFramePadding()),
    DOES("separator", Separator()),
    DOES("space", Dummy(extent(L, 1))),
    DOES("width", SetNextItemWidth(number(L, 1))),
    DOES("scroll_here", SetScrollHereY(number(L, 1, 0.5))),
    DOES("move_to", SetCursorScreenPos(point(L, 1))),
    DOES("copy", SetClipboardText(text(L, 1))),
    DOES("line", canvas()->AddLine(point(L, 1), point(L, 3), color(L, 5), number(L, 6, 1))),
    DOES("curve", canvas()->AddBezierCubic(point(L, 1), point(L, 3), point(L, 5), point(L, 7),
                                           color(L, 9), number(L, 10, 1))),
    DOES("triangle",
         canvas()->AddTriangleFilled(point(L, 1), point(L, 3), point(L, 5), color(L, 7))),
    DOES("label", canvas()->AddText(ImFloor(point(L, 1)), color(L, 4), text(L, 3))),
    GIVES("cursor", pair(L, GetCursorScreenPos())),
    GIVES("room", pair(L, GetContentRegionAvail())),
    GIVES("measure", pair(L, CalcTextSize(text(L, 1)))),
    GIVES("last_box", (pair(L, GetItemRectMin()), pair(L, GetItemRectSize()), 4)),
    GIVES("held", results(L, IsAnyItemActive())),
};

} // namespace

void open_ui(lua_State *L) {
    lua_newtable(L);
    for (const luaL_Reg &entry : FUNCTIONS) {
        lua_pushcfunction(L, entry.func), lua_pushcclosure(L, guarded, 1);
        lua_setfield(L, -2, entry.name);
    }
    lua_pushcfunction(L, theme), lua_setfield(L, -2, "theme");
}
