// The REPL's line editor on Windows, which is the console's own. prompt_posix.c describes the
// calls.
#include "bind/bind.h"

#include "base/platform/shared_windows.h"

#include <io.h>
#include <signal.h>
#include <string.h>
#include <wchar.h>

enum { PROMPT = 1, COMPLETE, IDLE }; // the arguments of read_line
enum { LONGEST_LINE = 8192, CTRL_D = 4, CTRL_Z = 26 };

static wchar_t line[LONGEST_LINE];
static DWORD length;

static void on_interrupt(int number) {
    signal(SIGINT, on_interrupt);
    bind_interrupt();
}

// Goes on from what `line` holds, until Enter, Tab or Ctrl-D. Ctrl-C leaves it empty.
static DWORD WINAPI edit(void *unused) {
    CONSOLE_READCONSOLE_CONTROL control = {sizeof control, length, 1 << '\t' | 1 << CTRL_D};
    if (!ReadConsoleW(GetStdHandle(STD_INPUT_HANDLE), line, LONGEST_LINE - 1, &length, &control))
        line[0] = CTRL_Z, length = GetLastError() != ERROR_OPERATION_ABORTED;
    line[length] = 0;
    return 0;
}

static void edit_while_idle(lua_State *L) {
    HANDLE thread = CreateThread(NULL, 0, edit, NULL, 0, NULL);
    if (!thread) luaL_error(L, "cannot start the line editor");
    for (DWORD wait = 0; WaitForSingleObject(thread, wait) == WAIT_TIMEOUT; lua_pop(L, 1)) {
        lua_pushvalue(L, IDLE);
        wait = lua_pcall(L, 0, 1, 0) == 0 && lua_toboolean(L, -1) ? 0 : 250;
    }
    CloseHandle(thread);
}

static void push_line(lua_State *L) {
    char text[3 * LONGEST_LINE];
    int size = WideCharToMultiByte(CP_UTF8, 0, line, (int)length, text, sizeof text, NULL, NULL);
    lua_pushlstring(L, text, (size_t)size);
}

static void show(const char *text) {
    fflush(stdout);
    _write(1, text, (unsigned)strlen(text));
}

// Completes the line, and prints the part of it that the console does not yet show.
static void complete(lua_State *L) {
    lua_pushvalue(L, COMPLETE);
    push_line(L);
    if (lua_pcall(L, 1, 2, 0) != 0) return;
    const char *addition = lua_isstring(L, -2) ? lua_tostring(L, -2) : "";
    length += (DWORD)MultiByteToWideChar(CP_UTF8, 0, addition, (int)strlen(addition), line + length,
                                         (int)(LONGEST_LINE - 1 - length));
    if (!lua_isstring(L, -1)) return show(addition);
    push_line(L);
    show(lua_pushfstring(L, "\n%s\n%s%s", lua_tostring(L, -2), lua_tostring(L, PROMPT),
                         lua_tostring(L, -1)));
}

static int l_open_prompt(lua_State *L) {
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, SIG_DFL);
    return 0;
}

static int l_read_line(lua_State *L) {
    show(luaL_checkstring(L, PROMPT));
    for (length = 0;;) {
        lua_settop(L, IDLE);
        edit_while_idle(L);
        if (!length) return lua_pushboolean(L, false), 1;
        if (line[0] == CTRL_D || line[0] == CTRL_Z) return 0;
        length = (DWORD)wcscspn(line, L"\t\4\r\n");
        if (line[length] == '\t')
            complete(L);
        else if (line[length] != CTRL_D)
            return push_line(L), 1;
    }
}

// The console keeps the history, for as long as its window is open.
static int l_remember_line(lua_State *L) { return 0; }

EXPORTS(EXPORT(open_prompt), EXPORT(read_line), EXPORT(remember_line))
