#include "base/threads.h"
#include "groom/grow/grow.h"

typedef struct sprouting {
    const tsl_strands *roots;
    const float *lengths;
    tsl_strands *hair;
} sprouting;

static void sprout(tsl_context *context, void *user, size_t begin, size_t end) {
    const sprouting *job = user;
    size_t points = job->hair->most_points;
    for (size_t i = begin; i < end; i++) {
        tsl_vec3 step =
            v3_scale(quat_z(job->roots->base[i]), job->lengths[i] / (float)(points - 1));
        for (size_t k = 0; k < points; k++)
            job->hair->positions[i * points + k] =
                v3_madd(tsl_root(job->roots, i), step, (float)(int)k);
    }
}

tsl_status tsl_sprout(tsl_context *context, const tsl_strands *roots,
                      const tsl_sprout_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    sprouting job = {roots,
                     tsl_field_sample(scope, options->length, "length", roots, TSL_PER_STRAND),
                     tsl_strands_like(scope, roots, NULL, TSL_MAX(options->points, 2))};
    tsl_parallel(context, roots->count, 2048, sprout, &job);
    return TSL_PUBLISH(context, out, job.hair);
}
