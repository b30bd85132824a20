
// An engine's shadow is all or nothing, while light fades gradually into hair. So read the shadow map
// this far out along the vertex's normal, past the hair's own cards, for a head of this radius...
float tousle_shadow_offset(float radius) { return 0.12 * radius; }

// ...and give tousle_shade this in place of what it holds, which fades as the hair turns away.
float tousle_shadow(float shadow, vec3 normal, vec3 to_light) {
    float facing = clamp(dot(normal, to_light) + 0.2, 0.0, 1.0);
    return shadow * facing * facing * facing;
}

// tousle_ambient, with the white sheen that the hair's surface gives to light from all round.
vec3 tousle_sky(vec3 color, vec4 data) {
    float exposed = data.w * data.w;
    return tousle_ambient(color, data) + 0.007 * exposed * exposed * (0.7 + 0.6 * data.z);
}
