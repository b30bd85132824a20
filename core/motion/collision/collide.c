// Contact with colliders. Each point keeps a tangent plane of each collider and searches again only
// when it has moved a good part of its distance from the surface, so resting and distant hair cost
// almost nothing. In a crease it keeps the plane that it has left as well. The kernels serve a
// TSL_PICK_WIDE.
#include "motion/collision/collide.h"

// Hair that a step leaves this deep is beyond the help of the planes.
static const float SWALLOWED = 4e-4f;

// Planes whose normals have a lesser cosine than this pinch the hair between them.
static const float OPPOSED = -0.5f;

// The sine of the steepest angle at which hair has to climb out of a collider.
static const float CLIMB = 0.5f;

// The margin grows from the root, and hair that is groomed closer than it may stay so.
TSL_KERNEL(tsl_body_contacts_start, const tsl_obstacle *obstacle, size_t rows,
           const tsl_groom_row *groom, const tsl_material_row *material, const tsl_node *nodes,
           tsl_body_contact *touches) {
    vf rise = {0};
    for (size_t k = 0; k < rows; k++) {
        tsl_body_contact *touch = &touches[k];
        *touch = (tsl_body_contact){.anchor = nodes[k].position};
        for (int lane = 0; lane < LANES; lane++) {
            tsl_probe probe =
                tsl_obstacle_probe(obstacle, vf3_lane(&nodes[k].position, lane), NULL, 0);
            tsl_keep_probe(&touch->facet, lane, &probe);
        }
        rise += 0.25f * groom[k].length;
        vf distance = touch->facet.distance;
        vf margin = vf_min(material[k ? k : rows > 1].margin,
                           vf_at_least(touches->facet.distance, 0) + rise);
        // Hair whose root is buried must be given some length in which to come out.
        vf outside =
            vf_min(vf_at_most(margin, 5e-4f), vf_at_most(touches->facet.distance, 0) + 2 * rise);
        touch->clearance = vf_min(distance, margin);
        touch->full_clearance =
            vf_select(vf_below(distance, -1e-5f), vf_max(outside, distance), touch->clearance);
    }
}

// How far the places that the planes touch have moved, besides going with the head.
TSL_INLINE vf3 deformation(const tsl_obstacle *obstacle, const tsl_contact_plane *facet) {
    vf3 at[3];
    tsl_corners_at(obstacle->mesh, &facet->triangle, at);
    vf3 now =
        vf3_madd(vf3_madd(at[0], vf3_sub(at[1], at[0]), facet->u), vf3_sub(at[2], at[0]), facet->v);
    return vf3_sub(tsl_rigid_point(&obstacle->place, now),
                   vf3_msub(facet->seen, facet->normal, facet->distance));
}

// Returns how far it has moved besides going with the head.
TSL_INLINE vf3 carry_facet(const tsl_obstacle *obstacle, tsl_contact_plane *facet, bool deforms) {
    facet->seen = tsl_rigid_point(&obstacle->carry, facet->seen);
    facet->normal = tsl_rigid_vector(&obstacle->carry, facet->normal);
    if (!deforms) return vf3_zero();
    vf3 more = deformation(obstacle, facet);
    facet->seen = vf3_add(facet->seen, more);
    return more;
}

// How much nearer the rest of a deforming mesh may have come to planes that have moved by `own`.
TSL_INLINE vf unrest_about(const tsl_collider_motion *collider_motion,
                           const tsl_contact_plane *facet, vf3 own) {
    vf3 at = tsl_rigid_point(&collider_motion->to_cells, facet->seen);
    vi cell =
        vi_truncate(vf_clamp(at.x, 0, TSL_STIR_CELLS - 1)) +
        TSL_STIR_CELLS * (vi_truncate(vf_clamp(at.y, 0, TSL_STIR_CELLS - 1)) +
                          TSL_STIR_CELLS * vi_truncate(vf_clamp(at.z, 0, TSL_STIR_CELLS - 1)));
    // A cell vouches only for what is within its reach, so far points go by the whole mesh.
    vf far = facet->distance * (1 / TSL_STIR_REACH);
    vi beyond = vf_above(far, 3);
    volatile vi index = ~beyond & (cell + 1);
    const float *ranges[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        ranges[lane] = (const float *)(&collider_motion->all + ((volatile uint32_t *)&index)[lane]);
    return tsl_collider_motion_beside(tsl_quads_from(ranges, 0).v, tsl_quads_from(ranges, 4).v,
                                      own) *
           vf_select(beyond, vf_all(1), vf_at_least(far, 1));
}

TSL_INLINE vf3 carry(const tsl_obstacle *obstacle, tsl_body_contact *touch, tsl_extra_plane *extra,
                     vf3 from) {
    if (vi_bits(touch->walled)) carry_facet(obstacle, &extra->wall, obstacle->deforming);
    if (vi_bits(touch->edged)) carry_facet(obstacle, &extra->edge, false);
    from = tsl_rigid_point(&obstacle->drift, from);
    touch->anchor = tsl_rigid_point(&obstacle->carry, touch->anchor);
    if (!obstacle->deforming) {
        carry_facet(obstacle, &touch->facet, false);
        touch->stale += obstacle->unrest;
        return from;
    }
    vf3 more = carry_facet(obstacle, &touch->facet, true);
    touch->stale += unrest_about(obstacle->collider_motion, &touch->facet, more) + 1e-5f;
    touch->anchor = vf3_add(touch->anchor, more);
    return vf3_add(from, more);
}

// Hair that is pinched between two colliders first gives up its clearance of both. If they go on to
// overlap, as a head may with the floor, it stays on the earlier one and the later one lets it in.
// So does a collider that holds the point before, or the root. Nothing then pushes the hair against
// anything else, and it wins its clearance back as they part.
TSL_INLINE void yield_to_pinch(const tsl_strip *strip, size_t collider, size_t k, vf3 at,
                               vi wanted) {
    tsl_body_contact *touch = tsl_body_contacts_of(strip, collider) + k;
    if (!collider) return;
    vf height = tsl_heights_over(&touch->facet, at), clearance = touch->clearance;
    vf before = k > 1 ? touch[-1].clearance : touch[-1].facet.distance,
       climbed = before + CLIMB * strip->groom[k].length;
    vi yields = wanted & vf_below(before, -SWALLOWED) & vf_less(climbed, touch->full_clearance);
    clearance = vf_select(yields, vf_min(clearance, climbed), clearance);
    for (size_t i = 0; i < collider; i++) {
        tsl_body_contact *other = tsl_body_contacts_of(strip, i) + k;
        vf cosine = vf3_dot(touch->facet.normal, other->facet.normal);
        vf gap = height - cosine * tsl_heights_over(&other->facet, at),
           needed = clearance - cosine * other->clearance;
        vi pinched = wanted & vf_below(cosine, OPPOSED) & vf_less(gap, needed);
        if (!vi_bits(pinched)) continue;
        yields |= pinched;
        vf share = vf_clamp(gap / vf_at_least(needed, 1e-9f), 0, 1);
        vf kept =
            vf_min(other->clearance, vf_at_least(other->clearance * share, TSL_LEAST_CLEARANCE));
        other->clearance = vf_select(pinched, kept, other->clearance);
        clearance = vf_select(pinched, vf_min(clearance, gap + cosine * kept), clearance);
    }
    strip->contacts[collider * strip->rows + k].yielded |= vi_bits(yields & vf_below(clearance, 0));
    touch->clearance = clearance;
}

// A pin does not hold hair inside a collider.
TSL_INLINE void lift_pin(const tsl_body_contact *touch, tsl_work *work) {
    vf depth = touch->clearance - tsl_heights_over(&touch->facet, work->pinned);
    vf3 aside = vf3_reject(vf3_sub(work->pinned, touch->facet.seen), touch->facet.normal);
    vi lifts =
        vf_above(depth, 0) & vf_below(vf3_dot(aside, aside), TSL_SNAG_REACH * TSL_SNAG_REACH);
    work->pinned = vf3_madd(work->pinned, touch->facet.normal, vf_keep(lifts, depth));
}

TSL_KERNEL(tsl_body_contacts_carry, const tsl_strip *strip, size_t collider) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    tsl_body_contact *touches = tsl_body_contacts_of(strip, collider);
    tsl_extra_plane *extras = tsl_extra_planes_of(strip, collider);
    tsl_contact *contacts = strip->contacts + collider * strip->rows;
    if (obstacle->restarted) {
        TSL_THIS_PATH(tsl_body_contacts_start)
        (obstacle, strip->rows, strip->groom, strip->material, strip->nodes, touches);
    }
    for (size_t k = 0; k < strip->rows; k++) {
        vf3 from = strip->nodes[k].position;
        if (!obstacle->restarted) from = carry(obstacle, &touches[k], &extras[k], from);
        contacts[k].motion = vf3_sub(from, strip->nodes[k].position);
        // Hair that starts inside leaves slowly, but nobody watches a pre-roll.
        vf allowed =
            strip->step->inputs->preroll > 0 ? touches[k].full_clearance : touches[k].clearance;
        contacts[k].clear = vi_bits(vf_above(allowed, -SWALLOWED));
        contacts[k].yielded = collider ? vi_bits(vf_below(touches[k].clearance, -SWALLOWED)) : 0;
        if (!k || !strip->step->inputs->material->has_pins) continue;
        yield_to_pinch(strip, collider, k, strip->work[k].pinned,
                       vf_above(strip->material[k].pin, 0));
        lift_pin(&touches[k], &strip->work[k]);
    }
}

TSL_KERNEL(tsl_body_contacts_rewind, const tsl_strip *strip, size_t collider) {
    for (size_t k = 0; k < strip->rows; k++) {
        const vf *from = (const vf *)&strip->contacts[collider * strip->rows + k].unsearched;
        vf *to = (vf *)(tsl_body_contacts_of(strip, collider) + k);
        for (size_t i = 0; i < sizeof(tsl_body_contact) / sizeof(vf); i++)
            tsl_keep(strip->live, to + i, from[i]);
    }
}

// Looks again for walls that the hair has slid along, from near enough for them to be the nearest.
static void renew_walls(const tsl_obstacle *obstacle, tsl_body_contact *touch,
                        tsl_contact_plane *wall, const vf3 *at, unsigned live, unsigned slow) {
    vf3 aside = vf3_reject(vf3_sub(*at, wall->seen), wall->normal);
    vi slid = vf_above(vf3_dot(aside, aside), TSL_LEAST_TRUST * TSL_LEAST_TRUST);
    for (unsigned bits = live & vi_bits(touch->walled & slid); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        tsl_probe old = tsl_probe_of(wall, lane);
        tsl_vec3 point = vf3_lane(at, lane);
        float height = tsl_height_over(&old, point), lift = maxf(0.4f * height, 1e-4f);
        tsl_probe found = tsl_obstacle_glance(obstacle, v3_madd(point, old.normal, lift - height),
                                              lift + TSL_SNAG_REACH);
        // Seen from anywhere else, it would seem to have been slid along again at once.
        found.distance = tsl_height_over(&found, point), found.seen = point;
        if (found.distance < INFINITY && v3_dot(found.normal, old.normal) > 0.7f &&
            v3_dot(found.normal, vf3_lane(&touch->facet.normal, lane)) < TSL_ALIKE)
            tsl_keep_probe(wall, lane, &found);
        else
            touch->walled[lane] = 0;
        // Pushing it back from a nearer wall would keep it stirring.
        float clearance = touch->clearance[lane],
              kept = found.distance + maxf(clearance - height, 0);
        if (slow >> lane & 1 && touch->walled[lane] && kept < clearance &&
            kept > TSL_LEAST_CLEARANCE)
            touch->clearance[lane] = touch->full_clearance[lane] = kept;
    }
}

TSL_KERNEL(tsl_body_contacts_begin, const tsl_strip *strip, size_t collider) {
    for (size_t k = 0; k < strip->rows; k++) {
        tsl_body_contact *touch = tsl_body_contacts_of(strip, collider) + k;
        const tsl_contact_plane *facet = &touch->facet;
        tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        contact->from =
            vf3_madd(strip->nodes[k].position, contact->motion, strip->left + strip->part);
        contact->start =
            (tsl_plane){facet->normal, facet->distance - vf3_dot(facet->normal, facet->seen)};
        contact->push = TSL_NO_PUSH;
        contact->edges = contact->edges_known = 0;
        if (vi_bits(touch->walled)) {
            contact->wall_push = TSL_NO_PUSH;
            vf3 slip = vf3_sub(vf3_sub(strip->nodes[k].moved, strip->shift), contact->motion);
            renew_walls(&strip->step->obstacles[collider], touch,
                        &tsl_extra_planes_of(strip, collider)[k].wall, &contact->from,
                        vi_bits(strip->live), vi_bits(vf_below(vf3_length(slip), TSL_SLOW)));
        }
        if (strip->whole) contact->unsearched = *touch;
    }
}

TSL_KERNEL(tsl_body_contacts_look, tsl_strip *strip, size_t collider, tsl_alarm *alarm) {
    tsl_contact *contacts = strip->contacts + collider * strip->rows;
    for (size_t k = 0; k < strip->rows; k++)
        contacts[k].at = vf3_madd(strip->work[k].position, contacts[k].motion, strip->left);
    TSL_THIS_PATH(tsl_edges_look)(strip, collider, alarm);
    if (strip->whole) strip->live &= ~vf_above(alarm->travel, 0);
    TSL_THIS_PATH(tsl_planes_renew)(strip, collider);
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_body_contact *touch = tsl_body_contacts_of(strip, collider) + k;
        const tsl_contact_plane *facet = &touch->facet;
        tsl_contact *contact = &contacts[k];
        vi live = ~vi_less(strip->last, vi_all((int32_t)k));
        yield_to_pinch(strip, collider, k, contact->at, strip->live);
        vf height = tsl_heights_over(facet, contact->at);
        vi buried = strip->live & (facet->side == TSL_BURIED);
        if (vi_bits(buried))
            touch->clearance = vf_select(
                buried, vf_min(touch->clearance, height - 2 * TSL_SOFT_DEPTH), touch->clearance);
        vf depth = touch->clearance - height;
        alarm->surprised |= live & tsl_is_surprise(&contact->push, depth, 2 * TSL_SOFT_DEPTH);
        if (!vi_bits(touch->walled)) continue;
        depth = touch->clearance -
                tsl_heights_over(&tsl_extra_planes_of(strip, collider)[k].wall, contact->at);
        alarm->surprised |=
            touch->walled & tsl_is_surprise(&contact->wall_push, depth, 2 * TSL_SOFT_DEPTH);
    }
}

// A point that was last seen inside may be above that plane and still not in the open.
TSL_KERNEL(tsl_body_contacts_free, const tsl_strip *strip, size_t collider) {
    unsigned drawn = 0;
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_body_contact *touch = tsl_body_contacts_of(strip, collider) + k;
        tsl_contact_plane *facet = &touch->facet;
        const vf3 *at = &strip->nodes[k].position;
        unsigned clear = strip->contacts[collider * strip->rows + k].clear;
        vi inside = (facet->side == TSL_INSIDE) | (facet->side == TSL_BURIED);
        // A crack can close far past a point while its planes hardly move.
        vi cracked = touch->walled & vi_all(-strip->step->obstacles[collider].deforming);
        vf least = vf_select(cracked, vf_all(TSL_LEAST_TRUST), vf_all(-SWALLOWED));
        unsigned bits = (clear & vi_bits(vf_less(tsl_heights_over(facet, *at), least))) |
                        vi_bits(inside & vf_above(touch->full_clearance, 0));
        bits &= ~(drawn | strip->contacts[collider * strip->rows + k].yielded);
        if (!bits) continue;
        // A pin would drag its point back in at every step.
        bits &= vi_bits(vf_above(strip->groom[k].length, 0) &
                        vf_below(strip->material[k].pin, TSL_FIRM_PIN));
        for (; bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            tsl_probe probe = tsl_probe_of(facet, lane);
            probe = tsl_obstacle_probe(&strip->step->obstacles[collider], vf3_lane(at, lane),
                                       &probe, 0);
            if (probe.side == TSL_BURIED || (probe.distance < -SWALLOWED && clear >> lane & 1))
                TSL_THIS_PATH(tsl_depenetrate)(strip, lane, k), drawn |= 1U << lane;
            else
                facet->side[lane] = (int32_t)probe.side;
        }
    }
}
