#include "game/cards/cluster.h"

#include "base/simd.h"
#include "base/sort.h"
#include "base/threads.h"
#include "geometry/strands/resample.h"

enum { ROUNDS = 2, RIVALS = 8, HALVING_ROUNDS = 2, MOST_SAMPLED = 400 };

// What a distance costs in a sheet, beside one across it.
static const float THROUGH = 4, ALONG = 0.05f;

// A station to a lane.
typedef struct curve {
    vf3 at;
    vf weight;
} curve;

typedef struct part {
    curve mean;
    vf3 through, along; // scaled so that they add to a squared distance, and take from it
    uint32_t begin, end, furthest;
    float error;
} part;

typedef struct clustering {
    const tsl_curve_features *shapes;
    const tsl_density_grid *volume;
    curve *curves;
    uint32_t *members, *cluster, (*rivals)[RIVALS];
    part *parts;
    size_t count;
} clustering;

TSL_INLINE float unlikeness(const curve *own, const part *to) {
    vf3 gap = vf3_sub(own->at, to->mean.at);
    vf through = vf3_dot(gap, to->through), along = vf3_dot(gap, to->along);
    return vf_sum((vf3_dot(gap, gap) + through * through - along * along) * own->weight);
}

// Of every `stride`th member. Where no curve has weight, all count alike.
TSL_INLINE void average(const clustering *job, part *own, uint32_t stride) {
    vf3 first = job->curves[job->members[own->begin]].at, sum = vf3_zero();
    vf total = {0};
    for (uint32_t i = own->begin; i < own->end; i += stride) {
        const curve *member = &job->curves[job->members[i]];
        vf weight = member->weight + 1e-9f;
        sum = vf3_madd(sum, vf3_sub(member->at, first), weight), total += weight;
    }
    own->mean = (curve){vf3_madd(first, sum, 1 / total), total};
}

TSL_INLINE void summarise(const clustering *job, part *own, uint32_t begin, uint32_t end) {
    *own = (part){.begin = begin, .end = end};
    average(job, own, 1);
    for (int k = 0; job->volume && k < TSL_SHAPE_STATIONS; k++) {
        tsl_vec3 way =
            v3_unit(v3_sub(vf3_lane(&own->mean.at, TSL_MIN(k + 1, TSL_SHAPE_STATIONS - 1)),
                           vf3_lane(&own->mean.at, TSL_MAX(k - 1, 0))),
                    v3(0, 0, 0));
        tsl_vec3 outward = tsl_volume_outward(job->volume, vf3_lane(&own->mean.at, k), false);
        vf3_set(&own->through, k, v3_scale(v3_reject(outward, way), sqrtf(THROUGH - 1)));
        vf3_set(&own->along, k, v3_scale(way, sqrtf(1 - ALONG)));
    }
    float worst = -1;
    for (uint32_t i = begin; i < end; i++) {
        const curve *member = &job->curves[job->members[i]];
        float gap = maxf(unlikeness(member, own), 0);
        own->error += sqrtf(gap * vf_sum(member->weight));
        if (gap > worst) worst = gap, own->furthest = job->members[i];
    }
    // Thin hair shows nearly as much as thick hair does, so size counts for less than its share.
    own->error /= (float)tsl_pow(end - begin, 0.2f);
}

static uint32_t region_of(const clustering *job, uint32_t place) {
    return job->shapes[job->members[place]].region;
}

// Moves the members that are nearer the first part to the front, and returns where the rest begin.
TSL_INLINE uint32_t divide(clustering *job, const part *whole, const part halves[2],
                           uint32_t stride) {
    uint32_t middle = whole->begin;
    for (uint32_t i = whole->begin; i < whole->end; i += stride) {
        uint32_t member = job->members[i];
        if (unlikeness(&job->curves[member], halves) < unlikeness(&job->curves[member], halves + 1))
            job->members[i] = job->members[middle], job->members[middle] = member, middle += stride;
    }
    return middle;
}

// The first cut goes through the mean, so that a stray strand does not become a cluster.
TSL_INLINE void halve(clustering *job, part *whole) {
    part halves[] = {*whole, *whole};
    vf3 way = vf3_sub(job->curves[whole->furthest].at, whole->mean.at);
    for (int k = 0; k < 2; k++)
        halves[k].mean.at = vf3_madd(whole->mean.at, way, vf_all(k ? 0.2f : -0.2f));
    for (int round = 0; round <= 2 * HALVING_ROUNDS; round++) {
        uint32_t stride =
            round < 2 * HALVING_ROUNDS ? 1 + (whole->end - whole->begin) / MOST_SAMPLED : 1;
        uint32_t middle = divide(job, whole, halves, stride);
        if (middle == whole->begin || middle >= whole->end) continue;
        if (round == 2 * HALVING_ROUNDS) {
            summarise(job, &job->parts[job->count++], middle, whole->end);
            summarise(job, whole, whole->begin, middle);
            return;
        }
        halves[0].end = halves[1].begin = middle;
        average(job, halves, stride), average(job, halves + 1, stride);
    }
    whole->error = 0;
}

// Members are in order of region. Regions that find no cluster of their own share the last.
TSL_KERNEL(tsl_split_clusters, tsl_context *context, clustering *job, uint32_t count,
           size_t wanted) {
    for (uint32_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count &&
               (region_of(job, end) == region_of(job, begin) || job->count + 1 == wanted))
            end++;
        summarise(job, &job->parts[job->count++], begin, end);
    }
    while (job->count < wanted && !tsl_check(context)) {
        part *worst = job->parts;
        for (size_t c = 1; c < job->count; c++)
            if (job->parts[c].error > worst->error) worst = &job->parts[c];
        if (!(worst->error > 0)) break;
        halve(job, worst);
    }
}

TSL_KERNEL_TASK(tsl_find_rivals) {
    clustering *job = user;
    for (size_t c = begin; c < end; c++) {
        float gaps[RIVALS];
        uint32_t region = region_of(job, job->parts[c].begin);
        for (int k = 0; k < RIVALS; k++) gaps[k] = INFINITY, job->rivals[c][k] = (uint32_t)c;
        for (uint32_t other = 0; other < job->count; other++) {
            float gap = unlikeness(&job->parts[c].mean, &job->parts[other]);
            int k = RIVALS - 1;
            if (gap >= gaps[k] || region_of(job, job->parts[other].begin) != region) continue;
            for (; k && gaps[k - 1] > gap; k--)
                gaps[k] = gaps[k - 1], job->rivals[c][k] = job->rivals[c][k - 1];
            gaps[k] = gap, job->rivals[c][k] = other;
        }
    }
}

// Brings each cluster's medoid to its front, where it stays, so that no cluster is ever empty.
TSL_KERNEL_TASK(tsl_reassign) {
    clustering *job = user;
    for (size_t c = begin; c < end; c++) {
        const part *own = &job->parts[c];
        float nearest = INFINITY;
        for (uint32_t i = own->begin; i < own->end; i++) {
            uint32_t member = job->members[i];
            curve alike = {job->curves[member].at, own->mean.weight};
            float best = INFINITY, gap = unlikeness(&alike, own);
            if (gap < nearest)
                nearest = gap, job->members[i] = job->members[own->begin],
                job->members[own->begin] = member;
            job->cluster[member] = (uint32_t)c;
            for (int k = 0; job->rivals && k < RIVALS; k++) {
                gap = unlikeness(&job->curves[member], &job->parts[job->rivals[c][k]]);
                if (gap < best) best = gap, job->cluster[member] = job->rivals[c][k];
            }
        }
        job->cluster[job->members[own->begin]] = (uint32_t)c;
    }
}

TSL_KERNEL_TASK(tsl_recentre) {
    clustering *job = user;
    for (part *own = job->parts + begin; own < job->parts + end; own++)
        summarise(job, own, own->begin, own->end);
}

tsl_clusters tsl_cluster_sheets(tsl_scope *scope, const tsl_curve_features *shapes, size_t count,
                                size_t wanted, const tsl_density_grid *volume) {
    tsl_context *context = scope->context;
    wanted = TSL_MIN(wanted, count);
    clustering job = {shapes,
                      volume,
                      TSL_NEW(scope, curve, count),
                      .cluster = TSL_NEW(scope, uint32_t, count),
                      .rivals = tsl_alloc(scope, wanted, sizeof *job.rivals),
                      .parts = TSL_NEW(scope, part, wanted)};
    uint32_t *offsets = TSL_ZEROED(scope, uint32_t, wanted + 1);
    if (!offsets || !wanted) return (tsl_clusters){0};
    for (size_t i = 0; i < count; i++) {
        curve *own = &job.curves[i];
        for (int k = 0; k < LANES; k++) vf3_set(&own->at, k, ((const tsl_vec3 *)shapes[i].at)[k]);
        own->weight = vf_load(shapes[i].weights), job.cluster[i] = shapes[i].region;
        if (vf_sum(own->weight) == 0) own->weight = vf_all(1);
    }
    if (!(job.members = tsl_order_by(scope, job.cluster, count))) return (tsl_clusters){0};
    if (wanted == count) {
        for (uint32_t i = 0; i <= count; i++) offsets[i] = i;
        return (tsl_clusters){count, offsets, job.members};
    }
    TSL_PICK(tsl_split_clusters)(context, &job, (uint32_t)count, wanted);
    tsl_parallel(context, job.count, 32, TSL_PICK(tsl_find_rivals), &job);
    for (int round = 0; round < ROUNDS; round++) {
        if (tsl_parallel(context, job.count, 32, TSL_PICK(tsl_reassign), &job) ||
            !(job.members = tsl_order_by(scope, job.cluster, count)))
            return (tsl_clusters){0};
        for (uint32_t c = 0, end = 0; c < job.count; offsets[++c] = end) {
            while (end < count && job.cluster[job.members[end]] == c) end++;
            job.parts[c].begin = offsets[c], job.parts[c].end = end;
        }
        tsl_parallel(context, job.count, 32, TSL_PICK(tsl_recentre), &job);
    }
    job.rivals = NULL;
    tsl_parallel(context, job.count, 32, TSL_PICK(tsl_reassign), &job);
    return (tsl_clusters){job.count, offsets, job.members};
}

float tsl_space_evenly(const tsl_vec3 *points, size_t count, float reach, float *arc, tsl_vec3 *out,
                       float *indices, size_t wanted) {
    arc[0] = 0;
    for (size_t k = 1; k < count; k++) arc[k] = arc[k - 1] + v3_distance(points[k - 1], points[k]);
    for (size_t k = 0, cursor = 0; k < wanted; k++) {
        float distance = arc[count - 1] * reach * (float)k / (float)(wanted - 1);
        float index = tsl_index_at(arc, count, distance, &cursor);
        out[k] = tsl_polyline_at(points, count, index);
        // Past its tip, a curl carries on as its last quarter does on the whole.
        tsl_vec3 tip = points[count - 1];
        if (distance > arc[count - 1])
            out[k] = v3_madd(tip, v3_sub(tip, points[(count - 1) * 3 / 4]),
                             (distance - arc[count - 1]) /
                                 maxf(arc[count - 1] - arc[(count - 1) * 3 / 4], 1e-9f));
        if (indices) indices[k] = minf(index, (float)(count - 1));
    }
    return arc[count - 1];
}
