// Lattice noise with one cell to the unit, between -1 and 1.
#pragma once

#include "base/simd.h"

// Three unrelated values from the bits of one hash.
TSL_INLINE vf3 noise_corner(vu key) {
    vu hash = (key ^ key >> 15) * 0x2c1b3c6dU;
    hash ^= hash >> 13;
    return (vf3){vf_from((vi)hash), vf_from((vi)(hash << 10)), vf_from((vi)(hash << 20))};
}

#define NOISE_X 0x9e3779b1U
#define NOISE_Y 0x85ebca77U
#define NOISE_Z 0xc2b2ae3dU

// A vector that varies through space. It blends the four corners of the tetrahedron that holds the
// point, and not the cube's eight, which halves the work.
TSL_INLINE vf3 noise_in_space(vf3 at, uint32_t seed) {
    vi x = vi_floor(at.x), y = vi_floor(at.y), z = vi_floor(at.z);
    vf fx = vf_ease(at.x - vf_from(x)), fy = vf_ease(at.y - vf_from(y)),
       fz = vf_ease(at.z - vf_from(z));
    vu first = (vu)x * NOISE_X + (vu)y * NOISE_Y + (vu)z * NOISE_Z + seed,
       last = first + (NOISE_X + NOISE_Y + NOISE_Z);
    vi x_under_y = vf_less(fx, fy);
    vf high_xy = vf_max(fx, fy), low_xy = vf_min(fx, fy);
    vf high = vf_max(high_xy, fz), low = vf_min(low_xy, fz),
       middle = vf_max(low_xy, vf_min(high_xy, fz));
    vi step_x = vi_all((int32_t)NOISE_X), step_y = vi_all((int32_t)NOISE_Y),
       step_z = vi_all((int32_t)NOISE_Z);
    vu rise = (vu)vi_select(vf_less(high_xy, fz), step_z, vi_select(x_under_y, step_y, step_x));
    vu fall = (vu)vi_select(vf_less(fz, low_xy), step_z, vi_select(x_under_y, step_x, step_y));
    vf3 sum = vf3_scale(noise_corner(first), 1 - high);
    sum = vf3_madd(sum, noise_corner(first + rise), high - middle);
    sum = vf3_madd(sum, noise_corner(last - fall), middle - low);
    return vf3_times(vf3_madd(sum, noise_corner(last), low), 0x1p-31f);
}

// A vector that varies along a line, and is unrelated from one key to the next. It is a cubic
// B-spline, so a strand displaced by it has no kinks in its highlight.
TSL_INLINE vf3 noise_on_line(vf at, vu key) {
    vi cell = vi_floor(at);
    vf t = vf_clamp(at - vf_from(cell), 0, 1), s = 1 - t, ttt = t * t * t, sss = s * s * s;
    key += (vu)cell * NOISE_X;
    vf3 sum = vf3_scale(noise_corner(key), sss);
    sum = vf3_madd(sum, noise_corner(key + NOISE_X), 3 * ttt - 6 * t * t + 4);
    sum = vf3_madd(sum, noise_corner(key + 2 * NOISE_X), 3 * sss - 6 * s * s + 4);
    return vf3_times(vf3_madd(sum, noise_corner(key + 3 * NOISE_X), ttt), 0x1p-31f / 6);
}
