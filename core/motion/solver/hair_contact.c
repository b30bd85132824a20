// Springs between the edges of different strands, after Iben et al., "Artistic Simulation of Curly
// Hair". A link repels under its rest distance, rubs while the clumps touch, sticks when they part,
// and breaks beyond a distance.
//
// Both halves are worked out from the same published points, a step ahead, so forces are equal and
// opposite, no two threads write to one place, and strands stay independent within a step. That
// makes the springs explicit: their stiffness is limited to what the step can bear.
#include "motion/solver/hair_contact.h"

// Friction is a spring across the link, of this share of its stiffness, that slides when it bears
// more than the link's grip. Friction that only slowed sliding would let a heap creep for ever.
static const float SHEAR_STIFFNESS = 0.25f;
static const float SHEAR_DAMPING = 10; // per second

// Edges may overlap before they are linked, and pushing them straight apart would heat the hair
// without end. So a link starts relaxed, and opens as fast as the hair moves about the head beyond
// a calm speed, up to a limit; both in metres a second. Without the limit loose hair keeps boiling.
static const float CALM = 0.05f, MOST_OPENING = 0.1f;

TSL_KERNEL(tsl_marks_write, const tsl_step *step, const tsl_batch *batch, tsl_mark *marks) {
    for (size_t row = batch->first; row < batch->first + batch->rows; row++) {
        const tsl_node *node = &tsl_nodes(step->state)[row];
        const tsl_material_row *material = &step->inputs->material->rows[row];
        vf3 moved = vf3_sub(node->moved, vf3_all(step->state->shift));
        vf3 at = vf3_add(node->position, moved);
        float *to[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            to[lane] = &marks[row * LANES + lane].position.x;
        vf_store_across(to, 0, (vf[]){at.x, at.y, at.z, material->radius});
        vf_store_across(to, 4, (vf[]){moved.x, moved.y, moved.z, material->mass});
    }
}

typedef struct edges {
    vf3 start, along, moved, moved_along;
    vf radius, mass;
} edges;

TSL_INLINE edges edges_at(const tsl_mark *marks, vi at) {
    tsl_marked a = tsl_marks_at(marks, at - LANES, 0), b = tsl_marks_at(marks, at, 0);
    tsl_marked da = tsl_marks_at(marks, at - LANES, 1), db = tsl_marks_at(marks, at, 1);
    return (edges){a.vector,  vf3_sub(b.vector, a.vector),
                   da.vector, vf3_sub(db.vector, da.vector),
                   b.number,  db.number};
}

// What a step's options come to, with speeds in metres per step.
typedef struct law {
    float dt, stiffness, damping, rubbing, friction;
    float per_break_speed, per_fade_speed, per_stick_time, lifetime;
} law;

static law law_of(const tsl_step *step) {
    const tsl_step_inputs *inputs = step->inputs;
    float dt = step->dt, omega = 2 * TSL_PIF * inputs->contact_frequency;
    float stiffness = minf(omega * omega, TSL_MOST_STIFFNESS / (dt * dt));
    return (law){dt,
                 stiffness,
                 minf(0.25f * sqrtf(stiffness) / dt, TSL_MOST_DAMPING / (dt * dt)),
                 minf(SHEAR_DAMPING / dt, TSL_MOST_DAMPING / (dt * dt)),
                 inputs->contact_friction,
                 inputs->break_speed > 0 ? 1 / (inputs->break_speed * dt) : 0,
                 inputs->fade_speed > 0 ? 1 / (inputs->fade_speed * dt) : 0,
                 1 / maxf(inputs->stick_time, 1e-6f),
                 inputs->lifetime > 0 ? inputs->lifetime : INFINITY};
}

// A link while its force is worked out. Speeds are in metres a step.
typedef struct pair {
    tsl_hair_contact *link;
    vi used;
    edges other;
    tsl_approach near;
    vf3 normal, relative;
    vf distance, speed, mean_speed; // the last is about the head
} pair;

TSL_INLINE void measure(const edges *own, pair *it) {
    vf3 moved = vf3_madd(own->moved, own->moved_along, it->near.own),
        other = vf3_madd(it->other.moved, it->other.moved_along, it->near.other);
    it->distance = vf_sqrt(it->near.squared);
    it->normal = vf3_scale(it->near.gap, 1 / (it->distance + 1e-5f));
    it->relative = vf3_sub(moved, other), it->speed = vf3_length(it->relative);
    it->mean_speed = 0.5f * vf3_length(vf3_add(moved, other));
}

// The force on this edge per unit mass. Ages the link, and marks it if it breaks.
TSL_INLINE vf3 link_force(const law *rules, const pair *it, vf touch, vf *grip) {
    tsl_hair_contact *link = it->link;
    vf3 normal = it->normal, relative = it->relative;
    vf distance = it->distance, speed = it->speed, parting = vf3_dot(relative, normal);
    vf opening = vf_clamp(it->mean_speed - CALM * rules->dt, 0, MOST_OPENING * rules->dt);
    link->opened = vf_min(link->rest, vf_max(link->opened + opening, distance));
    vf squeeze = vf_min(link->opened, touch) - distance, stretch = distance - touch;

    vf hold = link->stiction * vf_at_most(link->age * rules->per_stick_time, 1) *
              vf_at_least(1 - speed * rules->per_break_speed, 0);
    hold = vf_keep(vf_below(link->age, rules->lifetime), hold);
    vf left = link->break_distance - stretch;
    vi broken = vf_below(left, 0) | (vf_less(0.1f * touch, stretch) & ~vf_above(hold, 0));
    // It lets go over the last tenth of the way, so that nothing snaps.
    hold *= vf_clamp(10 * left / (link->break_distance + 1e-9f), 0, 1);
    vf repel = rules->stiffness * vf_at_least(squeeze, 0);
    vf pull = vf_min(rules->stiffness * vf_at_least(stretch, 0), hold);
    vf most = 3 * (repel + pull), damper = vf_max(vf_min(-rules->damping * parting, most), -most);
    *grip = rules->friction * (repel + hold);
    vf spring = vf_all(SHEAR_STIFFNESS * rules->stiffness);
    vf3 shear = vf3_reject(vf3_add(link->shear, relative), normal);
    vf3 rub = vf3_madd(vf3_scale(shear, spring), relative, vf_all(rules->rubbing));
    vf holds = vf_at_most(*grip / (vf3_length(rub) + 1e-12f), 1);
    link->shear = vf3_scale(shear, holds);
    vf faded = it->mean_speed * rules->per_fade_speed, fade = 1 / (1 + faded * faded);

    link->rest = vf_select(broken & vi_less(vi_all(0), link->partner), vf_all(-1), link->rest);
    link->age += rules->dt;
    return vf3_msub(vf3_scale(normal, fade * (repel - pull + damper)), rub, fade * holds);
}

TSL_INLINE void fetch_partners(const tsl_mark *marks, const tsl_hair_contact *link) {
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const tsl_mark *mark = marks + ((const int32_t *)&link->partner)[lane];
        __builtin_prefetch(mark), __builtin_prefetch((const char *)mark - LANES * sizeof *mark);
    }
}

TSL_KERNEL(tsl_hair_contacts_pull, const tsl_strip *strip) {
    const tsl_step *step = strip->step;
    law rules = law_of(step);
    for (size_t k = 1; k < strip->rows; k++) {
        size_t row = strip->batch->first + k;
        tsl_hair_contact *links = tsl_hair_contacts(step->state, row);
        for (int slot = 0; k + 2 < strip->rows && slot < TSL_LINK_SLOTS; slot++)
            fetch_partners(step->marks, &links[2 * TSL_LINK_SLOTS + slot]);
        vi self = VI_LANE + (int32_t)(row * LANES), any = vi_all(0);
        for (int slot = 0; slot < TSL_LINK_SLOTS; slot++) any |= links[slot].partner;
        if (!vi_bits(vi_less(vi_all(0), any))) continue;
        edges own = edges_at(step->marks, self);
        // Each link is one long chain of arithmetic. Taken in stages, those of a row overlap.
        pair pairs[TSL_LINK_SLOTS], *end = pairs;
        for (tsl_hair_contact *link = links; link < links + TSL_LINK_SLOTS; link++) {
            vi used = vi_less(vi_all(0), link->partner) & ~vf_below(link->rest, 0);
            if (!vi_bits(used)) continue;
            end->link = link, end->used = used;
            end++->other = edges_at(step->marks, vi_select(used, link->partner, self));
        }
        for (pair *it = pairs; it < end; it++)
            it->near = tsl_edges_approach(own.start, own.along, it->other.start, it->other.along);
        for (pair *it = pairs; it < end; it++) measure(&own, it);
        vf3 sum = vf3_zero(), at_end = vf3_zero();
        for (const pair *it = pairs; it < end; it++) {
            vf grip;
            vf3 force = link_force(&rules, it, own.radius + it->other.radius, &grip);
            strip->work[k].wedged += vf_keep(it->used, grip);
            force = vf3_scale(force, vf_keep(it->used, vf_min(own.mass, it->other.mass)));
            sum = vf3_add(sum, force), at_end = vf3_madd(at_end, force, it->near.own);
        }
        tsl_work *work = &strip->work[k];
        work->steady = vf3_add(work->steady, at_end);
        if (k > 1) work[-1].steady = vf3_add(work[-1].steady, vf3_sub(sum, at_end));
    }
}
