// A job is one call of a kernel. It copies or retains all its arguments, so it can run on a thread
// of its own while Lua goes on, and no worker ever sees Lua.
#include "bind.h"

#include "base/platform.h"

#include <string.h>
#include <time.h>

enum { MOST_INPUTS = 6 };

// Lua's collector cannot see the core's memory, so it is run whenever that has grown this much.
enum { COLLECT_EVERY = 24 << 20 };

typedef struct job {
    const bind_kernel *kernel;
    tsl_context context;
    tsl_scope arguments;
    void *in[MOST_INPUTS], *options, *out;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    bool started, threaded, done;
} job;

static atomic_bool interrupted;

static _Atomic(lua_State *) resumed;

lua_State *bind_interrupt(void) {
    interrupted = true;
    return resumed;
}

static void *keep(job *call, const void *block) {
    return tsl_hold(&call->arguments, tsl_retain(block));
}

static int choice_index(lua_State *L, const bind_option *option) {
    const char *word = luaL_checkstring(L, -1), *at = option->type;
    for (int index = 0; *at; index++) {
        size_t length = strcspn(at, " ");
        if (length == strlen(word) && memcmp(at, word, length) == 0) return index;
        at += length + (at[length] == ' ');
    }
    return luaL_error(L, "'%s' must be one of: %s", option->name, option->type);
}

static double whole_number(lua_State *L, const bind_option *option, double low, double high) {
    double value = luaL_checknumber(L, -1);
    if (!(value >= low && value <= high)) luaL_error(L, "'%s' is out of range", option->name);
    return value;
}

static void read_list(lua_State *L, job *call, const bind_option *option, void *to) {
    luaL_checktype(L, -1, LUA_TTABLE);
    int count = (int)lua_rawlen(L, -1);
    if (option->kind == BIND_NUMBERS) {
        double *numbers = *(double **)to = TSL_NEW(&call->arguments, double, (size_t)count);
        if (numbers) bind_read_numbers(L, lua_gettop(L), numbers, count);
        return;
    }
    tsl_list list = {0};
    for (int i = 1; i <= count; i++) {
        lua_rawgeti(L, -1, i);
        if (option->kind == BIND_DATA_LIST) {
            void *block = keep(call, bind_check(L, -1, option->type));
            TSL_PUSH(&call->arguments, &list, void *, block);
        } else {
            const char *name = luaL_checkstring(L, -1);
            char *room = tsl_list_add(&call->arguments, &list, strlen(name) + 1, 1);
            if (room) memcpy(room, name, strlen(name) + 1);
        }
        lua_pop(L, 1);
    }
    if (option->kind == BIND_NAMES) {
        *(tsl_names *)to = (tsl_names){(size_t)count, list.items};
        return;
    }
    TSL_PUSH(&call->arguments, &list, void *, NULL);
    *(void **)to = list.items;
}

// Stores the value on top of the stack.
static void read_option(lua_State *L, job *call, const bind_option *option, void *to) {
    double numbers[16];
    size_t length;
    switch (option->kind) {
    case BIND_DATA: *(void **)to = keep(call, bind_check(L, -1, option->type)); break;
    case BIND_FIELD:
        *(const void **)to = lua_type(L, -1) == LUA_TNUMBER
                                 ? tsl_field_constant(&call->arguments, lua_tonumber(L, -1))
                                 : keep(call, bind_check(L, -1, "field"));
        break;
    case BIND_BOOL: *(bool *)to = true; break;
    case BIND_INT: *(int *)to = (int)whole_number(L, option, INT32_MIN, INT32_MAX); break;
    case BIND_U32: *(uint32_t *)to = (uint32_t)whole_number(L, option, 0, UINT32_MAX); break;
    case BIND_SIZE: *(size_t *)to = (size_t)whole_number(L, option, 0, 1e18); break;
    case BIND_FLOAT: *(float *)to = (float)luaL_checknumber(L, -1); break;
    case BIND_DOUBLE: *(double *)to = luaL_checknumber(L, -1); break;
    case BIND_FLOATS:
        bind_read_numbers(L, lua_gettop(L), numbers, (int)(option->size / sizeof(float)));
        for (size_t i = 0; i < option->size / sizeof(float); i++)
            ((float *)to)[i] = (float)numbers[i];
        break;
    case BIND_DOUBLES:
        bind_read_numbers(L, lua_gettop(L), to, (int)(option->size / sizeof(double)));
        break;
    case BIND_STRING: {
        const char *text = luaL_checklstring(L, -1, &length);
        *(char **)to = tsl_alloc_copy(&call->arguments, text, length, 1);
        break;
    }
    case BIND_CHOICE: *(int *)to = choice_index(L, option); break;
    default: read_list(L, call, option, to);
    }
}

static void push_result(lua_State *L, const bind_option *option, const void *from) {
    bool floats = option->kind == BIND_FLOATS;
    switch (option->kind) {
    case BIND_BOOL: lua_pushboolean(L, *(const bool *)from); break;
    case BIND_INT: lua_pushinteger(L, *(const int *)from); break;
    case BIND_U32: lua_pushinteger(L, *(const uint32_t *)from); break;
    case BIND_SIZE: lua_pushinteger(L, (lua_Integer) * (const size_t *)from); break;
    case BIND_FLOAT: lua_pushnumber(L, *(const float *)from); break;
    case BIND_DOUBLE: lua_pushnumber(L, *(const double *)from); break;
    case BIND_DIGEST: bind_push_digest(L, *(const tsl_digest *)from); break;
    case BIND_STRING: lua_pushstring(L, from); break; // an array of characters
    default:
        lua_newtable(L);
        for (size_t i = 0; i < option->size / (floats ? sizeof(float) : sizeof(double)); i++) {
            lua_pushnumber(L, floats ? ((const float *)from)[i] : ((const double *)from)[i]);
            lua_rawseti(L, -2, (int)i + 1);
        }
    }
}

static void collect_at_watermark(lua_State *L) {
    static size_t low;
    size_t live = tsl_memory().live;
    if (live > low + COLLECT_EVERY) {
        lua_gc(L, LUA_GCCOLLECT, 0);
        low = tsl_memory().live;
    }
    low = TSL_MIN(low, live);
}

int bind_job(lua_State *L, const bind_kernel *kernel) {
    collect_at_watermark(L);
    int arguments = lua_gettop(L), inputs = 0;
    job *call = lua_newuserdata(L, sizeof *call);
    *call = (job){kernel, .arguments.context = &call->context, .lock = PTHREAD_MUTEX_INITIALIZER,
                  .finished = PTHREAD_COND_INITIALIZER};
    luaL_setmetatable(L, "tousle.job");
    call->options = tsl_alloc_zeroed(&call->arguments, 1, kernel->size);
    for (const bind_option *option = kernel->options; option->name && call->options; option++) {
        if (option->kind == BIND_INPUT) {
            call->in[inputs] = keep(call, bind_check(L, inputs + 1, option->type));
            inputs++;
        } else if (!option->result) {
            if (arguments > inputs && lua_istable(L, inputs + 1))
                lua_getfield(L, inputs + 1, option->name);
            else
                lua_pushnil(L);
            if (lua_toboolean(L, -1))
                read_option(L, call, option, (char *)call->options + option->offset);
            else if (option->required)
                luaL_error(L, "the kernel needs '%s'", option->name);
            lua_pop(L, 1);
        }
    }
    return 1;
}

static void *run(void *user) {
    job *call = user;
    if (!tsl_check(&call->context))
        call->kernel->run(&call->context, call->in, call->options, &call->out);
    pthread_mutex_lock(&call->lock);
    call->done = true;
    pthread_cond_signal(&call->finished);
    pthread_mutex_unlock(&call->lock);
    return NULL;
}

static void join(job *call) {
    if (call->threaded) pthread_join(call->thread, NULL);
    call->threaded = false;
}

static void start(job *call, bool threaded) {
    if (call->started) return;
    call->started = true;
    call->threaded = threaded && tsl_os_thread(&call->thread, run, call);
    if (!call->threaded) run(call);
}

// job:wait(seconds): starts the job on a thread if need be, and returns whether it is done.
static int job_wait(lua_State *L) {
    job *call = luaL_checkudata(L, 1, "tousle.job");
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long long nanoseconds = now.tv_nsec + (long long)(luaL_checknumber(L, 2) * 1e9);
    struct timespec until = {now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    start(call, true);
    pthread_mutex_lock(&call->lock);
    while (!call->done && pthread_cond_timedwait(&call->finished, &call->lock, &until) == 0) {
    }
    bool done = call->done;
    pthread_mutex_unlock(&call->lock);
    lua_pushboolean(L, done);
    return 1;
}

// job:progress(): the fraction done of the pass that is running.
static int job_progress(lua_State *L) {
    job *call = luaL_checkudata(L, 1, "tousle.job");
    size_t done = call->context.done, total = call->context.total;
    lua_pushnumber(L, total ? (double)TSL_MIN(done, total) / (double)total : 0);
    return 1;
}

// job:cancel(): stops the job and lets go of everything it holds.
static int job_cancel(lua_State *L) {
    job *call = luaL_checkudata(L, 1, "tousle.job");
    call->context.cancel = true;
    join(call);
    tsl_check(&call->context);
    TSL_SET(call->out, NULL);
    tsl_scope_close(&call->arguments);
    return 0;
}

static int job_collect(lua_State *L) {
    job *call = luaL_checkudata(L, 1, "tousle.job");
    job_cancel(L);
    pthread_mutex_destroy(&call->lock);
    pthread_cond_destroy(&call->finished);
    return 0;
}

void bind_push_failure(lua_State *L, const tsl_context *context) {
    static const char *const names[] = {"", "invalid", "io", "memory", "diverged", "cancelled"};
    lua_getfield(L, LUA_REGISTRYINDEX, "tousle.statuses");
    lua_pushstring(L, context->missing ? "missing" : names[context->status]);
    lua_setfield(L, -2, context->message);
    lua_pop(L, 1);
    lua_pushstring(L, context->message);
}

// job:finish(): runs the job here unless it has started. Returns false and a message, or true, the
// warnings, and then its data and its table of results, each if it has any.
static int job_finish(lua_State *L) {
    job *call = luaL_checkudata(L, 1, "tousle.job");
    start(call, false);
    join(call);
    lua_settop(L, 1);
    bool failed = call->context.status;
    lua_pushboolean(L, !failed);
    if (failed)
        bind_push_failure(L, &call->context);
    else
        lua_pushstring(L, call->context.warning);
    if (!failed && call->out) *bind_new(L, call->kernel->output) = tsl_retain(call->out);
    bool any = false;
    for (const bind_option *option = call->kernel->options; option->name && !failed; option++) {
        if (!option->result) continue;
        if (!any) lua_newtable(L);
        any = true;
        push_result(L, option, (char *)call->options + option->offset);
        lua_setfield(L, -2, option->name);
    }
    job_cancel(L);
    return lua_gettop(L) - 1;
}

// A job's kernel and arguments, to be run again on other hair. A list ends with no kernel.
typedef struct step {
    const bind_kernel *kernel;
    void *in[MOST_INPUTS], *options;
} step;

static tsl_status run_steps(tsl_context *context, const tsl_strands *hair, void *steps,
                            tsl_strands **out) {
    tsl_strands *last = tsl_retain(hair);
    for (const step *next = steps; next->kernel && !context->status; next++) {
        step own = *next;
        own.in[0] = last, last = NULL;
        own.kernel->run(context, own.in, own.options, &last);
        tsl_release(own.in[0]);
    }
    *out = last;
    return context->status;
}

KERNEL(fuse_sample, bind_nothing, "hair", tsl_fuse_sample(context, in[0], out), INPUT("hair"))
KERNEL(fused, bind_nothing, "hair", tsl_fuse(context, in[0], run_steps, in[1], out), INPUT("hair"))

// fuse(hair, jobs): a job that runs those, which have not started, in turn on parts of the hair.
static int l_fuse(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t count = lua_rawlen(L, 2);
    l_fused(L);
    job *call = lua_touserdata(L, -1);
    step *steps = call->in[1] = TSL_ZEROED(&call->arguments, step, count + 1);
    for (size_t i = 0; steps && i < count; i++) {
        lua_rawgeti(L, 2, (int)i + 1);
        const job *own = luaL_checkudata(L, -1, "tousle.job");
        if (own->context.status)
            tsl_fail(&call->context, own->context.status, "%s", own->context.message);
        steps[i] = (step){own->kernel, .options = own->options};
        memcpy(steps[i].in, own->in, sizeof own->in);
        for (size_t k = 0; k < own->arguments.count; k++) keep(call, own->arguments.blocks[k]);
        lua_pop(L, 1);
    }
    return 1;
}

static int l_is_job(lua_State *L) {
    lua_pushboolean(L, luaL_testudata(L, 1, "tousle.job") != NULL);
    return 1;
}

// interrupted(): whether the user has asked to stop since this was last called.
static int l_interrupted(lua_State *L) {
    lua_pushboolean(L, atomic_exchange(&interrupted, false));
    return 1;
}

// resuming([coroutine]): names the task that is about to run, so that a signal can stop its loops.
static int l_resuming(lua_State *L) {
    resumed = lua_tothread(L, 1);
    return 0;
}

EXPORTS(EXPORT(fuse), EXPORT(fuse_sample), EXPORT(is_job), EXPORT(resuming), EXPORT(interrupted))

void bind_open_jobs(lua_State *L) {
    static const luaL_Reg methods[] = {{"wait", job_wait},     {"progress", job_progress},
                                       {"cancel", job_cancel}, {"finish", job_finish},
                                       {"__gc", job_collect},  {NULL, NULL}};
    luaL_newmetatable(L, "tousle.job");
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}
