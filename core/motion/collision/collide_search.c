// Finds new planes for points. Most have only slid a little over a surface that they are plainly
// outside of, and those of a strip are looked for together. The rest are swept one by one.
#include "motion/collision/collide.h"

#include "geometry/collider/placed.h"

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

typedef struct surveying {
    tsl_survey surveys[TSL_SURVEYS];
    uint32_t points[TSL_SURVEYS]; // row * LANES + lane
    size_t count;
} surveying;

TSL_INLINE void survey(const tsl_obstacle *obstacle, surveying *job, tsl_contact *contacts) {
    if (!job->count) return;
    TSL_THIS_PATH(tsl_survey_near)(obstacle->mesh->surface, job->surveys, job->count);
    for (size_t i = 0; i < job->count; i++) {
        const tsl_survey *own = &job->surveys[i];
        tsl_contact *contact = &contacts[job->points[i] / LANES];
        size_t lane = job->points[i] % LANES;
        bool outside = own->in_front | (own->hit.distance > own->doubt * fabsf(own->doubt));
        ((int32_t *)&contact->triangle)[lane] = (int32_t)own->hit.triangle | -!outside;
        ((float *)&contact->u)[lane] = own->hit.at.x, ((float *)&contact->v)[lane] = own->hit.at.y;
    }
    job->count = 0;
}

// Notes the points that doubt their planes, and surveys a mesh's solids for those that it can.
TSL_INLINE void find_doubts(const tsl_strip *strip, const tsl_obstacle *obstacle,
                            const tsl_body_contact *touches, tsl_contact *contacts) {
    float least_unrest = (obstacle->deforming ? 1 : 0.2f) * TSL_LEAST_TRUST;
    bool surveys = obstacle->mesh && !obstacle->body.shells->has_sheets;
    surveying job;
    job.count = 0;
    for (size_t k = 0; k < strip->rows; k++) {
        const tsl_body_contact *touch = &touches[k];
        const tsl_contact_plane *facet = &touch->facet;
        tsl_contact *contact = &contacts[k];
        vf moved = vf3_length(vf3_sub(contact->at, facet->seen)), height = facet->distance;
        contact->doubted =
            vi_bits(~vi_less(strip->batch->last, vi_all((int32_t)k)) &
                    (vf_less(vf_at_least(0.75f * height, TSL_LEAST_TRUST), moved) |
                     vf_less(vf_at_least(height - moved, least_unrest), touch->stale) |
                     vf_less(vf_at_least(height, 0) + TSL_LEAST_TRUST, moved + touch->stale)));
        if (!contact->doubted) continue;
        contact->triangle = vi_all(-1), contact->u = contact->v = vf_all(0);
        if (!surveys) continue;
        if (job.count + LANES > TSL_SURVEYS) survey(obstacle, &job, contacts);
        vf3 local = tsl_rigid_point(&obstacle->back, contact->at);
        vf reach = 1.001f * vf3_length(vf3_madd(vf3_sub(contact->at, facet->seen), facet->normal,
                                                height)) +
                   1e-5f,
           doubt = moved + touch->stale - height;
        vi plain = sliding(touch, contact) & vf_above(height, 0) & vf_finite(reach);
        for (unsigned bits = contact->doubted & vi_bits(plain); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            job.points[job.count] = (uint32_t)(k * LANES) + (uint32_t)lane;
            job.surveys[job.count++] =
                (tsl_survey){vf3_lane(&local, lane),
                             doubt[lane],
                             {TSL_NONE, .distance = reach[lane] * reach[lane]}};
        }
    }
    survey(obstacle, &job, contacts);
}

// The planes of the points that need no sweep. Returns their lanes.
TSL_INLINE vi plain_planes(const tsl_obstacle *obstacle, const tsl_body_contact *touch,
                           const tsl_contact *contact, tsl_contact_plane *found) {
    *found = (tsl_contact_plane){contact->at, .u = contact->u, .v = contact->v};
    if (!obstacle->mesh) {
        tsl_placed placed = {obstacle->shape, obstacle->rotation, obstacle->position,
                             obstacle->axis};
        tsl_distances near = tsl_convex_distances(&placed, contact->at);
        found->normal = near.normal, found->distance = near.distance;
        return sliding(touch, contact);
    }
    vi known = vi_less(vi_all(-1), contact->triangle);
    vf u = contact->u, v = contact->v;
    found->triangle = contact->triangle & known;
    vf3 face, away = vf3_sub(tsl_rigid_point(&obstacle->back, contact->at),
                             tsl_obstacle_places(obstacle, found->triangle, u, v, &face));
    found->distance = vf3_length(away);
    // Close in, the line to the nearest point is mostly rounding.
    vi on_face = vf_above(u, 0) & vf_above(v, 0) & vf_below(u + v, 0.999999f);
    found->normal = tsl_rigid_vector(
        &obstacle->place, vf3_unit(vf3_select(on_face, face, away), vf3_all(v3(0, 1, 0))));
    return known & vf_above(vf3_dot(face, away), 0) & vf_above(found->distance, 1e-5f);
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
    find_doubts(strip, obstacle, touch, contact);
    for (size_t k = 0; k < strip->rows; k++, touch++, contact++) {
        if (!contact->doubted) continue;
        if (!contact->searched) contact->unsearched = *touch, contact->searched = true;
        tsl_contact_plane found;
        for (unsigned bits =
                 contact->doubted & ~vi_bits(plain_planes(obstacle, touch, contact, &found));
             bits; bits &= bits - 1) {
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
