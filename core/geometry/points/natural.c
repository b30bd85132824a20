// Sources are laid into the query's tangent plane at their true distance. The query's Voronoi cell
// is cut out of a large square, and then shared out among the sources that border it: each takes
// the part that is nearer to it than to the others. Beyond the sources' hull the square bounds the
// cell, so the weights stay finite and continuous there.
#include "geometry/points/natural.h"

#include "base/sort.h"
#include "base/threads.h"

#include <string.h>

enum { MOST = 16, MOST_CORNERS = 64, BLOCK = 256 };

// Half the square's side, in distances to the sixth nearest source.
static const float BOUND = 8;

typedef struct polygon {
    int count;
    struct corner {
        float x, y;
        uint32_t side; // the source that bounds the edge starting here
    } corners[MOST_CORNERS];
} polygon;

typedef struct site {
    float x, y;
    uint32_t source;
} site;

typedef struct sharing {
    tsl_sites sources, queries;
    const tsl_quat *frames;
    tsl_weights nearest, made;
} sharing;

// Keeps the part where a x + b y <= c.
static void clip(polygon *shape, float a, float b, float c, uint32_t side) {
    float over[MOST_CORNERS];
    bool cut = false;
    for (int i = 0; i < shape->count; i++)
        cut |= (over[i] = a * shape->corners[i].x + b * shape->corners[i].y - c) > 0;
    if (!cut) return;
    struct corner kept[MOST_CORNERS];
    int count = 0;
    for (int i = 0; i < shape->count && count + 2 <= MOST_CORNERS; i++) {
        int j = i + 1 < shape->count ? i + 1 : 0;
        struct corner p = shape->corners[i], q = shape->corners[j];
        if (over[i] <= 0) kept[count++] = p;
        if ((over[i] <= 0) == (over[j] <= 0)) continue;
        float t = over[i] / (over[i] - over[j]);
        kept[count++] =
            (struct corner){lerpf(p.x, q.x, t), lerpf(p.y, q.y, t), over[i] <= 0 ? side : p.side};
    }
    memcpy(shape->corners, kept, (size_t)count * sizeof *kept);
    shape->count = count;
}

static float area_of(const polygon *shape) {
    const struct corner *c = shape->corners;
    float twice = 0;
    for (int i = 2; i < shape->count; i++)
        twice +=
            (c[i - 1].x - c[0].x) * (c[i].y - c[0].y) - (c[i - 1].y - c[0].y) * (c[i].x - c[0].x);
    return maxf(twice / 2, 0);
}

static float squared(site s) { return s.x * s.x + s.y * s.y; }

// `ranked` lists the sources by their distance from a point `slack` away from the query.
static void find_cell(const sharing *job, size_t query, const uint64_t *ranked,
                      const float *distances, float slack, polygon *cell, site *sites) {
    tsl_vec3 point = job->queries.points[query], x = quat_x(job->frames[query]),
             y = quat_y(job->frames[query]);
    uint32_t region =
        job->queries.regions && job->sources.regions ? job->queries.regions[query] : 0;
    if (region && job->sources.regions[(uint32_t)ranked[0]] &&
        job->sources.regions[(uint32_t)ranked[0]] != region)
        region = 0; // it has no source of its own
    float size = 0, reach = INFINITY,
          nearest[6] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
    for (size_t i = 0; i < job->sources.count; i++) {
        if (distances[(uint32_t)ranked[i]] - slack > nearest[5]) break;
        float distance = v3_distance(job->sources.points[(uint32_t)ranked[i]], point);
        for (int n = 0; n < 6; n++) {
            float further = maxf(distance, nearest[n]);
            nearest[n] = minf(distance, nearest[n]), distance = further;
        }
    }
    size = BOUND * nearest[TSL_MIN(job->sources.count, 6) - 1];
    *cell = (polygon){4,
                      {{-size, -size, TSL_NONE},
                       {size, -size, TSL_NONE},
                       {size, size, TSL_NONE},
                       {-size, size, TSL_NONE}}};
    size_t count = 0;
    for (size_t i = 0; i < job->sources.count; i++) {
        uint32_t source = (uint32_t)ranked[i];
        if (distances[source] - slack > reach) break;
        if (region && job->sources.regions[source] && job->sources.regions[source] != region)
            continue;
        tsl_vec3 gap = v3_sub(job->sources.points[source], point);
        site flat = {v3_dot(gap, x), v3_dot(gap, y), source};
        float whole = v3_dot(gap, gap);
        if (squared(flat) < 0.25f * whole || whole == 0) continue; // on another sheet
        float stretch = sqrtf(whole / squared(flat));
        sites[count] = (site){flat.x * stretch, flat.y * stretch, source};
        clip(cell, sites[count].x, sites[count].y, whole / 2, (uint32_t)count);
        count++;
        float furthest = 0;
        for (int k = 0; k < cell->count; k++)
            furthest = maxf(furthest, squared((site){cell->corners[k].x, cell->corners[k].y}));
        reach = 2 * sqrtf(furthest);
    }
}

// Returns false where there is no cell to share, as on top of a source.
static bool share_cell(const polygon *cell, const site *sites, uint32_t first, uint32_t *sources,
                       float *weights) {
    float total = 0;
    sources[0] = first, weights[0] = 0;
    size_t used = 1;
    for (int i = 0; i < cell->count; i++) {
        if (cell->corners[i].side == TSL_NONE) continue;
        site own = sites[cell->corners[i].side];
        polygon part;
        part.count = cell->count;
        memcpy(part.corners, cell->corners, (size_t)cell->count * sizeof *part.corners);
        for (int j = 0; j < cell->count; j++) {
            if (j == i || cell->corners[j].side == TSL_NONE) continue;
            site other = sites[cell->corners[j].side];
            clip(&part, other.x - own.x, other.y - own.y, (squared(other) - squared(own)) / 2, 0);
        }
        float area = area_of(&part);
        size_t slot = own.source == first ? 0 : used < MOST ? used++ : MOST;
        if (slot == MOST) { // the least share makes way
            for (size_t n = slot = 1; n < MOST; n++) slot = weights[n] < weights[slot] ? n : slot;
            if (weights[slot] > area) continue;
        }
        sources[slot] = own.source, weights[slot] = area;
    }
    for (size_t n = 0; n < used; n++) total += weights[n];
    for (size_t n = 0; n < MOST; n++)
        weights[n] = n < used ? weights[n] / total : 0,
        sources[n] = n < used ? sources[n] : TSL_NONE;
    return total > 0;
}

static void share(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const sharing *job = user;
    size_t count = job->sources.count;
    uint64_t *ranked = TSL_NEW(scope, uint64_t, 2 * count);
    float *distances = TSL_NEW(scope, float, count);
    site *sites = TSL_NEW(scope, site, count);
    if (!sites) return;
    for (size_t item = begin; item < end; item++) {
        size_t query = job->nearest.order[item], row = query * job->nearest.most;
        uint32_t first = job->nearest.source[row];
        // Sources are ranked from the nearest one, which consecutive queries mostly share.
        if (item == begin ||
            first != job->nearest.source[job->nearest.order[item - 1] * job->nearest.most]) {
            for (uint32_t i = 0; i < count; i++) {
                distances[i] = v3_distance(job->sources.points[i], job->sources.points[first]);
                ranked[i] = tsl_keyed(tsl_float_key(distances[i]), i);
            }
            tsl_sort_keyed(ranked, ranked + count, count);
        }
        polygon cell;
        float slack = v3_distance(job->sources.points[first], job->queries.points[query]);
        find_cell(job, query, ranked, distances, slack, &cell, sites);
        uint32_t *sources = job->made.source + query * MOST;
        float *weights = job->made.weight + query * MOST;
        if (job->nearest.weight[row] < 0.9999f && share_cell(&cell, sites, first, sources, weights))
            continue;
        tsl_weights_copy(&job->made, &job->nearest, query);
    }
}

tsl_weights tsl_natural_weights(tsl_scope *scope, tsl_sites sources, tsl_sites queries,
                                const tsl_quat *frames, tsl_weights nearest) {
    sharing job = {sources, queries, frames, nearest,
                   .made = {MOST, TSL_NEW(scope, uint32_t, queries.count * MOST),
                            TSL_NEW(scope, float, queries.count *MOST), nearest.order}};
    // Grouping the queries by their nearest source makes each ranking serve them all.
    uint32_t *firsts = TSL_NEW(scope, uint32_t, queries.count);
    for (size_t i = 0; firsts && i < queries.count; i++)
        firsts[i] = nearest.source[i * nearest.most];
    if (firsts) job.nearest.order = tsl_order_by(scope, firsts, queries.count);
    tsl_parallel(scope->context, queries.count, BLOCK, share, &job);
    return job.made;
}
