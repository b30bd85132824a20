// Removes and makes links. Edges propose partners in parallel, and the proposals are granted in a
// fixed order.
#include "motion/solver/contact_search.h"

typedef struct joining {
    uint32_t edges[2];
    uint8_t slots[2];
} joining;

typedef struct renewal {
    tsl_link_search search;
    uint8_t *free; // for each row, a bit for each edge that may take another link
    joining *joins;
} renewal;

// Both halves of a link break in the same step, so each row can clear its own. Middles are in the
// head's frame, so that the same links are made whichever way it faces.
TSL_KERNEL_TASK(tsl_links_release) {
    const renewal *job = user;
    const tsl_step *step = job->search.step;
    vquat back = vquat_all(quat_inverse(step->state->base));
    for (size_t row = begin; row < end; row++) {
        tsl_hair_contact *links = tsl_hair_contacts(step->state, row);
        vf strands[TSL_LINK_SLOTS];
        vi full = vi_all(-1);
        for (int slot = 0; slot < TSL_LINK_SLOTS; slot++) {
            vi partner = links[slot].partner &= ~vf_below(links[slot].rest, 0);
            strands[slot] = vf_gather((const float *)step->rods->strand_of, partner);
            full &= vi_less(vi_all(0), partner);
        }
        tsl_marked last = {0};
        vf3 sum = vf3_zero();
        for (const tsl_mark *marks = step->marks + row * LANES - LANES;
             marks <= step->marks + row * LANES; marks += LANES) {
            vquat quad = tsl_quads_at(marks, sizeof *marks / sizeof(float), VI_LANE);
            last = (tsl_marked){quad.v, quad.w}, sum = vf3_add(sum, quad.v);
        }
        vf3 middle = vquat_rotate(back, vf3_times(sum, 0.5f));
        job->free[row] = (uint8_t)vi_bits(~full & vf_below(vf3_dot(middle, middle), 1e6f) &
                                          vf_above(last.number, 0));
        float *linked[LANES], *middles[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            linked[lane] = (float *)&job->search.linked[row * LANES + lane];
            middles[lane] = (float *)&job->search.middles[row * LANES + lane];
        }
        vf_store_across(linked, 0, strands);
        vf_store_across(middles, 0, (vf[]){middle.x, middle.y, middle.z, vf_all(0)});
    }
}

// An edge needs only one link to any other strand.
TSL_KERNEL(tsl_links_grant, const renewal *job, size_t *count) {
    const tsl_link_search search = job->search;
    const uint32_t *strand_of = search.step->rods->strand_of;
    joining *next = job->joins;
    for (size_t rank = 0; rank < TSL_LINK_SLOTS; rank++)
        for (size_t i = 0; i < search.count; i++) {
            uint32_t a = search.free[i], b = search.proposals[i * TSL_LINK_SLOTS + rank];
            vi held = (vi)vf_join((f4)search.linked[a], (f4)search.linked[b]),
               wanted = (vi)vf_join((f4)((i4){0} + (int32_t)strand_of[b]),
                                    (f4)((i4){0} + (int32_t)strand_of[a]));
            unsigned room = vi_bits(held);
            if (!b | (vi_bits(held == wanted) != 0) | !(room & 15) | !(room >> 4)) continue;
            *next = (joining){{a, b},
                              {(uint8_t)__builtin_ctz(room), (uint8_t)__builtin_ctz(room >> 4)}};
            search.linked[a][next->slots[0]] = (int32_t)strand_of[b];
            search.linked[b][next->slots[1]] = (int32_t)strand_of[a];
            next++;
        }
    *count = (size_t)(next - job->joins);
}

TSL_INLINE vf3 groomed_at(const tsl_rods *rods, vi points) {
    vi at = (points >> 3) * (int32_t)(sizeof(tsl_groom_row) / sizeof(float)) + (points & 7);
    const float *x = (const float *)&rods->rows->position;
    return (vf3){vf_gather(x, at), vf_gather(x + LANES, at), vf_gather(x + 2 * (size_t)LANES, at)};
}

// How near `a` comes to the stretch of the other strand about `b` in the groom. Overlap there is
// the rest distance, so that links keep the groom's volume and never inflate it.
TSL_INLINE vf groomed_distance(const tsl_rods *rods, vi a, vi b) {
    const float *strand_of = (const float *)rods->strand_of;
    vi strand = (vi)vf_gather(strand_of, b),
       next = vi_select(vi_less(b + LANES, vi_all((int32_t)rods->row_count * LANES)), b + LANES,
                        vi_all(0));
    vi first = (vi)vf_gather(strand_of, b - LANES) != strand,
       last = (vi)vf_gather(strand_of, next) != strand;
    vf3 start = groomed_at(rods, a - LANES), along = vf3_sub(groomed_at(rods, a), start);
    const vf3 points[] = {groomed_at(rods, b - LANES - (~first & LANES)),
                          groomed_at(rods, b - LANES), groomed_at(rods, b),
                          groomed_at(rods, vi_select(last, b, next))};
    vf least = vf_all(INFINITY);
    for (int i = 0; i < 3; i++)
        least = vf_min(
            least,
            tsl_edges_approach(start, along, points[i], vf3_sub(points[i + 1], points[i])).squared);
    return vf_sqrt(least);
}

TSL_INLINE void join(const tsl_step *step, const joining *it, float groomed) {
    uint32_t a = it->edges[0], b = it->edges[1];
    const tsl_material_row *of_a = &step->inputs->material->rows[a / LANES],
                           *of_b = &step->inputs->material->rows[b / LANES];
    float rest = minf(step->marks[a].radius + step->marks[b].radius, groomed),
          stiction = minf(of_a->stiction[a % LANES], of_b->stiction[b % LANES]),
          break_distance = minf(of_a->break_distance[a % LANES], of_b->break_distance[b % LANES]);
    for (int end = 0; end < 2; end++) {
        // Other threads write the other lanes.
        float *lane =
            (float *)(tsl_hair_contacts(step->state, it->edges[end] / LANES) + it->slots[end]) +
            it->edges[end] % LANES;
#define HALF(member) lane[offsetof(tsl_hair_contact, member) / sizeof(float)]
        memcpy(&HALF(partner), &it->edges[1 - end], sizeof(uint32_t));
        HALF(rest) = rest, HALF(stiction) = stiction, HALF(break_distance) = break_distance;
        HALF(age) = HALF(opened) = HALF(shear.x) = HALF(shear.y) = HALF(shear.z) = 0;
#undef HALF
    }
}

TSL_KERNEL_TASK(tsl_links_join) {
    const renewal *job = user;
    for (size_t first = begin; first < end; first += LANES) {
        vf3 edges =
            tsl_quads_at(job->joins, sizeof(joining) / sizeof(float), tsl_lanes_from(first, end)).v;
        vf groomed = groomed_distance(job->search.step->rods, (vi)edges.x, (vi)edges.y);
        for (size_t i = first; i < TSL_MIN(first + LANES, end); i++)
            join(job->search.step, &job->joins[i], groomed[i - first]);
    }
}

tsl_status tsl_hair_contacts_renew(tsl_context *context, const tsl_step *step) {
    TSL_SCOPE(scope, context);
    size_t rows = step->rods->row_count, most = rows * LANES, joins;
    renewal job = {{step, TSL_NEW(scope, i4, most), TSL_NEW(scope, f4, most),
                    .free = TSL_NEW(scope, uint32_t, most + LANES)},
                   TSL_NEW(scope, uint8_t, rows)};
    TSL_TRY(tsl_parallel(context, rows, 256, TSL_PICK(tsl_links_release), &job));
    tsl_link_search *search = &job.search;
    for (size_t row = 0; step->inputs->contact && row < rows; row++)
        for (size_t lane = 0; lane < LANES; lane++) {
            search->free[search->count] = (uint32_t)(row * LANES + lane);
            search->count += job.free[row] >> lane & 1;
        }
    if (!search->count) return TSL_OK;
    job.joins = TSL_NEW(scope, joining, search->count * TSL_LINK_SLOTS / 2);
    TSL_TRY(tsl_links_propose(scope, search));
    TSL_PICK(tsl_links_grant)(&job, &joins);
    return tsl_parallel(context, joins, 512, TSL_PICK(tsl_links_join), &job);
}
