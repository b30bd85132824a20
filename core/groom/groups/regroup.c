#include "geometry/strands/match.h"
#include "groom/groups/levels.h"

static uint32_t highest(const uint32_t *ids, size_t count) {
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++) most = TSL_MAX(most, ids[i]);
    return most;
}

// Replaces a level by a copy, which is returned for the caller to change.
static uint32_t *edit_level(tsl_scope *scope, tsl_strands *hair, int level) {
    const uint32_t *old = tsl_level(hair, level);
    uint32_t *ids = old ? tsl_alloc_copy(scope, old, hair->count, sizeof *old)
                        : TSL_ZEROED(scope, uint32_t, hair->count);
    tsl_level_set(scope->context, hair, level, ids);
    return scope->context->status ? NULL : ids;
}

// Gives a new id to the chosen part of each group that is only partly chosen.
static void split_cut_groups(tsl_scope *scope, uint32_t *ids, const bool *chosen, size_t count) {
    tsl_groups groups = tsl_groups_by(scope, ids, count);
    uint32_t last = groups.count ? groups.ids[groups.count - 1] : 0;
    for (size_t g = 0; g < groups.count; g++) {
        size_t inside = 0;
        for (size_t m = groups.first[g]; m < groups.first[g + 1]; m++)
            inside += chosen[groups.members[m]];
        if (!inside || inside == groups.first[g + 1] - groups.first[g]) continue;
        last++;
        for (size_t m = groups.first[g]; m < groups.first[g + 1]; m++)
            if (chosen[groups.members[m]]) ids[groups.members[m]] = last;
    }
}

tsl_status tsl_regroup(tsl_context *context, const tsl_strands *hair,
                       const tsl_regroup_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    int level = options->level, levels = tsl_level_count(hair);
    if (level > levels + 1 && hair->count)
        return TSL_FAIL_MISSING(context, "'level' can be at most %d: this hair has %d", levels + 1,
                                levels);
    tsl_groups groups = tsl_find_groups(scope, hair, options->which);
    bool *chosen = TSL_NEW(scope, bool, hair->count);
    tsl_strands *made = tsl_clone_value(scope, hair);
    TSL_TRY(context->status);
    for (int at = levels + 1; options->insert && at >= level; at--)
        tsl_level_set(context, made, at, at > level ? tsl_level(hair, at - 1) : NULL);
    uint32_t *ids = edit_level(scope, made, level);
    TSL_TRY(context->status);
    uint32_t parent = options->parent ? options->parent : highest(ids, hair->count) + 1;
    size_t sibling = TSL_NONE, first = TSL_NONE;
    for (size_t i = 0; i < hair->count; i++) {
        chosen[i] =
            groups.of_strand[i] != TSL_NONE && (!groups.weights || groups.weights[i] >= 0.5f);
        if (ids[i] == parent) sibling = TSL_MIN(sibling, i);
        if (chosen[i]) first = TSL_MIN(first, i), ids[i] = options->orphan ? 0 : parent;
    }
    if (!hair->count) return TSL_PUBLISH(context, out, made);
    if (first == TSL_NONE)
        return TSL_FAIL_MISSING(context, "no strand is chosen; 'mask' must reach 0.5 on some");
    if (sibling == TSL_NONE && options->must_exist)
        return TSL_FAIL_MISSING(context, "level %d has no group with id %u to be the parent", level,
                                parent);
    for (int at = options->orphan ? level + 1 : 1; at <= tsl_level_count(made); at++) {
        if (at == level || !(ids = edit_level(scope, made, at))) continue;
        if (at > level) split_cut_groups(scope, ids, chosen, hair->count);
        uint32_t ancestor = ids[sibling == TSL_NONE ? first : sibling];
        for (size_t i = 0; at < level && i < hair->count; i++)
            if (chosen[i]) ids[i] = ancestor;
    }
    return TSL_PUBLISH(context, out, made);
}

tsl_status tsl_adopt_levels(tsl_context *context, const tsl_strands *hair,
                            const tsl_strands *source, const char *source_name, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    if (source->count && !tsl_level_count(source))
        return tsl_fail(context, TSL_INVALID, "%s has no hierarchy to take", source_name);
    const uint32_t *partners = tsl_match_strands(scope, hair, source, source_name, false);
    tsl_strands *made = tsl_clone_value(scope, hair);
    tsl_strands *rest = hair->rest ? tsl_clone_value(scope, hair->rest) : NULL;
    TSL_TRY(context->status);
    for (int level = 1; level <= TSL_MAX_LEVELS; level++) {
        const uint32_t *ids = tsl_level(source, level);
        if (ids && partners) {
            uint32_t *taken = TSL_NEW(scope, uint32_t, hair->count);
            for (size_t i = 0; taken && i < hair->count; i++)
                taken[i] = partners[i] == TSL_NONE ? 0 : ids[partners[i]];
            ids = taken;
        }
        tsl_level_set(context, made, level, ids);
        if (rest) tsl_level_set(context, rest, level, ids);
    }
    TSL_SET(made->rest, rest);
    return TSL_PUBLISH(context, out, made);
}

tsl_status tsl_name_tubes(tsl_context *context, const tsl_strands *hair, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const uint32_t *finest = tsl_level(hair, tsl_level_count(hair));
    if (!finest && hair->count)
        return tsl_fail(
            context, TSL_INVALID,
            "this hair has no tubes; make them with scalp:tubes or hierarchy, or use grow");
    tsl_strands *named = tsl_clone_value(scope, hair);
    if (finest)
        tsl_attribute_set(context, named,
                          &(tsl_attribute){"tube", TSL_PER_STRAND, TSL_INDEX, 1, (void *)finest});
    return TSL_PUBLISH(context, out, named);
}
