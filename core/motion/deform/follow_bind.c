// Chooses each hair's guides, and each point's station on them, for eight hairs at a time.
#include "motion/deform/follow_bundles.h"

#include "base/sort.h"
#include "geometry/points/skin.h"
#include "geometry/strands/frames.h"
#include "geometry/strands/hierarchy.h"
#include "motion/lanes.h"

// A guide that passes this far from a hair's tip has half the say of one that meets it.
static const float ASTRAY = 0.025f;

// This share is taken evenly from a hair's guides, so that the faintest drop out without a jump.
static const float FAINT = 0.08f;

static void following_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_following *following = value;
    const void *blocks[] = {following->hair,    following->guides, following->influences,
                            following->tethers, following->rest,   following->frames,
                            following->pairs,   following->paired, following->bundles,
                            following->rows};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

// With a parting on either side, both are divided by it.
static tsl_sites roots_of(tsl_scope *scope, const tsl_strands *hair, const tsl_strands *guides) {
    const tsl_vec3 *roots = tsl_root_points(scope, hair, guides->origin);
    uint32_t *regions = TSL_NEW(scope, uint32_t, hair->count);
    const uint32_t *given = tsl_attribute_data(hair, "region", TSL_PER_STRAND, 1);
    for (size_t i = 0; regions && i < hair->count; i++)
        regions[i] =
            given ? given[i] : tsl_parting_region(&guides->parting, roots[i], hair->ids[i]);
    return (tsl_sites){hair->count, roots, regions};
}

typedef struct binding {
    tsl_following *following;
    tsl_neighbours near;
} binding;

TSL_INLINE vf3 station_of(const tsl_following *following, vi guide, size_t station) {
    return tsl_quads_at(following->rest + station, sizeof(tsl_station) / sizeof(float),
                        guide * (int32_t)following->stations)
        .v;
}

// Franke and Little's weights, which reach zero at the first guide left out and so never jump.
TSL_INLINE void weigh(const binding *job, vi strands, vf3 tips, vi *guides, vf *weights) {
    const tsl_following *following = job->following;
    size_t count = following->neighbours;
    vi row = strands * (int32_t)(count + 1);
    vi first = (vi)vf_gather((const float *)job->near.source, row);
    vf nearest = vf_gather(job->near.distance, row) + 1e-7f, total = {0};
    vf beyond = vf_gather(job->near.distance + count, row) + 1e-7f;
    for (size_t n = 0; n < count; n++) {
        vi guide = (vi)vf_gather((const float *)job->near.source + n, row);
        vi found = vi_less(vi_all(-1), guide);
        guide = vi_select(found, guide, first);
        vf gap = vf_all(100), distance = vf_gather(job->near.distance + n, row) + 1e-7f;
        for (size_t s = 0; s < following->stations; s++)
            gap = vf_min(gap, vf3_squared_gap(tips, station_of(following, guide, s)));
        vf weight = (1.0001f - distance / beyond) * nearest / distance /
                    (1 + gap * (0.414f / (ASTRAY * ASTRAY)));
        total += weight = vf_keep(found, weight * weight);
        for (size_t at = 0; at < n; at++) {
            vi heavier = vf_less(weights[at], weight), displaced = guides[at];
            vf lighter = vf_min(weights[at], weight);
            guides[at] = vi_select(heavier, guide, displaced),
            guide = vi_select(heavier, displaced, guide);
            weights[at] = vf_max(weights[at], weight), weight = lighter;
        }
        guides[n] = guide, weights[n] = weight;
    }
    vf faint = total * (FAINT / (float)count), left = {0};
    for (size_t n = 0; n < count; n++) left += weights[n] = vf_at_least(weights[n] - faint, 0);
    for (size_t n = 0; n < count; n++) weights[n] /= left;
}

// Eight hairs' own guides, one after another: each station's place, and its distance from the root.
typedef struct lines {
    float *stations;
    int32_t last; // segment
} lines;

TSL_INLINE vquat line_at(lines own, vi station) {
    return tsl_quads_at(own.stations, 4, VI_LANE * (own.last + 2) + station);
}

TSL_INLINE void draw_lines(const tsl_following *following, const vi *guides, const vf *weights,
                           lines own) {
    float *to[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        to[lane] = own.stations + 4 * lane * following->stations;
    vf3 before = vf3_zero();
    vf arc = {0};
    for (size_t s = 0; s < following->stations; s++) {
        vf3 at = vf3_zero();
        for (size_t n = 0; n < following->neighbours; n++)
            at = vf3_madd(at, station_of(following, guides[n], s), weights[n]);
        if (s) arc += vf3_length(vf3_sub(at, before));
        vf_store_across(to, 4 * s, (vf[]){at.x, at.y, at.z, arc});
        before = at;
    }
}

TSL_INLINE vi at_most(vi x, int32_t high) {
    return vi_select(vi_less(x, vi_all(high)), x, vi_all(high));
}

// The line at a fractional station.
TSL_INLINE vquat line_between(lines own, vf station) {
    vi whole = at_most(vi_truncate(station), own.last);
    vquat from = line_at(own, whole), to = line_at(own, whole + 1);
    vf share = station - vf_from(whole);
    return (vquat){vf3_lerp(from.v, to.v, share), vf_lerp(from.w, to.w, share)};
}

// The station nearest to `point` on `count` segments from `first`.
TSL_INLINE vf project(lines own, vi first, int32_t count, vf3 point) {
    vf best = vf_all(INFINITY), station = vf_from(first);
    vf3 from = line_at(own, first).v;
    for (vi s = first; count--; s += 1) {
        vf3 to = line_at(own, s + 1).v, step = vf3_sub(to, from), away = vf3_sub(point, from);
        vf t = vf_clamp(vf3_dot(away, step) / (vf3_dot(step, step) + 1e-20f), 0, 1);
        vf gap = vf3_squared_gap(away, vf3_scale(step, t));
        station = vf_select(vf_less(gap, best), vf_from(s) + t, station);
        best = vf_min(best, gap), from = to;
    }
    return station;
}

// Each point looks near its share of the way to the tip, or it could settle on a curl's wrong turn.
// `points` has each one's distance from the root. Shorter strands repeat their tips.
TSL_INLINE void tether(lines own, vquat *points, size_t rows) {
    int32_t reach = 1 + own.last / 32, window = TSL_MIN(2 * reach, own.last) + 1;
    vf end = project(own, vi_all(0), own.last + 1, points[rows - 1].v), station = {0};
    vf scale = line_between(own, end).w / vf_at_least(points[rows - 1].w, 1e-20f);
    vi segment = vi_all(0);
    vf next = line_at(own, segment + 1).w;
    for (size_t k = 0; k < rows; k++) {
        for (vi on;
             vi_bits(on = vi_less(segment, vi_all(own.last)) & vf_less(next, points[k].w * scale));)
            segment -= on, next = line_at(own, segment + 1).w;
        vi first =
            at_most((segment - reach) & vi_less(vi_all(reach), segment), own.last + 1 - window);
        points[k].w = vf_keep(vf_above(points[k].w, 0), project(own, first, window, points[k].v));
    }
    for (size_t k = 0; k < rows; k++) {
        station = vf_max(station, points[k].w);
        points[k] = (vquat){vf3_sub(points[k].v, line_between(own, station).v), station};
    }
}

TSL_KERNEL_TASK(tsl_follow_bind_block) {
    TSL_SCOPE(scope, context);
    const binding *job = user;
    const tsl_following *following = job->following;
    const tsl_strands *hair = following->hair;
    lines own = {TSL_NEW(scope, float, following->stations *LANES * 4),
                 (int32_t)following->stations - 2};
    vquat *points = TSL_NEW(scope, vquat, hair->most_points);
    for (size_t at = begin; points && at < end; at += LANES) {
        vi strands = tsl_lanes_from(at, end), guides[TSL_MAX_FOLLOWED];
        vi first = (vi)vf_gather((const float *)hair->offsets, strands);
        vi last = (vi)vf_gather((const float *)hair->offsets + 1, strands) - first - 1;
        size_t rows = 1 + (size_t)-vf_least(-vf_from(last));
        for (size_t k = 0; k < rows; k++) {
            vf3 p = tsl_vectors_at(hair->positions, first + at_most(last, (int32_t)k));
            points[k] = (vquat){p, k ? points[k - 1].w + vf3_length(vf3_sub(p, points[k - 1].v))
                                     : vf_all(0)};
        }
        vf weights[TSL_MAX_FOLLOWED];
        weigh(job, strands, points[rows - 1].v, guides, weights);
        draw_lines(following, guides, weights, own);
        tether(own, points, rows);
        for (size_t k = 0; k < rows; k++) {
            vu point = (vu)(first + at_most(last, (int32_t)k));
            float *to[LANES];
            for (int lane = 0; lane < LANES; lane++)
                to[lane] = &following->tethers[point[lane]].offset.x;
            vf_store_across(to, 0, (const vf *)&points[k]);
        }
        for (int lane = 0; lane < LANES; lane++)
            for (size_t n = 0; n < following->neighbours; n++)
                following->influences[(size_t)strands[lane] * following->neighbours + n] =
                    (tsl_influence){(uint32_t)guides[n][lane], weights[n][lane]};
    }
}

// Guides belong to other hair if none comes as near to any root as the hair is large.
static void warn_if_far(tsl_context *context, const tsl_strands *hair, tsl_neighbours near) {
    float least = INFINITY;
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < hair->count; i += hair->count / 256 + 1) {
        least = minf(least, near.distance[i * near.most]);
        box = box_add(box_add(box, tsl_root(hair, i)), tsl_tip(hair, i));
    }
    if (hair->count && least > v3_length(box_size(box)))
        tsl_warn(context,
                 "the guides are %.3g m away from the hair at rest; check that they are its own, "
                 "and in the same units",
                 least);
}

static void find_pairs(tsl_scope *scope, tsl_following *following) {
    size_t others = following->neighbours - 1, count = following->hair->count * others,
           guides = following->guides->count;
    TSL_SET(following->paired, TSL_NEW(scope, uint32_t, count));
    tsl_map known = tsl_map_new(scope, TSL_MIN(count, guides * guides));
    tsl_list pairs = {0};
    for (size_t i = 0; i < count && !scope->context->status; i++) {
        const tsl_influence *own = following->influences + i / others * (others + 1);
        tsl_guide_pair pair = {own->guide, own[1 + i % others].guide};
        following->paired[i] =
            tsl_map_add(&known, tsl_keyed(pair.first, pair.second), (uint32_t)pairs.count);
        if (following->paired[i] == pairs.count) TSL_PUSH(scope, &pairs, tsl_guide_pair, pair);
    }
    TSL_SET(following->pairs,
            tsl_alloc_copy(scope, pairs.items, pairs.count, sizeof(tsl_guide_pair)));
}

tsl_status tsl_following_new(tsl_context *context, const tsl_strands *hair,
                             const tsl_strands *guides, const tsl_following_options *options,
                             tsl_following **out) {
    size_t neighbours = options->neighbours;
    if (hair->count && !guides->count)
        return tsl_fail(context, TSL_INVALID, "there are no guides to follow");
    if (neighbours < 1 || neighbours > TSL_MAX_FOLLOWED)
        return tsl_fail(context, TSL_INVALID, "a hair follows 1 to %d guides", TSL_MAX_FOLLOWED);
    TSL_SCOPE(scope, context);
    tsl_following *following = tsl_alloc_value(scope, sizeof *following, following_children);
    TSL_TRY(context->status);
    *following = (tsl_following){tsl_retain(hair), tsl_retain(guides), neighbours,
                                 TSL_MAX(guides->most_points, 2)};
    TSL_SET(following->influences, TSL_NEW(scope, tsl_influence, hair->count * neighbours));
    TSL_SET(following->tethers, TSL_NEW(scope, tsl_tether, hair->point_count));
    TSL_SET(following->frames, tsl_frames_read_all(scope, guides));
    tsl_sites sources = roots_of(scope, guides, guides), queries = roots_of(scope, hair, guides);
    // Each strand of a clump follows that clump's own control.
    const uint32_t *clumps = tsl_controlled_by(hair, guides);
    if (clumps) {
        sources.regions = guides->ids;
        queries.regions = tsl_alloc_copy(scope, clumps, hair->count, sizeof *clumps);
    }
    TSL_TRY(context->status);
    TSL_SET(following->rest, tsl_following_stations(scope, following, guides, hair->origin));
    tsl_skin skin = clumps || !options->along_skin
                        ? (tsl_skin){0}
                        : tsl_skin_under(scope, guides, hair, options->body, guides->origin);
    binding job = {following, tsl_find_on_skin(scope, &skin, sources, queries, neighbours + 1)};
    TSL_TRY(context->status);
    warn_if_far(context, hair, job.near);
    tsl_parallel(context, hair->count, 1024, TSL_PICK(tsl_follow_bind_block), &job);
    find_pairs(scope, following);
    if (options->method == TSL_CHAIN) tsl_following_bundle(scope, following, job.near.order);
    return TSL_PUBLISH(context, out, following);
}
