// Data that is stored in runs of eight lanes on every vector path, such as a tree's nodes or the
// solver's rows, as seen by kernels that have one or two of those runs in each vector.
#pragma once

#include "base/lanes.h"

enum { TSL_EIGHTS = LANES / 8 };

typedef float f8 __attribute__((vector_size(32), aligned(32)));
typedef int32_t i8 __attribute__((vector_size(32), aligned(32)));
typedef uint32_t ui8 __attribute__((vector_size(32), aligned(32)));

// The loads and stores take a place for each run, and `at` counts runs from there. Packing brings
// the lanes whose bits are set to the front, and unpacking spreads the first lanes out to those.
#ifdef TSL_AVX512_COPY
TSL_INLINE vf vf_repeat_eight(const void *from) {
    return _mm512_broadcast_f32x8(*(const f8 *)from);
}
TSL_INLINE vf vf_load_eights(const void *const from[TSL_EIGHTS], size_t at) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(((const f8 *)from[0])[at]),
                              ((const f8 *)from[1])[at], 1);
}
TSL_INLINE void vf_store_eights(void *const to[TSL_EIGHTS], size_t at, vf x) {
    ((f8 *)to[0])[at] = _mm512_castps512_ps256(x), ((f8 *)to[1])[at] = _mm512_extractf32x8_ps(x, 1);
}
TSL_INLINE vf vf_of_eights(const float values[TSL_EIGHTS]) {
    return _mm512_mask_blend_ps(0xff00, vf_all(values[0]), vf_all(values[1]));
}
TSL_INLINE vf vf_least_of_eights(vf x) {
    x = vf_min(x, _mm512_shuffle_f32x4(x, x, 0xb1));
    x = vf_min(x, _mm512_permute_ps(x, 0x4e));
    return vf_min(x, _mm512_permute_ps(x, 0xb1));
}
TSL_INLINE vf vf_pack(vf x, unsigned bits) { return _mm512_maskz_compress_ps((__mmask16)bits, x); }
TSL_INLINE vf vf_unpack(vf x, unsigned bits) { return _mm512_maskz_expand_ps((__mmask16)bits, x); }
TSL_INLINE vf vf_shuffle(vf x, vi at) { return _mm512_permutexvar_ps((__m512i)at, x); }
TSL_INLINE size_t tsl_lane_count(unsigned bits) { return (size_t)__builtin_popcount(bits); }
#else
TSL_INLINE vf vf_repeat_eight(const void *from) { return *(const vf *)from; }
TSL_INLINE vf vf_load_eights(const void *const from[TSL_EIGHTS], size_t at) {
    return ((const vf *)from[0])[at];
}
TSL_INLINE void vf_store_eights(void *const to[TSL_EIGHTS], size_t at, vf x) {
    ((vf *)to[0])[at] = x;
}
TSL_INLINE vf vf_of_eights(const float values[TSL_EIGHTS]) { return vf_all(values[0]); }
TSL_INLINE vf vf_least_of_eights(vf x) {
    x = vf_min(x, vf_join(vf_high(x), vf_low(x)));
    x = vf_min(x, vf_shuffle(x, VI_LANE ^ 2));
    return vf_min(x, vf_shuffle(x, VI_LANE ^ 1));
}
TSL_INLINE size_t tsl_lane_count(unsigned bits) {
    size_t count;
    vi_packing(bits, &count);
    return count;
}
TSL_INLINE vf vf_pack(vf x, unsigned bits) { return vf_shuffle(x, vi_packing(bits, &(size_t){0})); }
TSL_INLINE vf vf_unpack(vf x, unsigned bits) {
    // Each bit becomes a hexadecimal digit, and the product sums those before it.
    bits = (bits | bits << 12) & 0x000f000fU, bits = (bits | bits << 6) & 0x03030303U;
    bits = (bits | bits << 3) & 0x11111111U;
    return vf_shuffle(x, vi_all((int32_t)(bits * 0x11111110U)) >> 4 * VI_LANE);
}
#endif

// Brings lane `first` to the front.
TSL_INLINE vf vf_rotate(vf x, int first) { return vf_shuffle(x, VI_LANE + first); }

TSL_INLINE vf3 vf3_repeat_eights(const f8 from[3]) {
    return (vf3){vf_repeat_eight(from), vf_repeat_eight(from + 1), vf_repeat_eight(from + 2)};
}

// The mask with these bits.
TSL_INLINE vi tsl_lanes_of(unsigned bits) { return -(vi_all((int32_t)bits) >> VI_LANE & 1); }

// Four floats from each place.
TSL_INLINE vquat tsl_quads_from(const float *const from[LANES], ptrdiff_t at) {
    const float *moved[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) moved[lane] = from[lane] + at;
    vf parts[4];
    vf_load_across(moved, 0, parts);
    return (vquat){{parts[0], parts[1], parts[2]}, parts[3]};
}
