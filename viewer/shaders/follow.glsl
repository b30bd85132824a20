// Moves dense hair with its guides, a slot at a time, as core/motion/deform/follow.c does.
#include "common.glsl"

#ifdef VERTEX
uniform samplerBuffer slots, tethers; // at rest
uniform usamplerBuffer owners, influences, seats;
uniform samplerBuffer rest, stations; // a position, then a turn
uniform samplerBuffer vertices;       // under the roots: a turn, then a position
uniform int per_guide;
uniform float split; // 0 for none
uniform int ride;    // 0 for no body, 1 for a rigid one, 2 for one that deforms
uniform vec4 turn;
out vec4 placed;

int rows[NEIGHBOURS];
float bound[NEIGHBOURS], weights[NEIGHBOURS];

// Takes the say from guides that have strayed from the first.
void weigh(int strand) {
    float total = 0.0;
    vec3 first, first_at_rest;
    for (int n = 0; n < NEIGHBOURS; n++) {
        uvec2 own = texelFetch(influences, strand * NEIGHBOURS + n).xy;
        rows[n] = 2 * int(own.x) * per_guide, bound[n] = uintBitsToFloat(own.y);
        int tip = rows[n] + 2 * (per_guide - 1);
        vec3 now = texelFetch(stations, tip).xyz, then = texelFetch(rest, tip).xyz;
        if (n == 0) first = now, first_at_rest = then;
        float gap = distance(now, first) - distance(then, first_at_rest);
        weights[n] =
            bound[n] * (split > 0.0 ? 1.0 - smoothstep(0.0, 1.0, gap * 1.5 / split - 0.5) : 1.0);
        total += weights[n];
    }
    for (int n = 0; n < NEIGHBOURS; n++) weights[n] /= total;
}

// One station of the hair's own guide. `lost` is how far splitting moved it at rest.
vec3 blend(int station, out vec4 turned, out vec3 lost) {
    vec3 position = vec3(0);
    turned = vec4(0), lost = vec3(0);
    for (int n = 0; n < NEIGHBOURS; n++) {
        int at = rows[n] + 2 * min(station, per_guide - 1);
        position += weights[n] * texelFetch(stations, at).xyz;
        turned += weights[n] * texelFetch(stations, at + 1);
        lost += (bound[n] - weights[n]) * texelFetch(rest, at).xyz;
    }
    return position;
}

vec3 place(int slot) {
    vec4 tether = texelFetch(tethers, slot), below, above;
    vec3 lost_below, lost_above;
    vec3 low = blend(int(tether.w), below, lost_below);
    vec3 high = blend(int(tether.w) + 1, above, lost_above);
    float t = fract(tether.w);
    return mix(low, high, t) +
           rotate(mix(below, above, t), tether.xyz + mix(lost_below, lost_above, t));
}

vec3 root_of(int strand, int slot) {
    if (ride == 1) return rotate(turn, texelFetch(slots, slot).xyz);
    float seat[5];
    for (int k = 0; k < 5; k++) seat[k] = uintBitsToFloat(texelFetch(seats, 8 * strand + 3 + k).x);
    vec3 position = vec3(0), shares = vec3(1.0 - seat[0] - seat[1], seat[0], seat[1]);
    vec4 sum = vec4(0);
    for (int k = 0; k < 3; k++) {
        int at = 7 * int(texelFetch(seats, 8 * strand + k).x);
        vec4 own = vec4(fetch3(vertices, at), texelFetch(vertices, at + 3).x);
        sum += own * (dot(sum, own) < 0.0 ? -shares[k] : shares[k]);
        position += shares[k] * fetch3(vertices, at + 4);
    }
    return position + rotate(sum, vec3(seat[2], seat[3], seat[4]));
}

void main() {
    uint owner = texelFetch(owners, gl_VertexID).x;
    int strand = int(owner >> 5), point = int(owner & 15u);
    weigh(strand);
    placed = vec4(place(gl_VertexID), texelFetch(slots, gl_VertexID).w);
    if (ride > 0 && point < 8) { // the first few points ease from the body to the guides
        int root = gl_VertexID - point - int(owner >> 4 & 1u);
        placed.xyz +=
            (root_of(strand, root) - place(root)) * (1.0 - smoothstep(0.0, 8.0, float(point)));
    }
}
#else
void main() {}
#endif
