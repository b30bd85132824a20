// Named groups of a mesh's faces, from a scalp or picked by hand; and a scalp's weight as a map.
#pragma once

#include "geometry/mesh/scalp.h"

typedef struct tsl_store_options {
    const char *as; // one word; a group of that name is replaced, and other groups are kept
    float above;    // a face is in the group if its mean weight is more than this
} tsl_store_options;

// `mesh` must be numbered as the scalp's own mesh is.
tsl_status tsl_scalp_store(tsl_context *context, const tsl_mesh *mesh, const tsl_scalp *scalp,
                           const tsl_store_options *options, tsl_mesh **out);

// One step of a stroke. It takes the face under its end, and those whose middles it sweeps over.
typedef struct tsl_face_dab {
    tsl_dvec3 from, to;
    double radius, remove, mirror;
} tsl_face_dab;

typedef struct tsl_pick_options {
    const char *as;           // one word; a group of that name is the start
    const tsl_face_dab *dabs; // a block, in order
} tsl_pick_options;

tsl_status tsl_pick_faces(tsl_context *context, const tsl_mesh *mesh,
                          const tsl_pick_options *options, tsl_mesh **out);

typedef struct tsl_weight_map_options {
    int size;
    int udim; // a UDIM number, or 0 if the scalp lies on only one
} tsl_weight_map_options;

tsl_status tsl_weight_map(tsl_context *context, const tsl_scalp *scalp,
                          const tsl_weight_map_options *options, tsl_image **out);
