// What the viewer's tools need of the core.
#include "bind.h"

#define AIM(name, type)                                                                           \
    KERNEL(aim_at_##name, tsl_aim, NULL, tsl_aim_at_##name(context, in[0], options), INPUT(type), \
           REQUIRED(DOUBLES, from), REQUIRED(DOUBLES, direction), OPTION(DOUBLE, spread),         \
           REQUIRED(DOUBLE, reach), OPTION(BOOL, roots), RESULT(BOOL, found),                     \
           RESULT(DOUBLE, distance), RESULT(DOUBLES, position), RESULT(SIZE, strand),             \
           RESULT(SIZE, point), RESULT(U32, id))

AIM(hair, "hair")
AIM(mesh, "mesh")
SHAPER(add_guides, REQUIRED(NUMBERS, at), OPTION(FLOAT, split))

EXPORTS(EXPORT(aim_at_hair), EXPORT(aim_at_mesh), EXPORT(add_guides))
