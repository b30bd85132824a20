// Keeps sculpted strands out of the colliders, by laying each as a chain along its own new shape.
#include "motion/direct/sculpt_steps.h"

#include "geometry/strands/tile.h"
#include "motion/deform/chain.h"

typedef struct clearing {
    const tsl_strands *before;
    tsl_barriers barriers;
    float margin;
} clearing;

TSL_KERNEL(tsl_sculpt_clear_tile, tsl_tile *tile, const void *user) {
    const clearing *job = user;
    vf3 *p = tile->p, before = p[0];
    tsl_chain chain = tsl_chain_start(p[0], vquat_z(tsl_tile_frames(tile, tile->hair->base)));
    vi edited;
    for (int lane = 0; lane < LANES; lane++) {
        const tsl_vec3 *was = job->before->positions + tile->first[lane];
        size_t count = (size_t)tile->last[lane] + 1;
        edited[lane] =
            memcmp(was, tile->hair->positions + tile->first[lane], count * sizeof *was) ? -1 : 0;
        // A strand that passed through a wall already goes on doing so.
        if (edited[lane] && job->barriers.has_walls &&
            tsl_barriers_pierced(&job->barriers, was + 1, count - 1, v3(0, 0, 0)))
            chain.walled[lane] = 0;
    }
    vf arc = vf_all(0);
    for (size_t k = 1; vi_bits(edited) && k < tile->rows; k++) {
        vf3 edge = vf3_sub(p[k], before);
        vf length = vf3_length(edge);
        tsl_chain_aim(&chain, edge, length, p[k], edge, vf_all(job->margin), arc += length);
        chain.live &= edited;
        TSL_THIS_PATH(tsl_chains_clear)(&job->barriers, &chain, 1);
        tsl_chain_advance(&chain);
        before = p[k], p[k] = vf3_select(chain.tilted & edited, chain.at, before);
    }
}

const tsl_strands *tsl_sculpt_clear(tsl_scope *scope, const tsl_strands *before,
                                    const tsl_strands *after, const tsl_collider *const *colliders,
                                    float margin) {
    if (scope->context->status) return NULL;
    if (!tsl_collider_count(colliders) || after == before) return after;
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t k = 0; k < after->point_count; k++) box = box_add(box, after->positions[k]);
    tsl_vec3 room = v3_scale(v3(1, 1, 1), 0.5f * v3_largest(box_size(box)) + margin);
    box = (tsl_box){v3_sub(box.min, room), v3_add(box.max, room)};
    tsl_barrier_options placing = {colliders, before, after->origin, box, margin};
    clearing job = {before, tsl_barriers_new(scope, &placing), margin};
    tsl_strands *cleared = tsl_strands_edit(scope, after), read = *after;
    if (scope->context->status) return NULL;
    read.rest = NULL;
    tsl_tile_pass pass = {TSL_PICK(tsl_sculpt_clear_tile), &job, .ignores_arc = true};
    return tsl_tile_run(scope->context, &read, &pass, cleared->positions) ? NULL : cleared;
}
