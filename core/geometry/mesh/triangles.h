// The distance from a point to the eight triangles of a leaf.
#pragma once

#include "geometry/mesh/bvh.h"

// What does not depend on the point.
typedef struct tsl_triangles {
    vf3 a, ab, ac, normal; // the normal is twice the area long
    vf bb, bc, cc, over_area;
    vi has_area;
} tsl_triangles;

TSL_INLINE tsl_triangles tsl_triangles_of(const tsl_bvh_leaf *leaf) {
    vf3 ab = leaf->ab, ac = leaf->ac;
    vf bb = vf3_dot(ab, ab), bc = vf3_dot(ab, ac), cc = vf3_dot(ac, ac), area = bb * cc - bc * bc;
    return (tsl_triangles){
        leaf->a, ab, ac, vf3_cross(ab, ac), bb, bc, cc, 1 / area, vf_less(1e-6f * bb * cc, area)};
}

typedef struct tsl_feet {
    vf squared, u, v; // the distance to the nearest point, and its weights on corners two and three
    vi behind;        // the triangle's plane
} tsl_feet;

// The nearest point is the foot of the perpendicular if that is inside, or else on an edge.
TSL_INLINE tsl_feet tsl_feet_of(const tsl_triangles *t, vf3 point) {
    vf3 ap = vf3_sub(point, t->a);
    vf pb = vf3_dot(ap, t->ab), pc = vf3_dot(ap, t->ac);
    vf face_u = (t->cc * pb - t->bc * pc) * t->over_area,
       face_v = (t->bb * pc - t->bc * pb) * t->over_area;
    vi inside =
        vf_above(face_u, 0) & vf_above(face_v, 0) & vf_below(face_u + face_v, 1) & t->has_area;
    vf on_ab = vf_clamp(pb / t->bb, 0, 1), on_ac = vf_clamp(pc / t->cc, 0, 1);
    vf on_bc = vf_clamp((pc - pb + t->bb - t->bc) / (t->bb - 2 * t->bc + t->cc), 0, 1),
       off_bc = 1 - on_bc;
    vf cost_ab = on_ab * (on_ab * t->bb - 2 * pb), cost_ac = on_ac * (on_ac * t->cc - 2 * pc);
    vf cost_bc =
        off_bc * (off_bc * t->bb + 2 * (on_bc * t->bc - pb)) + on_bc * (on_bc * t->cc - 2 * pc);
    vi use_ac = vf_less(cost_ac, cost_ab), use_bc = vf_less(cost_bc, vf_min(cost_ab, cost_ac));
    vf u = vf_select(inside, face_u, vf_select(use_bc, off_bc, vf_keep(~use_ac, on_ab)));
    vf v = vf_select(inside, face_v, vf_select(use_bc, on_bc, vf_keep(use_ac, on_ac)));
    vf3 gap = vf3_msub(vf3_msub(ap, t->ab, u), t->ac, v);
    return (tsl_feet){vf3_dot(gap, gap), u, v, vf_below(vf3_dot(ap, t->normal), 0)};
}

// The squared distance between each of eight boxes and another.
TSL_INLINE vf tsl_box_gaps(vf3 min, vf3 max, vf3 other_min, vf3 other_max) {
    vf3 low = vf3_sub(min, other_max), high = vf3_sub(other_min, max);
    vf3 gap = {vf_at_least(vf_max(low.x, high.x), 0), vf_at_least(vf_max(low.y, high.y), 0),
               vf_at_least(vf_max(low.z, high.z), 0)};
    return vf3_dot(gap, gap);
}

#ifndef TSL_AVX512_COPY
// The least of the lanes, in every lane.
TSL_INLINE vf vf_least_all(vf x) {
    x = vf_min(x, vf_join(vf_high(x), vf_low(x)));
    x = vf_min(x, vf_shuffle(x, VI_LANE ^ 2));
    return vf_min(x, vf_shuffle(x, VI_LANE ^ 1));
}
#endif
