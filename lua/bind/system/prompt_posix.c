// The REPL's line editor, from libedit. Lua is called for completions, and while no key comes.
#include "bind/bind.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum { HISTORY_LINES = 2000 };
enum { PROMPT = 1, COMPLETE, IDLE }; // the arguments of read_line

static EditLine *editor;
static History *lines;
static lua_State *reading;
static volatile sig_atomic_t pressed;

static void on_interrupt(int number) {
    pressed = true;
    bind_interrupt();
}

static const char *prompt(EditLine *unused) { return lua_tostring(reading, PROMPT); }

// Returns how many milliseconds to wait for a key before calling Lua again.
static int idle(void) {
    lua_pushvalue(reading, IDLE);
    bool again = lua_pcall(reading, 0, 1, 0) == 0 && lua_toboolean(reading, -1);
    lua_pop(reading, 1);
    return again ? 0 : 250;
}

static int next_character(EditLine *unused, wchar_t *character) {
    mbstate_t state = {0};
    struct pollfd input = {STDIN_FILENO, POLLIN};
    for (int wait = 0; !pressed;) {
        if (poll(&input, 1, wait) <= 0) {
            wait = pressed ? 0 : idle();
            continue;
        }
        char byte;
        ssize_t count = read(STDIN_FILENO, &byte, 1);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return 0;
        size_t used = mbrtowc(character, &byte, 1, &state);
        if (used == (size_t)-1) state = (mbstate_t){0};
        if (used < (size_t)-2) return 1;
    }
    return -1;
}

// Lua is given the line up to the cursor. It returns what to insert, and any choices to print.
static unsigned char complete(EditLine *unused, int key) {
    const LineInfo *line = el_line(editor);
    int top = lua_gettop(reading);
    unsigned char outcome = CC_REFRESH;
    lua_pushvalue(reading, COMPLETE);
    lua_pushlstring(reading, line->buffer, (size_t)(line->cursor - line->buffer));
    if (lua_pcall(reading, 1, 2, 0) == 0) {
        if (lua_isstring(reading, -2)) el_insertstr(editor, lua_tostring(reading, -2));
        if (lua_isstring(reading, -1))
            printf("\n%s\n", lua_tostring(reading, -1)), outcome = CC_REDISPLAY;
    }
    lua_settop(reading, top);
    return outcome;
}

// open_prompt([history file]): from now on Ctrl-C only sets the flag that `interrupted` reads.
static int l_open_prompt(lua_State *L) {
    const char *path = luaL_optstring(L, 1, NULL);
    if (editor) return 0;
    setlocale(LC_CTYPE, "C.UTF-8");
    HistEvent event;
    editor = el_init("tousle", stdin, stdout, stderr), lines = history_init();
    if (!editor || !lines) luaL_error(L, "cannot start the line editor");
    history(lines, &event, H_SETSIZE, HISTORY_LINES), history(lines, &event, H_SETUNIQUE, 1);
    if (path) history(lines, &event, H_LOAD, path);
    el_set(editor, EL_EDITOR, "emacs"), el_set(editor, EL_HIST, history, lines);
    el_set(editor, EL_PROMPT, prompt), el_set(editor, EL_GETCFN, next_character);
    el_set(editor, EL_ADDFN, "complete", "Complete a name", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
    el_source(editor, NULL);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    signal(SIGTERM, SIG_DFL);
    return 0;
}

// read_line(prompt, complete, idle): the line; false after Ctrl-C; nil at the end of input.
// `idle` returns true to be called again at once.
static int l_read_line(lua_State *L) {
    luaL_checkstring(L, PROMPT);
    luaL_argcheck(L, editor && !reading, 1, "the prompt is not open");
    lua_settop(L, IDLE);
    int count;
    reading = L, pressed = false;
    el_resize(editor);
    const char *line = el_gets(editor, &count);
    reading = NULL;
    if (pressed) return lua_pushboolean(L, false), 1;
    if (!line || count <= 0) return 0;
    lua_pushlstring(L, line, strcspn(line, "\n"));
    return 1;
}

// remember_line(line[, history file])
static int l_remember_line(lua_State *L) {
    const char *line = luaL_checkstring(L, 1), *path = luaL_optstring(L, 2, NULL);
    HistEvent event;
    if (lines) history(lines, &event, H_ENTER, line);
    if (lines && path) history(lines, &event, H_SAVE, path);
    return 0;
}

EXPORTS(EXPORT(open_prompt), EXPORT(read_line), EXPORT(remember_line))
