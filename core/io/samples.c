#include "io/samples.h"

#include "base/threads.h"
#include "geometry/strands/frames.h"

#include <stdlib.h>
#include <string.h>

// A float this many sizes from zero resolves 1/65,000 of the size: 0.005 mm of a head of hair.
enum { FAR_SIZES = 128, BLOCK = 16384 };

tsl_status tsl_strands_for_export(tsl_context *context, const tsl_strands *hair,
                                  tsl_strands **out) {
    TSL_SCOPE(scope, context);
    TSL_TRY(tsl_strands_validate(context, hair));
    uint32_t *kept = TSL_NEW(scope, uint32_t, hair->count);
    TSL_TRY(context->status);
    size_t count = 0, first_lone = 0;
    for (uint32_t i = 0; i < hair->count; i++) {
        if (tsl_points_in(hair, i) > 1)
            kept[count++] = i;
        else if (!first_lone)
            first_lone = i + 1;
    }
    if (!count)
        return tsl_fail(context, TSL_INVALID,
                        "there is nothing to write: the hair has no strands%s",
                        hair->count ? " of two points or more" : "; check its count and masks");
    if (count == hair->count) return TSL_PUBLISH(context, out, hair);
    tsl_warn(context, "strand %zu has only one point, and is left out (%zu in all)", first_lone,
             hair->count - count);
    return tsl_strands_subset(context, hair, kept, count, out);
}

static bool same_points(const tsl_strands *a, const tsl_strands *b) {
    return a->count == b->count &&
           (a->offsets == b->offsets ||
            memcmp(a->offsets, b->offsets, (a->count + 1) * sizeof *a->offsets) == 0);
}

typedef struct slope {
    const tsl_strands *hair, *other[2];
    float weight[2];
    tsl_vec3 *velocities;
} slope;

static void find_slopes(tsl_context *context, void *user, size_t begin, size_t end) {
    const slope *job = user;
    memset(job->velocities + begin, 0, (end - begin) * sizeof(tsl_vec3));
    for (int side = 0; side < 2; side++) {
        const tsl_strands *other = job->other[side];
        if (!other) continue;
        tsl_vec3 shift = d3_between(job->hair->origin, other->origin);
        for (size_t k = begin; k < end; k++) {
            tsl_vec3 step = v3_add(v3_sub(other->positions[k], job->hair->positions[k]), shift);
            job->velocities[k] = v3_madd(job->velocities[k], step, job->weight[side]);
        }
    }
}

tsl_status tsl_strands_velocity(tsl_context *context, const tsl_strands *hair,
                                const tsl_velocity_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    slope job = {hair, {options->before, options->after}};
    for (int side = 0; side < 2; side++)
        if (job.other[side] && !same_points(hair, job.other[side])) job.other[side] = NULL;
    double since = options->since, until = options->until;
    if (job.other[0])
        job.weight[0] = (float)(-(job.other[1] ? until / (since + until) : 1) / since);
    if (job.other[1]) job.weight[1] = (float)((job.other[0] ? since / (since + until) : 1) / until);
    tsl_strands *moving = tsl_clone_value(scope, hair);
    job.velocities = tsl_attribute_add(scope, moving, "velocity", TSL_PER_POINT, TSL_VECTOR, 3);
    TSL_TRY(context->status);
    tsl_parallel(context, hair->point_count, BLOCK, find_slopes, &job);
    return TSL_PUBLISH(context, out, moving);
}

// A block between two of the same size, or the first if they are equal: mixing turns -0 into 0.
static const void *mix(tsl_scope *scope, const void *from, const void *to, float fraction) {
    if (from == to || memcmp(from, to, tsl_block_size(from)) == 0) return from;
    size_t count = tsl_block_size(from) / sizeof(float);
    float *mixed = TSL_NEW(scope, float, count);
    for (size_t i = 0; mixed && i < count; i++)
        mixed[i] = lerpf(((const float *)from)[i], ((const float *)to)[i], fraction);
    return mixed;
}

static tsl_dvec3 mix_origins(tsl_dvec3 a, tsl_dvec3 b, double t) {
    return (tsl_dvec3){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

// The root that is furthest from the first, leaving out any distance along `axis`.
static size_t furthest_root(const tsl_strands *hair, tsl_vec3 axis) {
    size_t best = 0;
    float most = 0;
    for (size_t i = 0; i < hair->count; i++) {
        float gap = v3_length(v3_reject(v3_sub(tsl_root(hair, i), tsl_root(hair, 0)), axis));
        if (gap > most) most = gap, best = i;
    }
    return best;
}

// How the scalp has turned since rest, judged by three roots far apart.
static tsl_quat turn_of_roots(const tsl_strands *hair, const tsl_strands *rest) {
    size_t second = furthest_root(rest, v3(0, 0, 0));
    tsl_vec3 span = v3_sub(tsl_root(rest, second), tsl_root(rest, 0));
    tsl_vec3 axis = v3_unit(span, v3(0, 0, 1));
    size_t third = furthest_root(rest, axis);
    tsl_vec3 side = v3_sub(tsl_root(rest, third), tsl_root(rest, 0));
    if (v3_length(v3_reject(side, axis)) <= 1e-3f * v3_length(span)) return TSL_IDENTITY;
    tsl_quat now = tsl_quat_facing(v3_unit(v3_sub(tsl_root(hair, second), tsl_root(hair, 0)), axis),
                                   v3_sub(tsl_root(hair, third), tsl_root(hair, 0)));
    return quat_mul(now, quat_inverse(tsl_quat_facing(axis, side)));
}

// Most formats have no frames, and those chosen for each sample alone would jump from one to the
// next, and the hair that follows them too. So they are carried over from the rest pose.
static const tsl_strands *posed_from(tsl_scope *scope, const tsl_strands *sample,
                                     const tsl_strands *rest) {
    if (sample->rest || !rest || !rest->count || !same_points(sample, rest)) return sample;
    rest = tsl_at_rest(rest);
    tsl_quat *base = TSL_NEW(scope, tsl_quat, sample->count), turn = turn_of_roots(sample, rest);
    tsl_strands *hair = tsl_clone_value(scope, sample);
    if (!hair) return sample;
    TSL_SET(hair->rest, rest);
    if (sample->twist || sample->twist_positions || rest->twist || rest->twist_positions ||
        memcmp(sample->positions, rest->positions, tsl_block_size(rest->positions)) == 0)
        return hair;
    for (size_t i = 0; i < hair->count; i++) {
        tsl_quat carried = quat_mul(turn, rest->base[i]);
        base[i] =
            quat_unit(quat_mul(quat_between(quat_z(carried), quat_z(sample->base[i])), carried));
    }
    TSL_SET(hair->base, base);
    TSL_SET(hair->twist_positions, rest->positions);
    TSL_SET(hair->twist_base, rest->base);
    return hair;
}

tsl_status tsl_strands_between(tsl_context *context, const tsl_strands *from, const tsl_strands *to,
                               const tsl_between_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    float t = (float)options->fraction;
    bool moves = t > 0 && same_points(from, to);
    from = posed_from(scope, from, options->rest);
    if (moves) to = posed_from(scope, to, options->rest);
    tsl_strands *hair = moves ? tsl_strands_edit(scope, from) : tsl_clone_value(scope, from);
    TSL_TRY(context->status);
    if (!moves) return TSL_PUBLISH(context, out, hair);
    hair->origin = mix_origins(from->origin, to->origin, options->fraction);
    for (size_t k = 0; k < hair->point_count; k++)
        hair->positions[k] = v3_lerp(from->positions[k], to->positions[k], t);
    TSL_SET(hair->base, TSL_NEW(scope, tsl_quat, hair->count));
    for (size_t i = 0; hair->base && i < hair->count; i++)
        hair->base[i] = quat_nlerp(from->base[i], to->base[i], t);
    for (size_t a = 0; a < hair->attribute_count; a++) {
        tsl_attribute *own = &hair->attributes[a];
        const tsl_attribute *next = tsl_attribute_find(to, own->name);
        if (next && own->meaning != TSL_INDEX && next->meaning == own->meaning &&
            next->domain == own->domain && next->components == own->components)
            TSL_SET(own->data, mix(scope, own->data, next->data, t));
    }
    return TSL_PUBLISH(context, out, hair);
}

static bool same_faces(const tsl_mesh *a, const tsl_mesh *b) {
    return a->topology->vertex_count == b->topology->vertex_count &&
           tsl_digest_equal(a->topology->digest, b->topology->digest);
}

tsl_status tsl_mesh_between(tsl_context *context, const tsl_mesh *from, const tsl_mesh *to,
                            const tsl_mesh_between_options *options, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    tsl_pose pose = from->pose;
    const tsl_vec3 *positions = from->positions;
    if (options->fraction > 0 && same_faces(from, to)) {
        pose.origin = mix_origins(pose.origin, to->pose.origin, options->fraction);
        pose.rotation = quat_nlerp(pose.rotation, to->pose.rotation, (float)options->fraction);
        positions = mix(scope, positions, to->positions, (float)options->fraction);
    }
    TSL_TRY(context->status);
    const tsl_mesh *like = options->rest && same_faces(from, options->rest) ? options->rest : from;
    tsl_mesh *mesh = tsl_mesh_deformed(scope, like, positions, pose);
    return TSL_PUBLISH(context, out, mesh);
}

tsl_dvec3 tsl_far_anchor(tsl_dvec3 origin, const tsl_vec3 *positions, size_t count) {
    float distance = v3_length(d3_between((tsl_dvec3){0}, origin));
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; distance > 0 && i < count; i++) box = box_add(box, positions[i]);
    return distance > 0 && distance > FAR_SIZES * v3_largest(box_size(box)) ? origin
                                                                            : (tsl_dvec3){0};
}

const tsl_vec3 *tsl_positions_from(tsl_scope *scope, tsl_dvec3 anchor, tsl_dvec3 origin,
                                   const tsl_vec3 *positions, size_t count) {
    if (anchor.x == origin.x && anchor.y == origin.y && anchor.z == origin.z) return positions;
    tsl_vec3 *moved = TSL_NEW(scope, tsl_vec3, count);
    for (size_t i = 0; moved && i < count; i++)
        moved[i] = d3_between(anchor, d3_offset(origin, positions[i]));
    return moved;
}

const tsl_vec3 *tsl_world_positions(tsl_scope *scope, const tsl_strands *hair) {
    tsl_dvec3 far = tsl_far_anchor(hair->origin, hair->positions, hair->point_count);
    if (far.x != 0 || far.y != 0 || far.z != 0)
        tsl_warn(scope->context, "the hair is so far from the origin that this format rounds its "
                                 "points; .usda, .obj and .tousle keep them");
    return tsl_positions_from(scope, (tsl_dvec3){0}, hair->origin, hair->positions,
                              hair->point_count);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double *tsl_distinct_times(tsl_scope *scope, tsl_list times, double gap) {
    double *all = times.items;
    size_t count = 0;
    if (times.count) qsort(all, times.count, sizeof *all, ascending);
    // Adding zero drops the sign of -0, which qsort may put on either side of 0.
    for (size_t i = 0; i < times.count; i++)
        if (!count || all[i] > all[count - 1] + gap) all[count++] = all[i] + 0.0;
    return tsl_alloc_copy(scope, all, count, sizeof *all);
}
