// Measurements of moving hair.
#include "bind/bind.h"

KERNEL(check_motion, tsl_check_options, "values", tsl_check_motion(context, in[0], options, out),
       INPUT("hair"), DATA(rest, "hair"), OPTIONAL_FIELD(give),
       TYPED(DATA_LIST, colliders, "collider"), OPTION(BOOL, beyond_root), DATA(before, "hair"),
       DATA(after, "hair"), TYPED(DATA_LIST, earlier, "hair"),
       {"amount", BIND_DOUBLE, BIND_MEMBER(worst.amount), .result = true},
       {"strand", BIND_SIZE, BIND_MEMBER(worst.strand), .result = true})
KERNEL(check_cover, tsl_cover_options, "values", tsl_check_cover(context, in[0], options, out),
       INPUT("hair"), REQUIRED(DOUBLES, centre), REQUIRED(FLOATS, rotation),
       REQUIRED(FLOAT, radius), REQUIRED(NUMBERS, ovals), OPTION(DOUBLES, position),
       OPTION(DOUBLES, target), OPTION(FLOATS, up), OPTION(FLOAT, fov), OPTION(FLOAT, aspect),
       OPTION(BOOL, placed), REQUIRED(FLOAT, scale), RESULT(DOUBLE, amount))
ON_HAIR(spread, "values", REQUIRED_DATA(from, "hair"), DATA(values, "values"),
        OPTION(STRING, attribute), REQUIRED(SIZE, nearest), OPTION(FLOAT, feather))
KERNEL(collapse, tsl_collapse_options, "hair", tsl_collapse(context, in[0], options, out),
       INPUT("hair"), TYPED(DATA_LIST, poses, "hair"), REQUIRED(FLOAT, size), RESULT(DOUBLE, mean),
       RESULT(DOUBLE, most.amount), RESULT(SIZE, most.strand))

// values_list(values): them as a Lua list.
static int l_values_list(lua_State *L) {
    const float *values = bind_check(L, 1, "values");
    int count = (int)(tsl_block_size(values) / sizeof *values);
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) lua_pushnumber(L, values[i]), lua_rawseti(L, -2, i + 1);
    return 1;
}

EXPORTS(EXPORT(values_list), EXPORT(check_motion), EXPORT(check_cover), EXPORT(spread),
        EXPORT(collapse))
