// Deep shadow maps in two passes. The first finds, in each texel, the nearest mesh and the nearest
// of three ever smaller samples of the hair: depths at which about 0, 1 and 4 layers have been
// passed. The second counts the layers before the last two, before a fourth depth, and in all.
#include "common.glsl"
#include "knots.glsl"

uniform vec4 map_x, map_y, map_z; // from a point to the map's clip space, and to its depth

#ifdef VERTEX
uniform samplerBuffer slots, positions;
uniform vec3 shift;
uniform vec4 turn;
uniform float per_metre; // layers that a line adds for each metre of its width
uniform vec2 samples;    // the slots at which the smaller samples end
out vec2 passing;        // depth, and layers
flat out vec3 counts;

void main() {
#ifdef MESH
    vec4 own = vec4(rotate(turn, fetch3(positions, 3 * gl_VertexID)), 0);
#else
    vec4 own = texelFetch(slots, gl_VertexID);
    counts = vec3(1, step(vec2(gl_VertexID), samples));
#endif
    vec4 point = vec4(own.xyz + shift, 1);
    gl_Position = vec4(dot(point, map_x), dot(point, map_y), 0, 1);
    passing = vec2(dot(point, map_z), own.w * per_metre);
}
#else
uniform sampler2D knots;
uniform float texel;
in vec2 passing;
out vec4 result;
#ifndef MESH
flat in vec3 counts;
#endif

void main() {
#if defined(MESH)
    result = vec4(vec3(NOWHERE), passing.x);
#elif defined(KNOTS)
    result = vec4(mix(vec3(NOWHERE), passing.xxx, bvec3(counts)), NOWHERE);
#else
    vec4 found = texelFetch(knots, ivec2(gl_FragCoord.xy), 0);
    vec4 ends = vec4(knots_of(found, texel).yzw, found.w + texel);
    result = passing.y * step(passing.xxxx, min(ends, ends.w));
#endif
}
#endif
