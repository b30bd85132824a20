#include "geometry/strands/match.h"

#include "base/sort.h"

#include <string.h>

// Metres between two roots of one strand: more than any file's rounding, less than any regrowth.
static const float SAME_ROOT = 0.002f;

static const uint32_t *pair_by_id(tsl_scope *scope, const tsl_strands *hair,
                                  const tsl_strands *other) {
    tsl_map by_id = tsl_map_new(scope, other->count);
    uint32_t *partners = TSL_NEW(scope, uint32_t, hair->count);
    if (!partners) return NULL;
    for (uint32_t i = 0; i < other->count; i++) tsl_map_add(&by_id, other->ids[i], i);
    for (size_t i = 0; i < hair->count; i++)
        partners[i] = tsl_map_find(&by_id, hair->ids[i])->value;
    return partners;
}

const uint32_t *tsl_match_strands(tsl_scope *scope, const tsl_strands *hair,
                                  const tsl_strands *other, const char *name, bool same_points) {
    if (hair->ids == other->ids && hair->offsets == other->offsets) return NULL;
    bool in_order = hair->count == other->count &&
                    memcmp(hair->ids, other->ids, hair->count * sizeof *hair->ids) == 0;
    const uint32_t *partners = in_order ? NULL : pair_by_id(scope, hair, other);
    const tsl_strands *ours = tsl_at_rest(hair), *theirs = tsl_at_rest(other);
    bool check_roots = !in_order || (hair->scalp && other->scalp);
    tsl_vec3 shift = d3_between(ours->origin, theirs->origin);
    size_t paired = 0;
    for (size_t i = 0; i < hair->count && !scope->context->status; i++) {
        size_t j = partners ? partners[i] : i;
        if (j == TSL_NONE) continue;
        paired++;
        float gap =
            check_roots ? v3_distance(tsl_root(ours, i), v3_add(tsl_root(theirs, j), shift)) : 0;
        if (gap > SAME_ROOT)
            tsl_fail(scope->context, TSL_INVALID,
                     "%s is other hair (%zu strands against %zu): the strand with id %u is rooted "
                     "%.3g m away there; give both the same groom, or follow one with the other",
                     name, other->count, hair->count, hair->ids[i], gap);
        else if (same_points && tsl_points_in(hair, i) != tsl_points_in(other, j))
            tsl_fail(scope->context, TSL_INVALID,
                     "the strand with id %u has %zu points, but %zu in %s; resample one of them",
                     hair->ids[i], tsl_points_in(hair, i), tsl_points_in(other, j), name);
    }
    if (hair->count && !paired)
        tsl_fail(scope->context, TSL_INVALID,
                 "%s shares no strand id with this hair (%zu strands against %zu); give both the "
                 "same groom",
                 name, other->count, hair->count);
    return partners;
}

void tsl_expect_ids(tsl_scope *scope, const tsl_strands *hair, const double *ids, size_t count) {
    if (!count) return;
    tsl_map present = tsl_map_new(scope, hair->count);
    for (uint32_t i = 0; present.slots && i < hair->count; i++)
        tsl_map_add(&present, hair->ids[i], i);
    for (size_t i = 0; present.slots && i < count; i++) {
        if (tsl_map_find(&present, (uint64_t)ids[i])->value != TSL_NONE) continue;
        tsl_warn(scope->context,
                 "no strand has the id %.0f; it, and any others that are gone, are passed over",
                 ids[i]);
        return;
    }
}
