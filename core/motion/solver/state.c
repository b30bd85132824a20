// Starting a state, afresh or from another, and carrying one through a teleport.
#include "motion/collision/collide.h"

typedef struct starting {
    const tsl_rods *rods;
    const tsl_step_inputs *inputs;
    tsl_state *state;
    const tsl_obstacle *obstacle;
    size_t collider;
} starting;

static vf3 points_in(const tsl_strands *hair, vi point, tsl_dvec3 origin) {
    return vf3_add(tsl_vectors_at(hair->positions, point),
                   vf3_all(d3_between(origin, hair->origin)));
}

// Each frame goes with the root, and then the least way onto its edge as the hair now has it.
static void lay_batch(const starting *job, const tsl_batch *batch) {
    const tsl_strands *hair = job->inputs->hair, *target = job->inputs->target;
    const tsl_groom_row *groom = job->rods->rows + batch->first;
    tsl_node *nodes = tsl_nodes(job->state) + batch->first;
    vquat turn =
        vquat_mul(vquat_unit(tsl_bases_of(hair, batch->strand)), vquat_inverse(groom->frame));
    vf3 before = points_in(hair, groom->point, job->state->origin), position = before;
    for (size_t k = 0; k < batch->rows; k++) {
        vf3 point = points_in(hair, groom[k].point, job->state->origin),
            edge = vf3_sub(point, before);
        vquat frame = vquat_unit(vquat_mul(turn, groom[k].frame));
        for (int lane = 0; lane < LANES; lane++) {
            tsl_quat q = vquat_lane(&frame, lane);
            tsl_vec3 z = quat_z(q), now = v3_unit(vf3_lane(&edge, lane), z);
            // Rounding in the points is no reason to disturb a groom that has only been carried.
            if (v3_distance(z, now) * groom[k].length[lane] > 2e-6f)
                vquat_set(&frame, lane, quat_unit(quat_mul(quat_between(z, now), q)));
        }
        turn = vquat_mul(frame, vquat_inverse(groom[k].frame));
        // A curl may start open or closed, as when the hair has first been cleared of the body.
        vf give = job->inputs->material->rows[batch->first + k].give;
        vf extension = vf_min(
            vf_max(vf3_length(edge) - groom[k].length, -0.95f * TSL_CLOSING * give), 0.95f * give);
        position = vf3_madd(position, vquat_z(frame), groom[k].length + extension);
        nodes[k] = (tsl_node){position,
                              .frame = frame,
                              .last_frame = frame,
                              .goal = target ? points_in(target, groom[k].point, job->state->origin)
                                             : point,
                              .extension = extension,
                              .last_extension = extension,
                              .share = vf_all(1)};
        before = point;
    }
}

static void lay_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const starting *job = user;
    for (size_t b = begin; b < end; b++) lay_batch(job, &job->rods->batches[b]);
}

static void touch_block(tsl_context *context, void *user, size_t begin, size_t end) {
    const starting *job = user;
    for (const tsl_batch *batch = job->rods->batches + begin; batch < job->rods->batches + end;
         batch++) {
        TSL_PICK(tsl_body_contacts_start)
        (job->obstacle, batch->rows, job->rods->rows + batch->first,
         job->inputs->material->rows + batch->first, tsl_nodes(job->state) + batch->first,
         tsl_body_contacts(job->state, job->collider) + batch->first);
    }
}

static tsl_status start_touches(tsl_context *context, starting job) {
    TSL_SCOPE(scope, context);
    for (; job.collider < job.state->collider_count && !context->status; job.collider++) {
        tsl_obstacle obstacle = {0};
        tsl_obstacle_place(scope, &obstacle, job.inputs->colliders[job.collider],
                           job.state->origin);
        job.obstacle = &obstacle;
        tsl_parallel(context, job.rods->batch_count, 8, touch_block, &job);
    }
    return context->status;
}

// Puts the hair at rest in the shape of the inputs' hair, with no history.
static tsl_status begin(tsl_context *context, const tsl_rods *rods, const tsl_step_inputs *inputs,
                        tsl_state *state) {
    starting job = {rods, inputs, state};
    state->origin = tsl_lead_root(rods, inputs->hair);
    state->base = tsl_lead_base(rods, inputs->hair);
    TSL_TRY(tsl_parallel(context, rods->batch_count, 16, lay_block, &job));
    return start_touches(context, job);
}

tsl_quat tsl_state_carry(const tsl_rods *rods, const tsl_strands *before, const tsl_strands *after,
                         tsl_state *state) {
    tsl_quat jump =
        quat_unit(quat_mul(tsl_lead_base(rods, after),
                           quat_inverse(before ? tsl_lead_base(rods, before) : state->base)));
    tsl_vec3 lag = before ? d3_between(tsl_lead_root(rods, before), state->origin) : v3(0, 0, 0);
    tsl_dvec3 origin = d3_offset(tsl_lead_root(rods, after), quat_rotate(jump, lag));
    for (const tsl_batch *batch = rods->batches; batch < rods->batches + rods->batch_count;
         batch++) {
        tsl_node *nodes = tsl_nodes(state) + batch->first;
        vi root = rods->rows[batch->first].point;
        vf3 from = before ? points_in(before, root, state->origin) : nodes->position,
            to = points_in(after, root, origin);
        vquat turn = vquat_unit(
            vquat_mul(tsl_bases_of(after, batch->strand),
                      vquat_inverse(before ? tsl_bases_of(before, batch->strand) : nodes->frame)));
        for (tsl_node *node = nodes; node < nodes + batch->rows; node++) {
            node->position = vf3_add(to, vquat_rotate(turn, vf3_sub(node->position, from)));
            node->goal = vf3_add(to, vquat_rotate(turn, vf3_sub(node->goal, from)));
            node->moved = vquat_rotate(turn, node->moved);
            node->velocity = vquat_rotate(turn, node->velocity);
            node->last_velocity = vquat_rotate(turn, node->last_velocity);
            node->frame = vquat_mul(turn, node->frame);
            node->last_frame = vquat_mul(turn, node->last_frame);
        }
        tsl_hair_contact *links = tsl_hair_contacts(state, batch->first);
        for (size_t i = 0; i < batch->rows * state->link_slots; i++)
            links[i].shear = vquat_rotate(turn, links[i].shear);
    }
    state->origin = origin;
    state->shift = quat_rotate(jump, state->shift);
    state->base = quat_mul(jump, state->base);
    return jump;
}

static tsl_digest digest_shapes(const tsl_collider *const *shapes) {
    tsl_digest digest = {0};
    for (size_t i = 0; shapes && shapes[i]; i++) {
        tsl_digest own = shapes[i]->rest ? shapes[i]->rest->topology->digest
                                         : (tsl_digest){0, (uint64_t)shapes[i]->kind};
        tsl_digest_add(&digest, &own, sizeof own);
    }
    return digest;
}

static bool facet_fits(const tsl_contact_plane *facet, const tsl_collider *shape) {
    for (int lane = 0; lane < LANES; lane++)
        if ((uint32_t)facet->triangle[lane] >= tsl_collider_triangles(shape)) return false;
    return true;
}

// Whether the state's planes name triangles that the colliders have; it may come from a file.
static bool touches_fit(const tsl_state *state, const tsl_step_inputs *inputs) {
    for (size_t i = 0; i < state->collider_count; i++) {
        const tsl_collider *shape = inputs->colliders[i];
        for (size_t row = 0; shape->mesh && row < state->row_count; row++) {
            const tsl_body_contact *touch = &tsl_body_contacts(state, i)[row];
            if (!facet_fits(&touch->facet, shape) ||
                (vi_bits(touch->walled) &&
                 !facet_fits(&tsl_extra_planes(state, i)[row].wall, shape)))
                return false;
        }
    }
    return true;
}

static void copy_touches(const tsl_state *from, tsl_state *to) {
    const tsl_extra_plane *extra = tsl_extra_planes(from, 0);
    tsl_extra_plane *copy = tsl_extra_planes(to, 0);
    for (size_t i = 0; i < from->collider_count * from->row_count; i++) {
        const tsl_body_contact *touch = &tsl_body_contacts(from, 0)[i];
        tsl_body_contacts(to, 0)[i] = *touch;
        if (vi_bits(touch->walled)) copy[i].wall = extra[i].wall;
        if (!vi_bits(touch->edged)) continue;
        copy[i].edge = extra[i].edge;
        copy[i].along = extra[i].along, copy[i].edge_clearance = extra[i].edge_clearance;
    }
}

void tsl_state_copy(const tsl_state *from, tsl_state *to) {
    memcpy(to, from, (size_t)((const char *)tsl_body_contacts(from, 0) - (const char *)from));
    copy_touches(from, to);
    memcpy(tsl_grips(to, 0), tsl_grips(from, 0),
           from->row_count * from->grab_count * sizeof(tsl_grip) +
               from->body_points * sizeof(tsl_vec3));
}

void tsl_state_keep_body(const tsl_mesh *body, tsl_state *state) {
    if (!body || body->topology->vertex_count != state->body_points) return;
    tsl_vec3 shift = d3_between(state->origin, body->pose.origin);
    for (size_t i = 0; i < state->body_points; i++)
        tsl_body_points(state)[i] =
            v3_add(quat_rotate(body->pose.rotation, body->positions[i]), shift);
}

// The links of Tousle 1.0 included bonds, with a negative age, and those do not fit.
static bool links_fit(const tsl_rods *rods, const tsl_state *state) {
    for (size_t at = 0; at < state->row_count * state->link_slots * LANES; at++) {
        const tsl_hair_contact *link = tsl_hair_contacts(state, 0) + at / LANES;
        uint32_t partner = (uint32_t)link->partner[at % LANES];
        if (partner && (link->age[at % LANES] < 0 || partner >= state->row_count * LANES ||
                        rods->strand_of[partner] == TSL_NONE))
            return false;
    }
    return true;
}

// Takes out the motion that the hair shares with its roots. The next step gives it that of the new
// roots, so that a cut from a sprint to a standstill does not throw it.
static void stop_roots(const tsl_rods *rods, float dt, tsl_state *state) {
    for (const tsl_batch *batch = rods->batches; batch < rods->batches + rods->batch_count;
         batch++) {
        tsl_node *nodes = tsl_nodes(state) + batch->first, root = *nodes;
        vquat turn = vquat_mul(root.frame, vquat_inverse(root.last_frame));
        for (tsl_node *node = nodes; node < nodes + batch->rows; node++) {
            vf3 arm = vf3_sub(node->position, root.position);
            vf3 moved = vf3_add(root.moved, vf3_sub(arm, vquat_rotate(vquat_inverse(turn), arm)));
            vf3 velocity = node > nodes ? vf3_times(moved, 1 / dt) : node->velocity;
            node->moved = vf3_sub(node->moved, moved);
            node->velocity = vf3_sub(node->velocity, velocity);
            node->last_velocity = vf3_sub(node->last_velocity, velocity);
            node->last_frame = vquat_mul(turn, node->last_frame);
        }
    }
    state->shift = v3(0, 0, 0), state->moving = 0;
}

static void take_motion(const tsl_state *from, tsl_state *state) {
    for (size_t row = 0; row < state->row_count; row++) {
        const tsl_node *old = &tsl_nodes(from)[row];
        tsl_node *node = &tsl_nodes(state)[row];
        node->moved = old->moved, node->velocity = node->last_velocity = old->velocity;
        node->last_frame = node->frame, node->roughness = vf_all(1);
    }
}

// Whether the roots or the body are elsewhere than the state left them.
static bool is_reposed(const starting *job, const tsl_state *from) {
    tsl_dvec3 origin = tsl_lead_root(job->rods, job->inputs->hair);
    tsl_quat base = tsl_lead_base(job->rods, job->inputs->hair);
    size_t points = from->body_points == job->state->body_points ? from->body_points : 0;
    return job->inputs->preroll > 0 || memcmp(&origin, &from->origin, sizeof origin) ||
           memcmp(&base, &from->base, sizeof base) ||
           memcmp(tsl_body_points(from), tsl_body_points(job->state), points * sizeof(tsl_vec3));
}

// Where nothing has changed this copies every byte, so that a resumed run equals an unbroken one.
static tsl_status resume(tsl_context *context, starting job, const tsl_state *from) {
    tsl_state *state = job.state;
    if (!tsl_digest_equal(from->layout, state->layout) || from->row_count != state->row_count)
        return tsl_fail(context, TSL_INVALID,
                        "'from' is a state of other hair; continue with the guides that made it");
    size_t rows = state->row_count;
    state->steps = from->steps, state->calm = from->calm, state->moving = from->moving;
    state->origin = from->origin, state->shift = from->shift, state->base = from->base;
    memcpy(tsl_nodes(state), tsl_nodes(from), rows * sizeof(tsl_node));
    tsl_state_keep_body(job.inputs->body, state);
    bool moved = is_reposed(&job, from);
    if (moved && state->moving) stop_roots(job.rods, (float)from->timing.step, state);
    float pace = (float)(state->timing.step / from->timing.step);
    for (tsl_node *node = tsl_nodes(state); pace != 1 && node < tsl_nodes(state) + rows; node++) {
        node->moved = vf3_times(node->moved, pace);
        node->last_velocity = node->velocity, node->last_frame = node->frame;
    }
    state->shift = v3_scale(state->shift, pace);
    if (from->link_slots == state->link_slots && links_fit(job.rods, from))
        memcpy(tsl_hair_contacts(state, 0), tsl_hair_contacts(from, 0),
               rows * state->link_slots * sizeof(tsl_hair_contact));

    if (moved) tsl_state_carry(job.rods, NULL, job.inputs->hair, state), state->calm = 0;
    if (!moved && from->grab_count == state->grab_count)
        memcpy(tsl_grips(state, 0), tsl_grips(from, 0),
               rows * state->grab_count * sizeof(tsl_grip));
    bool alike = tsl_digest_equal(from->shapes, state->shapes) &&
                 from->collider_count == state->collider_count;
    if (alike && !moved && touches_fit(from, job.inputs)) {
        copy_touches(from, state);
        return TSL_OK;
    }
    TSL_TRY(start_touches(context, job));
    // Hair that happens to be near the body keeps the clearance that it had.
    for (size_t i = 0; alike && i < rows * state->collider_count; i++) {
        tsl_body_contact *touch = tsl_body_contacts(state, 0) + i;
        const tsl_body_contact *old = tsl_body_contacts(from, 0) + i;
        touch->full_clearance =
            vf_select(vf_above(touch->clearance, 0), old->full_clearance, touch->full_clearance);
        touch->clearance = vf_min(old->clearance, touch->facet.distance + TSL_SOFT_DEPTH);
    }
    return TSL_OK;
}

tsl_status tsl_state_start(tsl_context *context, const tsl_rods *rods,
                           const tsl_step_inputs *inputs, const tsl_start_options *options,
                           tsl_state **out) {
    TSL_TRY(tsl_step_inputs_match(context, rods, inputs));
    TSL_SCOPE(scope, context);
    tsl_state header = {rods->layout,
                        digest_shapes(inputs->colliders),
                        options->timing,
                        rods->row_count,
                        inputs->contact ? TSL_LINK_SLOTS : 0,
                        tsl_collider_count(inputs->colliders),
                        tsl_collider_count(inputs->grabs),
                        inputs->body ? inputs->body->topology->vertex_count : 0};
    tsl_state *state = tsl_alloc_zeroed(scope, (size_t)tsl_state_size(&header), 1);
    TSL_TRY(context->status);
    memcpy(state, &header, offsetof(tsl_state, steps));
    if (options->from)
        resume(context, (starting){rods, inputs, state}, options->from);
    else
        begin(context, rods, inputs, state);
    if (options->motion && options->motion->row_count == state->row_count)
        take_motion(options->motion, state);
    tsl_state_keep_body(inputs->body, state);
    return TSL_PUBLISH(context, out, state);
}

tsl_burial tsl_state_burial(const tsl_rods *rods, const tsl_state *state) {
    vf least = {0};
    for (size_t i = 0; i < state->collider_count; i++)
        for (size_t row = 0; row < state->row_count; row++)
            least = vf_min(least, vf_keep(vf_above(rods->rows[row].length, 0),
                                          tsl_body_contacts(state, i)[row].facet.distance));
    return (tsl_burial){-vf_least(least), !state->moving};
}

tsl_timing tsl_state_timing(const tsl_state *state) { return state->timing; }
