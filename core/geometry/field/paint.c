// Turning fields into arrays and attributes.
#include "geometry/strands/tile.h"

typedef struct painting {
    tsl_domain domain;
    int components;
    bool whole;     // round to an index
    bool masked;    // the input after the values is a mask
    tsl_reader old; // what a mask blends from
    float *out;
} painting;

TSL_INLINE vf old_value(const painting *job, const tsl_tile *tile, size_t k, int component) {
    vf old = {0};
    for (int lane = 0; lane < LANES; lane++)
        old[lane] = tsl_read(job->old, tile->strand[lane],
                             tile->first[lane] + TSL_MIN(k, (size_t)tile->last[lane]))[component];
    return old;
}

TSL_KERNEL(tsl_paint_tile, tsl_tile *tile, const void *user) {
    const painting *job = user;
    size_t components = (size_t)job->components;
    for (size_t k = 0; k < (job->domain == TSL_PER_POINT ? tile->rows : 1); k++)
        for (int c = 0; c < job->components; c++) {
            vf value = tsl_row(tile->in[c], k);
            if (job->masked)
                value = vf_lerp(old_value(job, tile, k, c), value,
                                vf_clamp(tsl_row(tile->in[components], k), 0, 1));
            tile->spare[k * components + (size_t)c] =
                job->whole ? (vf)vi_truncate(vf_clamp(value, 0, 2e9f) + 0.5f) : value;
        }
    if (job->domain == TSL_PER_POINT) tsl_tile_store(tile, tile->spare, components, job->out);
    for (int lane = 0; lane < LANES && job->domain == TSL_PER_STRAND; lane++)
        for (size_t c = 0; c < components; c++)
            job->out[tile->strand[lane] * components + c] = tile->spare[c][lane];
}

float *tsl_field_sample(tsl_scope *scope, const tsl_field *field, const char *option,
                        const tsl_strands *hair, tsl_domain domain) {
    painting job = {domain, 1, .out = TSL_NEW(scope, float, tsl_domain_size(hair, domain))};
    if (!job.out) return NULL;
    if (field->kind == TSL_FIELD_CONSTANT) {
        for (size_t i = 0; i < tsl_domain_size(hair, domain); i++)
            job.out[i] = (float)field->numbers[0];
        return job.out;
    }
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_paint_tile),
                          &job,
                          {{option, field}},
                          .spare = 1,
                          .ignores_arc = true,
                          .roots_only = domain == TSL_PER_STRAND && !field->per_point};
    return tsl_tile_run(scope->context, hair, &pass, NULL) ? NULL : job.out;
}

tsl_status tsl_paint(tsl_context *context, const tsl_strands *hair,
                     const tsl_paint_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    painting job = {.whole = options->meaning == TSL_INDEX};
    tsl_tile_pass pass = {TSL_WIDE_PASS(tsl_paint_tile), &job, .spare = 4, .ignores_arc = true};
    for (; job.components < 4 && options->values[job.components]; job.components++) {
        pass.in[job.components] =
            (struct tsl_tile_input){options->attribute, options->values[job.components]};
        if (options->values[job.components]->per_point) job.domain = TSL_PER_POINT;
    }
    if (!job.components || strlen(options->attribute) >= TSL_NAME_SIZE)
        return tsl_fail(context, TSL_INVALID,
                        "an attribute needs a value, and a name of under %d bytes", TSL_NAME_SIZE);
    job.old = tsl_attribute_reader(hair, options->attribute, job.components, NULL);
    job.masked = job.old.data && options->mask && !tsl_field_is(options->mask, 1);
    if (job.masked) pass.in[job.components] = (struct tsl_tile_input){"mask", options->mask};
    if (job.masked && (job.old.per_point || options->mask->per_point)) job.domain = TSL_PER_POINT;

    pass.roots_only = job.domain == TSL_PER_STRAND;

    tsl_strands *painted = tsl_clone_value(scope, hair);
    job.out = tsl_attribute_add(scope, painted, options->attribute, job.domain,
                                (tsl_meaning)options->meaning, job.components);
    if (job.out) tsl_tile_run(context, hair, &pass, NULL);
    return TSL_PUBLISH(context, out, painted);
}
