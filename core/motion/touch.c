// Contact with colliders. Each point keeps a tangent plane of each collider and searches again only
// when it has moved a good part of its distance from the surface, so resting and distant hair cost
// almost nothing. The planes push through the solver's matrix, which keeps lengths exact.
#include "motion/step.h"

// The push grows smoothly from nothing over this depth, so that resting hair does not chatter...
static const float SOFT_DEPTH = 3e-4f;
// ...to this many times the stiffness of a point's inertia.
static const float HARDNESS = 300, GRIP = 2;

// A point that is deeper than this gives up clearance, which limits the force on pinched hair...
static const float MOST_DEPTH = 1.2e-3f;
// ...and wins it back, or leaves a body that it started in, at this many metres a second.
static const float RECOVERY = 0.04f;

static const float LEAST_TRUST = 7e-4f;  // metres that a point may always move between searches
static const float LEAST_UNREST = 6e-3f; // and that the rest of a deforming mesh may
static const float EDGE_SHARE = 0.4f;    // of its points' clearance, for an edge

TSL_INLINE tsl_probe probe_of(const tsl_touch *touch, int lane) {
    return (tsl_probe){vf3_lane(&touch->seen, lane),
                       vf3_lane(&touch->normal, lane),
                       touch->distance[lane],
                       (uint32_t)touch->triangle[lane],
                       {touch->u[lane], touch->v[lane]},
                       (tsl_side)touch->side[lane]};
}

TSL_INLINE void keep_probe(tsl_touch *touch, int lane, const tsl_probe *probe) {
    vf3_set(&touch->seen, lane, probe->seen);
    vf3_set(&touch->normal, lane, probe->normal);
    touch->distance[lane] = probe->distance, touch->stale[lane] = 0;
    touch->triangle[lane] = (int32_t)probe->triangle, touch->side[lane] = (int32_t)probe->side;
    touch->u[lane] = probe->at.x, touch->v[lane] = probe->at.y;
}

TSL_INLINE float height_over(const tsl_probe *probe, tsl_vec3 point) {
    return probe->distance + v3_dot(probe->normal, v3_sub(point, probe->seen));
}

TSL_INLINE vf heights_over(const tsl_touch *touch, vf3 point) {
    return touch->distance + vf3_dot(touch->normal, vf3_sub(point, touch->seen));
}

TSL_INLINE tsl_touch *touches_of(const tsl_strip *strip, size_t collider) {
    return tsl_touches(strip->step->state, collider) + strip->batch->first;
}

// The margin grows from the root, and hair that is groomed closer than it may stay so.
void tsl_touches_start(const tsl_obstacle *obstacle, const tsl_batch *batch,
                       const tsl_groom_row *groom, const tsl_traits_row *traits,
                       const tsl_node *nodes, tsl_touch *touches) {
    vf rise = {0};
    for (size_t k = 0; k < batch->rows; k++) {
        tsl_touch *touch = &touches[k];
        *touch = (tsl_touch){.anchor = nodes[k].position};
        for (int lane = 0; lane < LANES; lane++) {
            tsl_probe probe =
                tsl_obstacle_probe(obstacle, vf3_lane(&nodes[k].position, lane), NULL, 0);
            keep_probe(touch, lane, &probe);
        }
        rise += 0.25f * groom[k].length;
        vf margin = vf_min(traits[k].margin, vf_at_least(touches->distance, 0) + rise);
        vf outside = vf_min(vf_at_most(margin, 5e-4f), touches->distance + 2 * rise);
        touch->clearance = vf_min(touch->distance, margin);
        touch->full_clearance = vf_select(vf_below(touch->distance, -1e-5f),
                                          vf_max(outside, touch->distance), touch->clearance);
        touch->edge_clearance = vf_all(-INFINITY);
    }
}

// The plane that a point meets on its way, or the nearest to where it ends. Advancing to each
// tangent plane in turn cannot pass through anything convex, however thin or fast.
static tsl_probe sweep(const tsl_obstacle *obstacle, tsl_probe probe, tsl_vec3 from, tsl_vec3 to,
                       float clearance, float slack) {
    for (int i = 0; i < 8; i++) {
        float start = height_over(&probe, from) - clearance,
              end = height_over(&probe, to) - clearance;
        if (end > -LEAST_TRUST || end > start - LEAST_TRUST) break;
        if (i && start < 0.1f * LEAST_TRUST) return probe;
        from = v3_lerp(from, to, maxf(start, 0) / (start - end));
        probe = tsl_obstacle_probe(obstacle, from, &probe, slack);
    }
    return tsl_obstacle_probe(obstacle, to, &probe, slack);
}

// Where an edge comes nearest to the collider. Each plane bounds the distance along the edge from
// below, so the next place to look is where the two that bracket it cross.
static tsl_probe nearest_on_edge(const tsl_obstacle *obstacle, tsl_probe low, tsl_probe high,
                                 tsl_vec3 a, tsl_vec3 b, float *along) {
    tsl_probe probe = low;
    float first = 0, last = 1, flat = 0.03f * v3_distance(a, b);
    for (int i = 0; i < 7; i++) {
        float at_a = height_over(&low, a) - height_over(&high, a),
              at_b = height_over(&low, b) - height_over(&high, b), room = 0.1f * (last - first);
        *along = clampf(at_a / maxf(at_a - at_b, 1e-12f), first + room, last - room);
        probe = tsl_obstacle_probe(obstacle, v3_lerp(a, b, *along), &probe, 0);
        float slope = v3_dot(probe.normal, v3_sub(b, a));
        if (fabsf(slope) < flat) break;
        if (slope < 0)
            low = probe, first = *along;
        else
            high = probe, last = *along;
    }
    return probe;
}

// Finds what may slip between two points: their planes then meet above the edge.
TSL_INLINE void find_edge_planes(const tsl_strip *strip, const tsl_obstacle *obstacle, size_t k,
                                 tsl_touch *touch, tsl_contact *contact) {
    vf3 a = strip->work[k - 1].position, b = strip->work[k].position;
    vf own_a = heights_over(touch - 1, a), own_b = heights_over(touch, b);
    vf at_a = own_a - heights_over(touch, a), at_b = heights_over(touch - 1, b) - own_b;
    vf lowest = vf_lerp(own_a, own_b + at_b, at_a / (at_a - at_b));
    vf full = EDGE_SHARE * vf_min(touch[-1].clearance, touch->clearance);
    vi suspect = vf_above(at_a, 0) & vf_below(at_b, 0) & vf_less(lowest, full) &
                 vf_less(lowest + 0.5f * LEAST_TRUST, vf_min(own_a, own_b)) &
                 ~vf_below(vf_min(touch[-1].clearance, touch->clearance), 0) &
                 vf_above(strip->groom[k].length, 0);
    touch->edge_clearance = vf_select(suspect, touch->edge_clearance, vf_all(-INFINITY));
    contact->edges = vi_bits(suspect);
    if (!contact->edges) return;
    contact->edge_normal = vf3_zero(), contact->edge_along = vf_all(1);
    contact->edge_offset = vf_all(-1);
    vf3 old_a = vf3_add(strip->nodes[k - 1].position, contact[-1].motion),
        old_b = vf3_add(strip->nodes[k].position, contact->motion);
    for (unsigned bits = contact->edges; bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        float along, *clearance = (float *)&touch->edge_clearance + lane;
        tsl_probe probe =
            nearest_on_edge(obstacle, probe_of(touch - 1, lane), probe_of(touch, lane),
                            vf3_lane(&old_a, lane), vf3_lane(&old_b, lane), &along);
        *clearance = minf(minf(full[lane], probe.distance + MOST_DEPTH),
                          maxf(*clearance, probe.distance) + RECOVERY * strip->step->dt);
        tsl_vec3 to = v3_lerp(vf3_lane(&a, lane), vf3_lane(&b, lane), along);
        if (v3_distance(to, probe.seen) > LEAST_TRUST)
            probe = sweep(obstacle, probe, probe.seen, to, *clearance, 0);
        vf3_set(&contact->edge_normal, lane, probe.normal);
        contact->edge_offset[lane] = *clearance - height_over(&probe, v3(0, 0, 0));
        contact->edge_along[lane] = along;
    }
}

// How far the places that the planes touch have moved, besides going with the head.
TSL_INLINE vf3 deformation(const tsl_obstacle *obstacle, const tsl_touch *touch) {
    const tsl_mesh *mesh = obstacle->mesh;
    vf3 corner[3];
    for (int c = 0; c < 3; c++) {
        vi vertex;
        for (int lane = 0; lane < LANES; lane++)
            vertex[lane] = (int32_t)mesh->topology->triangles[touch->triangle[lane]].vertex[c];
        corner[c] = tsl_vectors_at(mesh->positions, vertex);
    }
    vf3 local =
        vf3_madd(vf3_lerp(corner[0], corner[1], touch->u), vf3_sub(corner[2], corner[0]), touch->v);
    vf3 now =
        vf3_add(vquat_rotate(vquat_all(obstacle->rotation), local), vf3_all(obstacle->position));
    return vf3_sub(now, vf3_msub(touch->seen, touch->normal, touch->distance));
}

TSL_KERNEL(tsl_touches_carry, const tsl_strip *strip, size_t collider) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    tsl_touch *touches = touches_of(strip, collider);
    tsl_contact *contacts = strip->contacts + collider * strip->rows;
    if (obstacle->restarted)
        tsl_touches_start(obstacle, strip->batch, strip->groom, strip->traits, strip->nodes,
                          touches);
    for (size_t k = 0; k < strip->rows; k++) {
        tsl_touch *touch = &touches[k];
        tsl_contact *contact = &contacts[k];
        contact->motion = vf3_zero();
        contact->depth = vf_all(-INFINITY), contact->near = false, contact->edges = 0;
        if (obstacle->restarted) continue;
        vf3 from = strip->nodes[k].position;
        contact->motion = vf3_sub(tsl_rigid_point(&obstacle->drift, from), from);
        touch->seen = tsl_rigid_point(&obstacle->carry, touch->seen);
        touch->anchor = tsl_rigid_point(&obstacle->carry, touch->anchor);
        touch->normal = tsl_rigid_vector(&obstacle->carry, touch->normal);
        touch->stale += obstacle->unrest;
        if (obstacle->deforming) {
            vf3 more = deformation(obstacle, touch);
            touch->seen = vf3_add(touch->seen, more), touch->anchor = vf3_add(touch->anchor, more);
            contact->motion = vf3_add(contact->motion, more);
        }
        if (k) find_edge_planes(strip, obstacle, k, touch, contact);
    }
}

TSL_KERNEL(tsl_touches_look, const tsl_strip *strip, size_t collider, vi *surprised) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    float least_unrest = obstacle->deforming ? LEAST_UNREST : 0.2f * LEAST_TRUST;
    for (size_t k = 0; k < strip->rows; k++) {
        tsl_touch *touch = touches_of(strip, collider) + k;
        const tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        vf3 at = strip->work[k].position;
        vi live = ~vi_less(strip->batch->last, vi_all((int32_t)k));
        vf moved = vf3_length(vf3_sub(at, touch->seen));
        vf trust = vf_at_least(0.75f * touch->distance, LEAST_TRUST);
        vi doubted =
            vf_less(trust, moved) | vf_less(vf_at_least(trust - moved, least_unrest), touch->stale);
        for (unsigned bits = vi_bits(doubted & live); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            tsl_vec3 from =
                v3_add(vf3_lane(&strip->nodes[k].position, lane), vf3_lane(&contact->motion, lane));
            tsl_probe probe = sweep(obstacle, probe_of(touch, lane), from, vf3_lane(&at, lane),
                                    k ? touch->clearance[lane] : -INFINITY, touch->stale[lane]);
            keep_probe(touch, lane, &probe);
        }
        if (!k) continue;
        vf depth = touch->clearance - heights_over(touch, at);
        *surprised |=
            live & vf_above(depth, 2 * SOFT_DEPTH) & vf_less(contact->depth, 0.5f * depth);
    }
}

TSL_INLINE vf push(vf depth, vf hardness, vf *stiffness) {
    vf soft = vf_clamp(depth, 0, SOFT_DEPTH);
    *stiffness = hardness * soft * (1 / SOFT_DEPTH);
    return *stiffness * (depth - 0.5f * soft);
}

TSL_INLINE void press_edge(const tsl_contact *contact, vf hardness, tsl_work *work) {
    vf3 at = vf3_lerp(work[-1].position, work->position, contact->edge_along);
    vf stiffness, force = push(contact->edge_offset - vf3_dot(contact->edge_normal, at), hardness,
                               &stiffness);
    if (!work->pressed) work->edge_load = (tsl_load){0}, work->along = vf_all(1);
    work->pressed = true;
    work->along = vf_select(vf_above(force, 0), contact->edge_along, work->along);
    work->edge_load.force = vf3_madd(work->edge_load.force, contact->edge_normal, force);
    work->edge_load.stiffness =
        vsym_add_axial(work->edge_load.stiffness, contact->edge_normal, vf_all(0), stiffness);
}

// Friction is a spring to an anchor on the surface, no stronger than the last step's push allows.
TSL_KERNEL(tsl_touches_press, const tsl_strip *strip, size_t collider) {
    float inertia = 1 / (strip->step->h * strip->step->h);
    for (size_t k = 1; k < strip->rows; k++) {
        const tsl_touch *touch = touches_of(strip, collider) + k;
        tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        tsl_work *work = &strip->work[k];
        vf mass = strip->traits[k].mass * inertia;
        if (contact->edges) press_edge(contact, HARDNESS * mass, work);
        contact->depth = touch->clearance - heights_over(touch, work->position);
        vi near = vf_above(contact->depth, -SOFT_DEPTH);
        contact->near = vi_bits(near);
        if (!contact->near) continue;
        contact->force = push(contact->depth, HARDNESS * mass, &contact->stiffness);
        vf3 slip = vf3_reject(vf3_sub(work->position, touch->anchor), touch->normal);
        vf grip = vf_keep(near, vf_min(GRIP * mass, strip->traits[k].friction * touch->force /
                                                        (vf3_length(slip) + 1e-12f)));
        work->load.force =
            vf3_msub(vf3_madd(work->load.force, touch->normal, contact->force), slip, grip);
        work->load.stiffness =
            vsym_add_axial(work->load.stiffness, touch->normal, grip, contact->stiffness);
    }
}

TSL_INLINE vf3 with_part(vf3 a, vf3 normal, vf part) {
    return vf3_madd(a, normal, part - vf3_dot(a, normal));
}

// A touching point takes the surface's speed along the normal, in all its history. Otherwise BDF2
// would bounce it, and being pushed out would throw it.
TSL_INLINE void land(const tsl_step *step, vi touching, vf3 normal, vf3 motion, tsl_node *node) {
    normal = vf3_select(touching, normal, vf3_zero());
    vf moved = vf3_dot(normal, vf3_add(motion, vf3_all(step->state->shift)));
    node->moved = with_part(node->moved, normal, moved);
    node->velocity = with_part(node->velocity, normal, moved * (1 / step->dt));
    node->last_velocity = with_part(node->last_velocity, normal, moved * (1 / step->dt));
}

TSL_KERNEL(tsl_touches_finish, const tsl_strip *strip, size_t collider) {
    const tsl_step *step = strip->step;
    vf rise = {0};
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_touch *touch = touches_of(strip, collider) + k;
        const tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        const tsl_traits_row *traits = &strip->traits[k];
        vf3 at = strip->work[k].position;
        vf height = heights_over(touch, at), depth = touch->clearance - height;
        vi touching = vf_above(depth, 0);
        if (vi_bits(touching))
            land(step, touching, touch->normal, contact->motion, &strip->nodes[k]);
        vf3 slip = vf3_zero();
        touch->force = vf_all(0);
        if (contact->near) {
            touch->force =
                vf_at_least(contact->force + contact->stiffness * (depth - contact->depth), 0);
            slip = vf3_reject(vf3_sub(at, touch->anchor), touch->normal);
            vf most = traits->friction * touch->force * (step->h * step->h / GRIP);
            slip =
                vf3_scale(slip, vf_at_most(most / (traits->mass * vf3_length(slip) + 1e-30f), 1));
        }
        touch->anchor = vf3_sub(at, slip);

        // Hair that has lifted well clear takes its full margin from then on.
        rise += 0.25f * strip->groom[k].length;
        vf margin =
            vf_min(traits->margin, vf_at_least(touches_of(strip, collider)->distance, 0) + rise);
        touch->full_clearance =
            vf_select(vf_less(2 * margin, height), margin, touch->full_clearance);
        touch->clearance = vf_min(vf_min(touch->full_clearance, height + MOST_DEPTH),
                                  vf_max(touch->clearance + RECOVERY * step->dt, height));
    }
}
