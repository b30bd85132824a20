#include "geometry/mesh/blobs.h"

#include "base/simd.h"

typedef struct shape {
    tsl_vec3 from, along, radii, growth;
    tsl_quat unturn;
    tsl_box reach;
    float blend;
} shape;

typedef struct modelling {
    const shape *shapes;
    size_t count, size[3];
    float *axes[3], *values;
    tsl_vec3 *points;
    size_t point_count;
} modelling;

TSL_INLINE vf distance_to(const shape *blob, vf3 point) {
    point = vquat_rotate(vquat_all(blob->unturn), vf3_sub(point, vf3_all(blob->from)));
    vf3 along = vf3_all(blob->along);
    vf t = vf_clamp(vf3_dot(point, along) / maxf(v3_dot(blob->along, blob->along), 1e-20f), 0, 1);
    vf3 gap = vf3_msub(point, along, t),
        radii = vf3_madd(vf3_all(blob->radii), vf3_all(blob->growth), t);
    vf3 per = {1 / radii.x, 1 / radii.y, 1 / radii.z};
    vf3 once = {gap.x * per.x + 1e-6f, gap.y * per.y, gap.z * per.z};
    vf size = vf3_length(once);
    return size * (size - 1) / vf3_length((vf3){once.x * per.x, once.y * per.y, once.z * per.z});
}

TSL_INLINE vf field_at(const modelling *job, vf3 point) {
    point.x = vf_sqrt(point.x * point.x + 9e-6f); // a rounded mirror leaves no crease
    vf value = vf_all(1);
    for (const shape *blob = job->shapes; blob < job->shapes + job->count; blob++) {
        vi near = vf_above(point.y, blob->reach.min.y) & vf_below(point.y, blob->reach.max.y) &
                  vf_above(point.z, blob->reach.min.z) & vf_below(point.z, blob->reach.max.z) &
                  vf_below(point.x, blob->reach.max.x);
        if (!vi_bits(near)) continue;
        float sign = blob->blend < 0 ? -1 : 1, blend = maxf(fabsf(blob->blend), 1e-6f);
        vf own = distance_to(blob, point), other = value * sign;
        vf overlap = vf_at_least(1 - vf_abs(own - other) / blend, 0);
        value = vf_select(
            near, (vf_min(own, other) - overlap * overlap * overlap * (blend / 6)) * sign, value);
    }
    return value;
}

TSL_KERNEL_TASK(tsl_blobs_sample) {
    const modelling *job = user;
    modelling crossed = *job; // only the shapes that reach one row
    TSL_SCOPE(scope, context);
    shape *shapes = TSL_NEW(scope, shape, job->count);
    crossed.shapes = shapes;
    for (size_t row = begin; shapes && row < end; row++) {
        float y = job->axes[1][row % job->size[1]], z = job->axes[2][row / job->size[1]];
        crossed.count = 0;
        for (const shape *blob = job->shapes; blob < job->shapes + job->count; blob++)
            if (y > blob->reach.min.y && y < blob->reach.max.y && z > blob->reach.min.z &&
                z < blob->reach.max.z)
                shapes[crossed.count++] = *blob;
        for (size_t x = 0; x < job->size[0]; x += LANES) {
            vf values = field_at(&crossed, (vf3){vf_load(job->axes[0] + x), vf_all(y), vf_all(z)});
            memcpy(job->values + row * job->size[0] + x, &values,
                   TSL_MIN((size_t)LANES, job->size[0] - x) * sizeof(float));
        }
    }
}

TSL_KERNEL_TASK(tsl_blobs_settle) {
    const modelling *job = user;
    const float step = 2e-4f;
    for (size_t at = begin; at < end; at += LANES) {
        vf3 p = vf3_zero();
        for (size_t lane = 0; lane < LANES; lane++)
            vf3_set(&p, (int)lane, job->points[TSL_MIN(at + lane, end - 1)]);
        vf value = field_at(job, p);
        vf3 slope = {field_at(job, (vf3){p.x + step, p.y, p.z}) - value,
                     field_at(job, (vf3){p.x, p.y + step, p.z}) - value,
                     field_at(job, (vf3){p.x, p.y, p.z + step}) - value};
        p = vf3_msub(p, slope,
                     vf_clamp(value, -1e-3f, 1e-3f) * step /
                         vf_at_least(vf3_dot(slope, slope), 0.3f * step * step));
        for (size_t lane = 0; lane < LANES && at + lane < end; lane++)
            job->points[at + lane] = vf3_lane(&p, (int)lane);
    }
}

// The mean of the surface's crossings of a cell's edges.
static tsl_vec3 cell_point(const modelling *job, const size_t cell[3], const float corners[8]) {
    float sum[3] = {0}, count = 0;
    for (int edge = 0; edge < 24; edge++) {
        int from = edge / 3, axis = edge % 3, to = from | 1 << axis;
        if ((corners[from] < 0) == (corners[to] < 0)) continue;
        for (int k = 0; k < 3; k++)
            sum[k] +=
                k == axis ? corners[from] / (corners[from] - corners[to]) : (float)(from >> k & 1);
        count++;
    }
    for (int k = 0; k < 3; k++)
        sum[k] = lerpf(job->axes[k][cell[k]], job->axes[k][cell[k] + 1], sum[k] / count);
    return v3(sum[0], sum[1], sum[2]);
}

// Skips cells of a row, eight at a time, while their corners all have one sign.
static size_t next_crossed(const modelling *job, const float *row, size_t cell) {
    for (; cell + 1 < job->size[0]; cell += LANES) {
        vi some = vi_all(0), all = vi_all(-1);
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++) {
            vi inside = vf_below(vf_load(row + cell + (k & 1) +
                                         ((k >> 1 & 1) + (k >> 2) * job->size[1]) * job->size[0]),
                                 0);
            some |= inside, all &= inside;
        }
        if (vi_bits(some & ~all)) return cell + (size_t)__builtin_ctz(vi_bits(some & ~all));
    }
    return cell;
}

// One vertex for each cell that the surface crosses, and one quad for each lattice edge.
static void weave(tsl_scope *scope, modelling *job, tsl_mesh_draft *draft) {
    size_t strides[] = {1, job->size[0], job->size[0] * job->size[1]};
    size_t kept = 2 * strides[2]; // quads reach back one slab
    uint32_t *vertex = TSL_NEW(scope, uint32_t, kept);
    tsl_list points = {0};
    size_t cell[3];
    for (cell[2] = 0; vertex && cell[2] + 1 < job->size[2]; cell[2]++)
        for (cell[1] = 0; cell[1] + 1 < job->size[1]; cell[1]++)
            for (cell[0] = 0; cell[0] + 1 < job->size[0]; cell[0]++) {
                size_t row = cell[1] * strides[1] + cell[2] * strides[2];
                size_t at = row + (cell[0] = next_crossed(job, job->values + row, cell[0]));
                if (cell[0] + 1 >= job->size[0] || fabsf(job->values[at]) > 0.04f) continue;
                float corners[8];
                for (size_t k = 0; k < 8; k++)
                    corners[k] = job->values[at + (k & 1) + (k >> 1 & 1) * strides[1] +
                                             (k >> 2) * strides[2]];
                vertex[at % kept] = (uint32_t)points.count;
                TSL_PUSH(scope, &points, tsl_vec3, cell_point(job, cell, corners));
                for (int axis = 0; axis < 3; axis++) {
                    int u = (axis + 1) % 3, v = (axis + 2) % 3;
                    if ((corners[0] < 0) == (corners[1 << axis] < 0) || !cell[u] || !cell[v])
                        continue;
                    size_t first = strides[corners[0] < 0 ? u : v],
                           second = strides[corners[0] < 0 ? v : u];
                    const size_t quad[] = {at, at - first, at - first - second, at - second};
                    for (int k = 0; k < 4; k++)
                        TSL_PUSH(scope, &draft->corners, uint32_t, vertex[quad[k] % kept]);
                    tsl_draft_face(scope, draft, NULL);
                }
            }
    job->points = points.items, job->point_count = points.count;
}

static shape make_shape(const tsl_blob *blob) {
    const tsl_dvec3 zero = {0};
    tsl_quat turn = tsl_quat_from_degrees(blob->rotate);
    shape made = {d3_between(zero, blob->from),
                  d3_between(blob->from, blob->to),
                  d3_between(zero, blob->from_radii),
                  d3_between(blob->from_radii, blob->to_radii),
                  quat_inverse(turn),
                  .blend = (float)blob->blend};
    float reach = v3_largest(v3_max(made.radii, v3_add(made.radii, made.growth))) +
                  1.5f * fabsf(made.blend) + 0.02f;
    tsl_box ends =
        box_add((tsl_box){made.from, made.from}, v3_add(made.from, quat_rotate(turn, made.along)));
    made.reach =
        (tsl_box){v3_madd(ends.min, v3(1, 1, 1), -reach), v3_madd(ends.max, v3(1, 1, 1), reach)};
    return made;
}

tsl_status tsl_blobs(tsl_context *context, const tsl_blobs_options *options, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    modelling job = {.count = tsl_block_size(options->blobs) / sizeof(tsl_blob)};
    shape *shapes = TSL_NEW(scope, shape, job.count);
    for (size_t i = 0; shapes && i < job.count; i++) shapes[i] = make_shape(&options->blobs[i]);
    job.shapes = shapes;
    const double *axes[] = {options->x, options->y, options->z};
    for (int k = 0; k < 3; k++) {
        job.size[k] = tsl_block_size(axes[k]) / sizeof(double);
        job.axes[k] = TSL_ZEROED(scope, float, job.size[k]);
        for (size_t i = 0; job.axes[k] && i < job.size[k]; i++) job.axes[k][i] = (float)axes[k][i];
    }
    job.values = TSL_NEW(scope, float, job.size[0] * job.size[1] * job.size[2]);
    TSL_TRY(tsl_parallel(context, job.size[1] * job.size[2], 256, TSL_PICK_WIDE(tsl_blobs_sample),
                         &job));
    tsl_mesh_draft draft = {0};
    weave(scope, &job, &draft);
    TSL_TRY(tsl_parallel(context, job.point_count, 2048, TSL_PICK_WIDE(tsl_blobs_settle), &job));
    tsl_vec2 *uvs = TSL_NEW(scope, tsl_vec2, job.point_count);
    for (size_t i = 0; uvs && i < job.point_count; i++) {
        tsl_dvec3 point = d3_offset((tsl_dvec3){0}, job.points[i]);
        TSL_PUSH(scope, &draft.positions, tsl_dvec3, point);
        tsl_vec3 way = d3_between(options->pole, point);
        float across = maxf(sqrtf(way.x * way.x + way.z * way.z), 1e-9f);
        float out_to = (float)(tsl_atan2(across, way.y) / (2 * TSL_PI)) / across;
        uvs[i] = (tsl_vec2){0.5f + way.x * out_to, 0.5f - way.z * out_to};
    }
    for (size_t i = 0; uvs && i < draft.corners.count; i++)
        TSL_PUSH(scope, &draft.uvs, tsl_vec2, uvs[((uint32_t *)draft.corners.items)[i]]);
    TSL_TRY(context->status);
    return tsl_mesh_build(context, &draft, out);
}
