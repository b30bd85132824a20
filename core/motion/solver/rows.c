#include "motion/solver/rows.h"

// Records that consist of vectors: `layers` arrays, each of `size` bytes for every row.
typedef struct array {
    const void *narrow, *wide;
    size_t size, layers;
} array;

typedef struct copying {
    const tsl_rows *rows;
    const array *arrays; // ends with one that has no size
    bool stores;
    const tsl_state *state; // if its extra planes are to be copied as well, and its links loaded
} copying;

TSL_INLINE void copy_run(bool stores, vf *narrow, vf *wide, size_t count) {
    for (size_t i = 0; !stores && i < count; i++) wide[2 * i] = narrow ? narrow[i] : vf_all(0);
    for (size_t i = 0; stores && narrow && i < count; i++) narrow[i] = wide[2 * i];
}

// The planes that no lane uses hold nothing in a state, and zeros in the rows.
TSL_INLINE void copy_extras(const copying *job, const tsl_span *span, int half) {
    enum {
        WALL = sizeof(tsl_contact_plane) / sizeof(vf),
        ALL = sizeof(tsl_extra_plane) / sizeof(vf)
    };
    const tsl_batch *batch = span->batches[half];
    for (size_t i = 0; i < job->state->collider_count; i++)
        for (size_t k = 0; k < batch->rows; k++) {
            const tsl_body_contact *touch = tsl_body_contacts(job->state, i) + batch->first + k;
            vf *narrow = (vf *)(tsl_extra_planes(job->state, i) + batch->first + k),
               *wide =
                   (vf *)(job->rows->extras + 2 * (i * job->rows->count + span->first + k)) + half;
            copy_run(job->stores, vi_bits(touch->walled) ? narrow : NULL, wide, WALL);
            copy_run(job->stores, vi_bits(touch->edged) ? narrow + WALL : NULL,
                     wide + 2 * (size_t)WALL, ALL - WALL);
        }
}

TSL_KERNEL_TASK(tsl_rows_copy) {
    const copying *job = user;
    const tsl_rows *rows = job->rows;
    const tsl_batch *last = rows->spans[rows->span_count - 1].batches[1];
    for (const tsl_span *span = rows->spans + begin; span < rows->spans + end; span++)
        for (int half = 0; half < 2; half++) {
            const tsl_batch *batch = span->batches[half];
            for (const array *it = job->arrays; it->size; it++)
                for (size_t i = 0, vectors = it->size / sizeof(vf); i < it->layers; i++)
                    copy_run(job->stores,
                             (vf *)it->narrow +
                                 (i * (last->first + last->rows) + batch->first) * vectors,
                             (vf *)it->wide + 2 * (i * rows->count + span->first) * vectors + half,
                             batch->rows * vectors);
            if (job->state) copy_extras(job, span, half);
            if (job->state && !job->stores)
                memcpy(rows->links + batch->first * job->state->link_slots,
                       tsl_hair_contacts(job->state, batch->first),
                       batch->rows * job->state->link_slots * sizeof *rows->links);
        }
}

static tsl_status copy(tsl_context *context, copying job) {
    if (!job.rows->wide) return context->status;
    return tsl_parallel(context, job.rows->span_count, 4, TSL_PICK(tsl_rows_copy), &job);
}

static tsl_status copy_state(tsl_context *context, const tsl_rows *rows, const tsl_state *state,
                             bool stores, bool all) {
    const array arrays[] = {{tsl_nodes(state), rows->nodes, sizeof(tsl_node), 1},
                            {tsl_body_contacts(state, 0), rows->touches,
                             all * sizeof(tsl_body_contact), state->collider_count},
                            {tsl_grips(state, 0), rows->grips, sizeof(tsl_grip), state->grab_count},
                            {0}};
    return copy(context, (copying){rows, arrays, stores, all ? state : NULL});
}

tsl_status tsl_rows_store_nodes(tsl_context *context, const tsl_rows *rows, tsl_state *state) {
    return copy_state(context, rows, state, true, false);
}

tsl_status tsl_rows_load_nodes(tsl_context *context, const tsl_rows *rows, tsl_state *state) {
    return copy_state(context, rows, state, false, false);
}

tsl_status tsl_rows_store(tsl_context *context, const tsl_rows *rows, tsl_state *state) {
    return copy_state(context, rows, state, true, true);
}

static void pair_batches(const tsl_rods *rods, tsl_rows *rows) {
    for (const tsl_batch *batch = rods->batches, *end = batch + rods->batch_count; batch < end;
         batch++) {
        tsl_span *span = &rows->spans[rows->span_count++];
        *span = (tsl_span){{batch, batch}, rows->count};
        if (rows->wide && batch + 1 < end && batch[1].rows == batch->rows)
            span->batches[1] = ++batch;
        rows->count += batch->rows;
    }
}

tsl_rows tsl_rows_of(tsl_scope *scope, const tsl_rest_shape *rest_shape, const tsl_state *from,
                     tsl_state *state, const vf *groomed_densities) {
    const tsl_rods *rods = rest_shape->rods;
    memcpy(state, from, sizeof *state);
    tsl_rows rows = {tsl_simd() == TSL_AVX512 && rods->batch_count > 1,
                     .spans = TSL_NEW(scope, tsl_span, rods->batch_count),
                     .groom = rods->rows,
                     .rest_shape = rest_shape->rows,
                     .groomed_densities = groomed_densities,
                     .nodes = tsl_nodes(state),
                     .touches = tsl_body_contacts(state, 0),
                     .extras = tsl_extra_planes(state, 0),
                     .grips = tsl_grips(state, 0),
                     .links = tsl_hair_contacts(state, 0)};
    if (rows.spans) pair_batches(rods, &rows);
    if (!rows.wide) return tsl_state_copy(from, state), rows;
    memcpy(tsl_body_points(state), tsl_body_points(from), from->body_points * sizeof(tsl_vec3));
    size_t count = 2 * rows.count;
    rows.groom = TSL_NEW(scope, tsl_groom_row, count);
    rows.rest_shape = TSL_NEW(scope, tsl_rest_shape_row, count);
    rows.groomed_densities = groomed_densities ? TSL_NEW(scope, vf, count) : NULL;
    rows.material = TSL_NEW(scope, tsl_material_row, count);
    rows.nodes = TSL_NEW(scope, tsl_node, count);
    rows.touches = TSL_NEW(scope, tsl_body_contact, count * state->collider_count);
    rows.extras = TSL_NEW(scope, tsl_extra_plane, count * state->collider_count);
    rows.grips = TSL_NEW(scope, tsl_grip, count * state->grab_count);
    const array arrays[] = {
        {rods->rows, rows.groom, sizeof(tsl_groom_row), 1},
        {rest_shape->rows, rows.rest_shape, sizeof(tsl_rest_shape_row), 1},
        {groomed_densities, rows.groomed_densities, sizeof(vf), groomed_densities != NULL},
        {0}};
    copy(scope->context, (copying){&rows, arrays});
    copy_state(scope->context, &rows, from, false, true);
    return rows;
}

tsl_status tsl_rows_set_material(tsl_context *context, tsl_rows *rows,
                                 const tsl_material *material) {
    if (rows->laid == material) return context->status;
    rows->laid = material;
    if (!rows->wide) rows->material = material->rows;
    const array arrays[] = {{material->rows, rows->material, sizeof(tsl_material_row), 1}, {0}};
    return copy(context, (copying){rows, arrays});
}
