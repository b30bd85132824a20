// Roots, and the hair that grows from them.
#include "bind/bind.h"

KERNEL(scatter, tsl_scatter_options, "hair", tsl_scatter(context, in[0], options, out),
       INPUT("scalp"), OPTION(SIZE, count), OPTION(DOUBLE, per_area), FIELD(density),
       OPTION(SIZE, points), OPTION(U32, seed))
KERNEL(interpolate, tsl_interpolate_options, "hair",
       tsl_interpolate(context, in[0], in[1], options, out), INPUT("hair"), INPUT("hair"),
       REQUIRED(SIZE, points), TYPED(CHOICE, weights, "nearest natural"), OPTION(FLOAT, split),
       OPTION(STRING, by), REQUIRED(SIZE, neighbours), DATA(found, "guide weights"))
KERNEL(weigh_guides, tsl_interpolate_options, "guide weights",
       tsl_weigh_guides(context, in[0], in[1], options, out), INPUT("hair"), INPUT("hair"),
       TYPED(CHOICE, weights, "nearest natural"), OPTION(STRING, by), REQUIRED(SIZE, neighbours))
SHAPER(sprout, REQUIRED(SIZE, points), FIELD(length))
SHAPER(add_guides, REQUIRED(NUMBERS, at), OPTION(FLOAT, split))

EXPORTS(EXPORT(scatter), EXPORT(interpolate), EXPORT(weigh_guides), EXPORT(sprout),
        EXPORT(add_guides))
