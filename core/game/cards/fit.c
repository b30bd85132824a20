// Fitting cards to an outline by gradient descent. The loss is the share of each view's goal that
// is wrong. Its gradient lies along the lines where opacity steps (Li et al., "Differentiable Monte
// Carlo ray tracing through edge sampling", 2018), and Adam (Kingma and Ba 2015) follows it.
#include "game/cards/outline.h"

#include "base/threads.h"
#include "game/cards/steps.h"
#include "geometry/mesh/surface.h"

#include <string.h>

enum { SIDE = 320, BATCH = 4, FEWEST_STEPS = 30, MOST_STEPS = 84 };

static const float SPACING = 3; // pixels between the samples on a line
// What a gap costs, beside hair outside the goal. Many edges meet against the sky, and the
// outermost makes the outline, so each must hang back a little.
static const float ON_SKIN = 1.4f, ON_SKY = 0.5f;
static const float BURIED = 0.25f;    // the pull on hair outside the goal that other hair covers
static const float RATE = 0.7f;       // pixels in the first step
static const float SLIGHT = 0.6f;     // a force, in pixels of line, that hardly moves a row
static const float STIFFNESS = 0.06f; // the share of a kink in a card's change that a step undoes
static const float NARROWEST = 0.6f, WIDEST = 1.5f, MOST_TILT = 0.2f, MOST_RISE = 0.5f;

// What may change about a row of a card, in metres.
enum { SIDEWAYS, UPWARD, ONWARD, WIDEN, TILT, RISE, FREEDOMS };

typedef struct handle {
    tsl_vec3 axes[3];
    vf change, low, high, momentum;
    float energy;  // the mean square of the force
    tsl_vec3 skin; // its normal, along the axes
    float slack;   // how far the row may go towards it
} handle;

typedef struct fitting {
    tsl_cards *cards;
    const tsl_outline_view *views;
    tsl_card_patches patches;
    bool trim_only;
    int step;
    float mean_area;
    tsl_card_vertex *before;
    handle *handles; // a card's start at `starts`
    uint32_t *starts;
    float *clear;           // a picture for each view of a batch
    tsl_vec3 *seen, *pulls; // likewise, for each corner
    tsl_vec3 *forces;       // for each vertex
} fitting;

typedef struct looking {
    const tsl_outline_view *view;
    const float *clear;
    const tsl_vec3 *seen;
    tsl_vec3 *pulls;
    float fill, jitter;
} looking;

// What the loss would gain from more hair at a place, which lies just inside `beyond`.
static float gain_at(const looking *look, tsl_vec3 at, tsl_vec3 beyond) {
    if (!(minf(at.x, at.y) > 2 && maxf(at.x, at.y) < SIDE - 2)) return 0;
    int corner = (int)(at.y - 0.5f) * SIDE + (int)(at.x - 0.5f);
    const uint8_t *goal = look->view->goal + corner;
    float clear = look->clear[(int)beyond.y * SIDE + (int)beyond.x];
    if (clear < 0.01f && goal[0] == 255) return 0;
    float depth = look->view->depth[(int)at.y * SIDE + (int)at.x];
    if (at.z > depth + 1 / look->view->scale) return 0;
    float u = at.x - 0.5f - (float)(int)(at.x - 0.5f), v = at.y - 0.5f - (float)(int)(at.y - 0.5f);
    float sure = lerpf(lerpf(goal[0], goal[1], u), lerpf(goal[SIDE], goal[SIDE + 1], u), v) / 255;
    float gain = sure * look->fill * (depth < INFINITY ? ON_SKIN : ON_SKY) - (1 - sure);
    return gain * (sure < 0.4f ? maxf(clear, BURIED) : clear);
}

typedef struct flank {
    size_t corner; // across the patch from the line
    float opacity;
} flank;

// The line between two corners has a patch on each side, or both on one where the card turns away.
static void pull_line(const looking *look, size_t from, size_t to, flank one, flank other) {
    tsl_vec3 a = look->seen[from], run = v3_sub(look->seen[to], a), normal = v3(run.y, -run.x, 0);
    float clear[] = {1, 1}; // behind the normal, and ahead of it
    clear[v3_dot(v3_sub(look->seen[one.corner], a), normal) > 0] *= 1 - one.opacity;
    clear[v3_dot(v3_sub(look->seen[other.corner], a), normal) > 0] *= 1 - other.opacity;
    if (fabsf(clear[1] - clear[0]) < 0.08f) return;
    float step = (clear[1] - clear[0]) / maxf(clear[0], clear[1]), length = v3_length(normal);
    if (!(length > 0.01f && length < 2 * SIDE)) return;
    tsl_vec3 out = v3_scale(normal, copysignf(0.8f, step) / length);
    int samples = 1 + (int)(length / SPACING);
    float whole = 0, far = 0, share = 1 / (float)samples;
    for (int i = 0; i < samples; i++) {
        float t = ((float)i + look->jitter) * share;
        tsl_vec3 at = v3_madd(a, run, t);
        float gain = gain_at(look, at, v3_add(at, out));
        whole += gain, far += gain * t;
    }
    look->pulls[from] = v3_madd(look->pulls[from], normal, step * share * (whole - far));
    look->pulls[to] = v3_madd(look->pulls[to], normal, step * share * far);
}

static void pull_grid(const looking *look, const tsl_patch_corner *corners, tsl_patch_grid grid) {
    size_t down = grid.columns, i = grid.first;
    for (size_t row = 0; row < grid.rows; row++)
        for (size_t column = 0; column < down; column++, i++) {
            bool has_right = column + 1 < down, has_below = row + 1 < grid.rows;
            if (has_below)
                pull_line(look, i, i + down, (flank){i + has_right, corners[i].opacity},
                          column ? (flank){i - 1, corners[i - 1].opacity} : (flank){i});
            if (has_right)
                pull_line(look, i, i + 1, (flank){i + down * has_below, corners[i].opacity},
                          row ? (flank){i - down, corners[i - down].opacity} : (flank){i});
        }
}

// The views of a batch are spread round the head, and so are the batches that follow each other.
static const tsl_outline_view *view_of(const fitting *job, size_t slot) {
    size_t batches = TSL_OUTLINE_VIEWS / BATCH, turn = (size_t)job->step % batches;
    return &job->views[slot * batches + turn / 2 + turn % 2 * (batches / 2)];
}

static void gather_pulls(tsl_context *context, void *user, size_t slot, size_t end) {
    const fitting *job = user;
    size_t count = job->patches.corner_count;
    float *clear = job->clear + slot * tsl_view_size(SIDE);
    looking look = {view_of(job, slot),       clear,
                    job->seen + slot * count, job->pulls + slot * count,
                    !job->trim_only,          tsl_random(42, (uint32_t)job->step)};
    tsl_view_patches(look.view, &job->patches, job->seen + slot * count, clear);
    memset(look.pulls, 0, count * sizeof *look.pulls);
    for (size_t grid = 0; grid < job->patches.count; grid++)
        pull_grid(&look, job->patches.corners, job->patches.grids[grid]);
}

static void sum_forces(const fitting *job) {
    memset(job->forces, 0, job->cards->vertex_count * sizeof *job->forces);
    for (size_t slot = 0; slot < BATCH; slot++) {
        const tsl_outline_view *view = view_of(job, slot);
        const tsl_vec3 *pulls = job->pulls + slot * job->patches.corner_count;
        float weight = job->mean_area / maxf(view->area, 0.25f * job->mean_area);
        weight *= sqrtf(weight); // the worst side is the one that is noticed
        for (size_t i = 0; i < job->patches.corner_count; i++) {
            if (pulls[i].x == 0 && pulls[i].y == 0) continue;
            const tsl_patch_corner *own = &job->patches.corners[i];
            tsl_vec3 force = v3_madd(v3_scale(view->x, pulls[i].x), view->y, pulls[i].y);
            for (int k = 0; k < 4; k++)
                job->forces[own->vertices[k]] =
                    v3_madd(job->forces[own->vertices[k]], force, weight * own->weights[k]);
        }
    }
}

static tsl_vec3 along_axes(const handle *own, tsl_vec3 vector) {
    return v3(v3_dot(vector, own->axes[0]), v3_dot(vector, own->axes[1]),
              v3_dot(vector, own->axes[2]));
}

// A row may not pass its neighbours or sink into the body, and a root keeps to the skin.
static handle row_handle(const tsl_cards *cards, const tsl_vec3 *normals, const tsl_card *card,
                         size_t row) {
    const tsl_card_vertex *left = cards->vertices + card->first + row * card->columns;
    tsl_vec3 span = v3_sub(left[card->columns - 1].position, left->position),
             here = tsl_card_spine(cards, card, row),
             back = tsl_card_spine(cards, card, row ? row - 1 : 0),
             ahead = tsl_card_spine(cards, card, TSL_MIN(row + 1, card->rows - 1));
    tsl_vec3 side = v3_unit(span, v3(1, 0, 0));
    tsl_vec3 way = v3_unit(v3_reject(v3_sub(ahead, back), side), v3_perpendicular(side));
    float half = v3_length(span) / 2, rise = card->columns == 3 && row ? MOST_RISE * half : 0;
    float reach = (row ? 0.35f : 0.08f) * cards->cranium.radius, tilt = row ? MOST_TILT * half : 0;
    float before = row ? (row + 1 < card->rows ? 0.3f : 0.55f) * v3_distance(here, back) : reach,
          after = row + 1 < card->rows ? 0.3f * v3_distance(here, ahead) : before;
    handle own = {{side, v3_cross(way, side), way},
                  .low = {-reach, row ? -reach : 0, -before, (NARROWEST - 1) * half, -tilt, -rise},
                  .high = {reach, row ? reach : 0, row ? after : minf(after, reach),
                           (WIDEST - 1) * half, tilt, rise}};
    if (!normals) return own;
    tsl_hit hit = tsl_mesh_nearest(
        cards->body, v3_add(here, d3_between(cards->body->pose.origin, cards->origin)), reach);
    if (hit.triangle == TSL_NONE) return own;
    own.skin = along_axes(&own, tsl_mesh_blend(cards->body, normals, hit.triangle, hit.at));
    own.slack = maxf(hit.distance - 0.015f * cards->cranium.radius, 0);
    return own;
}

// A column of the cap slides over the skin, and WIDEN stretches its fade. It may not go far back,
// or a parting would open a bay in the hairline.
static handle hairline_handle(const tsl_cards *cards, const tsl_card *cap, size_t column) {
    size_t last = cap->columns - 1;
    const tsl_card_vertex *ring = cards->vertices + cap->first + (cap->rows - 1) * (last + 1);
    tsl_vec3 here = ring[column].position,
             fade = v3_sub(here, (ring - cap->columns)[column].position);
    tsl_vec3 way = v3_unit(fade, v3(0, 0, 0)), up = v3_reject(ring[column].normal, way);
    float length = v3_length(fade),
          room = 0.3f * minf(v3_distance(here, ring[(column + 1) % last].position),
                             v3_distance(here, ring[(column + last - 1) % last].position));
    return (handle){{v3_cross(up, way), up, way},
                    .low = {-room, 0, -0.3f * length, -0.1f * length},
                    .high = {room, 0.07f * length, 0.6f * length, 0.1f * length}};
}

static void descend(const fitting *job, handle *own, vf force, vf smooth, float rate) {
    own->momentum = vf_lerp(own->momentum, force, vf_all(0.25f));
    own->energy =
        lerpf(own->energy, vf_sum(force * force), maxf(1 / (float)(job->step + 1), 0.06f));
    vf change =
        vf_lerp(own->change, smooth, vf_all(STIFFNESS * rate)) +
        own->momentum * (2 * rate * RATE / job->views->scale / (sqrtf(own->energy) + SLIGHT));
    float sunk = v3_dot(own->skin, v3(change[0], change[1], change[2])) + own->slack;
    change -= (vf){own->skin.x, own->skin.y, own->skin.z} * minf(sunk, 0);
    own->change = vf_min(vf_max(change, own->low), own->high);
}

static tsl_vec3 moved(const handle *own, tsl_vec3 point, float sideways, float upward,
                      float onward) {
    point = v3_madd(point, own->axes[0], own->change[SIDEWAYS] + sideways);
    point = v3_madd(point, own->axes[1], own->change[UPWARD] + upward);
    return v3_madd(point, own->axes[2], own->change[ONWARD] + onward);
}

// The first and last columns of a cap are one line.
static void move_hairline(const fitting *job, const tsl_card *cap, handle *handles, float rate) {
    size_t last = cap->columns - 1;
    for (size_t k = 0; k <= last; k++) {
        handle *own = &handles[k % last];
        size_t inner = cap->first + (size_t)(cap->rows - 2) * cap->columns + k,
               outer = inner + cap->columns;
        tsl_vec3 a = along_axes(own, job->forces[inner]), b = along_axes(own, job->forces[outer]);
        vf smooth = (handles[(k + 1) % last].change + handles[(k + last - 1) % last].change) / 2;
        if (k < last)
            descend(job, own, (vf){a.x + b.x, a.y + b.y, a.z + b.z, b.z - a.z}, smooth, rate);
        tsl_card_vertex *vertices = job->cards->vertices;
        vertices[inner].position =
            moved(own, job->before[inner].position, 0, 0, -own->change[WIDEN]);
        vertices[outer].position =
            moved(own, job->before[outer].position, 0, 0, own->change[WIDEN]);
    }
}

static void move_card(const fitting *job, const tsl_card *card, handle *handles, float rate) {
    size_t last = card->columns - 1;
    vf behind = handles->change;
    for (size_t row = 0; row < card->rows; row++) {
        handle *own = &handles[row];
        size_t first = card->first + row * card->columns;
        tsl_vec3 left = along_axes(own, job->forces[first]),
                 right = along_axes(own, job->forces[first + last]),
                 ridge = last == 2 ? along_axes(own, job->forces[first + 1]) : v3(0, 0, 0);
        tsl_vec3 all = v3_add(v3_add(left, right), ridge);
        vf smooth = (behind + handles[TSL_MIN(row + 1, card->rows - 1)].change) / 2;
        smooth[ONWARD] = own->change[ONWARD], behind = own->change;
        descend(job, own, (vf){all.x, all.y, all.z, right.x - left.x, right.y - left.y, ridge.y},
                smooth, rate);
        for (size_t k = 0; k <= last; k++) {
            float edge = k == 0 ? -1.f : k == last ? 1.f : 0;
            job->cards->vertices[first + k].position =
                moved(own, job->before[first + k].position, edge * own->change[WIDEN],
                      edge == 0 ? own->change[RISE] : edge * own->change[TILT], 0);
        }
    }
}

// Takes back the change to any row that has left its card rolling too far, and more than it did.
static void unroll(const fitting *job, const tsl_card *card) {
    tsl_card_vertex *now = job->cards->vertices + card->first;
    const tsl_card_vertex *was = job->before + card->first;
    size_t down = card->columns;
    bool settled = false;
    for (int round = 0; round < 12 && !settled; round++) {
        settled = true;
        for (size_t i = 0; i + down < card->rows * down; i += down) {
            float most = maxf(TSL_MOST_ROLL, tsl_card_roll(was + i, was + i + down, down)) + 0.02f;
            if (tsl_card_roll(now + i, now + i + down, down) <= most) continue;
            for (size_t k = i; k < i + 2 * down; k++)
                now[k].position = v3_lerp(now[k].position, was[k].position, 0.25f);
            settled = false;
        }
    }
}

static void make_handles(tsl_scope *scope, fitting *job) {
    const tsl_cards *cards = job->cards;
    const tsl_vec3 *normals = cards->body && !tsl_mesh_index(scope->context, cards->body)
                                  ? tsl_mesh_normals(scope->context, cards->body)
                                  : NULL;
    job->starts = TSL_ZEROED(scope, uint32_t, cards->count + 1);
    for (size_t c = 0; job->starts && c < cards->count; c++)
        job->starts[c + 1] = job->starts[c] + (cards->cards[c].is_cap ? cards->cards[c].columns
                                                                      : cards->cards[c].rows);
    job->handles = job->starts ? TSL_NEW(scope, handle, job->starts[cards->count]) : NULL;
    for (size_t c = 0; job->handles && c < cards->count; c++)
        for (size_t k = 0; !cards->cards[c].form && k < job->starts[c + 1] - job->starts[c]; k++)
            job->handles[job->starts[c] + k] =
                cards->cards[c].is_cap ? hairline_handle(cards, &cards->cards[c], k)
                                       : row_handle(cards, normals, &cards->cards[c], k);
}

void tsl_fit_outline(tsl_context *context, tsl_cards *cards, const tsl_outline_goal *goal,
                     const tsl_elevations *elevations) {
    TSL_SCOPE(scope, context);
    tsl_outline_view *views = tsl_outline_views(scope, cards, SIDE, elevations);
    if (!views || tsl_draw_goals(scope, views, goal)) return;
    fitting job = {cards, views, tsl_patches_of(scope, cards), goal->trim_only, .mean_area = 1};
    for (int i = 0; i < TSL_OUTLINE_VIEWS; i++) job.mean_area += views[i].area / TSL_OUTLINE_VIEWS;
    job.before = tsl_alloc_copy(scope, cards->vertices, cards->vertex_count, sizeof *job.before);
    job.clear = TSL_NEW(scope, float, BATCH *tsl_view_size(SIDE));
    job.seen = TSL_NEW(scope, tsl_vec3, BATCH * job.patches.corner_count);
    job.pulls = TSL_NEW(scope, tsl_vec3, BATCH * job.patches.corner_count);
    job.forces = TSL_NEW(scope, tsl_vec3, cards->vertex_count);
    make_handles(scope, &job);
    // A few large cards have further to go, and cost less to draw.
    int steps =
        (int)clampf(3000 / sqrtf((float)cards->triangle_count + 1), FEWEST_STEPS, MOST_STEPS);
    for (; job.step < steps && !tsl_parallel(context, BATCH, 1, gather_pulls, &job); job.step++) {
        float rate = 1 - 0.92f * (float)job.step / (float)steps;
        sum_forces(&job);
        for (size_t c = 0; c < cards->count; c++) {
            const tsl_card *card = &cards->cards[c];
            if (card->form != TSL_FORM_CARD) continue;
            if (!card->is_cap)
                move_card(&job, card, job.handles + job.starts[c], rate);
            else if (!goal->trim_only)
                move_hairline(&job, card, job.handles + job.starts[c], rate);
        }
        tsl_place_patches(&job.patches, cards);
    }
    for (size_t c = 0; c < cards->count && !context->status; c++)
        if (tsl_is_strip(&cards->cards[c])) unroll(&job, &cards->cards[c]);
}
