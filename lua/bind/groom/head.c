// Finding and measuring a head.
#include "bind/bind.h"

KERNEL(head_figure, tsl_figure_options, "figure", tsl_figure_new(context, in[0], options, out),
       INPUT("mesh"), OPTION(NAMES, faces), REQUIRED(NUMBERS, labels), DATA(rig, "rig"),
       OPTION(NUMBERS, joints), OPTION(BOOL, has_seed), OPTION(DOUBLES, seed), RESULT(SIZE, count),
       RESULT(DOUBLES, domes), RESULT(DOUBLES, min), RESULT(DOUBLES, max), RESULT(DOUBLES, middle),
       RESULT(FLOATS, left), RESULT(FLOATS, toes))
KERNEL(head_skull, tsl_skull_options, "skull", tsl_skull_new(context, in[0], options, out),
       INPUT("figure"), OPTION(DOUBLES, centre), OPTION(FLOAT, radius))

#define HEAD(kind, member) \
    { #member, BIND_##kind, BIND_MEMBER(head.member), .result = true }
#define FACE(name, member) \
    { name, BIND_FLOAT, BIND_MEMBER(head.face.member), .result = true }

KERNEL(head_measure, tsl_head_options, "triangles", tsl_head_measure(context, in[0], options, out),
       INPUT("skull"), REQUIRED(FLOATS, average), OPTION(FLOAT, strangest),
       REQUIRED(FLOAT, stretch), OPTION(FLOAT, turn), OPTION(BOOL, finds_symmetry),
       OPTION(BOOL, finds_pitch), OPTION(FLOATS, tilt), OPTION(BOOL, has_centre),
       OPTION(DOUBLES, centre), OPTION(FLOAT, radius), OPTION(BOOL, glance), HEAD(DOUBLES, centre),
       HEAD(FLOATS, rotation), HEAD(FLOATS, tilt), HEAD(FLOAT, radius), HEAD(FLOAT, width),
       FACE("bridge", bridge), FACE("nose", nose), FACE("mouth", mouth), FACE("chin", chin),
       FACE("face", depth), FACE("lean", lean), HEAD(FLOAT, underside), HEAD(FLOAT, ear_top),
       HEAD(FLOAT, ear_bottom), HEAD(FLOAT, ear_front), HEAD(FLOAT, ear_back), HEAD(BOOL, has_face),
       HEAD(BOOL, has_ears), HEAD(FLOAT, strangeness), HEAD(FLOAT, relief), HEAD(FLOAT, jaw),
       HEAD(FLOAT, asymmetry), HEAD(FLOATS, eye), HEAD(FLOATS, eye_size))

// skull_bare(skull): a flag for each face of the mesh, for mesh_keep.
static int l_skull_bare(lua_State *L) {
    const tsl_skull *skull = bind_check(L, 1, "skull");
    void **faces = bind_new(L, "faces");
    *faces = tsl_retain(skull->bare);
    return 1;
}

KERNEL(mesh_keep, bind_nothing, "mesh", tsl_mesh_keep(context, in[0], in[1], out), INPUT("mesh"),
       INPUT("faces"))

// mesh_named_faces(mesh): how many faces each object has, then each group, then each material.
static int l_mesh_named_faces(lua_State *L) {
    const tsl_topology *topology = ((const tsl_mesh *)bind_check(L, 1, "mesh"))->topology;
    lua_newtable(L);
    for (int kind = 0, listed = 0; kind < TSL_LABEL_KINDS; kind++) {
        const tsl_labels *labels = &topology->labels[kind];
        size_t *counts = lua_newuserdata(L, (labels->count + 1) * sizeof *counts);
        for (size_t i = 0; i <= labels->count; i++) counts[i] = 0;
        for (size_t face = 0; labels->count && face < topology->face_count; face++)
            counts[TSL_MIN(labels->of_face[face], labels->count)]++;
        for (size_t i = 0; i < labels->count; i++) {
            lua_pushinteger(L, (lua_Integer)counts[i]);
            lua_rawseti(L, -3, ++listed);
        }
        lua_pop(L, 1);
    }
    return 1;
}

EXPORTS(EXPORT(head_figure), EXPORT(head_skull), EXPORT(head_measure), EXPORT(skull_bare),
        EXPORT(mesh_keep), EXPORT(mesh_named_faces))
