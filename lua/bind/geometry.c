// Meshes, strands, scalps and images.
#include "bind.h"

#include <string.h>

typedef struct map_options {
    tsl_affine matrix;
} map_options;
typedef struct part_options {
    tsl_names names;
} part_options;
typedef struct digest_result {
    tsl_digest digest;
} digest_result;
typedef struct area_result {
    double area;
} area_result;

KERNEL(mesh_move, tsl_move_options, "mesh", tsl_mesh_move(context, in[0], options, out),
       INPUT("mesh"), OPTION(DOUBLES, translate), OPTION(DOUBLES, rotate), OPTION(DOUBLES, pivot))
KERNEL(mesh_transform, map_options, "mesh",
       tsl_mesh_transform(context, in[0], &options->matrix, out), INPUT("mesh"),
       REQUIRED(DOUBLES, matrix))
KERNEL(mesh_part, part_options, "mesh", tsl_mesh_part(context, in[0], &options->names, out),
       INPUT("mesh"), OPTION(NAMES, names))
KERNEL(mesh_measure, tsl_mesh_stats, NULL, tsl_mesh_measure(context, in[0], options), INPUT("mesh"),
       RESULT(DOUBLE, area), RESULT(DOUBLES, min), RESULT(DOUBLES, max))
KERNEL(mesh_digest, digest_result, NULL, (options->digest = tsl_mesh_digest(in[0]), TSL_OK),
       INPUT("mesh"), RESULT(DIGEST, digest))

KERNEL(hair_transform, map_options, "hair",
       tsl_strands_transform(context, in[0], &options->matrix, out), INPUT("hair"),
       REQUIRED(DOUBLES, matrix))

// The default width is in metres already, so a file that has no widths gains none from its unit.
static tsl_status import_strands(tsl_context *context, const tsl_strands *hair,
                                 const tsl_affine *map, tsl_strands **out) {
    TSL_TRY(tsl_strands_transform(context, hair, map, out));
    if (!tsl_attribute_find(hair, "width")) tsl_attribute_remove(*out, "width");
    return TSL_OK;
}

KERNEL(hair_import, map_options, "hair", import_strands(context, in[0], &options->matrix, out),
       INPUT("hair"), REQUIRED(DOUBLES, matrix))
KERNEL(hair_measure, tsl_strand_stats, NULL, tsl_strands_measure(context, in[0], options),
       INPUT("hair"), RESULT(DOUBLE, shortest), RESULT(DOUBLE, longest), RESULT(DOUBLE, total),
       RESULT(DOUBLES, min), RESULT(DOUBLES, max))
KERNEL(hair_digest, digest_result, NULL, tsl_strands_digest(context, in[0], &options->digest),
       INPUT("hair"), RESULT(DIGEST, digest))
KERNEL(hair_validate, bind_nothing, NULL, tsl_strands_validate(context, in[0]), INPUT("hair"))

KERNEL(scalp, tsl_scalp_options, "scalp", tsl_scalp_new(context, in[0], options, out),
       INPUT("mesh"), OPTION(NAMES, faces), DATA(within, "triangles"), FIELD(weight),
       OPTION(DOUBLES, centre), OPTION(DOUBLE, radius))
KERNEL(scalp_probes, bind_nothing, "hair", tsl_scalp_probes(context, in[0], out), INPUT("scalp"))
KERNEL(scalp_area, area_result, NULL, tsl_scalp_area(context, in[0], &options->area),
       INPUT("scalp"), RESULT(DOUBLE, area))

KERNEL(image_digest, digest_result, NULL, (options->digest = tsl_image_digest(in[0]), TSL_OK),
       INPUT("image"), RESULT(DIGEST, digest))

static void set_integer(lua_State *L, const char *key, size_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, key);
}

// mesh_info(mesh): counts, and the names of its objects, groups and materials.
static int l_mesh_info(lua_State *L) {
    static const char *const kinds[] = {"objects", "groups", "materials"};
    const tsl_topology *topology = ((const tsl_mesh *)bind_check(L, 1, "mesh"))->topology;
    lua_newtable(L);
    set_integer(L, "positions", topology->vertex_count);
    set_integer(L, "faces", topology->face_count);
    set_integer(L, "triangles", topology->triangle_count);
    lua_pushboolean(L, topology->uvs != NULL);
    lua_setfield(L, -2, "uvs");
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        lua_newtable(L);
        const char *name = topology->labels[kind].names;
        for (size_t i = 0; i < topology->labels[kind].count; i++, name += strlen(name) + 1) {
            lua_pushstring(L, name);
            lua_rawseti(L, -2, (int)i + 1);
        }
        lua_setfield(L, -2, kinds[kind]);
    }
    return 1;
}

// mesh_from(points, faces[, uvs]): lists of vectors, of lists of vertex numbers, and of vertex UVs.
static int l_mesh_from(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    bool has_uvs = lua_istable(L, 3);
    tsl_scope *scope = bind_scope(L);
    tsl_mesh_draft draft = {0};
    for (int i = 1; i <= (int)lua_rawlen(L, 1); i++) {
        tsl_dvec3 point;
        lua_rawgeti(L, 1, i);
        bind_read_numbers(L, lua_gettop(L), &point.x, 3);
        TSL_PUSH(scope, &draft.positions, tsl_dvec3, point);
        lua_pop(L, 1);
    }
    for (int face = 1; face <= (int)lua_rawlen(L, 2); face++) {
        lua_rawgeti(L, 2, face);
        int list = lua_gettop(L);
        for (int k = 1; lua_istable(L, list) && k <= (int)lua_rawlen(L, list); k++) {
            lua_rawgeti(L, list, k);
            lua_Integer vertex = lua_tointeger(L, -1);
            if (vertex < 1 || (size_t)vertex > draft.positions.count)
                luaL_error(L, "corner %d of face %d is not one of the points", k, face);
            TSL_PUSH(scope, &draft.corners, uint32_t, (uint32_t)vertex - 1);
            if (has_uvs) {
                double uv[2];
                lua_rawgeti(L, 3, (int)vertex);
                bind_read_numbers(L, lua_gettop(L), uv, 2);
                TSL_PUSH(scope, &draft.uvs, tsl_vec2, (tsl_vec2){(float)uv[0], (float)uv[1]});
            }
            lua_settop(L, list);
        }
        tsl_draft_face(scope, &draft, NULL);
        lua_pop(L, 1);
    }
    void **mesh = bind_new(L, "mesh");
    if (!scope->context->status) tsl_mesh_build(scope->context, &draft, (tsl_mesh **)mesh);
    bind_finish(L, scope);
    return 1;
}

// hair_from(strands): lists of points.
static int l_hair_from(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    tsl_scope *scope = bind_scope(L);
    tsl_list points = {0};
    size_t count = lua_rawlen(L, 1);
    uint32_t *sizes = TSL_NEW(scope, uint32_t, count);
    for (size_t i = 0; sizes && i < count; i++) {
        lua_rawgeti(L, 1, (int)i + 1);
        sizes[i] = lua_istable(L, -1) ? (uint32_t)lua_rawlen(L, -1) : 0;
        for (int k = 1; k <= (int)sizes[i]; k++) {
            tsl_dvec3 point;
            lua_rawgeti(L, -1, k);
            bind_read_numbers(L, lua_gettop(L), &point.x, 3);
            TSL_PUSH(scope, &points, tsl_dvec3, point);
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
    }
    void **hair = bind_new(L, "hair");
    *hair = tsl_retain(tsl_strands_from_points(scope, count, sizes, points.items));
    bind_finish(L, scope);
    return 1;
}

// hair_info(hair): counts, and for each attribute its domain, meaning and size.
static int l_hair_info(lua_State *L) {
    static const char *const meanings[] = {"scalar", "length", "vector", "point", "index"};
    const tsl_strands *hair = bind_check(L, 1, "hair");
    lua_newtable(L);
    set_integer(L, "strands", hair->count);
    set_integer(L, "points", hair->point_count);
    set_integer(L, "most_points", hair->most_points);
    lua_pushboolean(L, hair->scalp != NULL);
    lua_setfield(L, -2, "bound");
    lua_newtable(L);
    for (size_t i = 0; i < hair->attribute_count; i++) {
        const tsl_attribute *attribute = &hair->attributes[i];
        lua_newtable(L);
        lua_pushstring(L, attribute->domain == TSL_PER_POINT ? "point" : "strand");
        lua_setfield(L, -2, "per");
        lua_pushstring(L, meanings[attribute->meaning]);
        lua_setfield(L, -2, "meaning");
        set_integer(L, "components", (size_t)attribute->components);
        lua_setfield(L, -2, attribute->name);
    }
    lua_setfield(L, -2, "attributes");
    return 1;
}

static void push_element(lua_State *L, const tsl_strands *hair, const tsl_attribute *attribute,
                         size_t element) {
    size_t at = element * (size_t)attribute->components;
    if (attribute->meaning == TSL_POINT) {
        bind_push_vector(L, d3_offset(hair->origin, ((const tsl_vec3 *)attribute->data)[element]));
        return;
    }
    if (attribute->components > 1) lua_newtable(L);
    for (int c = 1; c <= attribute->components; c++, at++) {
        if (attribute->meaning == TSL_INDEX)
            lua_pushinteger(L, ((const uint32_t *)attribute->data)[at]);
        else
            lua_pushnumber(L, ((const float *)attribute->data)[at]);
        if (attribute->components > 1) lua_rawseti(L, -2, c);
    }
}

static void push_attribute(lua_State *L, const tsl_strands *hair, const tsl_attribute *attribute,
                           size_t strand) {
    if (attribute->domain == TSL_PER_STRAND) {
        push_element(L, hair, attribute, strand);
        return;
    }
    lua_newtable(L);
    for (size_t k = 0; k < tsl_points_in(hair, strand); k++) {
        push_element(L, hair, attribute, hair->offsets[strand] + k);
        lua_rawseti(L, -2, (int)k + 1);
    }
}

// hair_strand(hair, i): { id, points, normals, widths, attributes } in world space.
static int l_hair_strand(lua_State *L) {
    const tsl_strands *hair = bind_check(L, 1, "hair");
    size_t strand = (size_t)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, strand < hair->count, 2, "no such strand");
    size_t first = hair->offsets[strand], count = tsl_points_in(hair, strand);
    tsl_quat *frames = lua_newuserdata(L, count * sizeof *frames);
    tsl_frames_read(hair, strand, frames);
    tsl_reader widths = tsl_width_reader(hair);
    lua_newtable(L);
    set_integer(L, "id", hair->ids[strand]);
    static const char *const lists[] = {"points", "normals", "widths"};
    for (int list = 0; list < 3; list++) {
        lua_createtable(L, (int)count, 0);
        for (size_t k = 0; k < count; k++) {
            if (list == 0)
                bind_push_vector(L, d3_offset(hair->origin, hair->positions[first + k]));
            else if (list == 1)
                bind_push_vector(L, d3_offset((tsl_dvec3){0}, quat_x(frames[k])));
            else
                lua_pushnumber(L, *tsl_read(widths, strand, first + k));
            lua_rawseti(L, -2, (int)k + 1);
        }
        lua_setfield(L, -2, lists[list]);
    }
    lua_newtable(L);
    for (size_t i = 0; i < hair->attribute_count; i++) {
        push_attribute(L, hair, &hair->attributes[i], strand);
        lua_setfield(L, -2, hair->attributes[i].name);
    }
    lua_setfield(L, -2, "attributes");
    return 1;
}

// scalp_info(scalp): its triangle count and its cranium.
static int l_scalp_info(lua_State *L) {
    const tsl_scalp *scalp = bind_check(L, 1, "scalp");
    lua_newtable(L);
    set_integer(L, "triangles", scalp->count);
    bind_push_vector(L, d3_offset(scalp->mesh->pose.origin, scalp->cranium.centre));
    lua_setfield(L, -2, "center");
    lua_pushnumber(L, scalp->cranium.radius);
    lua_setfield(L, -2, "radius");
    return 1;
}

static int l_image_info(lua_State *L) {
    const tsl_image *image = bind_check(L, 1, "image");
    lua_newtable(L);
    set_integer(L, "width", (size_t)image->width);
    set_integer(L, "height", (size_t)image->height);
    set_integer(L, "channels", (size_t)image->channels);
    return 1;
}

// image_pixel(image, x, y): red, green, blue and alpha, counting from 1 at the top left.
static int l_image_pixel(lua_State *L) {
    const tsl_image *image = bind_check(L, 1, "image");
    lua_Integer x = luaL_checkinteger(L, 2) - 1, y = luaL_checkinteger(L, 3) - 1;
    luaL_argcheck(L, x >= 0 && y >= 0 && x < image->width && y < image->height, 2, "no such pixel");
    for (tsl_channel channel = TSL_RED; channel <= TSL_ALPHA; channel++)
        lua_pushnumber(L, tsl_image_texel(image, (int)x, (int)y, channel));
    return 4;
}

EXPORTS(EXPORT(mesh_move), EXPORT(mesh_transform), EXPORT(mesh_part), EXPORT(mesh_measure),
        EXPORT(mesh_digest), EXPORT(mesh_info), EXPORT(mesh_from), EXPORT(hair_transform),
        EXPORT(hair_import), EXPORT(hair_measure), EXPORT(hair_digest), EXPORT(hair_validate),
        EXPORT(hair_from), EXPORT(hair_info), EXPORT(hair_strand), EXPORT(scalp),
        EXPORT(scalp_probes), EXPORT(scalp_area), EXPORT(scalp_info), EXPORT(image_digest),
        EXPORT(image_info), EXPORT(image_pixel))
