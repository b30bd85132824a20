// Sets and hierarchies of strands, and the inspection of a groom.
#include "bind/bind.h"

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
       INPUT("hair"), INPUT("collider"), FINDING)
KERNEL(inspect_bare, tsl_finding, NULL, tsl_inspect_bare(context, in[0], in[1], options),
       INPUT("hair"), INPUT("scalp"), FINDING)
KERNEL(inspect_crossing, tsl_finding, NULL, tsl_inspect_crossing(context, in[0], options),
       INPUT("hair"), FINDING)

typedef struct named_source {
    const char *source_name;
} named_source;

KERNEL(adopt_levels, named_source, "hair",
       tsl_adopt_levels(context, in[0], in[1], options->source_name, out), INPUT("hair"),
       INPUT("hair"), REQUIRED(STRING, source_name))
KERNEL(name_tubes, bind_nothing, "hair", tsl_name_tubes(context, in[0], out), INPUT("hair"))
ON_HAIR(subdivide, "hair", SELECTION(""), OPTION(BOOL, afresh), DATA(map, "image"),
        OPTION(STRING, by), OPTION(NUMBERS, at), OPTION(SIZE, count), OPTION(FLOAT, shape))
ON_HAIR(regroup, "hair", SELECTION("chosen_"), REQUIRED(INT, level), OPTION(U32, parent),
        OPTION(BOOL, insert), OPTION(BOOL, orphan), OPTION(BOOL, must_exist))
ON_HAIR(clump_map, "image", OPTION(INT, level), REQUIRED(INT, size))

EXPORTS(EXPORT(select), EXPORT(mirror), EXPORT(duplicate), EXPORT(merge), EXPORT(diff),
        EXPORT(inspect_root_gap), EXPORT(inspect_inside), EXPORT(inspect_bare),
        EXPORT(inspect_crossing), EXPORT(adopt_levels), EXPORT(name_tubes), EXPORT(subdivide),
        EXPORT(regroup), EXPORT(clump_map))
