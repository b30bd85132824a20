// A blurred density grid of hair and head, which gives the outward direction at a point.
#pragma once

#include "geometry/mesh/scalp.h"

enum { TSL_VOLUME_SIDE = 40 };

// Points are in the hair's space.
typedef struct tsl_density_grid {
    tsl_cranium cranium;
    const tsl_mesh *body; // indexed and not rotated, or NULL
    const tsl_vec3 *normals;
    tsl_vec3 to_body; // adds to a point to give it in the body's space
    tsl_box box;      // of the hair
    tsl_vec3 corner;
    float spacing;
    float *cells; // 0 to 1
} tsl_density_grid;

// From the listed strands. The arrays belong to the scope. Check its context for failure.
tsl_density_grid tsl_volume_of(tsl_scope *scope, const tsl_strands *hair, const uint32_t *strands,
                               size_t count, const tsl_mesh *body);

// A unit vector that varies smoothly. With `on_skin`, it becomes the skin's normal close to it.
tsl_vec3 tsl_volume_outward(const tsl_density_grid *volume, tsl_vec3 point, bool on_skin);

// The distance from the body, or from the cranium if there is none.
float tsl_volume_height(const tsl_density_grid *volume, tsl_vec3 point);
