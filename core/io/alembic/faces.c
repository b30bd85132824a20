#include "io/alembic/faces.h"

#include "base/sort.h"

#include <stdio.h>
#include <string.h>

#define FACE_SET "schema=AbcGeom_FaceSet_v1;schemaBaseType=AbcGeom_GeomBase_v1"

#define SCALAR(name, metadata, type, extent, ...) \
    ((tsl_abc_column){name, metadata, TSL_ABC_SCALAR, TSL_ABC_##type, extent, __VA_ARGS__})
#define ARRAY(name, metadata, type, extent, ...) \
    ((tsl_abc_column){name, metadata, TSL_ABC_ARRAY, TSL_ABC_##type, extent, __VA_ARGS__})

typedef struct shape {
    tsl_abc_tree *tree;
    tsl_scope *scope;
    uint32_t object, geom;
} shape;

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
    const char *metadata = "arrayExtent=1;geoScope=fvr;interpretation=vector;isGeomParam=true;"
                           "podExtent=2;podName=float32_t";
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
        uint32_t set = tsl_abc_object_in(it->tree, it->object, name,
                                         FACE_SET ";schemaObjTitle=AbcGeom_FaceSet_v1:.faceset");
        set = tsl_abc_compound_in(it->tree, set, ".faceset", FACE_SET);
        const double unknown[6] = {0};
        tsl_abc_put(it->tree, set, SCALAR(".selfBnds", "interpretation=box", F64, 6, .once = true),
                    unknown, 1);
        tsl_abc_put(it->tree, set, ARRAY(".faces", NULL, I32, 1, .once = true), faces + first,
                    at - first);
    }
}

tsl_status tsl_abc_put_faces(tsl_context *context, tsl_abc_tree *tree, uint32_t object,
                             uint32_t geom, const tsl_mesh *mesh) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = mesh->topology;
    size_t count = topology->corner_count;
    uint32_t *order = TSL_NEW(scope, uint32_t, count), *corners = TSL_NEW(scope, uint32_t, count),
             *sizes = TSL_NEW(scope, uint32_t, topology->face_count);
    TSL_TRY(context->status);
    for (size_t face = 0; face < topology->face_count; face++) { // Alembic's faces wind clockwise
        uint32_t first = topology->offsets[face], end = topology->offsets[face + 1];
        sizes[face] = end - first;
        for (uint32_t i = first; i < end; i++)
            corners[i] = topology->corners[order[i] = i == first ? i : first + end - i];
    }
    bool first = tsl_abc_enter(context, tree) == 0;
    shape it = {tree, scope, object, geom};
    tsl_abc_put(tree, geom, ARRAY(".faceIndices", NULL, I32, 1), corners, count);
    tsl_abc_put(tree, geom, ARRAY(".faceCounts", NULL, I32, 1), sizes, topology->face_count);
    if (topology->uvs) put_uvs(&it, topology, order);
    if (first) put_face_sets(&it, topology);
    return context->status;
}
