// Finds new planes for points. Most have only slid a little over a surface that they are plainly
// outside of, and those of a strip are looked for together. The rest are swept one by one. The
// kernel serves a TSL_PICK_WIDE.
#include "motion/collision/collide.h"

#include "geometry/collider/placed.h"

// A root cannot be pushed, so it hardly matters what comes near it on its own body.
static const float ROOT_UNREST = 0.1f;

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

// The points that need no sweep, because they do not run into their planes.
TSL_INLINE vi sliding(const tsl_body_contact *touch, const tsl_contact *contact) {
    vf end = tsl_heights_over(&touch->facet, contact->at) + TSL_LEAST_TRUST;
    return vf_less(vf_min(touch->clearance, tsl_heights_over(&touch->facet, contact->from)), end);
}

// The surveys' lanes are filled in order, with no gaps between the rows.
TSL_INLINE void put(vf *first, size_t at, unsigned bits, vf x) {
    vf *vector = (vf *)((tsl_survey *)first + at / LANES), *next = (vf *)((tsl_survey *)vector + 1);
    x = vf_rotate(vf_pack(x, bits), -(int)(at % LANES));
    *vector = vf_select(vi_less(VI_LANE, vi_all(at % LANES)), *vector, x), *next = x;
}

TSL_INLINE vf take(const vf *first, size_t at, unsigned bits) {
    const vf *vector = (const vf *)((const tsl_survey *)first + at / LANES),
             *next = (const vf *)((const tsl_survey *)vector + 1);
    vf x = vf_select(vi_less(VI_LANE, vi_all(at % LANES)), *next, *vector);
    return vf_unpack(vf_rotate(x, (int)(at % LANES)), bits);
}

// Notes the points that doubt their planes, and surveys a mesh's solids for those that it can.
TSL_INLINE void find_doubts(const tsl_strip *strip, size_t collider,
                            const tsl_body_contact *touches, tsl_contact *contacts) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    float least_unrest = (obstacle->deforming ? 1 : 0.2f) * TSL_LEAST_TRUST;
    tsl_survey *surveys = strip->surveys;
    size_t count = 0;
    for (size_t k = 0; k < strip->rows; k++) {
        const tsl_body_contact *touch = &touches[k];
        const tsl_contact_plane *facet = &touch->facet;
        tsl_contact *contact = &contacts[k];
        vf moved = vf3_length(vf3_sub(contact->at, facet->seen)), height = facet->distance,
           stale = touch->stale * (k || collider ? 1 : ROOT_UNREST);
        contact->surveyed = 0;
        contact->doubted =
            vi_bits(strip->live & ~vi_less(strip->last, vi_all((int32_t)k)) &
                    (vf_less(vf_at_least(0.75f * height, TSL_LEAST_TRUST), moved) |
                     vf_less(vf_at_least(height - moved, least_unrest), stale) |
                     vf_less(vf_at_least(height, 0) + TSL_LEAST_TRUST, moved + stale)));
        if (!contact->doubted || !obstacle->mesh || obstacle->body.shells->has_sheets) continue;
        vf3 local = tsl_rigid_point(&obstacle->back, contact->at);
        vf reach = 1.001f * vf3_length(vf3_madd(vf3_sub(contact->at, facet->seen), facet->normal,
                                                height)) +
                   1e-5f;
        unsigned bits = contact->surveyed =
            contact->doubted &
            vi_bits(sliding(touch, contact) & vf_above(height, 0) & vf_finite(reach));
        put(&surveys->point.x, count, bits, local.x), put(&surveys->point.y, count, bits, local.y);
        put(&surveys->point.z, count, bits, local.z), put(&surveys->reach, count, bits, reach);
        put(&surveys->doubt, count, bits, moved + touch->stale - height);
        count += tsl_lane_count(bits);
    }
    for (size_t done = 0; done < count; done += LANES, surveys++) {
        surveys->reach = vf_keep(vi_less(VI_LANE, vi_all((int32_t)(count - done))), surveys->reach);
        surveys->loose = vi_all(0);
        TSL_THIS_PATH(tsl_body_survey)(&obstacle->body, TSL_SOLIDS, surveys);
        surveys->triangle |= ~(surveys->outside & vf_above(surveys->distance, 1e-5f));
    }
}

// The planes of the points that need no sweep. Returns their lanes.
TSL_INLINE unsigned plain_planes(const tsl_obstacle *obstacle, const tsl_body_contact *touch,
                                 const tsl_contact *contact, const tsl_survey *surveys, size_t at,
                                 tsl_contact_plane *found) {
    *found = (tsl_contact_plane){contact->at};
    if (!obstacle->mesh) {
        tsl_placed placed = {obstacle->shape, obstacle->rotation, obstacle->position,
                             obstacle->axis};
        tsl_distances near = tsl_convex_distances(&placed, contact->at);
        found->normal = near.normal, found->distance = near.distance;
        return vi_bits(sliding(touch, contact));
    }
    unsigned bits = contact->surveyed;
    if (!bits) return 0;
    found->triangle = (vi)take((const vf *)&surveys->triangle, at, bits);
    found->u = take(&surveys->u, at, bits), found->v = take(&surveys->v, at, bits);
    found->distance = take(&surveys->distance, at, bits);
    found->normal = tsl_rigid_vector(&obstacle->place, (vf3){take(&surveys->normal.x, at, bits),
                                                             take(&surveys->normal.y, at, bits),
                                                             take(&surveys->normal.z, at, bits)});
    return bits & vi_bits(vi_less(vi_all(-1), found->triangle));
}

// The plane that the point has left becomes its wall, and takes its push along.
TSL_INLINE void make_wall(tsl_body_contact *touch, tsl_contact_plane *wall, tsl_contact *contact,
                          int lane, tsl_vec3 normal) {
    if (!vi_bits(touch->walled)) contact->wall_push = TSL_NO_PUSH, *wall = (tsl_contact_plane){0};
    bool swaps = touch->walled[lane] && v3_dot(normal, vf3_lane(&wall->normal, lane)) > 0.9f;
    float force = swaps ? wall->force[lane] : 0;
    tsl_probe old = tsl_probe_of(&touch->facet, lane);
    tsl_keep_probe(wall, lane, &old);
    touch->walled[lane] = -1;
    wall->force[lane] = touch->facet.force[lane], touch->facet.force[lane] = force;
    tsl_push *from = &contact->push, *to = &contact->wall_push;
    to->depth[lane] = from->depth[lane], to->force[lane] = from->force[lane];
    to->stiffness[lane] = from->stiffness[lane];
}

// Prepares to take up the new planes that are nearer than the old ones.
TSL_INLINE void meet(bool is_mesh, tsl_body_contact *touch, tsl_extra_plane *extra,
                     tsl_contact *contact, const tsl_contact_plane *found, vi nearer) {
    const tsl_contact_plane *old = &touch->facet;
    vf clearance = touch->clearance, before = tsl_heights_over(old, contact->at),
       height = tsl_heights_over(found, contact->at), cosine = vf3_dot(old->normal, found->normal);
    nearer &= vf_less(height, before - 1e-6f);
    vi walls = nearer & vi_all(-is_mesh) & vf_below(cosine, TSL_ALIKE) &
               vf_less(vf_max(before, old->distance), clearance + TSL_SNAG_REACH);
    for (unsigned bits = vi_bits(walls); bits; bits &= bits - 1)
        make_wall(touch, &extra->wall, contact, __builtin_ctz(bits),
                  vf3_lane(&found->normal, __builtin_ctz(bits)));
    vi afresh = walls | (nearer & vf_above(before - height, TSL_SOFT_DEPTH));
    tsl_push *push = &contact->push;
    *push =
        (tsl_push){vf_select(afresh, vf_all(-1), push->depth + vf_keep(nearer, before - height)),
                   vf_keep(~afresh, push->force), vf_keep(~afresh, push->stiffness)};
    nearer &= ~vf_less(clearance, height);
    // Pushing it back out would keep it stirring in a hollow, or shoot it from a narrow gap.
    vf path = vf3_length(vf3_sub(contact->at, contact->from));
    vi settles = nearer & vi_all(-is_mesh) & vf_above(clearance, TSL_LEAST_CLEARANCE) &
                 (vf_below(path, TSL_SLOW) | (walls & vf_below(cosine, 0)));
    vf least = vf_at_least(height + vf_at_least(clearance - before, 0), TSL_LEAST_CLEARANCE);
    clearance = vf_select(settles, vf_min(least, clearance), clearance);
    touch->full_clearance = vf_select(settles, clearance, touch->full_clearance);
    // Whatever it now finds itself in, it is thrown no faster than it went in.
    touch->clearance = vf_select(
        nearer, vf_min(clearance, height + path + touch->stale + TSL_MOST_DEPTH), clearance);
}

TSL_KERNEL(tsl_planes_renew, const tsl_strip *strip, size_t collider) {
    const tsl_obstacle *obstacle = &strip->step->obstacles[collider];
    tsl_contact *contact = strip->contacts + collider * strip->rows;
    tsl_body_contact *touch = tsl_body_contacts_of(strip, collider);
    find_doubts(strip, collider, touch, contact);
    for (size_t k = 0, taken = 0; k < strip->rows; k++, touch++, contact++) {
        if (!contact->doubted) continue;
        tsl_contact_plane found;
        unsigned plain = plain_planes(obstacle, touch, contact, strip->surveys, taken, &found);
        taken += tsl_lane_count(contact->surveyed);
        for (unsigned bits = contact->doubted & ~plain; bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            tsl_probe probe = sweep(obstacle, tsl_probe_of(&touch->facet, lane),
                                    vf3_lane(&contact->from, lane), vf3_lane(&contact->at, lane),
                                    k ? touch->clearance[lane] : -INFINITY, touch->stale[lane]);
            tsl_keep_probe(&found, lane, &probe);
        }
        vi doubted = tsl_lanes_of(contact->doubted);
        if (k)
            meet(obstacle->mesh, touch, tsl_extra_planes_of(strip, collider) + k, contact, &found,
                 doubted);
        vf *kept = (vf *)&touch->facet;
#pragma GCC unroll 11
        for (size_t i = 0; i < offsetof(tsl_contact_plane, force) / sizeof(vf); i++)
            kept[i] = vf_select(doubted, ((const vf *)&found)[i], kept[i]);
        touch->stale = vf_keep(~doubted, touch->stale);
    }
}
