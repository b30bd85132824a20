#include "geometry/rig/transform.h"

tsl_affine tsl_transform_matrix(const tsl_transform *transform) {
    tsl_affine matrix =
        tsl_affine_from_pose((tsl_pose){transform->translation, transform->rotation});
    for (int row = 0; row < 3; row++) {
        matrix.m[row][0] *= transform->scale.x;
        matrix.m[row][1] *= transform->scale.y;
        matrix.m[row][2] *= transform->scale.z;
    }
    return matrix;
}

tsl_transform tsl_transform_of(const tsl_affine *matrix) {
    const double(*m)[4] = matrix->m;
    double scale[3];
    tsl_vec3 axes[3];
    for (int k = 0; k < 3; k++) {
        scale[k] = sqrt(m[0][k] * m[0][k] + m[1][k] * m[1][k] + m[2][k] * m[2][k]);
        if (k == 0 && tsl_affine_determinant(matrix) < 0) scale[k] = -scale[k];
        axes[k] = scale[k] == 0 ? v3(k == 0, k == 1, k == 2)
                                : v3((float)(m[0][k] / scale[k]), (float)(m[1][k] / scale[k]),
                                     (float)(m[2][k] / scale[k]));
    }
    return (tsl_transform){{m[0][3], m[1][3], m[2][3]},
                           tsl_quat_facing(axes[2], axes[0]),
                           {scale[0], scale[1], scale[2]}};
}

tsl_quat tsl_quat_slerp(tsl_quat from, tsl_quat to, double t) {
    tsl_quat step = quat_mul(quat_inverse(from), to);
    tsl_vec3 axis = v3_scale(v3(step.x, step.y, step.z), step.w < 0 ? -1 : 1);
    float sine = v3_length(axis);
    if (sine < 1e-3f) return quat_nlerp(from, to, (float)t);
    double angle = 2 * tsl_atan2(sine, fabsf(step.w));
    return quat_unit(quat_mul(from, tsl_quat_about(v3_scale(axis, 1 / sine), angle * t)));
}

// What is left of a matrix once its rotation and translation are taken out.
static tsl_affine stretch(const tsl_affine *matrix, const tsl_transform *parts) {
    tsl_affine rigid = tsl_affine_from_pose((tsl_pose){parts->translation, parts->rotation});
    tsl_affine back = tsl_affine_inverse(&rigid);
    return tsl_affine_mul(&back, matrix);
}

tsl_affine tsl_affine_blend(const tsl_affine *from, const tsl_affine *to, double t) {
    tsl_transform a = tsl_transform_of(from), b = tsl_transform_of(to);
    tsl_affine blend = stretch(from, &a), last = stretch(to, &b);
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 4; k++) blend.m[row][k] += (last.m[row][k] - blend.m[row][k]) * t;
    tsl_affine rigid = tsl_affine_from_pose((tsl_pose){d3_mix(a.translation, b.translation, t),
                                                       tsl_quat_slerp(a.rotation, b.rotation, t)});
    return tsl_affine_mul(&rigid, &blend);
}

tsl_dvec3 tsl_quat_degrees(tsl_quat rotation) {
    tsl_affine matrix = tsl_affine_from_pose((tsl_pose){.rotation = rotation});
    double(*m)[4] = matrix.m, level = sqrt(m[0][0] * m[0][0] + m[1][0] * m[1][0]);
    // Z is found from what X leaves, which keeps the three true together at gimbal lock.
    double x = level > 1e-6 ? tsl_atan2(m[2][1], m[2][2]) : 0, s = tsl_sin(x), c = tsl_cos(x);
    double z = tsl_atan2(s * m[0][2] - c * m[0][1], c * m[1][1] - s * m[1][2]);
    const double degree = 180 / TSL_PI;
    return (tsl_dvec3){x * degree, tsl_atan2(-m[2][0], level) * degree, z * degree};
}

bool tsl_affine_finite(const tsl_affine *matrix) {
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 4; k++)
            if (!isfinite(matrix->m[row][k])) return false;
    return true;
}
