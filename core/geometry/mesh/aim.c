#include "geometry/mesh/aim.h"

#include "geometry/mesh/surface.h"

// A miss by a millimetre is as bad as being this many further away.
static const float MISS_COST = 12;

// Returns the cost of the strand's best segment, having noted it in `aim`, or else `best`.
static float aim_at_strand(const tsl_strands *hair, size_t i, tsl_aim *aim, float best) {
    tsl_vec3 from = d3_between(hair->origin, aim->from),
             way = d3_between((tsl_dvec3){0}, aim->direction);
    size_t first = hair->offsets[i], last = hair->offsets[i + 1] - 1;
    for (size_t k = first; k < last || k == first; k++) {
        tsl_vec3 a = hair->positions[k], step = v3_sub(hair->positions[TSL_MIN(k + 1, last)], a);
        tsl_vec3 beside = v3_reject(v3_sub(a, from), way), across = v3_reject(step, way);
        float t = clampf(-v3_dot(beside, across) / maxf(v3_dot(across, across), 1e-30f), 0, 1);
        tsl_vec3 nearest = v3_madd(a, step, t);
        float miss = v3_length(v3_madd(beside, across, t)),
              along = v3_dot(v3_sub(nearest, from), way);
        if (miss > aim->spread * along || along > aim->reach || along + MISS_COST * miss >= best)
            continue;
        best = along + MISS_COST * miss;
        aim->found = true, aim->distance = along, aim->id = hair->ids[i];
        aim->strand = i + 1, aim->point = k - first + 1 + (t > 0.5f);
        aim->position = d3_offset(hair->origin, nearest);
    }
    return best;
}

tsl_status tsl_aim_at_hair(tsl_context *context, const tsl_strands *hair, tsl_aim *aim) {
    float best = INFINITY;
    for (size_t i = 0; i < hair->count; i++) best = aim_at_strand(hair, i, aim, best);
    return tsl_check(context);
}

tsl_status tsl_aim_at_all(tsl_context *context, const tsl_strands *hair, tsl_aim *aim,
                          tsl_strands **out) {
    TSL_SCOPE(scope, context);
    uint32_t *met = TSL_NEW(scope, uint32_t, hair->count + 1);
    TSL_TRY(context->status);
    size_t count = 0;
    for (uint32_t i = 0; i < hair->count; i++)
        if (aim_at_strand(hair, i, aim, INFINITY) < INFINITY) met[count++] = i;
    return tsl_strands_subset(context, hair, met, count, out);
}

tsl_status tsl_aim_at_mesh(tsl_context *context, const tsl_mesh *mesh, tsl_aim *aim) {
    if (!mesh->topology->triangle_count) return TSL_OK;
    TSL_TRY(tsl_mesh_index(context, mesh));
    tsl_quat back = quat_inverse(mesh->pose.rotation);
    tsl_vec3 way = d3_between((tsl_dvec3){0}, aim->direction);
    tsl_hit hit = tsl_mesh_cast(mesh, quat_rotate(back, d3_between(mesh->pose.origin, aim->from)),
                                quat_rotate(back, way), (float)aim->reach);
    aim->found = hit.triangle != TSL_NONE;
    if (!aim->found) return TSL_OK;
    aim->distance = hit.distance, aim->position = d3_offset(aim->from, v3_scale(way, hit.distance));
    aim->id = mesh->topology->triangles[hit.triangle].face + 1;
    return TSL_OK;
}
