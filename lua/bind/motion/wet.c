// Wet dense hair.
#include "bind/bind.h"

KERNEL(wetness_from, bind_nothing, "hair", tsl_wetness_from(context, in[0], in[1], out),
       INPUT("hair"), INPUT("hair"))
SHAPER(rope, FIELD(amount), REQUIRED(FLOAT, size), OPTION(U32, seed))

EXPORTS(EXPORT(wetness_from), EXPORT(rope))
