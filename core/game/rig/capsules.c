// Capsules only matter where hair can touch them. Under each joint lies the largest ball that fits
// in the body there (Ma, Bae and Choi 2012), and pairs of those balls make the capsules that best
// give each joint its true distance from the skin.
#include "game/rig/rigging.h"
#include "geometry/mesh/surface.h"

enum { MOST_BALLS = 48 };

typedef struct ball {
    tsl_vec3 joint, skin, centre;
    float clearance, radius;
    float reached; // the joint's distance from the capsules so far
} ball;

float tsl_capsule_distance(const tsl_capsule *capsule, tsl_vec3 point, tsl_vec3 *outward) {
    tsl_vec3 axis = v3_sub(capsule->to, capsule->from), gap = v3_sub(point, capsule->from);
    gap = v3_madd(gap, axis, -clampf(v3_dot(gap, axis) / maxf(v3_dot(axis, axis), 1e-12f), 0, 1));
    if (outward) *outward = v3_unit(gap, v3(0, 1, 0));
    return v3_length(gap) - capsule->radius;
}

static float depth_in(const tsl_cards *cards, tsl_vec3 point) {
    point = v3_add(point, d3_between(cards->body->pose.origin, cards->origin));
    return -tsl_mesh_nearest(cards->body, point, INFINITY).distance;
}

static ball ball_under(const tsl_cards *cards, const tsl_vec3 *normals, tsl_vec3 joint) {
    const tsl_mesh *body = cards->body;
    tsl_vec3 shift = d3_between(body->pose.origin, cards->origin);
    tsl_hit hit = tsl_mesh_nearest(body, v3_add(joint, shift), INFINITY);
    tsl_vec3 normal = v3_unit(tsl_mesh_blend(body, normals, hit.triangle, hit.at), v3(0, 1, 0));
    ball own = {joint, v3_sub(tsl_mesh_blend(body, body->positions, hit.triangle, hit.at), shift),
                .clearance = maxf(hit.distance, 0), .radius = cards->cranium.radius};
    own.reached = own.clearance + cards->cranium.radius;
    for (int step = 0; step < 16; step++, own.radius *= 0.88f) {
        own.centre = v3_madd(own.skin, normal, -own.radius);
        if (depth_in(cards, own.centre) > 0.88f * own.radius) break;
    }
    return own;
}

// As thick as its thinner ball, but holding no joint.
static tsl_capsule between(const tsl_chains *chains, const ball *a, const ball *b) {
    tsl_capsule own = {a->centre, b->centre, minf(a->radius, b->radius),
                       v3_lerp(a->skin, b->skin, 0.5f)};
    for (const tsl_bone_chain *it = chains->list; it < chains->list + chains->count; it++)
        for (size_t k = 1; k < it->joints; k++)
            own.radius += minf(tsl_capsule_distance(&own, chains->points[it->first + k], NULL), 0);
    return own;
}

void tsl_fit_capsules(tsl_context *context, tsl_cards *cards, size_t most_count) {
    tsl_chains *chains = &cards->chains;
    chains->capsule_count = chains->given_capsules;
    if (!chains->count || !cards->body || tsl_mesh_index(context, cards->body)) return;
    const tsl_vec3 *normals = tsl_mesh_normals(context, cards->body);
    if (!normals) return;
    ball balls[MOST_BALLS];
    size_t moving = chains->joints - chains->count, count = TSL_MIN(moving, MOST_BALLS);
    for (size_t i = 0, chain = 0; i < count; i++) {
        size_t joint = i * moving / count + 1; // but for the first of each chain, which stays still
        while (joint + chain >= (size_t)chains->list[chain].first + chains->list[chain].joints)
            chain++;
        balls[i] = ball_under(cards, normals, chains->points[joint + chain]);
    }
    for (; chains->capsule_count < chains->given_capsules + most_count; chains->capsule_count++) {
        tsl_capsule *best = &chains->capsules[chains->capsule_count];
        float most = 0.03f * cards->cranium.radius;
        bool found = false;
        for (const ball *a = balls; a < balls + count; a++)
            for (const ball *b = a; b < balls + count; b++) {
                tsl_capsule own = between(chains, a, b);
                float gain = 0;
                for (const ball *c = balls; c < balls + count; c++) {
                    float distance = tsl_capsule_distance(&own, c->joint, NULL);
                    gain += distance < c->reached
                                ? c->reached - c->clearance - fabsf(distance - c->clearance)
                                : 0;
                }
                if (gain > most && own.radius > 0.01f * cards->cranium.radius &&
                    depth_in(cards, v3_lerp(own.from, own.to, 0.5f)) > 0.8f * own.radius)
                    most = gain, *best = own, found = true;
            }
        if (!found) break;
        for (ball *c = balls; c < balls + count; c++)
            c->reached =
                clampf(tsl_capsule_distance(best, c->joint, NULL), c->clearance, c->reached);
    }
}

tsl_status tsl_cards_capsules(tsl_context *context, const tsl_cards *cards, const double *given,
                              size_t fitted, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    tsl_cards *copy = tsl_clone_value(scope, cards);
    TSL_TRY(context->status);
    copy->chains.given_capsules = tsl_block_size(given) / sizeof(double[7]);
    for (size_t i = 0; i < copy->chains.given_capsules; i++, given += 7) {
        tsl_vec3 from = d3_between(cards->origin, (tsl_dvec3){given[0], given[1], given[2]}),
                 to = d3_between(cards->origin, (tsl_dvec3){given[3], given[4], given[5]});
        copy->chains.capsules[i] =
            (tsl_capsule){from, to, (float)given[6], v3_lerp(from, to, 0.5f)};
    }
    tsl_fit_capsules(context, copy, fitted);
    return TSL_PUBLISH(context, out, copy);
}
