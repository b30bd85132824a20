// The mean of the passes, rolled off and encoded as sRGB, over the background.
#include "common.glsl"
#include "look.h"

#ifdef VERTEX
void main() { gl_Position = COVER_ALL; }
#else
uniform sampler2D sums;
uniform float passes;
uniform vec3 top, bottom;
out vec4 result;

void main() {
    vec4 sum = texelFetch(sums, ivec2(gl_FragCoord.xy), 0);
    vec3 value = 1.0 - exp(-TSL_EXPOSURE * sum.rgb / max(sum.a, 1e-6));
    vec3 shown = mix(1.055 * pow(value, vec3(1.0 / 2.4)) - 0.055, 12.92 * value,
                     lessThan(value, vec3(0.0031308)));
    result = vec4(mix(mix(bottom, top, gl_FragCoord.y / (2.0 * lens.z)), shown, sum.a / passes), 1);
}
#endif
