// Keeps a collider from slipping between two points. Their planes tell cheaply whether one might;
// only then is the edge itself swept from where it was to where it is. The kernel serves a
// TSL_PICK_WIDE.
#include "motion/collision/collide.h"

static const float EDGE_SHARE = 0.4f; // of its points' clearance
static const float FAST = 3e-3f;      // metres in a step, beyond which a point may dodge a collider

static const float BROAD =
    0.975f; // the cosine between two points' normals on such a surface as a head

// The sine of the angle by which an edge may tip on its plane before that is found again.
static const float TILT = 0.3f;

typedef struct segment {
    tsl_vec3 a, b;
} segment;

// Each plane bounds the distance along the edge from below, so the next place to look is where the
// two that bracket the nearest cross.
static tsl_probe nearest_on_edge(const tsl_obstacle *obstacle, tsl_probe low, tsl_probe high,
                                 segment edge, float *along) {
    tsl_vec3 way = v3_sub(edge.b, edge.a);
    bool rises = v3_dot(low.normal, way) >= 0, falls = v3_dot(high.normal, way) <= 0;
    if (rises || falls) {
        *along = rises && (!falls || low.distance < high.distance) ? 0 : 1;
        return *along ? high : low;
    }
    tsl_probe probe = low;
    float first = 0, last = 1, flat = 0.03f * v3_length(way);
    for (int i = 0; i < 7; i++) {
        float at_a = tsl_height_over(&low, edge.a) - tsl_height_over(&high, edge.a),
              at_b = tsl_height_over(&low, edge.b) - tsl_height_over(&high, edge.b);
        float room = 0.1f * (last - first);
        *along = clampf(at_a / maxf(at_a - at_b, 1e-12f), first + room, last - room);
        probe = tsl_obstacle_probe(obstacle, v3_madd(edge.a, way, *along), &probe, 0);
        float slope = v3_dot(probe.normal, way);
        if (fabsf(slope) < flat) break;
        if (slope < 0)
            low = probe, first = *along;
        else
            high = probe, last = *along;
    }
    return probe;
}

// Advances the edge as far as its nearest plane allows, until it touches or arrives. Returns
// whether it touched, after which its plane is kept for the rest of the step.
static bool sweep_edge(const tsl_strip *strip, const tsl_obstacle *obstacle,
                       const tsl_body_contact *touch, tsl_extra_plane *extra, int lane,
                       segment from, segment to) {
    tsl_probe low = tsl_probe_of(&touch[-1].facet, lane), high = tsl_probe_of(&touch->facet, lane),
              probe;
    float along, clearance = 0, room,
                 last = touch->edged[lane] ? extra->edge_clearance[lane] : -INFINITY;

    for (int i = 0; i < 6; i++) {
        low = tsl_obstacle_probe(obstacle, from.a, &low, 0);
        high = tsl_obstacle_probe(obstacle, from.b, &high, 0);
        probe = nearest_on_edge(obstacle, low, high, from, &along);
        if (!i)
            clearance =
                minf(minf(EDGE_SHARE * minf(touch[-1].clearance[lane], touch->clearance[lane]),
                          probe.distance + TSL_MOST_DEPTH),
                     maxf(last, probe.distance) + TSL_RECOVERY * strip->dt[lane]);
        room = probe.distance - clearance;
        float approach = maxf(v3_dot(probe.normal, v3_sub(from.a, to.a)),
                              v3_dot(probe.normal, v3_sub(from.b, to.b)));

        if (room < TSL_SOFT_DEPTH || approach < room + TSL_LEAST_TRUST) break;
        from = (segment){v3_lerp(from.a, to.a, room / approach),
                         v3_lerp(from.b, to.b, room / approach)};
    }
    tsl_keep_probe(&extra->edge, lane, &probe);
    extra->along[lane] = along, extra->edge_clearance[lane] = clearance;
    return room < TSL_SOFT_DEPTH;
}

// The planes of the step's start bound the distance from below, all along the edge. A slow edge
// needs a plane only where it dips between its points.
TSL_INLINE vi suspects(const tsl_strip *strip, size_t k, const tsl_body_contact *touch,
                       const tsl_contact *contact, vi *fast) {
    vf3 a = contact[-1].at, b = contact->at;
    vf own_a = tsl_plane_height(&contact[-1].start, a),
       other_b = tsl_plane_height(&contact[-1].start, b);
    vf full = EDGE_SHARE * vf_min(touch[-1].clearance, touch->clearance);
    vi close = strip->live & vf_less(vf_min(own_a, other_b), full);
    if (!vi_bits(close)) return close;
    vf other_a = tsl_plane_height(&contact->start, a), own_b = tsl_plane_height(&contact->start, b);
    vf at_a = own_a - other_a, at_b = other_b - own_b;
    vf lowest = vf_lerp(own_a, other_b, at_a / (at_a - at_b));
    vi dips = vf_above(at_a, 0) & vf_below(at_b, 0) & vf_less(lowest, full) &
              vf_less(lowest + 0.5f * TSL_LEAST_TRUST, vf_min(own_a, own_b));
    vf3 path_a = vf3_sub(a, contact[-1].from), path_b = vf3_sub(b, contact->from);
    *fast = vf_above(vf_max(vf3_dot(path_a, path_a), vf3_dot(path_b, path_b)), FAST * FAST);
    // Where the two planes nearly agree the surface is broad, and the points cannot dodge it.
    vi narrow = vf_below(vf3_dot(contact[-1].start.normal, contact->start.normal), BROAD);
    vi crosses = vf_below(vf_max(vf_min(own_a, other_b), vf_min(other_a, own_b)), 0);
    *fast &= narrow & close;
    return close & (dips | (*fast & crosses)) & ~vf_below(full, 0) &
           vf_above(strip->groom[k].length, 0);
}

// The edges that lie on their planes as they did, on a collider that has kept its shape.
TSL_INLINE vi lying(const tsl_obstacle *obstacle, const tsl_body_contact *touch,
                    const tsl_extra_plane *extra, const tsl_contact *contact) {
    if (!vi_bits(touch->edged) || obstacle->deforming || obstacle->unrest > 0.1f * TSL_LEAST_TRUST)
        return vi_all(0);
    vf3 way = vf3_sub(contact->at, contact[-1].at);
    vf3 moved = vf3_sub(vf3_madd(contact[-1].at, way, extra->along), extra->edge.seen);
    vf slope = vf3_dot(way, extra->edge.normal);
    return touch->edged & vf_below(vf3_dot(moved, moved), TSL_LEAST_TRUST * TSL_LEAST_TRUST) &
           vf_less(slope * slope, TILT * TILT * vf3_dot(way, way));
}

TSL_KERNEL(tsl_edges_look, const tsl_strip *strip, size_t collider, tsl_alarm *alarm) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    for (size_t k = 1; k < strip->rows; k++) {
        const tsl_body_contact *touch = tsl_body_contacts_of(strip, collider) + k;
        tsl_extra_plane *extra = tsl_extra_planes_of(strip, collider) + k;
        tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        vi fast = vi_all(0);
        unsigned doubted =
            vi_bits(suspects(strip, k, touch, contact, &fast) | (touch->edged & strip->live));
        if (!(doubted | contact->edges)) continue;
        if (!contact->edges) {
            if (!vi_bits(touch->edged))
                extra->edge = (tsl_contact_plane){0},
                extra->along = extra->edge_clearance = vf_all(0);
            contact->whole = vi_all(0), contact->edge_least = vf_all(-1);
            contact->edge_push = TSL_NO_PUSH;
            contact->edges_known = vi_bits(lying(obstacle, touch, extra, contact) & ~fast);
        }
        contact->edges |= doubted;
        contact->whole |= fast & tsl_lanes_of(contact->edges);
        for (doubted &= ~contact->edges_known; doubted; doubted &= doubted - 1) {
            int lane = __builtin_ctz(doubted);
            segment from = {vf3_lane(&contact[-1].from, lane), vf3_lane(&contact->from, lane)},
                    to = {vf3_lane(&contact[-1].at, lane), vf3_lane(&contact->at, lane)};
            if (!sweep_edge(strip, obstacle, touch, extra, lane, from, to)) continue;
            contact->edges_known |= 1U << lane;
            if (fast[lane])
                alarm->travel[lane] = maxf(alarm->travel[lane], maxf(v3_distance(from.a, to.a),
                                                                     v3_distance(from.b, to.b)));
        }
        vf ends[2];
        tsl_edge_depths(extra, contact, ends);
        vf depth = vf_select(contact->whole, k > 1 ? vf_max(ends[0], ends[1]) : ends[1],
                             vf_lerp(ends[0], ends[1], extra->along));
        vi twice = vf_above(vf_min(ends[0], ends[1]), TSL_SOFT_DEPTH) & contact->whole &
                   ~vf_above(contact->edge_least, 0);
        alarm->surprised |= twice | tsl_is_surprise(&contact->edge_push, depth, TSL_SOFT_DEPTH);
    }
}
