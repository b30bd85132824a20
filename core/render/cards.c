#include "render/cards.h"

#include "render/card_light.h"
#include "render/display.h"

enum { MOST_LINES = 400, MOST_CUTS = 8 };

static const float LINE_SPACING = 0.012f, LINE_STEP = 0.08f; // in radii of the head
static const float DRAFT_LINES = 2.2f;                       // multiplies both
static const float FAINT = 0.015f; // the least alpha, and the least light let through, that matter

typedef struct facet {
    const tsl_cards *cards;
    const tsl_card_vertex *vertices[3];
    tsl_vec3 corners[3]; // pixels, and one over depth
    tsl_vec3 to_eye;
    int level; // of the atlas
} facet;

// How many lines a card has, and how many steps they take from one row to the next.
static tsl_vec2 count_lines(const tsl_cards *cards, const tsl_card *card, float coarseness) {
    const tsl_card_vertex *first = cards->vertices + card->first,
                          *middle = first + card->rows / 2 * (size_t)card->columns;
    if (card->is_cap && !card->form) return (tsl_vec2){0, 1}; // it is the skin's own colour
    float width = 0, length = 0, radius = coarseness * maxf(cards->cranium.radius, 0.01f);
    for (size_t k = 1; k < card->columns; k++)
        width += v3_distance(middle[k - 1].position, middle[k].position);
    for (size_t row = 1; row < card->rows; row++, first += card->columns)
        length +=
            v3_distance(first->position, first[card->columns].position) / (float)(card->rows - 1);
    return (tsl_vec2){floorf(clampf(width / (LINE_SPACING * radius), 4, MOST_LINES)),
                      floorf(clampf(length / (LINE_STEP * radius) + 0.5f, 1, MOST_CUTS))};
}

// A line is as wide as the hair that would give its strip of the card that alpha.
static void lay_line(const tsl_cards *cards, const tsl_card *card, tsl_vec2 counts, size_t line,
                     tsl_vec3 *positions, float *widths) {
    float last = (float)(card->columns - 1), u = ((float)line + 0.5f) / counts.x * last;
    const tsl_card_vertex *first = cards->vertices + card->first + (int)u;
    u -= (float)(int)u;
    int level = 0;
    while (cards->atlas->size >> level > 512) level++;
    for (size_t cuts = (size_t)counts.y, k = 0; k <= (card->rows - 1) * cuts; k++) {
        size_t row = TSL_MIN(k / cuts, card->rows - 2);
        const tsl_card_vertex *a = first + row * card->columns, *b = a + card->columns;
        float t = (float)(k - row * cuts) / counts.y;
        tsl_vec2 uv = {lerpf(lerpf(a->uv.x, b->uv.x, t), lerpf(a[1].uv.x, b[1].uv.x, t), u),
                       lerpf(lerpf(a->uv.y, b->uv.y, t), lerpf(a[1].uv.y, b[1].uv.y, t), u)};
        f4 color = tsl_atlas_texel(cards->atlas, TSL_SHEET_COLOR, level, uv),
           data = tsl_atlas_texel(cards->atlas, TSL_SHEET_DATA, level, uv);
        tsl_vec3 left = v3_lerp(a->position, b->position, t),
                 right = v3_lerp(a[1].position, b[1].position, t);
        positions[k] =
            v3_madd(v3_lerp(left, right, u), a->normal, (data[0] - 0.5f) * cards->atlas->depth);
        widths[k] = v3_distance(left, right) * last / counts.x * color[3] / (1 - 0.7f * color[3]);
    }
}

static tsl_strands *lines_of(tsl_scope *scope, const tsl_cards *cards, float coarseness) {
    tsl_list sizes = {0};
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++) {
        tsl_vec2 counts = count_lines(cards, card, coarseness);
        for (int line = 0; line < (int)counts.x; line++)
            TSL_PUSH(scope, &sizes, uint32_t, (card->rows - 1) * (uint32_t)counts.y + 1);
    }
    tsl_strands *lines = tsl_strands_new(scope, sizes.count, sizes.items, 2);
    float *widths =
        lines ? tsl_attribute_add(scope, lines, "width", TSL_PER_POINT, TSL_LENGTH, 1) : NULL;
    if (!widths) return NULL;
    lines->origin = cards->origin;
    for (size_t c = 0, i = 0; c < cards->count; c++) {
        tsl_vec2 counts = count_lines(cards, &cards->cards[c], coarseness);
        for (size_t line = 0; line < (size_t)counts.x; line++, lines->base[i++] = TSL_IDENTITY)
            lay_line(cards, &cards->cards[c], counts, line, lines->positions + lines->offsets[i],
                     widths + lines->offsets[i]);
    }
    return lines;
}

tsl_strands *tsl_card_lines(tsl_scope *scope, const tsl_cards *cards) {
    return lines_of(scope, cards, DRAFT_LINES);
}

size_t tsl_card_shadows(tsl_scope *scope, const tsl_scene *scene) {
    size_t count = 0;
    for (const tsl_cards *const *set = scene->options->cards; set && *set; set++) {
        const tsl_strands *lines = lines_of(scope, *set, scene->options->draft ? DRAFT_LINES : 1);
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
    own->to_eye = v3_unit(v3_sub(scene->eye, v3_add(own->vertices[0]->position, shift)), scene->up);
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

#define BLENDED(member) \
    v3_blend(own->vertices[0]->member, own->vertices[1]->member, own->vertices[2]->member, at)

// One card in one pixel. Each pixel has a list of them, from the front.
typedef struct fragment {
    uint32_t facet, next;
    tsl_vec2 at;
    float depth, alpha;
} fragment;

typedef struct drawing {
    tsl_scope *scope;
    const facet *facets;
    tsl_list fragments;
    uint32_t fronts[TILE * TILE];
    float hidden[TILE * TILE]; // the depth behind which nothing shows
} drawing;

TSL_INLINE void add_fragment(drawing *job, uint32_t index, int pixel, tsl_vec2 at, float depth) {
    const facet *own = &job->facets[index];
    const tsl_atlas *atlas = own->cards->atlas;
    tsl_vec2 uv = uv_at(own, at);
    float alpha = tsl_atlas_texel(atlas, TSL_SHEET_COLOR, own->level, uv)[3];
    if (alpha < FAINT) return;
    // Strands are round, so they cover more of a card that is seen at a slant.
    float facing = fabsf(v3_dot(BLENDED(normal), own->to_eye));
    alpha = 1 - vf_exp(vf_log(vf_all(maxf(1 - alpha, 1e-6f))) / maxf(facing, TSL_CARD_SLANT))[0];
    depth -= (tsl_atlas_texel(atlas, TSL_SHEET_DATA, own->level, uv)[0] - 0.5f) * atlas->depth;
    if (depth >= job->hidden[pixel]) return;
    fragment *made = tsl_list_add(job->scope, &job->fragments, 1, sizeof *made),
             *all = job->fragments.items;
    if (!made) return;
    uint32_t *link = &job->fronts[pixel];
    while (*link != TSL_NONE && all[*link].depth < depth) link = &all[*link].next;
    *made = (fragment){index, *link, at, depth, alpha}, *link = (uint32_t)(made - all);
    float through = 1;
    for (uint32_t i = job->fronts[pixel]; i != TSL_NONE && through > FAINT; i = all[i].next)
        if ((through *= 1 - all[i].alpha) <= FAINT) job->hidden[pixel] = all[i].depth;
}

TSL_INLINE tsl_card_surface surface_at(const facet *own, tsl_vec2 at) {
    f4 maps[TSL_SHEETS];
    for (tsl_atlas_sheet sheet = 0; sheet < TSL_SHEETS; sheet++)
        maps[sheet] = tsl_atlas_texel(own->cards->atlas, sheet, own->level, uv_at(own, at));
    tsl_vec3 normal = v3_unit(BLENDED(normal), v3(0, 1, 0));
    tsl_vec3 across = v3_unit(v3_reject(BLENDED(tangent), normal), v3(1, 0, 0)),
             up = v3_cross(normal, across);
    f4 bump = maps[TSL_SHEET_NORMAL] - 0.5f, flow = maps[TSL_SHEET_FLOW] - 0.5f,
       color = maps[TSL_SHEET_COLOR];
    color *= color * (0.3053f * color + 0.6822f) + 0.0125f; // sRGB to linear
    return (tsl_card_surface){
        v3_unit(v3_madd(v3_madd(v3_scale(normal, bump[2]), across, bump[0]), up, bump[1]), normal),
        v3_unit(v3_madd(v3_scale(up, flow[1]), across, flow[0]), up),
        v3_mul(BLENDED(color), v3(color[0], color[1], color[2])),
        maps[TSL_SHEET_DATA][2],
        maps[TSL_SHEET_DATA][3],
        maps[TSL_SHEET_FLOW][2]};
}

// The dome's shadows are soft, so they are read once for all the cards in a pixel.
TSL_INLINE f4 light_pixel(const tsl_scene *scene, const drawing *job, int x, int y, int pixel,
                          float *solid) {
    const fragment *all = job->fragments.items;
    uint32_t id = (uint32_t)(y * scene->width + x);
    tsl_shade shades[LIGHT_BANKS];
    f4 sum = {0, 0, 0, 1};
    for (uint32_t i = job->fronts[pixel]; i != TSL_NONE && sum[3] > FAINT; i = all[i].next) {
        const facet *own = &job->facets[all[i].facet];
        tsl_vec2 at = all[i].at;
        tsl_card_surface surface = surface_at(own, at);
        tsl_vec3 ray = v3_sub(
            v3_add(BLENDED(position), d3_between(scene->options->target, own->cards->origin)),
            scene->eye);
        tsl_vec3 to_eye = v3_unit(v3_scale(ray, -1), scene->up);
        tsl_card_fibre fibre = tsl_card_fibre_of(&surface, to_eye);
        tsl_vec3 point =
            v3_madd(v3_madd(scene->eye, ray, all[i].depth / v3_dot(ray, scene->forward)),
                    surface.normal, TSL_CARD_BIAS);
        // The four samples of a pixel look in different quarters of the shadows' texels.
        tsl_vec2 jitter = {(float)(x & 1) - tsl_random(27 + 2 * i, id),
                           (float)(y & 1) - tsl_random(28 + 2 * i, id)};
        f4 light = {0, 0, 0, -1};
        for (int bank = 0; bank < LIGHT_BANKS; bank++) {
            if (bank == 0 || sum[3] > 0.6f)
                shades[bank] = tsl_shade_card(&scene->banks[bank], point, jitter);
            light += tsl_light_card(&scene->banks[bank], shades[bank], &fibre);
        }
        sum += light * (all[i].alpha * sum[3]);
        if (sum[3] < 0.5f) *solid = minf(*solid, all[i].depth);
    }
    if (sum[3] <= FAINT) sum /= 1 - sum[3], sum[3] = 0;
    return sum;
}

TSL_KERNEL(tsl_draw_cards, tsl_scope *scope, const tsl_scene *scene, tsl_bins bins, size_t tile,
           tsl_canvas *canvas, tsl_card_layer **layer) {
    size_t count = bins.offsets[tile + 1] - bins.offsets[tile];
    drawing *job = count ? TSL_NEW(scope, drawing, 1) : NULL;
    if (!job || !(*layer = TSL_NEW(scope, tsl_card_layer, 1))) return;
    job->scope = scope, job->facets = (const facet *)bins.items + bins.offsets[tile];
    job->fragments = (tsl_list){0};
    for (int at = 0; at < TILE * TILE; at++)
        job->fronts[at] = TSL_NONE, (*layer)->depth[at] = job->hidden[at] = canvas->depth[at];
    for (uint32_t i = 0; i < count; i++) {
        const facet *own = &job->facets[i];
        float relief = 0.25f * own->cards->atlas->depth; // hair is seldom further from its card
        TSL_SCAN_TRIANGLE(own->corners[0], own->corners[1], own->corners[2], canvas->x, canvas->y,
                          canvas->x + TILE, canvas->y + TILE, {
                              int at = (y - canvas->y) * TILE + x - canvas->x;
                              if (z * (job->hidden[at] + relief) > 1)
                                  add_fragment(job, i, at, weights_at(own, x, y), 1 / z);
                          });
    }
    for (int at = 0; at < TILE * TILE; at++)
        (*layer)->light[at] = light_pixel(scene, job, canvas->x + at % TILE, canvas->y + at / TILE,
                                          at, &canvas->depth[at]);
}

void tsl_blend_cards(const tsl_card_layer *layer, tsl_canvas *canvas) {
    for (int at = 0; at < TILE * TILE; at++) {
        float through = canvas->light[at][3];
        canvas->light[at] += layer->light[at] * through;
        canvas->light[at][3] = through * layer->light[at][3], canvas->depth[at] = layer->depth[at];
    }
}
