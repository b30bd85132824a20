#include "geometry/strands/hierarchy.h"

#include "base/sort.h"
#include "geometry/strands/tile.h"

#include <stdio.h>

static tsl_attribute describe(int level) {
    tsl_attribute attribute = {"", TSL_PER_STRAND, TSL_INDEX, 1};
    snprintf(attribute.name, sizeof attribute.name, "level%d", level);
    return attribute;
}

const uint32_t *tsl_level(const tsl_strands *hair, int level) {
    tsl_attribute wanted = describe(level);
    const uint32_t *ids = tsl_attribute_data(hair, wanted.name, TSL_PER_STRAND, 1);
    return ids && tsl_attribute_find(hair, wanted.name)->meaning == TSL_INDEX ? ids : NULL;
}

int tsl_level_count(const tsl_strands *hair) {
    int count = 0;
    while (tsl_level(hair, count + 1)) count++;
    return count;
}

void tsl_level_set(tsl_context *context, tsl_strands *hair, int level, const uint32_t *ids) {
    tsl_attribute attribute = describe(level);
    attribute.data = (void *)ids;
    if (context->status) return;
    if (!ids)
        tsl_attribute_remove(hair, attribute.name);
    else if (level > TSL_MAX_LEVELS)
        tsl_fail(context, TSL_INVALID, "a hierarchy has at most %d levels", TSL_MAX_LEVELS);
    else
        tsl_attribute_set(context, hair, &attribute);
}

const uint32_t *tsl_controlled_by(const tsl_strands *hair, const tsl_strands *controls) {
    const uint32_t *level = tsl_attribute_data(controls, "control", TSL_PER_STRAND, 1);
    if (!level || !controls->count || level[0] > TSL_MAX_LEVELS) return NULL;
    return tsl_level(hair, (int)level[0]);
}

tsl_groups tsl_groups_by(tsl_scope *scope, const uint32_t *labels, size_t count) {
    tsl_groups groups = {0, TSL_NEW(scope, uint32_t, count), TSL_NEW(scope, uint32_t, count),
                         TSL_NEW(scope, uint32_t, count + 1)};
    groups.members = scope->context->status ? NULL : tsl_order_by(scope, labels, count);
    if (!groups.members) return (tsl_groups){0};
    for (uint32_t m = 0, before = 0; m < count; m++) {
        uint32_t strand = groups.members[m], label = labels[strand];
        if (label != before) groups.first[groups.count] = m, groups.ids[groups.count++] = label;
        groups.of_strand[strand] = label ? (uint32_t)groups.count - 1 : TSL_NONE;
        before = label;
    }
    groups.first[groups.count] = (uint32_t)count;
    return groups;
}

TSL_KERNEL(tsl_greatest_tile, tsl_tile *tile, const void *user) {
    vf most = vf_all(0);
    for (size_t k = 0; k < tile->rows; k++) most = vf_max(most, tsl_row(tile->in[0], k));
    for (int lane = 0; lane < LANES; lane++) ((float *)user)[tile->strand[lane]] = most[lane];
}

static void keep_wanted(tsl_scope *scope, uint32_t *labels, size_t count, tsl_selection selection) {
    size_t wanted = tsl_block_size(selection.id) / sizeof *selection.id;
    tsl_map places = tsl_map_new(scope, wanted);
    bool *seen = TSL_ZEROED(scope, bool, wanted);
    if (!seen) return;
    for (uint32_t n = 0; n < wanted; n++) tsl_map_add(&places, (uint64_t)selection.id[n], n);
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = tsl_map_find(&places, labels[i])->value;
        highest = TSL_MAX(highest, labels[i]);
        if (place == TSL_NONE)
            labels[i] = 0;
        else
            seen[place] = true;
    }
    for (size_t n = 0; count && n < wanted; n++)
        if (!seen[tsl_map_find(&places, (uint64_t)selection.id[n])->value])
            TSL_FAIL_MISSING(
                scope->context,
                "level %d has no group with id %.0f (its highest is %u); levels() lists them",
                selection.level, selection.id[n], highest);
}

tsl_groups tsl_find_groups(tsl_scope *scope, const tsl_strands *hair, tsl_selection selection) {
    tsl_context *context = scope->context;
    const uint32_t *ids = tsl_level(hair, selection.level);
    int levels = tsl_level_count(hair);
    if (selection.level && !ids && hair->count)
        TSL_FAIL_MISSING(context, "there is no level %d: this hair has %d; %s", selection.level,
                         levels, levels ? "subdivide adds one" : "hierarchy or group makes some");
    uint32_t *labels = TSL_NEW(scope, uint32_t, hair->count);
    for (size_t i = 0; labels && i < hair->count; i++) labels[i] = ids ? ids[i] : 1;
    if (labels && selection.id) keep_wanted(scope, labels, hair->count, selection);
    float *weights = NULL;
    if (selection.mask && !tsl_field_is(selection.mask, 1)) {
        weights = TSL_NEW(scope, float, hair->count);
        tsl_tile_pass pass = {
            TSL_PICK(tsl_greatest_tile), weights, {{"mask", selection.mask}}, .ignores_arc = true};
        if (!weights || tsl_tile_run(context, hair, &pass, NULL)) return (tsl_groups){0};
        for (size_t i = 0; i < hair->count; i++) labels[i] = weights[i] > 1e-9f ? labels[i] : 0;
    }
    tsl_groups groups = tsl_groups_by(scope, labels, hair->count);
    groups.weights = weights;
    return groups;
}
