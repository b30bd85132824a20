#include "motion/direct/controls.h"

#include "base/simd.h"
#include "geometry/mesh/scalp.h"
#include "geometry/strands/resample.h"

// Strands are read in the order they are stored, and each block of them keeps its own sums for all
// groups. A block has at least this many strands, and this many for each group.
enum { BLOCK = 4096, PER_GROUP = 32 };

typedef struct tally {
    float weight;
    tsl_vec3 normal; // at rest
    tsl_quat turn;
} tally;

typedef struct averaging {
    const tsl_strands *hair;
    const tsl_groups *groups;
    size_t points, row; // a row is the floats of one sum, in whole vectors
    size_t block;
    tally *tallies; // for each block and group
    float *sums;    // a row for each of those
} averaging;

TSL_INLINE void add_strand(const averaging *job, size_t strand, float weight, float *sum) {
    const tsl_vec3 *points = job->hair->positions + job->hair->offsets[strand];
    size_t count = tsl_points_in(job->hair, strand);
    if (count == job->points) {
        for (size_t at = 0; at < job->row; at += LANES)
            vf_store(sum + at, vf_load(sum + at) + vf_load(&points->x + at) * weight);
        return;
    }
    tsl_vec3 *sums = (tsl_vec3 *)sum;
    float stride = (float)(count - 1) / (float)(job->points - 1);
    for (int k = 0; k < (int)job->points; k++)
        sums[k] = v3_madd(sums[k], tsl_polyline_at(points, count, (float)k * stride), weight);
}

TSL_KERNEL_TASK(tsl_average_block) {
    const averaging *job = user;
    const tsl_strands *hair = job->hair, *rest = tsl_at_rest(hair);
    size_t first = begin / job->block * job->groups->count;
    for (size_t i = begin; i < end; i++) {
        if (job->groups->of_strand[i] == TSL_NONE) continue;
        size_t at = first + job->groups->of_strand[i];
        float weight = job->groups->weights ? job->groups->weights[i] : 1;
        add_strand(job, i, weight, job->sums + at * job->row);
        tally *own = &job->tallies[at];
        own->weight += weight;
        own->normal = v3_madd(own->normal, quat_z(rest->base[i]), weight);
        if (hair->rest)
            own->turn = quat_accumulate(
                own->turn, quat_mul(hair->base[i], quat_inverse(rest->base[i])), weight);
    }
}

tsl_strands *tsl_average(tsl_scope *scope, const tsl_strands *hair, const tsl_groups *groups,
                         size_t points, tsl_quat *turns) {
    averaging job = {hair, groups, points, LANES * tsl_block_count(3 * points, LANES),
                     TSL_MAX(BLOCK, PER_GROUP * groups->count)};
    size_t tallies = groups->count * tsl_block_count(hair->count, job.block);
    job.tallies = TSL_ZEROED(scope, tally, tallies);
    job.sums = TSL_ZEROED(scope, float, job.row *tallies);
    tsl_strands *means = tsl_strands_new(scope, groups->count, NULL, points);
    if (tsl_parallel(scope->context, hair->count, job.block, TSL_PICK(tsl_average_block), &job))
        return NULL;
    means->origin = hair->origin;
    for (size_t g = 0; g < groups->count; g++) {
        tally all = job.tallies[g];
        float *sum = job.sums + g * job.row;
        for (size_t more = g + groups->count; more < tallies; more += groups->count) {
            all.weight += job.tallies[more].weight;
            all.normal = v3_add(all.normal, job.tallies[more].normal);
            all.turn = quat_accumulate(all.turn, job.tallies[more].turn, 1);
            for (size_t at = 0; at < 3 * points; at++) sum[at] += job.sums[more * job.row + at];
        }
        for (size_t k = 0; k < points; k++)
            means->positions[g * points + k] = v3_scale(((tsl_vec3 *)sum)[k], 1 / all.weight);
        means->ids[g] = groups->ids[g];
        means->base[g] = quat_mul(quat_unit(all.turn), tsl_base_frame(all.normal));
        if (turns) turns[g] = quat_unit(all.turn);
    }
    return means;
}

static uint32_t *central_members(tsl_scope *scope, const tsl_strands *hair,
                                 const tsl_groups *groups, const tsl_strands *means) {
    uint32_t *central = TSL_NEW(scope, uint32_t, groups->count);
    for (size_t g = 0; central && g < groups->count; g++) {
        float least = INFINITY;
        for (size_t m = groups->first[g]; m < groups->first[g + 1]; m++) {
            float gap = v3_distance(tsl_root(hair, groups->members[m]), tsl_root(means, g));
            if (gap < least) least = gap, central[g] = groups->members[m];
        }
    }
    return central;
}

// Gives the means what their central members know of scalp, parting and ancestry.
static void dress(tsl_scope *scope, tsl_strands *means, const tsl_strands *hair,
                  const tsl_groups *groups, const uint32_t *central, int level) {
    tsl_strands *members = NULL;
    if (!means || tsl_strands_subset(scope->context, hair, central, groups->count, &members))
        return;
    if (!tsl_hold(scope, members)) return;
    TSL_SET(means->scalp, hair->scalp);
    means->parting = hair->parting;
    for (size_t a = 0; a < members->attribute_count; a++)
        if (members->attributes[a].domain == TSL_PER_STRAND)
            tsl_attribute_set(scope->context, means, &members->attributes[a]);
    static const char *const finer[] = {"clump", "guide", "tube"};
    for (size_t a = 0; a < TSL_COUNT(finer); a++) tsl_attribute_remove(means, finer[a]);
    for (int below = level + 1; below <= TSL_MAX_LEVELS; below++)
        tsl_level_set(scope->context, means, below, NULL);
    uint32_t *levels = tsl_attribute_add(scope, means, "control", TSL_PER_STRAND, TSL_INDEX, 1);
    uint32_t *sizes = tsl_attribute_add(scope, means, "strands", TSL_PER_STRAND, TSL_INDEX, 1);
    for (size_t g = 0; sizes && g < groups->count; g++)
        levels[g] = (uint32_t)level, sizes[g] = groups->first[g + 1] - groups->first[g];
}

tsl_status tsl_controls(tsl_context *context, const tsl_strands *hair,
                        const tsl_controls_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *rest = tsl_at_rest(hair);
    size_t points = options->points ? TSL_MAX(options->points, 2) : tsl_average_points(hair);
    tsl_groups groups = tsl_find_groups(scope, hair, options->which);
    if (groups.count && groups.ids[groups.count - 1] > INT32_MAX)
        return tsl_fail(context, TSL_INVALID, "the ids of level %d must be below 2^31",
                        options->which.level);
    tsl_strands *at_rest = tsl_average(scope, rest, &groups, points, NULL);
    const uint32_t *central = central_members(scope, rest, &groups, at_rest);
    TSL_TRY(context->status);
    dress(scope, at_rest, rest, &groups, central, options->which.level);
    if (!hair->rest) return TSL_PUBLISH(context, out, at_rest);
    tsl_strands *posed = tsl_average(scope, hair, &groups, points, NULL);
    dress(scope, posed, hair, &groups, central, options->which.level);
    if (posed) TSL_SET(posed->rest, at_rest);
    return TSL_PUBLISH(context, out, posed);
}
