// Dithered cards, which blend as the passes add up. A pixel keeps two directions, each as one float, for card_light.glsl.
#include "../../scripts/shaders/hair.glsl"
#include "common.glsl"

#ifdef VERTEX
uniform samplerBuffer cards; // each vertex starts with position, normal, tangent, colour and UV
uniform int stride;
uniform vec3 shift;
out vec3 normal, tangent, tint, place;

void main() {
    int at = stride * gl_VertexID;
    gl_Position = project(fetch3(cards, at) + shift);
    normal = fetch3(cards, at + 3), tangent = fetch3(cards, at + 6), tint = fetch3(cards, at + 9);
    place = vec3(fetch3(cards, at + 12).xy, gl_Position.w);
}
#else
uniform sampler2D color_map, normal_map, flow_map, data_map;
uniform float relief; // the atlas's depth
uniform int pass;     // negative if there is only one
in vec3 normal, tangent, tint, place;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

float pack_way(vec3 way) { return dot(floor(way * 127.0 + 127.5), vec3(1, 256, 65536)); }

// From 0 to 1, unlike for each triangle, and spread evenly over the passes.
float threshold() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint bits = (pixel.x * 73856093u ^ pixel.y * 19349663u ^ uint(gl_PrimitiveID) * 83492791u) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) + uint(pass) * (0x9e3779b9u + (bits & 0x30000000u));
    float noise = (float(bits >> 8) + 0.5) / 16777216.0;
    return pass < 0 ? 0.3 + 0.2 * noise : noise;
}

void main() {
    vec4 color = texture(color_map, place.xy), data = texture(data_map, place.xy);
    vec3 outward = normalize(normal), across = normalize(tangent - outward * dot(tangent, outward));
    vec3 to_eye = normalize(eye - unproject(gl_FragCoord.xy, place.z));
    if (tousle_alpha(color.a, outward, to_eye) < threshold()) discard;
    vec3 texel = texture(flow_map, place.xy).rgb, flow = tousle_flow(across, cross(outward, across), texel);
    outward = tousle_normal(outward, across, texture(normal_map, place.xy).rgb);
    float depth = max(place.z - tousle_depth(data, relief), lens.w);
    gl_FragDepth = 1.0 - lens.w / depth;
    out_surface = vec4(pack_way(outward), pack_way(flow), 0.5 + (data.b - 0.5) * (5.0 - 4.0 * texel.b), depth);
    out_look = vec4(sqrt(tint * pow((color.rgb + 0.055) / 1.055, vec3(2.4))), data.a);
}
#endif
