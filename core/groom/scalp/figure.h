// The search for a head. An upright figure is searched for domes: the balls that fit its
// round parts from inside, each with what names and skin weights say of it. The caller chooses one,
// and the skull is then the pieces that close that dome in. head.h measures it.
#pragma once

#include "geometry/mesh/surface.h"
#include "geometry/rig/rig.h"

// What a name says of its faces, as bits.
enum { TSL_NAMED_HEAD = 1, TSL_NAMED_COVER = 2, TSL_NAMED_HIDDEN = 4 };

// What the search adds: the faces that were asked for, the rest of their pieces, and floors and
// walls.
enum { TSL_CHOSEN = 8, TSL_CHOSEN_PIECE = 16, TSL_SCENERY = 32 };

typedef struct tsl_figure {
    const tsl_mesh *mesh; // never rotated
    uint8_t *marks;       // per triangle
} tsl_figure;

typedef struct tsl_dome {
    double x, y, z, radius;
    double misfit; // the mean distance of its upper surface from the ball, in radii
    double chosen, named, cover, held; // shares of that surface; `held` is by the head's joints
} tsl_dome;

enum { TSL_MOST_DOMES = 24 };

typedef struct tsl_figure_options {
    tsl_names faces;
    const double *labels; // a block: the bits of each object, then group, then material
    const tsl_rig *rig;   // or NULL
    // A block of two numbers for each joint: 1 if it is of the head, and 1 or -1 if it is on the
    // figure's left or right. A joint with 0 is as its parent.
    const double *joints;
    bool has_seed;
    tsl_dvec3 seed; // a place to try as well

    size_t count;
    tsl_dome domes[TSL_MOST_DOMES]; // the highest that are at all round
    tsl_dvec3 min, max, middle;     // of the figure's surface, without scenery
    tsl_vec3 left;                  // from the right side's joints to the left's, or zero
    tsl_vec3 toes;                  // from the shins to the middle of the feet
} tsl_figure_options;

tsl_status tsl_figure_new(tsl_context *context, const tsl_mesh *mesh, tsl_figure_options *options,
                          tsl_figure **out);

typedef struct tsl_skull {
    const tsl_mesh *mesh; // in which searches find only the skull
    size_t count;
    uint32_t *numbers; // of its triangles
    bool *bare;        // per face: false for what covers the head, or is no body
    tsl_box *features; // a block: the small pieces near it, such as eyes
    tsl_vec3 centre;   // of its dome
    float radius;      // 0 if it has none
    bool in_pieces;
} tsl_skull;

typedef struct tsl_skull_options {
    tsl_dvec3 centre;
    float radius; // 0 takes the largest piece
} tsl_skull_options;

tsl_status tsl_skull_new(tsl_context *context, const tsl_figure *figure,
                         const tsl_skull_options *options, tsl_skull **out);

// Direction `index` of `count` that are spread evenly from straight up down to a height.
static inline tsl_vec3 tsl_spread_direction(int index, int count, float lowest) {
    float y = 1 - (1 - lowest) * ((float)index + 0.5f) / (float)count, ring = sqrtf(1 - y * y);
    return v3(ring * (float)tsl_sin(2.39996 * index), y, ring * (float)tsl_cos(2.39996 * index));
}

// The next triangle on a ray after `last`, which starts zeroed, that is neither hidden nor scenery.
tsl_hit tsl_figure_cast(const tsl_figure *figure, tsl_vec3 from, tsl_vec3 way, float reach,
                        tsl_hit last);
