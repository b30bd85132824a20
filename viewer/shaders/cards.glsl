// Alpha-tested cards. A pixel keeps two directions, each as one float, for card_light.glsl.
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
in vec3 normal, tangent, tint, place;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

float pack_way(vec3 way) { return dot(floor(way * 127.0 + 127.5), vec3(1, 256, 65536)); }

void main() {
    vec4 color = texture(color_map, place.xy), data = texture(data_map, place.xy);
    if (color.a < 0.5) discard;
    vec3 outward = normalize(normal), across = normalize(tangent - outward * dot(tangent, outward));
    vec3 flow = tousle_flow(across, cross(outward, across), texture(flow_map, place.xy).rgb);
    outward = tousle_normal(outward, across, texture(normal_map, place.xy).rgb);
    out_surface = vec4(pack_way(outward), pack_way(flow), data.b, place.z);
    out_look = vec4(sqrt(tint * pow((color.rgb + 0.055) / 1.055, vec3(2.4))), data.a);
}
#endif
