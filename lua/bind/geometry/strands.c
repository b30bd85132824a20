// Strands: making, measuring, reading and mending them.
#include "bind/bind.h"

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

SHAPER(resample, OPTION(SIZE, points), OPTION(FLOAT, spacing), OPTION(BOOL, smooth))

// hair_column(hair[, name]): for each strand its id, or its value of a scalar attribute.
static int l_hair_column(lua_State *L) {
    const tsl_strands *hair = bind_check(L, 1, "hair");
    const float *values =
        lua_isstring(L, 2) ? tsl_attribute_data(hair, lua_tostring(L, 2), TSL_PER_STRAND, 1) : NULL;
    luaL_argcheck(L, values || lua_isnoneornil(L, 2), 2, "no such attribute");
    lua_createtable(L, (int)hair->count, 0);
    for (size_t i = 0; i < hair->count; i++) {
        if (values)
            lua_pushnumber(L, values[i]);
        else
            lua_pushinteger(L, hair->ids[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

typedef struct pick_options {
    size_t count;
} pick_options;

KERNEL(pick_guides, pick_options, "hair", tsl_pick_guides(context, in[0], options->count, out),
       INPUT("hair"), REQUIRED(SIZE, count))
KERNEL(find_faults, tsl_repair_options, "faults", tsl_find_faults(context, in[0], options, out),
       INPUT("hair"), OPTION(FLOAT, tolerance), OPTION(BOOL, reverse), DATA(skin, "mesh"))
KERNEL(repair, tsl_repair_options, "hair",
       tsl_repair(context, in[0], in[1], options->tolerance, out), INPUT("hair"), INPUT("faults"),
       OPTION(FLOAT, tolerance))
KERNEL(join_pair, bind_nothing, "hair",
       tsl_strands_join(context, (const tsl_strands *const *)in, 2, out), INPUT("hair"),
       INPUT("hair"))
KERNEL(hair_deviation, tsl_deviation, NULL, tsl_strands_deviation(context, in[0], in[1], options),
       INPUT("hair"), INPUT("hair"), OPTION(BOOL, unpaired), RESULT(DOUBLE, distance),
       RESULT(DOUBLE, width))

// fault_lists(faults): { reversed, repeated, trimmed, removed }, each a list of strand numbers.
static int l_fault_lists(lua_State *L) {
    static const char *const names[] = {"reversed", "repeated", "trimmed", "removed"};
    static const int flags[] = {TSL_REVERSED, TSL_REPEATS_POINTS, TSL_HAS_ZEROS | TSL_HAS_SPIKES,
                                TSL_HAS_NO_LENGTH};
    const uint8_t *faults = bind_check(L, 1, "faults");
    lua_newtable(L);
    for (size_t kind = 0; kind < TSL_COUNT(names); kind++) {
        lua_newtable(L);
        for (size_t i = 0, count = 0; i < tsl_block_size(faults); i++) {
            if (!(faults[i] & flags[kind])) continue;
            lua_pushinteger(L, (lua_Integer)i + 1);
            lua_rawseti(L, -2, (int)++count);
        }
        lua_setfield(L, -2, names[kind]);
    }
    return 1;
}

KERNEL(posed_keep, bind_nothing, "hair", tsl_posed_keep(context, in[0], out), INPUT("hair"))

EXPORTS(EXPORT(hair_transform), EXPORT(hair_import), EXPORT(hair_measure), EXPORT(hair_digest),
        EXPORT(hair_validate), EXPORT(hair_from), EXPORT(hair_info), EXPORT(hair_strand),
        EXPORT(resample), EXPORT(hair_column), EXPORT(pick_guides), EXPORT(find_faults),
        EXPORT(repair), EXPORT(join_pair), EXPORT(hair_deviation), EXPORT(fault_lists),
        EXPORT(posed_keep))
