// Makes a posed mesh from a rest mesh and new vertex positions. Every source of motion uses it.
#pragma once

#include "geometry/mesh/mesh.h"

// A moment of some motion, and the mesh that is to take it on.
typedef struct tsl_clip_moment {
    double seconds;       // on the file's own clock; held at the ends
    tsl_affine space;     // from the file's units and axes to ours
    const tsl_mesh *rest; // the mesh as it was read
} tsl_clip_moment;

// Fails unless the motion has one point for each vertex of the mesh.
tsl_status tsl_moment_fits(tsl_context *context, const tsl_clip_moment *moment, size_t points);

// The mesh with its vertices at `points`, in the file's space. The result shares its topology, and
// its origin travels with it, so its floats are as exact 10 km out as they are at rest.
tsl_status tsl_mesh_posed(tsl_context *context, const tsl_clip_moment *moment,
                          const tsl_dvec3 *points, tsl_mesh **out);

// The same for points `t` of the way between those of two meshes, whose faces must be equal.
tsl_status tsl_mesh_posed_between(tsl_context *context, const tsl_clip_moment *moment,
                                  const tsl_mesh *from, const tsl_mesh *to, double t,
                                  tsl_mesh **out);

// How a posed mesh differs from its rest mesh: signs of a motion made for another mesh or unit.
typedef struct tsl_likeness {
    double size;    // the ratio of their diagonals
    double stretch; // the ratio of their edges' total lengths, after allowing for that
} tsl_likeness;

tsl_likeness tsl_mesh_likeness(const tsl_mesh *rest, const tsl_mesh *posed);

// Where a time lies among samples: `t` of the way from `first` to `second`, which are equal on one.
typedef struct tsl_bracket {
    size_t first, second;
    double t;
} tsl_bracket;

typedef double tsl_sample_time(const void *samples, size_t index);

// For at least one sample, in rising order of time. Held at the ends.
tsl_bracket tsl_bracket_at(tsl_sample_time *time, const void *samples, size_t count,
                           double seconds);
