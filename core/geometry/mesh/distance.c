#include "geometry/mesh/distance.h"

#include "geometry/mesh/solid.h"

enum { BORDER = 4 }; // coarse cells around the mesh

// The finest lattice has this many cells across the mesh's middle dimension, within a limit on
// address space: a whole body then resolves its head about as finely as a bust does.
static const float FINE_CELLS = 160, MOST_CELLS = 9e7f;

// Nodes are estimated beyond this many coarse cells from the surface, where the squared length of
// the mean slope is above this.
static const float SMOOTH_FROM = 0.6f, ALIKE = 0.975f;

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
    surface->slopes = tsl_retain(tsl_alloc_sparse(
        scope, (size_t)grids->size[0] * (size_t)grids->size[1] * (size_t)grids->size[2],
        3 * sizeof(float)));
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

// Well away from the surface and from creases, the coarse nodes round a medium one tell its value.
// Each is carried half way along its slope, which makes the blend exact for a quadratic.
static bool estimate(const tsl_mesh *mesh, const int node[3], float *distance) {
    const tsl_surface *surface = mesh->surface;
    const tsl_distance_grid *coarse = &surface->grids[TSL_COARSE];
    int first = 0, strides[] = {1, coarse->size[0], coarse->size[0] * coarse->size[1]};
    float shares[3];
    for (int axis = 0; axis < 3; axis++) {
        if (node[axis] / 3 + 1 >= coarse->size[axis]) return false;
        first += node[axis] / 3 * strides[axis], shares[axis] = (float)(node[axis] % 3) / 3;
    }
    tsl_vec3 at = v3(shares[0], shares[1], shares[2]), mean = v3(0, 0, 0);
    float sum = 0;
    for (int k = 0; k < 8; k++) {
        tsl_vec3 way = v3_sub(at, v3((float)(k & 1), (float)(k >> 1 & 1), (float)(k >> 2)));
        float weight = (1 - fabsf(way.x)) * (1 - fabsf(way.y)) * (1 - fabsf(way.z));
        if (weight == 0) continue;
        int index = first + (k & 1) + (k >> 1 & 1) * strides[1] + (k >> 2) * strides[2];
        float value = tsl_distance_node(mesh, TSL_COARSE, index);
        const _Atomic float *parts = surface->slopes + 3 * (size_t)index;
        tsl_vec3 slope = v3(parts[0], parts[1], parts[2]);
        sum += weight * (value + 0.5f * coarse->spacing * v3_dot(slope, way));
        mean = v3_madd(mean, slope, weight);
    }
    *distance = sum;
    return sum > SMOOTH_FROM * coarse->spacing && v3_dot(mean, mean) > ALIKE;
}

float tsl_distance_node(const tsl_mesh *mesh, int level, int index) {
    const tsl_distance_grid *grid = &mesh->surface->grids[level];
    float distance = atomic_load_explicit(&grid->values[index], memory_order_acquire);
    if (distance != 0) return distance;
    int row = grid->size[0], slab = row * grid->size[1];
    const int node[] = {index % row, index % slab / row, index / slab};
    if (level != TSL_MEDIUM || !estimate(mesh, node, &distance)) {
        tsl_vec3 point = v3_madd(grid->corner, v3((float)node[0], (float)node[1], (float)node[2]),
                                 grid->spacing);
        tsl_hit hit = tsl_solid_nearest(mesh, point);
        distance = fabsf(hit.distance) > 1e-12f ? hit.distance : 1e-12f;
        if (level == TSL_COARSE && hit.triangle != TSL_NONE) {
            tsl_vec3 way =
                v3_sub(point, tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at));
            for (int axis = 0; axis < 3; axis++)
                atomic_store_explicit(&mesh->surface->slopes[3 * (size_t)index + (size_t)axis],
                                      v3_axis(way, axis) / distance, memory_order_relaxed);
        }
    }
    atomic_store_explicit(&grid->values[index], distance, memory_order_release);
    return distance;
}

void tsl_distance_fill(const tsl_mesh *mesh, int level, int index) {
    const tsl_distance_grid *grid = &mesh->surface->grids[level];
    int row = grid->size[0], slab = row * grid->size[1];
    for (int k = 0; k < 8; k++)
        tsl_distance_node(mesh, level, index + (k & 1) + (k >> 1 & 1) * row + (k >> 2) * slab);
}
