// What the viewer's tools need of the core.
#include "bind.h"

#define AIM(name, type)                                                                           \
    KERNEL(aim_at_##name, tsl_aim, NULL, tsl_aim_at_##name(context, in[0], options), INPUT(type), \
           REQUIRED(DOUBLES, from), REQUIRED(DOUBLES, direction), OPTION(DOUBLE, spread),         \
           REQUIRED(DOUBLE, reach), RESULT(BOOL, found), RESULT(DOUBLE, distance),                \
           RESULT(DOUBLES, position), RESULT(SIZE, strand), RESULT(SIZE, point), RESULT(U32, id))

AIM(hair, "hair")
AIM(mesh, "mesh")
KERNEL(aim_at_all, tsl_aim, "hair", tsl_aim_at_all(context, in[0], options, out), INPUT("hair"),
       REQUIRED(DOUBLES, from), REQUIRED(DOUBLES, direction), OPTION(DOUBLE, spread),
       REQUIRED(DOUBLE, reach))
SHAPER(add_guides, REQUIRED(NUMBERS, at), OPTION(FLOAT, split))
KERNEL(pick_faces, tsl_pick_options, "mesh", tsl_pick_faces(context, in[0], options, out),
       INPUT("mesh"), REQUIRED(STRING, as), REQUIRED(NUMBERS, dabs))
KERNEL(sock_circles, tsl_sock_options, "hair", tsl_sock_circles(context, in[0], options, out),
       INPUT("hair"), {"level", BIND_INT, BIND_MEMBER(which.level)},
       {"id", BIND_NUMBERS, BIND_MEMBER(which.id)}, REQUIRED(SIZE, circles))
KERNEL(cards_drag, tsl_drag_options, "cards", tsl_cards_drag(context, in[0], options, out),
       INPUT("cards"), REQUIRED(NUMBERS, drags), DATA(rest, "cards"))
KERNEL(cards_retier, tsl_retier_options, "cards", tsl_cards_retier(context, in[0], options, out),
       INPUT("cards"), REQUIRED(STRING, layer), REQUIRED(U32, tier))

EXPORTS(EXPORT(aim_at_hair), EXPORT(aim_at_mesh), EXPORT(aim_at_all), EXPORT(add_guides),
        EXPORT(pick_faces), EXPORT(sock_circles), EXPORT(cards_drag), EXPORT(cards_retier))
