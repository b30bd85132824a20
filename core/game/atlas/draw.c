// Segments are drawn from front to back, each covering texels by its area there, as the renderer
// draws strands. A texel's values are the mean of what shows in it.
#include "game/atlas/draw.h"

#include "base/simd.h"
#include "base/sort.h"

// The members of a stroke point from `color` on, times their weight, which is the last.
typedef struct texel {
    f4 part[3];
} texel;

enum { RED, GREEN, BLUE, DEPTH, X, Y, Z, TILT, ALONG, ID, OCCLUSION, WEIGHT, VALUES };

static const float OPAQUE = 0.99f;
static const float FADE = 0.4f; // of a texel's say in the gaps, with each step away from it

TSL_INLINE void draw_segment(texel *texels, const tsl_atlas_slot *slot, const tsl_stroke_point *a) {
    const tsl_stroke_point *b = a + 1;
    float wide = (float)(slot->width - 2 * TSL_SLOT_PADDING),
          high = (float)(slot->height - 2 * TSL_SLOT_PADDING);
    float x = a->at.x * wide + TSL_SLOT_PADDING, dx = (b->at.x - a->at.x) * wide,
          y = a->at.y * high + TSL_SLOT_PADDING, dy = (b->at.y - a->at.y) * high;
    bool steep = fabsf(dy) >= fabsf(dx);
    float along = steep ? y : x, across = steep ? x : y, run = steep ? dy : dx;
    if (!(fabsf(run) > 1e-6f)) return;
    float sideways = dy * (a->width.x + b->width.x) * wide,
          upright = dx * (a->width.y + b->width.y) * high, per_step = 1 / run;
    float width = 0.5f * sqrtf(sideways * sideways + upright * upright) * fabsf(per_step),
          half = 0.5f * maxf(width, 1), opacity = minf(width, 1), shift = steep ? dx : dy;
    float steps = (float)(steep ? slot->height : slot->width),
          limit = (float)(steep ? slot->width : slot->height);
    int major = steep ? slot->width : 1, minor = steep ? 1 : slot->width;
    f4 from[3], change[3];
    for (size_t k = 0; k < 3; k++) {
        from[k] = f4_load((const char *)&a->color + k * sizeof(f4));
        change[k] = f4_load((const char *)&b->color + k * sizeof(f4)) - from[k];
    }
    int last = (int)clampf(maxf(along, along + run) + 0.5f, 0, steps);
    for (int i = (int)clampf(minf(along, along + run) + 0.5f, 0, steps); i < last; i++) {
        float t = ((float)i + 0.5f - along) * per_step, middle = across + t * shift;
        float low = clampf(middle - half, 0, limit), top = minf(middle + half, limit);
        f4 paint[3] = {from[0] + change[0] * t, from[1] + change[1] * t, from[2] + change[2] * t};
        float strength = opacity * maxf(paint[2][3], 0);
        paint[2][3] = 1;
        for (int j = (int)low; (float)j < top; j++) {
            texel *own = &texels[i * major + j * minor];
            if (own->part[2][3] > OPAQUE) continue;
            float weight =
                strength * (minf(top, (float)j + 1) - maxf(low, (float)j)) * (1 - own->part[2][3]);
            for (int k = 0; k < 3; k++) own->part[k] += paint[k] * weight;
        }
    }
}

// Values spread from each texel to the next, fading, so that no filter can pull in a dark fringe.
TSL_INLINE void smear(texel *first, size_t count, ptrdiff_t step, ptrdiff_t back) {
    for (texel *own = first; count--; own += step) {
        float weight = own[-back].part[2][3], fade = weight > 1e-12f ? FADE : 1;
        if (own->part[2][3] > FADE * weight) continue;
        for (int k = 0; k < 3; k++) own->part[k] = own[-back].part[k] * fade;
    }
}

TSL_INLINE vu to_bytes(vf red, vf green, vf blue, vf alpha) {
    const vf parts[] = {red, green, blue, alpha};
    vu bytes = {0};
    for (int c = 0; c < 4; c++)
        bytes |= (vu)vi_truncate(vf_clamp(parts[c], 0, 1) * 255 + 0.5f) << 8 * c;
    return bytes;
}

TSL_INLINE vf to_srgb(vf linear) {
    return vf_select(vf_below(linear, 0.0031308f), 12.92f * linear,
                     1.055f * vf_exp(vf_log(vf_at_least(linear, 1e-6f)) * (1 / 2.4f)) - 0.055f);
}

// The normal stands square on the strand, so a shader finds the strand's whole direction by taking
// the normal's part out of the flow.
TSL_INLINE void encode(const vf *v, vf alpha, float range, vu bytes[TSL_SHEETS]) {
    vf3 mean = {v[X], v[Y], v[Z]}, out = vf3_all(v3(0, 0, 1));
    vf3 way = vf3_unit(mean, vf3_all(v3(0, 1, 0))), normal = vf3_unit(vf3_reject(out, way), out);
    vf tilt = vf_clamp(v[TILT], -0.9f, 0.9f);
    normal = vf3_madd(vf3_scale(normal, vf_sqrt(1 - tilt * tilt)), vf3_cross(way, normal), tilt);
    vf3 flow = vf3_unit(vf3_msub(vf3_scale(way, normal.z), normal, way.z), way);
    bytes[TSL_SHEET_COLOR] = to_bytes(to_srgb(v[RED]), to_srgb(v[GREEN]), to_srgb(v[BLUE]), alpha);
    bytes[TSL_SHEET_NORMAL] =
        to_bytes(0.5f + 0.5f * normal.x, 0.5f - 0.5f * normal.y, 0.5f + 0.5f * normal.z, vf_all(1));
    bytes[TSL_SHEET_FLOW] =
        to_bytes(0.5f + 0.5f * flow.x, 0.5f - 0.5f * flow.y, vf3_length(mean), vf_all(1));
    bytes[TSL_SHEET_DATA] = to_bytes(0.5f + v[DEPTH] / range, v[ALONG], v[ID], v[OCCLUSION]);
}

TSL_KERNEL(tsl_draw_slot, tsl_context *context, tsl_atlas *atlas, const tsl_atlas_slot *slot,
           const tsl_stroke_point *points, size_t count, float backing) {
    TSL_SCOPE(scope, context);
    size_t width = (size_t)slot->width, area = width * (size_t)slot->height, segments = 0;
    uint64_t *order = TSL_NEW(scope, uint64_t, 2 * count);
    texel *texels = TSL_ZEROED(scope, texel, area + LANES);
    float *alphas = TSL_NEW(scope, float, area);
    if (!alphas) return;
    for (size_t i = 1; i < count; i++)
        if (points[i].joined)
            order[segments++] = tsl_keyed(
                (uint32_t)clampf(1024 - 2500 * (points[i - 1].depth + points[i].depth), 0, 2047),
                (uint32_t)i - 1);
    tsl_sort_keyed(order, order + count, segments);
    for (size_t i = 0; i < segments; i++) draw_segment(texels, slot, points + (uint32_t)order[i]);
    for (size_t i = 0; i < area; i++) alphas[i] = texels[i].part[2][3] / OPAQUE;
    for (texel *row = texels; row < texels + area; row += width) {
        smear(row + 1, width - 1, 1, 1), smear(row + width - 2, width - 1, -1, -1);
        if (row > texels) smear(row, width, 1, slot->width);
    }
    smear(texels + area - width - 1, area - width, -1, -slot->width);
    for (size_t y = 0; y < (size_t)slot->height; y++)
        for (size_t x = 0; x < width; x += LANES) {
            const float *from[LANES];
            for (size_t k = 0; k < LANES; k++) from[k] = (float *)&texels[y * width + x + k];
            vf values[VALUES];
            for (size_t k = 0; k < VALUES; k += 4) vf_load_across(from, k, values + k);
            vf share = 1 / vf_at_least(values[WEIGHT], 1e-20f);
            for (int k = 0; k < WEIGHT; k++) values[k] *= share;
            vu bytes[TSL_SHEETS];
            encode(values, vf_lerp(vf_load(alphas + y * width + x), vf_all(1), vf_all(backing)),
                   atlas->depth, bytes);
            size_t at = ((size_t)slot->y + y) * (size_t)atlas->size + (size_t)slot->x + x;
            for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
                memcpy(atlas->texels[sheet][0] + 4 * at, &bytes[sheet],
                       4 * TSL_MIN(LANES, width - x));
        }
}

void tsl_draw_strands(tsl_context *context, tsl_atlas *atlas, const tsl_atlas_slot *slot,
                      const tsl_stroke_point *points, size_t count, float backing) {
    TSL_PICK(tsl_draw_slot)(context, atlas, slot, points, count, backing);
}
