// Hair that moves with a body or with guides.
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

EXPORTS(EXPORT(roots), EXPORT(attach), EXPORT(following), EXPORT(follow))
