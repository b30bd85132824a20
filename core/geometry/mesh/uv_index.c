#include "geometry/mesh/uv_index.h"

enum { MOST_CELLS_PER_TRIANGLE = 64 }; // on average; large triangles get a coarser grid

// How far outside a triangle, as a fraction of its height, a UV still finds it. Two versions of one
// layout seldom end their islands in just the same place.
static const float MARGIN = 0.25f;

static void index_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_uv_index *index = value;
    visit(index->mesh, user);
    visit(index->offsets, user);
    visit(index->triangles, user);
}

static tsl_vec3 corner_uv(const tsl_mesh *mesh, size_t triangle, int corner) {
    tsl_vec2 uv = mesh->topology->uvs[mesh->topology->triangles[triangle].corner[corner]];
    return v3(uv.x, uv.y, 0);
}

static float signed_area(tsl_vec3 a, tsl_vec3 b, tsl_vec3 c) {
    return v3_cross(v3_sub(b, a), v3_sub(c, a)).z;
}

bool tsl_uv_is_mirrored(const tsl_mesh *mesh, uint32_t triangle) {
    return signed_area(corner_uv(mesh, triangle, 0), corner_uv(mesh, triangle, 1),
                       corner_uv(mesh, triangle, 2)) < 0;
}

typedef struct cell {
    int x, y;
} cell;

static cell cell_of(const tsl_uv_index *index, tsl_vec3 uv) {
    float last = (float)(index->side - 1);
    return (cell){(int)clampf((uv.x - index->corner.x) * index->cells_per_unit.x, 0, last),
                  (int)clampf((uv.y - index->corner.y) * index->cells_per_unit.y, 0, last)};
}

static void cells_under(const tsl_uv_index *index, size_t triangle, cell *low, cell *high) {
    tsl_box box = TSL_EMPTY_BOX;
    for (int k = 0; k < 3; k++) box = box_add(box, corner_uv(index->mesh, triangle, k));
    *low = cell_of(index, v3_madd(box.min, box_size(box), -MARGIN));
    *high = cell_of(index, v3_madd(box.max, box_size(box), MARGIN));
}

const tsl_uv_index *tsl_uv_index_new(tsl_scope *scope, const tsl_mesh *mesh) {
    tsl_uv_index *index = tsl_alloc_value(scope, sizeof *index, index_children);
    if (!index) return NULL;
    TSL_SET(index->mesh, mesh);
    size_t count = mesh->topology->triangle_count, entries;
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < 3 * count; i++) box = box_add(box, corner_uv(mesh, i / 3, (int)(i % 3)));
    index->corner = (tsl_vec2){box.min.x, box.min.y};
    cell low, high;
    for (index->side = (int)sqrt((double)count) + 1;; index->side /= 2) {
        index->cells_per_unit = (tsl_vec2){(float)index->side / maxf(box_size(box).x, 1e-9f),
                                           (float)index->side / maxf(box_size(box).y, 1e-9f)};
        entries = 0;
        for (size_t t = 0; t < count; t++) {
            cells_under(index, t, &low, &high);
            entries += (size_t)(high.x - low.x + 1) * (size_t)(high.y - low.y + 1);
        }
        if (entries <= TSL_MIN(MOST_CELLS_PER_TRIANGLE * count, UINT32_MAX)) break;
    }
    size_t cells = (size_t)index->side * (size_t)index->side;
    TSL_SET(index->offsets, TSL_ZEROED(scope, uint32_t, cells + 2));
    TSL_SET(index->triangles, TSL_NEW(scope, uint32_t, entries));
    if (!index->triangles) return NULL;
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t t = 0; t < count; t++) {
            cells_under(index, t, &low, &high);
            for (int y = low.y; y <= high.y; y++)
                for (int at = y * index->side + low.x; at <= y * index->side + high.x; at++)
                    if (filling)
                        index->triangles[index->offsets[at + 1]++] = t;
                    else
                        index->offsets[at + 2]++;
        }
        for (size_t at = 0; !filling && at < cells; at++)
            index->offsets[at + 2] += index->offsets[at + 1];
    }
    return index;
}

tsl_hit tsl_uv_find(const tsl_uv_index *index, tsl_vec2 uv, bool mirrored, tsl_vec3 near) {
    const tsl_mesh *mesh = index->mesh;
    tsl_vec3 p = v3(uv.x, uv.y, 0);
    cell own = cell_of(index, p);
    const uint32_t *range = index->offsets + own.y * index->side + own.x;
    tsl_hit best = {TSL_NONE};
    float least = INFINITY;
    for (uint32_t i = range[0]; i < range[1]; i++) {
        uint32_t t = index->triangles[i];
        tsl_vec3 a = corner_uv(mesh, t, 0), b = corner_uv(mesh, t, 1), c = corner_uv(mesh, t, 2);
        float area = signed_area(a, b, c);
        if (area == 0) continue;
        tsl_vec2 at = {signed_area(a, p, c) / area, signed_area(a, b, p) / area};
        float outside = maxf(-minf(minf(at.x, at.y), 1 - at.x - at.y) - 1e-4f, 0);
        if (!(outside < MARGIN)) continue;
        at = (tsl_vec2){maxf(at.x, 0), maxf(at.y, 0)};
        float sum = maxf(at.x + at.y, 1);
        at = (tsl_vec2){at.x / sum, at.y / sum};
        // Winding counts first, then being inside, then distance.
        float faults = 2 * (float)((area < 0) != mirrored) + outside;
        float distance = v3_distance(near, tsl_mesh_blend(mesh, mesh->positions, t, at));
        if (faults < least || (faults == least && distance < best.distance))
            least = faults, best = (tsl_hit){t, at, distance};
    }
    return best;
}
