// What the links and the tethers between strands share.
#pragma once

#include "motion/solver/step.h"

// Per spring and unit mass, in units of the step. Eight may bear on one point, and BDF2 with
// extrapolated forces is stable while twice their summed stiffness is under 1.
#define TSL_MOST_STIFFNESS 0.08f
#define TSL_MOST_DAMPING 0.07f

typedef struct tsl_approach {
    vf own, other; // how far along each edge
    vf3 gap;       // from the other edge to this one
    vf squared; // their distance; it counts the pull below, so that a link's force has a potential
} tsl_approach;

// Where the edges from `a` along `u` and from `b` along `v` come nearest. A slight pull towards
// their middles settles the parallel case. Swapping the edges swaps the answer, so that the two
// halves of a link push equally.
TSL_INLINE tsl_approach tsl_edges_approach(vf3 a, vf3 u, vf3 b, vf3 v) {
    vf3 middle = vf3_madd(vf3_sub(a, b), vf3_sub(u, v), vf_all(0.5f));
    vf uu = 1.02f * vf3_dot(u, u) + 1e-14f, vv = 1.02f * vf3_dot(v, v) + 1e-14f;
    vf uv = vf3_dot(u, v), um = vf3_dot(u, middle), vm = vf3_dot(v, middle);
    vf inverse = 1 / (uu * vv - uv * uv);
    vf s = vf_clamp((uv * vm - vv * um) * inverse, -0.5f, 0.5f),
       t = vf_clamp((uu * vm - uv * um) * inverse, -0.5f, 0.5f);
    vf own = vf_clamp((uv * t - um) / uu, -0.5f, 0.5f),
       other = vf_clamp((uv * s + vm) / vv, -0.5f, 0.5f);
    vf3 gap = vf3_add(middle, vf3_msub(vf3_scale(u, own), v, other));
    return (tsl_approach){own + 0.5f, other + 0.5f, gap,
                          vf3_dot(gap, gap) +
                              (0.02f / 1.02f) * (uu * own * own + vv * other * other)};
}

typedef struct tsl_marked {
    vf3 vector;
    vf number;
} tsl_marked;

// Eight marks' positions and radii (`half` 0), or their motions and masses (`half` 1).
TSL_INLINE tsl_marked tsl_marks_at(const tsl_mark *marks, vi at, size_t half) {
    vquat quad = tsl_quads_at(&marks->position.x + 4 * half, sizeof *marks / sizeof(float), at);
    return (tsl_marked){quad.v, quad.w};
}
