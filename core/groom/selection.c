#include "groom/selection.h"

#include "groom/raster.h"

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

tsl_status tsl_scalp_store(tsl_context *context, const tsl_mesh *mesh, const tsl_scalp *scalp,
                           const tsl_store_options *options, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    if (!tsl_digest_equal(mesh->topology->digest, scalp->mesh->topology->digest))
        return tsl_fail(context, TSL_INVALID,
                        "the scalp is on a mesh with other faces than this one");
    TSL_TRY(check_name(context, mesh->topology, options->as));
    const tsl_labels *old = &mesh->topology->labels[TSL_GROUP];
    const float *margins = face_margins(scope, scalp, options->above);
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
    size_t chosen = 0;
    for (size_t face = 0; face < topology->face_count; face++) {
        bool with = margins[face] > 0;
        size_t was = old->count ? TSL_MIN(old->of_face[face], old->count) : 0,
               pair = 2 * was + with;
        if (!known[pair]) renamed[pair] = relabel(scope, &draft, names[was], options->as, with);
        known[pair] = true, of_face[face] = renamed[pair], chosen += with;
    }
    if (!chosen)
        return tsl_fail(context, TSL_INVALID,
                        "no face has a mean weight above %g; lower 'above', or subdivide the mesh",
                        options->above);
    const tsl_list *text = &draft.labels[TSL_GROUP].names;
    tsl_labels *groups = &topology->labels[TSL_GROUP];
    groups->count = draft.labels[TSL_GROUP].count;
    TSL_SET(groups->names, tsl_alloc_copy(scope, text->items, text->count, 1));
    TSL_SET(groups->of_face, of_face);
    TSL_SET(named->topology, topology);
    return TSL_PUBLISH(context, out, named);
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
    int size = options->size, tile = options->tile;
    tsl_strands *probes;
    const float *at_probes = probe_weights(scope, scalp, &probes);
    tsl_raster map = {size, TSL_ZEROED(scope, uint32_t, (size_t)size * (size_t)size)};
    TSL_TRY(context->status);
    for (size_t i = 0; !options->tile && i < scalp->count; i++) {
        if (!(mean_weight(scalp, at_probes, i) > 0)) continue;
        if (tile && tile != tile_of(scalp, i))
            return tsl_fail(context, TSL_INVALID,
                            "the scalp lies on UDIM tiles %d and %d; bake each with 'tile'",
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
