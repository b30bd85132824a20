// Runs assimp on an FBX file, and makes a rig of the records that it sends back.
#include "base/platform.h"
#include "base/text.h"
#include "base/threads.h"
#include "io/scene/fbx_extras.h"
#include "io/scene/records.h"

#include <stdlib.h>
#include <string.h>

// What assimp may spend: a fixed allowance, and more for each megabyte of the file.
enum { SECONDS = 30, SECONDS_PER_MB = 2, MEGABYTES = 2048, MEGABYTES_PER_MB = 200 };

static const char EXPORT_AGAIN[] = "copy or export it again";

void tsl_fbx_serve(char **arguments) { tsl_os_serve_isolated(arguments, tsl_assimp_describe); }

static void gather(tsl_scope *scope, const tsl_process *child, double seconds, tsl_list *records) {
    enum { CHUNK = 1 << 16 };
    for (double deadline = tsl_clock() + seconds; !tsl_check(scope->context);) {
        if (tsl_clock() > deadline)
            tsl_fail(scope->context, TSL_INVALID, "was still being read after %.0f s; %s", seconds,
                     EXPORT_AGAIN);
        if (tsl_os_poll(&child, 1, 0.05) < 0) continue;
        char *room = tsl_list_add(scope, records, CHUNK, 1);
        if (!room) return;
        size_t got = tsl_os_receive(child, room, CHUNK);
        records->count -= CHUNK - got;
        if (!got) return;
    }
}

static tsl_status run_assimp(tsl_scope *scope, const char *bytes, size_t size, tsl_list *records) {
    TSL_TRY(tsl_assimp_load(scope->context));
    double megabytes = (double)size / 1e6, seconds = SECONDS + SECONDS_PER_MB * megabytes;
    tsl_process child;
    int error = tsl_os_isolate(&child, tsl_assimp_describe, bytes, size,
                               MEGABYTES + MEGABYTES_PER_MB * megabytes, seconds + 2);
    if (error) return tsl_fail(scope->context, TSL_IO, "cannot be read: %s", tsl_os_error(error));
    gather(scope, &child, seconds, records);
    tsl_os_wait(&child, TSL_KILL);
    return scope->context->status;
}

typedef struct scene {
    tsl_rig_lists rig;
    tsl_mesh_draft faces;
    uint32_t labels[TSL_LABEL_KINDS];
    bool any_uv;
    tsl_end_record end;
} scene;

static void take_part(tsl_scope *scope, scene *it, const tsl_part_record *part) {
    it->any_uv |= part->has_uvs != 0;
    for (tsl_label_kind kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        size_t length = strnlen(part->names[kind], sizeof part->names[kind]);
        it->labels[kind] =
            length ? tsl_draft_name(scope, &it->faces, kind, part->names[kind], length) : TSL_NONE;
    }
}

static void take_corner(tsl_scope *scope, scene *it, const tsl_corner_record *corner) {
    TSL_PUSH(scope, &it->faces.corners, uint32_t, corner->vertex);
    TSL_PUSH(scope, &it->faces.uvs, tsl_vec2, corner->uv);
    if (corner->has_color && corner->vertex < it->rig.points.count)
        tsl_color_set(scope, &it->rig.colors, corner->vertex, corner->color);
    if (corner->ends_face) tsl_draft_face(scope, &it->faces, it->labels);
}

// Returns whether the records came to their end.
static bool take_records(tsl_scope *scope, const tsl_list *records, scene *it) {
    static const size_t sizes[TSL_RECORD_KINDS] = {
        sizeof(tsl_joint),       sizeof(tsl_bone),          sizeof(tsl_skin_weight),
        sizeof(tsl_morph_shift), sizeof(tsl_clip),          sizeof(tsl_track),
        sizeof(tsl_keyframe),    sizeof(tsl_dvec3),         sizeof(double),
        sizeof(tsl_rig_camera),  sizeof(tsl_morph_name),    sizeof(tsl_material),
        sizeof(tsl_part_record), sizeof(tsl_corner_record), sizeof(tsl_end_record)};
    tsl_rig_lists *rig = &it->rig;
    tsl_list *lists[] = {&rig->joints, &rig->bones,   &rig->influences,  &rig->deltas,
                         &rig->clips,  &rig->tracks,  &rig->keys,        &rig->points,
                         &rig->morphs, &rig->cameras, &rig->morph_names, &rig->materials};
    const unsigned char *bytes = records->items;
    for (size_t at = 0; at < records->count;) {
        size_t kind = bytes[at++];
        if (kind >= TSL_RECORD_KINDS || sizes[kind] > records->count - at) return false;
        union {
            tsl_part_record part;
            tsl_corner_record corner;
        } record;
        void *room = kind < TSL_COUNT(lists)  ? tsl_list_add(scope, lists[kind], 1, sizes[kind])
                     : kind == TSL_RECORD_END ? (void *)&it->end
                                              : &record;
        if (!room) return false;
        memcpy(room, bytes + at, sizes[kind]);
        at += sizes[kind];
        if (kind == TSL_RECORD_PART) take_part(scope, it, &record.part);
        if (kind == TSL_RECORD_CORNER) take_corner(scope, it, &record.corner);
        if (kind == TSL_RECORD_END) return true;
    }
    return false;
}

// assimp would make a scene of whatever came before a cut. Connections come after all objects, in
// braces in text; a binary file's top-level records each say where they end, and then one says 0.
static bool is_whole_fbx(const char *bytes, size_t size) {
    enum { VERSION_AT = 23, FIRST_RECORD = 27, WIDE_OFFSETS_FROM = 7500 };
    if (!tsl_fbx_is_binary(bytes, size)) {
        const char *links = tsl_find(bytes, size, "Connections:", 12);
        return links && memchr(links, '}', size - (size_t)(links - bytes));
    }
    uint32_t version = 0;
    if (size >= FIRST_RECORD) memcpy(&version, bytes + VERSION_AT, sizeof version);
    size_t width = version >= WIDE_OFFSETS_FROM ? 8 : 4;
    for (uint64_t at = FIRST_RECORD, end = 0; at < size && size - at >= width; at = end) {
        memcpy(&end, bytes + at, width);
        if (end <= at) return end == 0;
    }
    return false;
}

static tsl_status check_container(tsl_context *context, const char *bytes, size_t size) {
    if (!size) return tsl_fail(context, TSL_INVALID, "is empty; %s", EXPORT_AGAIN);
    if (size > INT32_MAX)
        return tsl_fail(context, TSL_INVALID, "is past the limit of 2 GiB for this format");
    if (!is_whole_fbx(bytes, size))
        return tsl_fail(context, TSL_INVALID, "is not FBX, or is cut short; %s", EXPORT_AGAIN);
    return TSL_OK;
}

static bool is_sound(tsl_convention it) {
    return it.unit >= 1e-9 && it.unit <= 1e6 && it.up && it.up >= -3 && it.up <= 3 && it.facing &&
           it.facing >= -3 && it.facing <= 3 && abs(it.up) != abs(it.facing);
}

tsl_status tsl_fbx_read(tsl_context *context, const char *bytes, size_t size,
                        tsl_convention *convention, tsl_rig **out) {
    TSL_SCOPE(scope, context);
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) bytes += 3, size -= 3;
    tsl_list records = {0};
    scene it = {0};
    char text[sizeof it.end.error];
    TSL_TRY(check_container(context, bytes, size));
    TSL_TRY(run_assimp(scope, bytes, size, &records));
    if (!take_records(scope, &records, &it))
        return tsl_fail(context, TSL_INVALID, "is damaged: assimp stopped while reading it; %s",
                        EXPORT_AGAIN);
    tsl_drop(scope, records.items);
    if (tsl_clean_text(text, sizeof text, it.end.error, strnlen(it.end.error, sizeof text)))
        return tsl_fail(context, TSL_INVALID, "cannot be read (%s); %s", text, EXPORT_AGAIN);
    if (it.end.unknown_binding)
        return tsl_fail(context, TSL_IO,
                        "cannot be read with this system's assimp, which binds skins in an unknown "
                        "way; export it as glTF");
    if (tsl_clean_text(text, sizeof text, it.end.ambiguous,
                       strnlen(it.end.ambiguous, TSL_RIG_NAME_SIZE)))
        tsl_warn(context, "several joints are named '%s', so the first stands for all; rename them",
                 text);
    if (!is_sound(it.end.convention))
        return tsl_fail(context, TSL_INVALID, "states an impossible unit or axis; %s",
                        EXPORT_AGAIN);
    *convention = it.end.convention;
    if (!it.any_uv) it.faces.uvs.count = 0;
    if (it.faces.ends.count) tsl_rig_weld(scope, &it.rig, &it.faces);
    for (size_t i = 0; i < it.rig.materials.count; i++) {
        tsl_material *own = TSL_ITEMS(it.rig.materials, tsl_material) + i;
        if (own->at > size || own->size > size - own->at) own->size = 0;
        if (own->size) it.rig.pictures = (tsl_list){(void *)bytes, size};
    }
    tsl_fbx_restore_clock(&it.rig, bytes, size);
    tsl_fbx_restore_cameras(&it.rig, bytes, size);
    return tsl_rig_build(context, &it.rig, it.faces.ends.count ? &it.faces : NULL, out);
}
