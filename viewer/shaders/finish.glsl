// A mesh in the colour and picture of one of its materials, corner by corner.
#include "common.glsl"
#include "look.h"

#ifdef VERTEX
uniform samplerBuffer positions, normals, uvs;
uniform usamplerBuffer triangles;
uniform vec3 shift;
uniform vec4 turn;
out vec4 surface;
out vec2 uv;

void main() {
    int vertex = 3 * int(texelFetch(triangles, gl_VertexID).r);
    gl_Position = project(rotate(turn, fetch3(positions, vertex)) + shift);
    surface = vec4(rotate(turn, fetch3(normals, vertex)), gl_Position.w);
#ifdef PICTURE
    uv = vec2(texelFetch(uvs, 2 * gl_VertexID).r, -texelFetch(uvs, 2 * gl_VertexID + 1).r);
#endif
}
#else
uniform vec3 color;
uniform float cutoff;
uniform sampler2D picture;
in vec4 surface;
in vec2 uv;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

void main() {
    vec4 own = vec4(1);
#ifdef PICTURE
    own = texture(picture, fract(uv));
    if (own.a < cutoff) discard;
#endif
    out_surface = vec4(gl_FrontFacing ? surface.xyz : -surface.xyz, surface.w);
    out_look = vec4(sqrt(color * TSL_LINEAR(own.rgb)), 1);
}
#endif
