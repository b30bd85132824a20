#include "geometry/points/geodesic.h"

#include "geometry/mesh/bvh.h"

// Triangles within 45 degrees of the source's are nearly flat. This is the squared cosine.
static const float FLAT = 0.5f;

// A triangle takes another window if it is this much better, and only so many times.
static const float BETTER = 0.97f;
enum { MOST_VISITS = 4 };

typedef struct ball {
    vf3 centre, up;
    float squared_radius;
    uint32_t piece;
} ball;

TSL_INLINE unsigned touched(const ball *within, vf3 min, vf3 max) {
    vf3 low = vf3_sub(min, within->centre), high = vf3_sub(within->centre, max);
    vf3 gap = {vf_at_least(vf_max(low.x, high.x), 0), vf_at_least(vf_max(low.y, high.y), 0),
               vf_at_least(vf_max(low.z, high.z), 0)};
    return vi_bits(vf_below(vf3_dot(gap, gap), within->squared_radius));
}

TSL_INLINE bool leaf_is_flat(const tsl_topology *topology, const tsl_bvh_leaf *leaf,
                             const ball *within) {
    vf3 ab = leaf->ab, ac = leaf->ac, normal = vf3_cross(ab, ac);
    vf3 low = {vf_at_most(vf_min(ab.x, ac.x), 0), vf_at_most(vf_min(ab.y, ac.y), 0),
               vf_at_most(vf_min(ab.z, ac.z), 0)};
    vf3 high = {vf_at_least(vf_max(ab.x, ac.x), 0), vf_at_least(vf_max(ab.y, ac.y), 0),
                vf_at_least(vf_max(ab.z, ac.z), 0)};
    unsigned lanes = touched(within, vf3_add(leaf->a, low), vf3_add(leaf->a, high));
    vf lean = vf3_dot(normal, within->up);
    unsigned odd = vi_bits(vf_less(lean * vf_abs(lean), FLAT * vf3_dot(normal, normal)));
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t triangle = leaf->triangle[lane];
        odd |= (unsigned)((topology->flags[triangle] & 7) |
                                  (topology->pieces[triangle] ^ within->piece)
                              ? 1
                              : 0)
               << lane;
    }
    return !(odd & lanes);
}

static bool node_is_flat(const tsl_mesh *mesh, const tsl_bvh_node *node, const ball *within) {
    for (unsigned bits = touched(within, node->min, node->max); bits; bits &= bits - 1) {
        int child = node->child[__builtin_ctz(bits)];
        if (!(child < 0 ? leaf_is_flat(mesh->topology, &mesh->surface->leaves[~child], within)
                        : node_is_flat(mesh, &mesh->surface->nodes[child], within)))
            return false;
    }
    return true;
}

TSL_KERNEL(tsl_flat_within, const tsl_mesh *mesh, const ball *within, bool *flat) {
    *flat = node_is_flat(mesh, mesh->surface->nodes, within);
}

bool tsl_is_flat_within(const tsl_mesh *mesh, uint32_t triangle, tsl_vec3 centre, float radius) {
    tsl_vec3 up = v3_unit(tsl_mesh_cross(mesh, triangle), v3(0, 0, 0));
    ball within = {vf3_all(centre), vf3_all(up), radius * radius, mesh->topology->pieces[triangle]};
    bool flat;
    TSL_PICK(tsl_flat_within)(mesh, &within, &flat);
    return flat;
}

// An edge from `start` along `edge`, seen from the triangle that has the corner `apex` opposite it.
typedef struct side {
    tsl_vec3 start, edge, apex;
} side;

static inline side side_of(const tsl_mesh *mesh, uint32_t place) {
    static const uint8_t NEXT[] = {1, 2, 0, 1};
    const uint32_t *vertex = mesh->topology->triangles[place / 3].vertex, k = place % 3;
    tsl_vec3 start = mesh->positions[vertex[NEXT[k]]];
    return (side){start, v3_sub(mesh->positions[vertex[NEXT[k + 1]]], start),
                  mesh->positions[vertex[k]]};
}

static inline tsl_window *window_of(const tsl_geodesics *search, uint32_t triangle) {
    uint32_t slot = search->slots[triangle];
    tsl_window *windows = search->windows.items;
    return slot < search->windows.count && windows[slot].triangle == triangle ? windows + slot
                                                                              : NULL;
}

static inline void add_window(tsl_scope *scope, tsl_geodesics *search, tsl_window window) {
    tsl_list *list = &search->windows;
    search->slots[window.triangle] = (uint32_t)list->count;
    if (list->count < list->capacity)
        ((tsl_window *)list->items)[list->count++] = window;
    else
        TSL_PUSH(scope, list, tsl_window, window);
}

static inline bool is_within(side at, tsl_vec3 point, float radius) {
    tsl_vec3 arm = v3_sub(point, at.start);
    float share = clampf(v3_dot(arm, at.edge) / (v3_dot(at.edge, at.edge) + 1e-30f), 0, 1);
    tsl_vec3 gap = v3_madd(arm, at.edge, -share);
    return radius >= 0 && v3_dot(gap, gap) <= radius * radius;
}

// Spreads away from the source over nearly flat surface, and queues the triangles where it stops.
static void spread_directly(tsl_scope *scope, tsl_geodesics *search, float radius) {
    const tsl_mesh *mesh = search->mesh;
    tsl_window own = *(const tsl_window *)search->windows.items;
    tsl_vec3 up = v3_unit(tsl_mesh_cross(mesh, own.triangle), v3(0, 0, 0));
    for (uint32_t slot = 0; slot < search->windows.count; slot++) {
        uint32_t from = ((const tsl_window *)search->windows.items)[slot].triangle;
        bool stopped = false;
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t place = mesh->topology->across[3 * from + k];
            if (place == TSL_NONE || window_of(search, place / 3)) continue;
            side next = side_of(mesh, place);
            if (!is_within(next, own.image, radius)) continue;
            tsl_vec3 normal = v3_cross(next.edge, v3_sub(next.apex, next.start));
            float lean = v3_dot(normal, up);
            bool onward = v3_dot(v3_cross(next.edge, v3_sub(own.image, next.start)), normal) <= 0;
            own.triangle = place / 3;
            if (onward && lean >= 0 && lean * lean >= FLAT * v3_dot(normal, normal))
                add_window(scope, search, own);
            else
                stopped = true;
        }
        if (stopped) TSL_PUSH(scope, &search->queue, uint32_t, slot);
    }
}

// The window of the triangle beyond an edge. `behind` is the corner opposite, on this side.
static tsl_window unfold(tsl_window window, tsl_vec3 behind, side next, tsl_vec3 middle) {
    float length = v3_length(next.edge);
    tsl_vec3 along = v3_unit(next.edge, v3(0, 0, 0)), arm = v3_sub(window.image, next.start),
             aim = v3_sub(middle, next.start);
    tsl_vec3 back = v3_reject(arm, along), on = v3_reject(aim, along);
    float depth = v3_length(back), height = v3_length(on), foot = v3_dot(arm, along);
    float crossing = lerpf(foot, v3_dot(aim, along), depth / (depth + height + 1e-30f));
    if (crossing >= 0 && crossing <= length && v3_dot(back, v3_sub(behind, next.start)) >= 0) {
        if (height > 1e-4f * length)
            window.image = v3_madd(v3_madd(next.start, along, foot), on, -depth / height);
    } else {
        tsl_vec3 corner = v3_madd(next.start, along, 2 * crossing > length ? length : 0);
        window.before = tsl_window_distance(&window, corner), window.image = corner;
    }
    return window;
}

static void spread_unfolding(tsl_scope *scope, tsl_geodesics *search, uint32_t slot, float radius) {
    const tsl_mesh *mesh = search->mesh;
    const tsl_window own = ((const tsl_window *)search->windows.items)[slot];
    for (int k = 0; k < 3 && !scope->context->status; k++) {
        uint32_t place = mesh->topology->across[3 * own.triangle + (uint32_t)k];
        if (place == TSL_NONE) continue;
        tsl_window *known = window_of(search, place / 3);
        if (known && (known->direct || known->visits == MOST_VISITS)) continue;
        side next = side_of(mesh, place);
        if (!is_within(next, own.image, radius - own.before)) continue;
        tsl_vec3 middle = tsl_mesh_middle(mesh, place / 3);
        tsl_window found = unfold(own, tsl_mesh_corner(mesh, own.triangle, k), next, middle);
        found.triangle = place / 3, found.direct = false;
        found.visits = known ? known->visits + 1 : 1;
        if (!known)
            add_window(scope, search, found);
        else if (tsl_window_distance(&found, middle) < BETTER * tsl_window_distance(known, middle))
            *known = found;
        else
            continue;
        TSL_PUSH(scope, &search->queue, uint32_t, search->slots[place / 3]);
    }
}

void tsl_geodesics_from(tsl_scope *scope, tsl_geodesics *search, uint32_t triangle, tsl_vec3 source,
                        float radius) {
    if (!search->slots)
        search->slots = TSL_ZEROED(scope, uint32_t, search->mesh->topology->triangle_count);
    search->windows.count = search->queue.count = 0;
    if (!search->slots) return;
    add_window(scope, search, (tsl_window){triangle, true, .image = source});
    if (search->windows.count) spread_directly(scope, search, radius);
    for (size_t at = 0; at < search->queue.count && !scope->context->status; at++)
        spread_unfolding(scope, search, ((const uint32_t *)search->queue.items)[at], radius);
}
