#include "geometry/collider/placed.h"
#include "geometry/mesh/solid.h"
#include "geometry/strands/stretch.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { MOST_PUSHES = 4 };

// The field moves the points where it is plain enough, and the mesh itself settles the rest.
static tsl_vec3 pushed(const tsl_mesh *mesh, tsl_vec3 point, float margin) {
    for (int push = 0; push < MOST_PUSHES; push++) {
        tsl_hit hit = tsl_solid_nearest(mesh, point);
        if (hit.triangle == TSL_NONE || hit.distance > 0.9f * margin) break;
        tsl_vec3 foot = tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at);
        tsl_vec3 normal = tsl_mesh_blend(mesh, mesh->surface->normals, hit.triangle, hit.at);
        normal = v3_unit(normal, v3(0, 1, 0));
        if (fabsf(hit.distance) > 1e-5f) normal = v3_scale(v3_sub(point, foot), 1 / hit.distance);
        point = v3_madd(foot, normal, margin);
        if (hit.distance > 0) break;
    }
    return point;
}

// How far each point has to move, in the body's space.
TSL_INLINE vf3 pushes_of(const tsl_mesh *mesh, vf3 point, vf margin, vi live) {
    tsl_distances found = tsl_distance_sample(mesh, TSL_MEDIUM, point, live);
    vi unsure =
        live & vf_less(found.distance - 2 * found.doubt, margin) & vf_less(2 * margin, found.doubt);
    if (vi_bits(unsure)) {
        tsl_distances fine = tsl_distance_sample(mesh, TSL_FINE, point, unsure);
        found = (tsl_distances){vf_select(unsure, fine.distance, found.distance),
                                vf3_select(unsure, fine.normal, found.normal),
                                vf_select(unsure, fine.doubt, found.doubt)};
    }
    vi near = vf_less(found.distance, vf_max(margin, 0.5f * found.doubt)) & live;
    vi plain = near & vf_less(0.5f * found.doubt - 0.03f * vf_at_most(found.distance, 0), margin);
    vf3 push = vf3_select(plain, vf3_scale(found.normal, margin - found.distance), vf3_zero());
    for (unsigned bits = vi_bits(near & ~plain); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        tsl_vec3 from = vf3_lane(&point, lane);
        vf3_set(&push, lane, v3_sub(pushed(mesh, from, margin[lane]), from));
    }
    return push;
}

// Few points are near the body. They are listed first, so that the rest of the work fills its
// lanes.
TSL_KERNEL(tsl_push_out_tile, tsl_tile *tile, const void *user) {
    const tsl_body_space *body = user;
    float *lists = (float *)tile->spare,
          doubt = 0.1f * body->mesh->surface->grids[TSL_MEDIUM].spacing;
    size_t room = tile->rows * LANES, count = 0, added;
    for (size_t k = 1; k < tile->rows; k++, count += added) {
        vf margin = vf_min(tsl_row(tile->in[0], k), 0.1f * tile->arc[k]) + 1e-5f;
        vf3 point = tsl_into_body(body, tile->p[k]);
        unsigned near =
            vi_bits(vi_less(vi_all((int32_t)k - 1), tile->last) &
                    vf_less(tsl_distance_bound(body->mesh, TSL_MEDIUM, point), margin + doubt));
        vf place = (vf)(VI_LANE + (int32_t)k * 3 * LANES); // among the floats of `p`
        vf3 more = vf3_compress((vf3){margin, place}, near, &added);
        point = vf3_compress(point, near, &added);
        const vf parts[] = {point.x, point.y, point.z, more.x, more.y};
#pragma GCC unroll 5
        for (size_t i = 0; i < TSL_COUNT(parts); i++) vf_store(lists + i * room + count, parts[i]);
    }
    for (size_t at = 0; at < count; at += LANES) {
        vi live = vi_less(VI_LANE, vi_all((int32_t)(count - at)));
        vf parts[5];
#pragma GCC unroll 5
        for (size_t i = 0; i < TSL_COUNT(parts); i++)
            parts[i] = vf_keep(live, vf_load(lists + i * room + at));
        vf3 push = pushes_of(body->mesh, (vf3){parts[0], parts[1], parts[2]}, parts[3], live);
        push = tsl_vector_from_body(body, push);
        for (unsigned bits = vi_bits(vf_above(vf3_dot(push, push), 0)); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            float *point = (float *)tile->p + ((vi)parts[4])[lane];
            point[0] += push.x[lane], point[LANES] += push.y[lane];
            point[2 * (size_t)LANES] += push.z[lane];
        }
    }
}

TSL_KERNEL(tsl_push_out_convex_tile, tsl_tile *tile, const void *placed) {
    for (size_t k = 1; k < tile->rows; k++) {
        tsl_distances found = tsl_convex_distances(placed, tile->p[k]);
        vf margin = vf_min(tsl_row(tile->in[0], k), 0.1f * tile->arc[k]) + 1e-5f;
        tile->p[k] = vf3_madd(tile->p[k], found.normal, vf_at_least(margin - found.distance, 0));
    }
}

tsl_status tsl_push_out(tsl_context *context, const tsl_strands *hair,
                        const tsl_push_out_options *options, tsl_strands **out) {
    const tsl_mesh *mesh = options->collider->mesh;
    if (!mesh) {
        tsl_placed placed = tsl_collider_place(options->collider, hair->origin);
        tsl_tile_pass pass = {TSL_PICK(tsl_push_out_convex_tile),
                              &placed,
                              {{"margin", options->margin}},
                              options->mask};
        return tsl_tile_shape(context, hair, &pass, out);
    }
    TSL_TRY(tsl_distance_prepare(context, mesh));
    tsl_body_space body = tsl_body_space_of(mesh, hair);
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_push_out_tile),
                          &body,
                          {{"margin", options->margin}},
                          options->mask,
                          .spare = 5};
    TSL_TRY(tsl_tile_shape(context, hair, &pass, out));
    tsl_warn_of_stretch(context, hair, *out, 1.5f, "it lies deep in the body, so drape it first");
    return TSL_OK;
}
