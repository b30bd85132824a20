// Measuring moving cards from the head's point of view, and baking that to rotations of bones.
#include "game/rig/rigging.h"
#include "geometry/rig/transform.h"

// A joint goes with the vertices that its chain holds near it.
static void place_joints(const tsl_cards *rest, const tsl_vec3 *moves, tsl_vec3 *joints,
                         float *weights) {
    const tsl_chains *chains = &rest->chains;
    for (size_t i = 0; i < rest->vertex_count; i++)
        for (int k = 0; k < 4; k++) {
            const tsl_card_vertex *vertex = &rest->vertices[i];
            if (!vertex->bones[k]) continue;
            size_t bone = vertex->bones[k] - 1U;
            float length = maxf(v3_distance(chains->points[bone], chains->points[bone + 1]), 1e-6f);
            for (size_t joint = bone; joint <= bone + 1; joint++) {
                float far = v3_distance(vertex->position, chains->points[joint]) / (0.4f * length);
                float weight = vertex->weights[k] / (1 + far * far * far * far);
                joints[joint] = v3_madd(joints[joint], moves[i], weight), weights[joint] += weight;
            }
        }
    for (size_t i = 0; i < chains->count; i++) joints[chains->list[i].first] = v3(0, 0, 0);
    for (size_t i = 0; i < chains->joints; i++)
        joints[i] = v3_madd(chains->points[i], joints[i], 1 / maxf(weights[i], 1e-12f));
}

tsl_status tsl_cards_sample(tsl_context *context, const tsl_cards *rest, const tsl_cards *posed,
                            const tsl_strands *probes, tsl_frame_sample **out) {
    TSL_SCOPE(scope, context);
    if (!rest->count)
        return tsl_fail(context, TSL_INVALID, "there are no cards; check the hair and its masks");
    if (posed->vertex_count != rest->vertex_count)
        return tsl_fail(context, TSL_INVALID,
                        "the number of vertices changes in time; keep the cards' options still");
    size_t joints = rest->chains.joints;
    tsl_frame_sample *now = tsl_alloc_zeroed(scope, 1, sizeof *now + joints * sizeof(tsl_vec3));
    tsl_vec3 *moves = TSL_NEW(scope, tsl_vec3, rest->vertex_count);
    float *weights = TSL_ZEROED(scope, float, joints);
    TSL_TRY(context->status);
    now->head = tsl_probe_carriage(probes, 0);
    for (size_t i = 1; i < probes->count; i++) now->capsules[i - 1] = tsl_probe_carriage(probes, i);
    tsl_vec3 shift = v3_sub(d3_between(rest->origin, posed->origin), now->head.shift);
    for (size_t i = 0; i < rest->vertex_count; i++)
        moves[i] = v3_sub(
            quat_rotate(quat_inverse(now->head.turn), v3_add(posed->vertices[i].position, shift)),
            rest->vertices[i].position);
    for (size_t i = 0; i < TSL_SAMPLE_VERTICES; i++)
        now->vertex_moves[i] = moves[tsl_sample_vertex(rest, i) - rest->vertices];
    if (joints) place_joints(rest, moves, now->joints, weights);
    return TSL_PUBLISH(context, out, now);
}

// Aims each bone of a chain at where the next joint should be. Returns the squared error.
static double aim_chain(const tsl_chains *chains, tsl_bone_chain chain, const tsl_frame_sample *now,
                        tsl_quat *turns, size_t frames) {
    size_t first = chain.first, last = first + chain.joints - 1;
    tsl_vec3 head = chains->points[first];
    tsl_quat above = TSL_IDENTITY;
    double error = 0;
    for (size_t k = first; k < last; k++) {
        tsl_vec3 bone = v3_sub(chains->points[k + 1], chains->points[k]),
                 axis = v3_unit(bone, v3(0, -1, 0));
        tsl_vec3 wanted = quat_rotate(quat_inverse(above), v3_sub(now->joints[k + 1], head));
        turns[k * frames] = quat_between(axis, v3_unit(wanted, axis));
        above = quat_mul(above, turns[k * frames]);
        head = v3_add(head, quat_rotate(above, bone));
        error += v3_dot(v3_sub(head, now->joints[k + 1]), v3_sub(head, now->joints[k + 1]));
    }
    turns[last * frames] = TSL_IDENTITY;
    return error;
}

tsl_status tsl_cards_clip(tsl_context *context, const tsl_cards *cards, tsl_clip_options *options,
                          tsl_quat **out) {
    TSL_SCOPE(scope, context);
    const tsl_chains *chains = &cards->chains;
    size_t frames = options->takes.frames, joints = chains->joints;
    tsl_quat *turns = TSL_NEW(scope, tsl_quat, joints * frames);
    TSL_TRY(context->status);
    double error = 0;
    for (size_t frame = 0; frame < frames; frame++)
        for (size_t i = 0; i < chains->count; i++)
            error += aim_chain(chains, chains->list[i], options->takes.samples[frame],
                               turns + frame, frames);
    options->error = sqrt(error / (double)(frames * (joints - chains->count)));
    for (size_t joint = 0; joint < joints; joint++) {
        tsl_quat *own = turns + joint * frames,
                 gap = quat_mul(own[0], quat_inverse(own[frames - 1]));
        for (size_t frame = 1; options->loop && frame < frames; frame++) {
            float share = smoothstepf(0, (float)(frames - 1), (float)frame);
            own[frame] = frame + 1 == frames
                             ? own[0]
                             : quat_mul(tsl_quat_slerp(TSL_IDENTITY, gap, share), own[frame]);
        }
    }
    return TSL_PUBLISH(context, out, turns);
}
