// Gathers, bounds and rotations in eight lanes.
#pragma once

#include "base/simd.h"

// Four floats from each of eight records of `stride` floats.
TSL_INLINE vquat tsl_quads_at(const void *records, size_t stride, vi at) {
    const float *from[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        from[lane] = (const float *)records + stride * (uint32_t)at[lane];
    vf parts[4];
    vf_load_across(from, 0, parts);
    return (vquat){{parts[0], parts[1], parts[2]}, parts[3]};
}

TSL_INLINE vf3 tsl_vectors_at(const tsl_vec3 *vectors, vi at) {
    return tsl_quads_at(vectors, 3, at).v;
}

// Indices from `first`, with the last before `end` repeated in spare lanes.
TSL_INLINE vi tsl_lanes_from(size_t first, size_t end) {
    vi at = VI_LANE + (int32_t)first, last = vi_all((int32_t)end - 1);
    return vi_select(vi_less(at, last), at, last);
}

TSL_INLINE void tsl_prefetch(const void *from, size_t bytes) {
#pragma GCC unroll 16
    for (size_t at = 0; at < bytes; at += 64) __builtin_prefetch((const char *)from + at, 0, 2);
}

TSL_INLINE vf3 vf3_min(vf3 a, vf3 b) {
    return (vf3){vf_min(a.x, b.x), vf_min(a.y, b.y), vf_min(a.z, b.z)};
}
TSL_INLINE vf3 vf3_max(vf3 a, vf3 b) {
    return (vf3){vf_max(a.x, b.x), vf_max(a.y, b.y), vf_max(a.z, b.z)};
}

TSL_INLINE tsl_box vf3_bounds(vf3 min, vf3 max) {
    return (tsl_box){{vf_least(min.x), vf_least(min.y), vf_least(min.z)},
                     {-vf_least(-max.x), -vf_least(-max.y), -vf_least(-max.z)}};
}

// Whichever of q and -q is nearer to `near`.
TSL_INLINE vquat vquat_toward(vquat q, vquat near) {
    return vquat_scale(q, vf_select(vf_below(vquat_dot(q, near), 0), vf_all(-1), vf_all(1)));
}

TSL_INLINE vquat vquat_mix(vquat a, vf of_a, vquat b, vf of_b) {
    return (vquat){vf3_madd(vf3_scale(a.v, of_a), b.v, of_b), a.w * of_a + b.w * of_b};
}
