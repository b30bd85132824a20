#include "geometry/mesh/solid.h"

#include "geometry/mesh/bvh.h"

enum { MOST_CROSSINGS = 48, STACK_SIZE = 12 * LANES };

// What a ray passes through, nearest first.
typedef struct crossings {
    tsl_hit hits[MOST_CROSSINGS];
    int8_t leaves[MOST_CROSSINGS]; // 1 out of a shell, -1 into one
    int count, layers;
} crossings;

TSL_INLINE void cross_leaf(const tsl_bvh_leaf *leaf, vf3 from, vf3 direction, float reach,
                           crossings *found) {
    tsl_bvh_meetings met = tsl_bvh_meet(leaf, from, direction);
    vf u = met.u, v = met.v, t = met.t;
    vi hits =
        vf_above(u, 0) & vf_above(v, 0) & vf_below(u + v, 1) & vf_above(t, 0) & vf_below(t, reach);
    for (unsigned bits = vi_bits(hits); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits), leaves = met.inverse[lane] < 0 ? 1 : -1;
        if (lane && leaf->triangle[lane] == leaf->triangle[lane - 1]) break;
        found->layers += leaves;
        if (found->count == MOST_CROSSINGS) continue;
        int at = found->count++;
        for (; at && found->hits[at - 1].distance > t[lane]; at--)
            found->hits[at] = found->hits[at - 1], found->leaves[at] = found->leaves[at - 1];
        found->hits[at] = (tsl_hit){leaf->triangle[lane], {u[lane], v[lane]}, t[lane]};
        found->leaves[at] = (int8_t)leaves;
    }
}

TSL_KERNEL(tsl_solid_cross, const tsl_surface *surface, const tsl_vec3 ray[2], float reach,
           crossings *found) {
    vf3 from = vf3_all(ray[0]), direction = vf3_all(ray[1]);
    vf3 inverse = {1 / (direction.x + 1e-20f), 1 / (direction.y + 1e-20f),
                   1 / (direction.z + 1e-20f)};
    int pending[STACK_SIZE], size = 1;
    pending[0] = found->count = found->layers = 0;
    while (size--) {
        if (pending[size] < 0) {
            cross_leaf(&surface->leaves[~pending[size]], from, direction, reach, found);
            continue;
        }
        const tsl_bvh_node *node = &surface->nodes[pending[size]];
        vi met = vf_below(tsl_bvh_entries(node, from, inverse), reach);
        for (unsigned bits = vi_bits(met); bits; bits &= bits - 1)
            pending[size++] = node->child[__builtin_ctz(bits)];
    }
}

int tsl_solid_layers(const tsl_mesh *mesh, tsl_vec3 from, tsl_vec3 direction, float reach) {
    crossings found;
    TSL_PICK(tsl_solid_cross)(mesh->surface, (tsl_vec3[]){from, direction}, reach, &found);
    return found.layers;
}

bool tsl_solid_covers(const tsl_mesh *mesh, tsl_vec3 place, tsl_vec3 normal) {
    tsl_vec3 askew = v3_add(normal, v3(0.0113f, 0.0171f, 0.0139f));
    return tsl_solid_layers(mesh, v3_madd(place, normal, 5e-5f), askew, INFINITY) > 0;
}

// Keeps this way out if it is the shortest so far. Returns whether the ray starts inside.
static bool try_way(const tsl_mesh *mesh, tsl_vec3 point, tsl_vec3 direction, tsl_exit *best) {
    crossings found;
    TSL_PICK(tsl_solid_cross)(mesh->surface, (tsl_vec3[]){point, direction}, INFINITY, &found);
    for (int i = 0, layers = found.layers; layers > 0 && i < found.count; i++) {
        layers -= found.leaves[i];
        if (!layers && found.hits[i].distance < best->hit.distance)
            best->hit = found.hits[i], best->direction = direction;
    }
    return found.layers > 0;
}

// The faces and corners of a cube, turned so that no ray runs in a model's planes of symmetry.
static tsl_vec3 voter(int ray) {
    static const tsl_quat ASKEW = {0.1826f, 0.3651f, 0.5477f, 0.7303f};
    float sign = ray & 1 ? -1 : 1;
    int axis = ray / 2;
    tsl_vec3 way = axis < 3 ? v3(axis == 0, axis == 1, axis == 2)
                            : v3(1, axis & 1 ? -1 : 1, axis & 2 ? -1 : 1);
    return v3_unit(quat_rotate(ASKEW, v3_scale(way, sign)), way);
}

tsl_exit tsl_solid_exit(const tsl_mesh *mesh, tsl_vec3 point, tsl_vec3 hint, int needed) {
    tsl_exit best = {0, {TSL_NONE, .distance = INFINITY}};
    for (int ray = 0; ray < TSL_RAYS; ray++) {
        best.votes += try_way(mesh, point, voter(ray), &best);
        if (best.votes + (TSL_RAYS - 1 - ray) < needed) return best;
    }
    try_way(mesh, point, hint, &best);
    // Straight at the triangle found is shorter still, unless that part of it is buried.
    for (uint32_t tried = TSL_NONE, pass = 0; pass < 3 && best.hit.triangle != tried; pass++) {
        tried = best.hit.triangle;
        tsl_vec3 normal = v3_unit(tsl_mesh_cross(mesh, tried), hint),
                 between = v3_unit(v3_add(normal, best.direction), normal);
        try_way(mesh, point, normal, &best);
        if (best.hit.triangle == tried && v3_dot(best.direction, normal) < 0.999f)
            try_way(mesh, point, between, &best);
    }
    if (best.hit.triangle == TSL_NONE) best.votes = 0;
    return best;
}

tsl_hit tsl_solid_nearest(const tsl_mesh *mesh, tsl_vec3 point) {
    tsl_hit hit = tsl_mesh_nearest(mesh, point, INFINITY);
    if (mesh->surface->one_piece || hit.triangle == TSL_NONE || fabsf(hit.distance) < 1e-6f)
        return hit;
    tsl_vec3 foot = tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at),
             normal = v3_scale(v3_sub(point, foot), 1 / hit.distance);
    if (!tsl_solid_covers(mesh, foot, normal)) return hit;
    tsl_exit way = tsl_solid_exit(mesh, point, normal, TSL_RAYS / 2 + 1);
    way.hit.distance = -way.hit.distance;
    return way.votes > TSL_RAYS / 2 ? way.hit : hit;
}
