// Each piece's rim is cut into sides at its corners, and one side is its root. A breadth-first
// search from there numbers the rows of vertices, and strands run from row to row by the shortest
// edges. On a modelled grid, of quads or of triangles, those are the artist's own edge loops.
#include "geometry/mesh/surface.h"
#include "groom/dress/dress.h"

#include <string.h>

// A rim has a corner where its faces meet in less than this many radians.
static const float CORNER = 2.3f;

// What counts against a side's being the root, beside its distance from the scalp: its distance
// from the top of the head, and its length.
static const float PER_DROP = 0.35f, PER_LENGTH = 0.25f;

typedef struct vertex {
    uint32_t piece, rim;        // `rim` is the next vertex along one, or TSL_NONE
    uint32_t row, before, next; // rows count from 1; the nearest vertex in each adjoining row
    uint32_t first_edge;
    float angle, v;
    bool walked, continued;
} vertex;

typedef struct edge {
    uint32_t to, next;
} edge;

typedef struct side {
    uint32_t first, count;
    float cost;
} side;

typedef struct tracing {
    const tsl_mesh *model, *skin;
    const tsl_trace_options *options;
    vertex *vertices;
    edge *edges;
    side *roots; // of each piece
} tracing;

static float gap(const tracing *job, uint32_t a, uint32_t b) {
    return v3_distance(job->model->positions[a], job->model->positions[b]);
}

static void connect_vertices(const tracing *job) {
    const tsl_topology *topology = job->model->topology;
    for (size_t i = 0; i < topology->vertex_count; i++)
        job->vertices[i] = (vertex){TSL_NONE, TSL_NONE, 0, TSL_NONE, TSL_NONE, TSL_NONE};
    for (uint32_t at = 0, edges = 0; at < 3 * topology->triangle_count; at++) {
        uint32_t t = at / 3, k = at % 3, ends[3];
        if (topology->flags[t] & TSL_IGNORED) continue;
        for (uint32_t n = 0; n < 3; n++)
            ends[n] = topology->welded[topology->triangles[t].vertex[(k + n) % 3]];
        vertex *own = &job->vertices[ends[0]];
        const tsl_vec3 *p = job->model->positions;
        tsl_vec3 a = v3_sub(p[ends[1]], p[ends[0]]), b = v3_sub(p[ends[2]], p[ends[0]]);
        own->angle += (float)tsl_atan2(v3_length(v3_cross(a, b)), v3_dot(a, b));
        own->piece = topology->pieces[t];
        if (topology->uvs) own->v = topology->uvs[topology->triangles[t].corner[k]].y;
        if (topology->flags[t] >> (k + 2) % 3 & 1) own->rim = ends[1];
        for (int n = 1; n < 3; n++)
            job->edges[edges] = (edge){ends[n], own->first_edge}, own->first_edge = edges++;
    }
}

static float cost_of(const tracing *job, uint32_t at) {
    const tsl_scalp *scalp = job->options->scalp;
    int roots = job->options->roots;
    if (roots == TSL_UV_TOP || roots == TSL_UV_BOTTOM)
        return roots == TSL_UV_TOP ? -job->vertices[at].v : job->vertices[at].v;
    tsl_vec3 point = v3_add(job->model->positions[at],
                            d3_between(scalp->mesh->pose.origin, job->model->pose.origin));
    if (roots == TSL_HIGHEST_POINT) return -point.y;
    tsl_vec3 top = v3_madd(scalp->cranium.centre, v3(0, 1, 0), scalp->cranium.radius);
    return fabsf(tsl_mesh_nearest(job->skin, point, INFINITY).distance) +
           PER_DROP * v3_distance(point, top);
}

// Offers the stretch of rim from `first` to the next corner, or all the way round.
static void offer_side(const tracing *job, uint32_t first) {
    side own = {first, 1, cost_of(job, first)};
    float length = 0;
    for (uint32_t at = first; job->vertices[at].rim != TSL_NONE && !job->vertices[at].walked;) {
        uint32_t next = job->vertices[at].rim;
        job->vertices[at].walked = true;
        length += gap(job, at, next), own.cost += cost_of(job, next), own.count++;
        if (job->vertices[at = next].angle < CORNER) break;
    }
    own.cost /= (float)own.count;
    if (job->options->roots == TSL_NEAR_SCALP && job->vertices[first].angle < CORNER)
        own.cost += PER_LENGTH * length;
    side *best = &job->roots[job->vertices[first].piece];
    if (!best->count || own.cost < best->cost) *best = own;
}

// Sides that start at corners, then rims without any, and then single vertices of closed pieces.
static void choose_roots(const tracing *job) {
    size_t count = job->model->topology->vertex_count;
    for (int pass = 0; pass < 2 && job->options->roots != TSL_HIGHEST_POINT; pass++)
        for (uint32_t i = 0; i < count; i++) {
            const vertex *own = &job->vertices[i];
            if (own->rim != TSL_NONE && !own->walked && (pass || own->angle < CORNER))
                offer_side(job, i);
        }
    for (uint32_t i = 0; i < count; i++) {
        if (job->vertices[i].piece == TSL_NONE) continue;
        side *best = &job->roots[job->vertices[i].piece];
        if (best->count > 1) continue;
        float cost = cost_of(job, i);
        if (!best->count || cost < best->cost) *best = (side){i, 1, cost};
    }
}

// Returns how many vertices it reached, which `queue` then lists row by row.
static size_t number_rows(const tracing *job, uint32_t *queue) {
    vertex *vertices = job->vertices;
    size_t count = 0;
    for (size_t piece = 0; piece < job->model->topology->piece_count; piece++)
        for (uint32_t n = 0, at = job->roots[piece].first; n < job->roots[piece].count;
             n++, at = vertices[at].rim)
            if (!vertices[at].row) vertices[at].row = 1, queue[count++] = at;
    for (size_t head = 0; head < count; head++) {
        uint32_t at = queue[head];
        vertex *own = &vertices[at];
        for (uint32_t e = own->first_edge; e != TSL_NONE; e = job->edges[e].next) {
            uint32_t to = job->edges[e].to;
            if (!vertices[to].row) vertices[to].row = own->row + 1, queue[count++] = to;
            if (vertices[to].row == own->row) continue;
            uint32_t *link = vertices[to].row > own->row ? &own->next : &own->before;
            if (*link == TSL_NONE || gap(job, at, to) < gap(job, at, *link)) *link = to;
        }
        if (own->before != TSL_NONE) vertices[own->before].continued = true;
    }
    return count;
}

tsl_status tsl_trace(tsl_context *context, const tsl_mesh *model, const tsl_trace_options *options,
                     tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = model->topology;
    const tsl_scalp *scalp = options->scalp;
    if ((options->roots == TSL_UV_TOP || options->roots == TSL_UV_BOTTOM) && !topology->uvs)
        return tsl_fail(context, TSL_INVALID, "the mesh has no UVs to find its roots by");
    if (!topology->triangle_count || !scalp->count)
        return tsl_fail(context, TSL_INVALID, "the %s has no faces",
                        scalp->count ? "mesh" : "scalp");
    tracing job = {tsl_mesh_unrotated(scope, model), .options = options};
    job.skin = tsl_mesh_for_search(scope, scalp->mesh, scalp->triangles, scalp->count);
    job.vertices = TSL_NEW(scope, vertex, topology->vertex_count);
    job.edges = TSL_NEW(scope, edge, 6 * topology->triangle_count);
    job.roots = TSL_ZEROED(scope, side, topology->piece_count);
    uint32_t *queue = TSL_NEW(scope, uint32_t, topology->vertex_count);
    TSL_TRY(context->status);
    TSL_TRY(tsl_mesh_index(context, job.skin));
    connect_vertices(&job);
    choose_roots(&job);
    size_t reached = number_rows(&job, queue);

    // A strand goes through each vertex from which no other continues.
    tsl_list points = {0}, counts = {0}, pieces = {0};
    for (size_t i = 0; i < reached && !tsl_check(context); i++) {
        uint32_t tip = queue[i];
        if (job.vertices[tip].continued) continue;
        while (job.vertices[tip].next != TSL_NONE) tip = job.vertices[tip].next;
        uint32_t rows = job.vertices[tip].row;
        tsl_dvec3 *own = rows > 1 ? tsl_list_add(scope, &points, rows, sizeof *own) : NULL;
        if (!own) continue;
        for (uint32_t at = queue[i]; at != TSL_NONE; at = job.vertices[at].before)
            own[job.vertices[at].row - 1] = d3_offset(model->pose.origin, job.model->positions[at]);
        for (uint32_t at = queue[i]; at != TSL_NONE; at = job.vertices[at].next)
            own[job.vertices[at].row - 1] = d3_offset(model->pose.origin, job.model->positions[at]);
        TSL_PUSH(scope, &counts, uint32_t, rows);
        TSL_PUSH(scope, &pieces, uint32_t, job.vertices[tip].piece + 1);
    }
    TSL_TRY(context->status);
    if (!counts.count)
        return tsl_fail(context, TSL_INVALID, "no piece of the mesh has two rows of vertices");
    tsl_strands *hair = tsl_strands_from_points(scope, counts.count, counts.items, points.items);
    TSL_TRY(context->status);
    uint32_t *numbers = tsl_attribute_add(scope, hair, "piece", TSL_PER_STRAND, TSL_INDEX, 1);
    if (numbers) memcpy(numbers, pieces.items, counts.count * sizeof *numbers);
    return TSL_PUBLISH(context, out, hair);
}
