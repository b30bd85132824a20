#include "geometry/strands/resample.h"

#include "base/threads.h"
#include "geometry/strands/frames.h"
#include "geometry/strands/tile.h"

#include <string.h>

enum { BLOCK = 512 };

typedef struct sliding {
    const tsl_strands *hair;
    tsl_strands *made;
    const float *scales; // NULL spaces the points evenly
    bool smooth;
    float *twist;
} sliding;

static void carry_attribute(const tsl_attribute *from, const tsl_attribute *to, size_t first,
                            size_t count, size_t out, const float *indices, size_t size) {
    size_t n = (size_t)from->components;
    const float *values = (const float *)from->data + first * n;
    float *made = (float *)to->data + out * n;
    for (size_t j = 0; j < size; j++) {
        size_t k = TSL_MIN((size_t)indices[j], count - 1), next = TSL_MIN(k + 1, count - 1);
        float t = indices[j] - (float)k;
        if (from->meaning == TSL_INDEX)
            memcpy(made + j * n, values + (t < 0.5f ? k : next) * n, n * sizeof *made);
        for (size_t c = 0; c < n && from->meaning != TSL_INDEX; c++)
            made[j * n + c] = lerpf(values[k * n + c], values[next * n + c], t);
    }
}

// Each new segment takes the frame at its middle, turned the least onto its own direction.
static void carry_frames(const sliding *job, size_t i, const float *indices, tsl_quat *frames) {
    size_t count = tsl_points_in(job->hair, i), size = tsl_points_in(job->made, i);
    const tsl_vec3 *points = job->made->positions + job->made->offsets[i];
    tsl_quat *carried = frames + count;
    tsl_frames_read(job->hair, i, frames);
    carried[0] = frames[0];
    for (size_t j = 0; j + 1 < size; j++) {
        float middle = clampf((indices[j] + indices[j + 1] - 1) / 2, 0, (float)count - 1);
        size_t k = (size_t)middle;
        tsl_quat frame =
            quat_nlerp(frames[k], frames[TSL_MIN(k + 1, count - 1)], middle - (float)k);
        tsl_vec3 z = quat_z(frame);
        carried[j + 1] = carried[j] =
            quat_mul(quat_between(z, v3_unit(v3_sub(points[j + 1], points[j]), z)), frame);
    }
    tsl_frames_solve(job->made, i, carried, job->twist + job->made->offsets[i]);
}

static void slide(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const sliding *job = user;
    const tsl_strands *hair = job->hair, *made = job->made;
    float *arc = TSL_NEW(scope, float, hair->most_points);
    float *indices = TSL_NEW(scope, float, made->most_points);
    tsl_quat *frames = TSL_NEW(scope, tsl_quat, hair->most_points + made->most_points);
    for (size_t i = begin; frames && i < end; i++) {
        size_t count = tsl_points_in(hair, i), size = tsl_points_in(made, i), cursor = 0;
        size_t first = hair->offsets[i], out = made->offsets[i];
        float step = tsl_strand_arcs(hair, i, arc) / (float)TSL_MAX(size - 1, 1);
        bool unchanged = job->scales && job->scales[i] == 1;
        for (size_t j = 0; j < size; j++) {
            float distance = job->scales ? arc[j] * job->scales[i] : step * (float)(int)j;
            indices[j] = unchanged ? (float)(int)j : tsl_index_at(arc, count, distance, &cursor);
            const tsl_vec3 *points = hair->positions + first;
            made->positions[out + j] = unchanged     ? points[j]
                                       : job->smooth ? tsl_spline_at(points, count, indices[j])
                                                     : tsl_polyline_at(points, count, indices[j]);
        }
        if (!job->scales && size > 1) made->positions[out + size - 1] = tsl_tip(hair, i);
        for (size_t a = 0; !job->scales && a < hair->attribute_count; a++)
            if (hair->attributes[a].domain == TSL_PER_POINT)
                carry_attribute(&hair->attributes[a], &made->attributes[a], first, count, out,
                                indices, size);
        carry_frames(job, i, indices, frames);
    }
}

static tsl_strands *resample_to(tsl_scope *scope, const tsl_strands *hair, const uint32_t *counts,
                                const tsl_resample_options *options) {
    sliding job = {hair, tsl_strands_like(scope, hair, counts, options->points),
                   .smooth = options->smooth};
    if (!job.made) return NULL;
    for (const tsl_attribute *a = hair->attributes; a < hair->attributes + hair->attribute_count;
         a++)
        if (a->domain == TSL_PER_POINT)
            tsl_attribute_add(scope, job.made, a->name, a->domain, a->meaning, a->components);
    job.twist = TSL_NEW(scope, float, job.made->point_count);
    if (tsl_parallel(scope->context, hair->count, BLOCK, slide, &job)) return NULL;
    tsl_frames_set(job.made, job.twist);
    if (hair->rest) TSL_SET(job.made->rest, resample_to(scope, hair->rest, counts, options));
    return job.made;
}

tsl_status tsl_resample(tsl_context *context, const tsl_strands *hair,
                        const tsl_resample_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    uint32_t *counts = options->spacing > 0 ? TSL_NEW(scope, uint32_t, hair->count) : NULL;
    float *arc = TSL_NEW(scope, float, hair->most_points);
    TSL_TRY(context->status);
    // Counts come from the rest shape, so that they hold through an animation.
    for (size_t i = 0; counts && i < hair->count; i++)
        counts[i] =
            1 + (uint32_t)clampf(
                    ceilf(tsl_strand_arcs(tsl_at_rest(hair), i, arc) / options->spacing - 1e-4f), 1,
                    TSL_MAX_POINTS);
    tsl_strands *made = resample_to(scope, hair, counts, options);
    return TSL_PUBLISH(context, out, made);
}

typedef struct scaling {
    const float *scales;
    tsl_vec3 *out[2]; // the points, and the shape that the frames belong to if there is one
} scaling;

// One strand's points, each at a share of the way from the point that a row names to the next.
TSL_INLINE void slide_lane(const tsl_vec3 *from, const vi *at, const vf *shares, int lane, int last,
                           tsl_vec3 *to) {
    f4 near = {0};
    for (int k = 0; k <= last; k++) {
        if (k) memcpy(to + k - 1, &near, sizeof near); // the next point overwrites the spare float
        near = f4_load(from + at[k][lane]);
        near += (f4_load(from + at[k][lane] + 1) - near) * shares[k][lane];
    }
    memcpy(to + last, &near, sizeof *to);
}

TSL_KERNEL(tsl_scale_tile, tsl_tile *tile, const void *user) {
    const scaling *job = user;
    const tsl_strands *hair = tile->hair;
    vf scale = (vf)tsl_tile_indices(tile, (const uint32_t *)job->scales), *shares = tile->spare;
    vi changed = vf_above(vf_abs(scale - 1), 0), *at = (vi *)tile->spare + tile->rows;
    // Every lane has passed the rows before `first`.
    for (size_t k = 0, first = 1; k < tile->rows && vi_bits(changed); k++) {
        vf distance = tile->arc[k] * scale, low = tile->arc[first - 1],
           high = tile->arc[TSL_MIN(first, tile->rows - 1)];
        at[k] = vi_all((int32_t)first - 1);
        for (size_t j = first; j + 1 < tile->rows; j++) {
            vi on =
                changed & vi_less(vi_all((int32_t)j), tile->last) & vf_less(tile->arc[j], distance);
            if (!vi_bits(on)) break;
            at[k] -= on, low = vf_select(on, tile->arc[j], low);
            high = vf_select(on, tile->arc[j + 1], high);
            first += vi_bits(on) == vi_bits(changed);
        }
        shares[k] = vf_keep(vf_above(high - low, 1e-12f), (distance - low) / (high - low));
    }
    for (int lane = 0; lane < LANES; lane++)
        for (int i = 0; i < 2 && job->out[i]; i++) {
            const tsl_vec3 *from =
                (i ? hair->twist_positions : hair->positions) + tile->first[lane];
            tsl_vec3 *to = job->out[i] + tile->first[lane];
            if (changed[lane])
                slide_lane(from, at, shares, lane, tile->last[lane], to);
            else
                memcpy(to, from, ((size_t)tile->last[lane] + 1) * sizeof *to);
        }
}

tsl_status tsl_strands_scale(tsl_context *context, const tsl_strands *hair, const float *scales,
                             tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *made = tsl_clone_value(scope, hair);
    TSL_TRY(context->status);
    TSL_SET(made->positions, TSL_NEW(scope, tsl_vec3, hair->point_count));
    if (hair->twist) {
        sliding job = {hair, made, scales, .twist = TSL_NEW(scope, float, hair->point_count)};
        tsl_frames_set(made, job.twist);
        tsl_parallel(context, hair->count, BLOCK, slide, &job);
        return TSL_PUBLISH(context, out, made);
    }
    scaling job = {scales, {made->positions}};
    if (hair->twist_positions)
        TSL_SET(made->twist_positions, job.out[1] = TSL_NEW(scope, tsl_vec3, hair->point_count));
    tsl_strands posed = *hair;
    posed.rest = NULL; // lengths are measured as the hair lies now
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_scale_tile), &job, .spare = 2};
    tsl_tile_run(context, &posed, &pass, NULL);
    return TSL_PUBLISH(context, out, made);
}
