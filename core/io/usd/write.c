// USD text lists all the samples of one attribute together. So points go straight to the file, and
// any other attribute goes to a spool from the moment it first changes; the rest are written once.
#include "io/usd/write.h"

#include "io/print.h"
#include "io/samples.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CHANNELS = TSL_MAX_ATTRIBUTES + 8, POINTS = 0 };

typedef struct channel {
    char declaration[TSL_NAME_SIZE + 32]; // its type and name
    const char *interpolation;            // or NULL
    size_t components;
    bool whole;   // integers
    bool sampled; // it shares the times of the points even if it never changes
    const void *data;
} channel;

typedef struct sample {
    channel channels[MOST_CHANNELS];
    size_t count;
} sample;

struct tsl_usd_writer {
    tsl_output *output, *spools[MOST_CHANNELS];
    bool moving;
    tsl_dvec3 anchor;
    sample first;
    double *frames; // so far
};

static void writer_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_usd_writer *writer = value;
    visit(writer->output, user);
    visit(writer->frames, user);
    for (size_t i = 0; i < writer->first.count; i++) {
        visit(writer->first.channels[i].data, user);
        visit(writer->spools[i], user);
    }
}

static void write_number(tsl_output *output, const char *before, double value, const char *after) {
    char text[TSL_NUMBER_SIZE];
    *tsl_print_double(text, value) = 0;
    tsl_output_format(output, "%s%s%s", before, text, after);
}

tsl_status tsl_usd_begin(tsl_context *context, tsl_output *output, const tsl_usd_options *options,
                         tsl_usd_writer **out) {
    TSL_SCOPE(scope, context);
    tsl_usd_writer *writer = tsl_alloc_value(scope, sizeof *writer, writer_children);
    TSL_TRY(context->status);
    TSL_SET(writer->output, output);
    writer->moving = options->fps > 0;
    tsl_output_format(output, "#usda 1.0\n(\n    defaultPrim = \"Groom\"\n    upAxis = \"%s\"\n",
                      options->z_up ? "Z" : "Y");
    write_number(output, "    metersPerUnit = ", options->unit, "\n");
    if (writer->moving) {
        write_number(output, "    framesPerSecond = ", options->fps, "\n");
        write_number(output, "    timeCodesPerSecond = ", options->fps, "\n");
        write_number(output, "    startTimeCode = ", options->first, "\n");
        write_number(output, "    endTimeCode = ", options->last, "\n");
    }
    tsl_output_format(output, ")\n\ndef Xform \"Groom\"\n{\n");
    return TSL_PUBLISH(context, out, writer);
}

static char *print_element(char *out, size_t row, const void *user) {
    const channel *c = user;
    if (row) out = tsl_print_text(out, ", ");
    if (c->components > 1) *out++ = '(';
    for (size_t part = 0, at = row * c->components; part < c->components; part++, at++) {
        if (part) *out++ = ',';
        out = c->whole ? tsl_print_integer(out, ((const int32_t *)c->data)[at])
                       : tsl_print_float(out, ((const float *)c->data)[at]);
    }
    if (c->components > 1) *out++ = ')';
    return out;
}

static void write_array(tsl_context *context, tsl_output *output, const channel *c) {
    tsl_output_format(output, "[");
    tsl_print_rows(context, output, tsl_block_size(c->data) / (4 * c->components),
                   (c->components + 1) * TSL_NUMBER_SIZE, print_element, c);
    tsl_output_format(output, "]");
}

static void write_timed(tsl_context *context, tsl_output *output, const channel *c, double frame) {
    write_number(output, "            ", frame, ": ");
    write_array(context, output, c);
    tsl_output_format(output, ",\n");
}

static channel *add_channel(sample *now, const char *declaration, const char *interpolation,
                            size_t components, const void *data) {
    channel *c = &now->channels[now->count++];
    *c =
        (channel){"", interpolation, components, strncmp(declaration, "int", 3) == 0, .data = data};
    snprintf(c->declaration, sizeof c->declaration, "%s", declaration);
    return c;
}

// Adds the first two channels. The extent reaches `margin` beyond the points.
static void add_points(tsl_scope *scope, tsl_usd_writer *writer, sample *now, tsl_dvec3 origin,
                       const tsl_vec3 *positions, size_t count, float margin) {
    if (!writer->frames) writer->anchor = tsl_far_anchor(origin, positions, count);
    positions = tsl_positions_from(scope, writer->anchor, origin, positions, count);
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t k = 0; positions && k < count; k++) box = box_add(box, positions[k]);
    tsl_vec3 reach = v3(margin, margin, margin);
    box = (tsl_box){v3_sub(box.min, reach), v3_add(box.max, reach)};
    add_channel(now, "point3f[] points", NULL, 3, positions);
    add_channel(now, "float3[] extent", NULL, 3, tsl_alloc_copy(scope, &box, 1, sizeof box))
        ->sampled = true;
}

static void start_prim(tsl_usd_writer *writer, const sample *now, const char *opening) {
    tsl_output *output = writer->output;
    tsl_dvec3 anchor = writer->anchor;
    if (anchor.x != 0 || anchor.y != 0 || anchor.z != 0) {
        write_number(output, "    double3 xformOp:translate = (", anchor.x, ", ");
        write_number(output, "", anchor.y, ", ");
        write_number(output, "", anchor.z, ")\n");
        tsl_output_format(output, "    uniform token[] xformOpOrder = [\"xformOp:translate\"]\n\n");
    }
    tsl_output_format(output, "%s", opening);
    if (writer->moving) tsl_output_format(output, "        point3f[] points.timeSamples = {\n");
    writer->first = *now;
    for (size_t i = 0; i < now->count; i++) tsl_retain(now->channels[i].data);
}

static bool same_data(const void *a, const void *b) {
    return a == b || (tsl_block_size(a) == tsl_block_size(b) && !memcmp(a, b, tsl_block_size(a)));
}

static tsl_status add_sample(tsl_scope *scope, tsl_usd_writer *writer, const sample *now,
                             double frame, const char *opening) {
    tsl_context *context = scope->context;
    size_t earlier = tsl_block_size(writer->frames) / sizeof(double);
    double *frames = TSL_NEW(scope, double, earlier + 1);
    TSL_TRY(context->status);
    if (!earlier) start_prim(writer, now, opening);
    if (earlier) memcpy(frames, writer->frames, earlier * sizeof *frames);
    frames[earlier] = frame;
    TSL_SET(writer->frames, frames);
    for (size_t i = 0; writer->moving && i < now->count; i++) {
        const channel *c = &now->channels[i], *first = &writer->first.channels[i];
        if (now->count != writer->first.count || c->interpolation != first->interpolation ||
            strcmp(c->declaration, first->declaration) != 0)
            return tsl_fail(context, TSL_INVALID,
                            "frame %g has other attributes than the first; keep them the same",
                            frame);
        if (i != POINTS && !writer->spools[i]) {
            if (!c->sampled && same_data(c->data, first->data)) continue;
            TSL_SET(writer->spools[i], tsl_output_spool(scope, writer->output));
            TSL_TRY(context->status);
            for (size_t f = 0; f < earlier; f++)
                write_timed(context, writer->spools[i], first, frames[f]);
        }
        write_timed(context, i == POINTS ? writer->output : writer->spools[i], c, frame);
    }
    return context->status;
}

static const uint32_t *sizes_of(tsl_scope *scope, const uint32_t *offsets, size_t count) {
    uint32_t *sizes = TSL_NEW(scope, uint32_t, count);
    for (size_t i = 0; sizes && i < count; i++) sizes[i] = offsets[i + 1] - offsets[i];
    return sizes;
}

static bool is_named(const tsl_attribute *attribute, const char *name, int components) {
    return strcmp(attribute->name, name) == 0 && attribute->components == components &&
           attribute->meaning != TSL_INDEX;
}

static void declare_primvar(char *out, size_t size, const tsl_attribute *attribute) {
    static const char *const taken[] = {"id", "st", "displayColor", "widths", "normals"};
    static const char *const arities[] = {"", "", "2", "3", "4"};
    char name[TSL_NAME_SIZE + 1];
    bool clash = !isalpha((unsigned char)attribute->name[0]) && attribute->name[0] != '_';
    for (size_t i = 0; i < TSL_COUNT(taken); i++) clash |= strcmp(attribute->name, taken[i]) == 0;
    snprintf(name, sizeof name, "%s%s", clash ? "_" : "", attribute->name);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) || *at & 0x80) *at = '_';
    bool spatial = attribute->meaning == TSL_VECTOR || attribute->meaning == TSL_POINT;
    snprintf(out, size, "%s%s[] primvars:%s",
             attribute->meaning == TSL_VECTOR  ? "vector3f"
             : attribute->meaning == TSL_POINT ? "point3f"
             : attribute->meaning == TSL_INDEX ? "int"
                                               : "float",
             spatial ? "" : arities[attribute->components], name);
}

static const char VERTEX[] = "vertex", UNIFORM[] = "uniform";

static void add_attribute(tsl_scope *scope, const tsl_usd_writer *writer, sample *now,
                          const tsl_strands *hair, const tsl_attribute *attribute) {
    if (strcmp(attribute->name, "width") == 0 || strcmp(attribute->name, "root_triangle") == 0 ||
        strcmp(attribute->name, "root_coords") == 0)
        return;
    bool per_point = attribute->domain == TSL_PER_POINT;
    channel *c = add_channel(now, "", per_point ? VERTEX : UNIFORM, (size_t)attribute->components,
                             attribute->data);
    c->whole = attribute->meaning == TSL_INDEX;
    if (attribute->meaning == TSL_POINT)
        c->data = tsl_positions_from(scope, writer->anchor, hair->origin, attribute->data,
                                     tsl_domain_size(hair, attribute->domain));
    if (is_named(attribute, "velocity", 3) && per_point)
        *c = (channel){"vector3f[] velocities", NULL, 3, .sampled = true, .data = c->data};
    else if (is_named(attribute, "color", 3))
        *tsl_print_text(c->declaration, "color3f[] primvars:displayColor") = 0;
    else if (is_named(attribute, "root_uv", 2))
        *tsl_print_text(c->declaration, "texCoord2f[] primvars:st") = 0;
    else
        declare_primvar(c->declaration, sizeof c->declaration, attribute);
}

tsl_status tsl_usd_add_hair(tsl_context *context, tsl_usd_writer *writer, const tsl_strands *hair,
                            double frame) {
    TSL_SCOPE(scope, context);
    // Widths are per point even when they need not be, since that is what all importers read.
    float *widths = TSL_NEW(scope, float, hair->point_count), widest = 0;
    TSL_TRY(context->status);
    tsl_reader reader = tsl_width_reader(hair);
    for (size_t i = 0; i < hair->count; i++)
        for (size_t k = hair->offsets[i]; k < hair->offsets[i + 1]; k++)
            widest = maxf(widest, widths[k] = *tsl_read(reader, i, k));
    sample now = {0};
    add_points(scope, writer, &now, hair->origin, hair->positions, hair->point_count, widest / 2);
    add_channel(&now, "int[] curveVertexCounts", NULL, 1,
                sizes_of(scope, hair->offsets, hair->count));
    add_channel(&now, "float[] widths", VERTEX, 1, widths);
    add_channel(&now, "int[] primvars:id", UNIFORM, 1, hair->ids);
    for (size_t a = 0; a < hair->attribute_count; a++)
        add_attribute(scope, writer, &now, hair, &hair->attributes[a]);
    return add_sample(scope, writer, &now, frame,
                      "    def BasisCurves \"hair\"\n    {\n"
                      "        uniform token type = \"linear\"\n");
}

tsl_status tsl_usd_add_mesh(tsl_context *context, tsl_usd_writer *writer, const tsl_mesh *mesh,
                            double frame) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = mesh->topology;
    mesh = tsl_mesh_unrotated(scope, mesh);
    TSL_TRY(context->status);
    sample now = {0};
    add_points(scope, writer, &now, mesh->pose.origin, mesh->positions, topology->vertex_count, 0);
    add_channel(&now, "int[] faceVertexCounts", NULL, 1,
                sizes_of(scope, topology->offsets, topology->face_count));
    add_channel(&now, "int[] faceVertexIndices", NULL, 1,
                tsl_alloc_copy(scope, topology->corners, topology->corner_count, 4));
    if (topology->uvs)
        add_channel(&now, "texCoord2f[] primvars:st", "faceVarying", 2,
                    tsl_alloc_copy(scope, topology->uvs, topology->corner_count, 8));
    return add_sample(scope, writer, &now, frame,
                      "    def Mesh \"mesh\"\n    {\n"
                      "        uniform token subdivisionScheme = \"none\"\n");
}

tsl_status tsl_usd_end(tsl_context *context, tsl_usd_writer *writer) {
    tsl_output *output = writer->output;
    if (writer->moving) tsl_output_format(output, "        }\n");
    for (size_t i = writer->moving; i < writer->first.count; i++) {
        const channel *c = &writer->first.channels[i];
        tsl_output_format(output, "        %s", c->declaration);
        if (!writer->spools[i]) {
            tsl_output_format(output, " = ");
            write_array(context, output, c);
        }
        if (c->interpolation)
            tsl_output_format(output, " (interpolation = \"%s\")", c->interpolation);
        tsl_output_format(output, "\n");
        if (!writer->spools[i]) continue;
        tsl_output_format(output, "        %s.timeSamples = {\n", c->declaration);
        tsl_output_append(output, writer->spools[i]);
        tsl_output_format(output, "        }\n");
    }
    tsl_output_format(output, "    }\n}\n");
    return tsl_output_check(context, output);
}
