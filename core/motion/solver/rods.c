#include "motion/solver/rods.h"

#include "base/sort.h"
#include "geometry/points/neighbours.h"
#include "geometry/strands/frames.h"

// A clump is at most this many times as wide as the strands around it are apart.
static const float CROWDING = 2.5f;

// Under this share of the roots' spacing hair is a bundle, which large links would keep stirring.
static const float BUNDLED = 0.65f;

static void rods_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_rods *rods = value;
    const void *blocks[] = {rods->hair, rods->twist,   rods->batches,
                            rods->rows, rods->tethers, rods->strand_of};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

// The first point after `point` that is somewhere else, or the strand's end.
static uint32_t next_point(const tsl_strands *hair, size_t strand, uint32_t point) {
    tsl_vec3 from = hair->positions[point];
    float least = 1e-7f + 1e-6f * v3_length(from);
    uint32_t next = point + 1;
    while (next < hair->offsets[strand + 1] && v3_distance(from, hair->positions[next]) < least)
        next++;
    return next;
}

static uint32_t count_edges(const tsl_strands *hair, size_t strand) {
    uint32_t edges = 0;
    for (uint32_t point = hair->offsets[strand];
         (point = next_point(hair, strand, point)) < hair->offsets[strand + 1];)
        edges++;
    return edges;
}

// Orders strands by edge count, and neighbours together so that lanes meet colliders together.
static uint64_t *order_strands(tsl_scope *scope, tsl_rods *rods) {
    const tsl_strands *hair = rods->hair;
    tsl_vec3 *roots = TSL_NEW(scope, tsl_vec3, hair->count);
    uint64_t *order = TSL_NEW(scope, uint64_t, 2 * hair->count);
    if (!order) return NULL;
    for (size_t i = 0; i < hair->count; i++) {
        roots[i] = tsl_root(hair, i);
        if (roots[i].y > roots[rods->lead].y) rods->lead = i;
    }
    tsl_sites sites = {hair->count, roots};
    tsl_neighbours near = tsl_find_neighbours(scope, sites, sites, 4);
    if (scope->context->status) return NULL;
    double spacing = 0;
    for (size_t i = 0; i < hair->count; i++) {
        // Sparse strands do not stand for clumps as wide as the gaps between them.
        spacing += minf(near.distance[4 * i + TSL_MIN(hair->count - 1, 3)], 0.02f);
        order[i] = tsl_keyed(count_edges(hair, near.order[i]), near.order[i]);
    }
    rods->spacing = (float)(spacing / (double)TSL_MAX(hair->count, 1));
    tsl_sort_keyed(order, order + hair->count, hair->count);
    return order;
}

// Returns the point where the strand doubles back, or 0.
static uint32_t lay_strand(tsl_rods *rods, const tsl_batch *batch, int lane) {
    const tsl_strands *hair = rods->hair;
    uint32_t strand = batch->strand[lane], point = hair->offsets[strand], kink = 0;
    tsl_quat frame = quat_unit(hair->base[strand]);
    for (uint32_t k = 0; k < batch->rows; k++) {
        tsl_groom_row *row = &rods->rows[batch->first + k];
        bool live = k && k <= (uint32_t)batch->last[lane];
        row->length[lane] = 0;
        if (live) {
            uint32_t next = next_point(hair, strand, point);
            tsl_vec3 edge = v3_sub(hair->positions[next], hair->positions[point]);
            tsl_vec3 before = quat_z(frame), after = v3_unit(edge, before);
            if (k > 1 && v3_dot(before, after) < -0.97f) kink = point - hair->offsets[strand] + 1;
            // Twice, because a turn of nearly half a circle is imprecise.
            for (int pass = 0; pass < 2; pass++)
                frame = quat_unit(quat_mul(quat_between(quat_z(frame), after), frame));
            row->length[lane] = v3_length(edge);
            point = next;
        }
        vf3_set(&row->position, lane, hair->positions[point]);
        vquat_set(&row->frame, lane, frame);
        row->point[lane] = (int32_t)point;
        rods->strand_of[(batch->first + k) * LANES + (uint32_t)lane] = live ? strand : TSL_NONE;
    }
    return kink;
}

static void lay_strands(tsl_context *context, tsl_rods *rods) {
    uint32_t kinked = TSL_NONE, kink = 0;
    size_t kinks = 0;
    double total = 0, edges = 0;
    for (const tsl_batch *batch = rods->batches; batch < rods->batches + rods->batch_count;
         batch++) {
        for (int lane = 0; lane < LANES; lane++) {
            uint32_t point = lay_strand(rods, batch, lane);
            kinks += point != 0;
            edges += batch->last[lane];
            if (point && batch->strand[lane] < kinked) kinked = batch->strand[lane], kink = point;
        }
        for (uint32_t k = 1; k < batch->rows; k++)
            total += vf_sum(rods->rows[batch->first + k].length);
    }
    rods->mean_edge = edges > 0 ? (float)(total / edges) : 0.01f;
    if (kinks)
        tsl_warn(context,
                 "strand %u doubles back on itself at point %u (kinked strands: %zu); smooth it or "
                 "give it more points",
                 kinked + 1, kink, kinks);
}

static uint64_t cell_of(const tsl_rods *rods, size_t edge, float size) {
    tsl_vec3 p = tsl_groomed(rods, (uint32_t)edge);
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = key << 21 | (uint64_t)(clampf(v3_axis(p, axis) / size, -1e6f, 1e6f) + 0x1p20f);
    return key;
}

// A guide has the room that the roots' spacing gives it, but less where the groom is crowded, as in
// a ponytail: there it would overlap far more neighbours than it can be linked to.
static void find_room(tsl_scope *scope, tsl_rods *rods) {
    size_t edges = rods->row_count * LANES;
    tsl_map cells = tsl_map_new(scope, edges);
    uint32_t *owner = TSL_NEW(scope, uint32_t, edges);
    float *lengths = TSL_ZEROED(scope, float, edges),
          size = maxf(rods->spacing, 2 * rods->mean_edge);
    for (uint32_t edge = 0; lengths && edge < edges; edge++) {
        owner[edge] = tsl_map_add(&cells, cell_of(rods, edge, size), edge);
        lengths[owner[edge]] += rods->rows[edge / LANES].length[edge % LANES];
    }
    for (size_t edge = 0; lengths && edge < edges; edge++) {
        float apart = size * sqrtf(size / (lengths[owner[edge]] + 1e-12f));
        float room = minf(rods->spacing, CROWDING * apart);
        rods->rows[edge / LANES].room[edge % LANES] =
            room * minf(room / (BUNDLED * rods->spacing + 1e-12f), 1);
    }
}

tsl_status tsl_rods_new(tsl_context *context, const tsl_strands *rest, tsl_rods **out) {
    TSL_SCOPE(scope, context);
    tsl_rods *rods = tsl_alloc_value(scope, sizeof *rods, rods_children);
    const tsl_strands *settled = tsl_frames_settled(scope, rest);
    TSL_TRY(context->status);
    TSL_SET(rods->hair, rest);
    TSL_SET(rods->twist, settled->twist);
    const uint64_t *order = order_strands(scope, rods);
    rods->batch_count = tsl_block_count(rest->count, LANES);
    TSL_SET(rods->batches, TSL_ZEROED(scope, tsl_batch, rods->batch_count));
    TSL_TRY(context->status);
    for (size_t b = 0; b < rods->batch_count; b++) {
        tsl_batch *batch = &rods->batches[b];
        batch->lanes = (uint32_t)TSL_MIN((size_t)LANES, rest->count - b * LANES);
        for (uint32_t lane = 0; lane < LANES; lane++) {
            uint64_t entry = order[b * LANES + TSL_MIN(lane, batch->lanes - 1)];
            batch->strand[lane] = (uint32_t)entry;
            batch->last[lane] = lane < batch->lanes ? (int32_t)(entry >> 32) : 0;
            batch->rows = (uint32_t)(entry >> 32) + 1;
        }
        batch->first = (uint32_t)rods->row_count;
        rods->row_count += batch->rows;
        rods->most_rows = batch->rows;
    }
    if (rods->row_count > INT32_MAX / (8 * LANES))
        return tsl_fail(context, TSL_MEMORY,
                        "%zu points are too many to simulate; simulate guides, and follow them",
                        rest->point_count);
    TSL_SET(rods->rows, TSL_NEW(scope, tsl_groom_row, rods->row_count));
    TSL_SET(rods->strand_of, TSL_NEW(scope, uint32_t, rods->row_count * LANES));
    TSL_TRY(context->status);
    lay_strands(context, rods);
    find_room(scope, rods);
    tsl_tethers_pair(scope, rods);
    tsl_digest_add(&rods->layout, rods->strand_of, rods->row_count * LANES * sizeof(uint32_t));
    return TSL_PUBLISH(context, out, rods);
}
