#include "render/display.h"

#include "base/simd.h"
#include "geometry/strands/frames.h"
#include "render/look.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK = 2048, MEASURED = 1024 };

static void display_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_display *own = value;
    const void *blocks[] = {own->hair, own->order, own->starts, own->slots, own->lines, own->looks};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

static size_t common_factor(size_t a, size_t b) { return b ? common_factor(b, a % b) : a; }

// Steps through the strands by the golden ratio, until they or the slots run out.
static void lay_out(tsl_scope *scope, tsl_display *own, size_t most_slots) {
    size_t count = own->hair->count, step = (size_t)(0.6180339887 * (double)count) + 1;
    while (count && common_factor(step, count) != 1) step++;
    TSL_SET(own->order, TSL_NEW(scope, uint32_t, count));
    TSL_SET(own->starts, TSL_ZEROED(scope, uint32_t, count + 1));
    if (scope->context->status) return;
    for (size_t strand = 0; own->count < count; own->count++, strand = (strand + step) % count) {
        size_t end = own->starts[own->count] + tsl_points_in(own->hair, strand) + 2;
        if (end > most_slots) break;
        own->order[own->count] = (uint32_t)strand, own->starts[own->count + 1] = (uint32_t)end;
    }
    TSL_SET(own->lines, TSL_NEW(scope, uint32_t, own->starts[own->count]));
    for (size_t i = 0; own->lines && i < own->count; i++) {
        for (uint32_t slot = own->starts[i]; slot < own->starts[i + 1]; slot++)
            own->lines[slot] = slot;
        own->lines[own->starts[i]] = own->lines[own->starts[i + 1] - 1] = TSL_NONE;
    }
}

typedef struct filling {
    const tsl_display *display;
    tsl_box *boxes; // for each block
} filling;

// The processor never reads slots back, so they go past its caches.
static inline void put_slot(tsl_slot *slot, f4 point, float width) {
    point[3] = width;
#ifdef __SSE2__
    _mm_stream_ps(&slot->position.x, point);
#else
    memcpy(slot, &point, sizeof point);
#endif
}

static inline f4 choose(i4 mask, f4 a, f4 b) { return (f4)((mask & (i4)a) | (~mask & (i4)b)); }

static void fill_slots(tsl_context *context, void *user, size_t begin, size_t end) {
    const filling *job = user;
    const tsl_display *own = job->display;
    const tsl_strands *hair = own->hair;
    tsl_reader widths = tsl_width_reader(hair);
    f4 low = {INFINITY, INFINITY, INFINITY}, high = -low;
    for (size_t i = begin; i < end; i++) {
        size_t strand = own->order[i];
        if (i + 4 < end) { // the shuffle defeats the processor's own prefetching
            const tsl_vec3 *soon = hair->positions + hair->offsets[own->order[i + 4]];
            for (size_t k = 0; k < TSL_MIN(hair->most_points, 48); k += 5)
                __builtin_prefetch(soon + k);
        }
        if (i + 8 < end) __builtin_prefetch(hair->offsets + own->order[i + 8]);
        size_t first = hair->offsets[strand], last = hair->offsets[strand + 1] - 1;
        tsl_vec3 root = hair->positions[first], tip = hair->positions[last];
        tsl_slot *slot = own->slots + own->starts[i];
        f4 point, own_low = {tip.x, tip.y, tip.z}, own_high = own_low;
        put_slot(slot++, (f4){root.x, root.y, root.z}, -1);
        for (size_t k = first; k < last; k++) {
            memcpy(&point, hair->positions + k, sizeof point); // and a float of the next
            own_low = choose(point < own_low, point, own_low);
            own_high = choose(point > own_high, point, own_high);
            put_slot(slot++, point, maxf(*tsl_read(widths, strand, k), 0));
        }
        put_slot(slot++, (f4){tip.x, tip.y, tip.z}, maxf(*tsl_read(widths, strand, last), 0));
        put_slot(slot, (f4){tip.x, tip.y, tip.z}, -1);
        low = choose(own_low < low, own_low, low), high = choose(own_high > high, own_high, high);
    }
    atomic_thread_fence(memory_order_seq_cst);
    job->boxes[begin / BLOCK] =
        (tsl_box){v3(low[0], low[1], low[2]), v3(high[0], high[1], high[2])};
}

static tsl_status fill(tsl_scope *scope, tsl_display *own) {
    size_t blocks = tsl_block_count(own->count, BLOCK);
    filling job = {own, TSL_NEW(scope, tsl_box, blocks)};
    TSL_SET(own->slots, TSL_NEW(scope, tsl_slot, own->starts[own->count]));
    TSL_TRY(tsl_parallel(scope->context, own->count, BLOCK, fill_slots, &job));
    for (size_t i = 0; i < blocks; i++)
        own->box = i ? box_join(own->box, job.boxes[i]) : job.boxes[i];
    return TSL_OK;
}

static void measure(tsl_display *own) {
    double width = 0, length = 0, segments = 1e-9;
    for (size_t k = 1; k < own->starts[TSL_MIN(own->count, MEASURED)]; k++) {
        const tsl_slot *a = &own->slots[k - 1], *b = &own->slots[k];
        if (a->width < 0 || b->width < 0) continue;
        float step = v3_distance(a->position, b->position);
        width += step * (a->width + b->width) / 2, length += step, segments++;
    }
    own->width = (float)(width / (length + 1e-30)), own->segment = (float)(length / segments);
}

typedef struct painting {
    const tsl_display *display;
    const tsl_attribute *plot;
    tsl_reader values;
    const uint32_t *clumps;
} painting;

static tsl_vec3 plotted(const painting *job, const float *value) {
    static const tsl_vec3 ramp[] = {
        {0.03f, 0.02f, 0.25f}, {0.02f, 0.3f, 0.5f}, {0.2f, 0.7f, 0.15f}, {1, 0.8f, 0.05f}};
    if (job->plot->meaning == TSL_INDEX) {
        uint32_t index;
        memcpy(&index, value, sizeof index);
        tsl_vec3 mix = v3(tsl_random(1, index), tsl_random(2, index), tsl_random(3, index));
        return v3_madd(v3(0.03f, 0.03f, 0.03f), v3_mul(mix, mix), 0.9f);
    }
    if (job->plot->components > 1) {
        tsl_vec3 parts = v3(value[0], value[1], job->plot->components > 2 ? value[2] : 0);
        if (job->plot->meaning == TSL_SCALAR) return parts;
        return v3_madd(v3(0.5f, 0.5f, 0.5f), v3_unit(parts, v3(0, 0, 0)), 0.5f);
    }
    float low = job->display->low, span = maxf(job->display->high - low, 1e-30f);
    float at = clampf(3 * (*value - low) / span, 0, 2.999f);
    return v3_lerp(ramp[(int)at], ramp[(int)at + 1], at - (float)(int)at);
}

static uint32_t to_byte(float linear) {
    return (uint32_t)(255 * sqrtf(clampf(linear, 0, 1)) + 0.5f);
}

static void fill_looks(tsl_context *context, void *user, size_t begin, size_t end) {
    const painting *job = user;
    const tsl_display *own = job->display;
    for (size_t i = begin; i < end; i++) {
        size_t strand = own->order[i], first = own->hair->offsets[strand],
               points = tsl_points_in(own->hair, strand);
        uint32_t id = own->hair->ids[strand], *looks = own->looks + own->starts[i];
        float tilt = TSL_STRAND_TILT * (tsl_random(21, id) + tsl_random(22, id) - 1);
        if (job->clumps) tilt += TSL_CLUMP_TILT * (tsl_random(23, job->clumps[strand]) - 0.5f);
        float share = 0.5f + tilt / (2 * TSL_STRAND_TILT + TSL_CLUMP_TILT);
        uint32_t rest =
            (uint32_t)clampf(16 * share, 0, 15) << 28 | (uint32_t)(16 * tsl_random(24, id)) << 24;
        for (size_t k = 0; k < points; k++) {
            if (k && !job->values.per_point) {
                looks[k + 1] = looks[k];
                continue;
            }
            const float *value = tsl_read(job->values, strand, first + k);
            tsl_vec3 color = job->plot ? plotted(job, value) : v3(value[0], value[1], value[2]);
            looks[k + 1] = rest | to_byte(color.x) | to_byte(color.y) << 8 | to_byte(color.z) << 16;
        }
        looks[0] = looks[1], looks[points + 1] = looks[points];
    }
}

static bool same_attribute(const tsl_strands *a, const tsl_strands *b, const char *name) {
    const tsl_attribute *first = tsl_attribute_find(a, name), *second = tsl_attribute_find(b, name);
    return first && second ? first->data == second->data : first == second;
}

static void paint(tsl_scope *scope, tsl_display *own, const tsl_display_options *options) {
    const tsl_strands *hair = own->hair;
    const tsl_display *before = options->previous;
    painting job = {own, options->plot ? tsl_attribute_find(hair, options->plot) : NULL,
                    tsl_attribute_reader(hair, "color", 3, &options->color.x),
                    tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1)};
    if (job.plot) {
        size_t stride = (size_t)job.plot->components;
        job.values = job.plot->domain == TSL_PER_POINT ? (tsl_reader){job.plot->data, 0, stride}
                                                       : (tsl_reader){job.plot->data, stride, 0};
        snprintf(own->plotted, sizeof own->plotted, "%s", options->plot);
    }
    if (job.plot && job.plot->components == 1 && job.plot->meaning != TSL_INDEX) {
        own->low = INFINITY, own->high = -INFINITY;
        for (size_t i = 0; i < tsl_domain_size(hair, job.plot->domain); i++)
            own->low = minf(job.values.data[i], own->low),
            own->high = maxf(job.values.data[i], own->high);
    }
    if (before && before->order == own->order && before->hair->ids == hair->ids &&
        strcmp(before->plotted, own->plotted) == 0 && same_attribute(before->hair, hair, "clump") &&
        same_attribute(before->hair, hair, job.plot ? options->plot : "color")) {
        TSL_SET(own->looks, before->looks);
        return;
    }
    TSL_SET(own->looks, TSL_NEW(scope, uint32_t, own->starts[own->count]));
    tsl_parallel(scope->context, own->count, BLOCK, fill_looks, &job);
}

tsl_status tsl_display_new(tsl_context *context, const tsl_strands *hair,
                           const tsl_display_options *options, tsl_display **out) {
    TSL_SCOPE(scope, context);
    tsl_display *own = tsl_alloc_value(scope, sizeof *own, display_children);
    if (!own) return context->status;
    TSL_SET(own->hair, hair);
    const tsl_display *before = options->previous;
    if (before && before->hair->count == hair->count &&
        memcmp(before->hair->offsets, hair->offsets, (hair->count + 1) * sizeof(uint32_t)) == 0) {
        own->count = before->count;
        TSL_SET(own->order, before->order);
        TSL_SET(own->starts, before->starts);
        TSL_SET(own->lines, before->lines);
    } else {
        lay_out(scope, own, TSL_MIN(options->most_slots, INT32_MAX));
    }
    TSL_TRY(context->status);
    if (before && before->order == own->order && before->hair->positions == hair->positions &&
        same_attribute(before->hair, hair, "width")) {
        TSL_SET(own->slots, before->slots);
        own->box = before->box;
    } else {
        TSL_TRY(fill(scope, own));
    }
    measure(own);
    paint(scope, own, options);
    return TSL_PUBLISH(context, out, own);
}

tsl_status tsl_display_frames(tsl_context *context, const tsl_strands *hair, size_t most,
                              tsl_strands **out) {
    TSL_SCOPE(scope, context);
    size_t stride = hair->count / TSL_MAX(most, 1) + 1, count = 0;
    for (size_t i = 0; i < hair->count; i += stride) count += 2 * (tsl_points_in(hair, i) - 1);
    tsl_strands *ticks = tsl_strands_new(scope, count, NULL, 2);
    tsl_quat *frames = TSL_NEW(scope, tsl_quat, hair->most_points);
    TSL_TRY(context->status);
    tsl_vec3 *colors = tsl_attribute_add(scope, ticks, "color", TSL_PER_STRAND, TSL_SCALAR, 3);
    TSL_TRY(context->status);
    ticks->origin = hair->origin;
    for (size_t i = 0, at = 0; i < hair->count; i += stride) {
        const tsl_vec3 *points = hair->positions + hair->offsets[i];
        tsl_frames_read(hair, i, frames);
        for (size_t k = 0; k + 1 < tsl_points_in(hair, i); k++)
            for (int axis = 0; axis < 2; axis++, at++) {
                float size = 0.5f * v3_distance(points[k], points[k + 1]);
                ticks->base[at] = frames[k], ticks->positions[2 * at] = points[k];
                ticks->positions[2 * at + 1] =
                    v3_madd(points[k], axis ? quat_y(frames[k]) : quat_x(frames[k]), size);
                colors[at] = axis ? v3(0.15f, 0.8f, 0.1f) : v3(0.9f, 0.06f, 0.06f);
            }
    }
    return TSL_PUBLISH(context, out, ticks);
}
