// Ray picking: finds what is under the mouse, for the viewer's tools.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

typedef struct tsl_aim {
    tsl_dvec3 from, direction; // in the world; the second is a unit vector
    double spread;             // how far from the ray counts, for each metre along it
    double reach;              // nothing further along counts

    bool found;
    double distance;      // along the ray
    tsl_dvec3 position;   // on the strand or the surface
    size_t strand, point; // the nearest point, both counting from 1
    uint32_t id;
} tsl_aim;

// Of the segments within the cone, the one that is nearest to the ray and to the eye.
tsl_status tsl_aim_at_hair(tsl_context *context, const tsl_strands *hair, tsl_aim *aim);

// Every strand that enters the cone.
tsl_status tsl_aim_at_all(tsl_context *context, const tsl_strands *hair, tsl_aim *aim,
                          tsl_strands **out);

tsl_status tsl_aim_at_mesh(tsl_context *context, const tsl_mesh *mesh, tsl_aim *aim);
