// Moves dense hair with its guides. The stations are laid out by component, so one load takes eight
// in a row; those of a hair's guides are blended, and up to eight points pick theirs by a shuffle.
#include "motion/deform/follow.h"

#include "geometry/strands/frames.h"
#include "motion/deform/root_frames.h"

enum { AHEAD = 256 }; // points to fetch before they are needed

static const float TAUT = 0.005f;

typedef struct sampling {
    const tsl_following *following;
    const tsl_strands *guides;
    tsl_vec3 shift;
    tsl_quat *frames; // of the guides; they become turns since rest
    tsl_station *stations;
} sampling;

TSL_INLINE tsl_quat turn_since(tsl_quat now, tsl_quat rest, tsl_quat near) {
    tsl_quat turn = quat_mul(now, quat_inverse(rest));
    return quat_dot(turn, near) < 0 ? (tsl_quat){-turn.x, -turn.y, -turn.z, -turn.w} : turn;
}

// Of the edges on both sides of a point. A rod's own slight give, and rounding, count as none.
static float stretch_at(const tsl_vec3 *points, const tsl_vec3 *rest, size_t k, size_t last) {
    float now = 0, was = 0;
    for (size_t end = TSL_MAX(k, 1); end <= TSL_MIN(k + 1, last); end++)
        now += v3_distance(points[end - 1], points[end]),
            was += v3_distance(rest[end - 1], rest[end]);
    float stretch = was > 0 ? now / was - 1 : 0;
    return stretch - clampf(stretch, -TAUT, TAUT);
}

static void sample_guides(tsl_context *context, void *user, size_t begin, size_t end) {
    const sampling *job = user;
    const tsl_strands *guides = job->guides, *rest = job->following->guides;
    size_t stations = job->following->stations;
    tsl_quat first = turn_since(guides->base[0], rest->base[0], TSL_IDENTITY);
    for (size_t i = begin; i < end; i++) {
        size_t last = tsl_points_in(guides, i) - 1;
        const tsl_vec3 *points = guides->positions + guides->offsets[i];
        // Signs are chosen so that stations can be summed: alike at the roots, and smooth along.
        tsl_quat root = turn_since(guides->base[i], rest->base[i], first), before = root;
        tsl_quat *turns = job->frames + guides->offsets[i];
        for (size_t k = 0; k <= last; k++) {
            tsl_quat after =
                turn_since(turns[k], job->following->frames[guides->offsets[i] + k], before);
            turns[k] = k ? quat_unit(quat_accumulate(before, after, 1)) : root;
            before = after;
        }
        for (size_t s = 0; s < stations; s++) {
            size_t k = last == stations - 1 ? s : s * last / (stations - 1),
                   next = TSL_MIN(k + 1, last);
            float t = (float)(int)(s * last - k * (stations - 1)) / (float)(int)(stations - 1);
            job->stations[i * stations + s] = (tsl_station){
                v3_add(v3_lerp(points[k], points[next], t), job->shift),
                stretch_at(points, rest->positions + rest->offsets[i], t < 0.5f ? k : next, last),
                .turn = t > 0 ? quat_nlerp(turns[k], turns[next], t) : turns[k]};
        }
    }
}

tsl_station *tsl_following_stations(tsl_scope *scope, const tsl_following *following,
                                    const tsl_strands *guides, tsl_dvec3 origin) {
    if (tsl_same_points(scope->context, following->guides, guides, "the guide hair")) return NULL;
    sampling job = {following, guides, d3_between(origin, guides->origin),
                    tsl_frames_read_all(scope, guides),
                    TSL_NEW(scope, tsl_station, guides->count * following->stations)};
    return tsl_parallel(scope->context, guides->count, 128, sample_guides, &job) ? NULL
                                                                                 : job.stations;
}

enum { PARTS = 7 }; // of a station: its position, and its turn

typedef struct follower {
    const tsl_following *following;
    const float *now, *rest; // for each guide, a row of stations for each part
    const tsl_root_frames *ride;
    const float *shares; // for each pair of guides
    tsl_strands *posed;
} follower;

TSL_INLINE float *spread(tsl_scope *scope, const tsl_station *stations, size_t guides, size_t each,
                         size_t parts) {
    float *table = TSL_NEW(scope, float, guides *each *parts), *to = table;
    for (size_t i = 0; table && i < guides; i++, stations += each, to += parts * each)
        for (size_t s = 0; s < each; s++) {
            const tsl_station own = stations[s];
            const float values[PARTS] = {own.position.x, own.position.y, own.position.z, own.turn.x,
                                         own.turn.y,     own.turn.z,     own.turn.w};
#pragma GCC unroll 7
            for (size_t part = 0; part < parts; part++) to[part * each + s] = values[part];
        }
    return table;
}

// A hair's guides: where each one's rows start, and its weight.
typedef struct mix {
    const float *rows[TSL_MAX_FOLLOWED];
    float weight[TSL_MAX_FOLLOWED];
} mix;

// Up to eight points, on their way from their tethers to their places. The work is done in stages,
// each over many batches, because the whole is too long a chain for the processor to overlap.
typedef struct batch {
    vf part[PARTS]; // eight stations of the hair's own guide, and then each point's
    vf3 offset;
    vf along; // among those stations
    tsl_vec3 *to;
} batch;

TSL_INLINE void add_up(const mix *guides, size_t count, size_t first, size_t stations, size_t parts,
                       vf *out) {
#pragma GCC unroll 7
    for (size_t part = 0; part < parts; part++, first += stations) {
        vf sum = vf_load(guides->rows[0] + first) * guides->weight[0];
#pragma GCC unroll 4
        for (size_t n = 1; n < count; n++)
            sum += vf_load(guides->rows[n] + first) * guides->weight[n];
        out[part] = sum;
    }
}

TSL_INLINE void pick(vf along, size_t parts, vf *part) {
    // On a station, the next one may be another row's; it gets no share.
    vi below = vi_truncate(along), above = below + 1;
    vf share = along - vf_from(below);
#pragma GCC unroll 7
    for (size_t i = 0; i < parts; i++)
        part[i] = vf_lerp(vf_shuffle(part[i], below), vf_shuffle(part[i], above), share);
}

// For each pair of guides, the share of its say that the second keeps, as it strays from the first.
static float *weigh_pairs(tsl_scope *scope, const tsl_following *following,
                          const tsl_station *stations, float split) {
    size_t count = tsl_block_size(following->pairs) / sizeof(tsl_guide_pair);
    float *shares = TSL_NEW(scope, float, count);
    for (size_t i = 0; shares && i < count; i++) {
        tsl_guide_pair pair = following->pairs[i];
        size_t a = (pair.first + 1) * following->stations - 1,
               b = (pair.second + 1) * following->stations - 1;
        float strayed = v3_distance(stations[a].position, stations[b].position) -
                        v3_distance(following->rest[a].position, following->rest[b].position);
        shares[i] = split > 0 ? 1 - smoothstepf(0, 1, strayed * 1.5f / split - 0.5f) : 1;
    }
    return shares;
}

// Other weights than the bound ones move the hair's own guide at rest too: `change` makes up for
// it. Tethers past the strand's end belong to the next one, or are the block's slack.
TSL_INLINE batch *start_strand(const follower *job, size_t strand, size_t count, mix guides,
                               const mix *change, batch *restrict next) {
    const tsl_following *following = job->following;
    const tsl_tether *tethers = following->tethers;
    tsl_vec3 *out = job->posed->positions;
    size_t stations = following->stations, end = following->hair->offsets[strand + 1];
    for (size_t k = following->hair->offsets[strand]; k < end; next++) {
        tsl_prefetch(tethers + k + AHEAD, LANES * sizeof *tethers);
        vquat tether = tsl_quads_at(tethers + k, 4, VI_LANE);
        int32_t lowest = (int32_t)tethers[k].station;
        vf along = tether.w - (float)lowest, lost[3];
        next->offset = tether.v, next->along = along, next->to = out + k;
        add_up(&guides, count, (size_t)lowest, stations, PARTS, next->part);
        if (change) {
            add_up(change, count, (size_t)lowest, stations, 3, lost), pick(along, 3, lost);
            next->offset = vf3_add(tether.v, (vf3){lost[0], lost[1], lost[2]});
        }
        unsigned beyond = vi_bits(vf_above(along, LANES - 1));
        if (__builtin_expect_with_probability(!beyond, 1, 1.0)) // a branch, and no wait
            k += LANES;
        else
            k += (size_t)__builtin_ctz(beyond);
    }
    return next;
}

// Leaves the points in the first three parts.
TSL_INLINE void place(batch *first, const batch *end) {
    for (batch *own = first; own < end; own++) {
        tsl_prefetch(own->to + AHEAD, LANES * sizeof *own->to);
        pick(own->along, PARTS, own->part);
    }
    for (batch *own = first; own < end; own++) {
        vquat turn = {{own->part[3], own->part[4], own->part[5]}, own->part[6]};
        own->along = 2 / (vquat_dot(turn, turn) + 1e-12f);
    }
    for (batch *own = first; own < end; own++) {
        vf *part = own->part;
        vf3 axis = {part[3], part[4], part[5]}, once = vf3_cross(axis, own->offset);
        vf3 moved = vf3_madd(vf3_add((vf3){part[0], part[1], part[2]}, own->offset),
                             vf3_madd(vf3_cross(axis, once), once, part[6]), own->along);
        part[0] = moved.x, part[1] = moved.y, part[2] = moved.z;
    }
}

// The first few points ease from the body to the guides.
TSL_INLINE void ease_root(batch *first, const batch *end, tsl_vec3 root) {
    static const float fade[2 * LANES] = {1, 0.957f, 0.844f, 0.684f, 0.5f, 0.316f, 0.156f, 0.043f};
    vf3 gap = vf3_all(v3_sub(root, v3(first->part[0][0], first->part[1][0], first->part[2][0])));
    for (batch *own = first; own < end && own->to - first->to < LANES; own++) {
        vf share = vf_load(fade + (own->to - first->to));
        own->part[0] += gap.x * share, own->part[1] += gap.y * share, own->part[2] += gap.z * share;
    }
}

// Later batches overwrite a batch's spare points, and nothing is written from `limit` on.
TSL_INLINE void store_points(const batch *own, const tsl_vec3 *limit) {
    vf pairs[4];
    vf_transpose_halves(own->part[0], own->part[1], own->part[2], own->part[2], pairs);
    tsl_vec3 spare[LANES + 1], *to = own->to + LANES < limit ? own->to : spare;
#pragma GCC unroll 8
    for (int k = 0; k < LANES; k++) {
        f4 point = k < 4 ? vf_low(pairs[k & 3]) : vf_high(pairs[k & 3]);
        memcpy(to + k, &point, sizeof point);
    }
    if (to == spare) memcpy(own->to, spare, (size_t)(limit - own->to) * sizeof *spare);
}

// For hair with no body: the turn of its guides' roots.
TSL_INLINE tsl_quat root_turn(const mix *guides, size_t count, size_t stations) {
    float sum[4] = {0};
    for (size_t n = 0; n < count; n++)
        for (size_t k = 0; k < 4; k++)
            sum[k] += guides->rows[n][(3 + k) * stations] * guides->weight[n];
    return quat_unit((tsl_quat){sum[0], sum[1], sum[2], sum[3]});
}

TSL_INLINE void follow_eight(const follower *job, size_t first, size_t end, size_t count,
                             batch *batches) {
    const tsl_following *following = job->following;
    size_t stations = following->stations, lanes = TSL_MIN(end - first, (size_t)LANES);
    vi strands = tsl_lanes_from(first, end);
    tsl_placements roots = {vquat_all(TSL_IDENTITY)};
    if (job->ride) roots = tsl_root_frames_at(job->ride, following->hair, strands);
    batch *starts[LANES + 1] = {batches};
    for (size_t lane = 0; lane < LANES; lane++) {
        const tsl_influence *bound = following->influences + (size_t)strands[lane] * count;
        const uint32_t *pairs = following->paired + (size_t)strands[lane] * (count - 1);
        size_t soon = first + lane + 4 * (size_t)LANES;
        __builtin_prefetch(following->influences + soon * count);
        __builtin_prefetch(following->paired + soon * (count - 1));
        __builtin_prefetch(following->hair->base + soon);
        __builtin_prefetch(job->posed->base + soon, 1);
        if (job->ride) __builtin_prefetch(job->ride->roots->seats + soon);
        mix guides, change;
#pragma GCC unroll 4
        for (size_t n = 0; n < count; n++)
            guides.rows[n] = job->now + bound[n].guide * stations * PARTS,
            guides.weight[n] = bound[n].weight;
        if (!job->ride) vquat_set(&roots.turn, (int)lane, root_turn(&guides, count, stations));
        if (lane >= lanes) continue;
        float least = 1, total = bound[0].weight;
#pragma GCC unroll 4
        for (size_t n = 1; n < count; n++) least = minf(least, job->shares[pairs[n - 1]]);
        if (least == 1) {
            // Many hairs have only two or three guides with any say.
            size_t strand = first + lane;
            if (count != 4 || bound[3].weight > 0)
                starts[lane + 1] = start_strand(job, strand, count, guides, NULL, starts[lane]);
            else if (bound[2].weight > 0)
                starts[lane + 1] = start_strand(job, strand, 3, guides, NULL, starts[lane]);
            else
                starts[lane + 1] = start_strand(job, strand, 2, guides, NULL, starts[lane]);
            continue;
        }
#pragma GCC unroll 4
        for (size_t n = 1; n < count; n++) total += guides.weight[n] *= job->shares[pairs[n - 1]];
#pragma GCC unroll 4
        for (size_t n = 0; n < count; n++) {
            change.rows[n] = job->rest + bound[n].guide * stations * 3;
            change.weight[n] = bound[n].weight - (guides.weight[n] /= total);
        }
        starts[lane + 1] = start_strand(job, first + lane, count, guides, &change, starts[lane]);
    }
    place(batches, starts[lanes]);
    for (size_t lane = 0; job->ride && lane < lanes; lane++)
        ease_root(starts[lane], starts[lane + 1], vf3_lane(&roots.position, (int)lane));
    const tsl_vec3 *limit = job->posed->positions + following->hair->offsets[end];
    for (const batch *own = batches; own < starts[lanes]; own++) store_points(own, limit);
    tsl_turn_bases(following->hair, strands, roots.turn, job->posed->base);
}

TSL_KERNEL_TASK(tsl_follow_block) {
    TSL_SCOPE(scope, context);
    follower job = *(const follower *)user; // a copy that no store can alias
    size_t count = job.following->neighbours;
    batch *batches = TSL_NEW(scope, batch, (size_t)LANES * job.following->hair->most_points);
    for (size_t first = begin; batches && first < end; first += LANES) {
        if (count == 4)
            follow_eight(&job, first, end, 4, batches);
        else
            follow_eight(&job, first, end, count, batches);
    }
}

tsl_status tsl_follow(tsl_context *context, const tsl_following *following,
                      const tsl_strands *guides, const tsl_follow_options *options,
                      tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *hair = following->hair;
    tsl_root_frames ride = {.origin = guides->origin};
    if (options->roots) ride = tsl_roots_ride(scope, options->roots, hair, options->body);
    const tsl_station *stations = tsl_following_stations(scope, following, guides, ride.origin);
    tsl_follow_frame frame = {ride, stations,
                              weigh_pairs(scope, following, stations, options->split),
                              tsl_posed_new(scope, hair, ride.origin)};
    if (following->bundles) {
        TSL_TRY(tsl_follow_chains(scope, following, guides, options, &frame));
    } else {
        size_t each = following->stations;
        follower job = {following,
                        spread(scope, stations, guides->count, each, PARTS),
                        spread(scope, following->rest, guides->count, each, 3),
                        options->roots ? &ride : NULL,
                        frame.shares,
                        frame.posed};
        TSL_TRY(tsl_parallel(context, hair->count, 2048, TSL_PICK(tsl_follow_block), &job));
    }
    tsl_posed_finish(scope, frame.posed);
    return TSL_PUBLISH(context, out, frame.posed);
}
