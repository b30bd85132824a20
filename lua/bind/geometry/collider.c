// Colliders.
#include "bind/bind.h"

typedef struct collider_options {
    tsl_collider shape;
    const char *kind;
} collider_options;

static tsl_status make_collider(tsl_context *context, collider_options *options, void *out) {
    options->shape.kind = tsl_collider_kind_named(options->kind);
    return tsl_collider_new(context, &options->shape, out);
}

#define MEMBER(kind, member) \
    { #member, BIND_##kind, BIND_MEMBER(shape.member) }
#define BLOCK(member, data_type) \
    { #member, BIND_DATA, offsetof(options_type, shape.member), .type = (data_type) }

KERNEL(collider, collider_options, "collider", make_collider(context, options, out),
       REQUIRED(STRING, kind), BLOCK(mesh, "mesh"), BLOCK(rest, "mesh"), BLOCK(shells, "shells"),
       MEMBER(DOUBLES, from), MEMBER(DOUBLES, to), MEMBER(FLOAT, radius), MEMBER(BOOL, closed),
       MEMBER(FLOAT, strength), MEMBER(FLOAT, frequency), MEMBER(FLOAT, limit))

KERNEL(shells, bind_nothing, "shells", tsl_shells_new(context, in[0], in[1], out), INPUT("mesh"),
       INPUT("hair"))

EXPORTS(EXPORT(collider), EXPORT(shells))
