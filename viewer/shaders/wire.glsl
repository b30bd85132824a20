// The edges of the cards' triangles, in one colour.
#include "common.glsl"

#ifdef VERTEX
uniform samplerBuffer cards; // each vertex starts with its position
uniform int stride;
uniform vec3 shift;
out float depth;

void main() {
    vec3 point = fetch3(cards, stride * gl_VertexID) + shift;
    // A little towards the eye, so that an edge shows over its own card.
    gl_Position = project(point - 5e-4 * distance(point, eye) * forward);
    depth = gl_Position.w;
}
#else
uniform float opacity; // the cards show in the other pixels
in float depth;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

void main() {
    if (fract(dot(floor(gl_FragCoord.xy), vec2(0.7549, 0.5698)) + nudge.x) >= opacity) discard;
    out_surface = vec4(right, depth), out_look = vec4(0.3, 0.62, 0.8, 1);
}
#endif
