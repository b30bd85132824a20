#include "groom/shape/rope.h"

#include "base/threads.h"
#include "geometry/strands/resample.h"
#include "groom/shape/centres.h"

// A strand may lead if it is this share as long as the longest of its rope.
static const float LONG_ENOUGH = 0.85f;

typedef struct rope {
    float longest, nearest, count;
    tsl_vec3 mean_tip; // of those that may lead
    uint32_t leader;
} rope;

typedef struct roping {
    const tsl_strands *hair;
    const uint32_t *rope_of;
    rope *ropes;
    const float *amounts;
    float *arcs;
    tsl_vec3 *positions;
} roping;

static void measure_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const roping *job = user;
    for (size_t i = begin; i < end; i++)
        tsl_strand_arcs(job->hair, i, job->arcs + job->hair->offsets[i]);
}

// The leader is the long strand whose tip is nearest to the others', so it is no flyaway.
static void choose_leaders(const roping *job) {
    for (int pass = 0; pass < 3; pass++)
        for (uint32_t i = 0; i < job->hair->count; i++) {
            rope *own = &job->ropes[job->rope_of[i]];
            float length = job->arcs[job->hair->offsets[i + 1] - 1];
            tsl_vec3 tip = tsl_tip(job->hair, i);
            if (pass == 0)
                own->longest = maxf(own->longest, length), own->nearest = INFINITY, own->leader = i;
            if (pass == 0 || length < LONG_ENOUGH * own->longest) continue;
            if (pass == 1)
                own->mean_tip = v3_lerp(own->mean_tip, tip, 1 / ++own->count);
            else if (v3_distance(tip, own->mean_tip) < own->nearest)
                own->nearest = v3_distance(tip, own->mean_tip), own->leader = i;
        }
}

static void rope_strand(const roping *job, size_t strand) {
    const tsl_strands *hair = job->hair;
    size_t leader = job->ropes[job->rope_of[strand]].leader, count = tsl_points_in(hair, leader),
           first = hair->offsets[strand], end = hair->offsets[strand + 1], cursor = 0;
    const tsl_vec3 *points = hair->positions, *line = points + hair->offsets[leader];
    const float *along = job->arcs + hair->offsets[leader];
    // The pull eases in over a few times the distance that it has to cover.
    float ease = minf(3 * v3_distance(*line, points[first]), 0.5f * job->arcs[end - 1]) + 1e-9f;
    tsl_vec3 at = job->positions[first] = points[first], pull = v3(0, 0, 0);
    for (size_t k = first + 1; k < end; k++) {
        tsl_vec3 own = v3_sub(points[k], points[k - 1]), before = pull;
        float arc = job->arcs[k];
        // Past the leader's tip a strand goes on in its own shape.
        if (arc <= along[count - 1])
            pull = v3_scale(
                v3_sub(tsl_polyline_at(line, count, tsl_index_at(along, count, arc, &cursor)),
                       points[k]),
                job->amounts[k] * smoothstepf(0, ease, arc));
        tsl_vec3 edge = v3_add(own, v3_sub(pull, before));
        // Keeping lengths makes it lag. It may lag along the rope, but is steered back across it.
        tsl_vec3 miss = v3_reject(v3_sub(v3_add(points[k - 1], before), at), v3_unit(edge, own));
        edge = v3_madd(edge, miss, minf(0.5f, 0.5f * v3_length(own) / (v3_length(miss) + 1e-12f)));
        float squared = v3_dot(edge, edge);
        job->positions[k] = at = squared > 1e-20f
                                     ? v3_madd(at, edge, sqrtf(v3_dot(own, own) / squared))
                                     : v3_add(at, own);
    }
}

static void rope_block(tsl_context *context, void *user, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) rope_strand(user, i);
}

tsl_status tsl_rope(tsl_context *context, const tsl_strands *hair, const tsl_rope_options *options,
                    tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_centres centres =
        tsl_choose_centres(scope, hair,
                           &(tsl_clump_options){.size = tsl_field_constant(scope, options->size),
                                                .seed = options->seed});
    tsl_strands *roped = tsl_strands_edit(scope, hair);
    roping job = {hair, centres.of_strand, TSL_ZEROED(scope, rope, centres.count),
                  tsl_field_sample(scope, options->amount, "amount", hair, TSL_PER_POINT),
                  TSL_NEW(scope, float, hair->point_count)};
    TSL_TRY(tsl_parallel(context, hair->count, 1024, measure_block, &job));
    job.positions = roped->positions;
    choose_leaders(&job);
    tsl_parallel(context, hair->count, 1024, rope_block, &job);
    return TSL_PUBLISH(context, out, roped);
}
