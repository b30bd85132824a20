// Hair that moves with a body, with guides or with the wind.
#include "bind/bind.h"

KERNEL(roots, bind_nothing, "roots", tsl_roots_new(context, in[0], in[1], out), INPUT("hair"),
       INPUT("mesh"))
KERNEL(attach, bind_nothing, "hair", tsl_attach_scaled(context, in[0], in[1], in[2], out),
       INPUT("hair"), INPUT("roots"), INPUT("mesh"))

#define MOVE(member) \
    { #member, BIND_DOUBLES, BIND_MEMBER(move.member) }

KERNEL(hair_move, tsl_strands_move_options, "hair", tsl_strands_move(context, in[0], options, out),
       INPUT("hair"), MOVE(translate), MOVE(rotate), MOVE(pivot), REQUIRED(DOUBLE, scale),
       OPTION(BOOL, poses))

KERNEL(following, tsl_following_options, "following",
       tsl_following_new(context, in[0], in[1], options, out), INPUT("hair"), INPUT("hair"),
       REQUIRED(SIZE, neighbours), OPTION(BOOL, along_skin), DATA(body, "mesh"),
       TYPED(CHOICE, method, "chain skin"))
KERNEL(follow, tsl_follow_options, "hair", tsl_follow_scaled(context, in[0], in[1], options, out),
       INPUT("following"), INPUT("hair"), DATA(roots, "roots"), DATA(body, "mesh"),
       OPTION(FLOAT, split), TYPED(DATA_LIST, colliders, "collider"), OPTION(FLOAT, margin))
KERNEL(wind_deform, tsl_wind_deform_options, "hair", tsl_wind_deform(context, in[0], options, out),
       INPUT("hair"), OPTION(NUMBERS, winds), OPTION(DOUBLE, seconds), FIELD(amount), FIELD(hold),
       FIELD(mask))
SHAPER(keep_out, TYPED(DATA_LIST, colliders, "collider"), FIELD(margin), FIELD(mask))
KERNEL(overlay, bind_nothing, "overlay", tsl_overlay_new(context, in[0], in[1], out), INPUT("hair"),
       INPUT("hair"))
KERNEL(overlay_apply, bind_nothing, "hair", tsl_overlay_apply(context, in[0], in[1], out),
       INPUT("hair"), INPUT("overlay"))

// overlay_info(overlay): how many points it moves, and its size in bytes.
static int l_overlay_info(lua_State *L) {
    const tsl_overlay *overlay = bind_check(L, 1, "overlay");
    lua_pushinteger(L, overlay->count);
    lua_pushinteger(L, (lua_Integer)tsl_block_size(overlay));
    return 2;
}

KERNEL(mesh_follow, tsl_mesh_follow_options, "mesh", tsl_mesh_follow(context, in[0], options, out),
       INPUT("hair"), REQUIRED_DATA(mesh, "mesh"), REQUIRED_DATA(rest, "hair"),
       REQUIRED(INT, neighbours))

EXPORTS(EXPORT(roots), EXPORT(attach), EXPORT(hair_move), EXPORT(following), EXPORT(follow),
        EXPORT(wind_deform), EXPORT(keep_out), EXPORT(overlay), EXPORT(overlay_apply),
        EXPORT(overlay_info), EXPORT(mesh_follow))
