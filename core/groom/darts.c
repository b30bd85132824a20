// Darts are thrown in rounds, three to each doubling of the density. A round bins its darts and
// the points so far into cubes a dozen radii wide, each few enough to compare by brute force in
// vectors. Cubes are settled in eight phases, so those running at once are never neighbours.
#include "groom/darts.h"

#include "base/simd.h"
#include "base/sort.h"

enum { PHASES = 8, STEPS = 4, CELL_RADII = 12, MOST_NEAR = 1024 };

static const double GROWTH = 1.2599210498948732; // of the rank in a round

// A dart of rank n keeps SPACING / sqrt(n) clear, which is 0.57 of hexagonal packing. DARTS is the
// number thrown for each that sticks, measured so that rank n comes to n points a square metre.
static const double SPACING = 0.612, DARTS = 8.9;

typedef struct cell {
    uint64_t key;
    uint32_t darts[STEPS + 1]; // bounds in `order`, which is by cell and then roughly by rank
    uint32_t first, old, count, room; // in `settled`: earlier rounds' points, then this one's
} cell;

typedef struct settled {
    tsl_vec3 point;
    uint32_t dart;
} settled;

// A dart in flight. Most miss, so the rest of a tsl_dart is worked out again for those that stick.
typedef struct flight {
    tsl_vec3 point;
    float rank;
} flight;

typedef struct volley {
    const tsl_scalp *scalp;
    const double *areas; // before each probe's patch
    const tsl_spot *patches;
    const float *legs;
    tsl_vec3 corner; // of the cells
    uint32_t seed;
    double low, high, per_area, shift; // ranks; darts a square metre; where their count starts
    uint64_t serial;
    float cell_size;
    uint32_t *firsts; // each patch's first dart
    flight *darts;
    uint32_t *patch_of;
    tsl_map cell_of;
    cell *cells;
    uint32_t *order, *phase;
    settled *settled;
} volley;

static uint64_t cell_key(tsl_vec3 corner, float size, tsl_vec3 point) {
    tsl_vec3 at = v3_scale(v3_sub(point, corner), 1 / size);
    return (uint64_t)((int32_t)at.x + 2) | (uint64_t)((int32_t)at.y + 2) << 21 |
           (uint64_t)((int32_t)at.z + 2) << 42;
}

static uint64_t beside(uint64_t key, int which) {
    return key + (uint64_t)(which % 3 - 1) + ((uint64_t)(which / 3 % 3 - 1) << 21) +
           ((uint64_t)(which / 9 - 1) << 42);
}

static uint64_t darts_before(const volley *job, size_t patch) {
    return (uint64_t)(int64_t)(job->areas[patch] * job->per_area + job->shift);
}

typedef struct throws {
    vf3 points;
    vf rank, u, v;
} throws;

// Eight darts at a patch, from their serial numbers.
TSL_INLINE throws throw_at(const volley *job, size_t patch, uint64_t serial) {
    const tsl_mesh *mesh = job->scalp->mesh;
    tsl_spot spot = job->patches[patch];
    uint32_t triangle = job->scalp->triangles[spot.triangle];
    tsl_vec3 a = tsl_mesh_corner(mesh, triangle, 0);
    vu low = (vu)VI_LANE + (uint32_t)serial;
    vu high = (uint32_t)(serial >> 32) -
              (vu)vi_less((vi)low ^ INT32_MIN, vi_all((int32_t)serial ^ INT32_MIN));
    vu first = vu_mix(vu_mix(low ^ job->seed) + high), second = vu_mix(first + 0x9e3779b9U);
    vf x = vf_from((vi)(first >> 16)), y = vf_from((vi)(first & 0xffff)),
       leg = vf_all(job->legs[patch] * 0x1p-16f);
    throws made = {.rank = (float)job->low +
                           vf_from((vi)(second >> 8)) * ((float)(job->high - job->low) * 0x1p-24f),
                   .u = spot.at.x + leg * (vf_min(x, y) + 0.25f),
                   .v = spot.at.y + leg * (vf_abs(x - y) + 0.25f)};
    made.points = vf3_madd(
        vf3_madd(vf3_all(a), vf3_all(v3_sub(tsl_mesh_corner(mesh, triangle, 1), a)), made.u),
        vf3_all(v3_sub(tsl_mesh_corner(mesh, triangle, 2), a)), made.v);
    return made;
}

TSL_KERNEL_TASK(tsl_darts_aim) {
    const volley *job = user;
    for (size_t patch = begin; patch < end; patch++) {
        if (job->firsts[patch] == job->firsts[patch + 1]) continue;
        uint64_t serial = job->serial + darts_before(job, patch);
        for (size_t at = job->firsts[patch]; at < job->firsts[patch + 1];
             at += LANES, serial += LANES) {
            throws made = throw_at(job, patch, serial);
            vf pairs[4];
            vf_transpose_halves(made.points.x, made.points.y, made.points.z, made.rank, pairs);
            const f4 darts[] = {vf_low(pairs[0]),  vf_low(pairs[1]),  vf_low(pairs[2]),
                                vf_low(pairs[3]),  vf_high(pairs[0]), vf_high(pairs[1]),
                                vf_high(pairs[2]), vf_high(pairs[3])};
            // Later patches of the block overwrite the excess.
            if (at + LANES <= job->firsts[end]) {
                memcpy(job->darts + at, darts, sizeof darts);
                vf_store((float *)job->patch_of + at, (vf)vi_all((int32_t)patch));
                continue;
            }
            for (size_t lane = 0; at + lane < job->firsts[end]; lane++)
                memcpy(job->darts + at + lane, &darts[lane], sizeof(flight)),
                    job->patch_of[at + lane] = (uint32_t)patch;
        }
    }
}

TSL_KERNEL(tsl_darts_keep, const volley *job, const cell *own, tsl_dart *kept) {
    for (uint32_t i = own->old; i < own->count; i++) {
        uint32_t dart = job->settled[own->first + i].dart, patch = job->patch_of[dart];
        uint64_t serial = job->serial + darts_before(job, patch) + (dart - job->firsts[patch]);
        throws made = throw_at(job, patch, serial);
        *kept++ = (tsl_dart){vf3_lane(&made.points, 0),
                             made.rank[0],
                             serial,
                             {job->patches[patch].triangle, {made.u[0], made.v[0]}}};
    }
}

// The points of a cell and its neighbours that can touch its darts.
TSL_INLINE size_t gather(const volley *job, const cell *own, tsl_vec3 *near) {
    float reach = job->cell_size * (0.5f + 1.01f / CELL_RADII);
    vf3 centre = vf3_all(
        v3_madd(job->corner,
                v3((float)(own->key & 0x1fffff) - 1.5f, (float)(own->key >> 21 & 0x1fffff) - 1.5f,
                   (float)(own->key >> 42) - 1.5f),
                job->cell_size));
    const cell *around[27];
    size_t count = 0, cells = 0;
    for (int which = 0; which < 27; which++) {
        uint32_t index = tsl_map_find(&job->cell_of, beside(own->key, which))->value;
        around[cells] = job->cells + (index != TSL_NONE ? index : 0);
        cells += index != TSL_NONE;
    }
    for (size_t c = 0; c < cells; c++)
        for (uint32_t at = 0; at < around[c]->count && count + LANES <= MOST_NEAR; at += LANES) {
            // Reading on past a cell's points is safe: each has spare room.
            const settled *points = job->settled + around[c]->first + at;
            vf rows[4];
            vf_transpose_halves(vf_join(f4_load(points), f4_load(points + 4)),
                                vf_join(f4_load(points + 1), f4_load(points + 5)),
                                vf_join(f4_load(points + 2), f4_load(points + 6)),
                                vf_join(f4_load(points + 3), f4_load(points + 7)), rows);
            vi live = vi_less(VI_LANE, vi_all((int32_t)(around[c]->count - at)));
            vf3 gap = vf3_sub(
                (vf3){vf_keep(live, rows[0]), vf_keep(live, rows[1]), vf_keep(live, rows[2])},
                centre);
            vi close = vf_below(vf_max(vf_abs(gap.x), vf_max(vf_abs(gap.y), vf_abs(gap.z))), reach);
            for (unsigned bits = vi_bits(close & live); bits; bits &= bits - 1)
                near[count++] = points[__builtin_ctz(bits)].point;
        }
    return count;
}

TSL_KERNEL_TASK(tsl_darts_settle) {
    const volley *job = user;
    tsl_vec3 near[MOST_NEAR];
    for (size_t item = begin; item < end; item++) {
        cell *own = &job->cells[job->phase[item]];
        size_t last = own->darts[STEPS];
        for (size_t at = own->darts[0]; at < last; at++)
            __builtin_prefetch(&job->darts[job->order[at]]);
        size_t count = gather(job, own, near);
        for (size_t at = own->darts[0]; at < last; at += LANES) {
            const float *from[LANES];
            for (size_t lane = 0; lane < LANES; lane++)
                from[lane] = &job->darts[job->order[TSL_MIN(at + lane, last - 1)]].point.x;
            vf dart[4], least = vf_all(INFINITY);
            vf_load_across(from, 0, dart);
            vf3 points = {dart[0], dart[1], dart[2]};

#pragma GCC unroll 4
            for (size_t i = 0; i < count; i++) {
                vf3 gap = vf3_sub(points, vf3_all(near[i]));
                least = vf_min(least, vf3_dot(gap, gap));
            }
            vi clear = vf_above(least * dart[3], (float)(SPACING * SPACING));
            for (unsigned bits = vi_bits(clear); bits && count < MOST_NEAR; bits &= bits - 1) {
                size_t lane = (size_t)__builtin_ctz(bits);
                if (!clear[lane] || at + lane >= last || own->count + LANES == own->room) continue;
                near[count] = vf3_lane(&points, (int)lane);
                job->settled[own->first + own->count++] =
                    (settled){near[count], job->order[at + lane]};
                vf3 gap = vf3_sub(points, vf3_all(near[count++]));
                clear &= vf_above(vf3_dot(gap, gap) * dart[3], (float)(SPACING * SPACING));
            }
        }
    }
}

// Sorts the darts and the earlier points into cells, and returns the number of cells.
static size_t bin(tsl_scope *scope, volley *job, size_t thrown, const tsl_list *stuck) {
    const tsl_dart *old = stuck->items;
    size_t total = thrown + stuck->count;
    uint32_t *homes = TSL_NEW(scope, uint32_t, total);
    tsl_list cells = {0};
    size_t most = 256;
    job->cell_of = tsl_map_new(scope, 4 * most);
    if (scope->context->status) return 0;
    float per_step = STEPS / (float)(job->high - job->low), low = (float)job->low;
    for (size_t i = 0; i < total; i++) {
        uint64_t key = cell_key(job->corner, job->cell_size,
                                i < thrown ? job->darts[i].point : old[i - thrown].point);
        uint32_t index = tsl_map_add(&job->cell_of, key, (uint32_t)cells.count);
        if (index == cells.count) {
            TSL_PUSH(scope, &cells, cell, (cell){key});
            if (cells.count == most) job->cell_of = tsl_map_new(scope, 4 * (most *= 4));
            if (scope->context->status) return 0;
            for (uint32_t c = 0; 4 * cells.count == most && c < cells.count; c++)
                tsl_map_add(&job->cell_of, ((cell *)cells.items)[c].key, c);
        }
        cell *home = (cell *)cells.items + index;
        int step =
            i < thrown ? (int)((job->darts[i].rank - low) * per_step * 0.9999f) & (STEPS - 1) : 0;
        ++*(i < thrown ? &home->darts[step + 1] : &home->old);
        homes[i] = index * STEPS + (uint32_t)step;
    }
    job->cells = cells.items;
    uint32_t darts = 0, room = 0;
    for (cell *own = job->cells; own && own < job->cells + cells.count; own++) {
        own->darts[0] = darts;
        for (int step = 1; step <= STEPS; step++) {
            uint32_t size = own->darts[step];
            own->darts[step] = darts;
            darts += size;
        }
        own->first = room;
        room += own->room = own->old + (darts - own->darts[0]) / 5 + 3 * LANES;
    }
    job->order = TSL_NEW(scope, uint32_t, thrown);
    job->settled = TSL_NEW(scope, settled, room);
    if (scope->context->status) return 0;
    for (uint32_t i = 0; i < total; i++) {
        cell *home = &job->cells[homes[i] / STEPS];
        if (i < thrown)
            job->order[home->darts[homes[i] % STEPS + 1]++] = i;
        else
            job->settled[home->first + home->count++].point = old[i - thrown].point;
    }
    return cells.count;
}

// Numbers the darts of the patches near any probe that still wants more. The margin is wide enough
// that leaving out the others changes nothing that is wanted.
static size_t count_darts(tsl_scope *scope, volley *job, const tsl_strands *probes,
                          const float *wanted, float widest_patch) {
    size_t done = 0, total = 0;
    bool worth_skipping = job->areas[probes->count] * job->per_area > (double)probes->count;
    for (size_t i = 0; worth_skipping && i < probes->count; i++) done += wanted[i] <= job->low;
    float size = maxf(job->cell_size, 0.7f * widest_patch);
    tsl_map wanting = done ? tsl_map_new(scope, probes->count - done) : (tsl_map){0};
    if (scope->context->status) return 0;
    for (size_t i = 0; done && i < probes->count; i++)
        if (wanted[i] > job->low)
            tsl_map_add(&wanting, cell_key(job->corner, size, probes->positions[i]), 0);
    uint64_t recent = 0, before = darts_before(job, 0);
    if (!done && darts_before(job, probes->count) < INT32_MAX) {
        const volley own = *job; // a copy that no store can alias
        for (size_t i = 0; i <= probes->count; i++) own.firsts[i] = (uint32_t)darts_before(&own, i);
        return own.firsts[probes->count];
    }
    bool near = true;
    for (size_t i = 0; i < probes->count && total < INT32_MAX; i++) {
        bool live = !done || wanted[i] > job->low;
        uint64_t key = live ? recent : cell_key(job->corner, size, probes->positions[i]);
        if (key != recent) near = false;
        for (int which = 0; key != recent && which < 27 && !near; which++)
            near = tsl_map_find(&wanting, beside(key, which))->value != TSL_NONE;
        recent = key;
        uint64_t after = darts_before(job, i + 1);
        job->firsts[i] = (uint32_t)total;
        total += live || near ? after - before : 0;
        before = after;
    }
    job->firsts[probes->count] = (uint32_t)total;
    if (total >= INT32_MAX)
        tsl_fail(scope->context, TSL_MEMORY,
                 "the density is too uneven; choose a scalp that fits the dense part");
    return total;
}

static tsl_status throw_round(tsl_scope *outer, volley *job, const tsl_strands *probes,
                              const float *wanted, float widest_patch, tsl_list *stuck) {
    tsl_context *context = outer->context;
    TSL_SCOPE(scope, context);
    size_t thrown = count_darts(scope, job, probes, wanted, widest_patch);
    job->darts = TSL_NEW(scope, flight, thrown);
    job->patch_of = TSL_NEW(scope, uint32_t, thrown);
    TSL_TRY(tsl_parallel(context, probes->count, thrown > 8192 ? 2048 : probes->count,
                         TSL_PICK(tsl_darts_aim), job));
    size_t cells = bin(scope, job, thrown, stuck);
    job->phase = TSL_NEW(scope, uint32_t, cells);
    for (uint64_t phase = 0; phase < PHASES && !context->status; phase++) {
        size_t count = 0;
        for (uint32_t i = 0; i < cells; i++) {
            uint64_t key = job->cells[i].key;
            job->phase[count] = i;
            count += ((key & 1) | (key >> 20 & 2) | (key >> 40 & 4)) == phase &&
                     job->cells[i].darts[0] < job->cells[i].darts[STEPS];
        }
        tsl_parallel(context, count, 16, TSL_PICK(tsl_darts_settle), job);
    }
    for (const cell *own = job->cells; !context->status && own < job->cells + cells; own++) {
        size_t count = own->count - own->old;
        tsl_dart *added = count ? tsl_list_add(outer, stuck, count, sizeof *added) : NULL;
        if (added) TSL_PICK(tsl_darts_keep)(job, own, added);
    }
    return context->status;
}

tsl_list tsl_throw_darts(tsl_scope *scope, const tsl_scalp *scalp, const tsl_strands *probes,
                         const float *wanted, uint32_t seed) {
    tsl_list stuck = {0};
    double *areas = TSL_ZEROED(scope, double, probes->count + 1);
    tsl_spot *patches = TSL_NEW(scope, tsl_spot, probes->count);
    float *legs = TSL_NEW(scope, float, probes->count), widest = 0, highest = 0;
    volley job = {scalp,
                  areas,
                  patches,
                  legs,
                  .seed = tsl_salt(seed, 1),
                  .firsts = TSL_NEW(scope, uint32_t, probes->count + 1)};
    if (!job.firsts) return stuck;
    tsl_box box = TSL_EMPTY_BOX;
    for (uint32_t i = 0, at = 0; i < scalp->count; i++) {
        tsl_box own = TSL_EMPTY_BOX;
        for (int k = 0; k < 3; k++)
            own = box_add(own, tsl_mesh_corner(scalp->mesh, scalp->triangles[i], k));
        box = box_join(box, own);
        uint32_t cuts = tsl_probe_cuts(scalp, i);
        widest = maxf(widest, v3_largest(box_size(own)) / (float)cuts);
        double area = 0.5 * v3_length(tsl_mesh_cross(scalp->mesh, scalp->triangles[i]));
        for (uint32_t part = 0; part < cuts * cuts; part++, at++) {
            patches[at].triangle = i;
            tsl_triangle_part(cuts, part, &patches[at].at, &legs[at]);
            areas[at + 1] = areas[at] + area / (cuts * cuts);
            highest = maxf(highest, wanted[at]);
        }
    }
    job.low = 0.5 / areas[probes->count];
    for (uint32_t index = 0; job.low < highest || !index; index++, job.low = job.high) {
        job.high = job.low * GROWTH;
        job.per_area = DARTS * (job.high - job.low);
        job.shift = tsl_random(job.seed, index);
        job.cell_size = (float)(CELL_RADII * SPACING / sqrt(job.low));
        job.corner = v3_madd(box.min, v3(1, 1, 1), -job.cell_size * (float)job.shift);
        if (v3_largest(box_size(box)) > 2e6f * job.cell_size)
            tsl_fail(scope->context, TSL_INVALID,
                     "the roots are too close for so wide a scalp; split it, or lower the count");
        if (scope->context->status || throw_round(scope, &job, probes, wanted, widest, &stuck))
            break;
        job.serial += darts_before(&job, probes->count);
    }
    return stuck;
}
