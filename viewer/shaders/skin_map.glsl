// A map on the skin, as overlapping discs: one at the root of each strand of two points.
#include "common.glsl"

#ifdef VERTEX
uniform samplerBuffer slots, looks;
uniform vec3 shift;
uniform float radius;
out vec2 corner;
out vec4 surface;
flat out vec4 look;

void main() {
    const vec2 corners[6] =
        vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));
    int slot = 4 * (gl_VertexID / 6) + 1;
    vec3 root = texelFetch(slots, slot).xyz, normal = normalize(texelFetch(slots, slot + 1).xyz - root);
    vec3 u = normalize(cross(normal, vec3(0.01, 1, 0.02))), v = cross(normal, u);
    // Each pass has other discs on top, so that their mean is smooth.
    float lift = 0.3 + 0.2 * fract(0.618 * float(slot) * (1.0 + nudge.x));
    corner = corners[gl_VertexID % 6];
    gl_Position = project(root + shift + radius * (corner.x * u + corner.y * v + lift * normal));
    // light_flat darkens what points at the eye, which here is to be the rim of the head.
    surface = vec4(right + forward * (1.0 - abs(dot(normal, forward))), gl_Position.w);
    look = texelFetch(looks, slot);
}
#else
uniform float opacity; // the hair in front shows in the other pixels
in vec2 corner;
in vec4 surface;
flat in vec4 look;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

void main() {
    float chance = fract(dot(floor(gl_FragCoord.xy), vec2(0.7549, 0.5698)) + nudge.x);
    if (dot(corner, corner) > 1.0 || chance >= opacity) discard;
    out_surface = surface, out_look = look;
}
#endif
