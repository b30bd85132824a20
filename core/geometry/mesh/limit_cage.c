#include "base/sort.h"
#include "geometry/mesh/limit.h"

#include <string.h>

// Corners share a UV if they have the same vertex and numbers: anything else is a seam.
static void describe_uvs(tsl_scope *scope, const tsl_topology *topology, tsl_cage *cage) {
    int *uv_corners = TSL_NEW(scope, int, topology->corner_count);
    tsl_vec2 *uvs = TSL_NEW(scope, tsl_vec2, topology->corner_count);
    tsl_map seen = tsl_map_new(scope, topology->corner_count);
    for (size_t c = 0; seen.slots && c < topology->corner_count; c++) {
        tsl_vec2 uv = {topology->uvs[c].x + 0, topology->uvs[c].y + 0}; // -0 becomes 0
        uint64_t bits;
        memcpy(&bits, &uv, sizeof bits);
        uv_corners[c] = (int)tsl_map_add(&seen, tsl_mix64(bits) + (uint64_t)cage->corners[c],
                                         (uint32_t)cage->uv_count);
        if (uv_corners[c] == cage->uv_count) uvs[cage->uv_count++] = uv;
    }
    cage->uv_corners = uv_corners, cage->uvs = (const float *)uvs;
}

static tsl_status describe_creases(tsl_scope *scope, const tsl_topology *topology,
                                   const double *triples, tsl_cage *cage) {
    size_t count = tsl_block_size(triples) / (3 * sizeof(double));
    int *creases = TSL_NEW(scope, int, 2 * count), *points = TSL_NEW(scope, int, count);
    float *on_creases = TSL_NEW(scope, float, count), *on_points = TSL_NEW(scope, float, count);
    tsl_map edges = tsl_map_new(scope, topology->corner_count);
    TSL_TRY(scope->context->status);
    for (size_t face = 0; face < topology->face_count; face++)
        for (uint32_t first = topology->offsets[face], end = topology->offsets[face + 1], c = first;
             c < end; c++)
            tsl_map_add(&edges,
                        tsl_edge_key(cage->corners[c], cage->corners[c + 1 < end ? c + 1 : first]),
                        0);
    for (const double *own = triples; own < triples + 3 * count; own += 3) {
        if (!(fmin(own[0], own[1]) >= 1 && fmax(own[0], own[1]) <= cage->vertex_count))
            return tsl_fail(scope->context, TSL_INVALID, "a crease has vertex %.0f of %d",
                            fmax(own[0], own[1]), cage->vertex_count);
        int a = (int)topology->welded[(int)own[0] - 1], b = (int)topology->welded[(int)own[1] - 1];
        if (own[0] == own[1]) {
            on_points[cage->point_count] = (float)own[2];
            points[cage->point_count++] = a;
            continue;
        }
        if (tsl_map_find(&edges, tsl_edge_key(a, b))->value == TSL_NONE)
            return tsl_fail(scope->context, TSL_INVALID,
                            "a crease joins vertices %.0f and %.0f, but no edge does; vertices "
                            "count from 1",
                            own[0], own[1]);
        creases[2 * cage->crease_count] = a, creases[2 * cage->crease_count + 1] = b;
        on_creases[cage->crease_count++] = (float)own[2];
    }
    cage->creases = creases, cage->crease_sharpness = on_creases;
    cage->points = points, cage->point_sharpness = on_points;
    return TSL_OK;
}

tsl_status tsl_cage_describe(tsl_scope *scope, const tsl_mesh *mesh,
                             const tsl_limit_options *options, tsl_cage *cage) {
    tsl_context *context = scope->context;
    const tsl_topology *topology = mesh->topology;
    if (!topology->face_count) return tsl_fail(context, TSL_INVALID, "the mesh has no faces");
    int *sizes = TSL_NEW(scope, int, topology->face_count);
    int *corners = TSL_NEW(scope, int, topology->corner_count);
    int *valences = TSL_ZEROED(scope, int, topology->vertex_count);
    TSL_TRY(context->status);
    for (size_t face = 0; face < topology->face_count; face++) {
        sizes[face] = (int)(topology->offsets[face + 1] - topology->offsets[face]);
        if (options->scheme == TSL_LOOP && sizes[face] != 3)
            return tsl_fail(context, TSL_INVALID,
                            "Loop's scheme takes only triangles, but face %zu has %d corners; use "
                            "\"catmull-clark\"",
                            face + 1, sizes[face]);
        if (sizes[face] > TSL_MAX_VALENCE)
            return tsl_fail(context, TSL_INVALID, "face %zu has more than %d corners; split it",
                            face + 1, TSL_MAX_VALENCE);
    }
    for (size_t c = 0; c < topology->corner_count; c++) {
        corners[c] = (int)topology->welded[topology->corners[c]];
        if (++valences[corners[c]] > TSL_MAX_VALENCE)
            return tsl_fail(context, TSL_INVALID, "more than %d faces meet at vertex %d",
                            TSL_MAX_VALENCE, corners[c] + 1);
    }
    *cage = (tsl_cage){options->scheme,
                       options->boundary,
                       options->uvs,
                       (int)topology->vertex_count,
                       (int)topology->face_count,
                       .positions = (const float *)mesh->positions,
                       .face_sizes = sizes,
                       .corners = corners};
    if (topology->uvs) describe_uvs(scope, topology, cage);
    return options->creases ? describe_creases(scope, topology, options->creases, cage)
                            : context->status;
}
