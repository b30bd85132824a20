// USD text output: one BasisCurves or Mesh, still or streamed one time sample after another.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"
#include "io/file.h"

typedef struct tsl_usd_options {
    double unit; // metres per unit
    bool z_up;
    double fps, first, last; // time codes are frames; an `fps` of zero writes a still
} tsl_usd_options;

typedef struct tsl_usd_writer tsl_usd_writer;

tsl_status tsl_usd_begin(tsl_context *context, tsl_output *output, const tsl_usd_options *options,
                         tsl_usd_writer **out);

// Adds the sample at the next time code. All samples are hair, or all meshes.
tsl_status tsl_usd_add_hair(tsl_context *context, tsl_usd_writer *writer, const tsl_strands *hair,
                            double frame);
tsl_status tsl_usd_add_mesh(tsl_context *context, tsl_usd_writer *writer, const tsl_mesh *mesh,
                            double frame);

// Completes the text. The caller commits the output.
tsl_status tsl_usd_end(tsl_context *context, tsl_usd_writer *writer);
