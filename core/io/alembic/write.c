#include "io/alembic/write.h"

#include "base/sort.h"
#include "io/samples.h"

#include <stdio.h>
#include <string.h>

#define SCHEMA(name) "schema=AbcGeom_" name ";schemaBaseType=AbcGeom_GeomBase_v1"
#define TITLED(name, compound) SCHEMA(name) ";schemaObjTitle=AbcGeom_" name ":" compound

#define SCALAR(name, metadata, type, extent, ...) \
    ((tsl_abc_column){name, metadata, TSL_ABC_SCALAR, TSL_ABC_##type, extent, __VA_ARGS__})
#define ARRAY(name, metadata, type, extent, ...) \
    ((tsl_abc_column){name, metadata, TSL_ABC_ARRAY, TSL_ABC_##type, extent, __VA_ARGS__})

typedef struct shape {
    tsl_abc_tree *tree;
    tsl_scope *scope;
    tsl_dvec3 anchor;
    uint32_t xform, object, geom;
} shape;

static void put_box(shape *it, uint32_t parent, const char *name, tsl_dvec3 shift, tsl_box box) {
    tsl_dvec3 ends[] = {d3_offset(shift, box.min), d3_offset(shift, box.max)};
    tsl_abc_put(it->tree, parent, SCALAR(name, "interpretation=box", F64, 6), ends, 1);
}

// Returns the transform's object, and notes its compound.
static uint32_t put_transform(shape *it, const char *name) {
    uint32_t object =
        tsl_abc_object_in(it->tree, TSL_ABC_TOP, name,
                          "schema=AbcGeom_Xform_v3;schemaObjTitle=AbcGeom_Xform_v3:.xform");
    it->xform = tsl_abc_compound_in(it->tree, object, ".xform", "schema=AbcGeom_Xform_v3");
    const uint8_t yes = 1, one_matrix = 0x30;
    const double matrix[16] = {
        1, [5] = 1, [10] = 1, [12] = it->anchor.x, it->anchor.y, it->anchor.z, 1};
    tsl_abc_put(it->tree, it->xform, SCALAR(".inherits", NULL, BOOL, 1), &yes, 1);
    tsl_abc_put(it->tree, it->xform, SCALAR(".ops", NULL, U8, 1, .once = true), &one_matrix, 1);
    tsl_abc_put(it->tree, it->xform, SCALAR(".vals", NULL, F64, 16), matrix, 1);
    if (it->anchor.x != 0 || it->anchor.y != 0 || it->anchor.z != 0)
        tsl_abc_put(it->tree, it->xform,
                    SCALAR("isNotConstantIdentity", NULL, BOOL, 1, .once = true), &yes, 1);
    return object;
}

static void put_points(shape *it, tsl_dvec3 origin, const tsl_vec3 *positions, size_t count) {
    const tsl_vec3 *points = tsl_positions_from(it->scope, it->anchor, origin, positions, count);
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; points && i < count; i++) box = box_add(box, points[i]);
    put_box(it, TSL_ABC_TOP, ".childBnds", it->anchor, box);
    put_box(it, it->geom, ".selfBnds", (tsl_dvec3){0}, box);
    tsl_abc_put(it->tree, it->geom, ARRAY("P", "geoScope=vtx;interpretation=point", F32, 3), points,
                count);
}

static void put_sizes(shape *it, const char *name, const uint32_t *offsets, size_t count) {
    uint32_t *sizes = TSL_NEW(it->scope, uint32_t, count);
    for (size_t i = 0; sizes && i < count; i++) sizes[i] = offsets[i + 1] - offsets[i];
    tsl_abc_put(it->tree, it->geom, ARRAY(name, NULL, I32, 1), sizes, count);
}

typedef struct parameter {
    const char *name, *scope, *interpretation;
    tsl_meaning meaning;
    int components;
} parameter;

static void describe(const parameter *it, char metadata[192]) {
    snprintf(metadata, 192,
             "arrayExtent=1;geoScope=%s;%s%s%sisGeomParam=true;podExtent=%d;podName=%s%s",
             it->scope, it->interpretation ? "interpretation=" : "",
             it->interpretation ? it->interpretation : "", it->interpretation ? ";" : "",
             it->components, it->meaning == TSL_INDEX ? "int32_t" : "float32_t",
             it->meaning == TSL_LENGTH ? ";tousleMeaning=length" : "");
}

static void put_parameter(shape *it, uint32_t parent, parameter p, const void *values,
                          size_t count) {
    char metadata[192];
    describe(&p, metadata);
    tsl_abc_column column = ARRAY(p.name, metadata, F32, (uint32_t)p.components);
    if (p.meaning == TSL_INDEX) column.type = TSL_ABC_I32;
    tsl_abc_put(it->tree, parent, column, values, count);
}

static const float *at_every_point(tsl_scope *scope, const tsl_strands *hair, tsl_reader reader,
                                   size_t components) {
    if (reader.per_point) return reader.data;
    float *values = TSL_NEW(scope, float, hair->point_count *components);
    for (size_t i = 0; values && i < hair->count; i++)
        for (size_t k = hair->offsets[i] * components; k < hair->offsets[i + 1] * components;
             k += components)
            for (size_t j = 0; j < components; j++) values[k + j] = tsl_read(reader, i, 0)[j];
    return values;
}

// Unreal wants a whole number for each strand, however the attribute was painted.
static void put_label(shape *it, uint32_t extra, const char *name, const tsl_strands *hair,
                      const tsl_attribute *from) {
    int32_t *labels = TSL_NEW(it->scope, int32_t, hair->count);
    for (size_t i = 0; labels && i < hair->count; i++) {
        size_t at = from->domain == TSL_PER_POINT ? hair->offsets[i] : i;
        labels[i] = from->meaning == TSL_INDEX
                        ? ((const int32_t *)from->data)[at]
                        : (int32_t)lroundf(clampf(((const float *)from->data)[at], 0, 2e9f));
    }
    put_parameter(it, extra, (parameter){name, "uni", NULL, TSL_INDEX, 1}, labels, hair->count);
}

static bool is(const tsl_attribute *attribute, const char *name, int components) {
    return strcmp(attribute->name, name) == 0 && attribute->components == components;
}

// Names that this file writes by itself, and the binding to a scalp that it does not hold.
static bool is_reserved(const char *name) {
    static const char *const names[] = {
        "width",       "groom_width",    "root_triangle", "root_coords",
        "Cd",          "groom_color",    "groom_id",      "groom_root_uv",
        "groom_guide", "groom_group_id", "groom_clumpid"};
    for (size_t i = 0; i < TSL_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

static void put_attribute(shape *it, uint32_t extra, const tsl_strands *hair,
                          const tsl_attribute *from) {
    bool per_point = from->domain == TSL_PER_POINT, real = from->meaning != TSL_INDEX;
    size_t count = tsl_domain_size(hair, from->domain);
    if (is(from, "guide", 1)) {
        put_label(it, extra, "groom_guide", hair, from);
    } else if (is(from, "group", 1)) {
        put_label(it, extra, "groom_group_id", hair, from);
    } else if (is(from, "clump", 1)) {
        put_label(it, extra, "groom_clumpid", hair, from);
    } else if (is(from, "velocity", 3) && real && per_point) {
        tsl_abc_put(it->tree, it->geom, ARRAY(".velocities", "interpretation=vector", F32, 3),
                    from->data, count);
    } else if (is(from, "root_uv", 2) && real && !per_point) {
        put_parameter(it, it->geom, (parameter){"uv", "uni", "vector", TSL_SCALAR, 2}, from->data,
                      count);
        put_parameter(it, extra, (parameter){"groom_root_uv", "uni", "vector", TSL_SCALAR, 2},
                      from->data, count);
    } else if (is(from, "color", 3) && real) {
        const float *colors =
            at_every_point(it->scope, hair, tsl_attribute_reader(hair, "color", 3, NULL), 3);
        put_parameter(it, extra, (parameter){"groom_color", "vtx", "rgb", TSL_SCALAR, 3}, colors,
                      hair->point_count);
        put_parameter(it, extra, (parameter){"Cd", "vtx", "rgb", TSL_SCALAR, 3}, colors,
                      hair->point_count);
    } else if (!is_reserved(from->name)) {
        bool point = from->meaning == TSL_POINT,
             vector = from->meaning == TSL_VECTOR || from->components == 2;
        put_parameter(
            it, extra,
            (parameter){from->name, per_point ? "vtx" : "uni",
                        point    ? "point"
                        : vector ? "vector"
                                 : NULL,
                        from->meaning, from->components},
            point ? tsl_positions_from(it->scope, it->anchor, hair->origin, from->data, count)
                  : from->data,
            count);
    }
}

static void put_groom_version(shape *it) {
    static const int16_t major = 1, minor = 5;
    static const char tool[] = "Tousle";
    uint32_t user = tsl_abc_compound_in(it->tree, it->xform, ".userProperties", NULL);
    tsl_abc_put(it->tree, user, SCALAR("groom_version_major", NULL, I16, 1, .once = true), &major,
                1);
    tsl_abc_put(it->tree, user, SCALAR("groom_version_minor", NULL, I16, 1, .once = true), &minor,
                1);
    tsl_abc_put(it->tree, user, SCALAR("groom_tool", NULL, STRING, 1, .once = true), tool,
                sizeof tool);
}

tsl_status tsl_abc_add_hair(tsl_context *context, tsl_abc_tree *tree, const tsl_strands *hair) {
    static const uint8_t open_polylines[4] = {1, 0, 0, 0};
    TSL_SCOPE(scope, context);
    tsl_abc_open_sample(context, tree);
    shape it = {tree, scope, tsl_far_anchor(hair->origin, hair->positions, hair->point_count)};
    it.object =
        tsl_abc_object_in(tree, put_transform(&it, "Groom"), "hair", TITLED("Curve_v2", ".geom"));
    it.geom = tsl_abc_compound_in(tree, it.object, ".geom", SCHEMA("Curve_v2"));
    put_groom_version(&it);
    put_points(&it, hair->origin, hair->positions, hair->point_count);
    put_sizes(&it, "nVertices", hair->offsets, hair->count);
    tsl_abc_put(tree, it.geom, SCALAR("curveBasisAndType", NULL, U8, 4), open_polylines, 1);
    put_parameter(&it, it.geom, (parameter){"width", "vtx", NULL, TSL_SCALAR, 1},
                  at_every_point(scope, hair, tsl_width_reader(hair), 1), hair->point_count);
    uint32_t extra = tsl_abc_compound_in(tree, it.geom, ".arbGeomParams", NULL);
    put_parameter(&it, extra, (parameter){"groom_id", "uni", NULL, TSL_INDEX, 1}, hair->ids,
                  hair->count);
    for (size_t i = 0; i < hair->attribute_count; i++)
        put_attribute(&it, extra, hair, &hair->attributes[i]);
    return tsl_abc_close_sample(tree);
}

// Corners that share a vertex and a UV share an index, which is how importers find the islands.
static void put_uvs(shape *it, const tsl_topology *topology, const uint32_t *order) {
    size_t count = topology->corner_count;
    tsl_vec2 *values = TSL_NEW(it->scope, tsl_vec2, count);
    uint32_t *indices = TSL_NEW(it->scope, uint32_t, count), distinct = 0;
    tsl_map seen = tsl_map_new(it->scope, count);
    for (size_t i = 0; seen.slots && i < count; i++) {
        tsl_vec2 uv = topology->uvs[order[i]];
        uint64_t bits;
        memcpy(&bits, &uv, sizeof bits);
        indices[i] = tsl_map_add(
            &seen, tsl_mix64(bits) + topology->welded[topology->corners[order[i]]], distinct);
        if (indices[i] == distinct) values[distinct++] = uv;
    }
    char metadata[192];
    describe(&(parameter){"uv", "fvr", "vector", TSL_SCALAR, 2}, metadata);
    uint32_t uv = tsl_abc_compound_in(it->tree, it->geom, "uv", metadata);
    tsl_abc_put(it->tree, uv, ARRAY(".vals", metadata, F32, 2), values, distinct);
    tsl_abc_put(it->tree, uv, ARRAY(".indices", NULL, U32, 1), indices, count);
}

// Face sets may not overlap, so they hold whichever kind of name divides the mesh most finely.
static void put_face_sets(shape *it, const tsl_topology *topology) {
    const tsl_labels *labels = &topology->labels[TSL_MATERIAL];
    for (int kind = TSL_MATERIAL; kind--;)
        if (topology->labels[kind].count > labels->count) labels = &topology->labels[kind];
    const uint32_t *faces =
        labels->count ? tsl_order_by(it->scope, labels->of_face, topology->face_count) : NULL;
    const char *label = labels->names;
    for (size_t i = 0, at = 0; faces && i < labels->count; i++, label += strlen(label) + 1) {
        size_t first = at;
        while (at < topology->face_count && labels->of_face[faces[at]] == i) at++;
        char name[256];
        snprintf(name, sizeof name, "%s", label + strspn(label, "/"));
        for (char *slash = name; (slash = strchr(slash, '/'));) *slash = '_';
        if (at == first || !*name) continue;
        uint32_t set =
            tsl_abc_object_in(it->tree, it->object, name, TITLED("FaceSet_v1", ".faceset"));
        set = tsl_abc_compound_in(it->tree, set, ".faceset", SCHEMA("FaceSet_v1"));
        const double unknown[6] = {0};
        tsl_abc_put(it->tree, set, SCALAR(".selfBnds", "interpretation=box", F64, 6, .once = true),
                    unknown, 1);
        tsl_abc_put(it->tree, set, ARRAY(".faces", NULL, I32, 1, .once = true), faces + first,
                    at - first);
    }
}

tsl_status tsl_abc_add_mesh(tsl_context *context, tsl_abc_tree *tree, const tsl_mesh *mesh) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = mesh->topology;
    mesh = tsl_mesh_unrotated(scope, mesh);
    uint32_t *order = TSL_NEW(scope, uint32_t, topology->corner_count);
    uint32_t *corners = TSL_NEW(scope, uint32_t, topology->corner_count);
    TSL_TRY(context->status);
    for (size_t face = 0; face < topology->face_count; face++) // Alembic's faces wind clockwise
        for (uint32_t first = topology->offsets[face], end = topology->offsets[face + 1], i = first;
             i < end; i++)
            corners[i] = topology->corners[order[i] = i == first ? i : first + end - i];

    bool first = tsl_abc_open_sample(context, tree) == 0;
    shape it = {tree, scope,
                tsl_far_anchor(mesh->pose.origin, mesh->positions, topology->vertex_count)};
    it.object =
        tsl_abc_object_in(tree, put_transform(&it, "Body"), "mesh", TITLED("PolyMesh_v1", ".geom"));
    it.geom = tsl_abc_compound_in(tree, it.object, ".geom", SCHEMA("PolyMesh_v1"));
    put_points(&it, mesh->pose.origin, mesh->positions, topology->vertex_count);
    tsl_abc_put(tree, it.geom, ARRAY(".faceIndices", NULL, I32, 1), corners,
                topology->corner_count);
    put_sizes(&it, ".faceCounts", topology->offsets, topology->face_count);
    if (topology->uvs) put_uvs(&it, topology, order);
    if (first) put_face_sets(&it, topology);
    return tsl_abc_close_sample(tree);
}
