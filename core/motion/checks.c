#include "motion/checks.h"

#include "base/threads.h"

enum { BLOCK = 512 };

// The cosine of the greatest tilt at which a root is upright, and the share of its lift by which a
// tip that is stuck may move.
static const float UPRIGHT = 0.7f, STILL = 0.5f;

typedef struct checking {
    const tsl_strands *hair;
    const tsl_check_options *options;
    float *amounts;
    const float *give;
} checking;

static double length_of(const tsl_strands *hair, size_t strand) {
    double length = 0;
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++)
        length += v3_distance(hair->positions[k - 1], hair->positions[k]);
    return length;
}

static double stretch_of(const checking *job, size_t strand) {
    const tsl_strands *rest = job->options->rest;
    double length = length_of(rest, strand), change = fabs(length_of(job->hair, strand) - length);
    for (size_t k = rest->offsets[strand] + 1; job->give && k < rest->offsets[strand + 1]; k++)
        change -= job->give[k] * v3_distance(rest->positions[k - 1], rest->positions[k]);
    return length > 0 ? change / length : 0;
}

static tsl_vec3 about_root(const tsl_strands *hair, size_t strand, size_t point) {
    return v3_sub(hair->positions[point], tsl_root(hair, strand));
}

static float pop_of(const tsl_strands *hair, const tsl_check_options *options, size_t strand) {
    float most = 0;
    for (size_t k = hair->offsets[strand]; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 midway = v3_lerp(about_root(options->before, strand, k),
                                  about_root(options->after, strand, k), 0.5f);
        most = maxf(most, v3_distance(midway, about_root(hair, strand, k)));
    }
    return most;
}

// Hair may hang as it was groomed, or ride rigidly on its root. The lift is over the higher of
// these.
static float stuck_of(const tsl_strands *hair, const tsl_strands *const *earlier, size_t strand) {
    const tsl_strands *rest = tsl_at_rest(hair);
    size_t tip = hair->offsets[strand + 1] - 1;
    tsl_vec3 groomed = about_root(rest, strand, tip), last = groomed;
    float lift = INFINITY, moved = 0;
    for (const tsl_strands *pose = hair; pose; pose = *earlier++) {
        tsl_quat turn = quat_mul(pose->base[strand], quat_inverse(rest->base[strand]));
        if (quat_y(turn).y < UPRIGHT) return 0;
        tsl_vec3 now = about_root(pose, strand, tip), own = quat_rotate(quat_inverse(turn), now);
        lift = minf(lift, now.y - maxf(groomed.y, quat_rotate(turn, groomed).y));
        if (pose == hair) last = own;
        moved = maxf(moved, v3_distance(own, last));
    }
    return moved < STILL * lift ? lift : 0;
}

static void check_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const checking *job = user;
    const tsl_check_options *options = job->options;
    for (size_t i = begin; i < end; i++)
        job->amounts[i] = options->rest      ? (float)stretch_of(job, i)
                          : options->earlier ? stuck_of(job->hair, options->earlier, i)
                                             : pop_of(job->hair, options, i);
}

tsl_status tsl_check_motion(tsl_context *context, const tsl_strands *hair,
                            tsl_check_options *options, float **out) {
    TSL_SCOPE(scope, context);
    bool compares = options->rest || options->earlier || (options->before && options->after);
    const tsl_strands *others[] = {options->rest, options->before, options->after};
    for (size_t i = 0; i < TSL_COUNT(others); i++)
        if (others[i]) TSL_TRY(tsl_same_points(context, others[i], hair, "the hair"));
    for (size_t i = 0; options->earlier && options->earlier[i]; i++)
        TSL_TRY(tsl_same_points(context, options->earlier[i], hair, "the hair"));
    checking job = {hair, options, TSL_ZEROED(scope, float, hair->count)};
    if (options->rest && options->give)
        job.give = tsl_field_sample(scope, options->give, "give", options->rest, TSL_PER_POINT);
    TSL_TRY(context->status);
    if (compares) TSL_TRY(tsl_parallel(context, hair->count, BLOCK, check_block, &job));
    for (size_t i = 0; i < tsl_collider_count(options->colliders); i++)
        TSL_TRY(tsl_check_depths(context, hair, options->colliders[i], options->beyond_root,
                                 job.amounts));
    options->worst = (tsl_worst){0};
    for (size_t i = 0; i < hair->count; i++)
        if (job.amounts[i] > options->worst.amount)
            options->worst = (tsl_worst){job.amounts[i], i + 1};
    return TSL_PUBLISH(context, out, job.amounts);
}
