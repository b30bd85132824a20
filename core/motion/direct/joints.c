#include "motion/direct/joints.h"

#include "geometry/strands/frames.h"
#include "motion/direct/blend.h"
#include "motion/direct/carry.h"

// A joint's own motion, relative to the hair's origin at rest.
typedef struct hinge {
    tsl_vec3 pivot, shift;
    tsl_quat turn;
} hinge;

typedef struct chain {
    size_t count;
    hinge hinges[TSL_MAX_CHAIN];
    float softness;
    float *twist;
} chain;

// Metres from the root to where a strand passes nearest to a point; more than its length if it
// ends before it gets there.
TSL_INLINE vf arc_nearest(const tsl_tile *tile, const tsl_deform_rows *carriage, tsl_vec3 point) {
    vf least = vf_all(INFINITY), arc = vf_all(0);
    for (size_t k = 0; k < tile->rows; k++) {
        vf3 gap = vf3_sub(vf3_all(point), tile->p[k]);
        vf ahead = vf_at_least(vf3_dot(gap, carriage->tangents[k]), 0);
        vf along = vf_min(ahead, carriage->lengths[k]);
        gap = vf3_msub(gap, carriage->tangents[k], along);
        vi nearer = vf_less(vf3_dot(gap, gap), least);
        vi is_last = vi_less(tile->last, vi_all((int32_t)k + 2));
        arc = vf_select(nearer, tile->arc[k] + vf_select(is_last, ahead, along), arc);
        least = vf_min(least, vf3_dot(gap, gap));
    }
    return arc;
}

TSL_KERNEL(tsl_joints_tile, tsl_tile *tile, const void *user) {
    const chain *job = user;
    tsl_deform_rows carriage = tsl_deform_rows_in(tile);
    vf arcs[TSL_MAX_CHAIN];
    for (size_t j = 0; j < job->count; j++)
        arcs[j] =
            vf_max(arc_nearest(tile, &carriage, job->hinges[j].pivot), j ? arcs[j - 1] : vf_all(0));
    for (size_t k = 0; k < tile->rows; k++) {
        vf3 point = tile->p[k];
        vquat turn = vquat_all(TSL_IDENTITY);
        for (size_t j = job->count; j-- > 0;) {
            const hinge *joint = &job->hinges[j];
            vf half = vf_at_most(arcs[j], job->softness / 2);
            vf share = vf_smoothstep((tile->arc[k] - arcs[j] + half) / (2 * half + 1e-9f));
            vquat own = vquat_nlerp(vquat_all(TSL_IDENTITY), vquat_all(joint->turn), share);
            point = vf3_add(vf3_madd(vf3_all(joint->pivot), vf3_all(joint->shift), share),
                            vquat_rotate(own, vf3_sub(point, vf3_all(joint->pivot))));
            turn = vquat_mul(own, turn);
        }
        carriage.targets[k] = point, carriage.turns[k] = turn;
        carriage.axes[k] = vquat_rotate(turn, carriage.tangents[k ? k - 1 : 0]);
    }
    tsl_carry(tile, carriage, vi_all(-1), true, job->twist);
}

static tsl_affine affine_of(const tsl_move_options *move) {
    tsl_affine map =
        tsl_affine_from_pose((tsl_pose){.rotation = tsl_quat_from_degrees(move->rotate)});
    tsl_dvec3 turned = tsl_affine_point(&map, move->pivot);
    map.m[0][3] = move->pivot.x + move->translate.x - turned.x;
    map.m[1][3] = move->pivot.y + move->translate.y - turned.y;
    map.m[2][3] = move->pivot.z + move->translate.z - turned.z;
    return map;
}

// Fills in the hinges, and returns the motion of a joint that carries the strands.
static tsl_affine link_chain(chain *job, const tsl_pose_options *options, size_t count,
                             tsl_dvec3 origin) {
    tsl_affine above = TSL_AFFINE_IDENTITY, carrier = above;
    tsl_quat turned = TSL_IDENTITY;
    for (const tsl_joint_link *link = options->joints; link < options->joints + count; link++) {
        tsl_affine own = affine_of(&link->move), undo = tsl_affine_inverse(&above);
        tsl_quat turn = tsl_quat_from_degrees(link->move.rotate);
        if (link->absolute) {
            own = tsl_affine_mul(&undo, &own);
            turn = quat_nlerp(TSL_IDENTITY, quat_mul(quat_inverse(turned), turn), 1);
        }
        above = tsl_affine_mul(&above, &own), turned = quat_mul(turned, turn);
        if (options->carries && link == options->joints)
            carrier = above;
        else
            job->hinges[job->count++] = (hinge){
                d3_between(origin, link->move.pivot),
                d3_between(link->move.pivot, tsl_affine_point(&own, link->move.pivot)), turn};
    }
    return carrier;
}

tsl_status tsl_pose_by_joints(tsl_context *context, const tsl_strands *hair,
                              const tsl_pose_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    size_t count = tsl_block_size(options->joints) / sizeof(tsl_joint_link);
    if (count > TSL_MAX_CHAIN)
        return tsl_fail(context, TSL_INVALID, "a chain has at most %d joints", TSL_MAX_CHAIN);
    const tsl_strands *rest = tsl_at_rest(hair);
    chain job = {.softness = options->softness, .twist = TSL_NEW(scope, float, hair->point_count)};
    tsl_affine carrier = link_chain(&job, options, count, rest->origin);
    tsl_strands *bent = tsl_strands_edit(scope, rest), *carried = NULL;
    TSL_TRY(context->status);
    tsl_frames_set(bent, job.twist);
    TSL_SET(bent->rest, rest);
    tsl_tile_pass pass = {TSL_PICK(tsl_joints_tile), &job, .spare = TSL_DEFORM_ROWS};
    TSL_TRY(tsl_tile_run(context, rest, &pass, bent->positions));
    if (options->carries && !options->attached) {
        TSL_TRY(tsl_strands_transform(context, bent, &carrier, &carried));
        if (!(bent = tsl_hold(scope, carried))) return context->status;
    }
    tsl_blend_options blend = {options->mask, TSL_BLEND_ROTATIONAL,
                               options->attached ? TSL_ON_ROOTS : TSL_IN_WORLD, "the pose"};
    return tsl_blend(context, hair, bent, &blend, out);
}
