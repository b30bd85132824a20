#include "groom/groups/inspect.h"

#include "base/sort.h"
#include "geometry/collider/placed.h"
#include "geometry/points/neighbours.h"
#include "geometry/strands/resample.h"
#include "groom/shape/walk.h"

static const float SKIN = 2e-5f; // a point no deeper than this is on the body, not in it

typedef struct probing {
    const tsl_strands *hair;
    tsl_body_space body;
    float *amounts;   // for each strand: how bad it is...
    uint32_t *points; // ...at which of its points...
    uint32_t *inside; // ...and how many are inside
    tsl_placed collider;
} probing;

static tsl_finding worst_of(const probing *job) {
    tsl_finding worst = {0};
    for (size_t i = 0; i < job->hair->count; i++)
        if (job->amounts[i] > worst.amount)
            worst = (tsl_finding){
                job->amounts[i], i + 1,
                d3_offset(job->hair->origin,
                          job->hair->positions[job->hair->offsets[i] + job->points[i]])};
    return worst;
}

static probing start_probing(tsl_scope *scope, const tsl_strands *hair, const tsl_mesh *body) {
    return (probing){hair, body ? tsl_body_space_of(body, hair) : (tsl_body_space){0},
                     TSL_ZEROED(scope, float, hair->count),
                     TSL_ZEROED(scope, uint32_t, hair->count),
                     TSL_ZEROED(scope, uint32_t, hair->count)};
}

static void measure_gaps(tsl_context *context, void *user, size_t begin, size_t end) {
    const probing *job = user;
    for (size_t i = begin; i < end; i++) {
        vf3 root = tsl_into_body(&job->body, vf3_all(tsl_root(job->hair, i)));
        job->amounts[i] =
            fabsf(tsl_mesh_nearest(job->body.mesh, vf3_lane(&root, 0), INFINITY).distance);
    }
}

tsl_status tsl_inspect_root_gap(tsl_context *context, const tsl_strands *hair, const tsl_mesh *body,
                                tsl_finding *out) {
    TSL_SCOPE(scope, context);
    TSL_TRY(tsl_mesh_index(context, body));
    probing job = start_probing(scope, hair, body);
    TSL_TRY(tsl_parallel(context, hair->count, 1024, measure_gaps, &job));
    *out = worst_of(&job);
    return TSL_OK;
}

TSL_KERNEL(tsl_inside_tile, tsl_tile *tile, const void *user) {
    const probing *job = user;
    const tsl_mesh *mesh = job->body.mesh;
    vf doubt = vf_all(mesh ? 0.5f * mesh->surface->grids[TSL_FINE].spacing : 0);
    vi counts = vi_all(0);
    for (size_t k = 1; k < tile->rows; k++) {
        vi live = vi_less(vi_all((int32_t)k - 1), tile->last);
        vf rough = tsl_collider_distances(&job->collider, tile->p[k], doubt, live).distance;
        vi near = vf_less(rough, doubt) & live;
        vf3 point = mesh ? tsl_into_body(&job->body, tile->p[k]) : tile->p[k];
        for (unsigned bits = vi_bits(near); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            uint32_t strand = tile->strand[lane];
            float depth = mesh ? -tsl_mesh_nearest(mesh, vf3_lane(&point, lane), INFINITY).distance
                               : -rough[lane];
            if (depth <= SKIN) continue;
            job->inside[strand] = (uint32_t)++counts[lane];
            if (depth > job->amounts[strand])
                job->amounts[strand] = depth, job->points[strand] = (uint32_t)k;
        }
    }
}

tsl_status tsl_inspect_inside(tsl_context *context, const tsl_strands *hair,
                              const tsl_collider *body, tsl_finding *out) {
    TSL_SCOPE(scope, context);
    if (body->mesh) TSL_TRY(tsl_distance_prepare(context, body->mesh));
    probing job = start_probing(scope, hair, body->mesh);
    job.collider = tsl_collider_place(body, hair->origin);
    TSL_TRY(tsl_tile_run(context, hair,
                         &(tsl_tile_pass){TSL_PICK(tsl_inside_tile), &job, .ignores_arc = true},
                         NULL));
    double inside = 0;
    for (size_t i = 0; i < hair->count; i++) inside += job.inside[i];
    *out = worst_of(&job);
    out->amount = inside / (double)TSL_MAX(hair->point_count - hair->count, 1);
    return TSL_OK;
}

tsl_status tsl_inspect_bare(tsl_context *context, const tsl_strands *hair, const tsl_scalp *scalp,
                            tsl_finding *out) {
    TSL_SCOPE(scope, context);
    hair = tsl_at_rest(hair);
    tsl_strands *probes;
    TSL_TRY(tsl_scalp_probes(context, scalp, &probes));
    if (!tsl_hold(scope, probes)) return context->status;
    const float *weight = tsl_field_sample(scope, scalp->weight, "mask", probes, TSL_PER_STRAND);
    const tsl_vec3 *roots = tsl_root_points(scope, hair, probes->origin);
    tsl_neighbours nearest = tsl_find_neighbours(scope, (tsl_sites){hair->count, roots},
                                                 (tsl_sites){probes->count, probes->positions}, 1);
    TSL_TRY(context->status);
    *out = (tsl_finding){0};
    for (size_t i = 0; i < probes->count; i++)
        if (weight[i] >= 0.5f && nearest.distance[i] > out->amount)
            *out = (tsl_finding){nearest.distance[i], 0,
                                 d3_offset(probes->origin, probes->positions[i])};
    return TSL_OK;
}

tsl_status tsl_inspect_crossing(tsl_context *context, const tsl_strands *hair, tsl_finding *out) {
    TSL_SCOPE(scope, context);
    hair = tsl_at_rest(hair);
    const uint32_t *regions = tsl_attribute_data(hair, "region", TSL_PER_STRAND, 1);
    const tsl_parting *parting = &hair->parting;
    if (!regions || v3_dot(parting->side, parting->side) == 0)
        return tsl_fail(context, TSL_INVALID, "this hair has no parting to cross; comb one first");
    probing job = start_probing(scope, hair, NULL);
    TSL_TRY(context->status);
    tsl_cranium cranium = tsl_cranium_of(hair);
    double crossing = 0;
    for (size_t i = 0; i < hair->count; i++) {
        if (regions[i] < TSL_LEFT_OF_PARTING) continue;
        for (uint32_t k = 0; k < tsl_points_in(hair, i); k++) {
            tsl_vec3 point = hair->positions[hair->offsets[i] + k],
                     gap = v3_sub(point, parting->crown);
            // The parting starts beyond the whorl, which winds hair right round the crown.
            if (v3_dot(gap, parting->forward) < 0.15f * cranium.radius ||
                point.y < cranium.centre.y + 0.5f * cranium.radius)
                continue;
            float over =
                v3_dot(gap, parting->side) * (regions[i] == TSL_LEFT_OF_PARTING ? -1.f : 1.f) -
                3.2f * parting->roughness - 0.02f * cranium.radius;
            if (over > job.amounts[i]) job.amounts[i] = over, job.points[i] = k;
        }
        crossing += job.amounts[i] > 0;
    }
    *out = worst_of(&job);
    out->amount = crossing / (double)TSL_MAX(hair->count, 1);
    return TSL_OK;
}

typedef struct comparing {
    const tsl_strands *hair, *other;
    tsl_map index_of;
    float *changes;
} comparing;

static void compare(tsl_context *context, void *user, size_t begin, size_t end) {
    const comparing *job = user;
    tsl_vec3 shift = d3_between(job->other->origin, job->hair->origin);
    for (size_t i = begin; i < end; i++) {
        uint32_t j = tsl_map_find(&job->index_of, job->hair->ids[i])->value;
        job->changes[i] = j == TSL_NONE ? -1 : 0;
        if (j == TSL_NONE) continue;
        const tsl_vec3 *own = job->hair->positions + job->hair->offsets[i];
        const tsl_vec3 *theirs = job->other->positions + job->other->offsets[j];
        size_t count = tsl_points_in(job->hair, i), size = tsl_points_in(job->other, j);
        for (size_t k = 0; k < count; k++) {
            tsl_vec3 there =
                count == size
                    ? theirs[k]
                    : tsl_polyline_at(theirs, size,
                                      (float)(k * (size - 1)) / (float)TSL_MAX(count - 1, 1));
            job->changes[i] = maxf(job->changes[i], v3_distance(v3_add(own[k], shift), there));
        }
    }
}

tsl_status tsl_diff(tsl_context *context, const tsl_strands *hair, const tsl_strands *other,
                    tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *marked = tsl_clone_value(scope, hair);
    comparing job = {hair, other, tsl_map_new(scope, other->count),
                     tsl_attribute_add(scope, marked, "change", TSL_PER_STRAND, TSL_SCALAR, 1)};
    TSL_TRY(context->status);
    for (uint32_t j = 0; j < other->count; j++) tsl_map_add(&job.index_of, other->ids[j], j);
    tsl_parallel(context, hair->count, 2048, compare, &job);
    return TSL_PUBLISH(context, out, marked);
}
