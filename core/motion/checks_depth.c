// How deep hair is in a collider. A mesh is asked for exact distances, and not for those of the
// lattice that dense hair is laid by, so the check also finds that lattice's errors.
#include "motion/checks.h"

#include "base/threads.h"
#include "geometry/collider/placed.h"
#include "geometry/collider/survey.h"
#include "motion/lanes.h"

enum { BLOCK = 256, MOST_CROSSINGS = 4 };

// Shallower than SKIN is rounding: a root's neighbour that lies on the skin, say. A root is taken
// to be LIFT above the wall that it grows on.
static const float SKIN = 1e-6f, LIFT = 2e-4f;

typedef struct sounding {
    const tsl_strands *hair;
    tsl_placed placed;
    tsl_body body;
    bool beyond_root;
    float *depths;
} sounding;

static tsl_vec3 into_body(const sounding *job, tsl_vec3 point) {
    return quat_rotate(quat_inverse(job->placed.rotation), v3_sub(point, job->placed.position));
}

// How far a point is clear of the solids, up to `reach`; or less than 0 by how deep it is.
static float clearance(const tsl_body *body, tsl_vec3 point, float reach, float doubt) {
    tsl_sighting seen = tsl_body_nearest(body, TSL_SOLIDS, point, reach, doubt);
    if (seen.hit.triangle == TSL_NONE) return reach;
    seen = tsl_body_sign(body, point, seen, seen.normal);
    if (!seen.buried) return seen.hit.distance;
    const tsl_mesh *solids = body->parts[TSL_SOLIDS];
    return -v3_distance(point,
                        tsl_mesh_blend(solids, solids->positions, seen.hit.triangle, seen.hit.at));
}

// Hair that is in the open can have gone in by its next point only through a surface that is within
// an edge of that. One survey clears most of a vector of points so, and the rest are asked one by
// one.
TSL_INLINE float depth_in_solids(const sounding *job, size_t strand) {
    const tsl_strands *hair = job->hair;
    float clear = clearance(&job->body, into_body(job, tsl_root(hair, strand)), INFINITY, INFINITY),
          deepest = 0;
    float excused = job->beyond_root ? maxf(-clear, 0) : 0;
    for (size_t k = hair->offsets[strand] + 1, end = hair->offsets[strand + 1]; k < end;
         k += LANES) {
        vi at = tsl_lanes_from(k, end);
        vf3 points = tsl_vectors_at(hair->positions, at);
        vf step = vf3_length(vf3_sub(points, tsl_vectors_at(hair->positions, at - 1)));
        tsl_survey near;
        near.point = vquat_rotate(vquat_all(quat_inverse(job->placed.rotation)),
                                  vf3_sub(points, vf3_all(job->placed.position)));
        near.doubt = step + 2 * SKIN, near.loose = vi_all(0);
        near.reach = vf_keep(at == VI_LANE + (int32_t)k, near.doubt + 1e-4f);
        TSL_THIS_PATH(tsl_body_survey)(&job->body, TSL_SOLIDS, &near);
        for (int lane = 0; lane < (int)TSL_MIN(end - k, (size_t)LANES); lane++) {
            bool open = clear > -SKIN;
            if (open && near.triangle[lane] < 0)
                clear = near.reach[lane];
            else if (open &&
                     (near.outside[lane] || clear + near.distance[lane] > near.doubt[lane] + SKIN))
                clear = near.distance[lane];
            else
                clear = clearance(&job->body, vf3_lane(&near.point, lane),
                                  open ? near.reach[lane] : INFINITY, INFINITY);
            deepest = maxf(deepest, -clear);
        }
    }
    return deepest - excused;
}

// Whether an edge ends on the far side of the walls, given whether it starts there. Hair may come
// out of the wall that holds its roots.
static bool ends_through(const tsl_body *body, tsl_vec3 from, tsl_vec3 to, bool through) {
    const tsl_mesh *walls = body->parts[TSL_WALLS];
    tsl_vec3 way = v3_unit(v3_sub(to, from), v3(0, 1, 0));
    float left = v3_distance(from, to);
    for (int crossing = 0; crossing < MOST_CROSSINGS && left > 0; crossing++) {
        tsl_hit hit = tsl_mesh_cast(walls, from, way, left);
        if (hit.triangle == TSL_NONE) break;
        uint8_t role = body->shells->roles[hit.triangle];
        if (!(role & TSL_IS_SOLID))
            through = role & TSL_HAS_ROOTS ? v3_dot(tsl_mesh_cross(walls, hit.triangle), way) < 0
                                           : !through;
        from = v3_madd(from, way, hit.distance + 10 * SKIN), left -= hit.distance + 10 * SKIN;
    }
    return through;
}

// Hair that has gone through a wall is in the open again once it is past the rim.
static float depth_behind_walls(const sounding *job, size_t strand) {
    const tsl_strands *hair = job->hair;
    tsl_vec3 before =
        into_body(job, v3_madd(tsl_root(hair, strand), quat_z(hair->base[strand]), LIFT));
    float deepest = 0;
    bool through = false;
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 point = into_body(job, hair->positions[k]);
        through = ends_through(&job->body, before, point, through), before = point;
        if (!through) continue;
        tsl_hit hit = tsl_body_nearest(&job->body, TSL_WALLS, point, INFINITY, 0).hit;
        if (hit.triangle == TSL_NONE || job->body.shells->roles[hit.triangle] & TSL_IS_SOLID)
            continue;
        through = !tsl_mesh_on_rim(job->body.shells->parts[TSL_WALLS], hit.triangle, hit.at);
        if (through) deepest = maxf(deepest, hit.distance);
    }
    return deepest;
}

static float depth_in_convex(const sounding *job, size_t strand) {
    const tsl_strands *hair = job->hair;
    vf least = vf_all(0), root = least;
    if (job->beyond_root)
        root = tsl_convex_distances(&job->placed, vf3_all(tsl_root(hair, strand))).distance;
    for (size_t k = hair->offsets[strand] + 1, end = hair->offsets[strand + 1]; k < end;
         k += LANES) {
        vf3 points = tsl_vectors_at(hair->positions, tsl_lanes_from(k, end));
        least = vf_min(least, tsl_convex_distances(&job->placed, points).distance);
    }
    return minf(root[0], 0) - vf_least(least);
}

TSL_KERNEL_TASK(tsl_sound_block) {
    const sounding *job = user;
    for (size_t i = begin; i < end; i++) {
        float depth = !job->placed.shape->mesh      ? depth_in_convex(job, i)
                      : job->body.parts[TSL_SOLIDS] ? depth_in_solids(job, i)
                                                    : 0;
        if (job->body.parts[TSL_WALLS] && job->body.shells->has_sheets)
            depth = maxf(depth, depth_behind_walls(job, i));
        if (depth >= SKIN) job->depths[i] = maxf(job->depths[i], depth);
    }
}

tsl_status tsl_check_depths(tsl_context *context, const tsl_strands *hair,
                            const tsl_collider *collider, bool beyond_root, float *depths) {
    TSL_SCOPE(scope, context);
    sounding job = {hair, tsl_collider_place(collider, hair->origin), .beyond_root = beyond_root};
    job.depths = depths;
    if (collider->mesh)
        tsl_body_pose(scope, &job.body, tsl_shells_of(scope, collider, tsl_at_rest(hair)),
                      collider->mesh->positions);
    TSL_TRY(context->status);
    return tsl_parallel(context, hair->count, BLOCK, TSL_PICK_WIDE(tsl_sound_block), &job);
}
