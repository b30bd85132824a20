#include "geometry/strands/join.h"

#include "base/sort.h"
#include "geometry/strands/frames.h"

#include <string.h>

void tsl_strands_ensure_ids(tsl_scope *scope, tsl_strands *hair) {
    tsl_map seen = tsl_map_new(scope, hair->count);
    if (scope->context->status) return;
    uint32_t i = 0;
    while (i < hair->count && hair->ids[i] <= INT32_MAX && tsl_map_add(&seen, hair->ids[i], i) == i)
        i++;
    tsl_drop(scope, seen.slots);
    if (i == hair->count) return;
    TSL_SET(hair->ids, TSL_NEW(scope, uint32_t, hair->count));
    for (i = 0; hair->ids && i < hair->count; i++) hair->ids[i] = i + 1;
}

static const tsl_attribute *matching(const tsl_strands *part, const tsl_attribute *like) {
    const tsl_attribute *found = tsl_attribute_find(part, like->name);
    return found && found->meaning == like->meaning && found->components == like->components ? found
                                                                                             : NULL;
}

static void join_attribute(tsl_scope *scope, const tsl_strands *const *parts, size_t count,
                           const tsl_attribute *like, tsl_strands *hair) {
    tsl_domain domain = TSL_PER_STRAND;
    for (size_t p = 0; p < count; p++) {
        const tsl_attribute *own = matching(parts[p], like);
        if (own && own->domain == TSL_PER_POINT) domain = TSL_PER_POINT;
    }
    float *out =
        tsl_attribute_add(scope, hair, like->name, domain, like->meaning, like->components);
    float absent = strcmp(like->name, "width") == 0   ? TSL_DEFAULT_WIDTH
                   : strcmp(like->name, "color") == 0 ? 0.18f
                                                      : 0;
    const float fallback[4] = {absent, absent, absent, absent};
    size_t size = (size_t)like->components;
    for (size_t p = 0; out && p < count; p++) {
        const tsl_strands *part = parts[p];
        const tsl_attribute *own = matching(part, like);
        tsl_reader reader = !own                           ? (tsl_reader){fallback, 0, 0}
                            : own->domain == TSL_PER_POINT ? (tsl_reader){own->data, 0, size}
                                                           : (tsl_reader){own->data, size, 0};
        tsl_vec3 shift = d3_between(hair->origin, part->origin);
        for (size_t i = 0; i < part->count; i++) {
            size_t values = domain == TSL_PER_POINT ? tsl_points_in(part, i) : 1;
            for (size_t k = 0; k < values; k++, out += size) {
                memcpy(out, tsl_read(reader, i, part->offsets[i] + k), size * sizeof(float));
                if (like->meaning == TSL_POINT) *(tsl_vec3 *)out = v3_add(*(tsl_vec3 *)out, shift);
            }
        }
    }
}

tsl_status tsl_strands_join(tsl_context *context, const tsl_strands *const *parts, size_t count,
                            tsl_strands **out) {
    if (count == 1) return TSL_PUBLISH(context, out, parts[0]);
    TSL_SCOPE(scope, context);
    size_t strands = 0;
    bool twisted = false, moved = false, shifted = false;
    for (size_t p = 0; p < count; p++) {
        strands += parts[p]->count;
        twisted |= parts[p]->twist != NULL, moved |= parts[p]->twist_positions != NULL;
    }
    uint32_t *counts = TSL_NEW(scope, uint32_t, strands);
    TSL_TRY(context->status);
    for (size_t p = 0, at = 0; p < count; p++)
        for (size_t i = 0; i < parts[p]->count; i++)
            counts[at++] = (uint32_t)tsl_points_in(parts[p], i);
    tsl_strands *hair = tsl_strands_new(scope, strands, counts, 0);
    if (hair && twisted) tsl_frames_set(hair, TSL_ZEROED(scope, float, hair->point_count));
    if (hair && moved) {
        TSL_SET(hair->twist_positions, TSL_NEW(scope, tsl_vec3, hair->point_count));
        TSL_SET(hair->twist_base, TSL_NEW(scope, tsl_quat, hair->count));
    }
    TSL_TRY(context->status);
    hair->origin = parts[0]->origin;
    for (size_t p = 0, at = 0; p < count; at += parts[p++]->count) {
        const tsl_strands *part = parts[p];
        tsl_vec3 shift = d3_between(hair->origin, part->origin);
        shifted |= v3_dot(shift, shift) != 0;
        for (size_t k = 0; k < part->point_count; k++)
            hair->positions[hair->offsets[at] + k] = v3_add(part->positions[k], shift);
        memcpy(hair->ids + at, part->ids, part->count * sizeof *hair->ids);
        memcpy(hair->base + at, part->base, part->count * sizeof *hair->base);
        if (part->twist)
            memcpy(hair->twist + hair->offsets[at], part->twist, part->point_count * sizeof(float));
        if (moved) { // the frames stay unsolved, with the shapes that they belong to
            bool own = part->twist_positions;
            memcpy(hair->twist_positions + hair->offsets[at],
                   own ? part->twist_positions : part->positions,
                   part->point_count * sizeof(tsl_vec3));
            memcpy(hair->twist_base + at, own ? part->twist_base : part->base,
                   part->count * sizeof(tsl_quat));
        }
        for (size_t a = 0; a < part->attribute_count; a++) {
            const char *name = part->attributes[a].name;
            bool binding = strcmp(name, "root_triangle") == 0 || strcmp(name, "root_coords") == 0;
            if (!binding && !tsl_attribute_find(hair, name))
                join_attribute(scope, parts, count, &part->attributes[a], hair);
        }
    }
    tsl_strands_ensure_ids(scope, hair);
    // Parts that are each sound may be too far apart to share an origin.
    if (shifted) TSL_TRY(tsl_strands_validate(context, hair));
    return TSL_PUBLISH(context, out, hair);
}
