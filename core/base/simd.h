// Eight-lane vectors. Each operation here is exactly rounded and lane-wise, so every build of a
// kernel gives the same bytes.
//
// The baseline is SSE2 or NEON. On x86-64, a file that defines a TSL_KERNEL is also compiled for
// AVX2. One that uses TSL_PICK_WIDE is compiled again for AVX-512, with sixteen lanes, so its
// results must not depend on how many there are. The build keeps only the kernels of those copies,
// so such a file must have no mutable static data.
#pragma once

#include "base/maths.h"
#include "base/threads.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#ifdef TSL_AVX512_COPY
#define TSL_THIS_PATH(name) name##_avx512
#elif defined(TSL_AVX2_COPY)
#define TSL_THIS_PATH(name) name##_avx2
#else
#define TSL_THIS_PATH(name) name##_baseline
#endif

#define TSL_KERNEL_DECLARE(name, ...)  \
    void name##_baseline(__VA_ARGS__); \
    void name##_avx2(__VA_ARGS__);     \
    void name##_avx512(__VA_ARGS__)
#define TSL_KERNEL(name, ...)              \
    TSL_KERNEL_DECLARE(name, __VA_ARGS__); \
    void TSL_THIS_PATH(name)(__VA_ARGS__)

// A kernel that tsl_parallel can run.
#define TSL_KERNEL_TASK(name) \
    TSL_KERNEL(name, tsl_context *context, void *user, size_t begin, size_t end)

#ifdef __x86_64__
#define TSL_PICK(name) (tsl_simd() >= TSL_AVX2 ? name##_avx2 : name##_baseline)
#define TSL_PICK_WIDE(name) (tsl_simd() == TSL_AVX512 ? name##_avx512 : TSL_PICK(name))
#else
#define TSL_PICK(name) name##_baseline
#define TSL_PICK_WIDE TSL_PICK
#endif

#define TSL_INLINE static inline __attribute__((always_inline))

#ifdef TSL_AVX512_COPY
enum { LANES = 16 };
#define TSL_EACH_LANE(EACH)                                                                   \
    EACH(0), EACH(1), EACH(2), EACH(3), EACH(4), EACH(5), EACH(6), EACH(7), EACH(8), EACH(9), \
        EACH(10), EACH(11), EACH(12), EACH(13), EACH(14), EACH(15)
#else
enum { LANES = 8 };
#define TSL_EACH_LANE(EACH) EACH(0), EACH(1), EACH(2), EACH(3), EACH(4), EACH(5), EACH(6), EACH(7)
#endif

#define TSL_VECTOR_OF_LANES __attribute__((vector_size(4 * LANES), aligned(4 * LANES)))
typedef float vf TSL_VECTOR_OF_LANES;
typedef int32_t vi TSL_VECTOR_OF_LANES; // as a mask, 0 or -1
typedef uint32_t vu TSL_VECTOR_OF_LANES;
typedef float f4 __attribute__((vector_size(16)));
typedef int32_t i4 __attribute__((vector_size(16)));

#define VI_LANE ((vi){TSL_EACH_LANE()})

#define SAME(lane) x
TSL_INLINE vf vf_all(float x) { return (vf){TSL_EACH_LANE(SAME)}; }
TSL_INLINE vi vi_all(int32_t x) { return (vi){TSL_EACH_LANE(SAME)}; }
#undef SAME
TSL_INLINE vf vf_load(const float *from) {
    vf x;
    memcpy(&x, from, sizeof x);
    return x;
}
TSL_INLINE void vf_store(float *to, vf x) { memcpy(to, &x, sizeof x); }
TSL_INLINE f4 f4_load(const void *from) {
    f4 x;
    memcpy(&x, from, sizeof x);
    return x;
}

#ifdef TSL_AVX512_COPY
TSL_INLINE vi vf_less(vf a, vf b) { return a < b; }
TSL_INLINE vi vi_less(vi a, vi b) { return a < b; }
TSL_INLINE vf vf_select(vi mask, vf yes, vf no) {
    return (vf)_mm512_ternarylogic_epi32((__m512i)mask, (__m512i)yes, (__m512i)no, 0xca);
}
TSL_INLINE vf vf_min(vf a, vf b) { return _mm512_min_ps(a, b); }
TSL_INLINE vf vf_max(vf a, vf b) { return _mm512_max_ps(a, b); }
TSL_INLINE vf vf_sqrt(vf x) { return _mm512_sqrt_ps(x); }
TSL_INLINE unsigned vi_bits(vi mask) { return _mm512_movepi32_mask((__m512i)mask); }
#elif defined(__AVX2__)
TSL_INLINE f4 vf_low(vf x) { return _mm256_castps256_ps128(x); }
TSL_INLINE f4 vf_high(vf x) { return _mm256_extractf128_ps(x, 1); }
TSL_INLINE vf vf_join(f4 low, f4 high) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1);
}
TSL_INLINE vi vf_less(vf a, vf b) { return a < b; }
TSL_INLINE vi vi_less(vi a, vi b) { return a < b; }
TSL_INLINE vf vf_select(vi mask, vf yes, vf no) { return _mm256_blendv_ps(no, yes, (vf)mask); }
TSL_INLINE vf vf_min(vf a, vf b) { return _mm256_min_ps(a, b); }
TSL_INLINE vf vf_max(vf a, vf b) { return _mm256_max_ps(a, b); }
TSL_INLINE vf vf_sqrt(vf x) { return _mm256_sqrt_ps(x); }
TSL_INLINE unsigned vi_bits(vi mask) { return (unsigned)_mm256_movemask_ps((vf)mask); }
#else
// Compilers split wide arithmetic into halves well, but comparisons and conversions into single
// lanes.
typedef union vf_halves {
    vf whole;
    f4 half[2];
} vf_halves;
TSL_INLINE f4 vf_low(vf x) { return (vf_halves){x}.half[0]; }
TSL_INLINE f4 vf_high(vf x) { return (vf_halves){x}.half[1]; }
TSL_INLINE vf vf_join(f4 low, f4 high) { return (vf_halves){.half = {low, high}}.whole; }
TSL_INLINE vi vf_less(vf a, vf b) {
    return (vi)vf_join((f4)(vf_low(a) < vf_low(b)), (f4)(vf_high(a) < vf_high(b)));
}
TSL_INLINE vi vi_less(vi a, vi b) {
    return (vi)vf_join((f4)((i4)vf_low((vf)a) < (i4)vf_low((vf)b)),
                       (f4)((i4)vf_high((vf)a) < (i4)vf_high((vf)b)));
}
TSL_INLINE vf vf_select(vi mask, vf yes, vf no) {
    return (vf)((mask & (vi)yes) | (~mask & (vi)no));
}
TSL_INLINE vf vf_min(vf a, vf b) { return vf_select(vf_less(a, b), a, b); }
TSL_INLINE vf vf_max(vf a, vf b) { return vf_select(vf_less(b, a), a, b); }
#ifdef __SSE2__
TSL_INLINE vf vf_sqrt(vf x) { return vf_join(_mm_sqrt_ps(vf_low(x)), _mm_sqrt_ps(vf_high(x))); }
TSL_INLINE unsigned vi_bits(vi mask) {
    return (unsigned)(_mm_movemask_ps(vf_low((vf)mask)) | _mm_movemask_ps(vf_high((vf)mask)) << 4);
}
#elif defined(__aarch64__)
TSL_INLINE vf vf_sqrt(vf x) { return vf_join(vsqrtq_f32(vf_low(x)), vsqrtq_f32(vf_high(x))); }
TSL_INLINE unsigned vi_bits(vi mask) {
    i4 low = (i4)vf_low((vf)mask) < 0, high = (i4)vf_high((vf)mask) < 0;
    return (unsigned)vaddvq_s32((low & (i4){1, 2, 4, 8}) | (high & (i4){16, 32, 64, 128}));
}
#else
TSL_INLINE vf vf_sqrt(vf x) {
    for (int lane = 0; lane < LANES; lane++) x[lane] = sqrtf(x[lane]);
    return x;
}
TSL_INLINE unsigned vi_bits(vi mask) {
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++) bits |= (unsigned)(mask[lane] < 0) << lane;
    return bits;
}
#endif
#endif

TSL_INLINE vi vi_select(vi mask, vi yes, vi no) { return (vi)vf_select(mask, (vf)yes, (vf)no); }
TSL_INLINE vf vf_keep(vi mask, vf x) { return (vf)(mask & (vi)x); }
TSL_INLINE vf vf_abs(vf x) { return (vf)((vi)x & 0x7fffffff); }
TSL_INLINE vf vf_at_least(vf x, float low) { return vf_max(x, vf_all(low)); }
TSL_INLINE vf vf_at_most(vf x, float high) { return vf_min(x, vf_all(high)); }
TSL_INLINE vf vf_clamp(vf x, float low, float high) {
    return vf_at_most(vf_at_least(x, low), high);
}
TSL_INLINE vi vf_below(vf x, float limit) { return vf_less(x, vf_all(limit)); }
TSL_INLINE vi vf_above(vf x, float limit) { return vf_less(vf_all(limit), x); }
TSL_INLINE vi vf_finite(vf x) { return vf_below(vf_abs(x), INFINITY); }
TSL_INLINE vf vf_lerp(vf a, vf b, vf t) { return a + (b - a) * t; }
TSL_INLINE vf vf_ease(vf t) { return t * t * (3 - 2 * t); }
TSL_INLINE vf vf_smoothstep(vf t) { return vf_ease(vf_clamp(t, 0, 1)); }

// Truncation gives INT32_MIN for NaN and for what does not fit, as x86 does by itself.
TSL_INLINE i4 i4_truncate(f4 x) {
#ifndef __x86_64__
    i4 fits = (f4)((i4)x & 0x7fffffff) < 0x1p31f;
    x = (f4)((fits & (i4)x) | (~fits & (i4)(f4){-0x1p31f, -0x1p31f, -0x1p31f, -0x1p31f}));
#endif
    return __builtin_convertvector(x, i4);
}

#ifdef __AVX2__
TSL_INLINE vf vf_from(vi x) { return __builtin_convertvector(x, vf); }
TSL_INLINE vi vi_truncate(vf x) { return __builtin_convertvector(x, vi); }
#else
TSL_INLINE vf vf_from(vi x) {
    return vf_join(__builtin_convertvector((i4)vf_low((vf)x), f4),
                   __builtin_convertvector((i4)vf_high((vf)x), f4));
}
TSL_INLINE vi vi_truncate(vf x) {
    return (vi)vf_join((f4)i4_truncate(vf_low(x)), (f4)i4_truncate(vf_high(x)));
}
#endif

TSL_INLINE vi vi_floor(vf x) {
    vi whole = vi_truncate(x);
    return whole + vf_less(x, vf_from(whole));
}

// The nearest whole number, for |x| below 2^22.
TSL_INLINE vf vf_round(vf x) { return (x + 0x1.8p23f) - 0x1.8p23f; }

TSL_INLINE vf vf_gather(const float *from, vi at) {
#define ONE(lane) from[at[lane]]
    return (vf){TSL_EACH_LANE(ONE)};
#undef ONE
}

#ifdef TSL_AVX512_COPY
TSL_INLINE float vf_least(vf x) { return _mm512_reduce_min_ps(x); }

// Transposes the 4 x 4 matrix in each quarter of four vectors.
TSL_INLINE void vf_transpose_quarters(const vf *in, vf *out) {
    vf ab0 = _mm512_unpacklo_ps(in[0], in[1]), ab1 = _mm512_unpackhi_ps(in[0], in[1]);
    vf cd0 = _mm512_unpacklo_ps(in[2], in[3]), cd1 = _mm512_unpackhi_ps(in[2], in[3]);
    out[0] = _mm512_shuffle_ps(ab0, cd0, 0x44), out[1] = _mm512_shuffle_ps(ab0, cd0, 0xee);
    out[2] = _mm512_shuffle_ps(ab1, cd1, 0x44), out[3] = _mm512_shuffle_ps(ab1, cd1, 0xee);
}

TSL_INLINE void vf_load_across(const float *const from[LANES], size_t at, vf *out) {
    vf fours[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        vf x = _mm512_broadcast_f32x4(f4_load(from[i] + at));
        x = _mm512_mask_broadcast_f32x4(x, 0xf0, f4_load(from[i + 4] + at));
        x = _mm512_mask_broadcast_f32x4(x, 0xf00, f4_load(from[i + 8] + at));
        fours[i] = _mm512_mask_broadcast_f32x4(x, 0xf000, f4_load(from[i + 12] + at));
    }
    vf_transpose_quarters(fours, out);
}

TSL_INLINE void vf_store_across(float *const to[LANES], size_t at, const vf *in) {
    vf fours[4];
    vf_transpose_quarters(in, fours);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        _mm_storeu_ps(to[i] + at, _mm512_castps512_ps128(fours[i]));
        _mm_storeu_ps(to[i + 4] + at, _mm512_extractf32x4_ps(fours[i], 1));
        _mm_storeu_ps(to[i + 8] + at, _mm512_extractf32x4_ps(fours[i], 2));
        _mm_storeu_ps(to[i + 12] + at, _mm512_extractf32x4_ps(fours[i], 3));
    }
}
#else
TSL_INLINE float vf_sum(vf x) {
    f4 half = vf_low(x) + vf_high(x);
    return (half[0] + half[2]) + (half[1] + half[3]);
}

TSL_INLINE float vf_least(vf x) {
    return minf(minf(minf(x[0], x[1]), minf(x[2], x[3])), minf(minf(x[4], x[5]), minf(x[6], x[7])));
}

// The lanes of `x` that `at` names, counting round past the last.
TSL_INLINE vf vf_shuffle(vf x, vi at) {
#ifdef __AVX2__
    return _mm256_permutevar8x32_ps(x, (__m256i)at);
#elif defined(__aarch64__)
    uint8x16x2_t table = {{(uint8x16_t)vf_low(x), (uint8x16_t)vf_high(x)}};
    vf bytes = (vf)((at & (LANES - 1)) * 0x04040404 + 0x03020100);
    return vf_join((f4)vqtbl2q_u8(table, (uint8x16_t)vf_low(bytes)),
                   (f4)vqtbl2q_u8(table, (uint8x16_t)vf_high(bytes)));
#else
    return vf_gather((const float *)&x, at & (LANES - 1));
#endif
}

// The shuffle that brings the lanes whose bits are set to the front, and how many those are.
TSL_INLINE vi vi_packing(unsigned bits, size_t *count) {
    static const uint16_t lanes[16] = {0x0, 0x0,  0x1,  0x10,  0x2,  0x20,  0x21,  0x210,
                                       0x3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};
    static const uint8_t set[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    uint32_t digits = lanes[bits & 15] | (lanes[bits >> 4] + 0x4444U) << 4 * set[bits & 15];
    *count = (size_t)set[bits & 15] + set[bits >> 4];
    return vi_all((int32_t)digits) >> 4 * VI_LANE;
}

TSL_INLINE void f4_transpose(f4 a, f4 b, f4 c, f4 d, f4 *out) {
    f4 ab0 = __builtin_shufflevector(a, b, 0, 4, 1, 5),
       ab1 = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    f4 cd0 = __builtin_shufflevector(c, d, 0, 4, 1, 5),
       cd1 = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    out[0] = __builtin_shufflevector(ab0, cd0, 0, 1, 4, 5);
    out[1] = __builtin_shufflevector(ab0, cd0, 2, 3, 6, 7);
    out[2] = __builtin_shufflevector(ab1, cd1, 0, 1, 4, 5);
    out[3] = __builtin_shufflevector(ab1, cd1, 2, 3, 6, 7);
}

// Transposes the two 4 x 4 matrices in the low and high halves of four vectors.
TSL_INLINE void vf_transpose_halves(vf a, vf b, vf c, vf d, vf *out) {
#ifdef __AVX2__
    vf ab0 = _mm256_unpacklo_ps(a, b), ab1 = _mm256_unpackhi_ps(a, b);
    vf cd0 = _mm256_unpacklo_ps(c, d), cd1 = _mm256_unpackhi_ps(c, d);
    out[0] = _mm256_shuffle_ps(ab0, cd0, 0x44);
    out[1] = _mm256_shuffle_ps(ab0, cd0, 0xee);
    out[2] = _mm256_shuffle_ps(ab1, cd1, 0x44);
    out[3] = _mm256_shuffle_ps(ab1, cd1, 0xee);
#else
    f4 low[4], high[4];
    f4_transpose(vf_low(a), vf_low(b), vf_low(c), vf_low(d), low);
    f4_transpose(vf_high(a), vf_high(b), vf_high(c), vf_high(d), high);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) out[i] = vf_join(low[i], high[i]);
#endif
}

// Reads four floats from each of eight places, as four vectors with one place in each lane.
TSL_INLINE void vf_load_across(const float *const from[LANES], size_t at, vf *out) {
    vf_transpose_halves(vf_join(f4_load(from[0] + at), f4_load(from[4] + at)),
                        vf_join(f4_load(from[1] + at), f4_load(from[5] + at)),
                        vf_join(f4_load(from[2] + at), f4_load(from[6] + at)),
                        vf_join(f4_load(from[3] + at), f4_load(from[7] + at)), out);
}

TSL_INLINE void vf_store_across(float *const to[LANES], size_t at, const vf *in) {
    vf pairs[4];
    vf_transpose_halves(in[0], in[1], in[2], in[3], pairs);

#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        f4 low = vf_low(pairs[i]), high = vf_high(pairs[i]);
        memcpy(to[i] + at, &low, sizeof low);
        memcpy(to[i + 4] + at, &high, sizeof high);
    }
}
#endif

// The sine of an angle given in whole turns, to 1e-6.
TSL_INLINE vf vf_sin_turns(vf turns) {
    vf x = turns - vf_round(turns), size = vf_abs(x);
    x = (vf)((vi)vf_min(size, 0.5f - size) ^ ((vi)x & INT32_MIN));
    vf xx = x * x;
    return x * (6.28316404f + xx * (-41.3371424f + xx * (81.3407689f + xx * -70.9934332f)));
}

TSL_INLINE vf vf_cos_turns(vf turns) { return vf_sin_turns(turns + 0.25f); }

// e to the x, to a relative 3e-6. It levels off beyond +-60, well clear of subnormal numbers.
TSL_INLINE vf vf_exp(vf x) {
    vf halves = vf_clamp(x, -60, 60) * 1.44269504f, whole = vf_round(halves), f = halves - whole;
    vf series =
        1 + f * (0.69314718f +
                 f * (0.24022651f + f * (0.05550411f + f * (0.00961813f + f * 0.00133336f))));
    return series * (vf)((vi_truncate(whole) + 127) << 23);
}

// The natural logarithm of a positive x, to 1e-6.
TSL_INLINE vf vf_log(vf x) {
    vi exponent = ((vi)x - 0x3f3504f3) >> 23;
    vf m = (vf)((vu)x - ((vu)exponent << 23)), t = (m - 1) / (m + 1), tt = t * t;
    return vf_from(exponent) * 0.69314718f +
           t * (2 + tt * (2.f / 3 + tt * (2.f / 5 + tt * (2.f / 7))));
}

// To 2e-6 radians.
TSL_INLINE vf vf_atan2(vf y, vf x) {
    vf ax = vf_abs(x), ay = vf_abs(y), t = vf_min(ax, ay) / vf_at_least(vf_max(ax, ay), 1e-30f);
    t = t / (1 + vf_sqrt(1 + t * t));
    vf tt = t * t;
    vf angle =
        2 * t *
        (1 + tt * (-1.f / 3 + tt * (1.f / 5 + tt * (-1.f / 7 + tt * (1.f / 9 - tt * 0.0792f)))));
    angle = vf_select(vf_less(ax, ay), TSL_PIF / 2 - angle, angle);
    angle = vf_select(vf_below(x, 0), TSL_PIF - angle, angle);
    return vf_select(vf_below(y, 0), -angle, angle);
}

TSL_INLINE vu vu_mix(vu x) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

// tsl_random for eight ids.
TSL_INLINE vf vf_random(uint32_t seed, vu id) {
    return vf_from((vi)(vu_mix(vu_mix(id) ^ seed) >> 8)) * 0x1p-24f;
}

typedef struct vf3 {
    vf x, y, z;
} vf3;
typedef struct vquat {
    vf3 v;
    vf w;
} vquat;

TSL_INLINE vf3 vf3_all(tsl_vec3 a) { return (vf3){vf_all(a.x), vf_all(a.y), vf_all(a.z)}; }
TSL_INLINE vf3 vf3_zero(void) { return vf3_all(v3(0, 0, 0)); }
TSL_INLINE tsl_vec3 vf3_lane(const vf3 *a, int lane) {
    return v3(a->x[lane], a->y[lane], a->z[lane]);
}
TSL_INLINE void vf3_set(vf3 *a, int lane, tsl_vec3 b) {
    a->x[lane] = b.x, a->y[lane] = b.y, a->z[lane] = b.z;
}
TSL_INLINE vf3 vf3_add(vf3 a, vf3 b) { return (vf3){a.x + b.x, a.y + b.y, a.z + b.z}; }
TSL_INLINE vf3 vf3_sub(vf3 a, vf3 b) { return (vf3){a.x - b.x, a.y - b.y, a.z - b.z}; }
TSL_INLINE vf3 vf3_scale(vf3 a, vf s) { return (vf3){a.x * s, a.y * s, a.z * s}; }
TSL_INLINE vf3 vf3_times(vf3 a, float s) { return vf3_scale(a, vf_all(s)); }
TSL_INLINE vf3 vf3_madd(vf3 a, vf3 b, vf s) { return vf3_add(a, vf3_scale(b, s)); }
TSL_INLINE vf3 vf3_msub(vf3 a, vf3 b, vf s) { return vf3_sub(a, vf3_scale(b, s)); }
TSL_INLINE vf3 vf3_lerp(vf3 a, vf3 b, vf t) { return vf3_madd(a, vf3_sub(b, a), t); }
TSL_INLINE vf vf3_dot(vf3 a, vf3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
TSL_INLINE vf vf3_length(vf3 a) { return vf_sqrt(vf3_dot(a, a)); }
TSL_INLINE vf vf3_squared_gap(vf3 a, vf3 b) { return vf3_dot(vf3_sub(a, b), vf3_sub(a, b)); }
TSL_INLINE vf3 vf3_reject(vf3 a, vf3 axis) { return vf3_msub(a, axis, vf3_dot(a, axis)); }
TSL_INLINE vf3 vf3_cross(vf3 a, vf3 b) {
    return (vf3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
TSL_INLINE vf3 vf3_select(vi mask, vf3 yes, vf3 no) {
    return (vf3){vf_select(mask, yes.x, no.x), vf_select(mask, yes.y, no.y),
                 vf_select(mask, yes.z, no.z)};
}
TSL_INLINE vf3 vf3_unit(vf3 a, vf3 fallback) {
    vf squared = vf3_dot(a, a);
    return vf3_select(vf_above(squared, 1e-24f), vf3_scale(a, 1 / vf_sqrt(squared)), fallback);
}

// Brings the lanes whose bits are set to the front, and says how many those are.
TSL_INLINE vf3 vf3_compress(vf3 a, unsigned bits, size_t *count) {
#ifdef TSL_AVX512_COPY
    *count = (size_t)__builtin_popcount(bits);
    return (vf3){_mm512_maskz_compress_ps((__mmask16)bits, a.x),
                 _mm512_maskz_compress_ps((__mmask16)bits, a.y),
                 _mm512_maskz_compress_ps((__mmask16)bits, a.z)};
#else
    vi packing = vi_packing(bits, count);
    return (vf3){vf_shuffle(a.x, packing), vf_shuffle(a.y, packing), vf_shuffle(a.z, packing)};
#endif
}

// Carries `normal`, at right angles to the unit vector `from`, through the least turn to `to`.
// Where the curve doubles back there is no least turn, and the normal stays.
TSL_INLINE vf3 vf3_transport(vf3 normal, vf3 from, vf3 to) {
    vf w = 1 + vf3_dot(from, to);
    return vf3_msub(normal, vf3_add(from, to),
                    vf3_dot(normal, to) * vf_keep(vf_above(w, 1e-4f), 1 / w));
}

TSL_INLINE vquat vquat_all(tsl_quat q) { return (vquat){vf3_all(v3(q.x, q.y, q.z)), vf_all(q.w)}; }
TSL_INLINE tsl_quat vquat_lane(const vquat *q, int lane) {
    return (tsl_quat){q->v.x[lane], q->v.y[lane], q->v.z[lane], q->w[lane]};
}
TSL_INLINE void vquat_set(vquat *a, int lane, tsl_quat q) {
    vf3_set(&a->v, lane, v3(q.x, q.y, q.z)), a->w[lane] = q.w;
}
TSL_INLINE vquat vquat_inverse(vquat q) { return (vquat){{-q.v.x, -q.v.y, -q.v.z}, q.w}; }
TSL_INLINE vf vquat_dot(vquat a, vquat b) { return vf3_dot(a.v, b.v) + a.w * b.w; }
TSL_INLINE vquat vquat_scale(vquat q, vf s) { return (vquat){vf3_scale(q.v, s), q.w * s}; }
TSL_INLINE vquat vquat_unit(vquat q) { return vquat_scale(q, 1 / vf_sqrt(vquat_dot(q, q))); }
TSL_INLINE vquat vquat_mul(vquat a, vquat b) {
    return (vquat){vf3_add(vf3_madd(vf3_scale(b.v, a.w), a.v, b.w), vf3_cross(a.v, b.v)),
                   a.w * b.w - vf3_dot(a.v, b.v)};
}
TSL_INLINE vf3 vquat_rotate(vquat q, vf3 a) {
    vf3 twice = vf3_times(vf3_cross(q.v, a), 2);
    return vf3_add(vf3_madd(a, twice, q.w), vf3_cross(q.v, twice));
}
TSL_INLINE vf3 vquat_x(vquat q) {
    vf3 v = q.v;
    return (vf3){1 - 2 * (v.y * v.y + v.z * v.z), 2 * (v.x * v.y + q.w * v.z),
                 2 * (v.x * v.z - q.w * v.y)};
}
TSL_INLINE vf3 vquat_z(vquat q) {
    vf3 v = q.v;
    return (vf3){2 * (v.x * v.z + q.w * v.y), 2 * (v.y * v.z - q.w * v.x),
                 1 - 2 * (v.x * v.x + v.y * v.y)};
}
