// Moves dense hair with its guides. The stations are laid out by component, so one load takes eight
// in a row; those of a hair's guides are blended, and up to eight points pick theirs by a shuffle.
#include "motion/follow.h"

#include "geometry/frames.h"
#include "motion/ride.h"

enum { AHEAD = 256 }; // points to fetch before they are needed

typedef struct sampling {
    const tsl_following *following;
    const tsl_strands *guides;
    tsl_vec3 shift;
    tsl_station *stations;
} sampling;

static tsl_quat turn_since(tsl_quat now, tsl_quat rest, tsl_quat near) {
    tsl_quat turn = quat_mul(now, quat_inverse(rest));
    return quat_dot(turn, near) < 0 ? (tsl_quat){-turn.x, -turn.y, -turn.z, -turn.w} : turn;
}

static void sample_guides(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const sampling *job = user;
    const tsl_strands *guides = job->guides, *rest = job->following->guides;
    size_t stations = job->following->stations;
    tsl_quat *turns = TSL_NEW(scope, tsl_quat, guides->most_points);
    tsl_quat first = turn_since(guides->base[0], rest->base[0], TSL_IDENTITY);
    for (size_t i = begin; turns && i < end; i++) {
        size_t last = tsl_points_in(guides, i) - 1;
        const tsl_vec3 *points = guides->positions + guides->offsets[i];
        // Signs are chosen so that stations can be summed: alike at the roots, and smooth along.
        tsl_quat root = turn_since(guides->base[i], rest->base[i], first), before = root;
        tsl_frames_read(guides, i, turns);
        for (size_t k = 0; k <= last; k++) {
            tsl_quat after =
                turn_since(turns[k], job->following->frames[guides->offsets[i] + k], before);
            turns[k] = k ? quat_unit(quat_accumulate(before, after, 1)) : root;
            before = after;
        }
        for (size_t s = 0; s < stations; s++) {
            size_t k = s * last / (stations - 1), next = TSL_MIN(k + 1, last);
            float t = (float)(s * last - k * (stations - 1)) / (float)(stations - 1);
            job->stations[i * stations + s] =
                (tsl_station){v3_add(v3_lerp(points[k], points[next], t), job->shift),
                              .turn = t > 0 ? quat_nlerp(turns[k], turns[next], t) : turns[k]};
        }
    }
}

tsl_station *tsl_following_stations(tsl_scope *scope, const tsl_following *following,
                                    const tsl_strands *guides, tsl_dvec3 origin) {
    if (tsl_same_points(scope->context, following->guides, guides, "the guide hair")) return NULL;
    sampling job = {following, guides, d3_between(origin, guides->origin),
                    TSL_NEW(scope, tsl_station, guides->count * following->stations)};
    return tsl_parallel(scope->context, guides->count, 128, sample_guides, &job) ? NULL
                                                                                 : job.stations;
}

enum { PARTS = 7 }; // of a station: its position, and its turn

typedef struct follower {
    const tsl_following *following;
    const tsl_vec3 *tips; // of each guide: now, and at rest
    const float *now[PARTS], *rest[3];
    const tsl_ride *ride;
    float split;
    tsl_strands *posed;
} follower;

static void spread(tsl_scope *scope, const tsl_station *stations, size_t count, size_t parts,
                   const float **out) {
    float *table = TSL_NEW(scope, float, count *parts);
    for (size_t part = 0; table && part < parts; part++) {
        out[part] = table + part * count;
        for (size_t i = 0; i < count; i++)
            table[part * count + i] = (&stations[i].position.x)[part + (part > 2)];
    }
}

// A hair's guides: where each one's stations start, and its weight.
typedef struct mix {
    size_t first[TSL_MAX_FOLLOWED];
    vf weight[TSL_MAX_FOLLOWED];
} mix;

// Eight points' places among the eight stations from `first`.
typedef struct window {
    size_t first;
    vi below, above;
    vf share;
} window;

TSL_INLINE vf sample(const float *part, const mix *guides, size_t count, const window *at) {
    part += at->first;
    vf sum = vf_load(part + guides->first[0]) * guides->weight[0];
#pragma GCC unroll 4
    for (size_t n = 1; n < count; n++) sum += vf_load(part + guides->first[n]) * guides->weight[n];
    return vf_lerp(vf_shuffle(sum, at->below), vf_shuffle(sum, at->above), at->share);
}

TSL_INLINE vf3 sample3(const float *const *parts, const mix *guides, size_t count,
                       const window *at) {
    return (vf3){sample(parts[0], guides, count, at), sample(parts[1], guides, count, at),
                 sample(parts[2], guides, count, at)};
}

// For eight hairs, the weights that are left once guides that have strayed from the first lose
// their say. Returns the lanes in which any has.
TSL_INLINE unsigned split(const follower *job, vi strands, size_t count, vf *weights) {
    const tsl_following *following = job->following;

    vf3 now = {0}, rest = {0};
    vf total = {0};
    vi any = vi_all(0);
    for (size_t n = 0; n < count; n++) {
        vquat influence = tsl_quads_at(following->influences + n, 2 * count, strands);
        vf3 own_now = tsl_quads_at(job->tips, 6, (vi)influence.v.x).v,
            own_rest = tsl_quads_at(job->tips + 1, 6, (vi)influence.v.x).v;
        if (!n) now = own_now, rest = own_rest;
        vf strayed = (vf3_length(vf3_sub(own_now, now)) - vf3_length(vf3_sub(own_rest, rest))) *
                         (1.5f / job->split) -
                     0.5f;
        any |= vf_above(strayed, 0);
        total += weights[n] = influence.v.y * (1 - vf_smoothstep(strayed));
    }
    for (size_t n = 0; n < count; n++) weights[n] /= total;
    return vi_bits(any);
}

TSL_INLINE vf3 turn_by(vquat q, vf3 a) {
    vf3 twice = vf3_scale(vf3_cross(q.v, a), 2 / (vquat_dot(q, q) + 1e-12f));
    return vf3_add(vf3_madd(a, twice, q.w), vf3_cross(q.v, twice));
}

// Writes all eight points, or as many as there is room for; later ones overwrite any that are
// spare.
TSL_INLINE void store_points(vf3 p, size_t room, tsl_vec3 *to) {
    vf pairs[4];
    vf_transpose_halves(p.x, p.y, p.z, p.z, pairs);
    if (room < LANES) {
        tsl_vec3 points[LANES + 1];
        for (int k = 0; k < LANES; k++) {
            f4 point = k < 4 ? vf_low(pairs[k]) : vf_high(pairs[k - 4]);
            memcpy(points + k, &point, sizeof point);
        }
        for (size_t k = 0; k < room; k++) to[k] = points[k];
        return;
    }
#pragma GCC unroll 8
    for (int k = 0; k < LANES; k++) {
        f4 point = k < 4 ? vf_low(pairs[k & 3]) : vf_high(pairs[k & 3]);
        memcpy(to + k, &point, k < LANES - 1 ? sizeof point : sizeof *to);
    }
}

// Other weights than the bound ones move the hair's own guide at rest too: `change` makes up for
// it. Tethers past the strand's end belong to the next one, or are the block's slack.
TSL_INLINE void lay_strand(const follower *job, size_t strand, size_t count, const mix *guides,
                           const mix *change, const tsl_vec3 *root) {
    const tsl_strands *hair = job->following->hair;
    size_t first = hair->offsets[strand], points = tsl_points_in(hair, strand);
    const tsl_tether *tethers = job->following->tethers + first;
    tsl_vec3 *out = job->posed->positions + first;
    vf3 gap = vf3_zero();
    for (size_t k = 0; k < points;) {
        tsl_prefetch(tethers + k + AHEAD, LANES * sizeof *tethers);
        tsl_prefetch(out + k + AHEAD, LANES * sizeof *out);
        vquat tether = tsl_quads_at(tethers + k, 4, VI_LANE);
        int32_t lowest = (int32_t)tethers[k].station;
        vf along = tether.w - (float)lowest;
        window at = {(size_t)lowest, vi_truncate(along)};
        at.share = along - vf_from(at.below);
        // On a station, the next one may be another guide's; it gets no share.
        at.above = at.below + 1;
        vf3 offset = tether.v;
        if (change) offset = vf3_add(offset, sample3(job->rest, change, count, &at));
        vquat turn = {sample3(job->now + 3, guides, count, &at),
                      sample(job->now[6], guides, count, &at)};
        vf3 p = vf3_add(turn_by(turn, offset), sample3(job->now, guides, count, &at));
        if (root && k < LANES) {
            static const float fade[2 * LANES] = {1,    0.957f, 0.844f, 0.684f,
                                                  0.5f, 0.316f, 0.156f, 0.043f};
            if (!k) gap = vf3_all(v3_sub(*root, v3(p.x[0], p.y[0], p.z[0])));
            p = vf3_madd(p, gap, vf_load(fade + k));
        }
        store_points(p, points - k, out + k);
        k += (size_t)__builtin_ctz(vi_bits(vf_above(along, LANES - 1)) | 1U << LANES);
    }
}

// For hair with no body: the turn of its guides' roots.
TSL_INLINE tsl_quat root_turn(const follower *job, const mix *guides, size_t count) {
    window at = {0};
    vquat turn = {sample3(job->now + 3, guides, count, &at),
                  sample(job->now[6], guides, count, &at)};
    return quat_unit(vquat_lane(&turn, 0));
}

TSL_INLINE void follow_eight(const follower *job, size_t first, size_t end, size_t count) {
    const tsl_following *following = job->following;
    vi strands = tsl_lanes_from(first, end);
    vf weights[TSL_MAX_FOLLOWED];
    unsigned parted = job->split > 0 ? split(job, strands, count, weights) : 0;
    tsl_placements roots = {vquat_all(TSL_IDENTITY)};
    if (job->ride) roots = tsl_ride_roots(job->ride, following->hair, strands);
    for (int lane = 0; lane < LANES; lane++) {
        size_t strand = TSL_MIN(first + (size_t)lane, end - 1);
        const tsl_influence *bound = following->influences + strand * count;
        tsl_vec3 root = vf3_lane(&roots.position, lane);
        mix guides;
#pragma GCC unroll 4
        for (size_t n = 0; n < count; n++)
            guides.first[n] = bound[n].guide * following->stations,
            guides.weight[n] = vf_all(bound[n].weight);
        if (!job->ride) vquat_set(&roots.turn, lane, root_turn(job, &guides, count));
        if (!(parted >> lane & 1)) {
            lay_strand(job, strand, count, &guides, NULL, job->ride ? &root : NULL);
            continue;
        }
        mix now, change;
        for (size_t n = 0; n < count; n++) {
            now.first[n] = change.first[n] = bound[n].guide * following->stations;
            now.weight[n] = vf_all(weights[n][lane]),
            change.weight[n] = bound[n].weight - now.weight[n];
        }
        lay_strand(job, strand, count, &now, &change, job->ride ? &root : NULL);
    }
    tsl_turn_bases(following->hair, strands, roots.turn, job->posed->base);
}

TSL_KERNEL_TASK(tsl_follow_block) {
    follower job = *(const follower *)user; // a copy that no store can alias
    size_t count = job.following->neighbours;
    for (size_t first = begin; first < end; first += LANES) {
        if (count == 4)
            follow_eight(&job, first, end, 4);
        else
            follow_eight(&job, first, end, count);
    }
}

tsl_status tsl_follow(tsl_context *context, const tsl_following *following,
                      const tsl_strands *guides, const tsl_follow_options *options,
                      tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *hair = following->hair;
    tsl_ride ride = {.origin = guides->origin};
    if (options->roots) ride = tsl_roots_ride(scope, options->roots, hair, options->body);
    const tsl_station *stations = tsl_following_stations(scope, following, guides, ride.origin);
    size_t each = following->stations;
    tsl_vec3 *tips = TSL_NEW(scope, tsl_vec3, 2 * guides->count);
    for (size_t i = 0; tips && i < 2 * guides->count; i++)
        tips[i] = (i % 2 ? following->rest : stations)[i / 2 * each + each - 1].position;
    follower job = {following, tips, .ride = options->roots ? &ride : NULL, .split = options->split,
                    .posed = tsl_posed_new(scope, hair, ride.origin)};
    spread(scope, stations, guides->count * each, PARTS, job.now);
    if (job.split > 0) spread(scope, following->rest, guides->count * each, 3, job.rest);
    TSL_TRY(tsl_parallel(context, hair->count, 2048, TSL_PICK(tsl_follow_block), &job));
    tsl_posed_finish(scope, job.posed);
    return TSL_PUBLISH(context, out, job.posed);
}
