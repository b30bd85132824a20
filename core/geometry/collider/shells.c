#include "geometry/collider/shells.h"

#include "geometry/collider/body.h"
#include "geometry/mesh/solid.h"

// An open shell is solid if those of its caps that are in the open have under this share of its
// own area. So a neck, whose ends are buried, is solid, and a collar is not.
static const float MOST_CAPS = 0.3f;

// A solid whose volume over half its area is under this many metres is a wall as well.
static const float THIN = 0.006f;

// Walls are slow to collide with. Under these shares of the mesh's area, a thin solid such as a
// finger is not one, and a stray face is nothing at all.
static const float LEAST_THIN = 0.02f, LEAST_SHEET = 5e-4f;

// An open shell covers the hair if this share of a sample of its strands start within it.
static const float COVERED = 0.03f;
enum { SAMPLES = 512 };

typedef struct shell {
    uint32_t first, end, first_cap, end_cap; // in the order of the walk; and among the caps
    uint32_t covered;                        // sampled strands
    uint8_t role;
} shell;

// A directed edge of a shell's rim, in a list of those that leave the same vertex.
typedef struct rim_edge {
    uint32_t to, next;
} rim_edge;

typedef struct sorting {
    const tsl_mesh *mesh;
    const tsl_triangle *triangles;
    uint32_t *order, *shell_of; // per triangle
    uint32_t *leaving, *step;   // per vertex: its first rim edge, and its place on the path
    uint32_t *path;
    rim_edge *edges;
    tsl_list shells, caps;
    double area; // doubled
} sorting;

static uint32_t walk(sorting *job, uint32_t seed, uint32_t first) {
    const tsl_topology *topology = job->mesh->topology;
    uint32_t end = first, number = job->shell_of[seed] = (uint32_t)job->shells.count;
    job->order[end++] = seed;
    for (size_t at = first; at < end; at++)
        for (size_t t = job->order[at], k = 0; k < 3; k++) {
            uint32_t other = topology->across[3 * t + k];
            if (other == TSL_NONE || job->shell_of[other / 3] != TSL_NONE) continue;
            job->shell_of[other / 3] = number, job->order[end++] = other / 3;
        }
    return end;
}

static uint32_t end_of(const sorting *job, size_t side, size_t end) {
    return job->triangles[side / 3].vertex[(side + end) % 3];
}

// An edge that is run both ways is no rim.
static void add_rim_edge(sorting *job, uint32_t side, uint32_t from, uint32_t to) {
    for (uint32_t *link = &job->leaving[to]; *link != TSL_NONE; link = &job->edges[*link].next)
        if (job->edges[*link].to == from) {
            *link = job->edges[*link].next;
            return;
        }
    job->edges[side] = (rim_edge){to, job->leaving[from]}, job->leaving[from] = side;
}

// Cuts off every other corner of the loop until none is left.
static void cap_loop(tsl_scope *scope, sorting *job, uint32_t *loop, size_t count) {
    for (; count > 2; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2) {
            if (i + 1 < count)
                TSL_PUSH(scope, &job->caps, tsl_triangle,
                         (tsl_triangle){{loop[i], loop[(i + 2) % count], loop[i + 1]}});
            loop[i / 2] = loop[i];
        }
}

// As many rim edges leave a vertex as reach it, so a path along them ends only where it began.
static void cap_rims_from(tsl_scope *scope, sorting *job, uint32_t vertex) {
    for (uint32_t length = 0; job->leaving[vertex] != TSL_NONE;) {
        rim_edge edge = job->edges[job->leaving[vertex]];
        job->leaving[vertex] = edge.next;
        job->step[vertex] = length, job->path[length++] = vertex;
        uint32_t start = job->step[vertex = edge.to];
        if (start >= length || job->path[start] != vertex) continue;
        cap_loop(scope, job, job->path + start, length - start);
        length = start;
    }
}

// A seam may open as the mesh moves, so it is stitched with triangles that have no area until then.
static void cap(tsl_scope *scope, sorting *job, const shell *own) {
    for (size_t at = own->first; at < own->end; at++)
        for (uint32_t side = 3 * job->order[at]; side < 3 * job->order[at] + 3; side++) {
            uint32_t from = end_of(job, side, 1), to = end_of(job, side, 2);
            uint32_t other = job->mesh->topology->across[side];
            const uint32_t *welded = job->mesh->topology->welded;
            if (other != TSL_NONE && welded[end_of(job, other, 1)] == welded[to]) {
                uint32_t twin = end_of(job, other, 2);
                if (twin != from)
                    TSL_PUSH(scope, &job->caps, tsl_triangle, (tsl_triangle){{to, from, twin}});
                to = twin;
            }
            if (from != to) add_rim_edge(job, side, from, to);
        }
    for (size_t at = own->first; at < own->end; at++)
        for (size_t k = 0; k < 3; k++)
            cap_rims_from(scope, job, job->triangles[job->order[at]].vertex[k]);
}

// `solids` are those that may bury its caps, or NULL.
static uint8_t role_of(const sorting *job, const shell *own, const tsl_mesh *solids) {
    const tsl_vec3 *points = job->mesh->positions;
    const tsl_triangle *caps = job->caps.items;
    tsl_vec3 origin = tsl_mesh_corner(job->mesh, job->order[own->first], 0);
    double areas[2] = {0}, volume = 0; // doubled, and six times
    for (size_t at = own->first; at < own->end + (own->end_cap - own->first_cap); at++) {
        const uint32_t *vertex = at < own->end ? job->triangles[job->order[at]].vertex
                                               : caps[own->first_cap + (at - own->end)].vertex;
        tsl_vec3 a = points[vertex[0]],
                 cross = v3_cross(v3_sub(points[vertex[1]], a), v3_sub(points[vertex[2]], a));
        volume += v3_dot(v3_sub(a, origin), cross);
        tsl_vec3 middle =
            v3_blend(a, points[vertex[1]], points[vertex[2]], (tsl_vec2){0.33f, 0.33f});
        if (at < own->end || !solids || v3_dot(cross, cross) == 0 ||
            !tsl_solid_covers(solids, middle, v3_unit(cross, v3(0, 1, 0))))
            areas[at >= own->end] += v3_length(cross);
    }
    if (!(areas[0] > 0)) return 0;
    if (areas[1] > MOST_CAPS * areas[0] || !(volume > 0))
        return areas[0] < LEAST_SHEET * job->area && own->end - own->first == 1 ? 0 : TSL_IS_WALL;
    bool thin = volume / 1.5 < THIN * (areas[0] + areas[1]) && areas[0] > LEAST_THIN * job->area;
    return thin ? TSL_IS_SOLID | TSL_IS_WALL : TSL_IS_SOLID;
}

static void find_shells(tsl_scope *scope, sorting *job) {
    const tsl_topology *topology = job->mesh->topology;
    size_t count = topology->triangle_count, vertices = topology->vertex_count;
    job->triangles = topology->triangles;
    job->edges = TSL_NEW(scope, rim_edge, 3 * count);
    uint32_t *numbers = TSL_NEW(scope, uint32_t, 2 * count + 3 * vertices);
    if (scope->context->status) return;
    memset(numbers, 0xff, tsl_block_size(numbers));
    job->order = numbers, job->shell_of = numbers + count, job->leaving = numbers + 2 * count;
    job->step = job->leaving + vertices, job->path = job->step + vertices;
    for (size_t t = 0; t < count; t++) job->area += v3_length(tsl_mesh_cross(job->mesh, t));
    for (uint32_t t = 0, met = 0; t < count && !scope->context->status; t++) {
        if (job->shell_of[t] != TSL_NONE) continue;
        shell own = {met, walk(job, t, met), (uint32_t)job->caps.count};
        met = own.end;
        if (!(topology->flags[t] & TSL_IGNORED)) cap(scope, job, &own);
        own.end_cap = (uint32_t)job->caps.count;
        if (!(topology->flags[t] & TSL_IGNORED)) own.role = role_of(job, &own, NULL);
        TSL_PUSH(scope, &job->shells, shell, own);
    }
}

static void assign_roles(const sorting *job, uint8_t *roles) {
    const shell *shells = job->shells.items;
    size_t count = job->mesh->topology->triangle_count;
    for (size_t t = 0; t < count; t++) roles[t] = shells[job->shell_of[t]].role;
    for (const shell *own = shells; own < shells + job->shells.count; own++)
        memset(roles + count + own->first_cap, own->role & TSL_IS_SOLID,
               own->end_cap - own->first_cap);
}

static void index_part(tsl_scope *scope, tsl_shells *shells, const tsl_triangle *triangles,
                       int part) {
    size_t count = tsl_block_size(shells->roles), used = 0;
    uint8_t *flags = TSL_NEW(scope, uint8_t, count);
    tsl_topology *topology = tsl_clone_value(scope, shells->rest->topology);
    tsl_mesh *mesh =
        tsl_mesh_deformed(scope, shells->rest, shells->rest->positions, shells->rest->pose);
    if (scope->context->status) return;
    for (size_t t = 0; t < count; t++) {
        flags[t] = shells->roles[t] >> part & 1 ? 0 : TSL_IGNORED;
        if (part == TSL_WALLS && !flags[t]) flags[t] = topology->flags[t];
        used += !(flags[t] & TSL_IGNORED);
    }
    topology->triangle_count = count;
    TSL_SET(topology->triangles, triangles);
    TSL_SET(topology->flags, flags);
    TSL_SET(topology->across, NULL);
    TSL_SET(topology->originals, NULL);
    TSL_SET(topology->pieces, NULL);
    TSL_SET(mesh->topology, topology);
    TSL_SET(shells->parts[part], used ? mesh : NULL);
    if (used && tsl_mesh_normals(scope->context, mesh))
        tsl_tree_lay_out(scope, mesh, shells->rest->topology->triangle_count);
    if (!used || scope->context->status) return;
    size_t leaves = tsl_block_size(mesh->surface->leaves) / sizeof(tsl_bvh_leaf);
    vi *corners = TSL_NEW(scope, vi, 3 * leaves);
    TSL_SET(shells->corners[part], corners);
    for (size_t i = 0; corners && i < 3 * leaves; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            corners[i][lane] =
                (int32_t)triangles[mesh->surface->leaves[i / 3].triangle[lane]].vertex[i % 3];
    if (corners) TSL_PICK(tsl_refit_to)(mesh, corners, mesh->positions);
}

static tsl_status index_parts(tsl_scope *scope, const sorting *job, tsl_shells *shells,
                              const tsl_triangle *triangles) {
    assign_roles(job, shells->roles);
    for (int part = 0; part < TSL_BODY_PARTS; part++) index_part(scope, shells, triangles, part);
    return scope->context->status;
}

static shell *shell_at(const sorting *job, uint32_t triangle) {
    shell *own = job->shells.items;
    size_t count = job->mesh->topology->triangle_count;
    if (triangle < count) return own + job->shell_of[triangle];
    while (own->end_cap <= triangle - count) own++;
    return own;
}

// A strand starts within a shell if that is over its root, or if it runs through one of its caps;
// but not if it comes out through the shell's faces, since then its root is only buried.
static void sample_strand(sorting *job, const tsl_shells *shells, const tsl_strands *hair,
                          size_t strand) {
    const tsl_mesh *solids = shells->parts[TSL_SOLIDS];
    tsl_quat into = quat_inverse(job->mesh->pose.rotation);
    tsl_vec3 shift = d3_between(job->mesh->pose.origin, hair->origin);
    tsl_vec3 at = quat_rotate(into, v3_add(tsl_root(hair, strand), shift));
    tsl_hit hit = {TSL_NONE, .distance = 0.002f};
    for (int part = 0; part < TSL_BODY_PARTS; part++) {
        if (!shells->parts[part]) continue;
        tsl_hit found = tsl_mesh_nearest(shells->parts[part], at, fabsf(hit.distance));
        if (found.triangle != TSL_NONE) hit = found;
    }
    if (hit.triangle != TSL_NONE) shell_at(job, hit.triangle)->role |= TSL_HAS_ROOTS;
    if (!solids) return;
    tsl_vec3 up = quat_rotate(into, quat_z(hair->base[strand]));
    hit = tsl_mesh_cast(solids, v3_madd(at, up, 0.002f), up, INFINITY);
    bool leaves = hit.triangle != TSL_NONE && v3_dot(tsl_mesh_cross(solids, hit.triangle), up) > 0;
    shell *cover = leaves ? shell_at(job, hit.triangle) : NULL;
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 next = quat_rotate(into, v3_add(hair->positions[k], shift));
        hit = tsl_mesh_cast(solids, at, v3_unit(v3_sub(next, at), up), v3_distance(at, next));
        at = next;
        if (hit.triangle == TSL_NONE) continue;
        if (hit.triangle >= job->mesh->topology->triangle_count)
            cover = shell_at(job, hit.triangle);
        else if (cover == shell_at(job, hit.triangle))
            return;
    }
    if (cover) cover->covered++;
}

// Returns whether any wall became a solid.
static bool find_plugged(sorting *job, const tsl_mesh *solids) {
    bool any = false;
    shell *all = job->shells.items;
    for (shell *own = all; solids && own < all + job->shells.count; own++)
        if (own->role == TSL_IS_WALL) any |= (own->role = role_of(job, own, solids)) != TSL_IS_WALL;
    return any;
}

// Returns whether any solid became a wall.
static bool find_covers(sorting *job, const tsl_shells *shells, const tsl_strands *hair) {
    size_t stride = hair->count / SAMPLES + 1;
    for (size_t i = 0; i < hair->count; i += stride) sample_strand(job, shells, hair, i);
    bool any = false;
    shell *all = job->shells.items;
    for (shell *own = all; own < all + job->shells.count; own++)
        if (own->end_cap > own->first_cap && !(own->role & TSL_HAS_ROOTS) &&
            (float)(own->covered * stride) > COVERED * (float)hair->count)
            own->role = TSL_IS_WALL, any = true;
    return any;
}

static void shells_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_shells *own = value;
    visit(own->rest, user), visit(own->roles, user);
    for (int part = 0; part < TSL_BODY_PARTS; part++)
        visit(own->parts[part], user), visit(own->corners[part], user);
}

tsl_status tsl_shells_new(tsl_context *context, const tsl_mesh *rest, const tsl_strands *hair,
                          tsl_shells **out) {
    size_t count = rest->topology->triangle_count;
    if (!count) return tsl_fail(context, TSL_INVALID, "a collider has no faces; leave it out");
    TSL_SCOPE(scope, context);
    sorting job = {rest};
    find_shells(scope, &job);
    size_t total = count + job.caps.count;
    tsl_triangle *triangles = TSL_NEW(scope, tsl_triangle, total);
    tsl_shells *shells = tsl_alloc_value(scope, sizeof *shells, shells_children);
    TSL_TRY(context->status);
    TSL_SET(shells->rest, rest);
    TSL_SET(shells->roles, TSL_NEW(scope, uint8_t, total));
    TSL_TRY(context->status);
    memcpy(triangles, job.triangles, count * sizeof *triangles);
    if (total > count)
        memcpy(triangles + count, job.caps.items, (total - count) * sizeof *triangles);
    TSL_TRY(index_parts(scope, &job, shells, triangles));
    if (find_plugged(&job, shells->parts[TSL_SOLIDS]))
        TSL_TRY(index_parts(scope, &job, shells, triangles));
    if (hair && find_covers(&job, shells, tsl_at_rest(hair)))
        TSL_TRY(index_parts(scope, &job, shells, triangles));
    if (!shells->parts[TSL_SOLIDS] && !shells->parts[TSL_WALLS])
        return tsl_fail(context, TSL_INVALID, "a collider's faces have no area; leave it out");
    assign_roles(&job, shells->roles);
    for (size_t t = 0; t < count; t++)
        shells->has_sheets |= (shells->roles[t] & (TSL_IS_SOLID | TSL_IS_WALL)) == TSL_IS_WALL;
    return TSL_PUBLISH(context, out, shells);
}
