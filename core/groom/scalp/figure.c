// Seeds are the middles of chords through the figure. Each is moved to the centre of the ball that
// best fits what rays from it meet, so a dome is the innermost skin: the skull, and not its hat.
#include "groom/scalp/figure.h"

#include "base/sort.h"

enum { SEEDS = 384, MOST_FITS = 96, RAYS = 40, MOST_LAYERS = 12 };

static const float SMALLEST = 0.015f; // of a dome's radius, as a share of the figure's height
static const float MOST_MISFIT = 0.25f, FULL_MISS = 0.5f;

typedef struct search {
    const tsl_figure *figure;
    const float *held; // per vertex, or NULL
    tsl_vec3 ways[RAYS];
} search;

typedef struct ball {
    tsl_vec3 centre;
    float radius;
} ball;

static void figure_children(const void *value, tsl_visitor *visit, void *user) {
    visit(((const tsl_figure *)value)->mesh, user);
    visit(((const tsl_figure *)value)->marks, user);
}

// A name that most of the mesh has, as in "body_and_hair", says nothing of any part.
static void mark_names(tsl_scope *scope, const tsl_figure *figure, const double *bits) {
    const tsl_topology *topology = figure->mesh->topology;
    size_t left = tsl_block_size(bits) / sizeof *bits;
    for (const tsl_labels *labels = topology->labels;
         labels < topology->labels + TSL_LABEL_KINDS && labels->count <= left;
         left -= labels->count, bits += labels->count, labels++) {
        size_t *faces = TSL_ZEROED(scope, size_t, labels->count + 1);
        if (!faces || !labels->count) continue;
        for (size_t face = 0; face < topology->face_count; face++)
            faces[TSL_MIN(labels->of_face[face], labels->count)]++;
        for (size_t t = 0; t < topology->triangle_count; t++) {
            uint32_t label = labels->of_face[topology->triangles[t].face];
            if (label != TSL_NONE && 10 * faces[label] < 9 * topology->face_count)
                figure->marks[t] |= (uint8_t)clampf((float)bits[label], 0, 7);
        }
    }
}

// Marks the chosen pieces, and as scenery the flat ones that are longer than half the rest.
// Returns the bounds of the figure.
static tsl_box mark_pieces(tsl_scope *scope, const tsl_figure *figure, tsl_names faces) {
    const tsl_topology *topology = figure->mesh->topology;
    const bool *picked = faces.count ? tsl_mesh_pick(scope, figure->mesh, faces) : NULL;
    tsl_box *boxes = TSL_NEW(scope, tsl_box, topology->piece_count), solid = TSL_EMPTY_BOX;
    uint8_t *marks = TSL_ZEROED(scope, uint8_t, topology->piece_count);
    if (scope->context->status) return solid;
    for (size_t i = 0; i < topology->piece_count; i++) boxes[i] = TSL_EMPTY_BOX;
    for (size_t t = 0; t < topology->triangle_count; t++) {
        uint32_t piece = topology->pieces[t];
        if (picked && picked[topology->triangles[t].face]) {
            figure->marks[t] = (figure->marks[t] & TSL_NAMED_HEAD) | TSL_CHOSEN;
            marks[piece] = TSL_CHOSEN_PIECE;
        }
        for (int k = 0; k < 3 && !(figure->marks[t] & TSL_NAMED_HIDDEN); k++)
            boxes[piece] = box_add(boxes[piece], tsl_mesh_corner(figure->mesh, t, k));
    }
    tsl_box bounds = TSL_EMPTY_BOX;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < topology->piece_count; i++) {
            tsl_vec3 size = box_size(boxes[i]);
            bool flat = minf(size.x, minf(size.y, size.z)) < 0.03f * v3_largest(size);
            if (!pass && !flat) solid = box_join(solid, boxes[i]);
            if (pass && flat && !marks[i] && solid.min.x <= solid.max.x &&
                v3_largest(size) > 0.8f * v3_largest(box_size(solid)))
                marks[i] = TSL_SCENERY;
            else if (pass)
                bounds = box_join(bounds, boxes[i]);
        }
    for (size_t t = 0; t < topology->triangle_count; t++)
        figure->marks[t] |= marks[topology->pieces[t]];
    return bounds;
}

// Each vertex's weight on the head's joints, or NULL if there is no rig.
static float *read_skin(tsl_scope *scope, const tsl_mesh *mesh, tsl_figure_options *options) {
    const tsl_rig_lists *rig = options->rig ? &options->rig->lists : NULL;
    if (!rig || rig->points.count != mesh->topology->vertex_count ||
        tsl_block_size(options->joints) != 2 * rig->joints.count * sizeof(double))
        return NULL;
    double *roles = tsl_alloc_copy(scope, options->joints, 2 * rig->joints.count, sizeof *roles);
    float *held = TSL_ZEROED(scope, float, rig->points.count);
    if (scope->context->status) return NULL;
    for (size_t i = 0; i < 2 * rig->joints.count; i++) {
        size_t parent = TSL_ITEMS(rig->joints, tsl_joint)[i / 2].parent;
        if (roles[i] == 0 && parent != TSL_NONE) roles[i] = roles[2 * parent + i % 2];
    }
    tsl_dvec3 sums[2] = {{0}};
    double totals[2] = {0};
    for (size_t i = 0; i < rig->influences.count; i++) {
        const tsl_skin_weight *it = TSL_ITEMS(rig->influences, tsl_skin_weight) + i;
        const double *role = roles + 2 * (size_t)TSL_ITEMS(rig->bones, tsl_bone)[it->bone].joint;
        held[it->vertex] += (float)(role[0] * it->weight);
        if (role[1] == 0) continue;
        int side = role[1] < 0;
        sums[side] =
            d3_offset(sums[side], v3_scale(mesh->positions[it->vertex], (float)it->weight));
        totals[side] += it->weight;
    }
    for (int side = 0; side < 2 && totals[0] > 0 && totals[1] > 0; side++)
        options->left = v3_madd(options->left, d3_between((tsl_dvec3){0}, sums[side]),
                                (float)((side ? -1 : 1) / totals[side]));
    return held;
}

static tsl_vec3 find_middle(const tsl_figure *figure) {
    tsl_dvec3 sum = {0};
    double total = 1e-30;
    for (size_t t = 0; t < figure->mesh->topology->triangle_count; t++) {
        if (figure->marks[t] & (TSL_NAMED_HIDDEN | TSL_SCENERY)) continue;
        float area = v3_length(tsl_mesh_cross(figure->mesh, t));
        sum = d3_offset(sum, v3_scale(tsl_mesh_middle(figure->mesh, t), area)), total += area;
    }
    return v3((float)(sum.x / total), (float)(sum.y / total), (float)(sum.z / total));
}

static tsl_vec3 find_toes(const tsl_figure *figure, tsl_box bounds) {
    tsl_box levels[2] = {TSL_EMPTY_BOX, TSL_EMPTY_BOX};
    float sole = bounds.min.y + 0.02f * box_size(bounds).y,
          shin = bounds.min.y + 0.1f * box_size(bounds).y;
    for (size_t t = 0; t < figure->mesh->topology->triangle_count; t++)
        for (int k = 0; k < 3 && !(figure->marks[t] & (TSL_NAMED_HIDDEN | TSL_SCENERY)); k++) {
            tsl_vec3 a = tsl_mesh_corner(figure->mesh, t, k);
            if (a.y >= shin) continue;
            tsl_vec3 b = tsl_mesh_corner(figure->mesh, t, (k + 1) % 3);
            if (a.y < sole) levels[0] = box_add(levels[0], a);
            if (b.y >= shin)
                levels[1] = box_add(levels[1], v3_lerp(a, b, (shin - a.y) / (b.y - a.y)));
        }
    tsl_vec3 toes = v3_sub(box_centre(levels[0]), box_centre(levels[1]));
    return v3_finite(toes) ? toes : v3(0, 0, 0);
}

tsl_hit tsl_figure_cast(const tsl_figure *figure, tsl_vec3 from, tsl_vec3 way, float reach,
                        tsl_hit last) {
    for (int layer = 0; layer < MOST_LAYERS; layer++) {
        float start = last.distance + 1e-4f * reach;
        if (start >= reach) break;
        last = tsl_mesh_cast(figure->mesh, v3_madd(from, way, start), way, reach - start);
        last.distance += start;
        if (last.triangle == TSL_NONE) break;
        if (!(figure->marks[last.triangle] & (TSL_NAMED_HIDDEN | TSL_SCENERY))) return last;
    }
    return (tsl_hit){TSL_NONE, .distance = reach};
}

// Where a ray leaves the piece that it starts in, passing through any others, such as eyes.
static tsl_hit way_out(const tsl_figure *figure, tsl_vec3 from, tsl_vec3 way, float reach) {
    uint32_t entered[MOST_LAYERS];
    tsl_hit hit = {0};
    for (int layer = 0, count = 0; layer < MOST_LAYERS; layer++) {
        hit = tsl_figure_cast(figure, from, way, reach, hit);
        if (hit.triangle == TSL_NONE) break;
        uint32_t piece = figure->mesh->topology->pieces[hit.triangle];
        int at = 0;
        while (at < count && entered[at] != piece) at++;
        if (v3_dot(tsl_mesh_cross(figure->mesh, hit.triangle), way) < 0)
            entered[count++] = piece;
        else if (at < count)
            entered[at] = entered[--count];
        else
            return hit;
    }
    return (tsl_hit){TSL_NONE, .distance = reach};
}

// Least squares, with Cauchy weights so that a bun or a horn counts for little.
static ball fit_ball(ball fit, const tsl_vec3 *points, int count) {
    for (int pass = 0; pass < 16 && count; pass++) {
        tsl_vec3 shift = {0};
        float total = 0, growth = 0;
        for (int i = 0; i < count; i++) {
            tsl_vec3 arm = v3_sub(points[i], fit.centre);
            float length = maxf(v3_length(arm), 1e-20f), miss = length - fit.radius;
            float weight = 1 / (1 + 16 * miss * miss / (fit.radius * fit.radius));
            shift = v3_madd(shift, arm, weight * miss / length);
            growth += weight * miss, total += weight;
        }
        fit.centre = v3_madd(fit.centre, shift, 1.5f / total), fit.radius += 0.7f * growth / total;
    }
    return fit;
}

static tsl_dome fit_dome(const search *job, ball *fit) {
    const tsl_mesh *mesh = job->figure->mesh;
    tsl_dome dome = {0};
    for (int round = 0, settled = 0; round < 5 && !settled; round++) {
        tsl_vec3 points[RAYS];
        int count = 0;
        dome = (tsl_dome){0};
        for (int i = 0; i < RAYS; i++) {
            tsl_hit hit = way_out(job->figure, fit->centre, job->ways[i], 3 * fit->radius);
            if (hit.triangle == TSL_NONE) continue;
            points[count++] = v3_madd(fit->centre, job->ways[i], hit.distance);
            uint8_t marks = job->figure->marks[hit.triangle];
            dome.chosen += marks & TSL_CHOSEN_PIECE ? 1.0 / RAYS : 0;
            dome.named += marks & TSL_NAMED_HEAD ? 1.0 / RAYS : 0;
            dome.cover += marks & TSL_NAMED_COVER ? 1.0 / RAYS : 0;
            if (job->held)
                dome.held += job->held[mesh->topology->triangles[hit.triangle].vertex[0]] / RAYS;
        }
        if (count < RAYS / 2) return (tsl_dome){.misfit = 1};
        ball before = *fit;
        *fit = fit_ball(*fit, points, count);
        if (!(fit->radius > 0)) return *fit = before, (tsl_dome){.misfit = 1};
        dome.misfit = FULL_MISS * (float)(RAYS - count) / RAYS;
        for (int i = 0; i < count; i++)
            dome.misfit +=
                minf(fabsf(v3_distance(points[i], fit->centre) / fit->radius - 1), FULL_MISS) /
                RAYS;
        settled = v3_distance(before.centre, fit->centre) < 0.06f * fit->radius;
    }
    tsl_dvec3 centre = d3_offset(mesh->pose.origin, fit->centre);
    dome.x = centre.x, dome.y = centre.y, dome.z = centre.z, dome.radius = fit->radius;
    return dome;
}

// Chords start on slopes that face upward, since one from the very top runs down the whole figure.
// There are more of them on what is said to be the head.
static size_t sow(tsl_scope *scope, const search *job, float height, ball *seeds) {
    const tsl_mesh *mesh = job->figure->mesh;
    size_t triangles = mesh->topology->triangle_count, count = 0, sown = 0;
    float *shares = TSL_NEW(scope, float, triangles);
    double total = 0, passed = 0;
    for (size_t t = 0; shares && t < triangles; t++) {
        tsl_vec3 cross = tsl_mesh_cross(mesh, t);
        float area = v3_length(cross);
        uint8_t marks = job->figure->marks[t];
        bool likely = marks & (TSL_NAMED_HEAD | TSL_CHOSEN) ||
                      (job->held && job->held[mesh->topology->triangles[t].vertex[0]] > 0.5f);
        bool usable = cross.y > -0.05f * area && cross.y < 0.85f * area &&
                      !(marks & (TSL_NAMED_HIDDEN | TSL_SCENERY)) &&
                      !(mesh->topology->flags[t] & TSL_IGNORED);
        total += shares[t] = usable ? (0.2f * area + cross.y) * (marks & TSL_NAMED_COVER ? 0.5f
                                                                 : likely                ? 6
                                                                                         : 1)
                                    : 0;
    }
    for (size_t t = 0; total > 0 && t < triangles; t++) {
        passed += shares[t];
        if (sown == SEEDS || passed * SEEDS < ((double)sown + 0.5) * total) continue;
        while (sown < SEEDS && passed * SEEDS >= ((double)sown + 0.5) * total) sown++;
        tsl_vec3 from = tsl_mesh_middle(mesh, t),
                 way = v3_scale(v3_unit(tsl_mesh_cross(mesh, t), v3(0, 1, 0)), -1);
        tsl_hit hit = way_out(job->figure, from, way, 2 * height);
        if (hit.triangle != TSL_NONE && hit.distance > 2 * SMALLEST * height)
            seeds[count++] = (ball){v3_madd(from, way, hit.distance / 2), hit.distance / 2};
    }
    return count;
}

static bool is_like(ball a, ball b, float within) {
    return v3_distance(a.centre, b.centre) + 0.5f * fabsf(a.radius - b.radius) < within * b.radius;
}

static void find_domes(tsl_scope *scope, const search *job, float height,
                       tsl_figure_options *options) {
    ball seeds[SEEDS + 1], tried[2 * MOST_FITS], kept[TSL_MOST_DOMES];
    uint32_t keys[SEEDS + 1];
    size_t count = sow(scope, job, height, seeds), tries = 0;
    for (size_t i = 0; i < count; i++) keys[i] = tsl_float_key(-seeds[i].centre.y);
    if (options->has_seed) {
        tsl_vec3 seed = d3_between(job->figure->mesh->pose.origin, options->seed);
        keys[count] = 0;
        seeds[count++] = (ball){seed, way_out(job->figure, seed, v3(0, 1, 0), 2 * height).distance};
    }
    const uint32_t *order = tsl_order_by(scope, keys, count);
    for (size_t i = 0; order && i < count && tries + 2 <= TSL_COUNT(tried); i++) {
        ball fit = seeds[order[i]];
        bool known = options->count == TSL_MOST_DOMES;
        for (size_t k = 0; k < tries && !known; k++) known = is_like(fit, tried[k], 0.6f);
        if (known) continue;
        tried[tries++] = fit;
        tsl_dome dome = fit_dome(job, &fit);
        if (dome.misfit > MOST_MISFIT || fit.radius < SMALLEST * height) continue;
        tried[tries++] = fit;
        size_t at = 0;
        while (at < options->count && !is_like(fit, kept[at], 0.25f)) at++;
        if (at < options->count && options->domes[at].misfit < dome.misfit) continue;
        options->count += at == options->count;
        kept[at] = fit, options->domes[at] = dome;
    }
}

tsl_status tsl_figure_new(tsl_context *context, const tsl_mesh *mesh, tsl_figure_options *options,
                          tsl_figure **out) {
    TSL_SCOPE(scope, context);
    tsl_figure *figure = tsl_alloc_value(scope, sizeof *figure, figure_children);
    TSL_TRY(context->status);
    TSL_SET(figure->mesh, mesh = tsl_mesh_unrotated(scope, mesh));
    TSL_TRY(context->status);
    TSL_SET(figure->marks, TSL_ZEROED(scope, uint8_t, mesh->topology->triangle_count));
    TSL_TRY(context->status);
    TSL_TRY(tsl_mesh_index(context, mesh));
    mark_names(scope, figure, options->labels);
    tsl_box bounds = mark_pieces(scope, figure, options->faces);
    search job = {figure, read_skin(scope, mesh, options)};
    TSL_TRY(context->status);
    if (bounds.min.x > bounds.max.x) bounds = mesh->surface->box;
    for (int i = 0; i < RAYS; i++) job.ways[i] = tsl_spread_direction(i, RAYS, -0.35f);
    options->min = d3_offset(mesh->pose.origin, bounds.min);
    options->max = d3_offset(mesh->pose.origin, bounds.max);
    options->middle = d3_offset(mesh->pose.origin, find_middle(figure));
    options->toes = find_toes(figure, bounds);
    find_domes(scope, &job, box_size(bounds).y, options);
    return TSL_PUBLISH(context, out, figure);
}
