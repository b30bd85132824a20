// Distances along a surface from one point of it, out to a radius.
//
// Each triangle that is reached keeps one window onto the source, in the manner of Mitchell, Mount
// and Papadimitriou's "The Discrete Geodesic Problem": an image of the source, or of the last
// corner that the path bent round, unfolded into the triangle's plane. Where the surface is nearly
// flat and nothing is in the way, the source itself serves, and nothing is unfolded.
#pragma once

#include "geometry/mesh/mesh.h"

typedef struct tsl_window {
    uint32_t triangle;
    bool direct;    // `image` is the source itself
    uint8_t visits; // for the search
    tsl_vec3 image;
    float before; // the distance from the source to `image`
} tsl_window;

// The distance along the surface to a point of the window's triangle.
static inline float tsl_window_distance(const tsl_window *window, tsl_vec3 point) {
    return window->before + v3_distance(window->image, point);
}

// The state of one search after another. Zero-initialise all but `mesh`.
typedef struct tsl_geodesics {
    const tsl_mesh *mesh;
    tsl_list windows; // tsl_window: the result of the last search
    tsl_list queue;
    uint32_t *slots; // each triangle's place in `windows`, if it is there
} tsl_geodesics;

// Whether the mesh within a ball about a point of `triangle` is one nearly flat sheet with no
// holes, so that no search is needed there. It is far quicker than one. The mesh must be indexed.
bool tsl_is_flat_within(const tsl_mesh *mesh, uint32_t triangle, tsl_vec3 centre, float radius);

// Finds a window for each triangle within `radius` of `source`, which lies on `triangle`.
void tsl_geodesics_from(tsl_scope *scope, tsl_geodesics *search, uint32_t triangle, tsl_vec3 source,
                        float radius);
