// Sampling clips, and linear blend skinning.
#include "geometry/rig/retarget.h"

static double key_time(const void *keys, size_t index) {
    return ((const tsl_keyframe *)keys)[index].time;
}

static tsl_dvec3 key_vector(const tsl_keyframe *key) {
    return (tsl_dvec3){key->value[0], key->value[1], key->value[2]};
}

static tsl_quat key_rotation(const tsl_keyframe *key) {
    const double *q = key->value;
    return quat_unit((tsl_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]});
}

typedef struct sample {
    const tsl_keyframe *from, *to;
    double t;
    tsl_keyframe cubic; // the value, where the track is a spline
    bool is_cubic;
} sample;

static tsl_keyframe hermite(const tsl_keyframe *from, const tsl_keyframe *to, size_t count,
                            double t) {
    const tsl_keyframe *leaving = from + 2 * count, *arriving = to + count;
    double span = to->time - from->time, ease = t * t * (3 - 2 * t);
    tsl_keyframe key = {0};
    for (int k = 0; k < 4; k++)
        key.value[k] = from->value[k] + (to->value[k] - from->value[k]) * ease +
                       span * t * (1 - t) * ((1 - t) * leaving->value[k] - t * arriving->value[k]);
    return key;
}

static sample sample_track(const tsl_rig *rig, const tsl_track *track, double seconds) {
    const tsl_keyframe *keys = TSL_ITEMS(rig->lists.keys, tsl_keyframe) + track->first;
    tsl_bracket span = tsl_bracket_at(key_time, keys, track->count, seconds);
    // Keys are stored as floats, so a step may lie a rounding error after the frame it was put on.
    if (track->interpolation == TSL_KEYS_STEP)
        span = (tsl_bracket){keys[span.second].time < seconds + 1e-5 ? span.second : span.first};
    sample at = {keys + span.first, keys + TSL_MAX(span.second, span.first), span.t,
                 .is_cubic = track->interpolation == TSL_KEYS_CUBIC};
    if (at.is_cubic) at.cubic = hermite(at.from, at.to, track->count, at.t);
    return at;
}

static tsl_dvec3 sampled_vector(sample at) {
    return at.is_cubic ? key_vector(&at.cubic)
                       : d3_mix(key_vector(at.from), key_vector(at.to), at.t);
}

static tsl_quat sampled_rotation(sample at) {
    return at.is_cubic ? key_rotation(&at.cubic)
                       : tsl_quat_slerp(key_rotation(at.from), key_rotation(at.to), at.t);
}

tsl_affine *tsl_rig_joints(tsl_scope *scope, const tsl_rig *rig, uint32_t clip, double seconds) {
    if (rig->retarget && clip != TSL_NONE) return tsl_retarget_joints(scope, rig, clip, seconds);
    size_t count = rig->lists.joints.count;
    const tsl_joint *joints = rig->lists.joints.items;
    tsl_transform *parts = TSL_NEW(scope, tsl_transform, count);
    bool *moved = TSL_ZEROED(scope, bool, count);
    tsl_affine *world = TSL_NEW(scope, tsl_affine, count);
    if (!world) return NULL;
    for (size_t i = 0; i < count; i++) parts[i] = joints[i].parts;
    for (size_t i = 0; i < rig->lists.tracks.count; i++) {
        const tsl_track *track = TSL_ITEMS(rig->lists.tracks, tsl_track) + i;
        if (track->clip != clip || track->kind == TSL_MORPH) continue;
        sample at = sample_track(rig, track, seconds);
        tsl_transform *part = &parts[track->target];
        if (track->kind == TSL_ROTATE)
            part->rotation = sampled_rotation(at);
        else
            *(track->kind == TSL_SCALE ? &part->scale : &part->translation) = sampled_vector(at);
        moved[track->target] = true;
    }
    for (size_t i = 0; i < count; i++) {
        tsl_affine local = moved[i] ? tsl_transform_matrix(&parts[i]) : joints[i].local;
        world[i] =
            joints[i].parent == TSL_NONE ? local : tsl_affine_mul(&world[joints[i].parent], &local);
    }
    return world;
}

static const double *morph_weights(tsl_scope *scope, const tsl_rig *rig, uint32_t clip,
                                   double seconds) {
    const tsl_rig_lists *lists = &rig->lists;
    double *weights =
        tsl_alloc_copy(scope, lists->morphs.items, lists->morphs.count, sizeof(double));
    for (size_t i = 0; weights && i < lists->tracks.count; i++) {
        const tsl_track *track = TSL_ITEMS(lists->tracks, tsl_track) + i;
        if (track->clip == clip && track->kind == TSL_MORPH)
            weights[track->target] = sampled_vector(sample_track(rig, track, seconds)).x;
    }
    return weights;
}

static const tsl_dvec3 *morphed(tsl_scope *scope, const tsl_rig *rig, uint32_t clip,
                                double seconds) {
    const tsl_rig_lists *lists = &rig->lists;
    if (!lists->deltas.count) return lists->points.items;
    const double *weights = morph_weights(scope, rig, clip, seconds);
    tsl_dvec3 *points =
        tsl_alloc_copy(scope, lists->points.items, lists->points.count, sizeof *points);
    if (!points) return NULL;
    for (size_t i = 0; i < lists->deltas.count; i++) {
        const tsl_morph_shift *delta = TSL_ITEMS(lists->deltas, tsl_morph_shift) + i;
        float weight = (float)weights[delta->morph];
        if (weight != 0)
            points[delta->vertex] =
                d3_offset(points[delta->vertex], v3_scale(delta->shift, weight));
    }
    return points;
}

tsl_dvec3 *tsl_rig_points(tsl_scope *scope, const tsl_rig *rig, const tsl_affine *joints,
                          uint32_t clip, double seconds) {
    const tsl_rig_lists *lists = &rig->lists;
    const tsl_dvec3 *unskinned = morphed(scope, rig, clip, seconds);
    tsl_affine *palette = TSL_NEW(scope, tsl_affine, lists->bones.count);
    tsl_dvec3 *points = TSL_ZEROED(scope, tsl_dvec3, lists->points.count);
    if (!points) return NULL;
    for (size_t i = 0; i < lists->bones.count; i++) {
        const tsl_bone *bone = TSL_ITEMS(lists->bones, tsl_bone) + i;
        const tsl_joint *all = lists->joints.items;
        palette[i] = !joints && bone->rests_on != TSL_NONE
                         ? all[bone->rests_on].rest
                         : tsl_affine_mul(joints ? &joints[bone->joint] : &all[bone->joint].rest,
                                          &bone->inverse_bind);
    }
    const tsl_skin_weight *it = lists->influences.items, *end = it + lists->influences.count;
    for (; it < end; it++) {
        tsl_dvec3 moved = tsl_affine_point(&palette[it->bone], unskinned[it->vertex]);
        points[it->vertex].x += it->weight * moved.x;
        points[it->vertex].y += it->weight * moved.y;
        points[it->vertex].z += it->weight * moved.z;
    }
    return points;
}

tsl_status tsl_rig_pose(tsl_context *context, const tsl_rig *rig, uint32_t clip,
                        const tsl_clip_moment *moment, tsl_mesh **out) {
    TSL_TRY(tsl_moment_fits(context, moment, rig->lists.points.count));
    TSL_SCOPE(scope, context);
    const tsl_affine *joints = tsl_rig_joints(scope, rig, clip, moment->seconds);
    const tsl_dvec3 *points = tsl_rig_points(scope, rig, joints, clip, moment->seconds);
    TSL_TRY(context->status);
    return tsl_mesh_posed(context, moment, points, out);
}

tsl_status tsl_rig_joint(tsl_context *context, const tsl_rig *rig, uint32_t clip, uint32_t joint,
                         const tsl_clip_moment *moment, tsl_pose *out) {
    if (joint >= rig->lists.joints.count)
        return tsl_fail(context, TSL_INVALID, "there is no joint %u", joint + 1);
    TSL_SCOPE(scope, context);
    const tsl_affine *world = tsl_rig_joints(scope, rig, clip, moment->seconds);
    TSL_TRY(context->status);
    const tsl_joint *joints = rig->lists.joints.items;
    tsl_affine rest = tsl_affine_mul(&moment->space, &joints[joint].rest);
    tsl_affine now = clip == TSL_NONE ? rest : tsl_affine_mul(&moment->space, &world[joint]);
    tsl_transform before = tsl_transform_of(&rest), after = tsl_transform_of(&now);
    if (!tsl_affine_finite(&now) || !v3_finite(d3_between((tsl_dvec3){0}, after.translation)))
        return tsl_fail(context, TSL_INVALID,
                        "joint '%s' is not at a finite place at %g s; repair it and export again",
                        joints[joint].name, moment->seconds);
    *out = (tsl_pose){after.translation,
                      quat_unit(quat_mul(after.rotation, quat_inverse(before.rotation)))};
    return TSL_OK;
}

tsl_status tsl_camera_place(tsl_context *context, const tsl_clip_moment *moment,
                            const tsl_affine *world, tsl_vec3 forward, tsl_vec3 up, double radians,
                            tsl_camera_view *out) {
    tsl_affine frame = tsl_affine_mul(&moment->space, world);
    forward = v3_unit(tsl_affine_vector(&frame, forward), v3(0, 0, 0));
    up = v3_unit(v3_reject(tsl_affine_vector(&frame, up), forward), v3(0, 0, 0));
    *out = (tsl_camera_view){tsl_affine_point(&frame, (tsl_dvec3){0}), forward, up,
                             radians * (180 / TSL_PI)};
    if (!(radians > 0 && radians < TSL_PI))
        return tsl_fail(context, TSL_INVALID,
                        "its camera is orthographic, or has no lens; export a perspective one");
    if (!tsl_affine_finite(&frame) || !(v3_length(v3_cross(forward, up)) > 0.5f))
        return tsl_fail(context, TSL_INVALID,
                        "its camera has no place or direction at %g s; repair it and export again",
                        moment->seconds);
    return TSL_OK;
}

tsl_status tsl_rig_view(tsl_context *context, const tsl_rig *rig, uint32_t clip, uint32_t camera,
                        const tsl_clip_moment *moment, tsl_camera_view *out) {
    if (camera >= rig->lists.cameras.count)
        return tsl_fail(context, TSL_INVALID, "there is no camera %u", camera + 1);
    TSL_SCOPE(scope, context);
    const tsl_rig_camera *it = TSL_ITEMS(rig->lists.cameras, tsl_rig_camera) + camera;
    const tsl_affine *world = tsl_rig_joints(scope, rig, clip, moment->seconds);
    const double *lenses = morph_weights(scope, rig, clip, moment->seconds);
    TSL_TRY(context->status);
    if (it->target == TSL_NONE)
        return tsl_camera_place(context, moment, &world[it->joint], it->forward, it->up,
                                lenses[it->lens], out);
    tsl_pose eye = {tsl_affine_point(&world[it->joint], (tsl_dvec3){0}), TSL_IDENTITY};
    tsl_affine frame = tsl_affine_from_pose(eye), back = tsl_affine_inverse(&moment->space);
    tsl_vec3 aim = d3_between(eye.origin, tsl_affine_point(&world[it->target], (tsl_dvec3){0}));
    return tsl_camera_place(context, moment, &frame, aim, tsl_affine_vector(&back, v3(0, 1, 0)),
                            lenses[it->lens], out);
}
