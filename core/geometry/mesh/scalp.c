#include "geometry/mesh/scalp.h"

#include "base/simd.h"
#include "geometry/mesh/surface.h"

enum { PROBES = 32768 }; // about this many in all, and at least one to a triangle

static void scalp_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_scalp *scalp = value;
    const void *blocks[] = {scalp->mesh, scalp->triangles, scalp->weight, scalp->probe_offsets};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

static float area_of(const tsl_scalp *scalp, size_t i) {
    return 0.5f * v3_length(tsl_mesh_cross(scalp->mesh, scalp->triangles[i]));
}

tsl_cranium tsl_cranium_in(tsl_box box) {
    tsl_vec3 size = box_size(box), centre = box_centre(box);
    float radius = maxf((size.x + size.z) / 4, 1e-6f);
    return (tsl_cranium){v3(centre.x, box.max.y - radius, centre.z), radius};
}

static tsl_cranium fit_cranium(const tsl_scalp *scalp) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < 3 * scalp->count; i++)
        box = box_add(box, tsl_mesh_corner(scalp->mesh, scalp->triangles[i / 3], (int)(i % 3)));
    return tsl_cranium_in(box);
}

tsl_status tsl_scalp_new(tsl_context *context, const tsl_mesh *mesh,
                         const tsl_scalp_options *options, tsl_scalp **out) {
    TSL_SCOPE(scope, context);
    size_t offered = options->within ? tsl_block_size(options->within) / sizeof(uint32_t)
                                     : mesh->topology->triangle_count;
    const bool *picked = tsl_mesh_pick(scope, mesh, options->faces);
    tsl_scalp *scalp = tsl_alloc_value(scope, sizeof *scalp, scalp_children);
    TSL_TRY(context->status);
    TSL_SET(scalp->mesh, tsl_mesh_unrotated(scope, mesh));
    TSL_SET(scalp->weight, options->weight);
    TSL_SET(scalp->triangles, TSL_ZEROED(scope, uint32_t, offered));
    TSL_SET(scalp->probe_offsets, TSL_ZEROED(scope, uint32_t, offered + 1));
    TSL_TRY(context->status);

    double total = 0;
    for (uint32_t i = 0; i < offered; i++) {
        uint32_t triangle = scalp->triangles[scalp->count] =
            options->within ? options->within[i] : i;
        if (triangle >= mesh->topology->triangle_count) continue;
        // A copy of a face counts only without its original, as a cap duplicated from a head does.
        uint32_t face = mesh->topology->triangles[triangle].face,
                 original = mesh->topology->triangles[mesh->topology->originals[triangle]].face;
        if (!picked[face] || (original != face && picked[original])) continue;
        float area = area_of(scalp, scalp->count);
        total += area;
        scalp->count += area > 0;
    }
    if (!scalp->count)
        return tsl_fail(context, TSL_INVALID,
                        "the scalp is empty: none of its faces has any area; choose other faces");
    if (!isfinite(total))
        return tsl_fail(context, TSL_INVALID,
                        "the scalp is too large to measure; check its mesh and its unit");
    for (size_t i = 0; i < scalp->count; i++) {
        uint32_t cuts = (uint32_t)TSL_MAX(1, sqrt(PROBES * area_of(scalp, i) / total) + 0.5);
        scalp->probe_offsets[i + 1] = scalp->probe_offsets[i] + cuts * cuts;
    }
    scalp->cranium =
        options->radius > 0
            ? (tsl_cranium){d3_between(mesh->pose.origin, options->centre), (float)options->radius}
            : fit_cranium(scalp);
    return TSL_PUBLISH(context, out, scalp);
}

// The parts are numbered as the cells of a square: those past its diagonal fold back, turned.
void tsl_triangle_part(uint32_t cuts, uint32_t index, tsl_vec2 *corner, float *leg) {
    uint32_t x = index % cuts, y = index / cuts;
    bool turned = x + y >= cuts;
    float size = 1 / (float)cuts;
    *corner =
        (tsl_vec2){(float)(turned ? cuts - x : x) * size, (float)(turned ? cuts - y : y) * size};
    *leg = turned ? -size : size;
}

static uint32_t probe_at(const tsl_scalp *scalp, tsl_spot spot) {
    uint32_t cuts = tsl_probe_cuts(scalp, spot.triangle);
    float u = maxf(spot.at.x, 0) * (float)cuts, v = maxf(spot.at.y, 0) * (float)cuts;
    uint32_t x = TSL_MIN((uint32_t)u, cuts - 1), y = TSL_MIN((uint32_t)v, cuts - 1 - x);
    bool turned = u + v > (float)(x + y + 1) && x + y + 1 < cuts;
    return scalp->probe_offsets[spot.triangle] +
           (turned ? cuts * cuts - 1 - (y * cuts + x) : y * cuts + x);
}

typedef struct planting {
    const tsl_scalp *scalp;
    const tsl_spot *spots;
    const tsl_vec3 *normals;
    tsl_strands *roots;
    uint32_t *triangles, *probes;
    tsl_vec2 *coords, *uvs;
} planting;

// tsl_base_frame, of normals that were left in the frames' places.
TSL_INLINE void frame_normals(tsl_quat *frames, size_t count) {
    for (size_t first = 0; first < count; first += LANES) {
        float *places[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            places[lane] = &frames[TSL_MIN(first + lane, count - 1)].x;
        vf parts[4];
        vf_load_across((const float **)places, 0, parts);
        vf3 normal = vf3_unit((vf3){parts[0], parts[1], parts[2]}, vf3_all(v3(0, 1, 0)));
        vi upright = vf_above(1 + normal.y, 1e-6f);
        vquat turn = {
            {vf_select(upright, normal.z, vf_all(1)), vf_all(0), vf_keep(upright, -normal.x)},
            vf_keep(upright, 1 + normal.y)};
        vquat frame = vquat_mul(vquat_unit(turn), vquat_all(TSL_Z_TO_Y));
        vf_store_across(places, 0, (vf[]){frame.v.x, frame.v.y, frame.v.z, frame.w});
    }
}

TSL_KERNEL_TASK(tsl_plant_roots) {
    const planting *job = user;
    const tsl_mesh *mesh = job->scalp->mesh;
    for (size_t i = begin; i < end; i++) {
        tsl_spot spot = job->spots[i];
        uint32_t triangle = job->scalp->triangles[spot.triangle];
        job->roots->positions[i] = tsl_mesh_blend(mesh, mesh->positions, triangle, spot.at);
        if (job->uvs) job->uvs[i] = tsl_mesh_uv(mesh, triangle, spot.at);
        if (job->probes) {
            job->probes[i] = probe_at(job->scalp, spot);
            job->roots->ids[i] = job->probes[i] + 1;
            job->roots->base[i] = TSL_IDENTITY;
            continue;
        }
        tsl_vec3 normal = tsl_mesh_blend(mesh, job->normals, triangle, spot.at);
        job->roots->base[i] = (tsl_quat){normal.x, normal.y, normal.z};
        job->triangles[i] = triangle;
        job->coords[i] = spot.at;
    }
    if (!job->probes) frame_normals(job->roots->base + begin, end - begin);
}

tsl_strands *tsl_scalp_roots(tsl_scope *scope, const tsl_scalp *scalp, const tsl_spot *spots,
                             size_t count, bool for_fields) {
    planting job = {scalp, spots, .roots = tsl_strands_new(scope, count, NULL, 1)};
    if (!job.roots) return NULL;
    job.roots->origin = scalp->mesh->pose.origin;
    if (scalp->mesh->topology->uvs)
        job.uvs = tsl_attribute_add(scope, job.roots, "root_uv", TSL_PER_STRAND, TSL_SCALAR, 2);
    if (for_fields) {
        job.probes = tsl_attribute_add(scope, job.roots, "probe", TSL_PER_STRAND, TSL_INDEX, 1);
    } else {
        job.normals = tsl_mesh_normals(scope->context, scalp->mesh);
        job.triangles =
            tsl_attribute_add(scope, job.roots, "root_triangle", TSL_PER_STRAND, TSL_INDEX, 1);
        job.coords =
            tsl_attribute_add(scope, job.roots, "root_coords", TSL_PER_STRAND, TSL_SCALAR, 2);
        TSL_SET(job.roots->scalp, scalp);
    }
    return tsl_parallel(scope->context, count, 8192, TSL_PICK(tsl_plant_roots), &job) ? NULL
                                                                                      : job.roots;
}

tsl_status tsl_scalp_probes(tsl_context *context, const tsl_scalp *scalp, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    size_t count = scalp->probe_offsets[scalp->count];
    tsl_spot *spots = TSL_NEW(scope, tsl_spot, count), *next = spots;
    TSL_TRY(context->status);
    for (uint32_t i = 0; i < scalp->count; i++)
        for (uint32_t cuts = tsl_probe_cuts(scalp, i), part = 0; part < cuts * cuts; part++) {
            tsl_vec2 corner;
            float leg;
            tsl_triangle_part(cuts, part, &corner, &leg);
            *next++ = (tsl_spot){i, {corner.x + leg / 3, corner.y + leg / 3}};
        }
    tsl_strands *probes = tsl_scalp_roots(scope, scalp, spots, count, true);
    return TSL_PUBLISH(context, out, probes);
}

double tsl_scalp_integrate(const tsl_scalp *scalp, const float *weight) {
    double total = 0;
    for (size_t i = 0; i < scalp->count; i++) {
        double sum = 0;
        for (size_t k = scalp->probe_offsets[i]; k < scalp->probe_offsets[i + 1]; k++)
            sum += maxf(weight[k], 0);
        total += sum * area_of(scalp, i) / (scalp->probe_offsets[i + 1] - scalp->probe_offsets[i]);
    }
    return total;
}

tsl_status tsl_scalp_area(tsl_context *context, const tsl_scalp *scalp, double *out) {
    TSL_SCOPE(scope, context);
    tsl_strands *probes;
    TSL_TRY(tsl_scalp_probes(context, scalp, &probes));
    const float *weight =
        tsl_field_sample(scope, scalp->weight, "mask", tsl_hold(scope, probes), TSL_PER_STRAND);
    if (weight) *out = tsl_scalp_integrate(scalp, weight);
    return context->status;
}

tsl_status tsl_scalp_mask(tsl_context *context, const tsl_scalp *scalp, const tsl_field *mask,
                          bool refit, tsl_scalp **out) {
    TSL_SCOPE(scope, context);
    tsl_scalp *masked = tsl_clone_value(scope, scalp);
    tsl_field *product;
    TSL_TRY(tsl_field_new(context, &(tsl_field){TSL_FIELD_MULTIPLY, .a = scalp->weight, .b = mask},
                          &product));
    TSL_SET(masked->weight, tsl_hold(scope, product));
    tsl_strands *probes;
    TSL_TRY(tsl_scalp_probes(context, scalp, &probes));
    if (!tsl_hold(scope, probes)) return context->status;
    const float *weight = tsl_field_sample(scope, product, "mask", probes, TSL_PER_STRAND);
    TSL_TRY(context->status);
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < probes->count; i++)
        if (weight[i] > 0) box = box_add(box, probes->positions[i]);
    if (box.min.x > box.max.x)
        return tsl_fail(context, TSL_INVALID,
                        "the scalp is empty: its mask is 0 everywhere; check the map or field");
    if (refit) masked->cranium = tsl_cranium_in(box);
    return TSL_PUBLISH(context, out, masked);
}
