// Copies of a model ride on the strands' material frames, so they twist and swing with the hair.
#include "base/sort.h"
#include "base/threads.h"
#include "geometry/strands/frames.h"
#include "geometry/strands/resample.h"
#include "groom/dress/dress.h"

#include <string.h>

enum { MOST_MEMBERS = 256, MOST_VERTICES = 50000000 };

typedef struct placing {
    const tsl_strands *hair;
    const tsl_instances_options *options;
    const tsl_vec3 *model; // its vertices, about its origin
    size_t vertices;
    const float *at, *spacing, *scale, *spin;
    const uint32_t *members, *starts; // the chosen strands, and where each group's begin
    tsl_vec3 *positions;
} placing;

typedef struct rail {
    const tsl_vec3 *points;
    size_t count;
    float *arc;
    tsl_quat *frames;
    tsl_vec3 outward; // in those frames
} rail;

static void read_rail(const placing *job, uint32_t strand, rail *own) {
    const tsl_strands *rest = tsl_at_rest(job->hair);
    own->points = job->hair->positions + job->hair->offsets[strand];
    own->count = tsl_points_in(rest, strand);
    tsl_strand_arcs(rest, strand, own->arc);
    tsl_frames_read(rest, strand, own->frames);
    // Upright strands have no outward side, and take their base frame's.
    tsl_vec3 side = v3_madd(quat_z(rest->base[strand]), quat_x(rest->base[strand]), 0.05f);
    side = v3_reject(quat_rotate(quat_inverse(own->frames[0]), side), v3(0, 0, 1));
    own->outward = quat_rotate(tsl_quat_about(v3(0, 0, 1), radiansf(job->spin[strand])),
                               v3_unit(side, v3(1, 0, 0)));
    tsl_frames_read(job->hair, strand, own->frames);
}

typedef struct place {
    tsl_vec3 point, along, outward;
} place;

static place place_at(const rail *own, float distance) {
    size_t cursor = 0;
    float index = tsl_index_at(own->arc, own->count, maxf(distance, 0), &cursor);
    float middle = clampf(index - 0.5f, 0, (float)(own->count - 1));
    size_t k = (size_t)middle;
    tsl_quat frame =
        quat_nlerp(own->frames[k], own->frames[TSL_MIN(k + 1, own->count - 1)], middle - (float)k);
    return (place){v3_madd(tsl_polyline_at(own->points, own->count, minf(index, 1e6f)),
                           quat_z(frame), minf(distance, 0)),
                   quat_z(frame), quat_rotate(frame, own->outward)};
}

static void place_groups(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const placing *job = user;
    size_t copies = (size_t)job->options->count;
    rail own = {.arc = TSL_NEW(scope, float, job->hair->most_points),
                .frames = TSL_NEW(scope, tsl_quat, job->hair->most_points)};
    place *means = TSL_NEW(scope, place, copies);
    for (size_t group = begin; !context->status && group < end; group++) {
        size_t members = TSL_MIN(job->starts[group + 1] - job->starts[group], MOST_MEMBERS);
        uint32_t strand = 0;
        memset(means, 0, copies * sizeof *means);
        for (size_t n = members; n-- > 0;) {
            read_rail(job, strand = job->members[job->starts[group] + n], &own);
            for (size_t copy = 0; copy < copies; copy++) {
                place one = place_at(&own, job->at[strand] + (float)copy * job->spacing[strand]);
                means[copy] = (place){v3_madd(means[copy].point, one.point, 1 / (float)members),
                                      v3_add(means[copy].along, one.along), one.outward};
            }
        }
        tsl_vec3 *to = job->positions + group * copies * job->vertices;
        for (size_t at = 0; at < copies * job->vertices; at++) {
            size_t copy = at / job->vertices;
            tsl_vec3 vertex = v3_scale(job->model[at % job->vertices], job->scale[strand]);
            place here = means[copy];
            if (job->options->bends && !job->options->by) {
                here =
                    place_at(&own, job->at[strand] + (float)copy * job->spacing[strand] + vertex.y);
                vertex.y = 0;
            }
            tsl_vec3 y = v3_unit(here.along, v3(0, 1, 0));
            tsl_vec3 z = v3_unit(v3_reject(here.outward, y), v3_perpendicular(y));
            to[at] = v3_madd(v3_madd(v3_madd(here.point, y, vertex.y), z, vertex.z), v3_cross(y, z),
                             vertex.x);
        }
    }
}

static tsl_mesh *build(tsl_scope *scope, const placing *job, size_t copies) {
    const tsl_topology *model = job->options->model->topology;
    tsl_mesh_draft draft = {0};
    for (size_t at = 0; at < copies * job->vertices; at++)
        TSL_PUSH(scope, &draft.positions, tsl_dvec3,
                 d3_offset(job->hair->origin, job->positions[at]));
    for (size_t copy = 0; copy < copies && !tsl_check(scope->context); copy++)
        for (size_t face = 0; face < model->face_count; face++) {
            for (size_t k = model->offsets[face]; k < model->offsets[face + 1]; k++) {
                TSL_PUSH(scope, &draft.corners, uint32_t,
                         (uint32_t)(copy * job->vertices) + model->corners[k]);
                if (model->uvs) TSL_PUSH(scope, &draft.uvs, tsl_vec2, model->uvs[k]);
            }
            tsl_draft_face(scope, &draft, NULL);
        }
    tsl_mesh *mesh = NULL;
    if (!scope->context->status) tsl_mesh_build(scope->context, &draft, &mesh);
    return tsl_hold(scope, mesh);
}

tsl_status tsl_instances(tsl_context *context, const tsl_strands *hair,
                         const tsl_instances_options *options, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    const uint32_t *keys =
        options->by ? tsl_attribute_data(hair, options->by, TSL_PER_STRAND, 1) : NULL;
    if (options->by && !keys)
        return tsl_fail(context, TSL_INVALID, "the hair has no attribute '%s' for each strand",
                        options->by);
    const float *mask = tsl_field_sample(scope, options->mask, "mask", hair, TSL_PER_STRAND);
    const uint32_t *order = keys ? tsl_order_by(scope, keys, hair->count) : NULL;
    uint32_t *members = TSL_NEW(scope, uint32_t, hair->count);
    uint32_t *starts = TSL_NEW(scope, uint32_t, hair->count + 1), chosen = 0;
    size_t vertices = options->model->topology->vertex_count, groups = 0;
    tsl_vec3 *model = TSL_NEW(scope, tsl_vec3, vertices);
    TSL_TRY(context->status);
    for (uint32_t i = 0; i < hair->count; i++) {
        uint32_t strand = order ? order[i] : i;
        if (mask[strand] < 0.5f) continue;
        if (!chosen || !keys || keys[strand] != keys[members[chosen - 1]])
            starts[groups++] = chosen;
        members[chosen++] = strand;
    }
    starts[groups] = chosen;
    size_t copies = groups * (size_t)options->count;
    if (!copies) return tsl_fail(context, TSL_INVALID, "there are no strands to put the mesh on");
    if ((double)copies * (double)vertices > MOST_VERTICES)
        return tsl_fail(context, TSL_INVALID,
                        "%zu copies of %zu vertices are more than %d; choose fewer strands with "
                        "'mask', or use the guides",
                        copies, vertices, MOST_VERTICES);
    tsl_pose pose = options->model->pose;
    for (size_t k = 0; k < vertices; k++)
        model[k] = v3_add(quat_rotate(pose.rotation, options->model->positions[k]),
                          d3_between((tsl_dvec3){0}, pose.origin));
    placing job = {hair, options, model, vertices, .members = members, .starts = starts};
    job.at = tsl_field_sample(scope, options->at, "at", hair, TSL_PER_STRAND);
    job.spacing = tsl_field_sample(scope, options->spacing, "spacing", hair, TSL_PER_STRAND);
    job.scale = tsl_field_sample(scope, options->scale, "scale", hair, TSL_PER_STRAND);
    job.spin = tsl_field_sample(scope, options->spin, "spin", hair, TSL_PER_STRAND);
    job.positions = TSL_NEW(scope, tsl_vec3, copies * vertices);
    TSL_TRY(tsl_parallel(context, groups, 32, place_groups, &job));
    if (options->like && options->like->topology->vertex_count != copies * vertices)
        return tsl_fail(context, TSL_INVALID, "'mask' must choose the same strands at all times");
    tsl_mesh *mesh = options->like ? tsl_mesh_deformed(scope, options->like, job.positions,
                                                       (tsl_pose){hair->origin, TSL_IDENTITY})
                                   : build(scope, &job, copies);
    return TSL_PUBLISH(context, out, mesh);
}
