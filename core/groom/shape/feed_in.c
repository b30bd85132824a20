// A plait that lies along a path on the scalp, and takes up the hair beside it as it goes. Its
// spine is tabulated evenly in turns of the pattern. Each strand crosses the scalp to the next
// place where a ply is outermost on its side, and stays in that ply.
#include "base/threads.h"
#include "geometry/field/curves.h"
#include "geometry/strands/resample.h"
#include "groom/shape/shape.h"
#include "groom/shape/tail.h"

enum { LENGTH, VOLUME };
enum { STATIONS = 256, MOST_PATHS = 1000 };

// Of its full width, a plait has this much where it starts and where its tail ends.
static const float FIRST_WIDTH = 0.5f, LAST_WIDTH = 0.55f;
// A strand joins this much further along the path than it is away from it.
static const float SLANT = 0.7f;

typedef struct feeding {
    const tsl_feed_in_options *options;
    tsl_hanging hanging;
    tsl_vec3 shift; // from the hair's origin to the paths'
    tsl_vec3 *line, *across,
        *upward;                   // STATIONS for each path; the last two are as long as it is wide
    float *stations;               // for each path, the station at each even step along the skin
    float *per_turn, *skin_length; // for each path: stations in a turn, and metres on the skin
    float radius;                  // of the cranium
    float *ties;
    uint32_t *plaits;
} feeding;

static float width_at(const tsl_feed_in_options *options, float distance, float on_skin) {
    return lerpf(FIRST_WIDTH, 1, smoothstepf(-0.1f, 0.55f, distance / on_skin)) *
           lerpf(1, LAST_WIDTH, clampf((distance - on_skin) / maxf(options->tail, 1e-6f), 0, 1));
}

static void lay_spines(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const feeding *job = user;
    const tsl_feed_in_options *options = job->options;
    const tsl_strands *paths = options->along;
    const tsl_vec3 *normals = tsl_attribute_data(paths, "skin_normal", TSL_PER_POINT, 3);
    float *arc = TSL_NEW(scope, float, paths->most_points);
    tsl_vec3 *lifted = TSL_NEW(scope, tsl_vec3, paths->most_points);
    for (size_t i = begin; !context->status && i < end; i++) {
        size_t count = tsl_points_in(paths, i), first = paths->offsets[i], cursor = 0;
        float on_skin = job->skin_length[i] = maxf(tsl_strand_arcs(paths, i, arc), 1e-6f);
        for (size_t k = 0; k < count; k++)
            lifted[k] = v3_madd(v3_sub(paths->positions[first + k], job->shift), normals[first + k],
                                0.7f * options->radius * width_at(options, arc[k], on_skin));
        tsl_tail tail = {{lifted[count - 1]}};
        // The tail goes on as the last stretch of the path does, and not as a fold of the neck
        // does.
        tsl_vec3 last = v3_sub(lifted[count - 1], lifted[(count - 1) * 3 / 4]);
        tail.frames[0] = tsl_quat_facing(v3_unit(last, v3(0, -1, 0)), normals[first + count - 1]);
        tsl_hang(&job->hanging, &tail);

        // The pattern is as much shorter as the plait is narrower.
        float turns[STATIONS] = {0}, step = (on_skin + options->tail) / (STATIONS - 1);
        for (int k = 1; k < STATIONS; k++)
            turns[k] = turns[k - 1] +
                       step / (options->pitch * width_at(options, step * (float)k, on_skin));
        job->per_turn[i] = (STATIONS - 1) / turns[STATIONS - 1];
        for (size_t k = 0, at = i * STATIONS, turn_cursor = 0; k < STATIONS; k++, at++) {
            float even = on_skin * (float)k / (STATIONS - 1) / step;
            size_t whole = TSL_MIN((size_t)even, STATIONS - 2);
            job->stations[at] =
                lerpf(turns[whole], turns[whole + 1], even - (float)whole) * job->per_turn[i];
            float distance =
                step * tsl_index_at(turns, STATIONS, (float)k / job->per_turn[i], &turn_cursor);
            tsl_vec3 way, up;
            if (distance < on_skin) {
                float index = tsl_index_at(arc, count, distance, &cursor);
                job->line[at] = tsl_spline_at(lifted, count, index);
                way = v3_sub(tsl_polyline_at(lifted, count, index + 1),
                             tsl_polyline_at(lifted, count, maxf(index - 1, 0)));
                up = tsl_polyline_at(normals + first, count, index);
            } else {
                float index = minf((distance - on_skin) / job->hanging.step, TSL_TAIL_STEPS - 1);
                job->line[at] = tsl_polyline_at(tail.line, TSL_TAIL_STEPS, index);
                way = quat_z(tail.frames[(int)index]), up = quat_x(tail.frames[(int)index]);
            }
            float radius = options->radius * width_at(options, distance, on_skin);
            tsl_quat frame = tsl_quat_facing(v3_unit(way, v3(0, -1, 0)), up);
            job->across[at] = v3_scale(quat_y(frame), radius);
            job->upward[at] = v3_scale(quat_x(frame), options->over ? -radius : radius);
        }
    }
}

typedef struct plies {
    vi first;     // of each lane's spine, in the tables
    vf x, y, ply; // its place in its ply, and which that is
    vf per_turn;
} plies;

TSL_INLINE vf3 table_at(const tsl_vec3 *table, const plies *own, vf station) {
    vi whole = vi_truncate(vf_clamp(station, 0, STATIONS - 2));
    return tsl_points_between(table, own->first + whole, station - vf_from(whole));
}

TSL_INLINE vf3 in_plait(const feeding *job, const plies *own, vf station) {
    vf3 place = tsl_braided(own->x, own->y, own->ply, station / own->per_turn);
    return vf3_madd(
        vf3_madd(table_at(job->line, own, station), table_at(job->across, own, station), place.x),
        table_at(job->upward, own, station), place.y);
}

// A share of the way from the root to the plait, `height` above the skin in between.
TSL_INLINE vf3 lead_in(const feeding *job, vf3 root, vf3 end, vf3 bow, vf t, vf height, vi wanted) {
    const tsl_body_space *body = &job->hanging.body;
    vf3 point = vf3_madd(vf3_lerp(root, end, t), bow, t * (1 - t) * (1 - t));
    tsl_distances found =
        tsl_distance_sample(body->mesh, TSL_MEDIUM, tsl_into_body(body, point), wanted);
    vf arch = vf_at_most(5 * t * (1 - t), 1);
    vf lift = vf_at_least(height * arch - found.distance, 0) * vf_at_most(20 * t * (1 - t), 1);
    return vf3_madd(point, tsl_vector_from_body(body, found.normal), lift);
}

TSL_KERNEL(tsl_feed_in_tile, tsl_tile *tile, const void *user) {
    const feeding *job = user;
    const tsl_feed_in_options *options = job->options;
    vf3 root = tile->p[0], at = vf3_add(root, vf3_all(job->shift));
    vi path =
        vi_truncate(vf_at_least(tsl_read_curves(options->along, TSL_CURVE_NUMBER, at), 1)) - 1;
    vf along = tsl_read_curves(options->along, TSL_CURVE_ALONG, at);
    vu ids = tsl_tile_indices(tile, tile->hair->ids);
    vf reach = vf_sqrt(vf_random(options->seed + 1, ids)),
       angle = vf_random(options->seed + 2, ids);
    plies own = {path * STATIONS, reach * vf_cos_turns(angle), reach * vf_sin_turns(angle),
                 .per_turn = vf_gather(job->per_turn, path)};
    vf on_skin = vf_gather(job->skin_length, path);
    vf leaves = vf_gather(job->stations, own.first + STATIONS - 1), per_metre = leaves / on_skin;

    vf nearest = vf_gather(job->stations, own.first + vi_truncate(along * (STATIONS - 1)));
    vf3 gap = vf3_sub(root, table_at(job->line, &own, nearest));
    vf outermost = vf_select(vf_above(vf3_dot(gap, table_at(job->across, &own, nearest)), 0),
                             vf_all(0.25f), vf_all(0.75f));
    vf wanted = vf_min(nearest + SLANT * vf3_length(gap) * per_metre, leaves) / own.per_turn;
    vf turns = vf_from(vi_floor(3 * (wanted - outermost)) + 1) / 3 + outermost;
    own.ply = outermost - turns;
    vf joins = vf_at_most(turns * own.per_turn, STATIONS - 1);
    vf3 end = in_plait(job, &own, joins);
    vf lead = vf_at_least(vf3_length(vf3_sub(end, root)) * per_metre, 1e-6f);
    vf total = lead + vf_min(tsl_row(tile->in[LENGTH], 0) * per_metre, STATIONS - 1 - joins);
    // Hair that has far to go sets out upward, and so passes above the ear.
    vf span = vf3_length(vf3_sub(end, root));
    vf3 bow = vf3_scale(
        vf3_reject(vf3_all(v3(0, 1, 0)), vquat_z(tsl_tile_frames(tile, tile->hair->base))),
        2.2f * span * vf_smoothstep(span / job->radius - 0.4f));
    vf tie = vf_all(0), last = vf_at_least(vf_from(tile->last), 1);
    for (size_t k = 1; k < tile->rows; k++) {
        vf gone = total * vf_at_most((float)k / last, 1), station = joins + gone - lead;
        vi leading = vf_less(gone, lead);
        vf3 point = in_plait(job, &own, vf_max(station, joins));
        if (vi_bits(leading))
            point = vf3_select(leading,
                               lead_in(job, root, end, bow, vf_at_most(gone / lead, 1),
                                       tsl_row(tile->in[VOLUME], 0), leading),
                               point);
        tie +=
            vf_keep(leading | vf_less(station, leaves), vf3_length(vf3_sub(point, tile->p[k - 1])));
        tile->p[k] = point;
    }
    for (int lane = 0; lane < LANES; lane++)
        job->ties[tile->strand[lane]] = tie[lane],
        job->plaits[tile->strand[lane]] = (uint32_t)path[lane] + 1;
}

tsl_status tsl_feed_in(tsl_context *context, const tsl_strands *hair,
                       const tsl_feed_in_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *paths = options->along;
    if (!paths->count || paths->count > MOST_PATHS ||
        !tsl_attribute_data(paths, "skin_normal", TSL_PER_POINT, 3))
        return tsl_fail(context, TSL_INVALID, "'along' must be 1 to %d curves from scalp:curves",
                        MOST_PATHS);
    TSL_TRY(tsl_distance_prepare(context, options->body));
    tsl_strands *laid = tsl_strands_edit(scope, hair);
    feeding job = {options,
                   {tsl_body_space_of(options->body, hair),
                    maxf(options->tail, 1e-6f) / (TSL_TAIL_STEPS - 1), 2 * options->radius,
                    0.55f * options->radius, options->radius},
                   d3_between(paths->origin, hair->origin)};
    job.radius = tsl_cranium_of(hair).radius;
    size_t size = paths->count * STATIONS;
    job.line = TSL_NEW(scope, tsl_vec3, 3 * size + 1);
    job.stations = TSL_NEW(scope, float, size + 2 * paths->count);
    job.ties = tsl_attribute_add(scope, laid, "tie", TSL_PER_STRAND, TSL_LENGTH, 1);
    job.plaits = tsl_attribute_add(scope, laid, "region", TSL_PER_STRAND, TSL_INDEX, 1);
    TSL_TRY(context->status);
    job.across = job.line + size, job.upward = job.across + size;
    job.per_turn = job.stations + size, job.skin_length = job.per_turn + paths->count;
    TSL_TRY(tsl_parallel(context, paths->count, 4, lay_spines, &job));
    laid->parting = (tsl_parting){0};
    tsl_tile_pass pass = {TSL_PICK(tsl_feed_in_tile),
                          &job,
                          {{"length", options->length}, {"volume", options->volume}},
                          .ignores_arc = true};
    tsl_tile_run(context, hair, &pass, laid->positions);
    return TSL_PUBLISH(context, out, laid);
}
