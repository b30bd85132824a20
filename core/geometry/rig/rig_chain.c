#include "geometry/rig/rig_chain.h"

#include <stdio.h>
#include <string.h>

static tsl_affine shift_between(tsl_dvec3 from, tsl_dvec3 to) {
    return (tsl_affine){
        {{1, 0, 0, to.x - from.x}, {0, 1, 0, to.y - from.y}, {0, 0, 1, to.z - from.z}}};
}

static void add_joints(tsl_scope *scope, const tsl_chain_options *options, tsl_rig_lists *rig) {
    const char *name = options->joint_names.text;
    tsl_dvec3 before = {0};
    for (uint32_t i = 0; i < options->joint_names.count; i++, name += strlen(name) + 1) {
        tsl_dvec3 position = options->joints[i].position;
        tsl_joint joint = {.parent = i ? i - 1 : TSL_NONE,
                           .local = shift_between(before, position)};
        snprintf(joint.name, sizeof joint.name, "%s", name);
        TSL_PUSH(scope, &rig->joints, tsl_joint, joint);
        TSL_PUSH(scope, &rig->bones, tsl_bone,
                 (tsl_bone){i, TSL_NONE, shift_between(position, (tsl_dvec3){0})});
        before = position;
    }
}

static void add_skin(tsl_scope *scope, const tsl_mesh *mesh, const tsl_chain_options *options,
                     tsl_rig_lists *rig) {
    for (uint32_t i = 0; i < mesh->topology->vertex_count; i++) {
        tsl_dvec3 point =
            d3_offset(mesh->pose.origin, quat_rotate(mesh->pose.rotation, mesh->positions[i]));
        TSL_PUSH(scope, &rig->points, tsl_dvec3, point);
        double left = 1;
        for (uint32_t joint = (uint32_t)rig->joints.count; joint--;) {
            const tsl_chain_joint *it = &options->joints[joint];
            tsl_vec3 across = d3_between((tsl_dvec3){0}, it->across);
            double weight = left;
            if (joint)
                weight *= smoothstepf(0, v3_dot(across, across),
                                      v3_dot(d3_between(it->from, point), across));
            if (weight > 0)
                TSL_PUSH(scope, &rig->influences, tsl_skin_weight,
                         (tsl_skin_weight){i, joint, weight});
            left -= weight;
        }
    }
}

static void add_track(tsl_scope *scope, tsl_track track, const tsl_chain_key *keys, double fps,
                      tsl_rig_lists *rig) {
    const tsl_affine *local = &TSL_ITEMS(rig->joints, tsl_joint)[track.target].local;
    track.first = (uint32_t)rig->keys.count;
    TSL_PUSH(scope, &rig->tracks, tsl_track, track);
    for (uint32_t i = 0; i < track.count; i++) {
        tsl_dvec3 at = tsl_affine_point(local, keys[i].translate);
        tsl_quat turn = tsl_quat_from_degrees(keys[i].rotate);
        TSL_PUSH(scope, &rig->keys, tsl_keyframe,
                 track.kind == TSL_ROTATE
                     ? (tsl_keyframe){i / fps, {turn.x, turn.y, turn.z, turn.w}}
                     : (tsl_keyframe){i / fps, {at.x, at.y, at.z}});
    }
}

tsl_status tsl_rig_chain(tsl_context *context, const tsl_mesh *mesh,
                         const tsl_chain_options *options, tsl_rig **out) {
    size_t joints = options->joint_names.count, clips = options->clip_names.count;
    bool sound = tsl_block_size(options->joints) == joints * sizeof *options->joints &&
                 tsl_block_size(options->frames) == clips * sizeof *options->frames;
    double total = 0;
    for (size_t i = 0; sound && i < clips; total += options->frames[i++])
        sound = options->frames[i] >= 1;
    if (!sound ||
        total * (double)(joints * sizeof *options->keys) != (double)tsl_block_size(options->keys))
        return tsl_fail(context, TSL_INVALID, "the joints, clips and keys of the rig do not match");

    TSL_SCOPE(scope, context);
    tsl_rig_lists rig = {0};
    add_joints(scope, options, &rig);
    add_skin(scope, mesh, options, &rig);
    const char *name = options->clip_names.text;
    const tsl_chain_key *keys = options->keys;
    for (uint32_t i = 0; i < clips && !context->status; i++, name += strlen(name) + 1) {
        uint32_t frames = (uint32_t)options->frames[i];
        tsl_clip clip = {.duration = (frames - 1) / options->fps};
        snprintf(clip.name, sizeof clip.name, "%s", name);
        TSL_PUSH(scope, &rig.clips, tsl_clip, clip);
        for (uint32_t joint = 0; joint < joints; joint++, keys += frames)
            for (tsl_track_kind kind = TSL_TRANSLATE; kind <= TSL_ROTATE; kind++)
                add_track(scope, (tsl_track){i, joint, kind, .count = frames}, keys, options->fps,
                          &rig);
    }
    TSL_TRY(context->status);
    return tsl_rig_build(context, &rig, NULL, out);
}
