// USD text.
#include "bind/bind.h"

typedef struct at_frame {
    double frame;
} at_frame;

typedef struct prim_type {
    const char *type;
} prim_type;

READER(usd_parse, "usd layer", tsl_usd_parse)
KERNEL(usd_times, prim_type, "numbers", tsl_usd_times(context, in[0], options->type, out),
       INPUT("usd layer"), REQUIRED(STRING, type))
KERNEL(usd_hair, at_frame, "hair", tsl_usd_hair(context, in[0], options->frame, out),
       INPUT("usd layer"), OPTION(DOUBLE, frame))
KERNEL(usd_mesh, at_frame, "mesh", tsl_usd_mesh(context, in[0], options->frame, out),
       INPUT("usd layer"), OPTION(DOUBLE, frame))

// usd_header(layer): metres per unit or 0, whether Z is up, time codes a second, whether composed.
static int l_usd_header(lua_State *L) {
    const tsl_usd_layer *layer = bind_check(L, 1, "usd layer");
    lua_pushnumber(L, layer->unit);
    lua_pushboolean(L, layer->z_up);
    lua_pushnumber(L, layer->codes_per_second);
    lua_pushboolean(L, layer->composed);
    return 4;
}

// usd_time_list(times): the result of usd_times as a list.
static int l_usd_time_list(lua_State *L) {
    const double *times = bind_check(L, 1, "numbers");
    lua_newtable(L);
    for (size_t i = 0; i < tsl_block_size(times) / sizeof *times; i++) {
        lua_pushnumber(L, times[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

EXPORTS(EXPORT(usd_parse), EXPORT(usd_times), EXPORT(usd_hair), EXPORT(usd_mesh),
        EXPORT(usd_header), EXPORT(usd_time_list))
