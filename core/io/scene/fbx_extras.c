#include "io/scene/fbx_extras.h"

#include "base/text.h"
#include "io/scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CAMERAS = 256 }; // each costs a few passes over the file
enum { BOTH_ANGLES, HORIZONTAL_ANGLE, VERTICAL_ANGLE, FOCAL_LENGTH }; // ApertureMode
enum { FIT_HORIZONTAL = 2, FIT_FILL, FIT_OVERSCAN };                  // GateFit

bool tsl_fbx_is_binary(const char *bytes, size_t size) {
    return size >= 18 && memcmp(bytes, "Kaydara FBX Binary", 18) == 0;
}

// The LocalStart property, which comes between the take's name and its LocalStop.
static double fbx_take_start(const char *bytes, size_t size, const char *name) {
    static const double TICKS_PER_SECOND = 46186158000;
    bool binary = tsl_fbx_is_binary(bytes, size);
    char marker[TSL_RIG_NAME_SIZE + 16];
    int length = binary ? snprintf(marker, sizeof marker, "%.127s%c\1AnimStack", name, 0)
                        : snprintf(marker, sizeof marker, "\"AnimStack::%.127s\"", name);
    const char *end = bytes + size, *at = tsl_find(bytes, size, marker, (size_t)length);
    uint32_t stored = 0; // binary strings follow their length, which tells "Run" from "Fast Run"
    while (binary && at && (memcpy(&stored, at - 4, 4), stored != (uint32_t)length))
        at = tsl_find(at + 1, (size_t)(end - at - 1), marker, (size_t)length);
    const char *stop = at ? tsl_find(at, TSL_MIN((size_t)(end - at), 1024), "LocalStop", 9) : NULL;
    at = stop ? tsl_find(at, (size_t)(stop - at), "LocalStart", 10) : NULL;
    int64_t ticks = 0;
    if (at && binary) {
        at = tsl_find(at, (size_t)(stop - at), "S\0\0\0\0L", 6);
        if (at && stop - at >= 14) memcpy(&ticks, at + 6, sizeof ticks);
    } else if (at) {
        for (int commas = 0; at < stop && commas < 4; at++) commas += *at == ',';
        ticks = at < stop ? strtoll(at, NULL, 10) : 0;
    }
    return (double)ticks / TICKS_PER_SECOND;
}

void tsl_fbx_restore_clock(tsl_rig_lists *rig, const char *bytes, size_t size) {
    tsl_clip *clips = rig->clips.items;
    for (size_t i = 0; i < rig->clips.count; i++)
        clips[i].start = fbx_take_start(bytes, size, clips[i].name);
    for (size_t i = 0; i < rig->tracks.count; i++) {
        const tsl_track *track = TSL_ITEMS(rig->tracks, tsl_track) + i;
        size_t end = TSL_MIN((size_t)track->first + track->count, rig->keys.count);
        for (size_t k = track->first; k < end && track->clip < rig->clips.count; k++)
            TSL_ITEMS(rig->keys, tsl_keyframe)[k].time += clips[track->clip].start;
    }
}

// The rest of the file from some place, which is NULL once a search has failed. In a binary file,
// each value follows a letter for its type, and each string its length.
typedef struct cursor {
    const char *at, *end;
    bool binary;
} cursor;

static cursor after(cursor from, const void *text, size_t size) {
    const char *found =
        from.at ? tsl_find(from.at, (size_t)(from.end - from.at), text, size) : NULL;
    from.at = found ? found + size : NULL;
    return from;
}

static cursor after_word(cursor from, const char *word) { return after(from, word, strlen(word)); }

static bool take(cursor *from, void *out, size_t size) {
    if (!from->at || (size_t)(from->end - from->at) < size) return from->at = NULL, false;
    if (out) memcpy(out, from->at, size);
    from->at += size;
    return true;
}

// The id that comes next. In text it is only read far enough to tell ids apart.
static int64_t take_id(cursor *from) {
    int64_t id = 0;
    if (from->binary) return take(from, NULL, 1), take(from, &id, sizeof id), id;
    while (from->at && from->at < from->end && strchr(":\", \t", *from->at)) from->at++;
    for (int k = 0; from->at && from->at < from->end && k < 20; k++, from->at++) {
        if (*from->at != '-' && (*from->at < '0' || *from->at > '9')) break;
        id = (int64_t)((uint64_t)id * 11 + (*from->at == '-' ? 10U : (unsigned)*from->at - '0'));
    }
    return id;
}

// Whether the string that comes next is `text`, or in a binary file starts with it and a zero.
static bool next_is(cursor from, const char *text) {
    uint32_t stored = 0;
    size_t length = strlen(text);
    if (from.binary)
        take(&from, NULL, 1), take(&from, &stored, sizeof stored);
    else
        from = after_word(from, "\"");
    const char *start = from.at;
    char next;
    return take(&from, NULL, length) && take(&from, &next, 1) && memcmp(start, text, length) == 0 &&
           (from.binary ? stored == length || !next : next == '"');
}

// Moves past the id of the next object of a kind, and returns that id.
static int64_t next_object(cursor *from, const char *kind) {
    char marker[32];
    snprintf(marker, sizeof marker, from->binary ? "%sL" : "%s:", kind);
    *from = after_word(*from, marker);
    if (from->at) from->at--;
    return take_id(from);
}

static bool names_model(cursor from, const char *name) {
    char text[TSL_RIG_NAME_SIZE + 8];
    snprintf(text, sizeof text, "%s%.127s", from.binary ? "" : "Model::", name);
    return next_is(from, text);
}

static cursor find_object(cursor from, const char *kind, int64_t id) {
    while (next_object(&from, kind) != id && from.at) {
    }
    return from;
}

// A number in the list of properties that comes next. It follows its name and three more strings.
static double property(cursor from, const char *name, double absent) {
    from = after_word(from, "Properties70");
    cursor next = after_word(from, "Properties70");
    if (next.at) from.end = next.at;
    char marker[40];
    int length = from.binary ? snprintf(marker, sizeof marker, "%c%c%c%c%s", (int)strlen(name), 0,
                                        0, 0, name)
                             : snprintf(marker, sizeof marker, "P: \"%s\",", name);
    from = after(from, marker, (size_t)length);
    uint32_t whole = 0;
    for (int i = 0; i < 3; i++)
        if (!from.binary)
            from = after_word(from, ",");
        else if (take(&from, NULL, 1) && take(&from, &whole, sizeof whole))
            take(&from, NULL, whole);
    char type = 0;
    if (!from.binary && from.at) {
        tsl_scanner text = {NULL, from.at, from.end};
        if (tsl_scan_more(&text)) tsl_scan_decimal(&text, &absent);
    } else if (take(&from, &type, 1) && type == 'D') {
        take(&from, &absent, sizeof absent);
    } else if (type == 'I' && take(&from, &whole, sizeof whole)) {
        absent = whole;
    }
    return absent;
}

// The vertical field of view of the picture. The film is in inches, and the lens in millimetres.
static double lens_of(cursor attribute, cursor defaults) {
#define SETTING(name, absent) property(attribute, name, property(defaults, name, absent))
    if (SETTING("CameraProjectionType", 0) != 0) return 0;
    double width = SETTING("FilmWidth", 0.816), height = SETTING("FilmHeight", 0.612);
    double mode = SETTING("ApertureMode", VERTICAL_ANGLE), fit = SETTING("GateFit", 0);
    double slope = 12.7 * height / SETTING("FocalLength", 34.89);
    if (mode != FOCAL_LENGTH) {
        double angle =
            mode == BOTH_ANGLES ? SETTING("FieldOfViewY", 40) : SETTING("FieldOfView", 25.115);
        if (!(angle > 0 && angle < 180)) return 0;
        slope = tsl_sin(angle * TSL_PI / 360) / tsl_cos(angle * TSL_PI / 360);
        if (mode == HORIZONTAL_ANGLE) slope *= height / width;
    }
    double wider = SETTING("AspectWidth", 320) / SETTING("AspectHeight", 200) * height / width;
    if (fit == FIT_HORIZONTAL || fit == (wider > 1 ? FIT_FILL : FIT_OVERSCAN)) slope /= wider;
    return isfinite(slope) ? 2 * tsl_atan2(slope, 1) : 0;
}

static uint32_t joint_of(const tsl_rig_lists *rig, cursor model) {
    for (uint32_t i = 0; model.at && i < rig->joints.count; i++)
        if (names_model(model, TSL_ITEMS(rig->joints, tsl_joint)[i].name)) return i;
    return TSL_NONE;
}

// Connections say which attribute holds a model's lens ("OO"), and which model it looks at ("OP").
static void restore_camera(tsl_rig_lists *rig, tsl_rig_camera *camera, cursor file) {
    cursor model = file;
    int64_t id;
    do id = next_object(&model, "Model");
    while (model.at && !names_model(model, TSL_ITEMS(rig->joints, tsl_joint)[camera->joint].name));
    double *lens = &TSL_ITEMS(rig->morphs, double)[camera->lens];
    for (cursor link = after_word(model, "Connections"); link.at;) {
        link = file.binary ? after(link, "S\2\0\0\0O", 6) : after_word(link, "\"O");
        char kind = 0;
        take(&link, &kind, 1);
        int64_t child = take_id(&link);
        if (take_id(&link) != id) continue;
        if (kind == 'P' && next_is(link, "LookAtProperty")) {
            camera->target = joint_of(rig, find_object(file, "Model", child));
        } else if (kind == 'O' && *lens == 0) {
            cursor attribute = find_object(file, "NodeAttribute", child);
            if (attribute.at) *lens = lens_of(attribute, after_word(file, "FbxCamera"));
        }
    }
}

void tsl_fbx_restore_cameras(tsl_rig_lists *rig, const char *bytes, size_t size) {
    cursor file = {bytes, bytes + size, tsl_fbx_is_binary(bytes, size)};
    for (size_t i = 0; i < TSL_MIN(rig->cameras.count, (size_t)MOST_CAMERAS); i++) {
        tsl_rig_camera *camera = TSL_ITEMS(rig->cameras, tsl_rig_camera) + i;
        if (camera->joint < rig->joints.count && camera->lens < rig->morphs.count)
            restore_camera(rig, camera, file);
    }
}
