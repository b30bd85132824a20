#include "geometry/mesh/triangulate.h"

#include <string.h>

// Tests of a corner against an ear allowed per corner of a face; past that, the rest is a fan.
enum { EFFORT = 4096 };

typedef struct polygon {
    const uint32_t *corners;
    const tsl_vec3 *positions;
    tsl_vec3 normal;
    uint32_t left[TSL_MAX_FACE_CORNERS]; // the corners not yet clipped
    size_t count;
} polygon;

static tsl_vec3 point(const polygon *face, size_t i) {
    return face->positions[face->corners[face->left[i % face->count]]];
}

static float turn(const polygon *face, tsl_vec3 a, tsl_vec3 b, tsl_vec3 c) {
    return v3_dot(v3_cross(v3_sub(b, a), v3_sub(c, a)), face->normal);
}

static bool is_ear(const polygon *face, size_t i) {
    tsl_vec3 a = point(face, i), b = point(face, i + 1), c = point(face, i + 2);
    if (turn(face, a, b, c) < 0) return false;
    for (size_t other = 3; other < face->count; other++) {
        tsl_vec3 p = point(face, i + other);
        if (turn(face, a, b, p) > 0 && turn(face, b, c, p) > 0 && turn(face, c, a, p) >= 0)
            return false;
    }
    return true;
}

void tsl_triangulate(tsl_topology *topology, const tsl_vec3 *positions) {
    polygon face;
    face.corners = topology->corners;
    face.positions = positions;
    tsl_triangle *next = topology->triangles;
    for (uint32_t f = 0; f < topology->face_count; f++) {
        face.count = topology->offsets[f + 1] - topology->offsets[f];
        for (uint32_t i = 0; i < face.count; i++) face.left[i] = topology->offsets[f] + i;
        face.normal = v3(0, 0, 0);
        for (size_t i = 1; i + 1 < face.count; i++)
            face.normal =
                v3_add(face.normal, v3_cross(v3_sub(point(&face, i), point(&face, 0)),
                                             v3_sub(point(&face, i + 1), point(&face, 0))));
        for (size_t spent = 0, effort = EFFORT * face.count; face.count > 2;) {
            size_t ear = 0;
            for (; face.count > 3 && ear < face.count && spent < effort; ear++) {
                spent += face.count;
                if (is_ear(&face, ear)) break;
            }
            for (size_t k = 0; k < 3; k++) {
                next->corner[k] = face.left[(ear + k) % face.count];
                next->vertex[k] = face.corners[next->corner[k]];
            }
            next++->face = f;
            size_t tip = (ear + 1) % face.count;
            memmove(face.left + tip, face.left + tip + 1, (--face.count - tip) * sizeof *face.left);
        }
    }
}
