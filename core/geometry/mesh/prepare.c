#include "geometry/mesh/prepare.h"

#include "base/sort.h"

#include <string.h>

// Open edges are welded across a gap of this share of the mesh's diagonal or of their mean length,
// whichever is less.
static const float WELD_OF_MESH = 1e-4f, WELD_OF_EDGE = 0.05f;

// A surface encloses a space if its opening is under this share of its area. A hemisphere's is 0.5.
static const double MOST_OPENING = 0.4;

static uint32_t find_set(uint32_t *parents, uint32_t at) {
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
}

// Side 3t + k is the edge of triangle t opposite its corner k. It runs from end 1 to end 2.
static uint32_t end_of(const tsl_topology *topology, size_t side, size_t end) {
    return topology->welded[topology->triangles[side / 3].vertex[(side + end) % 3]];
}

// A face is a copy if an earlier one has the same vertices, in any order.
static void flag_copies(tsl_scope *scope, tsl_topology *topology) {
    tsl_map seen = tsl_map_new(scope, topology->face_count);
    uint32_t original = TSL_NONE;
    for (uint32_t t = 0; seen.slots && t < topology->triangle_count; t++) {
        uint32_t face = topology->triangles[t].face;
        if (!t || face != topology->triangles[t - 1].face) {
            uint64_t key = 0;
            for (uint32_t c = topology->offsets[face]; c < topology->offsets[face + 1]; c++)
                key += tsl_mix64(topology->welded[topology->corners[c]] + 1ULL);
            original = tsl_map_add(&seen, key, t);
        }
        topology->originals[t] = original;
        topology->flags[t] = topology->triangles[original].face != face ? TSL_IGNORED : 0;
    }
    tsl_drop(scope, seen.slots);
}

// Sides are listed by their lower vertex. Those of one vertex are then matched by their higher.
static void link_sides(tsl_context *context, tsl_topology *topology) {
    TSL_SCOPE(scope, context);
    size_t sides = 3 * topology->triangle_count, vertices = topology->vertex_count;
    uint32_t *lists = TSL_NEW(scope, uint32_t, 2 * vertices), *firsts = lists + vertices;
    uint32_t *next = TSL_NEW(scope, uint32_t, sides), *highs = TSL_NEW(scope, uint32_t, sides);
    bool *on_rim = TSL_ZEROED(scope, bool, vertices);
    if (context->status) return;
    memset(lists, 0xff, 2 * vertices * sizeof *lists);
    memset(topology->across, 0xff, sides * sizeof *topology->across);
    for (uint32_t first = 0; first < sides; first += 3) {
        uint32_t v[5];
        for (size_t k = 0; k < 5; k++) v[k] = end_of(topology, first, k);
        if (topology->flags[first / 3] || v[0] == v[1] || v[1] == v[2] || v[2] == v[0]) continue;
        topology->flags[first / 3] = 7;
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t low = TSL_MIN(v[k + 1], v[k + 2]);
            highs[first + k] = TSL_MAX(v[k + 1], v[k + 2]);
            next[first + k] = lists[low], lists[low] = first + k;
        }
    }
    for (size_t low = 0; low < vertices; low++) {
        for (uint32_t side = lists[low]; side != TSL_NONE; side = next[side]) {
            uint32_t first = firsts[highs[side]];
            if (first == TSL_NONE) {
                firsts[highs[side]] = side;
                continue;
            }
            uint32_t *across = topology->across;
            if (topology->flags[first / 3] >> first % 3 & 1) {
                across[first] = side, across[side] = first;
            } else if (across[first] != TSL_NONE) {
                across[across[first]] = TSL_NONE, across[first] = TSL_NONE;
            }
            topology->flags[side / 3] &= (uint8_t) ~(1 << side % 3);
            topology->flags[first / 3] &= (uint8_t) ~(1 << first % 3);
        }
        for (uint32_t side = lists[low]; side != TSL_NONE; side = next[side]) {
            firsts[highs[side]] = TSL_NONE;
            if (topology->flags[side / 3] >> side % 3 & 1) on_rim[low] = on_rim[highs[side]] = true;
        }
    }
    for (size_t t = 0; t < topology->triangle_count; t++)
        for (size_t k = 0; k < 3; k++)
            topology->flags[t] |= (uint8_t)(on_rim[end_of(topology, 3 * t, k)] << (3 + k));
}

static void number_pieces(tsl_context *context, tsl_topology *topology) {
    TSL_SCOPE(scope, context);
    size_t vertices = topology->vertex_count;
    uint32_t *parents = tsl_alloc_copy(scope, topology->welded, vertices, sizeof *parents);
    uint32_t *numbers = TSL_ZEROED(scope, uint32_t, vertices);
    if (context->status) return;
    for (size_t t = 0; t < topology->triangle_count; t++)
        for (int k = 1; k < 3; k++) {
            const uint32_t *vertex = topology->triangles[t].vertex;
            uint32_t a = find_set(parents, vertex[0]), b = find_set(parents, vertex[k]);
            parents[TSL_MAX(a, b)] = TSL_MIN(a, b);
        }
    topology->piece_count = 0;
    for (size_t t = 0; t < topology->triangle_count; t++) {
        uint32_t *number = &numbers[find_set(parents, topology->triangles[t].vertex[0])];
        if (!*number) *number = (uint32_t)++topology->piece_count;
        topology->pieces[t] = *number - 1;
    }
}

void tsl_topology_connect(tsl_scope *scope, tsl_topology *topology) {
    size_t count = topology->triangle_count;
    TSL_SET(topology->across, TSL_NEW(scope, uint32_t, 3 * count));
    TSL_SET(topology->originals, TSL_NEW(scope, uint32_t, count));
    TSL_SET(topology->pieces, TSL_NEW(scope, uint32_t, count));
    TSL_SET(topology->flags, TSL_NEW(scope, uint8_t, count));
    flag_copies(scope, topology);
    link_sides(scope->context, topology);
    number_pieces(scope->context, topology);
}

static void weld_equal(tsl_scope *scope, tsl_topology *topology, const tsl_vec3 *positions) {
    TSL_SET(topology->welded, TSL_NEW(scope, uint32_t, topology->vertex_count));
    tsl_map places = tsl_map_new(scope, topology->vertex_count);
    for (uint32_t i = 0; places.slots && i < topology->vertex_count; i++) {
        tsl_vec3 place = v3_add(positions[i], v3(0, 0, 0)); // -0 becomes 0
        uint32_t bits[3];
        memcpy(bits, &place, sizeof bits);
        topology->welded[i] =
            tsl_map_add(&places, tsl_mix64(tsl_keyed(bits[0], bits[1])) + bits[2], i);
    }
    tsl_drop(scope, places.slots);
}

// Each cell of a grid, twice the gap wide, holds one vertex. Returns whether any were welded.
static bool weld_rims(tsl_context *context, tsl_topology *topology, const tsl_vec3 *positions) {
    TSL_SCOPE(scope, context);
    bool *on_rim = TSL_ZEROED(scope, bool, topology->vertex_count), any = false;
    size_t edges = 0;
    double length = 0;
    for (size_t side = 0; on_rim && side < 3 * topology->triangle_count; side++) {
        if (!(topology->flags[side / 3] >> side % 3 & 1)) continue;
        uint32_t a = end_of(topology, side, 1), b = end_of(topology, side, 2);
        on_rim[a] = on_rim[b] = true;
        length += v3_distance(positions[a], positions[b]), edges++;
    }
    if (!edges) return false;
    tsl_box box = tsl_mesh_box(&(tsl_mesh){topology, (tsl_vec3 *)positions});
    float gap = minf(WELD_OF_MESH * v3_length(box_size(box)),
                     WELD_OF_EDGE * (float)(length / (double)edges));
    tsl_map cells = tsl_map_new(scope, 2 * edges);
    if (!cells.slots || !(gap > 1e-9f * v3_length(box_size(box)))) return false;
    for (uint32_t i = 0; i < topology->vertex_count; i++) {
        uint32_t *welded = &topology->welded[i];
        *welded = topology->welded[*welded];
        if (!on_rim[i]) continue;
        tsl_vec3 at = v3_scale(v3_sub(positions[i], box.min), 0.5f / gap);
        uint64_t keys[8] = {0};
        for (int k = 0; k < 8 && *welded == i; k++) {
            for (int axis = 0; axis < 3; axis++) {
                float along = v3_axis(at, axis), cell = floorf(along);
                if (k >> axis & 1) cell += along - cell < 0.5f ? -1 : 1;
                keys[k] = tsl_mix64(keys[k]) + (uint64_t)(cell + 2);
            }
            uint32_t other = tsl_map_find(&cells, keys[k])->value;
            if (other != TSL_NONE && v3_distance(positions[other], positions[i]) <= gap)
                *welded = other, any = true;
        }
        if (*welded == i) tsl_map_add(&cells, keys[0], i);
    }
    return any;
}

// Pieces that only touch at a point, as a lash may touch a lid, stay apart.
static void close_seams(tsl_context *context, tsl_topology *topology, const tsl_vec3 *positions) {
    TSL_SCOPE(scope, context);
    size_t vertices = topology->vertex_count;
    const uint32_t *before = tsl_alloc_copy(scope, topology->welded, vertices, sizeof *before);
    const uint8_t *open = tsl_alloc_copy(scope, topology->flags, topology->triangle_count, 1);
    if (context->status || !weld_rims(context, topology, positions)) return;
    tsl_topology_connect(scope, topology);
    bool *closes = TSL_ZEROED(scope, bool, vertices), undone = false;
    if (context->status) return;
    for (size_t side = 0; side < 3 * topology->triangle_count; side++)
        for (size_t end = 1;
             end < 3 && (open[side / 3] & ~topology->flags[side / 3]) >> side % 3 & 1; end++)
            closes[before[topology->triangles[side / 3].vertex[(side + end) % 3]]] = true;
    for (size_t i = 0; i < vertices; i++)
        if (!closes[before[i]] && topology->welded[i] != before[i])
            topology->welded[i] = before[i], undone = true;
    if (undone) tsl_topology_connect(scope, topology);
}

// Triangles that are joined across edges of just two, as a run of the order that they were met in.
typedef struct shell {
    size_t first, end;
    double area;
    bool encloses;
    bool turns; // from the winding of its first triangle
} shell;

typedef struct winding {
    const tsl_mesh *mesh;
    uint32_t *order;
    int8_t *signs;  // -1 for a triangle wound against the first of its shell; 0 until it is met
    double outward; // the area of enclosing shells that was drawn facing out, less the rest
} winding;

static shell walk_shell(winding *job, uint32_t seed, size_t first) {
    const tsl_topology *topology = job->mesh->topology;
    tsl_vec3 origin = tsl_mesh_corner(job->mesh, seed, 0);
    tsl_dvec3 opening = {0}, middle = {0};
    double area = 0, drawn = 0, volume = 0;
    size_t end = first;
    job->order[end++] = seed, job->signs[seed] = 1;
    for (size_t at = first; at < end; at++) {
        size_t t = job->order[at];
        for (size_t side = 3 * t; side < 3 * t + 3; side++) {
            uint32_t other = topology->across[side];
            if (other == TSL_NONE || job->signs[other / 3]) continue;
            bool agrees = end_of(topology, side, 1) != end_of(topology, other, 1);
            job->signs[other / 3] = (int8_t)(agrees ? job->signs[t] : -job->signs[t]);
            job->order[end++] = other / 3;
        }
        tsl_vec3 cross = v3_scale(tsl_mesh_cross(job->mesh, t), job->signs[t]);
        tsl_vec3 place = v3_sub(tsl_mesh_middle(job->mesh, t), origin);
        float own = v3_length(cross);
        area += own, drawn += (double)own * job->signs[t], volume += v3_dot(place, cross);
        opening = d3_offset(opening, cross), middle = d3_offset(middle, v3_scale(place, own));
    }
    // Measured from the shell's own middle, an opening adds little to the volume.
    if (area > 0)
        volume -= (middle.x * opening.x + middle.y * opening.y + middle.z * opening.z) / area;
    bool encloses = v3_length(d3_between((tsl_dvec3){0}, opening)) < MOST_OPENING * area &&
                    fabs(volume) > 1e-3 * area * sqrt(area);
    if (encloses) job->outward += volume > 0 ? drawn : -drawn;
    return (shell){first, end, area, encloses, encloses ? volume < 0 : drawn < 0};
}

static void turn_over(tsl_triangle *t) {
    *t = (tsl_triangle){{t->vertex[0], t->vertex[2], t->vertex[1]},
                        {t->corner[0], t->corner[2], t->corner[1]},
                        t->face};
}

// Returns whether any triangle was turned over.
static bool orient(tsl_context *context, tsl_topology *topology, const tsl_vec3 *positions) {
    TSL_SCOPE(scope, context);
    size_t count = topology->triangle_count, met = 0;
    winding job = {&(tsl_mesh){topology, (tsl_vec3 *)positions}, TSL_NEW(scope, uint32_t, count),
                   TSL_ZEROED(scope, int8_t, count)};
    tsl_list shells = {0};
    double area = 0, *areas = TSL_ZEROED(scope, double, topology->piece_count);
    for (uint32_t t = 0; t < count && !context->status; t++) {
        if (topology->flags[t] & TSL_IGNORED || job.signs[t]) continue;
        shell found = walk_shell(&job, t, met);
        met = found.end, area += found.area, areas[topology->pieces[t]] += found.area;
        TSL_PUSH(scope, &shells, shell, found);
    }
    bool inside_out = job.outward < -0.5 * area, any = false;
    for (size_t i = 0; i < shells.count && !context->status; i++) {
        shell own = ((const shell *)shells.items)[i];
        // On a body that was drawn facing out, lashes, linings and cards face as they were meant
        // to.
        if (job.outward > 0.5 * area &&
            own.area < 0.1 * areas[topology->pieces[job.order[own.first]]])
            continue;
        bool turns = own.turns != (inside_out && !own.encloses);
        for (size_t at = own.first; at < own.end; at++) {
            if ((job.signs[job.order[at]] < 0) == turns) continue;
            turn_over(&topology->triangles[job.order[at]]), any = true;
        }
    }
    for (size_t t = 0; t < count && !context->status; t++)
        if (topology->flags[t] & TSL_IGNORED &&
            v3_dot(tsl_mesh_cross(job.mesh, t), tsl_mesh_cross(job.mesh, topology->originals[t])) <
                0)
            turn_over(&topology->triangles[t]), any = true;
    return any;
}

void tsl_topology_prepare(tsl_scope *scope, tsl_topology *topology, const tsl_vec3 *positions) {
    weld_equal(scope, topology, positions);
    tsl_topology_connect(scope, topology);
    close_seams(scope->context, topology, positions);
    if (orient(scope->context, topology, positions)) tsl_topology_connect(scope, topology);
}
