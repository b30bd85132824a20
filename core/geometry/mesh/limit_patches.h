// The thin shim over OpenSubdiv's Bfr: the limit surface of one face at a time. It throws nothing.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tsl_scheme { TSL_CATMULL_CLARK, TSL_LOOP } tsl_scheme;
typedef enum tsl_boundary { TSL_SHARP_CORNERS, TSL_ROUND_CORNERS } tsl_boundary;
typedef enum tsl_uv_rule { TSL_UVS_SMOOTH, TSL_UVS_PINNED, TSL_UVS_LINEAR } tsl_uv_rule;

// The arrays must outlive the patches.
typedef struct tsl_cage {
    int scheme, boundary, uv_rule;
    int vertex_count, face_count, uv_count, crease_count, point_count;
    const float *positions, *uvs; // three for each vertex; two for each UV
    const int *face_sizes, *corners, *uv_corners;
    const int *creases, *points; // sharp edges as pairs of vertices, and sharp vertices
    const float *crease_sharpness, *point_sharpness;
} tsl_cage;

// A face cut into facets. Its samples run round its rim from its first corner, then fill it.
typedef struct tsl_limit_patch {
    int control_count, sample_count, rim_count, facet_count;
    const int *controls;  // the cage's vertices that shape it
    const int *facets;    // four samples each; the last is negative for a triangle
    const float *points;  // to measure: for each sample, a position and two tangents
    const float *weights; // to keep: for each sample, one for each control
    const float *uvs;     // to keep, if the cage has UVs
} tsl_limit_patch;

typedef struct tsl_patches tsl_patches;

// These return NULL or false if memory runs out or OpenSubdiv refuses the cage.
tsl_patches *tsl_patches_open(const tsl_cage *cage);
bool tsl_patches_choose(tsl_patches *patches, int face);

// Cuts the chosen face. `rates` has the number of pieces for each edge, and then for the inside.
// The patch is good until the next call.
bool tsl_patches_cut(tsl_patches *patches, const int *rates, bool to_keep, tsl_limit_patch *patch);

void tsl_patches_close(tsl_patches *patches);

#ifdef __cplusplus
}
#endif
