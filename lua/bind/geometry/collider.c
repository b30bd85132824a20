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
#define MESH(member) \
    { #member, BIND_DATA, offsetof(options_type, shape.member), .type = "mesh" }

KERNEL(collider, collider_options, "collider", make_collider(context, options, out),
       REQUIRED(STRING, kind), MESH(mesh), MESH(rest), MEMBER(DOUBLES, from), MEMBER(DOUBLES, to),
       MEMBER(FLOAT, radius), MEMBER(BOOL, closed), MEMBER(FLOAT, strength),
       MEMBER(FLOAT, frequency), MEMBER(FLOAT, limit))

EXPORTS(EXPORT(collider))
