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
in float depth;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

void main() { out_surface = vec4(right, depth), out_look = vec4(0.35, 0.75, 0.95, 1); }
#endif
