#include "motion/deform/roots.h"

#include "base/sort.h"
#include "base/threads.h"
#include "geometry/mesh/scalp.h"
#include "geometry/mesh/surface.h"

#include <string.h>

static void roots_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_roots *roots = value;
    const void *blocks[] = {roots->mesh, roots->seats, roots->vertices, roots->spokes};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

// By content, so that the answer cannot depend on what a cache happened to keep.
bool tsl_same_shape(const tsl_mesh *a, const tsl_mesh *b) {
    size_t count = a->topology->vertex_count;
    return count == b->topology->vertex_count &&
           (a->positions == b->positions ||
            memcmp(a->positions, b->positions, count * sizeof(tsl_vec3)) == 0);
}

tsl_status tsl_same_points(tsl_context *context, const tsl_strands *rest, const tsl_strands *hair,
                           const char *what) {
    if (hair->count == rest->count &&
        memcmp(hair->offsets, rest->offsets, (rest->count + 1) * sizeof(uint32_t)) == 0)
        return TSL_OK;
    return tsl_fail(context, TSL_INVALID,
                    "%s has %zu points in %zu strands, but %zu in %zu are expected of it; it must "
                    "match the hair at rest, strand for strand",
                    what, hair->point_count, hair->count, rest->point_count, rest->count);
}

static tsl_status refuse(tsl_context *context, const tsl_topology *grown,
                         const tsl_topology *body) {
    const char *advice = "transfer the hair to this body first";
    if (grown->vertex_count != body->vertex_count || grown->face_count != body->face_count)
        return tsl_fail(context, TSL_INVALID,
                        "the hair grew on a mesh of %zu vertices and %zu faces, but the body's "
                        "topology has %zu and %zu; %s",
                        grown->vertex_count, grown->face_count, body->vertex_count,
                        body->face_count, advice);
    size_t face = 0;
    while (face + 1 < body->face_count && grown->offsets[face + 1] == body->offsets[face + 1] &&
           memcmp(grown->corners + grown->offsets[face], body->corners + body->offsets[face],
                  (body->offsets[face + 1] - body->offsets[face]) * sizeof(uint32_t)) == 0)
        face++;
    return tsl_fail(context, TSL_INVALID,
                    "the body's topology is not that of the mesh the hair grew on: face %zu has "
                    "other vertices; %s",
                    face + 1, advice);
}

typedef struct seating {
    const tsl_strands *hair;
    const tsl_mesh *mesh;
    const uint32_t *triangles; // NULL to search
    const tsl_vec2 *coords;
    tsl_seat *seats;
} seating;

// Leaves the mesh's own vertex numbers in the corners.
static void seat_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const seating *job = user;
    const tsl_mesh *mesh = job->mesh;
    tsl_vec3 shift = d3_between(mesh->pose.origin, job->hair->origin);
    for (size_t i = begin; i < end; i++) {
        tsl_vec3 root = v3_add(tsl_root(job->hair, i), shift);
        tsl_hit hit = job->triangles ? (tsl_hit){job->triangles[i], job->coords[i]}
                                     : tsl_mesh_nearest(mesh, root, INFINITY);
        if (hit.triangle >= mesh->topology->triangle_count) {
            tsl_fail(context, TSL_INVALID, "strand %zu has no place on the body", i + 1);
            return;
        }
        tsl_seat *seat = &job->seats[i];
        seat->at = hit.at;
        seat->offset = v3_sub(root, tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at));
        for (int k = 0; k < 3; k++)
            seat->corner[k] =
                mesh->topology->welded[mesh->topology->triangles[hit.triangle].vertex[k]];
    }
}

// The rotation nearest to the tangents, which favours neither.
static tsl_quat hub_frame(const tsl_roots *roots, size_t hub, const tsl_vec3 *positions) {
    tsl_vec3 centre = positions[roots->vertices[hub].vertex], u = v3(0, 0, 0), v = u;
    for (size_t i = hub ? roots->vertices[hub - 1].end : 0; i < roots->vertices[hub].end; i++) {
        tsl_vec3 edge = v3_sub(positions[roots->spokes[i].vertex], centre);
        u = v3_madd(u, edge, roots->spokes[i].weight.x),
        v = v3_madd(v, edge, roots->spokes[i].weight.y);
    }
    tsl_vec3 normal = v3_unit(v3_cross(u, v), v3(0, 1, 0));
    return tsl_quat_facing(normal, v3_add(u, v3_cross(v, normal)));
}

// Adds the two edges that leave a triangle's corner, weighted so that they sum to the vertex's
// tangents laid into the triangle, times its area.
static void add_spokes(const tsl_mesh *mesh, size_t triangle, int corner, tsl_vec3 normal,
                       tsl_spoke *spokes, uint32_t *count) {
    const uint32_t *vertex = mesh->topology->triangles[triangle].vertex;
    tsl_vec3 x = v3_perpendicular(normal), y = v3_cross(normal, x),
             face = v3_unit(tsl_mesh_cross(mesh, triangle), v3(0, 0, 0));
    for (int side = 1; side < 3; side++) {
        tsl_vec3 other = v3_sub(tsl_mesh_corner(mesh, triangle, (corner + 3 - side) % 3),
                                tsl_mesh_corner(mesh, triangle, corner));
        tsl_vec3 dual = v3_scale(v3_cross(other, face), side == 1 ? 1e4f : -1e4f);
        uint32_t far = mesh->topology->welded[vertex[(corner + side) % 3]], at = 0;
        // A fan of thousands is not worth searching; a repeated spoke only costs time.
        while (at < *count && (spokes[at].vertex != far || *count > 32))
            at = *count > 32 ? *count : at + 1;
        if (at == *count) spokes[(*count)++] = (tsl_spoke){far};
        spokes[at].weight.x += v3_dot(dual, x), spokes[at].weight.y += v3_dot(dual, y);
    }
}

static void gather_spokes(tsl_scope *scope, tsl_roots *roots, size_t count) {
    const tsl_mesh *mesh = roots->mesh;
    const tsl_topology *topology = mesh->topology;
    size_t corners = 3 * topology->triangle_count;
    const tsl_vec3 *normals = tsl_mesh_normals(scope->context, mesh);
    uint32_t *slots = TSL_NEW(scope, uint32_t, topology->vertex_count);
    tsl_hub *hubs = TSL_ZEROED(scope, tsl_hub, TSL_MIN(topology->vertex_count, 3 * count));
    uint64_t *order = TSL_NEW(scope, uint64_t, 2 * corners);
    if (!order) return;
    memset(slots, 0xff, topology->vertex_count * sizeof *slots);
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t *corner = &roots->seats[i / 3].corner[i % 3];
        if (slots[*corner] == TSL_NONE)
            hubs[slots[*corner] = (uint32_t)roots->vertex_count++].vertex = *corner;
        *corner = slots[*corner];
    }
    size_t used = 0;
    for (uint32_t i = 0; i < corners; i++) {
        uint32_t slot = slots[topology->welded[topology->triangles[i / 3].vertex[i % 3]]];
        if (slot != TSL_NONE) order[used++] = tsl_keyed(slot, i);
    }
    tsl_sort_keyed(order, order + corners, used);
    TSL_SET(roots->vertices, hubs);
    TSL_SET(roots->spokes, TSL_NEW(scope, tsl_spoke, 2 * used));
    for (size_t hub = 0, at = 0; roots->spokes && hub < roots->vertex_count; hub++) {
        uint32_t first = hub ? hubs[hub - 1].end : 0, own = 0;
        for (; at < used && order[at] >> 32 == hub; at++)
            add_spokes(mesh, (uint32_t)order[at] / 3, (uint32_t)order[at] % 3,
                       normals[hubs[hub].vertex], roots->spokes + first, &own);
        hubs[hub].end = first + own;
        hubs[hub].unturn = quat_inverse(hub_frame(roots, hub, mesh->positions));
    }
}

tsl_status tsl_roots_new(tsl_context *context, const tsl_strands *hair, const tsl_mesh *body,
                         tsl_roots **out) {
    TSL_SCOPE(scope, context);
    seating job = {hair, .triangles = tsl_attribute_data(hair, "root_triangle", TSL_PER_STRAND, 1),
                   .coords = tsl_attribute_data(hair, "root_coords", TSL_PER_STRAND, 2)};
    if (hair->scalp && job.triangles && job.coords) {
        job.mesh = hair->scalp->mesh;
        // A part of a mesh keeps every vertex, so hair grown on it fits the whole.
        if (!tsl_digest_equal(job.mesh->topology->digest, body->topology->digest) &&
            !tsl_same_shape(job.mesh, body))
            return refuse(context, job.mesh->topology, body->topology);
    } else {
        job.triangles = NULL;
        job.mesh = tsl_mesh_unrotated(scope, body);
        TSL_TRY(context->status);
        TSL_TRY(tsl_mesh_index(context, job.mesh));
    }
    job.seats = TSL_NEW(scope, tsl_seat, hair->count);
    tsl_roots *roots = tsl_alloc_value(scope, sizeof *roots, roots_children);
    TSL_TRY(tsl_parallel(context, hair->count, 4096, seat_block, &job));
    TSL_SET(roots->mesh, job.mesh);
    TSL_SET(roots->seats, job.seats);
    gather_spokes(scope, roots, hair->count);
    return TSL_PUBLISH(context, out, roots);
}

tsl_root_frames tsl_roots_ride(tsl_scope *scope, const tsl_roots *roots, const tsl_strands *hair,
                               const tsl_mesh *body) {
    tsl_root_frames ride = {roots, body->pose.origin, body->pose.rotation};
    if (body->topology->vertex_count != roots->mesh->topology->vertex_count) {
        refuse(scope->context, roots->mesh->topology, body->topology);
        return ride;
    }
    if (tsl_same_shape(body, roots->mesh)) {
        tsl_affine pose = tsl_affine_from_pose(body->pose);
        tsl_dvec3 from = roots->mesh->pose.origin, to = hair->origin;
        ride.origin =
            tsl_affine_point(&pose, (tsl_dvec3){to.x - from.x, to.y - from.y, to.z - from.z});
        return ride;
    }
    tsl_placement *vertices = TSL_NEW(scope, tsl_placement, roots->vertex_count);
    for (size_t i = 0; vertices && i < roots->vertex_count; i++) {
        const tsl_hub *hub = &roots->vertices[i];
        vertices[i] = (tsl_placement){
            quat_mul(ride.turn, quat_mul(hub_frame(roots, i, body->positions), hub->unturn)),
            quat_rotate(ride.turn, body->positions[hub->vertex])};
    }
    ride.vertices = vertices;
    return ride;
}

tsl_strands *tsl_posed_new(tsl_scope *scope, const tsl_strands *rest, tsl_dvec3 origin) {
    tsl_quat *base = TSL_NEW(scope, tsl_quat, rest->count);
    tsl_strands *posed = tsl_strands_edit(scope, rest);
    if (!posed) return NULL;
    posed->origin = origin;
    TSL_SET(posed->base, base);
    TSL_SET(posed->rest, rest);
    return posed;
}

tsl_status tsl_posed_finish(tsl_scope *scope, tsl_strands *posed) {
    const tsl_strands *rest = posed->rest;
    for (size_t a = 0; a < posed->attribute_count && !scope->context->status; a++) {
        tsl_attribute *attribute = &posed->attributes[a];
        if (attribute->meaning != TSL_VECTOR && attribute->meaning != TSL_POINT) continue;
        const tsl_vec3 *from = attribute->data;
        tsl_vec3 *to = TSL_NEW(scope, tsl_vec3, tsl_domain_size(rest, attribute->domain));
        bool per_point = attribute->domain == TSL_PER_POINT;
        float anchored = attribute->meaning == TSL_POINT;
        for (size_t i = 0; to && i < rest->count; i++) {
            tsl_quat turn = quat_mul(posed->base[i], quat_inverse(rest->base[i]));
            size_t end = per_point ? rest->offsets[i + 1] : i + 1;
            for (size_t k = per_point ? rest->offsets[i] : i; k < end; k++)
                to[k] = v3_madd(quat_rotate(turn, v3_madd(from[k], tsl_root(rest, i), -anchored)),
                                tsl_root(posed, i), anchored);
        }
        if (to) TSL_SET(attribute->data, to);
    }
    return scope->context->status;
}

tsl_status tsl_posed_keep(tsl_context *context, const tsl_strands *posed, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *kept = tsl_clone_value(scope, posed);
    if (kept) TSL_SET(kept->rest, NULL);
    return TSL_PUBLISH(context, out, kept);
}
