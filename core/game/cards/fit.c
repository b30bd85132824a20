// Fitting each card to its own strands. They are seen in the card's frame, and its rows then move
// to hold them, at the depth of those that show.
#include "game/cards/baking.h"

#include "base/threads.h"

enum { SAMPLED = 36, ROUNDS = 4 }; // strands of each card

// In half widths of a row: how far an edge may rise over the other, and the fold over both.
static const float MOST_TILT = 0.6f, MOST_RIDGE = 0.8f;
static const float SPREAD = 2.5f;      // standard deviations of its strands to each side of a card
static const float MOST_GROWTH = 2.2f; // of a row; strands further out are strays

void tsl_card_frames(const tsl_card *card, const tsl_card_vertex *vertices,
                     tsl_card_frame *frames) {
    size_t last = card->columns - 1;
    for (size_t k = 0; k < card->rows; k++) {
        const tsl_card_vertex *left = vertices + card->first + k * card->columns;
        tsl_vec3 span = v3_sub(left[last].position, left->position);
        frames[k] =
            (tsl_card_frame){v3_madd(left->position, span, 0.5f), v3_unit(span, left->tangent),
                             .half = maxf(v3_length(span) / 2, 1e-6f)};
        if (k)
            frames[k].arc = frames[k - 1].arc +
                            maxf(v3_distance(frames[k].centre, frames[k - 1].centre), 1e-6f);
    }
    for (size_t k = 0; k < card->rows; k++) {
        tsl_card_frame *own = &frames[k];
        tsl_vec3 none = {0}, in = v3_sub(own->centre, frames[k ? k - 1 : 0].centre),
                 out = v3_sub(frames[TSL_MIN(k + 1, card->rows - 1)].centre, own->centre);
        own->way = v3_unit(v3_reject(v3_add(v3_unit(in, none), v3_unit(out, none)), own->side),
                           v3_perpendicular(own->side));
        own->normal = v3_cross(own->way, own->side);
        tsl_vec3 middle = vertices[card->first + k * card->columns + 1].position;
        if (last == 2) own->ridge = v3_dot(v3_sub(middle, own->centre), own->normal);
    }
}

typedef struct sample {
    tsl_vec3 position;
    float area, open; // of the strand about here, and how much of the sky it sees
    bool is_root;
    tsl_card_place place;
} sample;

typedef struct fitting {
    const tsl_card *card;
    tsl_card_vertex *vertices; // of all the cards
    sample *samples, *end;
    tsl_card_frame frames[TSL_MAX_ROWS];
} fitting;

// In the plane of each row, so without its fold.
static void place_samples(fitting *job) {
    tsl_card_frames(job->card, job->vertices, job->frames);
    for (size_t k = 0; k < job->card->rows; k++) job->frames[k].ridge = 0;
    for (sample *own = job->samples; own < job->end; own++) {
        own->place.row = own->is_root ? 0 : own[-1].place.row;
        tsl_place_on_card(job->frames, job->card->rows, own->position, &own->place);
    }
}

typedef struct moments {
    float weight, sum, squares, low, high;
} moments;

static void add_moment(moments *all, float value, float weight) {
    all->low = all->weight > 0 ? minf(all->low, value) : value;
    all->high = all->weight > 0 ? maxf(all->high, value) : value;
    all->weight += weight, all->sum += value * weight, all->squares += value * value * weight;
}

// So many standard deviations from the mean, but not beyond all the values.
static float bound_of(moments all, float deviations) {
    float mean = all.sum / all.weight;
    return clampf(mean + deviations * sqrtf(maxf(all.squares / all.weight - mean * mean, 0)),
                  all.low, all.high);
}

// Slides the first and last rows along their segments, to where the strands start and end.
static void fit_ends(fitting *job, float slack, float margin) {
    moments roots = {0}, tips = {0};
    for (const sample *own = job->samples; own < job->end; own++) {
        if (own->is_root) add_moment(&roots, own->place.arc, 1);
        if (own + 1 == job->end || own[1].is_root) add_moment(&tips, own->place.arc, 1);
    }
    size_t last = job->card->rows - 1, columns = job->card->columns;
    for (int is_tip = 0; is_tip < 2; is_tip++) {
        const tsl_card_frame *end = &job->frames[is_tip ? last : 0],
                             *next = is_tip ? end - 1 : end + 1;
        float wanted = is_tip ? bound_of(tips, 2) * (1 + 0.8f * slack) + margin
                              : bound_of(roots, -1.6f) - margin;
        float share = clampf((wanted - end->arc) / (next->arc - end->arc), -1.5f, 0.4f);
        tsl_card_vertex *row = job->vertices + job->card->first + (is_tip ? last * columns : 0);
        for (size_t k = 0; k < columns; k++)
            row[k].position = v3_madd(row[k].position, v3_sub(next->centre, end->centre), share);
    }
}

// Least squares, by a few rounds of Jacobi's method, which stop short of following noise.
static void fit_depths(const fitting *job, float (*edges)[2], float (*depths)[3]) {
    size_t rows = job->card->rows, last = job->card->columns - 1;
    for (int round = 0; round < ROUNDS; round++) {
        float pulls[TSL_MAX_ROWS][3][2];
        memset(pulls, 0, rows * sizeof *pulls);
        for (const sample *own = job->samples; own < job->end; own++) {
            size_t row = own->place.row;
            float t = clampf(own->place.t, 0, 1), low = lerpf(edges[row][0], edges[row + 1][0], t);
            float u =
                (own->place.across - low) / (lerpf(edges[row][1], edges[row + 1][1], t) - low);
            if (!(u > 0 && u < 1)) continue;
            size_t column = (size_t)(u *= (float)last);
            u -= (float)column;
            const float shares[] = {(1 - t) * (1 - u), (1 - t) * u, t * (1 - u), t * u};
            float error = own->place.depth, weight = own->area * (own->open + 0.002f);
            for (size_t k = 0; k < 4; k++) error -= shares[k] * depths[row + k / 2][column + k % 2];
            for (size_t k = 0; k < 4; k++) {
                float *pull = pulls[row + k / 2][column + k % 2];
                pull[0] += shares[k] * weight * error, pull[1] += shares[k] * weight;
            }
        }
        for (size_t row = 0; row < rows; row++) {
            float(*pull)[2] = pulls[row], *own = depths[row];
            float whole = pull[0][0] + pull[1][0] + pull[2][0],
                  weight = pull[0][1] + pull[1][1] + pull[2][1];
            for (size_t k = 0; k <= last && weight > 0; k++)
                own[k] += (pull[k][0] + 0.05f * whole) / (pull[k][1] + 0.05f * weight);
            float half = (edges[row][1] - edges[row][0]) / 2,
                  level = clampf((own[0] + own[last]) / 2, -2 * half, 2 * half);
            float tilt = clampf(own[last] - level, -MOST_TILT * half / 2, MOST_TILT * half / 2);
            own[0] = level - tilt, own[last] = level + tilt;
            if (last == 2) own[1] = clampf(own[1], level, level + MOST_RIDGE * half);
        }
    }
}

static void fit_rows(fitting *job, float slack, float margin) {
    size_t rows = job->card->rows, last = job->card->columns - 1;
    moments across[TSL_MAX_ROWS] = {0};
    float edges[TSL_MAX_ROWS][2], depths[TSL_MAX_ROWS][3] = {0};
    for (const sample *own = job->samples; own < job->end; own++) {
        float t = clampf(own->place.t, 0, 1), weight = own->area * (own->open + 0.05f);
        add_moment(&across[own->place.row], own->place.across, weight * (1 - t));
        add_moment(&across[own->place.row + 1], own->place.across, weight * t);
    }
    for (size_t row = 0; row < rows; row++) {
        bool has_hair = across[row].weight > 0;
        float low = has_hair ? bound_of(across[row], -SPREAD) : -job->frames[row].half,
              high = has_hair ? bound_of(across[row], SPREAD) : job->frames[row].half;
        float most = MOST_GROWTH * job->frames[row].half + 4 * margin;
        low = clampf(low, -most, most), high = clampf(high, -most, most);
        edges[row][0] = low - (0.05f + slack) * (high - low) - margin;
        edges[row][1] = high + (0.05f + slack) * (high - low) + margin;
    }
    fit_depths(job, edges, depths);
    tsl_card_vertex *vertex = job->vertices + job->card->first;
    for (size_t row = 0; row < rows; row++)
        for (size_t k = 0; k <= last; k++) {
            const tsl_card_frame *frame = &job->frames[row];
            float side = lerpf(edges[row][0], edges[row][1], (float)k / (float)last);
            vertex++->position =
                v3_madd(v3_madd(frame->centre, frame->side, side), frame->normal, depths[row][k]);
        }
}

static tsl_card_summary summarise(const fitting *job) {
    float length = job->frames[job->card->rows - 1].arc, areas[4] = {0}, total = 1e-30f,
          run = 1e-9f;
    tsl_card_summary made = {0};
    for (const sample *own = job->samples; own < job->end; own++) {
        size_t quarter = (size_t)clampf(4 * own->place.arc / length, 0, 3);
        areas[quarter] += own->area, total += own->area,
            made.seen += own->area * own->open * own->open;
        made.look[quarter] += own->area * own->place.half;
        made.look[8 + quarter] += own->area * own->open;
        if (own->is_root) continue;
        made.slope += fabsf(own->place.across - own[-1].place.across);
        run += fabsf(own->place.arc - own[-1].place.arc);
    }
    made.seen = sqrtf(made.seen / total), made.slope /= run;
    float widest = 1e-9f;
    for (size_t k = 0; k < 4; k++) widest = maxf(widest, made.look[k] /= areas[k] + 1e-30f);
    for (size_t k = 0; k < 4; k++) {
        made.look[4 + k] = areas[k] / (areas[k] + made.look[k] * length / 2 + 1e-30f);
        made.look[8 + k] = 2 * sqrtf(made.look[8 + k] / (areas[k] + 1e-30f)),
                      made.look[k] /= widest;
    }
    return made;
}

typedef struct fitting_all {
    tsl_baking *baking;
    float slack;
} fitting_all;

static void fit_card(tsl_context *context, void *user, size_t index, size_t end) {
    TSL_SCOPE(scope, context);
    const tsl_baking *all = ((fitting_all *)user)->baking;
    fitting job = {&all->cards->cards[index], all->shapes};
    if (job.card->is_cap) return;
    const uint32_t *range = all->clusters.offsets + job.card->id;
    uint32_t stride = 1 + (range[1] - range[0]) / SAMPLED;
    tsl_list traced = {0}, samples = {0};
    for (uint32_t m = range[0]; m < range[1]; m += stride) {
        tsl_trace_strand(scope, all, all->strands[all->clusters.members[m]], INFINITY, &traced);
        const tsl_hair_sample *from = traced.items;
        sample *to = tsl_list_add(scope, &samples, traced.count, sizeof *to);
        for (size_t k = 0; to && k < traced.count; k++) {
            float length = from[TSL_MIN(k + 1, traced.count - 1)].arc - from[k ? k - 1 : 0].arc;
            to[k] = (sample){from[k].position,
                             from[k].width * (float)stride * length / 2 * (from[k].shared + 0.01f),
                             from[k].light[3], k == 0};
        }
    }
    if (context->status) return;
    job.samples = samples.items, job.end = job.samples + samples.count;
    place_samples(&job), fit_ends(&job, ((fitting_all *)user)->slack, 0.5f * all->unit);
    place_samples(&job), fit_rows(&job, ((fitting_all *)user)->slack, 0.5f * all->unit);
    place_samples(&job);
    all->summaries[index] = summarise(&job);
}

tsl_status tsl_fit_cards(tsl_context *context, tsl_baking *job, float slack) {
    return tsl_parallel(context, job->cards->count, 1, fit_card, &(fitting_all){job, slack});
}
