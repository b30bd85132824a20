// The JSON manifest of a .tousle file.
#include "player/shot.h"

#include <cJSON.h>
#include <string.h>

enum { LONGEST_MANIFEST = 64 << 20, MOST_COLLIDERS = 4096 };

#define MEMBER cJSON_GetObjectItemCaseSensitive

static void require(tsl_scope *scope, bool holds) {
    if (!holds) tsl_pack_malformed(scope->context, "its manifest");
}

static bool is_text(const cJSON *json, const char *text) {
    return cJSON_IsString(json) && strcmp(json->valuestring, text) == 0;
}

// If it is absent, it is `usual`, which may be NAN to refuse that.
static double number(tsl_scope *scope, const cJSON *json, double usual, double least, double most) {
    double value = json ? cJSON_GetNumberValue(json) : usual;
    require(scope, value >= least && value <= most);
    return scope->context->status ? least : value;
}

// A block of a list's numbers, or NULL if it is absent.
static const double *numbers(tsl_scope *scope, const cJSON *list, double least, double most) {
    if (!list) return NULL;
    require(scope, cJSON_IsArray(list));
    double *all = TSL_NEW(scope, double, (size_t)cJSON_GetArraySize(list)), *next = all;
    for (const cJSON *item = list->child; all && item; item = item->next)
        *next++ = number(scope, item, NAN, least, most);
    return all;
}

static void keep_samples(tsl_scope *scope, const tsl_shot *shot, tsl_shot_track *track,
                         const double *samples, size_t each) {
    size_t count = tsl_block_size(samples) / sizeof(double) / each;
    require(scope, !samples || (shot->time_count && (count == 1 || count == shot->time_count)));
    TSL_SET(track->samples, samples);
}

static void read_track(tsl_scope *scope, const tsl_shot *shot, const cJSON *json, const char *type,
                       tsl_shot_track *track) {
    require(scope, is_text(MEMBER(json, "type"), type));
    track->chunk = (tsl_chunk)number(scope, MEMBER(json, "rest"), NAN, 1, 0x1p53);
    keep_samples(scope, shot, track, numbers(scope, MEMBER(json, "samples"), 1, 0x1p53), 1);
}

static void read_shape(tsl_scope *scope, const tsl_shot *shot, const cJSON *list,
                       tsl_shot_track *track) {
    static const struct form {
        const char *ends[2];
        int kind;
    } forms[] = {{{"center", "center"}, TSL_CAPSULE},
                 {{"from", "to"}, TSL_CAPSULE},
                 {{"point", "normal"}, TSL_PLANE}};
    const struct form *form = forms;
    while (form + 1 < forms + TSL_COUNT(forms) && !MEMBER(cJSON_GetArrayItem(list, 0), *form->ends))
        form++;
    track->kind = form->kind;
    double *all = TSL_NEW(scope, double, (size_t)cJSON_GetArraySize(list) * TSL_COLLIDER_NUMBERS),
           *next = all;
    for (const cJSON *sample = list ? list->child : NULL; all && sample; sample = sample->next) {
        for (int i = 0; i < 6; i++)
            *next++ = number(scope, cJSON_GetArrayItem(MEMBER(sample, form->ends[i / 3]), i % 3),
                             NAN, -1e13, 1e13);
        *next++ =
            number(scope, MEMBER(sample, "radius"), form->kind == TSL_PLANE ? 0 : NAN, 0, 1e4);
    }
    keep_samples(scope, shot, track, all, TSL_COLLIDER_NUMBERS);
}

// What is absent is as it was in version 1.
static void read_follow(tsl_scope *scope, tsl_shot *shot, const cJSON *json) {
    const cJSON *method = MEMBER(json, "method"), *split = MEMBER(json, "split");
    require(scope, !method || is_text(method, "chain") || is_text(method, "skin"));
    shot->binding.neighbours =
        (size_t)number(scope, MEMBER(json, "neighbours"), 4, 1, TSL_MAX_FOLLOWED);
    shot->binding.along_skin = cJSON_IsTrue(MEMBER(json, "along_skin"));
    shot->binding.method = is_text(method, "chain") ? TSL_CHAIN : TSL_SKIN;
    shot->follow.split = cJSON_IsFalse(split) ? 0 : (float)number(scope, split, 0.06, 1e-4, 1e30);
    shot->follow.margin = (float)number(scope, MEMBER(json, "margin"), 0.0005, 0, 0.1);
}

static void shot_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_shot *shot = value;
    visit(shot->times, user), visit(shot->following, user), visit(shot->roots, user);
    for (const tsl_shot_track *track = shot->tracks; track < shot->tracks + shot->track_count;
         track++)
        visit(track->rest, user), visit(track->samples, user), visit(track->shells, user);
}

static tsl_shot *read_shot(tsl_scope *scope, const cJSON *json) {
    const cJSON *tracks = MEMBER(json, "tracks"), *follow = MEMBER(json, "follow"),
                *colliders = MEMBER(json, "colliders"), *value = MEMBER(tracks, "value");
    size_t count = TSL_COLLIDER_TRACKS + (size_t)cJSON_GetArraySize(colliders);
    if (is_text(MEMBER(value, "type"), "mesh"))
        TSL_FAIL_MISSING(scope->context, "has no hair, only mesh");
    require(scope, count <= TSL_COLLIDER_TRACKS + MOST_COLLIDERS);
    tsl_shot *shot =
        tsl_alloc_value(scope, sizeof *shot + count * sizeof(tsl_shot_track), shot_children);
    if (!shot) return NULL;
    shot->fps = number(scope, MEMBER(json, "fps"), 0, 0, 1e5);
    TSL_SET(shot->times, numbers(scope, MEMBER(json, "times"), -1e13, 1e13));
    shot->time_count = tsl_block_size(shot->times) / sizeof(double);
    for (size_t i = 1; i < shot->time_count; i++)
        require(scope, shot->times[i] > shot->times[i - 1]);
    shot->track_count = TSL_COLLIDER_TRACKS;
    shot->attached = !follow && cJSON_IsTrue(MEMBER(json, "attach"));
    tsl_shot_track *own = shot->tracks;
    read_track(scope, shot, value, "hair", own + TSL_VALUE_TRACK);
    if (follow) read_follow(scope, shot, follow);
    if (follow) read_track(scope, shot, MEMBER(tracks, "guides"), "hair", own + TSL_GUIDES_TRACK);
    if (shot->attached || (own[TSL_GUIDES_TRACK].samples && MEMBER(tracks, "body")))
        read_track(scope, shot, MEMBER(tracks, "body"), "mesh", own + TSL_BODY_TRACK);
    if (MEMBER(tracks, "overlay"))
        read_track(scope, shot, MEMBER(tracks, "overlay"), "overlay", own + TSL_OVERLAY_TRACK);
    if (!follow || shot->binding.method != TSL_CHAIN || !colliders) return shot;
    for (const cJSON *entry = colliders->child; entry; entry = entry->next) {
        const char *name = cJSON_GetStringValue(MEMBER(entry, "track"));
        if (name)
            read_track(scope, shot, MEMBER(tracks, name), "mesh", own + shot->track_count++);
        else
            read_shape(scope, shot, MEMBER(entry, "samples"), own + shot->track_count++);
    }
    return shot;
}

tsl_shot *tsl_shot_parse(tsl_scope *scope, const char *manifest) {
    size_t size = tsl_block_size(manifest), values = 0;
    for (size_t i = 0; i < size; i++) values += manifest[i] == ',';
    require(scope, size <= LONGEST_MANIFEST);
    tsl_memory_expect(scope->context, (double)values * 2 * sizeof(cJSON));
    cJSON *json = scope->context->status ? NULL : cJSON_ParseWithLength(manifest, size);
    tsl_shot *shot = read_shot(scope, json);
    cJSON_Delete(json);
    return scope->context->status ? NULL : shot;
}
