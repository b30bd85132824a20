// Poses a wide group, such as a whole groom, to a sketch. Its control would run through the head,
// and turning strands about that swings them through the skull and through each other. So each
// strand flows from its own root along a copy of the sketch instead, and slides over the body.
//
// If the sketch rides on the roots, that shape is made at rest, so no strand changes its mind about
// which side of the head to pass. How a strand moves within its group is added after.
#include "motion/direct/sculpt_steps.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/strands/resample.h"

#include <string.h>

enum { BLOCK = 256, SAMPLES = 96 };

// Shares: of a group's length that its radius must pass for it to be wide, of its width that it
// loses by the tips, and of its own motion that a strand keeps.
static const float WIDE = 0.125f, TAPER = 0.5f, FLUTTER = 0.4f;

// Metres: over which a strand leaves its groomed direction, each way along it that its curl is
// averaged out, and by which it passes over the body.
static const float EASE = 0.04f, SMOOTH = 0.02f, VOLUME = 0.008f;

// Radii of its group by which a strand climbs, if the sketch points straight into its skin.
static const float CLIMB = 2;

// How strongly a strand that has far to swing stands off the scalp on the way.
static const float BULGE = 3;

// A sketch at even steps, in the hair's space, with the turn that it has made since its start.
typedef struct course {
    tsl_vec3 points[SAMPLES], start, gap; // its first direction, and the way across to the group
    tsl_quat turns[SAMPLES];
    tsl_vec3 over;              // across it, by the group's radius, towards the middle of its scalp
    float step, length, radius; // between its points; of the group's strands; of the group
    bool drawn;
} course;

typedef struct flowing {
    const tsl_strands *hair, *rest, *controls, *groomed, *laid;
    bool rides; // so the strands are laid at rest
    const tsl_sculpt_options *options;
    const uint32_t *group_of;
    const tsl_quat *turns; // of each group's roots
    const course *courses;
    const float *mask;
    tsl_vec3 *out;
} flowing;

static size_t first_free(const tsl_sculpt_options *options, size_t count) {
    return (size_t)(options->from * (float)(count - 1));
}

static float length_from(const tsl_vec3 *points, size_t first, size_t count) {
    float length = 0;
    for (size_t k = first + 1; k < count; k++) length += v3_distance(points[k - 1], points[k]);
    return length;
}

// From one unit vector to another, by way of `out` as far as they are opposed.
static tsl_vec3 swing(tsl_vec3 from, tsl_vec3 to, tsl_vec3 out, float share, float height) {
    float bulge = share * (1 - share) * (1 - v3_dot(from, to));
    return v3_unit(v3_madd(v3_lerp(from, to, share), out, height * bulge), to);
}

// A walk over a head, with a frame that turns as little as it can and stays level with the skull.
typedef struct walker {
    tsl_vec3 at; // from the head's centre
    tsl_quat turn;
} walker;

// Takes a step, and returns it as it would have been at the start of the walk.
static tsl_vec3 walk(walker *own, tsl_vec3 step) {
    tsl_vec3 level = quat_rotate(quat_inverse(own->turn), step), up = v3_unit(own->at, v3(0, 1, 0));
    own->at = v3_add(own->at, step);
    own->turn = quat_unit(quat_mul(quat_between(up, v3_unit(own->at, up)), own->turn));
    return level;
}

// Where a strand that starts `offset` from the sketch's first point is after `arc` metres. As far
// as the sketch points `against` its skin, it climbs over the head.
static tsl_vec3 flow_at(const course *way, tsl_vec3 offset, float against, float arc) {
    float index = (v3_dot(offset, way->start) + arc) / way->step;
    float held = clampf(index, 0, SAMPLES - 1), share = arc / way->length;
    size_t k = TSL_MIN((size_t)held, SAMPLES - 2);
    tsl_quat turn = quat_nlerp(way->turns[k], way->turns[k + 1], held - (float)k);
    tsl_vec3 aside = v3_scale(v3_sub(v3_reject(offset, way->start), way->gap),
                              1 - TAPER * smoothstepf(0, 1, share));
    aside = v3_madd(aside, way->over,
                    against * arc / (arc + 0.5f * way->radius + 1e-9f) *
                        (1 - TAPER * smoothstepf(0, 1, share)));
    aside = v3_madd(aside, way->start, (index - held) * way->step);
    return v3_madd(v3_add(tsl_polyline_at(way->points, SAMPLES, held), quat_rotate(turn, aside)),
                   way->gap, 1 - smoothstepf(0, 0.6f, share));
}

static const course *course_of(const flowing *job, size_t strand) {
    uint32_t group = job->group_of[strand];
    return group != TSL_NONE && job->courses[group].drawn ? &job->courses[group] : NULL;
}

static void flow_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const flowing *job = user;
    for (size_t i = begin; i < end; i++) {
        size_t at = job->hair->offsets[i], count = tsl_points_in(job->hair, i);
        const tsl_strands *hair = job->rides ? job->rest : job->hair;
        const tsl_vec3 *now = hair->positions + at, *rest = job->rest->positions + at;
        const course *way = course_of(job, i);
        tsl_vec3 *out = memcpy(job->out + at, now, count * sizeof *now);
        size_t first = first_free(job->options, count);
        if (!way || count < 2) continue;
        tsl_quat turn = job->rides ? TSL_IDENTITY : job->turns[job->group_of[i]];
        tsl_vec3 offset = v3_sub(now[first], way->points[0]), normal = quat_z(hair->base[i]);
        tsl_vec3 own = v3_unit(quat_rotate(turn, v3_sub(rest[first + 1], rest[first])), normal);
        float arc = 0, against = maxf(-v3_dot(way->start, normal), 0);
        tsl_vec3 before = flow_at(way, offset, against, 0);
        for (size_t k = first + 1; k < count; k++) {
            float length = v3_distance(now[k - 1], now[k]);
            tsl_vec3 next = flow_at(way, offset, against, arc += length);
            tsl_vec3 along = v3_unit(v3_sub(next, before), way->start);
            out[k] =
                v3_madd(out[k - 1], swing(own, along, normal, minf(arc / EASE, 1), 1.5f), length);
            before = next;
        }
    }
}

// How an edge differs from the groom's, beyond how its group does, as a share of its length.
static tsl_vec3 flutter(const flowing *job, size_t strand, size_t k, tsl_vec3 groomed) {
    size_t group = job->group_of[strand], stations = job->controls->most_points;
    const tsl_vec3 *now = job->hair->positions + job->hair->offsets[strand];
    size_t at =
        group * stations + (k - 1) * (stations - 1) / (tsl_points_in(job->hair, strand) - 1);
    const tsl_vec3 *mean = job->controls->positions + at, *was = job->groomed->positions + at;
    tsl_vec3 shared =
        v3_sub(v3_sub(mean[1], mean[0]), quat_rotate(job->turns[group], v3_sub(was[1], was[0])));
    float step = job->courses[group].length / ((1 - job->options->from) * (float)(stations - 1));
    tsl_vec3 own =
        v3_madd(v3_sub(v3_unit(v3_sub(now[k], now[k - 1]), groomed), groomed), shared, -1 / step);
    return v3_scale(own, FLUTTER / sqrtf(1 + v3_dot(own, own)));
}

// Gives the laid strands their curl and their motion, and swings each edge as far as the mask says.
// Edges are mixed as steps of a walk over the head, so that a strand goes round it and not through.
static void dress_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const flowing *job = user;
    for (size_t i = begin; i < end; i++) {
        size_t at = job->hair->offsets[i], count = tsl_points_in(job->hair, i);
        const tsl_vec3 *now = job->hair->positions + at, *rest = job->rest->positions + at;
        const tsl_vec3 *laid = job->laid->positions + at;
        tsl_vec3 *out = memcpy(job->out + at, now, count * sizeof *now);
        size_t first = first_free(job->options, count);
        if (!course_of(job, i) || count < 2) continue;
        tsl_quat carried = job->turns[job->group_of[i]], turn = carried;
        tsl_vec3 normal = quat_z(job->hair->base[i]);
        float steps = SMOOTH * (float)(count - 1) / maxf(length_from(rest, 0, count), 1e-9f);
        size_t reach = (size_t)minf(steps, (float)count);
        bool moved = false;
        tsl_vec3 centre = v3_madd(now[0], normal, -1.2f * course_of(job, i)->radius);
        walker from = {v3_sub(now[first], centre), TSL_IDENTITY}, to = from, mixed = from;
        tsl_vec3 up = v3_unit(from.at, normal);
        for (size_t k = first + 1; k < count; k++) {
            float amount = clampf(job->mask[at + k], 0, 1),
                  length = v3_distance(now[k - 1], now[k]);
            size_t span = TSL_MIN(reach, TSL_MIN(k - 1 - first, count - 1 - k));
            tsl_vec3 along = v3_unit(v3_sub(laid[k], laid[k - 1]), normal);
            if (job->rides) along = quat_rotate(carried, along);
            tsl_vec3 line = quat_rotate(turn, v3_sub(rest[k + span], rest[k - 1 - span]));
            turn = quat_unit(quat_mul(quat_between(v3_unit(line, along), along), turn));
            tsl_vec3 edge = v3_unit(v3_sub(rest[k], rest[k - 1]), normal);
            float free = smoothstepf(0.15f, 0.6f, (float)(k - first) / (float)(count - 1 - first));
            tsl_vec3 posed = v3_madd(quat_rotate(turn, edge),
                                     flutter(job, i, k, quat_rotate(carried, edge)), free);
            tsl_vec3 own = v3_unit(walk(&from, v3_sub(now[k], now[k - 1])), up);
            posed = v3_unit(walk(&to, v3_scale(v3_unit(posed, along), length)), up);
            walk(&mixed,
                 quat_rotate(mixed.turn, v3_scale(swing(own, posed, up, amount, BULGE), length)));
            if ((moved |= amount > 0)) out[k] = v3_add(centre, mixed.at);
        }
    }
}

static void chart(const flowing *job, size_t group, size_t strand, float *arc, course *way) {
    const tsl_strands *to = job->options->to;
    const tsl_strands *anchor = job->rides ? job->groomed : job->controls;
    size_t count = tsl_points_in(to, strand), cursor = 0, stations = job->controls->most_points;
    way->step = tsl_strand_arcs(to, strand, arc) / (SAMPLES - 1);
    way->drawn = way->step > 1e-9f && way->length > 1e-9f;
    for (size_t k = 0; k < SAMPLES; k++) {
        tsl_vec3 point = tsl_spline_at(to->positions + to->offsets[strand], count,
                                       tsl_index_at(arc, count, (float)k * way->step, &cursor));
        way->points[k] = v3_add(point, d3_between(anchor->origin, to->origin));
    }
    tsl_vec3 before = way->start = v3_unit(v3_sub(way->points[1], way->points[0]), v3(0, 1, 0));
    way->turns[0] = TSL_IDENTITY;
    for (size_t k = 1; k < SAMPLES; k++) {
        tsl_vec3 along =
            v3_unit(v3_sub(way->points[TSL_MIN(k + 1, SAMPLES - 1)], way->points[k - 1]), before);
        way->turns[k] = quat_mul(quat_between(before, along), way->turns[k - 1]), before = along;
    }
    tsl_vec3 middle = tsl_polyline_at(anchor->positions + group * stations, stations,
                                      job->options->from * (float)(stations - 1));
    way->over = v3_scale(v3_reject(quat_z(anchor->base[group]), way->start), CLIMB * way->radius);
    way->gap = v3_reject(v3_sub(middle, way->points[0]), way->start);
}

// Finds the mean free length of each group's strands at rest, and whether any group is wide.
static bool measure(const flowing *job, const tsl_groups *groups, course *courses) {
    size_t stations = job->groomed->most_points;
    bool wide = false;
    for (size_t g = 0; g < groups->count; g++) {
        tsl_vec3 middle = tsl_polyline_at(job->groomed->positions + g * stations, stations,
                                          job->options->from * (float)(stations - 1));
        double total = 0, length = 0, spread = 0;
        for (size_t m = groups->first[g]; m < groups->first[g + 1]; m++) {
            size_t i = groups->members[m], count = tsl_points_in(job->rest, i);
            const tsl_vec3 *points = job->rest->positions + job->rest->offsets[i];
            double weight = groups->weights ? groups->weights[i] : 1;
            double gap = v3_distance(
                tsl_polyline_at(points, count, job->options->from * (float)(count - 1)), middle);
            length += weight * length_from(points, first_free(job->options, count), count);
            total += weight, spread += weight * gap * gap;
        }
        courses[g].length = (float)(length / total);
        courses[g].radius = (float)sqrt(spread / total);
        wide |= courses[g].radius > WIDE * courses[g].length;
    }
    return wide;
}

// Groups that share one sketch are one group.
static tsl_groups pooled(tsl_scope *scope, const tsl_groups *groups, size_t count) {
    uint32_t *labels = TSL_NEW(scope, uint32_t, count);
    for (size_t i = 0; labels && i < count; i++) labels[i] = groups->of_strand[i] != TSL_NONE;
    tsl_groups all = labels ? tsl_groups_by(scope, labels, count) : (tsl_groups){0};
    all.weights = groups->weights;
    return all;
}

// The first collider at rest, if it is a mesh. That is the hair's body.
static const tsl_collider *const *at_rest(tsl_scope *scope, const tsl_collider *const *colliders) {
    const tsl_collider **list = TSL_ZEROED(scope, const tsl_collider *, 2);
    if (!list || !tsl_collider_count(colliders) || !colliders[0]->mesh) return NULL;
    tsl_collider *body = tsl_alloc_copy(scope, colliders[0], 1, sizeof *body);
    if ((list[0] = body)) body->mesh = body->rest;
    return list;
}

const tsl_strands *tsl_sculpt_flow(tsl_scope *scope, const tsl_strands *hair,
                                   const tsl_groups *chosen, const tsl_sculpt_options *options) {
    tsl_context *context = scope->context;
    const tsl_strands *to = options->to;
    if (tsl_attribute_find(to, "control")) return NULL;
    tsl_groups groups = to->count == 1 ? pooled(scope, chosen, hair->count) : *chosen;
    tsl_quat *turns = TSL_NEW(scope, tsl_quat, groups.count);
    course *courses = TSL_ZEROED(scope, course, groups.count);
    if (context->status) return NULL;
    size_t stations = tsl_average_points(hair);
    flowing job = {hair,
                   tsl_at_rest(hair),
                   tsl_average(scope, hair, &groups, stations, turns),
                   tsl_average(scope, tsl_at_rest(hair), &groups, stations, NULL),
                   .rides = options->space == TSL_ON_ROOTS && !to->rest,
                   .options = options,
                   .group_of = groups.of_strand,
                   .turns = turns,
                   .courses = courses};
    if (context->status || !measure(&job, &groups, courses)) return NULL;
    tsl_map by_id = tsl_map_new(scope, to->count);
    float *arc = TSL_NEW(scope, float, to->most_points);
    job.mask = tsl_field_sample(scope, options->which.mask, "mask", hair, TSL_PER_POINT);
    const tsl_strands *unlaid = job.rides ? job.rest : hair;
    tsl_strands *flowed = tsl_strands_edit(scope, unlaid), *dressed = tsl_strands_edit(scope, hair);
    const tsl_collider *const *colliders =
        job.rides ? at_rest(scope, options->colliders) : options->colliders;
    if (context->status) return NULL;
    for (uint32_t i = 0; i < to->count; i++) tsl_map_add(&by_id, to->ids[i], i);
    bool any = false;
    for (size_t g = 0; g < groups.count; g++) {
        uint32_t strand = to->count == 1 ? 0 : tsl_map_find(&by_id, groups.ids[g])->value;
        if (strand != TSL_NONE) chart(&job, g, strand, arc, &courses[g]), any = true;
    }
    job.out = flowed->positions;
    if (!any || tsl_parallel(context, hair->count, BLOCK, flow_block, &job)) return NULL;
    job.laid = tsl_sculpt_clear(scope, unlaid, flowed, colliders, VOLUME);
    job.out = dressed->positions;
    return !job.laid || tsl_parallel(context, hair->count, BLOCK, dress_block, &job) ? NULL
                                                                                     : dressed;
}
