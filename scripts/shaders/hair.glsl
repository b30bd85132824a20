// Tousle hair cards. These functions keep to what GLSL, HLSL and Godot's language have in common.

// Where a vertex is now. Everything is in the mesh's own space, in metres with Y up.
//   data   the vertex's strength and timing (TEXCOORD_1, or the red and blue of its colour)
//   push   metres along X, Y and Z, and radians about Y: from the driver, each frame
//   wave   metres, cycles, bend, and metres of noise: from the driver too
//   pivot  the middle of the head
vec3 tousle_sway(vec3 position, vec3 normal, vec3 tangent, vec2 data, vec4 push, vec4 wave,
                 vec3 pivot) {
    vec3 arm = position - pivot;
    vec3 move = vec3(push.x + push.w * arm.z, 0.0, push.z - push.w * arm.x);

    // The base motion reaches the tips later, so even straight hair bends.
    float phase = 6.2831853 * (wave.y - data.y - wave.z * data.x);
    move += wave.x * (0.6 * sin(phase) * normal + 0.8 * cos(phase) * tangent);
    move += wave.w * sin(6.2831853 * wave.y * vec3(0.7, 1.3, 1.9) + 40.0 * arm.yzx +
                         data.y * vec3(11.0, 17.0, 23.0));

    // Hair does not stretch, rises and flares in a fall, and mostly keeps out of the head.
    vec3 flow = cross(tangent, normal);
    move -= dot(move, flow) * flow;
    move += max(push.y, 0.0) * vec3(normal.x, 0.7, normal.z);
    move.y += 0.25 * min(push.y, 0.0);
    move -= 0.8 * min(dot(move, normal), 0.0) * normal;
    return position + data.x * move;
}

// The normal, from the red, green and blue of the normal map. `tangent` runs along U.
vec3 tousle_normal(vec3 normal, vec3 tangent, vec3 texel) {
    return normalize((texel.x - 0.5) * tangent + (texel.y - 0.5) * cross(normal, tangent) +
                     (texel.z - 0.5) * normal);
}

// The way to the tip, from the flow map. `bitangent` points up the picture, to the root.
vec3 tousle_flow(vec3 tangent, vec3 bitangent, vec3 texel) {
    return normalize((texel.x - 0.5) * tangent + (texel.y - 0.5) * bitangent);
}

// How far the hair is from its card, in metres towards the eye. `range` is the atlas's depth.
float tousle_depth(vec4 data, float range) { return (data.x - 0.5) * range; }

// The alpha to draw with. Strands are round, so they cover more of a card that is seen at a slant.
// `normal` is the vertex's own.
float tousle_alpha(float alpha, vec3 normal, vec3 to_eye) {
    return 1.0 - pow(max(1.0 - alpha, 0.000001), 1.0 / max(abs(dot(normal, to_eye)), 0.25));
}

// Strands that are less aligned spread a highlight wider.
float tousle_lobe(float x, float narrowest, float aligned) {
    float width = sqrt(narrowest * narrowest + 2.0 * max(1.0 - aligned, 0.0));
    return exp(-0.5 * x * x / (width * width)) * 0.39894228 / width;
}

// The colour that one light gives, where a white matt surface facing it would give 1. It is the
// model that Tousle draws strands with, behind as much hair as the occlusion and shadow say.
//   color    the colour map times the vertex's colour, linear
//   normal   from tousle_normal, and `flow` from tousle_flow
//   data     the data map, and `aligned` the blue of the flow map
//   shadow   the share of the light that arrives, from the shadow map; 1 without one
vec3 tousle_shade(vec3 color, vec3 normal, vec3 flow, vec3 to_light, vec3 to_eye, vec4 data,
                  float aligned, float shadow) {
    vec3 rootward = normalize(normal * dot(flow, normal) - flow);
    vec3 albedo = min(color, vec3(0.5, 0.5, 0.5));
    vec3 twice = 8.0 * albedo / (1.0 + 6.0 * albedo); // what two passes through a hair leave
    vec3 once = sqrt(twice);

    float sin_in = dot(to_light, rootward);
    float sin_out = dot(to_eye, rootward);
    float facing = dot(to_light, to_eye);
    float cosines = sqrt(max((1.0 - sin_in * sin_in) * (1.0 - sin_out * sin_out), 0.000001));
    float around = clamp((facing - sin_in * sin_out) / cosines, -1.0, 1.0);
    float sines = sin_in + sin_out + 0.32 * (data.z - 0.5);

    // Light is reflected at the surface, passed through, or returned from the far wall.
    float grazing = pow(max(1.0 - sqrt(max(0.5 + 0.5 * facing, 0.0)), 0.000001), 5.0);
    float reflected = 0.313 * tousle_lobe(sines + 0.07, 0.28, aligned) * sqrt(0.5 + 0.5 * around) *
                      (0.0465 + 0.9535 * grazing);
    float cone = tousle_lobe(sines - 0.035, 0.14, aligned);
    float through = 0.47 * cone * exp(-2.38 * (1.0 + around));
    float returned = 0.05 * tousle_lobe(sines - 0.14, 0.5, aligned) * exp(5.0 * around - 5.0);
    vec3 back = twice * (0.0095 * twice / (1.0 - 0.865 * twice) + vec3(0.009, 0.0055, 0.0039));

    float buried = 0.056 - 0.56 * log(max(data.w, 0.01));
    float layers = buried / (0.35 + 0.65 * max(dot(to_light, normal), 0.0)) -
                   0.85 * log(max(shadow, 1e-20));
    float direct = exp(-layers);
    vec3 arriving = exp(layers * (0.74 * once - 1.0));
    return 3.14159265 * (direct * reflected + arriving * ((through + returned * once) * once + back) +
                         (arriving - direct) * 0.089 * cone * once);
}

// The colour in even light from all round, where a white matt surface would give 1. It is fitted to
// the sum of tousle_shade over the sky, in which even black hair has a sheen.
vec3 tousle_ambient(vec3 color, vec4 data) { return (1.15 * color + 0.03) * data.w; }

// A cheaper light, for small devices: x multiplies the hair's colour, and y is white. `id` and
// `occlusion` are the blue and alpha of the data map.
vec2 tousle_light(vec3 normal, vec3 flow, vec3 to_light, vec3 to_eye, float id, float occlusion) {
    float facing = dot(to_light, normal);
    float sines = dot(to_light, flow) + dot(to_eye, flow) + 0.36 * (id - 0.5);
    float first = (sines - 0.12) / 0.15;
    float second = (sines + 0.18) / 0.3;
    float lit = clamp(facing * 1.5 + 0.45, 0.0, 1.0) * occlusion;
    return vec2(clamp(facing * 0.6 + 0.4, 0.0, 1.0) + exp(-0.5 * second * second) * lit * (0.3 + id),
                exp(-0.5 * first * first) * lit * 0.13 * occlusion);
}
