#include "game/cards/outline.h"

#include "base/simd.h"
#include "base/threads.h"
#include "render/look.h"
#include "render/scene.h"

static const float DISTANCE = 4; // of a camera, in sizes of the hair

typedef struct opening {
    const tsl_cards *cards;
    tsl_outline_view *views;
} opening;

static void draw_body(tsl_context *context, void *user, size_t index, size_t end) {
    TSL_SCOPE(scope, context);
    const opening *job = user;
    const tsl_outline_view *view = &job->views[index];
    for (int i = 0; i < view->side * view->side; i++) view->depth[i] = INFINITY;
    const tsl_mesh *body = job->cards->body;
    tsl_vec3 *corners = body ? TSL_NEW(scope, tsl_vec3, body->topology->vertex_count) : NULL;
    if (!corners) return;
    tsl_vec3 shift = d3_between(job->cards->origin, body->pose.origin);
    for (size_t i = 0; i < body->topology->vertex_count; i++)
        corners[i] = tsl_to_view(view, v3_add(body->positions[i], shift));
    for (size_t i = 0; i < body->topology->triangle_count; i++) {
        const uint32_t *vertex = body->topology->triangles[i].vertex;
        tsl_vec3 a = corners[vertex[0]], b = corners[vertex[1]], c = corners[vertex[2]];
        TSL_SCAN_TRIANGLE(a, b, c, 0, 0, view->side, view->side,
                          view->depth[y * view->side + x] =
                              minf(view->depth[y * view->side + x], z));
    }
}

tsl_outline_view *tsl_outline_views(tsl_scope *scope, const tsl_cards *cards, int side,
                                    const tsl_elevations *elevations) {
    opening job = {cards, TSL_NEW(scope, tsl_outline_view, TSL_OUTLINE_VIEWS)};
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < cards->vertex_count; i++)
        box = box_add(box, cards->vertices[i].position);
    float size = maxf(v3_largest(box_size(box)), 1e-6f);
    for (int i = 0; job.views && i < TSL_OUTLINE_VIEWS; i++) {
        double elevation = elevations->degrees[i % TSL_COUNT(elevations->degrees)];
        tsl_quat turn =
            tsl_quat_from_degrees((tsl_dvec3){elevation, 360.0 * i / TSL_OUTLINE_VIEWS + 180, 0});
        job.views[i] = (tsl_outline_view){quat_x(turn),
                                          quat_y(turn),
                                          quat_z(turn),
                                          box_centre(box),
                                          (float)side / (1.25f * size),
                                          DISTANCE * size,
                                          side,
                                          TSL_NEW(scope, float, (size_t)side *side)};
    }
    return tsl_parallel(scope->context, TSL_OUTLINE_VIEWS, 1, draw_body, &job) ? NULL : job.views;
}

const tsl_vec3 *tsl_outline_draw(tsl_scope *scope, const tsl_outline_view *view,
                                 const tsl_cards *cards, const float *enough, float *picture,
                                 tsl_list *fragments) {
    tsl_vec3 *seen = TSL_NEW(scope, tsl_vec3, cards->vertex_count);
    const tsl_card_vertex *all = cards->vertices;
    for (size_t i = 0; seen && i < cards->vertex_count; i++)
        seen[i] = tsl_to_view(view, all[i].position);
    float side = (float)view->side;
    for (uint32_t i = 0; seen && i < cards->triangle_count; i++) {
        const uint32_t *at = cards->triangles[i];
        tsl_vec3 a = seen[at[0]], ab = v3_sub(seen[at[1]], a), ac = v3_sub(seen[at[2]], a);
        tsl_vec2 p = all[at[0]].uv, q = all[at[1]].uv, r = all[at[2]].uv;
        tsl_vec3 normal = v3_add(all[at[0]].normal, v3_add(all[at[1]].normal, all[at[2]].normal));
        float slant = 1 / maxf(fabsf(v3_dot(normal, view->z)) / 3, TSL_CARD_SLANT),
              twice = v3_cross(ab, ac).z;
        if (!(fabsf(twice) > 1e-4f)) continue;
        // The three weights are linear across the picture, so each bounds a row on one side.
        f4 across = (f4){ac.y, -ab.y, ab.y - ac.y} / twice + 1e-12f, run = -1 / across,
           down = (f4){-ac.x, ab.x, ac.x - ab.x} / twice;
        int bottom = (int)clampf(a.y + maxf(maxf(ab.y, ac.y), 0) + 0.5f, 0, side);
        for (int y = (int)clampf(a.y + minf(minf(ab.y, ac.y), 0) + 0.5f, 0, side); y < bottom;
             y++) {
            f4 start = (f4){0, 0, 1} + down * ((float)y + 0.5f - a.y), zero = start * run + a.x;
            float left = 0, right = side;
            for (int k = 0; k < 3; k++)
                left = maxf(left, run[k] < 0 ? zero[k] : 0),
                right = minf(right, run[k] < 0 ? side : zero[k]);
            for (int x = (int)(minf(left, side) + 0.5f); (float)x + 0.5f < right; x++) {
                uint32_t pixel = (uint32_t)(y * view->side + x);
                if (enough && picture[pixel] > enough[pixel]) continue;
                f4 weights = start + across * ((float)x + 0.5f - a.x);
                float u = weights[0], v = weights[1];
                if (a.z + u * ab.z + v * ac.z > view->depth[pixel]) continue;
                float alpha = tsl_atlas_cover(cards->atlas,
                                              (tsl_vec2){p.x + u * (q.x - p.x) + v * (r.x - p.x),
                                                         p.y + u * (q.y - p.y) + v * (r.y - p.y)});
                // This is close to -log(1 - alpha), but stays finite.
                float thickness = minf(slant * alpha * (6 - alpha) / (6 - 4 * alpha), 2.5f);
                picture[pixel] += thickness;
                if (fragments && alpha > 0.01f)
                    TSL_PUSH(scope, fragments, tsl_card_fragment,
                             (tsl_card_fragment){pixel, i, u, v, thickness});
            }
        }
    }
    return seen;
}
