// The lights, and a deep shadow map for each. Samples along the strands are sorted by depth and
// added to their texels in that order, noting the depth at which each level of coverage is passed.
#include "geometry/strands/stretch.h"
#include "render/scene.h"

enum { MOST_SLABS = 4096, SLABS_IN_TEXEL = 6, PAGE = 64, LOOSE = 512, WEIGHT_BITS = 10 };
enum { SMALL_TRIANGLE = 9 }; // texels in its box

static const float MOST_WEIGHT = 4; // layers that one sample can add

static const tsl_lamp LAMPS[TSL_MAIN_LAMPS] = {
    {-34, 32, {3.0f, 2.9f, 2.75f}, 1.1f, 24e6f},
    {145, 28, {2.6f, 2.7f, 2.9f}, 1.8f, 8e6f},
    {55, 8, {0.62f, 0.66f, 0.74f}, 3, 2e6f},
};
static const tsl_lamp DOME = {0, 0, {0.2f, 0.205f, 0.22f}, 5, 1e6f};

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
    float samples[LIGHTS];
} lighting;

// Each slab's samples are a chain of pages, whose last entries say where the next page starts.
typedef struct sampling {
    const tsl_light *light;
    float share;          // of the strands that are used
    float near, per_slab; // depths
    uint32_t slabs, *next;
    tsl_scope *scope;
    tsl_list samples; // texel and weight
    // Those that have yet to be filed in their slabs.
    uint32_t loose[LOOSE + LANES], loose_slabs[LOOSE + LANES];
    size_t loose_count;
} sampling;

// Turns to a new page. On failure the old one is written over.
static void turn_page(sampling *job, uint32_t *next) {
    uint32_t start = (uint32_t)job->samples.count;
    if (start > UINT32_MAX - PAGE)
        tsl_fail(job->scope->context, TSL_MEMORY, "too much hair to shadow");
    if (!tsl_list_add(job->scope, &job->samples, PAGE, sizeof start)) start = *next + 1 - PAGE;
    *next = ((uint32_t *)job->samples.items)[*next] = start;
}

static void file_samples(sampling *job) {
    uint32_t *samples = job->samples.items, *ends = job->next;
    for (size_t i = 0, count = job->loose_count; i < count; i++) {
        uint32_t *next = &ends[job->loose_slabs[i]], at = (*next)++;
        samples[at] = job->loose[i];
        if (at % PAGE == PAGE - 2) turn_page(job, next), samples = job->samples.items;
    }
    job->loose_count = 0;
}

// Takes a sample for each texel along up to eight strands, one to a lane.
TSL_INLINE void sample_strands(sampling *job, const tsl_fibres *fibres, const uint32_t *strands,
                               size_t count) {
    const tsl_light light = *job->light; // a copy that no store can alias
    const tsl_strands *hair = fibres->hair;
    vi strand = (vi)vf_gather((const float *)strands, tsl_lanes_from(0, count));
    vi point = (vi)vf_gather((const float *)hair->offsets, strand),
       tip = (vi)vf_gather((const float *)hair->offsets + 1, strand) - 1;
    tip = vi_select(vi_less(VI_LANE, vi_all((int32_t)count)), tip, point);
    vf ahead = vf_random(12, (vu)vf_gather((const float *)hair->ids, strand)); // texels to the next
    float per_metre = (1 << WEIGHT_BITS) / (2 * MOST_WEIGHT * light.texel * job->share);
    vi widths = strand * (int32_t)fibres->widths.per_strand;
    vf3 shift = vf3_all(fibres->shift);
    vf3 from = tsl_shadow_lookup(&light, vf3_add(tsl_vectors_at(hair->positions, point), shift));
    vf before = vf_gather(fibres->widths.data, widths + point * (int32_t)fibres->widths.per_point);
    for (vi on; vi_bits(on = vi_less(point, tip));) {
        point -= on;
        vf3 to = tsl_shadow_lookup(&light, vf3_add(tsl_vectors_at(hair->positions, point), shift));
        vf3 step = vf3_sub(to, from);
        vf length = vf_at_most(vf_sqrt(step.x * step.x + step.y * step.y), 1e4f),
           per_texel = 1 / vf_at_least(length, 1e-9f),
           width =
               fibres->widths.per_point ? vf_gather(fibres->widths.data, widths + point) : before;
        vi weight =
            vi_truncate(vf_clamp((before + width) * per_metre + ahead, 0, (1 << WEIGHT_BITS) - 1));
        for (vi more; vi_bits(more = vf_less(ahead, length)); ahead += vf_keep(more, vf_all(1))) {
            vf3 at = vf3_madd(from, step, ahead * per_texel);
            vi wanted = more & vf_above(at.x, 0) & vf_above(at.y, 0) &
                        vf_below(at.x, (float)light.width) & vf_below(at.y, (float)light.height);
            vi slab =
                vi_truncate(vf_clamp((at.z - job->near) * job->per_slab, 0, (float)job->slabs - 1));
            vu texel = (vu)(vi_truncate(vf_keep(wanted, at.y)) * light.width +
                            vi_truncate(vf_keep(wanted, at.x)));
            size_t added, end = job->loose_count;
            vi packing = vi_packing(vi_bits(wanted), &added);
            vf_store((float *)job->loose + end,
                     vf_shuffle((vf)(texel << WEIGHT_BITS | (vu)weight), packing));
            vf_store((float *)job->loose_slabs + end, vf_shuffle((vf)slab, packing));
            if ((job->loose_count = end + added) >= LOOSE) file_samples(job);
        }
        ahead -= length, from = to, before = width;
    }
}

TSL_INLINE void sample_hair(sampling *job, const tsl_fibres *fibres) {
    const tsl_strands *hair = fibres->hair;
    uint32_t strands[LANES];
    size_t count = 0;
    for (size_t i = hair->count; i-- && (i % 1024 || !tsl_check(job->scope->context));) {
        bool used = tsl_in_share(hair, i, job->share, true);
        if (!used && hair->ranked) break;
        strands[count] = (uint32_t)i;
        if ((count += used) == LANES) sample_strands(job, fibres, strands, count), count = 0;
    }
    if (count) sample_strands(job, fibres, strands, count);
    file_samples(job);
}

// Every level that was not yet reached moves down to the sample.
TSL_INLINE void add_sample(tsl_deep_texel *texel, float weight, float depth) {
    vf before = vf_all(texel->total), old = vf_load(texel->depths);
    vf depths = vf_select(vf_less((vf){TSL_SHADOW_LEVELS}, before), old, vf_all(depth));
    vf_store(texel->depths, vf_select(VI_LANE == 7, before + weight, depths));
}

TSL_INLINE void add_slab(const sampling *job, uint32_t slab) {
    const uint32_t *samples = job->samples.items, end = job->next[slab];
    tsl_deep_texel *deep = job->light->deep;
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
TSL_INLINE void finish_texel(tsl_deep_texel *texel) {
    const vf levels = {TSL_SHADOW_LEVELS, INFINITY};
    float total = texel->total;
    if (total == 0 || total > levels[6]) return;
    int next = __builtin_popcount(vi_bits(vf_below(levels, total)));
    float from = texel->depths[next - 1];
    float to = from + (texel->depths[next] - from) * (levels[next] - levels[next - 1]) /
                          maxf(total - levels[next - 1], 1e-3f);
    vf_store(texel->depths,
             vf_select(vi_less(VI_LANE, vi_all(next)), vf_load(texel->depths), vf_all(to)));
    texel->total = total;
}

TSL_INLINE void cast_triangle(const tsl_light *light, tsl_vec3 a, tsl_vec3 b, tsl_vec3 c) {
    tsl_scan scan = tsl_scan_of(a, b, c, 0, 0, light->width, light->height);
    for (int x = scan.left; x < scan.right; x += LANES)
        for (int y = scan.top; y < scan.bottom; y++) {
            float *row = light->solid + (ptrdiff_t)y * light->width + x;
            vf z, old = vf_load(row);
            vi inside = tsl_scan_row(&scan, x, y, &z);
            vf_store(row, vf_select(inside, vf_min(z, old), old));
        }
}

// Most triangles are about a texel across, and eight of those are scanned at once.
TSL_INLINE void cast_triangles(const tsl_light *light, vf3 a, vf3 b, vf3 c) {
    vf3 low = vf3_min(a, vf3_min(b, c)), high = vf3_max(a, vf3_max(b, c));
    vf left = vf_from(vi_truncate(vf_clamp(low.x + 0.499f, 0, (float)light->width))),
       top = vf_from(vi_truncate(vf_clamp(low.y + 0.499f, 0, (float)light->height)));
    vf columns = vf_from(vi_truncate(vf_clamp(high.x + 0.501f, 0, (float)light->width))) - left,
       rows = vf_from(vi_truncate(vf_clamp(high.y + 0.501f, 0, (float)light->height))) - top;
    vi large = vf_above(columns * rows, SMALL_TRIANGLE), on = vf_above(columns * rows, 0) & ~large;
    for (unsigned bits = vi_bits(large); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        cast_triangle(light, vf3_lane(&a, lane), vf3_lane(&b, lane), vf3_lane(&c, lane));
    }
    vf3 ab = vf3_sub(b, a), ac = vf3_sub(c, a);
    vf over_area = 1 / (ab.x * ac.y - ab.y * ac.x);
    for (vf x = {0}, y = {0}; vi_bits(on); on &= vf_less(y, rows)) {
        vf dx = left + x + (0.5f - a.x), dy = top + y + 0.5f - a.y;
        vf u = (dx * ac.y - dy * ac.x) * over_area, v = (dy * ab.x - dx * ab.y) * over_area;
        vi inside = on & vf_above(u, -1e-4f) & vf_above(v, -1e-4f) & vf_below(u + v, 1 + 1e-4f);
        vi texel = vi_truncate(left + x + (top + y) * (float)light->width) & inside;
        vf z = vf_select(inside, a.z + u * ab.z + v * ac.z, vf_all(INFINITY));
        for (unsigned bits = vi_bits(inside); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            light->solid[texel[lane]] = minf(z[lane], light->solid[texel[lane]]);
        }
        vi within = vf_less(x + 1, columns);
        x = vf_keep(within, x + 1), y += vf_keep(~within, vf_all(1));
    }
}

TSL_INLINE void cast_solid(const tsl_light *light, const tsl_solid *solid, f4 *corners) {
    const tsl_topology *topology = solid->mesh->topology;
    for (size_t i = 0; i < topology->vertex_count; i += LANES) {
        vf3 at = tsl_vectors_at(solid->mesh->positions, tsl_lanes_from(i, topology->vertex_count));
        at = tsl_shadow_lookup(light, vf3_add(at, vf3_all(solid->shift)));
#define CORNER(lane) (float *)(corners + i + (lane))
        vf_store_across((float *[]){TSL_EACH_LANE(CORNER)}, 0, (vf[]){at.x, at.y, at.z, at.z});
#undef CORNER
    }
    for (size_t i = 0; i < topology->triangle_count; i += LANES) {
        vf3 vertex = tsl_quads_at(topology->triangles, sizeof(tsl_triangle) / sizeof(float),
                                  tsl_lanes_from(i, topology->triangle_count))
                         .v;
        cast_triangles(light, tsl_quads_at(corners, 4, (vi)vertex.x).v,
                       tsl_quads_at(corners, 4, (vi)vertex.y).v,
                       tsl_quads_at(corners, 4, (vi)vertex.z).v);
    }
}

TSL_KERNEL_TASK(tsl_shadow_maps) {
    TSL_SCOPE(scope, context);
    const lighting *all = user;
    const tsl_scene *scene = all->scene;
    const tsl_light *light = &scene->lights[begin];
    size_t vertices = 0, texels = (size_t)light->width * (size_t)light->height;
    for (size_t i = 0; i < scene->solid_count; i++)
        vertices = TSL_MAX(vertices, scene->solids[i].mesh->topology->vertex_count);
    f4 *corners = TSL_NEW(scope, f4, vertices + LANES);
    float reach = v3_length(box_size(scene->lit)) / 2;
    uint32_t slabs = (uint32_t)clampf(2 * reach * SLABS_IN_TEXEL / light->texel, 1, MOST_SLABS);
    sampling job = {
        light,
        (float)TSL_MIN(all->samples[begin] * light->texel / (0.8 * scene->hair_length + 1e-9), 1),
        v3_dot(light->z, box_centre(scene->lit)) - reach,
        (float)slabs / (2 * reach),
        slabs,
        TSL_NEW(scope, uint32_t, slabs),
        scope};
    // Room for all that are expected, so that the list seldom moves.
    double expected = job.share * scene->hair_length / light->texel;
    tsl_list_add(scope, &job.samples, (size_t)slabs * PAGE + (size_t)expected, sizeof(uint32_t));
    if (context->status) return;
    job.samples.count = (size_t)slabs * PAGE;
    for (uint32_t slab = 0; slab < slabs; slab++) job.next[slab] = slab * PAGE;
    for (size_t i = 0; i < texels; i += LANES) vf_store(light->solid + i, vf_all(1e9f));
    for (size_t i = 0; i < scene->solid_count; i++) cast_solid(light, &scene->solids[i], corners);
    for (size_t i = 0; i < scene->fibre_count; i++) sample_hair(&job, &scene->fibres[i]);
    memset(light->deep, 0, texels * sizeof *light->deep);
    for (uint32_t slab = 0; slab < slabs && !context->status; slab++) add_slab(&job, slab);
    for (size_t i = 0; i < texels; i++) finish_texel(&light->deep[i]);
}

static tsl_light aim_light(tsl_scope *scope, const tsl_scene *scene, tsl_lamp lamp, float texel) {
    tsl_vec3 way = quat_z(tsl_quat_from_degrees((tsl_dvec3){-lamp.elevation, lamp.azimuth, 0}));
    tsl_vec3 z =
        v3_madd(v3_madd(v3_scale(scene->right, -way.x), scene->up, -way.y), scene->forward, way.z);
    tsl_vec3 x = v3_unit(v3_cross(z, v3(0, 1, 0)), v3(1, 0, 0)), y = v3_cross(z, x);
    tsl_vec3 size = box_size(scene->lit), centre = box_centre(scene->lit);
    float across = fabsf(x.x * size.x) + fabsf(x.y * size.y) + fabsf(x.z * size.z);
    float down = fabsf(y.x * size.x) + fabsf(y.y * size.y) + fabsf(y.z * size.z);
    texel = maxf(texel, maxf(across, down) / 1400);
    tsl_light light = {lamp.power,
                       v3_scale(x, 1 / texel),
                       v3_scale(y, 1 / texel),
                       z,
                       v3((v3_dot(centre, x) - across / 2) / texel - 1,
                          (v3_dot(centre, y) - down / 2) / texel - 1, 0),
                       texel,
                       (int)(across / texel) + 3,
                       (int)(down / texel) + 3};
    size_t texels = (size_t)light.width * (size_t)light.height;
    light.solid = TSL_NEW(scope, float, texels + LANES);
    light.deep = TSL_NEW(scope, tsl_deep_texel, texels);
    return light;
}

static tsl_light_bank bank_of(const tsl_light *lights, int count) {
    tsl_light_bank bank;
    for (int lane = 0; lane < LANES; lane++) {
        const tsl_light *own = bank.lights[lane] = &lights[TSL_MIN(lane, count - 1)];
        vf3_set(&bank.toward, lane, v3_scale(own->z, -1));
        vf3_set(&bank.power, lane, v3_scale(own->power, lane < count ? 1 : 0));
        vf3_set(&bank.x, lane, own->x), vf3_set(&bank.y, lane, own->y);
        vf3_set(&bank.corner, lane, own->corner);
        vf3_set(&bank.size, lane, v3((float)own->width, (float)own->height, own->texel));
    }
    return bank;
}

tsl_status tsl_light_scene(tsl_scope *scope, tsl_scene *scene) {
    // This only sets how many strands cast shadows, so a sample of them will do.
    for (size_t i = 0; i < scene->fibre_count; i++) {
        const tsl_strands *hair = scene->fibres[i].hair;
        for (size_t k = 0, step = hair->count / 2048 + 1; k < hair->count; k += step)
            scene->hair_length += (double)step * tsl_strand_length(hair, k);
    }
    // The look holds from a thumbnail to a poster, so texels follow the view, not the pixel count.
    float pixel = v3_length(scene->eye) * (float)scene->height / (scene->focal * 720);
    bool draft = scene->options->draft;
    lighting job = {scene};
    for (size_t i = 0; i < LIGHTS; i++) {
        tsl_lamp own = tsl_studio_lamp(i);
        job.samples[i] = own.samples * (draft ? DRAFT_SAMPLES : 1);
        scene->lights[i] =
            aim_light(scope, scene, own, own.texel * pixel * (draft ? DRAFT_TEXEL : 1));
    }
    const tsl_light *dome = scene->lights + TSL_MAIN_LAMPS;
    scene->lamps = (tsl_shading){scene->lights, TSL_MAIN_LAMPS, scene->eye, draft ? 2 : 3};
    scene->dome = (tsl_shading){dome, TSL_DOME_LAMPS, scene->eye, 1};
    scene->banks[0] = bank_of(scene->lights, TSL_MAIN_LAMPS);
    for (size_t bank = 1; bank < LIGHT_BANKS; bank++)
        scene->banks[bank] = bank_of(dome + (bank - 1) * LANES, LANES);
    return tsl_parallel(scope->context, LIGHTS, 1, TSL_PICK(tsl_shadow_maps), &job);
}
