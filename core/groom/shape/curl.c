#include "geometry/field/noise.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { RADIUS, PITCH, FLATTEN, TILT, REVERSAL, PHASE };

static const float FEWEST_POINTS = 5; // a turn, below which a spline through them is not round

typedef struct curling {
    const tsl_curl_options *options;
    const uint32_t *keys;
    _Atomic uint32_t
        *coarsest; // the bits of any strand's most turns a segment; they order as it does
} curling;

static void note_coarsest(_Atomic uint32_t *coarsest, float turns) {
    uint32_t bits, seen = atomic_load_explicit(coarsest, memory_order_relaxed);
    memcpy(&bits, &turns, sizeof bits);
    while (bits > seen && !atomic_compare_exchange_weak(coarsest, &seen, bits)) {
    }
}

TSL_INLINE vf turns_per_metre(vf pitch) { return pitch / vf_at_least(pitch * pitch, 1e-12f); }

TSL_KERNEL(tsl_curl_tile, tsl_tile *tile, const void *user) {
    const curling *job = user;
    const tsl_curl_options *options = job->options;
    bool reverses = !tsl_field_is(options->reversal, 0), tilts = !tsl_field_is(options->tilt, 0);
    vu key = tsl_tile_indices(tile, job->keys);
    vf turns = options->phase ? tsl_row(tile->in[PHASE], 0) / 360 : vf_random(options->seed, key);
    vf rate = turns_per_metre(tsl_row(tile->in[PITCH], 0)), wound = vf_all(0), total = wound;
    // Winding eases in over half a turn, or over the radius of a tight coil.
    vf per_ease = 1 / vf_at_least(vf_min(vf_max(0.5f * vf_abs(tsl_row(tile->in[PITCH], 0)),
                                                tsl_row(tile->in[RADIUS], 0)),
                                         0.5f * tile->arc[tile->rows - 1]),
                                  1e-12f);
    key = vu_mix(vu_mix(key) ^ options->seed);
    tsl_walker walker = tsl_walker_start(tile);
    vf3 before = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++) {
        tsl_tile_fetch(tile, k);
        vf3 centre = tile->p[k];
        tsl_walker_turn(&walker, vf3_sub(tile->p[TSL_MIN(k + 1, tile->rows - 1)], before));
        if (tile->in[PITCH].stride) rate = turns_per_metre(tsl_row(tile->in[PITCH], k));
        vf advance = (tile->arc[k] - tile->arc[k - 1]) * rate,
           radius = tsl_row(tile->in[RADIUS], k);
        total += vf_keep(vf_above(radius, 0), vf_abs(advance));
        if (reverses) {
            vf every = tsl_row(tile->in[REVERSAL], k);
            wound += vf_abs(advance) / vf_at_least(every, 0.1f);
            vf hand = vf_clamp(noise_on_line(2 * wound, key).x * 6 * vf_at_least(every, 1), -1, 1);
            advance *= vf_select(vf_above(every, 0), hand, vf_all(1));
        }
        turns += advance;
        radius *= vf_smoothstep(tile->arc[k] * per_ease);
        vf out = radius * vf_cos_turns(turns) * (1 - tsl_row(tile->in[FLATTEN], k));
        vf across = radius * vf_sin_turns(turns);
        if (tilts) {
            vf tilt = tsl_row(tile->in[TILT], k) / 360, c = vf_cos_turns(tilt),
               s = vf_sin_turns(tilt);
            vf tilted = out * c + across * s;
            across = across * c - out * s, out = tilted;
        }
        tile->p[k] = vf3_madd(vf3_madd(centre, walker.outward, out),
                              vf3_cross(walker.tangent, walker.outward), across);
        before = centre;
    }
    vf coarsest = total / vf_at_least(vf_from(tile->last), 1);
    if (vi_bits(vf_above(coarsest, 1 / FEWEST_POINTS)))
        note_coarsest(job->coarsest, -vf_least(-coarsest));
}

tsl_status tsl_curl(tsl_context *context, const tsl_strands *hair, const tsl_curl_options *options,
                    tsl_strands **out) {
    const uint32_t *clumps = tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1);
    _Atomic uint32_t coarsest = 0;
    curling job = {options, clumps ? clumps : hair->ids, &coarsest};
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_curl_tile),
                          &job,
                          {{"radius", options->radius},
                           {"pitch", options->pitch},
                           {"flatten", options->flatten},
                           {"tilt", options->tilt},
                           {"reversal", options->reversal},
                           {"phase", options->phase}},
                          options->mask,
                          .fetches = true};
    TSL_TRY(tsl_tile_shape(context, hair, &pass, out));
    float turns;
    memcpy(&turns, &(uint32_t){coarsest}, sizeof turns);
    if (turns > 1.01f / FEWEST_POINTS)
        tsl_warn(context,
                 "as few as %.1f points a turn will look angular; grow %.0f points or more, or "
                 "lengthen the pitch",
                 1 / turns, ceilf(turns * FEWEST_POINTS * (float)(hair->most_points - 1)) + 1);
    return TSL_OK;
}
