// Twists, braids and buns. A group's mean line is found from its strands' directions, so that short
// strands do not drag it. Each strand keeps the place across the group that it has where plaiting
// starts, and that place chooses its ply.
#include "geometry/strands/resample.h"
#include "groom/shape/centres.h"
#include "groom/shape/shape.h"
#include "groom/shape/tail.h"

enum { RADIUS, PITCH };
enum { STATIONS = 64, MOST_SAMPLED = 256 };

typedef struct spine {
    tsl_vec3 line[STATIONS];
    tsl_quat frames[STATIONS];
    float length, girth;
    tsl_quat turn; // of its first strand's root, from rest
    uint32_t sampled;
} spine;

typedef struct plaiting {
    const tsl_plait_options *options;
    const float *ties;
    const uint32_t *groups; // NULL for one
    spine *spines;
} plaiting;

// Hair that a gather left loose takes no part.
static bool is_loose(const plaiting *job, size_t strand) {
    return job->ties && job->ties[strand] < 0;
}

static float start_of(const plaiting *job, size_t strand) {
    if (is_loose(job, strand)) return 1e9f;
    return (job->ties ? job->ties[strand] : 0) + job->options->start;
}

// The passes of finding the spines: lengths and starts, then directions, then girths.
static void add_strand(const plaiting *job, const tsl_strands *hair, size_t i, float *arc,
                       int pass) {
    spine *own = &job->spines[job->groups ? job->groups[i] : 0];
    if (is_loose(job, i) || own->sampled++ >= MOST_SAMPLED) return;
    const tsl_vec3 *points = hair->positions + hair->offsets[i];
    size_t count = tsl_points_in(hair, i), cursor = 0;
    float length = tsl_strand_arcs(hair, i, arc), start = minf(start_of(job, i), length);
    tsl_vec3 from = tsl_polyline_at(points, count, tsl_index_at(arc, count, start, &cursor));
    if (pass == 0) {
        if (own->sampled == 1 && hair->rest)
            own->turn = quat_mul(hair->base[i], quat_inverse(hair->rest->base[i]));
        own->length = maxf(own->length, length - start);
        own->line[0] = v3_lerp(own->line[0], from, 1 / (float)own->sampled);
    } else if (pass == 2) {
        tsl_vec3 gap = v3_reject(v3_sub(from, own->line[0]), quat_z(own->frames[0]));
        own->girth = lerpf(own->girth, 1.5f * v3_length(gap), 1 / (float)own->sampled);
    }
    for (int k = 1; pass == 1 && k < STATIONS; k++) {
        float distance = minf(start + own->length * (float)k / (STATIONS - 1), length);
        tsl_vec3 to = tsl_polyline_at(points, count, tsl_index_at(arc, count, distance, &cursor));
        own->line[k] = v3_add(own->line[k], v3_sub(to, from));
        from = to;
    }
}

static void find_spines(const plaiting *job, const tsl_strands *hair, size_t groups, float *arc) {
    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < hair->count; i++) add_strand(job, hair, i, arc, pass);
        for (spine *own = job->spines; own < job->spines + groups; own++) {
            own->sampled = 0;
            if (pass != 1) continue;
            tsl_vec3 first = v3_unit(own->line[1], v3(0, -1, 0));
            // The side is chosen at rest, so that a plait turns with the head.
            tsl_vec3 side =
                hair->rest
                    ? quat_rotate(own->turn,
                                  v3_perpendicular(quat_rotate(quat_inverse(own->turn), first)))
                    : v3_perpendicular(first);
            tsl_quat frame = own->frames[0] = tsl_quat_facing(first, side);
            for (int k = 1; k < STATIONS; k++) {
                tsl_vec3 way = v3_unit(own->line[k], quat_z(frame));
                own->frames[k] = frame =
                    quat_unit(quat_mul(quat_between(quat_z(frame), way), frame));
                own->line[k] = v3_madd(own->line[k - 1], way, own->length / (STATIONS - 1));
            }
        }
    }
}

typedef struct lanes {
    const spine *spines[LANES];
    vf start, length;
    vf x, y; // each strand's place in its ply, in a unit disc
    vf ply;  // which, in turns
} lanes;

TSL_INLINE vf3 spine_at(const lanes *own, vf distance, vquat *frame) {
    vf index = vf_at_least(distance, 0) * (STATIONS - 1) / own->length;
    vf3 point = vf3_zero();
    for (int lane = 0; lane < LANES; lane++) {
        vf3_set(&point, lane,
                tsl_polyline_at(own->spines[lane]->line, STATIONS, minf(index[lane], 1e4f)));
        vquat_set(frame, lane,
                  own->spines[lane]->frames[(int)minf(index[lane] + 0.5f, STATIONS - 1)]);
    }
    return point;
}

TSL_INLINE lanes find_places(const plaiting *job, const tsl_tile *tile, float plies) {
    lanes own;
    vf girth = vf_all(0);
    for (int lane = 0; lane < LANES; lane++) {
        own.spines[lane] = &job->spines[job->groups ? job->groups[tile->strand[lane]] : 0];
        own.start[lane] = start_of(job, tile->strand[lane]);
        own.length[lane] = maxf(own.spines[lane]->length, 1e-9f),
        girth[lane] = maxf(own.spines[lane]->girth, 1e-9f);
    }
    vf3 from = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++)
        from =
            vf3_select(vf_less(tile->arc[k - 1], own.start),
                       vf3_lerp(tile->p[k - 1], tile->p[k],
                                vf_at_most((own.start - tile->arc[k - 1]) /
                                               vf_at_least(tile->arc[k] - tile->arc[k - 1], 1e-20f),
                                           1)),
                       from);
    vquat frame = vquat_all(TSL_IDENTITY);
    vf3 gap = vf3_sub(from, spine_at(&own, vf_all(0), &frame));
    gap = vquat_rotate(vquat_inverse(frame), gap);
    vf turns = vf_atan2(gap.y, gap.x) / (2 * TSL_PIF) * plies, whole = vf_round(turns);
    // A wedge of the bundle is opened out into the whole of its ply's disc.
    vf reach = vf_at_most(vf_sqrt(gap.x * gap.x + gap.y * gap.y) / girth, 1);
    own.x = reach * vf_cos_turns(turns - whole), own.y = reach * vf_sin_turns(turns - whole);
    own.ply = whole / plies;
    return own;
}

// A twisted rope rises up the middle, and winds outward and down over itself.
TSL_INLINE vf3 coiled(const lanes *own, vf t, float turns) {
    vf out = vf_smoothstep(t / 0.3f), round = turns * vf_at_least(t - 0.08f, 0);
    vf3 inner = tsl_turned(own->x, own->y, 1.5f * round);
    vf rope = 0.4f * (1 - 0.6f * vf_smoothstep((t - 0.8f) / 0.2f)),
       ring = out * (0.3f + 0.5f * vf_sin_turns(0.37f * t));
    vf height = 0.75f * vf_smoothstep(t / 0.12f) - 0.85f * vf_smoothstep((t - 0.12f) / 0.88f);
    vf3 place = tsl_turned(ring + rope * inner.x, rope * inner.y * (1 - out), round);
    place.z = height + rope * inner.y * out;
    return place;
}

TSL_KERNEL(tsl_plait_tile, tsl_tile *tile, const void *user) {
    const plaiting *job = user;
    int kind = job->options->kind;
    float plies = kind == TSL_BRAID ? 3 : kind == TSL_BUN ? 1 : (float)job->options->plies;
    lanes own = find_places(job, tile, plies);
    vf turns = vf_all(0);
    for (size_t k = 1; k < tile->rows; k++) {
        vf past = vf_at_least(tile->arc[k] - own.start, 0), radius = tsl_row(tile->in[RADIUS], k);
        if (!vi_bits(vf_above(past, 0))) continue;
        vf pitch = tsl_row(tile->in[PITCH], k);
        turns += vf_min(past, tile->arc[k] - tile->arc[k - 1]) * pitch /
                 vf_at_least(pitch * pitch, 1e-12f);
        vquat frame = vquat_all(TSL_IDENTITY);
        vf3 centre = spine_at(&own, kind == TSL_BUN ? vf_all(0) : past, &frame), place;
        if (kind == TSL_BUN)
            place = coiled(&own, vf_at_most(past / own.length, 1), job->options->turns);
        else if (kind == TSL_BRAID)
            place = tsl_braided(own.x, own.y, own.ply, turns);
        else if (plies == 1)
            place = tsl_turned(own.x, own.y, turns);
        else
            place = tsl_turned(0.5f + 0.52f * own.x, 0.52f * own.y, turns + own.ply);
        vf3 target = vf3_madd(centre, vquat_rotate(frame, place), radius);
        vf ease = vf_smoothstep(
            past / vf_at_least(kind == TSL_BUN ? 0.3f * radius : 1.5f * radius, 1e-9f));
        tile->p[k] = vf3_lerp(tile->p[k], target, ease);
    }
}

tsl_status tsl_plait(tsl_context *context, const tsl_strands *hair,
                     const tsl_plait_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_centres groups = {1};
    if (options->by)
        groups = tsl_choose_centres(scope, hair, &(tsl_clump_options){.by = options->by});
    plaiting job = {options, tsl_attribute_data(hair, "tie", TSL_PER_STRAND, 1), groups.of_strand,
                    TSL_ZEROED(scope, spine, groups.count)};
    float *arc = TSL_NEW(scope, float, hair->most_points);
    TSL_TRY(context->status);
    if (!job.ties && !options->by)
        return tsl_fail(context, TSL_INVALID,
                        "the hair is not tied; call gather first, or pass by = \"clump\"");
    find_spines(&job, hair, groups.count, arc);
    tsl_tile_pass pass = {TSL_PICK(tsl_plait_tile),
                          &job,
                          {{"radius", options->radius}, {"pitch", options->pitch}},
                          options->mask};
    return tsl_tile_shape(context, hair, &pass, out);
}
