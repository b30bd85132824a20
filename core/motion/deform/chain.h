// Lays strands from the root, one edge at a time, so that every edge keeps its length and ends
// outside the colliders. It needs no earlier frame. `follow` and `overlay` both lay hair this way.
//
// An edge starts as its caller would like it, and leans part of the way across to its target. If it
// then ends in a collider, it is tilted until it ends on the surface. Distance along the lock is
// let go: a hair that has had to go round something falls behind, and keeps its curl.
#pragma once

#include "geometry/collider/lattice.h"
#include "geometry/collider/placed.h"

// A collider as the hair's space sees it.
typedef struct tsl_barrier {
    tsl_placed placed; // of a mesh, this places the space of its body
    tsl_body body;
    // The last has the solids again, to a greater distance, if there are convex colliders too.
    tsl_lattice lattices[TSL_BODY_PARTS + 1];
    struct tsl_to_bricks {
        tsl_vec3 x, y, z, shift;
    } maps[TSL_BODY_PARTS + 1];
} tsl_barrier;

typedef struct tsl_barriers {
    size_t count;
    tsl_barrier *all; // in a pinch, each gives way to those after it
    bool has_walls;
} tsl_barriers;

typedef struct tsl_barrier_options {
    const tsl_collider *const *colliders; // NULL-terminated, or NULL
    const tsl_strands *hair;              // posed; for shells that the colliders lack
    tsl_dvec3 origin;
    tsl_box reach; // of the hair, from the origin
    float margin;  // the largest that will be asked for
} tsl_barrier_options;

// In a pinch, other kinds give way to meshes, and later colliders to earlier ones.
// The lattice of a deforming mesh moves with the first root of the hair, so that the scalp stands
// still in it. Check the context for failure.
tsl_barriers tsl_barriers_new(tsl_scope *scope, const tsl_barrier_options *options);

// Whether a line through these points ends on the other side of any walls.
bool tsl_barriers_pierced(const tsl_barriers *barriers, const tsl_vec3 *points, size_t count,
                          tsl_vec3 shift);

// Strands that are being laid, one to a lane. The chains of several are worked on in turn, because
// each edge has to wait for the one before.
enum { TSL_CHAINS = 32 / LANES };
typedef struct tsl_chain {
    vf3 at;     // the last point laid
    vf3 before; // the edge that led to it
    vf3 axis;   // along the lock; a unit vector
    vf3 guide;  // where its guide is, abreast of the edge's end
    vf3 step;   // the edge being laid...
    vf length, margin;
    vi live;            // ...in these lanes
    vi tilted;          // some edge so far has met a collider
    vi hugged;          // the last one was pressed onto a mesh by another collider
    vi walled;          // the lanes that walls stop
    vf room, next_room; // no wall is within these of `at` and of the edge's end
    vf3 lift;           // from the root off the skin; zero for later points
} tsl_chain;

TSL_INLINE tsl_chain tsl_chain_start(vf3 root, vf3 normal) {
    return (tsl_chain){root, .axis = normal, .walled = vi_all(-1),
                       .lift = vf3_times(normal, 2e-4f)};
}

// Metres along a hair in which it makes up most of its distance from its target.
#define TSL_CATCH_UP 0.02f

// Starts the next edge as `edge`. `along` is the lock's direction, of any length. `arc` is the
// distance from the root; the margin grows with it.
TSL_INLINE void tsl_chain_next(tsl_chain *chain, vf3 edge, vf length, vf3 along, vf margin,
                               vf arc) {
    along = vf3_madd(along, chain->axis, 0.05f * length + 1e-9f);
    chain->axis = vf3_scale(along, 1 / vf_sqrt(vf3_dot(along, along) + 1e-30f));
    chain->step = edge, chain->length = length, chain->live = vf_above(length, 0);
    chain->guide = chain->at;
    chain->margin = vf_min(margin, 0.1f * arc - 2e-4f);
}

// Leans the edge towards `target`, but never so far as to kink the hair or turn it back.
TSL_INLINE void tsl_chain_lean(tsl_chain *chain, vf3 target) {
    vf3 miss = vf3_reject(vf3_sub(vf3_sub(target, chain->at), chain->step), chain->axis);
    vf length = chain->length, share = vf_at_most(length * (1 / TSL_CATCH_UP), 0.8f);
    vf squared = vf3_dot(miss, miss), most = 0.7f * length;
    vi far = vf_less(most * most, share * share * squared);
    if (vi_bits(far)) share = vf_select(far, most / vf_sqrt(squared), share);
    vf3 step = vf3_madd(chain->step, miss, share);
    chain->step = vf3_scale(step, length / vf_sqrt(vf3_dot(step, step) + 1e-30f));
}

TSL_INLINE void tsl_chain_aim(tsl_chain *chain, vf3 edge, vf length, vf3 target, vf3 along,
                              vf margin, vf arc) {
    tsl_chain_next(chain, edge, length, along, margin, arc);
    tsl_chain_lean(chain, target);
}

// Tilts the edges of up to TSL_CHAINS chains out of the barriers.
TSL_KERNEL_DECLARE(tsl_chains_clear, const tsl_barriers *barriers, tsl_chain *chains, size_t count);

TSL_INLINE void tsl_chain_advance(tsl_chain *chain) {
    chain->at = vf3_add(chain->at, chain->step), chain->lift = vf3_zero();
    chain->before = vf3_select(chain->live, chain->step, chain->before);
}
