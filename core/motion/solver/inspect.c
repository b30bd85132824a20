// What a state can tell an artist: links and their groups, speed, energy, wind and support.
#include "motion/solver/state.h"

static uint32_t group_of(uint32_t *parents, uint32_t strand) {
    while (parents[strand] != strand) strand = parents[strand] = parents[parents[strand]];
    return strand;
}

// Near the roots every strand touches its neighbours, so only links further out make groups.
static void find_groups(const tsl_rods *rods, const tsl_state *state, tsl_state_report *report,
                        uint32_t *groups) {
    for (uint32_t i = 0; i < rods->hair->count; i++) groups[i] = i;
    for (const tsl_batch *batch = rods->batches; batch < rods->batches + rods->batch_count; batch++)
        for (size_t i = 0; i < batch->rows * state->link_slots * LANES; i++) {
            const tsl_hair_contact *link = tsl_hair_contacts(state, batch->first) + i / LANES;
            size_t lane = i % LANES, k = i / LANES / state->link_slots;
            if (!link->partner[lane] || link->rest[lane] < 0) continue;
            report->links++;
            if (2 * k <= (size_t)batch->last[lane]) continue;
            uint32_t a = group_of(groups, batch->strand[lane]),
                     b = group_of(groups, rods->strand_of[link->partner[lane]]);
            groups[TSL_MAX(a, b)] = TSL_MIN(a, b);
        }
    report->links /= 2;
    for (uint32_t i = 0; i < rods->hair->count; i++) groups[i] = group_of(groups, i);
    for (uint32_t i = 0; i < rods->hair->count; i++)
        groups[i] = groups[i] == i ? (uint32_t)++report->groups : groups[groups[i]];
}

static vf row_energy(const tsl_node *node, const tsl_material_row *material,
                     const tsl_rest_shape_row *rest_shape, size_t k, vf3 gravity, vf3 origin) {
    vf3 strain = tsl_joint_strain(node[-1].frame, rest_shape[k].joint, node->frame);
    vf3 tangent = vquat_z(node->frame);
    vf twist = vf3_dot(strain, k == 1 ? tangent : tsl_joint_axis(vquat_z(node[-1].frame), tangent));
    vf doubled = material->mass * vf3_dot(node->velocity, node->velocity) +
                 rest_shape->preload * (material->bend * vf3_dot(strain, strain) +
                                        (material->twist - material->bend) * twist * twist) +
                 material->stretch * node->extension * node->extension;
    return 0.5f * doubled - material->weight * vf3_dot(gravity, vf3_add(node->position, origin));
}

tsl_status tsl_state_inspect(tsl_context *context, const tsl_rest_shape *rest_shape,
                             const tsl_state *state, const tsl_step_inputs *inputs,
                             tsl_state_report *report, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_rods *rods = rest_shape->rods;
    tsl_strands *hair = tsl_clone_value(scope, rods->hair);
    float *exposure = tsl_attribute_add(scope, hair, "exposure", TSL_PER_POINT, TSL_SCALAR, 1);
    uint32_t *groups = tsl_attribute_add(scope, hair, "linked_group", TSL_PER_STRAND, TSL_INDEX, 1);
    float *supported = tsl_attribute_add(scope, hair, "supported", TSL_PER_STRAND, TSL_SCALAR, 1);
    float *stiffened = tsl_attribute_add(scope, hair, "stiffened", TSL_PER_STRAND, TSL_SCALAR, 1);
    TSL_TRY(context->status);
    *report = (tsl_state_report){0};
    find_groups(rods, state, report, groups);
    for (size_t i = 0; i < hair->count; i++) supported[i] = rest_shape->supported[i];
    for (const tsl_batch *batch = rods->batches; batch < rods->batches + rods->batch_count; batch++)
        for (uint32_t lane = 0; lane < batch->lanes; lane++)
            stiffened[batch->strand[lane]] = rest_shape->rows[batch->first].preload[lane] - 1;
    for (size_t i = 0; i < hair->point_count; i++) exposure[i] = 1;

    vf3 origin = vf3_all(d3_between((tsl_dvec3){0}, state->origin));
    double mass = 1e-30;
    for (const tsl_batch *batch = rods->batches; batch < rods->batches + rods->batch_count; batch++)
        for (size_t k = 1, row = batch->first + 1; k < batch->rows; k++, row++) {
            const tsl_node *node = &tsl_nodes(state)[row];
            const tsl_material_row *material = &inputs->material->rows[row];
            vi live = vf_above(rods->rows[row].length, 0);
            vf energy = row_energy(node, material, &rest_shape->rows[batch->first], k,
                                   vf3_all(inputs->gravity), origin);
            report->energy += vf_sum(vf_keep(live, energy));
            report->exposure += vf_sum(material->mass * node->share);
            report->speed =
                fmax(report->speed, -vf_least(-vf_keep(live, vf3_length(node->velocity))));
            mass += vf_sum(material->mass);
            for (int lane = 0; lane < LANES; lane++)
                if (live[lane]) exposure[rods->rows[row].point[lane]] = node->share[lane];
        }
    report->energy /= mass * TSL_GRAVITY;
    report->exposure /= mass;
    return TSL_PUBLISH(context, out, hair);
}
