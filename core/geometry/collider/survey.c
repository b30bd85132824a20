// Points that each have a tight bound, as guides do at every step, gain nothing by going to nearer
// boxes first. So they go down the tree together and list the leaves in reach, and those are then
// measured in one loop, in which no visit waits for the one before. It serves a TSL_PICK_WIDE.
#include "geometry/collider/survey.h"

#include "geometry/mesh/triangles.h"

// A point that meets more boxes than this is searched for alone, nearest box first.
enum { MOST_BOXES = 64, MOST_MET = LANES * (MOST_BOXES + 9) };

// A tsl_bvh_node and a tsl_bvh_leaf, whatever the number of lanes here.
typedef struct node {
    f8 min[3], max[3];
    i8 child;
} node;

typedef struct tree_leaf {
    f8 corners[9];
    i8 triangle;
} tree_leaf;

// A visit is a leaf times LANES, plus the lane of a point. Those to a leaf fill whole vectors.
typedef struct visits {
    int32_t list[TSL_EIGHTS * MOST_MET], *end;
    vi crowded; // the lanes that gave up
} visits;

// The squared distances between points and boxes.
TSL_INLINE vf gaps_to(vf3 points, vf3 min, vf3 max) {
    return vf3_squared_gap(points, vf3_min(vf3_max(points, min), max));
}

TSL_INLINE int32_t *append(int32_t *end, vi items, unsigned bits) {
    vf_store((float *)end, vf_pack((vf)items, bits));
    return end + tsl_lane_count(bits);
}

// With a node's children in the lanes, of which there must be eight.
TSL_INLINE void list_for_one(const node *nodes, tsl_vec3 point, float squared, int own,
                             visits *found) {
    int32_t pending[1 + MOST_BOXES + 2 * LANES], *last = pending + 1, *end = found->list;
    pending[0] = 0;
    bool crowded = false;
    for (const int32_t *next = pending; next < last && !crowded; next++) {
        const node *at = &nodes[*next];
        vi child = (vi)vf_repeat_eight(&at->child);
        unsigned near = vi_bits(vf_below(
            gaps_to(vf3_all(point), vf3_repeat_eights(at->min), vf3_repeat_eights(at->max)),
            squared));
        last = append(last, child, near & ~vi_bits(child));
        end = append(end, ~child * LANES + own, near & vi_bits(child));
        crowded = (last - pending - 1) + (end - found->list) > MOST_BOXES;
    }
    found->end = end, found->crowded = (VI_LANE == own) & vi_all(-crowded);
}

// With the points in the lanes. Branches on what they meet would cost more than trying every box.
TSL_INLINE void list_for_all(const node *nodes, vf3 points, vf squared, visits *found) {
    int32_t pending[MOST_MET], *last = pending + 1;
    struct {
        int32_t child;
        unsigned lanes;
    } leaves[MOST_MET], *leaf = leaves;
    vi boxes = vi_all(0);
    pending[0] = 0;
    for (const int32_t *next = pending; next < last; next++) {
        const node *at = &nodes[*next];
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            vf3 min = vf3_all(v3(at->min[0][i], at->min[1][i], at->min[2][i])),
                max = vf3_all(v3(at->max[0][i], at->max[1][i], at->max[2][i]));
            vi near = vf_less(gaps_to(points, min, max), squared);
            boxes -= near;
            int32_t child = *last = leaf->child = at->child[i];
            bool met = (leaf->lanes = vi_bits(near)) != 0;
            last += met & (child > 0), leaf += met & (child < 0);
        }
        found->crowded = vi_less(vi_all(MOST_BOXES), boxes);
        if (__builtin_expect(vi_bits(found->crowded) != 0, 0))
            squared = vf_keep(~found->crowded, squared);
    }
    int32_t *end = found->list;
    while (leaf > leaves) {
        leaf--;
        end = append(end, VI_LANE + ~leaf->child * LANES, leaf->lanes);
        *end = ~leaf->child * LANES + __builtin_ctz(leaf->lanes);
        end += (end - found->list) % TSL_EIGHTS;
    }
    found->end = end;
}

// The first thread to need a leaf in this pose flattens it for all.
static const tsl_flat_leaf *flatten(const tsl_body *body, int part, size_t index,
                                    tsl_flat_leaf *spare) {
    atomic_uint *stamp = &body->stamps[part][index];
    unsigned busy = body->poses[part] - 1, seen = *stamp;
    bool first = seen < busy && atomic_compare_exchange_strong(stamp, &seen, busy);
    tsl_flat_leaf *leaf = first ? &body->flat[part][index] : spare;
    TSL_PICK(tsl_leaf_flatten)(body->parts[part]->surface, index, leaf);
    if (first) atomic_store_explicit(stamp, body->poses[part], memory_order_release);
    return leaf;
}

TSL_INLINE vf squared_distances(const tsl_flat_leaf *leaf, vf3 point, vf *above) {
    vf3 arm = vf3_sub(point, vf3_repeat_eights(leaf->apex));
    vf x = vf3_dot(arm, vf3_repeat_eights(leaf->x)), y = vf3_dot(arm, vf3_repeat_eights(leaf->y));
    *above = vf3_dot(arm, vf3_repeat_eights(leaf->normal));
    vi left = (vi)x >> 31;
    vf height = vf_repeat_eight(&leaf->height),
       end = vf_select(left, vf_repeat_eight(leaf->end), vf_repeat_eight(leaf->end + 1)),
       over_side =
           vf_select(left, vf_repeat_eight(leaf->over_side), vf_repeat_eight(leaf->over_side + 1));
    x = vf_abs(x);
    vi beyond = (vi)(height - y) >> 31, beside = (vi)(end * y - x * height) >> 31;
    vf along = vf_select(beyond, vf_all(1), vf_clamp((x * end + y * height) * over_side, 0, 1));
    x = vf_at_least(x - along * end, 0), y -= along * height;
    return vf_keep(beyond | beside, x * x + y * y) + *above * *above;
}

// Finds each point's triangle. Returns the lanes that are behind some triangle within their doubt.
TSL_INLINE unsigned measure(const tsl_body *body, int part, const visits *found, const vf *doubt,
                            tsl_survey *survey) {
    // The squared distance, whose last bits are the triangle's lane; and then its leaf.
    uint64_t best[LANES];
    for (int lane = 0; lane < LANES; lane++) best[lane] = UINT64_MAX;
    const tsl_flat_leaf *flat = body->flat[part];
    const atomic_uint *stamps = body->stamps[part];
    unsigned behind = 0, pose = body->poses[part];
    tsl_flat_leaf spare;
    for (const int32_t *at = found->list; at < found->end; at += TSL_EIGHTS) {
        uint32_t index = (uint32_t)*at / LANES, first = (uint32_t)*at % LANES,
                 last = (uint32_t)at[TSL_EIGHTS - 1] % LANES;
        const tsl_flat_leaf *leaf = &flat[index];
        if (__builtin_expect(atomic_load_explicit(&stamps[index], memory_order_acquire) != pose, 0))
            leaf = flatten(body, part, index, &spare);
#define OWN(vector) vf_of_eights((const float[]){(vector)[first], (vector)[last]})
        vf above, squared = squared_distances(
                      leaf, (vf3){OWN(survey->point.x), OWN(survey->point.y), OWN(survey->point.z)},
                      &above);
        unsigned under = vi_bits(vf_below(above, 0) & vf_less(squared, OWN(*doubt)));
#undef OWN
        vu least = (vu)vf_least_of_eights((vf)(((vi)squared & ~7) | (VI_LANE & 7)));
#pragma GCC unroll 2
        for (int eight = 0; eight < TSL_EIGHTS; eight++) {
            uint32_t lane = eight ? last : first;
            best[lane] = TSL_MIN(best[lane], (uint64_t)least[8 * eight] << 32 | index);
            behind |= (unsigned)((under >> 8 * eight & 255) != 0) << lane;
        }
    }
    const tree_leaf *leaves = (const tree_leaf *)body->parts[part]->surface->leaves;
    for (unsigned bits = vi_bits(vf_above(survey->reach, 0)); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        if (best[lane] == UINT64_MAX) continue;
        ((int32_t *)&survey->triangle)[lane] =
            leaves[(uint32_t)best[lane]].triangle[best[lane] >> 32 & 7];
    }
    return behind;
}

TSL_INLINE void describe(const tsl_mesh *mesh, vi all_in_front, tsl_survey *survey) {
    vi known = vi_less(vi_all(-1), survey->triangle), safe = survey->triangle & known;
    vf3 corners[3];
    tsl_corners_at(mesh, &safe, corners);
    tsl_triangles triangles = tsl_triangles_of(&(tsl_bvh_leaf){
        corners[0], vf3_sub(corners[1], corners[0]), vf3_sub(corners[2], corners[0])});
    tsl_feet feet = tsl_feet_of(&triangles, survey->point);
    vf u = survey->u = feet.u, v = survey->v = feet.v;
    vf distance = survey->distance = vf_sqrt(feet.squared);
    survey->triangle |= ~vf_less(distance, survey->reach);
    vf3 away =
        vf3_msub(vf3_msub(vf3_sub(survey->point, triangles.a), triangles.ab, u), triangles.ac, v);
    // Close in, the line to the nearest point is mostly rounding.
    vi on_face =
        vf_below(distance, 1e-5f) | (vf_above(u, 0) & vf_above(v, 0) & vf_below(u + v, 0.999999f));
    vf3 face = vf3_scale(triangles.normal, vf_select(feet.behind, vf_all(-1), vf_all(1)));
    survey->normal = vf3_unit(vf3_select(on_face, face, away), vf3_all(v3(0, 1, 0)));
    survey->outside = ~feet.behind & (vf_less(survey->doubt, distance) | all_in_front);
}

TSL_KERNEL(tsl_body_survey, const tsl_body *body, int part, tsl_survey *survey) {
    const tsl_mesh *mesh = body->parts[part];
    vi wanted = vf_above(survey->reach, 0) & vf_finite(vf3_dot(survey->point, survey->point)),
       lifts = vf_below(survey->doubt, TSL_NEAR);
    vf doubt = vf_keep(lifts & vf_above(survey->doubt, 0), survey->doubt * survey->doubt),
       squared = vf_keep(wanted & ~survey->loose, vf_max(survey->reach * survey->reach, doubt));
    visits found;
    found.end = found.list, found.crowded = vi_all(0);
    const node *nodes = (const node *)mesh->surface->nodes;
    unsigned bits = vi_bits(vf_above(squared, 0));
    if (LANES > 8 || bits & (bits - 1)) {
        list_for_all(nodes, vf3_select(wanted, survey->point, vf3_zero()), squared, &found);
    } else if (bits) {
        int lane = __builtin_ctz(bits);
        list_for_one(nodes, vf3_lane(&survey->point, lane), squared[lane], lane, &found);
    }
    survey->triangle = vi_all(-1);
    vi behind = tsl_lanes_of(measure(body, part, &found, &doubt, survey)),
       alone = wanted & (survey->loose | found.crowded);
    for (bits = vi_bits(alone); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        tsl_vec3 point = vf3_lane(&survey->point, lane);
        tsl_hit hit = {TSL_NONE, .distance = survey->reach[lane] * survey->reach[lane]};
        TSL_PICK(tsl_search_nearest)(mesh->surface, &point, &hit);
        ((uint32_t *)&survey->triangle)[lane] = hit.triangle;
    }
    if (vi_bits(vi_less(vi_all(-1), survey->triangle)))
        describe(mesh, lifts & ~(behind | alone), survey);
}
