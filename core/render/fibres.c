// Drawing strands. Segments are binned into tiles and visited from the front. One that is already
// hidden costs a few reads; any other is shaded and cut into short pieces of a spline, which wait
// in a queue by depth, so that strands crossing at a slant still blend in the right order.
#include "geometry/strands/resample.h"
#include "render/scene.h"

#include <stdlib.h>

enum { BLOCK = 2048, SLABS = 2048, MOST_PIECES = 16, SQUARE = 4, SLABS_PER_CHECK = 16 };
enum { SQUARES = TILE / SQUARE, BATCH = 128 };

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

TSL_INLINE vf pair_of(vi x, vi y) { return (vf)(((vu)x & 0xffff) | (vu)y << 16); }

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
    wanted &= vi_less(left, right) & vi_less(top, bottom);
    vi from_x = vi_floor(vf_clamp(a.x, -1e5f, 1e5f)), from_y = vi_floor(vf_clamp(a.y, -1e5f, 1e5f));
    vf parts[4] = {(vf)((vu)VI_LANE + (uint32_t)point),
                   [2] = pair_of(vi_truncate(vf_keep(wanted, b.x - a.x)),
                                 vi_truncate(vf_keep(wanted, b.y - a.y))),
                   low.z};
    segment *segments = job->segments;
    for (vi x = left, y = top; vi_bits(wanted); wanted &= vi_less(y, bottom)) {
        // The lanes that have no more tiles go to one past the last.
        vi tile = vi_select(wanted, y * scene->columns + x, vi_all(scene->columns * scene->rows));
        segment spare;
        float *to[LANES];
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            size_t at = next[tile[lane]]++;
            to[lane] = (float *)(segments && wanted[lane] ? segments + at : &spare);
        }
        parts[1] = pair_of(from_x - x * TILE, from_y - y * TILE);
        if (segments) vf_store_across(to, 0, parts);
        vi within = vi_less(x + 1, right);
        x = vi_select(within, x + 1, left), y -= ~within;
    }
}

TSL_KERNEL_TASK(tsl_bin_strands) {
    const binning *job = user;
    const tsl_scene *scene = job->scene;
    const tsl_fibres *fibres = job->fibres;
    const tsl_strands *hair = fibres->hair;
    size_t *next =
        job->next + (job->first_block + begin / BLOCK) * (size_t)(scene->columns * scene->rows + 1);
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
    binning job = {scene, .next = TSL_ZEROED(scope, size_t, blocks * (tiles + 1))};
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
                size_t *next = &job.next[block * (tiles + 1) + tile], size = *next;
                *next = total, total += size;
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

// Pieces that wait for their light.
typedef struct batch {
    piece pieces[BATCH];
    struct lit_by {
        uint16_t dome, lamps; // the second is at the piece's start, and the next one at its end
    } lit_by[BATCH];
    tsl_strand_sample dome[BATCH], lamps[2 * BATCH];
    size_t count, dome_count, lamp_count;
} batch;

typedef struct drawing {
    const tsl_scene *scene;
    tsl_canvas *canvas;
    tsl_scope *scope;
    tsl_list pieces;
    uint32_t slabs[SLABS], free;
    // From one row of squares to another, a bit for each column in which hair may yet show.
    uint32_t open[SQUARES][SQUARES];
    float near, per_slab;
    batch unlit;
} drawing;

TSL_INLINE bool shows(const tsl_canvas *canvas, float x, float y, float depth) {
    int at = (int)clampf(y, 0, TILE - 1) * TILE + (int)clampf(x, 0, TILE - 1);
    return canvas->light[at][3] > OPAQUE && depth < canvas->depth[at];
}

TSL_INLINE bool square_shows(const tsl_canvas *canvas, int row, int column, float depth) {
    for (int k = 0; k < SQUARE * SQUARE; k++) {
        int at = (row * SQUARE + k / SQUARE) * TILE + column * SQUARE + k % SQUARE;
        if (canvas->light[at][3] > OPAQUE && depth < canvas->depth[at]) return true;
    }
    return false;
}

// Closes the squares in which nothing behind `depth` can show, and returns whether any are left.
TSL_INLINE bool close_squares(drawing *job, float depth) {
    for (int row = SQUARES; row--;) {
        uint32_t *open = job->open[row];
        for (uint32_t bits = open[row]; bits; bits &= bits - 1)
            if (!square_shows(job->canvas, row, __builtin_ctz(bits), depth))
                open[row] ^= bits & -bits;
        for (int last = row + 1; last < SQUARES; last++)
            open[last] = open[row] | job->open[row + 1][last];
    }
    return job->open[0][SQUARES - 1];
}

TSL_INLINE int square_at(int pixel) { return TSL_MIN(TSL_MAX(pixel, 0), TILE - 1) / SQUARE; }

TSL_INLINE bool meets_open_square(const drawing *job, const segment *own) {
    return job->open[square_at(own->y + TSL_MIN(own->dy, 0))]
                    [square_at(own->y + TSL_MAX(own->dy, 0))] &
           ((2U << square_at(own->x + TSL_MAX(own->dx, 0))) -
            (1U << square_at(own->x + TSL_MIN(own->dx, 0))));
}

TSL_INLINE bool may_show(const tsl_canvas *canvas, const segment *own) {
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

TSL_INLINE void light_batch(drawing *job, size_t slab) {
    batch *own = &job->unlit;
    tsl_light_strands(&job->scene->dome, own->dome, own->dome_count);
    tsl_light_strands(&job->scene->lamps, own->lamps, own->lamp_count);
    for (size_t i = 0; i < own->count; i++) {
        // The last lane takes away what the strand covers.
        f4 dome = own->dome[own->lit_by[i].dome].light + (f4){0, 0, 0, -1};
        for (int end = 0; end < 2; end++)
            own->pieces[i].light[end] = dome + own->lamps[own->lit_by[i].lamps + end].light;
        queue(job, own->pieces[i], slab);
    }
    own->count = own->dome_count = own->lamp_count = 0;
}

// All but its place on the segment.
TSL_INLINE tsl_strand_sample sample_of(const tsl_fibres *fibres, size_t strand, size_t point) {
    return (tsl_strand_sample){
        .id = fibres->hair->ids[strand],
        .clump_tilt =
            fibres->clumps ? TSL_CLUMP_TILT * (tsl_random(23, fibres->clumps[strand]) - 0.5f) : 0,
        .color = 0.5f * (f4_load(tsl_read(fibres->colors, strand, point)) +
                         f4_load(tsl_read(fibres->colors, strand, point + 1)))};
}

TSL_INLINE void place_sample(tsl_strand_sample *to, const tsl_strand_sample *like, tsl_vec3 point,
                             tsl_vec3 slope) {
    to->point = point, to->id = like->id, to->slope = slope, to->clump_tilt = like->clump_tilt;
    to->color = like->color;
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

    batch *unlit = &job->unlit;
    if (unlit->count + (size_t)count > BATCH) light_batch(job, slab);
    tsl_vec3 corner = v3((float)job->canvas->x, (float)job->canvas->y, 0);
    tsl_vec3 points[2] = {[1] = span.from};
    tsl_strand_sample sample = sample_of(fibres, strand, point);
    bool has_dome = false, has_start = false;
    piece next = {.ends[1] = v3_sub(tsl_project(scene, span.from), corner)};
    for (int i = 0; i < count; i++) {
        float ends[] = {(float)i / (float)count, (float)(i + 1) / (float)count};
        points[0] = points[1], points[1] = tsl_span_point(&span, ends[1]);
        tsl_vec3 a = next.ends[0] = next.ends[1];
        tsl_vec3 b = next.ends[1] = v3_sub(tsl_project(scene, points[1]), corner);
        next.width = scale / fibres->share *
                     lerpf(*tsl_read(fibres->widths, strand, point),
                           *tsl_read(fibres->widths, strand, point + 1), (ends[0] + ends[1]) / 2);
        float pad = 1 + next.width, depth = minf(a.z, b.z);
        bool wanted = maxf(a.x, b.x) > -pad && maxf(a.y, b.y) > -pad &&
                      minf(a.x, b.x) < TILE + pad && minf(a.y, b.y) < TILE + pad &&
                      (next.width > 1 || shows(job->canvas, a.x, a.y, depth) ||
                       shows(job->canvas, b.x, b.y, depth) ||
                       shows(job->canvas, (a.x + b.x) / 2, (a.y + b.y) / 2, depth));
        if (wanted && !has_dome)
            place_sample(&unlit->dome[unlit->dome_count++], &sample, tsl_span_point(&span, 0.5f),
                         span.step);
        for (int end = has_start; wanted && end < 2; end++)
            place_sample(&unlit->lamps[unlit->lamp_count++], &sample, points[end],
                         tsl_span_slope(&span, ends[end]));
        has_dome |= has_start = wanted;
        if (!wanted) continue;
        unlit->lit_by[unlit->count] =
            (struct lit_by){(uint16_t)(unlit->dome_count - 1), (uint16_t)(unlit->lamp_count - 2)};
        unlit->pieces[unlit->count++] = next;
    }
}

// Moves the segments that may show to `kept` and after, and returns where they end.
TSL_INLINE segment *cull(const drawing *job, segment *from, const segment *end, segment *kept) {
    segment *open = kept;
    for (; from < end; from++) {
        *open = *from;
        open += meets_open_square(job, from);
    }
    for (from = kept; from < open; from++)
        if (may_show(job->canvas, from)) prefetch(job->scene, from), *kept++ = *from;
    return kept;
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

    for (int row = 0; row < SQUARES; row++) job.open[row][row] = (1U << SQUARES) - 1;
    for (size_t slab = 0, ahead = 0; slab < SLABS && !context->status; slab++) {
        if (slab % SLABS_PER_CHECK == 0 &&
            !close_squares(&job, job.near + (float)slab / job.per_slab - 0.002f))
            break;
        // Thin slabs are cut several at a time, so that there is enough to fill the lanes.
        if (ahead == slab) {
            segment *kept = sorted;
            do
                kept =
                    cull(&job, sorted + (ahead ? ends[ahead - 1] : 0), sorted + ends[ahead], kept);
            while (++ahead % SLABS_PER_CHECK && kept - sorted < BATCH / 2);
            for (segment *own = sorted; own < kept; own++) cut_segment(&job, own, slab);
            light_batch(&job, slab);
        }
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
