// A mesh as a solid: the union of its shells, which may overlap each other or be open.
//
// The nearest triangle cannot tell inside from outside there, since it may itself be buried. A ray
// can: it leaves one more shell than it enters for each that holds its start. Rays in several
// directions vote, so that a hole does not decide; that samples the winding number of Jacobson et
// al., "Robust Inside-Outside Segmentation". All is in the space of an indexed mesh.
#pragma once

#include "geometry/mesh/surface.h"

// Of the rays that vote: as many as a point inside a nearly closed shell has, and as many as one
// just under a wide sheet has.
enum { TSL_RAYS = 14, TSL_ENCLOSED = 12, TSL_COVERED = 6 };

// How many more shells a ray leaves than it enters, within `reach`.
int tsl_solid_layers(const tsl_mesh *mesh, tsl_vec3 from, tsl_vec3 direction, float reach);

// Whether a place on the surface, with its way out, seems to be inside some other part. One ray.
bool tsl_solid_covers(const tsl_mesh *mesh, tsl_vec3 place, tsl_vec3 normal);

typedef struct tsl_exit {
    int votes;   // for the point's being inside
    tsl_hit hit; // where the shortest way found comes out into the open
    tsl_vec3 direction;
} tsl_exit;

// Gives up once the votes cannot come to `needed`. The unit vector `hint` is tried as well.
tsl_exit tsl_solid_exit(const tsl_mesh *mesh, tsl_vec3 point, tsl_vec3 hint, int needed);

// As tsl_mesh_nearest, but from inside a mesh of several shells it finds the way into the open.
tsl_hit tsl_solid_nearest(const tsl_mesh *mesh, tsl_vec3 point);
