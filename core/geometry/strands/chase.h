// Following a wanted curve with segments of fixed length.
#pragma once

#include "base/simd.h"

// The next segment from `at`: `step`, leaning towards `target` and no longer or shorter for it.
// Distance along the unit vector `axis` is let go, so a strand on the outside of a bend falls
// behind its neighbours and keeps its place across them. The lean is bounded, so it never kinks.
TSL_INLINE vf3 tsl_chase(vf3 at, vf3 step, vf length, vf3 target, vf3 axis) {
    vf3 miss = vf3_reject(vf3_sub(vf3_sub(target, step), at), axis);
    vf most = 0.64f * length * length, size = vf3_dot(miss, miss); // both squared
    vi far = vf_less(most, size);
    if (vi_bits(far)) miss = vf3_select(far, vf3_scale(miss, vf_sqrt(most / size)), miss);
    vf3 leaning = vf3_add(step, miss);
    return vf3_scale(leaning, length / vf_sqrt(vf3_dot(leaning, leaning) + 1e-30f));
}

// The least rotation from one unit vector to another; none if they are opposite.
TSL_INLINE vquat vquat_between(vf3 from, vf3 to) {
    return vquat_unit((vquat){vf3_cross(from, to), vf_at_least(1 + vf3_dot(from, to), 1e-6f)});
}
