// Fitting is by closest points, in the picture: hair that lies outside the goal is drawn to the
// nearest pixel inside it, and a pixel of the goal that is left open draws the nearest hair.
#include "game/outline.h"

#include "base/threads.h"

#include <string.h>

enum {
    SIDE = 240,
    PIXELS = SIDE * SIDE,
    ROUNDS = 6,
    FEW_TRIANGLES = 2000,
    REACH = 7,
    MOST_STRANDS = 12000
};

static const float RESISTANCE = 2.5f;                // pixels' worth of votes for staying put
static const float NARROWEST = 0.75f, WIDEST = 1.3f; // what one round may do to a width

typedef struct opening {
    const tsl_cards *cards;
    tsl_outline_view *views;
} opening;

static void draw_body(tsl_context *context, void *user, size_t index, size_t end) {
    TSL_SCOPE(scope, context);
    const opening *job = user;
    const tsl_outline_view *view = &job->views[index];
    for (int i = 0; i < view->side * view->side; i++) view->depth[i] = INFINITY;
    const tsl_mesh *body = job->cards->body;
    tsl_vec3 *corners = body ? TSL_NEW(scope, tsl_vec3, body->topology->vertex_count) : NULL;
    if (!corners) return;
    tsl_vec3 shift = d3_between(job->cards->origin, body->pose.origin);
    for (size_t i = 0; i < body->topology->vertex_count; i++)
        corners[i] = tsl_to_view(view, v3_add(body->positions[i], shift));
    for (size_t i = 0; i < body->topology->triangle_count; i++) {
        const uint32_t *vertex = body->topology->triangles[i].vertex;
        tsl_vec3 a = corners[vertex[0]], b = corners[vertex[1]], c = corners[vertex[2]];
        TSL_SCAN_TRIANGLE(a, b, c, 0, 0, view->side, view->side,
                          view->depth[y * view->side + x] =
                              minf(view->depth[y * view->side + x], z));
    }
}

tsl_outline_view *tsl_outline_views(tsl_scope *scope, const tsl_cards *cards, int side) {
    opening job = {cards, TSL_NEW(scope, tsl_outline_view, TSL_OUTLINE_VIEWS)};
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < cards->vertex_count; i++)
        box = box_add(box, cards->vertices[i].position);
    float scale = (float)side / (1.15f * maxf(v3_largest(box_size(box)), 1e-6f));
    // Players mostly see a character from about its own height.
    static const double elevations[] = {5, 35, 7, -6};
    for (int i = 0; job.views && i < TSL_OUTLINE_VIEWS; i++) {
        tsl_quat turn =
            tsl_quat_from_degrees((tsl_dvec3){elevations[i % 4], 360.0 * i / TSL_OUTLINE_VIEWS, 0});
        job.views[i] = (tsl_outline_view){v3_scale(quat_x(turn), scale),
                                          v3_scale(quat_y(turn), scale),
                                          quat_z(turn),
                                          box_centre(box),
                                          side,
                                          TSL_NEW(scope, float, (size_t)side *(size_t)side)};
    }
    return tsl_parallel(scope->context, TSL_OUTLINE_VIEWS, 1, draw_body, &job) ? NULL : job.views;
}

typedef struct pull {
    tsl_vec3 sum;
    float weight;
} pull;

typedef struct fitting {
    tsl_cards *cards;
    const tsl_outline_goal *goal;
    const tsl_outline_view *views;
    bool (*inside)[PIXELS]; // the goal, in each view
    pull *pulls;            // for each view, then each vertex
} fitting;

static void add_strand(const tsl_outline_view *view, const tsl_strands *hair, size_t strand,
                       float scale, float *layers) {
    tsl_reader widths = tsl_width_reader(hair);
    tsl_vec3 to = tsl_to_view(view, tsl_root(hair, strand));
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 from = to, step = v3_sub(to = tsl_to_view(view, hair->positions[k]), from);
        float length = minf(sqrtf(step.x * step.x + step.y * step.y), 2 * SIDE);
        int steps = 1 + (int)(0.7f * length);
        float area = *tsl_read(widths, strand, k) * scale * length / (float)steps;
        step = v3_scale(step, 1 / (float)steps);
        tsl_vec3 at = v3_madd(from, step, tsl_random(41, (uint32_t)k));
        for (int i = 0; i < steps; i++, at = v3_add(at, step)) {
            int pixel = (int)clampf(at.y, 0, SIDE - 1) * SIDE + (int)clampf(at.x, 0, SIDE - 1);
            if (at.z < view->depth[pixel]) layers[pixel] += area;
        }
    }
}

static void draw_goal(tsl_context *context, void *user, size_t index, size_t end) {
    TSL_SCOPE(scope, context);
    const fitting *job = user;
    const tsl_outline_goal *goal = job->goal;
    const tsl_outline_view *view = &job->views[index];
    float *layers = TSL_ZEROED(scope, float, PIXELS);
    if (!layers) return;
    size_t stride = 1 + goal->count / MOST_STRANDS;
    for (size_t i = 0; i < goal->count; i += stride)
        add_strand(view, goal->hair, goal->strands[i],
                   v3_length(view->x) * goal->stands_for * (float)stride, layers);
    for (size_t triangle = 0; goal->cards && triangle < goal->cards->triangle_count; triangle++)
        TSL_SCAN_CARD(view, goal->cards, triangle, layers[pixel] += (1 - layers[pixel]) * opacity);
    // Strands that fall at random cover half of a pixel when their areas add up to log 2 of it.
    for (int i = 0; i < PIXELS; i++)
        job->inside[index][i] = layers[i] >= (goal->cards ? 0.5f : 0.69f);
}

// The nearest pixel that is set, or -1.
static int nearest_set(const bool *set, int x, int y) {
    int best = -1, least = REACH * REACH + 1;
    for (int ring = 1; ring * ring < least; ring++)
        for (int dy = -ring; dy <= ring; dy++)
            for (int dx = -ring; dx <= ring; dx += dy == ring || dy == -ring ? 1 : 2 * ring) {
                if ((unsigned)(x + dx) >= SIDE || (unsigned)(y + dy) >= SIDE) continue;
                if (set[(y + dy) * SIDE + x + dx] && dx * dx + dy * dy < least)
                    least = dx * dx + dy * dy, best = (y + dy) * SIDE + x + dx;
            }
    return best;
}

typedef struct fragment {
    uint32_t triangle;
    tsl_vec2 at;
    float opacity;
} fragment;

static void vote(const fitting *job, size_t index, fragment own, int from, int to, float weight) {
    const tsl_outline_view *view = &job->views[index];
    int dx = to % SIDE - from % SIDE, dy = to / SIDE - from / SIDE;
    tsl_vec3 move = v3_scale(v3_madd(v3_scale(view->x, (float)dx), view->y, (float)dy),
                             1 / v3_dot(view->x, view->x));
    const float shares[] = {1 - own.at.x - own.at.y, own.at.x, own.at.y};
    for (int k = 0; k < 3; k++) {
        pull *on =
            &job->pulls[index * job->cards->vertex_count + job->cards->triangles[own.triangle][k]];
        on->sum = v3_madd(on->sum, move, weight * shares[k]), on->weight += weight * shares[k];
    }
}

static void gather_pulls(tsl_context *context, void *user, size_t index, size_t end) {
    TSL_SCOPE(scope, context);
    const fitting *job = user;
    const bool *inside = job->inside[index];
    fragment *densest = TSL_ZEROED(scope, fragment, PIXELS);
    float *covered = TSL_ZEROED(scope, float, PIXELS);
    bool *shows = TSL_NEW(scope, bool, PIXELS);
    if (!shows) return;
    memset(job->pulls + index * job->cards->vertex_count, 0,
           job->cards->vertex_count * sizeof(pull));
    for (uint32_t triangle = 0; triangle < job->cards->triangle_count; triangle++)
        TSL_SCAN_CARD(&job->views[index], job->cards, triangle, {
            fragment own = {triangle, at, opacity};
            covered[pixel] += (1 - covered[pixel]) * opacity;
            if (opacity > densest[pixel].opacity) densest[pixel] = own;
            int target = inside[pixel] || covered[pixel] < 0.5f ? -1 : nearest_set(inside, x, y);
            if (target >= 0) vote(job, index, own, pixel, target, opacity * 0.6f);
        });
    for (int i = 0; i < PIXELS; i++) shows[i] = covered[i] >= 0.5f;
    for (int i = 0; i < PIXELS && !job->goal->trim_only; i++) {
        int source = inside[i] && !shows[i] ? nearest_set(shows, i % SIDE, i / SIDE) : -1;
        if (source >= 0)
            vote(job, index, densest[source], source, i, job->goal->cards ? 0.8f : 1.3f);
    }
}

static pull pull_on(const fitting *job, size_t vertex) {
    pull total = {0};
    for (size_t view = 0; view < TSL_OUTLINE_VIEWS; view++) {
        const pull *part = &job->pulls[view * job->cards->vertex_count + vertex];
        total.sum = v3_add(total.sum, part->sum), total.weight += part->weight;
    }
    return total;
}

// The two rings of a cap's hairline slide together over the skin.
static void move_hairline(const fitting *job, const tsl_card *cap) {
    size_t first = cap->first + (size_t)(cap->rows - 2) * cap->columns;
    for (size_t k = 0; k < cap->columns; k++) {
        size_t column = k % (cap->columns - 1);
        pull inner = pull_on(job, first + column),
             outer = pull_on(job, first + cap->columns + column);
        tsl_card_vertex *a = job->cards->vertices + first + k, *b = a + cap->columns;
        tsl_vec3 fade = v3_sub(b->position, a->position);
        float slide = v3_dot(v3_add(inner.sum, outer.sum), fade) /
                      maxf(v3_dot(fade, fade), 1e-12f) /
                      (inner.weight + outer.weight + 4 * RESISTANCE);
        a->position = v3_madd(a->position, fade, clampf(slide, -0.08f, 0.08f));
        b->position = v3_madd(b->position, fade, clampf(slide, -0.08f, 0.08f));
    }
}

// A row may shift, widen and fold, but not roll. A root keeps to the skin.
static void move_row(const fitting *job, const tsl_card *card, size_t row) {
    size_t first = card->first + row * card->columns, last = card->columns - 1;
    tsl_card_vertex *vertices = job->cards->vertices + first;
    pull own[3] = {0}, edges = {{0}, RESISTANCE};
    for (size_t k = 0; k <= last; k++) own[k] = pull_on(job, first + k);
    for (size_t k = 0; k <= last; k++)
        edges.sum = v3_add(edges.sum, own[k].sum), edges.weight += own[k].weight;
    tsl_vec3 span = v3_sub(vertices[last].position, vertices[0].position),
             side = v3_unit(span, v3(1, 0, 0));
    tsl_vec3 shift = v3_reject(v3_scale(edges.sum, 1 / edges.weight), side);
    if (!row) shift = v3_reject(shift, vertices->normal);
    // It must not pass its neighbour.
    tsl_vec3 back = v3_sub(tsl_card_spine(job->cards, card, row ? row - 1 : 1),
                           tsl_card_spine(job->cards, card, row));
    shift = v3_scale(shift, minf(0.25f * v3_length(back) / maxf(v3_length(shift), 1e-12f), 1));
    float width = v3_length(span), slides[3];
    for (size_t k = 0; k <= last; k += last) {
        float outward = k ? 1 : -1,
              slide = outward * v3_dot(own[k].sum, side) / (own[k].weight + RESISTANCE);
        slides[k] = outward * clampf(slide, (NARROWEST - 1) * width / 2, (WIDEST - 1) * width / 2);
    }
    if (last == 2) {
        // The ridge gives the card its depth, which is all that shows of it from the side.
        tsl_vec3 up = v3_unit(v3_cross(side, back), side);
        float rise =
            v3_dot(v3_sub(v3_scale(own[1].sum, 1 / (own[1].weight + RESISTANCE)), shift), up);
        slides[1] = (slides[0] + slides[2]) / 2;
        vertices[1].position = v3_madd(vertices[1].position, up,
                                       row ? clampf(rise, -0.08f * width, 0.08f * width) : 0);
    }
    for (size_t k = 0; k <= last; k++)
        vertices[k].position = v3_add(vertices[k].position, v3_madd(shift, side, slides[k]));
}

void tsl_fit_outline(tsl_context *context, tsl_cards *cards, const tsl_outline_goal *goal) {
    TSL_SCOPE(scope, context);
    fitting job = {cards, goal, tsl_outline_views(scope, cards, SIDE),
                   tsl_alloc(scope, TSL_OUTLINE_VIEWS, sizeof *job.inside),
                   TSL_NEW(scope, pull, TSL_OUTLINE_VIEWS * cards->vertex_count)};
    if (tsl_parallel(context, TSL_OUTLINE_VIEWS, 1, draw_goal, &job)) return;
    // A few large cards have further to go, and cost less to draw.
    int rounds = cards->triangle_count < FEW_TRIANGLES ? 2 * ROUNDS : ROUNDS;
    for (int round = 0; round < rounds; round++) {
        if (tsl_parallel(context, TSL_OUTLINE_VIEWS, 1, gather_pulls, &job)) return;
        for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++) {
            if (card->is_cap && !goal->trim_only) move_hairline(&job, card);
            for (size_t row = 0; row < card->rows && !card->is_cap; row++)
                move_row(&job, card, row);
        }
    }
}
