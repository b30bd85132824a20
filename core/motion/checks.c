#include "motion/checks.h"

#include "base/threads.h"
#include "geometry/collider/placed.h"
#include "geometry/mesh/solid.h"
#include "motion/lanes.h"

enum { BLOCK = 512 };

// Shallower than this is rounding: a root's neighbour that lies on the skin, say.
static const float SKIN = 1e-6f;

typedef struct checking {
    const tsl_strands *hair;
    const tsl_check_options *options;
    tsl_worst *blocks;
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

// How far a point is from the open, or less than 0 by how far it is clear. Behind an open shell
// it is inside only if its strand went in through the surface, and not round the rim.
static float depth_at(const tsl_mesh *mesh, tsl_vec3 point, const tsl_vec3 *outside) {
    tsl_hit hit = tsl_mesh_nearest(mesh, point, INFINITY);
    float distance = fabsf(hit.distance);
    if (hit.triangle == TSL_NONE || distance < SKIN) return 0;
    tsl_vec3 foot = tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at);
    tsl_vec3 normal = v3_scale(v3_sub(point, foot), 1 / hit.distance);
    bool buried = tsl_solid_covers(mesh, foot, normal);
    if (hit.distance > 0 && !buried) return -distance;
    int needed = hit.distance < 0 ? TSL_COVERED : TSL_RAYS / 2 + 1;
    tsl_vec3 edge = outside ? v3_sub(point, *outside) : normal;
    if (outside && tsl_solid_layers(mesh, *outside, v3_unit(edge, normal), v3_length(edge)) >= 0)
        needed = TSL_ENCLOSED;
    tsl_exit way = tsl_solid_exit(mesh, point, normal, needed);
    return way.votes < needed ? -distance : buried ? way.hit.distance : distance;
}

// A point that is clear of the mesh vouches for those within that distance of it.
static float depth_of(const tsl_strands *hair, const tsl_mesh *mesh, size_t strand) {
    tsl_vec3 shift = d3_between(mesh->pose.origin, hair->origin), seen = v3(0, 0, 0), before = seen;
    float depth = 0, deepest = 0;
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 point =
            quat_rotate(quat_inverse(mesh->pose.rotation), v3_add(hair->positions[k], shift));
        if (v3_distance(point, seen) >= -depth)
            depth = depth_at(mesh, seen = point, depth < 0 ? &before : NULL);
        deepest = maxf(deepest, depth), before = point;
    }
    return deepest;
}

static float depth_in(const tsl_strands *hair, const tsl_collider *shape, size_t strand) {
    if (shape->mesh) return depth_of(hair, shape->mesh, strand);
    tsl_placed placed = tsl_collider_place(shape, hair->origin);
    vf least = vf_all(0);
    for (size_t k = hair->offsets[strand] + 1, end = hair->offsets[strand + 1]; k < end;
         k += LANES) {
        vf3 points = tsl_vectors_at(hair->positions, tsl_lanes_from(k, end));
        least = vf_min(least, tsl_convex_distances(&placed, points).distance);
    }
    return -vf_least(least);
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

static void check_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const checking *job = user;
    const tsl_check_options *options = job->options;
    tsl_worst *worst = &job->blocks[begin / BLOCK];
    for (size_t i = begin; i < end; i++) {
        double amount = options->rest       ? stretch_of(job, i)
                        : options->collider ? depth_in(job->hair, options->collider, i)
                                            : pop_of(job->hair, options, i);
        if (amount > worst->amount) *worst = (tsl_worst){amount, i + 1};
    }
}

tsl_status tsl_check_motion(tsl_context *context, const tsl_strands *hair,
                            const tsl_check_options *options, tsl_worst *out) {
    TSL_SCOPE(scope, context);
    if (!options->rest && !options->collider && !(options->before && options->after))
        return tsl_fail(context, TSL_INVALID, "there is nothing to measure the hair against");
    const tsl_strands *others[] = {options->rest, options->before, options->after};
    for (size_t i = 0; i < TSL_COUNT(others); i++)
        if (others[i]) TSL_TRY(tsl_same_points(context, others[i], hair, "the hair"));
    if (options->collider && options->collider->mesh)
        TSL_TRY(tsl_mesh_index(context, options->collider->mesh));
    size_t blocks = tsl_block_count(hair->count, BLOCK);
    checking job = {hair, options, TSL_ZEROED(scope, tsl_worst, blocks)};
    if (options->rest && options->give)
        job.give = tsl_field_sample(scope, options->give, "give", options->rest, TSL_PER_POINT);
    TSL_TRY(tsl_parallel(context, hair->count, BLOCK, check_block, &job));
    *out = (tsl_worst){0};
    for (size_t i = 0; i < blocks; i++)
        if (job.blocks[i].amount > out->amount) *out = job.blocks[i];
    return TSL_OK;
}
