#include "geometry/rig/retarget.h"

#include <string.h>

// Places are in the common space.
typedef struct link {
    uint32_t joint, source, parent;
    bool anchor;
    tsl_dvec3 rest;     // of the joint
    tsl_pose reference; // of its source
    tsl_quat align;     // turns the joint from its rest to stand as the reference does
} link;

typedef struct tsl_retarget {
    const tsl_rig *bound, *source;
    link *links;
    size_t count;
    uint32_t *link_of; // for each joint, or TSL_NONE
    tsl_retarget_options options;
} tsl_retarget;

static void retarget_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_retarget *it = value;
    visit(it->bound, user), visit(it->source, user);
    visit(it->links, user), visit(it->link_of, user);
}

static bool is_near(const tsl_affine *a, const tsl_affine *b, double tolerance) {
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 3; k++)
            if (fabs(a->m[row][k] - b->m[row][k]) > tolerance) return false;
    return true;
}

static tsl_affine scaling(double size) {
    return (tsl_affine){{{size, 0, 0, 0}, {0, size, 0, 0}, {0, 0, size, 0}}};
}

tsl_status tsl_rig_bind_pose(tsl_context *context, const tsl_rig *rig, tsl_rig **out) {
    TSL_SCOPE(scope, context);
    size_t count = rig->lists.joints.count;
    tsl_joint *joints = tsl_alloc_copy(scope, rig->lists.joints.items, count, sizeof *joints);
    bool *bound = TSL_ZEROED(scope, bool, count);
    tsl_rig *copy = tsl_clone_value(scope, rig);
    TSL_TRY(context->status);
    // At rest in the bind pose, every bone places the skin alike.
    tsl_affine first, none = TSL_AFFINE_IDENTITY;
    double size = 0;
    bool posed = false;
    for (size_t i = 0; i < rig->lists.bones.count; i++) {
        const tsl_bone *bone = TSL_ITEMS(rig->lists.bones, tsl_bone) + i;
        bool hangs = is_near(&bone->inverse_bind, &none, 0) && bone->inverse_bind.m[0][3] == 0 &&
                     bone->inverse_bind.m[1][3] == 0 && bone->inverse_bind.m[2][3] == 0;
        if (hangs || bone->rests_on != TSL_NONE || bound[bone->joint]) continue;
        tsl_affine placed = tsl_affine_mul(&joints[bone->joint].rest, &bone->inverse_bind);
        if (size == 0) first = placed, size = tsl_affine_scale(&placed);
        posed |= !is_near(&placed, &first, 0.02 * size);
        tsl_affine resize = scaling(size), bind = tsl_affine_inverse(&bone->inverse_bind);
        joints[bone->joint].rest = tsl_affine_mul(&resize, &bind), bound[bone->joint] = true;
    }
    for (size_t i = 0; i < count; i++)
        if (!bound[i] && joints[i].parent != TSL_NONE)
            joints[i].rest = tsl_affine_mul(&joints[joints[i].parent].rest, &joints[i].local);
    TSL_SET(copy->lists.joints.items, joints);
    return TSL_PUBLISH(context, out, posed ? copy : rig);
}

static tsl_pose pose_in(const tsl_affine *space, const tsl_affine *matrix) {
    tsl_affine placed = tsl_affine_mul(space, matrix);
    tsl_transform parts = tsl_transform_of(&placed);
    return (tsl_pose){parts.translation, parts.rotation};
}

static bool counts(double number, double least, size_t most) {
    return number >= least && number <= (double)most;
}

// A bone with no end of its own is aligned as its parent is.
static void align_links(tsl_retarget *it, const tsl_retarget_link *given) {
    struct tsl_stance stance = it->options.stance;
    tsl_quat whole = quat_mul(tsl_quat_facing(stance.source_up, stance.source_left),
                              quat_inverse(tsl_quat_facing(stance.up, stance.left)));
    for (size_t i = 0; i < it->count; i++) {
        link *own = &it->links[i];
        own->align = own->parent == TSL_NONE ? whole : it->links[own->parent].align;
        if (given[i].end < 1) continue;
        const link *end = &it->links[(size_t)given[i].end - 1];
        tsl_vec3 bone =
            quat_rotate(own->align, v3_unit(d3_between(own->rest, end->rest), stance.up));
        tsl_vec3 wanted = v3_unit(d3_between(own->reference.origin, end->reference.origin), bone);
        own->align = quat_unit(quat_mul(quat_between(bone, wanted), own->align));
    }
}

tsl_status tsl_rig_retarget(tsl_context *context, const tsl_rig *rig, const tsl_rig *source,
                            const tsl_retarget_options *options, tsl_rig **out) {
    TSL_SCOPE(scope, context);
    size_t count = tsl_block_size(options->links) / sizeof *options->links;
    tsl_rig *driven = tsl_clone_value(scope, rig);
    tsl_retarget *it = tsl_alloc_value(scope, sizeof *it, retarget_children);
    const tsl_affine *posed = tsl_rig_joints(scope, source, options->clip - 1, options->seconds);
    TSL_TRY(context->status);
    it->count = count, it->options = *options, it->options.links = NULL;
    TSL_TRY(tsl_rig_bind_pose(context, rig, (tsl_rig **)&it->bound));
    TSL_TRY(tsl_rig_bind_pose(context, source, (tsl_rig **)&it->source));
    rig = it->bound, source = it->source;
    TSL_SET(it->links, TSL_NEW(scope, link, count));
    TSL_SET(it->link_of, TSL_NEW(scope, uint32_t, rig->lists.joints.count));
    TSL_TRY(context->status);
    memset(it->link_of, 0xff, rig->lists.joints.count * sizeof *it->link_of);
    for (size_t i = 0; i < count; i++) {
        tsl_retarget_link given = options->links[i];
        if (!counts(given.joint, 1, rig->lists.joints.count) || !counts(given.parent, 0, i) ||
            !counts(given.source, 1, source->lists.joints.count) || !counts(given.end, 0, count))
            return tsl_fail(context, TSL_INVALID, "link %zu is out of range", i + 1);
        link own = {(uint32_t)given.joint - 1, (uint32_t)given.source - 1,
                    (uint32_t)given.parent - 1, given.anchor != 0};
        const tsl_affine *source_rest =
            &TSL_ITEMS(source->lists.joints, tsl_joint)[own.source].rest;
        own.rest =
            pose_in(&options->space, &TSL_ITEMS(rig->lists.joints, tsl_joint)[own.joint].rest)
                .origin;
        own.reference =
            pose_in(&options->source_space, options->clip ? &posed[own.source] : source_rest);
        it->links[i] = own, it->link_of[own.joint] = (uint32_t)i;
    }
    align_links(it, options->links);
    TSL_SET(driven->retarget, it);
    TSL_SET(driven->lists.clips.items, source->lists.clips.items);
    driven->lists.clips.count = source->lists.clips.count;
    driven->lists.tracks.count = 0;
    return TSL_PUBLISH(context, out, driven);
}

// The rigid motion that turns about `from` and takes it to `to`.
static tsl_affine carrying(tsl_quat turn, tsl_dvec3 from, tsl_dvec3 to) {
    tsl_affine motion = tsl_affine_from_pose((tsl_pose){.rotation = turn});
    tsl_dvec3 turned = tsl_affine_point(&motion, from);
    motion.m[0][3] = to.x - turned.x, motion.m[1][3] = to.y - turned.y;
    motion.m[2][3] = to.z - turned.z;
    return motion;
}

static tsl_dvec3 add_gap(tsl_dvec3 place, tsl_dvec3 from, tsl_dvec3 to) {
    return (tsl_dvec3){place.x + to.x - from.x, place.y + to.y - from.y, place.z + to.z - from.z};
}

// Each link's motion since rest, in the common space.
static tsl_affine *move_links(tsl_scope *scope, const tsl_retarget *it, const tsl_affine *source) {
    tsl_affine *theirs = TSL_NEW(scope, tsl_affine, it->count);
    tsl_affine *ours = TSL_NEW(scope, tsl_affine, it->count);
    if (!ours) return NULL;
    tsl_dvec3 gap = {0};
    double anchors = 0;
    for (size_t i = 0; i < it->count; i++) {
        const link *own = &it->links[i];
        tsl_pose now = pose_in(&it->options.source_space, &source[own->source]);
        tsl_quat turn = quat_mul(now.rotation, quat_inverse(own->reference.rotation));
        tsl_dvec3 place = own->rest, carried = own->reference.origin;
        if (own->parent != TSL_NONE) {
            place = tsl_affine_point(&ours[own->parent], place);
            carried = tsl_affine_point(&theirs[own->parent], carried);
        }
        if (it->options.mode == TSL_RETARGET_MOVE) place = add_gap(place, carried, now.origin);
        theirs[i] = carrying(turn, own->reference.origin, now.origin);
        ours[i] = carrying(quat_mul(turn, own->align), own->rest, place);
        if (own->anchor) gap = add_gap(gap, place, now.origin), anchors++;
    }
    for (size_t i = 0; anchors > 0 && i < it->count; i++) {
        ours[i].m[0][3] += gap.x / anchors + it->options.shift.x;
        ours[i].m[1][3] += gap.y / anchors + it->options.shift.y;
        ours[i].m[2][3] += gap.z / anchors + it->options.shift.z;
    }
    return ours;
}

static tsl_affine product(tsl_affine a, tsl_affine b, tsl_affine c) {
    tsl_affine inner = tsl_affine_mul(&b, &c);
    return tsl_affine_mul(&a, &inner);
}

tsl_affine *tsl_retarget_joints(tsl_scope *scope, const tsl_rig *rig, uint32_t clip,
                                double seconds) {
    const tsl_retarget *it = rig->retarget;
    const tsl_joint *joints = it->bound->lists.joints.items;
    size_t count = rig->lists.joints.count;
    const tsl_affine *source = tsl_rig_joints(scope, it->source, clip, seconds);
    tsl_affine *world = TSL_NEW(scope, tsl_affine, count);
    if (!world) return NULL;
    tsl_affine back = tsl_affine_inverse(&it->options.space);
    if (it->options.mode == TSL_RETARGET_COPY) {
        tsl_affine into = tsl_affine_mul(&back, &it->options.source_space);
        tsl_affine resize = scaling(it->options.scale);
        for (size_t i = 0; i < count; i++)
            world[i] = it->link_of[i] != TSL_NONE
                           ? product(into, source[it->links[it->link_of[i]].source], resize)
                       : joints[i].parent != TSL_NONE
                           ? tsl_affine_mul(&world[joints[i].parent], &joints[i].local)
                           : joints[i].local;
        return world;
    }
    const tsl_affine *moves = move_links(scope, it, source);
    if (!moves) return NULL;
    // A joint with no link moves as its parent does.
    for (size_t i = 0; i < count; i++)
        world[i] = it->link_of[i] != TSL_NONE
                       ? product(back, moves[it->link_of[i]], it->options.space)
                   : joints[i].parent != TSL_NONE ? world[joints[i].parent]
                                                  : TSL_AFFINE_IDENTITY;
    for (size_t i = 0; i < count; i++) world[i] = tsl_affine_mul(&world[i], &joints[i].rest);
    return world;
}
