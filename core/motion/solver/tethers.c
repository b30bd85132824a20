// Tethers tie each point to points of other strands that were near it in the groom. Unlike links
// they need no search and have no state, and they still act after the hair has been torn apart.
//
// A point's first tether is to its own lock. It only pulls, with a limited force, and so keeps
// locks from fraying. The others are bonds, springs that keep the section of a plait or a tail.
// Like links they are explicit, and both halves are worked out from the same published points.
//
// A tether acts across the strands and lets them slide along each other. They must, for a bundle to
// bend: held at their full distances, its sections would tilt and it would flatten into a ribbon.
#include "motion/solver/hair_contact.h"

#include "base/sort.h"

static const float REACH = 0.04f;       // metres: the cells in which points are paired
static const float LOCK_WIDTH = 3;      // times the roots' spacing
static const float LOCK_PARTED = 0.08f; // metres of stretch at which a lock has let go

enum { CANDIDATES = 10 };

// Of a full bond, per unit mass and per second squared; and of any tether, per second.
static const float STIFFNESS = 8600, DAMPING = 13;

static uint32_t add_cell(uint32_t key, tsl_vec3 place, float size, float shift) {
    for (int axis = 0; axis < 3; axis++)
        key = tsl_salt(key, (uint32_t)(int64_t)floorf(
                                clampf(v3_axis(place, axis) / size + shift, -1e9f, 1e9f)));
    return key;
}

static tsl_vec3 groomed_edge(const tsl_rods *rods, uint32_t point) {
    return v3_sub(tsl_groomed(rods, point), tsl_groomed(rods, point - LANES));
}

// Of the first few items in the same cell, brings to second place the one that is most nearly
// abreast of the first and furthest from it, since long bonds keep a section best. Returns how far
// apart they are across their strands, or less than 0 for none.
static float choose_partner(const tsl_rods *rods, uint64_t *items, size_t count) {
    uint32_t own = (uint32_t)items[0];
    float least = INFINITY, across = -1;
    size_t best = 1;
    for (size_t i = 1; i < count && i <= CANDIDATES && items[i] >> 40 == items[0] >> 40; i++) {
        uint32_t other = (uint32_t)items[i];
        tsl_vec3 gap = v3_sub(tsl_groomed(rods, other), tsl_groomed(rods, own)),
                 u = groomed_edge(rods, own), v = groomed_edge(rods, other);
        tsl_vec3 tangent = v3_unit(v3_add(u, v), v3(0, 0, 0));
        float width = v3_length(v3_reject(gap, tangent)),
              score = fabsf(v3_dot(gap, tangent)) - 0.7f * width;
        if (score >= least || v3_length(gap) > REACH || v3_dot(u, v) <= 0 ||
            rods->strand_of[own] == rods->strand_of[other])
            continue;
        least = score, across = width, best = i;
    }
    uint64_t chosen = items[best];
    items[best] = items[1], items[1] = chosen;
    return across;
}

// Each slot pairs the points at random within the cells of another grid. Nearest neighbours would
// bind each strand of a plait to itself, and let the plait fall apart.
static void pair_slot(tsl_rods *rods, uint32_t slot, uint64_t *items) {
    size_t points = rods->row_count * LANES, count = 0;
    for (uint32_t point = 0; point < points; point++) {
        tsl_tether_row *own = &rods->tethers[point / LANES * TSL_TETHER_SLOTS + slot];
        own->partner[point % LANES] = (int32_t)point, own->length[point % LANES] = 0;
        uint32_t strand = rods->strand_of[point];
        if (strand == TSL_NONE) continue;
        uint32_t key =
            add_cell(slot, tsl_groomed(rods, point), REACH, (float)slot / TSL_TETHER_SLOTS);
        if (!slot)
            key =
                add_cell(key, tsl_root(rods->hair, strand), LOCK_WIDTH * rods->spacing + 1e-6f, 0);
        items[count++] = tsl_keyed(key << 8 | (tsl_salt(slot, point) & 255), point);
    }
    tsl_sort_keyed(items, items + points, count);
    for (size_t i = 0; i + 1 < count; i++) {
        float length = choose_partner(rods, items + i, count - i);
        if (length < 0) continue;
        const uint32_t ends[2] = {(uint32_t)items[i], (uint32_t)items[i + 1]};
        for (int end = 0; end < 2; end++) {
            tsl_tether_row *own = &rods->tethers[ends[end] / LANES * TSL_TETHER_SLOTS + slot];
            own->partner[ends[end] % LANES] = (int32_t)ends[1 - end];
            own->length[ends[end] % LANES] = length;
        }
        i++;
    }
}

void tsl_tethers_pair(tsl_scope *scope, tsl_rods *rods) {
    uint64_t *items = TSL_NEW(scope, uint64_t, 2 * rods->row_count * LANES);
    TSL_SET(rods->tethers, TSL_NEW(scope, tsl_tether_row, rods->row_count * TSL_TETHER_SLOTS));
    for (uint32_t slot = 0; slot < TSL_TETHER_SLOTS && !scope->context->status; slot++)
        pair_slot(rods, slot, items);
}

typedef struct law {
    float stiffness, damping; // for stretch in metres, and for motion in metres a step
} law;

// These give the force per unit mass on this end, for a tether that is `distance` long.
TSL_INLINE vf3 lock_force(law rules, vf strength, vf length, vf3 way, vf distance, vf3 relative) {
    vf stretch = vf_at_least(distance - length, 0);
    strength *= vf_clamp(2 - stretch * (2 / LOCK_PARTED), 0, 1);
    vf rub = vf_at_most(strength / (vf3_length(relative) + 1e-12f), rules.damping);
    return vf3_madd(vf3_scale(way, vf_min(0.12f * rules.stiffness * stretch, strength)), relative,
                    rub);
}

TSL_INLINE vf3 bond_force(law rules, vf strength, vf length, vf3 way, vf distance, vf3 relative) {
    return vf3_madd(vf3_scale(way, strength * rules.stiffness * (distance - length)), relative,
                    rules.damping * vf_at_most(4 * vf_sqrt(strength), 1));
}

TSL_KERNEL(tsl_tethers_pull, const tsl_strip *strip) {
    const tsl_step *step = strip->step;
    const tsl_material *material = step->inputs->material;
    float dt = step->dt;
    // Firmly bonded hair has no links, so its three bonds may take their share of the stiffness.
    law rules = {minf(STIFFNESS, 0.15f / (dt * dt)),
                 minf(DAMPING / dt, TSL_MOST_DAMPING / (dt * dt))};
    for (size_t k = 1, row = strip->batch->first + 1; k < strip->rows; k++, row++) {
        const tsl_mark *marks = step->marks;
        tsl_marked own = tsl_marks_at(marks + row * LANES, VI_LANE, 0),
                   own_motion = tsl_marks_at(marks + row * LANES, VI_LANE, 1);
        vf3 edge = vf3_sub(own.vector, tsl_marks_at(marks + (row - 1) * LANES, VI_LANE, 0).vector);
        vf3 *steady = &strip->work[k].steady;
        for (size_t slot = 0; slot < (material->has_bonds ? TSL_TETHER_SLOTS : 1); slot++) {
            const tsl_tether_row *tether = &step->rods->tethers[row * TSL_TETHER_SLOTS + slot];
            const tsl_tether_strengths *strengths = &material->tethers[row];
            vf strength = strengths->of_slot[slot];
            if (!vi_bits(vf_above(strength, 0))) continue;
            tsl_marked motion = tsl_marks_at(marks, tether->partner, 1);
            vf3 other = tsl_marks_at(marks, tether->partner, 0).vector;
            vf3 along = vf3_add(
                edge, vf3_sub(other, tsl_marks_at(marks, tether->partner - LANES, 0).vector));
            vf3 gap = vf3_sub(other, own.vector),
                relative = vf3_sub(motion.vector, own_motion.vector);
            gap = vf3_msub(gap, along, vf3_dot(gap, along) / (vf3_dot(along, along) + 1e-14f));
            vf distance = vf3_length(gap);
            vf3 way = vf3_scale(gap, 1 / (distance + 1e-5f));
            vf3 force = slot ? bond_force(rules, strength, tether->length, way, distance, relative)
                             : lock_force(rules, strength, tether->length * strengths->slack, way,
                                          distance, relative);
            *steady = vf3_madd(*steady, force, vf_min(own_motion.number, motion.number));
        }
    }
}
