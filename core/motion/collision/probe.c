// Finds an obstacle's surface from a point, and which side of it the point is on.
#include "motion/collision/obstacle.h"

#include "geometry/collider/placed.h"
#include "geometry/mesh/solid.h"

// A point that starts deeper than this under an open mesh is taken to be behind it.
static const float SKIN_DEEP = 0.03f;

static tsl_vec3 into_mesh(const tsl_obstacle *obstacle, tsl_vec3 point) {
    return quat_rotate(quat_inverse(obstacle->rotation), v3_sub(point, obstacle->position));
}

static tsl_quat triangle_frame(const tsl_mesh *mesh, uint32_t triangle) {
    return tsl_quat_facing(
        v3_unit(tsl_mesh_cross(mesh, triangle), v3(0, 1, 0)),
        v3_sub(tsl_mesh_corner(mesh, triangle, 1), tsl_mesh_corner(mesh, triangle, 0)));
}

// At an edge or corner the sign comes from the normals at rest, turned with the triangle.
static float deformed_distance(const tsl_obstacle *obstacle, tsl_hit hit, tsl_vec3 away) {
    const tsl_mesh *mesh = obstacle->mesh, *rest = obstacle->shape->rest;
    float distance = fabsf(hit.distance);
    tsl_vec3 face = tsl_mesh_cross(mesh, hit.triangle);
    float facing = v3_dot(face, away);
    if (facing > 0 && facing * facing > 0.5f * v3_dot(face, face) * v3_dot(away, away))
        return distance;
    if (tsl_mesh_on_rim(mesh, hit.triangle, hit.at)) return distance;
    tsl_quat turn = quat_mul(triangle_frame(mesh, hit.triangle),
                             quat_inverse(triangle_frame(rest, hit.triangle)));
    tsl_vec3 normal = tsl_mesh_blend(rest, rest->surface->normals, hit.triangle, hit.at);
    return v3_dot(quat_rotate(turn, normal), away) < 0 ? -distance : distance;
}

// In the mesh's own space. Past a rim the side is that of the triangle's plane.
static tsl_probe nearest(const tsl_obstacle *obstacle, tsl_vec3 point, float reach) {
    const tsl_mesh *mesh = obstacle->mesh;
    tsl_hit hit = tsl_mesh_nearest(mesh, point, reach);
    if (hit.triangle == TSL_NONE) return (tsl_probe){point, v3(0, 1, 0), INFINITY};
    bool on_face = hit.at.x > 0 && hit.at.y > 0 && hit.at.x + hit.at.y < 0.999999f;
    tsl_vec3 normal = tsl_mesh_cross(mesh, hit.triangle);
    tsl_side side = TSL_IN_FRONT;
    if (!on_face) {
        tsl_vec3 away = v3_sub(point, tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at));
        if (mesh != obstacle->shape->rest) hit.distance = deformed_distance(obstacle, hit, away);
        if (v3_dot(normal, away) < 0 && tsl_mesh_on_rim(mesh, hit.triangle, hit.at))
            side = TSL_BEHIND;
        // Close in, the line to the nearest point is mostly rounding.
        if (fabsf(hit.distance) >= 1e-5f) normal = v3_scale(away, hit.distance < 0 ? -1 : 1);
    }
    return (tsl_probe){point,  v3_unit(normal, v3(0, 1, 0)),        hit.distance, hit.triangle,
                       hit.at, hit.distance < 0 ? TSL_INSIDE : side};
}

static tsl_probe in_state(const tsl_obstacle *obstacle, tsl_probe probe, tsl_vec3 seen) {
    probe.seen = seen, probe.normal = quat_rotate(obstacle->rotation, probe.normal);
    return probe;
}

tsl_probe tsl_obstacle_glance(const tsl_obstacle *obstacle, tsl_vec3 point, float reach) {
    return in_state(obstacle, nearest(obstacle, into_mesh(obstacle, point), reach), point);
}

// The plane through which a point that is inside comes out into the open.
static tsl_probe way_out(const tsl_obstacle *obstacle, tsl_vec3 point, tsl_exit way) {
    tsl_vec3 normal = v3_unit(tsl_mesh_cross(obstacle->mesh, way.hit.triangle), way.direction);
    tsl_vec3 arm = v3_scale(way.direction, way.hit.distance);
    tsl_probe probe = {
        .normal = normal, -v3_dot(arm, normal), way.hit.triangle, way.hit.at, TSL_BURIED};
    return in_state(obstacle, probe,
                    v3_add(point, quat_rotate(obstacle->rotation, v3_reject(arm, normal))));
}

// A point is inside if it is enclosed, or has crossed the surface. Where shells overlap, the
// nearest triangle may be buried in another, and is then no way out.
static tsl_probe probe_mesh(const tsl_obstacle *obstacle, tsl_vec3 point, const tsl_probe *last,
                            float slack) {
    const tsl_mesh *mesh = obstacle->mesh, *rest = obstacle->shape->rest;
    tsl_vec3 local = into_mesh(obstacle, point);
    float reach =
        last ? v3_distance(point, v3_madd(last->seen, last->normal, -last->distance)) : INFINITY;
    tsl_probe probe = nearest(obstacle, local, 1.001f * reach + 1e-5f);
    if (probe.distance == INFINITY) probe = nearest(obstacle, local, INFINITY);
    if (probe.distance == INFINITY) return (tsl_probe){point, v3(0, 1, 0), 1e9f};

    float room = last ? last->distance - v3_distance(point, last->seen) - slack : -SKIN_DEEP;
    bool under = probe.distance < 0, may_overlap = mesh != rest || !rest->surface->one_piece;
    bool crossed = under && (last && last->side != TSL_IN_FRONT ? last->side != TSL_BEHIND
                                                                : probe.distance > room - 1e-3f);
    bool buried =
        may_overlap && (crossed || room < 0) &&
        tsl_solid_covers(mesh, v3_madd(local, probe.normal, -probe.distance), probe.normal);
    if (buried || (under && !crossed)) {
        int needed = crossed                              ? TSL_COVERED
                     : !under && probe.side != TSL_BEHIND ? TSL_RAYS / 2 + 1
                                                          : TSL_ENCLOSED;
        tsl_vec3 hint =
            last ? quat_rotate(quat_inverse(obstacle->rotation), last->normal) : probe.normal;
        tsl_exit way = tsl_solid_exit(mesh, local, hint, needed);
        if (way.votes >= needed && buried) return way_out(obstacle, point, way);
        if (way.votes < needed && under && !crossed)
            probe.side = TSL_BEHIND, probe.distance = -probe.distance,
            probe.normal = v3_scale(probe.normal, -1);
    }
    return in_state(obstacle, probe, point);
}

tsl_probe tsl_obstacle_probe(const tsl_obstacle *obstacle, tsl_vec3 point, const tsl_probe *last,
                             float slack) {
    if (obstacle->mesh) return probe_mesh(obstacle, point, last, slack);
    tsl_placed placed = {obstacle->shape, obstacle->rotation, obstacle->position, obstacle->axis};
    tsl_distances found = tsl_convex_distances(&placed, vf3_all(point));
    return (tsl_probe){point, vf3_lane(&found.normal, 0), found.distance[0]};
}

float tsl_obstacle_cast(const tsl_obstacle *obstacle, tsl_vec3 from, tsl_vec3 direction,
                        float reach) {
    if (obstacle->mesh) {
        tsl_quat inverse = quat_inverse(obstacle->rotation);
        return tsl_mesh_cast(obstacle->mesh, quat_rotate(inverse, v3_sub(from, obstacle->position)),
                             quat_rotate(inverse, direction), reach)
            .distance;
    }
    // The other shapes are convex, so each tangent plane can be reached safely.
    float gone = 0;
    for (int i = 0; i < 8 && gone < reach; i++) {
        tsl_probe probe = tsl_obstacle_probe(obstacle, v3_madd(from, direction, gone), NULL, 0);
        float approach = -v3_dot(probe.normal, direction);
        if (probe.distance < 1e-3f) return gone;
        gone = approach > 1e-6f ? gone + probe.distance / approach : reach;
    }
    return reach;
}
