// Scalps, and moving hair from one to another.
#include "bind/bind.h"

KERNEL(scalp, tsl_scalp_options, "scalp", tsl_scalp_new(context, in[0], options, out),
       INPUT("mesh"), OPTION(NAMES, faces), DATA(within, "triangles"), FIELD(weight),
       OPTION(DOUBLES, centre), OPTION(DOUBLE, radius))
KERNEL(scalp_probes, bind_nothing, "hair", tsl_scalp_probes(context, in[0], out), INPUT("scalp"))

typedef struct area_result {
    double area;
} area_result;

KERNEL(scalp_area, area_result, NULL, tsl_scalp_area(context, in[0], &options->area),
       INPUT("scalp"), RESULT(DOUBLE, area))

// scalp_info(scalp): its triangle count and its cranium.
static int l_scalp_info(lua_State *L) {
    const tsl_scalp *scalp = bind_check(L, 1, "scalp");
    lua_newtable(L);
    set_integer(L, "triangles", scalp->count);
    bind_push_vector(L, d3_offset(scalp->mesh->pose.origin, scalp->cranium.centre));
    lua_setfield(L, -2, "center");
    lua_pushnumber(L, scalp->cranium.radius);
    lua_setfield(L, -2, "radius");
    return 1;
}

KERNEL(outline, tsl_outline_options, "panorama", tsl_outline(context, options, out),
       OPTION(DOUBLES, centre), REQUIRED(FLOATS, rotation), REQUIRED(FLOAT, radius),
       REQUIRED(NUMBERS, points))

typedef struct mask_options {
    const tsl_field *mask;
    bool refit;
} mask_options;

KERNEL(scalp_mask, mask_options, "scalp",
       tsl_scalp_mask(context, in[0], options->mask, options->refit, out), INPUT("scalp"),
       FIELD(mask), OPTION(BOOL, refit))
KERNEL(bind, tsl_bind_options, "hair", tsl_bind(context, in[0], in[1], options, out), INPUT("hair"),
       INPUT("scalp"), OPTION(BOOL, snap))

#define LANDMARK(kind, side, member) \
    { #side "_" #member, BIND_##kind, BIND_MEMBER(side.member) }

#define LANDMARKS(side)                                                \
    LANDMARK(DOUBLES, side, centre), LANDMARK(FLOATS, side, rotation), \
        LANDMARK(FLOAT, side, radius), LANDMARK(NUMBERS, side, points)

KERNEL(warp, tsl_warp_options, "warp", tsl_warp_new(context, in[0], in[1], options, out),
       INPUT("scalp"), INPUT("scalp"), TYPED(CHOICE, by, "any closest uv"),
       TYPED(CHOICE, align, "none bounds landmarks"), OPTION(BOOL, unless_near), LANDMARKS(from),
       LANDMARKS(to))
KERNEL(transfer, bind_nothing, "hair", tsl_transfer(context, in[0], in[1], out), INPUT("hair"),
       INPUT("warp"))
KERNEL(scalp_store, tsl_store_options, "mesh", tsl_scalp_store(context, in[0], in[1], options, out),
       INPUT("mesh"), INPUT("scalp"), REQUIRED(STRING, as), OPTION(FLOAT, above))
KERNEL(weight_map, tsl_weight_map_options, "image", tsl_weight_map(context, in[0], options, out),
       INPUT("scalp"), REQUIRED(INT, size), OPTION(INT, udim))
KERNEL(pick_faces, tsl_pick_options, "mesh", tsl_pick_faces(context, in[0], options, out),
       INPUT("mesh"), REQUIRED(STRING, as), REQUIRED(NUMBERS, dabs))

EXPORTS(EXPORT(scalp), EXPORT(scalp_probes), EXPORT(scalp_area), EXPORT(scalp_info),
        EXPORT(outline), EXPORT(scalp_mask), EXPORT(bind), EXPORT(warp), EXPORT(transfer),
        EXPORT(scalp_store), EXPORT(weight_map), EXPORT(pick_faces))
