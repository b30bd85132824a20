#include "game/cards/outline.h"

#include "base/threads.h"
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
    for (size_t i = 0; i < tsl_view_size(view->side); i++) view->depth[i] = INFINITY;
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
                                          TSL_NEW(scope, float, tsl_view_size(side))};
    }
    return tsl_parallel(scope->context, TSL_OUTLINE_VIEWS, 1, draw_body, &job) ? NULL : job.views;
}

// Eight rows of pixels, each from the first of a quad's sides that it crosses to the last.
typedef struct spans {
    vi first, end;
    vf depth, slope; // at the first
} spans;

TSL_INLINE spans spans_of(const tsl_vec3 corners[4], int row, float side) {
    vf level = vf_from(VI_LANE + row) + 0.5f, from = vf_all(1e9f), to = -from, near = {0},
       far = {0};
    for (int k = 0; k < 4; k++) {
        tsl_vec3 a = corners[k], run = v3_sub(corners[(k + 1) % 4], a);
        vi crosses = vf_above(level, a.y) ^ vf_above(level, corners[(k + 1) % 4].y);
        vf t = (level - a.y) * (1 / (run.y + 1e-9f)), x = a.x + t * run.x, z = a.z + t * run.z;
        vi starts = crosses & vf_less(x, from), ends = crosses & vf_less(to, x);
        from = vf_select(starts, x, from), near = vf_select(starts, z, near);
        to = vf_select(ends, x, to), far = vf_select(ends, z, far);
    }
    spans own = {vi_truncate(vf_clamp(from + 0.5f, 0, side)),
                 vi_truncate(vf_clamp(to + 0.5f, 0, side)),
                 .slope = (far - near) / vf_at_least(to - from, 1e-3f)};
    own.depth = near + (vf_from(own.first) + 0.5f - from) * own.slope;
    return own;
}

TSL_INLINE void draw_patch(const tsl_outline_view *view, const tsl_vec3 corners[4], float passes,
                           float *clear) {
    const float *depths = view->depth;
    int side = view->side;
    float low = minf(minf(corners[0].y, corners[1].y), minf(corners[2].y, corners[3].y)),
          high = maxf(maxf(corners[0].y, corners[1].y), maxf(corners[2].y, corners[3].y));
    int bottom = (int)clampf(high + 0.5f, 0, (float)side);
    for (int row = (int)clampf(low + 0.5f, 0, (float)side); row < bottom; row += LANES) {
        spans own = spans_of(corners, row, (float)side);
        vi starts = (VI_LANE + row) * side + own.first,
           widths = (own.end - own.first) & vi_less(VI_LANE + row, vi_all(bottom));
        // All rows take a step together, which leaves little for the processor to guess.
        for (int done = 0, rows; (rows = (int)vi_bits(vi_less(vi_all(done), widths)));
             done += LANES)
            for (; rows; rows &= rows - 1) {
                int k = __builtin_ctz((unsigned)rows), pixel = starts[k] + done;
                vf before = vf_load(clear + pixel);
                vi shows = vi_less(VI_LANE + done, vi_all(widths[k])) &
                           vf_less(own.depth[k] + vf_from(VI_LANE + done) * own.slope[k],
                                   vf_load(depths + pixel));
                // The floor keeps many layers from making numbers so small that they are slow.
                vf_store(clear + pixel,
                         vf_select(shows, vf_at_least(before * passes, 1e-20f), before));
            }
    }
}

TSL_KERNEL(tsl_draw_patches, const tsl_outline_view *view, const tsl_card_patches *patches,
           size_t grid, const tsl_vec3 *seen, float most, float *clear) {
    const tsl_patch_grid *own = &patches->grids[grid];
    for (size_t i = own->first; i < own->first + (size_t)own->rows * own->columns; i++) {
        float opacity = patches->corners[i].opacity;
        if (opacity < 0.01f) continue;
        const tsl_vec3 corners[] = {seen[i], seen[i + 1], seen[i + own->columns + 1],
                                    seen[i + own->columns]};
        draw_patch(view, corners, 1 - most * opacity, clear);
    }
}
