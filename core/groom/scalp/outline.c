#include "groom/scalp/outline.h"

#include "base/simd.h"
#include "base/threads.h"

enum { HALF_WIDTH = 256, HEIGHT = 256 };

static const float BOTTOM = -2, TOP = 1.2f; // in radii

typedef struct drawing {
    const double *points;
    size_t count;
    float radius;
    tsl_image *image;
} drawing;

static void panorama_children(const void *value, tsl_visitor *visit, void *user) {
    visit(((const tsl_panorama *)value)->image, user);
}

static vf signed_distances(const drawing *job, vf degrees, float height) {
    // Towards the top of the skull a degree is shorter, and a step in height longer.
    float ring = sqrtf(1 - clampf(height, 0, 0.93f) * clampf(height, 0, 0.93f));
    float across = radiansf(0.88f * ring), up = 1 / ring;
    vf least = vf_all(INFINITY);
    vi inside = vi_all(0);
    for (size_t i = 0, first = 0; i + 1 < job->count; i++) {
        const double *a = job->points + 2 * i, *b = a[2] < 0 ? job->points + 2 * first : a + 2;
        if (a[0] < 0) {
            first = i + 1;
            continue;
        }
        float dx = (float)(b[0] - a[0]) * across, dy = (float)(b[1] - a[1]) * up;
        vf x = (degrees - (float)a[0]) * across;
        float y = (height - (float)a[1]) * up;
        if ((a[1] > height) != (b[1] > height)) inside ^= vf_below(x, dx * y / dy);
        if (a[0] == b[0] && (a[0] == 0 || a[0] == 180)) continue; // the mirror is no edge
        vf t = vf_clamp((x * dx + y * dy) / maxf(dx * dx + dy * dy, 1e-12f), 0, 1);
        least = vf_min(least, (x - t * dx) * (x - t * dx) + (y - t * dy) * (y - t * dy));
    }
    vf distance = vf_sqrt(vf_at_most(least, 100)) * job->radius;
    return vf_select(inside, distance, -distance);
}

TSL_KERNEL_TASK(tsl_outline_rows) {
    const drawing *job = user;
    for (size_t y = begin; y < end; y++) {
        float *middle = job->image->pixels + (2 * y + 1) * HALF_WIDTH;
        for (int x = 0; x < HALF_WIDTH; x += LANES) {
            vf values = signed_distances(job, (vf_from(VI_LANE + x) + 0.5f) * (180.f / HALF_WIDTH),
                                         lerpf(TOP, BOTTOM, ((float)y + 0.5f) / HEIGHT));
            for (int lane = 0; lane < LANES; lane++)
                middle[x + lane] = middle[-1 - x - lane] = values[lane];
        }
    }
}

tsl_status tsl_outline(tsl_context *context, const tsl_outline_options *options,
                       tsl_panorama **out) {
    TSL_SCOPE(scope, context);
    tsl_panorama *panorama = tsl_alloc_value(scope, sizeof *panorama, panorama_children);
    drawing job = {options->points, tsl_block_size(options->points) / (2 * sizeof(double)),
                   options->radius, tsl_image_new(scope, 2 * HALF_WIDTH, HEIGHT, 1)};
    TSL_TRY(tsl_parallel(context, HEIGHT, 16, TSL_PICK(tsl_outline_rows), &job));
    *panorama = (tsl_panorama){tsl_retain(job.image),
                               {options->centre, options->rotation},
                               BOTTOM * options->radius,
                               TOP * options->radius};
    return TSL_PUBLISH(context, out, panorama);
}
