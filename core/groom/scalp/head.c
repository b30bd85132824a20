// The head is measured with rays. Its yaw and roll are found from its plane of symmetry. Its pitch
// is first that at which the profile is most like a face's, and then follows the line from brow to
// chin, which is near to upright on most people. So a head gives the same figures at any tilt.
#include "groom/scalp/head.h"

#include "base/threads.h"
#include "geometry/mesh/surface.h"

enum { PROFILE = 150, PER_RADIUS = 50, SYMMETRY_SAMPLES = 400, OUTLINE_SAMPLES = 240 };

enum { MOST_PITCH = 28, CLOUD = 320, FOREHEAD = 12 };

// In dome radii: the furthest that a skull reaches. Beyond it are buns, horns and raised arms.
static const float SKULL_REACH = 1.3f;

typedef struct fitting {
    const tsl_skull *skull;
    const tsl_mesh *mesh; // the skull's
    tsl_vec3 centre;
    tsl_head head;
    const tsl_head_options *options;
    bool trimmed; // something stands out from the skull, and is left out
} fitting;

// Points joined by the edges of triangles, or with no triangles each to the next.
typedef struct shape {
    const tsl_vec3 *points;
    tsl_vec3 *upright; // room for them in the head's frame
    size_t count, triangle_count;
    const tsl_triangle *triangles;
    const uint32_t *numbers; // of those that count
} shape;

static tsl_box add_above(tsl_box box, tsl_vec3 a, tsl_vec3 b, float height) {
    if (a.y < height) return box;
    return box_add(box, b.y < height ? v3_lerp(a, b, (a.y - height) / (a.y - b.y)) : b);
}

// The bounds, in the head's frame, of all that is above a height.
static tsl_box box_above(const shape *skull, float height) {
    const tsl_vec3 *p = skull->upright;
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < skull->triangle_count; i++) {
        const uint32_t *vertex = skull->triangles[skull->numbers[i]].vertex;
        for (int k = 0; k < 3; k++)
            box = add_above(box, p[vertex[k]], p[vertex[(k + 1) % 3]], height);
    }
    for (size_t i = 1; !skull->triangles && i < skull->count; i++)
        box = add_above(add_above(box, p[i - 1], p[i], height), p[i], p[i - 1], height);
    return box;
}

// The skull is the cap whose depth is 0.45 of its length.
static void find_cranium(fitting *job, const shape *skull) {
    for (size_t i = 0; i < skull->count; i++)
        skull->upright[i] = quat_rotate(quat_inverse(job->head.rotation), skull->points[i]);
    tsl_box cap = box_above(skull, -INFINITY);
    float top = cap.max.y, drop = 0.03f * box_size(cap).y;
    if (job->head.radius > 0) drop = 0.7f * job->head.radius; // safely short of the nose
    if (job->options->radius > 0) drop = 0.9f * job->options->radius;
    for (int pass = 0; pass < 12; pass++) {
        cap = box_above(skull, top - drop);
        float before = drop;
        drop = 0.45f * box_size(cap).z;
        if (job->options->radius > 0 || fabsf(drop - before) < 0.003f * drop) break;
    }
    float radius = job->head.radius =
        job->options->radius > 0 ? job->options->radius : maxf(box_size(cap).z / 2, 1e-9f);
    job->head.width = box_size(cap).x / (2 * radius);
    job->centre = job->options->has_centre
                      ? d3_between(job->mesh->pose.origin, job->options->centre)
                      : quat_rotate(job->head.rotation,
                                    v3(box_centre(cap).x, top - radius, box_centre(cap).z));
}

// The outside of the skull, without what stands out from most of the surface around it.
static size_t find_cloud(const fitting *job, tsl_vec3 *points) {
    tsl_vec3 ways[CLOUD];
    float out[CLOUD], reach = SKULL_REACH * job->skull->radius;
    size_t met = 0, count = 0;
    for (int i = 0; i < CLOUD && reach > 0; i++) {
        tsl_vec3 way = tsl_spread_direction(i, CLOUD, -0.5f),
                 from = v3_madd(job->skull->centre, way, reach);
        tsl_hit hit = tsl_mesh_cast(job->mesh, from, v3_scale(way, -1), 0.6f * reach);
        if (hit.triangle != TSL_NONE && v3_dot(tsl_mesh_cross(job->mesh, hit.triangle), way) > 0)
            ways[met] = way, out[met++] = reach - hit.distance;
    }
    for (size_t i = 0; i < met; i++) {
        int lower = 0;
        for (size_t k = 0; k < met; k++)
            lower += v3_dot(ways[i], ways[k]) < 0.72f ? 0 : 1.07f * out[k] < out[i] ? 1 : -1;
        if (lower <= 0) points[count++] = v3_madd(job->skull->centre, ways[i], out[i]);
    }
    return count;
}

// The top of the whole surface gives the cranium most exactly, unless more than the skull is there.
static void place_cranium(fitting *job, const shape *whole, const shape *cloud) {
    fitting trimmed = *job;
    job->trimmed = false;
    find_cranium(job, whole);
    if (cloud->count < CLOUD / 2) return;
    trimmed.head.radius = job->skull->radius, trimmed.trimmed = true;
    find_cranium(&trimmed, cloud);
    // On a pointed skull the cap shrinks to the point, and the dome itself is nearer the truth.
    if (trimmed.head.radius < 0.78f * job->skull->radius && !(job->options->radius > 0)) {
        trimmed.head.radius = job->skull->radius, trimmed.head.width = 0.9f;
        if (!job->options->has_centre) trimmed.centre = job->skull->centre;
    }
    if (v3_distance(job->centre, trimmed.centre) > 0.18f * trimmed.head.radius ||
        fabsf(job->head.radius / trimmed.head.radius - 1) > 0.14f)
        *job = trimmed;
    if (job->head.width > 1.25f * trimmed.head.width) job->head.width = trimmed.head.width;
}

static tsl_vec3 to_mesh(const fitting *job, tsl_vec3 point) {
    return v3_madd(job->centre, quat_rotate(job->head.rotation, point), job->head.radius);
}

static tsl_vec3 to_head(const fitting *job, tsl_vec3 point) {
    return v3_scale(quat_rotate(quat_inverse(job->head.rotation), v3_sub(point, job->centre)),
                    1 / job->head.radius);
}

// In the head's frame and radii; the distance is `reach` for a miss.
static tsl_hit cast(const fitting *job, tsl_vec3 from, tsl_vec3 direction, float reach) {
    tsl_hit hit =
        tsl_mesh_cast(job->mesh, to_mesh(job, from), quat_rotate(job->head.rotation, direction),
                      reach * job->head.radius);
    hit.distance /= job->head.radius;
    return hit;
}

static tsl_quat tilted(tsl_vec3 degrees) {
    return tsl_quat_from_degrees((tsl_dvec3){degrees.x, degrees.y, degrees.z});
}

static tsl_quat turned(const fitting *job, tsl_vec3 degrees) {
    return quat_mul(tilted(v3(0, job->options->turn, 0)), tilted(degrees));
}

// The mean distance to the surface, in radii, of points mirrored in the plane that `plane` gives:
// its shift in hundredths of a radius, its yaw and its roll.
static float asymmetry(const fitting *job, const tsl_vec3 *samples, size_t count, tsl_vec3 plane) {
    tsl_vec3 normal = quat_x(turned(job, v3(0, plane.y, plane.z)));
    float total = 0, radius = job->head.radius;
    for (size_t i = 0; i < count; i++) {
        float side = v3_dot(v3_sub(samples[i], job->centre), normal) - 0.01f * radius * plane.x;
        total +=
            fabsf(tsl_mesh_nearest(job->mesh, v3_madd(samples[i], normal, -2 * side), 0.3f * radius)
                      .distance);
    }
    return total / ((float)TSL_MAX(count, 1) * radius);
}

static tsl_vec3 find_symmetry(fitting *job) {
    tsl_vec3 samples[SYMMETRY_SAMPLES], given = job->options->tilt, best = v3(0, given.y, given.z);
    size_t count = 0;
    for (int i = 0; i < SYMMETRY_SAMPLES; i += job->options->finds_symmetry ? 1 : 3) {
        tsl_vec3 way = tsl_spread_direction(i, SYMMETRY_SAMPLES, -0.75f);
        tsl_hit hit = cast(job, v3_scale(way, 1.7f), v3_scale(way, -1), 1.5f);
        if (hit.triangle != TSL_NONE)
            samples[count++] = to_mesh(job, v3_scale(way, 1.7f - hit.distance));
    }
    float level = job->head.asymmetry = asymmetry(job, samples, count, best), least = level;
    if (!job->options->finds_symmetry) return given;
    for (int step = 8, moves = 0; step >= 1 && moves < 60 && least > 0.002f; moves++) {
        tsl_vec3 from = best;
        for (int way = 0; way < 6; way++) {
            tsl_vec3 trial = v3_madd(best, v3(way / 2 == 0, way / 2 == 1, way / 2 == 2),
                                     (way % 2 ? -0.5f : 0.5f) * (float)step);
            float cost = asymmetry(job, samples, count, trial);
            if (cost < least) least = cost, best = trial;
        }
        if (v3_distance(from, best) == 0) step /= 2;
    }
    bool is_tilted = least < 0.7f * level && maxf(fabsf(best.y), fabsf(best.z)) > 2;
    if (is_tilted) job->head.asymmetry = least;
    return is_tilted ? v3(given.x, best.y, best.z) : given;
}

static float height_of(int row) { return 1 - (float)row / PER_RADIUS; }
static int row_of(float height) { return (int)((1 - height) * PER_RADIUS + 0.5f); }

// The row between two whose depth, times `sign`, stands furthest from those `span` rows each side.
static int stand_out(const float *depth, int first, int last, int span, float sign, float *by) {
    int best = first;
    *by = -INFINITY;
    for (int row = first; row <= last; row++) {
        float own =
            sign * (depth[row] - (sign > 0 ? maxf : minf)(depth[row - span], depth[row + span]));
        if (own > *by) *by = own, best = row;
    }
    return best;
}

static float depth_at(const fitting *job, float x, float height) {
    return 2 - cast(job, v3(x, height, 2), v3(0, 0, -1), 2).distance;
}

// Reads the profile as far down as the face may go. Returns the row at which it falls back to the
// neck and stays there, or else its deepest crease.
static int read_profile(const fitting *job, float *depth) {
    int crease = row_of(-1), below = 0, jaw = 0;
    for (int row = 0; row < PROFILE + PER_RADIUS; row++) {
        bool wanted = row >= FOREHEAD && (!jaw || row < jaw + 12);
        depth[row] = wanted ? depth_at(job, 0, height_of(row)) : 0;
        if (jaw || row < row_of(-0.7f) || row >= row_of(-2.7f)) continue;
        below = depth[row] < 0.62f * depth[row_of(0.15f)] ? below + 1 : 0;
        if (below == 10) jaw = TSL_MIN(row - below, row_of(-2.1f));
        if (row > crease && row < row_of(-2) && depth[row] < depth[crease]) crease = row;
    }
    return jaw ? jaw : crease;
}

// A length of the average face, in rows, on one that is `scale` times as long. Most faces are
// searched as the average one is.
static int scaled(int rows, float scale) {
    return fabsf(scale - 1) < 0.25f ? rows : (int)((float)rows * clampf(scale, 0.6f, 1.4f) + 0.5f);
}

static void find_face(fitting *job) {
    tsl_head *head = &job->head;
    const tsl_face *average = &job->options->average;
    float depth[PROFILE + PER_RADIUS], by;
    int nose = row_of(0), jaw = read_profile(job, depth);
    int lowest = TSL_MIN(TSL_MAX(row_of(-0.95f), TSL_MIN(jaw - 22, row_of(-1.3f))), jaw - 14);
    head->has_face = false;
    for (int row = nose, best = 0; row <= lowest; row++) {
        // Lips and chin have nothing that slopes up from them as far as a nose does. A gap between
        // the lips counts for no more than a slope.
        float own = depth[row] - (maxf(depth[row - 12], depth[row] - 0.5f) +
                                  maxf(depth[row + 6], depth[row] - 0.2f)) /
                                     2;
        if (own > 0.04f && (!best || own > by)) by = own, nose = best = row, head->has_face = true;
    }
    if (!head->has_face) nose = row_of(average->nose) + 1;
    head->underside = height_of(jaw);
    float lower = (float)(jaw - nose) / ((average->nose - average->chin) * PER_RADIUS);
    int bridge = nose - 20, mouth = nose + 17;
    if (head->has_face) {
        bridge = stand_out(depth, nose - 30, nose - 10, 7, -1, &by);
        mouth = stand_out(depth, nose + scaled(12, lower), nose + scaled(22, lower), 3, -1, &by);
    }
    int chin = mouth + 8;
    while (chin < mouth + 32 && depth[chin + 1] > depth[mouth + 8] - 0.3f) chin++;
    int brow = bridge - 8, front = chin - 8;
    double lean = tsl_atan2(depth[brow] - depth[front], height_of(brow) - height_of(front));
    head->face = (tsl_face){height_of(bridge), height_of(nose), height_of(mouth),
                            height_of(chin),   depth[bridge],   (float)(lean * 180 / TSL_PI)};

    const float *own = &head->face.bridge, *usual = &average->bridge;
    float misses[] = {
        0, 0, 0, 0, head->face.depth - average->depth, radiansf(head->face.lean - average->lean)};
    for (int i = 0; i < 4; i++)
        misses[i] = own[i] - usual[i] + (1 - usual[i]) * (job->options->stretch - 1);
    head->strangeness = head->has_face ? 0 : 100;
    for (size_t i = 0; i < TSL_COUNT(misses); i++) head->strangeness += misses[i] * misses[i];
}

static void try_pitch(fitting *job, const shape *outline, tsl_vec3 tilt, float pitch) {
    job->head.rotation = turned(job, v3(pitch, tilt.y, tilt.z));
    find_cranium(job, outline);
    find_face(job);
}

// Trying a pitch needs only the head's outline in its plane of symmetry, which is quick to turn.
static float find_pitch(fitting job, tsl_vec3 tilt) {
    tsl_vec3 points[OUTLINE_SAMPLES], upright[OUTLINE_SAMPLES];
    shape outline = {points, upright};
    for (int i = 0; i < OUTLINE_SAMPLES; i++) {
        double angle = radiansf(270 * (float)i / OUTLINE_SAMPLES - 135);
        tsl_vec3 way = v3(0, (float)tsl_cos(angle), (float)tsl_sin(angle));
        tsl_hit hit = cast(&job, v3_scale(way, 1.8f), v3_scale(way, -1), 1.6f);
        tsl_vec3 point = to_mesh(&job, v3_scale(way, 1.8f - hit.distance));
        if (hit.triangle != TSL_NONE && (!job.trimmed || v3_distance(point, job.skull->centre) <
                                                             SKULL_REACH * job.skull->radius))
            points[outline.count++] = point;
    }
    if (outline.count < OUTLINE_SAMPLES / 3) return 0;
    float strangest = job.options->strangest, best = 0, least = strangest;
    for (int pitch = -MOST_PITCH; pitch <= MOST_PITCH; pitch += 2) {
        try_pitch(&job, &outline, tilt, (float)pitch);
        if (job.head.strangeness < least) least = job.head.strangeness, best = (float)pitch;
    }
    if (least == strangest) return 0;
    // The profile is read in rows, so one reading of the lean is rough; the mean of several is not.
    for (int round = 0; round < 2; round++) {
        float sum = 0, count = 0;
        for (int step = -3; step <= 3; step++) {
            float pitch = best + 0.5f * (float)step;
            try_pitch(&job, &outline, tilt, pitch);
            if (job.head.strangeness < 2 * strangest)
                sum += pitch + job.head.face.lean - job.options->average.lean, count++;
        }
        if (count > 0) best = sum / count;
    }
    return best;
}

static void find_relief(fitting *job) {
    for (int side = -1; side <= 1; side += 2) {
        float x = 0.28f * (float)side, nose = job->head.face.nose;
        job->head.relief += (depth_at(job, 0, nose) - depth_at(job, x, nose) -
                             clampf(depth_at(job, 0, 0.3f) - depth_at(job, x, 0.3f), 0, 0.1f)) /
                            2;
    }
}

// A jaw reaches further out than the nape does, and ends more sharply. The nape is found from
// inside, so that a ponytail beyond it does not count.
static void weigh_jaw(fitting *job) {
    float before[2] = {0}, steps[2] = {0};
    for (int level = 0; level < 10; level++) {
        float height = -0.8f - 0.1f * (float)level;
        tsl_hit back = cast(job, v3(0, height, -0.2f), v3(0, 0, -1), 1.3f);
        float out[] = {minf(depth_at(job, 0, height), 1.2f),
                       back.triangle == TSL_NONE ? 0 : minf(0.2f + back.distance, 1.2f)};
        if (level < 4) job->head.jaw += (out[0] - out[1]) / 4;
        for (int side = 0; side < 2; side++)
            steps[side] = maxf(steps[side], before[side] - out[side]), before[side] = out[side];
    }
    job->head.jaw += minf(steps[0], 0.25f) - minf(steps[1], 0.25f);
}

static void find_eyes(fitting *job) {
    tsl_head *head = &job->head;
    const tsl_box *features = job->skull->features;
    size_t count = TSL_MIN(tsl_block_size(features) / sizeof *features, 512);
    for (size_t i = 0; i < count; i++) {
        tsl_vec3 one = to_head(job, box_centre(features[i])), size = box_size(features[i]);
        for (size_t k = 0; k < count && one.x > 0; k++) {
            tsl_vec3 other = to_head(job, box_centre(features[k])), at = v3_lerp(one, other, 0.5f);
            tsl_vec3 gap = v3_sub(one, other);
            bool paired = fabsf(at.x) < 0.25f && gap.x > 0.24f && gap.x < 1.4f &&
                          fabsf(gap.y) < 0.15f * gap.x && fabsf(gap.z) < 0.4f * gap.x &&
                          v3_distance(size, box_size(features[k])) < 0.4f * v3_length(size);
            if (paired && at.y > head->face.nose - 0.1f && at.y < 0.6f && at.z > 0.45f &&
                (head->eye.x == 0 || at.y > head->eye.y))
                head->eye = v3(gap.x / 2, at.y, at.z),
                head->eye_size = v3_scale(size, 1 / head->radius);
        }
    }
}

// Only an ear has a surface facing the other way so close behind it.
static bool is_thin(const fitting *job, uint32_t triangle, tsl_vec3 point) {
    tsl_vec3 inward = v3_scale(v3_unit(tsl_mesh_cross(job->mesh, triangle), v3(0, 1, 0)), -1);
    float radius = job->head.radius;
    tsl_hit hit =
        tsl_mesh_cast(job->mesh, v3_madd(point, inward, 0.004f * radius), inward, 0.11f * radius);
    return hit.triangle != TSL_NONE && v3_dot(tsl_mesh_cross(job->mesh, hit.triangle), inward) > 0;
}

// The side of the head is searched on a grid, in fiftieths of a radius down from the crown and
// forward from the centre.
enum { EAR_TOP = 35, EAR_ROWS = 68, EAR_BACK = -36, EAR_COLUMNS = 60, RIDGE = 5 };
enum { PLAIN, ON_RIDGE, THIN, TAKEN };

typedef struct ear {
    int thin; // cells
    tsl_box box;
} ear;

// Takes the thin cells near this one, and those on a ridge, as a fleshy lobe is.
static ear flood(uint8_t *cells, int first) {
    uint16_t pending[EAR_ROWS * EAR_COLUMNS] = {(uint16_t)first};
    ear found = {1, TSL_EMPTY_BOX};
    cells[first] = TAKEN;
    for (int count = 1; count;) {
        int at = pending[--count], row = at / EAR_COLUMNS, column = at % EAR_COLUMNS;
        found.box = box_add(
            found.box, v3(0, height_of(EAR_TOP + row), (float)(EAR_BACK + column) / PER_RADIUS));
        for (int y = TSL_MAX(row - 2, 0); y <= TSL_MIN(row + 2, EAR_ROWS - 1); y++)
            for (int z = TSL_MAX(column - 2, 0); z <= TSL_MIN(column + 2, EAR_COLUMNS - 1); z++) {
                uint8_t *cell = &cells[y * EAR_COLUMNS + z];
                if (*cell == PLAIN || *cell == TAKEN) continue;
                found.thin += *cell == THIN, *cell = TAKEN;
                pending[count++] = (uint16_t)(cell - cells);
            }
    }
    return found;
}

// The largest thin patch: a scan has flaws, and the inside of a mouth can be thin too.
static ear find_ear(const fitting *job, float side) {
    uint8_t cells[EAR_ROWS * EAR_COLUMNS] = {PLAIN};
    for (int row = 0; row < EAR_ROWS; row++) {
        uint8_t *own = cells + row * EAR_COLUMNS;
        float out[EAR_COLUMNS];
        for (int z = 0; z < EAR_COLUMNS; z++) {
            tsl_vec3 at =
                v3(1.6f * side, height_of(EAR_TOP + row), (float)(EAR_BACK + z) / PER_RADIUS);
            tsl_hit hit = cast(job, at, v3(-side, 0, 0), 1.6f - 0.6f * job->head.width);
            out[z] = 1.6f - hit.distance, at.x = side * out[z];
            if (hit.triangle != TSL_NONE && is_thin(job, hit.triangle, to_mesh(job, at)))
                own[z] = THIN;
        }
        for (int z = RIDGE; z < EAR_COLUMNS - RIDGE; z++)
            if (!own[z] && out[z] > maxf(out[z - RIDGE], out[z + RIDGE]) + 0.015f)
                own[z] = ON_RIDGE;
    }
    ear best = {0, TSL_EMPTY_BOX};
    for (int at = 0; at < EAR_ROWS * EAR_COLUMNS; at++) {
        if (cells[at] != THIN) continue;
        ear found = flood(cells, at);
        if (found.thin > best.thin) best = found;
    }
    return best.thin > 12 && box_size(best.box).y > 0.2f ? best : (ear){0, TSL_EMPTY_BOX};
}

static void find_ears(fitting *job) {
    tsl_head *head = &job->head;
    tsl_box box = box_join(find_ear(job, 1).box, find_ear(job, -1).box);
    head->has_ears = box.min.y < box.max.y;
    if (!head->has_ears)
        box =
            (tsl_box){{0, head->face.bridge - 0.5f, -0.25f}, {0, head->face.bridge + 0.05f, 0.04f}};
    // The front of an ear is not thin, so it is placed by the ear's height.
    head->ear_top = box.max.y, head->ear_bottom = box.min.y, head->ear_back = box.min.z;
    head->ear_front = maxf(box.max.z, box.min.z + 0.52f * box_size(box).y);
}

// Whether a way leads out from a place, level or a little downward. From inside the mouth, nose
// and eyes none does.
static bool is_exposed(const fitting *job, tsl_vec3 at, tsl_vec3 normal) {
    normal = quat_rotate(quat_inverse(job->head.rotation), normal);
    tsl_vec3 outward = v3_unit(v3(at.x, 0, at.z), v3(0, 0, 1));
    const tsl_vec3 ways[] = {outward, v3_unit(v3_add(outward, v3(0, -0.6f, 0)), outward),
                             v3(0, 0, at.z < 0 ? -1 : 1)};
    for (size_t i = 0; i < TSL_COUNT(ways); i++)
        if (cast(job, v3_madd(at, normal, 0.01f), ways[i], 1.5f).triangle == TSL_NONE) return true;
    return false;
}

typedef struct skinning {
    const fitting *head;
    bool *outer;
} skinning;

static void find_skin(tsl_context *context, void *user, size_t begin, size_t end) {
    const skinning *job = user;
    const tsl_mesh *mesh = job->head->mesh;
    const tsl_head *head = &job->head->head;
    for (size_t i = begin; i < end; i++) {
        uint32_t t = job->head->skull->numbers[i];
        tsl_vec3 middle = tsl_mesh_middle(mesh, t);
        tsl_vec3 at = to_head(job->head, middle);
        job->outer[i] = at.y > -2 && fabsf(at.x) < head->width + 0.35f && fabsf(at.z) < 1.5f;
        if (job->head->trimmed && at.y > 0) job->outer[i] &= v3_length(at) < 1.6f;
        bool in_pieces = job->head->skull->in_pieces;
        if (!job->outer[i] || (at.y > 0.4f && !in_pieces)) continue;
        tsl_vec3 out = v3_unit(tsl_mesh_cross(mesh, t), v3(0, 1, 0));
        if (in_pieces) {
            // Pieces have inner walls, and parts that are sunk in each other.
            float radius = head->radius;
            job->outer[i] =
                v3_dot(out, v3_unit(v3_sub(middle, job->head->centre), out)) > -0.2f &&
                tsl_mesh_cast(mesh, v3_madd(middle, out, 0.002f * radius), out, 0.3f * radius)
                        .triangle == TSL_NONE;
            if (!job->outer[i] || at.y > 0.4f) continue;
        }
        bool by_ear = fabsf(at.x) > 0.6f * head->width && at.y > head->ear_bottom - 0.1f &&
                      at.z < head->ear_front + 0.1f;
        // Skin behind an ear is hidden from outside too, but bears hair.
        job->outer[i] = by_ear ? !is_thin(job->head, t, middle) : is_exposed(job->head, at, out);
    }
}

tsl_status tsl_head_measure(tsl_context *context, const tsl_skull *skull, tsl_head_options *options,
                            uint32_t **skin) {
    TSL_SCOPE(scope, context);
    fitting job = {skull, skull->mesh, .options = options};
    const tsl_topology *topology = job.mesh->topology;
    tsl_vec3 *room = TSL_NEW(scope, tsl_vec3, topology->vertex_count + CLOUD), points[CLOUD];
    TSL_TRY(context->status);
    shape whole = {job.mesh->positions, room,          topology->vertex_count, skull->count,
                   topology->triangles, skull->numbers},
          cloud = {points, room, find_cloud(&job, points)};
    job.head.rotation = turned(&job, options->tilt);
    place_cranium(&job, &whole, &cloud);
    tsl_vec3 tilt = find_symmetry(&job);
    if (options->finds_symmetry || options->finds_pitch) {
        job.head.rotation = turned(&job, tilt);
        if (v3_distance(tilt, options->tilt) > 0) place_cranium(&job, &whole, &cloud);
        if (options->finds_pitch) tilt.x = find_pitch(job, tilt);
        job.head.rotation = turned(&job, tilt);
        place_cranium(&job, &whole, &cloud);
    }
    job.head.tilt = options->turn == 0 || options->glance
                        ? tilt
                        : d3_between((tsl_dvec3){0}, tsl_quat_degrees(job.head.rotation));
    find_face(&job);
    find_relief(&job);
    weigh_jaw(&job);
    find_eyes(&job);
    if (!options->glance) find_ears(&job);
    job.head.centre = d3_offset(job.mesh->pose.origin, job.centre);
    options->head = job.head;

    size_t count = options->glance ? 0 : skull->count, kept = 0;
    skinning skinned = {&job, TSL_NEW(scope, bool, count)};
    uint32_t *numbers = TSL_NEW(scope, uint32_t, count);
    TSL_TRY(tsl_parallel(context, count, 2048, find_skin, &skinned));
    for (size_t i = 0; i < count; i++)
        if (skinned.outer[i]) numbers[kept++] = skull->numbers[i];
    uint32_t *outer = tsl_alloc_copy(scope, numbers, kept, sizeof *numbers);
    return TSL_PUBLISH(context, skin, outer);
}
