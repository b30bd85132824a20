// Follows by laying each hair as a chain (chain.h). Its targets are where skinning would put its
// points, and its edges are its own, turned as its guides have turned. So it keeps its length and
// its curl however the guides bend or part.
#include "motion/deform/follow_bundles.h"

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

enum { STATION = sizeof(tsl_station) / sizeof(float), ROWS_AHEAD = 6 };

// Hairs, one to a lane.
typedef struct group {
    tsl_tile tile; // of the points that are laid
    const tsl_bundle_row *rows;
    size_t lane, last; // its first lane in the bundle, and the bundle's last row
    float *lines;      // the stations of each hair's own guide, and then their changes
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

// Blends the stations of one lane's guides.
TSL_INLINE void add_up(const tsl_station *all, size_t stations, const tsl_bundle *bundle,
                       size_t lane, const vf *weights, size_t count, float *line) {
    const float *rows[TSL_MAX_FOLLOWED];
    float own[TSL_MAX_FOLLOWED];
#pragma GCC unroll 4
    for (size_t n = 0; n < count; n++) {
        rows[n] = &all[bundle->guide[n][lane] * stations].position.x;
        own[n] = weights[n][lane % LANES];
    }
    for (size_t at = 0; at < stations * STATION; at += LANES) {
        vf sum = vf_load(rows[0] + at) * own[0];
#pragma GCC unroll 4
        for (size_t n = 1; n < count; n++) sum += vf_load(rows[n] + at) * own[n];
        vf_store(line + at, sum);
    }
    memset(line + stations * STATION, 0, sizeof *all);
}

// Other weights than the bound ones move a hair's own guide at rest too. Its change makes up for
// it.
TSL_INLINE void blend_guides(const laying *job, const tsl_bundle *bundle, size_t count,
                             group *own) {
    const tsl_following *following = job->following;
    vf bound[TSL_MAX_FOLLOWED], weights[TSL_MAX_FOLLOWED];
    vf total = weights[0] = bound[0] = vf_load(bundle->weight[0] + own->lane);
    own->changed = vi_all(0);
    for (size_t n = 1; n < count; n++) {
        vi pairs = (vi)vf_load((const float *)bundle->pair[n] + own->lane);
        bound[n] = vf_load(bundle->weight[n] + own->lane);
        total += weights[n] = bound[n] * vf_gather(job->frame->shares, pairs);
        own->changed |= vf_less(weights[n], bound[n]);
    }
    for (size_t n = 0; n < count; n++)
        bound[n] -= weights[n] = vf_select(own->changed, weights[n] / total, weights[n]);
    size_t stride = line_size(following);
    for (size_t lane = 0; lane < LANES; lane++)
        add_up(job->frame->stations, following->stations, bundle, own->lane + lane, weights, count,
               own->lines + lane * stride);
    for (unsigned bits = vi_bits(own->changed); bits; bits &= bits - 1) {
        size_t lane = (size_t)__builtin_ctz(bits);
        add_up(following->rest, following->stations, bundle, own->lane + lane, bound, count,
               own->lines + (LANES + lane) * stride);
    }
}

TSL_INLINE vf3 lanes_of(const float parts[3][TSL_BUNDLE], size_t lane) {
    return (vf3){vf_load(parts[0] + lane), vf_load(parts[1] + lane), vf_load(parts[2] + lane)};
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

TSL_INLINE vf3 target_of(const group *own, size_t stride, const tsl_bundle_row *row,
                         vquat station[2]) {
    vquat tether = {lanes_of(row->offset, own->lane), vf_load(row->station + own->lane)};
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
    const tsl_bundle_row *row = own->rows + TSL_MIN(k, own->last);
    tsl_prefetch(row + ROWS_AHEAD, sizeof *row);
    vf3 target = target_of(own, line_size(job->following), row, station);
    if (job->stretches) target = vf3_add(target, own->opened);
    vf3 point = lanes_of(row->point, own->lane), edge = vf3_sub(point, own->rest);
    vf length = vf3_length(edge), kept;
    edge = turned(vquat_mix(own->turn, vf_all(0.5f), station[1], vf_all(0.5f)), edge, &kept);
    edge = vf3_madd(edge, chain->axis, (1 - kept) * length);
    tsl_chain_next(chain, edge, length, vf3_sub(station->v, own->centre), vf_all(job->margin),
                   own->arc += length);
    chain->guide = station->v, own->target = target, own->stretch = station->w;
    own->rest = point, own->centre = station->v, own->turn = station[1];
}

// What is not in the bundles is asked for while the hairs before are laid.
TSL_INLINE void fetch(const laying *job, size_t at) {
    const tsl_bundle *bundle = &job->following->bundles[at / TSL_BUNDLE];
    size_t lane = at % TSL_BUNDLE, strand = bundle->strand[lane];
    const tsl_vec3 *out = job->frame->posed->positions + bundle->first[lane];
    for (int32_t k = 0; k <= bundle->last[lane] + 4; k += 5) __builtin_prefetch(out + k, 1, 2);
    tsl_prefetch((const char *)(bundle + 2) + lane * (sizeof *bundle / TSL_BUNDLE), 128);
    __builtin_prefetch(job->following->hair->base + strand);
    __builtin_prefetch(job->frame->posed->base + strand, 1);
    if (job->frame->ride.roots) __builtin_prefetch(job->frame->ride.roots->seats + strand);
}

TSL_INLINE tsl_chain start(const laying *job, group *own, size_t first) {
    const tsl_following *following = job->following;
    const tsl_strands *hair = following->hair;
    const tsl_bundle *bundle = &following->bundles[first / TSL_BUNDLE];
    own->lane = first % TSL_BUNDLE, own->last = (size_t)bundle->last[TSL_BUNDLE - 1];
    own->rows = following->rows + bundle->row;
    tsl_tile *tile = &own->tile;
    vi strands = (vi)vf_load((const float *)bundle->strand + own->lane);
    tile->last = (vi)vf_load((const float *)bundle->last + own->lane);
    tile->rows = (size_t)tile->last[LANES - 1] + 1;
    memcpy(tile->first, bundle->first + own->lane, sizeof tile->first);
    if (following->neighbours == 4)
        blend_guides(job, bundle, 4, own);
    else
        blend_guides(job, bundle, following->neighbours, own);

    vquat station[2];
    tsl_placements roots = {.position = target_of(own, line_size(following), own->rows, station)};
    roots.turn =
        vquat_unit(vquat_mix(station[1], vf_all(1), vquat_all(TSL_IDENTITY), vf_all(1e-12f)));
    if (job->frame->ride.roots) roots = tsl_root_frames_at(&job->frame->ride, hair, strands);
    tsl_turn_bases(hair, strands, roots.turn, job->frame->posed->base);
    own->rest = lanes_of(own->rows->point, own->lane);
    own->centre = station->v, own->turn = station[1], own->arc = vf_all(0);
    own->opened = vf3_zero();
    tsl_chain chain =
        tsl_chain_start(tile->p[0] = roots.position,
                        vquat_rotate(roots.turn, vquat_z(tsl_bases_of(hair, (vu)strands))));
    for (size_t lane = 0; job->piercing && lane < LANES; lane++)
        if (job->piercing[bundle->guide[0][own->lane + lane]]) chain.walled[lane] = 0;
    return chain;
}

TSL_KERNEL_TASK(tsl_follow_chain_block) {
    TSL_SCOPE(scope, context);
    const laying *job = user;
    const tsl_following *following = job->following;
    size_t most = following->hair->most_points + 1, lines = line_size(following),
           batch = (size_t)TSL_CHAINS * LANES;
    group groups[TSL_CHAINS];
    vf *memory = TSL_ZEROED(scope, vf, TSL_CHAINS * (3 * most + 2 * lines));
    for (size_t i = 0; memory && i < TSL_CHAINS; i++, memory += 3 * most + 2 * lines)
        groups[i] = (group){{.p = (vf3 *)memory}, .lines = (float *)(memory + 3 * most)};
    for (size_t first = begin; memory && first < end; first += batch) {
        tsl_chain chains[TSL_CHAINS];
        size_t count = tsl_block_count(TSL_MIN(batch, end - first), LANES), rows = 0;
        for (size_t i = 0; i < count; i++) {
            chains[i] = start(job, &groups[i], first + i * LANES);
            rows = groups[i].tile.rows;
        }
        for (size_t k = 1, next = first + batch; k < rows; k++) {
            for (; next < TSL_MIN(first + batch + k * batch / (rows - 1), end); next++)
                fetch(job, next);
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
