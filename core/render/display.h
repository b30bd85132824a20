// Hair and meshes laid out as the flat arrays that a GPU draws. Nothing here calls one.
//
// Strands are shuffled, so that any run of them is an even sample of the whole. Each takes a slot
// for every point, and one more at either end that repeats the end with a width of -1: all the hair
// is then one strip, whose joins have no area.
#pragma once

#include "geometry/cards/cards.h"
#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

typedef struct tsl_slot {
    tsl_vec3 position;
    float width;
} tsl_slot;

typedef struct tsl_display {
    const tsl_strands *hair;
    size_t count;     // of strands: fewer than the hair has if it was over the limit
    uint32_t *order;  // the hair's strand at each place in the shuffle
    uint32_t *starts; // its first slot, and at `count` the number of slots
    tsl_slot *slots;
    uint32_t *lines; // for each slot its own number, or TSL_NONE at the ends
    uint32_t
        *looks;  // bytes: the root of red, green and blue; then four bits each of tilt and glint
    tsl_box box; // of the slots
    float width, segment; // means, in metres
    float low, high;      // the range of a plotted scalar
    char plotted[TSL_NAME_SIZE];
} tsl_display;

typedef struct tsl_display_options {
    size_t most_slots;
    tsl_vec3 color;              // for hair with no `color`
    const char *plot;            // an attribute to show as colour in place of that, or NULL
    const tsl_display *previous; // arrays that would come out the same are shared with it
} tsl_display_options;

tsl_status tsl_display_new(tsl_context *context, const tsl_strands *hair,
                           const tsl_display_options *options, tsl_display **out);

// Ticks for the x (red) and y (green) axes of the frames of up to `most` strands.
tsl_status tsl_display_frames(tsl_context *context, const tsl_strands *hair, size_t most,
                              tsl_strands **out);

typedef struct tsl_display_mesh {
    const tsl_mesh *mesh;
    const tsl_vec3 *normals;
    uint32_t *triangles; // three vertices each
    tsl_vec2 *uvs;       // at each of those corners
    uint32_t *coarse;    // the same, with vertices that share a cell merged: for soft shadows
    float cell;
} tsl_display_mesh;

// Strands that cast about the same shadow as the cards, or NULL on failure.
tsl_strands *tsl_card_lines(tsl_scope *scope, const tsl_cards *cards);

// `previous` may be NULL.
tsl_status tsl_display_mesh_new(tsl_context *context, const tsl_mesh *mesh,
                                const tsl_display_mesh *previous, tsl_display_mesh **out);
