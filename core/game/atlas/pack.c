// Laying out an atlas. Slots go in from the tallest, each leaving a space to its right and one
// below.
#include "game/atlas/draw.h"

#include "base/sort.h"
#include "base/threads.h"

#include <string.h>

enum { SMALLEST = 128, PADDING = TSL_SLOT_PADDING };

typedef struct packing {
    tsl_atlas_slot *slots;
    const uint32_t *next, *end;
    int size;
    float scale;
} packing;

// Puts slots in one space, until the next does not fit.
// NOLINTNEXTLINE(misc-no-recursion): it is as deep as there are slots in a row
static void fill(packing *job, int x, int y, int bottom) {
    for (float size = (float)job->size; job->next < job->end;) {
        tsl_atlas_slot *own = &job->slots[*job->next];
        int width = (int)clampf(own->wanted.x * job->scale + 0.5f, 1, 1e6f) + 2 * PADDING,
            height = (int)clampf(own->wanted.y * job->scale + 0.5f, 1, 1e6f) + 2 * PADDING;
        if (x + width > job->size || y + height > bottom) return;
        *own = (tsl_atlas_slot){own->wanted,
                                x,
                                y,
                                width,
                                height,
                                {(float)(x + PADDING) / size, (float)(y + PADDING) / size,
                                 (float)(x + width - PADDING) / size,
                                 (float)(y + height - PADDING) / size}};
        job->next++;
        fill(job, x + width, y, y + height);
        y += height;
    }
}

static bool pack(packing job) {
    fill(&job, 0, 0, job.size);
    return job.next == job.end;
}

tsl_atlas *tsl_atlas_reserve(tsl_scope *scope, tsl_atlas_slot *slots, size_t count, int most) {
    uint32_t *keys = TSL_NEW(scope, uint32_t, count);
    for (size_t i = 0; keys && i < count; i++) keys[i] = tsl_float_key(-slots[i].wanted.y);
    const uint32_t *order = keys ? tsl_order_by(scope, keys, count) : NULL;
    if (!order) return NULL;
    int size = SMALLEST;
    float scale = 1;
    while (!pack((packing){slots, order, order + count, size, scale}))
        if (size < most) {
            size *= 2;
        } else if ((scale *= 0.985f) < 1e-4f) {
            tsl_fail(scope->context, TSL_INVALID,
                     "%zu tiles do not fit in an atlas of %d texels; make it larger", count, size);
            return NULL;
        }
    tsl_atlas *atlas = tsl_atlas_new(scope, size);
    if (!atlas) return NULL;
    atlas->depth = TSL_BAKED_DEPTH;
    static const uint8_t blank[TSL_SHEETS][4] = {
        {188, 188, 188, 0}, {128, 128, 255, 255}, {128, 0, 255, 255}, {128, 128, 128, 255}};
    for (int sheet = 0; sheet < TSL_SHEETS; sheet++) {
        uint8_t *texels = atlas->texels[sheet][0];
        size_t row = 4 * (size_t)size;
        for (size_t x = 0; x < row; x += 4) memcpy(texels + x, blank[sheet], 4);
        for (size_t y = 1; y < (size_t)size; y++) memcpy(texels + y * row, texels, row);
    }
    return atlas;
}

static void reduce_sheet(tsl_context *context, void *user, size_t sheet, size_t end) {
    const tsl_atlas *atlas = user;
    for (int level = 1; level < TSL_ATLAS_LEVELS; level++) {
        size_t side = (size_t)atlas->size >> level;
        uint8_t *to = atlas->texels[sheet][level];
        for (size_t y = 0; y < side; y++) {
            const uint8_t *above = atlas->texels[sheet][level - 1] + 16 * side * y,
                          *below = above + 8 * side;
            // Each texel's four channels are summed at once, as 16-bit parts of one number.
            for (size_t x = 0; x < side; x++, to += 4) {
                const uint64_t even = 0x00ff00ff00ff00ffU;
                uint64_t a, b;
                memcpy(&a, above + 8 * x, 8), memcpy(&b, below + 8 * x, 8);
                uint64_t low = (a & even) + (b & even), high = (a >> 8 & even) + (b >> 8 & even);
                uint32_t mean = (uint32_t)(((low + (low >> 32) + 0x20002) >> 2 & even) |
                                           ((high + (high >> 32) + 0x20002) >> 2 & even) << 8);
                memcpy(to, &mean, 4);
            }
        }
    }
}

tsl_status tsl_atlas_finish(tsl_context *context, tsl_atlas *atlas) {
    TSL_TRY(tsl_parallel(context, TSL_SHEETS, 1, reduce_sheet, atlas));
    for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
        tsl_digest_add(&atlas->digest, atlas->texels[sheet][0],
                       tsl_block_size(atlas->texels[sheet][0]));
    return TSL_OK;
}

// A part of an old atlas that some cards use. Parts that overlap are joined.
typedef struct part {
    const tsl_atlas *atlas;
    tsl_box box;
} part;

static bool overlaps(const part *a, const part *b) {
    tsl_vec3 both = v3_sub(v3_min(a->box.max, b->box.max), v3_max(a->box.min, b->box.min));
    return tsl_digest_equal(a->atlas->digest, b->atlas->digest) && minf(both.x, both.y) > 1e-6f;
}

static part part_of(const tsl_cards *cards, const tsl_card *card) {
    part own = {cards->atlas, TSL_EMPTY_BOX};
    for (size_t k = 0; k < (size_t)card->rows * card->columns; k++) {
        tsl_vec2 uv = cards->vertices[card->first + k].uv;
        own.box = box_add(own.box, v3(uv.x, uv.y, 0));
    }
    own.box.max = v3_max(own.box.max, v3_add(own.box.min, v3(1e-4f, 1e-4f, 0)));
    return own;
}

typedef struct sharing {
    part *parts;
    tsl_atlas_slot *slots;
    tsl_atlas *atlas;
} sharing;

static void copy_part(tsl_context *context, void *user, size_t index, size_t end) {
    const sharing *job = user;
    const part *own = &job->parts[index];
    const tsl_atlas_slot *slot = &job->slots[index];
    tsl_rect from = {own->box.min.x, own->box.min.y, own->box.max.x, own->box.max.y};
    float wide = (float)(slot->width - 2 * PADDING), high = (float)(slot->height - 2 * PADDING);
    int level = 0;
    while (level + 1 < TSL_ATLAS_LEVELS && slot->wanted.x > wide * (float)(2 << level)) level++;
    for (tsl_atlas_sheet sheet = 0; sheet < TSL_SHEETS; sheet++)
        for (int y = 0; y < slot->height; y++) {
            uint8_t *to = job->atlas->texels[sheet][0] +
                          4 * (size_t)((slot->y + y) * job->atlas->size + slot->x);
            for (int x = 0; x < slot->width; x++) {
                f4 rgba = tsl_atlas_texel(own->atlas, sheet, level,
                                          tsl_rect_at(from, ((float)(x - PADDING) + 0.5f) / wide,
                                                      ((float)(y - PADDING) + 0.5f) / high));
                if (sheet == TSL_SHEET_DATA)
                    rgba[0] = 0.5f + (rgba[0] - 0.5f) * own->atlas->depth / job->atlas->depth;
                for (int c = 0; c < 4; c++) *to++ = (uint8_t)(clampf(rgba[c], 0, 1) * 255 + 0.5f);
            }
        }
}

tsl_status tsl_share_atlas(tsl_scope *scope, const tsl_cards **sets, size_t count, int most) {
    size_t cards = 0, parts = 0;
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        same &= tsl_digest_equal(sets[i]->atlas->digest, sets[0]->atlas->digest);
        cards += sets[i]->count, most = TSL_MAX(most, sets[i]->atlas->size);
    }
    if (same) return TSL_OK;
    sharing job = {TSL_NEW(scope, part, cards), TSL_NEW(scope, tsl_atlas_slot, cards)};
    TSL_TRY(scope->context->status);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < sets[i]->count; c++) {
            part own = part_of(sets[i], &sets[i]->cards[c]);
            for (size_t k = parts; k--;)
                if (overlaps(&own, &job.parts[k]))
                    own.box = box_join(own.box, job.parts[k].box),
                    job.parts[k] = job.parts[--parts], k = parts;
            job.parts[parts++] = own;
        }
    for (size_t k = 0; k < parts; k++) {
        tsl_vec3 size = v3_scale(box_size(job.parts[k].box), (float)job.parts[k].atlas->size);
        job.slots[k].wanted = (tsl_vec2){size.x, size.y};
    }
    job.atlas = tsl_atlas_reserve(scope, job.slots, parts, most);
    TSL_TRY(tsl_parallel(scope->context, parts, 1, copy_part, &job));
    TSL_TRY(tsl_atlas_finish(scope->context, job.atlas));
    for (size_t i = 0; i < count; i++) {
        tsl_cards *moved = tsl_cards_edit(scope, sets[i]);
        TSL_TRY(scope->context->status);
        for (const tsl_card *card = moved->cards; card < moved->cards + moved->count; card++) {
            part own = part_of(sets[i], card);
            size_t k = 0;
            while (k + 1 < parts && !overlaps(&own, &job.parts[k])) k++;
            tsl_vec3 low = job.parts[k].box.min, size = box_size(job.parts[k].box);
            tsl_card_vertex *v = moved->vertices + card->first;
            for (size_t left = (size_t)card->rows * card->columns; left--; v++)
                v->uv = tsl_rect_at(job.slots[k].uv, (v->uv.x - low.x) / size.x,
                                    (v->uv.y - low.y) / size.y);
        }
        TSL_SET(moved->atlas, job.atlas);
        sets[i] = moved;
    }
    return TSL_OK;
}
