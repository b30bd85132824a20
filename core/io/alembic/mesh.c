#include "io/alembic/mesh.h"

#include "io/alembic/sample.h"

#include <stdio.h>
#include <string.h>

static const tsl_abc_property *mesh_schema(const tsl_abc_index *index, uint32_t object) {
    const tsl_abc_property *geom = tsl_abc_schema(index, object, "AbcGeom_PolyMesh", ".geom");
    return geom ? geom : tsl_abc_schema(index, object, "AbcGeom_SubD", ".geom");
}

// Appends the object's points to a list in `owner`. Returns whether its transform mirrors them.
static bool add_points(const tsl_abc *abc, const tsl_abc_property *geom, tsl_scope *owner,
                       tsl_list *points) {
    tsl_affine world = tsl_abc_placement(abc, abc->object);
    tsl_abc_numbers local = tsl_abc_blended(abc, tsl_abc_find(abc->index, geom, "P"));
    tsl_dvec3 *to = tsl_list_add(owner, points, local.count / 3, sizeof *to);
    for (size_t i = 0; to && i < local.count / 3; i++)
        to[i] = tsl_affine_point(&world, ((const tsl_dvec3 *)local.values)[i]);
    return tsl_affine_determinant(&world) < 0;
}

// The names from the object up, with spaces between, as OBJ lists the groups of a face.
static uint32_t name_groups(const tsl_abc *abc, tsl_scope *owner, tsl_mesh_draft *draft) {
    char names[256];
    size_t used = 0;
    for (uint32_t at = abc->object; at && used < sizeof names; at = abc->index->objects[at].parent)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%.255s", used ? " " : "",
                                 abc->index->text + abc->index->objects[at].name);
    return tsl_draft_name(owner, draft, TSL_GROUP, names, TSL_MIN(used, sizeof names - 1));
}

// For each face, the label of the last face set that holds it.
static uint32_t *name_face_sets(const tsl_abc *abc, size_t faces, tsl_scope *owner,
                                tsl_mesh_draft *draft) {
    uint32_t *labels = TSL_NEW(abc->scope, uint32_t, faces);
    if (!labels) return NULL;
    memset(labels, 0xff, faces * sizeof *labels);
    const tsl_abc_object *mesh = &abc->index->objects[abc->object];
    for (uint32_t child = mesh->first_child; child < mesh->first_child + mesh->children; child++) {
        const tsl_abc_property *set =
            tsl_abc_schema(abc->index, child, "AbcGeom_FaceSet", ".faceset");
        tsl_abc_numbers members = tsl_abc_held(abc, tsl_abc_find(abc->index, set, ".faces"));
        if (!members.count) continue;
        const char *name = abc->index->text + abc->index->objects[child].name;
        uint32_t label = tsl_draft_name(owner, draft, TSL_MATERIAL, name, strlen(name));
        for (size_t i = 0; i < members.count; i++)
            if (members.values[i] >= 0 && members.values[i] < (double)faces)
                labels[(size_t)members.values[i]] = label;
        tsl_drop(abc->scope, members.values);
    }
    return labels;
}

static tsl_status add_mesh(tsl_abc abc, const tsl_abc_property *geom, tsl_mesh_draft *draft,
                           bool *any_uv) {
    tsl_scope *owner = abc.scope;
    TSL_SCOPE(scope, owner->context);
    abc.scope = scope;
    size_t first = draft->positions.count;
    bool mirrored = add_points(&abc, geom, owner, &draft->positions);
    size_t points = draft->positions.count - first;
    tsl_abc_numbers sizes = tsl_abc_held(&abc, tsl_abc_find(abc.index, geom, ".faceCounts"));
    tsl_abc_numbers corners = tsl_abc_held(&abc, tsl_abc_find(abc.index, geom, ".faceIndices"));
    const tsl_abc_property *uv_property = tsl_abc_find(abc.index, geom, "uv");
    tsl_abc_parameter uvs = tsl_abc_parameter_read(&abc, uv_property, false);
    bool by_point = uvs.count == points && uv_property &&
                    (points != corners.count ||
                     tsl_abc_says(abc.index, uv_property->metadata, "geoScope=vtx") ||
                     tsl_abc_says(abc.index, uv_property->metadata, "geoScope=var"));
    if (uvs.count && (uvs.components != 2 || (!by_point && uvs.count != corners.count)))
        return tsl_abc_fail(&abc, "has %zu UVs for %zu corners; export it again", uvs.count,
                            corners.count);
    *any_uv |= uvs.count > 0;

    char path[256];
    tsl_abc_path(abc.index, abc.object, path);
    uint32_t labels[TSL_LABEL_KINDS] = {
        tsl_draft_name(owner, draft, TSL_OBJECT, path, strlen(path)),
        name_groups(&abc, owner, draft)};
    const uint32_t *materials = name_face_sets(&abc, sizes.count, owner, draft);
    size_t at = 0, face = 0;
    for (; face < sizes.count && !tsl_check(scope->context); face++) {
        if (!(sizes.values[face] >= 0 && sizes.values[face] <= (double)(corners.count - at))) break;
        size_t size = (size_t)sizes.values[face];
        // Alembic's faces wind clockwise. Those with no area to speak of are left out.
        for (size_t k = 0; size >= 3 && k < size; k++) {
            size_t corner = at + (mirrored ? k : (size - k) % size);
            double vertex = corners.values[corner];
            if (!(vertex >= 0 && vertex < (double)points))
                return tsl_abc_fail(&abc, "face %zu uses vertex %.0f of %zu; export it again",
                                    face + 1, vertex + 1, points);
            size_t uv = 2 * (by_point ? (size_t)vertex : corner);
            TSL_PUSH(owner, &draft->corners, uint32_t, (uint32_t)(first + (size_t)vertex));
            TSL_PUSH(owner, &draft->uvs, tsl_vec2,
                     uvs.count ? (tsl_vec2){(float)uvs.values[uv], (float)uvs.values[uv + 1]}
                               : (tsl_vec2){0, 0});
        }
        labels[TSL_MATERIAL] = materials[face];
        if (size >= 3) tsl_draft_face(owner, draft, labels);
        at += size;
    }
    if (face < sizes.count || at != corners.count)
        tsl_abc_fail(&abc, "its face sizes do not add up to its %zu corners; export it again",
                     corners.count);
    return scope->context->status;
}

tsl_status tsl_abc_read_mesh(tsl_context *context, const tsl_abc_index *index,
                             const tsl_source *source, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    tsl_abc abc = {index, source, scope, -INFINITY};
    const uint32_t *order = tsl_abc_order(&abc);
    tsl_mesh_draft draft = {0};
    bool any_uv = false, any_curves = false;
    for (size_t i = 0; i < index->object_count && !context->status; i++) {
        const tsl_abc_property *geom = mesh_schema(index, abc.object = order[i]);
        if (geom) add_mesh(abc, geom, &draft, &any_uv);
        any_curves |= tsl_abc_schema(index, abc.object, "AbcGeom_Curve", ".geom") != NULL;
    }
    if (!draft.ends.count)
        TSL_FAIL_MISSING(context, "has no faces; %s",
                         any_curves ? "read its curves with tousle.hair"
                                    : "export it with its meshes");
    TSL_TRY(context->status);
    if (!any_uv) draft.uvs.count = 0;
    return tsl_mesh_build(context, &draft, out);
}

static void add_moved_points(tsl_abc abc, const tsl_abc_property *geom, tsl_list *points) {
    tsl_scope *owner = abc.scope;
    TSL_SCOPE(scope, owner->context);
    abc.scope = scope;
    const tsl_abc_property *corners = tsl_abc_find(abc.index, geom, ".faceIndices");
    tsl_bracket span = tsl_abc_span(&abc, corners);
    if (!tsl_abc_same(&abc, corners, 0, span.first) || !tsl_abc_same(&abc, corners, 0, span.second))
        tsl_abc_fail(&abc,
                     "has other faces at %g s than at first, so hair cannot stay on it; "
                     "export it with the same faces throughout",
                     abc.seconds);
    add_points(&abc, geom, owner, points);
}

tsl_status tsl_abc_pose_mesh(tsl_context *context, const tsl_abc_index *index,
                             const tsl_source *source, const tsl_clip_moment *moment,
                             tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    tsl_abc abc = {index, source, scope, moment->seconds};
    const uint32_t *order = tsl_abc_order(&abc);
    tsl_list points = {0};
    for (size_t i = 0; i < index->object_count && !context->status; i++) {
        const tsl_abc_property *geom = mesh_schema(index, abc.object = order[i]);
        if (geom) add_moved_points(abc, geom, &points);
    }
    TSL_TRY(tsl_moment_fits(context, moment, points.count));
    return tsl_mesh_posed(context, moment, points.items, out);
}
