#include "groom/scalp/selection.h"

#include "geometry/mesh/surface.h"
#include "groom/scalp/raster.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LABEL_SIZE = 256, PADDING = 2 };

static const float *probe_weights(tsl_scope *scope, const tsl_scalp *scalp, tsl_strands **probes) {
    if (tsl_scalp_probes(scope->context, scalp, probes) || !tsl_hold(scope, *probes)) return NULL;
    return tsl_field_sample(scope, scalp->weight, "mask", *probes, TSL_PER_STRAND);
}

static float mean_weight(const tsl_scalp *scalp, const float *weights, size_t i) {
    float sum = 0;
    for (size_t k = scalp->probe_offsets[i]; k < scalp->probe_offsets[i + 1]; k++)
        sum += maxf(weights[k], 0);
    return sum / (float)(scalp->probe_offsets[i + 1] - scalp->probe_offsets[i]);
}

// For each face, its weight less `above`, summed over its area.
static const float *face_margins(tsl_scope *scope, const tsl_scalp *scalp, float above) {
    const tsl_mesh *mesh = scalp->mesh;
    tsl_strands *probes;
    const float *weights = probe_weights(scope, scalp, &probes);
    float *margins = TSL_ZEROED(scope, float, mesh->topology->face_count);
    if (!margins) return NULL;
    for (size_t t = 0; t < mesh->topology->triangle_count; t++)
        margins[mesh->topology->triangles[t].face] -= above * v3_length(tsl_mesh_cross(mesh, t));
    for (size_t i = 0; i < scalp->count; i++)
        margins[mesh->topology->triangles[scalp->triangles[i]].face] +=
            mean_weight(scalp, weights, i) * v3_length(tsl_mesh_cross(mesh, scalp->triangles[i]));
    return margins;
}

// A face's groups are the words of one label. Returns that label with or without `name`.
static uint32_t relabel(tsl_scope *scope, tsl_mesh_draft *draft, const char *label,
                        const char *name, bool with) {
    char words[2 * LABEL_SIZE + 2] = "";
    int used = 0;
    for (int length; *label && used < LABEL_SIZE; label += length + (label[length] != 0)) {
        length = (int)TSL_MIN(strcspn(label, " "), LABEL_SIZE);
        if (length && (strncasecmp(label, name, (size_t)length) != 0 || name[length]))
            used += snprintf(words + used, LABEL_SIZE + 2, "%.*s ", length, label);
    }
    if (used + strlen(name) >= LABEL_SIZE) {
        tsl_fail(scope->context, TSL_INVALID, "a face's group names must fit in %d bytes",
                 LABEL_SIZE - 1);
        return TSL_NONE;
    }
    used += with ? snprintf(words + used, LABEL_SIZE + 1, "%s ", name) : 0;
    return used ? tsl_draft_name(scope, draft, TSL_GROUP, words, (size_t)used - 1) : TSL_NONE;
}

static tsl_status check_name(tsl_context *context, const tsl_topology *topology, const char *name) {
    bool is_word = *name;
    for (const char *c = name; *c; c++) is_word &= (uint8_t)*c > ' ' && *c != '#' && *c != '\\';
    if (!is_word)
        return tsl_fail(context, TSL_INVALID,
                        "'as' must be one word with no # or \\, as in an OBJ file");
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        const char *label = topology->labels[kind].names;
        for (size_t i = 0; i < topology->labels[kind].count; i++, label += strlen(label) + 1)
            if (kind != TSL_GROUP && !strcasecmp(label, name))
                return tsl_fail(
                    context, TSL_INVALID,
                    "the mesh has an object or material named '%.200s'; choose another name", name);
    }
    return TSL_OK;
}

// The mesh with a group of that name on just the chosen faces.
static tsl_status name_faces(tsl_scope *scope, const tsl_mesh *mesh, const bool *chosen,
                             const char *as, tsl_mesh **out) {
    tsl_context *context = scope->context;
    const tsl_labels *old = &mesh->topology->labels[TSL_GROUP];
    const char **names = TSL_NEW(scope, const char *, old->count + 1), *name = old->names;
    bool *known = TSL_ZEROED(scope, bool, 2 * (old->count + 1));
    uint32_t *renamed = TSL_NEW(scope, uint32_t, 2 * (old->count + 1));
    uint32_t *of_face = TSL_NEW(scope, uint32_t, mesh->topology->face_count);
    tsl_topology *topology = tsl_clone_value(scope, mesh->topology);
    tsl_mesh *named = tsl_clone_value(scope, mesh);
    TSL_TRY(context->status);
    for (size_t i = 0; i < old->count; i++, name += strlen(name) + 1) names[i] = name;
    names[old->count] = "";

    tsl_mesh_draft draft = {0};
    for (size_t face = 0; face < topology->face_count; face++) {
        bool with = chosen[face];
        size_t was = old->count ? TSL_MIN(old->of_face[face], old->count) : 0,
               pair = 2 * was + with;
        if (!known[pair]) renamed[pair] = relabel(scope, &draft, names[was], as, with);
        known[pair] = true, of_face[face] = renamed[pair];
    }
    const tsl_list *text = &draft.labels[TSL_GROUP].names;
    tsl_labels *groups = &topology->labels[TSL_GROUP];
    groups->count = draft.labels[TSL_GROUP].count;
    TSL_SET(groups->names, tsl_alloc_copy(scope, text->items, text->count, 1));
    TSL_SET(groups->of_face, of_face);
    TSL_SET(named->topology, topology);
    return TSL_PUBLISH(context, out, named);
}

tsl_status tsl_scalp_store(tsl_context *context, const tsl_mesh *mesh, const tsl_scalp *scalp,
                           const tsl_store_options *options, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    if (!tsl_digest_equal(mesh->topology->digest, scalp->mesh->topology->digest))
        return tsl_fail(context, TSL_INVALID,
                        "the scalp is on a mesh with other faces than this one");
    TSL_TRY(check_name(context, mesh->topology, options->as));
    const float *margins = face_margins(scope, scalp, options->above);
    bool *chosen = TSL_NEW(scope, bool, mesh->topology->face_count), any = false;
    TSL_TRY(context->status);
    for (size_t face = 0; face < mesh->topology->face_count; face++)
        any |= chosen[face] = margins[face] > 0;
    if (!any)
        return tsl_fail(context, TSL_INVALID,
                        "no face has a mean weight above %g; lower 'above', or subdivide the mesh",
                        options->above);
    return name_faces(scope, mesh, chosen, options->as, out);
}

static bool has_word(const char *label, const char *name) {
    for (size_t length; *label; label += length + (label[length] != 0)) {
        length = strcspn(label, " ");
        if (strncasecmp(label, name, length) == 0 && !name[length]) return true;
    }
    return false;
}

static bool *faces_in_group(tsl_scope *scope, const tsl_topology *topology, const char *name) {
    const tsl_labels *groups = &topology->labels[TSL_GROUP];
    bool *named = TSL_NEW(scope, bool, groups->count),
         *chosen = TSL_ZEROED(scope, bool, topology->face_count);
    if (!chosen || !groups->count) return chosen;
    const char *label = groups->names;
    for (size_t i = 0; i < groups->count; i++, label += strlen(label) + 1)
        named[i] = has_word(label, name);
    for (size_t face = 0; face < topology->face_count; face++)
        chosen[face] = groups->of_face[face] != TSL_NONE && named[groups->of_face[face]];
    return chosen;
}

static tsl_vec3 *face_middles(tsl_scope *scope, const tsl_mesh *mesh) {
    const tsl_topology *topology = mesh->topology;
    tsl_vec3 *middles = TSL_ZEROED(scope, tsl_vec3, topology->face_count);
    for (size_t face = 0; middles && face < topology->face_count; face++) {
        size_t first = topology->offsets[face], count = topology->offsets[face + 1] - first;
        for (size_t k = first; k < first + count; k++)
            middles[face] =
                v3_madd(middles[face], mesh->positions[topology->corners[k]], 1 / (float)count);
    }
    return middles;
}

tsl_status tsl_pick_faces(tsl_context *context, const tsl_mesh *mesh,
                          const tsl_pick_options *options, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = mesh->topology;
    TSL_TRY(check_name(context, topology, options->as));
    size_t count = tsl_block_size(options->dabs) / sizeof *options->dabs, lost = 0;
    if (!count) return TSL_PUBLISH(context, out, mesh);
    bool *chosen = faces_in_group(scope, topology, options->as);
    const tsl_vec3 *middles = face_middles(scope, mesh);
    TSL_TRY(tsl_mesh_index(context, mesh));
    TSL_TRY(context->status);
    tsl_quat back = quat_inverse(mesh->pose.rotation);
    float middle = box_centre(mesh->surface->box).x;
    for (size_t n = 0; n < 2 * count && !tsl_check(context); n++) {
        const tsl_face_dab *dab = options->dabs + n / 2;
        if (n % 2 && dab->mirror == 0) continue;
        tsl_vec3 from = quat_rotate(back, d3_between(mesh->pose.origin, dab->from)),
                 to = quat_rotate(back, d3_between(mesh->pose.origin, dab->to));
        if (n % 2) from.x = 2 * middle - from.x, to.x = 2 * middle - to.x;
        tsl_vec3 step = v3_sub(to, from);
        float radius = (float)dab->radius, scale = 1 / maxf(v3_dot(step, step), 1e-30f);
        tsl_hit under = tsl_mesh_nearest(mesh, to, radius + 0.001f);
        lost += under.triangle == TSL_NONE && n % 2 == 0;
        if (under.triangle != TSL_NONE)
            chosen[topology->triangles[under.triangle].face] = dab->remove == 0;
        for (size_t face = 0; face < topology->face_count; face++) {
            tsl_vec3 gap = v3_sub(middles[face], from);
            gap = v3_madd(gap, step, -clampf(v3_dot(gap, step) * scale, 0, 1));
            if (v3_dot(gap, gap) <= radius * radius) chosen[face] = dab->remove == 0;
        }
    }
    if (lost) tsl_warn(context, "%zu points of the strokes are off the mesh", lost);
    return name_faces(scope, mesh, chosen, options->as, out);
}

static int tile_of(const tsl_scalp *scalp, size_t i) {
    tsl_vec2 uv = tsl_mesh_uv(scalp->mesh, scalp->triangles[i], (tsl_vec2){1.f / 3, 1.f / 3});
    return 1001 + (int)floorf(clampf(uv.x, -1e4f, 1e4f)) +
           10 * (int)floorf(clampf(uv.y, -1e4f, 1e4f));
}

// Warns if the map does not give the scalp back, which happens where UVs overlap.
static void check_map(tsl_context *context, const tsl_scalp *scalp, const tsl_strands *probes,
                      const float *weights, int tile, const tsl_image *image) {
    const tsl_vec2 *uvs = tsl_attribute_data(probes, "root_uv", TSL_PER_STRAND, 2);
    size_t bearing = 0, wrong = 0;
    for (size_t i = 0; i < scalp->count; i++)
        for (size_t k = scalp->probe_offsets[i];
             tile_of(scalp, i) == tile && k < scalp->probe_offsets[i + 1]; k++) {
            tsl_vec2 uv = {uvs[k].x - floorf(uvs[k].x), uvs[k].y - floorf(uvs[k].y)};
            bearing += weights[k] > 0;
            wrong +=
                fabsf(tsl_image_sample(image, uv, TSL_VALUE) - clampf(weights[k], 0, 1)) > 0.3f;
        }
    if (wrong > bearing / 20)
        tsl_warn(context, "the map does not match the scalp in places; raise 'size', or look for "
                          "UVs that overlap");
}

tsl_status tsl_weight_map(tsl_context *context, const tsl_scalp *scalp,
                          const tsl_weight_map_options *options, tsl_image **out) {
    TSL_SCOPE(scope, context);
    if (!scalp->mesh->topology->uvs)
        return tsl_fail(context, TSL_INVALID, "a weight map needs UVs; export the mesh with them");
    int size = options->size, tile = options->udim;
    tsl_strands *probes;
    const float *at_probes = probe_weights(scope, scalp, &probes);
    tsl_raster map = {size, TSL_ZEROED(scope, uint32_t, (size_t)size * (size_t)size)};
    TSL_TRY(context->status);
    for (size_t i = 0; !options->udim && i < scalp->count; i++) {
        if (!(mean_weight(scalp, at_probes, i) > 0)) continue;
        if (tile && tile != tile_of(scalp, i))
            return tsl_fail(context, TSL_INVALID,
                            "the scalp lies on UDIM tiles %d and %d; bake each with 'udim'",
                            TSL_MIN(tile, tile_of(scalp, i)), TSL_MAX(tile, tile_of(scalp, i)));
        tile = tile_of(scalp, i);
    }
    for (uint32_t i = 0; i < scalp->count && !tsl_check(context); i++)
        if (tile_of(scalp, i) == tile) tsl_rasterise(scope, &map, scalp, i);
    tsl_strands *places = tsl_scalp_roots(scope, scalp, map.spots.items, map.spots.count, true);
    TSL_TRY(context->status);
    const float *weights = tsl_field_sample(scope, scalp->weight, "mask", places, TSL_PER_STRAND);
    for (int round = 0; round < PADDING; round++)
        map.spot_at = tsl_raster_pad(scope, map.spot_at, size);
    tsl_image *image = tsl_image_new(scope, size, size, 1);
    TSL_TRY(context->status);
    for (int at = 0; at < size * size; at++)
        image->pixels[at] = map.spot_at[at] ? clampf(weights[map.spot_at[at] - 1], 0, 1) : 0;
    check_map(context, scalp, probes, at_probes, tile, image);
    return TSL_PUBLISH(context, out, image);
}
