// Cards as OBJ, and their atlas as PNG.
#pragma once

#include "geometry/cards/cards.h"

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
