// A strand's way to the tie is a curve of directions from the cranium's centre, laid onto the body.
// It then keeps its side of the bundle, the furthest roots outermost, down one shared tail.
#include "geometry/mesh/distance.h"
#include "geometry/mesh/scalp.h"
#include "geometry/strands/resample.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { SPREAD, VOLUME, TAIL };
enum { STEPS = 40, TAIL_STEPS = 192, SMOOTHINGS = 6 };

typedef struct gathering {
    const tsl_gather_options *options;
    tsl_body_space body;
    tsl_cranium cranium;
    float step; // of the tail
    tsl_vec3 line[TAIL_STEPS];
    tsl_quat frames[TAIL_STEPS];
    float *ties;
} gathering;

// Along `way` from the cranium's centre, the point that is `height` above the body.
TSL_INLINE vf3 over_body(const gathering *job, vf3 way, vf height) {
    vf reach = vf_all(0.9f * job->cranium.radius);
    vf3 centre = vf3_all(job->cranium.centre);
    for (int pass = 0; pass < 5; pass++) {
        vf3 point = tsl_into_body(&job->body, vf3_madd(centre, way, reach));
        reach +=
            height - tsl_distance_sample(job->body.mesh, TSL_MEDIUM, point, vi_all(-1)).distance;
        reach = vf_clamp(reach, 0.3f * job->cranium.radius, 1.6f * job->cranium.radius);
    }
    return vf3_madd(centre, way, reach);
}

static void hang_tail(gathering *job, const tsl_strands *hair, float length, float girth) {
    const tsl_gather_options *options = job->options;
    bool placed = v3_dot(options->toward, options->toward) == 0;
    tsl_vec3 point = d3_between(hair->origin, options->at);
    tsl_vec3 out =
        placed ? v3_unit(v3_sub(point, job->cranium.centre), v3(0, 0, -1)) : options->toward;
    vf3 found = over_body(job, vf3_all(out), vf_all(1.1f * options->radius));
    if (!placed) point = vf3_lane(&found, 0);
    job->step = length / (TAIL_STEPS - 1);
    tsl_quat frame = tsl_quat_facing(out, v3(1, 0, 0));
    for (int i = 0; i < TAIL_STEPS; i++) {
        job->line[i] = point, job->frames[i] = frame;
        float arc = job->step * (float)i, fallen = smoothstepf(0, maxf(options->hold, 1e-6f), arc);
        tsl_vec3 way =
            v3_madd(v3_lerp(out, v3(0, -1, 0), fallen), v3(0, 0, -1), fallen * (1 - fallen));
        tsl_distances near = tsl_distance_sample(
            job->body.mesh, TSL_COARSE, tsl_into_body(&job->body, vf3_all(point)), vi_all(-1));
        vf3 normal = tsl_vector_from_body(&job->body, near.normal);
        way = v3_madd(v3_unit(way, out), vf3_lane(&normal, 0),
                      smoothstepf(0, girth, 1.5f * girth - near.distance[0]));
        way = v3_unit(v3_lerp(quat_z(frame), v3_unit(way, out),
                              minf(job->step / (0.1f * job->cranium.radius), 1)),
                      out);
        frame = quat_unit(quat_mul(quat_between(quat_z(frame), way), frame));
        point = v3_madd(point, way, job->step);
    }
}

// Fills `path` from the root to the tie, and returns the strand's place in the bundle.
TSL_INLINE vf3 lead_in(const gathering *job, const tsl_tile *tile, vf3 *path) {
    vf3 centre = vf3_all(job->cranium.centre), axis = vf3_all(quat_z(job->frames[0])),
        root = tile->p[0];
    vf3 from = vf3_unit(vf3_sub(root, centre), axis);
    vf3 to = vf3_all(v3_unit(v3_sub(job->line[0], job->cranium.centre), v3(0, 0, -1)));
    // Hair from the far side goes over the top, and so above the ears.
    vf far = 0.5f - 0.5f * vf3_dot(from, to);
    vf3 middle = vf3_add(from, to);
    middle.y += 1.1f * far * far + 0.25f * far * vf_abs(from.x);
    middle = vf3_times(vf3_unit(middle, from), 1.25f);
    vf3 side =
        vf3_scale(vf3_unit(vf3_reject(middle, axis), vf3_zero()), vf_sqrt(vf_sqrt(far + 1e-6f)));
    vf3 end = vf3_madd(vf3_all(job->line[0]), side, vf_all(job->options->radius));
    to = vf3_unit(vf3_sub(end, centre), to);
    vf3 slip = vf3_sub(root, over_body(job, from, vf_all(0)));
    vf volume = 0.01f * job->cranium.radius +
                tsl_row(tile->in[VOLUME], 0) * vf_at_most(0.25f + 1.5f * far, 1);
    for (int i = 0; i <= STEPS; i++) {
        float t = (float)i / STEPS, rise = minf(4 * t, 1);
        vf3 way = vf3_unit(
            vf3_lerp(vf3_lerp(from, middle, vf_all(t)), vf3_lerp(middle, to, vf_all(t)), vf_all(t)),
            from);
        path[i] = vf3_madd(over_body(job, way, volume * rise * (2 - rise)), slip, vf_all(1 - rise));
    }
    vf3 lift = vf3_sub(end, path[STEPS]);
    for (int i = 1; i <= STEPS; i++) {
        vf near = vf_at_least(
            1 - vf3_length(vf3_sub(path[i], path[STEPS])) / (2.5f * job->options->radius), 0);
        path[i] = vf3_madd(path[i], lift, near * near * minf((float)i / (0.5f * STEPS), 1));
    }
    path[0] = root;
    for (int pass = 0; pass < SMOOTHINGS; pass++)
        for (int i = 2; i < STEPS; i++)
            path[i] =
                vf3_lerp(path[i], vf3_times(vf3_add(path[i - 1], path[i + 1]), 0.5f), vf_all(0.5f));
    return vquat_rotate(vquat_all(quat_inverse(job->frames[0])), side);
}

TSL_KERNEL(tsl_gather_tile, tsl_tile *tile, const void *user) {
    const gathering *job = user;
    vf3 paths[STEPS + 1], places = lead_in(job, tile, paths);
    for (int lane = 0; lane < LANES; lane++) {
        tsl_vec3 path[STEPS + 1], place = vf3_lane(&places, lane);
        float arc[STEPS + 1] = {0};
        for (int i = 0; i <= STEPS; i++) {
            path[i] = vf3_lane(&paths[i], lane);
            if (i) arc[i] = arc[i - 1] + v3_distance(path[i - 1], path[i]);
        }
        float tie = job->ties[tile->strand[lane]] = arc[STEPS],
              length = tile->arc[tile->rows - 1][lane];
        float scale = tile->in[TAIL].values
                          ? (tie + tsl_row(tile->in[TAIL], 0)[lane]) / maxf(length, 1e-20f)
                          : 1;
        for (size_t k = 1, cursor = 0; k < tile->rows; k++) {
            float distance = tile->arc[k][lane] * scale, index = (distance - tie) / job->step;
            if (index < 0) {
                vf3_set(&tile->p[k], lane,
                        tsl_polyline_at(path, STEPS + 1,
                                        tsl_index_at(arc, STEPS + 1, distance, &cursor)));
                continue;
            }
            float girth = job->options->radius +
                          tsl_row(tile->in[SPREAD], k)[lane] *
                              smoothstepf(0.5f, 6, (distance - tie) / job->options->radius);
            vf3_set(&tile->p[k], lane,
                    v3_madd(tsl_polyline_at(job->line, TAIL_STEPS, index),
                            quat_rotate(job->frames[(int)minf(index, TAIL_STEPS - 1)], place),
                            girth));
        }
    }
}

static float greatest(const float *values, size_t count) {
    float most = 0;
    for (size_t i = 0; values && i < count; i++) most = maxf(most, values[i]);
    return most;
}

tsl_status tsl_gather(tsl_context *context, const tsl_strands *hair,
                      const tsl_gather_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    TSL_TRY(tsl_distance_prepare(context, options->body));
    tsl_strands *tied = tsl_strands_edit(scope, hair);
    gathering job = {options, tsl_body_space_of(options->body, hair), tsl_cranium_of(hair),
                     .ties = tsl_attribute_add(scope, tied, "tie", TSL_PER_STRAND, TSL_LENGTH, 1)};
    float spread = greatest(tsl_field_sample(scope, options->spread, "spread", hair, TSL_PER_POINT),
                            hair->point_count);
    TSL_TRY(context->status);
    hang_tail(&job, hair, 8 * job.cranium.radius, options->radius + spread);
    // Everything goes one way, so there is no parting any more.
    tied->parting = (tsl_parting){0};
    tsl_tile_pass pass = {
        TSL_PICK(tsl_gather_tile),
        &job,
        {{"spread", options->spread}, {"volume", options->volume}, {"tail", options->tail}}};
    tsl_tile_run(context, hair, &pass, tied->positions);
    return TSL_PUBLISH(context, out, tied);
}
