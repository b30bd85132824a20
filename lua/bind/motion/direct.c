// Art direction: blending, sculpting and posing.
#include "bind/bind.h"

KERNEL(sock_circles, tsl_sock_options, "hair", tsl_sock_circles(context, in[0], options, out),
       INPUT("hair"), {"level", BIND_INT, BIND_MEMBER(which.level)},
       {"id", BIND_NUMBERS, BIND_MEMBER(which.id)}, REQUIRED(SIZE, circles))
KERNEL(as_pose, bind_nothing, "hair", tsl_as_pose(context, in[0], out), INPUT("hair"))

#define SPACE TYPED(CHOICE, space, "world roots")

#define MODE TYPED(CHOICE, mode, "linear rotational")

KERNEL(blend, tsl_blend_options, "hair", tsl_blend(context, in[0], in[1], options, out),
       INPUT("hair"), INPUT("hair"), FIELD(weight), MODE, SPACE, REQUIRED(STRING, other_name))
ON_HAIR(controls, "hair", SELECTION(""), OPTION(SIZE, points))
ON_HAIR(sock, "mesh", SELECTION(""), REQUIRED(SIZE, circles), REQUIRED(SIZE, sides))
ON_HAIR(sculpt, "hair", SELECTION(""), OPTION(SIZE, points), DATA(to, "hair"),
        OPTION(STRING, to_name), OPTION(NUMBERS, move), OPTION(FLOATS, tip), FIELD(scale),
        FIELD(roll), OPTION(FLOAT, from), OPTION(BOOL, abreast), SPACE, OPTION(BOOL, keep_length),
        TYPED(DATA_LIST, colliders, "collider"), OPTION(FLOAT, margin))
KERNEL(pose_by_joints, tsl_pose_options, "hair", tsl_pose_by_joints(context, in[0], options, out),
       INPUT("hair"), REQUIRED(NUMBERS, joints), OPTION(BOOL, carries), OPTION(BOOL, attached),
       OPTION(FLOAT, softness), FIELD(mask))
KERNEL(super_hair, tsl_super_hair_options, "hair",
       tsl_super_hair(context, in[0], in[1], options, out), INPUT("hair"), INPUT("hair"),
       FIELD(weight), FIELD(converge), MODE, OPTION(BOOL, keep_length))

EXPORTS(EXPORT(sock_circles), EXPORT(as_pose), EXPORT(blend), EXPORT(controls), EXPORT(sock),
        EXPORT(sculpt), EXPORT(pose_by_joints), EXPORT(super_hair))
