// From a lock to a card: which way it faces, how wide it is, and the artist's controls.
#include "game/cards/steps.h"

#include "geometry/strands/frames.h"

// In standard deviations of a lock's strands.
static const float WIDTH = 5, RIDGE = 2.6f, OUTSET = 0.5f;
// Layers of strands across a card, above which it takes each tile.
static const float DENSE = 0.4f, SPARSE = 0.13f, DENSE_TUFT = 0.6f;

static const float CURL_WIDTH = 0.72f; // a helix has more of its hair at its edges than a lock has

static const float MOST_ROLL = 0.35f;      // radians that a card turns by itself between rows...
static const float MOST_WHOLE_ROLL = 2.2f; // ...and would over its whole length
static const float FLYAWAY_WIDTH = 0.012f, FLYAWAY_LIFT = 0.006f, OVER_LIFT = 0.0015f;
static const float FULL_SWAY = 0.25f; // metres of free hair, or more on a large head

typedef struct shaping {
    const tsl_lock *lock;
    const tsl_strands *hair;
    const tsl_reader *controls;
    tsl_vec3 ways[TSL_MAX_ROWS], outward[TSL_MAX_ROWS], normals[TSL_MAX_ROWS];
} shaping;

static float control(const shaping *job, tsl_card_control which, size_t row, float fallback) {
    tsl_reader reader = job->controls[which];
    if (!reader.data) return fallback;
    size_t strand = job->lock->strand, first = job->hair->offsets[strand];
    float index = job->lock->row[row].index;
    size_t k = (size_t)index, next = TSL_MIN(k + 1, tsl_points_in(job->hair, strand) - 1);
    return lerpf(*tsl_read(reader, strand, first + k), *tsl_read(reader, strand, first + next),
                 index - (float)k);
}

static void transport(shaping *job, tsl_vec3 first) {
    job->normals[0] = v3_unit(v3_reject(first, job->ways[0]), v3_perpendicular(job->ways[0]));
    for (size_t k = 1; k < job->lock->rows; k++) {
        tsl_vec3 carried =
            quat_rotate(quat_between(job->ways[k - 1], job->ways[k]), job->normals[k - 1]);
        job->normals[k] = v3_unit(v3_reject(carried, job->ways[k]), v3_perpendicular(job->ways[k]));
    }
}

// Rolls the transported normals towards `wanted`. Where the hair runs along what is wanted, that
// has no say, and the smoothing lets its neighbours decide; so no card can flip.
static void steer(shaping *job, const tsl_vec3 *wanted) {
    size_t rows = job->lock->rows;
    tsl_vec3 votes[TSL_MAX_ROWS];
    for (size_t k = 0; k < rows; k++)
        votes[k] = v3(v3_dot(wanted[k], job->normals[k]),
                      v3_dot(wanted[k], v3_cross(job->ways[k], job->normals[k])), 0);
    for (size_t pass = 0; pass < 1 + rows * rows / 80; pass++) {
        tsl_smooth_vectors(votes, rows, 1);
        votes[0] = v3_lerp(votes[0], votes[1], 0.25f);
        votes[rows - 1] = v3_lerp(votes[rows - 1], votes[rows - 2], 0.5f);
    }
    float roll = 0, most = minf(MOST_ROLL, MOST_WHOLE_ROLL / (float)(rows - 1));
    for (size_t k = 0; k < rows; k++) {
        float turn = (float)tsl_atan2(votes[k].y, votes[k].x) - roll;
        turn -= 2 * TSL_PIF * floorf(turn / (2 * TSL_PIF) + 0.5f);
        if (v3_length(votes[k]) > 1e-3f) roll += k ? clampf(turn, -most, most) : turn;
        job->normals[k] = quat_rotate(tsl_quat_about(job->ways[k], roll), job->normals[k]);
    }
}

static void orient(shaping *job, const tsl_density_grid *volume, const tsl_cards_options *options) {
    const tsl_lock *lock = job->lock;
    size_t last = lock->rows - 1, stride = 1 + last / 20;
    for (size_t k = 0; k <= last; k++) {
        tsl_vec3 step =
            v3_sub(lock->row[TSL_MIN(k + 1, last)].centre, lock->row[k ? k - 1 : 0].centre);
        job->ways[k] = v3_unit(step, k ? job->ways[k - 1] : quat_z(job->hair->base[lock->strand]));
        if (k % stride == 0 || k == last)
            job->outward[k] = tsl_volume_outward(volume, lock->row[k].centre, true);
    }
    for (size_t k = 0; k < last; k++) {
        size_t from = k - k % stride, to = TSL_MIN(from + stride, last);
        job->outward[k] =
            v3_lerp(job->outward[from], job->outward[to], (float)(k - from) / (float)(to - from));
    }
    tsl_smooth_vectors(job->outward, lock->rows, (int)(lock->rows * lock->rows / 300));
    transport(job, options->orient == TSL_ORIENT_FACING ? options->facing
                                                        : quat_x(job->hair->base[lock->strand]));
    if (options->orient == TSL_ORIENT_VOLUME) steer(job, job->outward);
}

// Counts from 1, or is 0 for UVs that the artist gave.
static uint32_t choose_tile(const shaping *job, bool from_guides, bool is_short,
                            const tsl_cards_options *options) {
    const tsl_lock *lock = job->lock;
    if (options->uv.left != options->uv.right) return 0;
    size_t middle = lock->rows / 2;
    float width = WIDTH * tsl_lock_spread(&lock->row[middle],
                                          v3_cross(job->normals[middle], job->ways[middle]));
    float layers = from_guides ? 1 : lock->breadth / maxf(width, 1e-6f);
    int density = layers > DENSE ? 0 : layers > SPARSE ? 1 : 2;
    if (options->kind != TSL_LAYER_BASE)
        density = TSL_MAX(density, options->kind == TSL_LAYER_OVER ? 1 : 2);
    // The two curly tiles wind opposite ways, and a head of ringlets needs both.
    bool other_way = density || tsl_random(43, job->hair->ids[lock->strand]) < 0.4f;
    int tile = is_short ? TSL_TILE_DENSE_SHORT + (density || layers < DENSE_TUFT)
               : lock->waviness > TSL_CURLY && density < 2 ? TSL_TILE_DENSE_CURLY + other_way
               : lock->waviness > TSL_WAVY                 ? TSL_TILE_DENSE_WAVY + density
                                                           : density;
    return (uint32_t)(control(job, TSL_CARD_TILE, 0, (float)tile + 1) + 0.5f);
}

static float width_at(const shaping *job, size_t k, float along, float fitted) {
    float peak = control(job, TSL_CARD_BULGE_AT, k, 0.5f);
    float swell = along < peak ? smoothstepf(0, peak, along)
                               : 1 - smoothstepf(peak, maxf(1, peak + 1e-3f), along);
    float scale = control(job, TSL_CARD_SPREAD, k, 1) *
                  (1 - control(job, TSL_CARD_TAPER, k, 0) * along) *
                  (1 + control(job, TSL_CARD_BULGE, k, 0) * swell);
    return maxf(control(job, TSL_CARD_WIDTH, k, fitted) * scale, 1e-4f);
}

// Cards near each other move nearly together, or they would cut through each other.
static float timing_at(tsl_vec3 root, float radius, uint32_t id, uint32_t seed) {
    tsl_vec3 at = v3_scale(root, 1 / radius);
    float waves = (float)(tsl_sin(3.1f * at.x + 1.7f * at.y) + tsl_sin(2.3f * at.z - 2.9f * at.y));
    return 0.4f + 0.2f * waves + 0.2f * tsl_random(tsl_salt(seed, 2), id);
}

void tsl_shape_card(const tsl_lock *lock, const tsl_strands *hair, bool from_guides,
                    const tsl_density_grid *volume, const tsl_reader *controls,
                    const tsl_cards_options *options, tsl_card *card, tsl_card_vertex *vertices) {
    shaping job = {lock, hair, controls};
    orient(&job, volume, options);
    bool is_short = tsl_is_short(lock->length, volume->cranium);
    card->tile = choose_tile(&job, from_guides, is_short, options);
    tsl_rect uv =
        card->tile && options->atlas ? options->atlas->tiles[card->tile - 1] : options->uv;
    if (uv.left == uv.right) uv = (tsl_rect){0, 0, 1, 1};
    bool flyaway = options->kind == TSL_LAYER_FLYAWAYS, folded = false;
    bool fits_fold = !flyaway && !controls[TSL_CARD_DIVISIONS].data && lock->cross == 0;
    float radius = volume->cranium.radius, free = 0;
    float timing = timing_at(v3_sub(lock->row[0].centre, volume->cranium.centre), radius,
                             hair->ids[lock->strand], options->seed);
    for (size_t k = 0; k < lock->rows; k++) {
        const tsl_lock_row *row = &lock->row[k];
        float along = (float)k / (float)(lock->rows - 1);
        float roll =
            control(&job, TSL_CARD_REVOLVE, k, 0) + control(&job, TSL_CARD_TWIST, k, 0) * along;
        // At the root a card is narrower, and only follows the curve of the head.
        float loose = smoothstepf(0, 0.5f * radius, along * lock->length);
        roll += lock->cross * loose;
        tsl_vec3 normal = quat_rotate(tsl_quat_about(job.ways[k], radiansf(roll)), job.normals[k]),
                 side = v3_cross(normal, job.ways[k]), outward = v3_unit(job.outward[k], normal);
        float fitted = WIDTH * tsl_lock_spread(row, v3_cross(job.normals[k], job.ways[k]));
        if (!is_short) fitted *= lerpf(0.7f, lock->waviness > TSL_CURLY ? CURL_WIDTH : 1, loose);
        float half = width_at(&job, k, along, flyaway ? FLYAWAY_WIDTH : fitted) / 2;
        float depth = flyaway || from_guides ? 0 : tsl_lock_spread(row, job.normals[k]);
        float ridge =
            fits_fold
                ? minf(RIDGE * depth * loose + half * minf(half / (2 * radius), 0.2f), 0.7f * half)
                : 0;
        float lift = OUTSET * depth * loose + (flyaway ? FLYAWAY_LIFT * along : 0) +
                     (options->kind == TSL_LAYER_OVER ? OVER_LIFT * loose : 0);
        if (controls[TSL_CARD_FOLD].data) {
            double angle = radiansf(control(&job, TSL_CARD_FOLD, k, 0)) / 2;
            ridge = half * (float)tsl_sin(angle), half *= (float)tsl_cos(angle);
        }
        folded |= ridge != 0;
        tsl_vec3 centre = v3_madd(row->centre, outward, lift + control(&job, TSL_CARD_LIFT, k, 0));
        // The roots of a tuft lie as much along its card as across it.
        tsl_vec3 level = v3_reject(job.ways[k], outward);
        if (is_short && !controls[TSL_CARD_WIDTH].data)
            centre =
                v3_madd(centre, level,
                        (3.5f * along - 2.2f) * tsl_lock_spread(lock->row, v3_unit(level, side)));
        // Hair that lies on the head is hardly free.
        float away = v3_distance(centre, volume->cranium.centre) / radius;
        if (k)
            free += lock->length / (float)(lock->rows - 1) / maxf(FULL_SWAY, 2.4f * radius) *
                    (0.25f + 0.75f * smoothstepf(1.1f, 1.5f, away));
        float strength = control(&job, TSL_CARD_STRENGTH, k, 1.3f * free * free / (free + 0.4f));
        for (int column = -1; column <= 1; column++) {
            tsl_vec3 offset = v3_madd(v3_scale(side, (float)column * half), normal,
                                      (column ? -0.5f : 0.5f) * ridge);
            tsl_vec3 shading =
                v3_unit(v3_madd(outward, offset, 1.5f / maxf(radius, 4 * half)), outward);
            tsl_vec3 across = v3_unit(v3_reject(side, shading), v3_perpendicular(shading));
            // Light should run along the hair, whichever way the card has been turned.
            across = v3_unit(v3_madd(v3_cross(shading, job.ways[k]), across, 0.2f), across);
            *vertices++ =
                (tsl_card_vertex){v3_add(centre, offset),
                                  shading,
                                  across,
                                  options->has_color ? options->color : tsl_card_color(row->color),
                                  tsl_rect_at(uv, 0.5f + 0.5f * (float)column, along),
                                  k ? minf(strength, 1) : 0,
                                  control(&job, TSL_CARD_TIMING, k, timing),
                                  along,
                                  .weights = {1}};
        }
    }
    card->columns = folded ? 3 : 2;
}
