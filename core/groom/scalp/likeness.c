#include "groom/scalp/likeness.h"

#include "base/sort.h"

enum { TURNS = 24 };

static uint64_t edge_of(const tsl_triangle *triangle, size_t k) {
    uint32_t a = triangle->vertex[k], b = triangle->vertex[(k + 1) % 3];
    return tsl_keyed(TSL_MIN(a, b), TSL_MAX(a, b));
}

bool tsl_same_vertices(tsl_scope *scope, const tsl_scalp *scalp, const tsl_mesh *to) {
    const tsl_topology *a = scalp->mesh->topology, *b = to->topology;
    if (a->vertex_count != b->vertex_count) return false;
    if (tsl_digest_equal(a->digest, b->digest)) return true;
    tsl_map edges = tsl_map_new(scope, 3 * b->triangle_count);
    if (!edges.slots) return false;
    for (size_t i = 0; i < 3 * b->triangle_count; i++)
        tsl_map_add(&edges, edge_of(b->triangles + i / 3, i % 3), 0);
    // However a quad is cut, each of its triangles keeps two edges.
    size_t kept = 0;
    for (size_t i = 0; i < scalp->count; i++) {
        int found = 0;
        for (size_t k = 0; k < 3; k++)
            found += !tsl_map_find(&edges, edge_of(a->triangles + scalp->triangles[i], k))->value;
        kept += found >= 2;
    }
    tsl_drop(scope, edges.slots);
    return kept >= scalp->count - scalp->count / 20;
}

// The rotation that best lays the axes along `columns`, by the iteration of Müller et al., "A
// Robust Method to Extract the Rotational Part of Deformations". It starts from the best half turn.
static tsl_quat rotation_towards(const tsl_vec3 columns[3]) {
    float sum = columns[0].x + columns[1].y + columns[2].z, best = sum;
    tsl_quat turn = TSL_IDENTITY;
    for (int axis = 0; axis < 3; axis++) {
        float fit = 2 * v3_axis(columns[axis], axis) - sum;
        if (fit > best) best = fit, turn = (tsl_quat){axis == 0, axis == 1, axis == 2, 0};
    }
    float size = v3_length(columns[0]) + v3_length(columns[1]) + v3_length(columns[2]) + 1e-30f;
    for (int round = 0; round < TURNS; round++) {
        tsl_vec3 torque =
            v3_add(v3_add(v3_cross(quat_x(turn), columns[0]), v3_cross(quat_y(turn), columns[1])),
                   v3_cross(quat_z(turn), columns[2]));
        tsl_vec3 half = v3_scale(torque, 0.75f / size);
        turn = quat_unit(quat_mul((tsl_quat){half.x, half.y, half.z, 1}, turn));
    }
    return turn;
}

tsl_similarity tsl_fit_similarity(const tsl_scalp *scalp, const tsl_mesh *to) {
    const tsl_mesh *from = scalp->mesh;
    tsl_similarity fit = {0};
    tsl_vec3 columns[3] = {{0}};
    double total = 0, before = 0, after = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < 3 * scalp->count; i++) {
            uint32_t triangle = scalp->triangles[i / 3],
                     vertex = from->topology->triangles[triangle].vertex[i % 3];
            float area = v3_length(tsl_mesh_cross(from, triangle));
            tsl_vec3 a = v3_sub(from->positions[vertex], fit.from_centre),
                     b = v3_sub(to->positions[vertex], fit.to_centre);
            if (!pass) {
                float share = (float)(area / (total += area));
                fit.from_centre = v3_madd(fit.from_centre, a, share);
                fit.to_centre = v3_madd(fit.to_centre, b, share);
                continue;
            }
            before += area * v3_dot(a, a), after += area * v3_dot(b, b);
            for (int axis = 0; axis < 3; axis++)
                columns[axis] = v3_madd(columns[axis], b, area / (float)total * v3_axis(a, axis));
        }
    fit.rotation = rotation_towards(columns);
    fit.scale = before > 0 && after > 0 ? (float)sqrt(after / before) : 1;
    return fit;
}
