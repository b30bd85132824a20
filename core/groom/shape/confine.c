// Walks each strand from its root. A segment that would end on the wrong side is tilted until it
// ends on the surface, and the segments after it lean back towards where they were.
#include "groom/shape/confine.h"

#include "geometry/collider/placed.h"
#include "geometry/strands/chase.h"
#include "geometry/strands/tile.h"

enum { TILTS = 4 };

typedef struct confining {
    tsl_placed collider;
    float side; // 1 for outside and -1 for inside
} confining;

// How far a point is on the right side of the surface, and which way that grows.
TSL_INLINE tsl_distances clearance(const confining *job, vf3 point, vf margin, vi wanted) {
    tsl_distances found = tsl_collider_distances(&job->collider, point, margin + 1e-3f, wanted);
    return (tsl_distances){vf_keep(wanted, found.distance * job->side - margin),
                           vf3_times(found.normal, job->side)};
}

TSL_KERNEL(tsl_confine_tile, tsl_tile *tile, const void *user) {
    const confining *job = user;
    vf3 *p = tile->p, before = p[0], aside = vquat_x(tsl_tile_frames(tile, tile->hair->base));
    vi moved = vi_all(0);
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 own = vf3_sub(p[k], before);
        vf length = vf3_length(own), amount = vf_clamp(tsl_row(tile->in[1], k), 0, 1);
        vf margin = vf_min(tsl_row(tile->in[0], k), 0.1f * tile->arc[k]);
        vf3 free = tsl_chase(p[k - 1], own, length, p[k], vf3_unit(own, aside)), step = free;
        vi wanted = vf_above(length, 0) & vf_above(amount, 0);
        for (int tilt = 0; tilt < TILTS && vi_bits(wanted); tilt++) {
            tsl_distances found = clearance(job, vf3_add(p[k - 1], step), margin, wanted);
            moved |= wanted = vf_below(found.distance, -1e-6f);
            vf rise = vf_max(vf_min(vf3_dot(step, found.normal) - found.distance, length), -length);
            vf3 level = vf3_unit(vf3_reject(step, found.normal),
                                 vf3_unit(vf3_reject(aside, found.normal), aside));
            step = vf3_select(wanted,
                              vf3_madd(vf3_scale(found.normal, rise), level,
                                       vf_sqrt(length * length - rise * rise)),
                              step);
        }
        step = vf3_scale(vf3_unit(vf3_lerp(free, step, amount), vf3_unit(step, aside)), length);
        before = p[k];
        p[k] = vf3_select(moved, vf3_add(p[k - 1], step), p[k]);
    }
}

tsl_status tsl_confine(tsl_context *context, const tsl_strands *hair,
                       const tsl_confine_options *options, tsl_strands **out) {
    const tsl_collider *shape = options->collider;
    if (shape->mesh) TSL_TRY(tsl_distance_prepare(context, shape->mesh));
    confining job = {tsl_collider_place(shape, hair->origin), options->inside ? -1 : 1};
    tsl_tile_pass pass = {
        TSL_PICK(tsl_confine_tile), &job, {{"margin", options->margin}, {"mask", options->mask}}};
    return tsl_tile_shape(context, hair, &pass, out);
}
