// A character: a tree of joints, a mesh skinned to them, morph targets, and clips that animate
// both. A part that only hangs on a joint is skinned to it with weight 1, so one routine poses
// everything. All of it is in the file's units and axes.
#pragma once

#include "geometry/field/colors.h"
#include "geometry/rig/posed.h"
#include "geometry/rig/transform.h"

enum { TSL_RIG_NAME_SIZE = 128, TSL_MAX_JOINTS = 65536, TSL_MAX_JOINT_DEPTH = 1024 };

typedef struct tsl_joint {
    char name[TSL_RIG_NAME_SIZE]; // empty for a helper that users never see
    char role[32];                // its place in a humanoid, by VRM's names, if the file gives it
    uint32_t parent;              // an earlier joint, or TSL_NONE
    tsl_affine local;             // when no clip moves it
    tsl_transform parts;          // of `local`; tsl_rig_build finds them if they are left zero
    tsl_affine rest;              // in the world, in the pose of the rest mesh; filled in too
} tsl_joint;

// One joint's hold on one mesh.
typedef struct tsl_bone {
    uint32_t joint;
    uint32_t rests_on; // if not TSL_NONE, the joint that places the unskinned mesh as its rest pose
    tsl_affine inverse_bind;
} tsl_bone;

typedef struct tsl_skin_weight {
    uint32_t vertex, bone;
    double weight;
} tsl_skin_weight;

// How far one morph target moves one vertex.
typedef struct tsl_morph_shift {
    uint32_t vertex, morph;
    tsl_vec3 shift;
} tsl_morph_shift;

typedef struct tsl_morph_name {
    uint32_t morph;
    char name[TSL_RIG_NAME_SIZE];
} tsl_morph_name;

typedef struct tsl_clip {
    char name[TSL_RIG_NAME_SIZE];
    double start, duration; // seconds
} tsl_clip;

typedef enum tsl_track_kind { TSL_TRANSLATE, TSL_ROTATE, TSL_SCALE, TSL_MORPH } tsl_track_kind;

// A stepped key holds until the next. A cubic track is a Hermite spline: after its keys come as
// many incoming tangents, and then the outgoing ones, in units a second.
typedef enum tsl_key_interpolation {
    TSL_KEYS_LINEAR,
    TSL_KEYS_STEP,
    TSL_KEYS_CUBIC
} tsl_key_interpolation;

typedef struct tsl_track {
    uint32_t clip, target; // a joint or a morph
    tsl_track_kind kind;
    uint32_t first, count; // its keys, in rising order of time
    tsl_key_interpolation interpolation;
} tsl_track;

typedef struct tsl_keyframe {
    double time, value[4]; // a vector, a quaternion (x, y, z, w) or a weight
} tsl_keyframe;

typedef struct tsl_rig_camera {
    uint32_t joint;
    uint32_t
        lens; // a morph, whose weight is the vertical field of view in radians; 0 if orthographic
    tsl_vec3 forward, up; // in the joint's frame
    uint32_t target;      // a joint that it looks at instead, staying level; or TSL_NONE
} tsl_rig_camera;

// The colour of the faces that have a material's name.
typedef struct tsl_material {
    char name[256];
    char picture[512]; // a path as the file gives it or, for a picture inside the file, a name
    float color[3];    // linear RGB, which multiplies the picture's
    float cutoff;      // the alpha under which there is a hole
    size_t at, size;   // of a picture inside the file, in the rig's `pictures`
} tsl_material;

// A reader fills these lists in its scope, and the finished rig holds copies of them.
typedef struct tsl_rig_lists {
    tsl_list joints, bones, influences, deltas, clips, tracks, keys, cameras, morph_names;
    tsl_list points;              // tsl_dvec3: the vertices before morphs and skinning
    tsl_list morphs;              // double: each target's weight when no clip moves it
    tsl_list materials, pictures; // the second is of bytes
    tsl_list colors;              // tsl_color, for as many of the vertices as have one
} tsl_rig_lists;

typedef struct tsl_rig {
    tsl_rig_lists lists;                 // the influences on each vertex add up to 1
    const tsl_mesh *mesh;                // at rest; NULL for a bare skeleton
    const struct tsl_retarget *retarget; // if its clips are another rig's (retarget.h)
} tsl_rig;

#define TSL_ITEMS(list, type) ((type *)(list).items)

// Checks every index and number. `faces`, if there are any, lacks only its positions.
tsl_status tsl_rig_build(tsl_context *context, const tsl_rig_lists *lists,
                         const tsl_mesh_draft *faces, tsl_rig **out);

// Merges vertices that no pose can part, for formats that come with a vertex for every corner.
void tsl_rig_weld(tsl_scope *scope, tsl_rig_lists *lists, tsl_mesh_draft *faces);

// Every joint's place in the world, at a time in a clip or, for TSL_NONE, with no clip playing.
tsl_affine *tsl_rig_joints(tsl_scope *scope, const tsl_rig *rig, uint32_t clip, double seconds);

// The vertices in a pose; or at rest, given no joints.
tsl_dvec3 *tsl_rig_points(tsl_scope *scope, const tsl_rig *rig, const tsl_affine *joints,
                          uint32_t clip, double seconds);

tsl_status tsl_rig_pose(tsl_context *context, const tsl_rig *rig, uint32_t clip,
                        const tsl_clip_moment *moment, tsl_mesh **out);

// One joint in our space, at a moment of a clip or, for TSL_NONE, at rest. Its rotation is the turn
// since rest, which does not depend on how the file's author oriented the bone.
tsl_status tsl_rig_joint(tsl_context *context, const tsl_rig *rig, uint32_t clip, uint32_t joint,
                         const tsl_clip_moment *moment, tsl_pose *out);

// A camera at one moment, in our space.
typedef struct tsl_camera_view {
    tsl_dvec3 position;
    tsl_vec3 forward, up; // unit vectors
    double fov;           // degrees from top to bottom
    double film; // width over height, if `fov` is that of the film and not of the picture; or 0
} tsl_camera_view;

// The view along `forward` in the frame `world`, through a lens of `radians`. Fails if it is
// unsound.
tsl_status tsl_camera_place(tsl_context *context, const tsl_clip_moment *moment,
                            const tsl_affine *world, tsl_vec3 forward, tsl_vec3 up, double radians,
                            tsl_camera_view *out);

// One of the rig's cameras. With TSL_NONE for the clip, no clip plays.
tsl_status tsl_rig_view(tsl_context *context, const tsl_rig *rig, uint32_t clip, uint32_t camera,
                        const tsl_clip_moment *moment, tsl_camera_view *out);
