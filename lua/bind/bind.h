// What the bindings share. A kernel is bound by one KERNEL declaration, which lists its inputs and
// options; calling it from Lua checks them and returns a job (job.c) that has not yet started.
#pragma once

#include "tousle.h"

#include <lauxlib.h>
#include <lua.h>

// Of what the bindings use, LuaJIT lacks only this.
#if LUA_VERSION_NUM == 501
#define lua_rawlen lua_objlen
#endif

// Data: a core block in a userdata, tagged with a type name such as "hair".

// Pushes empty data and returns where its block goes, so the owner exists before the resource.
void **bind_new(lua_State *L, const char *type);
void *bind_check(lua_State *L, int index, const char *type); // a NULL type accepts any
const char *bind_type(lua_State *L, int index);              // NULL if it is not data

// Pushes a scope that closes when it is collected, for bindings that call the core directly.
tsl_scope *bind_scope(lua_State *L);

// Raises the scope's error if it has one. Either way its blocks are released.
void bind_finish(lua_State *L, tsl_scope *scope);

// Pushes the message of a failure, and files its status under that in `core.statuses`.
void bind_push_failure(lua_State *L, const tsl_context *context);

void bind_push_vector(lua_State *L, tsl_dvec3 vector);
void bind_push_digest(lua_State *L, tsl_digest digest); // as 32 hex digits
void bind_read_numbers(lua_State *L, int index, double *numbers, int count);

typedef enum bind_kind {
    BIND_INPUT, // the next positional argument, which becomes in[0], in[1]...
    BIND_DATA,
    BIND_DATA_LIST, // a pointer to a NULL-terminated array of blocks
    BIND_FIELD,     // field data or a number
    BIND_BOOL,
    BIND_INT,
    BIND_U32,
    BIND_SIZE,
    BIND_FLOAT,
    BIND_DOUBLE,
    BIND_FLOATS,  // a list into a struct or array of floats, such as tsl_vec3
    BIND_DOUBLES, // the same for tsl_dvec3 and tsl_affine
    BIND_NUMBERS, // a list of any length, as a block of doubles
    BIND_STRING,
    BIND_NAMES,  // a list of strings, as tsl_names
    BIND_CHOICE, // an int: the position of a word in a list
    BIND_DIGEST, // results only
} bind_kind;

// An option that is nil or false stays zero, unless it is required.
typedef struct bind_option {
    const char *name;
    bind_kind kind;
    size_t offset, size;
    const char *type; // of data, or the words of a choice with spaces between
    bool required;
    bool result; // written by the kernel, and returned in a table
} bind_option;

#define BIND_MEMBER(member) offsetof(options_type, member), sizeof(((options_type *)0)->member)
#define INPUT(data_type) \
    { "input", BIND_INPUT, .type = (data_type) }
#define OPTION(kind, member) \
    { #member, BIND_##kind, BIND_MEMBER(member) }
#define REQUIRED(kind, member) \
    { #member, BIND_##kind, BIND_MEMBER(member), .required = true }
#define TYPED(kind, member, detail) \
    { #member, BIND_##kind, BIND_MEMBER(member), detail }
#define FIELD(member) \
    { #member, BIND_FIELD, offsetof(options_type, member), .required = true }
#define DATA(member, data_type) \
    { #member, BIND_DATA, offsetof(options_type, member), .type = (data_type) }
#define OPTIONAL_FIELD(member) \
    { #member, BIND_FIELD, offsetof(options_type, member) }
#define REQUIRED_DATA(member, data_type) \
    { #member, BIND_DATA, offsetof(options_type, member), .type = (data_type), .required = true }
#define RESULT(kind, member) \
    { #member, BIND_##kind, BIND_MEMBER(member), .result = true }

typedef tsl_status bind_run(tsl_context *context, void *const *in, void *options, void *out);

typedef struct bind_kernel {
    bind_run *run;
    const char *output; // the type of `out`, or NULL
    size_t size;
    const bind_option *options;
} bind_kernel;

int bind_job(lua_State *L, const bind_kernel *kernel);

// Defines the Lua function l_NAME(inputs..., options). `call` sees context, in, options and out,
// and runs on another thread.
#define KERNEL(name, type, output, call, ...)                                                   \
    static tsl_status run_##name(tsl_context *context, void *const *in, void *raw, void *out) { \
        __attribute__((unused)) type *options = raw; /* NOLINT(bugprone-macro-parentheses) */   \
        return call;                                                                            \
    }                                                                                           \
    static int l_##name(lua_State *L) {                                                         \
        typedef type options_type;                                                              \
        static const bind_option options[] = {__VA_ARGS__, {0}};                                \
        static const bind_kernel kernel = {run_##name, output, sizeof(options_type), options};  \
        return bind_job(L, &kernel);                                                            \
    }

// An operator from hair to hair, whose options are tsl_NAME_options.
#define SHAPER(name, ...)                                                                \
    KERNEL(name, tsl_##name##_options, "hair", tsl_##name(context, in[0], options, out), \
           INPUT("hair"), __VA_ARGS__)

#define EXPORT(name) \
    { #name, l_##name }

typedef struct bind_nothing {
    char unused;
} bind_nothing;

typedef struct bind_path {
    const char *path;
} bind_path;

// A reader of the bytes of a file, which are in[0].
#define READER(name, output, function)                                                       \
    KERNEL(name, bind_nothing, output, function(context, in[0], tsl_block_size(in[0]), out), \
           INPUT("bytes"))

typedef struct map_options {
    tsl_affine matrix;
} map_options;

typedef struct digest_result {
    tsl_digest digest;
} digest_result;

static inline void set_integer(lua_State *L, const char *key, size_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, key);
}

// The members of a tsl_selection named `which`, as the options PREFIXlevel, PREFIXid and mask.
#define SELECTION(prefix)                                                \
    {prefix "level", BIND_INT, BIND_MEMBER(which.level)},                \
        {prefix "id", BIND_NUMBERS, offsetof(options_type, which.id)}, { \
        "mask", BIND_FIELD, offsetof(options_type, which.mask)           \
    }

// An operator on hair, whose options are tsl_NAME_options.
#define ON_HAIR(name, output, ...)                                                       \
    KERNEL(name, tsl_##name##_options, output, tsl_##name(context, in[0], options, out), \
           INPUT("hair"), __VA_ARGS__)

#define WRITER(name, input, function)                                                    \
    KERNEL(name, bind_path, NULL, function(context, in[0], options->path), INPUT(input), \
           REQUIRED(STRING, path))

// Each binding file lists its functions with EXPORTS, and module.c gathers the lists.
typedef struct bind_exports {
    const luaL_Reg *functions;
    struct bind_exports *next;
} bind_exports;

void bind_register(bind_exports *exports);

#define EXPORTS(...)                                                     \
    __attribute__((constructor)) static void register_exports(void) {    \
        static const luaL_Reg functions[] = {__VA_ARGS__, {NULL, NULL}}; \
        static bind_exports exports = {functions, NULL};                 \
        bind_register(&exports);                                         \
    }

void bind_open_data(lua_State *L);
void bind_open_jobs(lua_State *L);

// Asks the running job to stop, and returns the task's coroutine if one is running Lua code. Safe
// in a signal handler.
lua_State *bind_interrupt(void);

int luaopen_tousle_core(lua_State *L);
