const float NOWHERE = 1e9;

// Four rising depths, from the three that a texel may have found.
vec4 knots_of(vec4 found, float texel) {
    float second = found.y < NOWHERE ? found.y : found.x + 6.0 * texel;
    float third = found.z < NOWHERE ? found.z : 2.0 * second - found.x + 6.0 * texel;
    return vec4(found.x, second, third, 3.0 * third - 2.0 * second + 6.0 * texel);
}
