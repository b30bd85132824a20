// Each strand is marched in short steps over the body's distance field: it hugs the skull down to
// its widest, then hangs, sliding where it touches. The path is then smoothed outwards only, which
// bridges the hollows of the ears and neck.
#include "geometry/mesh/distance.h"
#include "geometry/mesh/scalp.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { VOLUME, HOLD, FACE, FRONT };
enum { STEPS = 112, SMOOTHINGS = 120 };

// Distances here are in cranium radii, so that one set of figures fits every head.
static const float LEAST_STAND_OFF = 0.02f, STAND_OFF_EASE = 0.36f, SMOOTHING_REACH = 0.25f;

typedef struct draping {
    tsl_body_space body;
    tsl_cranium cranium;
} draping;

TSL_INLINE tsl_distances distances_at(const draping *job, int level, vf3 point, vi wanted) {
    tsl_distances found =
        tsl_distance_sample(job->body.mesh, level, tsl_into_body(&job->body, point), wanted);
    found.normal = tsl_vector_from_body(&job->body, found.normal);
    return found;
}

// The direction of the strand as it came in, at a distance from its root.
TSL_INLINE vf3 heading_at(const tsl_tile *tile, vf distance, vf3 fallback) {
    vf3 step = vf3_sub(tile->p[1], tile->p[0]);
    for (size_t k = 2; k < tile->rows; k++) {
        vi reached = vf_less(tile->arc[k - 1], distance) & vi_less(vi_all((int)k - 1), tile->last);
        if (!vi_bits(reached)) break;
        step = vf3_select(reached, vf3_sub(tile->p[k], tile->p[k - 1]), step);
    }
    return vf3_unit(step, fallback);
}

// Sideways and back, round the head, wherever hair would hang before the face.
TSL_INLINE vf3 steer_from_face(vf3 at, vf side) {
    vf across = vf_at_least(vf_sqrt(at.x * at.x + at.z * at.z), 1e-6f);
    vf frontal = vf_smoothstep((at.z / across - 0.4f) / 0.42f);
    vf level = vf_smoothstep((1.1f - at.y) / 0.4f) * vf_smoothstep((at.y + 1.2f) / 0.6f);
    vf3 around = {side * at.z / across, vf_all(0), -side * at.x / across};
    return vf3_scale(around, 2.2f * frontal * level);
}

// Forwards or back, while hair that hung straight would come down on top of the shoulder.
TSL_INLINE vf3 steer_from_shoulder(const draping *job, vf3 point, vf3 at, vf left, vi in_front) {
    float radius = job->cranium.radius;
    vi wanted = vf_below(at.y, -0.3f);
    vf drop = vf_all(0);
    tsl_distances below = {0};
    for (int look = 0; look < 5 && vi_bits(wanted); look++) {
        vf3 probe = {point.x, point.y - vf_at_least(drop, 0.6f * radius), point.z};
        below = distances_at(job, TSL_COARSE, probe, wanted);
        drop =
            vf_min(vf_at_least(drop, 0.6f * radius) + below.distance, vf_at_most(left, 2 * radius));
    }
    vf way = vf_select(in_front, vf_all(1), vf_all(-1));
    vf blocked = vf_smoothstep(1.5f - below.distance / (0.2f * radius)) *
                 vf_smoothstep((0.85f - way * below.normal.z) / 0.35f);
    blocked *= vf_smoothstep((-0.3f - at.y) / 0.6f) * vf_smoothstep((vf_abs(at.x) - 0.2f) / 0.3f);
    return (vf3){vf_all(0), vf_all(0), vf_keep(wanted, blocked * way * 0.6f)};
}

TSL_INLINE void march(const draping *job, const tsl_tile *tile, vf3 *path, vf3 *normals) {
    float radius = job->cranium.radius;
    vf3 centre = vf3_all(job->cranium.centre), down = vf3_all(v3(0, -1, 0));
    vf length = tile->arc[tile->rows - 1], step = length / STEPS;
    vf3 point = path[0] = tile->p[0], root = vf3_times(vf3_sub(point, centre), 1 / radius);
    vf3 direction = heading_at(tile, vf_all(0), down);
    vf side = vf_select(vf_below(root.x + 1.5f * direction.x, 0), vf_all(-1), vf_all(1));
    bool steers = tile->in[FRONT].values;
    vi in_front =
        steers ? vf_less(1.5f - 2.7f * tsl_row(tile->in[FRONT], 0), root.z + 0.5f * vf_abs(root.x))
               : vi_all(0);
    vf layer = vf_smoothstep((root.y + 0.75f) / 1.75f);
    // The field is only so exact, so heights are measured from where it puts the root.
    vf sunk = vf_clamp(distances_at(job, TSL_MEDIUM, point, vi_all(-1)).distance, -radius, 0);
    vf agility = vf_at_most(step / (0.07f * radius), 1);
    for (int i = 1; i <= STEPS; i++) {
        vf arc = step * ((float)i - 0.5f), volume = tsl_row(tile->in[VOLUME], 0);
        for (size_t k = 1; tile->in[VOLUME].stride && k < tile->rows; k++)
            volume =
                vf_select(vf_less(tile->arc[k - 1], arc), tsl_row(tile->in[VOLUME], k), volume);
        vf rise = vf_at_most(arc / (STAND_OFF_EASE * radius), 1);
        vf3 at = vf3_times(vf3_sub(point, centre), 1 / radius);
        // Layers press together over the ears, and spread again below them.
        vf by_ear = vf_smoothstep((0.45f - at.y) / 0.45f) * vf_smoothstep((at.y + 1.3f) / 0.5f) *
                    vf_smoothstep((vf_abs(at.x) - 0.6f) / 0.35f);
        vf stand_off =
            (LEAST_STAND_OFF * radius + volume * layer * (1 - 0.55f * by_ear)) * rise * (2 - rise);
        vf fallen = vf_smoothstep(arc / vf_at_least(tsl_row(tile->in[HOLD], 0), 1e-9f));
        tsl_distances here = distances_at(job, TSL_MEDIUM, point, vi_all(-1));

        // On top of the head gravity has little to pull along, so hair keeps the way it was going.
        vf3 fall = vf3_madd(down, direction, 1.2f * vf_smoothstep((at.y - 0.5f) / 0.5f));
        vf3 want = vf3_lerp(heading_at(tile, arc, direction), fall, fallen);
        want = vf3_madd(want, steer_from_face(at, side), tsl_row(tile->in[FACE], 0));
        if (steers)
            want = vf3_add(want, steer_from_shoulder(job, point, at, length - arc, in_front));
        vf hug = vf_max(vf_smoothstep((at.y + 0.1f) / 0.5f),
                        1 - 0.93f * fallen * fallen - 0.07f * vf_smoothstep(-0.6f - at.y)) *
                 vf_smoothstep(2 - here.distance / (0.25f * radius + volume));
        vf climb = vf_clamp((stand_off + sunk - here.distance) / (0.06f * radius), -0.6f, 1.2f);
        vf3 along = vf3_unit(vf3_reject(want, here.normal), direction);
        want = vf3_lerp(vf3_unit(want, direction), vf3_madd(along, here.normal, climb), hug);
        direction = vf3_unit(vf3_lerp(direction, want, agility), direction);

        vf3 next = vf3_madd(point, direction, step);
        tsl_distances there = distances_at(job, TSL_MEDIUM, next, vi_all(-1));

        vf depth = vf_at_least(stand_off * 0.8f + sunk * (1 - rise) - there.distance, 0);
        next = vf3_madd(next, there.normal, vf_min(depth, 2 * step));
        vf3 moved = vf3_unit(vf3_sub(next, point), direction);
        point = path[i] = vf3_madd(point, moved, step);
        direction = vf3_unit(vf3_lerp(direction, moved, vf_all(0.3f)), direction);
        normals[i] = vf3_scale(there.normal,
                               vf_smoothstep(2 - there.distance / (stand_off + 0.02f * radius)));
    }
}

TSL_INLINE void smooth(vf3 *path, const vf3 *normals, vf step, float radius) {
    vf steps = SMOOTHING_REACH * radius / vf_at_least(step, 1e-12f);
    vf rate = vf_at_most(steps * steps / SMOOTHINGS, 0.5f);
    for (int pass = 0; pass < SMOOTHINGS; pass++) {
        vf3 before = path[0];
        for (int i = 1; i < STEPS; i++) {
            vf3 pull = vf3_sub(vf3_times(vf3_add(before, path[i + 1]), 0.5f), path[i]);
            pull = vf3_msub(pull, normals[i], vf_at_most(vf3_dot(pull, normals[i]), 0));
            before = path[i];
            path[i] = vf3_madd(path[i], pull, rate * minf((float)i / 8, 1));
        }
    }
}

TSL_KERNEL(tsl_drape_tile, tsl_tile *tile, const void *user) {
    const draping *job = user;
    if (tile->rows < 2) return;
    vf3 path[STEPS + 1], normals[STEPS + 1];
    march(job, tile, path, normals);
    vf step = tile->arc[tile->rows - 1] / STEPS;
    smooth(path, normals, step, job->cranium.radius);
    // Each point goes where the path leaves a ball of its segment's length about the one before.
    for (int lane = 0; lane < LANES; lane++) {
        tsl_vec3 point = vf3_lane(&path[0], lane), end = vf3_lane(&path[STEPS], lane);
        // A path that is caught in a pocket, as over a bun, ends there. The rest hangs from it.
        bool caught = v3_distance(vf3_lane(&path[STEPS - 12], lane), end) < 5 * step[lane];
        tsl_vec3 out =
            v3_unit(v3_reject(v3_sub(end, job->cranium.centre), v3(0, 1, 0)), v3(0, 0, 0));
        tsl_vec3 hanging = v3_unit(v3_madd(v3(0, -1, 0), out, 0.25f), v3(0, -1, 0));
        for (size_t k = 1, i = 1; k < tile->rows; k++) {
            float length = tile->arc[k][lane] - tile->arc[k - 1][lane];
            while (i < STEPS && v3_distance(vf3_lane(&path[i], lane), point) < length) i++;
            if (caught && i == STEPS) {
                vf3_set(&tile->p[k], lane, point = v3_madd(point, hanging, length));
                continue;
            }
            tsl_vec3 from = v3_sub(vf3_lane(&path[i - 1], lane), point);
            tsl_vec3 along = v3_unit(v3_sub(vf3_lane(&path[i], lane), vf3_lane(&path[i - 1], lane)),
                                     v3(0, -1, 0));
            float b = v3_dot(from, along);
            float t = sqrtf(maxf(b * b - v3_dot(from, from) + length * length, 0)) - b;
            point = v3_madd(point, v3_unit(v3_madd(from, along, t), along), length);
            vf3_set(&tile->p[k], lane, point);
        }
    }
}

tsl_status tsl_drape(tsl_context *context, const tsl_strands *hair,
                     const tsl_drape_options *options, tsl_strands **out) {
    TSL_TRY(tsl_distance_prepare(context, options->over));
    draping job = {tsl_body_space_of(options->over, hair), tsl_cranium_of(hair)};
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_drape_tile),
                          &job,
                          {{"volume", options->volume},
                           {"hold", options->hold},
                           {"face", options->face},
                           {"front", options->front}},
                          options->mask,
                          .keeps_length = true};
    return tsl_tile_shape(context, hair, &pass, out);
}
