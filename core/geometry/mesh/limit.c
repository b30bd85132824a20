// Each face is cut as finely as its own curvature needs, and each edge as finely as the finer face
// beside it, so that the mesh has no cracks.
#include "geometry/mesh/limit.h"

#include "base/simd.h"
#include "base/threads.h"

#include <string.h>

enum { MOST_RATE = 1024 };

typedef struct edge {
    int rate;
    uint32_t first; // of the vertices along it, from its lower-numbered end; TSL_NONE until made
} edge;

typedef struct cutting {
    tsl_scope *scope;
    const tsl_topology *topology;
    tsl_cage cage;
    tsl_patches *patches;
    float tolerance, spacing;
    int *rates;          // of each face
    edge *edges;         // under the number of the first corner that starts each
    uint32_t *edge_of;   // for each corner
    uint32_t *at_vertex; // the mesh's vertex for each of the cage's
    tsl_list offsets, terms, numbers;
    tsl_mesh_draft draft;
} cutting;

static void limit_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_limit *limit = value;
    const void *blocks[] = {limit->cage, limit->mesh, limit->offsets, limit->terms};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

static tsl_status refuse(const cutting *job, size_t face) {
    return tsl_fail(job->scope->context, TSL_INVALID, "OpenSubdiv found no surface for face %zu",
                    face + 1);
}

// A curve that leaves its chord at slope s strays by at most s / 4 of the chord's length, and the
// middle of a triangle by 4 / 3 of what its edges do.
static float bulge(const tsl_vec3 *sample, tsl_vec3 chord) {
    return fabsf(v3_dot(v3_unit(v3_cross(sample[1], sample[2]), v3(0, 0, 0)), chord)) / 3;
}

// How many times finer the patch has to be.
static float shortfall(const cutting *job, const tsl_limit_patch *patch, int rate) {
    const tsl_vec3 *samples = (const tsl_vec3 *)patch->points;
    float stray = 0, longest = 0;
    for (const int *facet = patch->facets; facet < patch->facets + 4 * patch->facet_count;
         facet += 4)
        for (int size = facet[3] < 0 ? 3 : 4, i = 0; i < size; i++)
            for (int step = 1; step < size; step++) {
                const tsl_vec3 *own = samples + 3 * facet[i];
                tsl_vec3 chord = v3_sub(samples[3 * facet[(i + step) % size]], own[0]);
                stray = maxf(stray, bulge(own, chord));
                if (step == 1) longest = maxf(longest, v3_length(chord));
            }
    // A flat face can still have a curved rim. Two pieces stray four times as far as one.
    for (int i = 1; i < patch->rim_count; i++) {
        if (i % rate == 0) continue;
        tsl_vec3 before = samples[3 * (i - 1)], after = samples[3 * ((i + 1) % patch->rim_count)];
        tsl_vec3 along = v3_unit(v3_sub(after, before), v3(0, 0, 0));
        stray = maxf(stray, v3_length(v3_reject(v3_sub(samples[3 * i], before), along)) / 4);
    }
    return maxf(sqrtf(stray / job->tolerance), longest / job->spacing);
}

static tsl_status choose_rates(cutting *job) {
    tsl_context *context = job->scope->context;
    double facets = 0;
    for (size_t face = 0; face < job->topology->face_count; face++) {
        TSL_TRY(tsl_check(context));
        if (!tsl_patches_choose(job->patches, (int)face)) return refuse(job, face);
        int size = job->cage.face_sizes[face], rates[TSL_MAX_VALENCE + 1], rate = 1;
        for (int tries = 0; tries < 6; tries++) {
            for (int i = 0; i <= size; i++) rates[i] = rate;
            tsl_limit_patch patch;
            if (!tsl_patches_cut(job->patches, rates, false, &patch)) return refuse(job, face);
            float finer = shortfall(job, &patch, rate);
            if (!(finer > 1)) break;
            double wanted = ceil((double)rate * finer);
            if (wanted > MOST_RATE || facets + wanted * wanted * size / 4 > TSL_MAX_LIMIT_FACES)
                return tsl_fail(context, TSL_INVALID,
                                "the surface needs too many faces to be within %.3g m; check the "
                                "mesh's unit, or raise 'tolerance' or 'spacing'",
                                job->tolerance);
            rate = (int)wanted;
        }
        job->rates[face] = rate, facets += (double)rate * rate * size / 4;
    }
    return TSL_OK;
}

static uint32_t next_corner(const tsl_topology *topology, size_t face, uint32_t corner) {
    return corner + 1 < topology->offsets[face + 1] ? corner + 1 : topology->offsets[face];
}

static void find_edges(cutting *job) {
    const tsl_topology *topology = job->topology;
    const int *corners = job->cage.corners;
    tsl_map seen = tsl_map_new(job->scope, topology->corner_count);
    for (size_t face = 0; seen.slots && face < topology->face_count; face++)
        for (uint32_t c = topology->offsets[face]; c < topology->offsets[face + 1]; c++) {
            uint64_t key = tsl_edge_key(corners[c], corners[next_corner(topology, face, c)]);
            edge *own = &job->edges[job->edge_of[c] = tsl_map_add(&seen, key, c)];
            *own = (edge){TSL_MAX(own->rate, job->rates[face]), TSL_NONE};
        }
}

static uint32_t add_vertex(cutting *job, const tsl_limit_patch *patch, int sample) {
    const float *weights = patch->weights + (size_t)sample * (size_t)patch->control_count;
    for (int i = 0; i < patch->control_count; i++)
        if (weights[i] != 0)
            TSL_PUSH(job->scope, &job->terms, tsl_stencil_term,
                     (tsl_stencil_term){(uint32_t)patch->controls[i], weights[i]});
    if (job->terms.count > INT32_MAX)
        tsl_fail(job->scope->context, TSL_MEMORY, "the surface is too fine; raise 'tolerance'");
    TSL_PUSH(job->scope, &job->offsets, uint32_t, (uint32_t)job->terms.count);
    return (uint32_t)job->offsets.count - 2;
}

// Gives each sample its vertex, shared with the neighbouring faces where it is on the rim.
static void number_samples(cutting *job, size_t face, const tsl_limit_patch *patch,
                           uint32_t *numbers) {
    const tsl_topology *topology = job->topology;
    int sample = 0;
    for (uint32_t c = topology->offsets[face]; c < topology->offsets[face + 1]; c++) {
        int from = job->cage.corners[c];
        if (job->at_vertex[from] == TSL_NONE) job->at_vertex[from] = add_vertex(job, patch, sample);
        numbers[sample] = job->at_vertex[from];
        edge *own = &job->edges[job->edge_of[c]];
        bool forward = from < job->cage.corners[next_corner(topology, face, c)];
        bool is_new = own->first == TSL_NONE;
        if (is_new) own->first = (uint32_t)job->offsets.count - 1;
        for (int step = 1; step < own->rate; step++) {
            int on_rim = sample + (forward ? step : own->rate - step);
            numbers[on_rim] =
                is_new ? add_vertex(job, patch, on_rim) : own->first + (uint32_t)step - 1;
        }
        sample += own->rate;
    }
    for (; sample < patch->sample_count; sample++) numbers[sample] = add_vertex(job, patch, sample);
}

static tsl_status cut_face(cutting *job, size_t face) {
    tsl_scope *scope = job->scope;
    int size = job->cage.face_sizes[face], rates[TSL_MAX_VALENCE + 1];
    for (int i = 0; i < size; i++)
        rates[i] = job->edges[job->edge_of[job->topology->offsets[face] + (uint32_t)i]].rate;
    rates[size] = job->rates[face];
    tsl_limit_patch patch;
    if (!tsl_patches_choose(job->patches, (int)face) ||
        !tsl_patches_cut(job->patches, rates, true, &patch))
        return refuse(job, face);
    job->numbers.count = 0;
    uint32_t *numbers = tsl_list_add(scope, &job->numbers, (size_t)patch.sample_count, 4);
    TSL_TRY(tsl_check(scope->context));
    number_samples(job, face, &patch, numbers);
    uint32_t labels[TSL_LABEL_KINDS];
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        const uint32_t *of_face = job->topology->labels[kind].of_face;
        labels[kind] = of_face ? of_face[face] : TSL_NONE;
    }
    for (const int *facet = patch.facets; facet < patch.facets + 4 * patch.facet_count;
         facet += 4) {
        for (int k = 0; k < 4 && facet[k] >= 0; k++) {
            TSL_PUSH(scope, &job->draft.corners, uint32_t, numbers[facet[k]]);
            if (job->cage.uv_count)
                TSL_PUSH(scope, &job->draft.uvs, tsl_vec2, ((const tsl_vec2 *)patch.uvs)[facet[k]]);
        }
        tsl_draft_face(scope, &job->draft, labels);
    }
    return scope->context->status;
}

typedef struct posing {
    const tsl_limit *limit;
    const tsl_vec3 *cage;
    tsl_vec3 *positions;
} posing;

// Summing differences keeps the rounding of the weights from moving a cage that is far out.
static void apply_stencils(tsl_context *context, void *user, size_t begin, size_t end) {
    const posing *job = user;
    const tsl_limit *limit = job->limit;
    for (size_t i = begin; i < end; i++) {
        const tsl_stencil_term *term = limit->terms + limit->offsets[i];
        f4 first = f4_load(job->cage + term->vertex), sum = {0};
        for (term++; term < limit->terms + limit->offsets[i + 1]; term++)
            sum += (f4_load(job->cage + term->vertex) - first) * term->weight;
        sum += first;
        job->positions[i] = v3(sum[0], sum[1], sum[2]);
    }
}

static tsl_vec3 *posed(tsl_scope *scope, const tsl_limit *limit, const tsl_mesh *cage,
                       size_t count) {
    posing job = {limit, cage->positions, TSL_NEW(scope, tsl_vec3, count)};
    return tsl_parallel(scope->context, count, 8192, apply_stencils, &job) ? NULL : job.positions;
}

static tsl_status assemble(cutting *job, tsl_limit *limit) {
    tsl_scope *scope = job->scope;
    size_t count = job->offsets.count - 1;
    TSL_SET(limit->offsets, tsl_alloc_copy(scope, job->offsets.items, count + 1, sizeof(uint32_t)));
    TSL_SET(limit->terms,
            tsl_alloc_copy(scope, job->terms.items, job->terms.count, sizeof *limit->terms));
    const tsl_vec3 *positions = posed(scope, limit, limit->cage, count);
    tsl_dvec3 *points = tsl_list_add(scope, &job->draft.positions, count, sizeof *points);
    TSL_TRY(scope->context->status);
    for (size_t i = 0; i < count; i++) points[i] = d3_offset((tsl_dvec3){0}, positions[i]);
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        const tsl_labels *labels = &job->topology->labels[kind];
        job->draft.labels[kind].count = labels->count;
        if (labels->count)
            job->draft.labels[kind].names =
                (tsl_list){labels->names, tsl_block_size(labels->names)};
    }
    tsl_mesh *built;
    TSL_TRY(tsl_mesh_build(scope->context, &job->draft, &built));
    if (tsl_hold(scope, built))
        TSL_SET(limit->mesh, tsl_mesh_deformed(scope, built, positions, limit->cage->pose));
    return scope->context->status;
}

tsl_status tsl_limit_new(tsl_context *context, const tsl_mesh *cage,
                         const tsl_limit_options *options, tsl_limit **out) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = cage->topology;
    cutting job = {scope, topology, .tolerance = options->tolerance, .spacing = options->spacing};
    TSL_TRY(tsl_cage_describe(scope, cage, options, &job.cage));
    // A chord of length L on a circle of radius R strays from it by L * L / (8 * R).
    if (!(job.spacing > 0))
        job.spacing =
            sqrtf(2 * job.tolerance * maxf(v3_length(box_size(tsl_mesh_box(cage))), 1e-9f));
    job.rates = TSL_NEW(scope, int, topology->face_count);
    job.edges = TSL_ZEROED(scope, edge, topology->corner_count);
    job.edge_of = TSL_NEW(scope, uint32_t, topology->corner_count);
    job.at_vertex = TSL_NEW(scope, uint32_t, topology->vertex_count);
    tsl_limit *limit = tsl_alloc_value(scope, sizeof *limit, limit_children);
    TSL_PUSH(scope, &job.offsets, uint32_t, 0);
    TSL_TRY(context->status);
    TSL_SET(limit->cage, cage);
    memset(job.at_vertex, 0xff, topology->vertex_count * sizeof *job.at_vertex);

    if (!(job.patches = tsl_patches_open(&job.cage)))
        return tsl_fail(context, TSL_INVALID, "OpenSubdiv cannot use this mesh as a cage");
    if (choose_rates(&job) == TSL_OK) find_edges(&job);
    for (size_t face = 0; face < topology->face_count && !context->status; face++)
        cut_face(&job, face);
    tsl_patches_close(job.patches);
    TSL_TRY(context->status);
    TSL_TRY(assemble(&job, limit));
    return TSL_PUBLISH(context, out, limit);
}

tsl_status tsl_limit_pose(tsl_context *context, const tsl_limit *limit, const tsl_mesh *cage,
                          tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = limit->cage->topology;
    if (!tsl_digest_equal(cage->topology->digest, topology->digest))
        return TSL_PUBLISH(context, out, cage);
    bool is_rigid = !memcmp(cage->positions, limit->cage->positions,
                            topology->vertex_count * sizeof *cage->positions);
    tsl_mesh *mesh =
        is_rigid ? tsl_clone_value(scope, limit->mesh)
                 : tsl_mesh_deformed(scope, limit->mesh,
                                     posed(scope, limit, cage, limit->mesh->topology->vertex_count),
                                     cage->pose);
    if (mesh) mesh->pose = cage->pose;
    return TSL_PUBLISH(context, out, mesh);
}
