// Chooses each hair's guides, and each point's station on them.
#include "motion/follow.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/frames.h"
#include "geometry/hierarchy.h"
#include "geometry/neighbours.h"

// A guide that passes this far from a hair's tip has half the say of one that meets it.
static const float ASTRAY = 0.025f;

// This share is taken evenly from a hair's guides, so that the faintest drop out without a jump.
static const float FAINT = 0.08f;

static void following_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_following *following = value;
    const void *blocks[] = {following->hair,    following->guides, following->influences,
                            following->tethers, following->rest,   following->frames,
                            following->pairs,   following->paired};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

// With a parting on either side, both are divided by it.
static tsl_sites roots_of(tsl_scope *scope, const tsl_strands *hair, const tsl_strands *guides) {
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, hair->count);
    uint32_t *regions = TSL_NEW(scope, uint32_t, hair->count);
    const uint32_t *given = tsl_attribute_data(hair, "region", TSL_PER_STRAND, 1);
    tsl_vec3 shift = d3_between(guides->origin, hair->origin);
    for (size_t i = 0; regions && i < hair->count; i++) {
        roots[i] = v3_add(tsl_root(hair, i), shift);
        regions[i] =
            given ? given[i] : tsl_parting_region(&guides->parting, roots[i], hair->ids[i]);
    }
    return (tsl_sites){hair->count, roots, regions};
}

typedef struct binding {
    tsl_following *following;
    tsl_neighbours near;
} binding;

static float squared_gap(tsl_vec3 a, tsl_vec3 b) { return v3_dot(v3_sub(a, b), v3_sub(a, b)); }

// Franke and Little's weights, which reach zero at the first guide left out and so never jump.
static void weigh(const binding *job, size_t strand, tsl_influence *influences) {
    const tsl_following *following = job->following;
    size_t count = following->neighbours, stations = following->stations;
    const uint32_t *guides = job->near.source + strand * (count + 1);
    const float *distances = job->near.distance + strand * (count + 1);
    tsl_vec3 tip = tsl_tip(following->hair, strand);
    float nearest = distances[0] + 1e-7f, total = 0;
    for (size_t n = 0; n < count; n++) {
        tsl_influence made = {guides[0], 0};
        if (guides[n] != TSL_NONE) {
            float gap = INFINITY, distance = distances[n] + 1e-7f;
            for (size_t s = 0; s < stations; s++)
                gap =
                    minf(gap, squared_gap(tip, following->rest[guides[n] * stations + s].position));
            float weight = (1.0001f - distance / (distances[count] + 1e-7f)) * nearest / distance /
                           (1 + 0.414f * minf(gap, 100) / (ASTRAY * ASTRAY));
            made = (tsl_influence){guides[n], weight * weight};
        }
        size_t at = n;
        for (; at && influences[at - 1].weight < made.weight; at--)
            influences[at] = influences[at - 1];
        influences[at] = made;
        total += made.weight;
    }
    float faint = total * FAINT / (float)count;
    total = 0;
    for (size_t n = 0; n < count; n++)
        total += influences[n].weight = maxf(influences[n].weight - faint, 0);
    for (size_t n = 0; n < count; n++) influences[n].weight /= total;
}

// The station nearest to `point` on the segments from `first` to `last`.
static float project(const tsl_vec3 *line, size_t first, size_t last, tsl_vec3 point) {
    float best = INFINITY, station = (float)first;
    for (size_t s = first; s <= last; s++) {
        tsl_vec3 step = v3_sub(line[s + 1], line[s]);
        float t =
            clampf(v3_dot(v3_sub(point, line[s]), step) / (v3_dot(step, step) + 1e-20f), 0, 1);
        float gap = squared_gap(point, v3_madd(line[s], step, t));
        if (gap < best) best = gap, station = (float)s + t;
    }
    return station;
}

// Each point looks near its share of the way to the tip, or it could settle on a curl's wrong turn.
static void tether(const tsl_following *following, size_t strand, const tsl_vec3 *line, float *arc,
                   float *line_arc) {
    const tsl_strands *hair = following->hair;
    size_t last = following->stations - 2, segment = 0;
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    line_arc[0] = 0;
    for (size_t s = 0; s <= last; s++)
        line_arc[s + 1] = line_arc[s] + v3_distance(line[s], line[s + 1]);
    float length = maxf(tsl_strand_arcs(hair, strand, arc), 1e-20f);
    float end = project(line, 0, last, tsl_tip(hair, strand)), station = 0;
    size_t whole = TSL_MIN((size_t)end, last), window = 1 + last / 32;
    float scale = lerpf(line_arc[whole], line_arc[whole + 1], end - (float)whole) / length;
    for (size_t k = 0; k < tsl_points_in(hair, strand); k++) {
        while (segment < last && line_arc[segment + 1] < arc[k] * scale) segment++;
        if (k)
            station = maxf(station, project(line, segment - TSL_MIN(segment, window),
                                            TSL_MIN(segment + window, last), points[k]));
        size_t s = TSL_MIN((size_t)station, last);
        following->tethers[hair->offsets[strand] + k] = (tsl_tether){
            v3_sub(points[k], v3_lerp(line[s], line[s + 1], station - (float)s)), station};
    }
}

static void bind_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const binding *job = user;
    const tsl_following *following = job->following;
    size_t stations = following->stations;
    tsl_vec3 *line = TSL_NEW(scope, tsl_vec3, stations);
    float *arcs = TSL_NEW(scope, float, stations + following->hair->most_points);
    for (size_t i = begin; arcs && i < end; i++) {
        tsl_influence *influences = following->influences + i * following->neighbours;
        weigh(job, i, influences);
        for (size_t s = 0; s < stations; s++) {
            line[s] = v3(0, 0, 0);
            for (size_t n = 0; n < following->neighbours; n++)
                line[s] =
                    v3_madd(line[s], following->rest[influences[n].guide * stations + s].position,
                            influences[n].weight);
        }
        tether(following, i, line, arcs + stations, arcs);
    }
}

// Hair in a region that has no guide follows the nearest of any region.
static tsl_neighbours find_guides(tsl_scope *scope, tsl_sites guides, tsl_sites hair, size_t most) {
    tsl_neighbours near = tsl_find_neighbours(scope, guides, hair, most);
    bool orphans = false;
    for (size_t i = 0; !scope->context->status && i < hair.count; i++)
        if (near.source[i * most] == TSL_NONE) orphans = true, ((uint32_t *)hair.regions)[i] = 0;
    return orphans ? tsl_find_neighbours(scope, guides, hair, most) : near;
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
                             const tsl_strands *guides, size_t neighbours, tsl_following **out) {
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
    TSL_SET(following->frames, TSL_NEW(scope, tsl_quat, guides->point_count));
    tsl_sites sources = roots_of(scope, guides, guides), queries = roots_of(scope, hair, guides);
    // Each strand of a clump follows that clump's own control.
    const uint32_t *clumps = tsl_controlled_by(hair, guides);
    if (clumps) {
        sources.regions = guides->ids;
        queries.regions = tsl_alloc_copy(scope, clumps, hair->count, sizeof *clumps);
    }
    TSL_TRY(context->status);
    for (size_t i = 0; i < guides->count; i++)
        tsl_frames_read(guides, i, following->frames + guides->offsets[i]);
    TSL_SET(following->rest, tsl_following_stations(scope, following, guides, hair->origin));
    binding job = {following, find_guides(scope, sources, queries, neighbours + 1)};
    tsl_parallel(context, hair->count, 1024, bind_block, &job);
    find_pairs(scope, following);
    return TSL_PUBLISH(context, out, following);
}
