// Lights the nearest surface of one kind in each pixel, as core/render/fibre_light.h and solids.c
// do. A pass has the three main lamps and a quarter of the dome.
#include "common.glsl"
#include "knots.glsl"
#include "look.h"

#ifdef VERTEX
void main() { gl_Position = COVER_ALL; }
#else
const int LAMPS = 7;
const float PI = 3.14159265;

uniform sampler2D surfaces, looks, knots, layers;
uniform vec4 toward[LAMPS];                           // and the size of a texel
uniform vec4 power[LAMPS];
uniform vec4 map_x[LAMPS], map_y[LAMPS], tile[LAMPS]; // to texels of the atlas; the map's corners
uniform vec2 jitter;                                  // in texels
out vec4 result;

struct Shade {
    float open;   // how much of the light meshes let by
    float layers; // of hair in its way
};

vec2 lookup(int lamp, vec3 point) {
    return vec2(dot(vec4(point, 1), map_x[lamp]), dot(vec4(point, 1), map_y[lamp]));
}

// Each map has an empty border, which stands for all that is outside it.
Shade shade(int lamp, vec2 at, float depth, float hair_bias, vec2 softness) {
    ivec2 place = ivec2(clamp(at, tile[lamp].xy, tile[lamp].zw));
    float texel = toward[lamp].w;
    vec4 found = texelFetch(knots, place, 0), counted = texelFetch(layers, place, 0);
    vec4 from = knots_of(found, texel), to = vec4(from.yzw, 3.0 * from.w - 2.0 * from.y);
    vec4 passed = clamp((depth + hair_bias * texel - from) / max(to - from, 0.5 * texel), 0.0, 1.0);
    return Shade(clamp(softness.x + (found.w - depth) / (softness.y * texel), 0.0, 1.0),
                 TSL_SHADOW_DENSITY * min(dot(passed, counted - vec4(0, counted.xyz)), 13.0));
}

Shade shade_strand(int lamp, vec3 point) {
    return shade(lamp, lookup(lamp, point) + jitter, -dot(point, toward[lamp].xyz), -0.45, vec2(2));
}

float lobe(float x, float width) {
    return exp(x * x * (-0.5 / (width * width))) * (0.39894228 / width);
}

vec3 light_hair(int lamp, vec3 point, vec3 rootward, vec3 to_eye, vec4 look) {
    float code = floor(look.a * 255.0 + 0.5), high = floor(code / 16.0);
    float tilt = ((high + 0.5) / 16.0 - 0.5) * (2.0 * TSL_STRAND_TILT + TSL_CLUMP_TILT);
    float glint = TSL_GLINT((code - 16.0 * high + 0.5) / 16.0);

    float sin_in = dot(toward[lamp].xyz, rootward), sin_out = dot(rootward, to_eye);
    float facing = dot(toward[lamp].xyz, to_eye), cos_in = sqrt(max(1.0 - sin_in * sin_in, 1e-4));
    float around =
        (facing - sin_in * sin_out) / (cos_in * sqrt(max(1.0 - sin_out * sin_out, 1e-4)));
    around = clamp(around, -1.0, 1.0);
    float sines = sin_in + sin_out + tilt;

    float grazing = 1.0 - sqrt(max(0.5 + 0.5 * facing, 0.0)), squared = grazing * grazing;
    float reflected = lobe(sines + TSL_R_SHIFT, TSL_R_WIDTH) * sqrt(0.5 + 0.5 * around) *
                      (0.0465 + 0.9535 * squared * squared * grazing) * TSL_R_GAIN;
    float cone = lobe(sines - TSL_TT_SHIFT, TSL_TT_WIDTH), spread = cone * TSL_SPREAD_GAIN;
    float through = cone * exp(-TSL_TT_FOCUS * (1.0 + around)) * TSL_TT_GAIN;
    float returned =
        lobe(sines - TSL_TRT_SHIFT, TSL_TRT_WIDTH) * exp(5.0 * around - 5.0) * TSL_TRT_GAIN * glint;

    Shade own = shade_strand(lamp, point);
    float direct = exp(-own.layers);
    vec3 t = look.rgb, arriving = exp(own.layers * (TSL_FORWARD_SCATTER * t - 1.0));
    vec3 back = TSL_BACK_SCATTER(t, vec3(TSL_SCALP_COLOR));
    return own.open * (direct * reflected + arriving * ((through + returned * t) * t + back) +
                       (arriving - direct) * spread * t);
}

// The four texels round a point, following the slope of the surface: open; open and clear of hair;
// open times layers.
vec3 filtered(int lamp, vec3 point, vec3 normal) {
    float texel = toward[lamp].w;
    point += normal * (0.7 * texel);
    vec2 at = lookup(lamp, point), centre = at + jitter * (lamp == 0 ? 3.5 : lamp < 3 ? 2.0 : 0.5);
    vec2 slope = vec2(dot(normal, map_x[lamp].xyz), dot(normal, map_y[lamp].xyz)) *
                 (texel * texel / max(dot(normal, toward[lamp].xyz), 0.3));
    vec3 sum = vec3(0);
    for (int k = 0; k < 4; k++) {
        vec2 own = floor(centre - 0.5) + vec2(k & 1, k >> 1) + 0.5,
             weight = 1.0 - abs(own - centre);
        float depth = dot(own - at, slope) - dot(point, toward[lamp].xyz);
        Shade found = shade(lamp, own, depth, 1.0, vec2(1.3, 3));
        float n = found.layers, clear = 1.0 / (1.0 + n * (1.0 + n * (0.5 + 0.25 * n)));
        sum += vec3(1, clear, n) * (found.open * weight.x * weight.y);
    }
    return sum;
}

vec3 light_skin(int lamp, vec3 point, vec3 normal, vec3 to_eye, vec4 look) {
    const vec3 wraps = vec3(TSL_SKIN_WRAPS), glows = vec3(TSL_SKIN_GLOWS);
    float facing = dot(toward[lamp].xyz, normal);
    vec3 found = filtered(lamp, point, normal);
    float sheen = exp((dot(normalize(toward[lamp].xyz + to_eye), normal) - 1.0) * 22.0) *
                  max(facing, 0.0) * found.y * TSL_SKIN_SHEEN;
    vec3 arriving =
        found.y + (found.x - found.y) * glows * exp(-0.3 * found.z / max(found.x, 1e-6));
    return max((facing + wraps) / (1.0 + wraps), 0.0) * arriving * look.rgb * look.rgb / PI + sheen;
}

// A colour that stands for a number: shaped by light and shadow, but never changed in hue.
vec3 light_plot(int lamp, vec3 point, vec3 rootward, vec3 to_eye, vec4 look) {
    Shade own = shade_strand(lamp, point);
    float sin_in = dot(toward[lamp].xyz, rootward);
    return look.rgb * look.rgb * 0.2 * (0.12 + own.open * exp(-0.4 * own.layers)) *
           (1.0 - 0.7 * sin_in * sin_in);
}

vec3 light_flat(int lamp, vec3 point, vec3 rootward, vec3 to_eye, vec4 look) {
    // A little shade by direction keeps crowded lines apart.
    return 0.17 * look.rgb * look.rgb * (1.0 - 0.75 * abs(dot(rootward, to_eye)));
}

#include "card_light.glsl"

void main() {
    vec4 surface = texelFetch(surfaces, ivec2(gl_FragCoord.xy), 0);
    vec4 look = texelFetch(looks, ivec2(gl_FragCoord.xy), 0);
    vec3 point = unproject(gl_FragCoord.xy, surface.w), to_eye = normalize(eye - point);
    vec3 way = surface.xyz * inversesqrt(max(dot(surface.xyz, surface.xyz), 1e-30)), sum = vec3(0);
#define ADD(lamp) sum += LIGHT(lamp, point, way, to_eye, look) * power[lamp].rgb
    ADD(0), ADD(1), ADD(2), ADD(3), ADD(4), ADD(5), ADD(6);
    result = vec4(max(sum, 0.0), 1);
}
#endif
