// Contact with colliders. Each point keeps a tangent plane of each collider and searches again only
// when it has moved a good part of its distance from the surface, so resting and distant hair cost
// almost nothing. The planes push through the solver's matrix, which keeps lengths exact.
#include "motion/touch.h"

// Multiples of the stiffness of a point's inertia: of the full push, and of friction's spring.
static const float HARDNESS = 300, GRIP = 2;

// Metres that the rest of a deforming mesh may always move before a plane is doubted.
static const float LEAST_UNREST = 6e-3f;

TSL_INLINE void keep_probe(tsl_touch *touch, int lane, const tsl_probe *probe) {
    vf3_set(&touch->seen, lane, probe->seen);
    vf3_set(&touch->normal, lane, probe->normal);
    touch->distance[lane] = probe->distance, touch->stale[lane] = 0;
    touch->triangle[lane] = (int32_t)probe->triangle, touch->side[lane] = (int32_t)probe->side;
    touch->u[lane] = probe->at.x, touch->v[lane] = probe->at.y;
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
        vf margin = vf_min(traits[k ? k : batch->rows > 1].margin,
                           vf_at_least(touches->distance, 0) + rise);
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
        float start = tsl_height_over(&probe, from) - clearance,
              end = tsl_height_over(&probe, to) - clearance;
        if (end > -TSL_LEAST_TRUST || end > start - TSL_LEAST_TRUST) break;
        if (i && start < 0.1f * TSL_LEAST_TRUST) return probe;
        from = v3_lerp(from, to, maxf(start, 0) / (start - end));
        probe = tsl_obstacle_probe(obstacle, from, &probe, slack);
    }
    return tsl_obstacle_probe(obstacle, to, &probe, slack);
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

TSL_INLINE void carry(const tsl_obstacle *obstacle, tsl_touch *touch, vf3 *from) {
    touch->stale += obstacle->unrest;
    *from = tsl_rigid_point(&obstacle->drift, *from);
    touch->seen = tsl_rigid_point(&obstacle->carry, touch->seen);
    touch->anchor = tsl_rigid_point(&obstacle->carry, touch->anchor);
    touch->normal = tsl_rigid_vector(&obstacle->carry, touch->normal);
    if (!obstacle->deforming) return;
    vf3 more = deformation(obstacle, touch);
    touch->seen = vf3_add(touch->seen, more), touch->anchor = vf3_add(touch->anchor, more);
    *from = vf3_add(*from, more);
}

TSL_KERNEL(tsl_touches_carry, const tsl_strip *strip, size_t collider) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    tsl_touch *touches = tsl_touches_of(strip, collider);
    tsl_contact *contacts = strip->contacts + collider * strip->rows;
    if (obstacle->restarted)
        tsl_touches_start(obstacle, strip->batch, strip->groom, strip->traits, strip->nodes,
                          touches);
    for (size_t k = 0; k < strip->rows; k++) {
        vf3 from = strip->nodes[k].position;
        if (!obstacle->restarted) carry(obstacle, &touches[k], &from);
        contacts[k].motion = vf3_sub(from, strip->nodes[k].position);
    }
}

TSL_KERNEL(tsl_touches_rewind, const tsl_strip *strip, size_t collider) {
    for (size_t k = 0; k < strip->rows; k++) {
        tsl_touch *touch = tsl_touches_of(strip, collider) + k;
        const tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        for (unsigned bits = contact->searched; bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            tsl_probe probe = tsl_probe_of(touch, lane);
            probe = tsl_obstacle_probe(&strip->step->obstacles[collider],
                                       vf3_lane(&contact->from, lane), &probe, 0);
            keep_probe(touch, lane, &probe);
        }
    }
}

TSL_KERNEL(tsl_touches_begin, const tsl_strip *strip, size_t collider) {
    for (size_t k = 0; k < strip->rows; k++) {
        const tsl_touch *touch = tsl_touches_of(strip, collider) + k;
        tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        contact->from =
            vf3_madd(strip->nodes[k].position, contact->motion, vf_all(strip->left + strip->part));
        contact->start =
            (tsl_plane){touch->normal, touch->distance - vf3_dot(touch->normal, touch->seen)};
        contact->depth = vf_all(-INFINITY), contact->near = false;
        contact->searched = contact->edges = contact->edges_known = 0;
    }
}

TSL_KERNEL(tsl_touches_look, const tsl_strip *strip, size_t collider, tsl_alarm *alarm) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    tsl_contact *contacts = strip->contacts + collider * strip->rows;
    for (size_t k = 0; k < strip->rows; k++)
        contacts[k].at = vf3_madd(strip->work[k].position, contacts[k].motion, vf_all(strip->left));
    TSL_THIS_PATH(tsl_edges_look)(strip, collider, alarm);
    if (strip->part == 1 && alarm->travel > 0) return;
    float least_unrest = obstacle->deforming ? LEAST_UNREST : 0.2f * TSL_LEAST_TRUST;
    for (size_t k = 0; k < strip->rows; k++) {
        tsl_touch *touch = tsl_touches_of(strip, collider) + k;
        tsl_contact *contact = &contacts[k];
        vi live = ~vi_less(strip->batch->last, vi_all((int32_t)k));
        vf moved = vf3_length(vf3_sub(contact->at, touch->seen));
        vf trust = vf_at_least(0.75f * touch->distance, TSL_LEAST_TRUST);
        unsigned doubted = vi_bits(live & vf_less(trust, moved));
        vi stale = live & vf_less(vf_at_least(touch->distance - moved, least_unrest), touch->stale);
        for (unsigned bits = vi_bits(stale) & ~doubted; bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            // If the nearest part is still the nearest, or nearly, the plane stands.
            float reach = touch->distance[lane] - moved[lane];
            if (obstacle->deforming && reach > 0 &&
                !tsl_obstacle_near(obstacle, vf3_lane(&contact->at, lane), 0.7f * reach))
                touch->stale[lane] = 0.3f * reach;
            else
                doubted |= 1U << lane;
        }
        contact->searched |= doubted;
        for (; doubted; doubted &= doubted - 1) {
            int lane = __builtin_ctz(doubted);
            tsl_probe probe = sweep(obstacle, tsl_probe_of(touch, lane),
                                    vf3_lane(&contact->from, lane), vf3_lane(&contact->at, lane),
                                    k ? touch->clearance[lane] : -INFINITY, touch->stale[lane]);
            keep_probe(touch, lane, &probe);
        }
        if (!k) continue;
        vf depth = touch->clearance - tsl_heights_over(touch, contact->at);
        vi surprised =
            live & vf_above(depth, 2 * TSL_SOFT_DEPTH) & vf_less(contact->depth, 0.5f * depth);
        if (!vi_bits(surprised)) continue;
        // A point that one plane has pushed into another is in a crease. It makes do with less
        // room, or it would go back and forth for ever.
        vi creased = surprised & vf_above(contact->depth, -TSL_SOFT_DEPTH) &
                     vf_less(depth + TSL_SOFT_DEPTH, touch->clearance);
        touch->clearance -= vf_keep(creased, depth);
        touch->full_clearance = vf_select(creased, touch->clearance, touch->full_clearance);
        alarm->surprised |= surprised & ~creased;
    }
}

TSL_INLINE float inertia_of(const tsl_strip *strip) { return 2.25f / (strip->dt * strip->dt); }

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

TSL_INLINE void press_edge(tsl_contact *contact, vf hardness, bool first, tsl_work *work) {
    vf at_a = -tsl_plane_height(&contact->edge, contact[-1].at),
       at_b = -tsl_plane_height(&contact->edge, contact->at);
    vf between = vf_lerp(at_a, at_b, contact->edge_along);
    contact->edge_depth = vf_select(contact->whole, first ? at_b : vf_max(at_a, at_b), between);
    contact->edge_least = vf_min(at_a, at_b);
    if (vi_bits(contact->whole)) {
        add_push(&work->load, contact->edge.normal, at_b, vf_keep(contact->whole, hardness));
        if (!first)
            add_push(&work[-1].load, contact->edge.normal, at_a, vf_keep(contact->whole, hardness));
    }
    vi bears = vf_above(between, 0) & ~contact->whole;
    if (!vi_bits(bears)) return;
    if (!work->pressed) work->edge_load = (tsl_load){0}, work->along = vf_all(1);
    work->pressed = true;
    work->along = vf_select(bears, contact->edge_along, work->along);
    add_push(&work->edge_load, contact->edge.normal, between, vf_keep(bears, hardness));
}

// Friction is a spring to an anchor on the surface, no stronger than the last step's push allows.
TSL_KERNEL(tsl_touches_press, const tsl_strip *strip, size_t collider) {
    float inertia = inertia_of(strip);
    for (size_t k = 1; k < strip->rows; k++) {
        const tsl_touch *touch = tsl_touches_of(strip, collider) + k;
        tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        tsl_work *work = &strip->work[k];
        vf mass = strip->traits[k].mass * inertia, hardness = HARDNESS * strip->part * mass;
        if (contact->edges) press_edge(contact, hardness, k == 1, work);
        contact->depth = touch->clearance - tsl_heights_over(touch, contact->at);
        vi near = vf_above(contact->depth, -TSL_SOFT_DEPTH);
        contact->near = vi_bits(near);
        if (!contact->near) continue;
        // A point that was pushing is taken to go on so, or it would fall through its clearance
        // whenever it was predicted to lift by a hair. It lets go once the push turns to a pull.
        vf settled = vf_sqrt(touch->force * (2 * TSL_SOFT_DEPTH) / (hardness + 1e-30f));
        vi resting =
            vf_above(touch->force, 0) & near & vf_less(contact->depth, settled + TSL_SOFT_DEPTH);
        vf about = vf_select(resting, vf_at_most(settled, TSL_SOFT_DEPTH), contact->depth);
        contact->force = push(about, hardness, &contact->stiffness);
        contact->force += contact->stiffness * (contact->depth - about);
        vf3 slip = vf3_reject(vf3_sub(contact->at, touch->anchor), touch->normal);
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
TSL_INLINE void land(const tsl_strip *strip, vi touching, vf3 normal, vf3 surface, tsl_node *node) {
    normal = vf3_select(touching, normal, vf3_zero());
    vf moved = vf3_dot(normal, surface);
    node->moved = with_part(node->moved, normal, moved);
    node->velocity = with_part(node->velocity, normal, moved * (1 / strip->dt));
    node->last_velocity = with_part(node->last_velocity, normal, moved * (1 / strip->dt));
}

TSL_KERNEL(tsl_touches_finish, const tsl_strip *strip, size_t collider) {
    vf rise = {0};
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_touch *touch = tsl_touches_of(strip, collider) + k;
        const tsl_contact *contact = &strip->contacts[collider * strip->rows + k];
        const tsl_traits_row *traits = &strip->traits[k];
        vf3 at = contact->at;
        vf height = tsl_heights_over(touch, at), depth = touch->clearance - height;
        vi touching = vf_above(depth, 0);
        if (vi_bits(touching))
            land(strip, touching, touch->normal,
                 vf3_madd(vf3_all(strip->shift), contact->motion, vf_all(strip->part)),
                 &strip->nodes[k]);
        touch->edge_clearance = contact->edges ? contact->edge_clearance : vf_all(-INFINITY);
        vf3 slip = vf3_zero();
        touch->force = vf_all(0);
        if (contact->near) {
            touch->force =
                vf_at_least(contact->force + contact->stiffness * (depth - contact->depth), 0);
            slip = vf3_reject(vf3_sub(at, touch->anchor), touch->normal);
            vf most = traits->friction * touch->force * (1 / (GRIP * inertia_of(strip)));
            slip =
                vf3_scale(slip, vf_at_most(most / (traits->mass * vf3_length(slip) + 1e-30f), 1));
        }
        touch->anchor = vf3_sub(at, slip);

        // Hair that has lifted well clear takes its full margin from then on.
        rise += 0.25f * strip->groom[k].length;
        vf margin = vf_min(traits->margin,
                           vf_at_least(tsl_touches_of(strip, collider)->distance, 0) + rise);
        touch->full_clearance =
            vf_select(vf_less(2 * margin, height), margin, touch->full_clearance);
        touch->clearance = vf_min(vf_min(touch->full_clearance, height + TSL_MOST_DEPTH),
                                  vf_max(touch->clearance + TSL_RECOVERY * strip->dt, height));
    }
}
