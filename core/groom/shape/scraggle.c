#include "geometry/field/noise.h"
#include "geometry/field/turbulence.h"
#include "geometry/strands/stretch.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { AMOUNT, SIZE, LIFT };

typedef struct scraggling {
    const tsl_scraggle_options *options;
    const uint32_t *keys; // NULL for noise in space
} scraggling;

// These two fill the rows of `noise` past the root's, and perhaps one more.
TSL_INLINE void through_space(const tsl_tile *tile, const tsl_scraggle_options *options,
                              vf3 *noise) {
    vf per_metre[2] = {1 / tsl_row(tile->in[SIZE], 0), 1 / tsl_row(tile->in[SIZE], 0)};
    for (size_t k = 1; k < tile->rows; k += 2) {
        size_t next = TSL_MIN(k + 1, tile->rows - 1);
        tsl_tile_fetch(tile, k), tsl_tile_fetch(tile, next);
        if (tile->in[SIZE].stride)
            per_metre[0] = 1 / tsl_row(tile->in[SIZE], k),
            per_metre[1] = 1 / tsl_row(tile->in[SIZE], next);
        vf3 at[] = {vf3_scale(tile->rest[k], per_metre[0]),
                    vf3_scale(tile->rest[next], per_metre[1])};
        turbulence(at, options->seed, options->octaves, noise + k);
    }
}

TSL_INLINE void along_strands(const tsl_tile *tile, const scraggling *job, vf3 *noise) {
    vu key = vu_mix(vu_mix(tsl_tile_indices(tile, job->keys)) ^ job->options->seed);
    vf along = vf_random(7, key), per_metre = 1 / tsl_row(tile->in[SIZE], 0);
    for (size_t k = 1; k < tile->rows; k++) {
        tsl_tile_fetch(tile, k);
        if (tile->in[SIZE].stride) per_metre = 1 / tsl_row(tile->in[SIZE], k);
        vf at = along += (tile->arc[k] - tile->arc[k - 1]) * per_metre;
        vf3 sum = noise_on_line(at, key);
        float weight = 0.5f;
        for (uint32_t octave = 1; octave < (uint32_t)job->options->octaves; octave++, weight /= 2)
            sum =
                vf3_madd(sum, noise_on_line(at += at, key + octave * 0x632be5abU), vf_all(weight));
        noise[k] = sum;
    }
}

TSL_KERNEL(tsl_scraggle_tile, tsl_tile *tile, const void *user) {
    const scraggling *job = user;
    bool lifts = !tsl_field_is(job->options->lift, 0);
    vf3 *noise = (vf3 *)tile->spare;
    if (job->keys)
        along_strands(tile, job, noise);
    else
        through_space(tile, job->options, noise);
    vf per_ease =
        1 /
        vf_at_least(vf_min(tsl_row(tile->in[SIZE], 0), 0.5f * tile->arc[tile->rows - 1]), 1e-12f);
    tsl_walker walker = lifts ? tsl_walker_start(tile) : (tsl_walker){0};
    // Noise belongs to the rest pose, and turns with the root.
    const tsl_strands *hair = tile->hair;
    vquat turn = hair->rest ? vquat_mul(tsl_tile_frames(tile, hair->base),
                                        vquat_inverse(tsl_tile_frames(tile, hair->rest->base)))
                            : vquat_all(TSL_IDENTITY);
    // Scaled so that the largest displacements come to about the amount.
    float gain = (job->keys ? 1.4f : 1) / (2 - 2 / (float)(1 << job->options->octaves));
    vf3 before = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 offset = noise[k];
        if (hair->rest) offset = vquat_rotate(turn, offset);
        offset = vf3_scale(offset, tsl_row(tile->in[AMOUNT], k) * gain);
        if (lifts) {
            tsl_walker_turn(&walker, vf3_sub(tile->p[k], before));
            offset = vf3_madd(offset, walker.outward, tsl_row(tile->in[LIFT], k));
        }
        before = tile->p[k];
        tile->p[k] = vf3_madd(before, offset, vf_smoothstep(tile->arc[k] * per_ease));
    }
}

tsl_status tsl_scraggle(tsl_context *context, const tsl_strands *hair,
                        const tsl_scraggle_options *options, tsl_strands **out) {
    const uint32_t *clumps = tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1);
    if (options->per == TSL_EACH_CLUMP && !clumps)
        return tsl_fail(context, TSL_INVALID, "the hair has no clumps yet; call clump first");
    scraggling job = {options, options->per == TSL_EACH_PLACE   ? NULL
                               : options->per == TSL_EACH_CLUMP ? clumps
                                                                : hair->ids};
    tsl_tile_pass pass = {
        TSL_WIDE_PASS(tsl_scraggle_tile),
        &job,
        {{"amount", options->amount}, {"size", options->size}, {"lift", options->lift}},
        options->mask,
        .spare = 3,
        .fetches = true};
    TSL_TRY(tsl_tile_shape(context, hair, &pass, out));
    tsl_warn_of_stretch(context, hair, *out, 2.5f, "lower 'amount', or raise 'size'");
    return TSL_OK;
}
