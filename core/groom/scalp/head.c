// The head is measured with rays. Its yaw and roll are found from its plane of symmetry. Its pitch
// is first that at which the profile is most like a face's, and then follows the line from brow to
// chin, which is near to upright on most people. So a head gives the same figures at any tilt.
#include "groom/scalp/head.h"

#include "base/threads.h"
#include "geometry/mesh/surface.h"

enum { PROFILE = 150, PER_RADIUS = 50, SYMMETRY_SAMPLES = 400, OUTLINE_SAMPLES = 240 };

// In degrees: the lean of a level head's face, and the most pitch that is looked for.
enum { USUAL_LEAN = 2, MOST_PITCH = 28 };

// A face whose `strangeness` is more than this at every pitch is stylised, and taken to be level.
static const float STRANGEST = 0.15f;

typedef struct survey {
    const tsl_mesh *mesh; // the largest piece alone
    tsl_vec3 centre;
    tsl_head head;
    const tsl_head_options *options;
} survey;

static uint32_t find_set(uint32_t *parents, uint32_t at) {
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
}

// Eyes, teeth and clothes are separate pieces. `*numbers` gets the piece's triangles in the whole.
static const tsl_mesh *largest_piece(tsl_scope *scope, const tsl_mesh *mesh, tsl_names faces,
                                     uint32_t **numbers) {
    const bool *picked = tsl_mesh_pick(scope, mesh, faces);
    const tsl_topology *whole = mesh->topology;
    uint32_t *parents = TSL_NEW(scope, uint32_t, whole->vertex_count), best = 0;
    float *areas = TSL_ZEROED(scope, float, whole->vertex_count);
    *numbers = TSL_NEW(scope, uint32_t, whole->triangle_count);
    if (scope->context->status) return NULL;
    for (size_t i = 0; i < whole->vertex_count; i++) parents[i] = whole->welded[i];
    for (size_t i = 0; i < 2 * whole->triangle_count; i++) {
        const uint32_t *vertex = whole->triangles[i / 2].vertex;
        uint32_t set = find_set(parents, vertex[0]);
        parents[find_set(parents, vertex[1 + i % 2])] = set;
    }
    for (size_t i = 0; i < whole->triangle_count; i++) {
        uint32_t set = find_set(parents, whole->triangles[i].vertex[0]);
        if (picked[whole->triangles[i].face]) areas[set] += v3_length(tsl_mesh_cross(mesh, i));
        if (areas[set] > areas[best]) best = set;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < whole->triangle_count; i++)
        if (find_set(parents, whole->triangles[i].vertex[0]) == best) (*numbers)[count++] = i;
    return tsl_mesh_for_search(scope, mesh, *numbers, count);
}

// Points joined by the edges of triangles, or with no triangles each to the next.
typedef struct shape {
    const tsl_vec3 *points;
    tsl_vec3 *upright; // room for them in the head's frame
    size_t count, triangle_count;
    const tsl_triangle *triangles;
} shape;

static tsl_box add_above(tsl_box box, tsl_vec3 a, tsl_vec3 b, float height) {
    if (a.y < height) return box;
    return box_add(box, b.y < height ? v3_lerp(a, b, (a.y - height) / (a.y - b.y)) : b);
}

// The bounds, in the head's frame, of all that is above a height.
static tsl_box box_above(const shape *skull, float height) {
    const tsl_vec3 *p = skull->upright;
    tsl_box box = TSL_EMPTY_BOX;
    for (const tsl_triangle *t = skull->triangles;
         t && t < skull->triangles + skull->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            box = add_above(box, p[t->vertex[k]], p[t->vertex[(k + 1) % 3]], height);
    for (size_t i = 1; !skull->triangles && i < skull->count; i++)
        box = add_above(add_above(box, p[i - 1], p[i], height), p[i], p[i - 1], height);
    return box;
}

// The skull is the cap whose depth is 0.45 of its length.
static void find_cranium(survey *job, const shape *skull) {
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

static tsl_vec3 to_mesh(const survey *job, tsl_vec3 point) {
    return v3_madd(job->centre, quat_rotate(job->head.rotation, point), job->head.radius);
}

static tsl_vec3 to_head(const survey *job, tsl_vec3 point) {
    return v3_scale(quat_rotate(quat_inverse(job->head.rotation), v3_sub(point, job->centre)),
                    1 / job->head.radius);
}

// In the head's frame and radii; the distance is `reach` for a miss.
static tsl_hit cast(const survey *job, tsl_vec3 from, tsl_vec3 direction, float reach) {
    tsl_hit hit =
        tsl_mesh_cast(job->mesh, to_mesh(job, from), quat_rotate(job->head.rotation, direction),
                      reach * job->head.radius);
    hit.distance /= job->head.radius;
    return hit;
}

static tsl_quat tilted(tsl_vec3 degrees) {
    return tsl_quat_from_degrees((tsl_dvec3){degrees.x, degrees.y, degrees.z});
}

// The mean distance to the surface, in radii, of points mirrored in the plane that `plane` gives:
// its shift in hundredths of a radius, its yaw and its roll.
static float asymmetry(const survey *job, const tsl_vec3 *samples, size_t count, tsl_vec3 plane) {
    tsl_vec3 normal = quat_x(tilted(v3(0, plane.y, plane.z)));
    float total = 0, radius = job->head.radius;
    for (size_t i = 0; i < count; i++) {
        float side = v3_dot(v3_sub(samples[i], job->centre), normal) - 0.01f * radius * plane.x;
        total +=
            fabsf(tsl_mesh_nearest(job->mesh, v3_madd(samples[i], normal, -2 * side), 0.3f * radius)
                      .distance);
    }
    return total / ((float)TSL_MAX(count, 1) * radius);
}

static tsl_vec3 find_symmetry(const survey *job) {
    tsl_vec3 samples[SYMMETRY_SAMPLES], best = {0};
    size_t count = 0;
    for (int i = 0; i < SYMMETRY_SAMPLES; i++) {
        float y = 1 - 1.75f * ((float)i + 0.5f) / SYMMETRY_SAMPLES, ring = sqrtf(1 - y * y);
        tsl_vec3 way =
            v3(ring * (float)tsl_sin(2.39996 * i), y, ring * (float)tsl_cos(2.39996 * i));
        tsl_hit hit = cast(job, v3_scale(way, 1.7f), v3_scale(way, -1), 1.5f);
        if (hit.triangle != TSL_NONE)
            samples[count++] = to_mesh(job, v3_scale(way, 1.7f - hit.distance));
    }
    float level = asymmetry(job, samples, count, best), least = level;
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
    return is_tilted ? v3(0, best.y, best.z) : v3(0, 0, 0);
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

static void find_face(survey *job) {
    tsl_head *head = &job->head;
    float depth[PROFILE + PER_RADIUS], by;
    for (int row = 0; row < PROFILE + PER_RADIUS; row++)
        depth[row] = 2 - cast(job, v3(0, height_of(row), 2), v3(0, 0, -1), 2).distance;
    int nose = row_of(0);
    head->has_face = false;
    for (int row = nose, best = 0; row <= row_of(-0.95f); row++) {
        // Lips and chin have nothing that slopes up from them as far as a nose does.
        float own = depth[row] - (depth[row - 12] + maxf(depth[row + 6], depth[row] - 0.2f)) / 2;
        if (own > 0.04f && (!best || own > by)) by = own, nose = best = row, head->has_face = true;
    }
    if (!head->has_face) nose = row_of(-0.58f);
    int bridge = nose - 20;
    if (head->has_face) bridge = stand_out(depth, nose - 30, nose - 10, 7, -1, &by);
    int mouth = head->has_face ? stand_out(depth, nose + 12, nose + 22, 3, -1, &by) : nose + 17;
    int chin = mouth + 8;
    while (chin < mouth + 32 && depth[chin + 1] > depth[mouth + 8] - 0.3f) chin++;
    head->nose = height_of(nose), head->bridge = height_of(bridge), head->mouth = height_of(mouth);
    head->chin = height_of(chin), head->face = depth[bridge];
    int brow = bridge - 8, jaw = chin - 8;
    head->lean = (float)(tsl_atan2(depth[brow] - depth[jaw], height_of(brow) - height_of(jaw)) *
                         180 / TSL_PI);
}

// How far the face is from an average one, as a sum of squared radii.
static float strangeness(const tsl_head *head) {
    const float misses[] = {head->bridge + 0.14f, head->nose + 0.56f,
                            head->mouth + 0.88f,  head->chin + 1.33f,
                            head->face - 0.98f,   radiansf(head->lean - USUAL_LEAN)};
    float sum = head->has_face ? 0 : INFINITY;
    for (size_t i = 0; i < TSL_COUNT(misses); i++) sum += misses[i] * misses[i];
    return sum;
}

// Trying a pitch needs only the head's outline in its plane of symmetry, which is quick to turn.
static float find_pitch(survey job, tsl_vec3 tilt) {
    tsl_vec3 points[OUTLINE_SAMPLES], upright[OUTLINE_SAMPLES];
    shape outline = {points, upright};
    for (int i = 0; i < OUTLINE_SAMPLES; i++) {
        double angle = radiansf(270 * (float)i / OUTLINE_SAMPLES - 135);
        tsl_vec3 way = v3(0, (float)tsl_cos(angle), (float)tsl_sin(angle));
        tsl_hit hit = cast(&job, v3_scale(way, 1.8f), v3_scale(way, -1), 1.6f);
        if (hit.triangle != TSL_NONE)
            points[outline.count++] = to_mesh(&job, v3_scale(way, 1.8f - hit.distance));
    }
    if (outline.count < OUTLINE_SAMPLES / 2) return 0;
    float best = 0, least = STRANGEST;
    for (int pitch = -MOST_PITCH; pitch <= MOST_PITCH; pitch += 2) {
        job.head.rotation = tilted(v3((float)pitch, tilt.y, tilt.z));
        find_cranium(&job, &outline);
        find_face(&job);
        float own = strangeness(&job.head);
        if (own < least) least = own, best = (float)pitch;
    }
    if (least == STRANGEST) return 0;
    // The profile is read in rows, so one reading of the lean is rough; the mean of several is not.
    for (int round = 0; round < 2; round++) {
        float sum = 0, count = 0;
        for (int step = -3; step <= 3; step++) {
            float pitch = best + 0.5f * (float)step;
            job.head.rotation = tilted(v3(pitch, tilt.y, tilt.z));
            find_cranium(&job, &outline);
            find_face(&job);
            if (strangeness(&job.head) < 2 * STRANGEST)
                sum += pitch + job.head.lean - USUAL_LEAN, count++;
        }
        if (count > 0) best = sum / count;
    }
    return best;
}

// Only an ear has a surface facing the other way so close behind it.
static bool is_thin(const survey *job, uint32_t triangle, tsl_vec3 point) {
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
static ear find_ear(const survey *job, float side) {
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

static void find_ears(survey *job) {
    tsl_head *head = &job->head;
    tsl_box box = box_join(find_ear(job, 1).box, find_ear(job, -1).box);
    head->has_ears = box.min.y < box.max.y;
    if (!head->has_ears)
        box = (tsl_box){{0, head->bridge - 0.5f, -0.25f}, {0, head->bridge + 0.05f, 0.04f}};
    // The front of an ear is not thin, so it is placed by the ear's height.
    head->ear_top = box.max.y, head->ear_bottom = box.min.y, head->ear_back = box.min.z;
    head->ear_front = maxf(box.max.z, box.min.z + 0.52f * box_size(box).y);
}

// Whether a way leads out from a place, level or a little downward. From inside the mouth, nose
// and eyes none does.
static bool is_exposed(const survey *job, tsl_vec3 at, tsl_vec3 normal) {
    normal = quat_rotate(quat_inverse(job->head.rotation), normal);
    tsl_vec3 outward = v3_unit(v3(at.x, 0, at.z), v3(0, 0, 1));
    const tsl_vec3 ways[] = {outward, v3_unit(v3_add(outward, v3(0, -0.6f, 0)), outward),
                             v3(0, 0, at.z < 0 ? -1 : 1)};
    for (size_t i = 0; i < TSL_COUNT(ways); i++)
        if (cast(job, v3_madd(at, normal, 0.01f), ways[i], 1.5f).triangle == TSL_NONE) return true;
    return false;
}

typedef struct skinning {
    const survey *head;
    bool *outer;
} skinning;

static void find_skin(tsl_context *context, void *user, size_t begin, size_t end) {
    const skinning *job = user;
    const tsl_mesh *mesh = job->head->mesh;
    const tsl_head *head = &job->head->head;
    for (size_t i = begin; i < end; i++) {
        tsl_vec3 middle = tsl_mesh_blend(mesh, mesh->positions, i, (tsl_vec2){1.f / 3, 1.f / 3});
        tsl_vec3 at = to_head(job->head, middle);
        job->outer[i] = at.y > -2 && fabsf(at.x) < head->width + 0.35f && fabsf(at.z) < 1.5f;
        if (!job->outer[i] || at.y > 0.4f) continue;
        tsl_vec3 out = v3_unit(tsl_mesh_cross(mesh, i), v3(0, 1, 0));
        bool by_ear = fabsf(at.x) > 0.6f * head->width && at.y > head->ear_bottom - 0.1f &&
                      at.z < head->ear_front + 0.1f;
        // Skin behind an ear is hidden from outside too, but bears hair.
        job->outer[i] =
            by_ear ? !is_thin(job->head, (uint32_t)i, middle) : is_exposed(job->head, at, out);
    }
}

tsl_status tsl_head_measure(tsl_context *context, const tsl_mesh *mesh, tsl_head_options *options,
                            uint32_t **skin) {
    TSL_SCOPE(scope, context);
    uint32_t *numbers = NULL;
    mesh = tsl_mesh_unrotated(scope, mesh);
    survey job = {mesh ? largest_piece(scope, mesh, options->faces, &numbers) : NULL,
                  .options = options};
    TSL_TRY(context->status);
    const tsl_topology *topology = job.mesh->topology;
    shape whole = {mesh->positions, TSL_NEW(scope, tsl_vec3, topology->vertex_count),
                   topology->vertex_count, topology->triangle_count, topology->triangles};
    TSL_TRY(context->status);
    TSL_TRY(tsl_mesh_index(context, job.mesh));
    job.head.tilt = options->tilt, job.head.rotation = tilted(job.head.tilt);
    find_cranium(&job, &whole);
    if (options->finds_tilt) {
        job.head.tilt = find_symmetry(&job), job.head.rotation = tilted(job.head.tilt);
        if (!quat_is_identity(job.head.rotation)) find_cranium(&job, &whole);
        job.head.tilt.x = find_pitch(job, job.head.tilt), job.head.rotation = tilted(job.head.tilt);
        find_cranium(&job, &whole);
    }
    find_face(&job);
    find_ears(&job);
    job.head.centre = d3_offset(mesh->pose.origin, job.centre);
    options->head = job.head;

    size_t count = job.mesh->topology->triangle_count, kept = 0;
    skinning skinned = {&job, TSL_NEW(scope, bool, count)};
    TSL_TRY(tsl_parallel(context, count, 2048, find_skin, &skinned));
    for (size_t i = 0; i < count; i++)
        if (skinned.outer[i]) numbers[kept++] = numbers[i];
    uint32_t *outer = tsl_alloc_copy(scope, numbers, kept, sizeof *numbers);
    return TSL_PUBLISH(context, skin, outer);
}
