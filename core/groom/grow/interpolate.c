#include "base/simd.h"
#include "geometry/points/weights.h"
#include "geometry/strands/frames.h"
#include "geometry/strands/resample.h"
#include "groom/grow/grow.h"

enum { MOST_GUIDES = 16 };

// How much longer than its guides a hair may become by going round the outside of their bends.
static const float STRETCH = 0.25f;

// What decides whether two guides go the same way.
typedef struct course {
    tsl_vec3 normal, middle, tip; // the last two from the root
    float span;                   // from root to tip
    float upright;                // how far the tip stands out along the normal
    float length, turning;        // in all; the second is in radians, or a little under
} course;

typedef struct lofting {
    const tsl_strands *roots, *guides; // the guides have the hair's point count
    tsl_strands *hair;
    float split;
    tsl_weights weights;
    course *courses;
    const tsl_quat *frames; // of the guides
    tsl_vec3 *guide_roots;
    // Four rows for each guide, each laid out as a strand's points are: the guide from its root,
    // and where each axis has been carried to. A hair is then a sum of scaled rows.
    float *table;
    size_t row;
    const tsl_attribute *from, *to; // the attribute being blended
} lofting;

static void tabulate(tsl_context *context, void *user, size_t begin, size_t end) {
    const lofting *job = user;
    size_t count = job->guides->most_points;
    for (size_t i = begin; i < end; i++) {
        const tsl_vec3 *points = job->guides->positions + i * count;
        const tsl_quat *frames = job->frames + i * count;
        float *rows = job->table + 4 * job->row * i;
        float length = 0, turning = 0;
        tsl_quat before = TSL_IDENTITY;
        for (size_t k = 0; k < count; k++) {
            tsl_quat turn =
                k ? quat_mul(quat_nlerp(frames[k - 1], frames[k], 0.5f), quat_inverse(frames[0]))
                  : TSL_IDENTITY;
            tsl_quat step = quat_mul(turn, quat_inverse(before));
            turning += 2 * v3_length(v3(step.x, step.y, step.z)), before = turn;
            length += k ? v3_distance(points[k - 1], points[k]) : 0;
            tsl_vec3 values[] = {v3_sub(points[k], points[0]), quat_x(turn), quat_y(turn),
                                 quat_z(turn)};
            values[1].x -= 1, values[2].y -= 1, values[3].z -= 1;
            for (size_t r = 0; r < 4; r++) memcpy(rows + r * job->row + 3 * k, &values[r], 12);
        }
        course *own = &job->courses[i];
        *own = (course){quat_z(job->guides->base[i]), v3_sub(points[count / 2], points[0]),
                        v3_sub(points[count - 1], points[0])};
        own->length = length, own->turning = turning;
        own->span = v3_length(own->tip);
        own->upright = maxf(v3_dot(own->tip, own->normal), 0);
    }
}

// 1 for guides that run together, and 0 for those that part. Guides that only fan out with the
// scalp, as fur does, run together, unless they are on opposite sides of something thin.
TSL_INLINE float agreement(const course *a, const course *b, float split) {
    float turn = v3_distance(a->normal, b->normal),
          fan = minf(turn, 1) * minf(a->upright, b->upright);
    float gap = maxf(v3_distance(a->tip, b->tip), 1.5f * v3_distance(a->middle, b->middle));
    float reach = minf(split, 0.5f * (a->span + b->span) + 1e-9f);
    return 1 - smoothstepf(0.5f, 1, (gap - fan) / reach);
}

// Hairs come in order of place, so the same few pairs of guides recur.
enum { RECENT = 256 };
typedef struct pair {
    uint32_t nearest, other;
    float agreement;
} pair;

TSL_INLINE float recall(const lofting *job, pair recent[RECENT], uint32_t nearest, uint32_t other) {
    pair *known =
        &recent[(nearest * 0x9e3779b1U + other * 0x85ebca77U) / (UINT32_MAX / RECENT + 1)];
    if (known->nearest != nearest || known->other != other)
        *known = (pair){nearest, other,
                        job->split > 0
                            ? agreement(&job->courses[nearest], &job->courses[other], job->split)
                            : 1};
    return known->agreement;
}

// Discounts the guides that part from the nearest, and returns how many are left.
TSL_INLINE size_t discount(const lofting *job, pair *recent, uint32_t *guides, float *weights) {
    size_t count = 1;
    float total = weights[0] = maxf(weights[0], 1e-12f);
    for (size_t n = 1; n < job->weights.most && guides[n] != TSL_NONE; n++) {
        guides[count] = guides[n];
        total += weights[count] = weights[n] * recall(job, recent, guides[0], guides[n]);
        count += weights[count] > 0;
    }
    for (size_t n = 0; n < count; n++) weights[n] /= total;
    if (count < job->weights.most) guides[count] = TSL_NONE;
    return count;
}

TSL_INLINE void add_rows(const lofting *job, tsl_vec3 root, size_t count, const uint32_t *guides,
                         const float *weights, const tsl_vec3 *pulls, float *out,
                         const float *soon_out) {
    size_t floats = 3 * job->hair->most_points, row = job->row;
    float x = root.x, y = root.y, z = root.z;
    for (size_t at = 0; at < floats; at += 3 * LANES) {
        __builtin_prefetch(soon_out + at, 1), __builtin_prefetch(soon_out + at + 12, 1);
        vf sums[3] = {{0}};
        for (size_t n = 0; n < count; n++) {
            const float *rows = job->table + 4 * row * guides[n] + at;

#pragma GCC unroll 3
            for (size_t part = 0; part < 3; part++, rows += LANES)
                sums[part] +=
                    (vf_load(rows) * weights[n] + vf_load(rows + row) * pulls[n].x) +
                    (vf_load(rows + 2 * row) * pulls[n].y + vf_load(rows + 3 * row) * pulls[n].z);
        }
        sums[0] += (vf){x, y, z, x, y, z, x, y};
        sums[1] += (vf){z, x, y, z, x, y, z, x};
        sums[2] += (vf){y, z, x, y, z, x, y, z};
        if (at + 3 * LANES <= floats)
            vf_store(out + at, sums[0]), vf_store(out + at + LANES, sums[1]),
                vf_store(out + at + 2 * (size_t)LANES, sums[2]);
        else
            memcpy(out + at, (vf[]){sums[0], sums[1], sums[2]}, (floats - at) * sizeof *out);
    }
}

TSL_INLINE float length_of(const tsl_vec3 *points, size_t count) {
    float length = 0;
    for (size_t k = 1; k < count; k++) length += v3_distance(points[k - 1], points[k]);
    return length;
}

TSL_KERNEL_TASK(tsl_loft_block) {
    const lofting *job = user;
    size_t points = job->hair->most_points;
    pair recent[RECENT] = {{0}};
    for (size_t item = begin; item < end; item++) {
        size_t i = job->weights.order[item], soon = job->weights.order[TSL_MIN(item + 6, end - 1)];
        const float *soon_out = &job->hair->positions[soon * points].x;
        __builtin_prefetch(job->weights.source + soon * job->weights.most, 1);
        __builtin_prefetch(job->weights.weight + soon * job->weights.most, 1);
        __builtin_prefetch(job->weights.source + (soon + 1) * job->weights.most - 1, 1);
        __builtin_prefetch(job->weights.weight + (soon + 1) * job->weights.most - 1, 1);
        __builtin_prefetch(job->roots->positions + soon);
        uint32_t *guides = job->weights.source + i * job->weights.most;
        float *weights = job->weights.weight + i * job->weights.most;
        size_t count = discount(job, recent, guides, weights);
        tsl_vec3 root = job->roots->positions[i], pulls[MOST_GUIDES];
        float length = 0, gain = 0; // the guides', and the most that the offsets can add to it
        for (size_t n = 0; n < count; n++) {
            pulls[n] = v3_scale(v3_sub(root, job->guide_roots[guides[n]]), weights[n]);
            length += weights[n] * job->courses[guides[n]].length;
            gain += v3_length(pulls[n]) * job->courses[guides[n]].turning;
        }
        tsl_vec3 *out = job->hair->positions + i * points;
        add_rows(job, root, count, guides, weights, pulls, &out->x, soon_out);
        if (gain <= STRETCH * length ||
            (gain = length_of(out, points) - length) <= STRETCH * length)
            continue;
        // Length is convex in the pulls, and with none it is at most the guides'.
        for (size_t n = 0; n < count; n++) pulls[n] = v3_scale(pulls[n], STRETCH * length / gain);
        add_rows(job, root, count, guides, weights, pulls, &out->x, soon_out);
    }
}

static void blend_attribute(tsl_context *context, void *user, size_t begin, size_t end) {
    const lofting *job = user;
    size_t size = (size_t)job->from->components *
                  (job->from->domain == TSL_PER_POINT ? job->hair->most_points : 1);
    for (size_t i = begin; i < end; i++) {
        const uint32_t *guides = job->weights.source + i * job->weights.most;
        const float *weights = job->weights.weight + i * job->weights.most, *from = job->from->data;
        float *out = (float *)job->to->data + i * size;
        const float *first = from + guides[0] * size;
        memcpy(out, first, size * sizeof *out);
        for (size_t n = 1;
             job->from->meaning != TSL_INDEX && n < job->weights.most && guides[n] != TSL_NONE; n++)
            for (size_t k = 0; k < size; k++)
                out[k] += weights[n] * (from[guides[n] * size + k] - first[k]);
    }
}

struct tsl_guide_weights {
    size_t roots, guides;
    tsl_weights weights;
    const uint32_t *regions; // of the roots, if the guides have any
};

static void weights_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_guide_weights *own = value;
    const void *blocks[] = {own->weights.source, own->weights.weight, own->weights.order,
                            own->regions};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

static tsl_parting parting_for(const tsl_strands *roots, const tsl_strands *guides) {
    tsl_parting parting = guides->parting;
    parting.crown = v3_add(parting.crown, d3_between(roots->origin, guides->origin));
    return parting;
}

// A root's own region wins, then its side of the parting, and then that of its nearest guide.
static const uint32_t *find_regions(tsl_scope *scope, const tsl_skin *skin, tsl_parting parting,
                                    const tsl_strands *roots, tsl_sites guides) {
    const uint32_t *own = tsl_attribute_data(roots, "region", TSL_PER_STRAND, 1);
    if (!guides.regions) return own;
    bool parted = v3_dot(parting.side, parting.side) > 0;
    tsl_neighbours nearest = {0};
    if (!own && !parted)
        nearest =
            tsl_find_on_skin(scope, skin, guides, (tsl_sites){roots->count, roots->positions}, 1);
    uint32_t *regions = TSL_NEW(scope, uint32_t, roots->count);
    for (size_t i = 0; regions && i < roots->count; i++)
        regions[i] = nearest.source ? guides.regions[nearest.source[i]]
                     : own && own[i]
                         ? own[i]
                         : tsl_parting_region(&parting, roots->positions[i], roots->ids[i]);
    return regions;
}

// Narrows the regions to the groups of an index attribute: a root joins its nearest guide's.
static void keep_within(tsl_scope *scope, const tsl_skin *skin, const uint32_t *groups,
                        tsl_sites *guides, tsl_sites *roots) {
    uint32_t *joined = TSL_NEW(scope, uint32_t, roots->count);
    if (!joined) return;
    const uint32_t *nearest = tsl_find_on_skin(scope, skin, *guides, *roots, 1).source;
    for (size_t i = 0; !scope->context->status && i < roots->count; i++)
        joined[i] = nearest[i] == TSL_NONE ? 0 : groups[nearest[i]];
    guides->regions = groups, roots->regions = joined;
}

tsl_status tsl_weigh_guides(tsl_context *context, const tsl_strands *roots,
                            const tsl_strands *guides, const tsl_interpolate_options *options,
                            tsl_guide_weights **out) {
    TSL_SCOPE(scope, context);
    if (!guides->count)
        return tsl_fail(context, TSL_INVALID, "there are no guides to grow along; make some first");
    const uint32_t *groups =
        options->by ? tsl_attribute_data(guides, options->by, TSL_PER_STRAND, 1) : NULL;
    if (options->by && !groups)
        return tsl_fail(context, TSL_INVALID, "the guides have no attribute '%s' to grow by",
                        options->by);
    tsl_guide_weights *made = tsl_alloc_value(scope, sizeof *made, weights_children);
    tsl_skin skin = tsl_skin_under(scope, guides, roots, NULL, roots->origin);
    tsl_sites sources = {guides->count, tsl_root_points(scope, guides, roots->origin),
                         tsl_attribute_data(guides, "region", TSL_PER_STRAND, 1)};
    TSL_TRY(context->status);
    tsl_sites queries = {roots->count, roots->positions,
                         find_regions(scope, &skin, parting_for(roots, guides), roots, sources)};
    if (sources.regions) TSL_SET(made->regions, queries.regions);
    if (groups) keep_within(scope, &skin, groups, &sources, &queries);
    tsl_weights found = tsl_find_weights(
        scope, &skin, sources, queries, roots->base, (tsl_weighting)options->weights,
        TSL_MIN(TSL_MAX(options->neighbours, 1), TSL_MAX_NEIGHBOURS - 1));
    made->roots = roots->count, made->guides = guides->count;
    made->weights = (tsl_weights){found.most, tsl_retain(found.source), tsl_retain(found.weight),
                                  tsl_retain(found.order)};
    return TSL_PUBLISH(context, out, made);
}

static void *copy_of(tsl_scope *scope, const void *block) {
    void *copy = TSL_NEW(scope, char, tsl_block_size(block));
    return copy ? memcpy(copy, block, tsl_block_size(block)) : NULL;
}

tsl_status tsl_interpolate(tsl_context *context, const tsl_strands *roots,
                           const tsl_strands *guides, const tsl_interpolate_options *options,
                           tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_guide_weights *found = options->found;
    tsl_guide_weights *fresh = NULL;
    if (!found) TSL_TRY(tsl_weigh_guides(context, roots, guides, options, &fresh));
    if (!found && !(found = tsl_hold(scope, fresh))) return context->status;
    if (found->roots != roots->count || found->guides != guides->count)
        return tsl_fail(context, TSL_INVALID, "the weights were found for other hair");
    size_t points = TSL_MAX(options->points, 2), count = guides->count;
    tsl_strands *even;
    TSL_TRY(tsl_resample(context, guides, &(tsl_resample_options){points, .smooth = true}, &even));
    lofting job = {
        roots,          tsl_hold(scope, even), tsl_strands_like(scope, roots, NULL, points),
        options->split, found->weights,        .row = 3 * LANES * tsl_block_count(points, LANES)};
    job.table = TSL_ZEROED(scope, float, 4 * job.row * count);
    job.frames = tsl_frames_read_all(scope, even);
    job.courses = TSL_NEW(scope, course, count);
    job.guide_roots = tsl_root_points(scope, guides, roots->origin);
    if (!fresh) // blending discounts them in place
        job.weights.source = copy_of(scope, job.weights.source),
        job.weights.weight = copy_of(scope, job.weights.weight);
    TSL_TRY(tsl_parallel(context, count, 128, tabulate, &job));
    job.hair->parting = parting_for(roots, guides), job.hair->clump_size = guides->clump_size;
    if (found->regions)
        tsl_attribute_set(
            context, job.hair,
            &(tsl_attribute){"region", TSL_PER_STRAND, TSL_INDEX, 1, (void *)found->regions});
    TSL_TRY(tsl_parallel(context, roots->count, 2048, TSL_PICK(tsl_loft_block), &job));

    uint32_t *nearest = tsl_attribute_add(scope, job.hair, "guide", TSL_PER_STRAND, TSL_INDEX, 1);
    for (size_t i = 0; nearest && i < roots->count; i++)
        nearest[i] = guides->ids[job.weights.source[i * job.weights.most]];
    for (size_t a = 0; a < even->attribute_count && !context->status; a++) {
        const tsl_attribute *from = job.from = &even->attributes[a];
        if (tsl_attribute_find(job.hair, from->name) || strncmp(from->name, "root_", 5) == 0)
            continue;
        tsl_attribute_add(scope, job.hair, from->name, from->domain, from->meaning,
                          from->components);
        job.to = tsl_attribute_find(job.hair, from->name);
        tsl_parallel(context, roots->count, 2048, blend_attribute, &job);
    }
    return TSL_PUBLISH(context, out, job.hair);
}
