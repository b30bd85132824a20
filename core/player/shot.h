// The hair of a .tousle file, put together from its tracks as docs/tousle-file.md lays them out.
// The public player and Tousle's own reader are both this.
#pragma once

#include "io/archive/archive.h"
#include "motion/deform/follow.h"

typedef struct tsl_shot_track {
    tsl_chunk chunk;       // of the rest pose; 0 if there is no track, or for a capsule or plane
    const void *rest;      // what that holds
    const double *samples; // a block, for all times or for each: chunks, or a collider's numbers
    int kind;              // of a collider
    const struct tsl_shells *shells;
} tsl_shot_track;

enum { TSL_VALUE_TRACK, TSL_GUIDES_TRACK, TSL_BODY_TRACK, TSL_OVERLAY_TRACK, TSL_COLLIDER_TRACKS };
enum { TSL_COLLIDER_NUMBERS = 7 }; // its `from`, `to` and `radius`

// What all frames share. It never changes, and serves any open copy of its file.
typedef struct tsl_shot {
    double fps, share; // the share that is still to be taken from each frame
    const double *times;
    size_t time_count, track_count;
    bool attached;
    tsl_following_options binding; // with no neighbours if the hair follows nothing
    tsl_follow_options follow;
    const tsl_following *following;
    const tsl_roots *roots;
    tsl_shot_track tracks[];
} tsl_shot;

// The manifest, checked, with only the tracks that the hair needs. NULL on failure.
tsl_shot *tsl_shot_parse(tsl_scope *scope, const char *manifest);

// Binds the hair to its guides and body. `groom` is the value's rest pose, or NULL to read it.
tsl_status tsl_shot_new(tsl_context *context, tsl_archive *archive, const tsl_strands *groom,
                        double share, tsl_shot **out);

typedef struct tsl_moment {
    size_t index;    // the last sample at or before a time...
    double fraction; // ...and how far that time is towards the next
} tsl_moment;

tsl_moment tsl_shot_moment(const tsl_shot *shot, double seconds);

// The hair at a moment, or for NULL, at rest.
tsl_status tsl_shot_hair(tsl_context *context, const tsl_shot *shot, tsl_archive *archive,
                         const tsl_moment *when, tsl_strands **out);
