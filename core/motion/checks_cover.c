// Hair over the face. Each edge is projected from the camera onto an oval, where it adds its area
// to the cells of a small grid. Hairs overlap at random, so an area t hides 1 - exp(-t) of a cell.
#include "motion/checks.h"

#include "base/threads.h"

enum { BLOCK = 1024, GRID = 6, CELLS = GRID * GRID, MOST_STEPS = 512, OVAL_NUMBERS = 6 };

// Radii from its centre within which a root is on the head, and at which the usual camera stands.
static const float ON_HEAD = 1.6f, FAR = 20;

// The cosine of the angle past which an oval is turned away from the camera.
static const float EDGE_ON = 0.2f;

// Its space has x and y from -1 to 1 across it, and z in metres before it.
typedef struct oval {
    tsl_vec3 centre, x, y, z;
    tsl_vec3 camera; // in that space
    float unit;      // its areas for each square metre that faces the camera
} oval;

typedef struct covering {
    const tsl_strands *hair;
    tsl_vec3 camera;
    oval ovals[TSL_MOST_OVALS];
    size_t count;
    float *shares; // for each strand
    float *areas;  // for each block, oval and cell
} covering;

static tsl_vec3 into_oval(const oval *it, tsl_vec3 point) {
    point = v3_sub(point, it->centre);
    return v3(v3_dot(point, it->x), v3_dot(point, it->y), v3_dot(point, it->z));
}

// Where a point is seen on the oval, with how much it is magnified as z.
static tsl_vec3 project(const oval *it, tsl_vec3 point) {
    float scale = it->camera.z / (it->camera.z - maxf(point.z, 0));
    tsl_vec3 seen = v3_lerp(it->camera, point, scale);
    return v3(seen.x, seen.y, scale);
}

static int samples_in(tsl_vec3 side) {
    return (int)minf(2 * GRID * maxf(fabsf(side.x), fabsf(side.y)), MOST_STEPS) + 1;
}

// Shares an edge's area among the cells under it. Returns the share of the oval that it hides.
static float add_ribbon(float *areas, tsl_vec3 from, tsl_vec3 along, tsl_vec3 across, float area) {
    int rows = samples_in(along), columns = TSL_MIN(samples_in(across), 4 * GRID);
    float total = 0, each = area / (float)(rows * columns);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            tsl_vec3 at = v3_madd(v3_madd(from, along, ((float)row + 0.5f) / (float)rows), across,
                                  ((float)column + 0.5f) / (float)columns - 0.5f);
            if (!(fabsf(at.x) < 0.9999f && fabsf(at.y) < 0.9999f)) continue;
            areas[(int)((at.y + 1) * GRID / 2) * GRID + (int)((at.x + 1) * GRID / 2)] += each;
            if (at.x * at.x + at.y * at.y < 1) total += each / TSL_PIF;
        }
    return total;
}

static float cover(const covering *job, const oval *it, size_t strand, float *areas) {
    const tsl_strands *hair = job->hair;
    const tsl_vec3 *points = hair->positions;
    tsl_vec3 now = into_oval(it, tsl_root(hair, strand));
    float total = 0;
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 before = now;
        now = into_oval(it, points[k]);
        if (!(before.z + now.z > 0 && maxf(before.z, now.z) < 0.9f * it->camera.z)) continue;
        tsl_vec3 from = project(it, before), to = project(it, now);
        tsl_vec3 low = v3_min(from, to), high = v3_max(from, to);
        if (!(maxf(low.x, low.y) < 2 && minf(high.x, high.y) > -2)) continue;
        tsl_vec3 ray = v3_unit(v3_sub(points[k], job->camera), it->z);
        tsl_vec3 across = v3_cross(v3_sub(points[k], points[k - 1]), ray);
        float width = *tsl_read(tsl_width_reader(hair), strand, k);
        tsl_vec3 beside = v3_madd(points[k], v3_unit(across, it->z), width);
        total += add_ribbon(areas, from, v3_sub(to, from),
                            v3_sub(project(it, into_oval(it, beside)), to),
                            width * v3_length(across) * from.z * to.z * it->unit);
    }
    return total;
}

static void cover_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const covering *job = user;
    for (size_t n = 0; n < job->count; n++) {
        float *areas = job->areas + (begin / BLOCK * TSL_MOST_OVALS + n) * CELLS;
        for (size_t i = begin; i < end; i++) job->shares[i] += cover(job, &job->ovals[n], i, areas);
    }
}

// The head's pose in the hair's space. Returns false if no root is on it.
static bool find_head(const tsl_strands *hair, const tsl_cover_options *options, tsl_vec3 *centre,
                      tsl_quat *rotation) {
    const tsl_strands *rest = tsl_at_rest(hair);
    tsl_vec3 was = d3_between(rest->origin, options->centre);
    tsl_dvec3 sum = {0};
    tsl_quat mean = {0};
    double count = 0;
    for (size_t i = 0; i < hair->count; i++) {
        tsl_vec3 inward = v3_sub(was, tsl_root(rest, i));
        if (v3_length(inward) > ON_HEAD * options->radius) continue;
        tsl_quat turn = quat_mul(hair->base[i], quat_inverse(rest->base[i]));
        sum = d3_offset(sum, v3_add(tsl_root(hair, i), quat_rotate(turn, inward)));
        mean = quat_accumulate(mean, turn, 1), count++;
    }
    if (count == 0) return false;
    *centre = v3((float)(sum.x / count), (float)(sum.y / count), (float)(sum.z / count));
    *rotation = quat_mul(quat_unit(mean), options->rotation);
    return true;
}

static bool is_in_picture(const tsl_cover_options *options, tsl_vec3 from_camera) {
    if (options->fov == 0) return true;
    tsl_vec3 forward = v3_unit(d3_between(options->position, options->target), v3(0, 0, -1));
    tsl_vec3 right =
        v3_unit(v3_cross(forward, v3_unit(options->up, v3(0, 1, 0))), v3_perpendicular(forward));
    double half = radiansf(options->fov) / 2;
    float height = v3_dot(from_camera, forward) * (float)(tsl_sin(half) / tsl_cos(half));
    return fabsf(v3_dot(from_camera, v3_cross(right, forward))) < height &&
           fabsf(v3_dot(from_camera, right)) < height * options->aspect;
}

static void place_ovals(covering *job, const tsl_cover_options *options) {
    tsl_vec3 centre;
    tsl_quat rotation;
    if (!find_head(job->hair, options, &centre, &rotation)) return;
    job->camera = options->placed ? d3_between(job->hair->origin, options->position)
                                  : v3_madd(centre, quat_z(rotation), FAR * options->radius);
    size_t count = tsl_block_size(options->ovals) / (OVAL_NUMBERS * sizeof(double));
    for (size_t n = 0; n < TSL_MIN(count, TSL_MOST_OVALS); n++) {
        const double *given = options->ovals + OVAL_NUMBERS * n;
        tsl_vec3 at = v3((float)given[0], (float)given[1], (float)given[2]);
        float width = (float)given[3] * options->radius, height = (float)given[4] * options->radius;
        tsl_quat turn = quat_mul(rotation, tsl_quat_about(v3(0, 1, 0), given[5] * TSL_PI / 180));
        oval it = {v3_madd(centre, quat_rotate(rotation, at), options->radius),
                   v3_scale(quat_x(turn), 1 / width), v3_scale(quat_y(turn), 1 / height),
                   quat_z(turn)};
        tsl_vec3 sight = v3_sub(it.centre, job->camera);
        float facing = -v3_dot(v3_unit(sight, it.z), it.z);
        if (!(facing > EDGE_ON && is_in_picture(options, sight))) continue;
        it.camera = into_oval(&it, job->camera), it.unit = 1 / (facing * width * height);
        job->ovals[job->count++] = it;
    }
}

static double hidden_share(const covering *job, size_t n, size_t blocks, float scale) {
    double hidden = 0, cells = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        int x = 2 * (cell % GRID) + 1 - GRID, y = 2 * (cell / GRID) + 1 - GRID;
        if (x * x + y * y > CELLS) continue;
        double area = 0;
        for (size_t block = 0; block < blocks; block++)
            area += job->areas[(block * TSL_MOST_OVALS + n) * CELLS + (size_t)cell];
        hidden += area > 0 ? 1 - tsl_exp(-TSL_MIN(area * scale * CELLS / 4, 50)) : 0, cells++;
    }
    return hidden / cells;
}

tsl_status tsl_check_cover(tsl_context *context, const tsl_strands *hair,
                           tsl_cover_options *options, float **out) {
    TSL_SCOPE(scope, context);
    size_t blocks = tsl_block_count(hair->count, BLOCK);
    covering job = {hair, .shares = TSL_ZEROED(scope, float, hair->count),
                    .areas = TSL_ZEROED(scope, float, blocks *TSL_MOST_OVALS *CELLS)};
    TSL_TRY(context->status);
    place_ovals(&job, options);
    TSL_TRY(tsl_parallel(context, hair->count, BLOCK, cover_block, &job));
    options->amount = 0;
    for (size_t n = 0; n < job.count; n++) {
        double share = hidden_share(&job, n, blocks, options->scale);
        options->amount = TSL_MAX(options->amount, share);
    }
    return TSL_PUBLISH(context, out, job.shares);
}
