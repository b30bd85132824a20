// The part of light.glsl for cards: the shipped shader's light, shadowed as in core/render/cards.c.
#include "../../scripts/shaders/hair.glsl"

vec3 unpack_way(float number) {
    int bits = int(number);
    return normalize(vec3(bits & 255, bits >> 8 & 255, bits >> 16) - 127.0);
}

vec3 light_card(int lamp, vec3 point, vec3 unused, vec3 to_eye, vec4 look) {
    vec4 surface = texelFetch(surfaces, ivec2(gl_FragCoord.xy), 0);
    vec3 normal = unpack_way(surface.x);
    Shade own = shade_strand(lamp, point + TSL_CARD_BIAS * normal);
    return tousle_shade(look.rgb * look.rgb, normal, unpack_way(surface.y), toward[lamp].xyz, to_eye,
                        vec4(0.5, 0, surface.z, look.a), 1.0, exp(-own.layers)) * own.open / PI;
}
