// The nearest triangle within a short reach, which is what a guide asks at every step. With so
// tight a bound there is nothing to gain by going to nearer boxes first, so the tree is taken a
// level at a time, with almost no branches to mispredict.
#include "geometry/collider/body.h"

#include "geometry/mesh/triangles.h"

enum { MOST_VISITS = 48 };

TSL_INLINE int32_t *add_children(int32_t *end, const tsl_bvh_node *node, unsigned bits) {
    size_t count;
    vf_store((float *)end, vf_shuffle((vf)node->child, vi_packing(bits, &count)));
    return end + count;
}

TSL_KERNEL(tsl_survey_near, const tsl_surface *surface, const tsl_vec3 *from, tsl_survey *survey) {
    vf3 point = vf3_all(*from);
    float reach = maxf(survey->hit.distance, survey->doubt);
    int32_t nodes[MOST_VISITS + LANES], leaves[MOST_VISITS + LANES], *last_node = nodes + 1,
                                                                     *last_leaf = leaves;
    nodes[0] = 0;
    for (const int32_t *at = nodes; at < last_node; at++) {
        const tsl_bvh_node *node = &surface->nodes[*at];
        unsigned near = vi_bits(vf_below(tsl_box_gaps(node->min, node->max, point, point), reach));
        last_node = add_children(last_node, node, near & ~vi_bits(node->child));
        last_leaf = add_children(last_leaf, node, near & vi_bits(node->child));
        if (last_node > nodes + MOST_VISITS || last_leaf > leaves + MOST_VISITS) return;
    }
    vf best = vf_all(survey->hit.distance), u = {0}, v = {0};
    vi triangle = vi_all(-1), behind = {0};
    for (const int32_t *at = leaves; at < last_leaf; at++) {
        const tsl_bvh_leaf *leaf = &surface->leaves[~*at];
        tsl_triangles triangles = tsl_triangles_of(leaf);
        tsl_feet feet = tsl_feet_of(&triangles, point);
        vi nearer = vf_less(feet.squared, best);
        best = vf_min(feet.squared, best),
        triangle = vi_select(nearer, (vi)leaf->triangle, triangle);
        u = vf_select(nearer, feet.u, u), v = vf_select(nearer, feet.v, v);
        behind |= feet.behind & vf_below(feet.squared, survey->doubt);
    }
    int lane = __builtin_ctz(vi_bits(~vf_less(vf_least_all(best), best)));
    *survey = (tsl_survey){{(uint32_t)triangle[lane], {u[lane], v[lane]}, best[lane]},
                           survey->doubt,
                           true,
                           !vi_bits(behind)};
}
