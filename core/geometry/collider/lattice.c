#include "geometry/collider/lattice.h"

#include "geometry/mesh/solid.h"
#include "geometry/mesh/triangles.h"

#include <sched.h>

// A cell is this many metres wide, or a share of a mesh that is very small.
static const float CELL = 0.005f, CELLS_ACROSS = 48;

// Cells are doubled until there are at most this many bricks.
static const float MOST_BRICKS = 4e6f;

// Nodes keep this share of a cell off round numbers, where a model's faces and edges lie.
static const tsl_vec3 ASKEW = {0.3719f, 0.2851f, 0.4337f};

// A cap is only a guess at the surface, and the stitch of a torn seam may fold back into a fin that
// hair would step across. So each is thickened by this share of its width, up to this many metres.
static const float SWELL = 0.2f, MOST_SWELL = 0.005f;

// The first brick is for the lanes that are not wanted, and the second for all that are far.
enum {
    FAR = TSL_BRICK_NODES,
    BUSY = -1,
    DEEPEST = 30,
    ROWS = TSL_BRICK_NODES / LANES,
    STACK_SIZE = 12 * LANES
};

tsl_lattice tsl_lattice_new(tsl_scope *scope, const tsl_body *body, int part, tsl_box reach,
                            float band) {
    tsl_lattice lattice = {body, part, .band = band};
    if (scope->context->status || !body->parts[part]) return lattice;
    tsl_box box = body->parts[part]->surface->box;
    box = (tsl_box){v3_max(v3_sub(box.min, v3(band, band, band)), reach.min),
                    v3_min(v3_add(box.max, v3(band, band, band)), reach.max)};
    tsl_vec3 size = box_size(box);
    if (!(size.x > 0 && size.y > 0 && size.z > 0 && v3_finite(size))) return lattice;
    float across = v3_length(box_size(body->shells->parts[part]->surface->box));
    float brick = maxf(3 * minf(CELL, across / CELLS_ACROSS), band / 8);
    while ((size.x / brick + 3) * (size.y / brick + 3) * (size.z / brick + 3) > MOST_BRICKS)
        brick *= 2;
    lattice.cell = brick / 3;
    tsl_vec3 first =
        v3(floorf(box.min.x / brick), floorf(box.min.y / brick), floorf(box.min.z / brick));
    lattice.corner = v3_madd(v3_scale(first, brick), ASKEW, -lattice.cell);
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++)
        count *= (size_t)(lattice.size[axis] = (int)(v3_axis(size, axis) / brick) + 3);
    lattice.values = tsl_alloc_sparse(scope, (count + 2) * TSL_BRICK_NODES, sizeof(int16_t));
    lattice.used = tsl_alloc_zeroed(scope, 1, sizeof *lattice.used);
    lattice.table = tsl_alloc_zeroed(scope, count, sizeof *lattice.table);
    if (!lattice.table) return lattice;
    *lattice.used = 2 * TSL_BRICK_NODES;
    for (int i = 0; i < TSL_BRICK_NODES; i++) lattice.values[i] = INT16_MAX;
    return lattice;
}

// Node 8 r + l of a brick is in lane l of row r, so that x runs fastest and z slowest.
typedef struct filling {
    const tsl_body *body;
    const tsl_mesh *mesh;
    float radius;
    vf3 middle, nodes[ROWS], min, max;
    vi layers[ROWS];  // how many shells each node is in
    vf best[ROWS];    // squared
    vf swollen[ROWS]; // the distance to the thickened caps
    vi faced[ROWS];   // whether each node is in front of its nearest triangle
} filling;

// Which side of the edge from `a` to `b` each column is on. The two triangles on an edge get
// opposite answers to the last bit, so no column slips between them or meets both.
TSL_INLINE vi is_left(vf3 a, vf3 b, bool ascends, vf *area) {
    *area = a.x * b.y - a.y * b.x;
    return vf_above(*area, ascends ? -1e-37f : 0);
}

TSL_INLINE void cross_leaf(filling *job, const vi *corners) {
    vf3 p[3];
    for (int k = 0; k < 3; k++) p[k] = tsl_vectors_at(job->mesh->positions, corners[k]);
    vf3 min = vf3_min(vf3_min(p[0], p[1]), p[2]), max = vf3_max(vf3_max(p[0], p[1]), p[2]);
    vi missed = vf_less(max.x, job->min.x) | vf_less(job->max.x, min.x) |
                vf_less(max.y, job->min.y) | vf_less(job->max.y, min.y) |
                vf_less(max.z, job->min.z);
    vi repeated = vi_less(vi_all(0), VI_LANE);
    for (int k = 0; k < 3; k++)
        repeated &= corners[k] == (vi)vf_shuffle((vf)corners[k], VI_LANE - 1);
    for (unsigned bits = vi_bits(~(missed | repeated)); bits; bits &= bits - 1)
        for (int lane = __builtin_ctz(bits), half = 0; half < 2; half++) {
            vf3 columns = {job->nodes[half].x, job->nodes[half].y}, arm[3];
            for (int k = 0; k < 3; k++) arm[k] = vf3_sub(vf3_all(vf3_lane(&p[k], lane)), columns);
            vf area[3];
            vi a = is_left(arm[1], arm[2], corners[1][lane] < corners[2][lane], &area[0]),
               b = is_left(arm[2], arm[0], corners[2][lane] < corners[0][lane], &area[1]),
               c = is_left(arm[0], arm[1], corners[0][lane] < corners[1][lane], &area[2]);
            vi leaves = ~(a | b | c) - (a & b & c);
            vf z = (area[0] * arm[0].z + area[1] * arm[1].z + area[2] * arm[2].z) /
                   (area[0] + area[1] + area[2]);
            for (int row = half; row < ROWS; row += 2)
                job->layers[row] += leaves & vf_less(job->nodes[row].z, z);
        }
}

// Counts the shells that a ray along z from each node leaves, less those that it enters.
TSL_INLINE void count_layers(filling *job) {
    const vi *corners = job->body->shells->corners[TSL_SOLIDS];
    int pending[STACK_SIZE], size = 1;
    pending[0] = 0;
    while (size--) {
        if (pending[size] < 0) {
            cross_leaf(job, corners + 3 * ~(ptrdiff_t)pending[size]);
            continue;
        }
        const tsl_bvh_node *node = &job->mesh->surface->nodes[pending[size]];
        vi missed = vf_less(node->max.x, job->min.x) | vf_less(job->max.x, node->min.x) |
                    vf_less(node->max.y, job->min.y) | vf_less(job->max.y, node->min.y) |
                    vf_less(node->max.z, job->min.z);
        for (unsigned bits = vi_bits(~missed); bits; bits &= bits - 1)
            pending[size++] = node->child[__builtin_ctz(bits)];
    }
}

TSL_INLINE tsl_triangles in_every_lane(const tsl_triangles *all, int lane) {
    tsl_triangles one;
#pragma GCC unroll 24
    for (size_t i = 0; i < sizeof one / sizeof(vf); i++)
        ((vf *)&one)[i] = vf_all(((const vf *)all)[i][lane]);
    return one;
}

// A node in the solids whose nearest triangle faces it is near a buried part, and not near the
// open. `swell` is negative unless the triangle is a cap.
TSL_INLINE void measure_triangle(filling *job, const tsl_triangles *triangle, float swell) {
    vf3 zero = vf3_zero();
    vf3 min = vf3_add(triangle->a, vf3_min(zero, vf3_min(triangle->ab, triangle->ac))),
        max = vf3_add(triangle->a, vf3_max(zero, vf3_max(triangle->ab, triangle->ac)));
    for (int row = 0; row < ROWS; row++) {
        vf3 nodes = job->nodes[row];
        vf best = job->best[row];
        if (swell < 0 && !vi_bits(vf_less(tsl_box_gaps(nodes, nodes, min, max), best))) continue;
        tsl_feet feet = tsl_feet_of(triangle, nodes);
        // At an edge, the side that the node is behind wins a tie.
        vi weighed = ~feet.behind & vi_less(vi_all(0), job->layers[row]);
        vf squared = feet.squared * vf_select(weighed, vf_all(1.02f), vf_all(1));
        job->faced[row] = vi_select(vf_less(squared, best), ~feet.behind, job->faced[row]);
        job->best[row] = vf_min(squared, best);
        if (swell >= 0)
            job->swollen[row] = vf_min(vf_sqrt(feet.squared) - swell, job->swollen[row]);
    }
}

TSL_INLINE float widest(const filling *job) {
    vf most = job->best[0];
    for (int row = 1; row < ROWS; row++) most = vf_max(most, job->best[row]);
    return -vf_least_all(-most)[0];
}

// The triangles nearest to the brick's middle go first, so that they rule out the others.
TSL_INLINE void measure_leaf(filling *job, const tsl_bvh_leaf *leaf) {
    tsl_triangles triangles = tsl_triangles_of(leaf);
    vf gaps = vf_sqrt(tsl_feet_of(&triangles, job->middle).squared);
    vi caps = triangles.has_area &
              ~vi_less((vi)leaf->triangle,
                       vi_all((int32_t)job->body->shells->rest->topology->triangle_count));
    vf swell = vf_all(-1);
    if (vi_bits(caps))
        swell = vf_select(
            caps,
            vf_at_most(SWELL / vf_sqrt(vf_max(triangles.bb, triangles.cc) * triangles.over_area),
                       MOST_SWELL),
            swell);
    for (vf next; (next = vf_least_all(gaps))[0] < job->radius + sqrtf(widest(job));) {
        int lane = __builtin_ctz(vi_bits(~vf_less(next, gaps)));
        gaps = vf_select(leaf->triangle == leaf->triangle[lane], vf_all(INFINITY), gaps);
        tsl_triangles one = in_every_lane(&triangles, lane);
        measure_triangle(job, &one, swell[lane]);
    }
}

// Nearer children first, so that they rule out the others.
static void measure_node(filling *job, const tsl_bvh_node *node) {
    vf gaps = tsl_box_gaps(node->min, node->max, job->min, job->max);
    vf order =
        vf_select(vf_below(gaps, widest(job)),
                  tsl_box_gaps(node->min, node->max, job->middle, job->middle), vf_all(INFINITY));
    for (vf next; (next = vf_least_all(order))[0] < INFINITY;) {
        int lane = __builtin_ctz(vi_bits(~vf_less(next, order))), child = node->child[lane];
        order = vf_select(VI_LANE == lane, vf_all(INFINITY), order);
        if (!(gaps[lane] < widest(job))) continue;
        if (child < 0)
            measure_leaf(job, &job->mesh->surface->leaves[~child]);
        else
            measure_node(job, &job->mesh->surface->nodes[child]);
    }
}

// From inside several shells, or beside another, the nearest surface is buried. The nodes that are
// in the open tell better how far that is; with none of them in the brick, it is just far.
TSL_INLINE void measure_buried(filling *job, float deepest) {
    vf room[ROWS];
    for (int row = 0; row < ROWS; row++)
        room[row] = vf_select(vi_less(job->layers[row], vi_all(1)), vf_sqrt(job->best[row]),
                              vf_all(-deepest));
    for (int row = 0; row < ROWS; row++)
        for (unsigned bits = vi_bits(vi_less(vi_all(1), job->layers[row])) |
                             vi_bits((job->layers[row] == 1) & job->faced[row]);
             bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            vf3 node = vf3_all(vf3_lane(&job->nodes[row], lane));
            vf depth = vf_all(deepest);
            for (int other = 0; other < ROWS; other++)
                depth = vf_min(depth, vf3_length(vf3_sub(job->nodes[other], node)) - room[other]);
            depth = vf_at_least(vf_least_all(depth), 0);
            job->best[row][lane] = depth[0] * depth[0];
        }
}

// Returns false for a brick that is beyond the band.
TSL_INLINE bool measure(const tsl_lattice *lattice, int32_t brick, int16_t *values) {
    const tsl_body *body = lattice->body;
    float cell = lattice->cell, radius = 2.6f * cell;
    int32_t across = lattice->size[0], slab = across * lattice->size[1];
    int32_t x = 3 * (brick % across), y = 3 * (brick % slab / across), z = 3 * (brick / slab);
    tsl_vec3 middle =
        v3_madd(lattice->corner, v3((float)x + 1.5f, (float)y + 1.5f, (float)z + 1.5f), cell);
    const tsl_mesh *mesh = body->parts[lattice->part];
    bool has_sign = lattice->part == TSL_SOLIDS;
    float distance =
        tsl_body_nearest(body, lattice->part, middle, radius + lattice->band, 0).hit.distance;
    if (distance == INFINITY) {
        if (!has_sign ||
            tsl_solid_layers(mesh, middle, v3(0.3015f, 0.9045f, 0.3015f), INFINITY) <= 0)
            return false;
        distance = tsl_body_nearest(body, lattice->part, middle, DEEPEST * cell, 0).hit.distance;
    }
    filling job = {body, mesh, radius, vf3_all(middle)};
    for (int row = 0; row < ROWS; row++) {
        vf3 index = {vf_from(x + (VI_LANE & 3)), vf_from(y + (VI_LANE >> 2) + 2 * (row & 1)),
                     vf_from(vi_all(z + row / 2))};
        job.nodes[row] = vf3_madd(vf3_all(lattice->corner), index, vf_all(cell));
    }
    job.min = vf3_all(vf3_lane(&job.nodes[0], 0)),
    job.max = vf3_all(vf3_lane(&job.nodes[ROWS - 1], LANES - 1));
    if (has_sign) count_layers(&job);
    float outside = lattice->band + 1.75f * cell,
          inside = minf(distance + radius + 3 * cell, DEEPEST * cell);
    for (int row = 0; row < ROWS; row++) {
        vi layers = job.layers[row];
        job.swollen[row] = vf_all(INFINITY);
        job.best[row] = vf_select(layers == 1, vf_all(inside * inside),
                                  vf_keep(vi_less(layers, vi_all(1)), vf_all(outside * outside)));
    }
    measure_node(&job, mesh->surface->nodes);
    measure_buried(&job, DEEPEST * cell);
    unsigned near = 0;
    for (int row = 0; row < ROWS; row++) {
        vf found = vf_sqrt(job.best[row]);
        found = vf_select(vi_less(vi_all(0), job.layers[row]), -found, found);
        found = vf_min(found, job.swollen[row]);
        near |= vi_bits(vf_below(found, lattice->band));
        vi steps = vi_truncate(vf_round(found * (TSL_STEPS_IN_CELL / cell)));
        for (int lane = 0; lane < LANES; lane++) values[LANES * row + lane] = (int16_t)steps[lane];
    }
    return near;
}

TSL_KERNEL(tsl_lattice_fill, const tsl_lattice *lattice, int32_t brick, int32_t *start) {
    _Atomic int32_t *entry = &lattice->table[brick];
    int16_t values[TSL_BRICK_NODES];
    int32_t unknown = 0;
    if (!*entry) {
        bool near = measure(lattice, brick, values);
        if (atomic_compare_exchange_strong(entry, &unknown, near ? BUSY : FAR) && near) {
            int32_t first = atomic_fetch_add(lattice->used, TSL_BRICK_NODES);
            memcpy(lattice->values + first, values, sizeof values);
            *entry = first;
        }
    }
    while ((*start = *entry) == BUSY) sched_yield();
}
