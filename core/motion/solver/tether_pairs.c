// Chooses the points that tethers tie together (tethers.c).
#include "motion/solver/rods.h"

#include "base/sort.h"

static const float REACH = 0.04f;  // metres: the cells in which points are paired
static const float LOCK_WIDTH = 3; // times the roots' spacing

enum { CANDIDATES = 10 };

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
