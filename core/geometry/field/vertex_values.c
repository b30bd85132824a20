// What was painted on a mesh's vertices, read where hair stands on it.
#include "base/threads.h"
#include "geometry/field/field.h"
#include "geometry/mesh/surface.h"
#include "geometry/rig/rig.h"

static float *colors_of(tsl_scope *scope, const tsl_vertex_values_options *options) {
    const tsl_color *colors = options->rig ? options->rig->lists.colors.items : options->colors;
    size_t known = tsl_block_size(colors) / sizeof *colors,
           count = options->mesh->topology->vertex_count;
    if (!known)
        tsl_fail(scope->context, TSL_INVALID,
                 "the mesh has no vertex colours; export it with them as OBJ, PLY, glTF or FBX, "
                 "and pass it as it was read");
    float *values = TSL_NEW(scope, float, count);
    for (size_t i = 0; values && i < count; i++) {
        tsl_color own = i < known ? colors[i] : TSL_WHITE;
        values[i] = options->channel == TSL_VALUE
                        ? (own.channel[0] + own.channel[1] + own.channel[2]) / 3
                        : own.channel[options->channel];
    }
    return values;
}

static float *weights_of(tsl_scope *scope, const tsl_vertex_values_options *options) {
    const tsl_rig_lists *lists = &options->rig->lists;
    const tsl_joint *joints = lists->joints.items;
    const tsl_bone *bones = lists->bones.items;
    const tsl_skin_weight *weights = lists->influences.items;
    size_t count = options->mesh->topology->vertex_count;
    if (lists->points.count != count)
        tsl_fail(scope->context, TSL_INVALID, "the skin weights are for another mesh");
    bool *chosen = TSL_ZEROED(scope, bool, lists->joints.count);
    float *values = TSL_ZEROED(scope, float, count);
    if (!values) return NULL;
    for (size_t i = 0; i < tsl_block_size(options->joints) / sizeof(double); i++)
        if (options->joints[i] >= 1 && options->joints[i] <= (double)lists->joints.count)
            chosen[(size_t)options->joints[i] - 1] = true;
    for (size_t j = 0; options->children && j < lists->joints.count; j++)
        chosen[j] |= joints[j].parent != TSL_NONE && chosen[joints[j].parent];
    for (size_t i = 0; i < lists->influences.count; i++)
        if (chosen[bones[weights[i].bone].joint])
            values[weights[i].vertex] += (float)weights[i].weight;
    return values;
}

typedef struct reading {
    const tsl_strands *hair;
    const tsl_mesh *mesh;
    const float *painted;
    float *values;
} reading;

static void read_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const reading *job = user;
    tsl_vec3 shift = d3_between(job->mesh->pose.origin, job->hair->origin);
    for (size_t i = begin; i < end; i++) {
        tsl_hit hit = tsl_mesh_nearest(job->mesh, v3_add(tsl_root(job->hair, i), shift), INFINITY);
        job->values[i] = 0;
        if (hit.triangle == TSL_NONE) continue;
        const uint32_t *vertex = job->mesh->topology->triangles[hit.triangle].vertex;
        float first = job->painted[vertex[0]];
        job->values[i] = first + (job->painted[vertex[1]] - first) * hit.at.x +
                         (job->painted[vertex[2]] - first) * hit.at.y;
    }
}

tsl_status tsl_vertex_values(tsl_context *context, const tsl_strands *hair,
                             const tsl_vertex_values_options *options, float **out) {
    TSL_SCOPE(scope, context);
    reading job = {tsl_at_rest(hair), tsl_mesh_unrotated(scope, options->mesh),
                   options->rig && options->joints ? weights_of(scope, options)
                                                   : colors_of(scope, options),
                   TSL_NEW(scope, float, hair->count)};
    TSL_TRY(context->status);
    TSL_TRY(tsl_mesh_index(context, job.mesh));
    TSL_TRY(tsl_parallel(context, hair->count, 1024, read_block, &job));
    return TSL_PUBLISH(context, out, job.values);
}
