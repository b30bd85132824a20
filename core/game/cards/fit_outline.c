// Fitting cards to an outline by gradient descent, with Adam (Kingma and Ba 2015). Each view has a
// picture of the cover that is lacking. A fragment is drawn up that picture's slope, and its
// triangle grows where cover is lacking and shrinks where there is too much.
#include "game/cards/outline.h"

#include "base/threads.h"
#include "game/cards/steps.h"

enum { VIEWS = TSL_OUTLINE_VIEWS, BATCH = 4, STEPS = 30, CLEARED_EVERY = 10, MOST_STRANDS = 10000 };

static const float ON_SKIN = 1.5f, ON_SKY = 0.7f; // what a gap costs, beside hair outside the goal
static const float RATE = 2;                      // the most pixels in the first step
static const float SLIGHT = 100;                  // a force that hardly moves a vertex
static const float STIFFNESS = 0.05f; // the share of a kink in a card's change that a step undoes

typedef struct handle {
    tsl_vec3 change, momentum, forces[BATCH];
    float energy; // the mean square of the force
} handle;

typedef struct fitting {
    tsl_cards *cards;
    const tsl_cards *goal;
    const tsl_baking *groom;
    const tsl_outline_view *views;
    int side, pixels, step;
    float *covers[VIEWS], *enough[VIEWS]; // of the goal, and the thickness that is worth drawing
    handle *handles;                      // for each vertex
} fitting;

// Steeper than alpha, and a half where that is.
static float cover_of(float thickness) {
    float cube = thickness * thickness * thickness;
    return cube / (cube + 0.333f);
}

static void blur(float *picture, int side) {
    for (int step = 1, end = side * side; step <= side; step *= side) {
        for (int i = 0; i < end - step; i++) picture[i] = (picture[i] + picture[i + step]) / 2;
        for (int i = end - 1; i >= step; i--) picture[i] = (picture[i] + picture[i - step]) / 2;
    }
}

static void draw_strands(const tsl_outline_view *view, const tsl_baking *groom, float *picture) {
    const tsl_strands *hair = groom->hair;
    size_t stride = 1 + groom->count / MOST_STRANDS;
    float last = (float)view->side - 1, scale = groom->stands_for * (float)stride * view->scale;
    for (size_t i = 0; i < groom->count; i += stride)
        for (size_t own = groom->strands[i], k = hair->offsets[own]; k + 1 < hair->offsets[own + 1];
             k++) {
            tsl_vec3 from = tsl_to_view(view, hair->positions[k]),
                     run = v3_sub(tsl_to_view(view, hair->positions[k + 1]), from);
            float length = minf(sqrtf(run.x * run.x + run.y * run.y), last),
                  area = *tsl_read(groom->widths, own, k) * scale * length;
            for (int dot = 0, dots = 1 + (int)length; dot < dots; dot++) {
                tsl_vec3 at = v3_madd(from, run, ((float)dot + 0.5f) / (float)dots);
                int pixel = (int)clampf(at.y, 0, last) * view->side + (int)clampf(at.x, 0, last);
                if (at.z < view->depth[pixel]) picture[pixel] += area / (float)dots;
            }
        }
}

static void draw_goal(tsl_context *context, void *user, size_t index, size_t end) {
    TSL_SCOPE(scope, context);
    const fitting *job = user;
    float *cover = job->covers[index], *enough = job->enough[index];
    tsl_outline_draw(scope, &job->views[index], job->goal ? job->goal : job->cards, NULL,
                     job->goal ? cover : enough, NULL);
    float strands = 1e-9f, tiles = 0;
    if (!job->goal) {
        draw_strands(&job->views[index], job->groom, cover), blur(cover, job->side);
        for (int i = 0; i < job->pixels; i++) strands += cover[i], tiles += enough[i];
    }
    // Strands that are sparser than the tiles count for more, or the cards would shrivel.
    for (int i = 0; i < job->pixels; i++)
        enough[i] = cover[i] = cover_of(cover[i] * clampf(tiles / strands, 1, 1000));
    blur(enough, job->side);
    for (int i = 0; i < job->pixels; i++) enough[i] = enough[i] > 0.95f ? 3 : INFINITY;
}

static void gather_forces(tsl_context *context, void *user, size_t slot, size_t end) {
    TSL_SCOPE(scope, context);
    const fitting *job = user;
    // This stride spreads a batch round the head, and comes to every view in turn.
    size_t index = 7 * (slot + (size_t)job->step * BATCH) % VIEWS;
    const tsl_outline_view *view = &job->views[index];
    int side = job->side;
    float *lack = TSL_ZEROED(scope, float, job->pixels + 2 * side), area = 1;
    if (!lack) return;
    lack += side; // a row to spare at each end
    tsl_list fragments = {0};
    const tsl_vec3 *seen =
        tsl_outline_draw(scope, view, job->cards, job->enough[index], lack, &fragments);
    for (int i = 0; i < job->pixels; i++) {
        lack[i] = job->covers[index][i] - cover_of(lack[i]), area += job->covers[index][i];
        lack[i] *= lack[i] < 0 ? 1 : view->depth[i] < INFINITY ? ON_SKIN : ON_SKY;
    }
    blur(lack, side);
    for (size_t i = 0; i < fragments.count; i++) {
        const tsl_card_fragment *own = (tsl_card_fragment *)fragments.items + i;
        const float *here = lack + own->pixel, weights[] = {1 - own->u - own->v, own->u, own->v};
        const uint32_t *at = job->cards->triangles[own->triangle];
        float twice =
            v3_cross(v3_sub(seen[at[1]], seen[at[0]]), v3_sub(seen[at[2]], seen[at[0]])).z;
        // A side that shows little hair counts as much as any other.
        float growth = *here * twice / (twice * twice + 1),
              weight = own->thickness * (float)job->pixels / area;
        for (int k = 0; k < 3; k++) {
            tsl_vec3 edge = v3_sub(seen[at[(k + 2) % 3]], seen[at[(k + 1) % 3]]),
                     *force = &job->handles[at[k]].forces[slot];
            float x = weights[k] * (here[1] - here[-1]) / 2 - growth * edge.y,
                  y = weights[k] * (here[side] - here[-side]) / 2 + growth * edge.x;
            *force = v3_madd(v3_madd(*force, view->x, weight * x), view->y, weight * y);
        }
    }
}

// A cap's crown is one point, and the first and last columns of a cap or tube are one line.
static size_t welded(const tsl_card *card, size_t i) {
    if (card->is_cap && i < card->columns) return 0;
    return !tsl_is_strip(card) && (i + 1) % card->columns == 0 ? i + 1 - card->columns : i;
}

static void move_card(const fitting *job, const tsl_card *card) {
    size_t down = card->columns, count = card->rows * down;
    float rate = 1 - 0.92f * (float)job->step / STEPS,
          memory = maxf(1 / (float)(job->step + 1), 0.1f);
    handle *all = job->handles + card->first;
    tsl_card_vertex *vertices = job->cards->vertices + card->first;
    for (size_t i = count; i--;) {
        handle *own = &all[i], *lead = &all[welded(card, i)];
        tsl_vec3 force = {0};
        for (int k = 0; k < BATCH; k++)
            force = v3_add(force, own->forces[k]), own->forces[k] = v3(0, 0, 0);
        vertices[i].position = v3_sub(vertices[i].position, own->change);
        if (lead != own) {
            lead->forces[0] = v3_add(lead->forces[0], force);
            continue;
        }
        own->momentum = v3_lerp(own->momentum, force, 0.4f);
        own->energy = lerpf(own->energy, v3_dot(force, force), memory);
        tsl_vec3 smooth = v3_lerp(all[i < down ? i : i - down].change,
                                  all[i + down < count ? i + down : i].change, 0.5f);
        own->change = v3_madd(v3_lerp(own->change, smooth, STIFFNESS * rate), own->momentum,
                              rate * RATE / job->views->scale / (sqrtf(own->energy) + SLIGHT));
        // Roots stay on the skin.
        if (i < down && !card->is_cap) own->change = v3_reject(own->change, vertices[i].normal);
    }
    for (size_t i = 0; i < count; i++) {
        all[i].change = all[welded(card, i)].change;
        vertices[i].position = v3_add(vertices[i].position, all[i].change);
    }
}

void tsl_fit_outline(tsl_context *context, tsl_cards *cards, const tsl_cards *goal,
                     const tsl_baking *groom, const tsl_elevations *elevations) {
    TSL_SCOPE(scope, context);
    int side = (int)minf(96 + 3 * sqrtf((float)cards->triangle_count), 256);
    fitting job = {cards,
                   goal,
                   groom,
                   tsl_outline_views(scope, cards, side, elevations),
                   side,
                   side * side,
                   .handles = TSL_ZEROED(scope, handle, cards->vertex_count)};
    for (int i = 0; i < VIEWS; i++)
        job.covers[i] = TSL_ZEROED(scope, float, job.pixels),
        job.enough[i] = TSL_ZEROED(scope, float, job.pixels);
    if (tsl_parallel(context, VIEWS, 1, draw_goal, &job)) return;
    while (job.step < STEPS && !tsl_parallel(context, BATCH, 1, gather_forces, &job)) {
        // A modelled card may have seams, which would open. A new cap already lies on its roots.
        for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++)
            if (card->form != TSL_FORM_MODELLED && (goal || !card->is_cap)) move_card(&job, card);
        if (++job.step % CLEARED_EVERY == 0) tsl_clear_body(context, cards, true);
    }
}
