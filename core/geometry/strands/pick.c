#include "geometry/strands/pick.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/points/neighbours.h"

enum {
    STATIONS = 4,        // places along a strand at which shapes are compared
    MEMBERS = 64,        // for each guide; more strands than that change little
    ROUNDS = 12,         // of clustering...
    SETTLING_ROUNDS = 3, // ...in the last few of which no guide jumps
    BLOCK = 1024,
};

// Hair follows the guides nearest its root, so roots count as much as the rest of the shape.
#define ROOT_WEIGHT 2.0f

typedef struct shape {
    tsl_vec3 at[STATIONS];
} shape;

typedef struct clustering {
    size_t members, count;
    shape *shapes;   // per member
    tsl_vec3 *roots; // per member
    uint32_t *guides, *cluster;
    float *error, *loss; // per member: from its guide, and how much further the next best is
    tsl_neighbours near;
} clustering;

static shape shape_of(const tsl_strands *hair, size_t strand, float *arc) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    size_t last = tsl_points_in(hair, strand) - 1, k = 0;
    float length = tsl_strand_arcs(hair, strand, arc);
    shape made = {{v3_scale(points[0], ROOT_WEIGHT)}};
    for (int s = 1; s < STATIONS; s++) {
        float wanted = length * (float)s / (STATIONS - 1);
        while (k < last && arc[k + 1] <= wanted) k++;
        made.at[s] = k == last ? points[k]
                               : v3_lerp(points[k], points[k + 1],
                                         (wanted - arc[k]) / (arc[k + 1] - arc[k]));
    }
    return made;
}

static float unlikeness(const shape *a, const shape *b) {
    float sum = 0;
    for (int s = 0; s < STATIONS; s++) {
        tsl_vec3 gap = v3_sub(a->at[s], b->at[s]);
        sum += v3_dot(gap, gap);
    }
    return sum;
}

static void assign_block(tsl_context *context, void *user, size_t begin, size_t end) {
    clustering *job = user;
    for (size_t m = begin; m < end; m++) {
        float best = INFINITY, second = INFINITY;
        for (size_t n = 0; n < job->near.most; n++) {
            uint32_t guide = job->near.source[m * job->near.most + n];
            if (guide == TSL_NONE) break;
            float gap = unlikeness(&job->shapes[m], &job->shapes[job->guides[guide]]);
            second = minf(second, maxf(gap, best));
            if (gap < best) best = gap, job->cluster[m] = guide;
        }
        job->error[m] = best, job->loss[m] = second - best;
    }
}

// Gives each member to the likest of the guides near its root. A guide always keeps itself.
static tsl_status assign(tsl_context *context, clustering *job) {
    TSL_SCOPE(scope, context);
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, job->count);
    TSL_TRY(context->status);
    for (size_t g = 0; g < job->count; g++) roots[g] = job->roots[job->guides[g]];
    job->near = tsl_find_neighbours(scope, (tsl_sites){job->count, roots},
                                    (tsl_sites){job->members, job->roots}, TSL_MAX_NEIGHBOURS);
    TSL_TRY(context->status);
    TSL_TRY(tsl_parallel(context, job->members, BLOCK, assign_block, job));
    for (uint32_t g = 0; g < job->count; g++)
        job->cluster[job->guides[g]] = g, job->error[job->guides[g]] = 0;
    return TSL_OK;
}

typedef struct summary {
    shape sum;
    float members, error, loss, nearest;
    uint32_t worst;
} summary;

// Clustering alone cannot move a guide far, so those least missed jump to the worst-served hair.
static void relocate(tsl_scope *scope, clustering *job, const summary *clusters) {
    uint32_t *keys = TSL_NEW(scope, uint32_t, 2 * job->count);
    if (!keys) return;
    for (size_t g = 0; g < job->count; g++) {
        keys[g] = tsl_float_key(clusters[g].loss);
        keys[job->count + g] = tsl_float_key(-clusters[g].error);
    }
    const uint32_t *spare = tsl_order_by(scope, keys, job->count),
                   *needy = tsl_order_by(scope, keys + job->count, job->count);
    for (size_t i = 0; needy && i < (job->count + 10) / 12; i++) {
        const summary *split = &clusters[needy[i]];
        if (!(clusters[spare[i]].loss < 0.4f * split->error)) break;
        if (split->worst != job->guides[needy[i]]) job->guides[spare[i]] = split->worst;
    }
}

// Moves each guide to the member nearest its cluster's mean.
static tsl_status recentre(tsl_context *context, clustering *job, bool may_jump) {
    TSL_SCOPE(scope, context);
    summary *clusters = TSL_NEW(scope, summary, job->count);
    TSL_TRY(context->status);
    for (size_t g = 0; g < job->count; g++)
        clusters[g] = (summary){.nearest = INFINITY, .worst = job->guides[g]};
    for (uint32_t m = 0; m < job->members; m++) {
        summary *own = &clusters[job->cluster[m]];
        for (int s = 0; s < STATIONS; s++)
            own->sum.at[s] = v3_add(own->sum.at[s], job->shapes[m].at[s]);
        own->members++, own->error += job->error[m], own->loss += job->loss[m];
        if (job->error[m] > job->error[own->worst]) own->worst = m;
    }
    for (uint32_t m = 0; m < job->members; m++) {
        summary *own = &clusters[job->cluster[m]];
        shape mean;
        for (int s = 0; s < STATIONS; s++) mean.at[s] = v3_scale(own->sum.at[s], 1 / own->members);
        float gap = unlikeness(&mean, &job->shapes[m]);
        if (gap < own->nearest) own->nearest = gap, job->guides[job->cluster[m]] = m;
    }
    if (may_jump) relocate(scope, job, clusters);
    return context->status;
}

tsl_status tsl_pick_guides(tsl_context *context, const tsl_strands *hair, size_t count,
                           tsl_strands **out) {
    if (count >= hair->count) return TSL_PUBLISH(context, out, hair);
    if (!count) return tsl_strands_subset(context, hair, NULL, 0, out);
    TSL_SCOPE(scope, context);
    const tsl_strands *rest = tsl_at_rest(hair);
    size_t members = TSL_MIN(hair->count, MEMBERS * count);
    clustering job = {members,
                      count,
                      TSL_NEW(scope, shape, members),
                      TSL_NEW(scope, tsl_vec3, members),
                      TSL_NEW(scope, uint32_t, count),
                      TSL_ZEROED(scope, uint32_t, members),
                      TSL_NEW(scope, float, members),
                      TSL_NEW(scope, float, members)};
    uint32_t *strands = TSL_NEW(scope, uint32_t, members);
    bool *picked = TSL_ZEROED(scope, bool, hair->count);
    float *arc = TSL_NEW(scope, float, rest->most_points);
    TSL_TRY(context->status);

    // Members, and the first guides among them, are spread evenly along a space-filling curve.
    const tsl_vec3 *roots = tsl_root_points(scope, rest, rest->origin);
    const uint32_t *order =
        tsl_find_neighbours(scope, (tsl_sites){1, roots}, (tsl_sites){hair->count, roots}, 1).order;
    TSL_TRY(context->status);
    for (size_t m = 0; m < members; m++) {
        strands[m] = order[(2 * m + 1) * hair->count / (2 * members)];
        job.roots[m] = roots[strands[m]];
        job.shapes[m] = shape_of(rest, strands[m], arc);
    }
    for (size_t g = 0; g < count; g++)
        job.guides[g] = (uint32_t)((2 * g + 1) * members / (2 * count));
    for (int round = 0; round < ROUNDS; round++) {
        TSL_TRY(assign(context, &job));
        TSL_TRY(recentre(context, &job, round < ROUNDS - SETTLING_ROUNDS));
    }
    for (size_t g = 0; g < count; g++) picked[strands[job.guides[g]]] = true;
    size_t found = 0;
    for (uint32_t i = 0; i < hair->count; i++)
        if (picked[i]) strands[found++] = i;
    return tsl_strands_subset(context, hair, strands, found, out);
}
