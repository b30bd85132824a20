// How much of the sky each place in a groom sees, past the hair and the body, and which way.
#pragma once

#include "base/simd.h"
#include "game/cards/volume.h"

typedef struct tsl_occlusion {
    tsl_vec3 corner, last; // the first cell's centre; the greatest place that can be read, in cells
    float per_metre;
    size_t row, plane; // cells in each
    f4 *cells;
} tsl_occlusion;

// From the listed strands, each of which stands for several. The cells belong to the scope.
// Check its context for failure.
tsl_occlusion tsl_occlusion_of(tsl_scope *scope, const tsl_strands *hair, const uint32_t *strands,
                               size_t count, float stands_for, const tsl_density_grid *volume);

// The mean over all directions of the light that arrives times its direction, and of the light.
// On the outside of thick hair the second is about a half.
static inline f4 tsl_occlusion_at(const tsl_occlusion *grid, tsl_vec3 point) {
    tsl_vec3 at = v3_scale(v3_sub(point, grid->corner), grid->per_metre);
    at = v3_min(v3_max(at, v3(0, 0, 0)), grid->last);
    int x = (int)at.x, y = (int)at.y, z = (int)at.z;
    const f4 *low = grid->cells + (size_t)z * grid->plane + (size_t)y * grid->row + x;
    f4 rows[4];
    for (size_t k = 0; k < 4; k++) {
        const f4 *pair = low + (k & 1) * grid->row + (k >> 1) * grid->plane;
        rows[k] = pair[0] + (pair[1] - pair[0]) * (at.x - (float)x);
    }
    rows[0] += (rows[1] - rows[0]) * (at.y - (float)y);
    rows[2] += (rows[3] - rows[2]) * (at.y - (float)y);
    return rows[0] + (rows[2] - rows[0]) * (at.z - (float)z);
}
