// The public face of shot.h. A player works on one frame at a time, with all the pool's threads.
#include "player/tousle_player.h"

#include "base/lock.h"
#include "base/threads.h"
#include "io/samples.h"
#include "player/shot.h"

#include <string.h>

_Static_assert((int)TSL_PLAYER_PER_POINT == TSL_PER_POINT && (int)TSL_PLAYER_INDEX == TSL_INDEX &&
                   sizeof(tsl_player_error) == TSL_MESSAGE_SIZE,
               "the player's header repeats these");

enum { KEPT = 3, BLOCK = 1024 };

typedef struct player {
    tsl_player facts;
    tsl_lock lock;
    tsl_archive *archive;
    tsl_shot *shot;
    struct kept {
        tsl_moment when;
        tsl_strands *hair;
    } kept[KEPT]; // the latest first
} player;

typedef struct frame {
    tsl_player_frame facts;
    const tsl_strands *hair;
    float *widths; // of hair that has none of its own
    tsl_player_array arrays[TSL_MAX_ATTRIBUTES + 3];
} frame;

static void player_children(const void *value, tsl_visitor *visit, void *user) {
    const player *it = value;
    visit(it->archive, user), visit(it->shot, user);
    for (int i = 0; i < KEPT; i++) visit(it->kept[i].hair, user);
}

static void frame_children(const void *value, tsl_visitor *visit, void *user) {
    visit(((const frame *)value)->hair, user), visit(((const frame *)value)->widths, user);
}

static bool succeeded(const tsl_context *context, tsl_player_error *error) {
    if (context->status && error) memcpy(error->message, context->message, sizeof error->message);
    return !context->status;
}

const tsl_player *tsl_player_open(const char *path, double share, tsl_player_error *error) {
    tsl_context context = {0};
    TSL_SCOPE(scope, &context);
    if (!(share > 0 && share <= 1))
        tsl_fail(&context, TSL_INVALID, "the share must be above 0 and at most 1, not %g", share);
    player *it = tsl_alloc_value(scope, sizeof *it, player_children);
    if (it && !tsl_archive_open(&context, path ? path : "", &it->archive))
        tsl_shot_new(&context, it->archive, NULL, share, &it->shot);
    if (!succeeded(&context, error) || !it) return NULL;
    const tsl_shot_track *value = it->shot->tracks + TSL_VALUE_TRACK;
    tsl_strands *rest = NULL;
    tsl_shot_hair(&context, it->shot, it->archive, NULL, &rest);
    if (!tsl_hold(scope, rest)) return succeeded(&context, error), NULL;
    it->facts = (tsl_player){rest->count,          rest->point_count, it->shot->fps,
                             it->shot->time_count, it->shot->times,   value->samples != NULL};
    tsl_lock_start(&it->lock);
    return tsl_retain(it);
}

void tsl_player_close(const tsl_player *facts) {
    if (facts) tsl_lock_end(&((player *)facts)->lock);
    tsl_release(facts);
    tsl_memory_trim();
}

static const tsl_strands *hair_at(tsl_scope *scope, player *it, tsl_moment when) {
    size_t slot = 0;
    while (slot < KEPT && !(it->kept[slot].hair && it->kept[slot].when.index == when.index &&
                            it->kept[slot].when.fraction == when.fraction))
        slot++;
    if (slot == KEPT) {
        TSL_SET(it->kept[--slot].hair, NULL);
        it->kept[slot].when = when;
        tsl_shot_hair(scope->context, it->shot, it->archive, &when, &it->kept[slot].hair);
    }
    struct kept found = it->kept[slot];
    memmove(it->kept + 1, it->kept, slot * sizeof found);
    it->kept[0] = found;
    return tsl_hold(scope, tsl_retain(found.hair));
}

// A sample takes its velocity from the samples on both sides, and a time between two from the
// further of them, since rounding would swamp the step to the nearer.
static const tsl_strands *moving_at(tsl_scope *scope, player *it, double seconds) {
    tsl_moment when = tsl_shot_moment(it->shot, seconds);
    const double *times = it->shot->times;
    size_t count = it->shot->time_count, earlier = when.index - (when.fraction == 0);
    bool inside = count > 1 && seconds > times[0] - 1e-9 && seconds < times[count - 1] + 1e-9;
    if (inside && when.fraction == 0) seconds = times[when.index];
    tsl_velocity_options near = {0};
    if (inside && (when.fraction >= 0.5 || (when.fraction == 0 && when.index > 0)))
        near.before = hair_at(scope, it, (tsl_moment){earlier}),
        near.since = seconds - times[earlier];
    const tsl_strands *hair = hair_at(scope, it, when);
    if (inside && when.fraction < 0.5 && when.index + 1 < count) {
        near.after = hair_at(scope, it, (tsl_moment){when.index + 1});
        near.until = times[when.index + 1] - seconds;
    }
    tsl_strands *moving = NULL;
    if (!scope->context->status) tsl_strands_velocity(scope->context, hair, &near, &moving);
    return tsl_hold(scope, moving);
}

static const frame *describe(tsl_scope *scope, const tsl_strands *hair) {
    static const char *const left_out[] = {"position", "id", "width", "root_triangle",
                                           "root_coords"};
    frame *it = tsl_alloc_value(scope, sizeof *it, frame_children);
    if (!it) return NULL;
    TSL_SET(it->hair, hair);
    tsl_reader width = tsl_width_reader(hair);
    if (!width.per_point && !width.per_strand) {
        TSL_SET(it->widths, TSL_NEW(scope, float, hair->count));
        for (size_t i = 0; it->widths && i < hair->count; i++) it->widths[i] = *width.data;
    }
    tsl_player_array *next = it->arrays;
    *next++ = (tsl_player_array){"position", TSL_PER_POINT, TSL_POINT, 3, hair->positions};
    *next++ = (tsl_player_array){"id", TSL_PER_STRAND, TSL_INDEX, 1, hair->ids};
    *next++ = (tsl_player_array){"width", width.per_point > 0, TSL_LENGTH, 1,
                                 it->widths ? it->widths : width.data};
    for (size_t a = 0; a < hair->attribute_count; a++) {
        const tsl_attribute *own = hair->attributes + a;
        bool shown = true;
        for (size_t i = 0; i < TSL_COUNT(left_out); i++)
            shown &= strcmp(own->name, left_out[i]) != 0;
        if (shown)
            *next++ = (tsl_player_array){own->name, own->domain, own->meaning, own->components,
                                         own->data};
    }
    it->facts = (tsl_player_frame){hair->count,
                                   hair->point_count,
                                   hair->offsets,
                                   {hair->origin.x, hair->origin.y, hair->origin.z},
                                   (size_t)(next - it->arrays),
                                   it->arrays};
    return it;
}

const tsl_player_frame *tsl_player_at(const tsl_player *facts, double seconds, int flags,
                                      tsl_player_error *error) {
    tsl_context context = {0};
    TSL_SCOPE(scope, &context);
    player *it = (player *)facts;
    if (isnan(seconds)) tsl_fail(&context, TSL_INVALID, "the time is not a number");
    tsl_strands *rest = NULL;
    tsl_lock_take(&it->lock);
    if (flags & TSL_PLAYER_REST) tsl_shot_hair(&context, it->shot, it->archive, NULL, &rest);
    const tsl_strands *hair = flags & TSL_PLAYER_REST ? tsl_hold(scope, rest)
                              : flags & TSL_PLAYER_VELOCITY
                                  ? moving_at(scope, it, seconds)
                                  : hair_at(scope, it, tsl_shot_moment(it->shot, seconds));
    tsl_lock_give(&it->lock);
    const frame *made = describe(scope, hair);
    return succeeded(&context, error) ? tsl_retain(made) : NULL;
}

void tsl_player_release(const tsl_player_frame *facts) { tsl_release(facts); }

const tsl_player_array *tsl_player_find(const tsl_player_frame *facts, const char *name) {
    for (size_t i = 0; i < facts->array_count; i++)
        if (strcmp(facts->arrays[i].name, name) == 0) return facts->arrays + i;
    return NULL;
}

typedef struct copying {
    const uint32_t *offsets, *from;
    size_t components;
    bool from_points, to_points, mapped;
    tsl_affine map;
    float scale;
    uint32_t *to;
} copying;

static void copy_strands(tsl_context *context, void *user, size_t begin, size_t end) {
    const copying job = *(const copying *)user;
    size_t size = job.components, first = job.to_points ? job.offsets[begin] : begin,
           last = job.to_points ? job.offsets[end] : end;
    const uint32_t *from = job.from;
    for (size_t i = begin, k = first; job.from_points != job.to_points && k < last; k++) {
        i = job.to_points ? i + (k == job.offsets[i + 1]) : job.offsets[k];
        for (size_t c = 0; c < size; c++) job.to[k * size + c] = job.from[i * size + c];
        from = job.to;
    }
    if (job.mapped) {
        for (size_t k = first; k < last; k++) {
            tsl_vec3 p = ((const tsl_vec3 *)from)[k];
            tsl_dvec3 q = tsl_affine_point(&job.map, (tsl_dvec3){p.x, p.y, p.z});
            ((tsl_vec3 *)job.to)[k] = v3((float)q.x, (float)q.y, (float)q.z);
        }
    } else if (job.scale != 1) {
        for (size_t k = first * size; k < last * size; k++)
            ((float *)job.to)[k] = ((const float *)from)[k] * job.scale;
    } else if (from != job.to) {
        memcpy(job.to + first * size, from + first * size, (last - first) * size * 4);
    }
}

int tsl_player_copy(const tsl_player_frame *facts, const char *name, int domain,
                    const double *transform, void *out, size_t size, tsl_player_error *error) {
    tsl_context context = {0};
    const tsl_player_array *array = tsl_player_find(facts, name);
    size_t needed = (domain ? facts->points : facts->strands) * 4 * (array ? array->components : 0);
    if (!array) tsl_fail(&context, TSL_INVALID, "the hair has no array '%s'", name);
    if (size != needed)
        tsl_fail(&context, TSL_INVALID, "'%s' takes %zu bytes, not %zu", name, needed, size);
    if (!succeeded(&context, error) || !array) return 0;
    copying job = {facts->offsets, array->data, (size_t)array->components,
                   array->domain,  domain,      .map = TSL_AFFINE_IDENTITY,
                   .to = out};
    if (transform) memcpy(&job.map, transform, sizeof job.map);
    job.scale = array->meaning == TSL_LENGTH ? (float)tsl_affine_scale(&job.map) : 1;
    job.mapped = array->meaning == TSL_POINT || (transform && array->meaning == TSL_VECTOR);
    tsl_dvec3 shift = {0};
    if (array->meaning == TSL_POINT)
        shift = tsl_affine_point(&job.map, ((const frame *)facts)->hair->origin);
    job.map.m[0][3] = shift.x, job.map.m[1][3] = shift.y, job.map.m[2][3] = shift.z;
    return !tsl_parallel(&context, facts->strands, BLOCK, copy_strands, &job);
}

void tsl_player_bounds(const tsl_player_frame *facts, double box[6]) {
    const tsl_strands *hair = ((const frame *)facts)->hair;
    tsl_box all = tsl_strands_extent(hair);
    for (int i = 0; i < 6; i++)
        box[i] =
            facts->origin[i % 3] + (hair->count ? v3_axis(i < 3 ? all.min : all.max, i % 3) : 0);
}

void tsl_player_set_threads(int count) { tsl_set_threads(count); }
