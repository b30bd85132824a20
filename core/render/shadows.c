// The lights, and a deep shadow map for each. Samples along the strands are sorted by depth and
// added to their texels in that order, noting the depth at which each level of coverage is passed.
#include "render/shadows.h"

#include "geometry/measure.h"

enum { SLABS = 4096, PAGE = 128, WEIGHT_BITS = 10 };

static const float MOST_WEIGHT = 4; // layers that one sample can add

static const tsl_lamp LAMPS[TSL_MAIN_LAMPS] = {
    {-34, 32, {3.0f, 2.9f, 2.75f}, 1.1f, 24e6f, 1},
    {145, 28, {2.6f, 2.7f, 2.9f}, 1.8f, 8e6f, 1},
    {55, 8, {0.62f, 0.66f, 0.74f}, 3, 2e6f, 1},
};
static const tsl_lamp DOME = {0, 0, {0.2f, 0.205f, 0.22f}, 5, 1e6f, 0.4f};

tsl_lamp tsl_studio_lamp(size_t index) {
    if (index < TSL_MAIN_LAMPS) return LAMPS[index];
    tsl_lamp own = DOME; // a spiral from the zenith to a little under the horizon
    float dome = (float)(index - TSL_MAIN_LAMPS),
          height = 1 - 1.5f * (dome + 0.5f) / TSL_DOME_LAMPS;
    own.azimuth = 137.5f * dome;
    own.elevation = (float)(tsl_atan2(height, sqrtf(1 - height * height)) * 180 / TSL_PI);
    return own;
}

// A draft's texels are this much wider, and its samples this much fewer.
static const float DRAFT_TEXEL = 1.6f, DRAFT_SAMPLES = 0.1f;

typedef struct lighting {
    const tsl_scene *scene;
    struct source {
        tsl_shadow_map *map;
        float samples;
    } sources[LIGHT_BANKS * LANES];
} lighting;

// Each slab's samples are a chain of pages, whose last entries say where the next page starts.
typedef struct sampling {
    const tsl_shadow_map *map;
    float share;          // of the strands that are used
    float near, per_slab; // depths
    uint32_t *next;       // for each slab
    tsl_scope *scope;
    tsl_list samples; // texel and weight
} sampling;

// Turns to a new page. On failure the old one is written over.
static void turn_page(sampling *job, uint32_t *next) {
    uint32_t start = (uint32_t)job->samples.count;
    if (start > UINT32_MAX - PAGE)
        tsl_fail(job->scope->context, TSL_MEMORY, "too much hair to shadow");
    if (!tsl_list_add(job->scope, &job->samples, PAGE, sizeof start)) start = *next + 1 - PAGE;
    *next = ((uint32_t *)job->samples.items)[*next] = start;
}

TSL_INLINE void sample_strand(sampling *job, const tsl_fibres *fibres, size_t strand) {
    const tsl_shadow_map own = *job->map, *map = &own; // a copy that no store can alias
    const tsl_strands *hair = fibres->hair;
    size_t first = hair->offsets[strand];
    tsl_vec3 from = tsl_shadow_lookup(map, v3_add(hair->positions[first], fibres->shift));
    float ahead = tsl_random(12, hair->ids[strand]); // texels to the next sample
    float per_metre = (1 << WEIGHT_BITS) / (MOST_WEIGHT * map->texel * job->share);
    for (size_t k = first + 1; k < hair->offsets[strand + 1]; k++) {
        tsl_vec3 to = tsl_shadow_lookup(map, v3_add(hair->positions[k], fibres->shift));
        tsl_vec3 step = v3_sub(to, from);
        float length = minf(sqrtf(step.x * step.x + step.y * step.y), 1e4f),
              per_texel = 1 / maxf(length, 1e-9f);
        float width = 0.5f * (*tsl_read(fibres->widths, strand, k - 1) +
                              *tsl_read(fibres->widths, strand, k));
        int32_t weight = (int32_t)clampf(width * per_metre + ahead, 0, (1 << WEIGHT_BITS) - 1);
        for (; ahead < length; ahead += LANES) {
            vf t = (ahead + vf_from(VI_LANE)) * per_texel, x = from.x + step.x * t,
               y = from.y + step.y * t;
            vi wanted = vf_below(t, 1) & vf_above(x, 0) & vf_above(y, 0) &
                        vf_below(x, (float)map->width) & vf_below(y, (float)map->height);
            vi slab = vi_truncate(
                vf_clamp((from.z + step.z * t - job->near) * job->per_slab, 0, SLABS - 1));
            vu sample = (vu)((vi_truncate(vf_keep(wanted, y)) * map->width +
                              vi_truncate(vf_keep(wanted, x))))
                            << WEIGHT_BITS |
                        (uint32_t)weight;
            for (unsigned bits = vi_bits(wanted); bits; bits &= bits - 1) {
                int lane = __builtin_ctz(bits);
                uint32_t *next = &job->next[slab[lane]], at = (*next)++;
                ((uint32_t *)job->samples.items)[at] = sample[lane];
                if (at % PAGE == PAGE - 2) turn_page(job, next);
            }
        }
        ahead -= length;
        ahead -= (float)(int)ahead;
        from = to;
    }
}

TSL_INLINE void add_sample(vf *texel, float weight, float depth) {
    float before = (*texel)[7], after = before + weight;
    if (before >= TSL_SHADOW_LEVELS[6]) return;
    // Every level that was not yet reached moves down to here.
    *texel = vf_select(vf_less(TSL_SHADOW_LEVELS, vf_all(before)), *texel, vf_all(depth));
    (*texel)[7] = after;
}

TSL_INLINE void add_slab(const sampling *job, uint32_t slab) {
    const uint32_t *samples = job->samples.items, end = job->next[slab];
    vf *deep = job->map->deep;
    float depth = job->near + ((float)slab + 0.5f) / job->per_slab;
    for (uint32_t at = slab * PAGE;; at = samples[at]) {
        bool last = at / PAGE == end / PAGE;
        uint32_t stop = last ? end : at + PAGE - 1;
        for (uint32_t i = 0; !last && i < PAGE; i += 16)
            __builtin_prefetch(samples + samples[stop] + i);
        for (; at < stop; at++)
            add_sample(&deep[samples[at] >> WEIGHT_BITS],
                       (float)(samples[at] & ((1 << WEIGHT_BITS) - 1)) *
                           (MOST_WEIGHT / (1 << WEIGHT_BITS)),
                       depth);
        if (last) return;
    }
}

// Stretches the level that was being filled, so that the total is reached at the last sample.
TSL_INLINE void finish_texel(vf *texel) {
    const vf levels = TSL_SHADOW_LEVELS;
    float total = (*texel)[7];
    if (total == 0) return;
    int next = __builtin_popcount(vi_bits(vf_below(levels, total)));
    if (next > 6) return;
    float from = (*texel)[next - 1];
    float to = from + ((*texel)[next] - from) * (levels[next] - levels[next - 1]) /
                          maxf(total - levels[next - 1], 1e-3f);
    *texel = vf_select(vi_less(VI_LANE, vi_all(next)), *texel, vf_all(to));
    (*texel)[7] = total;
}

TSL_INLINE void cast_solids(const tsl_scene *scene, const tsl_shadow_map *map, tsl_vec3 *corners) {
    for (int i = 0; i < map->width * map->height; i++) map->solid[i] = 1e9f;
    for (const tsl_solid *solid = scene->solids; solid < scene->solids + scene->solid_count;
         solid++) {
        const tsl_topology *topology = solid->mesh->topology;
        for (size_t i = 0; i < topology->vertex_count; i++)
            corners[i] = tsl_shadow_lookup(map, v3_add(solid->mesh->positions[i], solid->shift));
        for (size_t i = 0; i < topology->triangle_count; i++) {
            const uint32_t *vertex = topology->triangles[i].vertex;
            tsl_scan scan = tsl_scan_of(corners[vertex[0]], corners[vertex[1]], corners[vertex[2]],
                                        0, 0, map->width, map->height);
            for (int x = scan.left; x < scan.right; x += LANES)
                for (int y = scan.top; y < scan.bottom; y++) {
                    float *row = map->solid + (ptrdiff_t)y * map->width + x;
                    vf z, old = vf_load(row);
                    vi inside = tsl_scan_row(&scan, x, y, &z);
                    vf_store(row, vf_select(inside, vf_min(z, old), old));
                }
        }
    }
}

TSL_KERNEL_TASK(tsl_shadow_maps) {
    TSL_SCOPE(scope, context);
    const lighting *all = user;
    const tsl_scene *scene = all->scene;
    const tsl_shadow_map *map = all->sources[begin].map;
    size_t vertices = 0, texels = (size_t)map->width * (size_t)map->height;
    for (size_t i = 0; i < scene->solid_count; i++)
        vertices = TSL_MAX(vertices, scene->solids[i].mesh->topology->vertex_count);
    tsl_vec3 *corners = TSL_NEW(scope, tsl_vec3, vertices);
    float reach = v3_length(box_size(scene->lit)) / 2;
    sampling job = {
        map,
        (float)TSL_MIN(all->sources[begin].samples * map->texel / (0.8 * scene->hair_length + 1e-9),
                       1),
        tsl_shadow_lookup(map, box_centre(scene->lit)).z - reach,
        SLABS / (2 * reach),
        TSL_NEW(scope, uint32_t, SLABS),
        scope};
    // Room for all that are expected, so that the list seldom moves.
    double expected = job.share * scene->hair_length / map->texel;
    tsl_list_add(scope, &job.samples, (size_t)SLABS * PAGE + (size_t)expected, sizeof(uint32_t));
    if (context->status) return;
    job.samples.count = (size_t)SLABS * PAGE;
    for (uint32_t slab = 0; slab < SLABS; slab++) job.next[slab] = slab * PAGE;
    cast_solids(scene, map, corners);
    memset(map->deep, 0, texels * sizeof(vf));
    for (const tsl_fibres *fibres = scene->fibres; fibres < scene->fibres + scene->fibre_count;
         fibres++)
        for (size_t i = 0; i < fibres->hair->count && (i % 1024 || !tsl_check(context)); i++)
            if (tsl_in_share(fibres->hair, i, job.share, true)) sample_strand(&job, fibres, i);
    for (uint32_t slab = 0; slab < SLABS && !context->status; slab++) add_slab(&job, slab);
    for (size_t i = 0; i < texels; i++) finish_texel(&map->deep[i]);
}

static void aim_map(tsl_scope *scope, const tsl_scene *scene, tsl_shadow_map *map, tsl_vec3 toward,
                    float texel) {
    tsl_vec3 z = v3_scale(toward, -1), x = v3_unit(v3_cross(z, v3(0, 1, 0)), v3(1, 0, 0)),
             y = v3_cross(z, x);
    tsl_vec3 size = box_size(scene->lit), centre = box_centre(scene->lit);
    float across = fabsf(x.x * size.x) + fabsf(x.y * size.y) + fabsf(x.z * size.z);
    float down = fabsf(y.x * size.x) + fabsf(y.y * size.y) + fabsf(y.z * size.z);
    texel = maxf(texel, maxf(across, down) / 1400);
    *map = (tsl_shadow_map){v3_scale(x, 1 / texel),
                            v3_scale(y, 1 / texel),
                            z,
                            v3((v3_dot(centre, x) - across / 2) / texel - 1,
                               (v3_dot(centre, y) - down / 2) / texel - 1, 0),
                            texel,
                            (int)(across / texel) + 3,
                            (int)(down / texel) + 3};
    map->solid = TSL_NEW(scope, float, (size_t)map->width *(size_t)map->height + LANES);
    map->deep = TSL_NEW(scope, vf, (size_t)map->width * (size_t)map->height + 1);
    if (map->deep) map->deep[map->width * map->height] = vf_all(0);
}

tsl_status tsl_light_scene(tsl_scope *scope, tsl_scene *scene) {
    for (size_t i = 0; i < scene->fibre_count; i++) {
        tsl_strand_stats stats;
        TSL_TRY(tsl_strands_measure(scope->context, scene->fibres[i].hair, &stats));
        scene->hair_length += stats.total;
    }
    // The look holds from a thumbnail to a poster, so texels follow the view, not the pixel count.
    float pixel = v3_length(scene->eye) * (float)scene->height / (scene->focal * 720);
    bool draft = scene->options->draft;
    lighting job = {scene};
    size_t count = TSL_MAIN_LAMPS + TSL_DOME_LAMPS;
    for (size_t i = 0; i < count; i++) {
        size_t dome = i - TSL_COUNT(LAMPS);
        tsl_lamp own = tsl_studio_lamp(i);
        tsl_vec3 way = quat_z(tsl_quat_from_degrees((tsl_dvec3){-own.elevation, own.azimuth, 0}));
        tsl_vec3 toward = v3_madd(v3_madd(v3_scale(scene->right, way.x), scene->up, way.y),
                                  scene->forward, -way.z);
        tsl_lights *bank = &scene->lights[i < TSL_COUNT(LAMPS) ? 0 : 1 + dome / LANES];
        bank->gloss = own.gloss;
        vf3_set(&bank->toward, bank->count, toward);
        vf3_set(&bank->power, bank->count, own.power);
        job.sources[i] =
            (struct source){&bank->maps[bank->count++], own.samples * (draft ? DRAFT_SAMPLES : 1)};
        aim_map(scope, scene, job.sources[i].map, toward,
                own.texel * pixel * (draft ? DRAFT_TEXEL : 1));
        const tsl_shadow_map *map = job.sources[i].map;
        int lane = bank->count - 1;
        vf3_set(&bank->x, lane, map->x), vf3_set(&bank->y, lane, map->y);
        vf3_set(&bank->corner, lane, map->corner);
        vf3_set(&bank->size, lane, v3((float)map->width, (float)map->height, map->texel));
    }
    return tsl_parallel(scope->context, count, 1, TSL_PICK(tsl_shadow_maps), &job);
}
