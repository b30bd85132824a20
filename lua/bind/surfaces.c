// Limit surfaces, transfers between bodies, and saved scalps.
#include "bind.h"

KERNEL(limit, tsl_limit_options, "limit", tsl_limit_new(context, in[0], options, out),
       INPUT("mesh"), TYPED(CHOICE, scheme, "catmull-clark loop"),
       TYPED(CHOICE, boundary, "sharp round"), TYPED(CHOICE, uvs, "smooth pinned linear"),
       REQUIRED(FLOAT, tolerance), OPTION(FLOAT, spacing), OPTION(NUMBERS, creases))
KERNEL(limit_pose, bind_nothing, "mesh", tsl_limit_pose(context, in[1], in[0], out), INPUT("mesh"),
       INPUT("limit"))

#define LANDMARK(kind, side, member) \
    { #side "_" #member, BIND_##kind, BIND_MEMBER(side.member) }
#define LANDMARKS(side)                                                \
    LANDMARK(DOUBLES, side, centre), LANDMARK(FLOATS, side, rotation), \
        LANDMARK(FLOAT, side, radius), LANDMARK(NUMBERS, side, points)

KERNEL(warp, tsl_warp_options, "warp", tsl_warp_new(context, in[0], in[1], options, out),
       INPUT("scalp"), INPUT("scalp"), TYPED(CHOICE, by, "closest uv"),
       TYPED(CHOICE, align, "none bounds landmarks"), OPTION(BOOL, unless_near), LANDMARKS(from),
       LANDMARKS(to))
KERNEL(transfer, bind_nothing, "hair", tsl_transfer(context, in[0], in[1], out), INPUT("hair"),
       INPUT("warp"))

KERNEL(scalp_store, tsl_store_options, "mesh", tsl_scalp_store(context, in[0], in[1], options, out),
       INPUT("mesh"), INPUT("scalp"), REQUIRED(STRING, as), OPTION(FLOAT, above))
KERNEL(weight_map, tsl_weight_map_options, "image", tsl_weight_map(context, in[0], options, out),
       INPUT("scalp"), REQUIRED(INT, size), OPTION(INT, udim))

EXPORTS(EXPORT(scalp_store), EXPORT(weight_map), EXPORT(limit), EXPORT(limit_pose), EXPORT(warp),
        EXPORT(transfer))
