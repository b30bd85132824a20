// Skeletons, skins and clips.
#include "bind/clip.h"

KERNEL(rig_chain, tsl_chain_options, "rig", tsl_rig_chain(context, in[0], options, out),
       INPUT("mesh"), REQUIRED(NAMES, joint_names), REQUIRED(NAMES, clip_names),
       REQUIRED(NUMBERS, joints), REQUIRED(NUMBERS, frames), REQUIRED(NUMBERS, keys),
       REQUIRED(DOUBLE, fps))

// Clips and joints count from 1, and clip 0 is none.
typedef struct pose_options {
    tsl_clip_moment moment;
    uint32_t clip, joint;
    const tsl_move_options *moves; // a block, to apply in turn
    tsl_dvec3 position, rotate;
} pose_options;

KERNEL(rig_pose, pose_options, "mesh",
       tsl_rig_pose(context, in[0], options->clip - 1, &options->moment, out), INPUT("rig"),
       OPTION(U32, clip), MOMENT)

static tsl_status place_joint(tsl_context *context, const tsl_rig *rig, pose_options *options) {
    tsl_pose pose;
    TSL_TRY(tsl_rig_joint(context, rig, options->clip - 1, options->joint - 1, &options->moment,
                          &pose));
    for (size_t i = 0; i < tsl_block_size(options->moves) / sizeof *options->moves; i++)
        pose = tsl_pose_moved(pose, &options->moves[i]);
    options->position = pose.origin;
    options->rotate = tsl_quat_degrees(pose.rotation);
    return TSL_OK;
}

KERNEL(rig_joint, pose_options, NULL, place_joint(context, in[0], options), INPUT("rig"),
       OPTION(U32, clip), REQUIRED(U32, joint),
       {"seconds", BIND_DOUBLE, BIND_MEMBER(moment.seconds)},
       {"space", BIND_DOUBLES, BIND_MEMBER(moment.space), .required = true},
       REQUIRED(NUMBERS, moves), RESULT(DOUBLES, position), RESULT(DOUBLES, rotate))

static void set_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

// rig_info(rig): its joints' names, its clips, and its mesh if it has one.
static int l_rig_info(lua_State *L) {
    const tsl_rig *rig = bind_check(L, 1, "rig");
    lua_newtable(L);
    for (size_t i = 0; i < rig->lists.joints.count; i++) {
        lua_pushstring(L, TSL_ITEMS(rig->lists.joints, tsl_joint)[i].name);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_newtable(L);
    for (size_t i = 0; i < rig->lists.clips.count; i++) {
        const tsl_clip *clip = TSL_ITEMS(rig->lists.clips, tsl_clip) + i;
        lua_newtable(L);
        lua_pushstring(L, clip->name);
        lua_setfield(L, -2, "name");
        set_number(L, "start", clip->start);
        set_number(L, "duration", clip->duration);
        lua_rawseti(L, -2, (int)i + 1);
    }
    if (!rig->mesh) return 2;
    void **mesh = bind_new(L, "mesh");
    *mesh = tsl_retain(rig->mesh);
    return 3;
}

// rig_skeleton(rig, space[, clip, seconds]): each joint's { name, parent, role, position, rotation,
// scale } in our space, at rest or in a clip.
static int l_rig_skeleton(lua_State *L) {
    const tsl_rig *rig = bind_check(L, 1, "rig");
    tsl_affine space;
    bind_read_numbers(L, 2, space.m[0], 12);
    uint32_t clip = (uint32_t)luaL_optinteger(L, 3, 0);
    double seconds = luaL_optnumber(L, 4, 0);
    tsl_scope *scope = bind_scope(L);
    const tsl_affine *posed = tsl_rig_joints(scope, rig, clip - 1, seconds);
    lua_newtable(L);
    for (size_t i = 0; posed && i < rig->lists.joints.count; i++) {
        const tsl_joint *joint = TSL_ITEMS(rig->lists.joints, tsl_joint) + i;
        tsl_affine placed = tsl_affine_mul(&space, clip ? &posed[i] : &joint->rest);
        tsl_transform parts = tsl_transform_of(&placed);
        tsl_quat turn = quat_unit(parts.rotation);
        lua_newtable(L);
        lua_pushstring(L, joint->name), lua_setfield(L, -2, "name");
        if (joint->parent != TSL_NONE) set_integer(L, "parent", joint->parent + 1);
        if (*joint->role) lua_pushstring(L, joint->role), lua_setfield(L, -2, "role");
        bind_push_vector(L, parts.translation), lua_setfield(L, -2, "position");
        bind_push_vector(L, (tsl_dvec3){turn.x, turn.y, turn.z});
        lua_pushnumber(L, turn.w), lua_rawseti(L, -2, 4), lua_setfield(L, -2, "rotation");
        set_number(L, "scale", tsl_affine_scale(&placed));
        lua_rawseti(L, -2, (int)i + 1);
    }
    bind_finish(L, scope);
    return 1;
}

KERNEL(rig_bind_pose, bind_nothing, "rig", tsl_rig_bind_pose(context, in[0], out), INPUT("rig"))
KERNEL(rig_retarget, tsl_retarget_options, "rig",
       tsl_rig_retarget(context, in[0], in[1], options, out), INPUT("rig"), INPUT("rig"),
       REQUIRED(NUMBERS, links), TYPED(CHOICE, mode, "copy rotate move"), REQUIRED(DOUBLES, space),
       REQUIRED(DOUBLES, source_space), OPTION(U32, clip), OPTION(DOUBLE, seconds),
       REQUIRED(FLOATS, stance), OPTION(DOUBLES, shift), OPTION(DOUBLE, scale))

KERNEL(rig_view, view_options, NULL,
       tsl_rig_view(context, in[0], options->clip - 1, options->camera - 1, &options->moment,
                    &options->view),
       INPUT("rig"), OPTION(U32, clip), VIEW)

// rig_cameras(rig): the joint of each camera.
static int l_rig_cameras(lua_State *L) {
    const tsl_rig *rig = bind_check(L, 1, "rig");
    lua_newtable(L);
    for (size_t i = 0; i < rig->lists.cameras.count; i++) {
        lua_pushinteger(L, TSL_ITEMS(rig->lists.cameras, tsl_rig_camera)[i].joint + 1);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

typedef struct cache_options {
    const char *path;
    int format;
    double fps, fraction;
    tsl_clip_moment moment;
} cache_options;

KERNEL(pose_between, cache_options, "mesh",
       tsl_mesh_posed_between(context, &options->moment, in[0], in[1], options->fraction, out),
       INPUT("mesh"), INPUT("mesh"), OPTION(DOUBLE, fraction), MOMENT)

EXPORTS(EXPORT(rig_chain), EXPORT(rig_pose), EXPORT(rig_joint), EXPORT(rig_info),
        EXPORT(rig_skeleton), EXPORT(rig_bind_pose), EXPORT(rig_retarget), EXPORT(rig_view),
        EXPORT(rig_cameras), EXPORT(pose_between))
