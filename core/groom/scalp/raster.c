#include "groom/scalp/raster.h"

void tsl_rasterise(tsl_scope *scope, tsl_raster *map, const tsl_scalp *scalp, uint32_t triangle) {
    tsl_vec2 at[3] = {{0, 0}, {1, 0}, {0, 1}};
    for (int c = 0; c < 3; c++) at[c] = tsl_mesh_uv(scalp->mesh, scalp->triangles[triangle], at[c]);
    float size = (float)map->size, left = floorf((at[0].x + at[1].x + at[2].x) / 3),
          bottom = floorf((at[0].y + at[1].y + at[2].y) / 3);
    tsl_vec3 p[3];
    for (int c = 0; c < 3; c++)
        p[c] = v3((at[c].x - left) * size, (1 + bottom - at[c].y) * size, 0);
    tsl_vec3 u = v3_sub(p[1], p[0]), v = v3_sub(p[2], p[0]);
    tsl_vec3 low = v3_min(p[0], v3_min(p[1], p[2])), high = v3_max(p[0], v3_max(p[1], p[2]));
    float area = v3_cross(u, v).z;
    if (!(fabsf(area) > 0) || !v3_finite(v3_sub(high, low))) return;
    for (int y = (int)clampf(low.y, 0, size); (float)y < minf(high.y, size); y++)
        for (int x = (int)clampf(low.x, 0, size); (float)x < minf(high.x, size); x++) {
            tsl_vec3 from = v3_sub(v3((float)x + 0.5f, (float)y + 0.5f, 0), p[0]);
            tsl_vec2 weights = {v3_cross(from, v).z / area, v3_cross(u, from).z / area};
            uint32_t *own = &map->spot_at[y * map->size + x];
            if (*own || minf(minf(weights.x, weights.y), 1 - weights.x - weights.y) < -1e-4f)
                continue;
            TSL_PUSH(scope, &map->spots, tsl_spot, (tsl_spot){triangle, weights});
            *own = (uint32_t)map->spots.count;
        }
}

uint32_t *tsl_raster_pad(tsl_scope *scope, const uint32_t *from, int size) {
    uint32_t *to = from ? tsl_alloc_copy(scope, from, (size_t)size * (size_t)size, 4) : NULL;
    for (int y = 0; to && y < size; y++)
        for (int x = 0, at = y * size; x < size; x++, at++) {
            if (!to[at] && x > 0) to[at] = from[at - 1];
            if (!to[at] && x + 1 < size) to[at] = from[at + 1];
            if (!to[at] && y > 0) to[at] = from[at - size];
            if (!to[at] && y + 1 < size) to[at] = from[at + size];
        }
    return to;
}
