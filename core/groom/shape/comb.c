// Hair flows away from the parting, and behind it away from the crown, where it also swirls.
#include "geometry/mesh/scalp.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { ANGLE, SWEEP, TURN, BEND, FLOW };

tsl_cranium tsl_cranium_of(const tsl_strands *hair) {
    if (hair->scalp)
        return (tsl_cranium){v3_add(hair->scalp->cranium.centre,
                                    d3_between(hair->origin, hair->scalp->mesh->pose.origin)),
                             hair->scalp->cranium.radius};
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < hair->count; i++) box = box_add(box, tsl_root(hair, i));
    return tsl_cranium_in(box);
}

typedef struct combing {
    const tsl_comb_options *options;
    tsl_cranium cranium;
    tsl_parting parting; // with its side even when the hair is not parted
    const uint32_t *sides;
} combing;

TSL_INLINE vf3 turned(vf3 flow, vf3 normal, vf degrees) {
    return vf3_madd(vf3_scale(flow, vf_cos_turns(degrees / 360)), vf3_cross(normal, flow),
                    vf_sin_turns(degrees / 360));
}

TSL_INLINE vf3 find_flow(const combing *job, const tsl_tile *tile, vf3 normal, vf3 fallback) {
    vf3 radial = vf3_unit(vf3_sub(tile->p[0], vf3_all(job->cranium.centre)), normal);
    vf3 from_crown = vf3_sub(
        radial, vf3_all(v3_unit(v3_sub(job->parting.crown, job->cranium.centre), v3(0, 1, 0))));
    vf3 flow = vf3_unit(vf3_reject(from_crown, normal), fallback), ahead = vf3_all(v3(0, 0, 1));
    vf sign =
        vf_select(vf_below(vf3_dot(radial, vf3_all(job->parting.side)), 0), vf_all(-1), vf_all(1));
    vf whorl = job->options->whorl *
               vf_exp(vf3_length(from_crown) * (-1 / maxf(job->options->whorl_size, 1e-6f)));
    if (job->options->parted) {
        vi sides = (vi)tsl_tile_indices(tile, job->sides), parted = vi_less(vi_all(0), sides);
        sign = vf_select(parted, vf_from(2 * (TSL_RIGHT_OF_PARTING - sides) - 1), sign);
        // Straight out from the parting on top, and downwards at the sides.
        vf3 away = vf3_madd(vf3_scale(vf3_all(job->parting.side), sign), vf3_all(v3(0, -1, 0)),
                            1.5f * vf_abs(vf3_dot(radial, vf3_all(job->parting.side))));
        away = vf3_unit(vf3_reject(away, normal), flow);
        vf forward = vf3_dot(from_crown, vf3_all(job->parting.forward));
        flow = vf3_unit(vf3_lerp(flow, away, vf_smoothstep(forward / 0.12f)), away);
        whorl *= vf_smoothstep(0.6f - forward / 0.1f);
    }
    // Hair behind the crown already runs back.
    vf frontness = (0.4f + 0.6f * vf_smoothstep(vf3_dot(radial, ahead) * 1.2f + 0.35f)) *
                   vf_smoothstep(1 + vf3_dot(from_crown, vf3_all(job->parting.forward)) / 0.3f);
    if (!job->options->parted) frontness *= vf_smoothstep(4 * vf_abs(radial.x));
    return turned(flow, normal, sign * frontness * tsl_row(tile->in[SWEEP], 0) + whorl);
}

TSL_KERNEL(tsl_comb_tile, tsl_tile *tile, const void *user) {
    const combing *job = user;
    vquat base = tsl_tile_frames(tile, tile->hair->base);
    vf3 normal = vquat_z(base), flow = vf3_all(job->options->direction);
    vf strength = vf_all(1);
    if (v3_dot(job->options->direction, job->options->direction) > 0) {
        // Where the scalp faces along the direction, there is no way to lean, and hair stands up.
        flow = vf3_reject(flow, normal);
        strength = vf_smoothstep(vf3_length(flow) * 5);
        flow = vf3_unit(flow, vquat_x(base));
    } else {
        flow = find_flow(job, tile, normal, vquat_x(base));
    }
    if (job->options->flow) {
        vf3 given = {tsl_row(tile->in[FLOW], 0), tsl_row(tile->in[FLOW + 1], 0),
                     tsl_row(tile->in[FLOW + 2], 0)};
        vf share = vf_at_most(vf3_length(given), 1);
        given = vf3_unit(vf3_reject(given, normal), flow);
        flow = vf3_unit(vf3_lerp(flow, given, share), given);
        strength = vf_lerp(strength, vf_all(1), share);
    }
    vf length = vf_at_least(tile->arc[tile->rows - 1], 1e-20f);
    for (size_t k = 1; k < tile->rows; k++) {
        vf along = (tile->arc[k - 1] + tile->arc[k]) / (2 * length);
        vf lean = (90 - tsl_row(tile->in[ANGLE], k) + along * tsl_row(tile->in[BEND], k)) *
                  strength / 360;
        vf3 heading =
            vf3_madd(vf3_scale(normal, vf_cos_turns(lean)),
                     turned(flow, normal, tsl_row(tile->in[TURN], k)), vf_sin_turns(lean));
        tile->p[k] = vf3_madd(tile->p[k - 1], heading, tile->arc[k] - tile->arc[k - 1]);
    }
}

tsl_status tsl_comb(tsl_context *context, const tsl_strands *hair, const tsl_comb_options *options,
                    tsl_strands **out) {
    TSL_SCOPE(scope, context);
    combing job = {options, tsl_cranium_of(hair)};
    tsl_quat roll = tsl_quat_about(v3(0, 0, 1), -radiansf(options->parting));
    tsl_quat back = tsl_quat_about(v3(1, 0, 0), -radiansf(options->crown));
    tsl_vec3 front = quat_rotate(roll, v3(0, 0.8f, 0.6f));
    tsl_vec3 crown =
        quat_rotate(tsl_quat_about(v3(0, 0, 1), -radiansf(options->whorl_side)), quat_y(back));
    tsl_vec3 side = v3_unit(v3_cross(crown, front), v3(1, 0, 0));
    job.parting = (tsl_parting){v3_madd(job.cranium.centre, crown, job.cranium.radius), side,
                                v3_cross(side, crown), options->roughness};
    tsl_strands *combed = tsl_strands_edit(scope, hair);
    uint32_t *sides = options->parted ? TSL_NEW(scope, uint32_t, hair->count) : NULL;
    TSL_TRY(context->status);
    if (sides) {
        const uint32_t *own = tsl_attribute_data(hair, "region", TSL_PER_STRAND, 1);
        uint32_t *regions =
            tsl_attribute_add(scope, combed, "region", TSL_PER_STRAND, TSL_INDEX, 1);
        for (size_t i = 0; regions && i < hair->count; i++) {
            sides[i] = tsl_parting_region(&job.parting, tsl_root(hair, i), hair->ids[i]);
            regions[i] = own && own[i] && own[i] < TSL_LEFT_OF_PARTING ? own[i] : sides[i];
        }
        combed->parting = job.parting;
    }
    job.sides = sides;
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_comb_tile),
                          &job,
                          {{"angle", options->angle},
                           {"sweep", options->sweep},
                           {"turn", options->turn},
                           {"bend", options->bend}},
                          options->mask,
                          .keeps_length = true};
    for (int axis = 0; options->flow && axis < 3; axis++) {
        if (!options->flow[axis]) return tsl_fail(context, TSL_INVALID, "'flow' needs x, y and z");
        pass.in[FLOW + axis] = (struct tsl_tile_input){"flow", options->flow[axis]};
    }
    tsl_tile_run(context, hair, &pass, combed->positions);
    return TSL_PUBLISH(context, out, combed);
}
