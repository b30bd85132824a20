#include "motion/obstacle.h"

#include "geometry/surface.h"

// A collider that goes this far, or turns this many radians, in one step has been cut.
static const float JUMP = 0.5f, JUMP_TURN = 1.5f;

// Parts of a mesh further than this from the hair's bounds cannot reach it in a step.
static const float BORDER = 0.06f;

// A point that starts deeper than this under an open mesh is taken to be behind it.
static const float SKIN_DEEP = 0.03f;

static tsl_rigid rigid(tsl_quat turn, tsl_vec3 from, tsl_vec3 to) {
    return (tsl_rigid){quat_x(turn), quat_y(turn), quat_z(turn),
                       v3_sub(to, quat_rotate(turn, from))};
}

// Exactly none between equal rotations, so that hair on a still body can come to rest.
static tsl_quat turn_between(tsl_quat from, tsl_quat to) {
    if (from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w) return TSL_IDENTITY;
    return quat_unit(quat_mul(to, quat_inverse(from)));
}

static tsl_vec3 axis_of(const tsl_shape *shape) {
    return shape->kind == TSL_PLANE ? v3_unit(d3_between((tsl_dvec3){0}, shape->to), v3(0, 1, 0))
                                    : d3_between(shape->from, shape->to);
}

void tsl_obstacle_place(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_shape *shape,
                        tsl_dvec3 origin) {
    tsl_rigid still = rigid(TSL_IDENTITY, v3(0, 0, 0), v3(0, 0, 0));
    *obstacle = (tsl_obstacle){shape,
                               .refit = obstacle->refit,
                               .rotation = TSL_IDENTITY,
                               .position = d3_between(origin, shape->from),
                               .axis = axis_of(shape),
                               .carry = still,
                               .drift = still};
    if (shape->kind != TSL_MESH || tsl_mesh_index(scope->context, shape->rest)) return;
    obstacle->rotation = shape->mesh->pose.rotation;
    obstacle->position = d3_between(origin, shape->mesh->pose.origin);
    obstacle->mesh = shape->rest;
    if (tsl_same_shape(shape->mesh, shape->rest)) return;
    if (!obstacle->refit.mesh) obstacle->refit = tsl_refit_new(scope, shape->rest);
    tsl_mesh *refitted = obstacle->refit.mesh;
    if (refitted && !(refitted->positions && tsl_same_shape(refitted, shape->mesh)))
        TSL_PICK(tsl_refit_to)(&obstacle->refit, shape->mesh->positions);
    obstacle->mesh = refitted;
}

// The furthest that a vertex near the hair has moved, besides going with the head.
static float find_unrest(const tsl_obstacle *obstacle, const tsl_mesh *before,
                         const tsl_passage *passage) {
    const tsl_mesh *mesh = obstacle->shape->mesh;
    tsl_rigid now = rigid(mesh->pose.rotation, v3(0, 0, 0), obstacle->position),
              then =
                  rigid(quat_mul(passage->turn, before->pose.rotation), v3(0, 0, 0),
                        quat_rotate(passage->turn, d3_between(passage->from, before->pose.origin)));
    tsl_vec3 border = v3(BORDER, BORDER, BORDER);
    tsl_box within = {v3_sub(passage->hair.min, border), v3_add(passage->hair.max, border)};
    float unrest;
    TSL_PICK(tsl_find_unrest)
    ((const tsl_mesh *[]){mesh, before}, (tsl_rigid[]){now, then}, &within, &unrest);
    return unrest;
}

void tsl_obstacle_move(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_shape *before,
                       const tsl_shape *shape, const tsl_passage *passage) {
    tsl_obstacle_place(scope, obstacle, shape, passage->to);
    if (scope->context->status) return;
    tsl_vec3 from = d3_between(passage->from, before->from), to = obstacle->position;
    tsl_quat turn = TSL_IDENTITY;
    if (shape->kind != TSL_MESH) {
        tsl_vec3 axis = axis_of(before), last = v3_unit(axis, v3(0, 1, 0));
        if (v3_distance(axis, obstacle->axis) > 0)
            turn = quat_between(last, v3_unit(obstacle->axis, last));
        obstacle->unrest = fabsf(shape->radius - before->radius) +
                           fabsf(v3_length(obstacle->axis) - v3_length(axis));
        // It has no roll of its own to tell of a teleport's.
        if (passage->jumped) {
            last = quat_rotate(passage->jump, last);
            turn = quat_mul(quat_between(last, v3_unit(obstacle->axis, last)), passage->jump);
        }
    } else if (tsl_same_shape(shape->mesh, before->mesh)) {
        turn = turn_between(before->mesh->pose.rotation, obstacle->rotation);
        from = d3_between(passage->from, before->mesh->pose.origin);
    } else {
        turn = passage->turn;
        from = to = v3(0, 0, 0);
        obstacle->deforming = true;
        obstacle->unrest = find_unrest(obstacle, before->mesh, passage);
    }
    obstacle->carry = obstacle->drift = rigid(turn, from, to);
    if (passage->jumped) {
        turn = quat_mul(turn, quat_inverse(passage->jump));
        obstacle->drift = rigid(turn, quat_rotate(passage->jump, from), to);
    }
    // Rounding builds up in what is carried, so it is looked at afresh now and then.
    if (!quat_is_identity(turn)) obstacle->unrest += 1e-5f;
    float travel = v3_length(obstacle->drift.shift) + obstacle->unrest;
    obstacle->restarted = passage->jumped ? travel > JUMP / 10 : travel > JUMP * 2;
    obstacle->restarted |= fabsf(turn.w) < 1 - JUMP_TURN * JUMP_TURN / 8;
    obstacle->catching = shape->closed && !before->closed;
}

static tsl_vec3 into_mesh(const tsl_obstacle *obstacle, tsl_vec3 point) {
    return quat_rotate(quat_inverse(obstacle->rotation), v3_sub(point, obstacle->position));
}

bool tsl_obstacle_near(const tsl_obstacle *obstacle, tsl_vec3 point, float reach) {
    return tsl_mesh_nearest(obstacle->mesh, into_mesh(obstacle, point), reach).triangle != TSL_NONE;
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

static tsl_probe probe_mesh(const tsl_obstacle *obstacle, tsl_vec3 point, float reach) {
    const tsl_mesh *mesh = obstacle->mesh;
    tsl_vec3 local = into_mesh(obstacle, point);
    tsl_hit hit = tsl_mesh_nearest(mesh, local, reach);
    if (hit.triangle == TSL_NONE) hit = tsl_mesh_nearest(mesh, local, INFINITY);
    if (hit.triangle == TSL_NONE) return (tsl_probe){point, v3(0, 1, 0), 1e9f};
    bool on_face = hit.at.x > 0 && hit.at.y > 0 && hit.at.x + hit.at.y < 0.999999f;
    tsl_vec3 away = v3_sub(local, tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at));
    if (!on_face && mesh != obstacle->shape->rest)
        hit.distance = deformed_distance(obstacle, hit, away);
    // Close in, the line to the nearest point is mostly rounding.
    tsl_vec3 normal = on_face || fabsf(hit.distance) < 1e-5f
                          ? tsl_mesh_cross(mesh, hit.triangle)
                          : v3_scale(away, hit.distance < 0 ? -1 : 1);
    return (tsl_probe){point, quat_rotate(obstacle->rotation, v3_unit(normal, v3(0, 1, 0))),
                       hit.distance, hit.triangle, hit.at};
}

static bool is_closed(const tsl_mesh *mesh) {
    const uint8_t *open = mesh->surface->open_sides;
    return !open[0] && memcmp(open, open + 1, mesh->topology->triangle_count - 1) == 0;
}

tsl_probe tsl_obstacle_probe(const tsl_obstacle *obstacle, tsl_vec3 point, const tsl_probe *last,
                             float slack) {
    tsl_vec3 arm = v3_sub(point, obstacle->position), axis = obstacle->axis;
    if (obstacle->shape->kind == TSL_PLANE) return (tsl_probe){point, axis, v3_dot(arm, axis)};
    if (obstacle->shape->kind == TSL_CAPSULE) {
        arm = v3_madd(arm, axis, -clampf(v3_dot(arm, axis) / (v3_dot(axis, axis) + 1e-20f), 0, 1));
        return (tsl_probe){point, v3_unit(arm, v3(0, 1, 0)),
                           v3_length(arm) - obstacle->shape->radius};
    }
    float reach =
        last ? v3_distance(point, v3_madd(last->seen, last->normal, -last->distance)) : INFINITY;
    tsl_probe probe = probe_mesh(obstacle, point, 1.001f * reach + 1e-5f);
    if (probe.distance >= 0) return probe;
    if (!last)
        probe.side =
            probe.distance > -SKIN_DEEP || is_closed(obstacle->mesh) ? TSL_INSIDE : TSL_BEHIND;
    else if (last->side != TSL_IN_FRONT)
        probe.side = last->side;
    else
        probe.side =
            last->distance - probe.distance < v3_distance(point, last->seen) + slack + 1e-3f
                ? TSL_INSIDE
                : TSL_BEHIND;
    if (probe.side == TSL_BEHIND)
        probe.distance = -probe.distance, probe.normal = v3_scale(probe.normal, -1);
    return probe;
}

float tsl_obstacle_cast(const tsl_obstacle *obstacle, tsl_vec3 from, tsl_vec3 direction,
                        float reach) {
    if (obstacle->shape->kind == TSL_MESH) {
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
