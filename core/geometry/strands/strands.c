#include "geometry/strands/strands.h"

#include "base/sort.h"
#include "geometry/mesh/mesh.h"
#include "geometry/strands/frames.h"

#include <stdio.h>
#include <string.h>

static void strands_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_strands *hair = value;
    const void *blocks[] = {hair->offsets,    hair->positions, hair->ids,
                            hair->base,       hair->twist,     hair->twist_positions,
                            hair->twist_base, hair->scalp,     hair->rest};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
    for (size_t i = 0; i < hair->attribute_count; i++) visit(hair->attributes[i].data, user);
}

static tsl_strands *lay_out(tsl_scope *scope, tsl_strands *hair, const uint32_t *counts,
                            size_t points) {
    tsl_context *context = scope->context;
    double total = counts ? 0 : (double)hair->count * (double)points;
    for (size_t i = 0; i < (counts ? hair->count : hair->count > 0); i++) {
        size_t size = counts ? counts[i] : points;
        if (size < 1 || size > TSL_MAX_POINTS)
            return tsl_fail(context, TSL_INVALID, "strand %zu has %zu points; a strand has 1 to %d",
                            i + 1, size, TSL_MAX_POINTS),
                   NULL;
        if (counts) total += (double)size;
    }
    if (tsl_memory_expect(context, total * sizeof(tsl_vec3))) return NULL;
    if (total > INT32_MAX)
        return tsl_fail(
                   context, TSL_MEMORY,
                   "%.0f points are more than the limit of 2^31; lower the count or the points",
                   total),
               NULL;
    hair->point_count = (size_t)total;
    TSL_SET(hair->offsets, TSL_NEW(scope, uint32_t, hair->count + 1));
    TSL_SET(hair->positions, TSL_NEW(scope, tsl_vec3, hair->point_count));
    if (context->status) return NULL;
    hair->offsets[0] = hair->most_points = 0;
    for (size_t i = 0; i < hair->count; i++) {
        uint32_t size = counts ? counts[i] : (uint32_t)points;
        hair->offsets[i + 1] = hair->offsets[i] + size;
        hair->most_points = TSL_MAX(hair->most_points, size);
    }
    return hair;
}

tsl_strands *tsl_strands_new(tsl_scope *scope, size_t count, const uint32_t *counts,
                             size_t points) {
    tsl_strands *hair = tsl_alloc_value(scope, sizeof *hair, strands_children);
    if (!hair) return NULL;
    hair->count = count;
    if (!lay_out(scope, hair, counts, points)) return NULL;
    TSL_SET(hair->ids, TSL_NEW(scope, uint32_t, count));
    TSL_SET(hair->base, TSL_NEW(scope, tsl_quat, count));
    if (scope->context->status) return NULL;
    for (uint32_t i = 0; i < count; i++) hair->ids[i] = i + 1;
    return hair;
}

tsl_strands *tsl_strands_like(tsl_scope *scope, const tsl_strands *hair, const uint32_t *counts,
                              size_t points) {
    tsl_strands *like = tsl_clone_value(scope, hair);
    if (!like) return NULL;
    tsl_frames_set(like, NULL);
    TSL_SET(like->rest, NULL);
    for (size_t i = 0; i < hair->attribute_count; i++)
        if (hair->attributes[i].domain == TSL_PER_POINT)
            tsl_attribute_remove(like, hair->attributes[i].name);
    return lay_out(scope, like, counts, points);
}

tsl_strands *tsl_strands_edit(tsl_scope *scope, const tsl_strands *hair) {
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, hair->point_count);
    tsl_strands *edit = tsl_clone_value(scope, hair);
    if (!edit) return NULL;
    if (!hair->twist_positions) {
        TSL_SET(edit->twist_positions, hair->positions);
        TSL_SET(edit->twist_base, hair->base);
    }
    TSL_SET(edit->positions, positions);
    return edit;
}

static tsl_status check_finite(tsl_context *context, const tsl_strands *hair) {
    for (size_t i = 0; i < hair->count; i++)
        for (size_t k = hair->offsets[i]; k < hair->offsets[i + 1]; k++)
            if (!(v3_dot(hair->positions[k], hair->positions[k]) < 1e24f))
                return tsl_fail(context, TSL_INVALID,
                                "point %zu of strand %zu is not a finite position; repair or "
                                "remove that strand",
                                k - hair->offsets[i] + 1, i + 1);
    return TSL_OK;
}

tsl_status tsl_strands_finish(tsl_context *context, tsl_strands *hair) {
    TSL_TRY(check_finite(context, hair));
    for (size_t i = 0; i < hair->count; i++) {
        tsl_vec3 direction = v3(0, 1, 0);
        for (size_t k = hair->offsets[i] + 1; k < hair->offsets[i + 1]; k++) {
            tsl_vec3 step = v3_sub(hair->positions[k], tsl_root(hair, i));
            direction = v3_unit(step, direction);
            if (v3_dot(step, step) > 1e-24f) break;
        }
        hair->base[i] = tsl_quat_facing(direction, v3_perpendicular(direction));
    }
    return TSL_OK;
}

tsl_strands *tsl_strands_from_points(tsl_scope *scope, size_t count, const uint32_t *counts,
                                     const tsl_dvec3 *points) {
    tsl_strands *hair = tsl_strands_new(scope, count, counts, 0);
    if (!hair) return NULL;
    hair->origin = tsl_choose_origin(points, hair->point_count);
    for (size_t i = 0; i < hair->point_count; i++)
        hair->positions[i] = d3_between(hair->origin, points[i]);
    return tsl_strands_finish(scope->context, hair) ? NULL : hair;
}

const tsl_attribute *tsl_attribute_find(const tsl_strands *hair, const char *name) {
    for (size_t i = 0; i < hair->attribute_count; i++)
        if (hair->attributes[i].name[0] == name[0] && strcmp(hair->attributes[i].name, name) == 0)
            return &hair->attributes[i];
    return NULL;
}

const void *tsl_attribute_data(const tsl_strands *hair, const char *name, tsl_domain domain,
                               int components) {
    const tsl_attribute *found = tsl_attribute_find(hair, name);
    return found && found->domain == domain && found->components == components ? found->data : NULL;
}

void tsl_attribute_remove(tsl_strands *hair, const char *name) {
    tsl_attribute *found = (tsl_attribute *)tsl_attribute_find(hair, name);
    if (!found) return;
    tsl_release(found->data);
    memmove(found, found + 1,
            (size_t)(hair->attributes + --hair->attribute_count - found) * sizeof *found);
}

void tsl_attribute_set(tsl_context *context, tsl_strands *hair, const tsl_attribute *attribute) {
    if (context->status) return;
    tsl_attribute added = *attribute;
    tsl_retain(added.data);
    tsl_attribute_remove(hair, added.name);
    if (hair->attribute_count == TSL_MAX_ATTRIBUTES) {
        tsl_release(added.data);
        tsl_fail(context, TSL_INVALID, "hair has room for %d attributes; '%s' is one too many",
                 TSL_MAX_ATTRIBUTES, added.name);
        return;
    }
    size_t at = hair->attribute_count++;
    for (; at && strcmp(hair->attributes[at - 1].name, added.name) > 0; at--)
        hair->attributes[at] = hair->attributes[at - 1];
    hair->attributes[at] = added;
}

void *tsl_attribute_add(tsl_scope *scope, tsl_strands *hair, const char *name, tsl_domain domain,
                        tsl_meaning meaning, int components) {
    if (!hair) return NULL;
    tsl_attribute attribute = {
        "", domain, meaning, components,
        TSL_NEW(scope, float, tsl_domain_size(hair, domain) * (size_t)components)};
    snprintf(attribute.name, sizeof attribute.name, "%s", name);
    tsl_attribute_set(scope->context, hair, &attribute);
    return scope->context->status ? NULL : attribute.data;
}

tsl_reader tsl_attribute_reader(const tsl_strands *hair, const char *name, int components,
                                const float *fallback) {
    const tsl_attribute *found = tsl_attribute_find(hair, name);
    if (!found || found->components != components || found->meaning == TSL_INDEX)
        return (tsl_reader){fallback, 0, 0};
    size_t stride = (size_t)components;
    return found->domain == TSL_PER_POINT ? (tsl_reader){found->data, 0, stride}
                                          : (tsl_reader){found->data, stride, 0};
}

tsl_reader tsl_width_reader(const tsl_strands *hair) {
    static const float width = TSL_DEFAULT_WIDTH;
    return tsl_attribute_reader(hair, "width", 1, &width);
}

tsl_vec3 *tsl_root_points(tsl_scope *scope, const tsl_strands *hair, tsl_dvec3 origin) {
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, hair->count),
             shift = d3_between(origin, hair->origin);
    for (size_t i = 0; roots && i < hair->count; i++) roots[i] = v3_add(tsl_root(hair, i), shift);
    return roots;
}

float tsl_strand_arcs(const tsl_strands *hair, size_t strand, float *arc) {
    const tsl_vec3 *p = hair->positions + hair->offsets[strand];
    size_t count = tsl_points_in(hair, strand);
    arc[0] = 0;
    for (size_t k = 1; k < count; k++) arc[k] = arc[k - 1] + v3_distance(p[k - 1], p[k]);
    return arc[count - 1];
}

uint32_t tsl_parting_region(const tsl_parting *parting, tsl_vec3 root, uint32_t id) {
    tsl_vec3 from_crown = v3_sub(root, parting->crown);
    if (v3_dot(parting->side, parting->side) == 0 || v3_dot(from_crown, parting->forward) < 0)
        return 0;
    // The line zigzags from lock to lock, and single hairs stray across it.
    float along = v3_dot(from_crown, parting->forward) / maxf(5 * parting->roughness, 1e-6f);
    uint32_t lock = (uint32_t)minf(along, 1e9f);
    float doubt = 2 * lerpf(tsl_random(3, lock), tsl_random(3, lock + 1), along - (float)lock) +
                  2.2f * (tsl_random(1, id) + tsl_random(2, id) - 1) - 1;
    return v3_dot(from_crown, parting->side) > parting->roughness * doubt ? TSL_LEFT_OF_PARTING
                                                                          : TSL_RIGHT_OF_PARTING;
}

// The values of the listed strands, of `size` bytes for each strand or point.
static void *take(tsl_scope *scope, const tsl_strands *hair, const tsl_strands *subset,
                  const uint32_t *strands, const void *data, tsl_domain domain, size_t size) {
    char *taken = data ? tsl_alloc(scope, tsl_domain_size(subset, domain), size) : NULL;
    for (size_t i = 0, end; taken && i < subset->count; i = end) {
        for (end = i + 1; end < subset->count && strands[end] == strands[end - 1] + 1;) end++;
        if (domain == TSL_PER_STRAND)
            memcpy(taken + i * size, (const char *)data + strands[i] * size, (end - i) * size);
        else
            memcpy(taken + subset->offsets[i] * size,
                   (const char *)data + hair->offsets[strands[i]] * size,
                   (subset->offsets[end] - subset->offsets[i]) * size);
    }
    return taken;
}

tsl_status tsl_strands_subset(tsl_context *context, const tsl_strands *hair,
                              const uint32_t *strands, size_t count, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    uint32_t *counts = TSL_NEW(scope, uint32_t, count);
    tsl_strands *subset = tsl_clone_value(scope, hair);
    TSL_TRY(context->status);
    for (size_t i = 0; i < count; i++) {
        counts[i] = (uint32_t)tsl_points_in(hair, strands[i]);
        if (i && strands[i] < strands[i - 1]) subset->ranked = false;
    }
    subset->count = count;
    if (!lay_out(scope, subset, counts, 0)) return context->status;
#define TAKE(member, domain) \
    TSL_SET(subset->member,  \
            take(scope, hair, subset, strands, hair->member, domain, sizeof *hair->member))
    TAKE(positions, TSL_PER_POINT);
    TAKE(twist, TSL_PER_POINT);
    TAKE(twist_positions, TSL_PER_POINT);
    TAKE(ids, TSL_PER_STRAND);
    TAKE(base, TSL_PER_STRAND);
    TAKE(twist_base, TSL_PER_STRAND);
    for (size_t i = 0; i < hair->attribute_count; i++) {
        const tsl_attribute *from = &hair->attributes[i];
        TSL_SET(subset->attributes[i].data,
                take(scope, hair, subset, strands, from->data, from->domain,
                     sizeof(float) * (size_t)from->components));
    }
    tsl_strands *rest = NULL;
    if (hair->rest) TSL_TRY(tsl_strands_subset(context, hair->rest, strands, count, &rest));
    TSL_SET(subset->rest, tsl_hold(scope, rest));
    return TSL_PUBLISH(context, out, subset);
}

static tsl_vec3 *map_vectors(tsl_scope *scope, const tsl_affine *map, const tsl_vec3 *vectors,
                             size_t count) {
    tsl_vec3 *mapped = vectors ? TSL_NEW(scope, tsl_vec3, count) : NULL;
    for (size_t i = 0; mapped && i < count; i++) mapped[i] = tsl_affine_vector(map, vectors[i]);
    return mapped;
}

static float *scale_floats(tsl_scope *scope, const float *values, size_t count, double factor) {
    float *scaled = values ? TSL_NEW(scope, float, count) : NULL;
    for (size_t i = 0; scaled && i < count; i++) scaled[i] = (float)(values[i] * factor);
    return scaled;
}

static tsl_quat *map_frames(tsl_scope *scope, const tsl_affine *map, const tsl_quat *frames,
                            size_t count) {
    tsl_quat *mapped = frames ? TSL_NEW(scope, tsl_quat, count) : NULL;
    for (size_t i = 0; mapped && i < count; i++)
        mapped[i] = tsl_quat_facing(v3_unit(tsl_affine_vector(map, quat_z(frames[i])), v3(0, 1, 0)),
                                    tsl_affine_vector(map, quat_x(frames[i])));
    return mapped;
}

tsl_status tsl_strands_transform(tsl_context *context, const tsl_strands *hair,
                                 const tsl_affine *map, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *mapped = tsl_clone_value(scope, hair);
    TSL_TRY(context->status);
    double scale = tsl_affine_scale(map);
    mapped->origin = tsl_affine_point(map, hair->origin);
    TSL_SET(mapped->positions, map_vectors(scope, map, hair->positions, hair->point_count));
    TSL_SET(mapped->twist_positions,
            map_vectors(scope, map, hair->twist_positions, hair->point_count));
    TSL_SET(mapped->base, map_frames(scope, map, hair->base, hair->count));
    TSL_SET(mapped->twist_base, map_frames(scope, map, hair->twist_base, hair->count));
    if (tsl_affine_determinant(map) < 0)
        TSL_SET(mapped->twist, scale_floats(scope, hair->twist, hair->point_count, -1));
    for (size_t i = 0; i < hair->attribute_count; i++) {
        tsl_attribute *attribute = &mapped->attributes[i];
        size_t count = tsl_domain_size(hair, attribute->domain);
        if (attribute->meaning == TSL_LENGTH)
            TSL_SET(attribute->data, scale_floats(scope, attribute->data,
                                                  count * (size_t)attribute->components, scale));
        if (attribute->meaning == TSL_VECTOR || attribute->meaning == TSL_POINT)
            TSL_SET(attribute->data, map_vectors(scope, map, attribute->data, count));
    }
    if (!tsl_attribute_find(hair, "width") && fabs(scale - 1) > 1e-9) {
        float *widths = tsl_attribute_add(scope, mapped, "width", TSL_PER_STRAND, TSL_LENGTH, 1);
        for (size_t i = 0; widths && i < hair->count; i++)
            widths[i] = (float)(TSL_DEFAULT_WIDTH * scale);
    }
    tsl_attribute_remove(mapped, "root_triangle");
    tsl_attribute_remove(mapped, "root_coords");
    TSL_SET(mapped->scalp, NULL);
    TSL_SET(mapped->rest, NULL);
    mapped->parting = (tsl_parting){0};
    mapped->clump_size *= (float)scale;
    TSL_TRY(context->status);
    TSL_TRY(check_finite(context, mapped));
    return TSL_PUBLISH(context, out, mapped);
}

static bool all_finite(const float *values, size_t count) {
    for (size_t i = 0; values && i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}

tsl_status tsl_strands_validate(tsl_context *context, const tsl_strands *hair) {
    TSL_SCOPE(scope, context);
    tsl_map ids = tsl_map_new(scope, hair->count);
    TSL_TRY(context->status);
    if (hair->offsets[0] != 0 || hair->offsets[hair->count] != hair->point_count)
        return tsl_fail(context, TSL_INVALID, "the strands' point counts do not add up");
    for (uint32_t i = 0; i < hair->count; i++) {
        if (hair->offsets[i + 1] <= hair->offsets[i] || tsl_points_in(hair, i) > hair->most_points)
            return tsl_fail(context, TSL_INVALID, "strand %u has an impossible point count", i + 1);
        if (hair->ids[i] > INT32_MAX || tsl_map_add(&ids, hair->ids[i], i) != i)
            return tsl_fail(context, TSL_INVALID, "the id of strand %u is repeated or too large",
                            i + 1);
        if (!(fabsf(quat_dot(hair->base[i], hair->base[i]) - 1) < 1e-3f))
            return tsl_fail(context, TSL_INVALID, "the base frame of strand %u is not a rotation",
                            i + 1);
    }
    TSL_TRY(check_finite(context, hair));
    if (!all_finite(hair->twist, hair->point_count))
        return tsl_fail(context, TSL_INVALID, "the twist is not finite");
    for (size_t i = 0; i < hair->attribute_count; i++) {
        const tsl_attribute *attribute = &hair->attributes[i];
        size_t count = tsl_domain_size(hair, attribute->domain) * (size_t)attribute->components;
        bool spatial = attribute->meaning == TSL_VECTOR || attribute->meaning == TSL_POINT;
        if (tsl_block_size(attribute->data) != count * sizeof(float) ||
            (spatial && attribute->components != 3))
            return tsl_fail(context, TSL_INVALID, "attribute '%s' has the wrong size",
                            attribute->name);
        if (attribute->meaning != TSL_INDEX && !all_finite(attribute->data, count))
            return tsl_fail(context, TSL_INVALID, "attribute '%s' is not finite", attribute->name);
    }
    if (hair->rest &&
        (hair->rest->count != hair->count ||
         memcmp(hair->rest->offsets, hair->offsets, hair->count * sizeof(uint32_t)) != 0))
        return tsl_fail(context, TSL_INVALID, "the hair and its rest pose have different points");
    return TSL_OK;
}
