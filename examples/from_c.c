// Calls the core from C: makes strands, curls them, lowers their tips with a kernel of its own, and
// writes them to a .hair file.
//
//     cc from_c.c $(pkg-config --cflags --libs tousle) -o from_c && ./from_c curls.hair
#include <stdio.h>
#include <tousle.h>

enum { STRANDS = 1000, POINTS = 64 };

typedef struct sagging {
    const tsl_strands *from;
    tsl_strands *to;
} sagging;

// Runs on any thread, for some of the strands.
static void sag(tsl_context *context, void *user, size_t begin, size_t end) {
    const sagging *job = user;
    for (size_t strand = begin; strand < end; strand++) {
        uint32_t first = job->from->offsets[strand], count = job->from->offsets[strand + 1] - first;
        for (uint32_t k = 0; k < count; k++) {
            float along = (float)k / (float)(count - 1);
            job->to->positions[first + k] = job->from->positions[first + k];
            job->to->positions[first + k].y -= 0.1f * along * along;
        }
    }
}

static tsl_status make_curls(tsl_context *context, const char *path) {
    TSL_SCOPE(scope, context); // releases what it holds when this function returns
    uint32_t *counts = TSL_NEW(scope, uint32_t, STRANDS);
    tsl_dvec3 *points = TSL_NEW(scope, tsl_dvec3, (size_t)STRANDS * POINTS);
    TSL_TRY(context->status);
    for (int strand = 0; strand < STRANDS; strand++) {
        counts[strand] = POINTS;
        for (int k = 0; k < POINTS; k++)
            points[strand * POINTS + k] = (tsl_dvec3){0.001 * strand, 0, 0.3 * k / (POINTS - 1)};
    }
    const tsl_strands *straight = tsl_strands_from_points(scope, STRANDS, counts, points);
    const tsl_field *zero = tsl_field_constant(scope, 0);
    tsl_curl_options options = {.radius = tsl_field_constant(scope, 0.005),
                                .pitch = tsl_field_constant(scope, 0.06),
                                .flatten = zero,
                                .tilt = zero,
                                .reversal = zero};
    TSL_TRY(context->status);

    tsl_strands *curled;
    TSL_TRY(tsl_curl(context, straight, &options, &curled));
    if (!tsl_hold(scope, curled)) return context->status;

    sagging job = {curled, tsl_strands_edit(scope, curled)};
    TSL_TRY(context->status);
    TSL_TRY(tsl_parallel(context, curled->count, 256, sag, &job));
    return tsl_hair_file_write(context, job.to, path);
}

int main(int count, char **arguments) {
    tsl_context context = {0};
    if (make_curls(&context, count > 1 ? arguments[1] : "curls.hair") == TSL_OK) return 0;
    fprintf(stderr, "%s\n", context.message);
    return 1;
}
