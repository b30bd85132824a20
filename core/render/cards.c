#include "render/cards.h"

#include "render/card_light.h"
#include "render/display.h"
#include "render/fibre_light.h"

enum { SHADOW_LINES = 24 };

static const uint32_t IS_CARD = 1U << 31;

typedef struct facet {
    const tsl_cards *cards;
    const tsl_card_vertex *vertices[3];
    tsl_vec3 corners[3]; // pixels, and one over depth
    int level;           // of the atlas
} facet;

tsl_strands *tsl_card_lines(tsl_scope *scope, const tsl_cards *cards) {
    uint32_t *counts = TSL_NEW(scope, uint32_t, cards->count * SHADOW_LINES);
    if (!counts) return NULL;
    for (size_t i = 0; i < cards->count * SHADOW_LINES; i++)
        counts[i] = cards->cards[i / SHADOW_LINES].is_cap ? 1 : cards->cards[i / SHADOW_LINES].rows;
    tsl_strands *lines = tsl_strands_new(scope, cards->count * SHADOW_LINES, counts, 0);
    float *widths =
        lines ? tsl_attribute_add(scope, lines, "width", TSL_PER_POINT, TSL_LENGTH, 1) : NULL;
    if (lines) lines->origin = cards->origin;
    for (size_t i = 0, point = 0; widths && i < lines->count; i++) {
        const tsl_card *card = &cards->cards[i / SHADOW_LINES];
        float across =
            ((float)(i % SHADOW_LINES) + 0.5f) / SHADOW_LINES * (float)(card->columns - 1);
        const tsl_card_vertex *left = cards->vertices + card->first + (int)across;
        across -= (float)(int)across;
        lines->base[i] = TSL_IDENTITY;
        for (size_t row = 0; row < counts[i]; row++, point++, left += card->columns) {
            tsl_vec2 uv = {lerpf(left->uv.x, left[1].uv.x, across),
                           left->uv.y + (row ? -0.04f : 0.04f)};
            lines->positions[point] = v3_lerp(left->position, left[1].position, across);
            widths[point] = v3_distance(left->position, left[1].position) *
                            (float)(card->columns - 1) / SHADOW_LINES *
                            tsl_atlas_cover(cards->atlas, uv);
        }
    }
    return widths ? lines : NULL;
}

size_t tsl_card_shadows(tsl_scope *scope, const tsl_scene *scene) {
    size_t count = 0;
    for (const tsl_cards *const *set = scene->options->cards; set && *set; set++) {
        const tsl_strands *lines = tsl_card_lines(scope, *set);
        if (!lines) break;
        scene->fibres[scene->fibre_count + count++] = (tsl_fibres){
            lines, d3_between(scene->options->target, (*set)->origin), tsl_width_reader(lines)};
    }
    return count;
}

// Like an anisotropic filter, this keeps the detail across the strands.
static int choose_level(const facet *own) {
    const tsl_vec3 *p = own->corners;
    float du[] = {own->vertices[1]->uv.x - own->vertices[0]->uv.x,
                  own->vertices[2]->uv.x - own->vertices[0]->uv.x};
    float area = (p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x);
    tsl_vec3 slope = v3(du[0] * (p[2].y - p[0].y) - du[1] * (p[1].y - p[0].y),
                        du[1] * (p[1].x - p[0].x) - du[0] * (p[2].x - p[0].x), 0);
    float texels = v3_length(slope) * (float)own->cards->atlas->size / maxf(fabsf(area), 1e-9f);
    int level = 0;
    while (level < TSL_ATLAS_LEVELS - 2 && texels > (float)(2 << level)) level++;
    return level;
}

static bool project_card(const tsl_scene *scene, facet *own, size_t triangle, int tiles[4]) {
    tsl_vec3 shift = d3_between(scene->options->target, own->cards->origin);
    tsl_box box = TSL_EMPTY_BOX;
    for (int k = 0; k < 3; k++) {
        own->vertices[k] = &own->cards->vertices[own->cards->triangles[triangle][k]];
        tsl_vec3 at = tsl_project(scene, v3_add(own->vertices[k]->position, shift));
        box = box_add(box, at);
        own->corners[k] = v3(at.x, at.y, 1 / at.z);
    }
    own->level = choose_level(own);
    const float edges[] = {box.min.x, box.min.y, box.max.x + TILE, box.max.y + TILE};
    for (int k = 0; k < 4; k++)
        tiles[k] = (int)clampf(edges[k] / TILE, 0, (float)(k % 2 ? scene->rows : scene->columns));
    return box.min.z > scene->near;
}

tsl_bins tsl_bin_cards(tsl_scope *scope, const tsl_scene *scene) {
    size_t count = (size_t)scene->columns * (size_t)scene->rows;
    size_t *offsets = TSL_ZEROED(scope, size_t, count + 2);
    facet *facets = NULL;
    for (int pass = 0; pass < 2 && !scope->context->status; pass++) {
        for (const tsl_cards *const *set = scene->options->cards; set && *set; set++)
            // Outer cards first: most of what follows then fails the depth test.
            for (size_t triangle = (*set)->triangle_count; triangle--;) {
                facet own = {*set};
                int tiles[4];
                if (!project_card(scene, &own, triangle, tiles)) continue;
                for (int y = tiles[1]; y < tiles[3]; y++)
                    for (int x = tiles[0]; x < tiles[2]; x++) {
                        size_t at = offsets[y * scene->columns + x + 2 - pass]++;
                        if (pass) facets[at] = own;
                    }
            }
        if (pass) break;
        for (size_t tile = 2; tile < count + 2; tile++) offsets[tile] += offsets[tile - 1];
        facets = TSL_NEW(scope, facet, offsets[count + 1]);
    }
    return (tsl_bins){offsets, facets};
}

// The weights of the second and third corners at a pixel's centre, allowing for perspective.
TSL_INLINE tsl_vec2 weights_at(const facet *own, int x, int y) {
    tsl_vec3 pixel = v3((float)x + 0.5f, (float)y + 0.5f, 0);
    float parts[3];
    for (int k = 0; k < 3; k++)
        parts[k] = own->corners[k].z * v3_cross(v3_sub(own->corners[(k + 1) % 3], pixel),
                                                v3_sub(own->corners[(k + 2) % 3], pixel))
                                           .z;
    float total = parts[0] + parts[1] + parts[2];
    if (total == 0) return (tsl_vec2){0, 0};
    return (tsl_vec2){clampf(parts[1] / total, 0, 1), clampf(parts[2] / total, 0, 1)};
}

TSL_INLINE tsl_vec2 uv_at(const facet *own, tsl_vec2 at) {
    tsl_vec2 a = own->vertices[0]->uv, b = own->vertices[1]->uv, c = own->vertices[2]->uv;
    tsl_vec3 uv = v3_blend(v3(a.x, a.y, 0), v3(b.x, b.y, 0), v3(c.x, c.y, 0), at);
    return (tsl_vec2){uv.x, uv.y};
}

void tsl_draw_cards(const tsl_scene *scene, tsl_bins bins, size_t tile, tsl_canvas *canvas) {
    const facet *facets = (const facet *)bins.items + bins.offsets[tile];
    for (uint32_t i = 0; i < bins.offsets[tile + 1] - bins.offsets[tile]; i++) {
        const facet *own = &facets[i];
        TSL_SCAN_TRIANGLE(own->corners[0], own->corners[1], own->corners[2], canvas->x, canvas->y,
                          canvas->x + TILE, canvas->y + TILE, {
                              int at = (y - canvas->y) * TILE + x - canvas->x;
                              if (!(z * canvas->depth[at] > 1)) continue;
                              float color[4];
                              tsl_atlas_sample(own->cards->atlas, TSL_SHEET_COLOR, own->level,
                                               uv_at(own, weights_at(own, x, y)), color);
                              if (color[3] < 0.5f) continue;
                              canvas->depth[at] = 1 / z, canvas->item[at] = i | IS_CARD;
                          });
    }
}

#define BLENDED(member) \
    v3_blend(own->vertices[0]->member, own->vertices[1]->member, own->vertices[2]->member, at)

TSL_INLINE tsl_card_surface surface_at(const facet *own, tsl_vec2 at) {
    float maps[TSL_SHEETS][4];
    for (tsl_atlas_sheet sheet = 0; sheet < TSL_SHEETS; sheet++)
        tsl_atlas_sample(own->cards->atlas, sheet, own->level, uv_at(own, at), maps[sheet]);
    tsl_vec3 normal = v3_unit(BLENDED(normal), v3(0, 1, 0));
    tsl_vec3 across = v3_unit(v3_reject(BLENDED(tangent), normal), v3(1, 0, 0)),
             up = v3_cross(normal, across);
    const float *bump = maps[TSL_SHEET_NORMAL], *flow = maps[TSL_SHEET_FLOW];
    float grey = maps[TSL_SHEET_COLOR][0];
    grey *= grey * (0.3053f * grey + 0.6822f) + 0.0125f; // sRGB to linear
    return (tsl_card_surface){
        v3_unit(v3_madd(v3_scale(normal, bump[2] - 0.5f), across, bump[0] - 0.5f), normal),
        v3_unit(v3_madd(v3_scale(up, flow[1] - 0.5f), across, flow[0] - 0.5f), up),
        v3_scale(BLENDED(color), grey), maps[TSL_SHEET_DATA][2], maps[TSL_SHEET_DATA][3]};
}

TSL_INLINE f4 light_pixel(const tsl_scene *scene, const facet *own, int x, int y) {
    tsl_vec2 at = weights_at(own, x, y);
    tsl_card_surface surface = surface_at(own, at);
    tsl_vec3 point =
        v3_add(BLENDED(position), d3_between(scene->options->target, own->cards->origin));
    tsl_vec3 to_eye = v3_unit(v3_sub(scene->eye, point), scene->up);
    uint32_t pixel = (uint32_t)(y * scene->width + x);
    tsl_vec2 jitter = {2 * tsl_random(27, pixel) - 1, 2 * tsl_random(28, pixel) - 1};
    point = v3_madd(point, surface.normal, TSL_CARD_BIAS);
    f4 sum = {0};
    for (const tsl_lights *lights = scene->lights; lights < scene->lights + LIGHT_BANKS; lights++) {
        tsl_shade shade = tsl_shade_strand(lights, point, jitter);
        tsl_card_response response = tsl_light_card(&surface, lights->toward, to_eye);
        vf through = vf_exp(-TSL_CARD_SHADOW * shade.layers),
           arriving = shade.open * through / TSL_PIF;
        for (int channel = 0; channel < 3; channel++)
            sum[channel] +=
                vf_sum(((response.diffuse + response.glint) * v3_axis(surface.albedo, channel) +
                        response.sheen * through * lights->gloss) *
                       arriving * (&lights->power.x)[channel]);
    }
    return sum;
}

TSL_KERNEL(tsl_shade_cards, const tsl_scene *scene, tsl_bins bins, size_t tile,
           tsl_canvas *canvas) {
    const facet *facets = (const facet *)bins.items + bins.offsets[tile];
    for (int at = 0; bins.offsets[tile + 1] > bins.offsets[tile] && at < TILE * TILE; at++) {
        if (canvas->depth[at] == INFINITY || !(canvas->item[at] & IS_CARD)) continue;
        canvas->light[at] += light_pixel(scene, &facets[canvas->item[at] & ~IS_CARD],
                                         canvas->x + at % TILE, canvas->y + at / TILE) *
                             canvas->light[at][3];
        canvas->light[at][3] = 0;
    }
}
