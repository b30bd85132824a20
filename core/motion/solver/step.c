// Steps strips of strands: predicts, gathers the loads, solves, and keeps the history. Its kernels
// serve a TSL_PICK_WIDE.
#include "motion/solver/step.h"

#include "motion/wind.h"

enum { PLAIN_ITERATIONS = 4, MOST_ITERATIONS = 8, LEAST_PARTS = 3, MOST_PARTS = 16 };

// A step that is this many radians from its prediction is taken again in parts, which aim for less.
static const float WILD_TURN = 0.4f, PART_TURN = 0.04f;
// So is one in which hair meets something narrow at speed; it then moves this many metres a part.
static const float PART_TRAVEL = 2e-3f;

// The linear model is trusted for a turn of up to this many radians; a larger one is solved again.
static const float TRUSTED_TURN = 0.1f;

// An edge that ends a step this many radians from its prediction is not being resolved.
static const float ROUGH_TURN = 0.02f;

// Per second. Dry friction turns into this damping as hair slows, which lets it find its rest.
static const float MOST_RUBBING = 8;
// The same for hair that is wedged among others, and the metres a second at which it is free.
static const float MOST_WEDGING = 1e5f, WEDGED_SPEED = 0.05f;

// Seconds over which the support follows the weight that the head feels.
static const float SUPPORT_LAG = 0.05f;

TSL_INLINE vf3 points_of(const tsl_strip *strip, const tsl_strands *hair, size_t k) {
    return vf3_add(tsl_vectors_at(hair->positions, strip->groom[k].point),
                   vf3_all(d3_between(strip->step->state->origin, hair->origin)));
}

TSL_INLINE vf3 moved_to(const tsl_strip *strip, size_t k) {
    return vf3_add(vf3_sub(strip->work[k].position, strip->nodes[k].position), strip->shift);
}

// BDF2 rings and can gain energy where the step does not resolve the motion, as in the crack of a
// whip. There each point slides towards backward Euler, by reading less of its history.
TSL_INLINE void read_history(const tsl_node *node, vf dt, tsl_work *work) {
    vf memory = (1 - node->roughness) * (1.f / 3), h = dt * (1 - memory);
    vf3 velocity = vf3_madd(node->velocity, vf3_sub(node->velocity, node->last_velocity), memory);
    work->rate = 1 / h;
    work->momentum = vf3_scale(node->moved, memory);
    work->coasting = vf3_madd(work->momentum, velocity, h);
}

// Hair starts out moving with its roots, so that a shot may open in mid-stride.
TSL_INLINE void launch(const tsl_strip *strip) {
    vquat turn = vquat_mul(strip->work->frame, vquat_inverse(strip->nodes->frame));
    vf3 root = moved_to(strip, 0);
    for (tsl_node *node = strip->nodes; node < strip->nodes + strip->rows; node++) {
        vf3 arm = vf3_sub(node->position, strip->nodes->position);
        vf3 moved = vf3_add(root, vf3_sub(vquat_rotate(turn, arm), arm));
        vf3 velocity = vf3_times(moved, 1 / strip->step->dt);
        node->moved = vf3_add(node->moved, moved);
        node->velocity = vf3_add(node->velocity, velocity);
        node->last_velocity = vf3_add(node->last_velocity, velocity);
        node->last_frame = vquat_mul(vquat_inverse(turn), node->last_frame);
    }
}

// The support is there to bear weight: it fades as the head tips over or falls.
TSL_INLINE vf support_share(const tsl_strip *strip) {
    float dt = strip->step->dt;
    vf3 acceleration = vf3_times(vf3_sub(moved_to(strip, 0), strip->nodes->moved), 1 / (dt * dt));
    vf felt = vf3_dot(vf3_sub(vf3_all(strip->step->gravity), acceleration),
                      vquat_rotate(strip->work->frame, strip->rest_shape->support));
    vf *share = &strip->nodes->share;
    *share = vf_lerp(*share, felt, vf_all(dt / (dt + SUPPORT_LAG)));
    return vf_clamp(*share, 0, 1);
}

// Places the roots, and finds all that stays the same however the step is divided.
TSL_INLINE void prepare(const tsl_strip *strip) {
    const tsl_step *step = strip->step;
    const tsl_step_inputs *inputs = step->inputs;
    tsl_work *root = strip->work;
    root->position = points_of(strip, inputs->hair, 0);
    vu strands = (vu)vf_load_eights((const void *const *)strip->span->batches,
                                    offsetof(tsl_batch, strand) / sizeof(f8));
    root->frame =
        vquat_toward(vquat_unit(tsl_bases_of(inputs->hair, strands)), strip->nodes->frame);
    if (step->launching) launch(strip);
    vf share = support_share(strip);
    vf3 x = vf3_scale(vquat_x(root->frame), share), z = vquat_z(root->frame), y = vf3_cross(z, x);
    z = vf3_scale(z, share);
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        const tsl_node *node = &strip->nodes[k];
        vf3 support = strip->rest_shape[k].support;
        support = vf3_scale(support, strip->material[k].held);
        work->steady =
            vf3_madd(vf3_madd(vf3_madd(vf3_scale(x, support.x), y, support.y), z, support.z),
                     vf3_all(step->gravity), strip->material[k].weight);
        work->wind = vf3_zero(), work->wedged = vf_all(0);
        if (step->wind_count)
            work->wind = vf3_scale(
                tsl_wind_at(step->winds, step->wind_count, node->position, inputs->seconds),
                node->share);
        // The goal is kept up even while it does not pull, so that it can start without a jolt.
        work->goal = work->pinned = points_of(strip, inputs->hair, k);
        if (inputs->target) work->goal = points_of(strip, inputs->target, k);
    }
}

// Each edge goes on turning as it was, unless that is too fast to be believed.
TSL_INLINE void predict(const tsl_strip *strip) {
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        const tsl_node *node = &strip->nodes[k];
        vf cosine = vquat_dot(node->frame, node->last_frame);
        vf trust = vf_clamp((cosine - 0.94f) * 33, 0, 1);
        work->frame = vquat_unit(
            vquat_mix(node->frame, 1 + trust * (2 * cosine - 1), node->last_frame, -trust));
        work->extension = node->extension;
        tsl_work_place(work, strip->groom[k].length, k == 1);
        work->guess = work->tangent;
        read_history(node, strip->dt, work);
    }
}

// A damped spring per unit mass, whose force is limited to `most`.
TSL_INLINE void add_spring(vf3 *force, vf *stiffness, vf3 gap, vf3 closing, vf omega, float ratio,
                           vf most, vf per_dt) {
    vf spring = omega * omega, damper = omega * (2 * ratio * per_dt);
    vf3 pull = vf3_madd(vf3_scale(gap, spring), closing, damper);
    vf scale = vf_at_most(most / (vf3_length(pull) + 1e-20f), 1);
    *force = vf3_madd(*force, pull, scale);
    *stiffness += (spring + damper) * scale;
}

// As damping of motion on the head. In a heap of hair a link may still slip now and then. So in
// sleep slow hair is held here as if its partners were still, and free hair is left to find its
// rest.
TSL_INLINE vf dry_friction(const tsl_material_row *material, const tsl_work *work, vf speed,
                           float asleep) {
    vf per_speed = 1 / (speed + 1e-9f),
       damping = vf_at_most(material->rubbing * per_speed, MOST_RUBBING);
    if (asleep == 0) return damping;
    vf slow = asleep * vf_at_least(1 - speed * (1 / WEDGED_SPEED), 0);
    return (1 - asleep) * damping + vf_at_most(work->wedged * slow * per_speed, MOST_WEDGING);
}

TSL_INLINE void gather_loads(const tsl_strip *strip) {
    const tsl_step *step = strip->step;
    const tsl_step_inputs *inputs = step->inputs;
    vf per_dt = 1 / strip->dt;
    vf3 root_velocity = vf3_scale(moved_to(strip, 0), per_dt);
    vf3 spin = vf3_scale(tsl_half_spin(strip->work->frame, strip->nodes->frame), 2 * per_dt);
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        const tsl_material_row *material = &strip->material[k];
        vf3 moved = moved_to(strip, k), velocity = tsl_velocity_after(work, moved);
        tsl_keep3(strip->live, &work->moved, moved);
        vf inertia = work->rate * work->rate;
        vf3 lag = vf3_sub(root_velocity, velocity);
        vf3 slip = vf3_add(lag, vf3_cross(spin, vf3_sub(work->position, strip->work->position)));
        vf damping = material->damping + inputs->damping,
           rubbing = dry_friction(material, work, vf3_length(slip), step->asleep);
        vf stiffness = inertia + (damping + rubbing) * work->rate;
        vf3 force =
            vf3_madd(vf3_madd(vf3_scale(vf3_sub(work->coasting, moved), inertia), lag, damping),
                     slip, rubbing);
        vf3 goal_moves = vf3_sub(work->goal, strip->nodes[k].goal);
        if (inputs->material->has_goal)
            add_spring(&force, &stiffness,
                       vf3_msub(vf3_sub(work->goal, work->position), goal_moves, strip->left),
                       vf3_madd(vf3_sub(strip->nodes[k].position, work->position), goal_moves,
                                strip->part),
                       material->goal, inputs->goal_damping,
                       vf_all(inputs->goal_limit * TSL_GRAVITY), per_dt);
        if (inputs->material->has_pins) {
            force = vf3_madd(
                force, vf3_msub(vf3_sub(work->pinned, work->position), goal_moves, strip->left),
                material->pin);
            stiffness += material->pin;
        }
        force = vf3_madd(work->steady, force, material->mass);
        stiffness *= material->mass;
        vsym matrix = vsym_add_diagonal((vsym){0}, stiffness);
        if (inputs->material->has_drag) {
            vf3 tangent = k + 1 < strip->rows ? work[1].axis : work->tangent;
            vf3 flow = vf3_reject(vf3_sub(work->wind, velocity), tangent);
            vf drag = material->drag * vf3_length(flow);
            force = vf3_madd(force, flow, drag);
            matrix = vsym_add_axial(matrix, tangent, 2 * drag * work->rate, vf_all(0));
        }
        work->load = (tsl_load){matrix, force};
        work->pressed = false;
    }
}

TSL_INLINE void carry_grips(const tsl_strip *strip, const tsl_obstacle *grab, tsl_grip *grips) {
    for (size_t k = 1; k < strip->rows; k++) {
        if (!grab->catching) {
            grips[k].anchor = tsl_rigid_point(&grab->carry, grips[k].anchor);
            continue;
        }
        grips[k].anchor = tsl_rigid_point(&grab->drift, strip->nodes[k].position);
        for (int lane = 0; lane < LANES; lane++)
            grips[k].held[lane] =
                -(tsl_obstacle_probe(grab, vf3_lane(&grips[k].anchor, lane), NULL, 0).distance < 0);
    }
}

TSL_INLINE void pull_grips(const tsl_strip *strip, const tsl_obstacle *grab,
                           const tsl_grip *grips) {
    const tsl_collider *shape = grab->shape;
    for (size_t k = 1; k < strip->rows; k++) {
        if (!vi_bits(grips[k].held)) continue;
        tsl_work *work = &strip->work[k];
        vf3 force = vf3_zero(), from = strip->nodes[k].position;
        vf3 moves = vf3_sub(tsl_rigid_point(&grab->drift, from), from);
        vf stiffness = {0}, mass = vf_keep(grips[k].held, strip->material[k].mass);
        add_spring(&force, &stiffness,
                   vf3_msub(vf3_sub(grips[k].anchor, work->position), moves, strip->left),
                   vf3_madd(vf3_sub(from, work->position), moves, strip->part),
                   vf_all(2 * TSL_PIF * shape->frequency * shape->strength), 1,
                   vf_all(shape->limit * shape->strength * TSL_GRAVITY), 1 / strip->dt);
        work->load.force = vf3_madd(work->load.force, force, mass);
        work->load.stiffness = vsym_add_diagonal(work->load.stiffness, stiffness * mass);
    }
}

#define EACH_GRAB(act)                                                                      \
    for (size_t i = 0; i < state->grab_count; i++) {                                        \
        const tsl_obstacle *grab = &step->obstacles[state->collider_count + i];             \
        if (grab->shape->closed)                                                            \
            act(strip, grab, step->rows.grips + i * step->rows.count + strip->span->first); \
    }

TSL_INLINE void keep_history(const tsl_strip *strip) {
    vi live = strip->live, ends = live & ~vf_above(strip->left, 0);
    for (size_t k = 0; k < strip->rows; k++) {
        const tsl_work *work = &strip->work[k];
        tsl_node *node = &strip->nodes[k];
        tsl_keep3(live, &node->moved, k ? work->moved : moved_to(strip, 0));
        tsl_keep3(live, &node->position, work->position);
        tsl_keep_quat(live, &node->last_frame, node->frame);
        tsl_keep_quat(live, &node->frame, work->frame);
        if (!k) continue;
        tsl_keep3(live, &node->last_velocity, node->velocity);
        tsl_keep3(live, &node->velocity, tsl_velocity_after(work, work->moved));
        tsl_keep(live, &node->last_extension, node->extension);
        tsl_keep(live, &node->extension, work->extension);
        tsl_keep3(ends, &node->goal, work->goal);
        vf3 surprise = vf3_sub(work->tangent, work->guess);
        tsl_keep(
            live, &node->roughness,
            vf_max(vf_at_most(vf3_dot(surprise, surprise) * (1 / (ROUGH_TURN * ROUGH_TURN)), 1),
                   vf_at_least(node->roughness - 0.125f, 0)));
    }
}

// Takes a step or a part of one, in the live lanes. Those of a whole step may give up, and `*parts`
// is then the number of parts that each needs.
static void solve(tsl_strip *strip, vf *parts) {
    const tsl_step *step = strip->step;
    const tsl_state *state = step->state;
    size_t colliders = state->collider_count;
    vi taking = strip->live, unsettled = taking;
    *parts = vf_all(0);
    predict(strip);
    for (size_t i = 0; i < colliders; i++) TSL_THIS_PATH(tsl_body_contacts_begin)(strip, i);
    for (int iteration = 0; vi_bits(strip->live); iteration++) {
        tsl_alarm alarm = {unsettled};
        for (size_t i = 0; i < colliders; i++)
            TSL_THIS_PATH(tsl_body_contacts_look)(strip, i, &alarm);
        strip->live &= alarm.surprised;
        if (strip->whole) *parts += alarm.travel * (1 / PART_TRAVEL);
        if (!vi_bits(strip->live) || iteration == MOST_ITERATIONS) break;
        if (strip->whole && iteration == PLAIN_ITERATIONS) {
            tsl_keep(strip->live, parts, vf_all(LEAST_PARTS));
            break;
        }
        gather_loads(strip);
        for (size_t i = 0; i < colliders; i++) TSL_THIS_PATH(tsl_body_contacts_press)(strip, i);
        if (step->volume) TSL_THIS_PATH(tsl_hair_volume_press)(strip);
        EACH_GRAB(pull_grips)
        vf turn;
        TSL_THIS_PATH(tsl_chain_solve)(strip, &turn);
        vi wild = vf_above(turn, strip->whole ? WILD_TURN * WILD_TURN : INFINITY);
        tsl_keep(wild, parts, vf_sqrt(vf_sqrt(turn) * (1 / PART_TURN)) + 1);
        strip->live &= ~wild;
        unsettled = vf_above(turn, TRUSTED_TURN * TRUSTED_TURN);
    }
    strip->live = taking & ~vf_above(*parts, 0);
    keep_history(strip);
    for (size_t i = 0; i < colliders; i++) TSL_THIS_PATH(tsl_body_contacts_finish)(strip, i);
}

// The first part, and the step after the last, read no history, since it has another pace.
TSL_INLINE void solve_in_parts(tsl_strip *strip, vf wanted) {
    tsl_work *root = strip->work;
    vf3 from = strip->nodes->position, to = root->position, shift = strip->shift;
    vquat last = root->frame;
    vi parted = strip->live = vf_above(wanted, 0);
    vf parts = vf_from(vi_truncate(vf_clamp(wanted, LEAST_PARTS, MOST_PARTS)));
    strip->whole = false, strip->part = 1 / parts;
    strip->dt *= strip->part, strip->shift = vf3_scale(shift, strip->part);
    for (size_t i = 0; i < strip->step->state->collider_count; i++)
        TSL_THIS_PATH(tsl_body_contacts_rewind)(strip, i);
    for (size_t k = 0; k < strip->rows; k++) {
        tsl_node *node = &strip->nodes[k];
        strip->work[k].first_frame = node->frame, strip->work[k].first_position = node->position;
        strip->work[k].first_extension = node->extension;
        tsl_keep_quat(
            parted, &node->last_frame,
            vquat_unit(vquat_mix(node->frame, 1 - strip->part, node->last_frame, strip->part)));
        tsl_keep(parted, &node->roughness, vf_all(1));
    }
    for (vf left = parts - 1, none; vi_bits(strip->live = parted & vf_above(left, -1)); left -= 1) {
        strip->left = vf_keep(strip->live, left * strip->part);
        root->position = vf3_lerp(to, from, strip->left);
        root->frame = vquat_unit(vquat_mix(last, 1 - strip->left, root->first_frame, strip->left));
        solve(strip, &none);
    }
    for (size_t k = 0; k < strip->rows; k++) {
        const tsl_work *work = &strip->work[k];
        tsl_node *node = &strip->nodes[k];
        tsl_keep_quat(parted, &node->last_frame, work->first_frame);
        tsl_keep(parted, &node->last_extension, work->first_extension);
        tsl_keep3(parted, &node->moved,
                  vf3_add(vf3_sub(node->position, work->first_position), shift));
        tsl_keep(parted, &node->roughness, vf_all(1));
    }
}

TSL_INLINE void publish(const tsl_strip *strip, tsl_mark *marks) {
    vf3 low = strip->nodes->position, high = low;
    for (const tsl_node *node = strip->nodes; node < strip->nodes + strip->rows; node++)
        low = vf3_min(low, node->position), high = vf3_max(high, node->position);
    strip->step->bounds[strip->span - strip->step->rows.spans] = vf3_bounds(low, high);
    if (marks) TSL_THIS_PATH(tsl_marks_write)(strip, marks);
}

TSL_INLINE void read_through(const void *from, size_t bytes) {
#pragma GCC unroll 8
    for (size_t at = 0; at < bytes; at += 64) (void)((const volatile char *)from)[at];
}

// A state is larger than the fast caches, and the passes each read a little of every row. Reading
// the strip in order first brings it in several times as fast as they, or any prefetching, would.
__attribute__((noinline)) static void fetch(const tsl_strip *strip) {
    const tsl_step *step = strip->step;
    for (int lane = 0; lane < LANES; lane++)
        tsl_prefetch(step->inputs->hair->positions + strip->groom->point[lane],
                     strip->rows * sizeof(tsl_vec3));
    for (size_t k = 0; k < strip->rows; k++) {
        read_through(strip->nodes + k, sizeof(tsl_node));
        read_through(strip->material + k, offsetof(tsl_material_row, pin));
        read_through(strip->rest_shape + k, sizeof(tsl_rest_shape_row));
        read_through(&strip->groom[k].length, 2 * sizeof(vf));
        for (size_t i = 0; i < step->state->collider_count; i++)
            read_through(step->rows.touches + i * step->rows.count + strip->span->first + k,
                         sizeof(tsl_body_contact));
        void *links[TSL_EIGHTS];
        tsl_eights_at(strip, step->rows.links, TSL_LINK_SLOTS * sizeof(tsl_hair_contact), k, links);
        for (int i = 0; step->state->link_slots && i < TSL_EIGHTS; i++)
            read_through(links[i], TSL_LINK_SLOTS * sizeof(tsl_hair_contact) / TSL_EIGHTS);
    }
}

// Returns the lanes that are still finite.
TSL_INLINE vi step_strip(tsl_strip *strip) {
    const tsl_step *step = strip->step;
    const tsl_state *state = step->state;
    fetch(strip);
    prepare(strip);
    if (state->link_slots) TSL_THIS_PATH(tsl_hair_contacts_pull)(strip);
    if (step->marks && step->inputs->material->has_tethers) TSL_THIS_PATH(tsl_tethers_pull)(strip);
    for (size_t i = 0; i < state->collider_count; i++)
        TSL_THIS_PATH(tsl_body_contacts_carry)(strip, i);
    EACH_GRAB(carry_grips)
    vf parts;
    solve(strip, &parts);
    if (vi_bits(vf_above(parts, 0))) solve_in_parts(strip, parts);
    for (size_t i = 0; i < state->collider_count; i++)
        TSL_THIS_PATH(tsl_body_contacts_free)(strip, i);
    publish(strip, step->next_marks);
    vf3 tip = strip->nodes[strip->rows - 1].position;
    return vf_below(vf3_dot(tip, tip), 1e18f);
}

TSL_INLINE tsl_strip strip_of(const tsl_step *step, size_t index) {
    const tsl_rows *rows = &step->rows;
    const tsl_span *span = &rows->spans[index];
    return (tsl_strip){step,
                       span,
                       span->batches[0]->rows,
                       rows->groom + span->first,
                       rows->material + span->first,
                       rows->rest_shape + span->first,
                       rows->nodes + span->first,
                       .last = (vi)vf_load_eights((const void *const *)span->batches,
                                                  offsetof(tsl_batch, last) / sizeof(f8)),
                       .live = vi_all(-1),
                       .dt = vf_all(step->dt),
                       .shift = vf3_all(step->state->shift),
                       .part = vf_all(1),
                       .whole = true};
}

TSL_KERNEL_TASK(tsl_publish_block) {
    const tsl_step *step = user;
    for (size_t i = begin; i < end; i++) {
        tsl_strip strip = strip_of(step, i);
        publish(&strip, step->marks);
    }
}

TSL_KERNEL_TASK(tsl_step_block) {
    TSL_SCOPE(scope, context);
    tsl_step *step = user;
    size_t most = step->rows.spans[end - 1].batches[0]->rows;
    tsl_work *work = TSL_NEW(scope, tsl_work, most);
    tsl_contact *contacts = TSL_NEW(scope, tsl_contact, most * step->state->collider_count);
    tsl_survey *surveys = TSL_NEW(scope, tsl_survey, most + 1);
    for (size_t i = begin; surveys && i < end; i++) {
        tsl_strip strip = strip_of(step, i);
        strip.work = work, strip.contacts = contacts, strip.surveys = surveys;
        for (unsigned lost = vi_bits(~step_strip(&strip)); lost; lost &= lost - 1) {
            int lane = __builtin_ctz(lost);
            unsigned strand = strip.span->batches[lane / 8]->strand[lane % 8],
                     known = step->diverged;
            while (strand < known &&
                   !atomic_compare_exchange_weak(&step->diverged, &known, strand)) {
            }
        }
    }
}
