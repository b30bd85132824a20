// Spring bones, stepped as the VRMC_springBone specification says, and fitted to takes.
#include "base/threads.h"
#include "game/rig/rigging.h"
#include "game/rig/search.h"

enum { MOST_JOINTS = 8, SETTINGS = 4 };

static const tsl_spring FORMAT_DEFAULT = {1, 0.5f, 0, 0};
static const float MOST_RADIUS = 0.01f, MOST_FITTED_RADIUS = 0.05f;

typedef struct trial {
    const tsl_cards *cards;
    const tsl_takes *takes;
    size_t first; // joint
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
    float sum = 0, step = job->takes->step;
    size_t frame = 0;
    for (const tsl_frame_sample *now; (now = job->takes->samples[frame]); frame++) {
        tsl_vec3 head = tsl_carry(now->head, rest[0]);
        tsl_quat turn = now->head.turn;
        for (size_t k = 0; k + 1 < chains->joints; k++) {
            if (frame % job->takes->frames == 0)
                before[k] = tails[k] = tsl_carry(now->head, rest[k + 1]);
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
    return sum / (float)(frame * (chains->joints - 1));
}

// Each bone has its stiffness, drag, gravity and radius, each from 0 to 1.
static float misfit(const float *numbers, const void *user) {
    const trial *job = user;
    size_t bones = job->cards->chains.joints - 1;
    for (size_t k = 0; k < bones; k++, numbers += SETTINGS)
        job->springs[k] =
            (tsl_spring){tsl_by_ratio(0.01f, 20, numbers[0]), tsl_by_ratio(0.01f, 1, numbers[1]),
                         4 * numbers[2] * numbers[2], numbers[3] * job->clearances[k]};
    job->springs[bones] = job->springs[bones - 1];
    return play(job, job->springs);
}

// From those of the first bone and the last.
static void spread_settings(const trial *job, const float *ends, float *numbers) {
    size_t bones = job->cards->chains.joints - 1;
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
    const tsl_cards *cards;
    const tsl_takes *takes;
    float (*errors)[2];
} fitting;

static void fit_chain(tsl_context *context, void *user, size_t chain, size_t end) {
    const fitting *all = user;
    size_t first = chain * all->cards->chains.joints;
    trial job = {all->cards, all->takes, first, all->cards->chains.springs + first};
    for (size_t k = 0; k < all->cards->chains.joints; k++)
        job.clearances[k] = job.springs[k].radius;
    tsl_spring defaults[MOST_JOINTS];
    for (int k = 0; k < MOST_JOINTS; k++) defaults[k] = FORMAT_DEFAULT;
    all->errors[chain][1] = play(&job, defaults);
    // The misfit has several hollows, so the search starts from soft, middling and stiff hair.
    float best[MOST_JOINTS * SETTINGS] = {0}, least = INFINITY;
    for (int start = 0; start < 4 && !tsl_check(context); start++) {
        float stiffness = 0.3f + 0.3f * (float)(start % 2), drag = start < 2 ? 0.4f : 0.75f;
        float ends[] = {stiffness, drag, 0.15f, 0.7f, stiffness, drag, 0.15f, 0.7f};
        float error = tsl_compass_search(misfit_of_ends, &job, ends, TSL_COUNT(ends));
        if (error < least) least = error, spread_settings(&job, ends, best);
    }
    tsl_compass_search(misfit, &job, best, (all->cards->chains.joints - 1) * SETTINGS);
    all->errors[chain][0] = misfit(best, &job);
}

tsl_status tsl_cards_springs(tsl_context *context, const tsl_cards *cards,
                             const tsl_springs_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    size_t count = cards->chains.count * cards->chains.joints;
    if (!count)
        return tsl_fail(context, TSL_INVALID,
                        "these cards have no bones; call cards:bones {} first");
    tsl_cards *sprung = tsl_clone_value(scope, cards);
    fitting job = {sprung, &options->takes,
                   tsl_alloc_zeroed(scope, cards->chains.count, sizeof *job.errors)};
    tsl_spring *springs = TSL_NEW(scope, tsl_spring, count);
    TSL_TRY(context->status);
    tsl_chains *chains = &sprung->chains;
    TSL_SET(chains->springs, springs);
    for (size_t i = 0; i < count; i++) {
        springs[i] = options->spring,
        springs[i].radius = options->takes.samples ? MOST_FITTED_RADIUS : MOST_RADIUS;
        tsl_vec3 tail = chains->points[i + ((i + 1) % chains->joints != 0)];
        for (size_t k = 0; k < chains->capsule_count; k++)
            springs[i].radius =
                clampf(0.98f * tsl_capsule_distance(&chains->capsules[k], tail, NULL), 0,
                       springs[i].radius);
    }
    if (options->takes.samples) TSL_TRY(tsl_parallel(context, chains->count, 1, fit_chain, &job));
    float sums[2] = {0};
    for (size_t i = 0; i < 2 * chains->count; i++)
        sums[i % 2] += job.errors[i / 2][i % 2] / (float)chains->count;
    chains->error = sqrtf(sums[0]), chains->default_error = sqrtf(sums[1]);
    return TSL_PUBLISH(context, out, sprung);
}
