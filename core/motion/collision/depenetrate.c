// Draws out hair that a body has closed over, as when an arm sinks into the trunk. No force can:
// the ways out of neighbouring points oppose each other. So the strand is laid again, each edge as
// near to its old place as ends in the open, and the rest follows along it. Lengths and velocities
// are kept. Where no way is open, collide_push.c holds the points still until they are uncovered.
// The kernel serves a TSL_PICK_WIDE.
#include "motion/collision/collide.h"

// The tangents of the angles from its aim at which an edge is tried, each in eight directions.
static const float CONES[] = {0.04f, 0.09f, 0.17f, 0.3f, 0.5f, 0.8f, 1.3f, 2.5f, 10, -2, -0.6f};

// A bend whose cosine is under this is shared with up to this many joints before it.
static const float SHARP = 0.8f;
enum { SHARING_JOINTS = 3 };

static const float OPEN = 1e-4f; // metres from the surface

static tsl_probe probe_from(const tsl_strip *strip, size_t collider, size_t k, int lane,
                            tsl_vec3 point) {
    tsl_probe last = tsl_probe_of(&tsl_body_contacts_of(strip, collider)[k - 1].facet, lane);
    return tsl_obstacle_probe(&strip->step->obstacles[collider], point, &last, 0);
}

// The nearest collider's plane, if row `k` were at this point.
static tsl_probe room_at(const tsl_strip *strip, size_t k, int lane, tsl_vec3 point) {
    tsl_probe least = {.distance = INFINITY};
    for (size_t i = 0; i < strip->step->state->collider_count && least.distance > 0; i++) {
        if (strip->contacts[i * strip->rows + k].yielded >> lane & 1) continue;
        tsl_probe probe = probe_from(strip, i, k, lane, point);
        if (probe.distance < least.distance) least = probe;
    }
    return least;
}

static tsl_vec3 open_way(const tsl_strip *strip, size_t k, int lane, tsl_vec3 aim) {
    tsl_vec3 from = vf3_lane(&strip->nodes[k - 1].position, lane);
    float length = strip->groom[k].length[lane] + strip->nodes[k].extension[lane];
    tsl_probe blocked = room_at(strip, k, lane, v3_madd(from, aim, length));
    if (blocked.distance > 0) return aim;
    tsl_vec3 x = v3_unit(v3_reject(blocked.normal, aim), v3_perpendicular(aim)),
             y = v3_cross(aim, x);
    // The way out of a narrow crack may lie between the first directions tried.
    static const float TURNS[LANES] = {0, 1, -1, 2, -2, 3, -3, 4},
                       BETWEEN[] = {0, 0.5f, 0.25f, 0.75f};
    for (size_t pass = 0; pass < TSL_COUNT(BETWEEN); pass++) {
        vf turns = (vf_load(TURNS) + BETWEEN[pass]) / 8;
        vf3 sides =
            vf3_madd(vf3_scale(vf3_all(x), vf_cos_turns(turns)), vf3_all(y), vf_sin_turns(turns));
        for (size_t i = 0; i < TSL_COUNT(CONES) * 8; i++) {
            float cone = CONES[i / 8], slope = fabsf(cone) * (1 + 0.5f * BETWEEN[pass]);
            if (cone > 0 && slope * length < -blocked.distance && slope < 1) continue;
            tsl_vec3 way = v3_unit(
                v3_madd(v3_scale(aim, copysignf(1, cone)), vf3_lane(&sides, i % 8), slope), aim);
            if (room_at(strip, k, lane, v3_madd(from, way, length)).distance > OPEN) return way;
        }
        // From deep inside there is none.
        if (room_at(strip, k, lane, from).distance < -length) return aim;
    }
    tsl_vec3 back = v3_scale(quat_z(vquat_lane(&strip->nodes[k - 1].frame, lane)), -1);
    return room_at(strip, k, lane, v3_madd(from, back, length)).distance > 0 ? back : aim;
}

static void move_row(const tsl_strip *strip, size_t k, int lane, tsl_quat turn) {
    tsl_node *node = &strip->nodes[k];
    tsl_quat frame = quat_unit(quat_mul(turn, vquat_lane(&node->frame, lane)));
    vquat_set(&node->frame, lane, frame);
    vquat_set(&node->last_frame, lane, quat_mul(turn, vquat_lane(&node->last_frame, lane)));
    tsl_vec3 point = v3_madd(vf3_lane(&node[-1].position, lane), quat_z(frame),
                             strip->groom[k].length[lane] + node->extension[lane]);
    vf3_set(&node->position, lane, point);
    node->roughness[lane] = 1;
    for (size_t i = 0; i < strip->step->state->collider_count; i++) {
        tsl_body_contact *touch = tsl_body_contacts_of(strip, i) + k;
        tsl_probe probe = probe_from(strip, i, k, lane, point);
        tsl_keep_probe(&touch->facet, lane, &probe);
        vf3_set(&touch->anchor, lane, point);
        touch->clearance[lane] = minf(touch->full_clearance[lane], probe.distance);
        touch->stale[lane] = touch->facet.force[lane] = 0;
        touch->walled[lane] = touch->edged[lane] = 0;
    }
}

static tsl_vec3 tangent_of(const tsl_strip *strip, size_t k, int lane) {
    return quat_z(vquat_lane(&strip->nodes[k].frame, lane));
}

// Lays an edge in the open, as near to `aim` as it can, and returns its turn. `usual` is the cosine
// of the bend that its joint may keep.
static tsl_quat lay_edge(const tsl_strip *strip, size_t k, int lane, tsl_vec3 aim, float usual,
                         int sharing) {
    tsl_vec3 way = open_way(strip, k, lane, aim), before = tangent_of(strip, k - 1, lane);
    if (sharing && k > 1 && v3_dot(way, before) < minf(SHARP, usual - 0.02f) &&
        strip->material[k - 1].pin[lane] < TSL_FIRM_PIN) {
        lay_edge(strip, k - 1, lane, v3_unit(v3_add(way, before), way), 1, sharing - 1);
        way = open_way(strip, k, lane, v3_unit(v3_add(way, tangent_of(strip, k - 1, lane)), way));
    }
    tsl_quat turn = quat_between(tangent_of(strip, k, lane), way);
    move_row(strip, k, lane, turn);
    return turn;
}

TSL_KERNEL(tsl_depenetrate, const tsl_strip *strip, int lane, size_t first) {
    tsl_quat turn = TSL_IDENTITY;
    for (size_t k = first; k < strip->rows; k++) {
        const tsl_node *node = &strip->nodes[k];
        if (k > (size_t)strip->last[lane]) {
            move_row(strip, k, lane, turn);
            continue;
        }
        // Half of the aim keeps the bend that the joint had, or blocked hair would zigzag.
        tsl_vec3 ahead = quat_rotate(turn, tangent_of(strip, k, lane));
        tsl_vec3 back = v3_sub(vf3_lane(&node->position, lane), vf3_lane(&node[-1].position, lane));
        turn = lay_edge(strip, k, lane, v3_unit(v3_add(v3_unit(back, ahead), ahead), ahead),
                        v3_dot(ahead, tangent_of(strip, k - 1, lane)), SHARING_JOINTS);
    }
}
