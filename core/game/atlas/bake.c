// Strands are drawn from back to front, a row of texels at a time, with exact coverage across.
// What lies behind them is a tile's mean, so no filter can pull in a dark fringe.
#include "game/atlas/bake.h"

#include "base/simd.h"
#include "base/sort.h"
#include "game/atlas/draw.h"
#include "geometry/strands/resample.h"

#include <string.h>

enum { ALPHA, SHADE, NORMAL, FLOW, DEPTH, ALONG, ID, OCCLUSION };
typedef vf texel;

static const texel BEHIND = {0, 0.5f, 0, 0, 0.3f, 0.5f, 0.5f, 0.7f};
static const texel ROUNDING = {0, 0, 0.5f}; // of the normal, at a strand's edge

// Roots start unevenly over this share of a tile, or a card would begin with a straight edge.
static const float RAGGED_ROOTS = 0.13f, RAGGED_TUFTS = 0.45f;
static const float ROOT_SHADE = 0.58f, STOCK_DEPTH = 0.004f;
static const float SOLID_CAP = 0.42f; // of the cap's strip hides the skin wholly

typedef struct easel {
    texel *texels;
    int corners[4]; // left, top, right and bottom, with the padding
    int width, height;
    tsl_vec3 low, scale, shift; // from the hair's space to texels, and depth from 0 to 1
} easel;

static tsl_vec3 to_texels(const easel *job, tsl_vec3 point) {
    return v3_add(v3_mul(v3_sub(point, job->low), job->scale), job->shift);
}

TSL_INLINE void draw_span(easel *job, int row, float centre, float half, float opacity,
                          texel paint) {
    opacity *= minf(2 * half, 1), half = maxf(half, 0.5f);
    float low = maxf(centre - half, 0), high = minf(centre + half, (float)job->width);
    for (int x = (int)low; (float)x < high; x++) {
        texel *own = &job->texels[(size_t)row * (size_t)job->width + (size_t)x];
        texel here = paint + ROUNDING * clampf(((float)x + 0.5f - centre) / half, -1, 1);
        *own += (here - *own) * (opacity * (minf(high, (float)x + 1) - maxf(low, (float)x)));
    }
}

TSL_INLINE void draw_strand(easel *job, const tsl_strands *hair, size_t strand, float ragged) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    size_t count = tsl_points_in(hair, strand);
    tsl_reader widths = tsl_width_reader(hair);
    const uint32_t *clumps = tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1);
    float id = tsl_random(31, hair->ids[strand]),
          lock = tsl_random(32, clumps ? clumps[strand] : hair->ids[strand]);
    float start = ragged > 0 ? ragged * tsl_random(33, hair->ids[strand]) - 0.012f : -1;
    tsl_vec3 from = to_texels(job, points[0]);
    for (size_t step = 1; step <= 4 * (count - 1); step++) {
        float index = (float)step / 4;
        tsl_vec3 a = from, b = from = to_texels(job, tsl_spline_at(points, count, index));
        float run = b.y - a.y, slope = (b.x - a.x) / (fabsf(run) > 1e-3f ? run : 1e-3f);
        float slant = minf(sqrtf(1 + slope * slope), 6),
              width = *tsl_read(widths, strand, hair->offsets[strand] + step / 4) * job->scale.x;
        int last = (int)clampf(maxf(a.y, b.y) + 0.5f, 0, (float)job->height);
        for (int row = (int)maxf(minf(a.y, b.y) + 0.5f, 0); row < last; row++) {
            float t = ((float)row + 0.5f - a.y) / run;
            float along = (index + (t - 1) / 4) / (float)(count - 1);
            tsl_vec3 at = v3_lerp(a, b, t);
            float down = ((float)row - job->shift.y) / (float)job->height;
            float occlusion = 0.2f + 0.8f * smoothstepf(0.1f, 0.9f, at.z);
            float shade = (0.45f + 0.33f * id + 0.22f * lock) * (0.1f + 0.9f * occlusion);
            // Roots are all much alike, so that a card does not show where it starts on another.
            float own = ragged > 0 ? 0.3f + 0.7f * smoothstepf(0, 0.3f, down) : 1;
            draw_span(job, row, at.x, 0.5f * width * slant, clampf((down - start) * 40, 0, 1),
                      (texel){1, lerpf(ROOT_SHADE, shade, own), 0.3f * (lock - 0.5f) * own,
                              slope / slant, at.z, along, lerpf(0.5f, 0.6f * id + 0.4f * lock, own),
                              lerpf(BEHIND[OCCLUSION], occlusion, own)});
        }
    }
}

static uint8_t to_byte(float value) { return (uint8_t)(clampf(value, 0, 1) * 255 + 0.5f); }

TSL_INLINE void store(const easel *job, tsl_atlas *atlas) {
    uint8_t encoded[256];
    for (int i = 0; i < 256; i++)
        encoded[i] = i ? to_byte(1.055f * (float)tsl_exp(tsl_log(i / 255.) / 2.4) - 0.055f) : 0;
    for (int y = 0; y < job->height; y++)
        for (int x = 0; x < job->width; x++) {
            texel own = job->texels[(size_t)y * (size_t)job->width + (size_t)x];
            float tilt = clampf(own[NORMAL], -0.9f, 0.9f), flow = clampf(own[FLOW], -1, 1);
            uint8_t grey = encoded[to_byte(own[SHADE])];
            const uint8_t bytes[TSL_SHEETS][4] = {
                {grey, grey, grey, to_byte(own[ALPHA])},
                {to_byte(0.5f + 0.5f * tilt), 128, to_byte(0.5f + 0.5f * sqrtf(1 - tilt * tilt)),
                 255},
                {to_byte(0.5f + 0.5f * flow), to_byte(0.5f - 0.5f * sqrtf(1 - flow * flow)), 255,
                 255},
                {to_byte(own[DEPTH]), to_byte(own[ALONG]), to_byte(own[ID]),
                 to_byte(own[OCCLUSION])}};
            size_t at = 4 * (size_t)((job->corners[1] + y) * atlas->size + job->corners[0] + x);
            for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
                memcpy(atlas->texels[sheet][0] + at, bytes[sheet], 4);
        }
}

typedef struct baking {
    const tsl_bake_options *options;
    tsl_atlas *atlas;
} baking;

static void frame_tile(easel *job, const tsl_strands *hair, tsl_atlas_tile tile, int size) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t k = 0; k < hair->point_count; k++) box = box_add(box, hair->positions[k]);
    tsl_vec3 extent = v3_max(box_size(box), v3(1e-3f, 1e-3f, 1e-6f));
    tsl_rect rect = tsl_tile_rect(tile);
    job->low = box.min;
    job->scale = v3((rect.right - rect.left) * (float)size / extent.x,
                    (rect.bottom - rect.top) * (float)size / extent.y, 1 / extent.z);
    job->shift = v3(rect.left * (float)size - (float)job->corners[0],
                    rect.top * (float)size - (float)job->corners[1], 0);
}

static easel easel_for(size_t tile, int size) {
    tsl_rect cell = tsl_tile_cell((tsl_atlas_tile)tile);
    easel own = {.corners = {(int)(cell.left * (float)size), (int)(cell.top * (float)size),
                             (int)(cell.right * (float)size), (int)(cell.bottom * (float)size)}};
    own.width = own.corners[2] - own.corners[0], own.height = own.corners[3] - own.corners[1];
    return own;
}

TSL_KERNEL_TASK(tsl_bake_tile) {
    TSL_SCOPE(scope, context);
    size_t tile = begin;
    const baking *all = user;
    const tsl_strands *hair = all->options->tiles[tile];
    int size = all->atlas->size;
    bool is_cap = tile == TSL_TILE_CAP;
    easel job = easel_for(tile, size);
    job.texels = TSL_NEW(scope, texel, (size_t)job.width * (size_t)job.height);
    uint32_t *keys = TSL_NEW(scope, uint32_t, hair->count);
    if (!keys) return;
    for (int y = 0; y < job.height; y++) {
        texel behind = BEHIND;
        behind[ALPHA] = is_cap && y >= job.height / 16 && (float)y < SOLID_CAP * (float)job.height;
        for (int x = 0; x < job.width; x++) job.texels[y * job.width + x] = behind;
    }
    frame_tile(&job, hair, (tsl_atlas_tile)tile, size);
    for (size_t i = 0; i < hair->count; i++)
        keys[i] = tsl_float_key(hair->positions[hair->offsets[i] + tsl_points_in(hair, i) / 2].z);
    const uint32_t *order = tsl_order_by(scope, keys, hair->count);
    if (!order) return;
    float ragged = is_cap ? 0 : tile >= TSL_TILE_DENSE_SHORT ? RAGGED_TUFTS : RAGGED_ROOTS;
    for (size_t i = 0; i < hair->count; i++) draw_strand(&job, hair, order[i], ragged);
    store(&job, all->atlas);
}

static void correct_tile(tsl_context *context, void *user, size_t tile, size_t end) {
    TSL_SCOPE(scope, context);
    const tsl_atlas *atlas = user;
    easel own = easel_for(tile, atlas->size);
    tsl_keep_coverage(scope, atlas->texels[TSL_SHEET_COLOR][0], atlas->size, own.corners);
}

// Makes all the rest from the first level.
static tsl_status finish(tsl_context *context, tsl_atlas *atlas, tsl_atlas **out) {
    if (atlas->is_stock) TSL_TRY(tsl_parallel(context, TSL_TILES, 1, correct_tile, atlas));
    TSL_TRY(tsl_atlas_finish(context, atlas));
    return TSL_PUBLISH(context, out, atlas);
}

tsl_status tsl_atlas_bake(tsl_context *context, const tsl_bake_options *options, tsl_atlas **out) {
    TSL_SCOPE(scope, context);
    for (int tile = 0; tile < TSL_TILES; tile++)
        if (!options->tiles[tile] || !options->tiles[tile]->count)
            return tsl_fail(context, TSL_INVALID, "tile %d has no strands; give it some", tile + 1);
    baking job = {options, tsl_atlas_new(scope, options->size)};
    TSL_TRY(context->status);
    job.atlas->depth = STOCK_DEPTH, job.atlas->is_stock = true;
    for (tsl_atlas_tile tile = 0; tile < TSL_TILES; tile++)
        job.atlas->tiles[tile] = tsl_tile_rect(tile);
    TSL_TRY(tsl_parallel(context, TSL_TILES, 1, TSL_PICK(tsl_bake_tile), &job));
    return finish(context, job.atlas, out);
}

tsl_status tsl_atlas_shrink(tsl_context *context, const tsl_atlas *atlas, int size,
                            tsl_atlas **out) {
    TSL_SCOPE(scope, context);
    int level = 0;
    while (atlas->size >> level > size) level++;
    if (!level) return TSL_PUBLISH(context, out, atlas);
    tsl_atlas *small = tsl_atlas_new(scope, size);
    TSL_TRY(context->status);
    small->depth = atlas->depth, small->is_stock = atlas->is_stock;
    memcpy(small->tiles, atlas->tiles, sizeof atlas->tiles);
    for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
        memcpy(small->texels[sheet][0], atlas->texels[sheet][level],
               tsl_block_size(small->texels[sheet][0]));
    return finish(context, small, out);
}
