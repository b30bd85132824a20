// Darts are thrown in rounds, three to each doubling of the density. A round walks down a tree of
// patches, and each half takes from its parent only the points that could touch it. So a leaf has a
// few dozen darts and as many points, which are compared by brute force in vectors. The top of the
// tree is a fixed set of plots, and those that run at once are never neighbours.
#include "groom/grow/poisson.h"

#include "base/simd.h"
#include "base/sort.h"
#include "groom/grow/patches.h"

enum { PLOTS = 64, LEAF_DARTS = 64, MOST_VECTORS = LEAF_DARTS / LANES + 1 };

static const double GROWTH = 1.2599210498948732; // of the rank in a round

// A dart of rank n keeps SPACING / sqrt(n) clear, which is 0.56 of hexagonal packing. DARTS is the
// number thrown for each that sticks, measured so that rank n comes to n points a square metre.
static const double SPACING = 0.602, DARTS = 8.5;

// Radii from wanted hair, beyond which leaving darts out changes nothing that is wanted.
static const float MARGIN = 16;

// Points by component, with a vector to spare after the last.
typedef struct cloud {
    float *x, *y, *z;
    size_t count, room;
} cloud;

typedef struct span {
    size_t begin, end;
} span;

typedef struct plot {
    tsl_scope scope;
    tsl_list patches; // its own first
    tsl_box box;
    cloud points;
    tsl_list darts;  // one for each point
    uint64_t beside; // a bit for each plot within a radius, itself included
} plot;

typedef struct volley {
    tsl_quilt quilt;
    plot plots[PLOTS];
    uint32_t seed;
    double low, high, per_area, shift; // ranks; darts a square metre; where their count starts
    uint64_t serial;
    float radius, margin;
    cloud wanted;           // empty if darts are wanted everywhere
    uint8_t running[PLOTS]; // the plots in hand
} volley;

// One plot's walk. The spans of all the patches on the way down lie in `stack`.
typedef struct walk {
    const volley *job;
    plot *own;
    tsl_scope *scope;
    cloud stack;
} walk;

static bool grow_cloud(tsl_scope *scope, cloud *points, size_t more) {
    size_t room = 2 * (points->count + more + LANES), bytes = points->count * sizeof(float);
    float *x = TSL_NEW(scope, float, 3 * room);
    if (!x) return false;
    if (bytes) {
        memcpy(x, points->x, bytes);
        memcpy(x + room, points->y, bytes);
        memcpy(x + 2 * room, points->z, bytes);
    }
    tsl_drop(scope, points->x);
    *points = (cloud){x, x + room, x + 2 * room, points->count, room};
    return true;
}

TSL_INLINE bool reserve(tsl_scope *scope, cloud *points, size_t more) {
    return points->count + more + LANES <= points->room || grow_cloud(scope, points, more);
}

TSL_INLINE void append(cloud *points, tsl_vec3 point) {
    size_t at = points->count++;
    points->x[at] = point.x, points->y[at] = point.y, points->z[at] = point.z;
}

TSL_INLINE vf3 cloud_at(const cloud *points, size_t at) {
    return (vf3){vf_all(points->x[at]), vf_all(points->y[at]), vf_all(points->z[at])};
}

// Pushes those of some points that are within reach of a box. `from` may be the stack itself.
TSL_INLINE void push_near(walk *at, const cloud *from, span some, tsl_box box, float reach) {
    if (some.begin == some.end || !reserve(at->scope, &at->stack, some.end - some.begin)) return;
    vf3 centre = vf3_all(box_centre(box));
    vf3 half = vf3_all(v3_madd(v3(reach, reach, reach), box_size(box), 0.5f));
    const cloud source = *from, stack = at->stack; // copies that no store can alias
    size_t count = stack.count, added;
    for (size_t i = some.begin; i < some.end; i += LANES, count += added) {
        vi live = vi_less(VI_LANE, vi_all((int32_t)TSL_MIN(some.end - i, (size_t)LANES)));
        vf3 p = {vf_keep(live, vf_load(source.x + i)), vf_keep(live, vf_load(source.y + i)),
                 vf_keep(live, vf_load(source.z + i))};
        p = vf3_compress(p,
                         vi_bits(live & vf_less(vf_abs(p.x - centre.x), half.x) &
                                 vf_less(vf_abs(p.y - centre.y), half.y) &
                                 vf_less(vf_abs(p.z - centre.z), half.z)),
                         &added);
        vf_store(stack.x + count, p.x), vf_store(stack.y + count, p.y),
            vf_store(stack.z + count, p.z);
    }
    at->stack.count = count;
}

static uint64_t darts_before(const volley *job, double area) {
    return (uint64_t)(int64_t)(area * job->per_area + job->shift);
}

// The triangle under each dart of a leaf, and under as many more as fill its last vector.
TSL_INLINE void aim(const volley *job, const tsl_scalp_patch *leaf, uint64_t first, size_t count,
                    uint32_t *triangles) {
    size_t done = 0;
    for (uint32_t i = leaf->first, last = i + leaf->count - 1; done < count; i++) {
        // Where there are many triangles to a dart, most are passed over.
        for (uint32_t step = leaf->count / LEAF_DARTS; step; step /= 2)
            while (i + step <= last &&
                   darts_before(job, job->quilt.ends[i + step - 1]) <= first + done)
                i += step;
        uint64_t end = i < last ? darts_before(job, job->quilt.ends[i]) - first : count;
        vf triangle = (vf)vi_all((int32_t)job->quilt.order[i].index);
        end = TSL_MIN(end, count);
        vf_store((float *)triangles + done, triangle);
        for (size_t at = done + LANES; at < end + LANES - 1; at += LANES)
            vf_store((float *)triangles + at, triangle);
        done = end;
    }
}

typedef struct throws {
    vf3 points;
    vf rank, u, v;
} throws;

// A vector of darts, from their serial numbers.
TSL_INLINE throws throw_at(const volley *job, const tsl_scalp_patch *leaf,
                           const uint32_t *triangles, uint64_t serial) {
    vu low = (vu)VI_LANE + (uint32_t)serial;
    vu high = (uint32_t)(serial >> 32) -
              (vu)vi_less((vi)low ^ INT32_MIN, vi_all((int32_t)serial ^ INT32_MIN));
    vu first = vu_mix(vu_mix(low ^ job->seed) + high), second = vu_mix(first + 0x9e3779b9U);
    vf x = vf_from((vi)(first >> 16)), y = vf_from((vi)(first & 0xffff));
    vf s = (vf_min(x, y) + 0.25f) * 0x1p-16f, t = (vf_abs(x - y) + 0.25f) * 0x1p-16f;
    const tsl_vec2 *c = leaf->corners;
    throws made = {.rank = (float)job->low +
                           vf_from((vi)(second >> 8)) * ((float)(job->high - job->low) * 0x1p-24f),
                   .u = c[0].x + (s * (c[1].x - c[0].x) + t * (c[2].x - c[0].x)),
                   .v = c[0].y + (s * (c[1].y - c[0].y) + t * (c[2].y - c[0].y))};
    const float *from[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) from[lane] = &job->quilt.facets[triangles[lane]].a.x;
    vf f[12];
    vf_load_across(from, 0, f), vf_load_across(from, 4, f + 4), vf_load_across(from, 8, f + 8);
    made.points = vf3_madd(vf3_madd((vf3){f[0], f[1], f[2]}, (vf3){f[3], f[4], f[5]}, made.u),
                           (vf3){f[6], f[7], f[8]}, made.v);
    return made;
}

TSL_INLINE vi clears(const throws *darts, vf squared) {
    return vf_above(squared * darts->rank, (float)(SPACING * SPACING));
}

// `near` is the top of the stack, where each dart that sticks joins it.
TSL_INLINE void throw_at_leaf(walk *at, const tsl_scalp_patch *leaf, size_t near) {
    const volley *job = at->job;
    plot *own = at->own;
    uint64_t first = darts_before(job, leaf->before);
    size_t count = darts_before(job, leaf->after) - first;
    tsl_dart *stuck = tsl_list_add(&own->scope, &own->darts, count, sizeof *stuck);
    if (!stuck) return;
    own->darts.count -= count;
    if (!reserve(at->scope, &at->stack, count) || !reserve(&own->scope, &own->points, count))
        return;
    uint32_t triangles[(MOST_VECTORS + 2) * LANES];
    aim(job, leaf, first, count, triangles);
    cloud stack = at->stack;
    for (size_t done = 0; done < count; done += LANES) {
        uint64_t serial = job->serial + first + done;
        throws darts = throw_at(job, leaf, triangles + done, serial);
        vf least = vf_all(INFINITY);
#pragma GCC unroll 4
        for (size_t i = near; i < stack.count; i++)
            least = vf_min(least, vf3_squared_gap(darts.points, cloud_at(&stack, i)));
        unsigned clear =
            vi_bits(clears(&darts, least)) & ((1U << TSL_MIN(count - done, (size_t)LANES)) - 1);
        while (clear) {
            int lane = __builtin_ctz(clear);
            tsl_vec3 point = vf3_lane(&darts.points, lane);
            append(&stack, point), append(&own->points, point);
            *stuck++ = (tsl_dart){serial + (uint64_t)lane,
                                  darts.rank[lane],
                                  {triangles[done + (size_t)lane], {darts.u[lane], darts.v[lane]}}};
            clear &= (clear - 1) &
                     vi_bits(clears(&darts, vf3_squared_gap(darts.points, vf3_all(point))));
        }
    }
    own->darts.count = own->points.count;
}

// `near` is the top of the stack. `wanted` is empty where darts are wanted everywhere.
static void descend(walk *at, uint32_t index, span wanted, span near) {
    const volley *job = at->job;
    plot *own = at->own;
    tsl_scalp_patch patch = ((tsl_scalp_patch *)own->patches.items)[index];
    if ((patch.after - patch.before) * job->per_area <= LEAF_DARTS) {
        throw_at_leaf(at, &patch, near.begin);
        return;
    }
    if (!patch.halves) {
        patch.halves = (uint32_t)own->patches.count;
        tsl_scalp_patch *halves = tsl_list_add(&own->scope, &own->patches, 2, sizeof *halves);
        if (!halves) return;
        tsl_halve_patch(&job->quilt, &patch, halves);
        ((tsl_scalp_patch *)own->patches.items)[index].halves = patch.halves;
    }
    size_t settled = own->points.count;
    for (uint32_t half = patch.halves; half < patch.halves + 2; half++) {
        tsl_box box = ((tsl_scalp_patch *)own->patches.items)[half].box;
        at->stack.count = near.end;
        push_near(at, &at->stack, wanted, box, job->margin);
        span still = {near.end, at->stack.count};
        if (wanted.begin < wanted.end && still.begin == still.end) continue;
        push_near(at, &at->stack, near, box, job->radius);
        push_near(at, &own->points, (span){settled, own->points.count}, box, job->radius);
        if (at->scope->context->status || at->scope->context->cancel) return;
        descend(at, half, still, (span){still.end, at->stack.count});
    }
}

TSL_KERNEL_TASK(tsl_darts_plot) {
    TSL_SCOPE(scope, context);
    volley *job = user;
    walk at = {job, .scope = scope};
    for (size_t item = begin; item < end; item++) {
        plot *own = at.own = &job->plots[job->running[item]];
        at.stack.count = 0;
        push_near(&at, &job->wanted, (span){0, job->wanted.count}, own->box, job->margin);
        span wanted = {0, at.stack.count};
        if (job->wanted.count && !wanted.end) continue;
        for (uint64_t rest = own->beside; rest; rest &= rest - 1) {
            const cloud *points = &job->plots[__builtin_ctzll(rest)].points;
            push_near(&at, points, (span){0, points->count}, own->box, job->radius);
        }
        if (!context->status) descend(&at, 0, wanted, (span){wanted.end, at.stack.count});
    }
}

// Marks, half a margin apart, for the probes that still want darts, unless all do or darts are
// few.
static void mark_wanted(tsl_scope *scope, volley *job, const tsl_strands *probes,
                        const float *wanted, double area) {
    size_t wanting = 0;
    job->wanted = (cloud){0};
    if (area * job->per_area < (double)probes->count) return;
    for (size_t i = 0; i < probes->count; i++) wanting += wanted[i] > job->low;
    if (wanting == probes->count) return;
    tsl_map cells = tsl_map_new(scope, wanting);
    if (!reserve(scope, &job->wanted, wanting)) return;
    float size = MARGIN / 2 * job->radius;
    for (uint32_t i = 0; i < probes->count; i++) {
        if (wanted[i] <= job->low) continue;
        tsl_vec3 at = v3_scale(v3_sub(probes->positions[i], probes->positions[0]), 1 / size);
        uint64_t key = (uint64_t)(at.x + 0x1p20f) | (uint64_t)(at.y + 0x1p20f) << 21 |
                       (uint64_t)(at.z + 0x1p20f) << 42;
        if (tsl_map_add(&cells, key, i) == i) append(&job->wanted, probes->positions[i]);
    }
    job->margin += size;
}

static bool within(tsl_box a, tsl_box b, float reach) {
    return v3_largest(v3_max(v3_sub(a.min, b.max), v3_sub(b.min, a.max))) < reach;
}

static void throw_round(tsl_context *context, volley *job) {
    uint64_t waiting = 0;
    for (int i = 0; i < PLOTS; i++) {
        plot *own = &job->plots[i];
        const tsl_scalp_patch *patch = own->patches.items;
        if (darts_before(job, patch->before) == darts_before(job, patch->after)) continue;
        waiting |= 1ULL << i;
        own->beside = 0;
        for (int k = 0; k < PLOTS; k++)
            own->beside |= (uint64_t)within(own->box, job->plots[k].box, job->radius) << k;
    }
    const tsl_scalp_patch *last = job->plots[PLOTS - 1].patches.items;
    size_t together = darts_before(job, last->after) < 16384 ? PLOTS : 1;
    while (waiting && !context->status) {
        size_t count = 0;
        for (uint64_t open = waiting; open; count++) {
            int i = job->running[count] = (uint8_t)__builtin_ctzll(open);
            waiting &= ~(1ULL << i);
            open &= waiting & ~job->plots[i].beside;
        }
        tsl_parallel(context, count, together, TSL_PICK_WIDE(tsl_darts_plot), job);
    }
}

static void lay_out_plots(tsl_context *context, const tsl_quilt *quilt, tsl_scalp_patch patch,
                          plot *plots, size_t count) {
    if (count == 1) {
        *plots = (plot){{context}, .box = patch.box};
        TSL_PUSH(&plots->scope, &plots->patches, tsl_scalp_patch, patch);
        return;
    }
    tsl_scalp_patch halves[2];
    tsl_halve_patch(quilt, &patch, halves);
    lay_out_plots(context, quilt, halves[0], plots, count / 2);
    lay_out_plots(context, quilt, halves[1], plots + count / 2, count / 2);
}

// How far a place on the scalp can be from its probe.
static float widest_probe(const tsl_scalp *scalp, const tsl_quilt *quilt) {
    float widest = 0;
    for (size_t i = 0; i < scalp->count; i++)
        widest = maxf(widest, maxf(v3_length(quilt->facets[i].ab), v3_length(quilt->facets[i].ac)) /
                                  (float)tsl_probe_cuts(scalp, i));
    return widest;
}

tsl_list tsl_throw_darts(tsl_scope *outer, const tsl_scalp *scalp, const tsl_strands *probes,
                         const float *wanted, uint32_t seed) {
    tsl_context *context = outer->context;
    TSL_SCOPE(scope, context);
    tsl_list stuck = {0};
    volley job = {.seed = tsl_salt(seed, 1)};
    tsl_scalp_patch whole = tsl_whole_patch(scope, scalp, &job.quilt);
    if (context->status) return stuck;
    lay_out_plots(context, &job.quilt, whole, job.plots, PLOTS);
    float widest = widest_probe(scalp, &job.quilt), highest = 0;
    for (size_t i = 0; i < probes->count; i++) highest = maxf(highest, wanted[i]);

    job.low = 0.5 / whole.after;
    for (uint32_t index = 0; job.low < highest || !index; index++, job.low = job.high) {
        TSL_SCOPE(round, context);
        job.high = job.low * GROWTH;
        job.per_area = DARTS * (job.high - job.low);
        job.shift = tsl_random(job.seed, index);
        job.radius = (float)(1.01 * SPACING / sqrt(job.low));
        job.margin = MARGIN * job.radius + widest;
        if (v3_largest(box_size(whole.box)) > 4e6f * job.radius)
            tsl_fail(context, TSL_INVALID,
                     "the roots are too close for so wide a scalp; split it, or lower the count");
        mark_wanted(round, &job, probes, wanted, whole.after);
        if (tsl_check(context)) break;
        throw_round(context, &job);
        job.serial += darts_before(&job, whole.after);
    }

    size_t total = 0;
    for (int i = 0; i < PLOTS; i++) total += job.plots[i].darts.count;
    tsl_dart *next = tsl_list_add(outer, &stuck, total, sizeof *next);
    for (plot *own = job.plots; own < job.plots + PLOTS; own++) {
        for (size_t i = 0; next && i < own->darts.count; i++)
            *next++ = ((tsl_dart *)own->darts.items)[i];
        tsl_scope_close(&own->scope);
    }
    return stuck;
}
