// Measuring a human head, whose skull a figure has found. It must be roughly upright.
#pragma once

#include "groom/scalp/figure.h"

// A profile. Figures are in cranium radii from its centre, in the head's frame.
typedef struct tsl_face {
    float bridge, nose, mouth, chin; // heights of the nose's root and tip, lips and jaw's underside
    float depth;                     // how far forward the bridge is
    float lean;                      // degrees by which the line from brow to chin leans forward
} tsl_face;

typedef struct tsl_head {
    tsl_dvec3 centre;
    tsl_quat rotation; // from upright, facing +Z
    tsl_vec3 tilt;     // the same, in degrees about X, Y and Z; a glance leaves out `turn`
    float radius;      // half the skull's length, in metres; what follows is in radii
    float width;       // half the skull's width
    tsl_face face;
    float underside; // the height at which the profile falls back to the neck, even with no face
    float ear_top, ear_bottom, ear_front, ear_back;
    bool has_face, has_ears;

    // The evidence that this is a head, and that it faces this way.
    float strangeness; // the sum of the face's squared differences from the average one
    float relief;      // how far the nose stands out from the cheeks
    float jaw;         // how much further out the head reaches below the face than below the skull
    float asymmetry;   // the mean distance of the mirrored surface from itself
    tsl_vec3 eye;      // the middle of the highest pair of small pieces on the face, or zero
    tsl_vec3 eye_size;
} tsl_head;

typedef struct tsl_head_options {
    tsl_face average;
    float strangest; // a face that is stranger at every pitch is stylised, and taken to be level
    float stretch;   // of the average face, down from the crown, in finding the pitch
    float turn;      // degrees about Y from which the rest of the tilt is taken
    bool finds_symmetry, finds_pitch;
    tsl_vec3 tilt; // degrees about X, Y and Z, as far as it is not to be found
    bool has_centre;
    tsl_dvec3 centre; // of the cranium
    float radius;     // 0 measures it
    bool glance;      // leaves out the ears and the skin
    tsl_head head;    // the result
} tsl_head_options;

// `*skin` is a block of the numbers of the head's outer triangles, without ears, eyes or mouth.
tsl_status tsl_head_measure(tsl_context *context, const tsl_skull *skull, tsl_head_options *options,
                            uint32_t **skin);
