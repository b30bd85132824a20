// Every point asks the two circles beside its nearest place on the control to reach it. The control
// is first drawn out as far as the longest strand, and a dome closes each end.
#include "base/threads.h"
#include "motion/direct/controls.h"

enum { DOME_RINGS = 3 };

typedef struct fitting {
    const tsl_strands *hair;
    tsl_strands *controls;
    tsl_groups groups;
    float *radii; // for each point of the controls
} fitting;

static void reach(const tsl_vec3 *line, size_t circles, tsl_vec3 point, float *radii) {
    float least = INFINITY;
    size_t nearest = 0;
    for (size_t c = 0; c + 1 < circles; c++) {
        tsl_vec3 step = v3_sub(line[c + 1], line[c]), gap = v3_sub(point, line[c]);
        gap = v3_madd(gap, step, -clampf(v3_dot(gap, step) / (v3_dot(step, step) + 1e-20f), 0, 1));
        if (v3_dot(gap, gap) < least) least = v3_dot(gap, gap), nearest = c;
    }
    for (size_t c = nearest; c <= nearest + 1; c++) radii[c] = maxf(radii[c], sqrtf(least));
}

static void fit_groups(tsl_context *context, void *user, size_t begin, size_t end) {
    const fitting *job = user;
    const tsl_strands *hair = job->hair;
    size_t circles = job->controls->most_points;
    for (size_t g = begin; g < end; g++) {
        const uint32_t *first = job->groups.members + job->groups.first[g],
                       *last = job->groups.members + job->groups.first[g + 1];
        tsl_vec3 *line = job->controls->positions + g * circles, *tip = line + circles - 1;
        tsl_vec3 onward = v3_unit(v3_sub(*tip, tip[-1]), v3(0, 0, 0));
        float beyond = 0;
        for (const uint32_t *i = first; i < last; i++)
            beyond = maxf(beyond, v3_dot(v3_sub(tsl_tip(hair, *i), *tip), onward));
        *tip = v3_madd(*tip, onward, beyond);
        for (const uint32_t *i = first; i < last && !tsl_check(context); i++)
            for (size_t k = hair->offsets[*i]; k < hair->offsets[*i + 1]; k++)
                reach(line, circles, hair->positions[k], job->radii + g * circles);
    }
}

typedef struct knitting {
    tsl_scope *scope;
    tsl_mesh_draft draft;
    tsl_dvec3 origin;
    uint32_t sides;
    uint32_t before, before_size; // the last ring's first vertex, and how many it has
} knitting;

// Adds a ring, or a pole for a radius of 0, and the faces that join it to the last.
static void knit(knitting *sock, tsl_vec3 centre, tsl_quat frame, float radius) {
    uint32_t first = (uint32_t)sock->draft.positions.count, size = radius > 0 ? sock->sides : 1;
    for (uint32_t side = 0; side < size; side++) {
        double angle = 2 * TSL_PI * side / size;
        tsl_vec3 out = quat_rotate(frame, v3((float)tsl_cos(angle), (float)tsl_sin(angle), 0));
        TSL_PUSH(sock->scope, &sock->draft.positions, tsl_dvec3,
                 d3_offset(sock->origin, v3_madd(centre, out, radius)));
    }
    for (uint32_t side = 0; sock->before_size && side < sock->sides; side++) {
        uint32_t corners[] = {sock->before + side % sock->before_size,
                              sock->before + (side + 1) % sock->before_size,
                              first + (side + 1) % size, first + side % size};
        for (int c = 0; c < 4; c++)
            if (corners[c] != corners[(c + 1) % 4])
                TSL_PUSH(sock->scope, &sock->draft.corners, uint32_t, corners[c]);
        tsl_draft_face(sock->scope, &sock->draft, NULL);
    }
    sock->before = first, sock->before_size = size;
}

// `steps` counts from the circle towards the pole, and is negative at the root's end.
static void knit_dome(knitting *sock, tsl_vec3 centre, tsl_quat frame, float radius, int steps) {
    double angle = TSL_PI / 2 * steps / (DOME_RINGS + 1);
    knit(sock, v3_madd(centre, quat_z(frame), radius * (float)tsl_sin(angle)), frame,
         steps * steps > DOME_RINGS * DOME_RINGS ? 0 : radius * (float)tsl_cos(angle));
}

static void knit_sock(knitting *sock, const tsl_vec3 *line, const float *radii, size_t circles,
                      tsl_quat frame) {
    // Flat faces lie inside the circles through their corners, and so does a tube at a bend.
    float flats =
        (float)(1 / tsl_cos(TSL_PI / sock->sides) / tsl_cos(TSL_PI / 4 / (DOME_RINGS + 1)));
    tsl_vec3 before = v3_unit(v3_sub(line[1], line[0]), quat_z(frame));
    sock->before_size = 0;
    for (size_t c = 0; c < circles; c++) {
        tsl_vec3 after = c + 1 < circles ? v3_unit(v3_sub(line[c + 1], line[c]), before) : before;
        tsl_vec3 along = v3_unit(v3_add(before, after), after);
        frame = quat_unit(quat_mul(quat_between(quat_z(frame), along), frame));
        float radius = maxf(radii[c], 1e-4f) * flats / maxf(v3_dot(along, after), 0.5f);
        for (int step = -DOME_RINGS - 1; c == 0 && step < 0; step++)
            knit_dome(sock, line[c], frame, radius, step);
        knit(sock, line[c], frame, radius);
        for (int step = 1; c + 1 == circles && step <= DOME_RINGS + 1; step++)
            knit_dome(sock, line[c], frame, radius, step);
        before = after;
    }
}

static fitting fit(tsl_scope *scope, const tsl_strands *hair, tsl_groups groups, size_t circles) {
    fitting job = {hair, tsl_average(scope, hair, &groups, circles, NULL), groups,
                   TSL_ZEROED(scope, float, groups.count *circles)};
    tsl_parallel(scope->context, groups.count, 1 + groups.count / 64, fit_groups, &job);
    return job;
}

tsl_status tsl_sock_circles(tsl_context *context, const tsl_strands *hair,
                            const tsl_sock_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    fitting job = fit(scope, hair, tsl_find_groups(scope, hair, options->which),
                      TSL_MAX(options->circles, 2));
    TSL_TRY(context->status);
    float *widths = tsl_attribute_add(scope, job.controls, "width", TSL_PER_POINT, TSL_LENGTH, 1);
    for (size_t k = 0; widths && k < job.controls->point_count; k++) widths[k] = 2 * job.radii[k];
    return TSL_PUBLISH(context, out, job.controls);
}

tsl_status tsl_sock(tsl_context *context, const tsl_strands *hair, const tsl_sock_options *options,
                    tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    size_t circles = TSL_MAX(options->circles, 2);
    tsl_groups groups = tsl_find_groups(scope, hair, options->which);
    TSL_TRY(tsl_memory_expect(context, 200.0 * (double)groups.count * (double)options->sides *
                                           (double)(circles + 2 * DOME_RINGS)));
    fitting job = fit(scope, hair, groups, circles);
    TSL_TRY(context->status);
    knitting sock = {scope, .origin = hair->origin, .sides = (uint32_t)TSL_MAX(options->sides, 3)};
    for (size_t g = 0; g < job.groups.count && !tsl_check(context); g++)
        knit_sock(&sock, job.controls->positions + g * circles, job.radii + g * circles, circles,
                  job.controls->base[g]);
    TSL_TRY(context->status);
    return tsl_mesh_build(context, &sock.draft, out);
}
