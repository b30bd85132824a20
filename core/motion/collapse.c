// Where hair loses volume: how much more hair is around each point in motion than in the groom.
#include "motion/checks.h"

#include "base/sort.h"

typedef struct corners {
    uint64_t key[8];
    float weight[8];
} corners;

// The lattice rides on the first root, so that carrying the hair rigidly changes nothing.
static corners corners_of(const tsl_strands *hair, tsl_quat back, size_t point, float size) {
    tsl_vec3 at =
        v3_scale(quat_rotate(back, v3_sub(hair->positions[point], hair->positions[0])), 1 / size);
    corners found = {.weight = {1, 1, 1, 1, 1, 1, 1, 1}};
    for (int axis = 0; axis < 3; axis++) {
        float x = clampf(v3_axis(at, axis), -1e6f, 1e6f), low = floorf(x);
        for (int k = 0; k < 8; k++) {
            int high = k >> axis & 1;
            found.key[k] = found.key[k] << 21 | (uint64_t)((int64_t)low + high + (1 << 20));
            found.weight[k] *= high ? x - low : 1 - (x - low);
        }
    }
    return found;
}

static tsl_status weigh_crowds(tsl_context *context, const tsl_strands *rest,
                               const tsl_strands *hair, float size, float *crowds) {
    TSL_SCOPE(scope, context);
    TSL_TRY(tsl_same_points(context, rest, hair, "the moving hair"));
    tsl_map cells = tsl_map_new(scope, 8 * hair->point_count);
    float *amounts = TSL_ZEROED(scope, float, 8 * hair->point_count);
    if (tsl_check(context) || !hair->count) return context->status;
    tsl_quat back = quat_mul(rest->base[0], quat_inverse(hair->base[0]));
    for (uint32_t point = 0; point < hair->point_count; point++) {
        corners near = corners_of(hair, back, point, size);
        for (uint32_t k = 0; k < 8; k++)
            amounts[tsl_map_add(&cells, near.key[k], 8 * point + k)] += near.weight[k];
    }
    for (size_t point = 0; point < hair->point_count; point++) {
        corners near = corners_of(hair, back, point, size);
        crowds[point] = 1; // stands for the point's own share, which varies across a cell
        for (int k = 0; k < 8; k++)
            crowds[point] += near.weight[k] *
                             (amounts[tsl_map_find(&cells, near.key[k])->value] - near.weight[k]);
    }
    return TSL_OK;
}

tsl_status tsl_collapse(tsl_context *context, const tsl_strands *rest,
                        tsl_collapse_options *options, tsl_strands **out) {
    if (rest->point_count > UINT32_MAX / 16)
        return tsl_fail(context, TSL_MEMORY, "has too many points to weigh; use the guides");
    TSL_SCOPE(scope, context);
    size_t count = rest->point_count, poses = 0;
    tsl_strands *painted = tsl_clone_value(scope, rest);
    float *collapse = tsl_attribute_add(scope, painted, "collapse", TSL_PER_POINT, TSL_SCALAR, 1);
    float *groomed = TSL_NEW(scope, float, count), *now = TSL_NEW(scope, float, count),
          *sum = TSL_ZEROED(scope, float, count);
    TSL_TRY(context->status);
    TSL_TRY(weigh_crowds(context, rest, rest, options->size, groomed));
    for (; options->poses[poses]; poses++) {
        TSL_TRY(weigh_crowds(context, rest, options->poses[poses], options->size, now));
        for (size_t k = 0; k < count; k++) sum[k] += now[k];
    }
    for (size_t i = 0; i < rest->count; i++)
        for (size_t k = rest->offsets[i]; k < rest->offsets[i + 1]; k++) {
            collapse[k] = maxf(1 - groomed[k] * (float)poses / sum[k], 0);
            options->mean += collapse[k] / (double)count;
            if (collapse[k] > options->most.amount) options->most = (tsl_worst){collapse[k], i + 1};
        }
    return TSL_PUBLISH(context, out, painted);
}
