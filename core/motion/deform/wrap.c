#include "motion/deform/wrap.h"

#include "base/threads.h"
#include "geometry/points/neighbours.h"
#include "geometry/strands/frames.h"
#include "motion/deform/roots.h"

enum { BLOCK = 1024 };

// Nearer than this, a vertex is on a point.
static const float TOUCHING = 1e-7f;

typedef struct wrapping {
    const tsl_strands *rest, *guides;
    tsl_quat *turns, *frames; // of each point since rest, and room to work them out
    tsl_vec3 *positions;      // about the rest guides' origin, and then about the moving ones'
    tsl_neighbours near;
} wrapping;

static void turn_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const wrapping *job = user;
    for (size_t i = begin; i < end; i++) {
        size_t first = job->rest->offsets[i];
        tsl_frames_read(job->rest, i, job->frames + first);
        tsl_frames_read(job->guides, i, job->turns + first);
        for (size_t k = first; k < job->rest->offsets[i + 1]; k++)
            job->turns[k] = quat_mul(job->turns[k], quat_inverse(job->frames[k]));
    }
}

static void carry_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const wrapping *job = user;
    size_t count = job->near.most - 1;
    for (size_t v = begin; v < end; v++) {
        const uint32_t *points = job->near.source + v * job->near.most;
        const float *distances = job->near.distance + v * job->near.most;
        float edge = points[count] == TSL_NONE ? 0 : 1 / maxf(distances[count], TOUCHING);
        tsl_vec3 sum = v3(0, 0, 0);
        float total = 0;
        for (size_t n = 0; n < count && points[n] != TSL_NONE; n++) {
            float weight = 1 / maxf(distances[n], TOUCHING) - edge;
            weight = weight * weight + 1e-6f; // for when all are as far as the next
            tsl_vec3 offset = v3_sub(job->positions[v], job->rest->positions[points[n]]);
            tsl_vec3 place = v3_add(job->guides->positions[points[n]],
                                    quat_rotate(job->turns[points[n]], offset));
            total += weight;
            sum = v3_lerp(sum, place, weight / total);
        }
        job->positions[v] = sum;
    }
}

tsl_status tsl_mesh_follow(tsl_context *context, const tsl_strands *guides,
                           const tsl_mesh_follow_options *options, tsl_mesh **out) {
    const tsl_strands *rest = options->rest;
    if (!rest->count) return tsl_fail(context, TSL_INVALID, "there are no guides to follow");
    if (options->neighbours < 1 || options->neighbours >= TSL_MAX_NEIGHBOURS)
        return tsl_fail(context, TSL_INVALID, "takes 1 to %d neighbours", TSL_MAX_NEIGHBOURS - 1);
    TSL_TRY(tsl_same_points(context, rest, guides, "the moving guides"));
    TSL_SCOPE(scope, context);
    const tsl_mesh *mesh = tsl_mesh_unrotated(scope, options->mesh);
    size_t vertices = options->mesh->topology->vertex_count;
    wrapping job = {rest, guides, TSL_NEW(scope, tsl_quat, rest->point_count),
                    TSL_NEW(scope, tsl_quat, rest->point_count),
                    TSL_NEW(scope, tsl_vec3, vertices)};
    TSL_TRY(context->status);
    tsl_vec3 shift = d3_between(rest->origin, mesh->pose.origin);
    for (size_t v = 0; v < vertices; v++) job.positions[v] = v3_add(mesh->positions[v], shift);
    job.near =
        tsl_find_neighbours(scope, (tsl_sites){rest->point_count, rest->positions},
                            (tsl_sites){vertices, job.positions}, (size_t)options->neighbours + 1);
    TSL_TRY(context->status);
    TSL_TRY(tsl_parallel(context, rest->count, BLOCK, turn_block, &job));
    TSL_TRY(tsl_parallel(context, vertices, BLOCK, carry_block, &job));
    tsl_pose pose = {.origin = guides->origin, .rotation = TSL_IDENTITY};
    return TSL_PUBLISH(context, out, tsl_mesh_deformed(scope, mesh, job.positions, pose));
}
