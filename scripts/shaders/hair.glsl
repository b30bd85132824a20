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

// The colour that one light gives, where a white matt surface facing it would give 1.
//   color    the colour map times the vertex's colour, linear
//   normal   from tousle_normal, and `flow` from tousle_flow
//   data     the data map, and `aligned` the blue of the flow map
//   shadow   the share of the light that arrives, from the shadow map; 1 without one
vec3 tousle_shade(vec3 color, vec3 normal, vec3 flow, vec3 to_light, vec3 to_eye, vec4 data,
                  float aligned, float shadow) {
    vec3 way = normalize(flow - normal * dot(flow, normal));
    float facing = dot(to_light, normal);
    float sines = dot(to_light, way) + dot(to_eye, way) + 0.36 * (data.z - 0.5);
    float first = (sines - 0.12) / 0.15;
    float second = (sines + 0.18) / 0.3;
    float lit = clamp(facing * 1.5 + 0.45, 0.0, 1.0) * data.w * aligned;
    return shadow * (color * (clamp(facing * 0.6 + 0.4, 0.0, 1.0) + exp(-0.5 * second * second) * lit) +
                     exp(-0.5 * first * first) * lit * 0.13 * data.w);
}

// The colour in even light from all round, where a white matt surface would give 1.
vec3 tousle_ambient(vec3 color, vec4 data) { return color * data.w; }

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
