// Reads hair out of a state. Between two steps the edges' frames are interpolated relative to the
// root's, so lengths are kept and roots sit exactly where the body has them.
#include "motion/solver/state.h"

#include "geometry/strands/frames.h"

typedef struct posing {
    const tsl_rods *rods;
    const tsl_state *state;
    const tsl_strands *hair;
    float fraction;
    tsl_vec3 *positions;
    float *twist;
} posing;

// The points from `first` to before `end`, which are all in one place.
TSL_INLINE void write_points(const posing *job, uint32_t first, uint32_t end, tsl_vec3 position,
                             float twist) {
    for (uint32_t point = first; point < end; point++) {
        // Adding zero makes -0 into 0. The vector paths may differ in that alone.
        job->positions[point] = v3_add(position, v3(0, 0, 0));
        job->twist[point] = job->rods->twist ? job->rods->twist[point] + twist : twist + 0;
    }
}

TSL_INLINE void pose_batch(const posing *job, const tsl_batch *batch) {
    const tsl_groom_row *groom = job->rods->rows + batch->first;
    const tsl_node *nodes = tsl_nodes(job->state) + batch->first;
    vquat before = vquat_unit(tsl_bases_of(job->hair, batch->strand));
    vquat from = vquat_mul(before, vquat_inverse(nodes->last_frame)),
          to = vquat_mul(before, vquat_inverse(nodes->frame));
    vf3 position = tsl_vectors_at(job->hair->positions, groom->point);
    vf twist = {0};
    for (size_t k = 1; k <= batch->rows; k++) {
        vquat frame = before;
        if (k < batch->rows) {
            frame = vquat_unit(vquat_mix(vquat_mul(from, nodes[k].last_frame),
                                         vf_all(1 - job->fraction), vquat_mul(to, nodes[k].frame),
                                         vf_all(job->fraction)));
            vquat joint = vquat_mul(vquat_inverse(before), frame);
            twist += 2 * vf_atan2(joint.v.z, joint.w);
        }
        for (uint32_t lane = 0; lane < batch->lanes; lane++) {
            size_t last = (size_t)batch->last[lane];
            if (k - 1 > last) continue;
            write_points(job, (uint32_t)groom[k - 1].point[lane],
                         k <= last ? (uint32_t)groom[k].point[lane]
                                   : job->hair->offsets[batch->strand[lane] + 1],
                         vf3_lane(&position, (int)lane), twist[lane]);
        }
        if (k < batch->rows)
            position =
                vf3_madd(position, vquat_z(frame),
                         groom[k].length + vf_lerp(nodes[k].extension, nodes[k].last_extension,
                                                   vf_all(1 - job->fraction)));
        before = frame;
    }
}

TSL_KERNEL_TASK(tsl_pose_block) {
    const posing *job = user;
    for (size_t b = begin; b < end; b++) pose_batch(job, &job->rods->batches[b]);
}

tsl_status tsl_state_pose(tsl_context *context, const tsl_rods *rods, const tsl_state *state,
                          const tsl_strands *hair, float fraction, tsl_strands **out) {
    TSL_TRY(tsl_same_points(context, rods->hair, hair, "the moving hair"));
    TSL_SCOPE(scope, context);
    posing job = {rods,
                  state,
                  hair,
                  fraction,
                  TSL_NEW(scope, tsl_vec3, hair->point_count),
                  TSL_NEW(scope, float, hair->point_count)};
    tsl_strands *posed = tsl_clone_value(scope, hair);
    TSL_TRY(tsl_parallel(context, rods->batch_count, 128, TSL_PICK(tsl_pose_block), &job));
    // A step checks its own results, but a state may have come from a file.
    for (size_t i = 0; i < hair->point_count; i++)
        if (!(v3_dot(job.positions[i], job.positions[i]) < 1e24f && isfinite(job.twist[i])))
            return tsl_fail(context, TSL_DIVERGED,
                            "the state is not finite; if it is from a file, save that again");
    TSL_SET(posed->positions, job.positions);
    TSL_SET(posed->rest, rods->hair);
    tsl_frames_set(posed, job.twist);
    return TSL_PUBLISH(context, out, posed);
}
