// Strands are offered in order of rank, and one becomes a centre if no other is near. The search
// stops once the scalp is nearly full, so that adding hair at the end changes no clump.
#include "groom/shape/centres.h"

#include "base/sort.h"
#include "geometry/points/neighbours.h"

enum { MOST_REFUSALS = 40, CANDIDATES = 4 };

static const float CLEARANCE = 0.72f; // in sizes, at which centres end up one size apart on average

static const float WIDEST_RANGE = 20; // of sizes, past which the search would crawl

// Radians between two strands' courses, past which another centre is sought, and none will do.
static const float PARTED = 0.22f, ESTRANGED = 1.2f;

typedef struct choosing {
    const tsl_vec3 *roots;
    const uint32_t *regions;
    const float *sizes; // at each root
    float clearance;    // the greatest
    tsl_map cells;      // the latest centre in each, which leads on to the others
    uint32_t *next;
    tsl_centres made;
} choosing;

static uint64_t cell_key(const choosing *job, tsl_vec3 point) {
    tsl_vec3 at = v3_scale(point, 0.5f / job->clearance);
    return ((uint64_t)(int64_t)floorf(at.x) & 0x1fffff) |
           ((uint64_t)(int64_t)floorf(at.y) & 0x1fffff) << 21 |
           (uint64_t)(int64_t)floorf(at.z) << 42;
}

static bool is_clear(const choosing *job, uint32_t strand) {
    tsl_vec3 root = job->roots[strand];
    for (int corner = 0; corner < 8; corner++) {
        tsl_vec3 way = v3(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
        uint32_t at =
            tsl_map_find(&job->cells, cell_key(job, v3_madd(root, way, job->clearance)))->value;
        for (; at != TSL_NONE; at = job->next[at]) {
            uint32_t other = job->made.strands[at];
            if (v3_distance(job->roots[other], root) < CLEARANCE * job->sizes[strand] &&
                (!job->regions || job->regions[other] == job->regions[strand]))
                return false;
        }
    }
    return true;
}

static void add_centre(choosing *job, uint32_t strand) {
    uint64_t key = cell_key(job, job->roots[strand]);
    struct tsl_map_slot *slot = tsl_map_find(&job->cells, key);
    job->next[job->made.count] = slot->value;
    *slot = (struct tsl_map_slot){key, (uint32_t)job->made.count};
    job->made.strands[job->made.count++] = strand;
}

// Numbers the distinct keys. A group's centre is the strand whose id is its key if it has one, and
// otherwise the one nearest the middle of its roots.
static tsl_centres group_by(tsl_scope *scope, const tsl_strands *hair, const tsl_vec3 *roots,
                            const uint32_t *keys) {
    tsl_centres made = {0, TSL_NEW(scope, uint32_t, hair->count),
                        TSL_NEW(scope, uint32_t, hair->count)};
    tsl_map groups = tsl_map_new(scope, hair->count);
    for (size_t i = 0; groups.slots && i < hair->count; i++)
        made.count +=
            (made.of_strand[i] = tsl_map_add(&groups, keys[i], (uint32_t)made.count)) == made.count;
    struct middle {
        tsl_vec3 point;
        float members, least;
    } *middles = TSL_ZEROED(scope, struct middle, made.count);
    for (size_t i = 0; middles && i < hair->count; i++) {
        struct middle *own = &middles[made.of_strand[i]];
        own->point = v3_lerp(own->point, roots[i], 1 / ++own->members);
        own->least = INFINITY;
    }
    for (uint32_t i = 0; middles && i < hair->count; i++) {
        struct middle *own = &middles[made.of_strand[i]];
        float distance = hair->ids[i] == keys[i] ? -1 : v3_distance(own->point, roots[i]);
        if (distance < own->least) own->least = distance, made.strands[made.of_strand[i]] = i;
    }
    return made;
}

static const uint32_t *offering_order(tsl_scope *scope, const tsl_strands *hair, uint32_t seed) {
    if (hair->ranked && !seed) return NULL;
    uint32_t *keys = TSL_NEW(scope, uint32_t, hair->count);
    // Ranked hair is shuffled only within each doubling, which keeps it ranked.
    for (uint32_t i = 0; keys && i < hair->count; i++)
        keys[i] = tsl_mix(tsl_mix(hair->ids[i]) ^ seed) >> 5 |
                  (hair->ranked ? (uint32_t)(31 - __builtin_clz(i / 256 + 1)) << 27 : 0);
    return keys ? tsl_order_by(scope, keys, hair->count) : NULL;
}

static tsl_vec3 course_of(const tsl_strands *hair, size_t strand) {
    return v3_unit(v3_sub(tsl_tip(hair, strand), tsl_root(hair, strand)), v3(0, 1, 0));
}

// Leaves one of each strand's candidates: the nearest, unless that goes another way, as when it
// falls behind a shoulder and the strand in front.
static void keep_best(tsl_scope *scope, const tsl_strands *hair, tsl_centres centres,
                      const uint32_t *choosers, size_t count, uint32_t *candidates) {
    struct way {
        tsl_vec3 course, normal;
    } *ways = TSL_NEW(scope, struct way, centres.count);
    for (size_t i = 0; ways && i < centres.count; i++)
        ways[i] = (struct way){course_of(hair, centres.strands[i]),
                               quat_z(hair->base[centres.strands[i]])};
    for (size_t i = 0; ways && i < count; i++) {
        if (i + 16 < count) __builtin_prefetch(hair->positions + hair->offsets[i + 16]);
        size_t strand = choosers ? choosers[i] : i;
        tsl_vec3 course = course_of(hair, strand), normal = quat_z(hair->base[strand]);
        const uint32_t *own = candidates + i * CANDIDATES;
        uint32_t best = own[0];
        float least = INFINITY;
        for (int n = 0; n < CANDIDATES && own[n] != TSL_NONE && least > PARTED; n++) {
            float apart =
                v3_distance(course, ways[own[n]].course) -
                v3_distance(normal, ways[own[n]].normal) * maxf(v3_dot(course, normal), 0);
            if (apart < least) least = apart, best = own[n];
        }
        candidates[i] = least < ESTRANGED ? best : TSL_NONE;
    }
}

tsl_centres tsl_choose_centres(tsl_scope *scope, const tsl_strands *hair,
                               const tsl_clump_options *options) {
    const tsl_vec3 *roots = tsl_root_points(scope, tsl_at_rest(hair), tsl_at_rest(hair)->origin);
    if (!roots || scope->context->status) return (tsl_centres){0};
    if (options->by) {
        const uint32_t *keys = tsl_attribute_data(hair, options->by, TSL_PER_STRAND, 1);
        if (keys) return group_by(scope, hair, roots, keys);
        tsl_fail(scope->context, TSL_INVALID, "the hair has no attribute '%s' for each strand",
                 options->by);
        return (tsl_centres){0};
    }
    const uint32_t *clumps = tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1);
    tsl_centres earlier = clumps ? group_by(scope, hair, roots, clumps) : (tsl_centres){0};
    float *sizes = tsl_field_sample(scope, options->size, "size", hair, TSL_PER_STRAND);
    float largest = 1e-9f, smallest = INFINITY;
    for (size_t i = 0; sizes && i < hair->count; i++) largest = maxf(largest, sizes[i]);
    for (size_t i = 0; sizes && i < hair->count; i++)
        smallest = minf(smallest, sizes[i] = maxf(sizes[i], largest / WIDEST_RANGE));
    // Small clumps go on filling their part of the scalp after the rest is full.
    float patience = MOST_REFUSALS * maxf(largest / smallest, 1);
    bool inside = clumps && largest < hair->clump_size;
    choosing job = {roots,
                    tsl_attribute_data(hair, "region", TSL_PER_STRAND, 1),
                    sizes,
                    CLEARANCE * largest,
                    tsl_map_new(scope, hair->count),
                    TSL_NEW(scope, uint32_t, hair->count),
                    {0, TSL_NEW(scope, uint32_t, hair->count)}};
    const uint32_t *order = offering_order(scope, hair, options->seed);
    uint32_t *regions = TSL_NEW(scope, uint32_t, hair->count);
    if (scope->context->status) return (tsl_centres){0};
    if (inside) {
        for (size_t i = 0; i < hair->count; i++) earlier.of_strand[i]++;
        for (size_t i = 0; i < earlier.count; i++) add_centre(&job, earlier.strands[i]);
        job.regions = earlier.of_strand;
    }
    for (uint32_t item = 0, refusals = 0; item < hair->count && (float)refusals < patience;
         item++) {
        uint32_t strand = order ? order[item] : item;
        if (clumps && !inside && earlier.strands[earlier.of_strand[strand]] != strand) continue;
        refusals = is_clear(&job, strand) ? add_centre(&job, strand), 0 : refusals + 1;
    }

    tsl_vec3 *points = TSL_NEW(scope, tsl_vec3, job.made.count);
    for (size_t i = 0; points && i < job.made.count; i++) {
        points[i] = roots[job.made.strands[i]];
        regions[i] = job.regions ? job.regions[job.made.strands[i]] : 0;
    }
    // A smaller clump joins a larger one whole, so only its centre has to choose.
    bool whole = clumps && !inside;
    size_t choosers = whole ? earlier.count : hair->count;
    tsl_sites queries = {choosers, roots, job.regions};
    if (whole) {
        tsl_vec3 *places = TSL_NEW(scope, tsl_vec3, choosers);
        uint32_t *sides = job.regions ? TSL_NEW(scope, uint32_t, choosers) : NULL;
        for (size_t i = 0; !scope->context->status && i < choosers; i++) {
            places[i] = roots[earlier.strands[i]];
            if (sides) sides[i] = job.regions[earlier.strands[i]];
        }
        queries = (tsl_sites){choosers, places, sides};
    }
    uint32_t *nearest = tsl_find_neighbours(scope, (tsl_sites){job.made.count, points, regions},
                                            queries, CANDIDATES)
                            .source;
    if (!scope->context->status)
        keep_best(scope, tsl_at_rest(hair), job.made, whole ? earlier.strands : NULL, choosers,
                  nearest);
    job.made.of_strand = job.next, job.made.size = largest;
    for (uint32_t i = 0; !scope->context->status && i < hair->count; i++) {
        uint32_t *chosen = nearest + (whole ? earlier.of_strand[i] : i);
        if (*chosen == TSL_NONE) { // it is its own centre
            job.made.strands[job.made.count] = whole ? earlier.strands[earlier.of_strand[i]] : i;
            *chosen = (uint32_t)job.made.count++;
        }
        job.made.of_strand[i] = *chosen;
    }
    return job.made;
}
