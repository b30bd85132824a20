// Hair cards for Godot 4. Opaque texels write depth first, and the rest is blended over them.
shader_type spatial;
render_mode cull_disabled, depth_prepass_alpha;

{{glsl}}
uniform sampler2D color_map : source_color, filter_linear_mipmap_anisotropic, repeat_disable;
uniform sampler2D normal_map : filter_linear_mipmap_anisotropic, repeat_disable;
uniform sampler2D flow_map : filter_linear_mipmap_anisotropic, repeat_disable;
uniform sampler2D data_map : filter_linear_mipmap_anisotropic, repeat_disable;
uniform vec3 tint = vec3({{tint}}); // linear
uniform float vertex_colors : hint_range(0.0, 1.0) = {{colors}};
uniform vec3 pivot = vec3({{pivot}});
uniform mat4 head_from_mesh = mat4(1.0); // takes a skinned vertex back to where it is at rest
uniform vec3 push;
uniform float turn;
uniform vec3 wave;
uniform float noise;

varying vec3 across;
varying vec3 outward;
varying vec3 hair_color;
varying vec4 hair_flow;
varying vec4 hair_data;

// The Compatibility renderer reads colour maps as they are, and takes ALBEDO as sRGB.
vec3 decoded(vec3 encoded) {
    return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThan(encoded, vec3(0.04045)));
}

vec3 to_srgb(vec3 value) {
    return mix(1.055 * pow(value, vec3(1.0 / 2.4)) - 0.055, 12.92 * value, lessThan(value, vec3(0.0031308)));
}

void vertex() {
    mat3 back = mat3(head_from_mesh);
    vec3 resting = (head_from_mesh * vec4(VERTEX, 1.0)).xyz;
    vec3 swayed = tousle_sway(resting, normalize(back * NORMAL), normalize(back * TANGENT), UV2,
                              vec4(push, turn), vec4(wave, noise), pivot);
    VERTEX += inverse(back) * (swayed - resting);
    outward = normalize((MODELVIEW_MATRIX * vec4(NORMAL, 0.0)).xyz);
    across = normalize((MODELVIEW_MATRIX * vec4(TANGENT, 0.0)).xyz);
}

void fragment() {
    vec4 color = texture(color_map, UV);
    vec3 flow = texture(flow_map, UV).rgb;
    vec3 out_of_hair = normalize(outward); // that of the hair's volume, on the back of a card too
    vec3 tangent = normalize(across);
    if (OUTPUT_IS_SRGB) {
        // The Compatibility renderer loses a skinned mesh's tangents, so they are found from the UVs.
        vec2 uv_x = dFdx(UV) * 1024.0;
        vec2 uv_y = dFdy(UV) * 1024.0;
        vec3 down = (dFdy(VERTEX) * uv_x.x - dFdx(VERTEX) * uv_y.x) * sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
        tangent = normalize(cross(out_of_hair, down) + 1e-12 * across);
    }
    hair_color = tint * (OUTPUT_IS_SRGB ? decoded(color.rgb) : color.rgb) * mix(vec3(1.0), COLOR.rgb, vertex_colors);
    hair_flow = vec4(tousle_flow(tangent, cross(out_of_hair, tangent), flow), flow.b);
    hair_data = texture(data_map, UV);
    NORMAL = tousle_normal(out_of_hair, tangent, texture(normal_map, UV).rgb);
    vec3 ambient = tousle_sky(hair_color, hair_data);
    ALBEDO = OUTPUT_IS_SRGB ? to_srgb(ambient) : ambient;
    ALPHA = min(tousle_alpha(color.a, out_of_hair, VIEW) / 0.9, 1.0);
    if (IN_SHADOW_PASS) {
        ALPHA = step(fract(sin(dot(FRAGCOORD.xy + 91.7 * UV, vec2(12.9898, 78.233))) * 43758.5453), ALPHA - 0.01);
    }
    LIGHT_VERTEX = VERTEX + tousle_shadow_offset({{radius}}) * out_of_hair;
    ROUGHNESS = 1.0;
    SPECULAR = 0.0;
}

// All the light is given as specular, which Godot does not multiply by ALBEDO again.
void light() {
    float shadow = tousle_shadow(LIGHT_IS_DIRECTIONAL ? ATTENUATION : 1.0, normalize(outward), LIGHT);
    vec3 arriving = LIGHT_COLOR * (LIGHT_IS_DIRECTIONAL ? 1.0 : ATTENUATION) / PI;
    SPECULAR_LIGHT += arriving * tousle_shade(hair_color, NORMAL, hair_flow.xyz, LIGHT, VIEW, hair_data, hair_flow.w, shadow);
}
