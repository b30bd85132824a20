#include "player/shot.h"

#include "geometry/collider/shells.h"
#include "geometry/strands/thin.h"
#include "io/samples.h"
#include "motion/deform/overlay.h"

#include <string.h>

// A time this near a sample's is that sample's, whatever rounding has done to it.
static const double SLACK = 1e-9;

// Each function of a reading gives a block of its scope, or NULL once the job has failed.
typedef struct reading {
    tsl_scope *scope;
    tsl_archive *archive;
    tsl_moment when;
} reading;

// The result of a kernel whose last argument is `&made`.
#define MAKE(from, kernel, ...)                                         \
    ({                                                                  \
        void *made = NULL;                                              \
        if (!(from)->scope->context->status)                            \
            kernel((from)->scope->context, __VA_ARGS__, (void *)&made); \
        tsl_hold((from)->scope, made);                                  \
    })

static const void *read_chunk(const reading *from, tsl_value_type type, tsl_chunk chunk) {
    return chunk ? MAKE(from, tsl_archive_get, from->archive, type, chunk) : NULL;
}

// Hair that has met one collider twice, such as a blend of two simulations, stays out of it once.
static bool is_repeated(const tsl_shot *shot, const tsl_shot_track *track) {
    size_t size = tsl_block_size(track->samples);
    for (const tsl_shot_track *other = shot->tracks + TSL_COLLIDER_TRACKS; other < track; other++)
        if (other->chunk == track->chunk && other->kind == track->kind &&
            tsl_block_size(other->samples) == size &&
            (!size || memcmp(other->samples, track->samples, size) == 0))
            return true;
    return false;
}

tsl_status tsl_shot_new(tsl_context *context, tsl_archive *archive, const tsl_strands *groom,
                        double share, tsl_shot **out) {
    TSL_SCOPE(scope, context);
    const reading *from = &(reading){scope, archive};
    tsl_shot *shot = tsl_shot_parse(scope, tsl_archive_manifest(archive));
    if (!shot) return context->status;
    tsl_shot_track *tracks = shot->tracks;
    if (!groom) groom = read_chunk(from, TSL_HAIR_VALUE, tracks[TSL_VALUE_TRACK].chunk);
    // Samples and overlays are of all the hairs. Otherwise only the share need ever be moved.
    bool whole = tracks[TSL_VALUE_TRACK].samples || tracks[TSL_OVERLAY_TRACK].chunk;
    shot->share = whole ? share : 1;
    groom = MAKE(from, tsl_strands_thin, groom, whole ? 1 : share);
    const tsl_strands *guides = read_chunk(from, TSL_HAIR_VALUE, tracks[TSL_GUIDES_TRACK].chunk);
    const tsl_mesh *body = read_chunk(from, TSL_MESH_VALUE, tracks[TSL_BODY_TRACK].chunk);
    TSL_SET(tracks[TSL_VALUE_TRACK].rest, groom);
    TSL_SET(tracks[TSL_GUIDES_TRACK].rest, guides);
    TSL_SET(tracks[TSL_BODY_TRACK].rest, body);
    shot->binding.body = body;
    if (body) shot->follow.roots = shot->roots = tsl_retain(MAKE(from, tsl_roots_new, groom, body));
    if (guides)
        TSL_SET(shot->following, MAKE(from, tsl_following_new, groom, guides, &shot->binding));
    for (tsl_shot_track *own = tracks + TSL_COLLIDER_TRACKS; own < tracks + shot->track_count;
         own++) {
        if (is_repeated(shot, own)) continue;
        TSL_SET(own->rest, read_chunk(from, TSL_MESH_VALUE, own->chunk));
        if (own->rest) TSL_SET(own->shells, MAKE(from, tsl_shells_new, own->rest, guides));
    }
    return TSL_PUBLISH(context, out, shot);
}

tsl_moment tsl_shot_moment(const tsl_shot *shot, double seconds) {
    size_t low = 0, high = shot->time_count;
    while (high > low + 1) {
        size_t middle = (low + high) / 2;
        *(shot->times[middle] <= seconds + SLACK ? &low : &high) = middle;
    }
    if (high == shot->time_count || seconds <= shot->times[low] + SLACK) return (tsl_moment){low};
    return (tsl_moment){low, (seconds - shot->times[low]) / (shot->times[high] - shot->times[low])};
}

// A track's samples on either side of the moment, each of `size` numbers. Returns the fraction.
static double bracket(const reading *from, const tsl_shot_track *track, size_t size,
                      const double *ends[2]) {
    bool varies = tsl_block_size(track->samples) > size * sizeof(double);
    double fraction = varies ? from->when.fraction : 0;
    ends[0] = track->samples + (varies ? from->when.index * size : 0);
    ends[1] = ends[0] + (fraction > 0 ? size : 0);
    return fraction;
}

static const void *play(const reading *from, const tsl_shot_track *track, tsl_value_type type) {
    if (!track->samples) return track->rest;
    const double *ends[2];
    double fraction = bracket(from, track, 1, ends);
    const void *a = read_chunk(from, type, (tsl_chunk)*ends[0]),
               *b = read_chunk(from, type, (tsl_chunk)*ends[1]);
    if (type == TSL_MESH_VALUE)
        return MAKE(from, tsl_mesh_between, a, b,
                    &(tsl_mesh_between_options){fraction, track->rest});
    return MAKE(from, tsl_strands_between, a, b, &(tsl_between_options){fraction, track->rest});
}

static const tsl_collider *collider(const reading *from, const tsl_shot_track *track) {
    tsl_collider shape = {track->kind, .rest = track->rest, .shells = track->shells};
    if (track->kind == TSL_MESH) {
        shape.mesh = play(from, track, TSL_MESH_VALUE);
    } else {
        const double *ends[2];
        double fraction = bracket(from, track, TSL_COLLIDER_NUMBERS, ends), n[TSL_COLLIDER_NUMBERS];
        for (size_t i = 0; i < TSL_COUNT(n); i++)
            n[i] = ends[0][i] + (ends[1][i] - ends[0][i]) * fraction;
        shape.from = (tsl_dvec3){n[0], n[1], n[2]}, shape.to = (tsl_dvec3){n[3], n[4], n[5]};
        shape.radius = (float)n[6];
    }
    return MAKE(from, tsl_collider_new, &shape);
}

static const tsl_strands *pose(const reading *from, const tsl_shot *shot) {
    const tsl_shot_track *tracks = shot->tracks;
    const tsl_mesh *body = play(from, tracks + TSL_BODY_TRACK, TSL_MESH_VALUE);
    if (shot->attached)
        return MAKE(from, tsl_attach_scaled, tracks[TSL_VALUE_TRACK].rest, shot->roots, body);
    if (!shot->following) return play(from, tracks + TSL_VALUE_TRACK, TSL_HAIR_VALUE);
    const tsl_collider **list = TSL_ZEROED(from->scope, const tsl_collider *, shot->track_count);
    for (size_t i = TSL_COLLIDER_TRACKS, count = 0; list && i < shot->track_count; i++)
        if (!is_repeated(shot, tracks + i)) list[count++] = collider(from, tracks + i);
    tsl_follow_options options = shot->follow;
    options.body = body, options.colliders = list;
    const tsl_strands *guides = play(from, tracks + TSL_GUIDES_TRACK, TSL_HAIR_VALUE);
    return MAKE(from, tsl_follow_scaled, shot->following, guides, &options);
}

static const tsl_strands *correct(const reading *from, const tsl_strands *hair, tsl_chunk chunk) {
    const tsl_overlay *overlay =
        tsl_chunk_read(from->scope, from->archive, chunk, (tsl_packing){0});
    if (!tsl_overlay_is_sound(overlay)) tsl_pack_malformed(from->scope->context, "an overlay");
    return MAKE(from, tsl_overlay_apply, hair, overlay);
}

tsl_status tsl_shot_hair(tsl_context *context, const tsl_shot *shot, tsl_archive *archive,
                         const tsl_moment *when, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_archive_age(archive);
    const reading *from = &(reading){scope, archive, when ? *when : (tsl_moment){0}};
    const tsl_strands *hair = when ? pose(from, shot) : shot->tracks[TSL_VALUE_TRACK].rest;
    const tsl_shot_track *overlays = shot->tracks + TSL_OVERLAY_TRACK;
    if (when && overlays->samples) { // one frame's corrections fade into the next's
        const double *ends[2];
        tsl_between_options mix = {bracket(from, overlays, 1, ends)};
        const tsl_strands *a = correct(from, hair, (tsl_chunk)*ends[0]),
                          *b = mix.fraction > 0 ? correct(from, hair, (tsl_chunk)*ends[1]) : NULL;
        hair = b ? MAKE(from, tsl_strands_between, a, b, &mix) : a;
    } else if (overlays->chunk) {
        hair = correct(from, hair, overlays->chunk);
    }
    return context->status ? context->status : tsl_strands_thin(context, hair, shot->share, out);
}
