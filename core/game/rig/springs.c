// Spring bones, stepped as the VRMC_springBone specification says, and fitted to takes.
#include "base/threads.h"
#include "game/rig/rigging.h"
#include "game/rig/search.h"

enum { MOST_JOINTS = TSL_MAX_CHAIN_JOINTS, SETTINGS = 4 };

static const tsl_spring FORMAT_DEFAULT = {1, 0.5f, 0, 0};

typedef struct trial {
    const tsl_cards *cards;
    const tsl_springs_options *options;
    const tsl_rigid_motion *centers; // or NULL
    size_t first, joints;
    tsl_spring *springs;
    float clearances[MOST_JOINTS]; // the largest radii that leave the rest pose alone
} trial;

static tsl_vec3 at_length(tsl_vec3 from, tsl_vec3 to, tsl_vec3 bone) {
    return v3_madd(from, v3_unit(v3_sub(to, from), v3(0, -1, 0)), v3_length(bone));
}

static tsl_vec3 collide(const tsl_chains *chains, const tsl_frame_sample *now, tsl_vec3 head,
                        tsl_vec3 tail, tsl_vec3 bone, float radius) {
    for (size_t i = 0; i < chains->capsule_count; i++) {
        const tsl_capsule *rest = &chains->capsules[i];
        tsl_capsule moved = {tsl_carry(now->capsules[i], rest->from),
                             tsl_carry(now->capsules[i], rest->to), rest->radius + radius};
        tsl_vec3 outward;
        float distance = tsl_capsule_distance(&moved, tail, &outward);
        if (distance < 0) tail = at_length(head, v3_madd(tail, outward, -distance), bone);
    }
    return tail;
}

// The mean square distance of one chain's joints from the takes.
static float play(const trial *job, const tsl_spring *springs) {
    const tsl_chains *chains = &job->cards->chains;
    const tsl_vec3 *rest = chains->points + job->first;
    tsl_vec3 tails[MOST_JOINTS], before[MOST_JOINTS];
    const tsl_takes *takes = &job->options->takes;
    float sum = 0, step = takes->step;
    size_t frame = 0;
    for (const tsl_frame_sample *now; (now = takes->samples[frame]); frame++) {
        tsl_vec3 head = tsl_carry(now->head, rest[0]);
        tsl_quat turn = now->head.turn;
        for (size_t k = 0; k + 1 < job->joints; k++) {
            if (frame % takes->frames == 0) {
                before[k] = tails[k] = tsl_carry(now->head, rest[k + 1]);
            } else if (job->centers) {
                before[k] = tsl_carry(job->centers[frame], before[k]);
                tails[k] = tsl_carry(job->centers[frame], tails[k]);
            }
            tsl_vec3 bone = quat_rotate(turn, v3_sub(rest[k + 1], rest[k])),
                     axis = v3_unit(bone, v3(0, -1, 0));
            tsl_vec3 next = v3_madd(tails[k], v3_sub(tails[k], before[k]), 1 - springs[k].drag);
            next = v3_madd(v3_madd(next, axis, springs[k].stiffness * step), v3(0, -1, 0),
                           springs[k].gravity * step);
            next = collide(chains, now, head, at_length(head, next, bone), bone, springs[k].radius);
            before[k] = tails[k], tails[k] = next;
            turn = quat_mul(quat_between(axis, v3_unit(v3_sub(next, head), axis)), turn);
            tsl_vec3 miss =
                v3_sub(head = next, tsl_carry(now->head, now->joints[job->first + k + 1]));
            sum += v3_dot(miss, miss);
        }
    }
    return sum / (float)(frame * (job->joints - 1));
}

// Each bone has its stiffness, drag, gravity and radius, each from 0 to 1.
static float misfit(const float *numbers, const void *user) {
    const trial *job = user;
    size_t bones = job->joints - 1;
    float size = job->options->size;
    for (size_t k = 0; k < bones; k++, numbers += SETTINGS)
        job->springs[k] = (tsl_spring){
            size * tsl_by_ratio(0.01f, 20, numbers[0]), tsl_by_ratio(0.01f, 1, numbers[1]),
            4 * size * numbers[2] * numbers[2], numbers[3] * job->clearances[k]};
    job->springs[bones] = job->springs[bones - 1];
    return play(job, job->springs);
}

// From those of the first bone and the last.
static void spread_settings(const trial *job, const float *ends, float *numbers) {
    size_t bones = job->joints - 1;
    for (size_t i = 0; i < bones * SETTINGS; i++)
        numbers[i] = lerpf(ends[i % SETTINGS], ends[SETTINGS + i % SETTINGS],
                           floorf((float)i / SETTINGS) / maxf((float)bones - 1, 1));
}

static float misfit_of_ends(const float *ends, const void *user) {
    float numbers[MOST_JOINTS * SETTINGS];
    spread_settings(user, ends, numbers);
    return misfit(numbers, user);
}

typedef struct fitting {
    trial common;
    float (*errors)[2];
} fitting;

static void fit_chain(tsl_context *context, void *user, size_t chain, size_t end) {
    const fitting *all = user;
    trial job = all->common;
    job.first = job.cards->chains.list[chain].first,
    job.joints = job.cards->chains.list[chain].joints;
    job.springs = job.cards->chains.springs + job.first;
    for (size_t k = 0; k < job.joints; k++) job.clearances[k] = job.springs[k].radius;
    tsl_spring defaults[MOST_JOINTS];
    for (int k = 0; k < MOST_JOINTS; k++) defaults[k] = FORMAT_DEFAULT;
    all->errors[chain][0] = play(&job, job.springs), all->errors[chain][1] = play(&job, defaults);
    if (job.options->springs[(SETTINGS + 1) * chain + SETTINGS] == 0) return;
    // The misfit has several hollows, so the search starts from soft, middling and stiff hair.
    float best[MOST_JOINTS * SETTINGS] = {0}, least = INFINITY;
    for (int start = 0; start < 4 && !tsl_check(context); start++) {
        float stiffness = 0.3f + 0.3f * (float)(start % 2), drag = start < 2 ? 0.4f : 0.75f;
        float ends[] = {stiffness, drag, 0.15f, 0.7f, stiffness, drag, 0.15f, 0.7f};
        float error = tsl_compass_search(misfit_of_ends, &job, ends, TSL_COUNT(ends));
        if (error < least) least = error, spread_settings(&job, ends, best);
    }
    tsl_compass_search(misfit, &job, best, (job.joints - 1) * SETTINGS);
    all->errors[chain][0] = misfit(best, &job);
}

tsl_status tsl_cards_springs(tsl_context *context, const tsl_cards *cards,
                             const tsl_springs_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    tsl_cards *sprung = tsl_clone_value(scope, cards);
    size_t samples = tsl_block_size(options->centers) / sizeof(double[7]);
    tsl_rigid_motion *centers = samples ? TSL_NEW(scope, tsl_rigid_motion, samples) : NULL;
    fitting job = {{sprung, options, centers},
                   tsl_alloc_zeroed(scope, cards->chains.count, sizeof *job.errors)};
    tsl_spring *springs = TSL_NEW(scope, tsl_spring, cards->chains.joints);
    TSL_TRY(context->status);
    tsl_vec3 origin = d3_between((tsl_dvec3){0}, cards->origin);
    for (size_t i = 0; i < samples; i++) {
        const double *n = options->centers + 7 * i;
        centers[i] = (tsl_rigid_motion){{(float)n[0], (float)n[1], (float)n[2], (float)n[3]},
                                        v3((float)n[4], (float)n[5], (float)n[6])};
        centers[i].shift = v3_sub(tsl_carry(centers[i], origin), origin);
    }
    tsl_chains *chains = &sprung->chains;
    TSL_SET(chains->springs, springs);
    for (size_t c = 0; c < chains->count; c++) {
        const double *n = options->springs + (SETTINGS + 1) * c;
        size_t last = (size_t)chains->list[c].first + chains->list[c].joints - 1;
        for (size_t i = chains->list[c].first; i <= last; i++) {
            springs[i] = (tsl_spring){(float)n[0], (float)n[1], (float)n[2], (float)n[3]};
            tsl_vec3 tail = chains->points[TSL_MIN(i + 1, last)];
            for (size_t k = 0; k < chains->capsule_count; k++)
                springs[i].radius =
                    clampf(0.98f * tsl_capsule_distance(&chains->capsules[k], tail, NULL), 0,
                           springs[i].radius);
        }
    }
    if (options->takes.samples) TSL_TRY(tsl_parallel(context, chains->count, 1, fit_chain, &job));
    float sums[2] = {0};
    for (size_t i = 0; i < 2 * chains->count; i++)
        sums[i % 2] += job.errors[i / 2][i % 2] / (float)chains->count;
    chains->error = sqrtf(sums[0]), chains->default_error = sqrtf(sums[1]);
    return TSL_PUBLISH(context, out, sprung);
}
