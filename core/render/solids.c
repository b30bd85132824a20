// Drawing meshes: depth first, so that they hide hair, and shading last, only where they show.
#include "render/fibre_light.h"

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

// Averages the texels round a point, `reach` each way, following the slope of the surface.
TSL_INLINE f4 filtered(const tsl_shadow_map *map, tsl_vec3 point, tsl_vec3 normal, int reach) {
    tsl_vec3 at = tsl_shadow_lookup(map, v3_madd(point, normal, 0.7f * map->texel));
    float facing = map->texel * map->texel / minf(v3_dot(normal, map->z), -0.3f);
    float slope_x = -v3_dot(normal, map->x) * facing, slope_y = -v3_dot(normal, map->y) * facing;
    if (!tsl_shadow_covers(map, at.x - (float)reach, at.y - (float)reach) ||
        !tsl_shadow_covers(map, at.x + (float)reach, at.y + (float)reach))
        return (f4){1, 1, 0, 1};
    int left = (int)(at.x + 0.5f) - reach, top = (int)(at.y + 0.5f) - reach;
    f4 sum = {0}; // open; open and clear of hair; open times layers; weight
    for (int y = top; y < top + 2 * reach; y++)
        for (int x = left; x < left + 2 * reach; x++) {
            float dx = (float)x + 0.5f - at.x, dy = (float)y + 0.5f - at.y;
            float weight = ((float)reach - fabsf(dx)) * ((float)reach - fabsf(dy));
            float depth = at.z + dx * slope_x + dy * slope_y;
            int texel = y * map->width + x;
            float open = clampf(1.3f + (map->solid[texel] - depth) / (3 * map->texel), 0, 1);
            float layers =
                open > 0 ? tsl_layers_above(map, texel, depth + map->texel) * TSL_SHADOW_DENSITY
                         : 0;
            float clear = 1 / (1 + layers * (1 + layers * (0.5f + 0.25f * layers)));
            sum += (f4){open, open * clear, open * layers, 1} * weight;
        }
    return sum / sum[3];
}

// Skin: light wraps a little past the edge of shadow, more of it red, under a faint sheen. The
// result is the light on it, and in the last lane the sheen.
TSL_INLINE f4 light_skin(const tsl_scene *scene, const tsl_lights *lights, tsl_vec3 point,
                         tsl_vec3 normal, int reach) {
    vf facing = vf3_dot(lights->toward, vf3_all(normal)), open = vf_all(0), clear = open,
       layers = open;
    for (int lane = 0; lane < lights->count; lane++) {
        if (facing[lane] < -0.3f) continue;
        f4 found = filtered(&lights->maps[lane], point, normal, lane ? (reach + 1) / 2 : reach);
        open[lane] = found[0], clear[lane] = found[1],
        layers[lane] = found[2] / maxf(found[0], 1e-6f);
    }
    tsl_vec3 to_eye = v3_unit(v3_sub(scene->eye, point), scene->up);
    vf3 halfway = vf3_unit(vf3_add(lights->toward, vf3_all(to_eye)), vf3_all(normal));
    vf sheen = vf_exp((vf3_dot(halfway, vf3_all(normal)) - 1) * 22) * vf_at_least(facing, 0) *
               clear * TSL_SKIN_SHEEN;
    static const float wraps[] = {TSL_SKIN_WRAPS}, glows[] = {TSL_SKIN_GLOWS};
    const vf *powers = &lights->power.x;
    f4 sum = {0};
    for (int channel = 0; channel < 3; channel++) {
        vf wrapped = vf_at_least((facing + wraps[channel]) / (1 + wraps[channel]), 0);
        vf arriving = clear + (open - clear) * glows[channel] * vf_exp(-0.3f * layers);
        sum[channel] = vf_sum(wrapped * arriving * powers[channel]) / TSL_PIF;
    }
    sum[3] = vf_sum(sheen * powers[1]);
    return sum;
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

// Light is shared within a small square, wherever the surface there is smooth.
typedef struct shared_light {
    f4 dome, lamps, color;
    tsl_vec3 normal; // where the dome's was found
    float depth;
} shared_light;

TSL_INLINE void shade_sample(const tsl_scene *scene, const facet *own, int x, int y, float depth,
                             bool stale, shared_light *light) {
    tsl_vec3 ray =
        v3_madd(v3_madd(scene->forward, scene->right,
                        ((float)x + 0.5f - 0.5f * (float)scene->width) / scene->focal),
                scene->up, (0.5f * (float)scene->height - (float)y - 0.5f) / scene->focal);
    tsl_vec2 place = place_in(own, x, y);
    tsl_vec3 point = v3_madd(scene->eye, ray, depth), normal = normal_at(scene, own, place, point);
    if (v3_dot(normal, light->normal) < 0.985f ||
        fabsf(depth - light->depth) * scene->focal > 16 * depth) {
        light->dome = (f4){0}, light->normal = normal, light->depth = depth, stale = true;
        for (int bank = 1; bank < LIGHT_BANKS; bank++)
            light->dome += light_skin(scene, &scene->lights[bank], point, normal, 1);
    }
    if (stale)
        light->lamps =
            light_skin(scene, scene->lights, point, normal, scene->options->draft ? 2 : 3);
    light->color = color_at(scene, own, place);
}

TSL_KERNEL(tsl_shade_solids, const tsl_scene *scene, tsl_bins bins, size_t tile,
           tsl_canvas *canvas) {
    const facet *facets = (const facet *)bins.items + bins.offsets[tile];
    bool draft = scene->options->draft;
    int side = draft ? 4 : 2;
    for (int square = 0;
         bins.offsets[tile] < bins.offsets[tile + 1] && square < TILE * TILE / (side * side);
         square++) {
        shared_light light = {0};
        bool stale = true;
        for (int k = 0; k < side * side; k++) {
            int x = square % (TILE / side) * side + (k & 1) + (k >> 1 & 2),
                y = square / (TILE / side) * side + (k >> 1 & 1) + (k >> 2 & 2);
            int at = y * TILE + x;
            float depth = canvas->depth[at], through = canvas->light[at][3];
            stale |= k % 4 == 0;
            if (depth == INFINITY || through == 0) continue;
            // A draft shades each of its pixels once, except at the edge of a mesh.
            if (!draft || stale || fabsf(depth - light.depth) * scene->focal > 16 * depth)
                shade_sample(scene, &facets[canvas->item[at]], canvas->x + x, canvas->y + y, depth,
                             stale, &light);
            stale = false;
            f4 sum = light.dome + light.lamps;
            canvas->light[at] += (sum * light.color + sum[3]) * through;
            canvas->light[at][3] = 0;
        }
    }
}
