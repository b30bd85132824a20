// Finds an obstacle's surface from a point, and which side of it the point is on.
#include "motion/collision/obstacle.h"

#include "geometry/collider/placed.h"

// A point that starts within this of the back of the wall that its hair grows on is inside it.
static const float SKIN_DEEP = 0.03f;

static tsl_vec3 vector_in(const tsl_obstacle *obstacle, tsl_vec3 vector) {
    if (quat_is_identity(obstacle->rotation)) return vector;
    return quat_rotate(quat_inverse(obstacle->rotation), vector);
}

static tsl_vec3 point_in(const tsl_obstacle *obstacle, tsl_vec3 point) {
    return vector_in(obstacle, v3_sub(point, obstacle->position));
}

static bool is_solid(const tsl_body *body, uint32_t triangle) {
    return body->shells->roles[triangle] & TSL_IS_SOLID;
}

// A buried point is seen from where it would be over its way out.
static tsl_probe probe_of(const tsl_obstacle *obstacle, tsl_vec3 point, tsl_sighting found) {
    tsl_hit hit = found.hit;
    tsl_probe probe = {point,        found.normal, hit.distance,
                       hit.triangle, hit.at,       hit.distance < 0 ? TSL_INSIDE : TSL_IN_FRONT};
    if (!quat_is_identity(obstacle->rotation))
        probe.normal = quat_rotate(obstacle->rotation, found.normal);
    if (!found.buried) return probe;
    tsl_vec3 exit = tsl_mesh_blend(obstacle->mesh, obstacle->mesh->positions, hit.triangle, hit.at);
    exit = v3_add(quat_rotate(obstacle->rotation, exit), obstacle->position);
    probe.seen = v3_madd(exit, probe.normal, hit.distance), probe.side = TSL_BURIED;
    return probe;
}

static tsl_sighting nearest(const tsl_body *body, tsl_vec3 point, float reach, float doubt) {
    tsl_sighting solid = tsl_body_nearest(body, TSL_SOLIDS, point, reach, doubt);
    if (!body->shells->has_sheets) return solid;
    tsl_sighting wall =
        tsl_body_nearest(body, TSL_WALLS, point, minf(reach, solid.hit.distance), 0);
    return wall.hit.triangle == TSL_NONE || is_solid(body, wall.hit.triangle) ? solid : wall;
}

static tsl_sighting turned_over(tsl_sighting found) {
    found.hit.distance *= -1, found.normal = v3_scale(found.normal, -1);
    return found;
}

static bool is_behind(const tsl_obstacle *obstacle, tsl_sighting found) {
    return v3_dot(tsl_mesh_cross(obstacle->mesh, found.hit.triangle), found.normal) < 0;
}

tsl_probe tsl_obstacle_glance(const tsl_obstacle *obstacle, tsl_vec3 point, float reach) {
    tsl_sighting found = nearest(&obstacle->body, point_in(obstacle, point), reach, 0);
    if (found.hit.triangle == TSL_NONE) return (tsl_probe){point, v3(0, 1, 0), INFINITY};
    bool under = is_solid(&obstacle->body, found.hit.triangle) && is_behind(obstacle, found);
    return probe_of(obstacle, point, under ? turned_over(found) : found);
}

// A point belongs on the side of a wall where it was last clear of it. Hair belongs in front of
// the wall that it grows on, unless it has gone round the rim.
static bool has_crossed(const tsl_obstacle *obstacle, tsl_vec3 local, tsl_sighting wall,
                        const tsl_probe *last) {
    const tsl_body *body = &obstacle->body;
    if (!last)
        return body->shells->roles[wall.hit.triangle] & TSL_HAS_ROOTS &&
               wall.hit.distance < SKIN_DEEP && is_behind(obstacle, wall) &&
               !tsl_mesh_on_rim(body->parts[TSL_WALLS], wall.hit.triangle, wall.hit.at);
    float lift = maxf(5e-4f - last->distance, 0);
    if (last->distance > 0 && is_solid(body, last->triangle)) lift = 0;
    return tsl_body_parts_points(body, point_in(obstacle, v3_madd(last->seen, last->normal, lift)),
                                 local);
}

static tsl_probe probe_mesh(const tsl_obstacle *obstacle, tsl_vec3 point, const tsl_probe *last,
                            float slack) {
    const tsl_body *body = &obstacle->body;
    tsl_vec3 local = point_in(obstacle, point);
    float reach =
        last ? v3_distance(point, v3_madd(last->seen, last->normal, -last->distance)) : INFINITY;
    // Any surface that has passed over the point since is within this of it.
    float doubt = last && last->distance > 0
                      ? v3_distance(point, last->seen) + slack - last->distance
                      : INFINITY;
    tsl_sighting found = nearest(body, local, 1.001f * reach + 1e-5f, doubt);
    if (found.hit.triangle == TSL_NONE) found = nearest(body, local, 2 * reach + 1e-3f, doubt);
    if (found.hit.triangle == TSL_NONE) found = nearest(body, local, INFINITY, doubt);
    if (found.hit.triangle == TSL_NONE) return (tsl_probe){point, v3(0, 1, 0), 1e9f};
    if (is_solid(body, found.hit.triangle) && found.outside)
        return probe_of(obstacle, point, found);
    tsl_vec3 hint = last ? vector_in(obstacle, last->normal) : found.normal;
    if (is_solid(body, found.hit.triangle))
        return probe_of(obstacle, point, tsl_body_sign(body, local, found, hint));
    if (found.hit.distance > doubt + 1e-3f) return probe_of(obstacle, point, found);
    tsl_sighting solid = tsl_body_nearest(body, TSL_SOLIDS, local, doubt, doubt);
    if (solid.hit.triangle != TSL_NONE) solid = tsl_body_sign(body, local, solid, hint);
    if (solid.hit.distance < 0) return probe_of(obstacle, point, solid);
    return probe_of(obstacle, point,
                    has_crossed(obstacle, local, found, last) ? turned_over(found) : found);
}

tsl_probe tsl_obstacle_probe(const tsl_obstacle *obstacle, tsl_vec3 point, const tsl_probe *last,
                             float slack) {
    if (obstacle->shape->mesh) return probe_mesh(obstacle, point, last, slack);
    tsl_placed placed = {obstacle->shape, obstacle->rotation, obstacle->position, obstacle->axis};
    tsl_distances found = tsl_convex_distances(&placed, vf3_all(point));
    return (tsl_probe){point, vf3_lane(&found.normal, 0), found.distance[0]};
}

float tsl_obstacle_cast(const tsl_obstacle *obstacle, tsl_vec3 from, tsl_vec3 direction,
                        float reach) {
    if (obstacle->shape->mesh) {
        from = point_in(obstacle, from), direction = vector_in(obstacle, direction);
        for (int part = 0; part < TSL_BODY_PARTS; part++)
            if (obstacle->body.parts[part])
                reach = tsl_mesh_cast(obstacle->body.parts[part], from, direction, reach).distance;
        return reach;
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
