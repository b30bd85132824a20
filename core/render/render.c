#include "geometry/mesh/surface.h"
#include "render/cards.h"
#include "render/scene.h"

static const float DRAFT_POINTS = 1.2e6f, DRAFT_WIDEST = 0.8f;

typedef struct picture {
    tsl_scene scene;
    tsl_bins solids, cards, fibres;
    tsl_image *image;
} picture;

// Rolls off highlights, and encodes as sRGB.
TSL_INLINE vf to_display(vf linear) {
    vf value = vf_at_least(1 - vf_exp(-TSL_EXPOSURE * linear), 1e-9f);
    return vf_select(vf_below(value, 0.0031308f), 12.92f * value,
                     1.055f * vf_exp(vf_log(value) * (1 / 2.4f)) - 0.055f);
}

TSL_INLINE void develop(const picture *job, const tsl_canvas *canvas, bool drawn) {
    const tsl_render_options *options = job->scene.options;
    int left = canvas->x / SUPERSAMPLE, top = canvas->y / SUPERSAMPLE,
        channels = job->image->channels;
    for (int y = top; y < TSL_MIN(top + TILE / SUPERSAMPLE, options->height); y++) {
        tsl_vec3 behind = v3_lerp(options->top, options->bottom, (float)y / (float)options->height);
        for (int x = left; x < TSL_MIN(left + TILE / SUPERSAMPLE, options->width); x++) {
            f4 sum = {0};
            for (int row = 0; drawn && row < SUPERSAMPLE; row++) {
                const f4 *pair = canvas->light + ((y - top) * SUPERSAMPLE + row) * TILE +
                                 (x - left) * SUPERSAMPLE;
                f4 first = (f4){1, 1, 1, 1} - pair[0][3], second = (f4){1, 1, 1, 1} - pair[1][3];
                if (first[0] + second[0] == 0) continue;
                vf covered = vf_join(first, second),
                   shown = to_display(vf_join(pair[0], pair[1]) / vf_at_least(covered, 1e-6f));
                shown[3] = shown[7] = 1;
                sum += vf_low(shown * covered) + vf_high(shown * covered);
            }
            sum /= SUPERSAMPLE * SUPERSAMPLE;
            if (!options->transparent) sum += (f4){behind.x, behind.y, behind.z, 0} * (1 - sum[3]);
            for (int c = 0; c < channels; c++)
                job->image
                    ->pixels[((size_t)y * (size_t)options->width + (size_t)x) * (size_t)channels +
                             (size_t)c] =
                    options->transparent && c < 3 ? sum[c] / maxf(sum[3], 1e-6f) : sum[c];
        }
    }
}

TSL_KERNEL_TASK(tsl_render_tile) {
    TSL_SCOPE(scope, context);
    const picture *job = user;
    const tsl_scene *scene = &job->scene;
    tsl_canvas *canvas = TSL_NEW(scope, tsl_canvas, 1);
    if (!canvas) return;
    canvas->x = (int)begin % scene->columns * TILE, canvas->y = (int)begin / scene->columns * TILE;
    const size_t *offsets[] = {job->solids.offsets, job->cards.offsets, job->fibres.offsets};
    bool drawn = false;
    for (size_t i = 0; i < TSL_COUNT(offsets); i++)
        drawn |= offsets[i][begin] < offsets[i][begin + 1];
    if (!drawn) {
        develop(job, canvas, false);
        return;
    }
    for (int i = 0; i < TILE * TILE; i++)
        canvas->light[i] = (f4){0, 0, 0, 1}, canvas->depth[i] = INFINITY;
    TSL_THIS_PATH(tsl_draw_solids)(scene, job->solids, begin, canvas);
    tsl_card_layer *cards = NULL;
    TSL_THIS_PATH(tsl_draw_cards)(scope, scene, job->cards, begin, canvas, &cards);
    TSL_THIS_PATH(tsl_draw_fibres)(context, scene, job->fibres, begin, canvas);
    if (cards) tsl_blend_cards(cards, canvas);
    if (!scene->options->holdout)
        TSL_THIS_PATH(tsl_shade_solids)(scope, scene, job->solids, begin, canvas);
    develop(job, canvas, true);
}

// A draft leaves out strands beyond its budget, as long as the rest stay thinner than a pixel.
static void thin_out(const tsl_scene *scene, tsl_fibres *fibres) {
    const tsl_strands *hair = fibres->hair;
    float width = 0;
    for (size_t i = 0; i < hair->count; i++)
        width += *tsl_read(fibres->widths, i, hair->offsets[i]) / (float)hair->count;
    float pixels = width * scene->focal / (SUPERSAMPLE * v3_length(scene->eye));
    fibres->share =
        minf(maxf(DRAFT_POINTS / (float)(hair->point_count + 1), pixels / DRAFT_WIDEST), 1);
}

static tsl_status gather(tsl_scope *scope, tsl_scene *scene) {
    const tsl_render_options *options = scene->options;
    while (options->hair && options->hair[scene->fibre_count]) scene->fibre_count++;
    while (options->meshes && options->meshes[scene->solid_count]) scene->solid_count++;
    size_t card_sets = 0;
    while (options->cards && options->cards[card_sets]) card_sets++;
    scene->fibres = TSL_NEW(scope, tsl_fibres, scene->fibre_count + card_sets);
    scene->solids = TSL_NEW(scope, tsl_solid, scene->solid_count);
    size_t points = 0;
    for (size_t i = 0; scene->fibres && i < scene->fibre_count; i++) {
        const tsl_strands *hair = options->hair[i];
        scene->fibres[i] =
            (tsl_fibres){hair,
                         d3_between(options->target, hair->origin),
                         tsl_width_reader(hair),
                         tsl_attribute_reader(hair, "color", 3, &options->hair_color.x),
                         tsl_attribute_data(hair, "clump", TSL_PER_STRAND, 1),
                         1};
        points += hair->point_count;
    }
    if (points > UINT32_MAX)
        return tsl_fail(scope->context, TSL_MEMORY,
                        "a picture holds up to 2^32 points; draw less hair");
    const tsl_finish *finishes = (const tsl_finish *)options->finishes;
    for (size_t i = 0; scene->solids && i < scene->solid_count; i++) {
        const tsl_mesh *mesh = tsl_mesh_unrotated(scope, options->meshes[i]);
        if (!mesh) break;
        scene->solids[i] = (tsl_solid){mesh, tsl_mesh_normals(scope->context, mesh),
                                       d3_between(options->target, mesh->pose.origin), finishes};
        if (finishes) finishes += mesh->topology->labels[TSL_MATERIAL].count + 1;
    }
    return scope->context->status;
}

tsl_status tsl_render(tsl_context *context, const tsl_render_options *options, tsl_image **out) {
    TSL_SCOPE(scope, context);
    picture job = {{options, .eye = d3_between(options->target, options->position),
                    .width = SUPERSAMPLE * options->width, .height = SUPERSAMPLE * options->height},
                   .image = tsl_image_new(scope, options->width, options->height,
                                          options->transparent ? 4 : 3)};
    tsl_scene *scene = &job.scene;
    TSL_TRY(gather(scope, scene));
    if (!(v3_length(scene->eye) > 1e-9f))
        return tsl_fail(context, TSL_INVALID, "the camera is at its own target; move one of them");
    scene->forward = v3_unit(v3_scale(scene->eye, -1), v3(0, 0, -1));
    tsl_vec3 up = v3_unit(options->up, v3(0, 1, 0));
    scene->right = v3_unit(v3_cross(scene->forward, up), v3_perpendicular(scene->forward));
    scene->up = v3_cross(scene->right, scene->forward);
    double half = radiansf(options->fov) / 2;
    scene->focal = (float)(0.5 * scene->height * tsl_cos(half) / tsl_sin(half));
    scene->near = 0.01f * v3_length(scene->eye);
    scene->columns = (scene->width + TILE - 1) / TILE,
    scene->rows = (scene->height + TILE - 1) / TILE;
    scene->lit =
        box_add(box_add(TSL_EMPTY_BOX, d3_between(options->target, options->low)),
                v3_madd(d3_between(options->target, options->high), v3(1, 1, 1), scene->near));
    for (size_t i = 0; options->draft && i < scene->fibre_count; i++)
        thin_out(scene, &scene->fibres[i]);
    size_t stand_ins = tsl_card_shadows(scope, scene);
    scene->fibre_count += stand_ins;
    TSL_TRY(tsl_light_scene(scope, scene));
    scene->fibre_count -= stand_ins;
    job.cards = tsl_bin_cards(scope, scene);
    job.solids = tsl_bin_solids(scope, scene);
    job.fibres = tsl_bin_fibres(scope, scene);
    tsl_parallel(context, (size_t)scene->columns * (size_t)scene->rows, 1,
                 TSL_PICK(tsl_render_tile), &job);
    return TSL_PUBLISH(context, out, job.image);
}
