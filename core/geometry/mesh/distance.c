#include "geometry/mesh/distance.h"

#include "geometry/mesh/solid.h"

enum { BORDER = 4 }; // coarse cells around the mesh

// The finest lattice has this many cells across the mesh's middle dimension, within a limit on
// address space: a whole body then resolves its head about as finely as a bust does.
static const float FINE_CELLS = 160, MOST_CELLS = 9e7f;

static void make_grids(tsl_scope *scope, tsl_surface *surface) {
    tsl_vec3 size = box_size(surface->box);
    float longest = maxf(v3_largest(size), 1e-6f), shortest = minf(size.x, minf(size.y, size.z));
    float fine =
        maxf(minf(size.x + size.y + size.z - longest - shortest, 1.2f * shortest), longest / 4) /
        FINE_CELLS;
    float padding = 2 * 9 * BORDER;
    while ((size.x / fine + padding) * (size.y / fine + padding) * (size.z / fine + padding) >
           MOST_CELLS)
        fine *= 1.05f;
    tsl_distance_grid grids[TSL_DISTANCE_LEVELS];
    float spacing = 9 * fine, border = BORDER * spacing;
    for (int level = 0; level < TSL_DISTANCE_LEVELS; level++, spacing /= 3) {
        tsl_distance_grid *grid = &grids[level];
        *grid = (tsl_distance_grid){v3_sub(surface->box.min, v3(border, border, border)),
                                    .spacing = spacing};
        for (int axis = 0; axis < 3; axis++)
            grid->size[axis] = (int)((v3_axis(size, axis) + 2 * border) / spacing) + 2;
        grid->values = tsl_alloc_sparse(
            scope, (size_t)grid->size[0] * (size_t)grid->size[1] * (size_t)grid->size[2],
            sizeof(float));
    }
    for (int level = 0; level < TSL_DISTANCE_LEVELS && !scope->context->status; level++) {
        surface->grids[level] = grids[level];
        tsl_retain((void *)grids[level].values);
    }
}

tsl_status tsl_distance_prepare(tsl_context *context, const tsl_mesh *mesh) {
    TSL_TRY(tsl_mesh_index(context, mesh));
    TSL_SCOPE(scope, context);
    pthread_mutex_lock(&mesh->surface->lock);
    if (!mesh->surface->grids[0].values) make_grids(scope, mesh->surface);
    pthread_mutex_unlock(&mesh->surface->lock);
    return context->status;
}

void tsl_distance_fill(const tsl_mesh *mesh, int level, int index) {
    const tsl_distance_grid *grid = &mesh->surface->grids[level];
    int row = grid->size[0], slab = row * grid->size[1];
    for (int k = 0; k < 8; k++) {
        int at = index + (k & 1) + (k >> 1 & 1) * row + (k >> 2) * slab;
        if (atomic_load_explicit(&grid->values[at], memory_order_relaxed) != 0) continue;
        int x = at % row, y = at % slab / row, z = at / slab;
        float distance =
            tsl_solid_nearest(
                mesh, v3_madd(grid->corner, v3((float)x, (float)y, (float)z), grid->spacing))
                .distance;
        atomic_store_explicit(&grid->values[at], fabsf(distance) > 1e-12f ? distance : 1e-12f,
                              memory_order_relaxed);
    }
}
