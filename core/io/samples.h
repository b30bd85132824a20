// What every format needs of the samples of a motion: checks before writing, velocities, and the
// moments between samples when reading.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

// Hair that other programs can take: checked for numbers that are not finite, and without
// one-point strands, which a warning names. Fails if nothing is left.
tsl_status tsl_strands_for_export(tsl_context *context, const tsl_strands *hair, tsl_strands **out);

typedef struct tsl_velocity_options {
    const tsl_strands *before, *after; // the neighbouring samples; one may be NULL
    double since, until;               // seconds from `before`, and to `after`
} tsl_velocity_options;

// Adds `velocity`, per point and second: the slope of the parabola through the three samples. A
// neighbour with other points is left out.
tsl_status tsl_strands_velocity(tsl_context *context, const tsl_strands *hair,
                                const tsl_velocity_options *options, tsl_strands **out);

typedef struct tsl_between_options {
    double fraction;
    const tsl_strands *rest; // for hair that has no rest pose of its own; may be NULL
} tsl_between_options;

// Linear between two samples. Where their points do not match, the first holds.
tsl_status tsl_strands_between(tsl_context *context, const tsl_strands *from, const tsl_strands *to,
                               const tsl_between_options *options, tsl_strands **out);

typedef struct tsl_mesh_between_options {
    double fraction;
    const tsl_mesh *rest; // lends its triangles, so that bound roots stay put; may be NULL
} tsl_mesh_between_options;

tsl_status tsl_mesh_between(tsl_context *context, const tsl_mesh *from, const tsl_mesh *to,
                            const tsl_mesh_between_options *options, tsl_mesh **out);

// Zero, or for positions so far out that floats would blur them, their origin.
tsl_dvec3 tsl_far_anchor(tsl_dvec3 origin, const tsl_vec3 *positions, size_t count);

// The positions as floats measured from `anchor`: the same block, if that is their origin.
const tsl_vec3 *tsl_positions_from(tsl_scope *scope, tsl_dvec3 anchor, tsl_dvec3 origin,
                                   const tsl_vec3 *positions, size_t count);

// For formats that have only floats: world positions, with a warning if that blurs them.
const tsl_vec3 *tsl_world_positions(tsl_scope *scope, const tsl_strands *hair);

// A block of a list's doubles in order, less each that is within `gap` of the one before.
double *tsl_distinct_times(tsl_scope *scope, tsl_list times, double gap);
