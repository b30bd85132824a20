// Places eight roots at a time on a pose of their body.
#pragma once

#include "motion/deform/roots.h"
#include "motion/lanes.h"

typedef struct tsl_placements {
    vquat turn;
    vf3 position;
} tsl_placements;

TSL_INLINE tsl_placements tsl_root_frames_at(const tsl_root_frames *ride, const tsl_strands *hair,
                                             vi strand) {
    if (!ride->vertices) {
        vi first = (vi)vf_gather((const float *)hair->offsets, strand);
        vquat turn = vquat_all(ride->turn);
        return (tsl_placements){turn, vquat_rotate(turn, tsl_vectors_at(hair->positions, first))};
    }
    enum { SEAT = sizeof(tsl_seat) / sizeof(float), PLACE = sizeof(tsl_placement) / sizeof(float) };
    vquat head = tsl_quads_at(ride->roots->seats, SEAT, strand),
          tail = tsl_quads_at(&ride->roots->seats->at.y, SEAT, strand);
    vi a = (vi)head.v.x, b = (vi)head.v.y, c = (vi)head.v.z;
    vf u = head.w, v = tail.v.x;
    const tsl_placement *at = ride->vertices;
    vquat first = tsl_quads_at(at, PLACE, a);
    vquat sum = vquat_mix(first, 1 - u - v, vquat_toward(tsl_quads_at(at, PLACE, b), first), u);
    vquat turn =
        vquat_unit(vquat_mix(sum, vf_all(1), vquat_toward(tsl_quads_at(at, PLACE, c), first), v));
    vf3 corner = tsl_quads_at(&at->position, PLACE, a).v;
    vf3 skin = vf3_madd(vf3_lerp(corner, tsl_quads_at(&at->position, PLACE, b).v, u),
                        vf3_sub(tsl_quads_at(&at->position, PLACE, c).v, corner), v);
    vf3 offset = {tail.v.y, tail.v.z, tail.w};
    return (tsl_placements){turn, vf3_add(skin, vquat_rotate(turn, offset))};
}

// Writes the posed base frames of these strands.
TSL_INLINE void tsl_turn_bases(const tsl_strands *hair, vi strand, vquat turn, tsl_quat *bases) {
    vquat base = vquat_mul(turn, tsl_bases_of(hair, (vu)strand));
    float *to[LANES];
    for (int lane = 0; lane < LANES; lane++) to[lane] = &bases[strand[lane]].x;
    vf_store_across(to, 0, (vf[]){base.v.x, base.v.y, base.v.z, base.w});
}
