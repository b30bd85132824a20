#include "game/cards/volume.h"

#include "geometry/mesh/surface.h"

enum { SIDE = TSL_VOLUME_SIDE, CELLS = SIDE * SIDE * SIDE, BLURS = 9, MARGIN = 5 };

static const float SKIN_REACH = 0.15f; // of the cranium's radius

// The ball nearest the roots by least squares, unless they lie too flat to tell.
static tsl_cranium fit_ball(const tsl_strands *hair, const uint32_t *strands, size_t count) {
    tsl_box box = TSL_EMPTY_BOX;
    tsl_vec3 mean = {0};
    for (size_t i = 0; i < count; i++) {
        box = box_add(box, tsl_root(hair, strands[i]));
        mean = v3_lerp(mean, tsl_root(hair, strands[i]), 1 / (float)(i + 1));
    }
    tsl_affine moments = {0};
    tsl_vec3 pull = {0}, growth = {0};
    float squares = 0, size = v3_length(box_size(box));
    for (size_t i = 0; i < count; i++) {
        tsl_vec3 p = v3_sub(tsl_root(hair, strands[i]), mean);
        for (int k = 0; k < 9; k++)
            moments.m[k / 3][k % 3] += v3_axis(p, k / 3) * v3_axis(p, k % 3);
        pull = v3_madd(pull, p, v3_dot(p, p) / 2), squares += v3_dot(p, p);
        growth = v3_add(growth, quat_z(hair->base[strands[i]]));
    }
    tsl_affine inverse = tsl_affine_inverse(&moments);
    tsl_vec3 centre = tsl_affine_vector(&inverse, pull);
    float radius = sqrtf(squares / (float)count + v3_dot(centre, centre));
    if (tsl_affine_determinant(&moments) > 1e-5 * squares * squares * squares && radius < 3 * size)
        return (tsl_cranium){v3_add(mean, centre), radius};
    radius = maxf(size / 2, 0.1f);
    return (tsl_cranium){v3_madd(mean, v3_unit(growth, v3(0, 1, 0)), -radius), radius};
}

static tsl_vec3 to_cells(const tsl_density_grid *volume, tsl_vec3 point) {
    tsl_vec3 at = v3_scale(v3_sub(point, volume->corner), 1 / volume->spacing);
    return v3_min(v3_max(at, v3(0, 0, 0)), v3(SIDE - 1.01f, SIDE - 1.01f, SIDE - 1.01f));
}

static float read_cells(const tsl_density_grid *volume, tsl_vec3 point) {
    tsl_vec3 at = to_cells(volume, point);
    const float *low = volume->cells + ((int)at.z * SIDE + (int)at.y) * SIDE + (int)at.x;
    at = v3_sub(at, v3((float)(int)at.x, (float)(int)at.y, (float)(int)at.z));
    float rows[4];
    for (int k = 0; k < 4; k++) {
        const float *pair = low + (k & 1) * SIDE + (k >> 1) * SIDE * SIDE;
        rows[k] = lerpf(pair[0], pair[1], at.x);
    }
    return lerpf(lerpf(rows[0], rows[1], at.y), lerpf(rows[2], rows[3], at.y), at.z);
}

static void fill(tsl_density_grid *volume, const tsl_strands *hair, const uint32_t *strands,
                 size_t count) {
    float total = 0, used = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t k = hair->offsets[strands[i]] + 1; k < hair->offsets[strands[i] + 1]; k++) {
            tsl_vec3 a = hair->positions[k - 1], b = hair->positions[k];
            float length = v3_distance(a, b);
            int steps = 1 + (int)(length / volume->spacing);
            for (int step = 0; step < steps; step++) {
                tsl_vec3 at = to_cells(volume, v3_lerp(a, b, ((float)step + 0.5f) / (float)steps));
                float *cell = volume->cells + (int)(at.x + 0.5f) +
                              ((int)(at.z + 0.5f) * SIDE + (int)(at.y + 0.5f)) * SIDE;
                used += *cell == 0, *cell += length / (float)steps;
            }
            total += length;
        }
    for (int i = 0; i < CELLS; i++) {
        size_t slab = i / SIDE / SIDE;
        tsl_vec3 at = v3((float)(i % SIDE), (float)(i / SIDE % SIDE), (float)slab);
        bool in_head = v3_distance(v3_madd(volume->corner, at, volume->spacing),
                                   volume->cranium.centre) < volume->cranium.radius;
        volume->cells[i] = in_head ? 1 : minf(3 * volume->cells[i] * used / maxf(total, 1e-12f), 1);
    }
}

static void blur(float *cells, float *spare) {
    for (int pass = 0; pass < 3 * BLURS; pass++) {
        int stride = pass % 3 == 0 ? 1 : pass % 3 == 1 ? SIDE : SIDE * SIDE;
        __builtin_memcpy(spare, cells, CELLS * sizeof *cells);
        for (int i = stride; i < CELLS - stride; i++)
            cells[i] = (spare[i - stride] + spare[i] + spare[i + stride]) * (1.f / 3);
    }
}

tsl_density_grid tsl_volume_of(tsl_scope *scope, const tsl_strands *hair, const uint32_t *strands,
                               size_t count, const tsl_mesh *body) {
    tsl_density_grid volume = {fit_ball(hair, strands, count), body,
                               .cells = TSL_ZEROED(scope, float, CELLS)};
    float *spare = TSL_NEW(scope, float, CELLS);
    if (!spare || (body && tsl_mesh_index(scope->context, body))) return volume;
    if (body) {
        volume.normals = tsl_mesh_normals(scope->context, body);
        volume.to_body = d3_between(body->pose.origin, hair->origin);
    }
    if (hair->scalp) {
        volume.cranium = hair->scalp->cranium;
        volume.cranium.centre =
            v3_add(volume.cranium.centre, d3_between(hair->origin, hair->scalp->mesh->pose.origin));
    }
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < count; i++)
        for (size_t k = hair->offsets[strands[i]]; k < hair->offsets[strands[i] + 1]; k++)
            box = box_add(box, hair->positions[k]);
    volume.box = box;
    volume.spacing = maxf(v3_largest(box_size(box)), 1e-3f) / (SIDE - 2 * MARGIN);
    volume.corner = v3_madd(box_centre(box), v3(1, 1, 1), -volume.spacing * (SIDE - 1) / 2);
    fill(&volume, hair, strands, count);
    blur(volume.cells, spare);
    return volume;
}

tsl_vec3 tsl_volume_outward(const tsl_density_grid *volume, tsl_vec3 point, bool on_skin) {
    // Hair that hangs below the head faces away from the neck, and not down.
    tsl_vec3 radial = v3_sub(point, volume->cranium.centre), slope;
    radial = v3_unit(v3(radial.x, radial.y * (radial.y > 0 ? 1 : 0.15f), radial.z), v3(0, 1, 0));
    for (int axis = 0; axis < 3; axis++) {
        tsl_vec3 step = v3_scale(v3(axis == 0, axis == 1, axis == 2), volume->spacing);
        (&slope.x)[axis] =
            read_cells(volume, v3_sub(point, step)) - read_cells(volume, v3_add(point, step));
    }
    if (radial.y < 0) slope.y *= 0.3f;
    tsl_vec3 outward =
        v3_unit(v3_madd(radial, slope, 0.9f / maxf(v3_length(slope), 0.15f)), radial);
    if (!on_skin || !volume->body) return outward;
    float reach = SKIN_REACH * volume->cranium.radius;
    tsl_hit hit = tsl_mesh_nearest(volume->body, v3_add(point, volume->to_body), reach);
    if (hit.triangle == TSL_NONE) return outward;
    tsl_vec3 skin = tsl_mesh_blend(volume->body, volume->normals, hit.triangle, hit.at);
    return v3_unit(v3_lerp(skin, outward, 0.2f + 0.8f * smoothstepf(0, reach, hit.distance)),
                   outward);
}

float tsl_volume_height(const tsl_density_grid *volume, tsl_vec3 point) {
    if (!volume->body) return v3_distance(point, volume->cranium.centre) - volume->cranium.radius;
    return tsl_mesh_nearest(volume->body, v3_add(point, volume->to_body), INFINITY).distance;
}
