// Fields, and the sampling of Lua functions into them.
#include "bind.h"

#include <stdio.h>

typedef struct field_options {
    int kind;
    bool per_point;
    double numbers[6];
    uint32_t seed;
    const char *name;
    const void *data;
    const double *stops;
    const tsl_field *a, *b;
} field_options;

static tsl_status make_field(tsl_context *context, const field_options *options, tsl_field **out) {
    TSL_SCOPE(scope, context);
    tsl_field field = {(tsl_field_kind)options->kind, options->per_point, .seed = options->seed,
                       .data = options->data,         .a = options->a,    .b = options->b};
    for (size_t i = 0; i < TSL_COUNT(field.numbers); i++) field.numbers[i] = options->numbers[i];
    if (options->name) snprintf(field.name, sizeof field.name, "%s", options->name);
    if (options->stops) {
        size_t count = tsl_block_size(options->stops) / sizeof(double);
        float *stops = TSL_NEW(scope, float, count);
        for (size_t i = 0; stops && i < count; i++) stops[i] = (float)options->stops[i];
        field.data = stops;
    }
    return tsl_field_new(context, &field, out);
}

KERNEL(field, field_options, "field", make_field(context, options, out),
       TYPED(CHOICE, kind,
             "constant along arc random noise plane ball map panorama attribute values ramp add "
             "subtract multiply divide power min max strokes"),
       OPTION(BOOL, per_point), OPTION(DOUBLES, numbers), OPTION(U32, seed), OPTION(STRING, name),
       DATA(data, NULL), OPTION(NUMBERS, stops), DATA(a, "field"), DATA(b, "field"))

typedef struct paint_options {
    const char *attribute;
    int meaning;
    const tsl_field *const *values, *mask;
} paint_options;

static tsl_status paint(tsl_context *context, const tsl_strands *hair, const paint_options *options,
                        tsl_strands **out) {
    tsl_paint_options all = {options->attribute, options->meaning, .mask = options->mask};
    for (size_t i = 0; options->values && i < TSL_COUNT(all.values) && options->values[i]; i++)
        all.values[i] = options->values[i];
    return tsl_paint(context, hair, &all, out);
}

KERNEL(paint, paint_options, "hair", paint(context, in[0], options, out), INPUT("hair"),
       REQUIRED(STRING, attribute), TYPED(CHOICE, meaning, "scalar length vector point index"),
       TYPED(DATA_LIST, values, "field"), FIELD(mask))

static void set_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

// Calls the function at index 2 with a place: a vector that also has named members.
static float call_at(lua_State *L, const tsl_strands *hair, const tsl_vec2 *uvs, size_t strand,
                     size_t k, float along) {
    tsl_dvec3 p = d3_offset(hair->origin, hair->positions[hair->offsets[strand] + k]);
    lua_pushvalue(L, 2);
    bind_push_vector(L, p);
    set_number(L, "x", p.x);
    set_number(L, "y", p.y);
    set_number(L, "z", p.z);
    set_number(L, "along", along);
    if (uvs) set_number(L, "u", uvs[strand].x), set_number(L, "v", uvs[strand].y);
    lua_pushinteger(L, hair->ids[strand]);
    lua_setfield(L, -2, "id");
    lua_call(L, 1, 1);
    float value = lua_isboolean(L, -1)             ? (float)lua_toboolean(L, -1)
                  : lua_type(L, -1) == LUA_TNUMBER ? (float)lua_tonumber(L, -1)
                                                   : NAN;
    if (!isfinite(value)) {
        lua_pushfstring(
            L, "the function gave %s at (%f, %f, %f); it must return a finite number everywhere",
            lua_type(L, -1) == LUA_TNUMBER ? lua_tostring(L, -1) : luaL_typename(L, -1), p.x, p.y,
            p.z);
        lua_error(L);
    }
    lua_pop(L, 1);
    return value;
}

// sample_function(hair, f, per_point): the values, and their digest.
static int l_sample_function(lua_State *L) {
    const tsl_strands *hair = tsl_at_rest(bind_check(L, 1, "hair"));
    bool per_point = lua_toboolean(L, 3);
    tsl_scope *scope = bind_scope(L);
    float *arcs = lua_newuserdata(L, (hair->most_points + 1) * sizeof *arcs);
    void **data = bind_new(L, "values");
    float *values = *data =
        tsl_retain(TSL_NEW(scope, float, per_point ? hair->point_count : hair->count));
    bind_finish(L, scope);
    const tsl_vec2 *uvs = tsl_attribute_data(hair, "root_uv", TSL_PER_STRAND, 2);
    for (size_t i = 0; i < hair->count; i++) {
        if (!per_point) {
            values[i] = call_at(L, hair, uvs, i, 0, 0);
            continue;
        }
        float length = maxf(tsl_strand_arcs(hair, i, arcs), 1e-20f);
        for (size_t k = 0; k < tsl_points_in(hair, i); k++)
            values[hair->offsets[i] + k] = call_at(L, hair, uvs, i, k, arcs[k] / length);
    }
    tsl_digest digest = {0};
    tsl_digest_add(&digest, values, tsl_block_size(values));
    bind_push_digest(L, digest);
    return 2;
}

EXPORTS(EXPORT(field), EXPORT(paint), EXPORT(sample_function))
