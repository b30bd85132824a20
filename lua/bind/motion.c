// Hair that moves with a body, with guides or with the wind, and measurements of it.
#include "bind.h"

typedef struct following_options {
    size_t neighbours;
} following_options;

KERNEL(roots, bind_nothing, "roots", tsl_roots_new(context, in[0], in[1], out), INPUT("hair"),
       INPUT("mesh"))
KERNEL(attach, bind_nothing, "hair", tsl_attach(context, in[0], in[1], in[2], out), INPUT("hair"),
       INPUT("roots"), INPUT("mesh"))
KERNEL(following, following_options, "following",
       tsl_following_new(context, in[0], in[1], options->neighbours, out), INPUT("hair"),
       INPUT("hair"), REQUIRED(SIZE, neighbours))
KERNEL(follow, tsl_follow_options, "hair", tsl_follow(context, in[0], in[1], options, out),
       INPUT("following"), INPUT("hair"), DATA(roots, "roots"), DATA(body, "mesh"),
       OPTION(FLOAT, split))

KERNEL(posed_keep, bind_nothing, "hair", tsl_posed_keep(context, in[0], out), INPUT("hair"))
KERNEL(blow, tsl_blow_options, "hair", tsl_blow(context, in[0], options, out), INPUT("hair"),
       OPTION(NUMBERS, winds), OPTION(DOUBLE, seconds), FIELD(amount), FIELD(hold), FIELD(mask))
KERNEL(overlay, bind_nothing, "overlay", tsl_overlay_new(context, in[0], in[1], out), INPUT("hair"),
       INPUT("hair"))
KERNEL(overlay_apply, bind_nothing, "hair", tsl_overlay_apply(context, in[0], in[1], out),
       INPUT("hair"), INPUT("overlay"))

typedef struct check_options {
    const tsl_strands *rest, *before, *after;
    const tsl_mesh *collider;
    double amount;
    size_t strand;
} check_options;

static tsl_status check(tsl_context *context, const tsl_strands *hair, check_options *given) {
    tsl_check_options options = {given->rest, given->collider, given->before, given->after};
    tsl_worst worst;
    TSL_TRY(tsl_check_motion(context, hair, &options, &worst));
    given->amount = worst.amount, given->strand = worst.strand;
    return TSL_OK;
}

KERNEL(check_motion, check_options, NULL, check(context, in[0], options), INPUT("hair"),
       DATA(rest, "hair"), DATA(collider, "mesh"), DATA(before, "hair"), DATA(after, "hair"),
       RESULT(DOUBLE, amount), RESULT(SIZE, strand))
KERNEL(collapse, tsl_collapse_options, "hair", tsl_collapse(context, in[0], options, out),
       INPUT("hair"), TYPED(DATA_LIST, poses, "hair"), REQUIRED(FLOAT, size), RESULT(DOUBLE, mean),
       RESULT(DOUBLE, most.amount), RESULT(SIZE, most.strand))

// overlay_info(overlay): how many points it moves, and its size in bytes.
static int l_overlay_info(lua_State *L) {
    const tsl_overlay *overlay = bind_check(L, 1, "overlay");
    lua_pushinteger(L, overlay->count);
    lua_pushinteger(L, (lua_Integer)tsl_block_size(overlay));
    return 2;
}

EXPORTS(EXPORT(roots), EXPORT(attach), EXPORT(following), EXPORT(follow), EXPORT(posed_keep),
        EXPORT(blow), EXPORT(overlay), EXPORT(overlay_apply), EXPORT(overlay_info),
        EXPORT(check_motion), EXPORT(collapse))
