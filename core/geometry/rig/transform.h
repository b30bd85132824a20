// Affine maps taken apart into translation, rotation and scale, so that they can be interpolated.
#pragma once

#include "base/maths.h"

// Scale, then rotate, then translate.
typedef struct tsl_transform {
    tsl_dvec3 translation;
    tsl_quat rotation;
    tsl_dvec3 scale;
} tsl_transform;

tsl_affine tsl_transform_matrix(const tsl_transform *transform);

// Leaves out shear. A mirror becomes a negative scale along X.
tsl_transform tsl_transform_of(const tsl_affine *matrix);

// The short way round, at a steady rate.
tsl_quat tsl_quat_slerp(tsl_quat from, tsl_quat to, double t);

// Turns the rotation and blends the rest, so that a spinning object does not shrink between
// samples.
tsl_affine tsl_affine_blend(const tsl_affine *from, const tsl_affine *to, double t);

// Degrees about fixed X, then Y, then Z.
tsl_dvec3 tsl_quat_degrees(tsl_quat rotation);

bool tsl_affine_finite(const tsl_affine *matrix);

static inline tsl_dvec3 d3_mix(tsl_dvec3 a, tsl_dvec3 b, double t) {
    return (tsl_dvec3){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}
