// Hair cards for Godot 4.
shader_type spatial;
render_mode cull_disabled;

// These come first, because Godot lets no parameter share the name of an earlier uniform.
{{glsl}}
uniform sampler2D color_map : source_color, filter_linear_mipmap_anisotropic;
uniform sampler2D normal_map;
uniform sampler2D flow_map;
uniform sampler2D data_map;
uniform vec3 tint = vec3({{tint}}); // linear
uniform vec3 pivot = vec3({{pivot}});
uniform vec3 push;
uniform float turn;
uniform vec3 wave;
uniform float noise;

varying vec3 across;
varying vec3 outward;

void vertex() {
    VERTEX = tousle_sway(VERTEX, NORMAL, TANGENT, UV2, vec4(push, turn), vec4(wave, noise), pivot);
    outward = (MODELVIEW_MATRIX * vec4(NORMAL, 0.0)).xyz;
    across = (MODELVIEW_MATRIX * vec4(TANGENT, 0.0)).xyz;
}

void fragment() {
    vec4 color = texture(color_map, UV);
    if (color.a < 0.5) {
        discard;
    }
    ALBEDO = tint * color.rgb * COLOR.rgb;
    // The normal is that of the hair's volume, on the back of a card too.
    NORMAL = tousle_normal(normalize(outward), normalize(across), texture(normal_map, UV).rgb);
    AO = texture(data_map, UV).a;
    ROUGHNESS = 0.8;
    SPECULAR = 0.1;
}

void light() {
    vec3 tangent = normalize(across - NORMAL * dot(across, NORMAL));
    vec3 flow = tousle_flow(tangent, cross(NORMAL, tangent), texture(flow_map, UV).rgb);
    vec4 data = texture(data_map, UV);
    vec2 response = tousle_light(NORMAL, flow, LIGHT, VIEW, data.b, data.a);
    vec3 arriving = LIGHT_COLOR * ATTENUATION / 3.14159265;
    DIFFUSE_LIGHT += response.x * arriving;
    SPECULAR_LIGHT += response.y * arriving;
}
