// Finding the features of a human head, and marking out regions on it.
// The head is the top of the mesh's largest connected piece, roughly upright and facing +Z.
#pragma once

#include "geometry/field/field.h"
#include "geometry/mesh/mesh.h"

// Past the first four members, figures are in cranium radii from its centre, in the head's frame.
typedef struct tsl_head {
    tsl_dvec3 centre;
    tsl_quat rotation; // from upright
    tsl_vec3 tilt;     // the same, in degrees about X, Y and Z
    float radius;      // half the skull's length, in metres
    float width;       // half the skull's width
    float nose, bridge, mouth,
        chin;   // heights of the nose's tip and root, the lips and the jaw's underside
    float face; // how far forward the bridge is
    float ear_top, ear_bottom, ear_front, ear_back;
    float lean; // degrees by which the line from brow to chin leans forward
    bool has_face, has_ears;
} tsl_head;

typedef struct tsl_head_options {
    tsl_names faces; // only these count in choosing the piece; none means all
    bool finds_tilt;
    tsl_vec3 tilt; // degrees about X, Y and Z, unless it is to be found
    bool has_centre;
    tsl_dvec3 centre; // of the cranium
    float radius;     // 0 measures it
    tsl_head head;    // the result
} tsl_head_options;

// `*skin` is a block of the numbers of the head's outer triangles, without ears, eyes or mouth.
tsl_status tsl_head_measure(tsl_context *context, const tsl_mesh *mesh, tsl_head_options *options,
                            uint32_t **skin);

typedef struct tsl_outline_options {
    tsl_dvec3 centre;
    tsl_quat rotation;
    float radius;
    // A block of pairs: degrees from the face, 0 to 180, and height in radii. It outlines the
    // region on one side of the head, and is mirrored. An outline is closed by a pair with a
    // negative angle.
    const double *points;
} tsl_outline_options;

// Metres inside the outlines, or negative outside them.
tsl_status tsl_outline(tsl_context *context, const tsl_outline_options *options,
                       tsl_panorama **out);
