// Moving and scaling hair as a whole: by hand, or with a body that is scaled while it plays.
//
// A scaled body is shrunk back to its size at rest, the hair is posed on that, and the result is
// scaled. So the kernels know only turns and shifts, and unscaled motion costs nothing more.
#include "motion/deform/follow.h"

#include "base/sort.h"
#include "geometry/strands/stretch.h"

enum { SAMPLES = 127 };

// Within this of 1, a scale is rounding error.
static const float SAME_SIZE = 1e-3f;

// Unlike tsl_strands_transform, it keeps the parting and, if `bound`, the binding and rest pose.
static tsl_strands *mapped(tsl_scope *scope, const tsl_strands *hair, const tsl_affine *map,
                           bool bound) {
    tsl_strands *moved = NULL;
    if (!hair || scope->context->status) return NULL;
    tsl_strands_transform(scope->context, hair, map, &moved);
    if (!tsl_hold(scope, moved)) return NULL;
    const tsl_parting *parting = &hair->parting;
    tsl_vec3 none = {0};
    moved->parting = (tsl_parting){tsl_affine_vector(map, parting->crown),
                                   v3_unit(tsl_affine_vector(map, parting->side), none),
                                   v3_unit(tsl_affine_vector(map, parting->forward), none),
                                   parting->roughness * (float)tsl_affine_scale(map)};
    if (!bound) {
        TSL_SET(moved->rest, mapped(scope, hair->rest, map, false));
        return moved;
    }
    moved->parting = hair->parting;
    TSL_SET(moved->scalp, hair->scalp);
    TSL_SET(moved->rest, tsl_at_rest(hair));
    const tsl_attribute *seats[] = {tsl_attribute_find(hair, "root_triangle"),
                                    tsl_attribute_find(hair, "root_coords")};
    for (size_t i = 0; i < TSL_COUNT(seats); i++)
        if (seats[i]) tsl_attribute_set(scope->context, moved, seats[i]);
    return moved;
}

static tsl_affine scaling(tsl_dvec3 centre, double scale) {
    return (tsl_affine){{{scale, 0, 0, centre.x * (1 - scale)},
                         {0, scale, 0, centre.y * (1 - scale)},
                         {0, 0, scale, centre.z * (1 - scale)}}};
}

tsl_status tsl_strands_move(tsl_context *context, const tsl_strands *hair,
                            const tsl_strands_move_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_affine size = scaling(options->move.pivot, options->scale),
               place = tsl_affine_from_pose(
                   tsl_pose_moved((tsl_pose){.rotation = TSL_IDENTITY}, &options->move)),
               map = tsl_affine_mul(&place, &size);
    tsl_strands *moved = mapped(scope, hair, &map, options->poses);
    // A rotation in floats is not quite of unit scale, which must not change the widths.
    if (moved && options->scale == 1) {
        tsl_attribute_remove(moved, "width");
        const tsl_attribute *width = tsl_attribute_find(hair, "width");
        if (width) tsl_attribute_set(context, moved, width);
    }
    return TSL_PUBLISH(context, out, moved);
}

float tsl_roots_scale(const tsl_roots *roots, const tsl_mesh *body) {
    const tsl_vec3 *was = roots->mesh->positions, *now = body->positions;
    if (was == now || body->topology->vertex_count != roots->mesh->topology->vertex_count) return 1;
    uint64_t ratios[SAMPLES], spare[SAMPLES];
    float values[SAMPLES];
    uint32_t count = 0;
    for (size_t i = 0; roots->vertex_count && i < SAMPLES; i++) {
        size_t hub = i * roots->vertex_count / SAMPLES,
               first = hub ? roots->vertices[hub - 1].end : 0,
               spokes = roots->vertices[hub].end - first;
        if (!spokes) continue;
        uint32_t a = roots->vertices[hub].vertex, b = roots->spokes[first + i % spokes].vertex;
        values[count] = v3_distance(now[a], now[b]) / v3_distance(was[a], was[b]);
        if (isfinite(values[count]))
            ratios[count] = tsl_keyed(tsl_float_key(values[count]), count), count++;
    }
    if (!count) return 1;
    tsl_sort_keyed(ratios, spare, count);
    float middle = values[(uint32_t)ratios[count / 2]],
          spread =
              values[(uint32_t)ratios[count - 1 - count / 6]] - values[(uint32_t)ratios[count / 6]];
    float trust = smoothstepf(1, 2, fabsf(middle - 1) / maxf(spread, SAME_SIZE / 2));
    return maxf(lerpf(1, middle, trust), 1e-6f);
}

// A mesh divided by `scale` about the origin of `body`.
static const tsl_mesh *shrunk(tsl_scope *scope, const tsl_mesh *mesh, const tsl_mesh *body,
                              float scale) {
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, mesh->topology->vertex_count);
    for (size_t i = 0; positions && i < mesh->topology->vertex_count; i++)
        positions[i] = v3_scale(mesh->positions[i], 1 / scale);
    tsl_affine map = scaling(body->pose.origin, 1.0 / scale);
    return tsl_mesh_deformed(
        scope, mesh, positions,
        (tsl_pose){tsl_affine_point(&map, mesh->pose.origin), mesh->pose.rotation});
}

// The colliders in the world of the shrunken body, which becomes `small`.
static const tsl_collider *const *shrunk_colliders(tsl_scope *scope,
                                                   const tsl_follow_options *options,
                                                   const tsl_mesh *small, const tsl_affine *map,
                                                   float scale) {
    size_t count = tsl_collider_count(options->colliders);
    const tsl_collider **list = TSL_ZEROED(scope, const tsl_collider *, count + 1);
    for (size_t i = 0; i < count && !scope->context->status; i++) {
        tsl_collider own = *options->colliders[i], *made = NULL;
        own.from = tsl_affine_point(map, own.from), own.radius /= scale;
        if (own.kind != TSL_PLANE) own.to = tsl_affine_point(map, own.to);
        if (own.mesh)
            own.mesh =
                own.mesh == options->body ? small : shrunk(scope, own.mesh, options->body, scale);
        if (!scope->context->status) tsl_collider_new(scope->context, &own, &made);
        list[i] = tsl_hold(scope, made);
    }
    return list;
}

static tsl_status grow_back(tsl_scope *scope, const tsl_strands *small, const tsl_mesh *body,
                            float scale, tsl_strands **out) {
    tsl_affine map = scaling(body->pose.origin, scale);
    tsl_strands *whole = mapped(scope, tsl_hold(scope, small), &map, true);
    return TSL_PUBLISH(scope->context, out, whole);
}

tsl_status tsl_attach_scaled(tsl_context *context, const tsl_strands *hair, const tsl_roots *roots,
                             const tsl_mesh *body, tsl_strands **out) {
    float scale = tsl_roots_scale(roots, body);
    if (scale == 1) return tsl_attach(context, hair, roots, body, out);
    TSL_SCOPE(scope, context);
    const tsl_mesh *plain = shrunk(scope, body, body, scale);
    tsl_strands *small = NULL;
    if (plain) tsl_attach(context, hair, roots, plain, &small);
    return grow_back(scope, small, body, scale, out);
}

static double total_length(const tsl_strands *hair) {
    double total = 0;
    for (size_t i = 0; i < hair->count; i++) total += tsl_strand_length(hair, i);
    return total;
}

tsl_status tsl_follow_scaled(tsl_context *context, const tsl_following *following,
                             const tsl_strands *guides, const tsl_follow_options *options,
                             tsl_strands **out) {
    float scale = options->roots ? tsl_roots_scale(options->roots, options->body) : 1;
    double longer = scale == 1 ? 1 : total_length(guides) / total_length(following->guides);
    bool scaled = fabs(longer - scale) < fabs(longer - 1);
    if (!scaled && fabsf(scale - 1) > 0.1f)
        tsl_warn(context, "the body is scaled, but its guides keep their size, as simulated ones "
                          "do; transfer the groom to a character of that size first");
    if (!scaled) return tsl_follow(context, following, guides, options, out);
    TSL_SCOPE(scope, context);
    tsl_follow_options plain = *options;
    plain.body = shrunk(scope, options->body, options->body, scale);
    tsl_affine map = scaling(options->body->pose.origin, 1.0 / scale);
    plain.colliders = shrunk_colliders(scope, options, plain.body, &map, scale);
    const tsl_strands *small_guides = mapped(scope, guides, &map, true);
    tsl_strands *small = NULL;
    if (!context->status) tsl_follow(context, following, small_guides, &plain, &small);
    return grow_back(scope, small, options->body, scale, out);
}
