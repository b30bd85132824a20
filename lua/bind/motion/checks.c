// Measurements of moving hair.
#include "bind/bind.h"

typedef struct check_options {
    const tsl_strands *rest, *before, *after;
    const tsl_collider *collider;
    const tsl_field *give;
    double amount;
    size_t strand;
} check_options;

static tsl_status check(tsl_context *context, const tsl_strands *hair, check_options *given) {
    tsl_check_options options = {given->rest, given->collider, given->before, given->after,
                                 given->give};
    tsl_worst worst;
    TSL_TRY(tsl_check_motion(context, hair, &options, &worst));
    given->amount = worst.amount, given->strand = worst.strand;
    return TSL_OK;
}

KERNEL(check_motion, check_options, NULL, check(context, in[0], options), INPUT("hair"),
       DATA(rest, "hair"), DATA(collider, "collider"), DATA(before, "hair"), DATA(after, "hair"),
       OPTIONAL_FIELD(give), RESULT(DOUBLE, amount), RESULT(SIZE, strand))
KERNEL(collapse, tsl_collapse_options, "hair", tsl_collapse(context, in[0], options, out),
       INPUT("hair"), TYPED(DATA_LIST, poses, "hair"), REQUIRED(FLOAT, size), RESULT(DOUBLE, mean),
       RESULT(DOUBLE, most.amount), RESULT(SIZE, most.strand))

EXPORTS(EXPORT(check_motion), EXPORT(collapse))
