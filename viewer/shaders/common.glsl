// Every shader works in the world's axes, shifted to the camera's target.

uniform vec3 eye, right, up, forward;
uniform vec4 lens;  // focal length in pixels, half the picture's width and height, the near plane
uniform vec2 nudge; // this pass's offset, in pixels
uniform float parallel; // in an orthographic view, the depth whose scale holds everywhere; else 0

vec3 rotate(vec4 q, vec3 a) {
    vec3 twice = cross(q.xyz, a) * (2.0 / (dot(q, q) + 1e-12));
    return a + q.w * twice + cross(q.xyz, twice);
}

vec3 fetch3(samplerBuffer floats, int at) {
    return vec3(texelFetch(floats, at).x, texelFetch(floats, at + 1).x,
                texelFetch(floats, at + 2).x);
}

// The far plane is at infinity.
vec4 project(vec3 point) {
    vec3 gap = point - eye;
    float depth = dot(gap, forward);
    float focal = parallel > 0.0 ? lens.x * depth / parallel : lens.x;
    vec2 pixels = focal * vec2(dot(gap, right), dot(gap, up)) + nudge * depth;
    return vec4(pixels / lens.yz, depth - 2.0 * lens.w, depth);
}

vec3 unproject(vec2 pixel, float depth) {
    vec2 aside = (pixel - lens.yz - nudge) * ((parallel > 0.0 ? parallel : depth) / lens.x);
    return eye + depth * forward + aside.x * right + aside.y * up;
}

// One triangle that covers the picture.
#define COVER_ALL vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1)
