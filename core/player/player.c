// The public face of shot.h. A player works on one frame at a time, with all the pool's threads.
#include "player/tousle_player.h"

#include "base/lock.h"
#include "base/threads.h"
#include "geometry/strands/thin.h"
#include "io/arrays.h"
#include "io/samples.h"
#include "player/shot.h"

#include <string.h>

_Static_assert((int)TSL_PLAYER_PER_POINT == TSL_PER_POINT && (int)TSL_PLAYER_INDEX == TSL_INDEX &&
                   sizeof(tsl_player_error) == TSL_MESSAGE_SIZE,
               "the player's header repeats these");

enum { KEPT = 3 };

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
    float *widths;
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
        slot--;
        TSL_SET(it->kept[slot].hair, NULL);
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
    tsl_attribute widths = tsl_strands_widths(scope, hair);
    TSL_SET(it->widths, widths.data);
    tsl_player_array *next = it->arrays;
    *next++ = (tsl_player_array){"position", TSL_PER_POINT, TSL_POINT, 3, hair->positions};
    *next++ = (tsl_player_array){"id", TSL_PER_STRAND, TSL_INDEX, 1, hair->ids};
    *next++ = (tsl_player_array){"width", widths.domain, TSL_LENGTH, 1, widths.data};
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

int tsl_player_copy(const tsl_player_frame *facts, const char *name, int domain,
                    const double *transform, void *out, size_t size, tsl_player_error *error) {
    tsl_context context = {0};
    const tsl_player_array *array = tsl_player_find(facts, name);
    size_t needed = (domain ? facts->points : facts->strands) * 4 * (array ? array->components : 0);
    if (!array) tsl_fail(&context, TSL_INVALID, "the hair has no array '%s'", name);
    if (size != needed)
        tsl_fail(&context, TSL_INVALID, "'%s' takes %zu bytes, not %zu", name, needed, size);
    if (!succeeded(&context, error) || !array) return 0;
    const tsl_attribute from = {"", array->domain, array->meaning, array->components,
                                (void *)array->data};
    return !tsl_attribute_copy(&context, ((const frame *)facts)->hair, &from, domain != 0,
                               (const tsl_affine *)transform, out);
}

void tsl_player_bounds(const tsl_player_frame *facts, double box[6]) {
    const tsl_player_array *widths = tsl_player_find(facts, "width");
    tsl_box all = tsl_range_of(facts->arrays[0].data, 3 * facts->points);
    float half = v3_largest(tsl_range_of(widths->data, tsl_block_size(widths->data) / 4).max) / 2;
    for (int i = 0; i < 6; i++) {
        double edge =
            i < 3 ? v3_axis(all.min, i) - fabsf(half) : v3_axis(all.max, i - 3) + fabsf(half);
        box[i] = facts->origin[i % 3] + (facts->points ? edge : 0);
    }
}

void tsl_player_set_threads(int count) { tsl_set_threads(count); }
