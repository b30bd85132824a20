// Dense hair that moves with its guides.
//
// Every guide is sampled at the same number of stations, each a place and a rotation since rest.
// A hair blends the stations of a few guides into a guide of its own, and each of its points keeps
// its offset from that one. Rotations are blended, not matrices, so curls keep their radius. That
// is skinning (follow.c), which stretches hair and lets it into the body. The default method takes
// those places only as targets, and lays each hair from its root as a chain (follow_chain.c).
#pragma once

#include "geometry/collider/collider.h"
#include "motion/deform/roots.h"

enum { TSL_MAX_FOLLOWED = 8 };

typedef struct tsl_station {
    tsl_vec3 position;
    float stretch; // since rest, as a share of its length there
    tsl_quat turn;
} tsl_station;

typedef struct tsl_influence {
    uint32_t guide;
    float weight; // a hair's weights fall from first to last, and add up to 1
} tsl_influence;

typedef struct tsl_guide_pair {
    uint32_t first, second;
} tsl_guide_pair;

typedef struct tsl_tether {
    tsl_vec3 offset; // at rest
    float station;   // from 0 to `stations - 1`
} tsl_tether;

// Plain arrays, so that a GPU can follow as well. With S the weighted sum of a hair's guides'
// stations, interpolated at `station`, a point is `S.position + rotate(unit(S.turn), offset)`.
typedef struct tsl_following {
    const tsl_strands *hair, *guides; // at rest
    size_t neighbours, stations;
    tsl_influence *influences; // `neighbours` for each hair
    tsl_tether *tethers;       // for each point
    tsl_station *rest;         // `stations` for each guide
    tsl_guide_pair *pairs;     // each first guide of a hair, with each of that hair's others
    uint32_t *paired;          // for each hair, which pair each of those others is in
    tsl_quat *frames;          // for each point of the guides, at rest
    // Hair that is bound for chains has these, and no `tethers` (follow_bundles.h).
    struct tsl_bundle *bundles;
    struct tsl_bundle_row *rows;
    float reach; // the furthest that a hair can get from its guides' roots
} tsl_following;

typedef enum tsl_follow_method { TSL_CHAIN, TSL_SKIN } tsl_follow_method;

typedef struct tsl_following_options {
    int method; // a tsl_follow_method
    size_t neighbours;
    bool along_skin;      // otherwise guides are chosen by straight distance
    const tsl_mesh *body; // the skin, at rest, of hair and guides that have no scalp; may be NULL
} tsl_following_options;

// Binds each hair to its nearest few guides, on its own side of the parting.
tsl_status tsl_following_new(tsl_context *context, const tsl_strands *hair,
                             const tsl_strands *guides, const tsl_following_options *options,
                             tsl_following **out);

// The stations of the guides in a pose, relative to `origin`; NULL on failure.
tsl_station *tsl_following_stations(tsl_scope *scope, const tsl_following *following,
                                    const tsl_strands *guides, tsl_dvec3 origin);

typedef struct tsl_follow_options {
    const tsl_roots *roots; // the hair's, with `body`; or NULL for roots that go with the guides
    const tsl_mesh *body;
    float split; // metres that a guide may stray from a hair's nearest and still count; 0 for any
    const tsl_collider *const *colliders; // NULL-terminated, or NULL; only chains stay out of them
    float margin;                         // metres, less near the root
} tsl_follow_options;

tsl_status tsl_follow(tsl_context *context, const tsl_following *following,
                      const tsl_strands *guides, const tsl_follow_options *options,
                      tsl_strands **out);

// What both methods work from in one frame.
typedef struct tsl_follow_frame {
    tsl_root_frames ride; // with no roots if they go with the guides
    const tsl_station *stations;
    const float *shares; // for each pair of guides, how much of its say the second keeps
    tsl_strands *posed;
} tsl_follow_frame;

// Fills the points of `frame->posed`.
tsl_status tsl_follow_chains(tsl_scope *scope, const tsl_following *following,
                             const tsl_strands *guides, const tsl_follow_options *options,
                             const tsl_follow_frame *frame);
