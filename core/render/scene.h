// Types shared by the renderer's stages. They use world axes, centred on the camera's target.
#pragma once

#include "base/lanes.h"
#include "render/look.h"
#include "render/render.h"
#include "render/shading.h"

// The picture is made at twice its size, in square tiles.
enum { SUPERSAMPLE = 2, TILE = 96 };

typedef struct tsl_fibres {
    const tsl_strands *hair;
    tsl_vec3 shift;
    tsl_reader widths, colors;
    const uint32_t *clumps;
    float share; // of the strands that are drawn, each wider to make up for the rest
} tsl_fibres;

// Whether a strand is in an even sample of the hair, for drawing or for shadows. Any run of ranked
// hair is such a sample, and is quicker to read than scattered strands.
TSL_INLINE bool tsl_in_share(const tsl_strands *hair, size_t strand, float share, bool shadows) {
    if (!hair->ranked) return tsl_random(10 + shadows, hair->ids[strand]) < share;
    return (double)(shadows ? hair->count - 1 - strand : strand) < share * (double)hair->count;
}

typedef struct tsl_solid {
    const tsl_mesh *mesh; // not rotated
    const tsl_vec3 *normals;
    tsl_vec3 shift;
    const tsl_finish *finishes;
} tsl_solid;

// Eight of the lights, one to a lane. Unused lanes repeat the last, with no power.
typedef struct tsl_light_bank {
    const tsl_light *lights[LANES];
    vf3 toward, power;
    vf3 x, y, corner, size; // of their maps; the size's z is the texel
} tsl_light_bank;

// The first bank holds the key, rim and fill lights, and the others the dome.
enum { LIGHTS = TSL_MAIN_LAMPS + TSL_DOME_LAMPS, LIGHT_BANKS = 3 };

typedef struct tsl_scene {
    const tsl_render_options *options;
    tsl_fibres *fibres;
    tsl_solid *solids;
    size_t fibre_count, solid_count;
    tsl_vec3 eye, right, up, forward;
    float focal, near;                // in supersampled pixels; in metres
    int width, height, columns, rows; // supersampled pixels; tiles
    tsl_box lit;                      // where shadows are known
    double hair_length;
    tsl_light lights[LIGHTS];
    tsl_light_bank banks[LIGHT_BANKS];
    tsl_shading lamps, dome;
} tsl_scene;

// Supersampled pixels from the top left, and depth.
TSL_INLINE tsl_vec3 tsl_project(const tsl_scene *scene, tsl_vec3 point) {
    tsl_vec3 gap = v3_sub(point, scene->eye);
    float depth = v3_dot(gap, scene->forward), scale = scene->focal / maxf(depth, scene->near);
    return v3(0.5f * (float)scene->width + v3_dot(gap, scene->right) * scale,
              0.5f * (float)scene->height - v3_dot(gap, scene->up) * scale, depth);
}

TSL_INLINE vf3 tsl_project_lanes(const tsl_scene *scene, vf3 points) {
    vf3 gap = vf3_sub(points, vf3_all(scene->eye));
    vf depth = vf3_dot(gap, vf3_all(scene->forward)),
       scale = scene->focal / vf_at_least(depth, scene->near);
    return (vf3){0.5f * (float)scene->width + vf3_dot(gap, vf3_all(scene->right)) * scale,
                 0.5f * (float)scene->height - vf3_dot(gap, vf3_all(scene->up)) * scale, depth};
}

typedef struct tsl_canvas {
    int x, y;                   // of its top left corner
    f4 light[TILE * TILE];      // linear RGB so far, and how much still shows through
    float depth[TILE * TILE];   // of the nearest mesh
    uint32_t item[TILE * TILE]; // which triangle of the tile's bin that is
} tsl_canvas;

// For each tile, the things that may touch it, in the scene's order.
typedef struct tsl_bins {
    size_t *offsets;
    void *items;
} tsl_bins;

// Aims the lights and makes their shadow maps, which belong to the scope.
tsl_status tsl_light_scene(tsl_scope *scope, tsl_scene *scene);

tsl_bins tsl_bin_solids(tsl_scope *scope, const tsl_scene *scene);
TSL_KERNEL_DECLARE(tsl_draw_solids, const tsl_scene *scene, tsl_bins bins, size_t tile,
                   tsl_canvas *canvas);
TSL_KERNEL_DECLARE(tsl_shade_solids, tsl_scope *scope, const tsl_scene *scene, tsl_bins bins,
                   size_t tile, tsl_canvas *canvas);

tsl_bins tsl_bin_fibres(tsl_scope *scope, const tsl_scene *scene);
TSL_KERNEL_DECLARE(tsl_draw_fibres, tsl_context *context, const tsl_scene *scene, tsl_bins bins,
                   size_t tile, tsl_canvas *canvas);

// A triangle's plane on the screen, and the pixels that it may cover.
typedef struct tsl_scan {
    tsl_vec3 a, ab, ac;
    float over_area;
    int left, top, right, bottom;
} tsl_scan;

// Corners are (x, y, anything that is linear on the screen).
TSL_INLINE tsl_scan tsl_scan_of(tsl_vec3 a, tsl_vec3 b, tsl_vec3 c, int left, int top, int right,
                                int bottom) {
    tsl_vec3 low = v3_min(a, v3_min(b, c)), high = v3_max(a, v3_max(b, c)), ab = v3_sub(b, a),
             ac = v3_sub(c, a);
    return (tsl_scan){a,
                      ab,
                      ac,
                      1 / (ab.x * ac.y - ab.y * ac.x),
                      (int)clampf(low.x + 0.499f, (float)left, (float)right),
                      (int)clampf(low.y + 0.499f, (float)top, (float)bottom),
                      (int)clampf(high.x + 0.501f, (float)left, (float)right),
                      (int)clampf(high.y + 0.501f, (float)top, (float)bottom)};
}

// Which of eight pixels along a row have their centres in the triangle, and its z at each.
TSL_INLINE vi tsl_scan_row(const tsl_scan *scan, int x, int y, vf *z) {
    vf dx = vf_from(VI_LANE + x) + (0.5f - scan->a.x);
    float dy = (float)y + 0.5f - scan->a.y;
    vf u = (dx * scan->ac.y - dy * scan->ac.x) * scan->over_area,
       v = (dy * scan->ab.x - dx * scan->ab.y) * scan->over_area;
    *z = scan->a.z + u * scan->ab.z + v * scan->ac.z;
    return vf_above(u, -1e-4f) & vf_above(v, -1e-4f) & vf_below(u + v, 1 + 1e-4f) &
           vi_less(VI_LANE + x, vi_all(scan->right));
}

// Runs a statement with the x, y and z of each pixel of a window whose centre is in a triangle.
// Corners are (x, y, anything that is linear on the screen).
#define TSL_SCAN_TRIANGLE(a, b, c, left, top, right, bottom, ...)                               \
    do {                                                                                        \
        float area_ = ((b).x - (a).x) * ((c).y - (a).y) - ((b).y - (a).y) * ((c).x - (a).x);    \
        tsl_vec3 low_ = v3_min(a, v3_min(b, c)), high_ = v3_max(a, v3_max(b, c));               \
        int x0_ = (int)clampf(low_.x + 0.499f, (float)(left), (float)(right));                  \
        int x1_ = (int)clampf(high_.x + 0.501f, (float)(left), (float)(right));                 \
        int y1_ = (int)clampf(high_.y + 0.501f, (float)(top), (float)(bottom));                 \
        for (int y = (int)clampf(low_.y + 0.499f, (float)(top), (float)(bottom)); y < y1_; y++) \
            for (int x = x0_; x < x1_ && area_ != 0; x++) {                                     \
                float dx_ = (float)x + 0.5f - (a).x, dy_ = (float)y + 0.5f - (a).y;             \
                float u_ = (dx_ * ((c).y - (a).y) - dy_ * ((c).x - (a).x)) / area_;             \
                float v_ = (dy_ * ((b).x - (a).x) - dx_ * ((b).y - (a).y)) / area_;             \
                if (u_ < -1e-4f || v_ < -1e-4f || u_ + v_ > 1 + 1e-4f) continue;                \
                float z = (a).z + u_ * ((b).z - (a).z) + v_ * ((c).z - (a).z);                  \
                __VA_ARGS__;                                                                    \
            }                                                                                   \
    } while (0)
