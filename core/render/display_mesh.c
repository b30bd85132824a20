// The coarse copy is made by vertex clustering (Rossignac and Borrel 1993).
#include "geometry/mesh/surface.h"
#include "render/display.h"

// About how many triangles the coarse copy has.
enum { COARSE_TRIANGLES = 12000, BUCKETS = 1 << 17 };

static void children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_display_mesh *own = value;
    visit(own->mesh, user), visit(own->normals, user);
    visit(own->triangles, user), visit(own->coarse, user), visit(own->uvs, user);
}

typedef struct bucket {
    uint64_t cell; // 0 while empty
    uint32_t vertex;
} bucket;

// The first vertex that was seen in the same cell. A crowded table leaves a vertex as it is.
static uint32_t stand_in(bucket *buckets, tsl_vec3 place, uint32_t vertex) {
    uint64_t cell = 1;
    for (int axis = 0; axis < 3; axis++)
        cell = cell << 20 | (uint64_t)clampf(v3_axis(place, axis), 0, (1 << 20) - 1);
    for (uint64_t at = tsl_mix64(cell), tries = 0; tries < 16; at++, tries++) {
        bucket *own = &buckets[at % BUCKETS];
        if (!own->cell) *own = (bucket){cell, vertex};
        if (own->cell == cell) return own->vertex;
    }
    return vertex;
}

static void coarsen(tsl_scope *scope, tsl_display_mesh *own) {
    const tsl_mesh *mesh = own->mesh;
    size_t count = mesh->topology->triangle_count, kept = 0;
    double area = 0;
    for (size_t i = 0; i < count; i++) area += v3_length(tsl_mesh_cross(mesh, i)) / 2;
    own->cell = (float)sqrt(3 * area / COARSE_TRIANGLES);
    if (count < 2 * (size_t)COARSE_TRIANGLES || !(own->cell > 0)) {
        TSL_SET(own->coarse, own->triangles);
        return;
    }
    bucket *buckets = TSL_ZEROED(scope, bucket, BUCKETS);
    uint32_t *merged = TSL_NEW(scope, uint32_t, 3 * count);
    tsl_vec3 corner = tsl_mesh_box(mesh).min;
    for (size_t i = 0; !scope->context->status && i < count; i++) {
        uint32_t *to = merged + 3 * kept;
        for (int k = 0; k < 3; k++)
            to[k] = stand_in(buckets,
                             v3_scale(v3_sub(tsl_mesh_corner(mesh, i, k), corner), 1 / own->cell),
                             own->triangles[3 * i + k]);
        kept += to[0] != to[1] && to[1] != to[2] && to[2] != to[0];
    }
    TSL_SET(own->coarse, tsl_alloc_copy(scope, merged, 3 * kept, sizeof *merged));
}

tsl_status tsl_display_mesh_new(tsl_context *context, const tsl_mesh *mesh,
                                const tsl_display_mesh *previous, tsl_display_mesh **out) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = mesh->topology;
    tsl_display_mesh *own = tsl_alloc_value(scope, sizeof *own, children);
    if (!own) return context->status;
    TSL_SET(own->mesh, mesh);
    TSL_SET(own->normals, tsl_mesh_normals(context, mesh));
    if (previous && previous->mesh->topology == topology) {
        TSL_SET(own->triangles, previous->triangles);
        TSL_SET(own->coarse, previous->coarse);
        TSL_SET(own->uvs, previous->uvs);
        own->cell = previous->cell;
        return TSL_PUBLISH(context, out, own);
    }
    TSL_SET(own->triangles, TSL_NEW(scope, uint32_t, 3 * topology->triangle_count));
    if (topology->uvs) TSL_SET(own->uvs, TSL_NEW(scope, tsl_vec2, 3 * topology->triangle_count));
    TSL_TRY(context->status);
    for (size_t i = 0; own->uvs && i < 3 * topology->triangle_count; i++)
        own->uvs[i] = topology->uvs[topology->triangles[i / 3].corner[i % 3]];
    for (size_t i = 0; i < 3 * topology->triangle_count; i++)
        own->triangles[i] = topology->triangles[i / 3].vertex[i % 3];
    coarsen(scope, own);
    return TSL_PUBLISH(context, out, own);
}
