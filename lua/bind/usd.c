// USD text.
#include "bind.h"

typedef struct at_frame {
    double frame;
} at_frame;

KERNEL(usd_begin, tsl_usd_options, "usd writer", tsl_usd_begin(context, in[0], options, out),
       INPUT("output"), REQUIRED(DOUBLE, unit), OPTION(BOOL, z_up), OPTION(DOUBLE, fps),
       OPTION(DOUBLE, first), OPTION(DOUBLE, last))
KERNEL(usd_add_hair, at_frame, NULL, tsl_usd_add_hair(context, in[0], in[1], options->frame),
       INPUT("usd writer"), INPUT("hair"), OPTION(DOUBLE, frame))
KERNEL(usd_add_mesh, at_frame, NULL, tsl_usd_add_mesh(context, in[0], in[1], options->frame),
       INPUT("usd writer"), INPUT("mesh"), OPTION(DOUBLE, frame))
KERNEL(usd_end, bind_nothing, NULL, tsl_usd_end(context, in[0]), INPUT("usd writer"))

EXPORTS(EXPORT(usd_begin), EXPORT(usd_add_hair), EXPORT(usd_add_mesh), EXPORT(usd_end))
