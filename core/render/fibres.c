// Drawing strands. Segments are binned into tiles and visited from the front. One that is already
// hidden costs a few reads; any other is shaded and cut into short pieces of a spline, which wait
// in a queue by depth, so that strands crossing at a slant still blend in the right order.
#include "geometry/strands/resample.h"
#include "render/fibre_light.h"

#include <stdlib.h>

enum { BLOCK = 2048, SLABS = 2048, MOST_PIECES = 16, SQUARE = 4, SLABS_PER_CHECK = 16 };

static const float OPAQUE = 0.02f; // a pixel that lets less than this through is finished

typedef struct segment {
    uint32_t point;       // its first, counting through all the scene's hair
    int16_t x, y, dx, dy; // from the tile's corner
    float depth;          // of its nearer end
} segment;

typedef struct binning {
    const tsl_scene *scene;
    const tsl_fibres *fibres;
    size_t first_point, first_block;
    size_t *next;      // for each block, then each tile
    segment *segments; // NULL while counting
} binning;

TSL_INLINE vi tiles_at(vf pixels, int tiles) {
    return vi_truncate(vf_clamp(pixels * (1.f / TILE), 0, (float)tiles));
}

// Counts or files the segments that start at up to eight points, from `point`.
TSL_INLINE void bin_segments(const binning *job, size_t *next, vf3 a, vf3 b, vf widths,
                             size_t point, size_t count) {
    const tsl_scene *scene = job->scene;
    vf3 low = vf3_min(a, b), high = vf3_max(a, b);
    vf scale = scene->focal / low.z,
       extent = high.x - low.x + high.y - low.y + (high.z - low.z) * scale;
    // Room for the spline's bulge, and for the width.
    vf pad = 1 + 0.1f * extent + widths * scale / job->fibres->share;
    vi left = tiles_at(low.x - pad, scene->columns),
       right = tiles_at(high.x + pad + TILE, scene->columns);
    vi top = tiles_at(low.y - pad, scene->rows),
       bottom = tiles_at(high.y + pad + TILE, scene->rows);
    vi wanted = vi_less(VI_LANE, vi_all((int32_t)count)) & vf_above(low.z, scene->near) &
                vf_below(extent, 16000);
    vi dx = vi_truncate(b.x - a.x), dy = vi_truncate(b.y - a.y);
    vi from_x = vi_floor(vf_clamp(a.x, -1e5f, 1e5f)), from_y = vi_floor(vf_clamp(a.y, -1e5f, 1e5f));
    for (unsigned bits = vi_bits(wanted); bits; bits &= bits - 1)
        for (int k = __builtin_ctz(bits), y = top[k]; y < bottom[k]; y++)
            for (int x = left[k]; x < right[k]; x++) {
                size_t at = next[y * scene->columns + x]++;
                if (!job->segments) continue;
                job->segments[at] = (segment){(uint32_t)(point + (size_t)k),
                                              (int16_t)(from_x[k] - x * TILE),
                                              (int16_t)(from_y[k] - y * TILE),
                                              (int16_t)dx[k],
                                              (int16_t)dy[k],
                                              low.z[k]};
            }
}

TSL_KERNEL_TASK(tsl_bin_strands) {
    const binning *job = user;
    const tsl_scene *scene = job->scene;
    const tsl_fibres *fibres = job->fibres;
    const tsl_strands *hair = fibres->hair;
    size_t *next =
        job->next + (job->first_block + begin / BLOCK) * (size_t)(scene->columns * scene->rows);
    for (size_t i = begin; i < end; i++) {
        if (!tsl_in_share(hair, i, fibres->share, false)) continue;
        for (size_t k = hair->offsets[i], tip = hair->offsets[i + 1] - 1; k < tip; k += LANES) {
            vf3 ends[2];
            for (size_t side = 0; side < 2; side++)
                ends[side] = tsl_project_lanes(
                    scene,
                    vf3_add(tsl_vectors_at(hair->positions, tsl_lanes_from(k + side, tip + 1)),
                            vf3_all(fibres->shift)));
            const float *width = tsl_read(fibres->widths, i, k);
            bin_segments(job, next, ends[0], ends[1],
                         fibres->widths.per_point ? vf_load(width) : vf_all(*width),
                         job->first_point + k, tip - k);
        }
    }
}

tsl_bins tsl_bin_fibres(tsl_scope *scope, const tsl_scene *scene) {
    size_t tiles = (size_t)scene->columns * (size_t)scene->rows, blocks = 0;
    for (size_t i = 0; i < scene->fibre_count; i++)
        blocks += tsl_block_count(scene->fibres[i].hair->count, BLOCK);
    binning job = {scene, .next = TSL_ZEROED(scope, size_t, blocks * tiles)};
    size_t *offsets = TSL_ZEROED(scope, size_t, tiles + 1);
    for (int pass = 0; pass < 2 && !scope->context->status; pass++) {
        job.first_point = job.first_block = 0;
        for (job.fibres = scene->fibres; job.fibres < scene->fibres + scene->fibre_count;
             job.fibres++) {
            tsl_parallel(scope->context, job.fibres->hair->count, BLOCK, TSL_PICK(tsl_bin_strands),
                         &job);
            job.first_point += job.fibres->hair->point_count;
            job.first_block += tsl_block_count(job.fibres->hair->count, BLOCK);
        }
        for (size_t tile = 0, total = 0; !pass && tile < tiles; offsets[++tile] = total)
            for (size_t block = 0; block < blocks; block++) {
                size_t size = job.next[block * tiles + tile];
                job.next[block * tiles + tile] = total, total += size;
            }
        if (!pass) job.segments = TSL_NEW(scope, segment, offsets[tiles]);
    }
    return (tsl_bins){offsets, job.segments};
}

typedef struct piece {
    f4 light[2];
    tsl_vec3 ends[2]; // from the tile's corner
    float width;      // in pixels
    uint32_t next;    // in its slab, or among the free
} piece;

typedef struct drawing {
    const tsl_scene *scene;
    tsl_canvas *canvas;
    tsl_scope *scope;
    tsl_list pieces;
    uint32_t slabs[SLABS], free;
    uint32_t
        open[TILE / SQUARE]; // for each row of squares, a bit for those where hair may yet show
    float near, per_slab;
} drawing;

TSL_INLINE bool shows(const tsl_canvas *canvas, float x, float y, float depth) {
    int at = (int)clampf(y, 0, TILE - 1) * TILE + (int)clampf(x, 0, TILE - 1);
    return canvas->light[at][3] > OPAQUE && depth < canvas->depth[at];
}

// Closes the squares in which nothing behind `depth` can show, and returns whether any are left.
TSL_INLINE bool close_squares(drawing *job, float depth) {
    uint32_t any = 0;
    for (int row = 0; row < TILE / SQUARE; row++) {
        for (uint32_t bits = job->open[row]; bits; bits &= bits - 1) {
            int column = __builtin_ctz(bits), k = 0;
            for (; k < SQUARE * SQUARE; k++) {
                int at = (row * SQUARE + k / SQUARE) * TILE + column * SQUARE + k % SQUARE;
                if (job->canvas->light[at][3] > OPAQUE && depth < job->canvas->depth[at]) break;
            }
            if (k == SQUARE * SQUARE) job->open[row] &= ~(1U << column);
        }
        any |= job->open[row];
    }
    return any;
}

TSL_INLINE int square_at(int pixel) { return TSL_MIN(TSL_MAX(pixel, 0), TILE - 1) / SQUARE; }

TSL_INLINE bool may_show(const drawing *job, const segment *own) {
    const tsl_canvas *canvas = job->canvas;
    uint32_t open = 0;
    for (int row = square_at(own->y + TSL_MIN(own->dy, 0));
         row <= square_at(own->y + TSL_MAX(own->dy, 0)); row++)
        open |= job->open[row];
    open &= (2U << square_at(own->x + TSL_MAX(own->dx, 0))) -
            (1U << square_at(own->x + TSL_MIN(own->dx, 0)));
    if (!open) return false;
    int steps = 1 + TSL_MAX(abs(own->dx), abs(own->dy)) / 5;
    float dx = (float)own->dx / (float)steps, dy = (float)own->dy / (float)steps;
    for (int i = 0; i <= steps; i++)
        if (shows(canvas, own->x + 0.5f + dx * (float)i, own->y + 0.5f + dy * (float)i,
                  own->depth - 0.002f))
            return true;
    return false;
}

// A strand several pixels wide, such as a blade of grass. Pieces overlap a little, to close bends.
static void draw_wide_piece(tsl_canvas *canvas, const piece *own) {
    tsl_vec3 a = own->ends[0], step = v3_sub(own->ends[1], a);
    float length = maxf(sqrtf(step.x * step.x + step.y * step.y), 1e-6f), half = 0.5f * own->width;
    tsl_vec3 low = v3_min(a, own->ends[1]), high = v3_max(a, own->ends[1]);
    int right = (int)clampf(high.x + half + 1.5f, 0, TILE),
        bottom = (int)clampf(high.y + half + 1.5f, 0, TILE);
    for (int y = (int)clampf(low.y - half - 0.5f, 0, TILE); y < bottom; y++)
        for (int x = (int)clampf(low.x - half - 0.5f, 0, TILE); x < right; x++) {
            float dx = (float)x + 0.5f - a.x, dy = (float)y + 0.5f - a.y;
            float along = (dx * step.x + dy * step.y) / length, t = clampf(along / length, 0, 1);
            float covered = minf(half + 0.5f - fabsf(dx * step.y - dy * step.x) / length, 1);
            int at = y * TILE + x;
            if (covered <= 0 || fabsf(along - t * length) > 0.15f * half ||
                a.z + step.z * t >= canvas->depth[at])
                continue;
            canvas->light[at] += (own->light[0] + (own->light[1] - own->light[0]) * t) *
                                 (covered * canvas->light[at][3]);
        }
}

// Steps along the longer axis, covering each pixel across it by the area that the line has there.
TSL_INLINE void draw_piece(tsl_canvas *canvas, const piece *own) {
    tsl_vec3 a = own->ends[0], step = v3_sub(own->ends[1], a);
    bool steep = fabsf(step.y) > fabsf(step.x);
    float along = steep ? a.y : a.x, across = steep ? a.x : a.y, run = steep ? step.y : step.x;
    if (fabsf(run) < 1e-6f) return;
    float per_pixel = 1 / run, slope = (steep ? step.x : step.y) * per_pixel;
    float width = own->width * sqrtf(1 + slope * slope), half = 0.5f * maxf(width, 1),
          opacity = minf(width, 1);
    int last = (int)clampf(maxf(along, along + run) + 0.5f, 0, TILE);
    int major = steep ? TILE : 1, minor = steep ? 1 : TILE;
    for (int i = (int)clampf(minf(along, along + run) + 0.5f, 0, TILE); i < last; i++) {
        float offset = (float)i + 0.5f - along, t = offset * per_pixel;
        float low = maxf(across + offset * slope - half, 0),
              high = minf(across + offset * slope + half, TILE);
        f4 light = own->light[0] + (own->light[1] - own->light[0]) * t;
        for (int j = (int)minf(low, TILE); (float)j < high; j++) {
            int at = i * major + j * minor;
            if (a.z + step.z * t >= canvas->depth[at]) continue;
            float covered = opacity * (minf(high, (float)j + 1) - maxf(low, (float)j));
            canvas->light[at] += light * (covered * canvas->light[at][3]);
        }
    }
}

TSL_INLINE void queue(drawing *job, piece own, size_t slab_now) {
    float depth = 0.5f * (own.ends[0].z + own.ends[1].z);
    size_t slab = (size_t)clampf((depth - job->near) * job->per_slab, (float)slab_now, SLABS - 1);
    uint32_t at = job->free;
    if (at != TSL_NONE)
        job->free = ((piece *)job->pieces.items)[at].next;
    else if (tsl_list_add(job->scope, &job->pieces, 1, sizeof own))
        at = (uint32_t)job->pieces.count - 1;
    else
        return;
    own.next = job->slabs[slab];
    ((piece *)job->pieces.items)[job->slabs[slab] = at] = own;
}

static size_t strand_of(const tsl_strands *hair, size_t point) {
    if (hair->point_count == hair->count * hair->most_points)
        return (uint32_t)point / hair->most_points;
    size_t low = 0, high = hair->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(hair->offsets[middle] <= point ? &low : &high) = middle;
    }
    return low;
}

TSL_INLINE tsl_fibre fibre_at(const tsl_fibres *fibres, size_t strand, size_t point) {
    const float *a = tsl_read(fibres->colors, strand, point),
                *b = tsl_read(fibres->colors, strand, point + 1);
    uint32_t id = fibres->hair->ids[strand];
    tsl_vec3 color =
        v3_min(v3_max(v3_lerp(v3(a[0], a[1], a[2]), v3(b[0], b[1], b[2]), 0.5f), v3(0, 0, 0)),
               v3(1, 1, 1));
    float tilt = TSL_STRAND_TILT * (tsl_random(21, id) + tsl_random(22, id) - 1);
    if (fibres->clumps) tilt += TSL_CLUMP_TILT * (tsl_random(23, fibres->clumps[strand]) - 0.5f);
    float glint = tsl_random(24, id);
    return (tsl_fibre){v3(sqrtf(color.x), sqrtf(color.y), sqrtf(color.z)), tilt, TSL_GLINT(glint)};
}

// The hair that a segment belongs to. `*point` gets its first point there.
TSL_INLINE const tsl_fibres *fibres_of(const tsl_scene *scene, const segment *own, size_t *point) {
    const tsl_fibres *fibres = scene->fibres;
    for (*point = own->point; *point >= fibres->hair->point_count; fibres++)
        *point -= fibres->hair->point_count;
    return fibres;
}

TSL_INLINE void prefetch(const tsl_scene *scene, const segment *own) {
    size_t point;
    const tsl_fibres *fibres = fibres_of(scene, own, &point);
    size_t strand = (uint32_t)point / fibres->hair->most_points; // right if the strands are alike
    const void *places[] = {fibres->hair->positions + point - (point > 0),
                            fibres->hair->positions + point + 2,
                            fibres->hair->offsets + strand,
                            fibres->hair->ids + strand,
                            tsl_read(fibres->widths, strand, point),
                            tsl_read(fibres->colors, strand, point)};
    for (size_t i = 0; i < TSL_COUNT(places); i++) __builtin_prefetch(places[i]);
}

TSL_INLINE void cut_segment(drawing *job, const segment *own, size_t slab) {
    const tsl_scene *scene = job->scene;
    size_t point;
    const tsl_fibres *fibres = fibres_of(scene, own, &point);
    const tsl_strands *hair = fibres->hair;
    size_t strand = strand_of(hair, point), first = hair->offsets[strand];
    tsl_span span =
        tsl_spline_span(hair->positions + first, tsl_points_in(hair, strand), point - first);
    span.from = v3_add(span.from, fibres->shift);
    float scale = scene->focal / own->depth;
    int count = (int)clampf(v3_length(span.step) * scale / (scene->options->draft ? 16 : 6) + 0.75f,
                            1, MOST_PIECES);

    uint32_t id = hair->ids[strand];
    tsl_vec2 jitter = {tsl_random(25, id) - 0.5f, tsl_random(26, id) - 0.5f};
    tsl_vec3 middle = tsl_span_point(&span, 0.5f),
             corner = v3((float)job->canvas->x, (float)job->canvas->y, 0);
    tsl_vec3 to_eye = v3_unit(v3_sub(scene->eye, middle), scene->up),
             back = v3_unit(v3_scale(span.step, -1), scene->up);
    tsl_fibre fibre = fibre_at(fibres, strand, point);
    f4 dome = {0, 0, 0, -1}; // the last lane takes away what the strand covers
    bool has_dome = false, has_start = false;
    piece next = {.ends[1] = v3_sub(tsl_project(scene, span.from), corner)};
    for (int i = 0; i < count; i++) {
        float ends[] = {(float)i / (float)count, (float)(i + 1) / (float)count};
        tsl_vec3 a = next.ends[0] = next.ends[1];
        tsl_vec3 b = next.ends[1] =
            v3_sub(tsl_project(scene, tsl_span_point(&span, ends[1])), corner);
        next.light[0] = next.light[1];
        next.width = scale / fibres->share *
                     lerpf(*tsl_read(fibres->widths, strand, point),
                           *tsl_read(fibres->widths, strand, point + 1), (ends[0] + ends[1]) / 2);
        float pad = 1 + next.width, depth = minf(a.z, b.z);
        bool wanted = maxf(a.x, b.x) > -pad && maxf(a.y, b.y) > -pad &&
                      minf(a.x, b.x) < TILE + pad && minf(a.y, b.y) < TILE + pad &&
                      (next.width > 1 || shows(job->canvas, a.x, a.y, depth) ||
                       shows(job->canvas, b.x, b.y, depth) ||
                       shows(job->canvas, (a.x + b.x) / 2, (a.y + b.y) / 2, depth));
        for (int bank = 1; wanted && !has_dome && bank < LIGHT_BANKS; bank++)
            dome += tsl_light_fibre(&scene->lights[bank],
                                    tsl_shade_strand(&scene->lights[bank], middle, jitter), &fibre,
                                    back, to_eye);
        for (int end = has_start; wanted && end < 2; end++)
            next.light[end] =
                dome +
                tsl_light_fibre(
                    scene->lights,
                    tsl_shade_strand(scene->lights, tsl_span_point(&span, ends[end]), jitter),
                    &fibre, v3_unit(v3_scale(tsl_span_slope(&span, ends[end]), -1), back), to_eye);
        has_dome |= has_start = wanted;
        if (wanted) queue(job, next, slab);
    }
}

TSL_KERNEL(tsl_draw_fibres, tsl_context *context, const tsl_scene *scene, tsl_bins bins,
           size_t tile, tsl_canvas *canvas) {
    TSL_SCOPE(scope, context);
    const segment *segments = (const segment *)bins.items + bins.offsets[tile];
    size_t count = bins.offsets[tile + 1] - bins.offsets[tile];
    segment *sorted = count ? TSL_NEW(scope, segment, count) : NULL;
    if (!sorted) return;
    drawing job = {scene, canvas, scope, .free = TSL_NONE, .near = INFINITY};
    float far = 0;
    for (size_t i = 0; i < count; i++)
        job.near = minf(job.near, segments[i].depth), far = maxf(far, segments[i].depth);
    job.per_slab = (SLABS - 1) / (1.05f * (far - job.near) + 0.01f * job.near);
    uint32_t ends[SLABS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        ends[1 + (int)((segments[i].depth - job.near) * job.per_slab)]++;
    for (size_t slab = 0; slab < SLABS; slab++)
        ends[slab + 1] += ends[slab], job.slabs[slab] = TSL_NONE;
    for (size_t i = 0; i < count; i++)
        sorted[ends[(int)((segments[i].depth - job.near) * job.per_slab)]++] = segments[i];

    for (int row = 0; row < TILE / SQUARE; row++) job.open[row] = (1U << TILE / SQUARE) - 1;
    for (size_t slab = 0, at = 0; slab < SLABS && !context->status; slab++) {
        if (slab % SLABS_PER_CHECK == 0 &&
            !close_squares(&job, job.near + (float)slab / job.per_slab - 0.002f))
            break;
        size_t first = at, kept = at;
        for (; at < ends[slab]; at++)
            if (may_show(&job, &sorted[at]))
                prefetch(scene, &sorted[at]), sorted[kept++] = sorted[at];
        for (; first < kept; first++) cut_segment(&job, &sorted[first], slab);
        for (uint32_t index = job.slabs[slab]; index != TSL_NONE;) {
            piece *own = (piece *)job.pieces.items + index;
            if (own->width > 2)
                draw_wide_piece(canvas, own);
            else
                draw_piece(canvas, own);
            uint32_t next = own->next;
            own->next = job.free, job.free = index, index = next;
        }
    }
    for (f4 *light = canvas->light; light < canvas->light + TILE * TILE; light++)
        if ((*light)[3] <= 2 * OPAQUE) *light /= 1 - (*light)[3], (*light)[3] = 0;
}
