#include "geometry/strands/tile.h"

#include "base/lanes.h"
#include "base/sort.h"

// Strands are sorted by point count within a block, so that lanes waste little on mixed hair.
enum { BLOCK = 512 };

typedef struct run {
    const tsl_strands *hair;
    const tsl_tile_pass *pass;
    tsl_vec3 *positions;
    size_t terms;
    bool needs_arc;
} run;

// Returns the most points that any of the strands has.
static size_t order_block(const tsl_strands *hair, size_t begin, size_t end,
                          uint64_t order[2 * BLOCK]) {
    for (size_t i = begin; i < end; i++)
        order[i - begin] = tsl_keyed((uint32_t)tsl_points_in(hair, i), (uint32_t)i);
    tsl_sort_keyed(order, order + BLOCK, end - begin);
    return order[end - begin - 1] >> 32;
}

TSL_INLINE void choose(tsl_tile *tile, const uint64_t *order, size_t count) {
    tile->in_order = true;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint64_t entry = order[TSL_MIN(lane, count - 1)];
        tile->strand[lane] = (uint32_t)entry;
        tile->in_order &= tile->strand[lane] == tile->strand[0] + lane;
        tile->first[lane] = tile->hair->offsets[(uint32_t)entry];
        tile->rows = entry >> 32;
        tile->last[lane] = (int32_t)tile->rows - 1;
    }
}

// Consecutive strands that all have this many rows.
TSL_INLINE void choose_run(tsl_tile *tile, size_t first, size_t end, size_t rows) {
    const float *offsets = (const float *)tile->hair->offsets;
    vi strands = tsl_lanes_from(first, end);
    tile->in_order = first + LANES <= end, tile->rows = rows,
    tile->last = vi_all((int32_t)rows - 1);
    vf_store((float *)tile->strand, (vf)strands);
    vf_store((float *)tile->first,
             tile->in_order ? vf_load(offsets + first) : vf_gather(offsets, strands));
}

TSL_INLINE void load(tsl_tile *tile, bool needs_arc) {
    const tsl_strands *hair = tile->hair;
    tsl_tile_load(tile, &hair->positions->x, 3, (vf *)tile->p);
    if (hair->rest) tsl_tile_load(tile, &hair->rest->positions->x, 3, (vf *)tile->rest);
    vf arc = tile->arc[0] = vf_all(0);
    for (size_t k = 1; needs_arc && k < tile->rows; k++)
        tile->arc[k] = arc += vf3_length(vf3_sub(tile->rest[k], tile->rest[k - 1]));
}

// Fetches the points of a strand that comes soon, and the room for its results.
TSL_INLINE void prefetch(const run *job, size_t strand, size_t rows) {
    for (size_t first = job->hair->offsets[strand], k = first; k < first + rows; k += 5) {
        __builtin_prefetch(job->hair->positions + k, 0, 2);
        if (job->positions) __builtin_prefetch(job->positions + k, 1, 2);
    }
}

TSL_INLINE bool evaluate(tsl_context *context, const tsl_tile *tile, struct tsl_tile_input input,
                         vf **scratch, tsl_rows *out) {
    TSL_THIS_PATH(tsl_field_rows)(input.field, tile, *scratch, out);
    *scratch += input.field->terms * tile->rows;
    vi finite = vi_all(-1);
    for (size_t k = 0; k < (out->stride ? tile->rows : 1); k++) finite &= vf_finite(out->values[k]);
    unsigned bad = vi_bits(~finite);
    if (bad)
        tsl_fail(
            context, TSL_INVALID,
            "'%s' is not a finite number on strand %u; look for a division by zero in its field",
            input.option, tile->strand[__builtin_ctz(bad)] + 1);
    return !bad;
}

TSL_INLINE bool is_zero(const tsl_tile *tile, tsl_rows mask) {
    vi any = vi_all(0);
    for (size_t k = 0; k < (mask.stride ? tile->rows : 1); k++) any |= vf_above(mask.values[k], 0);
    return !vi_bits(any);
}

// Blending places cuts corners. This gives the segments their lengths back, from the first that
// the mask has blended.
TSL_INLINE void restore_lengths(tsl_tile *tile, tsl_rows mask, const vf3 *before) {
    vi none = vi_all(-1), whole = vi_all(-1);
    vf3 blended = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++) {
        none &= ~vf_above(tsl_row(mask, k), 0), whole &= ~vf_below(tsl_row(mask, k), 1);
        vf3 old = vf3_sub(before[k], before[k - 1]), step = vf3_sub(tile->p[k], blended);
        vf3 laid = vf3_madd(tile->p[k - 1], vf3_unit(step, vf3_unit(old, old)), vf3_length(old));
        blended = tile->p[k];
        tile->p[k] = vf3_select(none | whole, blended, laid);
    }
}

TSL_INLINE void run_masked(tsl_tile *tile, const tsl_tile_pass *pass, tsl_rows mask, vf3 *before) {
    if (is_zero(tile, mask)) return;
    memcpy(before, tile->p, tile->rows * sizeof *before);
    pass->kernel(tile, pass->job);
    for (size_t k = 0; k < tile->rows; k++) {
        vf weight = tsl_row(mask, k);
        vf3 blended =
            vf3_select(vf_below(weight, 1), vf3_lerp(before[k], tile->p[k], weight), tile->p[k]);
        tile->p[k] = vf3_select(vf_above(weight, 0), blended, before[k]);
    }
    if (pass->keeps_length) restore_lengths(tile, mask, before);
}

TSL_KERNEL_TASK(tsl_tile_block) {
    TSL_SCOPE(scope, context);
    const run *job = user;
    const tsl_tile_pass *pass = job->pass;
    uint64_t order[2 * BLOCK];
    const tsl_strands *hair = job->hair;
    bool even = pass->roots_only || hair->point_count == hair->count * hair->most_points;
    size_t rows = 1 + (!even              ? order_block(hair, begin, end, order)
                       : pass->roots_only ? 1
                                          : hair->most_points);
    vf *memory = TSL_NEW(scope, vf, rows * (10 + pass->spare + job->terms));
    if (!memory) return;
    tsl_tile tile = {
        .hair = hair, .p = (vf3 *)memory, .arc = memory + 9 * rows, .spare = memory + 10 * rows};
    tile.rest = hair->rest ? tile.p + rows : tile.p;
    bool masked = pass->mask && !tsl_field_is(pass->mask, 1);
    bool in_a_row = even && pass->fetches && !masked && job->positions;
    bool in_cache = hair->count <= BLOCK; // as a fused chunk is

    for (size_t at = begin, next = at + LANES; at < end; at = next, next += LANES) {
        if (even)
            choose_run(&tile, at, end, rows - 1);
        else
            choose(&tile, order + (at - begin), end - at);
        load(&tile, job->needs_arc);
        tile.next = tile.next_out = (const tsl_vec3 *)tile.arc;
        if (!in_cache && in_a_row && next + LANES <= hair->count) {
            tile.next = hair->positions + hair->offsets[next];
            tile.next_out = job->positions + hair->offsets[next];
            tsl_prefetch(hair->base + next, LANES * sizeof *hair->base);
        } else {
            for (size_t i = next; !in_cache && i < TSL_MIN(next + LANES, end); i++)
                prefetch(job, even ? i : (uint32_t)order[i - begin], tile.rows);
        }
        vf *scratch = tile.spare + pass->spare * rows;
        for (int i = 0; i < TSL_TILE_FIELDS && pass->in[i].field; i++)
            if (!evaluate(context, &tile, pass->in[i], &scratch, &tile.in[i])) return;
        tsl_rows mask;
        if (!masked)
            pass->kernel(&tile, pass->job);
        else if (evaluate(context, &tile, (struct tsl_tile_input){"mask", pass->mask}, &scratch,
                          &mask))
            run_masked(&tile, pass, mask, tile.p + 2 * rows);
        if (job->positions) tsl_tile_store(&tile, (vf *)tile.p, 3, &job->positions->x);
    }
}

tsl_status tsl_tile_run(tsl_context *context, const tsl_strands *hair, const tsl_tile_pass *pass,
                        tsl_vec3 *positions) {
    run job = {hair, pass, positions, .needs_arc = !pass->ignores_arc};
    for (int i = 0; i <= TSL_TILE_FIELDS; i++) {
        struct tsl_tile_input input =
            i < TSL_TILE_FIELDS ? pass->in[i] : (struct tsl_tile_input){"mask", pass->mask};
        if (!input.field) continue;
        TSL_TRY(tsl_field_check(context, input.field, input.option, hair));
        job.terms += input.field->terms;
        job.needs_arc |= tsl_field_reads_arc(input.field);
    }
    tsl_tile_pass whole = *pass; // a field of the strand's length reads more than its root
    whole.roots_only &= !job.needs_arc || !pass->ignores_arc;
    job.pass = &whole;
    // Guides are few, and take smaller blocks so that many threads have work.
    size_t block = hair->count > BLOCK && hair->count < 8 * BLOCK ? BLOCK / 8 : BLOCK;
    return tsl_parallel(context, hair->count, block,
                        pass->wide ? TSL_PICK_WIDE(tsl_tile_block) : TSL_PICK(tsl_tile_block),
                        &job);
}

tsl_status tsl_tile_shape(tsl_context *context, const tsl_strands *hair, const tsl_tile_pass *pass,
                          tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *shaped = tsl_strands_edit(scope, hair);
    if (shaped) tsl_tile_run(context, hair, pass, shaped->positions);
    return TSL_PUBLISH(context, out, shaped);
}
