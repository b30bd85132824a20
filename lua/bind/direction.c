// Art direction: hierarchies, tubes and the motion compositor.
#include "bind.h"

#define SPACE TYPED(CHOICE, space, "world roots")
#define MODE TYPED(CHOICE, mode, "linear rotational")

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

typedef struct named_source {
    const char *source_name;
} named_source;

KERNEL(as_pose, bind_nothing, "hair", tsl_as_pose(context, in[0], out), INPUT("hair"))
KERNEL(blend, tsl_blend_options, "hair", tsl_blend(context, in[0], in[1], options, out),
       INPUT("hair"), INPUT("hair"), FIELD(weight), MODE, SPACE, REQUIRED(STRING, other_name))

KERNEL(adopt_levels, named_source, "hair",
       tsl_adopt_levels(context, in[0], in[1], options->source_name, out), INPUT("hair"),
       INPUT("hair"), REQUIRED(STRING, source_name))
KERNEL(name_tubes, bind_nothing, "hair", tsl_name_tubes(context, in[0], out), INPUT("hair"))
ON_HAIR(subdivide, "hair", SELECTION(""), OPTION(BOOL, afresh), DATA(map, "image"),
        OPTION(STRING, by), OPTION(NUMBERS, at), OPTION(SIZE, count), OPTION(FLOAT, shape))
ON_HAIR(regroup, "hair", SELECTION("chosen_"), REQUIRED(INT, level), OPTION(U32, parent),
        OPTION(BOOL, insert), OPTION(BOOL, orphan), OPTION(BOOL, must_exist))
ON_HAIR(clump_map, "image", OPTION(INT, level), REQUIRED(INT, size))

ON_HAIR(controls, "hair", SELECTION(""), OPTION(SIZE, points))
ON_HAIR(sock, "mesh", SELECTION(""), REQUIRED(SIZE, circles), REQUIRED(SIZE, sides))
ON_HAIR(sculpt, "hair", SELECTION(""), OPTION(SIZE, points), DATA(to, "hair"),
        OPTION(STRING, to_name), OPTION(NUMBERS, move), OPTION(FLOATS, tip), FIELD(scale),
        FIELD(roll), OPTION(FLOAT, from), OPTION(BOOL, abreast), SPACE, OPTION(BOOL, keep_length))
ON_HAIR(confine, "hair", DATA(mesh, "mesh"), OPTION(DOUBLES, center), OPTION(FLOAT, radius),
        OPTION(BOOL, inside), FIELD(margin), FIELD(mask))
KERNEL(pose_by_joints, tsl_pose_options, "hair", tsl_pose_by_joints(context, in[0], options, out),
       INPUT("hair"), REQUIRED(NUMBERS, joints), OPTION(BOOL, carries), OPTION(BOOL, attached),
       OPTION(FLOAT, softness), FIELD(mask))
KERNEL(super_hair, tsl_super_hair_options, "hair",
       tsl_super_hair(context, in[0], in[1], options, out), INPUT("hair"), INPUT("hair"),
       FIELD(weight), FIELD(converge), MODE, OPTION(BOOL, keep_length))

EXPORTS(EXPORT(as_pose), EXPORT(blend), EXPORT(adopt_levels), EXPORT(name_tubes), EXPORT(subdivide),
        EXPORT(regroup), EXPORT(clump_map), EXPORT(controls), EXPORT(sock), EXPORT(sculpt),
        EXPORT(confine), EXPORT(pose_by_joints), EXPORT(super_hair))
