// From roots to strands: straight out of the scalp, or lofted along guides.
#pragma once

#include "geometry/mesh/scalp.h"

typedef struct tsl_sprout_options {
    size_t points;
    const tsl_field *length; // metres, per strand
} tsl_sprout_options;

// Straight strands along the roots' normals.
tsl_status tsl_sprout(tsl_context *context, const tsl_strands *roots,
                      const tsl_sprout_options *options, tsl_strands **out);

typedef struct tsl_guide_weights tsl_guide_weights;

typedef struct tsl_interpolate_options {
    size_t points;
    int weights;       // a tsl_weighting
    size_t neighbours; // guides for each hair, with nearest weights
    float split;       // metres of parting between two guides at which hair stops blending them
    const char *by;    // an index attribute whose groups are never blended, or NULL
    const tsl_guide_weights *found; // for the same roots, and guides with the same roots; or NULL
} tsl_interpolate_options;

// Which guides each root blends. That does not depend on their shapes, so a brush need not redo it.
tsl_status tsl_weigh_guides(tsl_context *context, const tsl_strands *roots,
                            const tsl_strands *guides, const tsl_interpolate_options *options,
                            tsl_guide_weights **out);

// Each root's offset from a guide is carried along that guide's frames, and the curves that its
// nearest guides along the skin give are blended, never across regions. An offset is turned only as
// far as leaves the hair a quarter longer than its guides. The guides' attributes are blended too,
// and `guide` holds the id of the nearest. After Butts et al., "Engineering Full-Fidelity Hair"
// (2018).
tsl_status tsl_interpolate(tsl_context *context, const tsl_strands *roots,
                           const tsl_strands *guides, const tsl_interpolate_options *options,
                           tsl_strands **out);

typedef struct tsl_bind_options {
    bool snap; // move each root onto the surface, easing off along the strand
} tsl_bind_options;

// Ties each root to the nearest point of the scalp's mesh.
tsl_status tsl_bind(tsl_context *context, const tsl_strands *hair, const tsl_scalp *scalp,
                    const tsl_bind_options *options, tsl_strands **out);
