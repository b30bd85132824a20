#include "motion/collision/obstacle.h"

#include "geometry/collider/placed.h"

// A collider that goes this far, or turns this many radians, in one step has been cut.
static const float JUMP = 0.5f, JUMP_TURN = 1.5f;

// Exactly none between equal rotations, so that hair on a still body can come to rest.
static tsl_quat turn_between(tsl_quat from, tsl_quat to) {
    if (from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w) return TSL_IDENTITY;
    return quat_unit(quat_mul(to, quat_inverse(from)));
}

void tsl_obstacle_place(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_collider *shape,
                        tsl_dvec3 origin) {
    tsl_rigid still = tsl_rigid_from(TSL_IDENTITY, v3(0, 0, 0), v3(0, 0, 0));
    tsl_placed placed = tsl_collider_place(shape, origin);
    *obstacle = (tsl_obstacle){shape,
                               .body = obstacle->body,
                               .collider_motion = obstacle->collider_motion,
                               .rotation = placed.rotation,
                               .position = placed.position,
                               .axis = placed.axis,
                               .carry = still,
                               .drift = still};
    if (!shape->mesh) return;
    obstacle->place = tsl_rigid_from(placed.rotation, v3(0, 0, 0), placed.position);
    obstacle->back = tsl_rigid_from(quat_inverse(placed.rotation), placed.position, v3(0, 0, 0));
    tsl_body *body = &obstacle->body;
    const tsl_shells *shells = body->shells && body->shells->rest == shape->rest
                                   ? body->shells
                                   : tsl_shells_of(scope, shape, NULL);
    tsl_body_pose(scope, body, shells, shape->mesh->positions);
    obstacle->mesh = body->parts[body->parts[TSL_SOLIDS] ? TSL_SOLIDS : TSL_WALLS];
}

// Returns the furthest that a part near the hair has moved, besides going with the head.
static float stir(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_mesh *before,
                  const tsl_passage *passage) {
    if (!obstacle->collider_motion &&
        (obstacle->collider_motion = TSL_NEW(scope, tsl_collider_motion, 1)))
        obstacle->collider_motion->moves =
            TSL_NEW(scope, tsl_vec3, before->topology->vertex_count + LANES);
    if (scope->context->status) return 0;
    tsl_rigid then =
        tsl_rigid_from(quat_mul(passage->turn, before->pose.rotation), v3(0, 0, 0),
                       quat_rotate(passage->turn, d3_between(passage->from, before->pose.origin)));
    TSL_PICK(tsl_collider_motion_find)(obstacle, before, &then, &passage->hair);
    vf all = vf_at_most(obstacle->collider_motion->all, 0);
    return v3_length(v3_min(v3(all[0], all[1], all[2]), v3(all[4], all[5], all[6])));
}

void tsl_obstacle_move(tsl_scope *scope, tsl_obstacle *obstacle, const tsl_collider *before,
                       const tsl_collider *shape, const tsl_passage *passage) {
    tsl_obstacle_place(scope, obstacle, shape, passage->to);
    if (scope->context->status) return;
    tsl_vec3 from = d3_between(passage->from, before->from), to = obstacle->position;
    tsl_quat turn = TSL_IDENTITY;
    if (!shape->mesh) {
        tsl_vec3 axis = tsl_collider_place(before, passage->from).axis,
                 last = v3_unit(axis, v3(0, 1, 0));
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
        obstacle->unrest = stir(scope, obstacle, before->mesh, passage);
    }
    obstacle->carry = obstacle->drift = tsl_rigid_from(turn, from, to);
    if (passage->jumped) {
        turn = quat_mul(turn, quat_inverse(passage->jump));
        obstacle->drift = tsl_rigid_from(turn, quat_rotate(passage->jump, from), to);
    }
    // Rounding builds up in what is carried, so it is looked at afresh now and then.
    if (!quat_is_identity(turn)) obstacle->unrest += 1e-5f;
    float travel = v3_length(obstacle->drift.shift) + obstacle->unrest;
    obstacle->restarted = passage->jumped ? travel > JUMP / 10 : travel > JUMP * 2;
    obstacle->restarted |= fabsf(turn.w) < 1 - JUMP_TURN * JUMP_TURN / 8;
    obstacle->catching = shape->closed && !before->closed;
}
