// Seen from the middle of the head, a hat leaves some room above the skin in each direction. Hair
// is pressed into that room along those directions. Past the hat's rim the room widens ever
// faster, so hair flares out from under it, and what hangs further down is not moved.
#include "base/threads.h"
#include "geometry/mesh/scalp.h"
#include "geometry/mesh/surface.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

enum { COLUMNS = 192, ROWS = 97, CELLS = COLUMNS * ROWS };

// In cranium radii: the room where there is no hat, and what a lining one radius out gains for each
// radian past the rim. That goes as the cube of the distance, so it is open after some 30 degrees.
static const float OPEN = 1000, FLARE = 0.7f;

typedef struct tucking {
    const tsl_tuck_options *options;
    tsl_body_space hat, body;
    tsl_cranium cranium;
    float *skin, *lining; // distances from the centre, by azimuth and elevation
} tucking;

static float cast(const tsl_body_space *space, tsl_vec3 from, tsl_vec3 way, float reach) {
    tsl_quat back = quat_inverse(space->mesh->pose.rotation);
    tsl_hit hit = tsl_mesh_cast(space->mesh, quat_rotate(back, v3_add(from, space->shift)),
                                quat_rotate(back, way), reach);
    return hit.triangle == TSL_NONE ? reach : hit.distance;
}

static void survey(tsl_context *context, void *user, size_t begin, size_t end) {
    const tucking *job = user;
    float radius = job->cranium.radius;
    for (size_t at = begin; at < end; at++) {
        size_t row = at / COLUMNS;
        double round = 2 * TSL_PI * ((double)(at % COLUMNS) / COLUMNS - 0.5),
               up = TSL_PI * ((double)row / (ROWS - 1) - 0.5);
        tsl_vec3 way = v3((float)(tsl_cos(up) * tsl_sin(round)), (float)tsl_sin(up),
                          (float)(tsl_cos(up) * tsl_cos(round)));
        job->lining[at] = cast(&job->hat, job->cranium.centre, way, OPEN * radius);
        float outside = 1.6f * radius;
        job->skin[at] = outside - cast(&job->body, v3_madd(job->cranium.centre, way, outside),
                                       v3_scale(way, -1), outside);
    }
}

// Lowers each cell to within the flare of its neighbours, sweeping one way and then back.
static void flare(const tucking *job) {
    float rise = FLARE * TSL_PIF / (ROWS - 1) / (job->cranium.radius * job->cranium.radius);
    for (int pass = 0; pass < 4; pass++)
        for (int i = 0; i < CELLS; i++) {
            int way = pass % 2 ? -1 : 1, at = pass % 2 ? CELLS - 1 - i : i, row = at / COLUMNS;
            float beside = job->lining[row * COLUMNS + (at + COLUMNS - way) % COLUMNS];
            float above =
                row - way >= 0 && row - way < ROWS ? job->lining[at - way * COLUMNS] : beside;
            float least = minf(beside, above);
            job->lining[at] = minf(job->lining[at], least + rise * least * least * least);
        }
}

TSL_INLINE vf look_up(const float *table, vf column, vf row) {
    vi x = vi_truncate(vf_clamp(column, 0, COLUMNS - 1)),
       y = vi_truncate(vf_clamp(row, 0, ROWS - 2));
    vi at = y * COLUMNS + x, step = vi_select(vi_less(x, vi_all(COLUMNS - 1)), vi_all(1), -x);
    vf across = column - vf_from(x);
    return vf_lerp(
        vf_lerp(vf_gather(table, at), vf_gather(table, at + step), across),
        vf_lerp(vf_gather(table, at + COLUMNS), vf_gather(table, at + COLUMNS + step), across),
        row - vf_from(y));
}

TSL_KERNEL(tsl_tuck_tile, tsl_tile *tile, const void *user) {
    const tucking *job = user;
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 out = vf3_sub(tile->p[k], vf3_all(job->cranium.centre));
        vf reach = vf_at_least(vf3_length(out), 1e-9f);
        vf column = (vf_atan2(out.x, out.z) / (2 * TSL_PIF) + 0.5f) * COLUMNS;
        vf row =
            (vf_atan2(out.y, vf_sqrt(out.x * out.x + out.z * out.z)) / TSL_PIF + 0.5f) * (ROWS - 1);
        vf skin = look_up(job->skin, column, row);
        vf room = vf_at_least(look_up(job->lining, column, row) - tsl_row(tile->in[0], k) - skin,
                              0.01f * job->cranium.radius);
        // The lower half of the room is left as it is, and all that was above fills the upper half.
        vf share = (reach - skin) / room, pressed = 1 - 0.25f / vf_at_least(share, 0.5f);
        tile->p[k] =
            vf3_select(vf_above(share, 0.5f),
                       vf3_madd(tile->p[k], out, (pressed - share) * room / reach), tile->p[k]);
    }
}

tsl_status tsl_tuck(tsl_context *context, const tsl_strands *hair, const tsl_tuck_options *options,
                    tsl_strands **out) {
    TSL_SCOPE(scope, context);
    TSL_TRY(tsl_mesh_index(context, options->under));
    TSL_TRY(tsl_mesh_index(context, options->body));
    tucking job = {options, tsl_body_space_of(options->under, hair),
                   tsl_body_space_of(options->body, hair), tsl_cranium_of(hair)};
    job.skin = TSL_NEW(scope, float, CELLS), job.lining = TSL_NEW(scope, float, CELLS);
    TSL_TRY(tsl_parallel(context, hair->count ? CELLS : 0, 1024, survey, &job));
    float nearest = INFINITY;
    for (size_t at = 0; hair->count && at < CELLS; at++) nearest = minf(nearest, job.lining[at]);
    if (hair->count && nearest > 3 * job.cranium.radius)
        tsl_warn(context, "the hat is nowhere near the head; check its units and place");
    if (hair->count) flare(&job);
    tsl_tile_pass pass = {TSL_PICK(tsl_tuck_tile),
                          &job,
                          {{"margin", options->margin}},
                          options->mask,
                          .ignores_arc = true};
    return tsl_tile_shape(context, hair, &pass, out);
}
