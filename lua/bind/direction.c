// Art direction: hierarchies, tubes and the motion compositor.
#include "bind.h"

#define SPACE TYPED(CHOICE, space, "world roots")
#define MODE TYPED(CHOICE, mode, "linear rotational")

KERNEL(as_pose, bind_nothing, "hair", tsl_as_pose(context, in[0], out), INPUT("hair"))
KERNEL(blend, tsl_blend_options, "hair", tsl_blend(context, in[0], in[1], options, out),
       INPUT("hair"), INPUT("hair"), FIELD(weight), MODE, SPACE, REQUIRED(STRING, other_name))

EXPORTS(EXPORT(as_pose), EXPORT(blend))
