// Checking a reader's lists and making a rig of them.
#include "geometry/rig/rig.h"

#include "base/sort.h"
#include "base/text.h"

#include <string.h>

#define EACH_LIST(DO)               \
    DO(joints, tsl_joint)           \
    DO(bones, tsl_bone)             \
    DO(influences, tsl_skin_weight) \
    DO(deltas, tsl_morph_shift)     \
    DO(clips, tsl_clip)             \
    DO(cameras, tsl_rig_camera)     \
    DO(colors, tsl_color)           \
    DO(materials, tsl_material)     \
    DO(morph_names, tsl_morph_name) \
    DO(pictures, char)              \
    DO(tracks, tsl_track) DO(keys, tsl_keyframe) DO(points, tsl_dvec3) DO(morphs, double)

static void rig_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_rig *rig = value;
#define VISIT(list, type) visit(rig->lists.list.items, user);
    EACH_LIST(VISIT)
    visit(rig->mesh, user);
    visit(rig->retarget, user);
}

static tsl_status damaged(tsl_context *context, const char *what, size_t index) {
    return tsl_fail(context, TSL_INVALID, "%s %zu is damaged; repair it and export again", what,
                    index + 1);
}

static void clean_name(char *name, size_t size) {
    char clean[sizeof(tsl_material)] = "";
    tsl_clean_text(clean, size, name, strnlen(name, size));
    memcpy(name, clean, size);
}

static tsl_status check_skin(tsl_context *context, const tsl_rig_lists *lists) {
    if (lists->joints.count > TSL_MAX_JOINTS)
        return tsl_fail(context, TSL_INVALID, "has more than %d joints", TSL_MAX_JOINTS);
    for (size_t i = 0; i < lists->joints.count; i++) {
        const tsl_joint *joint = TSL_ITEMS(lists->joints, tsl_joint) + i;
        if ((joint->parent >= i && joint->parent != TSL_NONE) || !tsl_affine_finite(&joint->local))
            return damaged(context, "joint", i);
    }
    for (size_t i = 0; i < lists->bones.count; i++) {
        const tsl_bone *bone = TSL_ITEMS(lists->bones, tsl_bone) + i;
        if (bone->joint >= lists->joints.count || !tsl_affine_finite(&bone->inverse_bind) ||
            (bone->rests_on >= lists->joints.count && bone->rests_on != TSL_NONE))
            return damaged(context, "bone", i);
    }
    for (size_t i = 0; i < lists->influences.count; i++) {
        const tsl_skin_weight *it = TSL_ITEMS(lists->influences, tsl_skin_weight) + i;
        if (it->vertex >= lists->points.count || it->bone >= lists->bones.count ||
            !(it->weight > 0 && it->weight < 1e12))
            return damaged(context, "the skin weight of vertex", it->vertex);
    }
    for (size_t i = 0; i < lists->deltas.count; i++) {
        const tsl_morph_shift *it = TSL_ITEMS(lists->deltas, tsl_morph_shift) + i;
        if (it->vertex >= lists->points.count || it->morph >= lists->morphs.count ||
            !v3_finite(it->shift))
            return damaged(context, "morph target", it->morph);
    }
    for (size_t i = 0; i < lists->cameras.count; i++) {
        const tsl_rig_camera *it = TSL_ITEMS(lists->cameras, tsl_rig_camera) + i;
        if (it->joint >= lists->joints.count || it->lens >= lists->morphs.count ||
            (it->target >= lists->joints.count && it->target != TSL_NONE))
            return damaged(context, "camera", i);
    }
    return context->status;
}

static tsl_status check_clips(tsl_context *context, const tsl_rig_lists *lists) {
    for (size_t i = 0; i < lists->clips.count; i++) {
        const tsl_clip *clip = TSL_ITEMS(lists->clips, tsl_clip) + i;
        if (!isfinite(clip->start + clip->duration) || clip->duration < 0)
            return damaged(context, "clip", i);
    }
    for (size_t i = 0; i < lists->tracks.count; i++) {
        const tsl_track *track = TSL_ITEMS(lists->tracks, tsl_track) + i;
        size_t targets = track->kind == TSL_MORPH ? lists->morphs.count : lists->joints.count;
        size_t keys = (size_t)track->count * (track->interpolation == TSL_KEYS_CUBIC ? 3 : 1);
        if (track->clip >= lists->clips.count || track->kind > TSL_MORPH || !track->count ||
            track->target >= targets || track->first + keys > lists->keys.count)
            return damaged(context, "clip", track->clip);
        const tsl_keyframe *key = TSL_ITEMS(lists->keys, tsl_keyframe) + track->first;
        for (size_t k = 0; k < keys; k++, key++)
            if (!isfinite(key->time + key->value[0] + key->value[1] + key->value[2] +
                          key->value[3]) ||
                (k % track->count && key->time < key[-1].time))
                return damaged(context, "a key of clip", track->clip);
    }
    return context->status;
}

static void normalise_weights(tsl_scope *scope, tsl_rig_lists *lists) {
    tsl_skin_weight *influences = lists->influences.items;
    double *sums = TSL_ZEROED(scope, double, lists->points.count);
    for (size_t i = 0; sums && i < lists->influences.count; i++)
        sums[influences[i].vertex] += influences[i].weight;
    for (size_t i = 0; sums && i < lists->influences.count; i++)
        influences[i].weight /= sums[influences[i].vertex];
}

// A joint that holds a mesh in its bind pose rests where it was bound, and its children follow.
static void find_rest(tsl_scope *scope, tsl_rig *rig) {
    tsl_joint *joints = rig->lists.joints.items;
    const tsl_affine *world = tsl_rig_joints(scope, rig, TSL_NONE, 0);
    bool *bound = TSL_ZEROED(scope, bool, rig->lists.joints.count);
    if (!bound) return;
    for (size_t i = 0; i < rig->lists.bones.count; i++) {
        const tsl_bone *bone = TSL_ITEMS(rig->lists.bones, tsl_bone) + i;
        if (bone->rests_on == TSL_NONE || bound[bone->joint]) continue;
        tsl_affine bind = tsl_affine_inverse(&bone->inverse_bind);
        joints[bone->joint].rest = tsl_affine_mul(&world[bone->rests_on], &bind);
        bound[bone->joint] = true;
    }
    for (size_t i = 0; i < rig->lists.joints.count; i++)
        if (!bound[i])
            joints[i].rest = joints[i].parent == TSL_NONE
                                 ? joints[i].local
                                 : tsl_affine_mul(&joints[joints[i].parent].rest, &joints[i].local);
}

tsl_status tsl_rig_build(tsl_context *context, const tsl_rig_lists *lists,
                         const tsl_mesh_draft *faces, tsl_rig **out) {
    TSL_TRY(check_skin(context, lists));
    TSL_TRY(check_clips(context, lists));
    TSL_SCOPE(scope, context);
    tsl_rig *rig = tsl_alloc_value(scope, sizeof *rig, rig_children);
    TSL_TRY(context->status);
#define COPY(list, type)                       \
    rig->lists.list.count = lists->list.count; \
    TSL_SET(rig->lists.list.items,             \
            tsl_alloc_copy(scope, lists->list.items, lists->list.count, sizeof(type)));
    EACH_LIST(COPY)
    TSL_TRY(context->status);
    for (size_t i = 0; i < lists->joints.count; i++) {
        tsl_joint *joint = TSL_ITEMS(rig->lists.joints, tsl_joint) + i;
        clean_name(joint->name, sizeof joint->name);
        clean_name(joint->role, sizeof joint->role);
        if (quat_dot(joint->parts.rotation, joint->parts.rotation) == 0)
            joint->parts = tsl_transform_of(&joint->local);
    }
    for (size_t i = 0; i < lists->clips.count; i++)
        clean_name(TSL_ITEMS(rig->lists.clips, tsl_clip)[i].name, TSL_RIG_NAME_SIZE);
    for (size_t i = 0; i < lists->materials.count; i++) {
        tsl_material *material = TSL_ITEMS(rig->lists.materials, tsl_material) + i;
        clean_name(material->name, sizeof material->name);
        clean_name(material->picture, sizeof material->picture);
    }
    for (size_t i = 0; i < lists->morph_names.count; i++)
        clean_name(TSL_ITEMS(rig->lists.morph_names, tsl_morph_name)[i].name, TSL_RIG_NAME_SIZE);
    normalise_weights(scope, &rig->lists);
    find_rest(scope, rig);
    if (faces && !context->status) {
        tsl_mesh_draft draft = *faces;
        draft.positions =
            (tsl_list){tsl_rig_points(scope, rig, NULL, TSL_NONE, 0), lists->points.count};
        TSL_TRY(context->status);
        TSL_TRY(tsl_mesh_build(context, &draft, (tsl_mesh **)&rig->mesh));
    }
    return TSL_PUBLISH(context, out, rig);
}

static uint64_t mark(const void *bytes, size_t size, uint64_t salt) {
    tsl_digest digest = {0, salt};
    tsl_digest_add(&digest, bytes, size);
    return digest.low;
}

// Influences and deltas both start with their vertex. Keeps those of the vertices that stay.
static void renumber(tsl_list *list, size_t size, const uint32_t *numbers, const uint32_t *firsts) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        uint32_t *item = (uint32_t *)((char *)list->items + i * size);
        if (firsts[numbers[*item]] != *item) continue;
        *item = numbers[*item];
        memmove((char *)list->items + kept++ * size, item, size);
    }
    list->count = kept;
}

void tsl_rig_weld(tsl_scope *scope, tsl_rig_lists *lists, tsl_mesh_draft *faces) {
    size_t count = lists->points.count;
    uint64_t *marks = TSL_NEW(scope, uint64_t, count);
    uint32_t *numbers = TSL_NEW(scope, uint32_t, count), *firsts = TSL_NEW(scope, uint32_t, count);
    tsl_map seen = tsl_map_new(scope, count);
    if (check_skin(scope->context, lists)) return;
    tsl_dvec3 *points = lists->points.items;
    for (size_t i = 0; i < count; i++) marks[i] = mark(&points[i], sizeof *points, 0);
    for (size_t i = 0; i < lists->influences.count; i++) {
        const tsl_skin_weight *it = TSL_ITEMS(lists->influences, tsl_skin_weight) + i;
        uint32_t joint = TSL_ITEMS(lists->bones, tsl_bone)[it->bone].joint;
        marks[it->vertex] += mark(&it->weight, sizeof it->weight, joint);
    }
    for (size_t i = 0; i < lists->deltas.count; i++) {
        const tsl_morph_shift *it = TSL_ITEMS(lists->deltas, tsl_morph_shift) + i;
        marks[it->vertex] += mark(&it->shift, sizeof it->shift, it->morph);
    }
    tsl_color *colors = lists->colors.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = tsl_map_add(&seen, marks[i], kept);
        if (numbers[i] != kept) continue;
        firsts[kept] = i;
        if (kept < lists->colors.count)
            colors[kept] = i < lists->colors.count ? colors[i] : TSL_WHITE;
        points[kept++] = points[i];
    }
    lists->points.count = kept;
    renumber(&lists->influences, sizeof(tsl_skin_weight), numbers, firsts);
    renumber(&lists->deltas, sizeof(tsl_morph_shift), numbers, firsts);
    uint32_t *corners = faces->corners.items;
    for (size_t i = 0; i < faces->corners.count; i++)
        if (corners[i] < count) corners[i] = numbers[corners[i]];
}
