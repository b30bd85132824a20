// The arrays of hair and meshes as "values", from which Lua lays out a file.
#include "bind/bind.h"

#include <string.h>

enum {
    ATTRIBUTE,
    POINTS,
    COUNTS,
    IDS,
    WIDTHS,
    KNOTS,
    CORNERS,
    UVS,
    CLOCKWISE,
    UV_INDICES,
    UV_VALUES
};
#define PARTS "attribute points counts ids widths knots corners uvs clockwise uv_indices uv_values"

typedef struct array_options {
    int part;
    const char *name; // of an attribute
    bool per_point;   // otherwise there is a value for each strand
    int labels;       // 1 rounds each value to an int32_t, and 2 to a float
    tsl_dvec3 anchor; // that points are measured from
    double scale;     // of lengths
} array_options;

static const void *counts_of(tsl_scope *scope, const uint32_t *offsets, size_t count) {
    uint32_t *counts = TSL_NEW(scope, uint32_t, count);
    for (size_t i = 0; counts && i < count; i++) counts[i] = offsets[i + 1] - offsets[i];
    return counts;
}

// Of uniform cubic B-splines, whose parameters start at 0.
static const void *knots_of(tsl_scope *scope, const tsl_strands *hair) {
    float *knots = TSL_NEW(scope, float, hair->point_count + 4 * hair->count), *next = knots;
    for (size_t i = 0; knots && i < hair->count; i++)
        for (int k = -3; k <= (int)tsl_points_in(hair, i); k++) *next++ = (float)k;
    return knots;
}

static const void *values_of(tsl_scope *scope, const tsl_strands *hair, const tsl_attribute *from,
                             const array_options *options) {
    if (!from) return tsl_fail(scope->context, TSL_INVALID, "there is no such array"), NULL;
    tsl_domain domain = options->per_point ? TSL_PER_POINT : TSL_PER_STRAND;
    if (from->meaning == TSL_POINT && from->domain == domain)
        return tsl_positions_from(scope, options->anchor, hair->origin, from->data,
                                  tsl_domain_size(hair, domain));
    if (from->domain == domain && !options->labels && !options->scale) return from->data;
    size_t count = tsl_domain_size(hair, domain) * (size_t)from->components;
    union {
        float real;
        int32_t whole;
    } *values = tsl_alloc(scope, count, sizeof *values);
    double scale = options->scale;
    tsl_affine map = {{{scale}, {0, scale}, {0, 0, scale}}};
    tsl_attribute_copy(scope->context, hair, from, domain, scale ? &map : NULL, values);
    for (size_t i = 0; values && options->labels && i < count; i++) {
        if (from->meaning != TSL_INDEX)
            values[i].whole = (int32_t)lroundf(clampf(values[i].real, 0, 2e9f));
        if (options->labels == 2) values[i].real = (float)values[i].whole;
    }
    return values;
}

static tsl_status hair_array(tsl_context *context, const tsl_strands *hair,
                             const array_options *options, void **out) {
    TSL_SCOPE(scope, context);
    const void *values;
    tsl_attribute widths;
    switch (options->part) {
    case POINTS:
        values = tsl_positions_from(scope, options->anchor, hair->origin, hair->positions,
                                    hair->point_count);
        break;
    case COUNTS: values = counts_of(scope, hair->offsets, hair->count); break;
    case IDS: values = hair->ids; break;
    case KNOTS: values = knots_of(scope, hair); break;
    case WIDTHS:
        widths = tsl_strands_widths(scope, hair);
        values = values_of(scope, hair, &widths, options);
        break;
    default:
        values = values_of(scope, hair,
                           tsl_attribute_find(hair, options->name ? options->name : ""), options);
    }
    return TSL_PUBLISH(context, out, values);
}

// A mesh without UVs gives none of them.
static tsl_status mesh_array(tsl_context *context, const tsl_mesh *mesh,
                             const array_options *options, void **out) {
    TSL_SCOPE(scope, context);
    const tsl_topology *faces = mesh->topology;
    const void *values = NULL;
    if (options->part == POINTS && (mesh = tsl_mesh_unrotated(scope, mesh)))
        values = tsl_positions_from(scope, options->anchor, mesh->pose.origin, mesh->positions,
                                    faces->vertex_count);
    if (options->part == COUNTS) values = counts_of(scope, faces->offsets, faces->face_count);
    if (options->part == CORNERS)
        values = tsl_alloc_copy(scope, faces->corners, faces->corner_count, 4);
    if (options->part == UVS && faces->uvs)
        values = tsl_alloc_copy(scope, faces->uvs, faces->corner_count, 8);
    if (options->part >= CLOCKWISE) {
        tsl_clockwise all = tsl_clockwise_corners(scope, faces);
        values = (void *[]){all.vertices, all.uv_indices, all.uvs}[options->part - CLOCKWISE];
    }
    return TSL_PUBLISH(context, out, values);
}

KERNEL(hair_array, array_options, "values", hair_array(context, in[0], options, out), INPUT("hair"),
       TYPED(CHOICE, part, PARTS), OPTION(STRING, name), OPTION(BOOL, per_point),
       TYPED(CHOICE, labels, "none whole real"), OPTION(DOUBLES, anchor), OPTION(DOUBLE, scale))
KERNEL(mesh_array, array_options, "values", mesh_array(context, in[0], options, out), INPUT("mesh"),
       TYPED(CHOICE, part, PARTS), OPTION(DOUBLES, anchor))

// far_anchor(hair or mesh): zero, or its origin if it is so far out that floats would blur it.
static int l_far_anchor(lua_State *L) {
    const char *type = bind_type(L, 1);
    if (type && strcmp(type, "hair") == 0) {
        const tsl_strands *hair = bind_check(L, 1, "hair");
        bind_push_vector(L, tsl_far_anchor(hair->origin, hair->positions, hair->point_count));
    } else {
        const tsl_mesh *mesh = bind_check(L, 1, "mesh");
        bind_push_vector(
            L, tsl_far_anchor(mesh->pose.origin, mesh->positions, mesh->topology->vertex_count));
    }
    return 1;
}

// mesh_labels(mesh): for objects, groups and materials, { names, of_face }, where `of_face` has
// each face's place in `names`, or 0.
static int l_mesh_labels(lua_State *L) {
    const tsl_topology *faces = ((const tsl_mesh *)bind_check(L, 1, "mesh"))->topology;
    lua_newtable(L);
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        const tsl_labels *labels = &faces->labels[kind];
        const char *name = labels->names;
        lua_newtable(L), lua_newtable(L);
        for (int i = 1; i <= (int)labels->count; i++, name += strlen(name) + 1)
            lua_pushstring(L, name), lua_rawseti(L, -2, i);
        lua_setfield(L, -2, "names"), lua_newtable(L);
        for (size_t i = 0; labels->of_face && i < faces->face_count; i++)
            lua_pushinteger(L, (uint32_t)(labels->of_face[i] + 1)), lua_rawseti(L, -2, (int)i + 1);
        lua_setfield(L, -2, "of_face"), lua_rawseti(L, -2, kind + 1);
    }
    return 1;
}

// values_range(values): the least and the greatest of each of three interleaved components.
static int l_values_range(lua_State *L) {
    const float *values = bind_check(L, 1, "values");
    tsl_box box = tsl_range_of(values, tsl_block_size(values) / sizeof *values);
    bind_push_vector(L, d3_offset((tsl_dvec3){0}, box.min));
    bind_push_vector(L, d3_offset((tsl_dvec3){0}, box.max));
    return 2;
}

typedef struct listed {
    const double *numbers;
} listed;

static tsl_status values_from(tsl_context *context, const double *numbers, float **out) {
    TSL_SCOPE(scope, context);
    size_t count = tsl_block_size(numbers) / sizeof *numbers;
    float *values = TSL_NEW(scope, float, count);
    for (size_t i = 0; values && i < count; i++) values[i] = (float)numbers[i];
    return TSL_PUBLISH(context, out, values);
}

KERNEL(values_from, listed, "values", values_from(context, options->numbers, out),
       REQUIRED(NUMBERS, numbers))

KERNEL(output_values, tsl_array_style, NULL, tsl_print_array(context, in[0], in[1], options),
       INPUT("output"), INPUT("values"), REQUIRED(SIZE, components), OPTION(BOOL, whole))

KERNEL(output_bytes, bind_nothing, NULL,
       (tsl_output_bytes(in[0], in[1], tsl_block_size(in[1])), tsl_output_check(context, in[0])),
       INPUT("output"), INPUT("values"))

typedef struct patch {
    size_t offset;
    const char *text;
} patch;

KERNEL(patch_output, patch, NULL,
       (tsl_output_patch(in[0], options->offset, options->text, tsl_block_size(options->text)),
        tsl_output_check(context, in[0])),
       INPUT("output"), OPTION(SIZE, offset), REQUIRED(STRING, text))

static tsl_status spool(tsl_context *context, const tsl_output *output, tsl_output **out) {
    TSL_SCOPE(scope, context);
    tsl_output *made = tsl_output_spool(scope, output);
    return TSL_PUBLISH(context, out, made);
}

KERNEL(spool_output, bind_nothing, "output", spool(context, in[0], out), INPUT("output"))
KERNEL(append_output, bind_nothing, NULL,
       (tsl_output_append(in[0], in[1]), tsl_output_check(context, in[0])), INPUT("output"),
       INPUT("output"))

ON_HAIR(cubic_spans, "values", REQUIRED(FLOAT, tolerance), DATA(spans, "values"))
KERNEL(cubic_fit, bind_nothing, "hair", tsl_cubic_fit(context, in[0], in[1], out), INPUT("hair"),
       INPUT("values"))

typedef struct thin_options {
    double share;
} thin_options;

KERNEL(thin, thin_options, "hair", tsl_strands_thin(context, in[0], options->share, out),
       INPUT("hair"), REQUIRED(DOUBLE, share))

EXPORTS(EXPORT(hair_array), EXPORT(mesh_array), EXPORT(mesh_labels), EXPORT(output_bytes),
        EXPORT(patch_output), EXPORT(far_anchor), EXPORT(values_range), EXPORT(values_from),
        EXPORT(output_values), EXPORT(spool_output), EXPORT(append_output), EXPORT(cubic_spans),
        EXPORT(cubic_fit), EXPORT(thin))
