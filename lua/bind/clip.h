// What the bindings of every source of motion share.
#pragma once

#include "bind.h"

// The options of a kernel whose struct has a tsl_clip_moment named `moment`.
#define MOMENT                                                                                   \
    {"seconds", BIND_DOUBLE, BIND_MEMBER(moment.seconds)},                                       \
        {"space", BIND_DOUBLES, BIND_MEMBER(moment.space), .required = true}, {                  \
        "rest", BIND_DATA, offsetof(options_type, moment.rest), .type = "mesh", .required = true \
    }

// The options and results of a kernel that finds a camera's view.
typedef struct view_options {
    const char *path;
    uint32_t clip, camera;
    tsl_clip_moment moment;
    tsl_camera_view view;
} view_options;

#define VIEW                                                                      \
    REQUIRED(U32, camera), {"seconds", BIND_DOUBLE, BIND_MEMBER(moment.seconds)}, \
        {"space", BIND_DOUBLES, BIND_MEMBER(moment.space), .required = true},     \
        {"position", BIND_DOUBLES, BIND_MEMBER(view.position), .result = true},   \
        {"forward", BIND_FLOATS, BIND_MEMBER(view.forward), .result = true},      \
        {"up", BIND_FLOATS, BIND_MEMBER(view.up), .result = true},                \
        {"film", BIND_DOUBLE, BIND_MEMBER(view.film), .result = true}, {          \
        "fov", BIND_DOUBLE, BIND_MEMBER(view.fov), .result = true                 \
    }

// Runs `call` with the file at `options->path` open as `source`.
#define WITH_SOURCE(call)                                                 \
    ({                                                                    \
        TSL_SCOPE(scope, context);                                        \
        const tsl_source *source = tsl_source_open(scope, options->path); \
        source ? (call) : (tsl_status)context->status;                    \
    })

// Pushes a block of doubles as a list.
static inline void bind_push_numbers(lua_State *L, const double *numbers) {
    int count = (int)(tsl_block_size(numbers) / sizeof *numbers);
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, i + 1);
    }
}
