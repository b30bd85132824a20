// Styling verbs, brushes, selections, and the inspection of a groom.
#include "bind.h"

SHAPER(cut, FIELD(where), DATA(shape, "mesh"), FIELD(least), FIELD(mask))
SHAPER(gather, REQUIRED_DATA(body, "mesh"), OPTION(FLOATS, toward), OPTION(DOUBLES, at),
       REQUIRED(FLOAT, radius), OPTION(FLOAT, hold), FIELD(spread), FIELD(volume),
       OPTIONAL_FIELD(tail))
SHAPER(plait, TYPED(CHOICE, kind, "twist braid bun"), OPTION(STRING, by), OPTION(INT, plies),
       OPTION(FLOAT, turns), OPTION(FLOAT, start), FIELD(radius), FIELD(pitch), FIELD(mask))
SHAPER(smooth, FIELD(size), FIELD(mask))
SHAPER(straighten, FIELD(amount), FIELD(mask))
SHAPER(roll, FIELD(angle), FIELD(length), FIELD(mask))
SHAPER(rotate, OPTION(FLOATS, axis), FIELD(angle), FIELD(mask))
SHAPER(displace, OPTION(FLOATS, direction), FIELD(amount), FIELD(mask), OPTION(BOOL, keep_length))
SHAPER(restore_length, REQUIRED_DATA(from, "hair"), FIELD(mask))
SHAPER(relax, FIELD(amount), FIELD(mask))
SHAPER(brush, REQUIRED(NUMBERS, strokes), DATA(so_far, "hair"), FIELD(mask))
SHAPER(edit, REQUIRED(NUMBERS, edits), OPTION(BOOL, keep_length))
SHAPER(select, FIELD(mask), OPTION(NUMBERS, ids), OPTION(BOOL, invert))
SHAPER(mirror, TYPED(CHOICE, keep, "left right both"), OPTION(BOOL, centred), OPTION(DOUBLE, x))
SHAPER(duplicate, REQUIRED(SIZE, count), FIELD(radius), OPTION(U32, seed))
KERNEL(merge, bind_nothing, "hair", tsl_merge(context, in[0], in[1], out), INPUT("hair"),
       INPUT("hair"))
KERNEL(diff, bind_nothing, "hair", tsl_diff(context, in[0], in[1], out), INPUT("hair"),
       INPUT("hair"))

#define FINDING RESULT(DOUBLE, amount), RESULT(SIZE, strand), RESULT(DOUBLES, place)

KERNEL(inspect_root_gap, tsl_finding, NULL, tsl_inspect_root_gap(context, in[0], in[1], options),
       INPUT("hair"), INPUT("mesh"), FINDING)
KERNEL(inspect_inside, tsl_finding, NULL, tsl_inspect_inside(context, in[0], in[1], options),
       INPUT("hair"), INPUT("mesh"), FINDING)
KERNEL(inspect_bare, tsl_finding, NULL, tsl_inspect_bare(context, in[0], in[1], options),
       INPUT("hair"), INPUT("scalp"), FINDING)
KERNEL(inspect_crossing, tsl_finding, NULL, tsl_inspect_crossing(context, in[0], options),
       INPUT("hair"), FINDING)

// hair_column(hair[, name]): for each strand its id, or its value of a scalar attribute.
static int l_hair_column(lua_State *L) {
    const tsl_strands *hair = bind_check(L, 1, "hair");
    const float *values =
        lua_isstring(L, 2) ? tsl_attribute_data(hair, lua_tostring(L, 2), TSL_PER_STRAND, 1) : NULL;
    luaL_argcheck(L, values || lua_isnoneornil(L, 2), 2, "no such attribute");
    lua_createtable(L, (int)hair->count, 0);
    for (size_t i = 0; i < hair->count; i++) {
        if (values)
            lua_pushnumber(L, values[i]);
        else
            lua_pushinteger(L, hair->ids[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

EXPORTS(EXPORT(cut), EXPORT(gather), EXPORT(plait), EXPORT(smooth), EXPORT(straighten),
        EXPORT(roll), EXPORT(rotate), EXPORT(displace), EXPORT(restore_length), EXPORT(relax),
        EXPORT(brush), EXPORT(edit), EXPORT(select), EXPORT(mirror), EXPORT(duplicate),
        EXPORT(merge), EXPORT(diff), EXPORT(inspect_root_gap), EXPORT(inspect_inside),
        EXPORT(inspect_bare), EXPORT(inspect_crossing), EXPORT(hair_column))
