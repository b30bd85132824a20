// Solids, shells and modelled cards.
#include "bind/bind.h"

#define IN_LAYER                                                           \
    {"layer", BIND_STRING, BIND_MEMBER(in.layer), .required = true},       \
        {"tier", BIND_U32, BIND_MEMBER(in.tier), .required = true}, {      \
        "body", BIND_DATA, offsetof(options_type, in.body), .type = "mesh" \
    }
#define BLOCK(member, needed) \
    { #member, BIND_NUMBERS, offsetof(options_type, member), .required = (needed) }

KERNEL(forms, tsl_forms_options, "forms", tsl_forms_find(context, in[0], options, out),
       INPUT("hair"), OPTION(FLOAT, weave), OPTION(SIZE, chunks), OPTION(FLOAT, stubble),
       OPTION(FLOAT, coils), OPTION(BOOL, anywhere))
KERNEL(forms_info, tsl_forms, NULL, (*options = *(const tsl_forms *)in[0], TSL_OK), INPUT("forms"),
       RESULT(SIZE, rope_count), RESULT(BOOL, chunked), RESULT(DOUBLE, tied), RESULT(DOUBLE, pile),
       RESULT(DOUBLE, pile_reach), RESULT(DOUBLE, loose_reach), RESULT(DOUBLE, rope_area),
       RESULT(FLOATS, cranium))
KERNEL(forms_rest, bind_nothing, "hair", tsl_forms_rest(context, in[0], in[1], out), INPUT("hair"),
       INPUT("forms"))
KERNEL(forms_wrap, tsl_wrap_options, "cards", tsl_forms_wrap(context, in[0], in[1], options, out),
       INPUT("hair"), INPUT("forms"), IN_LAYER, REQUIRED(SIZE, triangles), OPTION(SIZE, shells),
       REQUIRED(INT, resolution), REQUIRED(FLOAT, texel), OPTION(BOOL, has_color),
       REQUIRED(FLOATS, color), OPTION(FLOATS, spared), BLOCK(profile, false))
KERNEL(cards_modelled, tsl_modelled_options, "cards", tsl_cards_modelled(context, options, out),
       IN_LAYER, BLOCK(vertices, true), BLOCK(pieces, true), BLOCK(corners, true),
       REQUIRED(DOUBLES, centre), REQUIRED(FLOAT, radius), DATA(scalp, "scalp"),
       REQUIRED_DATA(atlas, "atlas"))

// mesh_corners(mesh): for each corner of its triangles, in one list: a number that the corners in
// one place share, the position and the UV. A face's second copy is left out.
static int l_mesh_corners(lua_State *L) {
    const tsl_mesh *mesh = bind_check(L, 1, "mesh");
    const tsl_topology *topology = mesh->topology;
    lua_newtable(L);
    for (size_t t = 0, count = 0; t < topology->triangle_count; t++)
        for (int k = 0; k < 3 && !(topology->flags[t] & TSL_IGNORED); k++) {
            tsl_dvec3 at = d3_offset(mesh->pose.origin,
                                     quat_rotate(mesh->pose.rotation, tsl_mesh_corner(mesh, t, k)));
            tsl_vec2 uv = topology->uvs ? topology->uvs[topology->triangles[t].corner[k]]
                                        : (tsl_vec2){0.5f, 0.5f};
            const double numbers[] = {
                topology->welded[topology->triangles[t].vertex[k]], at.x, at.y, at.z, uv.x, uv.y};
            for (size_t i = 0; i < TSL_COUNT(numbers); i++)
                lua_pushnumber(L, numbers[i]), lua_rawseti(L, -2, (int)++count);
        }
    return 1;
}

EXPORTS(EXPORT(forms), EXPORT(forms_info), EXPORT(forms_rest), EXPORT(forms_wrap),
        EXPORT(cards_modelled), EXPORT(mesh_corners))
