// Follows by laying each hair as a chain (chain.h). Its targets are where skinning would put its
// points, and its edges are its own, turned as its guides have turned. So it keeps its length and
// its curl however the guides bend or part.
#include "motion/deform/follow.h"

#include "base/sort.h"
#include "geometry/strands/tile.h"
#include "motion/deform/chain.h"
#include "motion/deform/root_frames.h"

// Guides that turn opposite ways cancel. Below this squared length their mean turn fades the
// offsets and edges out, where normalising it would spin them.
static const float LEAST_TURN = 0.5f;

// Metres along a hair in which the swings of its curl average out.
static const float CURL_MEMORY = 0.1f;

typedef struct laying {
    const tsl_following *following;
    const tsl_follow_frame *frame;
    tsl_barriers barriers;
    const bool *piercing; // for each guide, or NULL if none passes through a wall
    float margin;
    bool stretches;
} laying;

enum { STATION = sizeof(tsl_station) / sizeof(float) };

// Hairs, one to a lane.
typedef struct group {
    tsl_tile tile;  // its `p` holds the points at rest, and then those laid
    vquat *tethers; // for each row
    float *lines;   // the stations of each hair's own guide, and then their changes
    vi changed;
    vf3 rest, centre; // of the row before: the point at rest, and its place on the line
    vquat turn;
    vf arc, stretch;
    vf3 target;
    vf3 opened; // how far the opening of its curl has moved the hair off its skinned place
} group;

// Floats from one hair's line to the next. The last station is followed by one that gets no share.
TSL_INLINE size_t line_size(const tsl_following *following) {
    return tsl_block_count((following->stations + 1) * STATION, LANES) * LANES;
}

TSL_INLINE void add_up(const tsl_station *all, size_t stations, const tsl_influence *bound,
                       const float *weights, size_t count, float *line) {
    const float *rows[TSL_MAX_FOLLOWED];
#pragma GCC unroll 4
    for (size_t n = 0; n < count; n++) rows[n] = &all[bound[n].guide * stations].position.x;
    for (size_t at = 0; at < stations * STATION; at += LANES) {
        vf sum = vf_load(rows[0] + at) * weights[0];
#pragma GCC unroll 4
        for (size_t n = 1; n < count; n++) sum += vf_load(rows[n] + at) * weights[n];
        vf_store(line + at, sum);
    }
    memset(line + stations * STATION, 0, sizeof *all);
}

// Other weights than the bound ones move the hair's own guide at rest too: `change` makes up for
// it. Returns whether it is other than zero.
TSL_INLINE bool blend_guides(const laying *job, size_t strand, size_t count, float *line,
                             float *change) {
    const tsl_following *following = job->following;
    const tsl_influence *bound = following->influences + strand * count;
    const uint32_t *pairs = following->paired + strand * (count - 1);
    float weights[TSL_MAX_FOLLOWED] = {bound[0].weight}, total = bound[0].weight;
    bool changed = false;
#pragma GCC unroll 4
    for (size_t n = 1; n < count; n++) {
        total += weights[n] = bound[n].weight * job->frame->shares[pairs[n - 1]];
        changed |= weights[n] < bound[n].weight;
    }
#pragma GCC unroll 4
    for (size_t n = 0; changed && n < count; n++) weights[n] /= total;
    add_up(job->frame->stations, following->stations, bound, weights, count, line);
    if (!changed) return false;
#pragma GCC unroll 4
    for (size_t n = 0; n < count; n++) weights[n] = bound[n].weight - weights[n];
    add_up(following->rest, following->stations, bound, weights, count, change);
    return true;
}

// Four floats of each lane's station, between the one at `from` and the next.
TSL_INLINE vquat pick(const float *const from[LANES], size_t at, vf share) {
    vf near[4], far[4];
    vf_load_across(from, at, near), vf_load_across(from, at + STATION, far);
    return (vquat){{vf_lerp(near[0], far[0], share), vf_lerp(near[1], far[1], share),
                    vf_lerp(near[2], far[2], share)},
                   vf_lerp(near[3], far[3], share)};
}

// `*kept` is the share of its length that the vector keeps.
TSL_INLINE vf3 turned(vquat turn, vf3 vector, vf *kept) {
    vf squared = vquat_dot(turn, turn), over = 1 / vf_at_least(squared, LEAST_TURN);
    vf3 once = vf3_cross(turn.v, vector);
    *kept = squared * over;
    return vf3_madd(vf3_scale(vector, *kept), vf3_madd(vf3_cross(turn.v, once), once, turn.w),
                    over + over);
}

// A curl on a guide that has stretched opens: it advances further and swings less, as a helix of
// the same fibre does. The bounds leave hair that is nearly straight alone.
TSL_INLINE void open_curl(tsl_chain *chain, vf stretch, vf3 *opened) {
    vf ratio = vf_clamp(1 + stretch, 0.3f, 4), along = vf3_dot(chain->step, chain->axis);
    vf whole = chain->length * chain->length, wanted = along * ratio,
       bound = 1 / (ratio * ratio * ratio);
    vf swing = vf_sqrt(vf_at_least(whole - wanted * wanted, 0) /
                       vf_at_least(whole - along * along, 1e-20f));
    swing = vf_min(vf_max(swing, vf_at_most(bound, 1)), vf_at_least(bound, 1));
    vf3 across = vf3_msub(chain->step, chain->axis, along);
    vf3 step = vf3_madd(vf3_scale(across, swing), chain->axis, wanted);
    *opened = vf3_madd(vf3_scale(*opened, vf_at_least(1 - chain->length * (1 / CURL_MEMORY), 0)),
                       across, swing - 1);
    chain->step = vf3_scale(step, chain->length / vf_sqrt(vf3_dot(step, step) + 1e-30f));
}

TSL_INLINE vf3 target_of(const group *own, size_t stride, size_t k, vquat station[2]) {
    vquat tether = own->tethers[k];
    vi whole = vi_truncate(tether.w), at = STATION * whole + VI_LANE * (int32_t)stride;
    vf share = tether.w - vf_from(whole);
    const float *from[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) from[lane] = own->lines + (uint32_t)at[lane];
    station[0] = pick(from, 0, share), station[1] = pick(from, 4, share);
    if (vi_bits(own->changed))
        tether.v = vf3_select(own->changed, vf3_add(tether.v, pick(from, LANES * stride, share).v),
                              tether.v);
    vf kept;
    return vf3_add(station->v, turned(station[1], tether.v, &kept));
}

// All of an edge that does not wait for the one before.
TSL_INLINE void prepare(const laying *job, group *own, size_t k, tsl_chain *chain) {
    vquat station[2];
    vf3 target = target_of(own, line_size(job->following), k, station);
    if (job->stretches) target = vf3_add(target, own->opened);
    vf3 edge = vf3_sub(own->tile.p[k], own->rest);
    vf length = vf3_length(edge), kept;
    edge = turned(vquat_mix(own->turn, vf_all(0.5f), station[1], vf_all(0.5f)), edge, &kept);
    edge = vf3_madd(edge, chain->axis, (1 - kept) * length);
    tsl_chain_next(chain, edge, length, vf3_sub(station->v, own->centre), vf_all(job->margin),
                   own->arc += length);
    chain->guide = station->v, own->target = target, own->stretch = station->w;
    own->rest = own->tile.p[k], own->centre = station->v, own->turn = station[1];
}

// Hairs are taken in an order of their own, so each one's memory is asked for while others are
// laid.
TSL_INLINE void fetch(const laying *job, size_t at, size_t end) {
    const tsl_following *following = job->following;
    size_t strand = following->order[at];
    __builtin_prefetch(following->hair->offsets + following->order[TSL_MIN(at + LANES, end - 1)]);
    size_t first = following->hair->offsets[strand], count = tsl_points_in(following->hair, strand);
    tsl_prefetch(following->tethers + first, count * sizeof(tsl_tether));
    tsl_prefetch(following->hair->positions + first, count * sizeof(tsl_vec3));
    tsl_prefetch(job->frame->posed->positions + first, count * sizeof(tsl_vec3));
    __builtin_prefetch(following->influences + strand * following->neighbours);
    __builtin_prefetch(following->paired + strand * (following->neighbours - 1));
    __builtin_prefetch(following->hair->base + strand);
    __builtin_prefetch(job->frame->posed->base + strand, 1);
    if (job->frame->ride.roots) __builtin_prefetch(job->frame->ride.roots->seats + strand);
}

TSL_INLINE tsl_chain start(const laying *job, group *own, size_t first, size_t end, size_t rows) {
    const tsl_following *following = job->following;
    const tsl_strands *hair = following->hair;
    size_t stride = line_size(following), count = following->neighbours;
    tsl_tile *tile = &own->tile;
    vi strands, walled = vi_all(-1);
    tile->rows = rows;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t strand = following->order[TSL_MIN(first + lane, end - 1)];
        strands[lane] = (int32_t)strand, tile->first[lane] = hair->offsets[strand];
        tile->last[lane] = (int32_t)tsl_points_in(hair, strand) - 1;
        float *line = own->lines + lane * stride, *change = line + LANES * stride;
        own->changed[lane] = -(count == 4 ? blend_guides(job, strand, 4, line, change)
                                          : blend_guides(job, strand, count, line, change));
        if (job->piercing && job->piercing[following->influences[strand * count].guide])
            walled[lane] = 0;
    }
    tsl_tile_load(tile, &following->tethers->offset.x, 4, (vf *)own->tethers);
    tsl_tile_load(tile, &hair->positions->x, 3, (vf *)tile->p);

    vquat station[2];
    tsl_placements roots = {.position = target_of(own, stride, 0, station)};
    roots.turn =
        vquat_unit(vquat_mix(station[1], vf_all(1), vquat_all(TSL_IDENTITY), vf_all(1e-12f)));
    if (job->frame->ride.roots) roots = tsl_root_frames_at(&job->frame->ride, hair, strands);
    tsl_turn_bases(hair, strands, roots.turn, job->frame->posed->base);
    own->rest = tile->p[0], own->centre = station->v, own->turn = station[1], own->arc = vf_all(0);
    own->opened = vf3_zero();
    tsl_chain chain =
        tsl_chain_start(tile->p[0] = roots.position,
                        vquat_rotate(roots.turn, vquat_z(tsl_bases_of(hair, (vu)strands))));
    chain.walled = walled;
    return chain;
}

TSL_KERNEL_TASK(tsl_follow_chain_block) {
    TSL_SCOPE(scope, context);
    const laying *job = user;
    const tsl_following *following = job->following;
    size_t most = following->hair->most_points + 1, lines = line_size(following),
           batch = (size_t)TSL_CHAINS * LANES;
    group groups[TSL_CHAINS];
    vf *memory = TSL_ZEROED(scope, vf, TSL_CHAINS * (7 * most + 2 * lines));
    for (size_t i = 0; memory && i < TSL_CHAINS; i++, memory += 7 * most + 2 * lines)
        groups[i] = (group){
            {.p = (vf3 *)memory}, (vquat *)(memory + 3 * most), (float *)(memory + 7 * most)};
    for (size_t first = begin; memory && first < end; first += batch) {
        tsl_chain chains[TSL_CHAINS];
        size_t count = tsl_block_count(TSL_MIN(batch, end - first), LANES), rows = 0;
        for (size_t at = first; at < TSL_MIN(first + batch, end); at++)
            rows = TSL_MAX(rows, tsl_points_in(following->hair, following->order[at]));
        for (size_t i = 0; i < count; i++)
            chains[i] = start(job, &groups[i], first + i * LANES, end, rows);
        for (size_t k = 1, next = first + batch; k < rows; k++) {
            for (; next < TSL_MIN(first + batch + k * batch / (rows - 1), end); next++)
                fetch(job, next, end);
            for (size_t i = 0; i < count; i++) prepare(job, &groups[i], k, &chains[i]);
            for (size_t i = 0; i < count; i++) tsl_chain_lean(&chains[i], groups[i].target);
            for (size_t i = 0; job->stretches && i < count; i++)
                open_curl(&chains[i], groups[i].stretch, &groups[i].opened);
            if (job->barriers.count) TSL_THIS_PATH(tsl_chains_clear)(&job->barriers, chains, count);
            for (size_t i = 0; i < count; i++) {
                tsl_chain_advance(&chains[i]);
                groups[i].tile.p[k] = chains[i].at;
            }
        }
        for (size_t i = 0; i < count; i++)
            tsl_tile_store(&groups[i].tile, (vf *)groups[i].tile.p, 3,
                           &job->frame->posed->positions->x);
    }
}

tsl_status tsl_following_sort(tsl_scope *scope, tsl_following *following) {
    const tsl_strands *hair = following->hair;
    size_t others = following->neighbours - 1, guides = following->guides->count;
    uint32_t *keys = TSL_NEW(scope, uint32_t, hair->count);
    TSL_TRY(scope->context->status);
    for (size_t i = 0; i < hair->count; i++) {
        const tsl_influence *own = following->influences + i * (others + 1);
        keys[i] = own->guide * (guides < 1 << 24 ? 256 : 1) +
                  (others && guides < 1 << 24 ? own[1].guide % 251 : 0);
        float reach = v3_length(following->tethers[hair->offsets[i]].offset);
        for (size_t k = hair->offsets[i] + 1; k < hair->offsets[i + 1]; k++)
            reach += v3_distance(hair->positions[k - 1], hair->positions[k]);
        following->reach = maxf(following->reach, reach);
    }
    uint32_t *order = tsl_order_by(scope, keys, hair->count);
    // The lanes of a tile must not get shorter.
    uint64_t *sizes = TSL_NEW(scope, uint64_t, 2 * hair->count);
    TSL_TRY(scope->context->status);
    for (size_t i = 0; i < hair->count; i++)
        sizes[i] = tsl_keyed((uint32_t)tsl_points_in(hair, order[i]), order[i]);
    tsl_sort_keyed(sizes, sizes + hair->count, hair->count);
    for (size_t i = 0; i < hair->count; i++) order[i] = (uint32_t)sizes[i];
    TSL_SET(following->order, order);
    return scope->context->status;
}

// Walls do not stop the hair of a guide that was groomed through one, and passes through it still.
static const bool *find_piercing(tsl_scope *scope, const laying *job, const tsl_strands *guides) {
    const tsl_strands *rest = job->following->guides;
    tsl_barriers still = {job->barriers.count, TSL_ZEROED(scope, tsl_barrier, job->barriers.count)};
    bool *piercing = TSL_NEW(scope, bool, guides->count);
    for (size_t i = 0; piercing && i < still.count; i++) {
        const tsl_collider *shape = job->barriers.all[i].placed.shape;
        if (!shape->mesh) continue;
        tsl_pose pose = shape->rest->pose;
        still.all[i].placed =
            (tsl_placed){shape, pose.rotation, d3_between(rest->origin, pose.origin)};
        still.all[i].body.parts[TSL_WALLS] = job->barriers.all[i].body.shells->parts[TSL_WALLS];
    }
    tsl_vec3 shift = d3_between(job->frame->ride.origin, guides->origin);
    for (size_t i = 0; piercing && i < guides->count; i++) {
        size_t second = guides->offsets[i] + 1, count = tsl_points_in(guides, i) - 1;
        piercing[i] =
            tsl_barriers_pierced(&still, rest->positions + second, count, v3(0, 0, 0)) &&
            tsl_barriers_pierced(&job->barriers, guides->positions + second, count, shift);
    }
    return piercing;
}

tsl_status tsl_follow_chains(tsl_scope *scope, const tsl_following *following,
                             const tsl_strands *guides, const tsl_follow_options *options,
                             const tsl_follow_frame *frame) {
    TSL_TRY(scope->context->status);
    laying job = {following, frame, .margin = options->margin};
    tsl_box roots = TSL_EMPTY_BOX;
    for (size_t i = 0; i < guides->count * following->stations; i++) {
        if (i % following->stations == 0) roots = box_add(roots, frame->stations[i].position);
        job.stretches |= frame->stations[i].stretch != 0;
    }
    tsl_vec3 reach = v3_scale(v3(1, 1, 1), 1.1f * following->reach);
    job.barriers = tsl_barriers_new(
        scope, &(tsl_barrier_options){options->colliders,
                                      guides,
                                      frame->ride.origin,
                                      {v3_sub(roots.min, reach), v3_add(roots.max, reach)},
                                      options->margin});
    TSL_TRY(scope->context->status);
    if (job.barriers.has_walls) job.piercing = find_piercing(scope, &job, guides);
    return tsl_parallel(scope->context, following->hair->count, 2048,
                        TSL_PICK_WIDE(tsl_follow_chain_block), &job);
}
