// The planes of colliders push through the solver's matrix, which keeps lengths exact. The kernels
// serve a TSL_PICK_WIDE.
#include "motion/collision/collide.h"

// Multiples of the stiffness of a point's inertia: of the full push, and of friction's spring.
static const float HARDNESS = 300, GRIP = 2;

// Hair between two planes that face each other is squeezed by no more than this depth.
static const float SQUEEZE = 1e-4f;

// The greatest acceleration with which the body holds a point that it has buried.
static const float HOLD = 30 * TSL_GRAVITY;

// Metres beyond its clearance at which clinging hair comes free.
static const float CLING_REACH = 5e-3f;

TSL_INLINE vf inertia_of(const tsl_strip *strip) { return 2.25f / (strip->dt * strip->dt); }

TSL_INLINE vf push(vf depth, vf hardness, vf *stiffness) {
    vf soft = vf_clamp(depth, 0, TSL_SOFT_DEPTH);
    *stiffness = hardness * soft * (1 / TSL_SOFT_DEPTH);
    return *stiffness * (depth - 0.5f * soft);
}

TSL_INLINE void add_push(tsl_load *load, vf3 normal, vf depth, vf hardness) {
    vf stiffness, force = push(depth, hardness, &stiffness);
    load->force = vf3_madd(load->force, normal, force);
    load->stiffness = vsym_add_axial(load->stiffness, normal, vf_all(0), stiffness);
}

// A plane that was pushing is taken to go on so, or the hair would fall through its clearance
// whenever it was predicted to lift by a hair. It lets go once the push turns to a pull.
TSL_INLINE tsl_push push_after(vf last_force, vf depth, vf hardness) {
    vf settled = vf_sqrt(last_force * (2 * TSL_SOFT_DEPTH) / (hardness + 1e-30f));
    vi resting = vf_above(last_force, 0) & vf_above(depth, -TSL_SOFT_DEPTH) &
                 vf_less(depth, settled + TSL_SOFT_DEPTH);
    vf about = vf_select(resting, vf_at_most(settled, TSL_SOFT_DEPTH), depth), stiffness;
    vf force = push(about, hardness, &stiffness);
    return (tsl_push){depth, force + stiffness * (depth - about), stiffness};
}

TSL_INLINE vf force_at(const tsl_push *given, vf depth) {
    return vf_at_least(given->force + given->stiffness * (depth - given->depth), 0);
}

TSL_INLINE void add_given(tsl_load *load, vf3 normal, const tsl_push *given, vf across) {
    load->force = vf3_madd(load->force, normal, given->force);
    load->stiffness = vsym_add_axial(load->stiffness, normal, across, given->stiffness);
}

TSL_INLINE void press_edge(const tsl_body_contact *touch, const tsl_extra_plane *extra,
                           tsl_contact *contact, vf hardness, bool first, vi live, tsl_work *work) {
    vf ends[2];
    tsl_edge_depths(extra, contact, ends);
    tsl_keep(live, &contact->edge_least, vf_min(ends[0], ends[1]));
    vf3 normal = extra->edge.normal;
    if (vi_bits(contact->whole)) {
        add_push(&work->load, normal, ends[1], vf_keep(contact->whole, hardness));
        if (!first) add_push(&work[-1].load, normal, ends[0], vf_keep(contact->whole, hardness));
    }
    tsl_push given =
        push_after(vf_keep(touch->edged & ~contact->whole, extra->edge.force),
                   vf_lerp(ends[0], ends[1], extra->along), vf_keep(~contact->whole, hardness));
    tsl_keep(contact->whole, &given.depth, first ? ends[1] : vf_max(ends[0], ends[1]));
    tsl_keep_push(live, &contact->edge_push, given);
    vi bears = vf_above(given.stiffness, 0);
    if (!vi_bits(bears)) return;
    if (!work->pressed) work->edge_load = (tsl_load){0}, work->along = vf_all(1);
    work->pressed = true;
    work->along = vf_select(bears, extra->along, work->along);
    add_given(&work->edge_load, normal, &given, vf_all(0));
}

// The last step's push, less what a wall pushed back: friction must not hold hair in a pinch.
TSL_INLINE vf bearing(const tsl_body_contact *touch, const tsl_extra_plane *extra) {
    if (!vi_bits(touch->walled)) return touch->facet.force;
    vf opposed = vf_at_most(vf3_dot(touch->facet.normal, extra->wall.normal), 0);
    return vf_at_least(touch->facet.force + vf_keep(touch->walled, opposed * extra->wall.force), 0);
}

TSL_INLINE vf wall_depth(const tsl_body_contact *touch, const tsl_extra_plane *extra, vf3 at) {
    return vf_select(touch->walled, touch->clearance - tsl_heights_over(&extra->wall, at),
                     vf_all(-1));
}

// A buried point is not pushed, but goes along with the surface ("flypapering" in Baraff et al.,
// "Untangling Cloth"). The hold is limited, so that hair which is pulled taut slides out.
TSL_INLINE void hold_buried(const tsl_contact *contact, vf mass, vf inertia, tsl_load *load) {
    vf3 slip = vf3_sub(contact->at, contact->from);
    vf grip = mass * vf_min(HOLD / (vf3_length(slip) + 1e-12f), GRIP * inertia);
    load->force = vf3_msub(load->force, slip, grip);
    load->stiffness = vsym_add_diagonal(load->stiffness, grip);
}

// Friction is a spring to an anchor on the surface, no stronger than the last step's push allows.
TSL_KERNEL(tsl_body_contacts_press, const tsl_strip *strip, size_t collider) {
    vf inertia = inertia_of(strip);
    for (size_t k = 1; k < strip->rows; k++) {
        const tsl_body_contact *touch = tsl_body_contacts_of(strip, collider) + k;
        const tsl_extra_plane *extra = tsl_extra_planes_of(strip, collider) + k;
        const tsl_contact_plane *facet = &touch->facet;
        tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        tsl_work *work = &strip->work[k];
        vf mass = strip->material[k].mass * inertia, hardness = HARDNESS * strip->part * mass;
        if (contact->edges) press_edge(touch, extra, contact, hardness, k == 1, strip->live, work);
        if (vi_bits(touch->walled)) {
            tsl_keep_push(
                strip->live, &contact->wall_push,
                push_after(extra->wall.force, wall_depth(touch, extra, contact->at), hardness));
            add_given(&work->load, extra->wall.normal, &contact->wall_push, vf_all(0));
        }
        vf depth = touch->clearance - tsl_heights_over(facet, contact->at);
        vi buried = facet->side == TSL_BURIED;
        if (vi_bits(buried))
            hold_buried(contact, vf_keep(buried, strip->material[k].mass), inertia, &work->load);
        if (strip->step->inputs->material->has_cling)
            work->load.force = vf3_msub(work->load.force, facet->normal,
                                        strip->material[k].mass * strip->material[k].cling *
                                            vf_smoothstep(1 + depth * (1 / CLING_REACH)));
        vi near = vf_above(depth, -TSL_SOFT_DEPTH);
        tsl_push given = {depth};
        if (vi_bits(near)) given = push_after(facet->force, depth, hardness);
        tsl_keep_push(strip->live, &contact->push, given);
        if (!vi_bits(near)) continue;
        vf3 slip = vf3_reject(vf3_sub(contact->at, touch->anchor), facet->normal);
        vf grip =
            vf_keep(near, vf_min(GRIP * mass, strip->material[k].friction * bearing(touch, extra) /
                                                  (vf3_length(slip) + 1e-12f)));
        work->load.force = vf3_msub(work->load.force, slip, grip);
        add_given(&work->load, facet->normal, &given, grip);
    }
}

TSL_INLINE vf3 with_part(vf3 a, vf3 normal, vf part) {
    return vf3_madd(a, normal, part - vf3_dot(a, normal));
}

// A touching point takes the surface's speed along the normal, in all its history. Otherwise BDF2
// would bounce it, and being pushed out would throw it.
TSL_INLINE void land(const tsl_strip *strip, vi touching, vf3 normal, vf3 surface, tsl_node *node) {
    normal = vf3_select(touching & strip->live, normal, vf3_zero());
    vf moved = vf3_dot(normal, surface), speed = moved / strip->dt;
    node->moved = with_part(node->moved, normal, moved);
    node->velocity = with_part(node->velocity, normal, speed);
    node->last_velocity = with_part(node->last_velocity, normal, speed);
}

TSL_INLINE void finish_wall(const tsl_strip *strip, tsl_body_contact *touch, tsl_extra_plane *extra,
                            const tsl_contact *contact, vf3 surface, tsl_node *node) {
    vf depth = wall_depth(touch, extra, contact->at);
    tsl_keep(strip->live, &extra->wall.force, force_at(&contact->wall_push, depth));
    land(strip, vf_above(depth, 0), extra->wall.normal, surface, node);
    touch->walled &= ~strip->live | vf_above(depth, -TSL_SNAG_REACH);
    vf room = 0.5f * (touch->clearance - depth + tsl_heights_over(&touch->facet, contact->at));
    touch->full_clearance =
        vf_select(strip->live & touch->walled & vf_less(room + SQUEEZE, touch->clearance),
                  vf_min(touch->full_clearance, vf_at_least(room + SQUEEZE, TSL_LEAST_CLEARANCE)),
                  touch->full_clearance);
}

TSL_INLINE void finish_edge(vi live, tsl_body_contact *touch, tsl_extra_plane *extra,
                            const tsl_contact *contact) {
    vf ends[2];
    tsl_edge_depths(extra, contact, ends);
    vf depth = vf_lerp(ends[0], ends[1], extra->along);
    tsl_keep(live, &extra->edge.force, force_at(&contact->edge_push, depth));
    touch->edged = vi_select(live,
                             vf_above(depth, -TSL_LEAST_TRUST) & vf_above(extra->along, 0) &
                                 vf_below(extra->along, 1),
                             touch->edged);
}

TSL_KERNEL(tsl_body_contacts_finish, const tsl_strip *strip, size_t collider) {
    vf rise = vf_at_least(tsl_body_contacts_of(strip, collider)->facet.distance, 0),
       per_grip = 1 / (GRIP * inertia_of(strip));
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_body_contact *touch = tsl_body_contacts_of(strip, collider) + k;
        tsl_extra_plane *extra = tsl_extra_planes_of(strip, collider) + k;
        tsl_contact_plane *facet = &touch->facet;
        const tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        const tsl_material_row *material = &strip->material[k];
        vf3 at = contact->at, surface = vf3_madd(strip->shift, contact->motion, strip->part);
        vf height = tsl_heights_over(facet, at), depth = touch->clearance - height;
        if (contact->edges) finish_edge(strip->live, touch, extra, contact);
        if (vi_bits(touch->walled))
            finish_wall(strip, touch, extra, contact, surface, &strip->nodes[k]);
        vi touching = vf_above(depth, 0);
        if (vi_bits(touching)) land(strip, touching, facet->normal, surface, &strip->nodes[k]);
        vf3 slip = vf3_zero();
        tsl_keep(strip->live, &facet->force, force_at(&contact->push, depth));
        if (vi_bits(vf_above(facet->force, 0))) {
            slip = vf3_reject(vf3_sub(at, touch->anchor), facet->normal);
            vf most = material->friction * bearing(touch, extra) * per_grip;
            slip =
                vf3_scale(slip, vf_at_most(most / (material->mass * vf3_length(slip) + 1e-30f), 1));
        }
        tsl_keep3(strip->live, &touch->anchor, vf3_sub(at, slip));

        // Hair that has lifted well clear takes its full margin from then on.
        rise += 0.25f * strip->groom[k].length;
        vf margin = vf_min(material->margin, rise);
        tsl_keep(strip->live, &touch->full_clearance,
                 vf_select(vf_less(2 * margin, height), margin,
                           vf_min(touch->full_clearance, material->margin)));
        vf speed =
            vf_select(vf_below(touch->clearance, 0), vf_all(TSL_ESCAPE), vf_all(TSL_RECOVERY));
        // Hair that a head has pressed into a collider comes out again with the head.
        vf gain = vf_keep(tsl_lanes_of(contact->yielded),
                          vf_at_least(-vf3_dot(facet->normal, contact->motion), 0) * strip->part);
        tsl_keep(strip->live, &touch->clearance,
                 vf_min(vf_min(touch->full_clearance, height + TSL_MOST_DEPTH + gain),
                        vf_max(touch->clearance + speed * strip->dt + gain, height)));
    }
}
