// A scalp is where hair may grow: some triangles of a mesh, and a weight over them that fades to
// zero at the hairline.
#pragma once

#include "geometry/field/field.h"
#include "geometry/mesh/mesh.h"

// The ball that stands for the skull when combing, relative to the mesh's origin.
typedef struct tsl_cranium {
    tsl_vec3 centre;
    float radius;
} tsl_cranium;

// The ball that touches the top of a box and is as wide as the box is on average.
tsl_cranium tsl_cranium_in(tsl_box box);

typedef struct tsl_scalp {
    const tsl_mesh *mesh; // never rotated, so hair shares its space
    size_t count;
    uint32_t *triangles;
    const tsl_field *weight;
    tsl_cranium cranium;
    // Each triangle is cut into a lattice of small ones, whose centres are the scalp's probes:
    // where fields are integrated, and Lua functions sampled. These are the running totals.
    uint32_t *probe_offsets;
} tsl_scalp;

typedef struct tsl_scalp_options {
    tsl_names faces;        // none means all
    const uint32_t *within; // a block of triangle numbers to choose among, or NULL
    const tsl_field *weight;
    tsl_dvec3 centre; // of the cranium, in the world
    double radius;    // 0 fits a ball to the faces
} tsl_scalp_options;

tsl_status tsl_scalp_new(tsl_context *context, const tsl_mesh *mesh,
                         const tsl_scalp_options *options, tsl_scalp **out);

// The scalp with its weight multiplied by `mask`. With `refit`, its cranium fits what is left.
tsl_status tsl_scalp_mask(tsl_context *context, const tsl_scalp *scalp, const tsl_field *mask,
                          bool refit, tsl_scalp **out);

// A place on the scalp: one of its triangles (not the mesh's number for it) and a point there.
typedef struct tsl_spot {
    uint32_t triangle;
    tsl_vec2 at;
} tsl_spot;

// Cuts a triangle into `cuts` squared small ones. Part `index` has a corner at `*corner` and legs
// of `*leg` along both coordinates; the leg is negative for a part that points the other way.
void tsl_triangle_part(uint32_t cuts, uint32_t index, tsl_vec2 *corner, float *leg);

static inline uint32_t tsl_probe_cuts(const tsl_scalp *scalp, size_t i) {
    return (uint32_t)(sqrtf((float)(scalp->probe_offsets[i + 1] - scalp->probe_offsets[i])) + 0.5f);
}

#define TSL_Z_TO_Y ((tsl_quat){-0.70710678f, 0, 0, 0.70710678f})

// Neighbours get like frames: x is world X, carried from the top of a ball to this normal.
static inline tsl_quat tsl_base_frame(tsl_vec3 normal) {
    return quat_mul(quat_between(v3(0, 1, 0), v3_unit(normal, v3(0, 1, 0))), TSL_Z_TO_Y);
}

// One-point strands at these spots, with frames, bindings and UVs. With `for_fields` they have only
// what fields read, and a `probe` attribute that finds sampled values.
tsl_strands *tsl_scalp_roots(tsl_scope *scope, const tsl_scalp *scalp, const tsl_spot *spots,
                             size_t count, bool for_fields);

// The probes as one-point strands.
tsl_status tsl_scalp_probes(tsl_context *context, const tsl_scalp *scalp, tsl_strands **out);

// Square metres, each counted by `weight` at the probes, which has one value for each of them.
double tsl_scalp_integrate(const tsl_scalp *scalp, const float *weight);

// The area counted by the scalp's own weight.
tsl_status tsl_scalp_area(tsl_context *context, const tsl_scalp *scalp, double *out);
