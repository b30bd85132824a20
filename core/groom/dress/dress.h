// Where hair meets other geometry: curves on the skin, meshes on strands, and strands from meshes.
#pragma once

#include "geometry/mesh/scalp.h"

typedef struct tsl_skin_curves_options {
    const tsl_scalp *scalp;
    bool casts;       // points go towards `centre`, and not to the nearest skin
    tsl_dvec3 centre; // in the world
} tsl_skin_curves_options;

// Lays every point on the scalp's mesh, on the scalp itself where it can. Sets `skin_normal`.
tsl_status tsl_skin_curves(tsl_context *context, const tsl_strands *curves,
                           const tsl_skin_curves_options *options, tsl_strands **out);

// A model's Y runs along the strand, its Z away from the body, and its origin is on the strand.
typedef struct tsl_instances_options {
    const tsl_mesh *model;
    const tsl_mesh *like; // an earlier result for the same strands, whose faces are shared; or NULL
    const char *by;       // an index attribute whose groups each get theirs on their mean line
    int count;            // on each strand or group
    bool bends;           // the model follows the strand's curve, unless `by` is set
    const tsl_field *at, *spacing; // metres from the root to the first, and between copies
    const tsl_field *scale, *spin; // spin is in degrees about the strand
    const tsl_field *mask;         // chooses the strands where it is a half or more
} tsl_instances_options;

// All the copies as one mesh. Fields are read at rest, so moving hair always gives the same faces.
tsl_status tsl_instances(tsl_context *context, const tsl_strands *hair,
                         const tsl_instances_options *options, tsl_mesh **out);

typedef enum tsl_root_end {
    TSL_NEAR_SCALP,
    TSL_UV_TOP,
    TSL_UV_BOTTOM,
    TSL_HIGHEST_POINT
} tsl_root_end;

typedef struct tsl_trace_options {
    const tsl_scalp *scalp;
    int roots; // a tsl_root_end: where each piece starts
} tsl_trace_options;

// The lengthwise edge loops of modelled cards, sheets and tubes, as strands. Sets `piece`.
tsl_status tsl_trace(tsl_context *context, const tsl_mesh *model, const tsl_trace_options *options,
                     tsl_strands **out);
