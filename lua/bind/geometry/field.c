// Fields and images, and storing or sampling them.
#include "bind/bind.h"

#include <stdio.h>

KERNEL(image_digest, digest_result, NULL, (options->digest = tsl_image_digest(in[0]), TSL_OK),
       INPUT("image"), RESULT(DIGEST, digest))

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
             "subtract multiply divide power min max strokes length curves tangent"),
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

typedef struct sample_options {
    const tsl_field *field;
    const char *option;
    bool per_point;
} sample_options;

static tsl_status sample(tsl_context *context, const tsl_strands *hair,
                         const sample_options *options, float **out) {
    TSL_SCOPE(scope, context);
    float *values = tsl_field_sample(scope, options->field, options->option, hair,
                                     options->per_point ? TSL_PER_POINT : TSL_PER_STRAND);
    return TSL_PUBLISH(context, out, values);
}

KERNEL(field_sample, sample_options, "values", sample(context, in[0], options, out), INPUT("hair"),
       FIELD(field), REQUIRED(STRING, option), OPTION(BOOL, per_point))
ON_HAIR(vertex_values, "values", REQUIRED_DATA(mesh, "mesh"),
        TYPED(CHOICE, channel, "red green blue alpha value"), DATA(rig, "rig"),
        DATA(colors, "colors"), OPTION(NUMBERS, joints), OPTION(BOOL, children))

EXPORTS(EXPORT(vertex_values), EXPORT(image_digest), EXPORT(image_info), EXPORT(image_pixel),
        EXPORT(field), EXPORT(paint), EXPORT(field_sample))
