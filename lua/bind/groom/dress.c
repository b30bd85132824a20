// Curves on the skin, meshes on strands, and strands from meshes.
#include "bind/bind.h"

SHAPER(skin_curves, REQUIRED_DATA(scalp, "scalp"), OPTION(BOOL, casts), OPTION(DOUBLES, centre))
ON_HAIR(instances, "mesh", REQUIRED_DATA(model, "mesh"), DATA(like, "mesh"), OPTION(STRING, by),
        REQUIRED(INT, count), OPTION(BOOL, bends), FIELD(at), FIELD(spacing), FIELD(scale),
        FIELD(spin), FIELD(mask))
KERNEL(trace, tsl_trace_options, "hair", tsl_trace(context, in[0], options, out), INPUT("mesh"),
       REQUIRED_DATA(scalp, "scalp"), TYPED(CHOICE, roots, "scalp uv_top uv_bottom highest"))

EXPORTS(EXPORT(skin_curves), EXPORT(instances), EXPORT(trace))
