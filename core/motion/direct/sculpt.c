// The posed controls carry those of the finest level, which carry the strands. So every clump keeps
// its cross-section about its own centre. The levels between take no part: each would magnify the
// small kinks that keeping length left in the one before, until the hair crinkled.
#include "base/sort.h"
#include "geometry/strands/resample.h"
#include "motion/direct/sculpt_steps.h"

static bool is_empty(const tsl_sculpt_options *options) {
    bool moves = v3_length(options->tip) > 0;
    for (size_t n = 0; n < tsl_block_size(options->move) / sizeof *options->move; n++)
        moves |= options->move[n] != 0;
    return tsl_field_is(options->which.mask, 0) ||
           (!moves && !options->to && tsl_field_is(options->scale, 1) &&
            tsl_field_is(options->roll, 0));
}

// Passes each control through a few evenly spaced points of itself.
static void simplify(tsl_scope *scope, tsl_strands *controls, size_t points) {
    size_t stations = controls->most_points;
    tsl_vec3 *knots = TSL_NEW(scope, tsl_vec3, points);
    float stride = (float)(stations - 1) / (float)(points - 1);
    for (size_t c = 0; knots && c < controls->count; c++) {
        tsl_vec3 *line = controls->positions + c * stations;
        for (size_t n = 0; n < points; n++)
            knots[n] = tsl_polyline_at(line, stations, (float)n * stride);
        for (size_t k = 1; k + 1 < stations; k++)
            line[k] = tsl_spline_at(knots, points, (float)k / stride);
    }
}

// Controls with a rest pose if the hair has one. It holds their roots' frames, but its points are
// averaged only if the edit reads them.
static tsl_strands *controls_of(tsl_scope *scope, const tsl_strands *hair, const tsl_groups *groups,
                                const tsl_sculpt_options *options, tsl_quat *turns) {
    size_t stations = tsl_average_points(hair);
    tsl_strands *controls = tsl_average(scope, hair, groups, stations, turns);
    if (!controls || !hair->rest) return controls;
    if (options->to || options->scale->kind != TSL_FIELD_CONSTANT ||
        options->roll->kind != TSL_FIELD_CONSTANT) {
        TSL_SET(controls->rest, tsl_average(scope, hair->rest, groups, stations, NULL));
        return controls;
    }
    tsl_quat *base = TSL_NEW(scope, tsl_quat, groups->count);
    tsl_strands *rest = tsl_clone_value(scope, controls);
    if (!rest) return NULL;
    for (size_t g = 0; g < groups->count; g++)
        base[g] = quat_mul(quat_inverse(turns[g]), controls->base[g]);
    TSL_SET(rest->base, base);
    TSL_SET(controls->rest, rest);
    return controls;
}

static tsl_edited_groups pose_groups(tsl_scope *scope, const tsl_strands *hair,
                                     const tsl_groups *groups, const tsl_sculpt_options *options) {
    tsl_quat *turns = TSL_NEW(scope, tsl_quat, groups->count);
    tsl_strands *controls = controls_of(scope, hair, groups, options, turns);
    if (scope->context->status) return (tsl_edited_groups){0};
    if (options->points > 1 && options->points < controls->most_points)
        simplify(scope, controls, options->points);
    // Fields may tell controls apart by their level's attribute.
    tsl_level_set(scope->context, controls, TSL_MAX(options->which.level, 1), controls->ids);
    return (tsl_edited_groups){tsl_pose_controls(scope, controls, turns, options),
                               groups->of_strand, controls->most_points};
}

// Parts the chosen groups by all their levels down to `finest`, so that the parts nest even where
// strands have no parent.
static tsl_groups descendants(tsl_scope *scope, const tsl_strands *hair, const tsl_groups *chosen,
                              int level, int finest) {
    const uint32_t *levels[TSL_MAX_LEVELS + 1];
    for (int at = level; at <= finest; at++) levels[at] = tsl_level(hair, at);
    tsl_map paths = tsl_map_new(scope, hair->count);
    uint32_t *labels = TSL_ZEROED(scope, uint32_t, hair->count), next = 1;
    for (size_t i = 0; labels && i < hair->count; i++) {
        if (chosen->of_strand[i] == TSL_NONE) continue;
        uint64_t path = 0;
        for (int at = level; at <= finest; at++)
            path = (path + levels[at][i]) * 0xbf58476d1ce4e5b9U;
        next += (labels[i] = tsl_map_add(&paths, path, next)) == next;
    }
    tsl_groups groups = tsl_groups_by(scope, labels, hair->count);
    groups.weights = chosen->weights;
    return groups;
}

// The edit as it reaches the groups of level `finest`.
static tsl_edited_groups edit_down_to(tsl_scope *scope, const tsl_strands *hair,
                                      const tsl_groups *chosen, int finest,
                                      const tsl_sculpt_options *options) {
    int level = options->which.level;
    if (finest <= level) return pose_groups(scope, hair, chosen, options);
    tsl_groups groups = descendants(scope, hair, chosen, level, finest);
    // Clumps of a strand or two have no cross-section to keep.
    if (2 * groups.count > chosen->first[chosen->count] - chosen->first[0] && !chosen->weights)
        return edit_down_to(scope, hair, chosen, finest - 1, options);
    float *sizes = TSL_ZEROED(scope, float, groups.count);
    tsl_strands *controls =
        controls_of(scope, hair, &groups, options, TSL_NEW(scope, tsl_quat, groups.count));
    const uint32_t *ids = tsl_level(hair, level);
    uint32_t *parent_ids = TSL_NEW(scope, uint32_t, groups.count);
    for (size_t g = 0; parent_ids && g < groups.count; g++)
        parent_ids[g] = ids[groups.members[groups.first[g]]];
    if (scope->context->status) return (tsl_edited_groups){0};
    for (size_t i = 0; i < hair->count; i++)
        if (groups.of_strand[i] != TSL_NONE)
            sizes[groups.of_strand[i]] += groups.weights ? groups.weights[i] : 1;
    tsl_groups ancestors = tsl_groups_by(scope, parent_ids, groups.count);
    ancestors.weights = sizes;
    if (scope->context->status) return (tsl_edited_groups){0};
    tsl_edited_groups parents = pose_groups(scope, controls, &ancestors, options);
    return (tsl_edited_groups){tsl_hand_down(scope, controls, parents, options), groups.of_strand,
                               controls->most_points};
}

static const tsl_strands *carried(tsl_scope *scope, const tsl_strands *hair,
                                  const tsl_groups *chosen, const tsl_sculpt_options *options) {
    bool nests = options->which.level && options->keep_length;
    int finest = nests ? TSL_MIN(tsl_level_count(hair), TSL_MAX_LEVELS) : 0;
    tsl_edited_groups groups = edit_down_to(scope, hair, chosen, finest, options);
    tsl_strands *made = NULL;
    if (!scope->context->status) tsl_carry_strands(scope->context, hair, groups, options, &made);
    return tsl_hold(scope, made);
}

tsl_status tsl_sculpt(tsl_context *context, const tsl_strands *hair,
                      const tsl_sculpt_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_selection which = options->which;
    if (which.level) which.mask = NULL; // a level's controls are the same whatever the mask
    tsl_groups chosen = tsl_find_groups(scope, hair, which);
    if (!chosen.count || is_empty(options)) return TSL_PUBLISH(context, out, hair);
    const tsl_strands *posed = options->to ? tsl_sculpt_flow(scope, hair, &chosen, options) : NULL;
    tsl_sculpt_options left = *options;
    if (posed) left.to = NULL;
    TSL_TRY(context->status);
    if (!posed || !is_empty(&left)) posed = carried(scope, posed ? posed : hair, &chosen, &left);
    posed = tsl_sculpt_clear(scope, hair, posed, options->colliders, options->margin);
    return TSL_PUBLISH(context, out, posed);
}
