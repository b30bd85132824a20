#include "geometry/points/skin.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/mesh/scalp.h"
#include "geometry/mesh/surface.h"
#include "geometry/points/geodesic.h"

#include <string.h>

enum { SOURCE_BLOCK = 64, QUERY_BLOCK = 4096 };

// The share of a distance along the skin that counts.
static const float SHARE = 0.8f;

// A source on skin that faces the opposite way points into the query's, so it counts as this many
// times as far, even just round a rim.
static const float OPPOSED = 3;

// How far each further search looks, in straight distances to the query's last neighbour. A query
// is searched again only until a source is within reach.
static const float REACHES[] = {1.4f, 3, 8, 24};

typedef struct seating {
    const tsl_mesh *mesh;
    const tsl_strands *hair;
    uint32_t *triangles;
    tsl_vec2 *coords;
} seating;

static void seat_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const seating *job = user;
    tsl_vec3 shift = d3_between(job->mesh->pose.origin, job->hair->origin);
    for (size_t i = begin; i < end; i++) {
        tsl_hit hit = tsl_mesh_nearest(job->mesh, v3_add(tsl_root(job->hair, i), shift), INFINITY);
        job->triangles[i] = hit.triangle == TSL_NONE ? 0 : hit.triangle, job->coords[i] = hit.at;
    }
}

static seating seat(tsl_scope *scope, const tsl_mesh *mesh, const tsl_strands *hair) {
    seating job = {mesh, hair, (void *)tsl_attribute_data(hair, "root_triangle", TSL_PER_STRAND, 1),
                   (void *)tsl_attribute_data(hair, "root_coords", TSL_PER_STRAND, 2)};
    if (job.triangles && job.coords && hair->scalp &&
        tsl_digest_equal(hair->scalp->mesh->topology->digest, mesh->topology->digest))
        return job;
    job.triangles = TSL_NEW(scope, uint32_t, hair->count);
    job.coords = TSL_NEW(scope, tsl_vec2, hair->count);
    if (job.coords && !tsl_mesh_index(scope->context, mesh))
        tsl_parallel(scope->context, hair->count, 1024, seat_block, &job);
    return job;
}

tsl_skin tsl_skin_under(tsl_scope *scope, const tsl_strands *sources, const tsl_strands *queries,
                        const tsl_mesh *body, tsl_dvec3 origin) {
    const tsl_scalp *scalp = queries->scalp ? queries->scalp : sources->scalp;
    const tsl_mesh *mesh = scalp ? scalp->mesh : body ? tsl_mesh_unrotated(scope, body) : NULL;
    if (!mesh || !mesh->topology->triangle_count) return (tsl_skin){0};
    seating seats = seat(scope, mesh, sources);
    return (tsl_skin){mesh, d3_between(mesh->pose.origin, origin), seats.triangles,
                      seat(scope, mesh, queries).triangles, seats.coords};
}

typedef struct sighting {
    uint32_t source;
    tsl_window window;
} sighting;

typedef struct search {
    const tsl_skin *skin;
    tsl_sites sources, queries;
    tsl_neighbours found;
    float *radii;  // how far to spread from each source; negative for not at all
    float usual;   // the mean of the first radii
    bool *afloat;  // whether each source is too far off the skin to be measured along it
    bool *plain;   // whether each is afloat, or has only flat skin within its first radius
    bool *wanted;  // whether each triangle holds a query
    bool *detours; // for each query
    sighting **blocks;
    sighting *sightings; // by triangle, and then by source
    uint32_t *offsets;
    uint32_t *pending; // the queries to search again
    float *reach;      // of each of those
} search;

static tsl_vec3 foot_of(const tsl_skin *skin, size_t source) {
    return tsl_mesh_blend(skin->mesh, skin->mesh->positions, skin->source_triangles[source],
                          skin->source_coords[source]);
}

static void spread_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const search *job = user;
    tsl_geodesics paths = {job->skin->mesh};
    tsl_list seen = {0};
    for (size_t i = begin; i < end && !context->status; i++) {
        if (job->radii[i] < 0 || job->afloat[i]) continue;
        tsl_geodesics_from(scope, &paths, job->skin->source_triangles[i], foot_of(job->skin, i),
                           job->radii[i]);
        sighting *next = tsl_list_add(scope, &seen, paths.windows.count, sizeof *next);
        const tsl_window *windows = paths.windows.items;
        if (!next) return;
        for (size_t k = 0; k < paths.windows.count; k++)
            *next = (sighting){(uint32_t)i, windows[k]}, next += job->wanted[windows[k].triangle];
        seen.count = (size_t)(next - (sighting *)seen.items);
    }
    if (seen.count)
        job->blocks[begin / SOURCE_BLOCK] =
            tsl_retain(tsl_alloc_copy(scope, seen.items, seen.count, sizeof(sighting)));
}

// Spreads from the sources, and files what each wanted triangle sees of them.
static tsl_status spread(tsl_scope *scope, search *job) {
    size_t blocks = tsl_block_count(job->sources.count, SOURCE_BLOCK), total = 0,
           triangles = job->skin->mesh->topology->triangle_count;
    uint32_t *offsets = job->offsets = TSL_ZEROED(scope, uint32_t, triangles + 2);
    size_t *counts = TSL_ZEROED(scope, size_t, blocks);
    job->blocks = TSL_ZEROED(scope, sighting *, blocks);
    TSL_TRY(scope->context->status);
    tsl_parallel(scope->context, job->sources.count, SOURCE_BLOCK, spread_block, job);
    for (size_t b = 0; b < blocks; b++)
        if (job->blocks[b]) total += counts[b] = tsl_block_size(job->blocks[b]) / sizeof(sighting);
    job->sightings = TSL_NEW(scope, sighting, total);
    for (size_t b = 0; b < blocks; b++)
        for (size_t k = 0; k < counts[b]; k++) offsets[job->blocks[b][k].window.triangle + 2]++;
    for (size_t t = 2; t < triangles + 2; t++) offsets[t] += offsets[t - 1];
    for (size_t b = 0; b < blocks; b++) {
        for (size_t k = 0; job->sightings && k < counts[b]; k++)
            job->sightings[offsets[job->blocks[b][k].window.triangle + 1]++] = job->blocks[b][k];
        tsl_release(job->blocks[b]);
    }
    return scope->context->status;
}

static const sighting *sighting_of(const search *job, uint32_t triangle, uint32_t source) {
    const sighting *first = job->sightings + job->offsets[triangle];
    size_t count = job->offsets[triangle + 1] - job->offsets[triangle];
    for (; count > 1; count -= count / 2)
        first += first[count / 2].source <= source ? count / 2 : 0;
    return count && first->source == source ? first : NULL;
}

static tsl_vec3 normal_of(const tsl_mesh *mesh, uint32_t triangle) {
    return v3_unit(tsl_mesh_cross(mesh, triangle), v3(0, 0, 0));
}

static float along_skin(const search *job, const sighting *seen, size_t query) {
    const tsl_skin *skin = job->skin;
    if (seen->window.direct) return 0;
    float facing = v3_dot(normal_of(skin->mesh, seen->window.triangle),
                          normal_of(skin->mesh, skin->source_triangles[seen->source]));
    return SHARE * lerpf(1, OPPOSED, maxf(-facing, 0)) *
           tsl_window_distance(&seen->window, v3_add(job->queries.points[query], skin->shift));
}

static void check_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const search *job = user;
    size_t most = job->found.most;
    for (size_t query = begin; query < end; query++) {
        uint32_t triangle = job->skin->query_triangles[query];
        bool detour = false;
        for (size_t at = query * most; at < (query + 1) * most && !detour; at++) {
            uint32_t source = job->found.source[at];
            if (source == TSL_NONE) break;
            if (job->plain[source]) continue;
            const sighting *seen = sighting_of(job, triangle, source);
            detour = !seen || along_skin(job, seen, query) > job->found.distance[at];
        }
        job->detours[query] = detour;
    }
}

static void survey_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const search *job = user;
    const tsl_skin *skin = job->skin;
    for (size_t i = begin; i < end; i++) {
        tsl_vec3 foot = foot_of(skin, i);
        float height = v3_distance(v3_add(job->sources.points[i], skin->shift), foot),
              radius = job->radii[i];
        job->afloat[i] = radius > 0 && height > 0.5f * radius;
        job->plain[i] = job->afloat[i] || radius < 0 ||
                        tsl_is_flat_within(skin->mesh, skin->source_triangles[i], foot, radius);
        job->radii[i] = job->plain[i] ? -1 : 1.05f * radius;
    }
}

static tsl_status check(tsl_scope *scope, search *job) {
    const tsl_skin *skin = job->skin;
    size_t count = job->sources.count;
    job->radii = TSL_NEW(scope, float, count), job->afloat = TSL_NEW(scope, bool, count);
    job->plain = TSL_NEW(scope, bool, count);
    job->wanted = TSL_ZEROED(scope, bool, skin->mesh->topology->triangle_count);
    job->detours = TSL_NEW(scope, bool, job->queries.count);
    TSL_TRY(scope->context->status);
    for (size_t i = 0; i < count; i++) job->radii[i] = -1;
    for (size_t at = 0; at < job->queries.count * job->found.most; at++) {
        uint32_t source = job->found.source[at];
        if (source != TSL_NONE)
            job->radii[source] = maxf(job->radii[source], job->found.distance[at]);
    }
    for (size_t i = 0; i < count; i++) job->usual += maxf(job->radii[i], 0) / (float)count;
    TSL_TRY(tsl_mesh_index(scope->context, skin->mesh));
    TSL_TRY(tsl_parallel(scope->context, count, SOURCE_BLOCK, survey_block, job));
    for (size_t i = 0; i < job->queries.count; i++) job->wanted[skin->query_triangles[i]] = true;
    TSL_TRY(spread(scope, job));
    return tsl_parallel(scope->context, job->queries.count, QUERY_BLOCK, check_block, job);
}

const bool *tsl_find_detours(tsl_scope *scope, const tsl_skin *skin, tsl_sites sources,
                             tsl_sites queries, tsl_neighbours listed) {
    search job = {skin, sources, queries, listed};
    return check(scope, &job) ? NULL : job.detours;
}

typedef struct ranking {
    size_t most, count;
    uint32_t source[TSL_MAX_NEIGHBOURS + 1];
    float distance[TSL_MAX_NEIGHBOURS + 1];
} ranking;

static void rank(ranking *best, uint32_t source, float distance) {
    size_t at = best->count;
    for (; at && best->distance[at - 1] > distance; at--)
        best->source[at] = best->source[at - 1], best->distance[at] = best->distance[at - 1];
    best->source[at] = source, best->distance[at] = distance;
    best->count += best->count < best->most;
}

// Leaves the straight neighbours, and the flag, where it finds nothing. Makes `reach` 0 where
// it finds a source within that.
static void rank_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const search *job = user;
    size_t most = job->found.most;
    for (size_t item = begin; item < end; item++) {
        uint32_t query = job->pending[item], triangle = job->skin->query_triangles[query];
        uint32_t *sources = job->found.source + query * most;
        float *distances = job->found.distance + query * most;
        uint32_t region =
            job->queries.regions && job->sources.regions ? job->queries.regions[query] : 0;
        ranking best = {most};
        for (size_t n = 0; n < most && sources[n] != TSL_NONE; n++)
            if (job->afloat[sources[n]]) rank(&best, sources[n], distances[n]);
        for (size_t at = job->offsets[triangle]; at < job->offsets[triangle + 1]; at++) {
            const sighting *seen = job->sightings + at;
            uint32_t its = region ? job->sources.regions[seen->source] : 0;
            if (its && its != region) continue;
            float straight =
                v3_distance(job->sources.points[seen->source], job->queries.points[query]);
            rank(&best, seen->source, maxf(straight, along_skin(job, seen, query)));
        }
        if (!best.count) continue;
        job->detours[query] = false;
        for (size_t n = 0; n < most; n++) {
            sources[n] = n < best.count ? best.source[n] : TSL_NONE;
            distances[n] = n < best.count ? best.distance[n] : INFINITY;
        }
        if (distances[0] <= job->reach[item]) job->reach[item] = 0;
    }
}

// Spreads `scale` times their reaches round the pending queries, and ranks what those then see.
static tsl_status search_again(tsl_context *context, search *job, size_t count, float scale) {
    TSL_SCOPE(scope, context);
    tsl_vec3 *points = TSL_NEW(scope, tsl_vec3, count);
    TSL_TRY(context->status);
    memset(job->wanted, 0, job->skin->mesh->topology->triangle_count);
    for (size_t i = 0; i < count; i++) {
        points[i] = job->queries.points[job->pending[i]], job->reach[i] *= scale;
        job->wanted[job->skin->query_triangles[job->pending[i]]] = true;
    }
    tsl_neighbours near = tsl_find_neighbours(
        scope, (tsl_sites){count, points}, (tsl_sites){job->sources.count, job->sources.points}, 1);
    TSL_TRY(context->status);
    for (size_t i = 0; i < job->sources.count; i++) {
        float radius = near.source[i] == TSL_NONE ? -1 : job->reach[near.source[i]] / SHARE;
        job->radii[i] = near.distance[i] <= radius ? radius : -1;
    }
    TSL_TRY(spread(scope, job));
    return tsl_parallel(context, count, QUERY_BLOCK / 8, rank_block, job);
}

static float last_distance(const tsl_neighbours *found, size_t query) {
    size_t at = (query + 1) * found->most - 1;
    while (at > query * found->most && found->source[at] == TSL_NONE) at--;
    return found->distance[at];
}

static void mend_detours(tsl_scope *scope, search *job) {
    const tsl_skin *skin = job->skin;
    const tsl_topology *topology = skin->mesh->topology;
    bool *peopled = TSL_ZEROED(scope, bool, topology->piece_count);
    job->pending = TSL_NEW(scope, uint32_t, job->queries.count);
    job->reach = TSL_NEW(scope, float, job->queries.count);
    if (!job->reach) return;
    for (size_t i = 0; i < job->sources.count; i++)
        peopled[topology->pieces[skin->source_triangles[i]]] = true;
    size_t count = 0;
    for (uint32_t i = 0; i < job->queries.count; i++)
        if (job->detours[i] && peopled[topology->pieces[skin->query_triangles[i]]])
            job->reach[count] = last_distance(&job->found, i), job->pending[count++] = i;
    for (size_t round = 0; round < TSL_COUNT(REACHES) && count; round++) {
        if (search_again(scope->context, job, count,
                         REACHES[round] / (round ? REACHES[round - 1] : 1)))
            return;
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            bool lost = job->detours[job->pending[i]];
            if (!lost && (job->reach[i] == 0 || round)) continue;
            job->reach[left] = lost ? maxf(job->reach[i], job->usual) : job->reach[i];
            job->pending[left++] = job->pending[i];
        }
        count = left;
    }
}

tsl_neighbours tsl_find_on_skin(tsl_scope *scope, const tsl_skin *skin, tsl_sites sources,
                                tsl_sites queries, size_t most) {
    search job = {skin, sources, queries, tsl_find_neighbours(scope, sources, queries, most)};
    uint32_t *regions = NULL;
    for (size_t i = 0; !scope->context->status && queries.regions && i < queries.count; i++) {
        if (job.found.source[i * most] != TSL_NONE) continue;
        if (!regions) regions = tsl_alloc_copy(scope, queries.regions, queries.count, 4);
        if (regions) regions[i] = 0;
    }
    if (regions) {
        job.queries.regions = regions;
        job.found = tsl_find_neighbours(scope, sources, job.queries, most);
    }
    if (skin && skin->mesh && !scope->context->status && !check(scope, &job))
        mend_detours(scope, &job);
    return job.found;
}
