// Pictures of hair and bodies, made on the processor, with the same bytes every time.
//
// Strands are drawn at their true width, front to back, with coverage in place of samples. They are
// lit by three lobes (Marschner et al. 2003, in the form of Karis 2016) and by light scattered
// through other hair, which each light's deep shadow map (Lokovic and Veach 2000) measures.
#pragma once

#include "geometry/cards/cards.h"
#include "geometry/field/image.h"
#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

typedef struct tsl_finish {
    double color[3]; // linear RGB
    double picture;  // which of the pictures multiplies that, from 1; or 0
    double cutoff;   // the picture's alpha under which there is a hole
} tsl_finish;

typedef struct tsl_render_options {
    const tsl_strands *const *hair; // each list ends with NULL
    const tsl_mesh *const *meshes;
    const tsl_cards *const *cards;
    int width, height;
    tsl_dvec3 position, target; // of the camera; the lights turn with it
    tsl_vec3 up;                // towards the top of the picture; +Y if zero
    float fov;                  // degrees from the top of the picture to the bottom
    tsl_dvec3 low, high;        // corners of the box in which shadows are cast
    tsl_vec3 hair_color;        // linear RGB, for hair with no `color`
    const double
        *finishes; // a block; for each mesh, a tsl_finish for each material and one for none
    const tsl_image *const *pictures; // sRGB
    tsl_vec3 top, bottom;             // the background, as sRGB
    bool transparent;                 // an alpha channel in place of the background
    bool holdout;                     // meshes hide hair, but show the background
    bool draft;                       // fewer, wider strands, and coarser shadows
} tsl_render_options;

typedef struct tsl_lamp {
    float azimuth, elevation; // degrees from the camera
    tsl_vec3 power;
    float texel; // of its shadow map, in finished pixels
    float samples;
} tsl_lamp;

// The studio's lights: the key, rim and fill, and then the dome.
enum { TSL_MAIN_LAMPS = 3, TSL_DOME_LAMPS = 16 };
tsl_lamp tsl_studio_lamp(size_t index);

// The picture is sRGB.
tsl_status tsl_render(tsl_context *context, const tsl_render_options *options, tsl_image **out);
