// Springs between the edges of different strands, after Iben et al., "Artistic Simulation of Curly
// Hair". A link repels under its rest distance, rubs while the clumps touch, sticks when they part,
// and breaks beyond a distance.
//
// Both halves are worked out from the same published points, a step ahead, so forces are equal and
// opposite, no two threads write to one place, and strands stay independent within a step. That
// makes the springs explicit: their stiffness is limited to what the step can bear.
// The kernels serve a TSL_PICK_WIDE.
#include "motion/solver/hair_contact.h"

// Friction is a spring across the link, of this share of its stiffness, that slides when it bears
// more than the link's grip. Friction that only slowed sliding would let a heap creep for ever.
static const float SHEAR_STIFFNESS = 0.25f;
static const float SHEAR_DAMPING = 10; // per second

// Edges may overlap before they are linked, and pushing them straight apart would heat the hair
// without end. So a link starts relaxed, and opens as fast as the hair moves about the head beyond
// a calm speed, up to a limit; both in metres a second. Without the limit loose hair keeps boiling.
static const float CALM = 0.05f, MOST_OPENING = 0.1f;

TSL_KERNEL(tsl_marks_write, const tsl_strip *strip, tsl_mark *marks) {
    for (size_t k = 0; k < strip->rows; k++) {
        const tsl_node *node = &strip->nodes[k];
        const tsl_material_row *material = &strip->material[k];
        vf3 moved = vf3_sub(node->moved, vf3_all(strip->step->state->shift));
        vf3 at = vf3_add(node->position, moved);
        tsl_marks own = tsl_marks_of_row(strip, marks, k);
        vf_store_across((float **)own.of, TSL_PLACE, (vf[]){at.x, at.y, at.z, material->radius});
        vf_store_across((float **)own.of, TSL_MOTION,
                        (vf[]){moved.x, moved.y, moved.z, material->mass});
    }
}

typedef struct edges {
    vf3 start, along, moved, moved_along;
    vf radius, mass;
} edges;

TSL_INLINE edges edges_at(tsl_marks ends) {
    tsl_marked a = tsl_marks_read(&ends, TSL_BEFORE + TSL_PLACE),
               b = tsl_marks_read(&ends, TSL_PLACE);
    tsl_marked da = tsl_marks_read(&ends, TSL_BEFORE + TSL_MOTION),
               db = tsl_marks_read(&ends, TSL_MOTION);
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
    void *link[TSL_EIGHTS];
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

#define LINK(member) TSL_MEMBER_AT(it->link, tsl_hair_contact, member)
#define SET_LINK(member, lanes, value)                                         \
    vf_store_eights(it->link, offsetof(tsl_hair_contact, member) / sizeof(vf), \
                    vf_select(lanes, value, LINK(member)))

// The force on this edge per unit mass. Ages the link, and marks it if it breaks.
TSL_INLINE vf3 link_force(const law *rules, const pair *it, vf touch, vf *grip) {
    vf age = LINK(age), break_distance = LINK(break_distance);
    vf3 normal = it->normal, relative = it->relative;
    vf distance = it->distance, speed = it->speed, parting = vf3_dot(relative, normal);
    vf opening = vf_clamp(it->mean_speed - CALM * rules->dt, 0, MOST_OPENING * rules->dt);
    vf opened = vf_min(LINK(rest), vf_max(LINK(opened) + opening, distance));
    vf squeeze = vf_min(opened, touch) - distance, stretch = distance - touch;

    vf hold = LINK(stiction) * vf_at_most(age * rules->per_stick_time, 1) *
              vf_at_least(1 - speed * rules->per_break_speed, 0);
    hold = vf_keep(vf_below(age, rules->lifetime), hold);
    vf left = break_distance - stretch;
    vi broken = vf_below(left, 0) | (vf_less(0.1f * touch, stretch) & ~vf_above(hold, 0));
    // It lets go over the last tenth of the way, so that nothing snaps.
    hold *= vf_clamp(10 * left / (break_distance + 1e-9f), 0, 1);
    vf repel = rules->stiffness * vf_at_least(squeeze, 0);
    vf pull = vf_min(rules->stiffness * vf_at_least(stretch, 0), hold);
    vf most = 3 * (repel + pull), damper = vf_max(vf_min(-rules->damping * parting, most), -most);
    *grip = rules->friction * (repel + hold);
    vf spring = vf_all(SHEAR_STIFFNESS * rules->stiffness);
    vf3 shear =
        vf3_reject(vf3_add((vf3){LINK(shear.x), LINK(shear.y), LINK(shear.z)}, relative), normal);
    vf3 rub = vf3_madd(vf3_scale(shear, spring), relative, vf_all(rules->rubbing));
    vf holds = vf_at_most(*grip / (vf3_length(rub) + 1e-12f), 1);
    vf faded = it->mean_speed * rules->per_fade_speed, fade = 1 / (1 + faded * faded);

    SET_LINK(rest, it->used & broken, vf_all(-1));
    SET_LINK(opened, it->used, opened);
    SET_LINK(age, it->used, age + rules->dt);
    SET_LINK(shear.x, it->used, shear.x * holds);
    SET_LINK(shear.y, it->used, shear.y * holds);
    SET_LINK(shear.z, it->used, shear.z * holds);
    return vf3_msub(vf3_scale(normal, fade * (repel - pull + damper)), rub, fade * holds);
}

enum { ROW_BYTES = TSL_LINK_SLOTS * sizeof(tsl_hair_contact) / TSL_EIGHTS };

// The marks that some lanes of the slot name in the row after next.
TSL_INLINE void fetch_marks(const tsl_mark *marks, const pair *it, int first) {
    for (int i = 0; i < TSL_EIGHTS; i++)
#pragma GCC unroll 4
        for (int lane = first; lane < first + 4; lane++) {
            const tsl_mark *mark =
                marks + ((const uint32_t *)((char *)it->link[i] + 2 * (size_t)ROW_BYTES))[lane];
            __builtin_prefetch(mark), __builtin_prefetch(mark - 8);
        }
}

TSL_KERNEL(tsl_hair_contacts_pull, const tsl_strip *strip) {
    const tsl_step *step = strip->step;
    law rules = law_of(step);
    for (size_t k = 1; k < strip->rows; k++) {
        bool fetches = k + 2 < strip->rows;
        // Each link is one long chain of arithmetic. Taken in stages, those of a row overlap.
        pair pairs[TSL_LINK_SLOTS], *end = pairs;
        for (size_t slot = 0; slot < TSL_LINK_SLOTS; slot++) {
            pair *it = end;
            tsl_eights_at(strip,
                          (char *)step->rows.links + slot * sizeof(tsl_hair_contact) / TSL_EIGHTS,
                          TSL_LINK_SLOTS * sizeof(tsl_hair_contact), k, it->link);
            it->used = vi_less(vi_all(0), (vi)LINK(partner)) & ~vf_below(LINK(rest), 0);
            if (!vi_bits(it->used)) continue;
            end++->other = edges_at(tsl_marks_find(step->marks, (const void *const *)it->link));
        }
        if (end == pairs) continue;
        edges own = edges_at(tsl_marks_of_row(strip, step->marks, k));
        for (pair *it = pairs; it < end; it++) {
            it->near = tsl_edges_approach(own.start, own.along, it->other.start, it->other.along);
            if (fetches) fetch_marks(step->marks, it, 0);
        }
        for (pair *it = pairs; it < end; it++) measure(&own, it);
        vf3 sum = vf3_zero(), at_end = vf3_zero();
        for (const pair *it = pairs; it < end; it++) {
            vf grip;
            if (fetches) fetch_marks(step->marks, it, 4);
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
