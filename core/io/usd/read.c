// What curves and meshes share, and meshes. Curves are in curves.c.
#include "io/usd/read.h"

#include "io/samples.h"

#include <string.h>

enum { MOST_ADDED_FRAMES = 100000 };

bool tsl_usd_shows(const tsl_usd_layer *layer, const tsl_usd_prim *prim, const char *type) {
    return !prim->ignored && tsl_usd_is(prim->type, type);
}

tsl_status tsl_usd_times(tsl_context *context, const tsl_usd_layer *layer, const char *type,
                         double **out) {
    TSL_SCOPE(scope, context);
    bool *above = TSL_ZEROED(scope, bool, layer->prim_count);
    TSL_TRY(context->status);
    tsl_list times = {0};
    double first = INFINITY, last = -INFINITY; // of the transforms
    for (size_t i = layer->prim_count; i--;) {
        const tsl_usd_prim *prim = &layer->prims[i];
        bool shown = tsl_usd_shows(layer, prim, type);
        if (!shown && !above[i]) continue;
        if (prim->parent != TSL_NONE) above[prim->parent] = true;
        for (uint32_t at = prim->first_property; at != TSL_NONE; at = layer->properties[at].next) {
            const tsl_usd_property *property = &layer->properties[at];
            bool moves = property->name.length > 8 && !memcmp(property->name.text, "xformOp:", 8);
            for (size_t s = 0; (shown || moves) && s < property->sample_count; s++) {
                double time = layer->samples[property->first_sample + s].time;
                TSL_PUSH(scope, &times, double, time);
                if (moves) first = TSL_MIN(first, time), last = TSL_MAX(last, time);
            }
        }
    }
    double step = TSL_MAX(floor(layer->codes_per_second / 24), 1);
    step = TSL_MAX(step, (last - first) / MOST_ADDED_FRAMES);
    for (int frame = 0; ceil(first) + frame * step < last; frame++)
        TSL_PUSH(scope, &times, double, ceil(first) + frame * step);
    double *distinct = tsl_distinct_times(scope, times, 0);
    return TSL_PUBLISH(context, out, distinct);
}

tsl_usd_numbers tsl_usd_points(tsl_scope *scope, const tsl_usd_layer *layer,
                               const tsl_usd_prim *prim, const tsl_affine *world, double time) {
    tsl_usd_numbers points =
        tsl_usd_read(scope, layer, tsl_usd_find(layer, prim, "points"), 3, time);
    tsl_dvec3 *all = (tsl_dvec3 *)points.values;
    for (size_t i = 0; i < points.count; i++) all[i] = tsl_affine_point(world, all[i]);
    return points;
}

static const tsl_usd_property *find_uvs(const tsl_usd_layer *layer, const tsl_usd_prim *prim) {
    const tsl_usd_property *found = tsl_usd_find(layer, prim, "primvars:st");
    for (uint32_t at = prim->first_property; !found && at != TSL_NONE;
         at = layer->properties[at].next)
        if (tsl_usd_is(layer->properties[at].type, "texCoord2f") &&
            layer->properties[at].value.length)
            found = &layer->properties[at];
    return found;
}

// The group of each face, from the subsets that follow a mesh prim in the file.
static uint32_t *find_groups(tsl_scope *scope, const tsl_usd_layer *layer, size_t mesh,
                             size_t faces, double time, tsl_scope *keeper, tsl_mesh_draft *draft) {
    uint32_t *groups = TSL_NEW(scope, uint32_t, faces);
    if (groups) memset(groups, 0xff, faces * sizeof *groups);
    for (size_t i = mesh + 1; groups && i < layer->prim_count; i++) {
        const tsl_usd_prim *subset = &layer->prims[i];
        if (subset->parent == TSL_NONE || subset->parent < mesh) break;
        if (subset->parent != mesh || !tsl_usd_shows(layer, subset, "GeomSubset") ||
            !tsl_usd_is(tsl_usd_token(layer, subset, "elementType", "face"), "face"))
            continue;
        uint32_t name =
            tsl_draft_name(keeper, draft, TSL_GROUP, subset->name.text, subset->name.length);
        const uint32_t *members =
            tsl_usd_indices(scope, layer, tsl_usd_find(layer, subset, "indices"), faces, time);
        for (size_t k = 0; k < tsl_block_size(members) / sizeof *members; k++)
            groups[members[k]] = name;
    }
    return groups;
}

// Returns whether the prim has UVs.
static bool add_mesh(tsl_scope *keeper, const tsl_usd_layer *layer, size_t index, double time,
                     tsl_mesh_draft *draft) {
    tsl_context *context = keeper->context;
    TSL_SCOPE(scope, context);
    const tsl_usd_prim *prim = &layer->prims[index];
    tsl_affine world = tsl_usd_transform(context, layer, prim, time);
    tsl_usd_numbers points = tsl_usd_points(scope, layer, prim, &world, time);
    const uint32_t *sizes =
        tsl_usd_indices(scope, layer, tsl_usd_find(layer, prim, "faceVertexCounts"),
                        TSL_MAX_FACE_CORNERS + 1, time);
    const uint32_t *corners = tsl_usd_indices(
        scope, layer, tsl_usd_find(layer, prim, "faceVertexIndices"), points.count, time);
    size_t faces = tsl_block_size(sizes) / sizeof *sizes, total = 0;
    for (size_t f = 0; f < faces; f++) total += sizes[f];
    if (total != tsl_block_size(corners) / sizeof *corners)
        tsl_usd_fail(context, layer, prim->name.text,
                     "the mesh's faces have %zu corners, but it lists %zu; export it again", total,
                     tsl_block_size(corners) / sizeof *corners);
    const tsl_usd_property *st = find_uvs(layer, prim);
    tsl_usd_numbers uvs =
        st ? tsl_usd_primvar(scope, layer, prim, st, 2, time) : (tsl_usd_numbers){0};
    bool per_corner = st && tsl_usd_is(st->interpolation, "faceVarying");
    bool has_uvs = uvs.count && uvs.count == (per_corner ? total : points.count);
    if (uvs.count && !has_uvs)
        tsl_warn(context,
                 "a mesh's UVs match neither its corners nor its points; they are left out");
    const uint32_t *groups = find_groups(scope, layer, index, faces, time, keeper, draft);
    uint32_t object = tsl_draft_name(keeper, draft, TSL_OBJECT, prim->name.text, prim->name.length);
    uint32_t first_vertex = (uint32_t)draft->positions.count;
    void *room = tsl_list_add(keeper, &draft->positions, points.count, sizeof(tsl_dvec3));
    if (context->status || !points.count) return false;
    memcpy(room, points.values, points.count * sizeof(tsl_dvec3));
    bool reversed = tsl_usd_is(tsl_usd_token(layer, prim, "orientation", ""), "leftHanded") !=
                    (tsl_affine_determinant(&world) < 0);
    for (size_t f = 0, start = 0; f < faces; start += sizes[f++]) {
        for (size_t k = 0; k < sizes[f]; k++) {
            size_t corner = start + (reversed ? (sizes[f] - k) % sizes[f] : k);
            const double *uv = has_uvs ? uvs.values + 2 * (per_corner ? corner : corners[corner])
                                       : (const double[]){0, 0};
            TSL_PUSH(keeper, &draft->corners, uint32_t, first_vertex + corners[corner]);
            TSL_PUSH(keeper, &draft->uvs, tsl_vec2, (tsl_vec2){(float)uv[0], (float)uv[1]});
        }
        tsl_draft_face(keeper, draft, (uint32_t[]){object, groups[f], TSL_NONE});
    }
    return has_uvs;
}

tsl_status tsl_usd_mesh(tsl_context *context, const tsl_usd_layer *layer, double time,
                        tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    tsl_mesh_draft draft = {0};
    bool any_uvs = false;
    for (size_t i = 0; i < layer->prim_count && !tsl_check(context); i++)
        if (tsl_usd_shows(layer, &layer->prims[i], "Mesh"))
            any_uvs |= add_mesh(scope, layer, i, time, &draft);
    if (!draft.ends.count)
        return TSL_FAIL_MISSING(context,
                                "has no visible Mesh with faces; read curves with tousle.hair");
    TSL_TRY(context->status);
    if (!any_uvs) draft.uvs.count = 0;
    return tsl_mesh_build(context, &draft, out);
}
