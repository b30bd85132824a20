#include "groom/groups/sets.h"

#include "base/sort.h"
#include "geometry/mesh/scalp.h"
#include "geometry/strands/join.h"
#include "geometry/strands/match.h"
#include "groom/shape/walk.h"

tsl_status tsl_select(tsl_context *context, const tsl_strands *hair,
                      const tsl_select_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    size_t listed = options->ids ? tsl_block_size(options->ids) / sizeof(double) : 0, count = 0;
    const float *mask = tsl_field_sample(scope, options->mask, "mask", hair, TSL_PER_STRAND);
    tsl_map wanted = tsl_map_new(scope, listed);
    uint32_t *kept = TSL_NEW(scope, uint32_t, hair->count + 1);
    tsl_expect_ids(scope, hair, options->ids, listed);
    TSL_TRY(context->status);
    for (size_t i = 0; i < listed; i++) tsl_map_add(&wanted, (uint64_t)options->ids[i], 0);
    for (uint32_t i = 0; i < hair->count; i++) {
        bool chosen =
            mask[i] >= 0.5f && (!options->ids || tsl_map_find(&wanted, hair->ids[i])->value == 0);
        kept[count] = i;
        count += chosen != options->invert;
    }
    return tsl_strands_subset(context, hair, kept, count, out);
}

static uint32_t rehashed(uint32_t id, uint32_t salt) { return tsl_mix(tsl_mix(id) ^ salt) >> 1; }

// Gives strands from `first` on new ids, as far as possible each a function of its old one alone.
static void rename_from(tsl_scope *scope, tsl_strands *hair, size_t first, tsl_map *taken) {
    uint32_t salt = tsl_salt(first ? hair->ids[0] : 0, 5);
    for (size_t i = first; i < hair->count; i++) {
        do hair->ids[i] = rehashed(hair->ids[i], salt);
        while (tsl_map_add(taken, hair->ids[i], (uint32_t)i) != i);
    }
    uint32_t *clumps = (uint32_t *)tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1);
    for (size_t i = first; clumps && i < hair->count; i++) clumps[i] = rehashed(clumps[i], salt);
}

static void join_binding(tsl_scope *scope, const tsl_strands *const parts[2], tsl_strands *joined,
                         const char *name) {
    const tsl_attribute *first = tsl_attribute_find(parts[0], name),
                        *second = tsl_attribute_find(parts[1], name);
    if (!first || !second) return;
    size_t size = (size_t)first->components * sizeof(float);
    char *data =
        tsl_attribute_add(scope, joined, name, TSL_PER_STRAND, first->meaning, first->components);
    if (!data) return;
    memcpy(data, first->data, parts[0]->count * size);
    memcpy(data + parts[0]->count * size, second->data, parts[1]->count * size);
}

static tsl_strands *merged(tsl_scope *scope, const tsl_strands *hair, const tsl_strands *other) {
    const tsl_strands *parts[] = {hair, other};
    tsl_strands *joined = NULL;
    tsl_strands_join(scope->context, parts, 2, &joined);
    tsl_hold(scope, joined);
    tsl_map taken = tsl_map_new(scope, hair->count + other->count);
    if (scope->context->status) return NULL;
    memcpy(joined->ids, hair->ids, hair->count * sizeof *hair->ids);
    memcpy(joined->ids + hair->count, other->ids, other->count * sizeof *hair->ids);
    bool clash = false;
    for (uint32_t i = 0; i < hair->count; i++) tsl_map_add(&taken, hair->ids[i], i);
    for (size_t i = 0; i < other->count; i++)
        clash |= tsl_map_find(&taken, other->ids[i])->value != TSL_NONE;
    if (clash) rename_from(scope, joined, hair->count, &taken);
    uint32_t *clumps = (uint32_t *)tsl_attribute_data(joined, "clump", TSL_PER_STRAND, 1);
    for (size_t i = 0; clumps && i < joined->count; i++)
        if (!tsl_attribute_find(parts[i >= hair->count], "clump")) clumps[i] = joined->ids[i];
    joined->parting = hair->parting, joined->clump_size = hair->clump_size;
    if (hair->scalp && other->scalp &&
        tsl_digest_equal(hair->scalp->mesh->topology->digest,
                         other->scalp->mesh->topology->digest)) {
        TSL_SET(joined->scalp, hair->scalp);
        join_binding(scope, parts, joined, "root_triangle");
        join_binding(scope, parts, joined, "root_coords");
    }
    if (hair->rest || other->rest)
        TSL_SET(joined->rest, merged(scope, tsl_at_rest(hair), tsl_at_rest(other)));
    return joined;
}

tsl_status tsl_merge(tsl_context *context, const tsl_strands *hair, const tsl_strands *other,
                     tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *joined = merged(scope, hair, other);
    return TSL_PUBLISH(context, out, joined);
}

tsl_status tsl_mirror(tsl_context *context, const tsl_strands *hair,
                      const tsl_mirror_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    double x = options->centred && hair->scalp ? hair->origin.x + tsl_cranium_of(hair).centre.x
                                               : options->x;
    uint32_t *kept = TSL_NEW(scope, uint32_t, hair->count + 1);
    TSL_TRY(context->status);
    size_t count = 0;
    for (uint32_t i = 0; i < hair->count; i++) {
        kept[count] = i;
        count += options->keep == 2 ||
                 (hair->origin.x + tsl_root(hair, i).x > x) == (options->keep == 0);
    }
    tsl_strands *half, *reflected;
    TSL_TRY(tsl_strands_subset(context, hair, kept, count, &half));
    if (!tsl_hold(scope, half)) return context->status;
    tsl_affine flip = TSL_AFFINE_IDENTITY;
    flip.m[0][0] = -1, flip.m[0][3] = 2 * x;
    TSL_TRY(tsl_strands_transform(context, half, &flip, &reflected));
    tsl_strands *both = tsl_hold(scope, reflected) ? merged(scope, half, reflected) : NULL;
    TSL_TRY(context->status);
    // A parting is mirrored into the middle, where it stays a parting.
    uint32_t *regions = (uint32_t *)tsl_attribute_data(both, "region", TSL_PER_STRAND, 1);
    for (size_t i = 0; regions && i < both->count; i++)
        if (regions[i] >= TSL_LEFT_OF_PARTING)
            regions[i] = both->origin.x + tsl_root(both, i).x > x ? TSL_LEFT_OF_PARTING
                                                                  : TSL_RIGHT_OF_PARTING;
    if (v3_length(both->parting.side) > 0) {
        both->parting.crown.x = (float)(x - both->origin.x), both->parting.forward.x = 0;
        both->parting.side = v3(1, 0, 0);
    }
    return TSL_PUBLISH(context, out, both);
}

typedef struct spreading {
    size_t originals;
    uint32_t seed;
} spreading;

TSL_KERNEL(tsl_spread_tile, tsl_tile *tile, const void *user) {
    const spreading *job = user;
    vu ids = tsl_tile_indices(tile, tile->hair->ids);
    vi strand;
    memcpy(&strand, tile->strand, sizeof strand);
    vf reach = vf_keep(~vi_less(strand, vi_all((int32_t)job->originals)),
                       vf_sqrt(vf_random(job->seed, ids)));
    vf turns = vf_random(job->seed + 1, ids), out = reach * vf_cos_turns(turns),
       across = reach * vf_sin_turns(turns);
    tsl_walker walker = tsl_walker_start(tile);
    vf3 before = tile->p[0];
    for (size_t k = 0; k < tile->rows; k++) {
        tsl_walker_turn(&walker, vf3_sub(tile->p[TSL_MIN(k + 1, tile->rows - 1)], before));
        before = tile->p[k];
        vf3 offset = vf3_madd(vf3_scale(walker.outward, out),
                              vf3_cross(walker.tangent, walker.outward), across);
        tile->p[k] = vf3_madd(before, offset, tsl_row(tile->in[0], k));
    }
}

tsl_status tsl_duplicate(tsl_context *context, const tsl_strands *hair,
                         const tsl_duplicate_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    TSL_TRY(tsl_memory_expect(context, (double)options->count * (double)hair->point_count * 40));
    size_t count = hair->count * options->count;
    uint32_t *sources = TSL_NEW(scope, uint32_t, count);
    for (size_t i = 0; sources && i < count; i++) sources[i] = (uint32_t)(i % hair->count);
    tsl_strands *copies;
    TSL_TRY(tsl_strands_subset(context, hair, sources, count, &copies));
    uint32_t *clumps =
        tsl_attribute_add(scope, tsl_hold(scope, copies), "clump", TSL_PER_STRAND, TSL_INDEX, 1);
    tsl_map taken = tsl_map_new(scope, count);
    TSL_TRY(context->status);
    for (uint32_t i = 0; i < count; i++) {
        clumps[i] = copies->ids[i];
        while (tsl_map_add(&taken, copies->ids[i], i) != i)
            copies->ids[i] = rehashed(copies->ids[i], tsl_salt((uint32_t)(i / hair->count), 6));
    }
    copies->clump_size = INFINITY;
    if (copies->rest) TSL_SET(((tsl_strands *)copies->rest)->ids, copies->ids);
    spreading job = {hair->count, tsl_salt(options->seed, 7)};
    tsl_tile_pass pass = {
        TSL_PICK(tsl_spread_tile), &job, {{"radius", options->radius}}, .ignores_arc = true};
    return tsl_tile_shape(context, copies, &pass, out);
}
