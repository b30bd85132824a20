#include "geometry/strands/fuse.h"

#include "base/threads.h"
#include "geometry/strands/stretch.h"

#include <string.h>

enum { CHUNK = 512, MOST_ARRAYS = 6 + TSL_MAX_ATTRIBUTES };

typedef struct array {
    void **slot;
    tsl_domain domain;
    size_t size; // of an element
} array;

// Returns how many arrays there are. Some may be NULL.
static size_t arrays_of(const tsl_strands *hair, array *out) {
#define ARRAY(member, domain) \
    { (void **)&hair->member, domain, sizeof *hair->member }
    const array fixed[] = {ARRAY(positions, TSL_PER_POINT), ARRAY(twist_positions, TSL_PER_POINT),
                           ARRAY(twist, TSL_PER_POINT),     ARRAY(ids, TSL_PER_STRAND),
                           ARRAY(base, TSL_PER_STRAND),     ARRAY(twist_base, TSL_PER_STRAND)};
    memcpy(out, fixed, sizeof fixed);
    for (size_t i = 0; i < hair->attribute_count; i++)
        out[TSL_COUNT(fixed) + i] =
            (array){(void **)&hair->attributes[i].data, hair->attributes[i].domain,
                    sizeof(float) * (size_t)hair->attributes[i].components};
    return TSL_COUNT(fixed) + hair->attribute_count;
}

typedef struct fusing {
    const tsl_strands *hair;
    tsl_fused_steps *steps;
    void *user;
    tsl_strands *whole;
    bool changed[MOST_ARRAYS]; // which of its arrays the steps make anew
} fusing;

// Gives a run of the strands before the steps, and after them.
static tsl_status run_steps(tsl_scope *scope, const fusing *job, size_t begin, size_t end,
                            tsl_strands **before, tsl_strands **after) {
    uint32_t strands[CHUNK];
    for (size_t i = begin; i < end; i++) strands[i - begin] = (uint32_t)i;
    tsl_context own = {.quiet = true};
    *before = *after = NULL;
    if (!tsl_strands_subset(&own, job->hair, strands, end - begin, before))
        job->steps(&own, *before, job->user, after);
    tsl_hold(scope, *before), tsl_hold(scope, *after);
    if (own.status) tsl_fail(scope->context, own.status, "%s", own.message);
    return scope->context->status;
}

static void fuse_chunk(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const fusing *job = user;
    tsl_strands *before, *after;
    if (run_steps(scope, job, begin, end, &before, &after)) return;
    array from[MOST_ARRAYS], to[MOST_ARRAYS];
    arrays_of(after, from);
    for (size_t i = 0, count = arrays_of(job->whole, to); i < count; i++) {
        size_t first = to[i].domain == TSL_PER_POINT ? job->hair->offsets[begin] : begin;
        if (job->changed[i])
            memcpy((char *)*to[i].slot + first * to[i].size, *from[i].slot,
                   tsl_domain_size(after, to[i].domain) * to[i].size);
    }
}

// The first strand shows which arrays the steps pass on, and which they make.
static void lay_out(tsl_scope *scope, fusing *job) {
    tsl_strands *before, *after;
    bool owned = tsl_is_unshared(job->hair), taken[MOST_ARRAYS] = {0};
    if (run_steps(scope, job, 0, 1, &before, &after)) return;
    tsl_strands *whole = job->whole = tsl_clone_value(scope, after);
    if (!whole) return;
    whole->count = job->hair->count, whole->point_count = job->hair->point_count;
    whole->most_points = job->hair->most_points;
    TSL_SET(whole->offsets, job->hair->offsets);
    array source[MOST_ARRAYS], part[MOST_ARRAYS], made[MOST_ARRAYS];
    size_t sources = arrays_of(job->hair, source), count = arrays_of(whole, made);
    arrays_of(before, part);
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        while (same < sources && *part[same].slot != *made[i].slot) same++;
        job->changed[i] = *made[i].slot && same == sources;
        if (*made[i].slot && same < sources) TSL_SET(*made[i].slot, *source[same].slot);
    }
    for (size_t i = 0; i < count; i++) {
        void *room = NULL;
        for (size_t k = 0; job->changed[i] && owned && !room && k < sources; k++)
            if (!taken[k] && source[k].domain == made[i].domain && source[k].size == made[i].size &&
                tsl_is_unshared(*source[k].slot))
                room = *source[k].slot, taken[k] = true;
        if (job->changed[i])
            TSL_SET(*made[i].slot,
                    room ? room
                         : tsl_alloc(scope, tsl_domain_size(whole, made[i].domain), made[i].size));
    }
}

tsl_status tsl_fuse(tsl_context *context, const tsl_strands *hair, tsl_fused_steps *steps,
                    void *user, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    fusing job = {hair, steps, user};
    lay_out(scope, &job);
    tsl_parallel(context, hair->count, CHUNK, fuse_chunk, &job);
    return TSL_PUBLISH(context, out, job.whole);
}

tsl_status tsl_fuse_sample(tsl_context *context, const tsl_strands *hair, tsl_strands **out) {
    if (!hair->scalp) return tsl_fail(context, TSL_INVALID, "loose hair cannot be fused");
    uint32_t strands[TSL_SAMPLED_STRANDS], count = 0;
    for (size_t i = 0; i < hair->count; i += hair->count / TSL_SAMPLED_STRANDS + 1)
        strands[count++] = (uint32_t)i;
    return tsl_strands_subset(context, hair, strands, count, out);
}
