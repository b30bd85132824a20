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
    vf own = vf_clamp((uv * t - um) * (1 / uu), -0.5f, 0.5f),
       other = vf_clamp((uv * s + vm) * (1 / vv), -0.5f, 0.5f);
    vf3 gap = vf3_add(middle, vf3_msub(vf3_scale(u, own), v, other));
    return (tsl_approach){own + 0.5f, other + 0.5f, gap,
                          vf3_dot(gap, gap) +
                              (0.02f / 1.02f) * (uu * own * own + vv * other * other)};
}

typedef struct tsl_marked {
    vf3 vector;
    vf number;
} tsl_marked;

// The marks of some points. Their numbers are read through memory, since taking them out of a
// vector is slow.
typedef struct tsl_marks {
    const float *of[LANES];
} tsl_marks;

TSL_INLINE tsl_marks tsl_marks_find(const tsl_mark *marks, const void *const numbers[TSL_EIGHTS]) {
    tsl_marks found;
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        found.of[lane] =
            &marks[((const volatile uint32_t *)numbers[lane / 8])[lane % 8]].position.x;
    return found;
}

TSL_INLINE tsl_marks tsl_marks_numbered(const tsl_mark *marks, const void *numbers) {
    return tsl_marks_find(marks, (const void *[]){numbers, (const i8 *)numbers + TSL_EIGHTS - 1});
}

// Those of a strip's own row.
TSL_INLINE tsl_marks tsl_marks_of_row(const tsl_strip *strip, const tsl_mark *marks, size_t k) {
    tsl_marks found;
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++)
        found.of[lane] =
            &marks[(strip->span->batches[lane / 8]->first + k) * 8 + lane % 8].position.x;
    return found;
}

// Floats from a mark to its position and radius, to its motion and mass, and to the point before's.
enum { TSL_PLACE = 0, TSL_MOTION = 4, TSL_BEFORE = -64 };

TSL_INLINE tsl_marked tsl_marks_read(const tsl_marks *marks, ptrdiff_t which) {
    vquat quad = tsl_quads_from(marks->of, which);
    return (tsl_marked){quad.v, quad.w};
}
