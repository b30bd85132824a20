#include "render/shading.h"

#include "render/fibre_light.h"

// Points at each lane's record. Spare lanes repeat the last.
TSL_INLINE void records_at(void *records, size_t size, size_t first, size_t count,
                           float *each[LANES]) {
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++)
        each[lane] = (void *)((char *)records + size * TSL_MIN(first + lane, count - 1));
}

// Whether the map goes on for `reach` texels round each place.
TSL_INLINE vi covers(const tsl_light *light, vf3 at, float reach) {
    return vf_above(at.x, reach) & vf_above(at.y, reach) &
           vf_below(at.x, (float)light->width - reach) &
           vf_below(at.y, (float)light->height - reach);
}

TSL_INLINE vf3 add_light(vf3 sum, const tsl_light *light, vf3 share) {
    return vf3_add(
        sum, (vf3){share.x * light->power.x, share.y * light->power.y, share.z * light->power.z});
}

// A strand reads one texel of each map, displaced at random. Many strands average out the noise.
TSL_KERNEL(tsl_strand_light, const tsl_shading *job, tsl_strand_sample *samples, size_t count) {
    for (size_t first = 0; first < count; first += LANES) {
        float *each[LANES];
        records_at(samples, sizeof *samples, first, count, each);
        vf in[12];
        for (size_t at = 0; at < 12; at += 4) vf_load_across((const float **)each, at, in + at);
        vf3 point = {in[0], in[1], in[2]}, up = vf3_all(v3(0, 1, 0)), sum = vf3_zero();
        vu id = (vu)in[3];
        vf glint = vf_random(24, id), jitter_x = vf_random(25, id) - 0.5f,
           jitter_y = vf_random(26, id) - 0.5f;
        for (int channel = 8; channel < 11; channel++)
            in[channel] = vf_sqrt(vf_clamp(in[channel], 0, 1));
        tsl_fibre fibre =
            tsl_fibre_of((vf3){in[8], in[9], in[10]}, vf3_unit((vf3){-in[4], -in[5], -in[6]}, up),
                         vf3_unit(vf3_sub(vf3_all(job->eye), point), up),
                         TSL_STRAND_TILT * (vf_random(21, id) + vf_random(22, id) - 1) + in[7],
                         TSL_GLINT(glint), 0);
        for (const tsl_light *light = job->lights; light < job->lights + job->light_count;
             light++) {
            vf3 at = tsl_shadow_lookup(light, point);
            at.x += jitter_x, at.y += jitter_y;
            vi covered = covers(light, at, 0);
            vi texel = vi_truncate(vf_keep(covered, at.y)) * light->width +
                       vi_truncate(vf_keep(covered, at.x));
            vf open = tsl_strand_open(vf_gather(light->solid, texel), at.z, vf_all(light->texel));
            tsl_shade shade = {.open = vf_select(covered, open, vf_all(1))};
            if (!vi_bits(vf_above(shade.open, 0))) continue;
            shade.layers = vf_keep(
                covered, tsl_layers_in(light, texel, at.z - TSL_STRAND_BIAS * light->texel));
            sum = add_light(sum, light,
                            tsl_light_fibre(&fibre, vf3_all(v3_scale(light->z, -1)), shade));
        }
        vf_store_across(each, 12, (vf[]){sum.x, sum.y, sum.z, vf_all(0)});
    }
}

typedef struct exposure {
    vf open;   // the share of the light that meshes let by
    vf clear;  // that hair lets by too
    vf layers; // of hair, where it is open
} exposure;

// Averages the texels round a point, `reach` each way, following the slope of the surface.
TSL_INLINE exposure filtered(const tsl_light *light, vf3 point, vf3 normal, vi wanted, int reach) {
    vf3 at = tsl_shadow_lookup(light, vf3_madd(point, normal, vf_all(0.7f * light->texel)));
    vf facing = light->texel * light->texel / vf_at_most(vf3_dot(normal, vf3_all(light->z)), -0.3f);
    vf slope_x = -vf3_dot(normal, vf3_all(light->x)) * facing,
       slope_y = -vf3_dot(normal, vf3_all(light->y)) * facing;
    wanted &= covers(light, at, (float)reach);
    if (!vi_bits(wanted)) return (exposure){vf_all(1), vf_all(1)};
    vi left = (vi_truncate(vf_keep(wanted, at.x) + 0.5f) - reach) & wanted,
       top = (vi_truncate(vf_keep(wanted, at.y) + 0.5f) - reach) & wanted;
    exposure sum = {{0}};
    for (int row = 0; row < 2 * reach; row++) {
        vi start = (top + row) * light->width + left;
        vf dy = vf_from(top + row) + 0.5f - at.y;
        vquat solids;
        for (int column = 0; column < 2 * reach; column++) {
            if (column % 4 == 0) solids = tsl_quads_at(light->solid + column, 1, start);
            vf dx = vf_from(left + column) + 0.5f - at.x,
               depth = at.z + dx * slope_x + dy * slope_y;
            vf open = vf_clamp(
                1.3f + (((vf *)&solids)[column % 4] - depth) * (1 / (3 * light->texel)), 0, 1);
            open =
                vf_keep(wanted, open * ((float)reach - vf_abs(dx)) * ((float)reach - vf_abs(dy)));
            if (!vi_bits(vf_above(vf_abs(open), 0))) continue;
            vf layers =
                tsl_layers_in(light, start + column, depth + light->texel) * TSL_SHADOW_DENSITY;
            sum.open += open, sum.layers += open * layers;
            sum.clear += open / (1 + layers * (1 + layers * (0.5f + 0.25f * layers)));
        }
    }
    float whole = 1 / (float)(reach * reach * reach * reach);
    return (exposure){vf_select(wanted, sum.open * whole, vf_all(1)),
                      vf_select(wanted, sum.clear * whole, vf_all(1)),
                      sum.layers / vf_at_least(sum.open, 1e-6f)};
}

// Light wraps a little past the edge of shadow, more of it red, under a faint sheen.
TSL_KERNEL(tsl_skin_light, const tsl_shading *job, tsl_skin_sample *samples, size_t count) {
    static const float wraps[] = {TSL_SKIN_WRAPS}, glows[] = {TSL_SKIN_GLOWS};
    for (size_t first = 0; first < count; first += LANES) {
        float *each[LANES];
        records_at(samples, sizeof *samples, first, count, each);
        vf in[8], sheen = vf_all(0);
        vf_load_across((const float **)each, 0, in),
            vf_load_across((const float **)each, 4, in + 4);
        vf3 point = {in[0], in[1], in[2]}, normal = {in[4], in[5], in[6]}, sum = vf3_zero();
        vf3 to_eye = vf3_unit(vf3_sub(vf3_all(job->eye), point), normal);
        for (const tsl_light *light = job->lights; light < job->lights + job->light_count;
             light++) {
            vf facing = -vf3_dot(vf3_all(light->z), normal), shares[3];
            vi wanted = vf_above(facing, -wraps[0]);
            if (!vi_bits(wanted)) continue;
            exposure found = filtered(light, point, normal, wanted,
                                      light == job->lights ? job->reach : (job->reach + 1) / 2);
            vf3 halfway = vf3_unit(vf3_sub(to_eye, vf3_all(light->z)), normal);
            sheen += vf_exp((vf3_dot(halfway, normal) - 1) * 22) * vf_at_least(facing, 0) *
                     found.clear * (TSL_SKIN_SHEEN * light->power.y);
            vf glow = (found.open - found.clear) * vf_exp(-0.3f * found.layers);
#pragma GCC unroll 3
            for (int c = 0; c < 3; c++)
                shares[c] = vf_at_least(facing + wraps[c], 0) * (1 / (TSL_PIF * (1 + wraps[c]))) *
                            (found.clear + glow * glows[c]);
            sum = add_light(sum, light, (vf3){shares[0], shares[1], shares[2]});
        }
        vf_store_across(each, 8, (vf[]){sum.x, sum.y, sum.z, sheen});
    }
}

void tsl_light_strands(const tsl_shading *job, tsl_strand_sample *samples, size_t count) {
    TSL_PICK_WIDE(tsl_strand_light)(job, samples, count);
}

void tsl_light_skin(const tsl_shading *job, tsl_skin_sample *samples, size_t count) {
    TSL_PICK_WIDE(tsl_skin_light)(job, samples, count);
}
