// Drawing meshes: depth first, so that they hide hair, and shading last, only where they show.
#include "render/scene.h"

typedef struct facet {
    uint32_t solid, triangle;
    tsl_vec3 corners[3]; // pixels, and one over depth
} facet;

static bool project_facet(const tsl_scene *scene, facet *own, int tiles[4]) {
    const tsl_solid *solid = &scene->solids[own->solid];
    tsl_box box = TSL_EMPTY_BOX;
    for (int k = 0; k < 3; k++) {
        own->corners[k] = tsl_project(
            scene, v3_add(tsl_mesh_corner(solid->mesh, own->triangle, k), solid->shift));
        box = box_add(box, own->corners[k]);
        own->corners[k].z = 1 / own->corners[k].z;
    }
    tiles[0] = (int)clampf(box.min.x / TILE, 0, (float)scene->columns);
    tiles[1] = (int)clampf(box.min.y / TILE, 0, (float)scene->rows);
    tiles[2] = (int)clampf(box.max.x / TILE + 1, 0, (float)scene->columns);
    tiles[3] = (int)clampf(box.max.y / TILE + 1, 0, (float)scene->rows);
    return box.min.z > scene->near;
}

tsl_bins tsl_bin_solids(tsl_scope *scope, const tsl_scene *scene) {
    size_t count = (size_t)scene->columns * (size_t)scene->rows;
    size_t *offsets = TSL_ZEROED(scope, size_t, count + 2);
    facet *facets = NULL, own;
    for (int pass = 0; pass < 2 && !scope->context->status; pass++) {
        for (own.solid = 0; own.solid < scene->solid_count; own.solid++)
            for (own.triangle = 0;
                 own.triangle < scene->solids[own.solid].mesh->topology->triangle_count;
                 own.triangle++) {
                int tiles[4];
                if (!project_facet(scene, &own, tiles)) continue;
                for (int y = tiles[1]; y < tiles[3]; y++)
                    for (int x = tiles[0]; x < tiles[2]; x++) {
                        size_t at = offsets[y * scene->columns + x + 2 - pass]++;
                        if (pass) facets[at] = own;
                    }
            }
        for (size_t tile = 0; !pass && tile < count; tile++) offsets[tile + 2] += offsets[tile + 1];
        if (!pass) facets = TSL_NEW(scope, facet, offsets[count + 1]);
    }
    return (tsl_bins){offsets, facets};
}

static const tsl_finish *finish_of(const tsl_scene *scene, const facet *own) {
    static const tsl_finish black;
    if (!scene->options->finishes) return &black;
    const tsl_topology *topology = scene->solids[own->solid].mesh->topology;
    const tsl_labels *labels = &topology->labels[TSL_MATERIAL];
    size_t label = labels->count ? labels->of_face[topology->triangles[own->triangle].face] : 0;
    return scene->solids[own->solid].finishes + TSL_MIN(label, labels->count);
}

// The weights of a triangle's second and third corners at the centre of a pixel.
TSL_INLINE tsl_vec2 place_in(const facet *own, int x, int y) {
    float weights[3];
    for (int k = 0; k < 3; k++) {
        tsl_vec3 pixel = v3((float)x + 0.5f, (float)y + 0.5f, 0);
        weights[k] = own->corners[k].z * v3_cross(v3_sub(own->corners[(k + 1) % 3], pixel),
                                                  v3_sub(own->corners[(k + 2) % 3], pixel))
                                             .z;
    }
    float sum = weights[0] + weights[1] + weights[2];
    return sum != 0 ? (tsl_vec2){weights[1] / sum, weights[2] / sum} : (tsl_vec2){0, 0};
}

// Pictures repeat.
static float picture_at(const tsl_scene *scene, const facet *own, const tsl_finish *finish,
                        tsl_vec2 place, tsl_channel channel) {
    tsl_vec2 uv = tsl_mesh_uv(scene->solids[own->solid].mesh, own->triangle, place);
    return tsl_image_sample(scene->options->pictures[(size_t)finish->picture - 1],
                            (tsl_vec2){uv.x - floorf(uv.x), uv.y - floorf(uv.y)}, channel);
}

TSL_KERNEL(tsl_draw_solids, const tsl_scene *scene, tsl_bins bins, size_t tile,
           tsl_canvas *canvas) {
    const facet *facets = (const facet *)bins.items + bins.offsets[tile];
    for (uint32_t i = 0; i < bins.offsets[tile + 1] - bins.offsets[tile]; i++) {
        const tsl_vec3 *corners = facets[i].corners;
        const tsl_finish *finish = finish_of(scene, &facets[i]);
        tsl_scan scan = tsl_scan_of(corners[0], corners[1], corners[2], canvas->x, canvas->y,
                                    canvas->x + TILE, canvas->y + TILE);
        // Runs of pixels are aligned, so that none reaches past the canvas.
        for (int x = scan.left / LANES * LANES; x < scan.right; x += LANES)
            for (int y = scan.top; y < scan.bottom; y++) {
                int at = (y - canvas->y) * TILE + x - canvas->x;
                vf z, depth = vf_load(canvas->depth + at);
                vi nearer = tsl_scan_row(&scan, x, y, &z);
                nearer &= vf_above(z * depth, 1);
                for (int k = 0; finish->cutoff && k < LANES; k++)
                    if (nearer[k] &&
                        picture_at(scene, &facets[i], finish, place_in(&facets[i], x + k, y),
                                   TSL_ALPHA) < finish->cutoff)
                        nearer[k] = 0;
                float *item = (float *)canvas->item + at;
                vf_store(canvas->depth + at, vf_select(nearer, 1 / z, depth));
                vf_store(item, vf_select(nearer, (vf)vi_all((int32_t)i), vf_load(item)));
            }
    }
}

TSL_INLINE tsl_vec3 normal_at(const tsl_scene *scene, const facet *own, tsl_vec2 place,
                              tsl_vec3 point) {
    const tsl_solid *solid = &scene->solids[own->solid];
    tsl_vec3 flat = v3_unit(tsl_mesh_cross(solid->mesh, own->triangle), scene->up);
    tsl_vec3 normal =
        v3_unit(tsl_mesh_blend(solid->mesh, solid->normals, own->triangle, place), flat);
    return v3_dot(flat, v3_sub(scene->eye, point)) < 0 ? v3_scale(normal, -1) : normal;
}

TSL_INLINE f4 color_at(const tsl_scene *scene, const facet *own, tsl_vec2 place) {
    const tsl_finish *finish = finish_of(scene, own);
    f4 color = {(float)finish->color[0], (float)finish->color[1], (float)finish->color[2], 0};
    for (tsl_channel c = TSL_RED; finish->picture && c <= TSL_BLUE; c++) {
        float stored = picture_at(scene, own, finish, place, c);
        color[c] *= TSL_LINEAR(stored);
    }
    return color;
}

// A band of rows of a tile, whose places are collected and then lit together.
enum { BAND = 8, BAND_PIXELS = BAND * TILE };
typedef struct band {
    tsl_skin_sample dome[BAND_PIXELS], lamps[BAND_PIXELS];
    struct shown {
        f4 color;
        int pixel, dome, lamps;
    } shown[BAND_PIXELS];
    size_t dome_count, lamp_count, shown_count;
} band;

// Light is shared within a small square, wherever the surface there is smooth.
typedef struct shared_light {
    f4 color;
    tsl_vec3 normal; // where the dome's was found
    float depth;
} shared_light;

TSL_INLINE void add_sample(const tsl_scene *scene, const facet *own, int x, int y, float depth,
                           bool stale, shared_light *light, band *all) {
    tsl_vec3 ray =
        v3_madd(v3_madd(scene->forward, scene->right,
                        ((float)x + 0.5f - 0.5f * (float)scene->width) / scene->focal),
                scene->up, (0.5f * (float)scene->height - (float)y - 0.5f) / scene->focal);
    tsl_vec2 place = place_in(own, x, y);
    tsl_vec3 point = v3_madd(scene->eye, ray, depth), normal = normal_at(scene, own, place, point);
    tsl_skin_sample sample = {{point.x, point.y, point.z}, {normal.x, normal.y, normal.z}};
    if (!(v3_dot(normal, light->normal) >= 0.985f) ||
        fabsf(depth - light->depth) * scene->focal > 16 * depth) {
        light->normal = normal, light->depth = depth, stale = true;
        all->dome[all->dome_count++] = sample;
    }
    if (stale) all->lamps[all->lamp_count++] = sample;
    light->color = color_at(scene, own, place);
}

TSL_INLINE void add_square(const tsl_scene *scene, const facet *facets, const tsl_canvas *canvas,
                           int left, int top, int side, band *all) {
    shared_light light = {0};
    bool stale = true;
    for (int k = 0; k < side * side; k++) {
        int x = left + (k & 1) + (k >> 1 & 2), y = top + (k >> 1 & 1) + (k >> 2 & 2);
        int at = y * TILE + x;
        float depth = canvas->depth[at];
        stale |= k % 4 == 0;
        if (depth == INFINITY || canvas->light[at][3] == 0) continue;
        // A draft shades each of its pixels once, except at the edge of a mesh.
        if (!scene->options->draft || stale ||
            fabsf(depth - light.depth) * scene->focal > 16 * depth)
            add_sample(scene, &facets[canvas->item[at]], canvas->x + x, canvas->y + y, depth, stale,
                       &light, all);
        stale = false;
        all->shown[all->shown_count++] =
            (struct shown){light.color, at, (int)all->dome_count - 1, (int)all->lamp_count - 1};
    }
}

TSL_KERNEL(tsl_shade_solids, tsl_scope *scope, const tsl_scene *scene, tsl_bins bins, size_t tile,
           tsl_canvas *canvas) {
    const facet *facets = (const facet *)bins.items + bins.offsets[tile];
    band *all = bins.offsets[tile] < bins.offsets[tile + 1] ? TSL_NEW(scope, band, 1) : NULL;
    int side = scene->options->draft ? 4 : 2;
    for (int top = 0; all && top < TILE; top += BAND) {
        all->dome_count = all->lamp_count = all->shown_count = 0;
        for (int x = 0; x < TILE; x += side)
            for (int y = top; y < top + BAND; y += side)
                add_square(scene, facets, canvas, x, y, side, all);
        tsl_light_skin(&scene->dome, all->dome, all->dome_count);
        tsl_light_skin(&scene->lamps, all->lamps, all->lamp_count);
        for (const struct shown *own = all->shown; own < all->shown + all->shown_count; own++) {
            f4 sum = all->dome[own->dome].light + all->lamps[own->lamps].light;
            f4 *light = &canvas->light[own->pixel];
            *light += (sum * own->color + sum[3]) * (*light)[3], (*light)[3] = 0;
        }
    }
}
