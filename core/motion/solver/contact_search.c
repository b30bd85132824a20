// Makes and removes links. Edges with a free slot are sorted into a hashed grid; in parallel each
// proposes the nearest that it touches; and the proposals are granted in a fixed order.
#include "motion/solver/hair_contact.h"

#include "base/sort.h"

enum { MOST_CANDIDATES = 32 };

// Cells shrink until they hold about this many edges, so crowded hair costs no more for each edge.
static const float CROWD = 5;

static tsl_hair_contact *slots_of(const tsl_state *state, uint32_t edge) {
    return tsl_hair_contacts(state, edge / LANES);
}

// The slot in which `edge` holds `partner`, or NULL. A partner of 0 finds a free slot.
static tsl_hair_contact *slot_with(const tsl_state *state, uint32_t edge, uint32_t partner) {
    tsl_hair_contact *slots = slots_of(state, edge);
    for (int slot = 0; slot < TSL_LINK_SLOTS; slot++)
        if ((uint32_t)slots[slot].partner[edge % LANES] == partner) return &slots[slot];
    return NULL;
}

static void set_half(tsl_hair_contact *link, uint32_t edge, uint32_t partner,
                     const float numbers[3]) {
    int lane = edge % LANES;
    link->partner[lane] = (int32_t)partner;
    link->rest[lane] = numbers[0], link->age[lane] = link->opened[lane] = 0;
    link->stiction[lane] = numbers[1], link->break_distance[lane] = numbers[2];
    vf3_set(&link->shear, lane, v3(0, 0, 0));
}

static void join(tsl_state *state, uint32_t a, uint32_t b, const float numbers[3]) {
    set_half(slot_with(state, a, 0), a, b, numbers);
    set_half(slot_with(state, b, 0), b, a, numbers);
}

TSL_INLINE void remove_broken(tsl_state *state) {
    static const float none[3] = {0};
    tsl_hair_contact *links = tsl_hair_contacts(state, 0);
    for (size_t i = 0; i < state->row_count * TSL_LINK_SLOTS; i++)
        for (unsigned bits = vi_bits(vf_below(links[i].rest, 0)); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            uint32_t edge = (uint32_t)(i / TSL_LINK_SLOTS * LANES) + (uint32_t)lane,
                     partner = (uint32_t)links[i].partner[lane];
            tsl_hair_contact *other = slot_with(state, partner, edge);
            if (other) set_half(other, partner, 0, none);
            set_half(&links[i], edge, 0, none);
        }
}

typedef struct grid {
    const tsl_step *step;
    size_t count;
    float cell, per_cell;
    f4 *middles;               // of the edges as they were found
    uint32_t mask, *starts;    // of each bucket among the sorted edges
    uint32_t *free, *keys;     // the edges as they were found, and their buckets; then their places
    uint32_t *edges, *strands; // sorted
    float *x, *y, *z;          // their middles
    uint32_t *proposals;       // TSL_LINK_SLOTS for each, nearest first; 0 for none
} grid;

// Cells that are neighbours along x have neighbouring buckets, so three make one run.
TSL_INLINE uint32_t bucket(const grid *cells, i4 cell, int dy, int dz) {
    uint32_t row = (uint32_t)(cell[1] + dy) * 0x9e3779b1U + (uint32_t)(cell[2] + dz) * 0x85ebca77U;
    return 1 + (((row >> 8) + (uint32_t)cell[0]) & cells->mask);
}

TSL_INLINE i4 cell_of(const grid *cells, f4 p) {
    return i4_truncate(p * cells->per_cell + 0x1p12f);
}

// Counts the edges in each bucket, and returns how many share one with the typical edge.
TSL_INLINE float count_buckets(grid *cells) {
    memset(cells->starts, 0, (cells->mask + 5) * sizeof(uint32_t));
    cells->per_cell = 1 / cells->cell;
    size_t shared = 0;
    for (size_t i = 0; i < cells->count; i++) {
        cells->keys[i] = bucket(cells, cell_of(cells, cells->middles[i]), 0, 0);
        shared += cells->starts[cells->keys[i] + 2]++;
    }
    return 2 * (float)shared / (float)cells->count;
}

TSL_INLINE void sort_edges(grid *cells) {
    const tsl_step *step = cells->step;
    float touch = 2 * step->inputs->material->mean_radius, along = 0.7f * step->rods->mean_edge;
    cells->cell = maxf(sqrtf(touch * touch + along * along), 1e-4f);
    for (int pass = 0; pass < 3; pass++) {
        float crowd = count_buckets(cells);
        if (pass == 2 || crowd < 1.5f * CROWD || cells->cell <= 1.2f * touch) break;
        cells->cell = maxf(cells->cell * sqrtf(CROWD / crowd), maxf(1.2f * touch, 1e-4f));
    }
    for (size_t b = 2; b < cells->mask + 5; b++) cells->starts[b] += cells->starts[b - 1];
    for (size_t i = 0; i < cells->count; i++) {
        uint32_t edge = cells->free[i], at = cells->starts[cells->keys[i] + 1]++;
        f4 middle = cells->middles[i];
        cells->keys[i] = at;
        cells->edges[at] = edge, cells->strands[at] = step->rods->strand_of[edge];
        cells->x[at] = middle[0], cells->y[at] = middle[1], cells->z[at] = middle[2];
    }
}

TSL_INLINE vi strands_linked_to(const tsl_step *step, uint32_t edge) {
    vi strands = vi_all((int32_t)step->rods->strand_of[edge]);
    const tsl_hair_contact *slots = slots_of(step->state, edge);
    for (int slot = 0; slot < TSL_LINK_SLOTS; slot++)
        strands[slot] = (int32_t)step->rods->strand_of[slots[slot].partner[edge % LANES]];
    return strands;
}

// Edges of strands that this one is not yet linked to. Each pair is seen from one side only.
TSL_INLINE size_t find_candidates(const grid *cells, size_t i, int32_t *found) {
    static const int rows[][2] = {{0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};
    tsl_vec3 p = v3(cells->x[i], cells->y[i], cells->z[i]);
    i4 cell = cell_of(cells, (f4){p.x, p.y, p.z});
    vi known = strands_linked_to(cells->step, cells->edges[i]);
    size_t count = 0;
    for (size_t r = 0; r < TSL_COUNT(rows); r++) {
        uint32_t key = bucket(cells, cell, rows[r][0], rows[r][1]), end = cells->starts[key + 2];
        for (size_t at = r ? cells->starts[key - 1] : i + 1; at < end && count < MOST_CANDIDATES;
             at += LANES) {
            vf3 gap = {vf_load(cells->x + at) - p.x, vf_load(cells->y + at) - p.y,
                       vf_load(cells->z + at) - p.z};
            vi near = vf_below(vf3_dot(gap, gap), cells->cell * cells->cell) &
                      vi_less(VI_LANE, vi_all((int32_t)(end - at)));
            vi strands = (vi)vf_load((const float *)cells->strands + at);
#pragma GCC unroll 5
            for (int slot = 0; slot <= TSL_LINK_SLOTS; slot++) near &= strands != known[slot];
            size_t added;
            vf_store((float *)found + count, vf_shuffle(vf_load((const float *)cells->edges + at),
                                                        vi_packing(vi_bits(near), &added)));
            count += added;
        }
    }
    return count;
}

// In the order of the rows and not of the buckets, which would miss the cache at every edge.
TSL_KERNEL_TASK(tsl_hair_contacts_propose) {
    const grid *cells = user;
    const tsl_mark *marks = cells->step->marks;
    for (size_t i = begin; i < end; i++) {
        int32_t found[MOST_CANDIDATES + 2 * LANES];
        size_t count = find_candidates(cells, cells->keys[i], found);
        uint32_t edge = cells->free[i], *best = cells->proposals + i * TSL_LINK_SLOTS;
        float least[TSL_LINK_SLOTS];
        for (int n = 0; n < TSL_LINK_SLOTS; n++) best[n] = 0, least[n] = INFINITY;
        vf3 start = vf3_all(marks[edge - LANES].position),
            along = vf3_sub(vf3_all(marks[edge].position), start);
        for (size_t at = 0; at < count; at += LANES) {
            vi real = vi_less(VI_LANE, vi_all((int32_t)(count - at)));
            vi others =
                vi_select(real, (vi)vf_load((const float *)found + at), vi_all((int32_t)edge));
            tsl_marked a = tsl_marks_at(marks, others - LANES, 0),
                       b = tsl_marks_at(marks, others, 0);
            vf squared =
                tsl_edges_approach(start, along, a.vector, vf3_sub(b.vector, a.vector)).squared;
            vf touch = b.number + marks[edge].radius;
            vi touching = real & vf_less(squared, touch * touch);
            // Two edges that share the nearest point would leave the choice to rounding.
            squared *= 1 + 0.02f * vf_from(others >> 3 & 1);
            for (unsigned bits = vi_bits(touching); bits; bits &= bits - 1) {
                int lane = __builtin_ctz(bits), n = TSL_LINK_SLOTS - 1;
                if (squared[lane] >= least[n]) continue;
                for (; n && least[n - 1] > squared[lane]; n--)
                    least[n] = least[n - 1], best[n] = best[n - 1];
                least[n] = squared[lane], best[n] = (uint32_t)others[lane];
            }
        }
    }
}

// How near `a` comes to the stretch of the other strand about `b` in the groom. Overlap there is
// the rest distance, so that links keep the groom's volume and never inflate it.
TSL_INLINE float groomed_distance(const tsl_rods *rods, uint32_t a, uint32_t b) {
    uint32_t strand = rods->strand_of[b], next = b + LANES;
    bool first = rods->strand_of[b - LANES] != strand,
         last = next >= rods->row_count * LANES || rods->strand_of[next] != strand;
    vf3 from = vf3_all(tsl_groomed(rods, b - LANES)), to = vf3_all(tsl_groomed(rods, b));
    vi before = (VI_LANE == 0) & vi_all(-!first), after = (VI_LANE == 1) & vi_all(-!last);
    vf3 starts = vf3_select(before, vf3_all(tsl_groomed(rods, b - (first ? 1 : 2) * LANES)),
                            vf3_select(after, to, from)),
        ends = vf3_select(after, vf3_all(tsl_groomed(rods, last ? b : next)),
                          vf3_select(before, from, to));
    vf3 start = vf3_all(tsl_groomed(rods, a - LANES));
    vf3 along = vf3_sub(vf3_all(tsl_groomed(rods, a)), start);
    return sqrtf(vf_least(tsl_edges_approach(start, along, starts, vf3_sub(ends, starts)).squared));
}

// An edge needs only one link to any other strand.
TSL_INLINE bool may_link(const tsl_step *step, uint32_t edge, uint32_t to) {
    const tsl_hair_contact *slots = slots_of(step->state, edge);
    bool room = false;
    for (int slot = 0; slot < TSL_LINK_SLOTS; slot++) {
        int32_t partner = slots[slot].partner[edge % LANES];
        if (step->rods->strand_of[partner] == step->rods->strand_of[to]) return false;
        room |= !partner;
    }
    return room;
}

TSL_INLINE void grant(const grid *cells) {
    const tsl_step *step = cells->step;
    const tsl_material_row *material = step->inputs->material->rows;
    for (size_t rank = 0; rank < TSL_LINK_SLOTS; rank++)
        for (size_t i = 0; i < cells->count; i++) {
            uint32_t a = cells->free[i], b = cells->proposals[i * TSL_LINK_SLOTS + rank];
            if (!b || !may_link(step, a, b) || !may_link(step, b, a)) continue;
            const tsl_material_row *of_a = &material[a / LANES], *of_b = &material[b / LANES];
            float touch = step->marks[a].radius + step->marks[b].radius;
            join(step->state, a, b,
                 (float[]){minf(touch, groomed_distance(step->rods, a, b)),
                           minf(of_a->stiction[a % LANES], of_b->stiction[b % LANES]),
                           minf(of_a->break_distance[a % LANES], of_b->break_distance[b % LANES])});
        }
}

// Middles are in the head's frame, so that the same links are made whichever way it faces.
TSL_INLINE void find_free_edges(grid *cells) {
    const tsl_step *step = cells->step;
    vquat back = vquat_all(quat_inverse(step->state->base));
    for (size_t row = 1; row < step->rods->row_count; row++) {
        vi edges = VI_LANE + (int32_t)(row * LANES), full = vi_all(-1);
        for (int slot = 0; slot < TSL_LINK_SLOTS; slot++)
            full &= vi_less(vi_all(0), tsl_hair_contacts(step->state, row)[slot].partner);
        if (!vi_bits(~full)) continue;
        tsl_marked end = tsl_marks_at(step->marks + row * LANES, VI_LANE, 0);
        vf3 sum =
            vf3_add(end.vector, tsl_marks_at(step->marks + (row - 1) * LANES, VI_LANE, 0).vector);
        vf3 middle = vquat_rotate(back, vf3_times(sum, 0.5f));
        vi near = vf_below(vf3_dot(middle, middle), 1e6f);
        for (unsigned bits = vi_bits(~full & near & vf_above(end.number, 0)); bits;
             bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            cells->middles[cells->count] = (f4){middle.x[lane], middle.y[lane], middle.z[lane]};
            cells->free[cells->count++] = (uint32_t)edges[lane];
        }
    }
}

TSL_KERNEL(tsl_hair_contacts_update, tsl_scope *scope, const tsl_step *step) {
    remove_broken(step->state);
    if (!step->inputs->contact) return;
    size_t most = step->rods->row_count * LANES;
    grid cells = {step, .free = TSL_NEW(scope, uint32_t, most),
                  .middles = TSL_NEW(scope, f4, most)};
    if (!scope->context->status) find_free_edges(&cells);
    if (!cells.count) return;
    for (cells.mask = 255; cells.mask < cells.count;) cells.mask = 2 * cells.mask + 1;
    size_t count = cells.count;
    cells.starts = TSL_NEW(scope, uint32_t, cells.mask + 5);
    cells.keys = TSL_NEW(scope, uint32_t, count * (6 + TSL_LINK_SLOTS));
    if (!cells.keys) return;
    cells.proposals = cells.keys + count;
    cells.edges = cells.proposals + count * TSL_LINK_SLOTS, cells.strands = cells.edges + count;
    cells.x = (float *)(cells.strands + count), cells.y = cells.x + count,
    cells.z = cells.y + count;
    sort_edges(&cells);
    if (!tsl_parallel(scope->context, count, 1024, TSL_THIS_PATH(tsl_hair_contacts_propose),
                      &cells))
        grant(&cells);
}

tsl_status tsl_hair_contacts_renew(tsl_context *context, const tsl_step *step) {
    TSL_SCOPE(scope, context);
    TSL_PICK(tsl_hair_contacts_update)(scope, step);
    return context->status;
}
