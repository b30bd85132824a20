// Each point is drawn to the place on its centre strand that is as far from the root.
#include "geometry/strands/resample.h"
#include "geometry/strands/stretch.h"
#include "groom/shape/centres.h"
#include "groom/shape/walk.h"

typedef struct clumping {
    const tsl_strands *hair;
    tsl_centres centres;
    size_t stations;
    tsl_vec3 *table; // each centre, evenly spaced
    float *per_metre;
} clumping;

static void tabulate(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const clumping *job = user;
    float *arc = TSL_NEW(scope, float, job->hair->most_points);
    for (size_t i = begin; arc && i < end; i++) {
        size_t strand = job->centres.strands[i], count = tsl_points_in(job->hair, strand),
               cursor = 0;
        float step =
            tsl_strand_arcs(tsl_at_rest(job->hair), strand, arc) / (float)(job->stations - 1);
        job->per_metre[i] = step > 1e-12f ? 1 / step : 0;
        for (size_t k = 0; k < job->stations; k++)
            job->table[i * job->stations + k] =
                tsl_polyline_at(job->hair->positions + job->hair->offsets[strand], count,
                                tsl_index_at(arc, count, step * (float)k, &cursor));
    }
}

TSL_KERNEL(tsl_clump_tile, tsl_tile *tile, const void *user) {
    const clumping *job = user;
    vi centre = (vi)tsl_tile_indices(tile, job->centres.of_strand);
    vi first = centre * (int32_t)job->stations;
    vf per_metre = vf_gather(job->per_metre, centre);
    const float *from[LANES];
    vf near[4];
    for (int lane = 0; lane < LANES; lane++) from[lane] = &job->table[first[lane]].x;
    vf_load_across(from, 0, near);
    // The pull eases in over a few times the distance that it has to cover.
    vf gap = vf3_length(vf3_sub((vf3){near[0], near[1], near[2]}, tile->p[0]));
    vf per_ease = 1 / vf_at_least(vf_min(3 * gap, 0.5f * tile->arc[tile->rows - 1]), 1e-12f);
    for (size_t k = 1; k < tile->rows; k++) {
        tsl_tile_fetch(tile, k);
        vf index = tile->arc[k] * per_metre;
        vi whole = vi_truncate(vf_at_most(index, (float)job->stations - 2));
        vf3 target = tsl_points_between(job->table, first + whole, index - vf_from(whole));
        tile->p[k] = vf3_lerp(tile->p[k], target,
                              tsl_row(tile->in[0], k) * vf_smoothstep(tile->arc[k] * per_ease));
    }
}

tsl_status tsl_clump(tsl_context *context, const tsl_strands *hair,
                     const tsl_clump_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    clumping job = {hair, tsl_choose_centres(scope, hair, options), TSL_MAX(hair->most_points, 2)};
    job.table = TSL_NEW(scope, tsl_vec3, job.centres.count * job.stations);
    job.per_metre = TSL_NEW(scope, float, job.centres.count);
    TSL_TRY(tsl_parallel(context, job.centres.count, 512, tabulate, &job));
    tsl_strands *named = tsl_clone_value(scope, hair);
    uint32_t *clumps = tsl_attribute_add(scope, named, "clump", TSL_PER_STRAND, TSL_INDEX, 1);
    TSL_TRY(context->status);
    for (size_t i = 0; i < hair->count; i++)
        clumps[i] = hair->ids[job.centres.strands[job.centres.of_strand[i]]];
    named->clump_size = options->by ? INFINITY : job.centres.size;
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_clump_tile),
                          &job,
                          {{"amount", options->amount}},
                          options->mask,
                          .fetches = true};
    TSL_TRY(tsl_tile_shape(context, named, &pass, out));
    tsl_warn_of_stretch(context, hair, *out, 1.5f, "use smaller clumps, or lower 'amount'");
    return TSL_OK;
}
