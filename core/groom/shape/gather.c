// A strand's way to the tie is a curve of directions from the cranium's centre, laid onto the body.
// It then keeps its side of the bundle, the furthest roots outermost, down one shared tail.
#include "geometry/mesh/distance.h"
#include "geometry/mesh/scalp.h"
#include "geometry/strands/resample.h"
#include "groom/shape/centres.h"
#include "groom/shape/tail.h"

enum { SPREAD, VOLUME, TAIL, FLOW };
enum { STEPS = 40, SMOOTHINGS = 6 };

typedef struct gathering {
    const tsl_gather_options *options;
    tsl_hanging hanging;
    tsl_cranium cranium;
    const uint32_t *groups; // NULL for one
    tsl_tail *tails;
    const float *mask;
    float *ties;
} gathering;

// Along `way` from the cranium's centre, the point that is `height` above the body.
TSL_INLINE vf3 over_body(const gathering *job, vf3 way, vf height) {
    vf reach = vf_all(0.9f * job->cranium.radius);
    vf3 centre = vf3_all(job->cranium.centre);
    for (int pass = 0; pass < 5; pass++) {
        vf3 point = tsl_into_body(&job->hanging.body, vf3_madd(centre, way, reach));
        reach +=
            height -
            tsl_distance_sample(job->hanging.body.mesh, TSL_MEDIUM, point, vi_all(-1)).distance;
        reach = vf_clamp(reach, 0.3f * job->cranium.radius, 1.6f * job->cranium.radius);
    }
    return vf3_madd(centre, way, reach);
}

// Hangs a tail from over the skin that way from the cranium's centre, or else from `at`.
static void hang_tail(const gathering *job, const tsl_strands *hair, tsl_vec3 toward,
                      tsl_tail *tail) {
    bool placed = v3_dot(toward, toward) == 0;
    tsl_vec3 point = d3_between(hair->origin, job->options->at);
    tsl_vec3 out = v3_unit(placed ? v3_sub(point, job->cranium.centre) : toward, v3(0, 0, -1));
    vf3 found = over_body(job, vf3_all(out), vf_all(1.1f * job->options->radius));
    tail->line[0] = placed ? point : vf3_lane(&found, 0);
    tail->frames[0] = tsl_quat_facing(out, v3(1, 0, 0));
    tsl_hang(&job->hanging, tail);
}

TSL_INLINE const tsl_tail *tail_of(const gathering *job, uint32_t strand) {
    return &job->tails[job->groups ? job->groups[strand] : 0];
}

// Fills `path` from the root to the tie, and returns the strand's place in the bundle.
TSL_INLINE vf3 lead_in(const gathering *job, const tsl_tile *tile, vf3 *path) {
    vf3 tie = vf3_zero();
    vquat frame = vquat_all(TSL_IDENTITY);
    for (int lane = 0; lane < LANES; lane++) {
        vf3_set(&tie, lane, tail_of(job, tile->strand[lane])->line[0]);
        vquat_set(&frame, lane, tail_of(job, tile->strand[lane])->frames[0]);
    }
    vf3 centre = vf3_all(job->cranium.centre), axis = vquat_z(frame), root = tile->p[0];
    vf3 from = vf3_unit(vf3_sub(root, centre), axis);
    vf3 to = vf3_unit(vf3_sub(tie, centre), axis);
    // Hair from the far side goes over the top, and so above the ears.
    vf far = 0.5f - 0.5f * vf3_dot(from, to);
    vf3 middle = vf3_add(from, to);
    middle.y += 1.1f * far * far + 0.25f * far * vf_abs(from.x);
    middle = vf3_times(vf3_unit(middle, from), 1.25f);
    vf3 side =
        vf3_scale(vf3_unit(vf3_reject(middle, axis), vf3_zero()), vf_sqrt(vf_sqrt(far + 1e-6f)));
    vf3 end = vf3_madd(tie, side, vf_all(job->options->radius));
    to = vf3_unit(vf3_sub(end, centre), to);
    if (tile->in[FLOW + 2].values) {
        vf3 flow = {tsl_row(tile->in[FLOW], 0), tsl_row(tile->in[FLOW + 1], 0),
                    tsl_row(tile->in[FLOW + 2], 0)};
        vf3 ahead = vf3_madd(from, vf3_unit(flow, from), vf3_length(vf3_sub(to, from)));
        middle = vf3_lerp(middle, vf3_times(vf3_unit(ahead, from), 1.25f),
                          0.8f * vf_at_most(vf3_length(flow), 1));
    }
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
    return vquat_rotate(vquat_inverse(frame), side);
}

TSL_KERNEL(tsl_gather_tile, tsl_tile *tile, const void *user) {
    const gathering *job = user;
    vf3 paths[STEPS + 1], places = lead_in(job, tile, paths);
    for (int lane = 0; lane < LANES; lane++) {
        if (job->mask[tile->strand[lane]] < 0.5f) continue;
        const tsl_tail *tail = tail_of(job, tile->strand[lane]);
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
            float distance = tile->arc[k][lane] * scale,
                  index = (distance - tie) / job->hanging.step;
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
                    v3_madd(tsl_polyline_at(tail->line, TSL_TAIL_STEPS, index),
                            quat_rotate(tail->frames[(int)minf(index, TSL_TAIL_STEPS - 1)], place),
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
    const float *earlier_ties = tsl_attribute_data(hair, "tie", TSL_PER_STRAND, 1);
    const uint32_t *earlier = tsl_attribute_data(hair, "bunch", TSL_PER_STRAND, 1);
    tsl_centres groups = {1};
    if (options->by)
        groups = tsl_choose_centres(scope, hair, &(tsl_clump_options){.by = options->by});
    tsl_strands *tied = tsl_strands_edit(scope, hair);
    gathering job = {options, .cranium = tsl_cranium_of(hair), .groups = groups.of_strand};
    job.tails = TSL_NEW(scope, tsl_tail, groups.count);
    job.ties = tsl_attribute_add(scope, tied, "tie", TSL_PER_STRAND, TSL_LENGTH, 1);
    uint32_t *bunches = tsl_attribute_add(scope, tied, "bunch", TSL_PER_STRAND, TSL_INDEX, 1);
    job.mask = tsl_field_sample(scope, options->mask, "mask", hair, TSL_PER_STRAND);
    float spread = greatest(tsl_field_sample(scope, options->spread, "spread", hair, TSL_PER_POINT),
                            hair->point_count);
    TSL_TRY(context->status);
    job.hanging = (tsl_hanging){tsl_body_space_of(options->body, hair),
                                8 * job.cranium.radius / (TSL_TAIL_STEPS - 1), options->hold,
                                options->radius + spread, 0.1f * job.cranium.radius};
    for (size_t i = 0; i < groups.count && !tsl_check(context); i++)
        hang_tail(&job, hair,
                  options->by ? v3_sub(tsl_root(hair, groups.strands[i]), job.cranium.centre)
                              : options->toward,
                  &job.tails[i]);
    TSL_TRY(context->status);
    uint32_t first = 1;
    bool all = true;
    for (size_t i = 0; earlier && i < hair->count; i++)
        if (job.mask[i] < 0.5f) first = TSL_MAX(first, earlier[i] + 1);
    for (size_t i = 0; i < hair->count; i++) {
        all &= job.mask[i] >= 0.5f;
        job.ties[i] = earlier_ties ? earlier_ties[i] : -1;
        bunches[i] = earlier ? earlier[i] : 0;
        if (job.mask[i] >= 0.5f) bunches[i] = first + (job.groups ? job.groups[i] : 0);
    }
    if (all) tied->parting = (tsl_parting){0};
    tsl_tile_pass pass = {
        TSL_PICK(tsl_gather_tile),
        &job,
        {{"spread", options->spread}, {"volume", options->volume}, {"tail", options->tail}}};
    for (int axis = 0; options->flow && axis < 3 && options->flow[axis]; axis++)
        pass.in[FLOW + axis] = (struct tsl_tile_input){"flow", options->flow[axis]};
    tsl_tile_run(context, hair, &pass, tied->positions);
    return TSL_PUBLISH(context, out, tied);
}
