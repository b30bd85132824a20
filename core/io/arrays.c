#include "io/arrays.h"

#include "base/simd.h"
#include "base/sort.h"

TSL_KERNEL(tsl_find_range, const float *values, size_t count, tsl_box *box) {
    vf low[3], high[3];
    size_t at = 0;
    for (int i = 0; i < 3; i++) low[i] = vf_all(INFINITY), high[i] = vf_all(-INFINITY);
    for (; at + 3 * (size_t)LANES <= count; at += 3 * (size_t)LANES)
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++) {
            vf own = vf_load(values + at + i * LANES);
            low[i] = vf_min(low[i], own), high[i] = vf_max(high[i], own);
        }
    float *least = &box->min.x, *most = &box->max.x;
    for (size_t k = 0; k < 3 * (size_t)LANES; k++) {
        float extra = at + k < count ? values[at + k] : NAN; // which loses every comparison
        least[k % 3] = minf(extra, minf(low[k / LANES][k % LANES], least[k % 3]));
        most[k % 3] = maxf(extra, maxf(high[k / LANES][k % LANES], most[k % 3]));
    }
}

tsl_box tsl_range_of(const float *values, size_t count) {
    tsl_box box = TSL_EMPTY_BOX;
    TSL_PICK(tsl_find_range)(values, count, &box);
    return box;
}

typedef struct copying {
    const uint32_t *offsets, *from;
    size_t components;
    bool from_points, to_points, mapped;
    tsl_affine map;
    float scale;
    uint32_t *to;
} copying;

TSL_KERNEL_TASK(tsl_copy_strands) {
    const copying job = *(const copying *)user;
    size_t size = job.components, first = job.to_points ? job.offsets[begin] : begin,
           last = job.to_points ? job.offsets[end] : end;
    const uint32_t *from = job.from;
    for (size_t i = begin, k = first; job.from_points != job.to_points && k < last; k++) {
        i = job.to_points ? i + (k == job.offsets[i + 1]) : job.offsets[k];
        for (size_t c = 0; c < size; c++) job.to[k * size + c] = job.from[i * size + c];
        from = job.to;
    }
    if (job.mapped) {
        typedef double d4 __attribute__((vector_size(32)));
        d4 axes[4];
        for (int c = 0; c < 4; c++)
            axes[c] = (d4){job.map.m[0][c], job.map.m[1][c], job.map.m[2][c]};
        for (size_t k = first; k < last; k++) {
            const float *p = (const float *)from + 3 * k;
            f4 q = __builtin_convertvector(axes[0] * (double)p[0] + axes[1] * (double)p[1] +
                                               axes[2] * (double)p[2] + axes[3],
                                           f4);
            memcpy(job.to + 3 * k, &q, sizeof(tsl_vec3));
        }
    } else if (job.scale != 1) {
        for (size_t k = first * size; k < last * size; k++)
            ((float *)job.to)[k] = ((const float *)from)[k] * job.scale;
    } else if (from != job.to) {
        memcpy(job.to + first * size, from + first * size, (last - first) * size * 4);
    }
}

tsl_status tsl_attribute_copy(tsl_context *context, const tsl_strands *hair,
                              const tsl_attribute *from, tsl_domain domain, const tsl_affine *map,
                              void *out) {
    copying job = {hair->offsets,
                   from->data,
                   (size_t)from->components,
                   from->domain,
                   domain,
                   .mapped = from->meaning == TSL_POINT || (map && from->meaning == TSL_VECTOR),
                   map ? *map : TSL_AFFINE_IDENTITY,
                   .to = out};
    job.scale = from->meaning == TSL_LENGTH ? (float)tsl_affine_scale(&job.map) : 1;
    tsl_dvec3 shift =
        from->meaning == TSL_POINT ? tsl_affine_point(&job.map, hair->origin) : (tsl_dvec3){0};
    job.map.m[0][3] = shift.x, job.map.m[1][3] = shift.y, job.map.m[2][3] = shift.z;
    return tsl_parallel(context, hair->count, 1024, TSL_PICK(tsl_copy_strands), &job);
}

tsl_clockwise tsl_clockwise_corners(tsl_scope *scope, const tsl_topology *topology) {
    size_t count = topology->corner_count, mapped = topology->uvs ? count : 0;
    uint32_t *vertices = TSL_NEW(scope, uint32_t, count),
             *indices = TSL_NEW(scope, uint32_t, mapped), distinct = 0;
    tsl_vec2 *uvs = TSL_NEW(scope, tsl_vec2, mapped);
    tsl_map seen = tsl_map_new(scope, mapped);
    for (size_t face = 0; face < topology->face_count && !scope->context->status; face++)
        for (uint32_t first = topology->offsets[face], end = topology->offsets[face + 1], i = first;
             i < end; i++) {
            uint32_t corner = i == first ? i : first + end - i;
            vertices[i] = topology->corners[corner];
            if (!mapped) continue;
            uint64_t bits;
            memcpy(&bits, topology->uvs + corner, sizeof bits);
            indices[i] =
                tsl_map_add(&seen, tsl_mix64(bits) + topology->welded[vertices[i]], distinct);
            if (indices[i] == distinct) uvs[distinct++] = topology->uvs[corner];
        }
    if (!mapped) return (tsl_clockwise){vertices};
    return (tsl_clockwise){vertices, indices, tsl_alloc_copy(scope, uvs, distinct, sizeof *uvs)};
}
