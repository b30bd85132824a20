#include "geometry/points/neighbours.h"
#include "geometry/strands/tile.h"
#include "groom/shape/shape.h"

enum { NEIGHBOURS = 7 }; // the strand itself, and the ring around it

// The direction of a strand at a fraction of its points.
static tsl_vec3 direction_at(const tsl_strands *hair, size_t strand, float along) {
    size_t count = tsl_points_in(hair, strand), k = (size_t)(along * (float)(count - 1));
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    return k + 1 < count ? v3_unit(v3_sub(points[k + 1], points[k]), v3(0, 0, 0)) : v3(0, 0, 0);
}

TSL_KERNEL(tsl_relax_tile, tsl_tile *tile, const void *user) {
    const uint32_t *nearest = user;
    vf3 before = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 step = vf3_sub(tile->p[k], before), own = vf3_unit(step, vf3_zero()), mean = vf3_zero();
        for (int lane = 0; lane < LANES; lane++) {
            const uint32_t *others = nearest + (size_t)tile->strand[lane] * NEIGHBOURS;
            tsl_vec3 sum = {0};
            for (int n = 0; n < NEIGHBOURS && others[n] != TSL_NONE && (int)k <= tile->last[lane];
                 n++)
                sum = v3_add(sum, direction_at(tile->hair, others[n],
                                               ((float)k - 0.5f) / (float)tile->last[lane]));
            vf3_set(&mean, lane, sum);
        }
        before = tile->p[k];
        tile->p[k] =
            vf3_madd(tile->p[k - 1],
                     vf3_unit(vf3_lerp(own, vf3_unit(mean, own), tsl_row(tile->in[0], k)), own),
                     vf3_length(step));
    }
}

tsl_status tsl_relax(tsl_context *context, const tsl_strands *hair,
                     const tsl_relax_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_vec3 *roots = tsl_root_points(scope, tsl_at_rest(hair), tsl_at_rest(hair)->origin);
    TSL_TRY(context->status);
    tsl_sites sites = {hair->count, roots, tsl_attribute_data(hair, "region", TSL_PER_STRAND, 1)};
    tsl_tile_pass pass = {
        TSL_PICK(tsl_relax_tile),      tsl_find_neighbours(scope, sites, sites, NEIGHBOURS).source,
        {{"amount", options->amount}}, options->mask,
        .ignores_arc = true,           .keeps_length = true};
    return tsl_tile_shape(context, hair, &pass, out);
}
