#include "geometry/collider/placed.h"

#include "geometry/collider/shells.h"

static tsl_placed place_mesh(const tsl_collider *shape, tsl_dvec3 origin) {
    return (tsl_placed){shape, shape->mesh->pose.rotation,
                        d3_between(origin, shape->mesh->pose.origin)};
}

static tsl_placed place_capsule(const tsl_collider *shape, tsl_dvec3 origin) {
    return (tsl_placed){shape, TSL_IDENTITY, d3_between(origin, shape->from),
                        d3_between(shape->from, shape->to)};
}

static void capsule_distances(const tsl_placed *placed, const vf3 *points, tsl_distances *out) {
    vf3 arm = vf3_sub(*points, vf3_all(placed->position)), axis = vf3_all(placed->axis);
    vf along = vf3_dot(arm, axis) / (v3_dot(placed->axis, placed->axis) + 1e-20f);
    arm = vf3_msub(arm, axis, vf_clamp(along, 0, 1));
    *out = (tsl_distances){vf3_length(arm) - placed->shape->radius,
                           vf3_unit(arm, vf3_all(v3(0, 1, 0)))};
}

static tsl_placed place_plane(const tsl_collider *shape, tsl_dvec3 origin) {
    return (tsl_placed){shape, TSL_IDENTITY, d3_between(origin, shape->from),
                        v3_unit(d3_between((tsl_dvec3){0}, shape->to), v3(0, 1, 0))};
}

static void plane_distances(const tsl_placed *placed, const vf3 *points, tsl_distances *out) {
    vf3 normal = vf3_all(placed->axis);
    *out = (tsl_distances){vf3_dot(vf3_sub(*points, vf3_all(placed->position)), normal), normal};
}

const tsl_collider_row TSL_COLLIDER_ROWS[TSL_COLLIDER_KINDS] = {
    [TSL_MESH] = {"mesh", place_mesh},
    [TSL_CAPSULE] = {"capsule", place_capsule, capsule_distances},
    [TSL_PLANE] = {"plane", place_plane, plane_distances},
};

int tsl_collider_kind_named(const char *name) {
    int kind = 0;
    while (kind < TSL_COLLIDER_KINDS && strcmp(TSL_COLLIDER_ROWS[kind].name, name) != 0) kind++;
    return kind;
}

static void collider_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_collider *shape = value;
    visit(shape->mesh, user);
    visit(shape->rest, user);
    visit(shape->shells, user);
}

tsl_status tsl_collider_new(tsl_context *context, const tsl_collider *description,
                            tsl_collider **out) {
    const tsl_mesh *mesh = description->mesh, *rest = description->rest;
    if (description->kind < 0 || description->kind >= TSL_COLLIDER_KINDS)
        return tsl_fail(context, TSL_INVALID, "there is no such kind of collider");
    if (description->kind == TSL_MESH ? !mesh || !rest : mesh || rest)
        return tsl_fail(context, TSL_INVALID,
                        "a mesh collider, and no other, has a posed mesh and one at rest");
    if (mesh && !rest->topology->triangle_count)
        return tsl_fail(context, TSL_INVALID, "a collider has no faces; leave it out");
    if (mesh && !tsl_digest_equal(mesh->topology->digest, rest->topology->digest))
        return tsl_fail(context, TSL_INVALID,
                        "a collider's topology changes in time; it may only move and deform");
    if (description->shells &&
        !(rest &&
          tsl_digest_equal(description->shells->rest->topology->digest, rest->topology->digest)))
        return tsl_fail(context, TSL_INVALID, "the shells are of another mesh");
    TSL_SCOPE(scope, context);
    tsl_collider *shape = tsl_alloc_value(scope, sizeof *shape, collider_children);
    TSL_TRY(context->status);
    *shape = *description;
    tsl_retain(mesh), tsl_retain(rest), tsl_retain(shape->shells);
    return TSL_PUBLISH(context, out, shape);
}

size_t tsl_collider_count(const tsl_collider *const *colliders) {
    size_t count = 0;
    while (colliders && colliders[count]) count++;
    return count;
}

size_t tsl_collider_triangles(const tsl_collider *collider) {
    return collider->shells ? tsl_block_size(collider->shells->roles)
                            : collider->rest->topology->triangle_count;
}
