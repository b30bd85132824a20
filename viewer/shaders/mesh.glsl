#include "common.glsl"

#ifdef VERTEX
uniform samplerBuffer positions, normals;
uniform vec3 shift;
uniform vec4 turn;
uniform float lift; // towards the eye, so that it shows over another in the same place
out vec4 surface;

void main() {
    vec3 point = rotate(turn, fetch3(positions, 3 * gl_VertexID)) + shift;
    gl_Position = project(mix(point, eye, lift));
    surface = vec4(rotate(turn, fetch3(normals, 3 * gl_VertexID)), gl_Position.w);
}
#else
uniform vec4 tint;
in vec4 surface;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

void main() {
    // The coarse copy has triangles that are folded over, whose normals are right as they are.
    bool is_behind = !gl_FrontFacing && dot(surface.xyz, forward) > 0.0;
    out_surface = vec4(is_behind ? -surface.xyz : surface.xyz, surface.w);
    out_look = tint;
}
#endif
