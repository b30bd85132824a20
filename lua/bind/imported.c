// Hair on its way in and out: repairs, picked guides, joined parts and comparisons.
#include "bind.h"

typedef struct pick_options {
    size_t count;
} pick_options;

KERNEL(pick_guides, pick_options, "hair", tsl_pick_guides(context, in[0], options->count, out),
       INPUT("hair"), REQUIRED(SIZE, count))
KERNEL(find_faults, tsl_repair_options, "faults", tsl_find_faults(context, in[0], options, out),
       INPUT("hair"), OPTION(FLOAT, tolerance), OPTION(BOOL, reverse), DATA(skin, "mesh"))
KERNEL(repair, tsl_repair_options, "hair",
       tsl_repair(context, in[0], in[1], options->tolerance, out), INPUT("hair"), INPUT("faults"),
       OPTION(FLOAT, tolerance))
KERNEL(join_pair, bind_nothing, "hair",
       tsl_strands_join(context, (const tsl_strands *const *)in, 2, out), INPUT("hair"),
       INPUT("hair"))
KERNEL(hair_deviation, tsl_deviation, NULL, tsl_strands_deviation(context, in[0], in[1], options),
       INPUT("hair"), INPUT("hair"), RESULT(DOUBLE, distance), RESULT(DOUBLE, width))

// fault_lists(faults): { reversed, repeated, removed }, each a list of strand numbers.
static int l_fault_lists(lua_State *L) {
    static const char *const names[] = {"reversed", "repeated", "removed"};
    static const int flags[] = {TSL_REVERSED, TSL_REPEATS_POINTS, TSL_HAS_NO_LENGTH};
    const uint8_t *faults = bind_check(L, 1, "faults");
    lua_newtable(L);
    for (size_t kind = 0; kind < TSL_COUNT(names); kind++) {
        lua_newtable(L);
        for (size_t i = 0, count = 0; i < tsl_block_size(faults); i++) {
            if (!(faults[i] & flags[kind])) continue;
            lua_pushinteger(L, (lua_Integer)i + 1);
            lua_rawseti(L, -2, (int)++count);
        }
        lua_setfield(L, -2, names[kind]);
    }
    return 1;
}

EXPORTS(EXPORT(pick_guides), EXPORT(find_faults), EXPORT(repair), EXPORT(join_pair),
        EXPORT(hair_deviation), EXPORT(fault_lists))
