// Pins on the first body are drawn onto the second, by a few rounds of matching and smoothing (a
// non-rigid iterated closest point). Space follows the pins by Shepard's inverse-distance weights.
#include "groom/scalp/warp.h"

#include "base/simd.h"
#include "base/threads.h"
#include "groom/scalp/likeness.h"

#include <string.h>

enum { PINS = 1600, ROUNDS = 4, SIDE = 48 };

// In radii: half the lattice's cells are within about this of its middle, which is at the jaw.
static const float SPREAD = 2.5f, MIDDLE = -0.8f;
static const float TOUCHING = 0.003f; // radii within which two surfaces are the same one
// Radii within which a scalp fits a body as it stands: a head, and anything else, such as a cap.
static const float HEAD_FITS = 0.02f, CAP_FITS = 0.15f;
static const float LEAST_TURN = 0.9962f; // cos 5: faces lean by up to 10 degrees on a level neck

typedef struct pin {
    tsl_vec3 place; // in radii from the first centre
    tsl_vec3 shift; // from where the similarity puts it
    float weight;
    uint32_t triangle;
    tsl_vec2 at;
} pin;

typedef struct pins {
    pin *all;
    size_t count;
    float softness; // radii over which the nearest few are averaged
} pins;

static void warp_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_warp *warp = value;
    const void *blocks[] = {warp->from, warp->to, warp->skin, warp->uvs, warp->shifts};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

static tsl_vec3 in_radii(const tsl_warp *warp, tsl_vec3 point) {
    return v3_scale(v3_sub(point, warp->from_centre), 1 / warp->radius);
}

static tsl_vec3 aligned(const tsl_warp *warp, tsl_vec3 point) {
    return v3_madd(warp->to_centre, quat_rotate(warp->rotation, v3_sub(point, warp->from_centre)),
                   warp->scale);
}

static tsl_vec3 place_of(const tsl_mesh *mesh, tsl_hit hit) {
    return tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at);
}

static tsl_vec3 normal_of(const tsl_mesh *mesh, uint32_t triangle) {
    return v3_unit(tsl_mesh_cross(mesh, triangle), v3(0, 1, 0));
}

TSL_INLINE vf3 shift_at(const pins *set, vf3 place) {
    vf3 sum = vf3_zero();
    vf total = vf_all(1e-30f);
    for (const pin *own = set->all; own < set->all + set->count; own++) {
        vf3 gap = vf3_sub(place, vf3_all(own->place));
        vf squared = vf3_dot(gap, gap) + set->softness * set->softness;
        vf weight = own->weight / (squared * squared * squared);
        sum = vf3_madd(sum, vf3_all(own->shift), weight), total += weight;
    }
    return (vf3){sum.x / total, sum.y / total, sum.z / total};
}

static float lattice_place(int node) {
    float u = ((float)node + 0.5f) * (2.f / SIDE) - 1;
    return SPREAD * u / sqrtf(1 - u * u);
}

static float lattice_node(float place) {
    float u = place / sqrtf(SPREAD * SPREAD + place * place);
    return clampf((u + 1) * (SIDE / 2.f) - 0.5f, 0, SIDE - 1.001f);
}

typedef struct spreading {
    const pins *set;
    tsl_vec3 *shifts; // the places, until they are replaced by their shifts
} spreading;

TSL_KERNEL_TASK(tsl_warp_spread) {
    const spreading *job = user;
    for (size_t first = begin; first < end; first += LANES) {
        int lanes = (int)TSL_MIN(end - first, LANES);
        vf3 place = vf3_zero();
        for (int lane = 0; lane < lanes; lane++) vf3_set(&place, lane, job->shifts[first + lane]);
        vf3 shift = shift_at(job->set, place);
        for (int lane = 0; lane < lanes; lane++) job->shifts[first + lane] = vf3_lane(&shift, lane);
    }
}

static tsl_status spread(tsl_context *context, const pins *set, tsl_vec3 *places, size_t count) {
    return tsl_parallel(context, count, 512, TSL_PICK(tsl_warp_spread), &(spreading){set, places});
}

tsl_vec3 tsl_warp_point(const tsl_warp *warp, tsl_vec3 point) {
    tsl_vec3 place = in_radii(warp, point);
    tsl_vec3 at = {lattice_node(place.x), lattice_node(place.y - MIDDLE), lattice_node(place.z)};
    int x = (int)at.x, y = (int)at.y, z = (int)at.z;
    const tsl_vec3 *cell = warp->shifts + (z * SIDE + y) * SIDE + x;
    tsl_vec3 rows[4];
    for (int k = 0; k < 4; k++) {
        const tsl_vec3 *row = cell + (k & 1) * SIDE + (k >> 1) * SIDE * SIDE;
        rows[k] = v3_lerp(row[0], row[1], at.x - (float)x);
    }
    return v3_add(aligned(warp, point),
                  v3_lerp(v3_lerp(rows[0], rows[1], at.y - (float)y),
                          v3_lerp(rows[2], rows[3], at.y - (float)y), at.z - (float)z));
}

// The same place on the second mesh, if vertices or UVs tell.
static tsl_hit match_exactly(const tsl_warp *warp, uint32_t triangle, tsl_vec2 at, tsl_vec3 near) {
    const tsl_mesh *from = warp->from->mesh, *to = warp->to->mesh;
    if (warp->by_vertex) {
        if (triangle < to->topology->triangle_count &&
            !(to->topology->flags[triangle] & TSL_IGNORED) &&
            !memcmp(from->topology->triangles[triangle].vertex,
                    to->topology->triangles[triangle].vertex, sizeof(uint32_t[3])))
            return (tsl_hit){triangle, at};
        return tsl_mesh_nearest(to, tsl_mesh_blend(from, to->positions, triangle, at), INFINITY);
    }
    if (!warp->uvs) return (tsl_hit){TSL_NONE};
    return tsl_uv_find(warp->uvs, tsl_mesh_uv(from, triangle, at),
                       tsl_uv_is_mirrored(from, triangle), near);
}

tsl_hit tsl_warp_root(const tsl_warp *warp, uint32_t triangle, tsl_vec2 at, bool *by_uv) {
    tsl_vec3 root = place_of(warp->from->mesh, (tsl_hit){triangle, at});
    tsl_vec3 plain = aligned(warp, root), warped = tsl_warp_point(warp, root);
    tsl_hit hit = match_exactly(warp, triangle, at, warped);
    if ((*by_uv = hit.triangle != TSL_NONE)) return hit;
    // Where the skin has not changed, a change nearby must not drag the root along it.
    float touching = TOUCHING * warp->radius * warp->scale;
    if (warp->in_place) {
        hit = tsl_mesh_nearest(warp->to->mesh, plain, 8 * touching);
        if (fabsf(hit.distance) < touching) return hit;
        warped = v3_lerp(plain, warped, smoothstepf(touching, 8 * touching, fabsf(hit.distance)));
    }
    hit = tsl_mesh_nearest(warp->skin, warped, INFINITY);
    hit.triangle = warp->to->triangles[hit.triangle == TSL_NONE ? 0 : hit.triangle];
    return hit;
}

static bool corners_lie_on(const tsl_mesh *mesh, uint32_t triangle, const tsl_mesh *other,
                           float reach) {
    tsl_vec3 shift = d3_between(other->pose.origin, mesh->pose.origin);
    for (int k = 0; k < 3; k++)
        if (tsl_mesh_nearest(other, v3_add(tsl_mesh_corner(mesh, triangle, k), shift), reach)
                .triangle == TSL_NONE)
            return false;
    return true;
}

bool tsl_warp_is_recut(const tsl_warp *warp, tsl_hit from, tsl_hit to) {
    const tsl_mesh *a = warp->from->mesh, *b = warp->to->mesh;
    float touching = TOUCHING * warp->radius;
    return warp->in_place &&
           v3_distance(aligned(warp, place_of(a, from)), place_of(b, to)) < 8 * touching &&
           corners_lie_on(a, from.triangle, b, touching / 30) &&
           corners_lie_on(b, to.triangle, a, touching / 30);
}

static tsl_box scalp_box(const tsl_scalp *scalp) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < 3 * scalp->count; i++)
        box = box_add(box, tsl_mesh_corner(scalp->mesh, scalp->triangles[i / 3], (int)(i % 3)));
    return box;
}

// Whether a quarter of the first scalp's corners lie on the second body as they stand, or nearly
// all lie within `fits` radii of skin that faces their way.
static bool is_in_place(const tsl_warp *warp, float fits) {
    const tsl_scalp *from = warp->from;
    const tsl_mesh *to = warp->to->mesh;
    tsl_vec3 shift = d3_between(to->pose.origin, from->mesh->pose.origin);
    size_t tried = 0, touching = 0, near = 0;
    for (size_t i = 0; i < from->count; i += from->count / 512 + 1, tried++) {
        tsl_vec3 corner = v3_add(tsl_mesh_corner(from->mesh, from->triangles[i], 0), shift);
        tsl_hit hit = tsl_mesh_nearest(to, corner, fits * warp->radius);
        if (hit.triangle == TSL_NONE) continue;
        touching += fabsf(hit.distance) < TOUCHING * warp->radius;
        near += v3_dot(normal_of(to, hit.triangle), normal_of(from->mesh, from->triangles[i])) > 0;
    }
    return 4 * touching > tried || 10 * near >= 9 * tried;
}

static void set_similarity(tsl_warp *warp, const tsl_warp_options *options, int align) {
    const tsl_mesh *from = warp->from->mesh, *to = warp->to->mesh;
    warp->rotation = TSL_IDENTITY, warp->scale = 1;
    warp->to_centre = v3_add(warp->from_centre, d3_between(to->pose.origin, from->pose.origin));
    if (align != TSL_ALIGN_NONE && options->unless_near && warp->by_vertex) {
        tsl_similarity fit = tsl_fit_similarity(warp->from, to);
        if (align == TSL_ALIGN_LANDMARKS) {
            warp->from_centre = d3_between(from->pose.origin, options->from.centre);
            warp->radius = options->from.radius;
        }
        warp->scale = fit.scale;
        warp->to_centre = v3_madd(
            fit.to_centre, quat_rotate(fit.rotation, v3_sub(warp->from_centre, fit.from_centre)),
            fit.scale);
        if (fabsf(fit.rotation.w) < LEAST_TURN) warp->rotation = fit.rotation;
    } else if (align == TSL_ALIGN_BOUNDS) {
        tsl_box a = tsl_mesh_box(from), b = tsl_mesh_box(to);
        warp->scale = v3_length(box_size(b)) / v3_length(box_size(a));
        warp->to_centre =
            v3_madd(box_centre(b), v3_sub(warp->from_centre, box_centre(a)), warp->scale);
    } else if (align == TSL_ALIGN_LANDMARKS) {
        warp->from_centre = d3_between(from->pose.origin, options->from.centre);
        warp->to_centre = d3_between(to->pose.origin, options->to.centre);
        warp->radius = options->from.radius, warp->scale = options->to.radius / warp->radius;
        // Long hair should still hang straight down, so a slight turn is left to the pins.
        tsl_quat turn = quat_mul(options->to.rotation, quat_inverse(options->from.rotation));
        if (fabsf(turn.w) < LEAST_TURN) warp->rotation = turn;
    }
}

static tsl_vec3 landmark(const tsl_landmarks *head, tsl_vec3 centre, size_t i) {
    const double *p = head->points + 3 * i;
    return v3_madd(centre, quat_rotate(head->rotation, v3((float)p[0], (float)p[1], (float)p[2])),
                   head->radius);
}

static pins landmark_pins(tsl_scope *scope, const tsl_warp *warp, const tsl_warp_options *options) {
    size_t size = TSL_MIN(tsl_block_size(options->from.points), tsl_block_size(options->to.points));
    pins set = {TSL_NEW(scope, pin, size / (3 * sizeof(double))), .softness = 0.45f};
    for (; set.all && set.count < size / (3 * sizeof(double)); set.count++) {
        tsl_vec3 from = landmark(&options->from, warp->from_centre, set.count);
        tsl_vec3 to = landmark(&options->to, warp->to_centre, set.count);
        set.all[set.count] = (pin){in_radii(warp, from), v3_sub(to, aligned(warp, from)), 1};
    }
    return set;
}

static float importance(const tsl_warp *warp, size_t triangle) {
    const tsl_mesh *mesh = warp->from->mesh;
    tsl_vec3 place = in_radii(warp, place_of(mesh, (tsl_hit){(uint32_t)triangle, {.33f, .33f}}));
    float far = v3_dot(place, place) / 4;
    return v3_length(tsl_mesh_cross(mesh, triangle)) / (1 + far * far);
}

// Spread over the first body by area, and more thinly away from the head.
static pins surface_pins(tsl_scope *scope, const tsl_warp *warp) {
    const tsl_mesh *mesh = warp->from->mesh;
    pins set = {TSL_ZEROED(scope, pin, PINS)};
    double total = 0, passed = 0;
    for (size_t t = 0; t < mesh->topology->triangle_count; t++) total += importance(warp, t);
    for (uint32_t t = 0; set.all && t < mesh->topology->triangle_count; t++) {
        passed += importance(warp, t);
        for (; set.count < PINS && (double)set.count + 0.5 < passed / total * PINS; set.count++) {
            tsl_vec2 at = {fmodf(0.7548777f * (float)set.count + 0.3f, 1),
                           fmodf(0.5698403f * (float)set.count + 0.3f, 1)};
            if (at.x + at.y > 1) at = (tsl_vec2){1 - at.x, 1 - at.y};
            set.all[set.count] =
                (pin){in_radii(warp, place_of(mesh, (tsl_hit){t, at})), .triangle = t, .at = at};
        }
    }
    return set;
}

// A pin counts only if it finds skin that faces its own way, squarely and not too far off. So an
// ear does not drag the skull with it, nor a shoulder that the other body lacks.
static void match_pin(const tsl_warp *warp, pin *own, tsl_vec3 shift) {
    const tsl_mesh *from = warp->from->mesh, *to = warp->to->mesh;
    float radius = warp->radius * warp->scale;
    tsl_vec3 plain = aligned(warp, place_of(from, (tsl_hit){own->triangle, own->at}));
    tsl_vec3 guess = v3_add(plain, shift);
    tsl_hit hit = match_exactly(warp, own->triangle, own->at, guess);
    own->weight = 1;
    if (hit.triangle == TSL_NONE) {
        float reach = radius * (0.4f + 0.3f * v3_length(own->place));
        if (warp->in_place) hit = tsl_mesh_nearest(to, plain, TOUCHING * radius);
        if (hit.triangle == TSL_NONE) hit = tsl_mesh_nearest(to, guess, reach);
        own->shift = shift, own->weight = 0.01f;
        if (hit.triangle == TSL_NONE) return;
        tsl_vec3 normal = normal_of(to, hit.triangle), gap = v3_sub(place_of(to, hit), guess);
        if (v3_dot(normal, quat_rotate(warp->rotation, normal_of(from, own->triangle))) < 0.5f ||
            fabsf(v3_dot(gap, normal)) < 0.8f * v3_length(gap) - 0.02f * radius)
            return;
        own->weight = 1;
    }
    own->shift = v3_sub(place_of(to, hit), plain);
}

static tsl_status fit(tsl_scope *scope, tsl_warp *warp, pins guide) {
    pins set = surface_pins(scope, warp);
    tsl_vec3 *shifts = TSL_NEW(scope, tsl_vec3, set.count);
    TSL_SET(warp->shifts, TSL_NEW(scope, tsl_vec3, SIDE * SIDE * SIDE));
    TSL_TRY(scope->context->status);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < set.count; i++) shifts[i] = set.all[i].place;
        TSL_TRY(spread(scope->context, round ? &set : &guide, shifts, set.count));
        for (size_t i = 0; i < set.count; i++) match_pin(warp, &set.all[i], shifts[i]);
        set.softness = lerpf(0.5f, 0.2f, (float)round / (ROUNDS - 1));
    }
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        warp->shifts[i] = v3(lattice_place(i % SIDE), lattice_place(i / SIDE % SIDE) + MIDDLE,
                             lattice_place(i / (SIDE * SIDE)));
    return spread(scope->context, &set, warp->shifts, SIDE * SIDE * SIDE);
}

tsl_status tsl_warp_new(tsl_context *context, const tsl_scalp *from, const tsl_scalp *to,
                        const tsl_warp_options *options, tsl_warp **out) {
    TSL_SCOPE(scope, context);
    if (options->by == TSL_BY_UV && !(from->mesh->topology->uvs && to->mesh->topology->uvs))
        return tsl_fail(context, TSL_INVALID, "the %s has no UVs; transfer by = \"closest\"",
                        to->mesh->topology->uvs ? "mesh that the hair grew on" : "new mesh");
    tsl_warp *warp = tsl_alloc_value(scope, sizeof *warp, warp_children);
    TSL_TRY(context->status);
    TSL_SET(warp->from, from);
    TSL_SET(warp->to, to);
    TSL_SET(warp->skin, tsl_mesh_for_search(scope, to->mesh, to->triangles, to->count));
    if (options->by == TSL_BY_UV) TSL_SET(warp->uvs, tsl_uv_index_new(scope, to->mesh));
    TSL_TRY(context->status);
    TSL_TRY(tsl_mesh_index(context, to->mesh));
    TSL_TRY(tsl_mesh_index(context, warp->skin));

    tsl_box box = scalp_box(from);
    warp->from_centre = box_centre(box), warp->radius = v3_length(box_size(box)) / 3.5f;
    float fits = options->align == TSL_ALIGN_LANDMARKS ? HEAD_FITS : CAP_FITS;
    warp->by_vertex = options->by == TSL_BY_ANY && tsl_same_vertices(scope, from, to->mesh);
    int align = options->unless_near && is_in_place(warp, warp->by_vertex ? TOUCHING : fits)
                    ? TSL_ALIGN_NONE
                    : options->align;
    warp->in_place = align == TSL_ALIGN_NONE;
    warp->unchanged = warp->by_vertex && warp->in_place &&
                      v3_length(d3_between(from->mesh->pose.origin, to->mesh->pose.origin)) == 0 &&
                      tsl_digest_equal(from->mesh->topology->digest, to->mesh->topology->digest) &&
                      !memcmp((const void *)from->mesh->positions, to->mesh->positions,
                              to->mesh->topology->vertex_count * sizeof(tsl_vec3));
    if (warp->in_place) TSL_TRY(tsl_mesh_index(context, from->mesh));
    set_similarity(warp, options, align);
    TSL_TRY(fit(scope, warp,
                align == TSL_ALIGN_LANDMARKS && !warp->by_vertex
                    ? landmark_pins(scope, warp, options)
                    : (pins){0}));
    return TSL_PUBLISH(context, out, warp);
}
