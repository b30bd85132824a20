// What finding the planes of points (collide.c, collide_search.c) and of edges (collide_edges.c)
// share with pushing on them (collide_push.c).
#pragma once

#include "motion/solver/step.h"

// The push grows smoothly from nothing over this depth, so that resting hair does not chatter.
#define TSL_SOFT_DEPTH 3e-4f

// Hair that is deeper than this gives up clearance, which limits the force when it is pinched...
#define TSL_MOST_DEPTH 1.2e-3f
// ...and wins it back at this many metres a second, or leaves the body at this many.
#define TSL_RECOVERY 0.04f
#define TSL_ESCAPE 0.2f

// Hair in a crease makes do with less room, down to this.
#define TSL_LEAST_CLEARANCE 3e-4f

// A second plane is kept while the hair is within this of its clearance.
#define TSL_SNAG_REACH 4e-3f

// Metres in a step under which a point is coming to rest.
#define TSL_SLOW 5e-4f

// Planes whose normals have a greater cosine than this count as one.
#define TSL_ALIKE 0.995f

// Metres that hair may always move before a plane is doubted.
#define TSL_LEAST_TRUST 7e-4f

TSL_INLINE tsl_body_contact *tsl_body_contacts_of(const tsl_strip *strip, size_t collider) {
    return strip->step->rows.touches + collider * strip->step->rows.count + strip->span->first;
}

TSL_INLINE tsl_extra_plane *tsl_extra_planes_of(const tsl_strip *strip, size_t collider) {
    return strip->step->rows.extras + collider * strip->step->rows.count + strip->span->first;
}

TSL_INLINE tsl_probe tsl_probe_of(const tsl_contact_plane *facet, int lane) {
    return (tsl_probe){vf3_lane(&facet->seen, lane),
                       vf3_lane(&facet->normal, lane),
                       facet->distance[lane],
                       (uint32_t)facet->triangle[lane],
                       {facet->u[lane], facet->v[lane]},
                       (tsl_side)facet->side[lane]};
}

TSL_INLINE void tsl_keep_probe(tsl_contact_plane *facet, int lane, const tsl_probe *probe) {
    vf3_set(&facet->seen, lane, probe->seen);
    vf3_set(&facet->normal, lane, probe->normal);
    facet->distance[lane] = probe->distance;
    facet->triangle[lane] = (int32_t)probe->triangle, facet->side[lane] = (int32_t)probe->side;
    facet->u[lane] = probe->at.x, facet->v[lane] = probe->at.y;
}

// A push that the solver has not been told of.
#define TSL_NO_PUSH ((tsl_push){vf_all(-1)})

TSL_INLINE void tsl_keep_push(vi lanes, tsl_push *to, tsl_push push) {
    tsl_keep(lanes, &to->depth, push.depth), tsl_keep(lanes, &to->force, push.force);
    tsl_keep(lanes, &to->stiffness, push.stiffness);
}

// Whether the last solve has pushed a point or an edge in unawares.
TSL_INLINE vi tsl_is_surprise(const tsl_push *push, vf depth, float least) {
    return vf_above(depth, least) & vf_less(push->depth, 0.5f * depth);
}

TSL_INLINE float tsl_height_over(const tsl_probe *probe, tsl_vec3 point) {
    return probe->distance + v3_dot(probe->normal, v3_sub(point, probe->seen));
}

TSL_INLINE vf tsl_heights_over(const tsl_contact_plane *facet, vf3 point) {
    return facet->distance + vf3_dot(facet->normal, vf3_sub(point, facet->seen));
}

// How far each end of an edge is inside the clearance of the edge's plane.
TSL_INLINE void tsl_edge_depths(const tsl_extra_plane *extra, const tsl_contact *contact,
                                vf ends[2]) {
    vi has = tsl_lanes_of(contact->edges);
    for (int end = 0; end < 2; end++)
        ends[end] = vf_select(
            has, extra->edge_clearance - tsl_heights_over(&extra->edge, contact[end - 1].at),
            vf_all(-1));
}

TSL_INLINE vf tsl_plane_height(const tsl_plane *plane, vf3 point) {
    return plane->height + vf3_dot(plane->normal, point);
}

// Lays one strand again from its row `first`, so that its points are in the open.
TSL_KERNEL_DECLARE(tsl_depenetrate, const tsl_strip *strip, int lane, size_t first);

// Finds new planes for the points that can no longer trust theirs.
TSL_KERNEL_DECLARE(tsl_planes_renew, const tsl_strip *strip, size_t collider);

// Finds the planes that keep edges out of a collider.
TSL_KERNEL_DECLARE(tsl_edges_look, const tsl_strip *strip, size_t collider, tsl_alarm *alarm);
