#include "base/maths.h"

tsl_quat tsl_quat_about(tsl_vec3 axis, double radians) {
    double s = tsl_sin(radians / 2);
    return (tsl_quat){(float)(axis.x * s), (float)(axis.y * s), (float)(axis.z * s),
                      (float)tsl_cos(radians / 2)};
}

tsl_quat tsl_quat_from_axes(tsl_vec3 x, tsl_vec3 y, tsl_vec3 z) {
    // Each row is the answer times one of its own components: take the largest.
    if (z.z >= 0 && x.x + y.y >= 0)
        return quat_unit((tsl_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (z.z >= 0)
        return quat_unit((tsl_quat){z.x + x.z, z.y + y.z, 1 - x.x - y.y + z.z, x.y - y.x});
    if (x.x > y.y)
        return quat_unit((tsl_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    return quat_unit((tsl_quat){x.y + y.x, 1 - x.x + y.y - z.z, z.y + y.z, z.x - x.z});
}

tsl_quat tsl_quat_facing(tsl_vec3 z, tsl_vec3 x) {
    tsl_vec3 y = v3_cross(z, x);
    y = v3_dot(y, y) > 1e-10f * v3_dot(x, x) ? v3_unit(y, x) : v3_perpendicular(z);
    return tsl_quat_from_axes(v3_cross(y, z), y, z);
}

tsl_affine tsl_affine_from_pose(tsl_pose pose) {
    double x = pose.rotation.x, y = pose.rotation.y, z = pose.rotation.z, w = pose.rotation.w;
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (tsl_affine){{
        {1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), pose.origin.x},
        {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x), pose.origin.y},
        {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y), pose.origin.z},
    }};
}

tsl_affine tsl_affine_mul(const tsl_affine *a, const tsl_affine *b) {
    tsl_affine product;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            product.m[row][column] =
                a->m[row][0] * b->m[0][column] + a->m[row][1] * b->m[1][column] +
                a->m[row][2] * b->m[2][column] + (column == 3 ? a->m[row][3] : 0);
    return product;
}

static double cofactor(const tsl_affine *a, int row, int column) {
    const double *upper = a->m[(row + 1) % 3], *lower = a->m[(row + 2) % 3];
    int left = (column + 1) % 3, right = (column + 2) % 3;
    return upper[left] * lower[right] - upper[right] * lower[left];
}

double tsl_affine_determinant(const tsl_affine *a) {
    return a->m[0][0] * cofactor(a, 0, 0) + a->m[0][1] * cofactor(a, 0, 1) +
           a->m[0][2] * cofactor(a, 0, 2);
}

tsl_affine tsl_affine_inverse(const tsl_affine *a) {
    tsl_affine inverse = {{{0}}};
    double determinant = tsl_affine_determinant(a);
    for (int row = 0; row < 3 && determinant != 0; row++)
        for (int column = 0; column < 3; column++) {
            inverse.m[row][column] = cofactor(a, column, row) / determinant;
            inverse.m[row][3] -= inverse.m[row][column] * a->m[column][3];
        }
    return inverse;
}

double tsl_affine_scale(const tsl_affine *a) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += sqrt(a->m[0][axis] * a->m[0][axis] + a->m[1][axis] * a->m[1][axis] +
                    a->m[2][axis] * a->m[2][axis]);
    return sum / 3;
}

tsl_quat tsl_quat_from_degrees(tsl_dvec3 degrees) {
    return quat_mul(tsl_quat_about(v3(0, 0, 1), degrees.z * (TSL_PI / 180)),
                    quat_mul(tsl_quat_about(v3(0, 1, 0), degrees.y * (TSL_PI / 180)),
                             tsl_quat_about(v3(1, 0, 0), degrees.x * (TSL_PI / 180))));
}
