// The head is measured with rays. Its tilt is found from its plane of symmetry, and then from the
// line between brow and chin, which is near to upright on most faces.
#include "groom/head.h"

#include "base/threads.h"
#include "geometry/surface.h"

enum { PROFILE = 150, PER_RADIUS = 50, SYMMETRY_SAMPLES = 400 };

// The lean of a level head's face, and how far faces differ from that, in degrees.
static const float USUAL_PITCH = 3, PITCH_DOUBT = 5;

typedef struct survey {
    const tsl_mesh *mesh; // the largest piece alone
    tsl_vec3 centre;
    tsl_head head;
} survey;

static uint32_t find_set(uint32_t *parents, uint32_t at) {
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
}

// Eyes, teeth and clothes are separate pieces. `*numbers` gets the piece's triangles in the whole.
static const tsl_mesh *largest_piece(tsl_scope *scope, const tsl_mesh *mesh, uint32_t **numbers) {
    const tsl_topology *whole = mesh->topology;
    uint32_t *parents = TSL_NEW(scope, uint32_t, whole->vertex_count), best = 0;
    float *areas = TSL_ZEROED(scope, float, whole->vertex_count);
    tsl_triangle *triangles = TSL_NEW(scope, tsl_triangle, whole->triangle_count);
    *numbers = TSL_NEW(scope, uint32_t, whole->triangle_count);
    tsl_topology *topology = tsl_clone_value(scope, whole);
    tsl_mesh *piece = tsl_mesh_deformed(scope, mesh, mesh->positions, mesh->pose);
    if (scope->context->status) return NULL;
    for (size_t i = 0; i < whole->vertex_count; i++) parents[i] = whole->welded[i];
    for (size_t i = 0; i < 2 * whole->triangle_count; i++) {
        const uint32_t *vertex = whole->triangles[i / 2].vertex;
        uint32_t set = find_set(parents, vertex[0]);
        parents[find_set(parents, vertex[1 + i % 2])] = set;
    }
    for (size_t i = 0; i < whole->triangle_count; i++) {
        uint32_t set = find_set(parents, whole->triangles[i].vertex[0]);
        areas[set] += v3_length(tsl_mesh_cross(mesh, i));
        if (areas[set] > areas[best]) best = set;
    }
    topology->triangle_count = 0;
    for (uint32_t i = 0; i < whole->triangle_count; i++) {
        if (find_set(parents, whole->triangles[i].vertex[0]) != best) continue;
        (*numbers)[topology->triangle_count] = i;
        triangles[topology->triangle_count++] = whole->triangles[i];
    }
    if (topology->triangle_count == whole->triangle_count) return mesh;
    TSL_SET(topology->triangles, triangles);
    TSL_SET(piece->topology, topology);
    return piece;
}

// The bounds, in the head's frame, of all that is above a height.
static tsl_box box_above(const survey *job, const tsl_vec3 *upright, float height) {
    const tsl_topology *topology = job->mesh->topology;
    tsl_box box = TSL_EMPTY_BOX;
    for (const tsl_triangle *t = topology->triangles;
         t < topology->triangles + topology->triangle_count; t++)
        for (int k = 0; k < 3; k++) {
            tsl_vec3 a = upright[t->vertex[k]];
            if (a.y < height) continue;
            tsl_vec3 b = upright[t->vertex[(k + 1) % 3]];
            box = box_add(box, b.y < height ? v3_lerp(a, b, (a.y - height) / (a.y - b.y)) : b);
        }
    return box;
}

// The skull is the cap whose depth is 0.45 of its length.
static void find_cranium(survey *job, tsl_vec3 *upright) {
    for (size_t i = 0; i < job->mesh->topology->vertex_count; i++)
        upright[i] = quat_rotate(quat_inverse(job->head.rotation), job->mesh->positions[i]);
    tsl_box cap = box_above(job, upright, -INFINITY);
    float top = cap.max.y, drop = 0.03f * box_size(cap).y;
    for (int pass = 0; pass < 12; pass++) {
        cap = box_above(job, upright, top - drop);
        float before = drop;
        drop = 0.45f * box_size(cap).z;
        if (fabsf(drop - before) < 0.003f * drop) break;
    }
    float radius = job->head.radius = maxf(box_size(cap).z / 2, 1e-9f);
    job->head.width = box_size(cap).x / (2 * radius);
    job->centre =
        quat_rotate(job->head.rotation, v3(box_centre(cap).x, top - radius, box_centre(cap).z));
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
    head->pitch = (float)(tsl_atan2(depth[brow] - depth[jaw], height_of(brow) - height_of(jaw)) *
                          180 / TSL_PI);
}

// Only an ear has a surface facing the other way so close behind it.
static bool is_thin(const survey *job, uint32_t triangle, tsl_vec3 point) {
    tsl_vec3 inward = v3_scale(v3_unit(tsl_mesh_cross(job->mesh, triangle), v3(0, 1, 0)), -1);
    float radius = job->head.radius;
    tsl_hit hit =
        tsl_mesh_cast(job->mesh, v3_madd(point, inward, 0.004f * radius), inward, 0.11f * radius);
    return hit.triangle != TSL_NONE && v3_dot(tsl_mesh_cross(job->mesh, hit.triangle), inward) > 0;
}

static void find_ears(survey *job) {
    tsl_head *head = &job->head;
    tsl_box box = TSL_EMPTY_BOX;
    int found = 0;
    for (int row = row_of(0.3f); row <= row_of(-1.05f); row++)
        for (int column = -30; column <= 18; column++) {
            tsl_vec3 from = v3(1.6f, height_of(row), (float)column / PER_RADIUS);
            tsl_hit hit = cast(job, from, v3(-1, 0, 0), 1.6f - 0.6f * head->width);
            from.x -= hit.distance;
            if (hit.triangle == TSL_NONE || !is_thin(job, hit.triangle, to_mesh(job, from)))
                continue;
            box = box_add(box, from), found++;
        }
    head->has_ears = found > 12 && box_size(box).y > 0.2f;
    if (!head->has_ears)
        box = (tsl_box){{0, head->bridge - 0.5f, -0.25f}, {0, head->bridge + 0.05f, 0.04f}};
    // The front of an ear is not thin, so it is placed by the ear's height.
    head->ear_top = box.max.y, head->ear_bottom = box.min.y, head->ear_back = box.min.z;
    head->ear_front = maxf(box.max.z, box.min.z + 0.5f * box_size(box).y);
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
        // The insides of the mouth and eyes are closed in; skin behind an ear only looks so.
        job->outer[i] =
            by_ear ? !is_thin(job->head, (uint32_t)i, middle)
                   : tsl_mesh_cast(mesh, v3_madd(middle, out, 0.004f * head->radius), out,
                                   0.5f * head->radius)
                                 .triangle == TSL_NONE ||
                         cast(job->head, v3_add(at, v3(0, 0, 0.01f)), v3(0, 0, 1), 1).triangle ==
                             TSL_NONE;
    }
}

tsl_status tsl_head_measure(tsl_context *context, const tsl_mesh *mesh, tsl_head_options *options,
                            uint32_t **skin) {
    TSL_SCOPE(scope, context);
    uint32_t *numbers = NULL;
    mesh = tsl_mesh_unrotated(scope, mesh);
    survey job = {mesh ? largest_piece(scope, mesh, &numbers) : NULL};
    tsl_vec3 *upright = TSL_NEW(scope, tsl_vec3, mesh ? mesh->topology->vertex_count : 0);
    TSL_TRY(context->status);
    TSL_TRY(tsl_mesh_index(context, job.mesh));
    tsl_vec3 tilt = options->tilt;
    job.head.rotation = tilted(tilt);
    find_cranium(&job, upright);
    if (options->finds_tilt) tilt = find_symmetry(&job);
    for (int pass = 0; pass < 3; pass++) {
        tsl_quat before = job.head.rotation;
        job.head.rotation = tilted(tilt);
        if (quat_dot(before, job.head.rotation) < 0.999999f) find_cranium(&job, upright);
        find_face(&job);
        float lean = job.head.pitch - USUAL_PITCH;
        if (!options->finds_tilt || !job.head.has_face || fabsf(lean) < (pass ? 1 : PITCH_DOUBT))
            break;
        tilt.x = clampf(tilt.x + lean, -30, 30);
    }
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
