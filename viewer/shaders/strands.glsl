// Strands as ribbons that face the eye, along the same spline as the renderer's.
#include "common.glsl"

#ifdef VERTEX
uniform samplerBuffer slots, looks;
uniform vec3 shift;
uniform float widen; // of the true width
uniform float least; // width in pixels
uniform vec4 tint;   // replaces the hair's look, unless it is negative
uniform int pieces;  // for each segment
out vec4 surface;
flat out vec4 look;

vec3 bend(vec3 step, vec3 other) {
    float own = length(step);
    return (step + other) * (own / max(own + length(other), 1e-30)) - step;
}

void main() {
#ifdef SMOOTH
    int slot = gl_VertexID / (2 * pieces);
    float t = float(gl_VertexID / 2 - slot * pieces) / float(pieces);
#else
    int slot = gl_VertexID >> 1;
#endif
    vec4 before = texelFetch(slots, max(slot - 1, 0)), own = texelFetch(slots, slot),
         after = texelFetch(slots, slot + 1);
    vec3 point = own.xyz, along = after.xyz - before.xyz;
    float width = own.w;
#ifdef SMOOTH
    if (own.w >= 0.0 && after.w >= 0.0) {
        vec4 beyond = texelFetch(slots, slot + 2);
        vec3 step = after.xyz - own.xyz;
        vec3 first = bend(step, own.xyz - before.xyz), second = bend(step, beyond.xyz - after.xyz);
        if (before.w < 0.0) first = -second;
        if (beyond.w < 0.0) second = -first;
        point += t * (step + (1.0 - t) * ((1.0 - t) * first - t * second));
        along = step + first * (1.0 - t) * (1.0 - 3.0 * t) + second * t * (3.0 * t - 2.0);
        width = mix(own.w, after.w, t);
    }
#endif
    point += shift;
    float depth = dot(point - eye, forward);
    vec3 across = cross(along, point - eye);
    across *= inversesqrt(max(dot(across, across), 1e-30));
    width = width < 0.0 ? 0.0 : max(width * widen, least * depth / lens.x);
    gl_Position = project(point + across * (width * (float(gl_VertexID & 1) - 0.5)));
    surface = vec4(-along, depth);
    look = texelFetch(looks, slot);
    // Lines of one colour differ a little in shade, so that a crowd of them can be told apart.
    float shade = least > 0.0 ? 0.7 + 0.3 * fract(16.0 * look.a) : 1.0;
    if (tint.x >= 0.0) look = vec4(shade * tint.rgb, tint.a);
}
#else
in vec4 surface;
flat in vec4 look;
layout(location = 0) out vec4 out_surface;
layout(location = 1) out vec4 out_look;

void main() { out_surface = surface, out_look = look; }
#endif
