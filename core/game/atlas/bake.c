#include "game/atlas/bake.h"

#include "base/threads.h"
#include "game/atlas/draw.h"
#include "geometry/strands/resample.h"

#include <string.h>

enum { CUTS = 4 }; // of each segment of a strand

// Roots start unevenly over this share of a tile, or a card would begin with a straight edge.
static const float RAGGED_ROOTS = 0.13f, RAGGED_TUFTS = 0.45f;
static const float ROOT_SHADE = 0.5f, ROOT_OCCLUSION = 0.7f, STOCK_DEPTH = 0.004f;
static const float SOLID_CAP = 0.42f; // of the cap's strip hides the skin wholly

static tsl_atlas_slot slot_of(size_t tile, int size) {
    tsl_rect cell = tsl_tile_cell((tsl_atlas_tile)tile);
    float side = (float)size, padding = TSL_SLOT_PADDING / side;
    return (tsl_atlas_slot){
        .x = (int)(cell.left * side),
        (int)(cell.top * side),
        (int)((cell.right - cell.left) * side),
        (int)((cell.bottom - cell.top) * side),
        {cell.left + padding, cell.top + padding, cell.right - padding, cell.bottom - padding}};
}

// From the hair's space to a slot, and to depth from 0 to 1.
typedef struct framing {
    tsl_vec3 low, scale, shift;
    float aspect; // of the slot's height to its width
    float ragged;
} framing;

static void stroke_strand(const framing *frame, const tsl_strands *hair, size_t strand,
                          tsl_stroke_point *to) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    size_t count = tsl_points_in(hair, strand), last = CUTS * (count - 1);
    const uint32_t *clumps = tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1);
    tsl_reader widths = tsl_width_reader(hair);
    float id = tsl_random(31, hair->ids[strand]),
          lock = tsl_random(32, clumps ? clumps[strand] : hair->ids[strand]);
    float start =
        frame->ragged > 0 ? frame->ragged * tsl_random(33, hair->ids[strand]) - 0.012f : -1;
    for (size_t k = 0; k <= last; k++, to++) {
        tsl_vec3 at =
            v3_mul(v3_sub(tsl_spline_at(points, count, (float)k / CUTS), frame->low), frame->scale);
        float width = *tsl_read(widths, strand, hair->offsets[strand] + k / CUTS) * frame->scale.x;
        // Roots are all much alike, so that a card does not show where it starts on another.
        float own = frame->ragged > 0 ? 0.3f + 0.7f * smoothstepf(0, 0.3f, at.y) : 1;
        float occlusion = 0.3f + 0.7f * smoothstepf(0.1f, 0.9f, at.z);
        float shade =
            lerpf(ROOT_SHADE, (0.4f + 0.27f * id + 0.18f * lock) * (0.4f + 0.6f * occlusion), own);
        *to = (tsl_stroke_point){{at.x + frame->shift.x, at.y + frame->shift.y},
                                 {width, width / frame->aspect},
                                 v3(shade, shade, shade),
                                 (at.z - 0.5f) * STOCK_DEPTH,
                                 .tilt = 0.6f * (lock - 0.5f) * own,
                                 (float)k / (float)TSL_MAX(last, 1),
                                 lerpf(0.5f, 0.6f * id + 0.4f * lock, own),
                                 lerpf(ROOT_OCCLUSION, occlusion, own),
                                 clampf((at.y - start) * 40, 0, 1),
                                 k > 0};
        if (k == 0) continue;
        to->tangent = v3_unit(
            v3(to->at.x - to[-1].at.x, (to->at.y - to[-1].at.y) * frame->aspect, 0), v3(0, 1, 0));
        if (k == 1) to[-1].tangent = to->tangent;
    }
}

typedef struct baking {
    const tsl_bake_options *options;
    tsl_atlas *atlas;
} baking;

static void bake_tile(tsl_context *context, void *user, size_t tile, size_t end) {
    TSL_SCOPE(scope, context);
    const baking *job = user;
    const tsl_strands *hair = job->options->tiles[tile];
    tsl_atlas_slot slot = slot_of(tile, job->atlas->size);
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t k = 0; k < hair->point_count; k++) box = box_add(box, hair->positions[k]);
    tsl_vec3 extent = v3_max(box_size(box), v3(1e-3f, 1e-3f, 1e-6f));
    tsl_rect rect = job->atlas->tiles[tile];
    float wide = slot.uv.right - slot.uv.left, high = slot.uv.bottom - slot.uv.top;
    framing frame = {box.min,
                     v3((rect.right - rect.left) / (wide * extent.x),
                        (rect.bottom - rect.top) / (high * extent.y), 1 / extent.z),
                     v3((rect.left - slot.uv.left) / wide, (rect.top - slot.uv.top) / high, 0),
                     high / wide,
                     tile == TSL_TILE_CAP           ? 0
                     : tile >= TSL_TILE_DENSE_SHORT ? RAGGED_TUFTS
                                                    : RAGGED_ROOTS};
    tsl_list points = {0};
    for (size_t i = 0; i < hair->count; i++) {
        tsl_stroke_point *to =
            tsl_list_add(scope, &points, CUTS * (tsl_points_in(hair, i) - 1) + 1, sizeof *to);
        if (to) stroke_strand(&frame, hair, i, to);
    }
    // One broad stroke behind the cap's strands hides the skin.
    for (int k = 0; tile == TSL_TILE_CAP && k < 2; k++)
        TSL_PUSH(scope, &points, tsl_stroke_point,
                 (tsl_stroke_point){{0.5f, k ? SOLID_CAP : frame.shift.y - 0.07f},
                                    {2, 0},
                                    v3(ROOT_SHADE, ROOT_SHADE, ROOT_SHADE),
                                    -STOCK_DEPTH,
                                    v3(0, 1, 0),
                                    0,
                                    0,
                                    0.5f,
                                    ROOT_OCCLUSION,
                                    1,
                                    k});
    tsl_draw_strands(context, job->atlas, &slot, points.items, points.count, 0);
}

static void correct_tile(tsl_context *context, void *user, size_t tile, size_t end) {
    TSL_SCOPE(scope, context);
    const tsl_atlas *atlas = user;
    tsl_atlas_slot own = slot_of(tile, atlas->size);
    tsl_keep_coverage(scope, atlas->texels[TSL_SHEET_COLOR][0], atlas->size,
                      (int[]){own.x, own.y, own.x + own.width, own.y + own.height});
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
    TSL_TRY(tsl_parallel(context, TSL_TILES, 1, bake_tile, &job));
    return finish(context, job.atlas, out);
}

typedef struct reading {
    const tsl_pictures_options *options;
    tsl_atlas *atlas;
} reading;

static void read_rows(tsl_context *context, void *user, size_t begin, size_t end) {
    const reading *job = user;
    size_t size = (size_t)job->atlas->size;
    for (size_t k = 0; k < TSL_COUNT(job->options->sources); k++) {
        const double *source = job->options->sources[k];
        const tsl_image *image = source[0] > 0 ? job->options->images[(size_t)source[0] - 1] : NULL;
        for (size_t y = begin; y < end; y++)
            for (size_t x = 0; x < size; x++) {
                tsl_vec2 uv = {((float)x + 0.5f) / (float)size,
                               1 - ((float)y + 0.5f) / (float)size};
                float value =
                    image ? tsl_image_sample(image, uv, (tsl_channel)source[1]) : (float)source[1];
                job->atlas->texels[k / 4][0][4 * (y * size + x) + k % 4] =
                    (uint8_t)(clampf(value, 0, 1) * 255 + 0.5f);
            }
    }
}

tsl_status tsl_atlas_of_pictures(tsl_context *context, const tsl_pictures_options *options,
                                 tsl_atlas **out) {
    TSL_SCOPE(scope, context);
    reading job = {options, tsl_atlas_new(scope, options->size)};
    TSL_TRY(tsl_parallel(context, (size_t)options->size, 16, read_rows, &job));
    job.atlas->depth = options->depth, job.atlas->has_color = options->has_color;
    for (int tile = 0; tile < TSL_TILES; tile++) {
        const double *sides = options->tiles[tile];
        job.atlas->tiles[tile] =
            (tsl_rect){(float)sides[0], (float)sides[1], (float)sides[2], (float)sides[3]};
    }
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
    small->depth = atlas->depth, small->is_stock = atlas->is_stock,
    small->has_color = atlas->has_color;
    memcpy(small->tiles, atlas->tiles, sizeof atlas->tiles);
    for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
        memcpy(small->texels[sheet][0], atlas->texels[sheet][level],
               tsl_block_size(small->texels[sheet][0]));
    return finish(context, small, out);
}
