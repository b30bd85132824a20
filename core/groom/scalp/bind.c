#include "base/threads.h"
#include "geometry/mesh/surface.h"
#include "geometry/strands/stretch.h"
#include "groom/grow/grow.h"

typedef struct binding {
    const tsl_strands *hair;
    tsl_strands *bound;
    const tsl_mesh *mesh;
    const tsl_vec3 *normals;
    bool snap;
    tsl_quat *base; // NULL if the hair has frames to keep
    uint32_t *triangles;
    tsl_vec2 *coords, *uvs;
    float *gaps;
} binding;

static void bind_roots(tsl_context *context, void *user, size_t begin, size_t end) {
    const binding *job = user;
    const tsl_mesh *mesh = job->mesh;
    const tsl_strands *hair = job->hair;
    tsl_vec3 shift = d3_between(mesh->pose.origin, hair->origin);
    for (size_t i = begin; i < end; i++) {
        tsl_vec3 root = v3_add(tsl_root(hair, i), shift);
        tsl_hit hit = tsl_mesh_nearest(mesh, root, INFINITY);
        if (hit.triangle == TSL_NONE) hit = (tsl_hit){0, .distance = INFINITY};
        job->triangles[i] = hit.triangle, job->coords[i] = hit.at;
        job->gaps[i] = fabsf(hit.distance);
        if (job->uvs) job->uvs[i] = tsl_mesh_uv(mesh, hit.triangle, hit.at);
        if (job->base)
            job->base[i] = tsl_base_frame(tsl_mesh_blend(mesh, job->normals, hit.triangle, hit.at));
        tsl_vec3 gap = v3_sub(tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at), root);
        float arc = 0, ease = maxf(8 * job->gaps[i], 1e-9f);
        for (size_t k = hair->offsets[i]; job->snap && k < hair->offsets[i + 1]; k++) {
            if (k > hair->offsets[i])
                arc += v3_distance(hair->positions[k - 1], hair->positions[k]);
            job->bound->positions[k] =
                v3_madd(hair->positions[k], gap, 1 - smoothstepf(0, ease, arc));
        }
    }
}

tsl_status tsl_bind(tsl_context *context, const tsl_strands *hair, const tsl_scalp *scalp,
                    const tsl_bind_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    TSL_TRY(tsl_mesh_index(context, scalp->mesh));
    binding job = {
        hair,          options->snap ? tsl_strands_edit(scope, hair) : tsl_clone_value(scope, hair),
        scalp->mesh,   tsl_mesh_normals(context, scalp->mesh),
        options->snap, .gaps = TSL_NEW(scope, float, hair->count)};
    tsl_strands *bound = job.bound;
    job.triangles = tsl_attribute_add(scope, bound, "root_triangle", TSL_PER_STRAND, TSL_INDEX, 1);
    job.coords = tsl_attribute_add(scope, bound, "root_coords", TSL_PER_STRAND, TSL_SCALAR, 2);
    if (scalp->mesh->topology->uvs)
        job.uvs = tsl_attribute_add(scope, bound, "root_uv", TSL_PER_STRAND, TSL_SCALAR, 2);
    TSL_TRY(context->status);
    if (!hair->twist && !hair->twist_positions) {
        TSL_SET(bound->base, job.base = TSL_NEW(scope, tsl_quat, hair->count));
        if (options->snap) TSL_SET(bound->twist_base, job.base);
    }
    TSL_SET(bound->scalp, scalp);
    TSL_SET(bound->rest, NULL);
    TSL_TRY(tsl_parallel(context, hair->count, 1024, bind_roots, &job));

    double mean = 0, size = v3_length(box_size(scalp->mesh->surface->box));
    for (size_t i = 0; i < hair->count; i++) mean += job.gaps[i] / (double)hair->count;
    if (mean > 0.05 * size)
        tsl_warn(context,
                 "the roots are %.3g m from the mesh on average; check the units and axes of both",
                 mean);
    if (options->snap)
        tsl_warn_of_stretch(context, hair, bound, 1.5f,
                            "move it nearer to the mesh before snapping");
    return TSL_PUBLISH(context, out, bound);
}
