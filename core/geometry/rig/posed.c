#include "geometry/rig/posed.h"

#include "geometry/rig/transform.h"

tsl_status tsl_moment_fits(tsl_context *context, const tsl_clip_moment *moment, size_t points) {
    size_t vertices = moment->rest->topology->vertex_count;
    if (points == vertices) return context->status;
    return tsl_fail(context, TSL_INVALID,
                    "moves %zu points, but the mesh has %zu; play it on the mesh it was made from",
                    points, vertices);
}

tsl_status tsl_mesh_posed(tsl_context *context, const tsl_clip_moment *moment,
                          const tsl_dvec3 *points, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    const tsl_mesh *rest = moment->rest;
    const tsl_topology *topology = rest->topology;
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, topology->vertex_count);
    TSL_TRY(context->status);
    tsl_affine place = moment->space;
    tsl_dvec3 origin = rest->pose.origin;
    if (topology->corner_count) {
        uint32_t anchor = topology->corners[0];
        origin = d3_offset(tsl_affine_point(&place, points[anchor]),
                           v3_scale(rest->positions[anchor], -1));
    }
    for (size_t i = 0; i < topology->vertex_count; i++) {
        positions[i] = d3_between(origin, tsl_affine_point(&place, points[i]));
        if (!(v3_dot(positions[i], positions[i]) < 1e24f && fabs(points[i].x) < 1e12 &&
              fabs(points[i].y) < 1e12 && fabs(points[i].z) < 1e12))
            return tsl_fail(
                context, TSL_INVALID,
                "vertex %zu is not a finite position at %g s; repair it and export again", i + 1,
                moment->seconds);
    }
    tsl_mesh *mesh = tsl_mesh_deformed(scope, rest, positions, (tsl_pose){origin, TSL_IDENTITY});
    return TSL_PUBLISH(context, out, mesh);
}

tsl_status tsl_mesh_posed_between(tsl_context *context, const tsl_clip_moment *moment,
                                  const tsl_mesh *from, const tsl_mesh *to, double t,
                                  tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    size_t count = from->topology->vertex_count;
    tsl_dvec3 *points = TSL_NEW(scope, tsl_dvec3, count);
    TSL_TRY(tsl_moment_fits(context, moment, count));
    if (!tsl_digest_equal(from->topology->digest, to->topology->digest))
        return tsl_fail(
            context, TSL_INVALID,
            "has other faces than the frame next to it; export all with the same faces");
    tsl_affine first = tsl_affine_from_pose(from->pose), second = tsl_affine_from_pose(to->pose);
    for (size_t i = 0; i < count; i++)
        points[i] =
            d3_mix(tsl_affine_point(&first, d3_offset((tsl_dvec3){0}, from->positions[i])),
                   tsl_affine_point(&second, d3_offset((tsl_dvec3){0}, to->positions[i])), t);
    return tsl_mesh_posed(context, moment, points, out);
}

static double edge_lengths(const tsl_mesh *mesh) {
    double total = 0;
    for (size_t i = 0; i < mesh->topology->triangle_count; i++)
        total += v3_distance(tsl_mesh_corner(mesh, i, 0), tsl_mesh_corner(mesh, i, 1));
    return total;
}

tsl_likeness tsl_mesh_likeness(const tsl_mesh *rest, const tsl_mesh *posed) {
    double size =
        v3_length(box_size(tsl_mesh_box(posed))) / v3_length(box_size(tsl_mesh_box(rest)));
    double stretch = edge_lengths(posed) / edge_lengths(rest) / size;
    return isfinite(stretch) ? (tsl_likeness){size, stretch} : (tsl_likeness){1, 1};
}

tsl_bracket tsl_bracket_at(tsl_sample_time *time, const void *samples, size_t count,
                           double seconds) {
    size_t low = 0, high = count - 1;
    if (seconds <= time(samples, low)) return (tsl_bracket){low, low, 0};
    if (seconds >= time(samples, high)) return (tsl_bracket){high, high, 0};
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(time(samples, middle) <= seconds ? &low : &high) = middle;
    }
    double t = (seconds - time(samples, low)) / (time(samples, high) - time(samples, low));
    // Frame n over fps, worked out by another program, lands a rounding error off its sample.
    if (!(t > 1e-9)) return (tsl_bracket){low, low, 0};
    return t > 1 - 1e-9 ? (tsl_bracket){high, high, 0} : (tsl_bracket){low, high, t};
}
