// The nearest triangles to points that each have a tight bound, as guides do at every step. There
// is then nothing to gain by going to nearer boxes first. So the tree is taken a level at a time,
// for all the points together, and no visit has to wait for the one before.
#include "geometry/collider/body.h"

#include "base/lanes.h"
#include "geometry/mesh/triangles.h"

enum { MOST_VISITS = 64 }; // for each point, on average

typedef struct nearest {
    vf squared, u, v;
    vi triangle, behind;
} nearest;

TSL_INLINE void meet_leaf(const tsl_bvh_leaf *leaf, vf3 point, float doubt, nearest *best) {
    tsl_triangles triangles = tsl_triangles_of(leaf);
    tsl_feet feet = tsl_feet_of(&triangles, point);
    vi nearer = vf_less(feet.squared, best->squared);
    *best = (nearest){vf_min(feet.squared, best->squared), vf_select(nearer, feet.u, best->u),
                      vf_select(nearer, feet.v, best->v),
                      vi_select(nearer, (vi)leaf->triangle, best->triangle),
                      best->behind | (feet.behind & vf_below(feet.squared, doubt))};
}

// A visit is a node or a leaf, times TSL_SURVEYS, plus the number of a point.
TSL_INLINE int32_t *add_visits(int32_t *end, vi visits, vi wanted) {
    size_t added;
    vf_store((float *)end, vf_shuffle((vf)visits, vi_packing(vi_bits(wanted), &added)));
    return end + added;
}

typedef struct packet {
    vf3 points[TSL_SURVEYS / LANES], min, max; // the box holds all that they reach
    vf reach[TSL_SURVEYS / LANES];
    size_t rows;
    const int32_t *limit;
} packet;

// The points are near each other, so they go down together as far as the nodes that hold leaves.
static int32_t *descend(const tsl_bvh_node *nodes, int at, const packet *all, int32_t *end) {
    const tsl_bvh_node *node = &nodes[at];
    for (unsigned bits =
             vi_bits(~vf_above(tsl_box_gaps(node->min, node->max, all->min, all->max), 0));
         bits && end <= all->limit; bits &= bits - 1) {
        int lane = __builtin_ctz(bits), child = node->child[lane];
        if (child > 0 && nodes[child].child[0] > 0) {
            end = descend(nodes, child, all, end);
            continue;
        }
        vf3 min = vf3_all(vf3_lane(&node->min, lane)), max = vf3_all(vf3_lane(&node->max, lane));
        for (size_t row = 0; row < all->rows; row++)
            end = add_visits(end, child * TSL_SURVEYS + (int32_t)row * LANES + VI_LANE,
                             vf_less(tsl_box_gaps(min, max, all->points[row], all->points[row]),
                                     all->reach[row]));
    }
    return end;
}

TSL_INLINE int32_t *first_visits(const tsl_surface *surface, const tsl_survey *surveys,
                                 const float *reach, size_t count, int32_t *visits) {
    packet all;
    all.min = vf3_all(TSL_EMPTY_BOX.min), all.max = vf3_all(TSL_EMPTY_BOX.max);
    all.rows = tsl_block_count(count, LANES), all.limit = visits + count * MOST_VISITS;
    for (size_t row = 0; row < all.rows; row++) {
        vi at = tsl_lanes_from(row * LANES, count);
        vf3 points = all.points[row] = tsl_quads_at(surveys, sizeof *surveys / sizeof(float), at).v;
        all.reach[row] = vf_keep(at == VI_LANE + (int32_t)row * LANES, vf_gather(reach, at));
        vf radius = vf_sqrt(all.reach[row]);
        all.min = vf3_min(all.min, vf3_sub(points, (vf3){radius, radius, radius}));
        all.max = vf3_max(all.max, vf3_add(points, (vf3){radius, radius, radius}));
    }
    tsl_box box = vf3_bounds(all.min, all.max);
    all.min = vf3_all(box.min), all.max = vf3_all(box.max);
    return descend(surface->nodes, 0, &all, visits);
}

TSL_KERNEL(tsl_survey_near, const tsl_surface *surface, tsl_survey *surveys, size_t count) {
    int32_t visits[TSL_SURVEYS * (MOST_VISITS + 1)];
    nearest found[TSL_SURVEYS];
    float reach[TSL_SURVEYS], doubt[TSL_SURVEYS];
    for (size_t i = 0; i < count; i++) {
        float own = surveys[i].doubt;
        doubt[i] = own > 0 && own < TSL_NEAR ? own * own : 0;
        reach[i] = maxf(surveys[i].hit.distance, doubt[i]);
        found[i].squared = vf_all(surveys[i].hit.distance), found[i].triangle = vi_all(-1);
        found[i].u = found[i].v = vf_all(0), found[i].behind = vi_all(0);
    }
    visits[0] = 0;
    int32_t *end = count > 1 ? first_visits(surface, surveys, reach, count, visits) : visits + 1;
    for (const int32_t *at = visits; at < end; at++) {
        if (end > visits + count * MOST_VISITS) return;
        int32_t i = *at & (TSL_SURVEYS - 1), child = *at >> __builtin_ctz(TSL_SURVEYS);
        vf3 point = vf3_all(surveys[i].point);
        if (child < 0) {
            meet_leaf(&surface->leaves[~child], point, doubt[i], &found[i]);
            continue;
        }
        const tsl_bvh_node *node = &surface->nodes[child];
        end = add_visits(end, node->child * TSL_SURVEYS + i,
                         vf_below(tsl_box_gaps(node->min, node->max, point, point), reach[i]));
    }
    for (size_t i = 0; i < count; i++) {
        const nearest *own = &found[i];
        int lane = __builtin_ctz(vi_bits(~vf_less(vf_least_all(own->squared), own->squared)));
        surveys[i].hit = (tsl_hit){
            (uint32_t)own->triangle[lane], {own->u[lane], own->v[lane]}, own->squared[lane]};
        surveys[i].done = true;
        surveys[i].in_front = !vi_bits(own->behind) & (surveys[i].doubt < TSL_NEAR);
    }
}
