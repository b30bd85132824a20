// Octaves of the noise in noise.h, worked in 16-bit integers so that one vector holds two
// rows of a tile. That is over twice as fast, and good to a two-thousandth of the amplitude.
#pragma once

#include "base/simd.h"

typedef uint16_t vw TSL_VECTOR_OF_LANES;

#ifdef TSL_AVX512_COPY
#define VW_OPERATION(name, operation, neon, each) \
    TSL_INLINE vw name(vw x, vw y) { return (vw)_mm512_##operation((__m512i)x, (__m512i)y); }
#elif defined(__AVX2__)
#define VW_OPERATION(name, operation, neon, each) \
    TSL_INLINE vw name(vw x, vw y) { return (vw)_mm256_##operation((__m256i)x, (__m256i)y); }
#elif defined(__SSE2__)
#define VW_OPERATION(name, operation, neon, each)                                                  \
    TSL_INLINE vw name(vw x, vw y) {                                                               \
        return (vw)vf_join((f4)_mm_##operation((__m128i)vf_low((vf)x), (__m128i)vf_low((vf)y)),    \
                           (f4)_mm_##operation((__m128i)vf_high((vf)x), (__m128i)vf_high((vf)y))); \
    }
#elif defined(__aarch64__)
TSL_INLINE int16x8_t neon_high(int16x8_t a, int16x8_t b) {
    return vuzp2q_s16((int16x8_t)vmull_s16(vget_low_s16(a), vget_low_s16(b)),
                      (int16x8_t)vmull_high_s16(a, b));
}
TSL_INLINE uint16x8_t neon_high_unsigned(int16x8_t x, int16x8_t y) {
    uint16x8_t a = (uint16x8_t)x, b = (uint16x8_t)y;
    return vuzp2q_u16((uint16x8_t)vmull_u16(vget_low_u16(a), vget_low_u16(b)),
                      (uint16x8_t)vmull_high_u16(a, b));
}
#define VW_OPERATION(name, operation, neon, each)                                           \
    TSL_INLINE vw name(vw x, vw y) {                                                        \
        return (vw)vf_join((f4)neon((int16x8_t)vf_low((vf)x), (int16x8_t)vf_low((vf)y)),    \
                           (f4)neon((int16x8_t)vf_high((vf)x), (int16x8_t)vf_high((vf)y))); \
    }
#else
#define VW_OPERATION(name, operation, neon, each)               \
    TSL_INLINE vw name(vw x, vw y) {                            \
        for (int lane = 0; lane < 2 * LANES; lane++) {          \
            int32_t a = (int16_t)x[lane], b = (int16_t)y[lane]; \
            x[lane] = (uint16_t)(each);                         \
        }                                                       \
        return x;                                               \
    }
#endif

// All but the first take their lanes as signed.
VW_OPERATION(vw_high_unsigned, mulhi_epu16, neon_high_unsigned,
             (uint32_t)(uint16_t)a *(uint16_t)b >> 16)
VW_OPERATION(vw_high, mulhi_epi16, neon_high, a *b >> 16)
VW_OPERATION(vw_min, min_epi16, vminq_s16, a < b ? a : b)
VW_OPERATION(vw_max, max_epi16, vmaxq_s16, a > b ? a : b)
#ifdef TSL_AVX512_COPY
TSL_INLINE vw vw_above(vw x, vw y) { return (vw)((__v32hi)x > (__v32hi)y); }
#else
VW_OPERATION(vw_above, cmpgt_epi16, vcgtq_s16, -(a > b))
#endif

TSL_INLINE vw vw_all(uint32_t x) { return (vw)vi_all((int32_t)((x & 0xffff) * 0x10001U)); }
TSL_INLINE vw vw_select(vw mask, vw yes, vw no) { return no ^ (mask & (yes ^ no)); }
TSL_INLINE vw vw_pair(vi first, vi second) { return (vw)(((vu)first & 0xffff) | (vu)second << 16); }

typedef struct vw3 {
    vw x, y, z;
} vw3;

// No two cells with one key are nearer than 42.
enum { KEY_X = 0x9e37, KEY_Y = 0x9367, KEY_Z = 0x0cc1, WHOLE = 1 << 14 };

TSL_INLINE void turbulence_locate(vf first, vf second, vw *cell, vw *share) {
    vi a = vi_floor(first), b = vi_floor(second);
    *cell = vw_pair(a, b);
    *share = vw_pair(vi_truncate((first - vf_from(a)) * 65535),
                     vi_truncate((second - vf_from(b)) * 65535));
}

// From 65536ths to shares of WHOLE.
TSL_INLINE vw turbulence_ease(vw share) {
    vw squared = vw_high_unsigned(share, share) >> 2;
    return 3 * squared - 2 * vw_high_unsigned(squared, share);
}

TSL_INLINE vw3 turbulence_corner(vw3 sum, vw key, vw weight) {
    vw hash = (key ^ key >> 8) * 0x88b5;
    hash = (hash ^ hash >> 7) * 0xdb2d;
    return (vw3){sum.x + vw_high(hash, weight), sum.y + vw_high(hash * 0x9c51, weight),
                 sum.z + vw_high(hash * 0x70c7, weight)};
}

// Each octave has half the size and half the amplitude of the last; the first is between -1 and 1.
TSL_INLINE void turbulence(const vf3 at[2], uint32_t seed, int octaves, vf3 out[2]) {
    vw3 cell, share, sum = {{0}};
    turbulence_locate(at[0].x, at[1].x, &cell.x, &share.x);
    turbulence_locate(at[0].y, at[1].y, &cell.y, &share.y);
    turbulence_locate(at[0].z, at[1].z, &cell.z, &share.z);
    vw key = cell.x * KEY_X + cell.y * KEY_Y + cell.z * KEY_Z, none = {0};
    vw step_x = vw_all(KEY_X), step_y = vw_all(KEY_Y), step_z = vw_all(KEY_Z);
    for (int octave = 0; octave < octaves; octave++, seed = seed / 65536 + seed * 0x632be5abU + 1) {
        vw x = turbulence_ease(share.x), y = turbulence_ease(share.y), z = turbulence_ease(share.z);
        vw high_xy = vw_max(x, y), low_xy = vw_min(x, y), swap = vw_above(y, x) & (step_x ^ step_y);
        vw high = vw_max(high_xy, z) >> octave, low = vw_min(low_xy, z) >> octave,
           middle = vw_max(low_xy, vw_min(high_xy, z)) >> octave;
        vw first = key + vw_all(seed), last = first + step_x + step_y + step_z;
        sum = turbulence_corner(sum, first, vw_all(WHOLE >> octave) - high);
        sum = turbulence_corner(sum, first + vw_select(vw_above(z, high_xy), step_z, step_x ^ swap),
                                high - middle);
        sum = turbulence_corner(sum, last - vw_select(vw_above(low_xy, z), step_z, step_y ^ swap),
                                middle - low);
        sum = turbulence_corner(sum, last, low);
        // The top bit of each share moves into the cell.
        key += key + (vw_above(none, share.x) & step_x) + (vw_above(none, share.y) & step_y) +
               (vw_above(none, share.z) & step_z);
        share = (vw3){share.x << 1, share.y << 1, share.z << 1};
    }
    float unit = 2.f / WHOLE;
    out[0] = vf3_times((vf3){vf_from((vi)((vu)sum.x << 16)), vf_from((vi)((vu)sum.y << 16)),
                             vf_from((vi)((vu)sum.z << 16))},
                       unit / 65536);
    out[1] = vf3_times(
        (vf3){vf_from((vi)sum.x >> 16), vf_from((vi)sum.y >> 16), vf_from((vi)sum.z >> 16)}, unit);
}
