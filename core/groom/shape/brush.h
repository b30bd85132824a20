// Hand work as data: brush strokes, and edits to single points. Both are given in rest space, and
// on posed hair what they do turns with each root.
#pragma once

#include "geometry/field/field.h"

typedef enum tsl_brush_tool {
    TSL_BRUSH_COMB,   // drags hair along the path
    TSL_BRUSH_PUSH,   // presses it towards the head
    TSL_BRUSH_PULL,   // lifts it away
    TSL_BRUSH_CUT,    // ends it where it first meets the brush
    TSL_BRUSH_SCALE,  // multiplies its length
    TSL_BRUSH_RELAX,  // smooths it
    TSL_BRUSH_RECOMB, // turns it back to how it was before the first stroke
    TSL_BRUSH_CURVE,  // lays it parallel to the path
    TSL_BRUSH_CLUMP,  // draws it to the target, from the brush on to its tip
    TSL_BRUSH_FRIZZ,  // adds the bends by which the target differs from the hair
    TSL_BRUSH_SMOOTH, // lays it parallel to the target
} tsl_brush_tool;

// In a block of doubles, each stroke is this header, its path's points, and its ascending ids.
typedef struct tsl_stroke {
    double tool, radius, strength, scale, mirror, points;
    double ids;        // how many; negative for all hair
    tsl_dvec3 through; // a unit vector along which the brush reaches without end, or zero
} tsl_stroke;

typedef struct tsl_brush_options {
    const double *strokes;
    const tsl_strands *so_far; // or NULL: what earlier strokes made of the same unposed hair
    const tsl_strands *target; // for the last three tools: the same unposed hair, restyled
    const tsl_field *mask;     // scales every stroke's strength, per strand
} tsl_brush_options;

// Segments keep their lengths, except under the cut and scale tools. Hair on a scalp slides over
// its mesh.
tsl_status tsl_brush(tsl_context *context, const tsl_strands *hair,
                     const tsl_brush_options *options, tsl_strands **out);

typedef struct tsl_point_edit {
    double id, point; // the root is point 1, and the tip is also -1
    tsl_dvec3 offset;
} tsl_point_edit;

typedef struct tsl_edit_options {
    const tsl_point_edit *edits; // a block
    bool keep_length;            // the strand follows the point like a chain
} tsl_edit_options;

// Warns of edits whose strand or point is gone.
tsl_status tsl_edit(tsl_context *context, const tsl_strands *hair, const tsl_edit_options *options,
                    tsl_strands **out);
