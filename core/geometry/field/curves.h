// What fields read from the skin under a root, and from curves drawn on it.
#pragma once

#include "geometry/mesh/scalp.h"
#include "geometry/strands/tile.h"

typedef enum tsl_curve_reading {
    TSL_CURVE_DISTANCE, // metres to the nearest curve
    TSL_CURVE_NUMBER,   // which that is, from 1
    TSL_CURVE_ALONG,    // how far along it the nearest place is, from 0 to 1
    TSL_CURVE_SECTION,  // that number, or one more on the next curve's side of it
    TSL_CURVE_FLOW,     // this and the next two: the curves' direction, weighted by nearness
    TSL_CURVE_ASIDE = TSL_CURVE_FLOW + 3, // the distance, but negative on the curve's right
} tsl_curve_reading;

typedef struct tsl_curve_foot {
    vf squared; // distance to the nearest place on the curve
    vf along;   // where that is, from 0 to 1
    vf left;    // positive on the curve's left, seen from outside
    vf3 flow;   // the sum of its segments, weighted by nearness
} tsl_curve_foot;

// Fills in `squared`, and whichever other member the reading needs.
TSL_INLINE tsl_curve_foot tsl_find_foot(const tsl_strands *curves, size_t curve, int reading,
                                        vf3 at) {
    const tsl_vec3 *normals = reading == TSL_CURVE_SECTION
                                  ? tsl_attribute_data(curves, "skin_normal", TSL_PER_POINT, 3)
                                  : NULL;
    tsl_curve_foot foot = {vf_all(1e30f)};
    float arc = 0;
    for (size_t k = curves->offsets[curve], last = curves->offsets[curve + 1] - 1; k <= last; k++) {
        tsl_vec3 from = curves->positions[k],
                 step = v3_sub(curves->positions[TSL_MIN(k + 1, last)], from);
        float length = v3_length(step);
        if (length == 0 && arc > 0) continue;
        vf3 gap = vf3_sub(at, vf3_all(from));
        vf t = vf_clamp(vf3_dot(gap, vf3_all(step)) * (1 / maxf(length * length, 1e-30f)), 0, 1);
        gap = vf3_msub(gap, vf3_all(step), t);
        vf squared = vf3_dot(gap, gap);
        vi nearer = vf_less(squared, foot.squared);
        foot.squared = vf_min(squared, foot.squared);
        if (reading == TSL_CURVE_ALONG)
            foot.along = vf_select(nearer, arc + t * length, foot.along);
        if (reading == TSL_CURVE_SECTION) {
            tsl_vec3 left = v3_cross(normals ? normals[k] : v3(0, 1, 0), step);
            foot.left = vf_select(nearer, vf3_dot(gap, vf3_all(left)), foot.left);
        }
        if (reading >= TSL_CURVE_FLOW)
            foot.flow =
                vf3_madd(foot.flow, vf3_all(step), 1 / ((squared + 1e-7f) * (squared + 1e-7f)));
        arc += length;
    }
    foot.along /= maxf(arc, 1e-20f);
    return foot;
}

// `at` is relative to the curves' origin.
static inline vf tsl_read_curves(const tsl_strands *curves, int reading, vf3 at) {
    bool aside = reading == TSL_CURVE_ASIDE;
    if (aside) reading = TSL_CURVE_SECTION;
    vf least = vf_all(1e30f), result = vf_all(0), onward = vf_all(1);
    vf3 flow = vf3_zero();
    // Sections count up towards the side of the first curve that the second is on.
    if (reading == TSL_CURVE_SECTION && !aside && curves->count > 1) {
        tsl_vec3 middle = curves->positions[(curves->offsets[1] + curves->offsets[2]) / 2];
        onward = tsl_find_foot(curves, 0, reading, vf3_all(middle)).left;
    }
    for (size_t i = 0; i < curves->count; i++) {
        tsl_curve_foot foot = tsl_find_foot(curves, i, reading, at);
        vf number =
            (float)(aside ? 0 : i + 1) + vf_keep(vf_above(foot.left * onward, 0), vf_all(1));
        result = vf_select(vf_less(foot.squared, least),
                           reading == TSL_CURVE_ALONG ? foot.along : number, result);
        least = vf_min(least, foot.squared), flow = vf3_add(flow, foot.flow);
    }
    if (aside) return vf_sqrt(least) * (2 * result - 1);
    if (reading < TSL_CURVE_FLOW) return reading == TSL_CURVE_DISTANCE ? vf_sqrt(least) : result;
    flow = vf3_unit(flow, vf3_zero());
    return reading == TSL_CURVE_FLOW ? flow.x : reading == TSL_CURVE_FLOW + 1 ? flow.y : flow.z;
}

// One axis of the unit vector along which U (0) or V (1) grows at each root.
static inline vf tsl_read_uv_tangent(const tsl_tile *tile, int which, int axis) {
    const tsl_strands *hair = tsl_at_rest(tile->hair);
    const uint32_t *triangles = tsl_attribute_data(hair, "root_triangle", TSL_PER_STRAND, 1);
    vf values = vf_all(0);
    for (int lane = 0; triangles && hair->scalp && lane < LANES; lane++) {
        const tsl_mesh *mesh = hair->scalp->mesh;
        uint32_t triangle = triangles[tile->strand[lane]];
        if (triangle >= mesh->topology->triangle_count) continue;
        tsl_vec2 a = tsl_mesh_uv(mesh, triangle, (tsl_vec2){0, 0}),
                 b = tsl_mesh_uv(mesh, triangle, (tsl_vec2){1, 0}),
                 c = tsl_mesh_uv(mesh, triangle, (tsl_vec2){0, 1});
        float hand = (b.x - a.x) * (c.y - a.y) < (c.x - a.x) * (b.y - a.y) ? -1 : 1;
        tsl_vec2 weights =
            which ? (tsl_vec2){a.x - c.x, b.x - a.x} : (tsl_vec2){c.y - a.y, a.y - b.y};
        tsl_vec3 first = tsl_mesh_corner(mesh, triangle, 0);
        tsl_vec3 way =
            v3_madd(v3_scale(v3_sub(tsl_mesh_corner(mesh, triangle, 1), first), weights.x),
                    v3_sub(tsl_mesh_corner(mesh, triangle, 2), first), weights.y);
        values[lane] = hand * v3_axis(v3_unit(way, v3(0, 0, 0)), axis);
    }
    return values;
}
