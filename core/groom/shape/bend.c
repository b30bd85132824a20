// The verbs that turn segments and rebuild the strand from its root, so that lengths are kept.
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { SMOOTHING_PASSES = 2 };

// Rewrites the points as steps from the one before, and back.
TSL_INLINE void to_steps(tsl_tile *tile) {
    for (size_t k = tile->rows; k-- > 1;) tile->p[k] = vf3_sub(tile->p[k], tile->p[k - 1]);
}

TSL_INLINE void from_steps(tsl_tile *tile) {
    for (size_t k = 1; k < tile->rows; k++) tile->p[k] = vf3_add(tile->p[k], tile->p[k - 1]);
}

TSL_INLINE vf3 aimed(vf3 step, vf3 way) {
    return vf3_scale(vf3_unit(way, vf3_unit(step, vf3_zero())), vf3_length(step));
}

TSL_INLINE vf3 turned_about(vf3 a, vf3 axis, vf degrees) {
    vf half = degrees / 720;
    return vquat_rotate(
        vquat_unit((vquat){vf3_scale(axis, vf_sin_turns(half)), vf_cos_turns(half)}), a);
}

TSL_INLINE vf3 given_or_normal(const tsl_tile *tile, tsl_vec3 given) {
    return v3_dot(given, given) > 0 ? vf3_all(given)
                                    : vquat_z(tsl_tile_frames(tile, tile->hair->base));
}

// A running mean of the directions, out and back, whose reach does not depend on the point count.
TSL_KERNEL(tsl_smooth_tile, tsl_tile *tile, const void *user) {
    if (tile->rows < 3) return;
    vf3 *ways = (vf3 *)tile->spare;
    to_steps(tile);
    for (size_t k = 1; k < tile->rows; k++)
        ways[k] = vf3_unit(tile->p[k], k > 1 ? ways[k - 1] : vf3_zero());
    for (int pass = 0; pass < 2 * SMOOTHING_PASSES; pass++)
        for (size_t i = 2; i < tile->rows; i++) {
            size_t k = pass % 2 ? i : tile->rows - i, from = pass % 2 ? k - 1 : k + 1;
            vf reach = 0.25f * tsl_row(tile->in[0], k);
            vf share = reach / vf_at_least(reach + tile->arc[k] - tile->arc[k - 1], 1e-20f);
            ways[k] =
                vf3_lerp(ways[k], ways[from],
                         vf_keep(vi_less(vi_all((int)TSL_MAX(k, from) - 1), tile->last), share));
        }
    for (size_t k = 1; k < tile->rows; k++) tile->p[k] = aimed(tile->p[k], ways[k]);
    from_steps(tile);
}

TSL_KERNEL(tsl_straighten_tile, tsl_tile *tile, const void *user) {
    vf3 line = vf3_unit(vf3_sub(tile->p[tile->rows - 1], tile->p[0]), vf3_all(v3(0, 1, 0)));
    to_steps(tile);
    for (size_t k = 1; k < tile->rows; k++)
        tile->p[k] =
            aimed(tile->p[k], vf3_lerp(vf3_unit(tile->p[k], line), line, tsl_row(tile->in[0], k)));
    from_steps(tile);
}

TSL_KERNEL(tsl_roll_tile, tsl_tile *tile, const void *user) {
    vf length = tile->arc[tile->rows - 1],
       end = vf_at_least(vf_min(tsl_row(tile->in[1], 0), length), 1e-9f);
    tsl_walker walker = tsl_walker_start(tile);
    to_steps(tile);
    for (size_t k = 1; k < tile->rows; k++) {
        tsl_walker_turn(&walker, tile->p[k]);
        vf into = vf_at_least(1 - (length - (tile->arc[k - 1] + tile->arc[k]) / 2) / end, 0);
        tile->p[k] = turned_about(tile->p[k],
                                  vf3_unit(vf3_cross(walker.outward, walker.tangent), vf3_zero()),
                                  into * tsl_row(tile->in[0], 0));
    }
    from_steps(tile);
}

TSL_KERNEL(tsl_rotate_tile, tsl_tile *tile, const void *user) {
    vf3 axis = given_or_normal(tile, ((const tsl_rotate_options *)user)->axis);
    to_steps(tile);
    for (size_t k = 1; k < tile->rows; k++)
        tile->p[k] = turned_about(tile->p[k], axis, tsl_row(tile->in[0], k));
    from_steps(tile);
}

TSL_KERNEL(tsl_displace_tile, tsl_tile *tile, const void *user) {
    const tsl_displace_options *options = user;
    vf3 way = given_or_normal(tile, options->direction), before = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 own = tile->p[k], moved = vf3_madd(own, way, tsl_row(tile->in[0], k));
        tile->p[k] = options->keep_length
                         ? vf3_add(tile->p[k - 1],
                                   aimed(vf3_sub(own, before), vf3_sub(moved, tile->p[k - 1])))
                         : moved;
        before = own;
    }
}

TSL_KERNEL(tsl_restore_length_tile, tsl_tile *tile, const void *user) {
    vf3 *wanted = (vf3 *)tile->spare;
    tsl_tile_load(tile, &((const tsl_strands *)user)->positions->x, 3, tile->spare);
    to_steps(tile);
    for (size_t k = 1; k < tile->rows; k++)
        tile->p[k] = aimed(vf3_sub(wanted[k], wanted[k - 1]), tile->p[k]);
    from_steps(tile);
}

tsl_status tsl_smooth(tsl_context *context, const tsl_strands *hair,
                      const tsl_smooth_options *options, tsl_strands **out) {
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_smooth_tile),
                          NULL,
                          {{"size", options->size}},
                          options->mask,
                          .spare = 3,
                          .keeps_length = true};
    return tsl_tile_shape(context, hair, &pass, out);
}

tsl_status tsl_straighten(tsl_context *context, const tsl_strands *hair,
                          const tsl_straighten_options *options, tsl_strands **out) {
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_straighten_tile),
                          NULL,
                          {{"amount", options->amount}},
                          options->mask,
                          .ignores_arc = true,
                          .keeps_length = true};
    return tsl_tile_shape(context, hair, &pass, out);
}

tsl_status tsl_roll(tsl_context *context, const tsl_strands *hair, const tsl_roll_options *options,
                    tsl_strands **out) {
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_roll_tile),
                          NULL,
                          {{"angle", options->angle}, {"length", options->length}},
                          options->mask,
                          .keeps_length = true};
    return tsl_tile_shape(context, hair, &pass, out);
}

tsl_status tsl_rotate(tsl_context *context, const tsl_strands *hair,
                      const tsl_rotate_options *options, tsl_strands **out) {
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_rotate_tile),
                          options,
                          {{"angle", options->angle}},
                          options->mask,
                          .ignores_arc = true,
                          .keeps_length = true};
    return tsl_tile_shape(context, hair, &pass, out);
}

tsl_status tsl_displace(tsl_context *context, const tsl_strands *hair,
                        const tsl_displace_options *options, tsl_strands **out) {
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_displace_tile),
                          options,
                          {{"amount", options->amount}},
                          options->mask,
                          .ignores_arc = true,
                          .keeps_length = options->keep_length};
    return tsl_tile_shape(context, hair, &pass, out);
}

tsl_status tsl_restore_length(tsl_context *context, const tsl_strands *hair,
                              const tsl_restore_length_options *options, tsl_strands **out) {
    if (options->from->count != hair->count ||
        memcmp(options->from->offsets, hair->offsets, (hair->count + 1) * sizeof *hair->offsets) !=
            0)
        return tsl_fail(context, TSL_INVALID,
                        "'from' has other strands or points; give an earlier stage of this hair");
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_restore_length_tile), options->from,
                          .mask = options->mask, .spare = 3, .ignores_arc = true};
    return tsl_tile_shape(context, hair, &pass, out);
}
