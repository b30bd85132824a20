// Splits each group by Lloyd's algorithm, started from farthest points. On roots alone that cuts a
// patch of scalp into compact cells.
#include "base/sort.h"
#include "base/threads.h"
#include "groom/groups/levels.h"

enum {
    ROUNDS = 16,
    SAMPLES = 1024, // of a group's strands find the centres, and 32 more for each
};

typedef struct feature {
    tsl_vec3 root, early, tip;
} feature;

typedef struct clustering {
    const tsl_strands *hair;
    const tsl_subdivide_options *options;
    tsl_groups groups;
    uint32_t *keys;
    float reach; // metres that a unit of direction counts for
} clustering;

// Directions and not places, so that strands which are only cut differently stay together.
static feature feature_of(const clustering *job, size_t strand) {
    const tsl_strands *hair = job->hair;
    tsl_vec3 root = tsl_root(hair, strand), none = v3(0, 0, 0);
    tsl_vec3 early = hair->positions[hair->offsets[strand] + tsl_points_in(hair, strand) / 4];
    return (feature){root, v3_scale(v3_unit(v3_sub(early, root), none), job->reach),
                     v3_scale(v3_unit(v3_sub(tsl_tip(hair, strand), root), none), job->reach)};
}

static float mean_chord(const tsl_strands *hair) {
    double total = 0;
    for (size_t i = 0; i < hair->count; i++)
        total += v3_distance(tsl_root(hair, i), tsl_tip(hair, i));
    return (float)(total / (double)TSL_MAX(hair->count, 1));
}

static float squared_gap(const feature *a, const feature *b) {
    tsl_vec3 root = v3_sub(a->root, b->root), early = v3_sub(a->early, b->early),
             tip = v3_sub(a->tip, b->tip);
    return v3_dot(root, root) + v3_dot(early, early) + v3_dot(tip, tip);
}

static uint32_t nearest(const feature *centres, size_t count, const feature *own) {
    uint32_t best = 0;
    float least = INFINITY;
    for (uint32_t c = 0; c < count; c++) {
        float gap = squared_gap(&centres[c], own);
        if (gap < least) least = gap, best = c;
    }
    return best;
}

// Returns how many distinct centres there are.
static size_t scatter_centres(const feature *samples, size_t count, float *gaps, feature *centres,
                              size_t wanted) {
    size_t made = 0, farthest = 0;
    for (size_t s = 0; s < count; s++)
        if (squared_gap(&samples[s], samples) > squared_gap(&samples[farthest], samples))
            farthest = s;
    for (size_t s = 0; s < count; s++) gaps[s] = INFINITY;
    while (made < wanted && gaps[farthest] > 0) {
        centres[made] = samples[farthest];
        for (size_t s = 0; s < count; s++)
            gaps[s] = minf(gaps[s], squared_gap(&samples[s], &centres[made]));
        for (size_t s = 0; s < count; s++)
            if (gaps[s] > gaps[farthest]) farthest = s;
        made++;
    }
    return made;
}

static void relax(const feature *samples, size_t count, feature *centres, size_t made) {
    feature means[TSL_MAX_CHILDREN];
    float sizes[TSL_MAX_CHILDREN];
    for (size_t c = 0; c < made; c++) means[c] = centres[c], sizes[c] = 0;
    for (const feature *own = samples; own < samples + count; own++) {
        uint32_t c = nearest(centres, made, own);
        float share = 1 / ++sizes[c];
        means[c] = (feature){v3_lerp(means[c].root, own->root, share),
                             v3_lerp(means[c].early, own->early, share),
                             v3_lerp(means[c].tip, own->tip, share)};
    }
    for (size_t c = 0; c < made; c++) centres[c] = means[c];
}

static void cluster_groups(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const clustering *job = user;
    size_t wanted = TSL_MIN(job->options->count, TSL_MAX_CHILDREN), most = SAMPLES + 32 * wanted;
    feature centres[TSL_MAX_CHILDREN], *samples = TSL_NEW(scope, feature, most);
    float *gaps = TSL_NEW(scope, float, most);
    for (size_t g = begin; gaps && g < end; g++) {
        const uint32_t *members = job->groups.members + job->groups.first[g];
        size_t size = job->groups.first[g + 1] - job->groups.first[g], count = TSL_MIN(size, most);
        for (size_t s = 0; s < count; s++)
            samples[s] = feature_of(job, members[job->hair->ranked ? s : s * size / count]);
        size_t made = scatter_centres(samples, count, gaps, centres, wanted);
        for (int round = 0; round < ROUNDS; round++) relax(samples, count, centres, made);
        for (size_t m = 0; m < size; m++) {
            feature own = feature_of(job, members[m]);
            job->keys[members[m]] = nearest(centres, made, &own) + 1;
        }
    }
}

static void nearest_sites(tsl_context *context, const clustering *job) {
    const tsl_dvec3 *sites = (const tsl_dvec3 *)job->options->at;
    size_t count = tsl_block_size(sites) / sizeof *sites;
    feature centres[TSL_MAX_CHILDREN];
    if (count < 1 || count > TSL_MAX_CHILDREN)
        tsl_fail(context, TSL_INVALID, "'at' takes 1 to %d points", TSL_MAX_CHILDREN);
    for (size_t c = 0; !context->status && c < count; c++)
        centres[c] = (feature){d3_between(job->hair->origin, sites[c])};
    for (size_t i = 0; !context->status && i < job->hair->count; i++)
        job->keys[i] = nearest(centres, count, &(feature){tsl_root(job->hair, i)}) + 1;
}

// What parts the strands of one parent; 0 for those that are not to be parted.
static uint32_t *find_keys(tsl_scope *scope, const tsl_strands *hair,
                           const tsl_subdivide_options *options, int finest) {
    tsl_context *context = scope->context;
    clustering job = {
        hair, options,
        tsl_find_groups(scope, hair,
                        (tsl_selection){finest, options->which.id, options->which.mask}),
        options->map ? tsl_clump_map_read(scope, hair, options->map)
                     : TSL_ZEROED(scope, uint32_t, hair->count)};
    if (context->status) return NULL;
    if (options->by) {
        const uint32_t *values = tsl_attribute_data(hair, options->by, TSL_PER_STRAND, 1);
        if (hair->count && (!values || tsl_attribute_find(hair, options->by)->meaning != TSL_INDEX))
            TSL_FAIL_MISSING(context, "this hair has no index attribute '%s' on its strands",
                             options->by);
        for (size_t i = 0; values && i < hair->count; i++) job.keys[i] = values[i] + 1;
    } else if (options->at) {
        nearest_sites(context, &job);
    } else if (!options->map) {
        job.reach = 0.25f * options->shape * mean_chord(hair);
        tsl_parallel(context, job.groups.count, 1 + job.groups.count / 64, cluster_groups, &job);
    }
    for (size_t i = 0; i < hair->count; i++)
        if (job.groups.of_strand[i] == TSL_NONE) job.keys[i] = 0;
    return context->status ? NULL : job.keys;
}

// Numbers the distinct pairs of parent and key from 1. Strands with neither get 0.
static uint32_t *number_children(tsl_scope *scope, const uint32_t *parents, const uint32_t *keys,
                                 size_t count) {
    const uint32_t *by_key = tsl_order_by(scope, keys, count);
    uint64_t *order = TSL_NEW(scope, uint64_t, 2 * count);
    uint32_t *ids = TSL_NEW(scope, uint32_t, count), id = 0;
    if (!ids) return NULL;
    for (size_t n = 0; n < count; n++)
        order[n] = tsl_keyed(parents ? parents[by_key[n]] : 0, by_key[n]);
    tsl_sort_keyed(order, order + count, count);
    uint64_t before = 0;
    for (size_t n = 0; n < count; n++) {
        uint64_t pair = tsl_keyed((uint32_t)(order[n] >> 32), keys[(uint32_t)order[n]]);
        ids[(uint32_t)order[n]] = id += pair != before;
        before = pair;
    }
    return ids;
}

tsl_status tsl_subdivide(tsl_context *context, const tsl_strands *hair,
                         const tsl_subdivide_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    int finest = options->afresh ? 0 : tsl_level_count(hair);
    const uint32_t *ids = find_keys(scope, hair, options, finest);
    if (ids && (finest || !(options->map || options->at)))
        ids = number_children(scope, finest ? tsl_level(hair, finest) : NULL, ids, hair->count);
    tsl_strands *made = tsl_clone_value(scope, hair);
    for (int level = finest + 1; level <= TSL_MAX_LEVELS; level++)
        tsl_level_set(context, made, level, NULL);
    tsl_level_set(context, made, finest + 1, ids);
    return TSL_PUBLISH(context, out, made);
}
