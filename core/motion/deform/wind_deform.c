#include "motion/deform/wind_deform.h"

#include "geometry/strands/tile.h"
#include "motion/wind.h"

static const float LEANING_SPEED = 5; // metres a second

typedef struct blowing {
    const tsl_wind *winds;
    size_t count;
    double seconds;
    tsl_vec3 head;
} blowing;

// Edges turn about an axis taken from the strand as a whole, so curls sway and are not combed out.
TSL_KERNEL(tsl_wind_deform_tile, tsl_tile *tile, const void *user) {
    const blowing *job = user;
    vf3 before = tile->p[0];
    vf3 hang = vf3_unit(vf3_sub(tile->p[tile->rows - 1], before), vf3_all(v3(0, -1, 0)));
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 at = tile->p[k];
        vf3 wind = vf3_times(
            tsl_wind_at(job->winds, job->count, vf3_sub(at, vf3_all(job->head)), job->seconds),
            1 / LEANING_SPEED);
        vf free = vf_smoothstep(tile->arc[k] / (tsl_row(tile->in[1], k) + 1e-9f));
        vf3 lean = vf3_scale(vf3_cross(hang, wind), free * tsl_row(tile->in[0], k));
        // Half the angle's tangent, which levels off as the strand comes to lie along the wind.
        lean = vf3_scale(lean, 1 / (2.2f + vf3_length(lean)));
        vf3 edge = vquat_rotate(vquat_unit((vquat){lean, vf_all(1)}), vf3_sub(at, before));
        tile->p[k] = vf3_add(tile->p[k - 1], edge);
        before = at;
    }
}

tsl_status tsl_wind_deform(tsl_context *context, const tsl_strands *hair,
                           const tsl_wind_deform_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    blowing job = {.seconds = options->seconds,
                   .head = hair->count ? tsl_root(hair, 0) : v3(0, 0, 0)};
    job.winds = tsl_winds_from(scope, options->winds, &job.count);
    tsl_tile_pass pass = {TSL_PICK(tsl_wind_deform_tile),
                          &job,
                          {{"amount", options->amount}, {"hold", options->hold}},
                          options->mask,
                          .keeps_length = true};
    tsl_strands *blown = tsl_strands_edit(scope, hair);
    TSL_TRY(context->status);
    TSL_SET(blown->rest, tsl_at_rest(hair));
    tsl_tile_run(context, hair, &pass, blown->positions);
    return TSL_PUBLISH(context, out, blown);
}
