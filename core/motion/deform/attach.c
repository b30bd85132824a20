#include "motion/deform/root_frames.h"

typedef struct attaching {
    const tsl_strands *hair;
    tsl_root_frames ride;
    tsl_strands *posed;
} attaching;

TSL_INLINE f4 padded(tsl_vec3 a) { return (f4){a.x, a.y, a.z, 0}; }

TSL_INLINE void carry(const tsl_vec3 *from, size_t count, tsl_quat turn, tsl_vec3 root,
                      tsl_vec3 *out) {
    f4 x = padded(quat_x(turn)), y = padded(quat_y(turn)), z = padded(quat_z(turn));
    f4 first = f4_load(from), to = padded(root);
    for (size_t k = 0; k < count; k++) {
        f4 arm = f4_load(from + k) - first, p = to + (x * arm[0] + y * arm[1] + z * arm[2]);
        memcpy(out + k, &p, sizeof *out);
    }
}

TSL_KERNEL_TASK(tsl_attach_block) {
    const attaching *job = user;
    const tsl_strands *hair = job->hair;
    for (size_t first = begin; first < end; first += LANES) {
        vi strands = tsl_lanes_from(first, end);
        tsl_placements roots = tsl_root_frames_at(&job->ride, hair, strands);
        tsl_turn_bases(hair, strands, roots.turn, job->posed->base);
        for (size_t i = first; i < TSL_MIN(first + LANES, end); i++)
            carry(hair->positions + hair->offsets[i], tsl_points_in(hair, i),
                  vquat_lane(&roots.turn, (int)(i - first)),
                  vf3_lane(&roots.position, (int)(i - first)),
                  job->posed->positions + hair->offsets[i]);
    }
}

tsl_status tsl_attach(tsl_context *context, const tsl_strands *hair, const tsl_roots *roots,
                      const tsl_mesh *body, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    attaching job = {hair, tsl_roots_ride(scope, roots, hair, body)};
    job.posed = tsl_posed_new(scope, hair, job.ride.origin);
    TSL_TRY(tsl_parallel(context, hair->count, 4096, TSL_PICK(tsl_attach_block), &job));
    // Turning a whole strand leaves its twist as it was.
    TSL_SET(job.posed->twist_positions, hair->twist_positions);
    TSL_SET(job.posed->twist_base, hair->twist_base);
    tsl_posed_finish(scope, job.posed);
    return TSL_PUBLISH(context, out, job.posed);
}
