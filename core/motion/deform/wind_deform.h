// Wind on dense hair without a simulation: each edge leans with the air that passes it, and the
// strand is rebuilt from its root, so lengths are kept. Any time can be asked for on its own.
#pragma once

#include "geometry/field/field.h"

typedef struct tsl_wind_deform_options {
    const double *winds; // see tsl_winds_from
    double seconds;
    const tsl_field *amount; // at 1, a wind of 5 m/s leans a free edge by about 35 degrees
    const tsl_field *hold;   // metres from the root over which the lean comes in
    const tsl_field *mask;
} tsl_wind_deform_options;

tsl_status tsl_wind_deform(tsl_context *context, const tsl_strands *hair,
                           const tsl_wind_deform_options *options, tsl_strands **out);
