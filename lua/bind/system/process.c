// Other processes, and locks between them. Programs are started from a list of words, with no
// shell.
#include "bind/bind.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 4096, MOST_POLLED = 256, NOT_STARTED = 127 };

typedef struct process {
    pid_t id;
    int line; // a socket that is its standard input and output
} process;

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
    const process *child = luaL_checkudata(L, 1, "tousle.process");
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    send(child->line, text, size, MSG_NOSIGNAL);
    return 0;
}

// process:receive(): some of its output, or nil at the end of it.
static int process_receive(lua_State *L) {
    const process *child = luaL_checkudata(L, 1, "tousle.process");
    char bytes[1 << 14];
    ssize_t size = read(child->line, bytes, sizeof bytes);
    if (size <= 0) return 0;
    lua_pushlstring(L, bytes, (size_t)size);
    return 1;
}

// process:close(): ends its input and waits. Returns its exit status, or the negated signal.
static int process_close(lua_State *L) {
    process *child = luaL_checkudata(L, 1, "tousle.process");
    int status = 0;
    if (child->line >= 0) close(child->line);
    while (child->id > 0 && waitpid(child->id, &status, 0) < 0 && errno == EINTR) {
    }
    *child = (process){0, -1};
    lua_pushinteger(L, WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status));
    return 1;
}

// process:stop(): asks it to end now, and waits.
static int process_stop(lua_State *L) {
    const process *child = luaL_checkudata(L, 1, "tousle.process");
    if (child->id > 0) kill(child->id, SIGTERM);
    return process_close(L);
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
    process *child = lua_newuserdata(L, sizeof *child);
    *child = (process){0, -1};
    set_metatable(L, "tousle.process", methods);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return luaL_error(L, "%s cannot be started: %s", words[0], strerror(errno));
    pid_t parent = getpid();
    *child = (process){fork(), ends[0]};
    if (child->id == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && chdir(folder) == 0 &&
            dup2(ends[1], 0) >= 0 && dup2(ends[1], 1) >= 0 && (!errors || dup2(ends[1], 2) >= 0))
            execv(words[0], (char *const *)words);
        _exit(NOT_STARTED);
    }
    int error = errno;
    close(ends[1]);
    if (child->id < 0) return luaL_error(L, "%s cannot be started: %s", words[0], strerror(error));
    return 1;
}

// poll(processes, seconds): the index of one that has output or has ended, or nil after that long.
static int l_poll(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    int milliseconds = (int)(luaL_checknumber(L, 2) * 1000), count = 0;
    struct pollfd lines[MOST_POLLED];
    for (; lua_rawgeti(L, 1, count + 1), !lua_isnil(L, -1); count++, lua_pop(L, 1)) {
        luaL_argcheck(L, count < MOST_POLLED, 1, "too many processes");
        const process *child = luaL_checkudata(L, -1, "tousle.process");
        lines[count] = (struct pollfd){child->line, POLLIN};
    }
    if (poll(lines, (nfds_t)count, milliseconds) <= 0) return 0;
    int first = 0;
    while (first + 1 < count && !lines[first].revents) first++;
    lua_pushinteger(L, first + 1);
    return 1;
}

static int lock_release(lua_State *L) {
    int *file = luaL_checkudata(L, 1, "tousle.lock");
    if (*file >= 0) close(*file);
    *file = -1;
    return 0;
}

// lock(path, slot, [shared]): takes one of a file's numbered locks, which the system releases if
// the process dies. Returns it; or false if another holds it; or nil if there are no locks here.
static int l_lock(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"release", lock_release}, {"__gc", lock_release}, {NULL, NULL}};
    const char *path = luaL_checkstring(L, 1);
    struct flock range = {.l_type = lua_toboolean(L, 3) ? F_RDLCK : F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)luaL_checknumber(L, 2),
                          .l_len = 1};
    int *file = lua_newuserdata(L, sizeof *file);
    *file = -1;
    set_metatable(L, "tousle.lock", methods);
    *file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*file < 0) return 0;
    if (fcntl(*file, F_OFD_SETLK, &range) == 0) return 1;
    bool held = errno == EAGAIN || errno == EACCES;
    close(*file);
    *file = -1;
    lua_pushboolean(L, false);
    return held;
}

// real_path(path): the absolute path of something that exists, with no links in it; or nil.
static int l_real_path(lua_State *L) {
    char path[PATH_MAX];
    if (!realpath(luaL_checkstring(L, 1), path)) return 0;
    lua_pushstring(L, path);
    return 1;
}

EXPORTS(EXPORT(spawn), EXPORT(poll), EXPORT(lock), EXPORT(real_path))
