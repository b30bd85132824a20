// What gathering and plaiting share: the line of a hanging tail, and the pattern of a braid.
#pragma once

#include "geometry/mesh/distance.h"
#include "groom/shape/walk.h"

enum { TSL_TAIL_STEPS = 192 };

typedef struct tsl_tail {
    tsl_vec3 line[TSL_TAIL_STEPS];
    tsl_quat frames[TSL_TAIL_STEPS]; // z runs along it
} tsl_tail;

typedef struct tsl_hanging {
    tsl_body_space body;
    float step, hold; // metres between its points, and before it has fallen
    float girth;      // its radius, which it keeps from the body
    float stiffness;  // about the radius of its tightest bend
} tsl_hanging;

// Continues a tail whose first point and frame are set.
static inline void tsl_hang(const tsl_hanging *how, tsl_tail *tail) {
    tsl_vec3 point = tail->line[0], out = quat_z(tail->frames[0]);
    tsl_quat frame = tail->frames[0];
    for (int i = 0; i < TSL_TAIL_STEPS; i++) {
        tail->line[i] = point, tail->frames[i] = frame;
        float fallen = smoothstepf(0, maxf(how->hold, 1e-6f), how->step * (float)i);
        tsl_vec3 way =
            v3_madd(v3_lerp(out, v3(0, -1, 0), fallen), v3(0, 0, -1), fallen * (1 - fallen));
        tsl_distances near = tsl_distance_sample(
            how->body.mesh, TSL_COARSE, tsl_into_body(&how->body, vf3_all(point)), vi_all(-1));
        vf3 normal = tsl_vector_from_body(&how->body, near.normal);
        way = v3_madd(v3_unit(way, out), vf3_lane(&normal, 0),
                      smoothstepf(0, how->girth, 1.5f * how->girth - near.distance[0]));
        way = v3_unit(
            v3_lerp(quat_z(frame), v3_unit(way, out), minf(how->step / how->stiffness, 1)), out);
        frame = quat_unit(quat_mul(quat_between(quat_z(frame), way), frame));
        point = v3_madd(point, way, how->step);
    }
}

TSL_INLINE vf3 tsl_turned(vf x, vf y, vf turns) {
    vf c = vf_cos_turns(turns), s = vf_sin_turns(turns);
    return (vf3){x * c - y * s, x * s + y * c, vf_all(0)};
}

// Across a braid of radius 1, the place of a strand that is at (x, y) in its ply's unit disc. Three
// plies follow one figure of eight, a third of a turn apart.
TSL_INLINE vf3 tsl_braided(vf x, vf y, vf ply, vf turns) {
    vf3 inner = tsl_turned(x, y, 0.3f * turns);
    return (vf3){0.62f * vf_sin_turns(turns + ply) + 0.46f * inner.x,
                 0.34f * vf_sin_turns(2 * (turns + ply)) + 0.4f * inner.y, vf_all(0)};
}
