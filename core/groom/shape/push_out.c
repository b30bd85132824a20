#include "base/sort.h"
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

TSL_KERNEL(tsl_push_out_tile, tsl_tile *tile, const void *user) {
    const tsl_body_space *body = user;

    vf clear = vf_all(0); // the body is at least this far from the last point
    vf3 before = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++) {
        clear -= vf3_length(vf3_sub(tile->p[k], before));
        before = tile->p[k];
        vf margin = vf_min(tsl_row(tile->in[0], k), 0.1f * tile->arc[k]) + 1e-5f;
        vf3 point = tsl_into_body(body, tile->p[k]), moved = point;
        vi live = vi_less(vi_all((int32_t)k - 1), tile->last) & vf_less(clear, margin);
        if (!vi_bits(live)) continue;
        // Lanes that need no answer get one anyway, so that they all run out of room together.

        tsl_distances found = tsl_distance_sample(body->mesh, TSL_MEDIUM, point, vi_all(-1));
        clear = vf_max(clear, found.distance - found.doubt);
        vi unsure = live & vf_less(found.distance - 2 * found.doubt, margin) &
                    vf_less(2 * margin, found.doubt);
        if (vi_bits(unsure)) {
            tsl_distances fine = tsl_distance_sample(body->mesh, TSL_FINE, point, unsure);
            found = (tsl_distances){vf_select(unsure, fine.distance, found.distance),
                                    vf3_select(unsure, fine.normal, found.normal),
                                    vf_select(unsure, fine.doubt, found.doubt)};
        }
        vi near = vf_less(found.distance, vf_max(margin, 0.5f * found.doubt)) & live;
        if (!vi_bits(near)) continue;
        vi plain =
            near & vf_less(0.5f * found.doubt - 0.03f * vf_at_most(found.distance, 0), margin);
        moved = vf3_madd(moved, found.normal, vf_keep(plain, margin - found.distance));
        for (unsigned bits = vi_bits(near & ~plain); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            vf3_set(&moved, lane, pushed(body->mesh, vf3_lane(&point, lane), margin[lane]));
        }
        tile->p[k] = vf3_add(tile->p[k], tsl_vector_from_body(body, vf3_sub(moved, point)));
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
    // Strands of one guide pass through the same cells of the field.
    TSL_SCOPE(scope, context);
    const uint32_t *guides = tsl_attribute_data(hair, "guide", TSL_PER_STRAND, 1);
    tsl_tile_pass pass = {TSL_PICK(tsl_push_out_tile),
                          &body,
                          {{"margin", options->margin}},
                          options->mask,
                          .order = guides ? tsl_order_by(scope, guides, hair->count) : NULL};
    TSL_TRY(tsl_tile_shape(context, hair, &pass, out));
    tsl_warn_of_stretch(context, hair, *out, 1.5f, "it lies deep in the body, so drape it first");
    return TSL_OK;
}
