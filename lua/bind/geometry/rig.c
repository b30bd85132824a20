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
        EXPORT(pose_between))
