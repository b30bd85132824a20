// Cards as the arrays of a glTF file, and as OBJ; and their atlas as PNG.
#pragma once

#include "geometry/cards/cards.h"

// All are little-endian floats, but for those that say otherwise.
typedef enum tsl_card_array {
    TSL_ARRAY_POSITION, // three, in the world
    TSL_ARRAY_NORMAL,   // three
    TSL_ARRAY_TANGENT,  // four
    TSL_ARRAY_UV,       // two
    TSL_ARRAY_SWAY,     // two: strength and timing
    TSL_ARRAY_TINT,     // three: the vertex's colour, as a share of `tint`
    TSL_ARRAY_PAINT,    // three: red is strength, and blue is timing
    TSL_ARRAY_JOINTS,   // four uint16_t
    TSL_ARRAY_WEIGHTS,  // four
    TSL_ARRAY_INDICES,  // uint16_t for up to 65,535 vertices, and otherwise uint32_t
} tsl_card_array;

typedef struct tsl_array_options {
    int array;
    const tsl_mesh *prop; // if set, its arrays instead, each piece weighted like the nearest card
    tsl_vec3 tint;
    uint32_t head, first; // the skin's numbers for the head and for the first joint of the chains
    tsl_vec3 min, max;    // results, for positions
} tsl_array_options;

tsl_status tsl_cards_array(tsl_context *context, const tsl_cards *cards, tsl_array_options *options,
                           char **out);

typedef struct tsl_card_colors {
    tsl_vec3 mean, most;
    float variety; // the root mean square distance from the mean, as a share of it
} tsl_card_colors;

tsl_card_colors tsl_cards_colors(const tsl_cards *cards);

// With normals, UVs and a group for each layer. `library` names the material file, or is NULL.
tsl_status tsl_obj_write_cards(tsl_context *context, const tsl_cards *cards, const char *path,
                               const char *library);

typedef struct tsl_atlas_png_options {
    int sheet, level;
    bool across; // turn the flow a quarter turn, to the way in which a highlight stretches
} tsl_atlas_png_options;

// The bytes of a PNG with no colour profile. Only the colour and data sheets have alpha.
tsl_status tsl_atlas_png(tsl_context *context, const tsl_atlas *atlas,
                         const tsl_atlas_png_options *options, char **out);
