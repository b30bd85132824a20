// Vectors, rotations and poses. The elementary functions are our own because the C library's
// differ in their last bit from one processor and version to the next.
#pragma once

#include "base/context.h"

#include <math.h>

#define TSL_PI 3.14159265358979323846
#define TSL_PIF 3.14159265f

// These are C's, to well within a unit in the last place, and have the same bits on every system.
// The sine, cosine and tangent are that accurate for angles up to this.
#define TSL_MOST_RADIANS 0x1p45
double tsl_sin(double angle);
double tsl_cos(double angle);
double tsl_tan(double angle);
double tsl_asin(double x);
double tsl_acos(double x);
double tsl_signed_atan2(double y, double x);
double tsl_atan2(double y, double x); // the same, but it takes -0 as 0
double tsl_sinh(double x);
double tsl_cosh(double x);
double tsl_tanh(double x);
double tsl_exp(double x);
double tsl_log(double x);
double tsl_log2(double x);
double tsl_log10(double x);
double tsl_pow(double x, double y);

typedef struct tsl_vec2 {
    float x, y;
} tsl_vec2;
typedef struct tsl_vec3 {
    float x, y, z;
} tsl_vec3;
typedef struct tsl_dvec3 {
    double x, y, z;
} tsl_dvec3;
typedef struct tsl_quat {
    float x, y, z, w;
} tsl_quat;
typedef struct tsl_box {
    tsl_vec3 min, max;
} tsl_box;

// A rigid placement: rotate, then move to `origin`.
typedef struct tsl_pose {
    tsl_dvec3 origin;
    tsl_quat rotation;
} tsl_pose;

#define TSL_IDENTITY ((tsl_quat){0, 0, 0, 1})
#define TSL_EMPTY_BOX ((tsl_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline float minf(float a, float b) { return a < b ? a : b; }
static inline float maxf(float a, float b) { return a > b ? a : b; }
static inline float clampf(float x, float low, float high) { return minf(maxf(x, low), high); }
static inline float lerpf(float a, float b, float t) { return a + (b - a) * t; }
static inline float radiansf(float degrees) { return degrees * (TSL_PIF / 180); }
static inline float smoothstepf(float low, float high, float x) {
    float t = clampf((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

static inline tsl_vec3 v3(float x, float y, float z) { return (tsl_vec3){x, y, z}; }
static inline tsl_vec3 v3_add(tsl_vec3 a, tsl_vec3 b) {
    return v3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline tsl_vec3 v3_sub(tsl_vec3 a, tsl_vec3 b) {
    return v3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline tsl_vec3 v3_mul(tsl_vec3 a, tsl_vec3 b) {
    return v3(a.x * b.x, a.y * b.y, a.z * b.z);
}
static inline tsl_vec3 v3_scale(tsl_vec3 a, float s) { return v3(a.x * s, a.y * s, a.z * s); }
static inline tsl_vec3 v3_madd(tsl_vec3 a, tsl_vec3 b, float s) {
    return v3_add(a, v3_scale(b, s));
}
static inline tsl_vec3 v3_lerp(tsl_vec3 a, tsl_vec3 b, float t) {
    return v3_madd(a, v3_sub(b, a), t);
}
static inline float v3_dot(tsl_vec3 a, tsl_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float v3_length(tsl_vec3 a) { return sqrtf(v3_dot(a, a)); }
static inline float v3_distance(tsl_vec3 a, tsl_vec3 b) { return v3_length(v3_sub(a, b)); }
static inline float v3_axis(tsl_vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}
static inline float v3_largest(tsl_vec3 a) { return maxf(a.x, maxf(a.y, a.z)); }
static inline bool v3_finite(tsl_vec3 a) { return a.x * 0 + a.y * 0 + a.z * 0 == 0; }
static inline tsl_vec3 v3_min(tsl_vec3 a, tsl_vec3 b) {
    return v3(minf(a.x, b.x), minf(a.y, b.y), minf(a.z, b.z));
}
static inline tsl_vec3 v3_max(tsl_vec3 a, tsl_vec3 b) {
    return v3(maxf(a.x, b.x), maxf(a.y, b.y), maxf(a.z, b.z));
}
static inline tsl_vec3 v3_cross(tsl_vec3 a, tsl_vec3 b) {
    return v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// `a` at unit length, or `fallback` if it has no direction.
static inline tsl_vec3 v3_unit(tsl_vec3 a, tsl_vec3 fallback) {
    float squared = v3_dot(a, a);
    return squared > 1e-30f ? v3_scale(a, 1 / sqrtf(squared)) : fallback;
}

// `a` without its part along the unit vector `axis`.
static inline tsl_vec3 v3_reject(tsl_vec3 a, tsl_vec3 axis) {
    return v3_madd(a, axis, -v3_dot(a, axis));
}

// Some unit vector at right angles to the unit vector `a`.
static inline tsl_vec3 v3_perpendicular(tsl_vec3 a) {
    return v3_unit(v3_reject(fabsf(a.x) < 0.9f ? v3(1, 0, 0) : v3(0, 1, 0), a), v3(0, 0, 1));
}

// The point of triangle abc with weights `at.x` on b and `at.y` on c.
static inline tsl_vec3 v3_blend(tsl_vec3 a, tsl_vec3 b, tsl_vec3 c, tsl_vec2 at) {
    return v3_madd(v3_madd(a, v3_sub(b, a), at.x), v3_sub(c, a), at.y);
}

static inline tsl_dvec3 d3_offset(tsl_dvec3 a, tsl_vec3 b) {
    return (tsl_dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline tsl_vec3 d3_between(tsl_dvec3 from, tsl_dvec3 to) {
    return v3((float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z));
}

static inline tsl_box box_add(tsl_box box, tsl_vec3 p) {
    return (tsl_box){v3_min(box.min, p), v3_max(box.max, p)};
}
static inline tsl_box box_join(tsl_box a, tsl_box b) {
    return (tsl_box){v3_min(a.min, b.min), v3_max(a.max, b.max)};
}
static inline tsl_vec3 box_size(tsl_box box) { return v3_sub(box.max, box.min); }
static inline tsl_vec3 box_centre(tsl_box box) { return v3_lerp(box.min, box.max, 0.5f); }

static inline tsl_quat quat_inverse(tsl_quat q) { return (tsl_quat){-q.x, -q.y, -q.z, q.w}; }
static inline float quat_dot(tsl_quat a, tsl_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
static inline bool quat_is_identity(tsl_quat q) { return q.x == 0 && q.y == 0 && q.z == 0; }

// The rotation b, then a.
static inline tsl_quat quat_mul(tsl_quat a, tsl_quat b) {
    return (tsl_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                      a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                      a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
                      a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline tsl_quat quat_unit(tsl_quat q) {
    float squared = quat_dot(q, q);
    if (!(squared > 1e-30f)) return TSL_IDENTITY;
    float s = 1 / sqrtf(squared);
    return (tsl_quat){q.x * s, q.y * s, q.z * s, q.w * s};
}

// `a` plus `weight` of whichever of b and -b is nearer to it.
static inline tsl_quat quat_accumulate(tsl_quat a, tsl_quat b, float weight) {
    float s = quat_dot(a, b) < 0 ? -weight : weight;
    return (tsl_quat){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s, a.w + b.w * s};
}

static inline tsl_quat quat_nlerp(tsl_quat a, tsl_quat b, float t) {
    return quat_unit(quat_accumulate(quat_accumulate((tsl_quat){0}, a, 1 - t), b, t));
}

static inline tsl_vec3 quat_rotate(tsl_quat q, tsl_vec3 a) {
    tsl_vec3 axis = v3(q.x, q.y, q.z), twice = v3_scale(v3_cross(axis, a), 2);
    return v3_add(v3_madd(a, twice, q.w), v3_cross(axis, twice));
}

static inline tsl_vec3 quat_x(tsl_quat q) {
    return v3(1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z),
              2 * (q.x * q.z - q.w * q.y));
}
static inline tsl_vec3 quat_y(tsl_quat q) {
    return v3(2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z),
              2 * (q.y * q.z + q.w * q.x));
}
static inline tsl_vec3 quat_z(tsl_quat q) {
    return v3(2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x),
              1 - 2 * (q.x * q.x + q.y * q.y));
}

// The least rotation from one unit vector to another.
static inline tsl_quat quat_between(tsl_vec3 from, tsl_vec3 to) {
    float w = 1 + v3_dot(from, to);
    tsl_vec3 axis = w > 1e-6f ? v3_cross(from, to) : v3_perpendicular(from);
    return quat_unit((tsl_quat){axis.x, axis.y, axis.z, w > 1e-6f ? w : 0});
}

tsl_quat tsl_quat_about(tsl_vec3 axis, double radians);
tsl_quat tsl_quat_from_degrees(tsl_dvec3 degrees); // about fixed X, then Y, then Z
tsl_quat tsl_quat_from_axes(tsl_vec3 x, tsl_vec3 y, tsl_vec3 z);

// The frame whose z is the unit vector `z` and whose x is as near to `x` as that allows.
tsl_quat tsl_quat_facing(tsl_vec3 z, tsl_vec3 x);

// An affine map in double precision: each row is three factors and a shift.
typedef struct tsl_affine {
    double m[3][4];
} tsl_affine;

#define TSL_AFFINE_IDENTITY ((tsl_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

tsl_affine tsl_affine_from_pose(tsl_pose pose);
tsl_affine tsl_affine_mul(const tsl_affine *a, const tsl_affine *b); // b, then a
tsl_affine tsl_affine_inverse(const tsl_affine *a);                  // zero if singular
double tsl_affine_determinant(const tsl_affine *a);
double tsl_affine_scale(const tsl_affine *a); // the mean length of its axes

static inline tsl_dvec3 tsl_affine_point(const tsl_affine *a, tsl_dvec3 p) {
    const double(*m)[4] = a->m;
    return (tsl_dvec3){m[0][0] * p.x + m[0][1] * p.y + m[0][2] * p.z + m[0][3],
                       m[1][0] * p.x + m[1][1] * p.y + m[1][2] * p.z + m[1][3],
                       m[2][0] * p.x + m[2][1] * p.y + m[2][2] * p.z + m[2][3]};
}

static inline tsl_vec3 tsl_affine_vector(const tsl_affine *a, tsl_vec3 v) {
    const double(*m)[4] = a->m;
    return v3((float)(m[0][0] * v.x + m[0][1] * v.y + m[0][2] * v.z),
              (float)(m[1][0] * v.x + m[1][1] * v.y + m[1][2] * v.z),
              (float)(m[2][0] * v.x + m[2][1] * v.y + m[2][2] * v.z));
}
