// Rays from a dome's centre show which pieces close it in, and which only lie over those.
#include "groom/scalp/figure.h"

enum { RAYS = 200, MOST_LAYERS = 10 };

// In dome radii: how far out a skull may be met, and what counts as near it.
static const float REACH = 2, NEAR = 2.4f;

typedef struct crossing {
    uint32_t piece;
    int ray;
    float worth; // as a part of the skull
    bool chosen;
} crossing;

static void skull_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_skull *skull = value;
    const void *blocks[] = {skull->mesh, skull->numbers, skull->bare, skull->features};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

// Where each ray first leaves each piece. Inner layers, near the dome, are worth the most.
static size_t find_crossings(const tsl_figure *figure, const tsl_skull *skull, crossing *found) {
    size_t count = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        tsl_vec3 way = tsl_spread_direction(ray, RAYS, -0.6f);
        tsl_hit hit = {.distance = 0.4f * skull->radius};
        for (size_t layer = 0, first = count; layer < MOST_LAYERS; layer++) {
            hit = tsl_figure_cast(figure, skull->centre, way, REACH * skull->radius, hit);
            if (hit.triangle == TSL_NONE) break;
            uint32_t piece = figure->mesh->topology->pieces[hit.triangle];
            bool counts = v3_dot(tsl_mesh_cross(figure->mesh, hit.triangle), way) > 0;
            for (size_t i = first; i < count; i++) counts &= found[i].piece != piece;
            if (!counts) continue;
            uint8_t marks = figure->marks[hit.triangle];
            float miss = hit.distance / skull->radius - 1;
            float worth = (count > first ? 0.75f : 1) * (marks & TSL_NAMED_COVER ? 0.5f : 1);
            found[count++] =
                (crossing){piece, ray, worth / (1 + 8 * miss * miss), marks & TSL_CHOSEN};
        }
    }
    return count;
}

// Takes the piece that closes most of what is still open, until little is. Returns how many it
// took.
static size_t choose_pieces(tsl_scope *scope, const tsl_figure *figure, const tsl_skull *skull,
                            bool *taken) {
    crossing *found = TSL_NEW(scope, crossing, (size_t)RAYS * MOST_LAYERS);
    float *gains = TSL_ZEROED(scope, float, figure->mesh->topology->piece_count);
    if (scope->context->status || !(skull->radius > 0)) return 0;
    size_t count = find_crossings(figure, skull, found), pieces = 0, open = RAYS;
    bool closed[RAYS] = {0};
    // One piece is the whole skull if it has no more holes than eyes make.
    while (open > (pieces == 1 ? RAYS / 16 : 0)) {
        uint32_t best = TSL_NONE;
        for (size_t i = 0; i < count; i++) gains[found[i].piece] = 0;
        for (const crossing *it = found; it < found + count; it++) {
            if (closed[it->ray]) continue;
            gains[it->piece] += it->worth * (it->chosen && !pieces ? RAYS : 1);
            if (best == TSL_NONE || gains[it->piece] > gains[best]) best = it->piece;
        }
        if (best == TSL_NONE || gains[best] < 0.7f) break;
        taken[best] = true, pieces++;
        for (const crossing *it = found; it < found + count; it++)
            if (it->piece == best && !closed[it->ray]) closed[it->ray] = true, open--;
    }
    return pieces;
}

static void take_largest(tsl_scope *scope, const tsl_figure *figure, bool *taken) {
    const tsl_topology *topology = figure->mesh->topology;
    double *areas = TSL_ZEROED(scope, double, topology->piece_count);
    uint32_t best = 0;
    for (size_t t = 0; areas && t < topology->triangle_count; t++) {
        uint8_t marks = figure->marks[t];
        double weight = marks & TSL_CHOSEN ? 1e9 : marks & (TSL_NAMED_HIDDEN | TSL_SCENERY) ? 0 : 1;
        areas[topology->pieces[t]] += weight * v3_length(tsl_mesh_cross(figure->mesh, t));
        if (areas[topology->pieces[t]] > areas[best]) best = topology->pieces[t];
    }
    taken[best] = true;
}

// Triangles joined across plain edges. A hair card that is welded to the head is still one of its
// own.
typedef struct shell {
    tsl_box box;
    float area, near, named; // in all; near the head; and named as a cover
    float scalp, over;       // where hair grows; and of that, with some of the skull beneath it
    bool of_skull, chosen, covers;
} shell;

static uint32_t *number_shells(tsl_scope *scope, const tsl_topology *topology, size_t *count) {
    size_t triangles = topology->triangle_count;
    uint32_t *shells = TSL_NEW(scope, uint32_t, triangles);
    uint32_t *pending = TSL_NEW(scope, uint32_t, triangles);
    if (scope->context->status) return NULL;
    for (size_t t = 0; t < triangles; t++) shells[t] = TSL_NONE;
    for (uint32_t t = 0; t < triangles; t++) {
        if (topology->flags[t] & TSL_IGNORED) shells[t] = shells[topology->originals[t]];
        if (shells[t] != TSL_NONE) continue;
        shells[pending[0] = t] = (uint32_t)(*count)++;
        for (size_t size = 1; size;)
            for (size_t side = 3 * (size_t)pending[--size], end = side + 3; side < end; side++) {
                uint32_t other = topology->across[side];
                if (other != TSL_NONE && shells[other / 3] == TSL_NONE)
                    shells[pending[size++] = other / 3] = shells[t];
            }
    }
    return shells;
}

typedef struct layering {
    const tsl_figure *figure;
    const tsl_skull *skull;
    const bool *taken;       // per piece
    const uint32_t *numbers; // each triangle's shell
    shell *shells;
} layering;

static bool has_skull_beneath(const layering *job, size_t t, tsl_vec3 arm) {
    const tsl_mesh *mesh = job->figure->mesh;
    tsl_vec3 way = v3_unit(arm, v3(0, 1, 0));
    tsl_hit hit = {.distance = 0.4f * job->skull->radius};
    for (int layer = 0; layer < MOST_LAYERS; layer++) {
        hit =
            tsl_figure_cast(job->figure, job->skull->centre, way, REACH * job->skull->radius, hit);
        if (hit.triangle == TSL_NONE) break;
        // It may be sunk a little into the skull, as the roots of cards are.
        if (job->taken[mesh->topology->pieces[hit.triangle]] &&
            job->shells[job->numbers[hit.triangle]].area > job->shells[job->numbers[t]].area)
            return true;
    }
    return false;
}

static void measure_shells(const layering *job, size_t count) {
    const tsl_mesh *mesh = job->figure->mesh;
    size_t triangles = mesh->topology->triangle_count;
    float radius = job->skull->radius;
    for (size_t i = 0; i < count; i++) job->shells[i] = (shell){TSL_EMPTY_BOX};
    for (size_t t = 0; t < triangles; t++)
        job->shells[job->numbers[t]].area += v3_length(tsl_mesh_cross(mesh, t));
    float largest = 0;
    for (size_t t = 0; t < triangles; t++)
        if (job->taken[mesh->topology->pieces[t]])
            largest = maxf(largest, job->shells[job->numbers[t]].area);
    for (size_t t = 0; t < triangles; t++) {
        shell *own = &job->shells[job->numbers[t]];
        own->of_skull = job->taken[mesh->topology->pieces[t]];
        own->chosen |= job->figure->marks[t] & TSL_CHOSEN;
        if (own->of_skull && own->area == largest) continue;
        tsl_vec3 arm = v3_sub(tsl_mesh_middle(mesh, t), job->skull->centre);
        float area = v3_length(tsl_mesh_cross(mesh, t)), distance = v3_length(arm);
        for (int k = 0; k < 3; k++) own->box = box_add(own->box, tsl_mesh_corner(mesh, t, k));
        own->near += distance < NEAR * radius ? area : 0;
        own->named += job->figure->marks[t] & TSL_NAMED_COVER ? area : 0;
        // The way the head faces is not known yet, so this is all that is higher than eyebrows.
        if (arm.y < 0.45f * distance || distance > REACH * radius || distance < 0.7f * radius)
            continue;
        own->scalp += area;
        own->over += !own->of_skull || has_skull_beneath(job, t, arm) ? area : 0;
    }
}

// An arm that passes over the head is mostly far from it, and an ear or eyebrow mostly low.
static bool is_cover(const shell *own) {
    if (own->chosen) return false;
    if (own->of_skull) return own->over > 0.8f * own->scalp && own->over > 0.1f * own->area;
    return own->named > 0.5f * own->area
               ? own->near > 0 || own->named > 0.99f * own->area
               : own->over > 0.08f * own->near && own->near > 0.25f * own->area;
}

// Hair cards at the nape do not lie over the scalp, but have the material of those that do.
static void find_covers(tsl_scope *scope, const layering *job, size_t count) {
    const tsl_mesh *mesh = job->figure->mesh;
    const tsl_labels *materials = &mesh->topology->labels[TSL_MATERIAL];
    double *margins = TSL_ZEROED(scope, double, materials->count + 1);
    for (size_t i = 0; i < count; i++) job->shells[i].covers = is_cover(&job->shells[i]);
    for (int pass = 0; pass < 2 && margins && materials->count > 1; pass++)
        for (size_t t = 0; t < mesh->topology->triangle_count; t++) {
            uint32_t label = materials->of_face[mesh->topology->triangles[t].face];
            shell *own = &job->shells[job->numbers[t]];
            if (label == TSL_NONE) continue;
            // The skull's main shell is the one that was not measured.
            bool is_main = own->of_skull && own->box.min.x > own->box.max.x;
            if (!pass)
                margins[label] += (is_main       ? -30.0
                                   : own->covers ? 9
                                                 : -1) *
                                  v3_length(tsl_mesh_cross(mesh, t));
            else if (margins[label] > 0 && !own->chosen && own->near > 0.5f * own->area &&
                     !(own->of_skull && own->scalp > 2 * own->over))
                own->covers = true;
        }
}

tsl_status tsl_skull_new(tsl_context *context, const tsl_figure *figure,
                         const tsl_skull_options *options, tsl_skull **out) {
    TSL_SCOPE(scope, context);
    const tsl_mesh *mesh = figure->mesh;
    const tsl_topology *topology = mesh->topology;
    size_t shell_count = 0;
    const uint32_t *numbers = number_shells(scope, topology, &shell_count);
    tsl_skull *skull = tsl_alloc_value(scope, sizeof *skull, skull_children);
    bool *taken = TSL_ZEROED(scope, bool, topology->piece_count);
    layering job = {figure, skull, taken, numbers, TSL_NEW(scope, shell, shell_count)};
    TSL_TRY(context->status);
    skull->centre = d3_between(mesh->pose.origin, options->centre), skull->radius = options->radius;
    size_t pieces = choose_pieces(scope, figure, skull, taken);
    if (!pieces) take_largest(scope, figure, taken), skull->radius = 0;
    skull->in_pieces = pieces > 1;
    measure_shells(&job, shell_count);
    find_covers(scope, &job, shell_count);

    bool *inside = TSL_ZEROED(scope, bool, topology->triangle_count);
    TSL_SET(skull->numbers, TSL_NEW(scope, uint32_t, topology->triangle_count));
    TSL_SET(skull->bare, TSL_ZEROED(scope, bool, topology->face_count));
    TSL_TRY(context->status);
    for (uint32_t t = 0; t < topology->triangle_count; t++) {
        const shell *own = &job.shells[numbers[t]];
        if (own->covers) continue;
        if (own->of_skull) skull->numbers[skull->count++] = t, inside[t] = true;
        if (own->of_skull || !(figure->marks[t] & (TSL_NAMED_HIDDEN | TSL_SCENERY)))
            skull->bare[topology->triangles[t].face] = true;
    }
    tsl_list features = {0};
    for (const shell *own = job.shells; own < job.shells + shell_count; own++)
        if (!own->of_skull && !own->covers && own->near > 0.99f * own->area &&
            v3_largest(box_size(own->box)) < skull->radius)
            TSL_PUSH(scope, &features, tsl_box, own->box);
    TSL_SET(skull->features,
            tsl_alloc_copy(scope, features.items, features.count, sizeof(tsl_box)));
    TSL_SET(skull->mesh, tsl_mesh_masked(scope, mesh, inside));
    return TSL_PUBLISH(context, out, skull);
}
